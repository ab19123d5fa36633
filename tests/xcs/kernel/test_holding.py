"""Random actions that are kept up for several steps."""

import itertools

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from pytest import approx

import xcs
from tests.support.staging import learner_in

pytestmark = pytest.mark.bounds
# So many actions that two draws seldom give the same.
TASK = xcs.spaces(Discrete(1), Discrete(200))


def actions(count, ends=False, forbids_last=False):
    learner, taken = learner_in(TASK, p_explore=1, ga=False, longest_hold=8), [0]
    for _ in range(count):
        mask = np.arange(200) != taken[-1] if forbids_last else None
        taken.append(learner.act(0, {"action_mask": mask}))
        learner.learn(0.0, ends)
    return taken


def lengths(taken):
    return np.array([len(list(run)) for _, run in itertools.groupby(taken)])


def test_a_hold_lasts_n_steps_or_more_with_the_chance_one_in_n_up_to_the_longest():
    held = lengths(actions(12_000))
    shares = [(held >= n).mean() for n in range(1, 11)]
    assert shares == approx([1 / n for n in range(1, 9)] + [0, 0], abs=0.02)


def test_a_hold_ends_with_its_problem():
    assert lengths(actions(1000, ends=True)).mean() < 1.02


def test_a_hold_ends_when_its_action_is_illegal():
    assert lengths(actions(1000, forbids_last=True)).max() == 1
