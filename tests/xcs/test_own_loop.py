"""`act` and `learn`, in a loop that the user runs."""

import copy
import hashlib

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

import xcs

SLIPPERY = {"id": "FrozenLake-v1", "arguments": {"max_episode_steps": 6}}


def play(learner, env, seeds):
    for seed in seeds:
        (observation, info), is_over = env.reset(seed=seed), False
        while not is_over:
            observation, reward, terminated, truncated, info = env.step(
                learner.act(observation, info)
            )
            learner.learn(reward, terminated, truncated, observation, info)
            is_over = terminated or truncated


@pytest.mark.parametrize("algorithm", ["xcs", "xcsm_evidence", "zcs"])
def test_given_the_same_episodes_it_learns_just_what_training_does(algorithm):
    own, trained = (xcs.Learner(xcs.environment("gymnasium", **SLIPPERY), algorithm) for _ in "ab")
    keys = (f"{own.frozen.trial.world_key} {problem}".encode() for problem in range(100))
    seeds = [int.from_bytes(hashlib.sha256(key).digest()[:4]) for key in keys]
    play(own, gymnasium.make("FrozenLake-v1", max_episode_steps=6), seeds)
    assert own.summary() == pytest.approx(trained.train(100).summary(), nan_ok=True)
    assert 0 < own.summary()["capped_problems"] < 100
    assert own.train(10).digest() == trained.train(10).digest()


def test_a_task_that_is_known_only_by_its_spaces_is_learnt_and_saved():
    random = np.random.default_rng(0)
    space = Dict([("load", Box(-np.inf, np.inf, (1,))), ("day", Discrete(2))])
    days = [{"day": n % 2, "load": random.normal(500, 100, 1)} for n in range(3000)]
    with pytest.raises(xcs.SettingError, match=r"load\[0\] has no bounds"):
        xcs.spaces(space, Discrete(2))
    learner = xcs.Learner(xcs.spaces(space, Discrete(2, start=1), examples=days[:200]))
    for day in days:
        learner.learn(float(learner.act(day) == 1 + (day["load"][0] > 500)), terminated=True)
    again = copy.copy(learner)
    assert again.predict([{"load": [n], "day": 0} for n in (400, 600)]).tolist() == [1, 2]
    assert again.problems == 3000 and "load[0]" in again.rules()["condition"][0]
    with pytest.raises(ValueError, match="play it with act and learn"):
        again.train(1)


def test_a_stream_of_single_steps_needs_only_the_reward():
    learner, random = xcs.Learner("mux6"), np.random.default_rng(0)
    for bits in random.integers(2, size=(8000, 6)):
        learner.learn(1000 * (learner.act(bits) == bits[2 + 2 * bits[0] + bits[1]]))
    assert learner.evaluate()["test_accuracy"] == learner.latest()["performance"] == 1
    assert learner.curves()["optimal_share"][-1] > 0.5


def test_a_maze_is_still_scored_by_its_steps():
    learner = xcs.Learner("woods1")
    play(learner, gymnasium.make("xcs.gym:xcslab/woods1-v0"), range(600))
    assert 1 < learner.latest()["performance"] < 3


def test_a_wrong_call_is_refused_and_costs_nothing():
    learner = xcs.Learner(xcs.environment("gymnasium", **SLIPPERY))
    with pytest.raises(RuntimeError, match="none waits"):
        learner.learn(1)
    with pytest.raises(ValueError, match="outside its space"):
        learner.act(16)
    assert learner.act(0, {"action_mask": [0, 0, 1, 0]}) == 2
    with pytest.raises(RuntimeError, match="must be followed by `learn`"):
        learner.act(0)
    with pytest.raises(ValueError, match="finite"):
        learner.learn(np.nan)
    with pytest.raises(ValueError, match="last observation"):
        learner.learn(0, truncated=True)
    learner.learn(1, terminated=True)
    assert learner.rules()["prediction"].tolist() == [1]
    learner.act(0)
    assert learner.train(2).problems == 3, "training drops the episode that was under way"
    assert len(learner.prediction_array([0])["action"]) == 4, "and its mask"
    with pytest.raises(ValueError, match="told answers"):
        xcs.Learner("mux6", "ucs").act("000000")


def test_it_answers_as_a_model_of_stable_baselines_does_with_a_register_for_each_episode():
    rules = "0/0:0/# 1/0:0/1 #/1:1/#"  # After a 1, it answers 1 for the rest of the episode.
    task = xcs.spaces(Dict(bit=Discrete(2)), Discrete(2))
    learner = xcs.Learner(task, memory_bits=1, initial_population="seeded", initial_rules=rules)
    state, answers = None, []
    for bits, starts in (([1, 0], [1, 1]), ([0, 1], [0, 0]), ([0, 0], [1, 0])):
        observations, starts = {"bit": np.array(bits)}, np.array(starts, bool)
        actions, state = learner.predict(
            observations, state=state, episode_start=starts, deterministic=True
        )
        answers.append(actions.tolist())
    assert answers == [[0, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("name", ["Blackjack-v1", "CartPole-v1", "FrozenLake-v1"])
def test_a_vector_of_environments_gets_the_action_for_each_observation(name, count):
    learner = xcs.Learner(xcs.environment("gymnasium", id=name)).train(300)
    together, _ = gymnasium.make_vec(name, count, "sync").reset(seed=0)
    alone = [gymnasium.make(name).reset(seed=seed)[0] for seed in range(count)]
    actions, _ = learner.predict(together, state=None, deterministic=True)
    assert learner.predict(alone).tolist() == list(map(learner.predict, alone))
    assert actions.tolist() == learner.predict(alone).clip(min=0).tolist(), "0 if no rule matches"
    assert learner.predict(alone[0], deterministic=True)[0] == actions[0]


def test_a_mask_ends_with_the_own_loop():
    learner = xcs.Learner("woods1")
    learner.act(learner.sample_inputs(1)[0], {"action_mask": [1] + [0] * 7})
    learner.learn(0, terminated=True)
    assert copy.copy(learner).train(50).digest() == learner.train(50).digest()
