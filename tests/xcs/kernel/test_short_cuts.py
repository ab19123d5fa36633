"""What a step leaves out to save time must change no result."""

import copy

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import xcs
from tests.support.staging import agent_of, assert_same_learners
from xcs.inspection import rule_table
from xcs.kernel.trial import loop, policy, populating

pytestmark = pytest.mark.bounds


@pytest.mark.parametrize(
    ("env", "algorithm", "values"),
    [
        ("maze7", "xcsm", {}),
        ("maze10", "xcsmh", {"generality_bonus": 1.0}),
        ("woods2", "xcs1995", {"exploit_updates": "none"}),
        ("woods101", "xcsmt", {"exploit_updates": "none"}),
        ("woods101", "xcsm_evidence", {}),
        ("woods1", "xcs", {"replays": 2, "trace_decay": 0.0}),
        ("woods1", "xcsf", {"trace_decay": 0.9}),
        ("woods1", "zcs", {}),
    ],
)
def test_a_prediction_array_that_is_kept_is_the_one_that_would_be_formed(env, algorithm, values):
    usual, forgetful = (xcs.Learner(env, algorithm, seed=1, **values) for _ in range(2))
    usual.train(300)
    while forgetful.problems < 300:
        agent_of(forgetful).matcher.changes = -1
        loop.run(forgetful._trial, 300, 1)
    assert_same_learners(usual, forgetful)


def test_no_prediction_array_is_kept_from_or_for_a_step_with_a_mask():
    """In one state, and with nothing learnt in between, only the mask tells the steps apart."""
    env = xcs.spaces(Discrete(1), Discrete(3), return_range=1)
    usual, forgetful = (xcs.Learner(env, exploit_updates="none") for _ in range(2))
    masks, draw = [None, [1, 0, 0], [0, 1, 1]], np.random.default_rng(0)
    for step in range(600):
        info = {"action_mask": masks[draw.integers(3)]}
        agent_of(forgetful).matcher.changes = -1
        action = usual.act(0, info)
        assert action == forgetful.act(0, info)
        assert (info["action_mask"] or [1, 1, 1])[action]
        for learner in (usual, forgetful):
            learner.learn(action / 2, terminated=step % 10 == 9)


def assert_index_is_true(learner):
    agent, matcher = agent_of(learner), learner.frozen.matcher
    slots = rule_table.live_slots(agent.population)
    for seed in range(20):
        bits = np.random.default_rng(seed).integers(2, size=11)
        sensation = np.array([((1 + bits) << 2 * np.arange(11)).sum()])
        arguments = sensation[None], 0, np.zeros(1, np.int64), agent.settings
        policy.greedy_actions(agent.population, matcher, *arguments)
        scanned = slots[~(agent.population.conditions[slots] & matcher.situation).any(axis=1)]
        assert matcher.match_set.slots[: matcher.match_set.size].tolist() == sorted(scanned)


def test_the_index_is_packed_when_rules_go_and_grows_again_when_they_come():
    learner = xcs.Learner(
        "mux11", population_size=9000, initial_population="random", p_hash=0.2, theta_ga=0, mu=0.3
    )
    population = agent_of(learner).population
    n_slots, slots = population.n_slots, rule_table.live_slots(population)
    populating.remove_rules(agent_of(learner), slots[slots % 9 > 0])
    columns = []
    while len(columns) < 25:
        twin = copy.copy(learner)  # A copy begins with a column for every slot.
        assert_same_learners(learner.train(600), twin.train(600))
        assert_index_is_true(learner)
        columns.append(population.index.n_columns)
    assert columns[0] < n_slots / 3
    assert len(set(columns)) > 4
    assert columns[-1] == population.n_slots and not population.index.n_left_out
