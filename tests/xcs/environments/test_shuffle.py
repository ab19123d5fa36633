"""Boolean functions whose inputs are shuffled."""

import pytest
from pytest import approx

import xcs
from tests.support import reference
from tests.xcs.environments.test_environments import payoffs
from xcs.environments import from_dict


def in_order(env, text):
    return "".join(text[place] for place in env.places)


@pytest.mark.parametrize("name", ["mux6", "mux70", "parity5", "carry6", "majority5"])
def test_the_function_reads_its_bits_where_the_shuffle_put_them(name):
    env = xcs.environment(name, shuffle=1, irrelevant_bits=30)
    assert sorted(env.places) == list(range(env.n_bits)) != env.places
    paid = payoffs(env, 200)
    assert len(paid) >= 100
    for (text, action), reward in paid.items():
        right = reference.right_answer(env.kind, in_order(env, text)[: env.bits])
        assert reward == approx(1000 * (action == right))


def test_layers_follow_the_shuffled_address():
    env = xcs.environment("mux6", payoff="layered", shuffle=1)
    paid = {(in_order(env, text), act): pay for (text, act), pay in payoffs(env, 3000).items()}
    assert paid == approx(payoffs(xcs.environment("mux6", payoff="layered"), 3000))


@pytest.mark.parametrize("irrelevant", [0, 3])
def test_the_optimal_rules_are_shuffled_too(irrelevant):
    plain, env = (
        xcs.environment("mux6", irrelevant_bits=irrelevant, shuffle=seed) for seed in (None, 2)
    )
    conditions = env.optimal_conditions()
    assert [in_order(env, one) for one in conditions] == plain.optimal_conditions()
    rules = (f"{one}:{reference.right_answer('mux', in_order(env, one)[:6])}" for one in conditions)
    seeded = {"initial_population": "seeded", "initial_rules": " ".join(rules)}
    learner = xcs.Learner(env, **seeded)
    assert (learner.summary()["optimal_share"], learner.evaluate()) == (0.5, {"test_accuracy": 1})
    assert xcs.Learner(plain, **seeded).evaluate()["test_accuracy"] < 0.9


def test_real_inputs_are_shuffled():
    env = xcs.environment("rmux3", shuffle=2)
    assert env.places != [0, 1, 2]
    learner = xcs.Learner(env).train(6000)
    inputs = learner.sample_inputs(200)
    texts = (in_order(env, ["01"[value >= 0.5] for value in row]) for row in inputs)
    assert (
        learner.predict(inputs) == [reference.right_answer("mux", t) for t in texts]
    ).mean() > 0.9


def test_a_shuffle_is_fixed_by_its_seed_and_stored_only_if_there_is_one():
    env = xcs.environment("mux6", shuffle=0)
    assert env.places == [4, 2, 1, 5, 0, 3]
    assert from_dict(env.to_dict()) == env != xcs.environment("mux6")
    assert "shuffle" not in xcs.environment("mux6").to_dict()
