"""The T-maze, walked by policies whose results are known."""

import copy

import pytest
from pytest import approx

import xcs
from experiments.analysis import load
from experiments.analysis.results import targets
from experiments.analysis.rules.compaction import compact
from tests.support.staging import assert_drawn_as

REMEMBERS = "011/#:1/0 110/#:1/1 101/#:1/# 010/0:0/# 010/1:2/#"
GUESSES = "011/#:1/# 110/#:1/# 101/#:1/# 010/#:0/#"


def following(rules, write="always", **options):
    env = xcs.environment("tmaze", **options)
    return xcs.Learner(
        env,
        memory_bits=1,
        register_write=write,
        initial_population="seeded",
        initial_rules=padded(rules, env),
        theta_mna=1,
        ga=False,
    )


def padded(rules, env):
    return " ".join(rule[:3] + "#" * env.irrelevant_bits + rule[3:] for rule in rules.split())


@pytest.mark.parametrize("write", ["always", "on_change"])
@pytest.mark.parametrize(
    "options",
    [{"length": 1}, {"length": 50, "reward_noise": 1}, {"length": 3, "irrelevant_bits": 40}],
)
def test_one_bit_takes_every_turn_and_guessing_takes_half(write, options):
    for rules, share, paid in [(REMEMBERS, 1, 4), (GUESSES, 0.5, 1.95)]:
        assert following(rules, write, **options).evaluate() == approx(
            {"right_turns": share, "policy_return": paid, "policy_length": options["length"] + 1}
        )


@pytest.mark.parametrize(
    ("rules", "paid"), [("###/#:3/#", -50), ("###/#:1/#", -45), ("#1#/#:1/#", 0)]
)
def test_a_walk_that_never_turns_is_cut_off_and_pays_for_its_bumps(rules, paid):
    results = following(rules, length=50).evaluate()
    assert results == approx({"right_turns": 0, "policy_return": paid, "policy_length": 500})


def test_training_shows_the_cue_only_at_the_start_and_counts_the_right_turns():
    learner = following(REMEMBERS, length=3)
    assert [(step["input"], step["reward"]) for step in learner.trace()][1:] == [
        ("101", 0),
        ("101", 0),
        ("010", 4),
    ]
    assert_drawn_as(learner.sample_inputs(400), {"011": 1, "110": 1})
    assert copy.copy(learner.train(200)).summary()["performance"] == 1
    assert compact(learner).evaluate()["right_turns"] == 1


def test_action_noise_spoils_some_turns():
    # Of the moves that end a problem, the wrong one has the chance 0.1 against 0.7.
    results = following(REMEMBERS, length=3, action_noise=0.3).evaluate()
    assert results["right_turns"] == approx(7 / 8, abs=0.04)


def test_a_limit_that_leaves_no_time_to_turn_is_refused():
    with pytest.raises(xcs.SettingError, match="the corridor and the turn take 51"):
        xcs.environment("tmaze50", max_steps=50)


@pytest.mark.parametrize("goal", ["", "solved.measure=right_turns env.irrelevant_bits=1"])
def test_a_run_is_solved_only_with_memory(shell, tmp_path, goal):
    line = f"run env=tmaze env.length=2 algorithm=xcs,xcsmt problems=8000 seeds=1 {goal}"
    line += " algorithm.p_random_until=4000"
    assert "right_turns" in shell(f"{line} output={tmp_path}/out")[1]
    results = load(tmp_path / "out")
    assert [targets.solved(group) for group in results.groups] == [0, 1]
    assert results.trials["problems_to_solve"].isna().tolist() == [True, False]
