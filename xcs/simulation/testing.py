"""Testing the frozen policy on problems that Python steps.

Each seed has test problems of its own, so that an interval over seeds also allows for their luck.
"""

import contextlib
import itertools
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.simulation.episodes import Player, Stepped
from xcs.simulation.frozen import FrozenPolicy

# Each episode's score, and its length.
Tested = tuple[NDArray[np.float64], NDArray[np.float64]]

_BLOCK, _FEWEST, _MOST_STEPS = 25, 100, 50_000
# The standard error that is enough, as a share of the scores' size or of their range.
_PRECISION = 0.005


def on(policy: FrozenPolicy, env: Stepped, count: int) -> Tested:
    with contextlib.closing(_episodes(policy, env)) as episodes:
        scores, lengths = np.array(list(itertools.islice(episodes, count))).T
    return scores, lengths


def until_precise(policy: FrozenPolicy, env: Stepped) -> Tested:
    """As many episodes as their noise calls for, within a limit of steps."""
    found = np.empty((0, 2))
    with contextlib.closing(_episodes(policy, env)) as episodes:
        while True:
            found = np.vstack([found, *itertools.islice(episodes, _BLOCK)])
            scores, lengths = found.T
            enough = _PRECISION * max(np.ptp(scores), abs(scores.mean()))
            is_precise = len(scores) >= _FEWEST and scores.var() <= len(scores) * enough**2
            if is_precise or lengths.sum() >= _MOST_STEPS:
                return scores, lengths


def _episodes(policy: FrozenPolicy, env: Stepped) -> Generator[tuple[float, int], None, None]:
    with contextlib.closing(moves(policy, env)) as every:
        for player, move in every:
            if move is None:
                yield env.score(player.total, player.steps), player.steps


def moves(policy: FrozenPolicy, env: Stepped) -> Generator[tuple[Player, int | None], None, None]:
    """Each move just before it is made, and None at an episode's end.

    The environment is as it is after the policy's training.
    """
    n_words, key = policy.settings.n_words, f"test {policy.trial.world_key}"
    places, bits = packing.places(env.sensed_bits, env.n_bits, n_words), np.random.PCG64(0)
    with contextlib.closing(Player(env, np.zeros(n_words, np.int64))) as player:
        for episode in itertools.count():
            player.reset(f"{key} {episode}", max(policy.problems - 1, 0))
            is_over, sensation = False, player.sensation
            while not is_over:
                if env.n_bits > env.sensed_bits:
                    sensation = packing.with_random_bits(player.sensation, places, bits)
                move = policy.step(sensation, player.steps == 0, player.mask)
                yield player, move
                is_over = any(player.step(move)[1:])
            yield player, None
