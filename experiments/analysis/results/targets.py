"""The best value that a measure can have, and when a trial has come near enough to it."""

from collections.abc import Iterable

import numpy as np

from experiments.analysis.results.groups import Group
from experiments.errors import Refused
from xcs.environments.class_data import TEST_AUC
from xcs.measures import TIMES_TO_SOLVE, Best
from xcs.settings.declare import suggestion

WINDOW = 50


def reference(measure: str, group: Group) -> Best | None:
    """The best value that a measure can have, or a bound on it."""
    env = group.environment
    return env.best(measure, group.memory) if env else group.about(measure).perfection


def references(measure: str, group: Group) -> list[Best]:
    """That of each of its tasks in turn, where it is known."""
    first = group.task.best(measure, group.memory) if group.switch_at and group.task else None
    return [best for best in (first, reference(measure, group)) if best]


def usual_target(group: Group) -> float | None:
    """The performance that counts as having learnt the problem, if one is known."""
    if group.switch_at:
        return None
    level = group.environment and group.environment.usual_level("performance", group.memory)
    # Where problems are cut off sooner than that, even never arriving would meet it.
    return level if level and level < group.limits("performance")[1] else None


def solved(group: Group) -> int | None:
    """How many seeds end with a frozen policy that is optimal, where that can be known."""
    tests = [name for name in group.declared.of_policy if name in group.measures]
    tests = [name for name in tests if name != TEST_AUC.name]  # Every answer may be right below 1.
    bests = {name: best for name in tests if (best := reference(name, group))}
    if not tests or tests[0] not in bests or not (bests[tests[0]].is_attained or group.optimum):
        return None
    is_optimal = np.full(len(group.stored(tests[0])), True)
    for name, best in bests.items():
        excess = group.stored(name) - best.value
        is_optimal &= (excess if group.about(name).lower_is_better else -excess) < 1e-9
    return int(is_optimal.sum())


def of_the_user(group: Group) -> list[str]:
    """The curves that the user's own measure gave."""
    if not group.settings.get("algorithm.own_measure"):
        return []
    others = (name for name in group.measures if name not in group.declared)
    return [name for name in others if group.curves(name).has_values]


def check_known(measure: str, groups: Iterable[Group]) -> None:
    """Refuse a measure that no finished trial has."""
    known = dict.fromkeys(name for group in groups for name in group.measures)
    if known and measure in TIMES_TO_SOLVE and not known.keys() & TIMES_TO_SOLVE:
        raise Refused(f"These trials have no {measure}. Run them with solved.level=... to get it.")
    if known and measure not in known:
        hint = suggestion(measure, known) or f"; they have {', '.join(known)}."
        raise Refused(f"These trials have no measure {measure!r}{hint}")
