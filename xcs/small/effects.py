"""How much each column, and each pair of columns together, moves a model's scores.

A column's effect is the typical change in a row's scores if that value comes from another row. A
pair's is the part of the change from both that isn't the sum of their two changes. So it is nothing
if they only add up, and as large as each column's if neither does anything alone.
"""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from xcs.data.features import Encoder
from xcs.data.table import Column
from xcs.encoding.packing import Words
from xcs.small.conditions import Condition
from xcs.small.weighing import Numbers

_ROWS = 4_000
# A population is asked about so many rows in all, and about the pairs among so many columns.
_ASKED, _FEWEST_ROWS, _PAIRED = 40_000, 50, 6
Key = TypeVar("Key")


class Effects(NamedTuple):
    """The largest come first. The columns' add up to 1, and the pairs' are on the same scale."""

    columns: dict[str, float]
    pairs: dict[tuple[str, str], float]


def of_rules(conditions: Sequence[Condition], points: Numbers, inputs: Sequence[Column]) -> Effects:
    passes = {test: test.passes(inputs) for tests in conditions for test in tests}
    places = sorted({test.place for test in passes})
    rows, others = _drawn(inputs, places, _ROWS)
    centred = points - points.mean(axis=1, keepdims=True) if points.shape[1] > 1 else points

    def scores(*swapped: int) -> Numbers:
        covers = np.ones((len(conditions), _ROWS))
        for cover, condition in zip(covers, conditions, strict=True):
            for test in condition:
                cover *= passes[test][others[test.place] if test.place in swapped else rows]
        return covers.T @ centred

    return _effects(scores, inputs, places, [{t.place for t in tests} for tests in conditions])


def of_population(
    outputs: Callable[[Words], Numbers], encoder: Encoder, n_words: int, inputs: Sequence[Column]
) -> Effects:
    """`outputs` gives the population's probabilities or numbers."""
    places, sensations = range(len(inputs)), encoder.sensations(inputs, n_words)
    count = max(_ASKED // (len(places) + math.comb(_PAIRED, 2)), _FEWEST_ROWS)
    rows, others = _drawn(inputs, places, count)

    def scores(*swapped: int) -> Numbers:
        words = sensations[rows]
        for place in swapped:
            word, bit = encoder.places[place]
            own = -1 if word < 0 else np.int64(3) << bit  # a whole word, or a bit's two places
            words[:, word] ^= (words[:, word] ^ sensations[others[place], word]) & own
        return outputs(words)

    return _effects(scores, inputs, places, None)


def _drawn(
    inputs: Sequence[Column], places: Sequence[int], count: int
) -> tuple[Any, dict[int, Any]]:
    """Random rows, and for each place those from which its values are taken."""
    stream = np.random.PCG64(0)
    rows, *others = (stream.random_raw(count) % len(inputs[0].values) for _ in [0, *places])
    return rows, dict(zip(places, others, strict=True))


def _effects(
    scores: Callable[..., Numbers],
    inputs: Sequence[Column],
    places: Sequence[int],
    sets: Sequence[Collection[int]] | None,
) -> Effects:
    """Pairs are sought within these `sets` of places, or else among the most important."""
    usual = scores()
    changes = {place: scores(place) - usual for place in places}
    sizes = {place: float(np.linalg.norm(changes[place])) for place in places}
    if sets is None:
        sets = [sorted(places, key=lambda place: -sizes[place])[:_PAIRED]]
    together = {}
    for one, other in sorted({p for some in sets for p in itertools.combinations(sorted(some), 2)}):
        joint = scores(one, other) - usual - changes[one] - changes[other]
        together[inputs[one].name, inputs[other].name] = float(np.linalg.norm(joint)) / 2**0.5
    total = sum(sizes.values()) or 1.0
    alone = {inputs[place].name: size for place, size in sizes.items()}
    return Effects(_ranked(alone, total), _ranked(together, total))


def _ranked(sizes: dict[Key, float], total: float) -> dict[Key, float]:
    return {key: sizes[key] / total for key in sorted(sizes, key=lambda key: -sizes[key])}
