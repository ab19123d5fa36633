"""The budget and the parameters that suit a task, from the facts that its environment states.

The fixed values are in `conf/task_defaults.yaml`. Those here follow from the task's size.
"""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from xcs.budgets import Unit
from xcs.installation import files
from xcs.mazes.published import PUBLISHED
from xcs.parameters import MOST_RULES

_FEW_CLASSES = 6


class Defaults(NamedTuple):
    # The budget, in the `unit` below.
    problems: int
    parameters: Mapping[str, Any]
    # The budget of rules that weigh their own evidence, where it is another.
    problems_with_evidence: int | None = None
    # What changes for a learner that is told each right answer.
    supervised: Mapping[str, Any] = {}
    # The parameters that follow from the task's size, whatever the algorithm.
    sizes: tuple[str, ...] = ("population_size", "gamma")
    # What a preset does otherwise in this kind of task than its file says.
    presets: Mapping[str, Mapping[str, Any]] = {}
    unit: Unit = "problems"
    # The preset to suggest, if standard XCS doesn't learn this kind of task.
    better: str = ""


@functools.cache
def _entries() -> dict[str, dict[str, Any]]:
    return files.parsed((files.CONF / "task_defaults.yaml").read_text("utf-8"))


def named(entry: str, **further: Any) -> Defaults:
    """An entry of the file, with further values. Its `steps` take the place of `problems`."""
    values = _entries()[entry] | further
    unit: Unit = "steps" if "steps" in values else "problems"
    size, with_evidence = values.pop(unit), values.pop("problems_with_evidence", None)
    others = {key: values.pop(key) for key in ("presets", "better") if key in values}
    return Defaults(size, values, with_evidence, unit=unit, **others)


def maze(rows: tuple[str, ...]) -> Defaults:
    return named(next((name for name in _entries() if PUBLISHED.get(name) == rows), "maze"))


def boolean_function(bits: int, n_bits: int, optimal_rules: int) -> Defaults:
    """A function that reads `bits` of an input's `n_bits`."""
    size = max(400, 30 * optimal_rules)
    return Defaults(50 * size, {"population_size": size, "p_hash": _p_hash(bits, n_bits)})


def unknown_function(bits: int, n_bits: int) -> Defaults:
    size = min(max(400, 10 * bits**2), 20_000)
    return Defaults(50 * size, {"population_size": size, "p_hash": _p_hash(bits, n_bits)})


def multiplexer(bits: int, n_bits: int, fine_error: float | None) -> Defaults:
    entry, further = f"mux{min(bits, 264)}", {}
    if n_bits > bits:
        further["p_hash"] = max(_entries()[entry]["p_hash"], _p_hash(bits, n_bits))
    if fine_error:  # what tells layers of payoff apart
        further["epsilon_0"] = fine_error
    return named(entry, **further)


def _p_hash(bits: int, n_bits: int) -> float:
    """It specifies about two thirds of the bits that matter, but so few that rules match again."""
    return max(0.33, round(1 - min(bits * 0.67, 10) / n_bits, 2))


def real_multiplexer(inputs: int) -> Defaults:
    return named(f"rmux{min(inputs, 20)}", mu=round(min(0.15, 1 / inputs), 4))


def classes(rows: int, inputs: int, n_classes: int, has_reals: bool) -> Defaults:
    for_inputs = min(max(600, 150 * inputs, rows), 5_000)
    for_classes = max(min(1_500 * (n_classes - 3), 50_000), 4 * n_classes)
    mu = round(min(1 / inputs, 0.3), 4)
    usual = named(
        "classes",
        problems=min(max(60_000, 30 * rows, 10_000 * n_classes), 1_000_000),
        population_size=max(for_inputs, for_classes),
        p_hash=round(max(1 - 5 / inputs, 0.2), 4),  # about five tests in a new rule
        mu=mu,
        # Among many classes a random one is seldom right, and the GA would work on wrong ones.
        p_random=round(min(max(3 / n_classes, 0.2), 1.0), 4),
    )
    supervised = dict(_entries()["supervised"])
    if n_classes > _FEW_CLASSES and has_reals:
        # Many classes lie close together, and need many small changes to the intervals.
        supervised.update(mu=round(min(mu * n_classes / _FEW_CLASSES, 0.3), 4), mutation_step=0.1)
    return usual._replace(supervised=supervised, sizes=(*usual.sizes, "p_random"))


def numbers(rows: int, inputs: int) -> Defaults:
    problems = min(max(50_000, 20 * rows), 1_000_000)
    return _regression("numbers", inputs, problems, min(max(800, rows), 3_200))


def real_function(inputs: int) -> Defaults:
    problems = 50_000 if inputs == 1 else 200_000
    return _regression("regression", inputs, problems, min(800 * inputs**2, 6_400))


def _regression(entry: str, inputs: int, problems: int, size: int) -> Defaults:
    p_hash, mu = round(max(1 - 3 / inputs, 0.0), 4), round(min(1 / inputs, 0.5), 4)
    return named(entry, problems=problems, population_size=size, p_hash=p_hash, mu=mu)


def longest_hold() -> int:
    """Random play tries the holds that a learner would get."""
    return int(_entries()["holds"]["longest_hold"])


def real_observations(n_actions: int, n_inputs: int, bears_holds: bool) -> Defaults:
    # More inputs offer more cuts, one of which may look good by chance.
    threshold = {"split_threshold": round(min(3 + math.log2(n_inputs), 7.0), 1)}
    holds = _entries()["holds"] if bears_holds else {}
    return _episodes("real_observations", 50 * n_actions, threshold | holds)


def discrete_observations(n_actions: int, numbered_states: int | None, limit: int) -> Defaults:
    """No input shows the steps that are left, so the discount must keep a policy from dawdling."""
    gamma = {"gamma": round(min(max(1 - 2 / limit, 0.9), 0.99), 4)}
    if numbered_states:
        return _episodes("numbered_states", 2 * numbered_states * n_actions, gamma)
    return _episodes("gymnasium", 50 * n_actions, gamma)


def _episodes(entry: str, size: int, with_evidence: Mapping[str, Any]) -> Defaults:
    usual = named(entry, population_size=min(max(2_000, size), MOST_RULES))
    adapted = {**usual.presets["xcs_evidence"], **with_evidence}
    return usual._replace(presets={**usual.presets, "xcs_evidence": adapted})
