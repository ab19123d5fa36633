"""The time and memory that `xcslab report` and its neighbours take for 100,000 short trials.

    python benchmarks/report.py [DIR] [--before CHECKOUT] [--shapes ...] [--commands ...]

The trials are run first, which takes some minutes. DIR keeps them for the next time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

XCSLAB = Path(sys.executable).with_name("xcslab")
ROOT = Path(__file__).resolve().parents[1]
SWEEP = "env=mux6 problems=100 tracking=none executor=inline"
# Four configurations with very many seeds, and 10,000 with few.
SHAPES = {
    "seeds": "seeds=25000 algorithm.beta=0.1,0.2,0.3,0.4",
    "configurations": "seeds=10 algorithm.beta=range(0.02,0.51,0.02) "
    "algorithm.mu=range(0.005,0.101,0.005) algorithm.chi=range(0.05,1.01,0.05)",
}
COMMANDS = ("report", "compare", "table", "status")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s, {self.cpu_seconds:6.1f} s of CPU, {self.megabytes:5,.0f} MB"


def cost(checkout: Path, *words: str | Path) -> Cost:
    """What a command takes with the code of this checkout, from its start to the prompt."""
    env, start = os.environ | {"PYTHONPATH": str(checkout)}, time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            [XCSLAB, *words], env=env, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"xcslab {words[0]} failed:\n{errors.read()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)


def trials_of(shape: str, directory: Path) -> Path:
    """The folder gets its name once it is whole."""
    folder, partial = directory / shape, directory / f"{shape}-unfinished"
    if not folder.exists():
        print(f"Running the trials of {folder}...", flush=True)
        cost(ROOT, "run", *SWEEP.split(), *SHAPES[shape].split(), f"output={partial}")
        partial.rename(folder)
    return folder


def measure(folder: Path, command: str, before: Path | None, scratch: Path) -> None:
    words = [command, folder, *(["--output", scratch / "report"] if command == "report" else [])]
    now = cost(ROOT, *words)
    print(f"{folder.name:<15} {command:<8} now    {now}", flush=True)
    if before:
        then = cost(before.resolve(), *words)
        ratios = ", ".join(f"{old / new:.1f}" for old, new in zip(then, now, strict=True))
        print(f"{folder.name:<15} {command:<8} before {then} ({ratios} times as much)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, metavar="DIR")
    parser.add_argument("--before", type=Path, metavar="CHECKOUT", help="also measure this code")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    arguments = parser.parse_args()
    if arguments.before and not (arguments.before / "experiments").is_dir():
        parser.error(f"{arguments.before} is no checkout of xcslab")
    with tempfile.TemporaryDirectory() as scratch:
        for shape in arguments.shapes:
            folder = trials_of(shape, arguments.directory or Path(scratch))
            for command in arguments.commands:
                measure(folder, command, arguments.before, Path(scratch))


if __name__ == "__main__":
    main()
