"""What counts as solved in one configuration: what the user said, or what suits its problem."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import xcs
from experiments.settings import SolvedSettings
from xcs.environments import Memory, switching
from xcs.goals import ONLINE, Goal, usual_hold
from xcs.settings.declare import SettingError


class Solved(NamedTuple):
    """What a configuration gains: in its settings, its spec and its id, and what it can't use."""

    settings: dict[str, Any]
    spec: dict[str, Any]
    identity: dict[str, Any]
    unused: dict[str, str]


def resolve(values: Mapping[str, Any], env: xcs.Environment, parameters: xcs.Parameters) -> Solved:
    """In a sweep of unlike problems, one that lacks the given measure keeps its own default.

    Where the task changes, the goal is that of the second, and the first has a `first_goal`.
    """
    if not (switch := switching.switch_of(env)):
        return _of_one(values, env, parameters)
    first, second = (_of_one(values, one, parameters) for one in (switch.before, switch.after))
    if "goal" not in second.spec:
        return second
    if first.settings.get("solved.measure") != second.settings["solved.measure"]:
        raise SettingError("measure", "and its level must apply both before and after the switch")
    return second._replace(spec=second.spec | {"first_goal": first.spec["goal"]})


def _of_one(values: Mapping[str, Any], env: xcs.Environment, parameters: xcs.Parameters) -> Solved:
    given, unused, memory = SolvedSettings(**values), {}, Memory.of(vars(parameters))
    if given.measure and given.measure not in (known := env.goal_measures(memory)):
        why = f"{env.name} has no {given.measure}, only {', '.join(known)}"
        unused = {f"solved.{name}": why for name in ("measure", "level", "hold") if name in values}
        given = SolvedSettings(stop=given.stop)
    if (goal := _goal(given, env, memory)) is None:
        return Solved({}, {}, {}, unused)
    if given.hold and not goal.hold:
        unused["solved.hold"] = f"has an effect only with solved.measure={' or '.join(ONLINE)}"
    shown = {"measure": goal.measure, "level": goal.level, "hold": goal.hold, "stop": given.stop}
    spec = {"goal": goal._asdict()} | ({"stops": True} if given.stop else {})
    # An optimum that is only a bound can differ between machines, so the id has what was given.
    is_usual = given == SolvedSettings() or (
        not given.stop and goal == _goal(SolvedSettings(), env, memory)
    )
    return Solved(
        {
            f"solved.{k}": v
            for k, v in shown.items()
            if v is not None and f"solved.{k}" not in unused
        },
        spec,
        {} if is_usual else shown | {"level": given.level},
        unused,
    )


def _goal(given: SolvedSettings, env: xcs.Environment, memory: Memory) -> Goal | None:
    """None where the user gave no level and the problem has no usual one."""
    name = given.measure or env.goal_measures(memory)[0]
    level = env.usual_level(name, memory) if given.level is None else given.level
    if level is None:
        if given.measure or given.stop or given.hold:
            raise SettingError("level", f"is needed: {name} in {env.name} has no usual level")
        return None
    measure = env.measures[name]
    least, most = measure.limits
    if not least <= level <= most:
        span = f"from {least:g} to {most:g}" if most <= 1 else f"at least {least:g}"
        raise SettingError("level", f"is {level:g}, but {name} in {env.name} is {span}")
    if name == "performance" and measure.lower_is_better and level >= env.most(name):
        problem = f"is {level:.4g} {measure.unit}, which even a problem that env.max_steps cuts off"
        raise SettingError("level", f"{problem} meets")
    hold = (given.hold or usual_hold(env.multi_step)) if name in ONLINE else None
    return Goal(name, level, bool(measure.lower_is_better), hold)
