"""Testing the frozen policy on problems that Python steps.

Each seed has test problems of its own, so that an interval over seeds also allows for their luck.
"""

import contextlib
import itertools
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.goals import Goal
from xcs.simulation.episodes import Player, Stepped
from xcs.simulation.frozen import FrozenPolicy

# Each episode's score, and its length.
Tested = tuple[NDArray[np.float64], NDArray[np.float64]]

_BLOCK, _FEWEST, _MOST_STEPS = 25, 100, 50_000
# The standard error that is enough, as a share of the scores' size or of their range.
_PRECISION = 0.005
# What a trial's checks may cost before any learning has paid for them.
ADVANCE = 5 * _MOST_STEPS
# A test may be given up after this many episodes, and after each doubling of that.
_FIRST_LOOK = 4


def on(policy: FrozenPolicy, env: Stepped, count: int, goal: Goal | None = None) -> Tested:
    """So many episodes, or fewer if their scores clearly miss a goal."""
    with contextlib.closing(_episodes(policy, env, goal)) as episodes:
        scores, lengths = np.array(list(itertools.islice(episodes, count))).T
    return scores, lengths


def until_precise(policy: FrozenPolicy, env: Stepped, goal: Goal | None = None) -> Tested:
    """As many episodes as their noise calls for, within a limit of steps."""
    found = np.empty((0, 2))
    with contextlib.closing(_episodes(policy, env, goal)) as episodes:
        while True:
            found = np.vstack([found, *(block := list(itertools.islice(episodes, _BLOCK)))])
            scores, lengths = found.T
            enough = _PRECISION * max(np.ptp(scores), abs(scores.mean()))
            is_precise = len(scores) >= _FEWEST and scores.var() <= len(scores) * enough**2
            if is_precise or len(block) < _BLOCK or lengths.sum() >= _MOST_STEPS:
                return scores, lengths


def _episodes(
    policy: FrozenPolicy, env: Stepped, goal: Goal | None
) -> Generator[tuple[float, int], None, None]:
    scores, look = [], _FIRST_LOOK
    with contextlib.closing(moves(policy, env)) as every:
        for player, move in every:
            if move is not None:
                continue
            scores.append(env.score(player.total, player.steps))
            yield scores[-1], player.steps
            if goal and len(scores) == look:
                if _clearly_miss(np.array(scores), goal, policy.settings.payoff_range):
                    return
                look *= 2


def _clearly_miss(scores: NDArray[np.float64], goal: Goal, payoff_range: float) -> bool:
    """By three standard errors, and by more than four rare rewards would make up for."""
    total = (scores.sum() - goal.level * len(scores)) * (1 if goal.lower_is_better else -1)
    return bool(total > max(3 * scores.std(ddof=1) * len(scores) ** 0.5, 4 * payoff_range))


def moves(policy: FrozenPolicy, env: Stepped) -> Generator[tuple[Player, int | None], None, None]:
    """Each move just before it is made, and None at an episode's end.

    The environment is as it is after the policy's training.
    """
    n_words, key = policy.settings.n_words, f"test {policy.trial.world_key}"
    places, bits = packing.places(env.sensed_bits, env.n_bits, n_words), np.random.PCG64(0)
    has_random_bits = env.n_bits > env.sensed_bits
    with contextlib.closing(Player(env, np.zeros(n_words, np.int64))) as player:
        for episode in itertools.count():
            player.reset(f"{key} {episode}", max(policy.problems - 1, 0))
            is_over, sensation = False, player.sensation
            while not is_over:
                if has_random_bits:
                    sensation = packing.with_random_bits(player.sensation, places, bits)
                move = policy.step(sensation, player.steps == 0, player.mask)
                yield player, move
                _, terminated, truncated = player.step(move)
                is_over = terminated or truncated
            yield player, None
