"""A step where sets are large, beside a bare loop: `python benchmarks/large_sets.py`.

`--against CHECKOUT` also times another checkout of xcslab on the same trials, in turn with this
one, and says whether both learnt the same. It takes about two minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numba
import numpy as np
from speed import table
from workloads import LARGE_SETS, sampled_sets

SEED, REPEATS, SAMPLES = 0, 3, 2_000
HERE = Path(__file__).resolve().parents[1]


@numba.njit
def bare_loop(rules: Any, matching: Any, acting: Any) -> float:
    """The least that XCS can do: weigh each prediction in [M], and move each one in [A]."""
    total = 0.0
    for number in range(len(matching)):
        for slot in matching[number]:
            total += rules[slot].fitness * rules[slot].prediction
        for slot in acting[number]:
            rules[slot].prediction += 0.2 * (1000.0 - rules[slot].prediction)
    return total


def sets_and_limit(name: str) -> tuple[float, float, float]:
    """The mean sizes of [M] and [A] over a trial, and the bare loop's seconds for those sets."""
    work = LARGE_SETS[name]
    learner = work.learner(SEED)
    sets = sampled_sets(learner, work.problems, work.problems // SAMPLES | 1)
    matching, acting = map(numba.typed.List, zip(*sets, strict=True))
    rules, times = learner.frozen.trial.agent.population.rules, []
    for _ in range(1 + REPEATS):
        started = time.process_time()
        bare_loop(rules, matching, acting)
        times.append((time.process_time() - started) / len(matching))
    return (
        np.mean([len(one) for one in matching]),
        np.mean([len(one) for one in acting]),
        min(times),
    )


def trial(name: str) -> dict[str, Any]:
    learner = LARGE_SETS[name].learner(SEED)
    started = time.process_time()
    learner.train(LARGE_SETS[name].problems)
    seconds = time.process_time() - started
    return {"seconds": seconds, "steps": learner.steps, "digest": learner.digest()}


def trial_in(checkout: Path, name: str) -> dict[str, Any]:
    command = [sys.executable, __file__, "--trial", name]
    variables = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    return json.loads(subprocess.check_output(command, env=variables))


def row(name: str, against: Path | None) -> list[str]:
    checkouts = [HERE, against] if against else [HERE]
    rounds = [[trial_in(one, name) for one in checkouts] for _ in range(REPEATS)]
    ours, *others = (min(t, key=lambda one: one["seconds"]) for t in zip(*rounds, strict=True))
    matching, acting, limit = sets_and_limit(name)
    step = ours["seconds"] / ours["steps"]
    cells = [
        name,
        f"{ours['seconds']:.3g}",
        f"{1e6 * step:.2f}",
        f"{matching:.0f}",
        f"{acting:.0f}",
    ]
    cells += [f"{1e9 * seconds / (matching + acting):.2g}" for seconds in (step, limit)]
    for other in others:
        is_same = other["digest"] == ours["digest"]
        cells += [f"{other['seconds'] / ours['seconds']:.2f}", "yes" if is_same else "NO"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=LARGE_SETS, default=list(LARGE_SETS))
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--trial", choices=LARGE_SETS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.trial:
        print(json.dumps(trial(arguments.trial)))
        return
    if arguments.against and not (arguments.against / "xcs" / "learner.py").exists():
        parser.error(f"{arguments.against} is no checkout of xcslab")
    columns = ["", "seconds", "µs a step", "[M]", "[A]", "ns a member", "ns in a bare loop"]
    columns += ["times faster", "same rules"] if arguments.against else []
    table(columns, *(row(name, arguments.against) for name in arguments.workloads))


if __name__ == "__main__":
    main()
