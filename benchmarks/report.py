"""What `xcslab report` and its neighbours take, against the last release.

    python benchmarks/report.py [seeds] [configurations] [rank] [--rounds 3] [--keep DIR]

`seeds` and `configurations` analyse 100,000 short trials, and take about 3 minutes a round each.
`rank` ranks a study, and then ten times its algorithms, environments and seeds, in a minute a
round. The trials are run first, which takes a minute or two for each part. DIR keeps them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import release
from speed import table

XCSLAB = Path(sys.executable).with_name("xcslab")
SWEEP = "env=mux6 problems=100 tracking=none executor=inline"
# Four configurations with very many seeds, and 10,000 with few.
SHAPES = {
    "seeds": "seeds=25000 algorithm.beta=0.1,0.2,0.3,0.4",
    "configurations": "seeds=10 algorithm.beta=range(0.02,0.51,0.02) "
    "algorithm.mu=range(0.005,0.101,0.005) algorithm.chi=range(0.05,1.01,0.05)",
}
COMMANDS = ("report", "compare", "table", "status")
STUDY = {"algorithms": 20, "environments": 10, "seeds": 5}
# The imports take the same time for any input, and would hide how the rest grows.
RANK = """
import sys, time, scipy.stats, experiments.analysis.tables.ranking, experiments.cli
began = time.process_time()
status = experiments.cli.main()
print(time.process_time() - began, file=sys.stderr)
sys.exit(status)
"""


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def cost(source: Path, *words: str | Path) -> Cost:
    """What a command takes with this source, from its start to the prompt."""
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            [XCSLAB, *words],
            env=release.environment(source),
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"xcslab {words[0]} failed:\n{errors.read()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak / 1e6)


def trials_of(overrides: str, folder: Path) -> Path:
    """The release runs them, so that both can read them. The folder is named once it's whole."""
    if not folder.exists():
        print(f"Running the trials of {folder}...", flush=True)
        partial = folder.with_name(f"{folder.name}-unfinished")
        cost(release.checkout(), "run", *SWEEP.split(), *overrides.split(), f"output={partial}")
        partial.rename(folder)
    return folder


def commands(shape: str, directory: Path, rounds: int) -> None:
    folder, rows = trials_of(SHAPES[shape], directory / shape), []
    for command in COMMANDS:
        words = [command, folder]
        if command == "report":
            words += ["--output", directory / "report"]
        costs = release.each_in_turn(lambda source, words=words: cost(source, *words), rounds)
        for name, pairs in zip(("CPU seconds", "MB"), costs, strict=True):
            rows.append((f"{command}, {name}", *release.compared(pairs)))
    table((shape, "in 0.2.0", "now", "times as much in 0.2.0"), *rows)


def study(directory: Path, algorithms: int, environments: int, seeds: int) -> Path:
    betas = ",".join(f"{0.1 + n / 1000:.3f}" for n in range(algorithms))
    noises = ",".join(f"{n / 1000:.3f}" for n in range(environments))
    overrides = f"algorithm.beta={betas} env.reward_noise={noises} seeds={seeds}"
    return trials_of(overrides, directory / f"rank-{algorithms}-{environments}-{seeds}")


def ranked(source: Path, folder: Path) -> tuple[float, int]:
    """The CPU seconds after the imports, and the words and numbers that it prints."""
    command = [sys.executable, "-P", "-c", RANK, "rank", str(folder)]
    env = release.environment(source)
    ended = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    return float(ended.stderr.split()[-1]), len(ended.stdout.split())


def rank(directory: Path, rounds: int) -> None:
    folders = {"nothing": study(directory, **STUDY)}
    folders |= {name: study(directory, **STUDY | {name: 10 * n}) for name, n in STUDY.items()}
    found = {
        name: release.each_in_turn(lambda source, folder=folder: ranked(source, folder), rounds)
        for name, folder in folders.items()
    }
    least, fewest = found["nothing"]
    base = release.Pair(*map(statistics.median, zip(*least, strict=True)))
    rows = [
        (
            name,
            *release.compared(seconds),
            release.spread(pair.before / base.before for pair in seconds),
            release.spread(pair.now / base.now for pair in seconds),
            f"{words[0].now / fewest[0].now:.1f}",
        )
        for name, (seconds, words) in found.items()
    ]
    headings = "seconds in 0.2.0", "seconds now", "times as fast", "growth in 0.2.0", "growth now"
    table(("ten times as many of", *headings, "growth of its output"), *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*SHAPES, "rank", []], help="default: all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        directory = (arguments.keep or Path(scratch)).absolute()
        for part in arguments.parts or [*SHAPES, "rank"]:
            if part == "rank":
                rank(directory, arguments.rounds)
            else:
                commands(part, directory, arguments.rounds)


if __name__ == "__main__":
    main()
