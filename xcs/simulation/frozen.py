"""The frozen policy: a learner that always takes its best action, and doesn't learn."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.encoding.packing import Words
from xcs.kernel.compiler.direct import direct
from xcs.kernel.matching.matcher import new_matcher
from xcs.kernel.trial import policy
from xcs.kernel.trial.loop import TrialState
from xcs.kernel.trial.world import World
from xcs.simulation import masks


class FrozenPolicy:
    """It has a matcher of its own, so it never disturbs learning. Each thread needs its own one."""

    def __init__(self, trial: TrialState) -> None:
        agent = trial.agent
        self.trial, self.agent, self.settings = trial, agent, agent.settings
        self.matcher = new_matcher(agent.population, agent.settings)
        self._rules = agent.population, self.matcher
        # Trains a new learner like this one in another environment, for so many problems. It is
        # None if that would run code which isn't trusted.
        self.relearn: Callable[[Any, int], FrozenPolicy] | None = None

    @property
    def problems(self) -> int:
        """How many the learner has behind it."""
        return self.agent.population.problem

    def actions(self, sensations: Words, register: int | None = None) -> NDArray[np.int64]:
        """The best action's number for each input, or -1. `matcher` then describes the last."""
        actions = np.empty(len(sensations), np.int64)
        policy.greedy_actions(*self._rules, sensations, register or 0, actions, self.settings)
        return actions

    def step(self, sensation: Words, begins: bool, mask: masks.Mask = None) -> int:
        """The next move in a problem that Python steps: the first legal one if no rule matches."""
        if mask is None:
            return self._greedy_step(sensation, begins, self.settings)
        masks.restrict(self.matcher, mask, self.settings)
        move = self._greedy_step(sensation, begins, self.settings)
        masks.restrict(self.matcher, None, self.settings)
        return move if mask[move] else int(mask.argmax())

    @functools.cached_property
    def _greedy_step(self) -> Callable[..., int]:
        return functools.partial(direct(policy.greedy_step), *self._rules)

    def numbers(self, sensations: Words) -> NDArray[np.float64]:
        """The payoff that each input predicts, or the `payoff_offset` where no rule matches."""
        merits = self._merits(sensations, 1)[:, 0]
        return np.where(merits == -np.inf, self.settings.payoff_offset, merits)

    def merits(self, sensations: Words) -> NDArray[np.float64]:
        """For each input and external action, its merit: minus infinity where no rule matches."""
        return self._merits(sensations, self.settings.n_external)

    def class_scores(self, sensations: Words, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each input and class, the predicted share of the reward.

        A class for which no rule matches gets its share of the training rows. So with no match at
        all the commonest class wins, and one that is known to be wrong doesn't win by default.
        """
        merits = self._merits(sensations, len(shares))
        is_absent = merits == -np.inf
        if self.settings.credit != "accuracy":  # Their rules are votes, so no rule means no vote.
            shares = shares * is_absent.all(axis=1, keepdims=True)
        return np.where(is_absent, shares, merits / self.settings.payoff_range)

    def answer(self, world: World, n_inputs: int, every: bool, level: float = 0) -> tuple[int, int]:
        """Right answers, and inputs tried. It gives up once it is clearly under the level."""
        return policy.count_right(*self._rules, world, n_inputs, every, float(level), self.settings)

    def walk(self, world: World, n_walks: int, limit: int) -> NDArray[np.int64]:
        """The steps to food from each start in turn, with 0 where it doesn't arrive."""
        steps = np.zeros(n_walks, np.int64)
        policy.walk(*self._rules, world, limit, steps, self.settings)
        return steps

    def play(self, world: World, n_problems: int) -> list[float]:
        """The mean score, return and length of problems that begin at each start in turn."""
        totals = np.zeros(3)
        policy.walk_t_maze(*self._rules, world, n_problems, totals, self.settings)
        return [float(total) for total in totals / n_problems]

    @staticmethod
    def margin(deviation: float, size: int) -> float:
        """By how much a sample's mean must miss a level, for the whole test to be left out."""
        return policy.CLEARLY * deviation / math.sqrt(size)

    def _merits(self, sensations: Words, n_actions: int) -> NDArray[np.float64]:
        merits = np.full((len(sensations), n_actions), -np.inf)
        policy.highest_merits(*self._rules, sensations, merits, self.settings)
        return merits
