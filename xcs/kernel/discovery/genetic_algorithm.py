"""The genetic algorithm, which breeds within a niche such as [A] (Wilson 1995, section 3.3)."""

from xcs.kernel import seams
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.on_demand import always, on_demand
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.discovery.crossover import crossover
from xcs.kernel.discovery.mutation import mutate
from xcs.kernel.discovery.selection import select_parent
from xcs.kernel.discovery.subsumption import draw_subsumer, subsumes
from xcs.kernel.population.birth import finish, start_offspring
from xcs.kernel.population.duplicates import ABSENT
from xcs.kernel.population.population import (
    Population,
    add_copies,
    delete_down_to,
    insert,
    keep_survivors,
)
from xcs.kernel.rng import chance
from xcs.kernel.rules.rule import FREE, GA, Child, RuleSet


@inline
def advance_clock(agent: Agent) -> None:
    agent.population.time += agent.explore or agent.settings.ga_clock == "all_steps"


@inline
def in_action_set(agent: Agent, situation: Integers) -> None:
    is_on = agent.settings.ga and agent.settings.ga_niche == "action_set"
    if is_on and ga_is_due(agent.population, agent.action_set, agent.settings):
        run_ga(agent, agent.action_set, situation)


@inline
def in_match_set(agent: Agent) -> None:
    population, matcher, settings = agent.population, agent.matcher, agent.settings
    if settings.ga and settings.ga_niche == "match_set":
        keep_survivors(population, matcher.match_set)
        if ga_is_due(population, matcher.match_set, settings):
            run_ga(agent, matcher.match_set, matcher.situation)


@inline
def in_population(agent: Agent) -> None:
    """The whole population is the niche, as in ZCS."""
    population, everyone, settings = agent.population, agent.action_set, agent.settings
    if settings.ga and settings.ga_niche == "population" and chance(agent.rng, settings.ga_rate):
        everyone.size = 0
        for slot in range(population.n_slots):
            everyone.slots[everyone.size] = slot
            everyone.size += population.rules[slot].generation != FREE
        run_ga(agent, everyone, agent.matcher.situation)


@inline
def ga_is_due(population: Population, niche: RuleSet, settings: Settings) -> bool:
    """Whether the niche's rules, on average, last took part in the GA more than θ steps ago."""
    threshold = population.time - settings.theta_ga
    overdue = 0.0
    for slot in niche:
        rule = population.rules[slot]
        overdue += (threshold - rule.time_stamp) * rule.numerosity
    return overdue > 0


@on_demand(when=always)
def run_ga(agent: Agent, niche: RuleSet, situation: Integers) -> None:
    population, settings, rng = agent.population, agent.settings, agent.rng
    first, second = agent.first_child, agent.second_child
    agent.ga_runs += 1
    if settings.ga_restamps:
        for slot in niche:
            population.rules[slot].time_stamp = population.time

    mother = select_parent(population.rules, niche, settings, rng)
    father = select_parent(population.rules, niche, settings, rng)
    start_offspring(first, population, mother, settings)
    seams.after_inheriting(agent, first, mother)
    start_offspring(second, population, father, settings)
    seams.after_inheriting(agent, second, father)

    if population.problem < settings.condense_from:  # Wilson 1995, section 5.2
        crossed = chance(rng, settings.chi)
        if crossed:
            crossover(first, second, settings, rng)
        if crossed or settings.inheritance == "mean":
            _average(first, second)
        mutate(first, situation, settings, rng)
        mutate(second, situation, settings, rng)
        seams.at_birth(agent, first, situation)
        seams.at_birth(agent, second, situation)
        finish(first, GA, situation, settings, rng)
        finish(second, GA, situation, settings, rng)

    _admit(agent, first, mother, father, niche)
    _admit(agent, second, mother, father, niche)
    delete_down_to(population, settings.population_size, settings, rng)


@inline
def _average(first: Child, second: Child) -> None:
    first.prediction = second.prediction = (first.prediction + second.prediction) / 2
    error = (first.prediction_error + second.prediction_error) / 2
    first.prediction_error = second.prediction_error = error
    first.fitness = second.fitness = (first.fitness + second.fitness) / 2


@jit
def _admit(agent: Agent, child: Child, mother: int, father: int, niche: RuleSet) -> None:
    population, settings = agent.population, agent.settings
    if settings.ga_subsumption:
        for parent in (mother, father):
            if subsumes(population, parent, child, settings):
                add_copies(population, parent, 1, settings)
                agent.subsumptions += 1
                return
        if settings.ga_subsumers == "niche":
            subsumer = draw_subsumer(population, niche, child, settings, agent.rng)
            if subsumer != ABSENT:
                add_copies(population, subsumer, 1, settings)
                agent.subsumptions += 1
                return
    insert(population, child, GA, settings)
