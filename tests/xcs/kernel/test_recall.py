"""What is recalled of an episode, and that tasks which need memory are learnt with it."""

import copy

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary, Tuple

import xcs
from benchmarks import memory_environments
from xcs.data.features import Real


def task(name, **options):
    return xcs.environment("gymnasium", id=f"{memory_environments.__file__}:{name}", **options)


def shown(learner, words):
    """Each feature's name and its part of a sensation."""
    env = learner.environment
    parts = env.encoder.parts(words[None], env.encoder.n_bits)
    return {one.name: int(part[0]) for one, part in parts}


def recalled_slowly(features, sensed, moves, lags):
    """From the whole episode so far. A value is held as the word with that bit set."""
    found = {"steps so far": 1 << min(len(moves), 60)}
    for lag, ago in enumerate(lags, 1):
        found[f"action {ago}"] = 2 << moves[-lag] if lag <= len(moves) else 1
    for one in features:
        values = [step[one.name] for step in sensed]
        others = [value for value in values if value != values[-1]] or values
        found |= {one.name: values[-1], f"{one.name} before its last change": others[-1]}
        for lag, ago in enumerate(lags, 1):
            found[f"{one.name} {ago}"] = values[max(len(values) - 1 - lag, 0)]
        for value, label in enumerate(() if isinstance(one, Real) else one.labels):
            found[f"{one.name} has been {label}"] = 2 if 1 << value in values else 1
    return found


@pytest.mark.parametrize(
    ("options", "memory_bits"), [({}, 0), ({"exact": True}, 0), ({"bins": 2}, 2)]
)
def test_it_recalls_what_the_whole_episode_says(options, memory_bits):
    space = Tuple([MultiBinary(9), Discrete(61, start=-1), Box(-1, 1, (1,))], seed=0)
    env = xcs.spaces(space, Discrete(3, start=5), **options)
    learner, plain = xcs.Learner(env, recall=3, memory_bits=memory_bits), xcs.Learner(env)
    for length in (70, 1, 9):
        sensed, moves = [], []
        for step in range(length):
            observation = space.sample()
            sensed.append(shown(plain, env.sensations([observation], 3)[0]))
            lags = "1 step ago", "2 steps ago", "3 steps ago"
            expected = recalled_slowly(env.encoder.features, sensed, moves, lags)
            moves.append(learner.act(observation) - 5)
            assert shown(learner, learner.frozen.agent.matcher.situation) == expected
            learner.learn(0.0, terminated=step == length - 1)


@pytest.mark.parametrize(
    ("name", "steps", "least"),
    [
        ("RepeatPrevious", 10_000, 9.5),
        ("Wait", 5_000, 0.95),
        ("HeavenHell", 100_000, 0.95),
        ("LoadUnload", 50_000, 0.95 * 125),
        ("Tiger", None, 3.5),
    ],
)
def test_the_defaults_learn_tasks_that_need_memory(name, steps, least):
    learner = xcs.Learner(task(name), "xcsm_evidence").train(steps=steps)
    assert learner.evaluate()["policy_return"] >= least


def test_without_recall_it_can_only_guess():
    learner = xcs.Learner(task("RepeatPrevious"), "xcsm_evidence", recall=0).train(steps=10_000)
    assert learner.evaluate()["policy_return"] < 6


def test_rules_name_what_they_recall_and_a_saved_learner_goes_on_alike():
    learner = xcs.Learner(task("RepeatPrevious"), "xcsm_evidence").train(300)
    assert any("x[0] 1 step ago = 1" in text for text in learner.rules()["condition"])
    twin = copy.copy(learner)
    twin.move_to(task("RepeatPrevious"))
    assert twin.train(100).digest() == learner.train(100).digest()


def test_episodes_side_by_side_each_have_their_own_past():
    learner = xcs.Learner(task("RepeatPrevious"), "xcsm_evidence").train(1000)
    symbols, state = np.random.default_rng(0).integers(2, size=(10, 4, 1)), None
    for step, now in enumerate(symbols):
        moves, state = learner.predict(now, state=state, episode_start=[not step] * 4)
        assert moves.tolist() == (symbols[step - 1, :, 0].tolist() if step else [0] * 4)


def test_a_maze_has_no_recall_and_keeps_the_register():
    parameters = xcs.Learner("woods101", "xcsm_evidence").parameters
    assert (parameters.recall, parameters.memory_bits) == (0, 6)
    with pytest.raises(xcs.SettingError, match="Gymnasium's spaces"):
        xcs.Learner("woods101", "xcsm_evidence", recall=2)


def test_a_run_says_which_memory_it_uses(shell, tmp_path):
    task = f"env=gymnasium env.id={memory_environments.__file__}:Wait steps=100"
    said = str(shell(f"run algorithm=xcsm_evidence {task} output={tmp_path}"))
    assert "recall=6" in said and "memory_bits=0" in said
