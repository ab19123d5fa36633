"""Strength, the one number of a rule in ZCS (Wilson 1994).

It is kept as the rule's prediction, and again as its fitness, in units of the payoff range. So
covering, selection and deletion go by it without further code. It never falls below zero.
"""

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import load_action_set
from xcs.kernel.population.population import Population, note_change
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, Child


class Strength(Extension):
    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.credit == "strength"

    def after_acting(self, agent: Agent, updates_last: bool) -> None:
        """[A] pays into a bucket for [A]₋₁ and shares the reward, and the rest of [M] is taxed."""
        population, history, settings = agent.population, agent.history, agent.settings
        rules, last = population.rules, history.length - 1
        step = history.steps[last]
        income = settings.beta * step.reward / (step.end - step.start)
        bucket = 0.0
        for slot in agent.matcher.match_set:
            rule = rules[slot]
            is_chosen = rule.action == step.action
            paid = rule.prediction * (settings.beta if is_chosen else settings.tax)
            bucket += paid * is_chosen
            if updates_last:
                rule.experience = min(rule.experience + is_chosen, MOST_EXPERIENCE)
                _add(population, slot, income * is_chosen - paid, settings)
        if last:
            previous = agent.action_set
            load_action_set(history, last - 1, population, previous)
            for slot in previous:
                _add(population, slot, settings.gamma * bucket / previous.size, settings)

    def after_inheriting(self, agent: Agent, child: Child, parent: int) -> None:
        """A parent gives half of its strength to its child."""
        child.prediction = agent.population.rules[parent].prediction / 2
        _add(agent.population, parent, -child.prediction, agent.settings)
        _derive_fitness(child, agent.settings)

    def at_birth(self, agent: Agent, child: Child, situation: Integers) -> None:
        _derive_fitness(child, agent.settings)


@inline
def _derive_fitness(child: Child, settings: Settings) -> None:
    child.fitness = max(child.prediction * settings.error_per_payoff, TINY)


@inline
def _add(population: Population, slot: int, amount: float, settings: Settings) -> None:
    strength = max(population.rules[slot].prediction + amount, TINY * settings.payoff_range)
    note_change(population, slot, strength, strength * settings.error_per_payoff, settings)
