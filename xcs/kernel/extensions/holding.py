"""Holding: a random action is kept up for several steps.

Where actions act through momentum, single random steps cancel out, and the learner only dithers
around where it began. So a hold lasts n steps or more with the chance 1/n, up to `longest_hold`
(after Dabney, Ostrovski and Barreto 2021).
"""

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.rng import uniform


class Holding(Extension):
    steps_left: int

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.longest_hold > 1

    def after_exploring(self, agent: Agent, is_random: bool) -> None:
        array = agent.matcher.array
        if self.steps_left > 0 and agent.history.length:
            for entry in range(array.size):
                if array.actions[entry] == agent.action:
                    agent.entry = entry
                    self.steps_left -= 1
                    return
        self.steps_left = 0  # The problem is new, or the action is no longer on offer.
        if is_random:
            steps = min(1 / (1 - uniform(agent.rng)), agent.settings.longest_hold)
            self.steps_left = int(steps) - 1
