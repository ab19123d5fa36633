"""The prediction array (Wilson 1995, section 3.1), with an entry only for each action in [M]."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.lines import SURPLUS
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import lanes, load, padded, quad, store
from xcs.kernel.compiler.structs import Floats, Indices, Integers, Struct, array_of, zeros
from xcs.kernel.matching.register import external_action
from xcs.kernel.rules.rule import Rules, RuleSet

_FEW_ACTIONS = 32
_OF_ACTION = np.array([1, 1, 0, 0, 0, 0, 1, 1], float)
# A quad of these lines up with a rule's first numbers.
_SUMS = ("prediction", "prediction_error", "fitness", "unused")
_WEIGHTED = np.dtype([(name, float) for name in _SUMS])


class PredictionArray(Struct):
    size: int
    actions: Indices
    predictions: Floats
    merits: Floats  # what actions are ranked by: the prediction, plus any optimism
    weighted: Annotated[NDArray[Any], array_of(_WEIGHTED)]  # fitness-weighted sums, by action
    proposals: Indices  # the action of each member of [M]
    total_prediction: float  # of its microclassifiers, if covering goes by that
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
        proposals=zeros(settings.population_size + SURPLUS, np.uint32),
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
    span = len(array.weighted)
    if span > _FEW_ACTIONS:  # Too many to go through, so only those in [M] are listed.
        for entry in range(array.size):
            store(array.weighted[array.actions[entry]], 0, quad(0.0, 0.0, 0.0, 0.0))
        n_listed = _add_up(rules, match_set, array, True)
        for entry in range(n_listed):
            _write_entry(array, entry, array.actions[entry], settings)
        array.size = n_listed
        return
    if span == 2 and not settings.optimism and settings.covering != "low_prediction":
        _add_up_two_actions(rules, match_set, array)
    else:
        for action in range(span):
            store(array.weighted[action], 0, quad(0.0, 0.0, 0.0, 0.0))
        _add_up(rules, match_set, array, False)
    size = 0
    for action in range(span):
        _write_entry(array, size, action, settings)
        size += has_action(array, action)
    array.size = size


@inline
def _add_up(rules: Rules, match_set: RuleSet, array: PredictionArray, lists_actions: bool) -> int:
    """Gives the number of actions that it has listed."""
    n_listed, total = 0, 0.0
    for member, slot in enumerate(match_set):
        rule = rules[slot]
        action, fitness = rule.action, rule.fitness
        estimates = quad(rule.prediction, rule.prediction_error, 1.0, 1.0)
        total += rule.numerosity * rule.prediction
        array.proposals[member], sums = action, array.weighted[action]
        if lists_actions:
            array.actions[n_listed] = action
            n_listed += sums.fitness == 0
        store(sums, 0, load(sums, 0) + fitness * estimates)
    array.total_prediction = total
    return n_listed


@inline
def _add_up_two_actions(rules: Rules, match_set: RuleSet, array: PredictionArray) -> None:
    """All four sums fit in one quad, which needn't wait for memory. Adding 0 changes none."""
    sums = quad(0.0, 0.0, 0.0, 0.0)
    for member, slot in enumerate(match_set):
        rule = rules[slot]
        weights = rule.fitness * load(_OF_ACTION, 4 * rule.action)
        sums += weights * where(quad(0.0, 1.0, 0.0, 1.0) > 0, rule.prediction, 1.0)
        array.proposals[member] = rule.action
    first, second = array.weighted[0], array.weighted[1]
    first.fitness, first.prediction, second.fitness, second.prediction = lanes(sums)


@inline
def _write_entry(array: PredictionArray, entry: int, action: int, settings: Settings) -> None:
    sums = array.weighted[action]
    merit = prediction = sums.prediction / sums.fitness
    if settings.optimism:
        merit += settings.optimism * (settings.payoff_range * sums.prediction_error / sums.fitness)
    array.actions[entry], array.predictions[entry], array.merits[entry] = action, prediction, merit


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
