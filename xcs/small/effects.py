"""How much each column, and each pair of columns together, moves a small model's scores."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from xcs.data.table import Column
from xcs.inspection.rule_table import live_slots
from xcs.learner import Learner
from xcs.small.conditions import Test
from xcs.small.weighing import Numbers

_ROWS = 4_000
Key = TypeVar("Key")


class Effects(NamedTuple):
    """The largest come first. The columns' add up to 1, and the pairs' are on the same scale."""

    columns: dict[str, float]
    pairs: dict[tuple[str, str], float]


def effects(
    conditions: Sequence[Sequence[Test]], points: Numbers, inputs: Sequence[Column]
) -> Effects:
    """A column's is the typical change in a row's scores if that value comes from another row.

    A pair's is the part of the change from both that isn't the sum of their two changes. So it is
    nothing if they only add up, and as large as each column's if neither does anything alone.
    """
    stream, tests = np.random.PCG64(0), {test for one in conditions for test in one}
    places = sorted({test.place for test in tests})
    rows, *others = (stream.random_raw(_ROWS) % len(inputs[0].values) for _ in [0, *places])
    other_rows = dict(zip(places, others, strict=True))
    passes = {test: test.passes(inputs) for test in tests}
    centred = points - points.mean(axis=1, keepdims=True) if points.shape[1] > 1 else points

    def scores(*swapped: int) -> Numbers:
        covers = np.ones((len(conditions), _ROWS), bool)
        for cover, condition in zip(covers, conditions, strict=True):
            for test in condition:
                cover &= passes[test][other_rows[test.place] if test.place in swapped else rows]
        return covers.T @ centred

    usual = scores()
    changes = {place: scores(place) - usual for place in places}
    alone = {inputs[place].name: float(np.linalg.norm(changes[place])) for place in places}
    together = {}
    for condition in conditions:
        for one, other in itertools.combinations(sorted({test.place for test in condition}), 2):
            joint = scores(one, other) - usual - changes[one] - changes[other]
            together[inputs[one].name, inputs[other].name] = float(np.linalg.norm(joint)) / 2**0.5
    total = sum(alone.values()) or 1.0
    return Effects(_ranked(alone, total), _ranked(together, total))


def tested(learner: Learner) -> dict[str, float]:
    """For a whole population: each column's share of the tests, by fitness times experience."""
    encoder, population = learner.environment.encoder, learner.frozen.agent.population
    assert encoder
    slots = live_slots(population)
    say = population.rules["fitness"][slots] * population.rules["experience"][slots]
    parts = encoder.parts(population.conditions[slots], encoder.n_bits)
    sizes = {feature.name: float(say @ (words != 0)) for feature, words in parts}
    return _ranked(sizes, sum(sizes.values()) or 1.0)


def _ranked(sizes: dict[Key, float], total: float) -> dict[Key, float]:
    return {key: sizes[key] / total for key in sorted(sizes, key=lambda key: -sizes[key])}
