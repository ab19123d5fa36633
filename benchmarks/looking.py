"""What it costs to watch for the moment at which a trial is solved.

    python benchmarks/looking.py

Each trial runs with and without its watch, in turn. docs/results/costs.md has the result.
"""

import math
import time
from collections.abc import Mapping
from typing import Any

from speed import table

from experiments import trials
from experiments.execution.executors.worker import Order, Task, Worker
from experiments.sweep.composer import Composer

SEEDS, REPEATS = range(8), 3
RUNS = [
    "env=mux6",
    "env=mux11",
    "env=mux20",
    "env=mux11 algorithm.population_size=200 problems=200000",
    "env=mux11 solved.measure=performance",
    "env=woods2",
    "env=woods101 algorithm=xcsmh",
    "env=woods101 algorithm=xcsmh env.irrelevant_bits=8",
]


def seconds(spec: Mapping[str, Any]) -> float:
    """The CPU time of whole trials, as a worker runs them."""
    tasks = [Task(trials.trial_id("c", seed), "c", seed) for seed in SEEDS]
    worker, began = Worker(), time.thread_time()
    report = worker.work(Order(tasks, {"c": spec}, math.inf, math.inf))
    assert all(trial.error is None for trial in report.trials)
    return time.thread_time() - began


def main() -> None:
    rows = []
    for words in RUNS:
        ((configuration, _),) = Composer().sweep(words.split()).plan
        specs = configuration.spec, {k: v for k, v in configuration.spec.items() if k != "goal"}
        times = [[seconds(spec) for spec in specs] for _ in range(REPEATS)]
        watched, plain = map(min, zip(*times, strict=True))
        rows.append((f"`{words}`", f"{1e3 * plain / len(SEEDS):.0f}", f"{watched / plain - 1:.0%}"))
    table(("Run", "Milliseconds for a trial", "Added by the checks"), *rows)


if __name__ == "__main__":
    main()
