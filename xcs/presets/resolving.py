"""The way from an algorithm's name to its parameters."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from xcs import user_code
from xcs.environments import Environment
from xcs.environments.maze import Maze
from xcs.parameters import OWN, Parameters
from xcs.presets.catalogue import PRESETS, Preset
from xcs.settings import declare
from xcs.settings.declare import SettingError
from xcs.suitability import MOST_PLACES, check_fit, places

MOST_ENTRIES = 2**20
_SIZES = ("population_size", "p_hash")


def computes(algorithm: str | Parameters, overrides: Mapping[str, Any]) -> bool:
    """Whether it computes its predictions. An environment must know that to give its defaults."""
    if isinstance(algorithm, Parameters):
        values: Mapping[str, Any] = vars(algorithm)
    else:
        values = PRESETS[algorithm].defining if str(algorithm) in PRESETS else {}
    values = {"credit": "accuracy", "prediction": "constant", **values, **overrides}
    return bool(values["credit"] == "accuracy" and values["prediction"] != "constant")


def parameters_for(
    algorithm: str | Parameters, env: Environment, overrides: Mapping[str, Any]
) -> Parameters:
    """The parameters of a single learner, for which an override without an effect is refused."""
    parameters = resolve(algorithm, env, overrides)
    for name, why in parameters.unused(env).items() if overrides else ():
        if name.partition(".")[0] in overrides:  # `own.tau` is given as own={"tau": ...}
            raise SettingError(name, why)
    return parameters


def resolve(
    name: str | Parameters, env: Environment, overrides: Mapping[str, Any], size_only: bool = False
) -> Parameters:
    """A preset's parameters in an environment. Overrides beat its defaults, which beat the preset.

    Overrides that have no effect are let through, since other trials of a sweep may use them.
    With `size_only` the environment gives nothing but the population size and P#.
    """
    if not (isinstance(name, Parameters) or (isinstance(name, str) and name in PRESETS)):
        hint = declare.suggestion(str(name), PRESETS, cutoff=0)
        raise SettingError("algorithm", f"{name!r} is no algorithm{hint}")
    declare.refuse_unknown(overrides, [*declare.declarations(Parameters), "own"], "parameter")
    overrides = {k: user_code.named(k, v) if k in OWN else v for k, v in overrides.items()}
    if isinstance(name, Parameters):
        if isinstance(own := overrides.get("own"), Mapping):
            overrides["own"] = {**name.own, **own}
        parameters = dataclasses.replace(name, **overrides) if overrides else name
    else:
        preset = PRESETS[name]
        suited = _suited(env, preset, overrides)
        suited = {k: v for k, v in suited.items() if k in _SIZES or not size_only}
        values = {**preset.typical, **suited, **preset.defining, **overrides}
        parameters = Parameters(**values)
        if preset.is_table:
            parameters = Parameters(**{**values, **_room(parameters, env), **overrides})
        if preset.pairs_per_action and "theta_mna" not in overrides:
            actions = parameters.actions(env)
            most = min(actions.count, parameters.population_size // 2)
            pairs = min(preset.pairs_per_action * actions.n_external, most)
            parameters = dataclasses.replace(parameters, theta_mna=pairs)
        if parameters.split_threshold and "split_threshold" in preset.defining:
            _require_evidence(name, parameters, env)
    check_fit(parameters, env)
    return parameters


def mechanisms_changed(name: str, env: Environment) -> dict[str, Any]:
    """The choices and switches in which an environment's defaults depart from a preset."""
    preset, declared = PRESETS[name], declare.declarations(Parameters)
    return {
        key: value
        for key, value in _suited(env, preset, {}).items()
        if isinstance(value, str | bool)
        and key not in preset.defining
        and value != preset.typical.get(key, declared[key].default)
    }


def _suited(env: Environment, preset: Preset, overrides: Mapping[str, Any]) -> dict[str, Any]:
    if preset.goes_by_sizes:
        return env.sizes()
    is_supervised = {**preset.defining, **overrides}.get("credit") == "supervised"
    return env.supervised_defaults() if is_supervised else env.defaults()


def _require_evidence(name: str, parameters: Parameters, env: Environment) -> None:
    if why := parameters.unused(env).get("split_threshold"):
        problem = f"{why}, and {name} relies on it; set it to null if you mean to go without"
        raise SettingError("split_threshold", problem)


def _room(parameters: Parameters, env: Environment) -> dict[str, int]:
    """Every action for every input, so that a table loses no entry unless it is huge."""
    if env.n_intervals:
        raise SettingError("algorithm", f"a table needs bins, and {env.name} has exact real inputs")
    actions = parameters.actions(env).count
    if isinstance(env, Maze):
        inputs = len(set(env.grid.sensations)) << env.irrelevant_bits
    else:
        inputs = math.prod(attribute.n_values for attribute in env.attributes) << env.n_bits
    most = min(MOST_ENTRIES, MOST_PLACES // places(env))
    entries = min(inputs * actions << parameters.memory_bits, most)
    return {"population_size": max(2, entries), "theta_mna": actions}
