"""XCSMT, and each of its ingredients in a learner that has no other."""

import copy
import itertools

import numpy as np
import pytest

import xcs
from tests.support.staging import Examples, agent_of, learner_in
from xcs.encoding import packing
from xcs.mazes import facts
from xcs.mazes.grid import Grid

NOISY = xcs.environment("woods101", irrelevant_bits=8)
TABLE = {"ga": False, "p_hash": 0, "population_size": 2000}


def relevant_bits(learner):
    places = agent_of(learner).extensions[-1].places[None]
    return set(np.flatnonzero(packing.unpack(places, learner.environment.n_bits)[0]))


def traces(learner, problems):
    for _ in range(problems):
        yield learner.trace()
        learner.train(1)


def is_best(step):
    array = step["prediction_array"]
    return array["merit"][array["action"] == step["action"]][0] == array["merit"].max()


@pytest.mark.parametrize(("maze", "optimum"), [("woods101", 29 / 10), ("maze7", 39 / 9)])
def test_it_finds_the_optimum_with_its_defaults(maze, optimum):
    learners = [xcs.Learner(maze, "xcsmt", seed=seed).train() for seed in range(3)]
    assert [learner.problems for learner in learners] == [60_000] * 3
    assert np.median([one.evaluate()["policy_steps"] for one in learners]) == pytest.approx(optimum)
    assert all(learner.summary()["ga_runs"] > 1000 for learner in learners)


@pytest.mark.bounds
def test_irrelevant_bits_stay_out_and_the_rest_tell_the_sensations_apart():
    learner = xcs.Learner(NOISY, "xcsmt", ga=False).train(10_000)
    bits = sorted(relevant_bits(learner))
    assert max(bits) < 16
    assert len({tuple(one[bit] for bit in bits) for one in NOISY.grid.sensations}) == 8
    assert {condition[16:] for condition in learner.rules()["condition"]} == {"#" * 8}


@pytest.mark.parametrize("seed", range(3))
def test_the_test_finds_just_the_bits_that_a_function_reads(seed):
    env = xcs.environment("majority3", irrelevant_bits=37)
    learner = learner_in(env, seed, ga=False, p_hash=1, relevance_threshold=5).train(5000)
    assert relevant_bits(learner) == {0, 1, 2}
    assert learner.evaluate()["test_accuracy"] == 1


def test_inputs_that_are_no_bits_are_specified_without_a_test():
    def generality(**values):
        learner = learner_in(Examples(), ga=False, p_hash=1, **values).train(100)
        return learner.summary()["generality"]

    assert generality(relevance_threshold=1000) < 0.7 < generality() == 1


def test_no_matching_rule_ignores_a_relevant_bit():
    learner = learner_in(NOISY, p_hash=0.9, mu=0.2, relevance_threshold=3).train(300)
    assert relevant_bits(learner)
    for _ in range(30):
        bits, first = relevant_bits(learner), learner.trace()[0]
        assert all(one[bit] != "#" for one in first["match_set"]["condition"] for bit in bits)
        learner.train(1)


@pytest.mark.bounds
def test_it_goes_on_bit_for_bit_from_a_saved_state():
    learner = xcs.Learner(NOISY, "xcsmt", population_size=600, theta_ga=50).train(200)
    early = relevant_bits(learner)
    assert copy.copy(learner).train(3000).digest() == learner.train(3000).digest()
    assert relevant_bits(learner) > early


def test_an_idle_rule_keeps_the_experience_that_fits_the_horizon():
    learner = learner_in("mux6", experience_horizon=300, **TABLE)
    last_update, lowered = {}, 0
    for problem, (step,) in enumerate(traces(learner, 600)):
        (rule,), (was,), (now,) = (
            step["updated"][name] for name in ("rule", "experience_before", "experience")
        )
        kept = min(was, 300 // (problem - last_update[rule])) if was else 0
        assert now == kept + 1
        last_update[rule], lowered = problem, lowered + (kept < was)
    assert lowered > 5


def test_random_actions_end_where_their_chance_reaches_zero():
    learner = learner_in("mux6", p_explore=1, p_random_until=2000, **TABLE).train(800)
    wrong = [not is_best(step) for (step,) in traces(learner, 400)]
    assert np.mean(wrong) == pytest.approx(0.25, abs=0.07)  # half are random, and half of those
    assert all(is_best(step) for (step,) in traces(learner.train(800), 100))


def test_a_problem_strays_once_when_the_factor_is_zero():
    def strays(steps):
        pairs = itertools.pairwise(steps)
        return sum(not is_best(one) and one["input"] != other["input"] for one, other in pairs)

    def most(factor):
        learner = learner_in("woods1", p_explore=1, p_random_again=factor, **TABLE).train(300)
        return max(strays(steps) for steps in traces(learner, 10))

    assert most(0) == 1 < most(1)


def test_offspring_inherit_experience_only_when_asked():
    def of_newborn(inherit):
        learner = learner_in("mux11", inherit_experience=inherit, p_explore=1).train(2000)
        added = [step["added"] for (step,) in traces(learner, 20)]
        return np.concatenate([one["experience"][one["origin"] == "ga"] for one in added])

    assert of_newborn(False).max() == 0 < of_newborn(True).max()


@pytest.mark.parametrize(("height", "width"), [(3, 3), (3, 5)])
def test_a_generated_maze_is_a_tree_that_needs_memory(height, width):
    for seed in range(10):
        maze = xcs.environment("random_maze", maze_seed=seed, height=height, width=width)
        grid = Grid(maze.rows)
        assert len(grid.blanks) == 2 * height * width - 2 == len(facts.distances(grid))
        assert any(alias.conflicting for alias in facts.aliases(grid))


def test_a_seed_always_gives_the_same_maze():
    assert xcs.environment("random_maze", maze_seed=0).rows == (
        *("TTTTTTT", "T.....T", "TTT.T.T", "T...T.T"),
        *("TTTTT.T", "TF....T", "TTTTTTT"),
    )
