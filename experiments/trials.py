"""A trial's id, and its learner. A "spec" is a stored environment, parameters, budget and goal."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import xcs
from tracking import Configuration, FolderError
from tracking.storage.inputs import lacking
from tracking.sweep import as_typed
from xcs import environments, user_code
from xcs.budgets import Budget
from xcs.environments.maze import ARRIVALS
from xcs.goals import Goal
from xcs.measures import STEPS_TO_SOLVE, TO_RECOVER, TO_SOLVE
from xcs.user_code import Code
from xcs.user_code.effective_source import effective_source

Spec = Mapping[str, Any]
# The keys that name code, where it is stored under another word.
_KEYS = {"maker": "env.id", "definition": "env"}
Plan = Sequence[tuple[Configuration, Sequence[int]]]


def fingerprint(data: object) -> str:
    """A hash of plain data, the same on every machine."""
    text = json.dumps(data, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def with_effective_code(data: Any) -> Any:
    """Plain data with each piece of code cut down to what can affect a result."""
    if user_code.is_stored(data):
        code = Code.from_dict(data)
        return [code.name, effective_source(code)]
    if isinstance(data, Mapping):
        return {key: with_effective_code(value) for key, value in data.items()}
    return data


def functions(configuration: Configuration) -> dict[str, Any]:
    """The user's code that a configuration runs, as it is stored, under the keys that name it."""
    found = {}
    for group, part in (("algorithm", "parameters"), ("env", "environment")):
        for name, value in configuration.spec.get(part, {}).items():
            if user_code.is_stored(value):
                found[_KEYS.get(name, f"{group}.{name}")] = value
    if second := configuration.spec.get("environment", {}).get("after", {}).get("function"):
        found["env.switch_to"] = second
    return found


def data_files(configuration: Configuration) -> dict[str, str]:
    """The files that its environment was read from, under the keys that name them."""
    settings = configuration.settings
    return {key: settings[key] for key in ("env.path", "env.test_path") if settings.get(key)}


def hash_key(key: str) -> str:
    """Where a request for a configuration has the hash of the data file that this key names."""
    return f"sha256 of {key}"


def code_files(configuration: Configuration) -> dict[Code, str]:
    """The file that each piece of its code came from, as the user typed it."""
    found = {}
    for key, stored in functions(configuration).items():
        code, file = Code.from_dict(stored), str(configuration.settings.get(key)).rpartition(":")[0]
        found[code] = file if file.endswith(".py") and key != "env.switch_to" else code.file
    return found


def configuration_id(
    environment_hash: str, parameters: Mapping[str, Any], budget: Budget, solved: object = None
) -> str:
    """A hash of everything that decides a trial's result, apart from its seed.

    `solved` is left out where it is the default, so that trials keep the ids that they always had.
    """
    length = budget.size if budget.unit == "problems" else budget.as_dict()
    parts = [xcs.RESULTS_VERSION, environment_hash, parameters, length]
    return fingerprint([*parts, solved] if solved else parts)


def trial_id(configuration: str, seed: int) -> str:
    return hashlib.sha256(f"{configuration} {seed}".encode()).hexdigest()[:16]


def environment(spec: Spec) -> xcs.Environment:
    if lacking(spec["environment"]):
        raise FolderError(
            f"These results hold only a hash of the data set {spec['environment']['label']!r}. "
            "If you have its file, give it with --data FILE."
        )
    return environments.from_dict(spec["environment"])


def parameters(spec: Spec) -> xcs.Parameters:
    return xcs.Parameters.from_stored(spec["parameters"])


def budget(spec: Spec) -> Budget:
    return Budget(spec["steps"], "steps") if "steps" in spec else Budget(spec["problems"])


def switch_at(spec: Spec) -> int:
    """After how many problems its task changes, or 0."""
    return int(spec.get("environment", {}).get("switch_at", 0))


def horizons(spec: Spec) -> dict[str, int]:
    """The names of its times to solve, each with the time at which it is censored."""
    size, unit = budget(spec)
    if at := switch_at(spec):
        return {TO_SOLVE: at, TO_RECOVER: size - at}
    return {STEPS_TO_SOLVE if unit == "steps" else TO_SOLVE: size}


def to_solve(spec: Spec) -> str:
    """The name of the time to its `goal`."""
    return [*horizons(spec)][-1]


def goal(spec: Spec, key: str = "goal") -> Goal | None:
    """What counts as solved, if anything does. Folders of xcslab 0.1.0 don't say.

    A task that comes before a switch has its `first_goal`.
    """
    return Goal(**spec[key]) if key in spec else None


def solved_at(spec: Spec, results: Mapping[str, Any]) -> Any:
    """A finished trial's `problems_to_solve`. Up to xcslab 0.2.0 a trial's end was no check."""
    wanted = goal(spec) if results[TO_SOLVE] is None and not switch_at(spec) else None
    if not (wanted and not wanted.hold and wanted.is_met_by(results[wanted.measure])):
        return results[TO_SOLVE]
    return results["problems"] if results.get(ARRIVALS.name, 1) == 1 else None


def learner(spec: Spec, seed: int) -> "xcs.Learner":
    """The trial's learner before its first problem. It is to train for its `budget`."""
    return xcs.Learner(environment(spec), parameters(spec), seed=seed)


def changed_mechanisms(algorithm: str, env: str, taken: Mapping[str, Any]) -> str:
    """Says that an algorithm isn't what its name suggests, from a spec's `from_environment`."""
    values = " ".join(f"{key}={as_typed(value)}" for key, value in taken.items())
    return (
        f"To suit {env}, {algorithm} runs with {values}, unlike its usual form. Give "
        "env_defaults=size to run it unchanged"
    )
