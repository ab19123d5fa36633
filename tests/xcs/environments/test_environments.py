"""The environments, as a learner meets them."""

import itertools
import json

import numpy as np
import pytest
from pytest import approx

import xcs
from tests.support import reference
from tests.support.reference import Rule
from tests.support.staging import (
    EAST,
    PANTRY,
    STILL,
    WEST,
    assert_drawn_as,
    assert_rates,
    learner_in,
    staged,
)
from xcs.environments import from_dict
from xcs.environments.maze import ARRIVALS, Maze
from xcs.goals import Goal


def every_input(bits):
    return ["".join(one) for one in itertools.product("01", repeat=bits)]


def payoffs(env, problems):
    """What each input and action paid, as the prediction of a rule for just that input."""
    values = STILL | {"theta_mna": 2, "p_hash": 0, "population_size": 2 * problems}
    rules = learner_in(env, **values).train(problems).rules()
    rows = zip(rules["condition"].tolist(), rules["action"].tolist(), strict=True)
    return dict(
        itertools.compress(zip(rows, rules["prediction"], strict=True), rules["experience"])
    )


@pytest.mark.parametrize(
    ("kind", "bits", "irrelevant"),
    [
        *(("mux", bits, 0) for bits in (3, 6, 37, 135, 264)),
        *(("parity", bits, 0) for bits in (1, 32, 33)),
        *(("carry", bits, 0) for bits in (2, 6, 66)),
        *(("majority", bits, 0) for bits in (1, 4, 65)),
        *((kind, 6, 30) for kind in ("mux", "parity", "carry", "majority")),
    ],
)
def test_a_boolean_function_pays_for_its_right_answer(kind, bits, irrelevant):
    paid = payoffs(xcs.environment(kind, bits=bits, irrelevant_bits=irrelevant), 300)
    assert len(paid) >= min(2**bits, 100)
    for (text, action), reward in paid.items():
        assert len(text) == bits + irrelevant
        assert reward == approx(1000 * (action == reference.right_answer(kind, text[:bits])))


def test_wilsons_payoffs_for_the_six_multiplexer():
    """Wilson 1995, section 4.2.1: from 300 and 0 for the first rule up to 1000 and 700."""
    layers = ["000###", "001###", "01#0##", "01#1##", "10##0#", "10##1#", "11###0", "11###1"]
    env = xcs.environment("mux6", payoff="layered")
    paid = payoffs(env, 3000)
    assert (len(paid), env.payoff_range) == (128, 1000)
    for (text, action), reward in paid.items():
        (layer,) = [n for n, one in enumerate(layers) if reference.matches(one, text)]
        assert reward == approx(100 * layer + 300 * (action == layer % 2))


def test_the_payoff_range_of_a_larger_layered_multiplexer_is_its_highest_payoff():
    env = xcs.environment("mux11", payoff="layered")
    assert max(payoffs(env, 1000).values()) == env.payoff_range == 1800


@pytest.mark.parametrize(
    "name", ["mux3", "mux6", "parity1", "parity4", "carry2", "carry6", "majority4", "majority5"]
)
def test_the_optimal_conditions_are_the_accurate_and_maximally_general_ones(name):
    env = xcs.environment(name)

    def is_accurate(condition):
        inputs = itertools.product(*("01" if symbol == "#" else symbol for symbol in condition))
        return len({reference.right_answer(env.kind, "".join(bits)) for bits in inputs}) == 1

    accurate = set(filter(is_accurate, map("".join, itertools.product("01#", repeat=env.bits))))
    optimal = [c for c in accurate if not any(reference.is_more_general(o, c) for o in accurate)]
    if env.kind == "mux":  # the others overlap these, and aren't needed
        optimal = [condition for condition in optimal if "#" not in condition[: env.address_bits]]
    assert sorted(env.optimal_conditions()) == sorted(optimal)
    assert env._n_implicants() == len(optimal)


def test_the_share_of_the_optimal_rules_that_is_present():
    rules = [Rule("000", 0), Rule("000", 1), Rule("11###1", 0), Rule("0000", 0), Rule("0", 1)]
    assert staged(xcs.environment("mux6", irrelevant_bits=30), rules).summary()[
        "optimal_share"
    ] == approx(3 / 16)


def test_inputs_are_even_and_independent():
    inputs = learner_in("parity70").sample_inputs(4000)
    assert_rates(np.array(inputs).view("U1").reshape(-1, 70) == "1", 0.5)
    assert_drawn_as([t[0] + t[1] + t[32] + t[64] for t in inputs], dict.fromkeys(every_input(4), 1))


def test_woods2_senses_wilsons_example():
    policy = learner_in("woods2").policy()
    (sensed,) = policy["input"][(policy["row"] == 7) & (policy["column"] == 14)]
    assert sensed == "000000000000000010010110"
    assert (len(policy["input"]), len(set(policy["input"]))) == (288, 70)


@pytest.mark.parametrize("name", ["woods1", "maze7"])
def test_a_walk_follows_the_map(name):
    maze = xcs.environment(name, max_steps=40, irrelevant_bits=20)
    compass = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (0, 0)]
    codes = {".": "00", "T": "10", "F": "11"}
    learner = learner_in(maze, p_explore=1, memory_bits=1, null_action=True, p_hash=1)
    for _ in range(5):
        steps = learner.train(1).trace()
        for step, following in itertools.zip_longest(steps, steps[1:]):
            around = [
                tuple((np.add(step["cell"], way) % (len(maze.rows), len(maze.rows[0]))).tolist())
                for way in compass
            ]
            things = [maze.rows[row][column] for row, column in around]
            assert step["input"][:16] == "".join(codes[thing] for thing in things[:8])
            thing = things[step["action"]]
            assert step["reward"] == 1000 * (thing == "F")
            assert thing != "F" if following else thing == "F" or len(steps) == 40
            if following:
                assert following["cell"] == (
                    step["cell"] if thing == "T" else around[step["action"]]
                )
                assert (following["input"] == step["input"]) == (following["cell"] == step["cell"])


def test_starts_are_even_over_the_blanks():
    learner = learner_in("maze4")
    assert_drawn_as(learner.sample_inputs(5000), dict.fromkeys(learner.policy()["input"], 1))


@pytest.mark.parametrize(("action", "arrivals"), [(EAST, 0.65), (WEST, 0.05)])
def test_action_noise_takes_another_action_evenly(action, arrivals):
    noisy = Maze(rows=PANTRY.rows, max_steps=1, action_noise=0.35)
    capped = (
        staged(noisy, [Rule(action=action)], **STILL).train(20_000).summary()["capped_problems"]
    )
    assert_rates(np.arange(20_000) >= capped, arrivals)


def test_action_noise_changes_the_reward_but_not_what_counts_as_right():
    env = xcs.environment("parity1", action_noise=0.2)
    learner = staged(env, [Rule("0", 0), Rule("1", 1)], **STILL | {"p_explore": 0.5}, beta=1e-6)
    assert learner.train(20_000).rules()["prediction"] == approx(800, abs=20)
    assert learner.summary()["performance"] == learner.evaluate()["test_accuracy"] == 1


def test_reward_noise_is_gaussian_in_units_of_the_payoff_range():
    paid = payoffs(xcs.environment("parity40", reward_noise=0.05), 4000)
    right = [1000 * (action == reference.right_answer("parity", text)) for text, action in paid]
    deviations = (np.array(list(paid.values())) - right) / 50
    for limit, chance in [(-2, 0.02275), (-1, 0.15866), (0, 0.5), (1, 0.84134)]:
        assert_rates(deviations < limit, chance)


@pytest.mark.parametrize("name", ["mux20", "maze5"])
def test_configurations_with_one_seed_meet_the_same_problems(name):
    def problems(seed, **values):
        env = xcs.environment(name, **{"max_steps": 3} if name == "maze5" else {}, action_noise=0.1)
        learner = learner_in(env, seed, **values)
        firsts = [learner.train(50).trace()[0] for _ in range(8)]
        return [(step["input"], step["explore"]) for step in firsts]

    assert problems(0) == problems(0, population_size=30, memory_bits=1) != problems(1)


def test_test_accuracy_is_the_share_of_all_inputs_answered_rightly():
    learner = learner_in("mux11").train(600)
    inputs = every_input(11)
    right = learner.predict(inputs) == [reference.right_answer("mux", text) for text in inputs]
    assert 0.5 < learner.evaluate()["test_accuracy"] == right.mean() < 1
    half_covered = staged("mux20", [Rule("0", 1)])
    assert half_covered.evaluate()["test_accuracy"] == approx(0.25, abs=0.007)


@pytest.mark.parametrize(
    ("rules", "steps", "arrivals"),
    [
        ([Rule(action=EAST)], (3 + 2 + 1) / 3, 1),
        ([Rule(action=EAST), Rule(action=WEST)], 2, 1),  # a tie goes to the lowest action
        ([Rule("101011", EAST)], (100 + 100 + 1) / 3, 1 / 3),
        ([Rule(action=EAST), Rule("1010001010100010", WEST, prediction=1)], 67, 1 / 3),
        ([], 100, 0),
    ],
)
def test_policy_steps_in_a_corridor(rules, steps, arrivals):
    learner = staged(Maze(rows=("TTTTTT", "T...FT", "TTTTTT")), rules)
    assert learner.evaluate() == approx({"policy_steps": steps, "policy_arrivals": arrivals})


@pytest.mark.parametrize("write", ["always", "on_change"])
def test_policy_steps_with_a_register_against_a_walk_of_the_policy_table(write):
    maze = xcs.environment("woods1")
    arrivals = set()
    for seed in range(10):
        learner = learner_in(maze, seed, memory_bits=2, register_write=write).train(15)
        rows = learner.policy()
        table = {(i % 16, str(bits)): i for i, bits in enumerate(rows["register"])}
        walks = []
        for cell in range(16):
            register, steps = "00", 0
            while cell >= 0 and steps < 100:
                row = table[cell, register]
                moved = maze.grid.moves[cell][rows["action"][row]]
                if write == "always" or moved != cell:
                    register = reference.written(register, rows["internal_action"][row])
                cell, steps = moved, steps + 1 if rows["action"][row] >= 0 else 100
            walks.append(steps)
        assert learner.evaluate()["policy_steps"] == approx(np.mean(walks))
        arrivals.add(learner.evaluate()["policy_arrivals"])
    assert len(arrivals) > 1


@pytest.mark.parametrize("name", ["mux11", "carry", "woods2", "maze7"])
def test_an_environment_comes_back_from_json(name):
    env = xcs.environment(name, reward_noise=0.1)
    again = from_dict(json.loads(json.dumps(env.to_dict())))
    assert (again, again.name, again.defaults()) == (env, env.name, env.defaults())


@pytest.mark.parametrize("name", ["mux6", "woods1", "tmaze3"])
def test_a_goal_on_a_further_measure_is_checked_by_that_measure(name, monkeypatch):
    learner = xcs.Learner(name).train(100)
    env, results = learner.environment, learner.evaluate()
    monkeypatch.setattr(
        type(env), "evaluate", lambda *_: results | {"further": 500.0, ARRIVALS.name: 1}
    )
    goals = [Goal("further", 400, True), Goal("further", 600, True), Goal("further", 400, False)]
    assert [env.check(learner.frozen, goal).is_met for goal in goals] == [False, True, True]
