"""The timed figures of docs/results/evidence.md: `python benchmarks/evidence.py [large|data]`.

The large multiplexers take about 20 minutes, and the data sets about 15. Times are CPU seconds.
"""

import argparse
import functools
import multiprocessing
import resource
import time
from typing import NamedTuple

import numpy as np
from own_data import means, scored
from speed import table
from supervised import DATA, cell, folded

import xcs
from experiments.analysis.rules.compaction import compact
from xcs import presets

FIRST_SEED = 1000
LEVEL = 0.999
SEEDS = {"mux70": 10, "mux135": 10, "mux264": 3}
_CHECKS = 20


class Outcome(NamedTuple):
    accuracy: float
    solved_at: float  # the problems at the first check that reached the level
    seconds_to_solve: float
    seconds: float
    megabytes: float
    rules: float
    compact_rules: float
    compact_accuracy: float


def trial(name: str, shuffles: bool, seed: int) -> Outcome:
    """A whole trial with its defaults. Each seed has a shuffle of its own."""
    env = xcs.environment(name, shuffle=seed if shuffles else None)
    learner = xcs.Learner(env, "xcs_evidence", seed=seed)
    seconds, solved = 0.0, (np.inf, np.inf)
    for _ in range(_CHECKS):
        started = time.process_time()
        learner.train(presets.budget(learner.parameters, env).size // _CHECKS)
        seconds += time.process_time() - started
        if solved[0] == np.inf and learner.evaluate()["test_accuracy"] >= LEVEL:
            solved = learner.problems, seconds
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    small = compact(learner)
    return Outcome(
        learner.evaluate()["test_accuracy"],
        *solved,
        seconds,
        megabytes,
        learner.summary()["macroclassifiers"],
        small.summary()["macroclassifiers"],
        small.evaluate()["test_accuracy"],
    )


def span(values: list[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(values), max(values))))


def large() -> None:
    rows = []
    # Each trial has a process of its own, so that the peak of memory is its own.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for name, n_seeds in SEEDS.items():
            for shuffles in (False, True):
                seeds = range(FIRST_SEED, FIRST_SEED + n_seeds)
                found = pool.map(functools.partial(trial, name, shuffles), seeds, chunksize=1)
                rows.append(
                    (
                        f"{name}, shuffled" if shuffles else name,
                        f"{sum(one.accuracy >= LEVEL for one in found)} of {n_seeds}",
                        span([one.solved_at / 1e6 for one in found], ".2g"),
                        span([one.seconds_to_solve for one in found], ".3g"),
                        span([one.seconds for one in found], ".3g"),
                        f"{max(one.megabytes for one in found):.0f}",
                        span([one.rules for one in found], ",.0f"),
                        span([one.compact_rules for one in found], ",.0f"),
                        f"{min(one.compact_accuracy for one in found):.4f}",
                        str(2 * len(xcs.environment(name).optimal_conditions())),
                    )
                )
    columns = ("", "solved", "million problems", "seconds to solve", "seconds in all", "MB")
    table((*columns, "rules", "compacted", "their lowest accuracy", "optimal set"), *rows)


def data() -> None:
    """Three seeds for each of five folds, and one for letter, which is large."""
    rows = {}
    for name in (*DATA, "letter"):
        X, y, numbered = folded(name)
        starts = range(FIRST_SEED, FIRST_SEED + (5 if name == "letter" else 15), 5)
        rows[name] = [
            means(
                [
                    scored(
                        xcs.XCSClassifier(algorithm=one, calibrate=False, random_state=start + n),
                        X,
                        y,
                        *fold,
                    )
                    for start in starts
                    for n, fold in numbered
                ]
            )
            for one in ("xcs", "xcs_evidence")
        ]
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    table(
        ("", "xcs", "xcs_evidence", "difference"),
        *((name, cell(*a), cell(*b), f"{b[0] - a[0]:+.1f}") for name, (a, b) in rows.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["large", "data"])
    arguments = parser.parse_args()
    xcs.compile()
    for part in (large, data):
        if arguments.part in (None, part.__name__):
            part()


if __name__ == "__main__":
    main()
