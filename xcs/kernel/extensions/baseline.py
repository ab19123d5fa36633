"""A baseline: what a situation is worth whatever is done there, so that rules needn't learn it.

In a long episode the payoff depends far more on the situation than on one step's action. Rules that
predict it must be many and small, and each is then too noisy to rank the actions. With a baseline
they predict the *advantage*: how much better than expected the action turned out (as in Schulman
and others 2016). That is often the same over wide regions, so a few rules hold the whole policy.

The baseline is only used in training. It is a tile coding (Sutton 1996): each tiling cuts a few of
the inputs into coarse tiles, and a situation is worth the sum of its tiles' weights.
"""

import random
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Floats, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.extensions.cells import cell_at, cell_counts
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.rules.condition import bit_at

_TILINGS, _WEIGHTS = 48, 2**17
# A tiling looks at this share of the inputs, but at no more than this many on average.
_SHARE, _MOST_INPUTS = 0.6, 3.6
# A tile spans from half to twice this share of an ordered input's values.
_WIDTH = 0.16

Codes = Annotated[NDArray[np.uint32], array_of(np.uint32, 2)]


class Tiles(Struct):
    """A tile's weight is found by adding up a random code for each input's value."""

    codes: Codes  # by an input's value, and tiling
    first_rows: Integers  # of each input in `codes`
    met: Codes  # by step of the history, and tiling
    worths: Floats  # of those steps' situations


class Baseline(Extension):
    weights: Floats
    tiles: Tiles

    def __init__(self, agent: Agent) -> None:
        tiles = _new_tiles(agent.settings, len(agent.history.steps))
        super().__init__(agent, weights=zeros(_WEIGHTS, float), tiles=tiles)

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.baseline_rate > 0

    def checks(self, agent: Agent, conditions: IntegerTable) -> dict[str, Any]:
        return {"baseline's weights": np.all(np.abs(self.weights) < 1e100)}

    def with_payoffs(self, agent: Agent, n_known: int) -> None:
        """Put advantages in place of the payoffs, and then learn what the situations were worth."""
        history, settings, worths = agent.history, agent.settings, self.tiles.worths
        for number in range(history.length):
            _find(self.tiles, number, history.situations[number], settings)
            worths[number] = _worth(self, number)
        worths[history.length] = advantage = 0.0  # Nothing follows a problem's end.
        for number in range(n_known - 1, -1, -1):
            step = history.steps[number]
            surprise = step.reward + settings.gamma * worths[number + 1] - worths[number]
            step.payoff = advantage = surprise + settings.gamma * settings.trace_decay * advantage
        if not agent.explore and settings.exploit_updates == "none":
            return
        # Going backwards, each step gains at once from what the next one has taught.
        payoff = following = worths[n_known]
        for number in range(n_known - 1, -1, -1):
            ahead = following + settings.trace_decay * (payoff - following)
            payoff = history.steps[number].reward + settings.gamma * ahead
            worth = _worth(self, number)
            change = settings.baseline_rate * (payoff - worth)
            for tile in self.tiles.met[number]:
                self.weights[tile] += change * (1 / _TILINGS)
            following = worth + change


def _new_tiles(settings: Settings, n_steps: int) -> Tiles:
    n_exact = settings.n_words - settings.first_interval
    sizes = [*[2] * settings.n_symbols, *cell_counts(settings)]
    are_ordered = [*[False] * settings.n_symbols, *settings.is_ordered, *[True] * n_exact]
    chooser, share = random.Random(0), min(_SHARE, _MOST_INPUTS / len(sizes))
    first_rows = np.cumsum([0, *sizes], dtype=np.int64)
    codes = zeros((first_rows[-1], _TILINGS), np.uint32)
    for tiling in range(_TILINGS):
        codes[: sizes[0], tiling] = chooser.getrandbits(32)  # so that tilings share no weight
        for first, size, is_ordered in zip(first_rows, sizes, are_ordered, strict=False):
            if chooser.random() < share:
                width = max(_WIDTH * size * 2 ** chooser.uniform(-1, 1), 1) if is_ordered else 1
                tiles = (np.arange(size) / width + chooser.random()).astype(int)
                drawn = np.array([chooser.getrandbits(32) for _ in range(size + 1)], np.uint32)
                codes[first : first + size, tiling] += drawn[tiles]
    met, worths = zeros((n_steps, _TILINGS), np.uint32), zeros(n_steps + 1, float)
    return Tiles(codes=codes, first_rows=first_rows, met=met, worths=worths)


@inline
def _find(tiles: Tiles, number: int, situation: Integers, settings: Settings) -> None:
    """Note the tiles in which a step's situation lies."""
    met = tiles.met[number]
    for tiling in range(_TILINGS):
        met[tiling] = 0
    for place in range(settings.n_places):
        if place < settings.n_symbols:
            value = bit_at(situation, place)
        else:
            value = cell_at(situation, settings.symbol_words + place - settings.n_symbols, settings)
        codes = tiles.codes[tiles.first_rows[place] + value]
        for tiling in range(_TILINGS):
            met[tiling] = (met[tiling] + codes[tiling]) % _WEIGHTS


@inline
def _worth(baseline: Baseline, number: int) -> float:
    worth = 0.0
    for tile in baseline.tiles.met[number]:
        worth += baseline.weights[tile]
    return worth
