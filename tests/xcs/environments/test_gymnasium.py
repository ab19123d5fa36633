import copy
import json
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import xcs
from tests.support.own_files import write
from xcs.environments import from_dict
from xcs.mazes.published import PUBLISHED

pytestmark = pytest.mark.usefixtures("own_folder")

ENVIRONMENTS = """
    import gymnasium
    from gymnasium import spaces

    class Treadmill(gymnasium.Env):
        '''Pays 1 at every step, and stays in its second state.'''

        observation_space, action_space = spaces.Discrete(2), spaces.Discrete(1)

        def __init__(self, end="terminated", reward=1.0, shown=0):
            self.end, self.reward, self.shown = end, reward, shown

        def reset(self, *, seed=None, options=None):
            self.steps = 0
            return self.shown, {}

        def step(self, action):
            self.steps += 1
            is_terminal = self.steps == 2 and self.end == "terminated"
            is_cut = self.steps == 4 and self.end == "truncated"
            return 1, float(self.reward), is_terminal, is_cut, {}

    class Quiz(gymnasium.Env):
        '''Asks whether a real number is positive, among observations of every kind.'''

        observation_space = spaces.Dict(
            level=spaces.Box(-1, 1, (1,)),
            rest=spaces.Tuple(
                [spaces.MultiBinary(2), spaces.MultiDiscrete([3], start=[5]), spaces.Discrete(500)]
            ),
        )
        action_space = spaces.Discrete(2, start=10)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            level, *bits, number = self.np_random.random(4)
            self.answer = 10 + (level > 0.5)
            rest = [int(bit > 0.5) for bit in bits], [5 + int(3 * number)], int(500 * number)
            return {"level": [2 * level - 1], "rest": rest}, {}

        def step(self, action):
            return None, float(action == self.answer), True, False, {}
"""


def own(name, **options):
    write("mine.py", ENVIRONMENTS)
    return xcs.environment("gymnasium", id=f"mine.py:{name}", **options)


def lake(is_slippery=False, **options):
    arguments = {"is_slippery": is_slippery}
    return xcs.environment("gymnasium", id="FrozenLake-v1", arguments=arguments, **options)


@pytest.mark.parametrize("seed", range(3))
def test_frozen_lake_is_solved_optimally(seed):
    learner = xcs.Learner(lake(), seed=seed).train(1200)
    assert learner.evaluate() == {"policy_return": 1, "policy_length": 6}


@pytest.mark.parametrize(
    ("options", "value", "capped"),
    [
        ({"arguments": {"end": "terminated"}}, 1, 0),
        ({"arguments": {"end": "truncated"}}, 2, 200),
        ({"arguments": {"end": "never"}, "max_steps": 6}, 2, 200),
    ],
)
def test_only_termination_ends_the_payoffs(options, value, capped):
    """The last state pays 1 for ever, which is worth 2, unless the problem terminates there."""
    learner = xcs.Learner(own("Treadmill", **options), gamma=0.5).train(200)
    last = learner.prediction_array([1])["prediction"].item()
    assert learner.summary()["capped_problems"] == capped
    assert learner.summary()["performance"] == learner.steps / 200
    assert last == pytest.approx(value, abs=1e-6)


def test_every_kind_of_observation_is_learnt_from():
    learner = xcs.Learner(own("Quiz"), p_hash=0.7, ga_subsumption=True).train(3000)
    assert learner.evaluate()["policy_return"] > 0.9
    observation = [0.3, 0, 1, 7, 499]
    assert learner.environment.encoder.sensed_text(
        learner.environment.sensations([observation], learner.frozen.settings.n_words)[0]
    ) == (
        "0.25 <= level[0] < 0.312 & rest[0][0] = 0 & rest[0][1] = 1 & rest[1][0] = 7"
        " & rest[2] // 23 % 23 = 21 & rest[2] // 1 % 23 = 16"
    )
    assert learner.predict([[-0.3, 0, 1, 7, 499], [5.0, 1, 1, 5, 0]]).tolist() == [10, 11]
    assert learner.predict({"rest": ([0, 1], [7], 499), "level": np.array([0.9])}) == 11


def test_a_trial_repeats_however_it_is_split_saved_or_looked_at():
    env = lake(is_slippery=True, action_noise=0.1, reward_noise=0.1, irrelevant_bits=2)
    half = xcs.Learner(from_dict(json.loads(json.dumps(env.to_dict()))), memory_bits=1).train(70)
    assert half.evaluate() == half.evaluate()
    assert half.trace()[0]["input"] == "x = 0" and half.sample_inputs(1) == [[0]]
    whole = xcs.Learner(env, memory_bits=1).train(150)
    assert copy.copy(half).train(80).digest() == half.train(80).digest() == whole.digest()
    assert xcs.Learner(env, seed=1, memory_bits=1).train(150).digest() != whole.digest()


def test_an_import_path_and_a_module_beside_the_user():
    path = "gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv"
    assert xcs.environment("gymnasium", id=path).n_actions == 4
    assert own("Quiz") == xcs.environment("gymnasium", id="mine:Quiz")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "id: is needed"),
        ({"id": "FrozenLak-v1"}, "id: .*Did you mean: `FrozenLake`"),
        ({"id": "Pendulum-v1"}, "needs Discrete actions"),
        ({"id": "FrozenLake-v1", "arguments": {"slippery": 0}}, "unexpected keyword"),
        ({"id": "FrozenLake-v1", "arguments": "slippery"}, "arguments: must be plain keywords"),
        ({"id": "mine.py:Treadmil"}, "defines no Treadmil; did you mean Treadmill"),
        ({"id": "mine.py:Treadmill", "arguments": {"shown": 2}}, "x is 2, which is outside"),
        ({"id": "mine.py:Treadmill", "arguments": {"reward": "nan"}}, "reward isn't finite"),
        ({"id": "mine.py:Treadmill", "arguments": {"reward": "x"}}, "mine.py, line 21: ValueError"),
    ],
)
def test_an_environment_that_cannot_be_learnt_is_refused(options, message):
    write("mine.py", ENVIRONMENTS)
    with pytest.raises(xcs.SettingError, match=message):
        xcs.environment("gymnasium", **options)


@pytest.mark.parametrize("name", PUBLISHED)
def test_our_mazes_pass_the_checker(name):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(f"xcs.gym:xcslab/{name}-v0", irrelevant_bits=1).unwrapped)


def test_our_maze_moves_pays_and_is_cut_off():
    path = write("maze.txt", "#####\n#..F#\n#####\n")
    maze = gymnasium.make("xcs.gym:xcslab/maze-v0", path=path, max_steps=2, render_mode="ansi")
    seed = next(seed for seed in range(20) if maze.reset(seed=seed)[1]["cell"] == (1, 1))
    assert maze.render() == "TTTTT\nT*.FT\nTTTTT"
    observation, *outcome = maze.step(2)
    assert "".join(map(str, observation)) == "1010111010100010"
    assert outcome == [0, False, False, {"cell": (1, 2)}]
    assert maze.step(np.int64(2))[1:4] == (1000, True, False)
    maze.reset(seed=seed)
    assert [maze.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


COUNTER = """
    import gymnasium, numpy as np
    from gymnasium.spaces import Box, Discrete

    class Counter(gymnasium.Env):
        action_space = Discrete(2)
        def __init__(self, dtype="int64", high="inf"):
            self.observation_space = Box(0, float(high), (2,), np.dtype(dtype).type)
        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            self.count = self.np_random.integers(0, [8, 800])
            return self.count, {}
        def step(self, action):
            return self.count, float(action == (self.count[0] > 3)), True, False, {}
"""


def counter(arguments, **options):
    name = write("counter.py", COUNTER) + ":Counter"
    return xcs.environment("gymnasium", id=name, arguments=arguments, **options)


@pytest.mark.parametrize("dtype", ["int64", "int32", "int16", "float32"])
def test_an_infinite_bound_of_any_type_is_found_in_play_unless_a_limit_is_given(dtype):
    for env in (counter({"dtype": dtype}), counter({"dtype": dtype}, limit=[8, 800])):
        assert [feature.cuts[-1] > 100 for feature in env.encoder.features] == [False, True]
        assert from_dict(json.loads(json.dumps(env.to_dict()))) == env


def test_bounds_that_are_far_too_wide_need_no_option():
    assert xcs.Learner(counter({"high": 1e6})).train(6000).evaluate()["policy_return"] > 0.95
    with pytest.raises(xcs.SettingError, match="has 1 values, but the observation has 2"):
        counter({}, limit=[8])
    with pytest.raises(xcs.SettingError, match="limit: must be a number above 0"):
        counter({}, limit=[8, -1])


def test_other_units_give_the_same_bins():
    source = """
        import gymnasium, numpy as np

        def pole(unit):
            env, space = gymnasium.make("CartPole-v1"), gymnasium.spaces.Box(-np.inf, np.inf, (4,))
            return gymnasium.wrappers.TransformObservation(env, lambda seen: unit * seen, space)
    """
    name = write("pole.py", source) + ":pole"
    small, large = (xcs.environment("gymnasium", id=name, arguments={"unit": n}) for n in (1, 1000))
    for one, other in zip(small.encoder.features, large.encoder.features, strict=True):
        assert len(one.cuts) > 16
        assert other.cuts == pytest.approx(1000 * np.array(one.cuts), rel=0.01, abs=1)


def test_max_steps_raises_an_environments_own_limit():
    usual = xcs.environment("gymnasium", id="MountainCar-v0")
    assert "itself ends each episode after 200 steps" in usual.notes()[1]
    assert xcs.Learner(usual).train(1).steps == 200
    longer = xcs.environment("gymnasium", id="MountainCar-v0", max_steps=300)
    assert xcs.Learner(longer).train(1).steps == 300 and len(longer.notes()) == 1
