"""The best value that a measure can have, and when a trial has come near enough to it."""

from collections.abc import Iterable
from typing import NamedTuple

from experiments.analysis.results.groups import Group
from experiments.errors import Refused
from experiments.measures import TO_SOLVE, WHOLE_RUN
from xcs.environments.maze import Maze
from xcs.mazes import facts
from xcs.mazes.optimum import steps_to_aim_at
from xcs.settings.declare import suggestion
from xcs.solving.goal import USUAL_ACCURACY, USUAL_EXCESS

WINDOW = 50


class Reference(NamedTuple):
    """The best value that there can be, or a bound on it that no policy is known to attain."""

    value: float
    name: str
    is_attained: bool = True


def reference(measure: str, group: Group) -> Reference | None:
    """The optimum, or the shortest path where the register is too small to arrive at all."""
    if group.kind == "turns" and group.settings.get("env.action_noise"):
        return None  # Even the best policy is sometimes pushed into the wrong arm.
    if measure not in ("performance", "policy_steps") or not group.in_maze:
        whole = measure != WHOLE_RUN and group.about(measure).limits == (0, 1)
        return Reference(1, "optimum") if whole and measure != "generality" else None
    if not isinstance(group.environment, Maze):
        return None
    if group.optimum is None or group.optimum.steps is None:
        steps = facts.shortest_steps(group.environment.grid)
        return Reference(steps, f"shortest path {steps:.4g}", is_attained=False)
    steps, found, is_proved = group.optimum.steps, group.optimum.found, group.optimum.proved
    name = f"optimum {steps:.4g}" if is_proved else f"optimum at least {steps:.4g}"
    name += f", best found {found:.4g}" if found and not is_proved else ""
    return Reference(steps, name, is_proved)


def usual_target(group: Group) -> float | None:
    """The performance that counts as having learnt the problem, if one is known."""
    best = reference("performance", group)
    if best is None or (group.in_maze and group.optimum is None) or "env.target" in group.settings:
        return None
    if not (isinstance(group.environment, Maze) and group.optimum):
        return USUAL_ACCURACY
    # Where problems are cut off sooner than that, even never arriving would meet it.
    steps = steps_to_aim_at(group.environment.grid, group.optimum) * (1 + USUAL_EXCESS)
    return steps if steps < group.limits("performance")[1] else None


def solved(group: Group) -> int | None:
    """How many seeds end with a frozen policy that is optimal, where that can be known."""
    measure = {"maze": "policy_steps", "turns": "right_turns"}.get(group.kind, "test_accuracy")
    best = reference(measure, group)
    if best is None or measure not in group.measures or (group.in_maze and group.optimum is None):
        return None
    sign = 1 if group.in_maze else -1
    is_optimal = sign * (group.stored(measure) - best.value) < 1e-9
    is_lost = group.stored("policy_arrivals") < 1
    return int((is_optimal & ~is_lost).sum())


def of_the_user(group: Group) -> list[str]:
    """The curves that the user's own measure gave."""
    if not group.settings.get("algorithm.own_measure"):
        return []
    from xcs.kernel.trial.curves import COLUMNS

    others = (name for name in group.measures if name not in COLUMNS)
    return [name for name in others if group.curves(name).has_values]


def check_known(measure: str, groups: Iterable[Group]) -> None:
    """Refuse a measure that no finished trial has."""
    known = dict.fromkeys(name for group in groups for name in group.measures)
    if known and measure == TO_SOLVE and measure not in known:
        raise Refused(f"These trials have no {measure}. Run them with solved.level=... to get it.")
    if known and measure not in known:
        hint = suggestion(measure, known) or f"; they have {', '.join(known)}."
        raise Refused(f"These trials have no measure {measure!r}{hint}")
