"""Setting a population up before learning: with initial rules, saved ones, or a subset."""

from xcs.encoding.shape import INPUT_BITS
from xcs.kernel import seams
from xcs.kernel.agent import Agent
from xcs.kernel.compiler.jit import entry
from xcs.kernel.compiler.structs import Integers, IntegerTable
from xcs.kernel.discovery.covering import cover, covering_action
from xcs.kernel.population import deletion
from xcs.kernel.population.birth import finish, start_afresh
from xcs.kernel.population.population import add_copies, insert, occupy
from xcs.kernel.rng import below
from xcs.kernel.rules.condition import copy_words, set_bit
from xcs.kernel.rules.rule import FREE, INITIAL


@entry
def add_initial_rules(
    agent: Agent, conditions: IntegerTable, actions: Integers, n_random: int
) -> None:
    """Add the given rules, and random ones, each as covering would make it for a random input."""
    child, situation, settings = agent.first_child, agent.matcher.situation, agent.settings
    for number in range(len(actions) + n_random):
        start_afresh(child, agent.population, settings)
        if number < len(actions):
            copy_words(conditions[number], child.condition)
            child.action = actions[number]
        else:
            for place in range(settings.n_symbols):
                set_bit(situation, place, below(agent.rng, 2))
            for attribute, n_values in enumerate(settings.n_values):
                situation[settings.symbol_words + attribute] = 1 << below(agent.rng, n_values)
            for word in range(settings.first_interval, settings.n_words):
                situation[word] = below(agent.rng, 2**INPUT_BITS)
            cover(child.condition, situation, settings, agent.rng)
            child.action = covering_action(agent.matcher.array, settings, agent.rng)
        seams.at_birth(agent, child, situation)
        finish(child, INITIAL, situation, settings, agent.rng)
        insert(agent.population, child, INITIAL, settings)


@entry
def remove_rules(agent: Agent, slots: Integers) -> None:
    for slot in slots:
        add_copies(agent.population, slot, -agent.population.rules[slot].numerosity, agent.settings)


@entry
def restore(agent: Agent, conditions: IntegerTable) -> None:
    """Rebuild the index, the table and the tickets, once the saved rules are in their slots."""
    population = agent.population
    for slot in range(population.n_slots):
        if population.rules[slot].generation != FREE:
            occupy(population, slot, conditions[slot], agent.settings)
    deletion.reissue_tickets(
        population.lottery, population.rules, population.n_slots, agent.settings
    )
