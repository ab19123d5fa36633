"""The prediction arrays of ZCS, UCS and XCSF. Each starts from the entries that XCS would have."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.matching.prediction_array import PredictionArray
from xcs.kernel.population.population import Population
from xcs.kernel.rules import model
from xcs.kernel.rules.rule import RuleSet

# In payoff ranges. Models that learn from each other's predictions could otherwise overflow.
_MOST_PREDICTED = 1e6


@on_demand(when=lambda settings: settings.n_terms or settings.credit != "accuracy")
def revise(
    population: Population,
    situation: Integers,
    match_set: RuleSet,
    array: PredictionArray,
    settings: Settings,
) -> None:
    if settings.credit == "accuracy":
        _compute(population, situation, match_set, array, settings)
    else:
        _vote(array, settings)


@inline
def _vote(array: PredictionArray, settings: Settings) -> None:
    """An action gets its rules' total strength, or in UCS their share of all the fitness in [M]."""
    total = 0.0
    for entry in range(array.size):
        total += array.weighted[array.actions[entry]].fitness
    unit = settings.payoff_range / (total if settings.credit == "supervised" else 1.0)
    for entry in range(array.size):
        votes = array.weighted[array.actions[entry]].fitness
        array.predictions[entry] = array.merits[entry] = unit * votes
    if not array.size:  # UCS covers only once it is told the answer, so it must guess.
        array.actions[0], array.predictions[0], array.merits[0] = 0, 0.0, 0.0


@inline
def _compute(
    population: Population,
    situation: Integers,
    match_set: RuleSet,
    array: PredictionArray,
    settings: Settings,
) -> None:
    """The mean of what the rules' models predict, weighted by their fitness."""
    model.write_terms(situation, array.terms, settings)
    for entry in range(array.size):
        array.weighted[array.actions[entry]].prediction = 0.0
    rules, extras, terms = population.rules, population.extras, array.terms
    for slot in match_set:
        rule = rules[slot]
        computed = model.weighted_sum(extras[slot], terms, settings.n_terms, settings)
        array.weighted[rule.action].prediction += rule.fitness * computed
    for entry in range(array.size):
        sums = array.weighted[array.actions[entry]]
        mean = min(max(sums.prediction / sums.fitness, -_MOST_PREDICTED), _MOST_PREDICTED)
        array.predictions[entry] = settings.payoff_offset + settings.payoff_range * mean
        optimism = settings.optimism * settings.payoff_range * sums.prediction_error / sums.fitness
        array.merits[entry] = array.predictions[entry] + optimism
