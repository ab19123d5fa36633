"""Covering, mutation and crossover of intervals and categories."""

import collections
import itertools

import numpy as np
import pytest

from tests.support.staging import Examples, agent_of, assert_drawn_as, compiled, learner_in
from xcs.kernel.discovery import covering, crossover, mutation

DRAWS = 5_000
# The bit is 0, the first value is in bin 1 of 10, the second is missing, and the category is 2.
SENSED = (1, 61, 2)
SITUATION = 1 << np.array([0, *SENSED])
SIZES = [attribute.n_values + 1 for attribute in Examples.attributes]


def words(*accepted):
    sets = zip(accepted, SIZES, strict=True)
    return [0, *(sum(1 << v for v in range(size) if v not in one) for one, size in sets)]


def accepted(condition):
    pairs = zip(condition.tolist()[1:], SIZES, strict=True)
    return tuple(tuple(v for v in range(size) if not word >> v & 1) for word, size in pairs)


EVERYTHING = accepted(np.zeros(4, int))


def test_covering_reaches_evenly_to_each_side_and_takes_one_category():
    agent = agent_of(learner_in(Examples(), p_hash=0.2, cover_spread=0.3))
    covers = np.zeros((DRAWS, 4), np.int64)
    for condition in covers:
        compiled(covering.cover)(condition, SITUATION, agent.settings, agent.rng)
    intervals = collections.Counter(
        tuple(range(max(1 - down, 0), 2 + up)) for down, up in itertools.product(range(4), repeat=2)
    )
    first, second, category = zip(*map(accepted, covers), strict=True)
    assert_drawn_as(first, {**intervals, EVERYTHING[0]: 4})
    assert_drawn_as(second, {(61,): 4, EVERYTHING[1]: 1})
    assert_drawn_as(category, {(2,): 4, EVERYTHING[2]: 1})


@pytest.mark.parametrize(("kind", "keeps_matching"), [("niche", True), ("free", False)])
def test_mutation_moves_one_end_by_at_most_its_step(kind, keeps_matching):
    agent = agent_of(learner_in(Examples(), mutation=kind, mu=1, mutation_step=0.2))
    parent, child, mutants = ((1, 2, 3, 4), (7, 61), (0, 2)), agent.first_child, set()
    for _ in range(500):
        child.condition[:] = words(*parent)
        compiled(mutation.mutate)(child, SITUATION, agent.settings, agent.rng)
        mutants.add(accepted(child.condition))
    for sensed, was, values in zip(SENSED, parent, zip(*mutants, strict=True), strict=True):
        assert all(sensed in one for one in values) == keeps_matching
        assert any(set(one) - set(was) for one in values)
    ends = {(first[0], first[-1]) for first, *_ in mutants if 10 not in first}
    expected = {(1, 2), (1, 3), (1, 4), (0, 4), (1, 5), (1, 6)}
    assert ends | {(1, 4)} == expected | (set() if keeps_matching else {(2, 4), (3, 4)})


@pytest.mark.parametrize(
    ("kind", "swaps"),
    [("one_point", ["0111", "0011", "0001"]), ("uniform", [f"{n:04b}" for n in range(16)])],
)
def test_crossover_swaps_whole_attributes(kind, swaps):
    agent = agent_of(learner_in(Examples(), crossover=kind))
    mother, drawn = np.array([1, *words((3, 4), (30,), (1,))[1:]]), []
    first, second = agent.first_child, agent.second_child
    for _ in range(DRAWS // 5):
        first.condition[:], second.condition[:] = mother, 0
        compiled(crossover.crossover)(first, second, agent.settings, agent.rng)
        swapped = first.condition == 0
        assert (first.condition == mother * ~swapped).all()
        assert (second.condition == mother * swapped).all()
        drawn.append("".join(map(str, swapped * 1)))
    assert_drawn_as(drawn, dict.fromkeys(swaps, 1))
