"""Computed prediction and exact intervals, against NumPy's linear algebra."""

import copy
import re

import numpy as np
import pytest
from pytest import approx

import xcs
from tests.support.staging import agent_of, assert_same_learners

pytestmark = pytest.mark.bounds

RIDGE = xcs.environment("crossed_ridge", points=50)


def value(formula, **inputs):
    return eval(formula, inputs)


def inputs_of(step):
    return [float(number) for number in re.findall(r"= (\S+)", step["input"])]


def terms(x, prediction, x0):
    products = [x[0] * x[0], x[0] * x[1], x[1] * x[1]]
    return np.array([x0, *x, *products * (prediction == "quadratic")])


@pytest.mark.parametrize("order", ["error_first", "prediction_first"])
@pytest.mark.parametrize("prediction", ["linear", "quadratic"])
@pytest.mark.parametrize("fitting", ["nlms", "rls"])
def test_real_steps_are_the_textbook_updates(fitting, prediction, order):
    rates = {"eta": 0.3} if fitting == "nlms" else {"rls_scale": 5.0}
    values = {"fitting": fitting, "prediction": prediction, "update_order": order, **rates}
    learner = xcs.Learner(
        RIDGE, "xcsf", ga=False, x0=0.7, beta=0.25, initial_prediction=0, **values
    )
    seen, weights, errors = {}, {}, {}
    for _ in range(40):
        (step,) = learner.trace()
        z, shown = terms(inputs_of(step), prediction, 0.7), step["match_set"]
        target = (step["reward"] - 0.625) / 1.25
        before = [weights.setdefault(n, 0 * z) @ z for n in shown["rule"]]
        assert shown["prediction"] == approx(0.625 + 1.25 * np.array(before), abs=1e-4)
        mean = np.average(shown["prediction"], weights=shown["fitness"])
        assert step["prediction_array"]["prediction"] == approx([mean])
        for n, earlier in zip(shown["rule"], before, strict=True):
            seen.setdefault(n, []).append([*z, target])
            if fitting == "nlms":
                weights[n] = weights[n] + 0.3 * (target - earlier) * z / (z @ z)
            else:  # It must equal ridge regression on all that the rule has met.
                Z, y = np.array(seen[n])[:, :-1], np.array(seen[n])[:, -1]
                weights[n] = np.linalg.solve(Z.T @ Z + np.eye(len(z)) / 5, Z.T @ y)
            miss = abs(target - (earlier if order == "error_first" else weights[n] @ z))
            errors[n] = errors.get(n, 0) + max(0.25, 1 / len(seen[n])) * (miss - errors.get(n, 0))
        learner.train(1)
    rules, z = learner.rules(), terms([0.3, -0.8], prediction, 0.7)
    assert rules["prediction_error"] == approx([errors[n] for n in rules["rule"]], abs=1e-4)
    written = [value(formula, x0=0.3, x1=-0.8) for formula in rules["formula"]]
    assert written == approx([0.625 + 1.25 * weights[n] @ z for n in rules["rule"]], abs=1e-3)


def test_forgetting_weighs_earlier_payoffs_less_and_survives_an_input_that_never_varies():
    one_rule = {"ga": False, "initial_population": "general", "rls_memory": 0.9}
    learner, rows = xcs.Learner("sine", "xcsf", **one_rule), []
    for _ in range(150):
        (step,) = learner.trace()
        rows.append([*inputs_of(step), step["reward"]])
        learner.train(1)
    line = np.polyfit(*np.transpose(rows), 1, w=np.sqrt(0.9) ** np.arange(150)[::-1])
    assert learner.predict([[20], [70]]) == approx(np.polyval(line, [20, 70]), abs=0.01)

    learner = xcs.Learner("mux6", "xcsf", fitting="rls", rls_memory=0.5).train(20_000)
    assert np.isfinite(agent_of(learner).population.extras).all()


def test_a_child_keeps_its_parents_weights_and_gets_a_new_matrix():
    learner = xcs.Learner(RIDGE, "xcsf", mu=1.0, theta_ga=0).train(30)
    rules, held = learner.rules(), agent_of(learner).population
    unused = np.flatnonzero((held.rules["experience"] == 0) & (held.rules["numerosity"] > 0))
    assert len(unused) and (held.extras[unused, -12:] == 1000 * np.eye(3, 4).ravel()).all()
    (step,) = learner.trace()
    after = learner.train(1).rules()
    parents = after["formula"][np.isin(after["rule"], step["match_set"]["rule"])]
    children = after["formula"][
        ~np.isin(after["rule"], [*rules["rule"], *step["match_set"]["rule"]])
    ]
    assert len(children) and set(children) <= set(parents)


@pytest.mark.parametrize("mutation", ["niche", "free"])
def test_the_rules_that_match_are_those_whose_intervals_hold_the_input(mutation):
    values = {"population_size": 150, "specify": True, "mu": 0.6, "mutation": mutation}
    learner = xcs.Learner("friedman", "xcsf", initial_population="random", **values).train(3000)
    rules, ends = learner.rules(), np.stack(list(learner.intervals().values()), axis=1)
    assert (ends[..., 0] <= ends[..., 1]).all()
    assert rules["generality"] == approx(np.diff(ends).mean(axis=(1, 2)), abs=1e-6)
    for x in np.random.default_rng(0).uniform(-0.1, 1.1, (60, 5)):
        within = x.clip(0, 1)
        holds = ((ends[..., 0] <= within) & (within <= ends[..., 1])).all(axis=1)
        assert learner.matching(x)["rule"].tolist() == rules["rule"][holds].tolist()


def test_intervals_are_finer_than_any_bins():
    learner = xcs.Learner("sine", "xcsf", epsilon_0=1e-4, population_size=3000).train(200_000)
    # Sixty-one straight pieces can't do better than 0.02.
    assert learner.evaluate()["test_mae"] < 0.01


def test_the_sines_error_falls_under_epsilon_0_and_looking_changes_nothing():
    learner = xcs.Learner("sine", "xcsf").train(20_000)
    twin, scores = copy.copy(learner), learner.evaluate()
    inputs, targets = learner.environment.examples(test=True)
    misses = learner.predict(inputs[0].values[:, None]) - 100 * np.sin(
        inputs[0].values * np.pi / 50
    )
    assert scores["test_mae"] == approx(np.abs(misses).mean(), abs=1e-4)
    assert scores["test_mae"] < 200 * learner.parameters.epsilon_0
    assert scores["test_r2"] == approx(1 - np.mean(misses**2) / targets.var())
    assert learner.summary()["performance"] == approx(200 * learner.summary()["system_error"])
    assert_same_learners(learner.train(2000), twin.train(2000))


def test_it_chooses_actions_in_a_maze():
    learner = xcs.Learner("woods1", "xcsf").train(3000)
    assert learner.evaluate()["policy_steps"] == 27 / 16
    sensation = learner.environment.grid.sensations[0]
    rules, bits = learner.matching(sensation), {f"b{n}": int(b) for n, b in enumerate(sensation)}
    assert [value(one, **bits) for one in rules["formula"]] == approx(rules["prediction"], abs=0.05)


def test_the_real_multiplexer_has_the_answers_of_the_binary_one_and_is_learnt():
    learner = xcs.Learner(xcs.environment("rmux6", irrelevant_bits=1))
    for _ in range(40):
        (step,) = learner.trace()
        bits = [int(x >= 0.5) for x in inputs_of(step)]
        assert step["reward"] == 1000 * (step["action"] == bits[2 + 2 * bits[0] + bits[1]])
        learner.train(1)
    assert xcs.Learner("rmux6").train().evaluate()["test_accuracy"] > 0.98
