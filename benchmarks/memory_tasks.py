"""xcsm_evidence on Gymnasium tasks that need memory: `python benchmarks/memory_tasks.py`.

Prints the tables of docs/results/xcsm-evidence.md#in-gymnasium, in about half an hour of CPU.
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import memory_environments
from speed import table

import xcs
from xcs import defaults
from xcs.encoding import recollections
from xcs.environments.gymnasium import recalled

FILE = Path(memory_environments.__file__)
FIRST_SEED = 5000
# The default with recall, which the register is given too.
STEPS = defaults.named("recall").problems


class Case(NamedTuple):
    task: str
    arguments: dict[str, Any] = {}  # noqa: RUF012
    max_steps: int = 1000

    def __str__(self) -> str:
        given = self.arguments | ({"max_steps": self.max_steps} if self.max_steps != 1000 else {})
        name = given.pop("task", self.task)
        return " ".join([name, *(f"{key}={value}" for key, value in given.items())])

    @property
    def optimum(self) -> float:
        return getattr(memory_environments, self.task)(**self.arguments).optimum(self.max_steps)

    def trials(self, n_seeds: int, **overrides: Any) -> list[tuple[float, int, float]]:
        """Each seed's return, its rules, and its seconds of training and testing."""
        options = {"arguments": self.arguments, "max_steps": self.max_steps}
        env, found = xcs.environment("gymnasium", id=f"{FILE}:{self.task}", **options), []
        for seed in range(FIRST_SEED, FIRST_SEED + n_seeds):
            started = time.process_time()
            learner = xcs.Learner(env, "xcsm_evidence", seed=seed, **overrides)
            score = learner.train(steps=STEPS).evaluate()["policy_return"]
            found.append((score, len(learner.rules()["action"]), time.process_time() - started))
        return found


def disguised(task: str, coding: str, scale: float, **arguments: Any) -> Case:
    return Case("Disguised", {"task": task, "coding": coding, "scale": scale, **arguments})


PLAIN = [*map(Case, memory_environments.TASKS), Case("LoadUnload", max_steps=40)]
VARIANTS = [
    *(disguised(task, "number", 100) for task in memory_environments.TASKS),
    *(disguised(task, "reals", 0.01) for task in memory_environments.TASKS),
    Case("RepeatPrevious", {"symbols": 3, "back": 4}),
    Case("RepeatPrevious", {"back": 8}),
    Case("Wait", {"due": 10}),
    disguised("HeavenHell", "number", 1, cells=9),
    Case("HeavenHell", {"cells": 15}),
    Case("LoadUnload", {"cells": 12}),
    Case("Tiger", {"accuracy": 0.75}),
    Case("HeavenHell", {"cells": 31}),
]
ABLATED = [PLAIN[0], PLAIN[4], VARIANTS[12], VARIANTS[13], VARIANTS[15]]
KINDS = {
    "earlier inputs": lambda one: one.kind == recollections.EARLIER and not is_action(one),
    "earlier actions": lambda one: is_action(one),
    "the value before the last change": lambda one: one.kind == recollections.BEFORE_CHANGE,
    "the values so far": lambda one: one.kind == recollections.HAS_BEEN,
    "the number of steps": lambda one: one.kind == recollections.STEP,
}
# The first came from a search over a register's settings, in a fast model of these rules.
REGISTERS: dict[str, dict[str, Any]] = {
    "Only a register, tuned for these tasks": {
        "recall": 0,
        "memory_bits": 6,
        "register_write": "always",
        "pairs_per_action": 12,
        "p_hash_action": 0.4,
        "p_hash_internal": 0.0,
        "split_threshold": 2,
        "trace_decay": 0.97,
        "experience_horizon": 5000,
        "initial_prediction": 0.1,
        "optimism": 0.3,
        "p_random": 0.1,
    },
    "Recall and two register bits": {"memory_bits": 2, "register_write": "always"},
}


def is_action(one: recalled.Recalled) -> bool:
    return one.feature.name.startswith("action")


def results(cases: list[Case], n_seeds: int) -> None:
    rows = []
    for case in cases:
        scores, rules, seconds = zip(*case.trials(n_seeds), strict=True)
        returns = (case.optimum, statistics.median(scores), min(scores))
        costs = f"{statistics.median(rules):,.0f}", f"{max(seconds):.0f}"
        rows.append((case, *(f"{one:.5g}" for one in returns), *costs))
    table(("", "Optimum", "Median", "Worst", "Median rules", "Most seconds"), *rows)


def tasks(n_seeds: int | None) -> None:
    results(PLAIN, n_seeds or 10)


def variants(n_seeds: int | None) -> None:
    results(VARIANTS, n_seeds or 10)


def ablation(n_seeds: int | None) -> None:
    def medians(**overrides: Any) -> list[str]:
        trials = (case.trials(n_seeds or 3, **overrides) for case in ABLATED)
        return [f"{statistics.median(one[0] for one in some):.3g}" for some in trials]

    rows, every = [("The whole", *medians())], recalled.of
    for name, is_left_out in KINDS.items():

        def others(*arguments: Any, is_left_out: Any = is_left_out) -> list[recalled.Recalled]:
            return [one for one in every(*arguments) if not is_left_out(one)]

        with mock.patch.object(recalled, "of", others):
            rows.append((f"Without {name}", *medians()))
    rows.append(
        (
            "The mazes' register in its place, written at every step",
            *medians(recall=0, memory_bits=6, register_write="always"),
        )
    )
    table(("", *ABLATED), *rows)


def registers(n_seeds: int | None) -> None:
    rows, cases = [], PLAIN[:5]
    for name, overrides in REGISTERS.items():
        medians = (
            map(statistics.median, zip(*one.trials(n_seeds or 3, **overrides), strict=True))
            for one in cases
        )
        rows.append((name, *(f"{score:.3g} with {rules:,.0f}" for score, rules, _ in medians)))
    table(("", *cases), *rows)


def main() -> None:
    parts = {part.__name__: part for part in (tasks, variants, ablation, registers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--seeds", type=int, help="10, and 3 in the last two parts")
    arguments = parser.parse_args()
    xcs.compile()
    for name, part in parts.items():
        if arguments.part in (None, name):
            part(arguments.seeds)


if __name__ == "__main__":
    main()
