"""What counts as solved in one configuration: what the user said, or what suits its problem."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import xcs
from experiments.measures import Measure, described, kind_of
from experiments.settings import SolvedSettings
from xcs.environments.boolean import BooleanFunction
from xcs.environments.maze import Maze, optimum_for
from xcs.environments.t_maze import TMaze
from xcs.mazes.optimum import BRIEFLY, steps_to_aim_at
from xcs.settings.declare import SettingError
from xcs.solving.goal import ONLINE, USUAL_ACCURACY, USUAL_EXCESS, Goal, usual_hold


class Solved(NamedTuple):
    """What a configuration gains: in its settings, its spec and its id, and what it can't use."""

    settings: dict[str, Any]
    spec: dict[str, Any]
    identity: dict[str, Any]
    unused: dict[str, str]


def resolve(values: Mapping[str, Any], env: xcs.Environment, parameters: xcs.Parameters) -> Solved:
    """In a sweep of unlike problems, one that lacks the given measure keeps its own default."""
    given, unused = SolvedSettings(**values), {}
    if given.measure and given.measure not in (known := _measures(env, parameters)):
        why = f"{env.name} has no {given.measure}, only {', '.join(known)}"
        unused = {f"solved.{name}": why for name in ("measure", "level", "hold") if name in values}
        given = SolvedSettings(stop=given.stop)
    if (goal := _goal(given, env, parameters)) is None:
        return Solved({}, {}, {}, unused)
    if given.hold and not goal.hold:
        unused["solved.hold"] = f"has an effect only with solved.measure={' or '.join(ONLINE)}"
    shown = {"measure": goal.measure, "level": goal.level, "hold": goal.hold, "stop": given.stop}
    spec = {"goal": goal._asdict()} | ({"stops": True} if given.stop else {})
    # An optimum that is only a bound can differ between machines, so the id has what was given.
    is_usual = given == SolvedSettings() or (
        not given.stop and goal == _goal(SolvedSettings(), env, parameters)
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


def _measures(env: xcs.Environment, parameters: xcs.Parameters) -> list[str]:
    """What a goal can be set on here. The first is the default."""
    if isinstance(env, Maze):
        return ["policy_steps", *ONLINE]
    if isinstance(env, TMaze):  # With two cues, one look at a policy that guesses can be lucky.
        return [*ONLINE, "right_turns", "policy_return"]
    if isinstance(env, BooleanFunction):
        has_optimal_set = env.optimal_conditions() and not parameters.memory_bits
        return ["test_accuracy", *["optimal_share"] * bool(has_optimal_set), *ONLINE]
    if env.kind == "gymnasium":  # Its test episodes cost as much as learning does.
        return [*ONLINE, "policy_return"]
    tests = ["test_mae", "test_r2"] if env.is_regression else ["test_accuracy", "balanced_accuracy"]
    return [*tests * (getattr(env, "fold", 0) is not None), *ONLINE]


def _goal(given: SolvedSettings, env: xcs.Environment, parameters: xcs.Parameters) -> Goal | None:
    """None where the user gave no level and the problem has no usual one."""
    measure = given.measure or _usual_measure(env, parameters)
    level = _usual_level(measure, env, parameters) if given.level is None else given.level
    if level is None:
        if given.measure or given.stop or given.hold:
            raise SettingError("level", f"is needed: {measure} in {env.name} has no usual level")
        return None
    about = described(measure, kind_of(env))
    _check(level, measure, about, env)
    hold = (given.hold or usual_hold(env.multi_step)) if measure in ONLINE else None
    return Goal(measure, level, bool(about.lower_is_better), hold)


def _usual_measure(env: xcs.Environment, parameters: xcs.Parameters) -> str:
    # Listing the optimal rules is slow, and every configuration of a grid comes this way.
    return "test_accuracy" if isinstance(env, BooleanFunction) else _measures(env, parameters)[0]


def _usual_level(measure: str, env: xcs.Environment, parameters: xcs.Parameters) -> float | None:
    if measure == "system_error":
        return None
    if isinstance(env, BooleanFunction):
        return 1.0 if measure == "optimal_share" else USUAL_ACCURACY
    if isinstance(env, TMaze) and measure != "policy_return" and not env.action_noise:
        return USUAL_ACCURACY
    if isinstance(env, Maze) and (optimum := optimum_for(env, parameters, BRIEFLY)):
        return round((1 + USUAL_EXCESS) * steps_to_aim_at(env.grid, optimum), 12)
    return None


def _check(level: float, measure: str, about: Measure, env: xcs.Environment) -> None:
    least, most = about.limits
    if not least <= level <= most:
        span = f"from {least:g} to {most:g}" if most <= 1 else f"at least {least:g}"
        raise SettingError("level", f"is {level:g}, but {measure} in {env.name} is {span}")
    if measure == "performance" and isinstance(env, Maze) and level >= env.max_steps:
        problem = f"is {level:.4g} steps, which even a problem that env.max_steps cuts off meets"
        raise SettingError("level", problem)
