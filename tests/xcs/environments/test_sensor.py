"""Observations are encoded and checked in compiled code, at each step."""

import copy
import math

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete, Tuple

import xcs
from tests.support.own_files import write
from xcs.data.table import Column
from xcs.encoding.shape import MOST_VALUES

pytestmark = pytest.mark.usefixtures("own_folder")

FICKLE = """
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Discrete

    class Fickle(gymnasium.Env):
        '''It gives the same array each time. From outside, its steps can be made to go wrong.'''

        action_space = Discrete(2)

        def __init__(self, states=0, copies=False):
            self.observation_space = Discrete(states) if states else Box(0, 1, (2,))
            self.states, self.copies, self.shown = states, copies, np.zeros(2, np.float32)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.time = 0
            return self.step(0)[0], {}

        def step(self, action):
            reward = float(action == (self.shown[0] > 0.5) and self.time > 0)
            self.shown[:], self.time = self.np_random.random(2), self.time + 1
            shown = self.shown.copy() if self.copies else self.shown
            usual = int(shown[0] * self.states) if self.states else shown, reward
            fault = getattr(gymnasium, "fault", None) if self.time == 3 else None
            return *(fault(*usual) if fault else usual), self.time == 6, False, {}
"""


def fickle(**arguments):
    name = write("fickle.py", FICKLE) + ":Fickle"
    return xcs.Learner(xcs.environment("gymnasium", id=name, arguments=arguments))


@pytest.mark.parametrize("options", [{"bins": 2}, {"bins": MOST_VALUES}, {"exact": True}])
def test_an_observation_is_encoded_as_the_same_row_of_a_table_is(options):
    parts = [Box(-1, 3, (2,)), MultiBinary(33), MultiDiscrete([MOST_VALUES, 1], start=[-7, 2])]
    env = xcs.spaces(Tuple(parts, seed=0), Discrete(2), **options)
    cuts = np.array(getattr(env.encoder.features[0], "cuts", [0.0]))
    reals = [*cuts, *np.nextafter(cuts, -9), -math.inf, math.inf, -1e300, 3.0, 3.5]
    space = Tuple(parts[1:], seed=0)
    rows = np.array([[one, -one, *np.concatenate(space.sample())] for one in reals])
    firsts = [low if kind == "category" else 0 for _, kind, low, _ in env.inputs]
    columns = [
        Column(feature.name, values, getattr(feature, "labels", None) or None)
        for feature, values in zip(env.encoder.features, (rows - firsts).T, strict=True)
    ]
    assert env.sensations(rows, 5).tolist() == env.encoder.sensations(columns, 5).tolist()


class Tensor:
    def __init__(self, numbers):
        self._numbers = numbers

    def __array__(self, dtype=None, copy=None):
        return np.array(self._numbers, dtype)


def test_a_loop_of_ones_own_may_hand_over_tensors():
    env = xcs.spaces(Tuple([Box(0, 1, (2,)), Discrete(3)]), Discrete(2))
    plain, tensors = env.sensations([([0.2, 0.7], 2), (Tensor([0.2, 0.7]), Tensor(2))], 3).tolist()
    assert plain == tensors


def test_no_digit_of_a_huge_number_of_states_is_lost():
    env = xcs.spaces(Discrete(2**62), Discrete(2))
    first, second = env.sensations([2**61, 2**61 + 1], 11).tolist()
    assert first != second


@pytest.mark.parametrize(
    ("states", "shown", "message"),
    [
        (0, np.array([0.5, np.nan]), r"x\[1\] is nan, which is outside its space"),
        (0, np.zeros(1), "has 1 numbers, and its space 2"),
        (0, np.zeros((2, 2)), "has 4 numbers, and its space 2"),
        (0, 0.5, "has 1 numbers, and its space 2"),
        (0, np.array(["0", "1"]), "holds numbers, not '0'"),
        (0, [0.5, None], "holds numbers, not None"),
        (0, [0.5, 10**400], "can't hold"),
        *((states, -1, "x is -1, which is outside") for states in (2, 5, 500)),
        *((states, states, f"x is {states}, which is outside") for states in (2, 5, 500)),
        *((states, "1", "holds numbers, not '1'") for states in (5, 500)),
    ],
)
def test_an_observation_that_goes_wrong_in_training_is_named(monkeypatch, states, shown, message):
    learner = fickle(states=states).train(2)
    monkeypatch.setattr("gymnasium.fault", lambda _, reward: (shown, reward), raising=False)
    with pytest.raises(ValueError, match=message):
        learner.train(1)
    with pytest.raises(ValueError, match=message):
        learner.evaluate()


@pytest.mark.parametrize(
    ("reward", "message"),
    [(math.nan, "the reward nan"), (-1e60, "the reward -1e"), ([1, 2], "must be one number")],
)
def test_so_is_a_reward(monkeypatch, reward, message):
    learner = fickle()
    monkeypatch.setattr("gymnasium.fault", lambda shown, _: (shown, reward), raising=False)
    with pytest.raises(ValueError, match=message):
        learner.train(1)


def test_an_environment_may_give_the_same_array_each_time():
    assert fickle().train(50).digest() == fickle(copies=True).train(50).digest()


def test_after_ctrl_c_in_the_environment_the_problem_begins_again(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    learner = fickle().train(3)
    monkeypatch.setattr("gymnasium.fault", interrupt, raising=False)
    with pytest.raises(KeyboardInterrupt):
        learner.train(1)
    monkeypatch.setattr("gymnasium.fault", None)
    assert (learner.problems, learner.steps) == (3, 17)
    assert copy.copy(learner).train(9).digest() == learner.train(9).digest()
    assert learner.steps == 17 + 9 * 5
