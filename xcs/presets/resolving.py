"""An algorithm's parameters. The first of these to set one wins: an override, what the task says of
this preset, the preset's file, and the task's defaults.
"""

from collections.abc import Mapping
from typing import Any

from xcs import defaults, user_code
from xcs.budgets import Budget
from xcs.environments import Environment, switching
from xcs.parameters import OWN, Parameters
from xcs.presets.files import Filling, read
from xcs.presets.suitability import MOST_PLACES, check_fit, places
from xcs.settings import declare
from xcs.settings.declare import SettingError

MOST_ENTRIES = 2**20
# Numbers that turn a mechanism on.
_SWITCHING = ("recall", "memory_bits", "baseline_rate", "longest_hold", "replays")
_FILLING = declare.declarations(Filling)
_DECLARED = declare.declarations(Parameters)


class Algorithm:
    """A preset, or given `Parameters`, with overrides: all that is known before the task is."""

    def __init__(self, name: str | Parameters, overrides: Mapping[str, Any]) -> None:
        self.name = name
        base = vars(name) if isinstance(name, Parameters) else read(name).values
        declare.refuse_unknown(overrides, [*_DECLARED, *_FILLING, "own"], "parameter")
        given = {k: user_code.named(k, v) if k in OWN else v for k, v in overrides.items()}
        if isinstance(given.get("own"), Mapping):
            given["own"] = {**base.get("own", {}), **given["own"]}
        self._values, self._overridden = {**base, **given}, set(given)
        self._filling = Filling(**{k: self._values.pop(k) for k in _FILLING if k in self._values})

    @property
    def computes(self) -> bool:
        """Whether its rules compute their predictions, and so need the inputs as numbers."""
        credit, prediction = map(self._value, ("credit", "prediction"))
        return bool(credit == "accuracy" and prediction != "constant")

    def parameters(self, env: Environment, size_only: bool = False) -> Parameters:
        """With `size_only` the task gives nothing but the population size and P#."""
        suited, values = self._suited(env), self._values | self._adapted(env)
        if size_only:
            suited = {k: suited[k] for k in ("population_size", "p_hash") if k in suited}
            values = self._values
        parameters = Parameters(**suited | values)
        env = env.recalling(parameters.recall)
        if room := self._room(parameters, env):
            parameters = Parameters(**suited | room | values)
        relies_on_evidence = self._filling.from_task == "sizes" and parameters.split_threshold
        if relies_on_evidence and (why := parameters.unused(env).get("split_threshold")):
            problem = (
                f"{why}, and {self.name} relies on it; set it to null if you mean to go without"
            )
            raise SettingError("split_threshold", problem)
        check_fit(parameters, env)
        return parameters

    def mechanisms_from(self, env: Environment) -> dict[str, Any]:
        """The choices and switches that the task's defaults change."""
        return {
            key: value
            for key, value in (self._suited(env) | self._values | self._adapted(env)).items()
            if (isinstance(value, str | bool) or key in _SWITCHING) and value != self._value(key)
        }

    def _value(self, key: str) -> Any:
        return self._values.get(key, _DECLARED[key].default)

    def _suited(self, env: Environment) -> dict[str, Any]:
        if isinstance(self.name, Parameters):
            return {}
        task = env.defaults()
        if self._filling.from_task == "sizes":
            n_inputs = env.n_bits + len(env.attributes) + env.n_intervals
            mu = round(min(1 / max(n_inputs, 1), 0.3), 6)  # about one mutation for a child
            return {k: v for k, v in task.parameters.items() if k in task.sizes} | {"mu": mu}
        is_told = self._value("credit") == "supervised"
        return {**task.parameters, **(task.supervised if is_told else {})}

    def _adapted(self, env: Environment) -> dict[str, Any]:
        adapted = env.defaults().presets.get(self.name, {}) if isinstance(self.name, str) else {}
        return {key: value for key, value in adapted.items() if key not in self._overridden}

    def _room(self, parameters: Parameters, env: Environment) -> dict[str, Any]:
        """How many rules it holds, and how many actions it covers, where its file says so."""
        actions = parameters.actions(env)
        if self._filling.pairs_per_action:
            pairs = self._filling.pairs_per_action * actions.n_external
            return {"theta_mna": min(pairs, actions.count, parameters.population_size // 2)}
        if self._filling.from_task != "table":
            return {}
        if env.n_intervals:
            problem = f"a table needs bins, and {env.name} has exact real inputs"
            raise SettingError("algorithm", problem)
        most = min(MOST_ENTRIES, MOST_PLACES // places(env))  # A huge table loses entries.
        entries = min(env.n_sensations * actions.count << parameters.memory_bits, most)
        return {"population_size": max(2, entries), "theta_mna": actions.count}


def resolve(
    name: str | Parameters, env: Environment, overrides: Mapping[str, Any], size_only: bool = False
) -> Parameters:
    """Overrides that have no effect are let through, since other trials of a sweep may use them."""
    return Algorithm(name, overrides).parameters(env, size_only)


def budget(parameters: Parameters, env: Environment) -> Budget:
    """The default: the task's. One in problems lasts at least until `p_random_until`."""
    if switch := switching.switch_of(env):
        return Budget(switch.at + budget(parameters, switch.after).size)
    task = defaults.named("recall") if parameters.recall and env.can_recall else env.defaults()
    usual = task.problems_with_evidence if parameters.weighs_evidence(env) else None
    least = parameters.p_random_until if task.unit == "problems" else None
    return Budget(max(usual or task.problems, least or 0), task.unit)
