"""What a newcomer waits for, against the last release: `python benchmarks/first_run.py [PART ...]`.

A first run has an empty cache of machine code and a new MLflow store. The smallest run finds both
ready. Each is timed from the start of its process, to its last printed line and to its end.
"""

import argparse
import functools
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import release
from speed import table

RUN = [str(Path(sys.executable).with_name("xcslab")), "run"]
SCRIPT = "import xcs; print(xcs.Learner('mux6').train(5000).evaluate(), flush=True)"


class Part(NamedTuple):
    command: list[str]
    is_first: bool = True


USUAL = {
    "first": Part([*RUN, "env=mux6"]),
    "smallest": Part([*RUN, "env=mux6"], is_first=False),
    "smallest-untracked": Part([*RUN, "env=mux6", "tracking=none"], is_first=False),
}
PARTS = USUAL | {
    "first-untracked": Part([*RUN, "env=mux6", "tracking=none"]),
    "first-python": Part([sys.executable, "-c", SCRIPT]),
    "first-xcs1995": Part([*RUN, "algorithm=xcs1995", "env=woods2", "tracking=none"]),
    "first-xcsm": Part([*RUN, "algorithm=xcsm", "env=maze7", "tracking=none"]),
    "first-xcsmh": Part([*RUN, "algorithm=xcsmh", "env=woods101", "tracking=none"]),
    "first-ray": Part([*RUN, "env=mux6", "seeds=10", "executor=ray"]),
}


def seconds(part: Part, used: Path, source: Path) -> tuple[float, float]:
    """To the answer, and to the end. All runs but the first ones share the folder `used`."""
    with tempfile.TemporaryDirectory() as new:
        home = Path(new) if part.is_first else used / source.name
        home.mkdir(exist_ok=True)
        variables = release.environment(source) | {"PYTHONUNBUFFERED": "1"}
        variables["MLFLOW_TRACKING_URI"] = f"sqlite:///{home}/mlflow.db"
        if part.is_first:
            variables["XCSLAB_CACHE_DIR"] = str(home / "cache")
        output = [f"output={new}/results"] if part.command[:2] == RUN else []
        began = time.perf_counter()
        with subprocess.Popen(
            part.command + output,
            cwd=home,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            printed = [time.perf_counter() for _ in process.stdout or ()]
        ended = time.perf_counter()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return printed[-1] - began, ended - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    rows = []
    names = arguments.parts or list(USUAL)
    # This makes Python's bytecode, the usual cache, and a store if one is wanted.
    warm_up = PARTS["smallest" if "smallest" in names else "smallest-untracked"]
    with tempfile.TemporaryDirectory() as used:
        for source in (release.checkout(), release.HERE):
            seconds(warm_up, Path(used), source)
        for name in names:
            measure = functools.partial(seconds, PARTS[name], Path(used))
            figures = release.each_in_turn(measure, arguments.rounds)
            for until, pairs in zip(("answer", "end"), figures, strict=True):
                rows.append((name, until, *release.compared(pairs)))
    table(("part", "until its", "seconds in 0.2.0", "seconds now", "times as fast"), *rows)


if __name__ == "__main__":
    main()
