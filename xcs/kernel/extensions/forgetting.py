"""Forgetting: a rule that has long lain unused gives its next payoffs more weight.

A low learning rate suits rules that are used often. A rule that is tried seldom would keep for too
long what it learnt under an earlier policy. So its experience is lowered: while that is under 1/β,
the rule's estimates are plain averages, which move faster.
"""

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import History
from xcs.kernel.rules.extra_state import LAST_UPDATES


class Forgetting(Extension):
    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.experience_horizon > 0

    def before_paying(self, agent: Agent, history: History, number: int) -> None:
        """Cap a rule's experience at `experience_horizon` / the problems since its last update."""
        population, horizon = agent.population, agent.settings.experience_horizon
        for slot in agent.action_set:
            rule, extras = population.rules[slot], population.extras[slot]
            # A new rule inherits its parent's last update, so it counts from its own birth instead.
            since = max(int(extras[LAST_UPDATES]), population.births[slot].problem)
            idle = population.problem - since
            if idle * rule.experience > horizon:
                rule.experience = horizon // idle
            extras[LAST_UPDATES] = population.problem
