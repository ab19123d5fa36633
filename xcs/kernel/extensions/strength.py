"""Strength, the one number of a rule in ZCS (Wilson 1994).

It is kept as the rule's prediction, and again as its fitness, in units of the payoff range. So
covering, selection and deletion go by it without further code. It never falls below zero.
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.history import History, recall
from xcs.kernel.population.population import Population, note_change
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, Child, RuleSet


@on_demand("brigade_address", when=lambda settings: settings.credit == "strength")
def bucket_brigade(
    population: Population,
    match_set: RuleSet,
    history: History,
    members: RuleSet,
    updates_last: bool,
    settings: Settings,
) -> None:
    """[A] pays into a bucket for [A]₋₁ and shares the reward, and the rest of [M] is taxed."""
    rules, last = population.rules, history.length - 1
    step = history.steps[last]
    income = settings.beta * step.reward / (step.end - step.start)
    bucket = 0.0
    for slot in match_set:
        rule = rules[slot]
        is_chosen = rule.action == step.action
        paid = rule.prediction * (settings.beta if is_chosen else settings.tax)
        bucket += paid * is_chosen
        if updates_last:
            rule.experience = min(rule.experience + is_chosen, MOST_EXPERIENCE)
            _add(population, slot, income * is_chosen - paid, settings)
    if last:
        recall(history, last - 1, rules, members)
        for slot in members:
            _add(population, slot, settings.gamma * bucket / members.size, settings)


@inline
def endow(population: Population, child: Child, parent: int, settings: Settings) -> None:
    """A parent gives half of its strength to its child."""
    child.prediction = population.rules[parent].prediction / 2
    _add(population, parent, -child.prediction, settings)
    derive_fitness(child, settings)


@inline
def derive_fitness(child: Child, settings: Settings) -> None:
    child.fitness = max(child.prediction * settings.error_per_payoff, TINY)


@inline
def _add(population: Population, slot: int, amount: float, settings: Settings) -> None:
    strength = max(population.rules[slot].prediction + amount, TINY * settings.payoff_range)
    note_change(population, slot, strength, strength * settings.error_per_payoff, settings)
