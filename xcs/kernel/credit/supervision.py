"""Learning from the right answer in place of a reward (UCS, Bernadó-Mansilla and Garrell 2003).

The rules of [M] that give that answer are the correct set [C], which then stands in for [A]. A
rule's error is the share of its matches in which it was wrong, and its accuracy is the rest.
"""

from xcs.kernel import history
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.credit.accuracy import accuracy
from xcs.kernel.population.population import note_changes, sums_of
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, Rule


@on_demand(when=lambda settings: settings.credit == "supervised")
def update_match_set(agent: Agent, answer: int, settings: Settings) -> None:
    """Update every rule of [M], and put [C] on the history. [M] must have a rule for the answer."""
    population, matcher = agent.population, agent.matcher
    rules, match_set = population.rules, matcher.match_set
    was, size = sums_of(rules, match_set), 0
    for slot in match_set:
        size += rules[slot].numerosity * (rules[slot].action == answer)
    total = 0.0
    for member, slot in enumerate(match_set):
        rule = rules[slot]
        is_right = rule.action == answer
        rule.experience = min(rule.experience + 1, MOST_EXPERIENCE)
        error = rule.prediction_error + (1 - is_right - rule.prediction_error) / rule.experience
        rule.prediction_error = max(error, TINY)
        rule.prediction = (1 - error) * settings.payoff_range
        if is_right:
            rule.matches = min(rule.matches + 1, MOST_EXPERIENCE)
            rule.set_size += (size - rule.set_size) / rule.matches
        counts = is_right or not settings.fitness_sharing
        weight = max(_kappa(rule, settings), TINY) * rule.numerosity if counts else 0.0
        agent.accuracies[member] = weight
        total += weight
    for member, slot in enumerate(match_set):
        rule, fitness = rules[slot], agent.accuracies[member]
        if settings.fitness_sharing:  # Orriols-Puig and Bernadó-Mansilla 2008
            fitness = rule.fitness + settings.beta * (fitness / total - rule.fitness)
        rule.fitness = max(fitness, TINY)
    note_changes(population, match_set, was, settings)

    entry = 0
    while matcher.array.actions[entry] != answer:
        entry += 1
    agent.history.length = 0
    history.add_action_set(agent.history, matcher, entry, entry)


@inline
def _kappa(rule: Rule, settings: Settings) -> float:
    if settings.own_accuracy:
        return accuracy(rule, settings)
    share: float = 1 - rule.prediction_error
    if not settings.fitness_sharing:
        return _power(share, settings.nu)
    if rule.prediction_error < settings.epsilon_0:
        return 1.0
    return float(settings.alpha * _power(share / max(1 - settings.epsilon_0, 0.001), settings.nu))


@inline
def _power(base: float, exponent: float) -> float:
    """A whole exponent takes a few products, and any other is several times slower."""
    return float(base ** int(exponent) if exponent == int(exponent) else base**exponent)
