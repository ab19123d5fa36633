"""With a baseline, rules predict advantages."""

import copy

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary
from pytest import approx

import xcs
from tests.support.staging import agent_of, learner_in

pytestmark = pytest.mark.bounds
RANDOM = {"p_explore": 1, "p_hash": 1, "ga": False, "beta": 0.002, "split_threshold": 5}
# Each kind of input, with the observation that stands for a level from 0 to 3.
SPACES = {
    "category": (Discrete(4), {}, int),
    "bits": (MultiBinary(2), {}, lambda level: [level & 1, level >> 1]),
    "bins": (Box(0, 4), {}, lambda level: [level + 0.5]),
    "exact": (Box(0, 4), {"exact": True}, lambda level: [level + 0.5]),
}


def played(kind, **values):
    """The level is worth 10 each, whatever is done. Action 1 adds 1."""
    space, options, shown = SPACES[kind]
    learner = learner_in(xcs.spaces(space, Discrete(2), return_range=31, **options), **values)
    for level in np.random.default_rng(0).integers(4, size=4000).tolist():
        learner.learn(10 * level + learner.act(shown(level)), True)
    return [learner.prediction_array(shown(level))["prediction"] for level in range(4)], learner


@pytest.mark.parametrize("kind", SPACES)
def test_rules_predict_only_what_the_action_adds(kind):
    plain, _ = played(kind, **RANDOM)
    assert np.mean(plain, axis=1) == approx([0.5, 10.5, 20.5, 30.5], abs=0.3)
    advantages, _ = played(kind, **RANDOM | {"beta": 0.02}, baseline_rate=0.1)
    assert np.array(advantages) == approx(np.array([[-0.5, 0.5]] * 4), abs=0.15)


@pytest.mark.parametrize("trace_decay", [0, 0.7])
@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_later_reward_counts_discounted_and_so_does_what_follows_a_cut(trace_decay, is_cut_off):
    """From state 0, action 1 leads to state 1, which pays 8, and action 0 to state 2."""
    values = {"p_explore": 1, "p_hash": 0, "ga": False, "beta": 0.02, "gamma": 0.5}
    task = xcs.spaces(Discrete(3), Discrete(2), return_range=8)
    learner = learner_in(task, **values, baseline_rate=0.03, trace_decay=trace_decay)
    for episode in range(4000):
        following = 2 - learner.act(0)
        learner.learn(0, truncated=is_cut_off, observation=following)
        state = 1 + episode % 2 if is_cut_off else following
        learner.act(state)
        learner.learn(8 * (state == 1), True)
    assert learner.prediction_array(0)["prediction"] == approx([-2, 2], abs=0.35)


def test_damaged_weights_are_refused():
    _, learner = played("category", **RANDOM, baseline_rate=0.1)
    agent_of(learner).extensions[0].weights[5] = np.nan
    with pytest.raises(ValueError, match="baseline's weights are damaged"):
        copy.copy(learner)
