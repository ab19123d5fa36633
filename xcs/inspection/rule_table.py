"""The population as columns."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcs.encoding import packing
from xcs.encoding.actions import SYMBOLS
from xcs.environments import Environment
from xcs.inspection.formulas import formulas
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.population.population import Population
from xcs.kernel.rules.extra_state import extras_in_use
from xcs.kernel.rules.model import model_columns
from xcs.kernel.rules.rule import FREE, ORIGINS

Columns = dict[str, NDArray[Any]]

_ESTIMATES = ("prediction", "prediction_error", "fitness", "numerosity", "experience", "set_size")
_ORIGINS = np.array(ORIGINS)


def live_slots(population: Population) -> NDArray[np.intp]:
    """The slots that hold a rule, from the oldest rule to the newest."""
    generations = population.rules["generation"][: population.n_slots]
    return generations.argsort()[: np.count_nonzero(generations != FREE)]


def rule_columns(agent: Agent, env: Environment, slots: NDArray[Any] | None = None) -> Columns:
    """The rules in these slots: by default all, from the oldest to the newest."""
    population, settings = agent.population, agent.settings
    slots = live_slots(population) if slots is None else slots
    rules, births = population.rules.take(slots), population.births.take(slots)
    conditions = population.conditions[slots]
    external, internal = split_actions(rules["action"], settings)
    columns: Columns = {
        "rule": rules["generation"].copy(),
        "condition": env.encoder.texts(conditions, settings.n_bits)
        if env.encoder
        else packing.condition_texts(conditions, 0, settings.n_bits),
        "action": external + env.first_action,
    }
    if env.action_names and not env.multi_step:
        columns["class"] = np.array(env.action_names)[external]
    if settings.memory_bits:
        columns["internal_condition"] = packing.condition_texts(
            conditions, settings.n_bits, settings.n_symbols
        )
        columns["internal_action"] = internal
    columns |= {name: rules[name].copy() for name in _ESTIMATES}
    if settings.n_terms:
        weights = population.extras[slots, model_columns(settings)["weights"]]
        columns["formula"] = formulas(weights, env, settings)
    columns["generality"] = births["generality"].copy()
    columns["origin"] = _ORIGINS[births["origin"]]
    columns["born"] = births["problem"].copy()
    for at, extra in extras_in_use(settings).items():
        columns[extra.name] = population.extras[slots, at].astype(extra.kind)
    return columns


def match_set(agent: Agent, matcher: Matcher, env: Environment) -> Columns:
    """The rules that a matcher has found. A computed prediction is the one for its input."""
    settings, slots = agent.settings, matcher.match_set.slots[: matcher.match_set.size]
    slots = slots[np.argsort(agent.population.rules["generation"][slots])]
    columns = rule_columns(agent, env, slots)
    if weights := model_columns(settings).get("weights"):
        terms = matcher.array.terms[: settings.n_terms]
        sums = (agent.population.extras[slots, weights] * terms).sum(axis=1)
        columns["prediction"] = settings.payoff_offset + settings.payoff_range * sums
    return columns


def predictions(matcher: Matcher, settings: Settings, env: Environment) -> Columns:
    array = matcher.array
    order = np.argsort(array.actions[: array.size])
    external, internal = split_actions(array.actions[order], settings)
    columns: Columns = {"action": external + env.first_action}
    if settings.memory_bits:
        columns["internal_action"] = internal
    return columns | {"prediction": array.predictions[order], "merit": array.merits[order]}


def intervals(agent: Agent, env: Environment) -> Columns:
    words = agent.population.conditions[
        live_slots(agent.population), agent.settings.first_interval :
    ]
    reals = env.encoder.reals if env.encoder else []
    return {one.name: np.column_stack(one.ends(words[:, n])) for n, one in enumerate(reals)}


def as_table(columns: Columns, as_frame: bool) -> Any:
    if not as_frame:
        return columns
    import pandas

    return pandas.DataFrame(columns)


def split_actions(numbers: ArrayLike, settings: Settings) -> tuple[NDArray[Any], NDArray[np.str_]]:
    """Each action's external part as a number, and its internal part as a text such as `1#`."""
    codes, external = np.divmod(np.asarray(numbers, np.int64), settings.n_external)
    if not (bits := settings.memory_bits):
        return external, np.full(len(codes), "")
    letters = np.array(list(SYMBOLS))[codes[:, None] // 3 ** np.arange(bits) % 3]
    return external, letters.view(f"U{bits}").reshape(len(codes))


def digest(agent: Agent) -> str:
    """A hash of each rule's condition, action, estimates and weights, to the last bit."""
    population = agent.population
    slots = live_slots(population)
    rules = population.rules.take(slots)
    hashed = hashlib.sha256(population.conditions[slots].tobytes())
    for name in ("action", *_ESTIMATES):
        hashed.update(rules[name].astype("<f8").tobytes())
    if weights := model_columns(agent.settings).get("weights"):
        hashed.update(population.extras[slots, weights].astype("<f8").tobytes())
    return hashed.hexdigest()[:16]


def changes(before: Columns, after: Columns, match_set: Columns) -> dict[str, Columns]:
    """What a step did to the rules. The match set has the first values of those that it covered."""
    covered = _rows(match_set, ~np.isin(match_set["rule"], before["rule"]))
    known = {name: np.concatenate([before[name], covered[name]]) for name in before}
    _, was, now = np.intersect1d(known["rule"], after["rule"], return_indices=True)
    differs = np.any([known[name][was] != after[name][now] for name in _ESTIMATES], axis=0)
    earlier = {f"{name}_before": known[name][was[differs]] for name in _ESTIMATES}
    return {
        "updated": _rows(after, now[differs]) | earlier,
        "added": _rows(after, ~np.isin(after["rule"], before["rule"])),
        "removed": _rows(known, ~np.isin(known["rule"], after["rule"])),
    }


def _rows(columns: Columns, which: NDArray[Any]) -> Columns:
    return {name: column[which] for name, column in columns.items()}
