"""How many problems or steps each trial took to be solved. One that never was has infinity."""

import contextlib
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import xcs
from experiments import trials as specs
from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.statistics.means import Floats
from experiments.errors import Refused
from tracking import FolderError
from xcs.goals import Goal, Stretch, checks, usual_hold

_TOTALS = ("exploit_problems", "performance_total")


class Times(NamedTuple):
    """A time for every trial that was tried. One that failed counts as never solved."""

    goal: Goal
    values: Floats


def times(group: Group, target: float | None = None) -> Times | None:
    """By the run's own goal, or else by holding a target performance. None without either."""
    if target is None and group.goal:
        goal, each = group.goal, [recorded(part) for part in group.parts]
    elif (level := targets.usual_target(group) if target is None else target) is not None:
        if group.counts.done and not group.curves("problems").seeds:
            return None
        goal, each = held_goal(group, level), [held(part, level) for part in group.parts]
    else:
        return None
    finished = [time for by_seed in each for time in by_seed.values()]
    return Times(goal, np.array([*finished, *[math.inf] * group.counts.failed]))


def recorded(group: Group, measure: str | None = None) -> dict[int, float]:
    """Each finished seed's time to its goal, or another of its times."""
    values = np.fmin(group.stored(measure or group.to_solve), math.inf)
    return dict(zip(group.seeds, values.tolist(), strict=True))


def ending_solved(group: Group) -> int:
    """How many finished trials meet their goal at the end. One to be held must have been held."""
    assert group.goal
    env, names = group.environment, [group.goal.measure, *group.declared.of_policy]
    rows = zip(*(group.stored(name).tolist() for name in names), strict=True)
    if group.goal.hold or not env:
        is_met = [group.goal.is_met_by(row[0]) for row in rows]
    else:
        is_met = [env.meets(group.goal, dict(zip(names, row, strict=True))) for row in rows]
    return int(np.isfinite(group.stored(group.to_solve)[np.array(is_met, bool)]).sum())


def held_goal(group: Group, level: float) -> Goal:
    lower_is_better = bool(group.about("performance").lower_is_better)
    return Goal(
        "performance",
        level,
        lower_is_better,
        usual_hold(bool(group.environment and group.environment.multi_step)),
    )


def held(group: Group, level: float) -> dict[int, float]:
    """What each finished seed would have recorded with `solved.measure=performance` at a level."""
    if group.stops:
        raise Refused("These trials stopped when they were solved, so no other target can be set.")
    if group.switch_at:
        raise Refused(
            "These trials' task changes, so no target can be set afterwards. Run them with "
            f"solved.measure=performance solved.level={level:g}."
        )
    if level in group.times_held:
        return group.times_held[level]
    goal, found = held_goal(group, level), {}
    (problems, seeds, counts), (_, _, totals) = map(group.curves, _TOTALS)
    # A trial in steps isn't run again for this: it is checked wherever it was recorded.
    moments = problems.tolist() if group.unit == "steps" else list(checks(group.budget))
    is_check = np.isin(problems, moments)
    recorded_checks = problems[is_check].tolist()
    for seed, row in zip(seeds, np.dstack([counts[:, is_check], totals[:, is_check]]), strict=True):
        known = dict(zip(recorded_checks, row.tolist(), strict=True))
        stretch = Stretch(goal)
        seen = _at_checks(group, seed, moments, known)
        met = (at for at, values in seen if stretch.holds(*values))
        found[seed] = float(next(met, math.inf))
    return group.times_held.setdefault(level, found)


def _at_checks(
    group: Group, seed: int, moments: list[int], known: dict[float, list[float]]
) -> Iterator[tuple[int, list[float]]]:
    """A long trial's curves lack the earliest checks, so its first few percent are run again."""
    learner = None
    if len(known) < len(moments):
        # Without its input file, or leave to run its code, only the recorded points can be used.
        with contextlib.suppress(FolderError, xcs.SettingError):
            learner = specs.learner(group.folder.spec(group.id), seed)
    for moment in moments:
        if moment in known:
            yield moment, known[moment]
        elif learner:
            now = learner.train(moment - learner.problems).summary()
            yield moment, [now[name] for name in _TOTALS]
