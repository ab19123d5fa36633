"""A learner in a loop that the user runs, who hands over each observation and each reward."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from xcs.encoding.packing import Words
from xcs.kernel.trial.loop import TrialState
from xcs.simulation import episodes, masks, worlds
from xcs.simulation.frozen import FrozenPolicy
from xcs.simulation.masks import Mask

T = TypeVar("T")


class OwnLoop:
    """It lends the trial a world of its own for each call, so that it suits any environment."""

    def __init__(self, trial: TrialState, score: Callable[[float, int], float]) -> None:
        settings = trial.agent.settings
        self._world = worlds.new_world(
            settings.n_words, range(0), kind="python", n_actions=settings.n_external
        )
        self._world.optimal_conditions = trial.world.optimal_conditions
        self._trial, self._score, self._steps = trial, score, episodes.Steps(trial, self._world)
        self._total, self._count = 0.0, 0

    def act(self, sensation: Words, mask: Mask) -> int:
        if self._trial.is_paused:
            raise RuntimeError(
                "Each `act` must be followed by `learn`. To only ask, use `predict`."
            )
        if not self._trial.in_problem:
            self._total, self._count = 0.0, 0
        self._world.sensations[0] = self._world.sensation[:] = sensation
        return self._in_own_world(self._steps.decide, mask)

    def learn(self, reward: float, terminated: bool, last: tuple[Words, Mask] | None) -> None:
        """`last` is where the problem was cut off, if it was."""
        if not self._trial.is_paused:
            raise RuntimeError(
                "`learn` takes the reward of the last `act`, and none waits for one."
            )
        if not (math.isfinite(reward) and abs(reward) < episodes.LARGEST_REWARD):
            raise ValueError(f"The reward must be a finite number, not {reward}")
        self._total, self._count = self._total + reward, self._count + 1
        self._world.score = self._score(self._total, self._count)
        if last:
            self._world.sensations[0] = last[0]
            self._in_own_world(self._steps.cut_off, reward, last[1])
        else:
            self._in_own_world(self._steps.pay, reward, terminated)

    def abandon(self) -> None:
        """Drop the problem that is under way, and its mask."""
        self._trial.in_problem = self._trial.is_paused = False
        masks.restrict(self._trial.agent.matcher, None, self._trial.agent.settings)

    def _in_own_world(self, step: Callable[..., T], *arguments: Any) -> T:
        trial = self._trial
        usual = trial.world, trial.pauses
        trial.world, trial.pauses = self._world, True
        try:
            return step(*arguments)
        finally:
            trial.world, trial.pauses = usual


def side_by_side(
    trial: TrialState,
    sensations: Words,
    *,
    state: Any = None,
    episode_start: Any = None,
    deterministic: bool = True,
    action_masks: Any = None,
) -> tuple[Any, list[FrozenPolicy]]:
    """The frozen policy's moves in several episodes at once. The state holds their registers.

    The arguments are those of Stable-Baselines3. The policy is deterministic in any case.
    """
    policies = state or [FrozenPolicy(trial) for _ in sensations]
    begins = np.broadcast_to(
        False if episode_start is None else episode_start, len(policies)
    ).tolist()
    each: Any = [None] * len(policies)
    if action_masks is not None:
        each = np.reshape(action_masks, (len(policies), trial.agent.settings.n_external)) != 0
    moves = map(FrozenPolicy.step, policies, sensations, begins, each)
    return np.array(list(moves)), policies
