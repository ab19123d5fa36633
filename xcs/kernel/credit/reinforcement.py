"""Updating the rules of an action set towards a payoff (Wilson 1995, sections 3.2 and 3.4)."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.structs import Floats
from xcs.kernel.credit.accuracy import accuracy, generality_bonus
from xcs.kernel.population.population import Population, note_changes, sums_of
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, Rule, RuleSet, learning_rate


@replaceable("own_update")
@inline
def update(rule: Rule, payoff: float, fitness_share: float, settings: Settings) -> None:
    """Move a rule's prediction and error. Its experience already counts this update."""
    rate = learning_rate(rule.experience, settings)
    miss = payoff - rule.prediction
    step = rate
    if settings.gradient_descent:
        step = where(rate == settings.beta, rate * fitness_share, rate)
    prediction = rule.prediction + step * miss
    rule.prediction = where(abs(prediction) > TINY, prediction, 0.0)
    if settings.update_order == "prediction_first":
        miss = payoff - prediction
    error = abs(miss) * settings.error_per_payoff
    rule.prediction_error = max(
        rule.prediction_error + rate * (error - rule.prediction_error), TINY
    )


@inline
def estimate_set_size(rule: Rule, size: float, settings: Settings) -> None:
    if settings.deletion_niche == "action_set":
        rule.set_size += learning_rate(rule.experience, settings) * (size - rule.set_size)


@inline
def note_match(rule: Rule, size: float, settings: Settings) -> None:
    """Estimate the size of the rule's match sets (Wilson 1995, section 3.3)."""
    rule.matches = min(rule.matches + 1, MOST_EXPERIENCE)
    rule.set_size += learning_rate(rule.matches, settings) * (size - rule.set_size)


@inline
def update_fitness(rule: Rule, relative_accuracy: float, settings: Settings) -> None:
    is_averaged = settings.averaging == "all"
    rate = learning_rate(rule.experience, settings) if is_averaged else settings.beta
    rule.fitness = max(rule.fitness + rate * (relative_accuracy - rule.fitness), TINY)


def is_beyond_batches(settings: Settings) -> bool:
    """Whether a user's function needs a real rule, or the update needs what a batch lacks."""
    return settings.credit == "accuracy" and bool(
        settings.own_update
        or settings.own_accuracy
        or settings.own_deletion_vote
        or settings.generality_bonus
    )


@on_demand(when=lambda settings: settings.updates_singly)
def reinforce(
    population: Population,
    action_set: RuleSet,
    payoff: float,
    accuracies: Floats,
    settings: Settings,
) -> None:
    """Update the set rule by rule. Most learners use `batches.py`, which is faster."""
    rules = population.rules
    was = sums_of(rules, action_set)
    total_accuracy = 0.0
    if settings.update_order == "fitness_first":
        total_accuracy = _weigh(population, action_set, accuracies, settings)
    for slot in action_set:
        rule = rules[slot]
        rule.experience = min(rule.experience + 1, MOST_EXPERIENCE)
        estimate_set_size(rule, was.numerosity, settings)
        if not settings.n_terms:  # A rule with a model was fitted just before.
            update(rule, payoff, rule.fitness * (1 / was.fitness), settings)
    if settings.update_order != "fitness_first":
        total_accuracy = _weigh(population, action_set, accuracies, settings)
    for member, slot in enumerate(action_set):
        update_fitness(rules[slot], accuracies[member] * (1 / total_accuracy), settings)
    note_changes(population, action_set, was, settings)


@inline
def _weigh(
    population: Population, action_set: RuleSet, accuracies: Floats, settings: Settings
) -> float:
    """Note each member's accuracy, times its numerosity. Gives their sum."""
    total = 0.0
    for member, slot in enumerate(action_set):
        rule = population.rules[slot]
        kappa = accuracy(rule, settings)
        if settings.generality_bonus:
            kappa *= generality_bonus(rule, population.births[slot].generality, settings)
        accuracies[member] = weight = max(kappa, TINY) * rule.numerosity
        total += weight
    return total


@on_demand(when=lambda settings: settings.updates_singly and settings.deletion_niche == "match_set")
def note_matches(population: Population, match_set: RuleSet, settings: Settings) -> None:
    was = sums_of(population.rules, match_set)
    for slot in match_set:
        note_match(population.rules[slot], was.numerosity, settings)
    note_changes(population, match_set, was, settings)
