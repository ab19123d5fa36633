"""A step, against the last release and beside a bare loop: `python benchmarks/steps.py`.

Both sides run the same trials, and must end with the same rules. They take turns many times within
a trial, since a machine's speed drifts. All tasks take about three minutes.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import release
from speed import table
from workloads import TASKS, sampled_sets

import xcs

TURNS, SAMPLES = 20, 2_000
# A round has as many trials as it takes to reach this.
STEPS_A_ROUND = 500_000
Ask = Callable[[dict[str, Any]], Any]


def serve() -> None:
    """Do as each line of the input says, with whichever xcslab this process has imported."""
    known = vars(xcs.Parameters())
    for order in map(json.loads, sys.stdin):
        if "env" in order:
            values = {name: value for name, value in order["values"].items() if name in known}
            learner = xcs.Learner(order["env"], xcs.Parameters(**values), seed=order["seed"])
        started = time.process_time()
        learner.train(order["problems"])
        seconds = time.process_time() - started
        digest = learner.digest() if order.get("is_last") else None
        print(json.dumps([seconds, learner.steps, digest]), flush=True)


@contextlib.contextmanager
def server(source: Path) -> Iterator[Ask]:
    command, pipe = [sys.executable, __file__, "--serve"], subprocess.PIPE
    variables = release.environment(source)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables) as process:

        def ask(order: dict[str, Any]) -> Any:
            print(json.dumps(order), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def trial(name: str, seed: int, sides: list[Ask]) -> tuple[Any, int]:
    """Each side's CPU seconds, and the number of steps."""
    work, learner = TASKS[name], TASKS[name].learner(seed)
    values = learner.parameters.in_use(learner.environment)
    for ask in sides:
        ask({"env": work.env, "values": values, "seed": seed, "problems": 0})
    seconds = np.zeros(len(sides))
    for turn in range(1, TURNS + 1):
        order = {"problems": work.problems // TURNS, "is_last": turn == TURNS}
        times, steps, digests = zip(*(ask(order) for ask in sides), strict=True)
        seconds += times
    if len(set(digests)) > 1:
        raise SystemExit(f"On {name} with seed {seed}, the two sides learnt different rules.")
    return seconds, steps[0]


def rounds(name: str, count: int, sides: list[Ask]) -> Iterator[release.Pair]:
    """Microseconds a step. Each round has seeds of its own."""
    seed = 0
    for _ in range(count):
        seconds, steps = np.zeros(2), 0
        while steps < STEPS_A_ROUND:
            more_seconds, more_steps = trial(name, seed, sides)
            seconds, steps, seed = seconds + more_seconds, steps + more_steps, seed + 1
        yield release.Pair(*1e6 * seconds / steps)


@numba.njit
def bare_loop(rules: Any, slots: Any, ends: Any) -> float:
    """The least that XCS can do: weigh each prediction in [M], and move each one in [A]."""
    total, start = 0.0, 0
    for step in range(len(ends)):
        between, end = ends[step, 0], ends[step, 1]
        for slot in slots[start:between]:
            total += rules[slot].fitness * rules[slot].prediction
        for slot in slots[between:end]:
            rules[slot].prediction += 0.2 * (1000.0 - rules[slot].prediction)
        start = end
    return total


def sets_and_limit(name: str) -> list[str]:
    """The mean sizes of [M] and [A] over a trial, and the bare loop's µs for those sets."""
    work = TASKS[name]
    learner = work.learner(0)
    pairs = sampled_sets(learner, work.problems, work.problems // SAMPLES | 1)
    sets = [one for pair in pairs for one in pair]
    sizes = np.reshape([len(one) for one in sets], (-1, 2))
    slots, ends = np.concatenate(sets), sizes.cumsum().reshape(-1, 2)
    rules, times = learner.frozen.trial.agent.population.rules, []
    for _ in range(5):
        started = time.process_time()
        bare_loop(rules, slots, ends)
        times.append(1e6 * (time.process_time() - started) / len(ends))
    return [*(f"{size:.0f}" for size in sizes.mean(axis=0)), f"{min(times):.2g}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve()
        return
    with server(release.checkout()) as before, server(release.HERE) as now:
        table(
            ("task", "µs in 0.2.0", "µs now", "times faster", "[M]", "[A]", "µs in the bare loop"),
            *(
                (
                    name,
                    *release.compared(list(rounds(name, arguments.rounds, [before, now]))),
                    *sets_and_limit(name),
                )
                for name in arguments.tasks
            ),
        )


if __name__ == "__main__":
    main()
