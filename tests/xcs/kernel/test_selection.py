"""Who is drawn: parents, victims of deletion, and actions."""

import itertools
import math

import pytest
from pytest import approx

import xcs
from tests.support import reference
from tests.support.reference import Rule
from tests.support.staging import (
    PANTRY,
    PANTRY_INPUT,
    actions_of,
    agent_of,
    assert_drawn_as,
    compiled,
    learner_in,
    rules_of,
    slot_of,
    staged,
)
from xcs.inspection import rule_table
from xcs.kernel.acting import action_selection
from xcs.kernel.compiler import jit
from xcs.kernel.discovery import selection
from xcs.kernel.population import deletion, population

DRAWS = 20_000

# Each microclassifier has a fitness of 0.1, 0.3, 0.1 and 0.05.
NICHE = [
    Rule("", fitness=0.4, numerosity=4),
    Rule("1", fitness=0.3),
    Rule("10", fitness=0.1),
    Rule("#0", fitness=0.1, numerosity=2),
]


def looked_at(learner):
    """The learner's match set and prediction array in the pantry."""
    learner.matching(PANTRY_INPUT)
    return learner.frozen.matcher


def parents(**values):
    learner = staged(PANTRY, [Rule("0", fitness=1.0), *NICHE], **values)
    agent, niche = agent_of(learner), looked_at(learner).match_set
    position = {slot_of(learner, rule): position for position, rule in enumerate(NICHE)}
    arguments = agent.population.rules, niche, agent.settings, agent.rng
    return [position[compiled(selection.select_parent)(*arguments)] for _ in range(DRAWS)]


def test_roulette_draws_in_proportion_to_fitness():
    assert_drawn_as(parents(), {0: 4, 1: 3, 2: 1, 3: 1})


@pytest.mark.parametrize("share", [0.05, 0.4, 1.0])
def test_a_tournament_is_held_among_microclassifiers(share):
    micro = [(n, rule.fitness / rule.numerosity) for n, rule in enumerate(NICHE)]
    micro = [one for one in micro for _ in range(NICHE[one[0]].numerosity)]
    wins = dict.fromkeys(range(len(NICHE)), 0.0)
    for takes_part in itertools.product((False, True), repeat=len(micro)):
        chance = math.prod(share if part else 1 - share for part in takes_part)
        field = list(itertools.compress(micro, takes_part))
        winners = [n for n, fitness in field if fitness == max(one[1] for one in field)]
        for winner in winners:
            wins[winner] += chance / len(winners)
    assert_drawn_as(parents(selection="tournament", tournament_size=share), wins)


@pytest.mark.parametrize(
    ("fitness", "experience", "values", "vote"),
    [
        (0.5, 21, {}, 2 * 10),
        (0.05, 21, {}, 2 * 10),
        (0.02, 21, {}, 2 * 10 * 20),
        (0.02, 20, {}, 2 * 10),
        (0.02, 0, {"theta_del": None}, 2 * 10 * 20),
        (0.02, 21, {"deletion": "size"}, 2 * 10),
        (0.1, 21, {"delta": 0.5}, 2 * 10 * 4),
    ],
)
def test_the_vote_of_two_copies_where_the_mean_fitness_is_a_fifth(
    fitness, experience, values, vote
):
    rule = Rule(fitness=fitness, experience=experience, numerosity=2, set_size=10)
    learner = staged(PANTRY, [rule], **values)
    agent = agent_of(learner)
    held = agent.population.rules[slot_of(learner, rule)]
    assert compiled(deletion.deletion_vote)(held, 0.2, agent.settings) == approx(vote)


@jit.entry
def _count_victims(agent, slots, counts, draws):
    """Delete a copy and put it back, again and again. Every rule must have two at least."""
    held = agent.population
    for member, slot in enumerate(slots):
        counts[member, 0] = held.rules[slot].numerosity
    for _ in range(draws):
        population.delete_down_to(held, held.numerosity - 1, agent.settings, agent.rng)
        for member, slot in enumerate(slots):
            if held.rules[slot].numerosity < counts[member, 0]:
                counts[member, 1] += 1
                population.add_copies(held, slot, 1, agent.settings)


def assert_deleted_by_vote(learner, draws=100_000):
    agent = agent_of(learner)
    slots = rule_table.live_slots(agent.population)
    counts = slots[:, None].repeat(2, axis=1) * 0
    _count_victims(agent, slots, counts, draws)
    assert counts[:, 1].sum() == draws
    votes = reference.deletion_votes(list(rules_of(learner).values()), learner.parameters)
    assert_drawn_as(dict(enumerate(counts[:, 1].tolist())), dict(enumerate(votes)))


def test_deletion_is_exact_for_a_rule_just_above_the_threshold_of_weakness():
    # The mean fitness is 0.1, so copies with 0.0101 are safe and those with 0.0099 are not.
    rules = [
        Rule(condition, fitness=2 * fitness, numerosity=2, experience=30)
        for condition, fitness in [("0", 0.0101), ("1", 0.0099), ("#", 0.28)]
    ]
    learner = staged(PANTRY, rules)
    assert reference.deletion_votes(rules, learner.parameters) == approx([2, 2 / 0.099, 2])
    assert_deleted_by_vote(learner)


@pytest.mark.parametrize("values", [{}, {"theta_del": None, "delta": 0.5}, {"deletion": "size"}])
def test_deletion_from_a_trained_population_follows_the_votes(values):
    # Larger errors would give one rule nearly every vote.
    learner = learner_in(xcs.environment("mux11"), population_size=900, nu=2, **values).train(4000)
    agent = agent_of(learner)
    for slot in rule_table.live_slots(agent.population):
        compiled(population.add_copies)(agent.population, slot, 1, agent.settings)
    assert_deleted_by_vote(learner)


PAIRS = {(0, "0"): 100, (1, "0"): 300, (0, "1"): 0, (1, "1"): 600, (2, "1"): 200, (2, "#"): 50}


def chosen_pairs(choose, predictions=PAIRS, **values):
    rules = [Rule("", *pair, prediction) for pair, prediction in predictions.items()]
    learner = staged(PANTRY, rules, memory_bits=1, **values)
    agent, array = agent_of(learner), looked_at(learner).array
    pairs = [actions_of(learner).pair(int(number)) for number in array.actions[: array.size]]
    best = pairs.index(max(pairs, key=predictions.get))
    given = () if choose is action_selection.best_entry else (best, agent.settings)
    return [pairs[compiled(choose)(array, *given, agent.rng)] for _ in range(DRAWS)]


def test_ties_for_the_best_action_are_broken_evenly():
    tied = PAIRS | {(0, "0"): 600, (2, "#"): 600}
    best = {pair: prediction == 600 for pair, prediction in tied.items()}
    assert_drawn_as(chosen_pairs(action_selection.best_entry, tied), best)


@pytest.mark.parametrize(
    ("values", "weights"),
    [
        ({}, dict.fromkeys(PAIRS, 1)),
        ({"action_selection": "roulette"}, PAIRS),
        ({"hierarchical_exploration": True}, {(0, "1"): 1, (1, "1"): 1, (2, "1"): 1}),
        (
            {"hierarchical_exploration": True, "action_selection": "roulette"},
            {(1, "1"): 600, (2, "1"): 200},
        ),
    ],
)
def test_random_actions(values, weights):
    assert_drawn_as(chosen_pairs(action_selection.select_action, **values), weights)


def test_roulette_is_even_where_no_prediction_is_above_zero():
    predictions = {(0, "0"): 0, (1, "0"): -50}
    drawn = chosen_pairs(action_selection.select_action, predictions, action_selection="roulette")
    assert_drawn_as(drawn, dict.fromkeys(predictions, 1))
