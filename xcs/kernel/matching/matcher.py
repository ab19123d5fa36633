"""The matcher holds one situation, the rules that match it, and their prediction array."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import apart, inline, jit
from xcs.kernel.compiler.structs import Integers, Struct, zeros
from xcs.kernel.matching import other_arrays
from xcs.kernel.matching.prediction_array import (
    PredictionArray,
    is_legal,
    new_prediction_array,
    predict,
)
from xcs.kernel.matching.register import Register, new_register
from xcs.kernel.population.population import Population, match, new_rule_set
from xcs.kernel.rules.rule import RuleSet

_NEVER = -1


class Matcher(Struct):
    """Code that only inspects a learner makes its own matcher, so as not to disturb learning."""

    register: Register
    situation: Integers  # the sensation, joined to the register
    match_set: RuleSet
    array: PredictionArray
    changes: int  # the population's, when the array was formed with no move ruled out


def new_matcher(population: Population, settings: Settings) -> Matcher:
    return Matcher(
        register=new_register(settings),
        situation=zeros(settings.n_words),
        match_set=new_rule_set(population),
        array=new_prediction_array(settings),
    )


@apart
def _keep_legal(population: Population, matcher: Matcher, settings: Settings) -> None:
    """Out of [M], a rule is neither chosen nor explored, and is no part of any payoff."""
    size = 0
    for slot in matcher.match_set:
        matcher.match_set.slots[size] = slot
        size += is_legal(matcher.array, population.rules[slot].action, settings)
    matcher.match_set.size = size


@inline
def is_current(population: Population, matcher: Matcher) -> bool:
    """Whether the same situation would give the same [M] and prediction array again."""
    return matcher.changes == population.changes and not matcher.array.n_illegal


@jit
def match_and_predict(population: Population, matcher: Matcher, settings: Settings) -> None:
    match(population, matcher.situation, matcher.match_set, settings)
    matcher.changes = _NEVER if matcher.array.n_illegal else population.changes
    if matcher.array.n_illegal:
        _keep_legal(population, matcher, settings)
    predict(population.rules, matcher.match_set, matcher.array, settings)
    if settings.n_terms or settings.credit != "accuracy":
        other_arrays.revise(
            population, matcher.situation, matcher.match_set, matcher.array, settings
        )
