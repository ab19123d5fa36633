"""Forgetting: a rule that has long lain unused gives its next payoffs more weight.

A low learning rate suits rules that are used often. A rule that is tried seldom would keep for too
long what it learnt under an earlier policy. So its experience is lowered: while that is under 1/β,
the rule's estimates are plain averages, which move faster.
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import jit
from xcs.kernel.population.population import Population
from xcs.kernel.rules.extra_state import LAST_UPDATES
from xcs.kernel.rules.rule import RuleSet


@jit
def forget(population: Population, action_set: RuleSet, settings: Settings) -> None:
    """Cap each rule's experience at `experience_horizon` / the problems since its last update."""
    for slot in action_set:
        rule, extras = population.rules[slot], population.extras[slot]
        # A new rule inherits its parent's last update, so it counts from its own birth instead.
        idle = population.problem - max(int(extras[LAST_UPDATES]), population.births[slot].problem)
        if idle * rule.experience > settings.experience_horizon:
            rule.experience = settings.experience_horizon // idle
        extras[LAST_UPDATES] = population.problem
