import itertools
import json

import pytest

import xcs
from xcs.goals import Goal, Stretch, checks
from xcs.watch import Watch

ACCURATE = Goal("test_accuracy", 0.99, False)
NOISY = xcs.environment("woods1", irrelevant_bits=2)
CASES = [
    ("mux6", ACCURATE),
    ("mux11", ACCURATE),
    ("mux6", Goal("optimal_share", 0.75, False)),
    ("woods1", Goal("policy_steps", 1.75, True)),
    (NOISY, Goal("policy_steps", 1.9, True)),
    ("mux6", Goal("performance", 0.99, False, 500)),
    ("mux6", Goal("system_error", 0.02, True, 500)),
]


def watched(env, goal, chunk=30_000, **overrides):
    learner = xcs.Learner(env, **overrides)
    watch = Watch(learner, goal)
    while watch.solved_at is None and learner.problems < 30_000:
        watch.train(chunk)
        state, watch = json.dumps(watch.state()), Watch(learner, goal)
        watch.restore(json.loads(state))
    return learner, watch.solved_at


@pytest.mark.parametrize(("env", "goal"), CASES)
def test_looking_changes_nothing_and_the_goal_is_then_met(env, goal):
    learner, solved_at = watched(env, goal)
    plain = xcs.Learner(env).train(solved_at)
    assert learner.digest() == plain.digest()
    now = (plain.summary() | plain.evaluate())[goal.measure]
    assert goal.is_met_by(now) or now == pytest.approx(goal.level, rel=0.02)
    assert watched(env, goal, chunk=137)[1] == solved_at


@pytest.mark.parametrize("seed", range(5))
def test_it_is_the_first_look_at_which_every_answer_is_right(seed):
    plain = xcs.Learner("mux6", seed=seed)
    moments = (
        n for n in checks(10**5) if plain.train(n - plain.problems).evaluate()["test_accuracy"] == 1
    )
    assert watched("mux6", ACCURATE, seed=seed)[1] == next(moments)


def test_looks_are_never_more_than_an_eighth_apart():
    gaps = [(later - one, one) for one, later in itertools.pairwise(checks(10**9))]
    assert all(gap <= max(100, one / 8) for gap, one in gaps) and len(gaps) < 200


def test_one_lucky_window_is_not_a_level_that_is_held():
    stretch = Stretch(Goal("performance", 0.99, False, 100))
    totals = [(50, 50), (100, 95), (150, 145), (200, 195)]
    assert [stretch.holds(*total) for total in totals] == [False, False, False, True]


def test_poor_policies_in_gymnasium_cost_no_later_check():
    env, goal = xcs.environment("gymnasium", id="CartPole-v1"), Goal("policy_return", 475, False)
    learner = xcs.Learner(env, "xcs_evidence")
    assert env.check(learner.frozen, goal).cost < 50
    (watch := Watch(learner, goal, "steps")).train(40_000)
    assert watch.solved_at == learner.steps and learner.evaluate()["policy_return"] >= 475


class Lottery(xcs.Environment):
    """One ticket in ten wins, whatever is done."""

    n_actions, payoff_range = 2, 1

    def start(self, problem, random):
        return 0

    def sense(self, state, random):
        return "0"

    def move(self, state, action, random):
        return 0, random.random() < 0.1, True


def test_a_check_gives_up_on_a_level_out_of_reach_but_not_on_a_rare_reward():
    learner = xcs.Learner(Lottery())
    for seed in range(20):
        learner.restart(seed)
        low, high = (
            learner.environment.check(learner.frozen, Goal("policy_performance", level, False))
            for level in (0.05, 0.9)
        )
        assert (low.is_met, low.cost, high.is_met) == (True, 500, False) and high.cost <= 32
