import itertools
import json

import numpy as np
import pandas as pd
import pytest

import xcs
from experiments.analysis.rules.compaction import compact
from xcs.presets import PRESETS

UNSUPERVISED = [name for name in PRESETS if name != "ucs"]


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr("experiments.analysis.rules.compaction._SAMPLED_INPUTS", 1000)


def trained(env, algorithm, problems):
    """Stopped early, when many rules still disagree. Six bits of memory would only take longer."""
    overrides = {"memory_bits": 2} if algorithm == "xcsm_evidence" else {}
    return xcs.Learner(env, algorithm, **overrides).train(problems)


def assert_chooses_alike(whole, small, inputs):
    for bits in {(), *itertools.product("01", repeat=whole.parameters.memory_bits)}:
        situations = inputs, "".join(bits) or None
        assert small.predict(*situations).tolist() == whole.predict(*situations).tolist()
        writes = [each.predict_internal(*situations).tolist() for each in (whole, small)]
        assert writes[0] == writes[1]


@pytest.mark.parametrize(("env", "algorithm"), [("maze7", "xcsmh"), ("woods1", "zcs")])
def test_the_command_keeps_a_learnt_policy_with_far_fewer_rules(env, algorithm, xcslab, tmp_path):
    xcslab("run", f"env={env}", f"algorithm={algorithm}", f"output={tmp_path}", "tracking=none")
    found = json.loads(xcslab("rules", tmp_path, "--compact", "--json").out)["compaction"]
    assert found["after"]["policy_steps"] == found["before"]["policy_steps"] < 5
    assert found["after"]["macroclassifiers"] < found["before"]["macroclassifiers"] / 3


@pytest.mark.parametrize("algorithm", UNSUPERVISED)
@pytest.mark.parametrize("maze", ["woods1", "maze7"])
def test_a_mazes_policy_stays_the_same(maze, algorithm):
    whole = trained(maze, algorithm, 300)
    pd.testing.assert_frame_equal(compact(whole).policy(True), whole.policy(True))


@pytest.mark.parametrize("algorithm", UNSUPERVISED)
def test_the_t_mazes_policy_stays_the_same(algorithm):
    whole = trained(xcs.environment("tmaze", length=3), algorithm, 300)
    small = compact(whole)
    assert_chooses_alike(whole, small, ["011", "110", "101", "010"])
    assert small.evaluate() == whole.evaluate()


@pytest.mark.parametrize("algorithm", PRESETS)
def test_every_answer_of_a_boolean_function_stays_the_same(algorithm):
    whole = trained(xcs.environment("carry", bits=8), algorithm, 1000)
    assert_chooses_alike(whole, compact(whole), list(itertools.product((0, 1), repeat=8)))


@pytest.mark.parametrize("algorithm", PRESETS)
def test_every_training_row_keeps_its_class(algorithm, tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((120, 3)).round(2), columns=list("xyz"))
    rows["colour"] = random.choice(["red", "green", "blue"], 120)
    classes = pd.cut(rows["x"] + random.random(120), 3, labels=["low", "middle", "high"])
    rows.assign(label=classes).to_csv(path := tmp_path / "rows.csv", index=False)
    env = xcs.environment("csv", path=str(path), target="label")
    whole = trained(env, algorithm, 1000)
    assert_chooses_alike(whole, compact(whole), rows[~env.held_out])


@pytest.mark.parametrize("algorithm", ["xcs", "ucs", "xcs_evidence"])
def test_sampled_real_inputs_keep_their_answers(algorithm):
    whole = trained("rmux6", algorithm, 2000)
    assert_chooses_alike(whole, compact(whole), whole.sample_inputs(1000))


def test_a_regressions_predictions_stay_within_the_tolerance():
    whole = trained("sine", "xcsf", 3000)
    small, inputs = compact(whole), whole.sample_inputs(1000)
    tolerance = whole.parameters.epsilon_0 * whole.environment.payoff_range
    assert abs(small.predict(inputs) - whole.predict(inputs)).max() <= tolerance
    assert len(small.rules()["rule"]) < len(whole.rules()["rule"])


def test_the_internal_action_is_that_of_the_policy():
    learner = trained("woods101", "xcsmh", 300)
    policy = learner.policy(as_frame=True).query("register == '1'")
    written = learner.predict_internal(policy["input"].tolist(), "1")
    assert written.tolist() == policy["internal_action"].tolist()
    untrained = xcs.Learner("woods101", "xcsmh")
    assert untrained.predict_internal(policy["input"].tolist()[:1]).tolist() == [""]
