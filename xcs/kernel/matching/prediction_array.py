"""The prediction array (Wilson 1995, section 3.1), with an entry only for each action in [M]."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import unsigned
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.quads import lanes, load, padded, quad
from xcs.kernel.compiler.structs import Floats, Indices, Integers, Struct, array_of, zeros
from xcs.kernel.matching.register import external_action
from xcs.kernel.rules.rule import Rules, RuleSet

_FEW_ACTIONS = 32
_OF_ACTION = np.array([1, 1, 0, 0, 0, 0, 1, 1], float)
_WEIGHTED = np.dtype([("fitness", float), ("prediction", float), ("prediction_error", float)])


class PredictionArray(Struct):
    size: int
    actions: Indices
    predictions: Floats
    merits: Floats  # what actions are ranked by: the prediction, plus any optimism
    weighted: Annotated[NDArray[Any], array_of(_WEIGHTED)]  # fitness-weighted sums, by action
    terms: Floats  # see rules/model.py
    last_pairs: Integers  # for each move, the pair with which `has_move` last found it
    # Written by Python: the moves that aren't legal now, and how many of θ_mna that rules out.
    is_illegal: Integers
    n_illegal: int
    n_excused: int


def new_prediction_array(settings: Settings) -> PredictionArray:
    span = settings.n_external * settings.n_internal
    most = min(span, settings.population_size) + 3
    return PredictionArray(
        actions=zeros(most, np.uint32),
        predictions=zeros(most, float),
        merits=zeros(most, float),
        weighted=zeros(span, _WEIGHTED),
        terms=zeros(padded(settings.n_terms), float),
        last_pairs=np.arange(settings.n_external),
        is_illegal=zeros(settings.n_external),
    )


def excused(n_illegal: int, settings: Settings) -> int:
    """How many of the θ_mna actions that covering wants are ruled out with so many moves."""
    pairs_of_a_move = (3 if settings.internal_actions == "ternary" else 2) ** settings.memory_bits
    return int(max(0, settings.theta_mna - (settings.n_external - n_illegal) * pairs_of_a_move))


@inline
def predict(rules: Rules, match_set: RuleSet, array: PredictionArray, settings: Settings) -> None:
    """For each action, the mean of its rules' predictions, weighted by their fitness."""
    if len(array.weighted) == 2 and not settings.optimism:
        _add_up_two_actions(rules, match_set, array)
    else:
        _add_up(rules, match_set, array, settings)
    if len(array.weighted) <= _FEW_ACTIONS:
        size = 0
        for action in range(len(array.weighted)):
            array.actions[unsigned(size)] = action
            size += has_action(array, action)
        array.size = size
    for entry in range(array.size):
        sums = array.weighted[array.actions[entry]]
        array.predictions[entry] = array.merits[entry] = sums.prediction / sums.fitness
        if settings.optimism:
            error = settings.payoff_range * sums.prediction_error / sums.fitness
            array.merits[entry] += settings.optimism * error


@inline
def _add_up(rules: Rules, match_set: RuleSet, array: PredictionArray, settings: Settings) -> None:
    for entry in range(array.size):
        sums = array.weighted[array.actions[entry]]
        sums.fitness = sums.prediction = sums.prediction_error = 0.0
    size = 0
    for slot in match_set:
        rule = rules[slot]
        fitness, prediction, sums = rule.fitness, rule.prediction, array.weighted[rule.action]
        if len(array.weighted) > _FEW_ACTIONS:  # too many to check afterwards, so list them now
            array.actions[unsigned(size)] = rule.action
            size += sums.fitness == 0
        sums.fitness += fitness
        sums.prediction += fitness * prediction
        if settings.optimism:
            sums.prediction_error += fitness * rule.prediction_error
    array.size = size


@inline
def _add_up_two_actions(rules: Rules, match_set: RuleSet, array: PredictionArray) -> None:
    """All four sums fit in one quad, which needn't wait for memory. Adding 0 changes none."""
    sums = quad(0.0, 0.0, 0.0, 0.0)
    for slot in match_set:
        rule = rules[slot]
        weights = rule.fitness * load(_OF_ACTION, 4 * rule.action)
        sums += weights * quad(1.0, rule.prediction, 1.0, rule.prediction)
    first, second = array.weighted[0], array.weighted[1]
    first.fitness, first.prediction, second.fitness, second.prediction = lanes(sums)


@inline
def has_action(array: PredictionArray, action: int) -> bool:
    return bool(array.weighted[action].fitness > 0)


@inline
def is_legal(array: PredictionArray, action: int, settings: Settings) -> bool:
    return not array.is_illegal[external_action(action, settings)]


@inline
def has_move(array: PredictionArray, move: int, settings: Settings) -> bool:
    """Whether some entry has this external action."""
    if has_action(array, array.last_pairs[move]):
        return True
    for entry in range(array.size):
        if external_action(array.actions[entry], settings) == move:
            array.last_pairs[move] = array.actions[entry]
            return True
    return False
