"""The wait for the compiler on a new machine: `python benchmarks/first_run.py [CHECKOUT ...]`.

Trains and evaluates a learner with an empty cache, in this checkout and in any others.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import table

HERE = Path(__file__).resolve().parents[1]
SCRIPT = "import xcs; xcs.Learner({env!r}, {algorithm!r}).train(100).evaluate()"
# After the first, each row waits only for what the rows above it didn't need.
LEARNERS = {"xcs": "mux6", "xcsmh": "woods101", "xcsmt": "woods101"}
LATER = {"ucs": "mux6", "xcsf": "sine", "zcs": "woods1", "xcs_evidence": "mux6"}


def cpu_seconds(checkout: Path, cache: str, algorithm: str, env: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-c", SCRIPT.format(env=env, algorithm=algorithm)],
        cwd=checkout,
        env=os.environ | {"XCSLAB_CACHE_DIR": cache},
        stderr=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path)
    rows = []
    for checkout in (HERE, *parser.parse_args().checkouts):
        with tempfile.TemporaryDirectory() as cache:
            for algorithm, env in (LEARNERS | LATER if checkout == HERE else LEARNERS).items():
                first, again = (cpu_seconds(checkout, cache, algorithm, env) for _ in range(2))
                rows.append((checkout.name, algorithm, f"{first - again:.1f}", f"{again:.1f}"))
    table(("checkout", "algorithm", "CPU seconds of compiling", "of the same run again"), *rows)


if __name__ == "__main__":
    main()
