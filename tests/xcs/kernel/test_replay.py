"""Experience replay."""

import copy

import pytest
from gymnasium.spaces import Discrete
from pytest import approx

import xcs
from tests.support.staging import agent_of, learner_in

pytestmark = pytest.mark.bounds
TABLE = {"p_explore": 1, "p_hash": 0, "ga": False, "gamma": 0.5, "initial_prediction": 0}
TASK = xcs.spaces(Discrete(4), Discrete(2), return_range=8)


def step(learner, state, action, reward, **ending):
    learner.act(state, {"action_mask": [action == 0, action == 1]})
    learner.learn(reward, **ending)


def worth(learner, state, action=0):
    array = learner.prediction_array(state)
    return array["prediction"][array["action"].tolist().index(action)]


@pytest.mark.parametrize("only", [False, True])
def test_one_episode_is_enough_to_learn_a_whole_chain(only):
    learner = learner_in(TASK, **TABLE, replays=1000, replay_only=only)
    for state in range(4):
        step(learner, state, 0, 8 * (state == 3), terminated=state == 3)
    assert [worth(learner, state) for state in range(4)] == approx([1, 2, 4, 8])


def test_a_payoff_draws_only_on_the_actions_that_were_legal_then():
    learner = learner_in(TASK, **TABLE, replays=500)
    step(learner, 0, 0, 0)
    step(learner, 1, 0, 2, terminated=True)
    step(learner, 1, 1, 8, terminated=True)
    assert [worth(learner, 0), worth(learner, 1, 1)] == approx([1, 8])


def test_an_episode_that_was_cut_off_leads_to_its_last_observation_and_not_to_the_next_episode():
    learner = learner_in(TASK, **TABLE, replays=500)
    step(learner, 1, 0, 2, terminated=True)
    step(learner, 0, 0, 1, truncated=True, observation=1)
    step(learner, 3, 0, 8, terminated=True)
    assert [worth(learner, state) for state in (0, 1, 3)] == approx([2, 2, 8])


def test_the_oldest_steps_are_forgotten():
    learner = learner_in(TASK, **TABLE, replays=200, replay_memory=3)
    for reward in (8, 8, 8, 2, 2, 2):
        step(learner, 0, 0, reward, terminated=True)
    assert worth(learner, 0) == approx(2)


def test_a_replayed_step_is_no_new_evidence():
    """The payoffs are pure noise, which a hundred repeats would make look like an effect."""
    noise = xcs.environment("mux6", action_noise=0.5)
    values = {"p_hash": 1, "ga": False, "split_threshold": 4.5, "beta": 0.01}
    learner = learner_in(noise, **values, replays=100).train(300)
    assert learner.rules()["condition"].tolist() == ["######"] * 2
    assert learner.rules()["experience"].sum() > 20_000


@pytest.mark.parametrize("seed", range(3))
def test_xcs_er_learns_more_from_the_same_problems(seed):
    plain, replaying = (
        xcs.Learner("mux11", seed=seed, **values).train(2500).evaluate()["test_accuracy"]
        for values in ({}, {"replays": 4, "replay_only": True})
    )
    assert replaying > plain


@pytest.mark.parametrize(
    ("field", "value"), [("situations", 0), ("actions", 2), ("is_illegal", 1), ("n_excused", 2)]
)
def test_damaged_steps_are_refused(field, value):
    learner = learner_in(TASK, **TABLE, replays=1)
    step(learner, 0, 0, 1, terminated=True)
    assert copy.copy(learner).digest() == learner.digest()
    getattr(agent_of(learner).extensions[0], field)[0] = value
    with pytest.raises(ValueError, match="remembered steps are damaged"):
        copy.copy(learner)
