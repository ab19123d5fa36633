"""Specify (Lanzi 1997): adding a more specific rule where errors stay high."""

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.population.birth import finish, start_offspring
from xcs.kernel.population.population import Population, delete_down_to, insert, keep_survivors
from xcs.kernel.rng import Rng, chance, uniform
from xcs.kernel.rules import intervals, wide_attributes
from xcs.kernel.rules.condition import HASH, bit_at, set_symbol, symbol_at
from xcs.kernel.rules.rule import SPECIFY, Rules, RuleSet

# A mean error below this is only rounding, which mustn't set Specify off.
_NO_ERROR = 1e-9


@inline
def in_action_set(agent: Agent, situation: Integers) -> None:
    population, action_set, settings = agent.population, agent.action_set, agent.settings
    is_on = settings.specify and population.problem < settings.condense_from
    if is_on and specify_is_due(population, action_set, settings):
        specify(agent, action_set, situation, settings)
        keep_survivors(population, action_set)


@inline
def specify_is_due(population: Population, action_set: RuleSet, settings: Settings) -> bool:
    """Whether the set is experienced, and its mean error is at least twice the population's."""
    size = error = experience = 0.0
    for slot in action_set:
        rule = population.rules[slot]
        size += rule.numerosity
        error += rule.numerosity * rule.prediction_error
        experience += rule.numerosity * float(rule.experience)
    mean_error = max(population.total_error / population.numerosity, _NO_ERROR)
    return bool(error >= 2 * mean_error * size and experience > settings.specify_experience * size)


@on_demand(when=lambda settings: settings.specify)
def specify(agent: Agent, action_set: RuleSet, situation: Integers, settings: Settings) -> None:
    population, child, rng = agent.population, agent.first_child, agent.rng
    start_offspring(child, population, _draw_by_error(population.rules, action_set, rng), settings)
    for place in range(settings.n_symbols):
        if symbol_at(child.condition, place) == HASH and chance(rng, settings.p_specify):
            set_symbol(child.condition, place, bit_at(situation, place))
    for word in range(settings.symbol_words, settings.first_interval):
        if chance(rng, settings.p_specify):
            attribute = word - settings.symbol_words
            narrower = wide_attributes.around(situation[word], attribute, settings, rng)
            child.condition[word] |= narrower
    for word in range(settings.first_interval, settings.n_words):
        if chance(rng, settings.p_specify):
            narrower = intervals.around(situation[word], settings, rng)
            child.condition[word] = intervals.shared(child.condition[word], narrower)
    finish(child, SPECIFY, situation, settings, rng)
    insert(population, child, SPECIFY, settings)
    delete_down_to(population, settings.population_size, settings, rng)
    agent.specifications += 1


@inline
def _draw_by_error(rules: Rules, action_set: RuleSet, rng: Rng) -> int:
    total = 0.0
    for slot in action_set:
        total += rules[slot].numerosity * rules[slot].prediction_error
    point = uniform(rng) * total
    for slot in action_set:
        point -= rules[slot].numerosity * rules[slot].prediction_error
        if point < 0:
            break
    return slot
