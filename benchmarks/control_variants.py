"""Gymnasium's tasks in disguise, for `control.py`. No default was tuned on them."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers


def disguised(task: str, order: list[int], units: list[float], pay: float) -> gymnasium.Env:
    """Its inputs have another order, other units and no bounds. Its actions are reversed."""
    env = gymnasium.make(task)
    box = spaces.Box(-np.inf, np.inf, (len(order),), np.float64)
    env = wrappers.TransformObservation(env, lambda seen: seen[order] * np.array(units), box)
    last = env.action_space.n - 1
    env = wrappers.TransformAction(env, lambda action: last - action, env.action_space)
    return wrappers.TransformReward(env, lambda reward: reward * pay)


def renumbered(task: str, pay: float, **arguments: Any) -> gymnasium.Env:
    """Its states have other numbers."""
    env = gymnasium.make(task, **arguments)
    numbers = np.random.default_rng(0).permutation(env.observation_space.n)
    env = wrappers.TransformObservation(env, lambda state: numbers[state], env.observation_space)
    return wrappers.TransformReward(env, lambda reward: reward * pay)


def pendulum() -> gymnasium.Env:
    """Pendulum-v1 with three torques."""
    torques = np.float32([[-2], [0], [2]])
    env = gymnasium.make("Pendulum-v1")
    return wrappers.TransformAction(env, torques.__getitem__, spaces.Discrete(3))


def paid_at_the_top() -> gymnasium.Env:
    """MountainCar, where a step costs nothing and only arriving pays 1."""

    class Paid(gymnasium.Wrapper):
        def step(self, action: int) -> tuple[Any, ...]:
            seen, _, arrived, *rest = self.env.step(action)
            return seen, float(arrived), arrived, *rest

    return Paid(gymnasium.make("MountainCar-v0"))
