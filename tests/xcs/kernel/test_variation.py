"""Crossover, mutation, and the conditions and actions that covering makes."""

import collections
import itertools
import math
import random

import numpy as np
import pytest

import xcs
from tests.support.reference import Rule
from tests.support.staging import (
    PANTRY,
    PANTRY_INPUT,
    actions_of,
    agent_of,
    as_child,
    assert_drawn_as,
    assert_rates,
    compiled,
    learner_in,
    situation,
    staged,
    texts,
)
from xcs.kernel.discovery import covering, crossover, mutation

DRAWS = 5_000


def random_bits(length):
    return "".join(random.Random(length).choices("01", k=length))


def letters(conditions):
    return np.array(conditions).view("U1").reshape(len(conditions), -1)


def of_length(bits, **values):
    return learner_in(xcs.environment("parity", bits=bits), **values)


def repeated(learner, rules, operate):
    """What an operator makes of fresh copies of one or two rules, each as conditions and pairs."""
    agent = agent_of(learner)
    children = [
        as_child(learner, rule, child)
        for rule, child in zip(rules, (agent.first_child, agent.second_child), strict=False)
    ]
    originals = [(child.condition.copy(), child.action) for child in children]
    results = []
    for _ in range(DRAWS):
        for child, (condition, action) in zip(children, originals, strict=True):
            child.condition[:], child.action = condition, action
        operate(*children, agent.settings, agent.rng)
        results += [(child.condition.copy(), child.action) for child in children]
    conditions, numbers = zip(*results, strict=True)
    pairs = {number: actions_of(learner).pair(number) for number in set(numbers)}
    return texts(learner, conditions), [pairs[number] for number in numbers]


def swapped_places(kind, bits, memory_bits=0):
    """Where each crossover swapped, as a text with 1 for a swap."""
    learner = of_length(bits, crossover=kind, memory_bits=memory_bits)
    length = bits + memory_bits
    mother, father = ("01#" * length)[:length], ("1#0" * length)[:length]
    parents = [Rule(mother, 0, "1" * memory_bits), Rule(father, 1, "#" * memory_bits)]
    conditions, pairs = repeated(learner, parents, compiled(crossover.crossover))
    assert pairs == [parent.pair for parent in parents] * DRAWS
    first, second = letters(conditions[::2]), letters(conditions[1::2])
    swapped = first != letters([mother])
    assert (first == np.where(swapped, letters([father]), letters([mother]))).all()
    assert (second == np.where(swapped, letters([mother]), letters([father]))).all()
    return swapped


def as_texts(truths):
    return np.where(truths, "1", "0").view(f"U{truths.shape[1]}").ravel().tolist()


@pytest.mark.parametrize(("bits", "memory_bits"), [(2, 0), (3, 2), (32, 0), (31, 3), (70, 0)])
def test_one_point_crossover_swaps_a_tail(bits, memory_bits):
    length = bits + memory_bits
    tails = {"0" * cut + "1" * (length - cut): 1 for cut in range(1, length)}
    assert_drawn_as(as_texts(swapped_places("one_point", bits, memory_bits)), tails)


@pytest.mark.parametrize(("bits", "memory_bits"), [(1, 0), (3, 2), (32, 0), (63, 2)])
def test_two_point_crossover_swaps_between_two_even_cuts(bits, memory_bits):
    length = bits + memory_bits
    swapped = swapped_places("two_point", bits, memory_bits)
    cuts = map(sorted, itertools.product(range(length + 1), repeat=2))
    middles = collections.Counter(("0" * a + "1" * (b - a)).ljust(length, "0") for a, b in cuts)
    assert set(as_texts(swapped)) <= set(middles)
    for place in range(length):
        chance = 2 * (place + 1) * (length - place) / (length + 1) ** 2
        assert_rates(swapped[:, place], chance)


def test_uniform_crossover_tosses_a_coin_for_each_place():
    every = dict.fromkeys(map("".join, itertools.product("01", repeat=4)), 1)
    swapped = swapped_places("uniform", 65, 1)
    assert_rates(swapped, 0.5)
    assert_drawn_as(as_texts(np.ascontiguousarray(swapped[:, [0, 1, 32, 64]])), every)


def mutants(learner, rule, bits):
    sensed, mutate = situation(learner, bits), compiled(mutation.mutate)
    return repeated(learner, [rule], lambda child, *rest: mutate(child, sensed, *rest))


def independently(*places):
    """The chance of each text, from the chances of the symbols at each place."""
    return {
        "".join(symbols): math.prod(place[s] for place, s in zip(places, symbols, strict=True))
        for symbols in itertools.product(*places)
    }


@pytest.mark.parametrize(
    ("kind", "places"),
    [
        ("niche", [{"0": 7, "#": 3}, {"#": 7, "1": 3}, {"1": 7, "#": 3}, {"#": 4, "0": 6}]),
        (
            "free",
            [
                {"0": 14, "1": 3, "#": 3},
                {"0": 3, "1": 3, "#": 14},
                {"0": 3, "1": 14, "#": 3},
                {"0": 3, "1": 3, "#": 4},
            ],
        ),
    ],
)
def test_mutation_of_a_condition_and_an_internal_one(kind, places):
    learner = of_length(3, mutation=kind, mu=0.3, mu_internal=0.6, memory_bits=1)
    conditions, _ = mutants(learner, Rule("0#1#", 0, "0"), "0110")
    assert_drawn_as(conditions, independently(*places))


@pytest.mark.parametrize(("bits", "mu"), [(1, 0.5), (33, 1.0), (64, 0.0), (135, 0.04)])
def test_mutation_reaches_each_place_at_its_rate(bits, mu):
    conditions, _ = mutants(of_length(bits, mu=mu), Rule(), random_bits(bits))
    mutated = letters(conditions) != "#"
    assert_rates(mutated, mu)
    assert (letters(conditions) == letters([random_bits(bits)]))[mutated].all()


@pytest.mark.parametrize(
    ("values", "weights"),
    [
        ({"mu": 0.3}, dict.fromkeys(range(8), 0.3 / 7) | {5: 0.7}),
        ({"mu": 0.3, "mu_action": 0.0}, {5: 1}),
        (
            {"mu_action": 0.25, "action_mutation": "symbols"},
            {5: 27, 4: 9, 7: 9, 1: 9, 6: 3, 0: 3, 3: 3, 2: 1},
        ),
        (  # 5 is 12 in base 3
            {"mu_action": 0.2, "action_mutation": "symbols", "null_action": True},
            {5: 64, 3: 8, 4: 8, 2: 8, 8: 8, 0: 1, 1: 1, 6: 1, 7: 1},
        ),
    ],
)
def test_mutation_of_the_external_action(values, weights):
    learner = learner_in(PANTRY, memory_bits=1, **values)
    _, pairs = mutants(learner, Rule("", 5, "1"), PANTRY_INPUT + "0")
    assert_drawn_as([external for external, _ in pairs], weights)


@pytest.mark.parametrize(
    ("values", "places"),
    [
        ({"mu_internal_action": 0.4}, [{"0": 3, "1": 1, "#": 1}, {"0": 1, "1": 3, "#": 1}]),
        ({"mu_action": 0.25, "internal_actions": "binary"}, [{"0": 3, "1": 1}, {"0": 1, "1": 3}]),
    ],
)
def test_mutation_of_the_internal_action(values, places):
    _, pairs = mutants(of_length(1, memory_bits=2, **values), Rule("", 1, "01"), "000")
    assert_drawn_as([internal for _, internal in pairs], independently(*places))


@pytest.mark.parametrize("bits", [1, 31, 32, 135])
def test_a_covering_condition_is_the_input_with_a_hash_here_and_there(bits):
    learner = of_length(bits, memory_bits=2, p_hash=0.7, p_hash_internal=0.2)
    sensed, cover = situation(learner, random_bits(bits + 2)), compiled(covering.cover)
    conditions, _ = repeated(
        learner, [Rule("", 0, "00")], lambda child, *rest: cover(child.condition, sensed, *rest)
    )
    is_hash = letters(conditions) == "#"
    assert_rates(is_hash[:, :bits], 0.7)
    assert_rates(is_hash[:, bits:], 0.2)
    assert (letters(conditions) == letters([random_bits(bits + 2)]))[~is_hash].all()


@pytest.mark.parametrize(
    ("values", "internal", "present"),
    [
        ({}, {"0": 1, "1": 1, "#": 1}, 0),
        ({"internal_actions": "binary"}, {"0": 1, "1": 1}, 0),
        ({"covering": "low_prediction", "p_hash_action": 0.6}, {"0": 1, "1": 1, "#": 3}, 1),
    ],
)
def test_the_action_that_covering_gives_beside_one_that_is_there(values, internal, present):
    learner = staged("parity1", [Rule("", 1, "0")], memory_bits=1, **values)
    learner.matching("0")
    agent, actions = agent_of(learner), actions_of(learner)
    arguments = learner.frozen.matcher.array, agent.settings, agent.rng
    drawn = [compiled(covering.covering_action)(*arguments) for _ in range(DRAWS)]
    weights = {actions.number(a, code): weight for a in (0, 1) for code, weight in internal.items()}
    assert_drawn_as(drawn, weights | {actions.number(1, "0"): present})
