"""Small Gymnasium tasks that need memory: `env.id=benchmarks/memory_environments.py:Tiger`.

Each has its `optimum`, the highest mean return in episodes that are cut off after so many steps.
"""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete


class Task(gymnasium.Env[Any, Any]):
    """An observation is a few whole numbers, each under its size."""

    def __init__(self, sizes: list[int], n_actions: int) -> None:
        self.sizes = sizes
        self.observation_space, self.action_space = MultiDiscrete(sizes), Discrete(n_actions)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        self.steps = 0
        self.begin()
        return np.array(self.shown()), {}

    def step(self, action: Any) -> Any:
        self.steps += 1
        reward, has_ended = self.move(int(action))
        return np.array(self.shown()), float(reward), has_ended, False, {}

    def draw(self, count: int) -> int:
        return int(self.np_random.integers(count))

    def begin(self) -> None:
        pass

    def shown(self) -> list[int]:
        return [0]

    def move(self, action: int) -> tuple[float, bool]:
        raise NotImplementedError

    def optimum(self, max_steps: int) -> float:
        return 1.0


class RepeatPrevious(Task):
    """Ten times, name the random symbol that was shown `back` steps ago. At first that is 0."""

    def __init__(self, symbols: int = 2, back: int = 1) -> None:
        super().__init__([symbols], symbols)
        self.back = back

    def begin(self) -> None:
        self.symbols = [0] * self.back + [self.draw(self.sizes[0])]

    def shown(self) -> list[int]:
        return self.symbols[-1:]

    def move(self, action: int) -> tuple[float, bool]:
        self.symbols.append(self.draw(self.sizes[0]))
        return action == self.symbols.pop(0), self.steps == 10

    def optimum(self, max_steps: int) -> float:
        return 10.0


class Wait(Task):
    """Nothing ever changes. Pressing ends the episode, and pays only at step number `due`."""

    def __init__(self, due: int = 3) -> None:
        super().__init__([2], 2)
        self.due = due

    def move(self, action: int) -> tuple[float, bool]:
        presses = action == 1
        return presses and self.steps == self.due, presses or self.steps == self.due + 2


class HeavenHell(Task):
    """A corridor's right end has two doors, worth 1 and −1. A sign at its left end says which."""

    def __init__(self, cells: int = 5) -> None:
        super().__init__([cells, 3], 4)
        self.end = cells - 1

    def begin(self) -> None:
        self.heaven, self.cell = self.draw(2), self.end // 2

    def shown(self) -> list[int]:
        return [self.cell, 2 if self.cell else self.heaven]

    def move(self, action: int) -> tuple[float, bool]:
        if action < 2:
            self.cell = min(max(self.cell + (1 if action else -1), 0), self.end)
        elif self.cell == self.end:
            return 1 if action - 2 == self.heaven else -1, True
        return 0, False


class LoadUnload(Task):
    """Carry load after load from a corridor's right end to its left. Only the ends look special."""

    def __init__(self, cells: int = 5) -> None:
        super().__init__([3], 2)
        self.end = cells - 1

    def begin(self) -> None:
        self.cell, self.is_loaded = 0, False

    def shown(self) -> list[int]:
        return [(self.cell > 0) + (self.cell == self.end)]

    def move(self, action: int) -> tuple[float, bool]:
        self.cell = min(max(self.cell + (1 if action else -1), 0), self.end)
        delivers = self.is_loaded and self.cell == 0
        self.is_loaded = self.cell == self.end or (self.is_loaded and not delivers)
        return delivers, False

    def optimum(self, max_steps: int) -> float:
        return max_steps // (2 * self.end)


class Tiger(Task):
    """One door is worth 10, and the tiger's −100. Listening costs 1, and is only mostly right."""

    def __init__(self, accuracy: float = 0.85) -> None:
        super().__init__([3], 3)
        self.accuracy = accuracy

    def begin(self) -> None:
        self.tiger, self.heard = self.draw(2), 2

    def shown(self) -> list[int]:
        return [self.heard]

    def move(self, action: int) -> tuple[float, bool]:
        if action < 2:
            return -100 if action == self.tiger else 10, True
        self.heard = self.tiger if self.np_random.random() < self.accuracy else 1 - self.tiger
        return -1, False

    def optimum(self, max_steps: int) -> float:
        """It listens until one side leads by some number, which is the gambler's ruin."""
        return max(map(self._worth, range(1, 20)))

    def _worth(self, lead: int) -> float:
        right = 1 / (1 + (1 / self.accuracy - 1) ** lead)
        return 110 * right - 100 - lead * (2 * right - 1) / (2 * self.accuracy - 1)


TASKS = {one.__name__: one for one in Task.__subclasses__()}


class Disguised(gymnasium.Env[Any, Any]):
    """A task with its rewards times `scale`, its actions in reverse, and other observations.

    They are one `number` for all the inputs, in a shuffled order, or else `reals`: the inputs in
    reverse and in other units, after one that is only noise.
    """

    def __init__(self, task: str, coding: str, scale: float, **arguments: Any) -> None:
        self.task, self.coding, self.scale = TASKS[task](**arguments), coding, scale
        self.action_space, sizes = self.task.action_space, self.task.sizes
        self.numbers = np.random.default_rng(1).permutation(math.prod(sizes)).reshape(sizes)
        reals = Box(-40, 12.5 * np.array([8, *sizes[::-1]], np.float32) - 40)
        self.observation_space = {"number": Discrete(self.numbers.size), "reals": reals}[coding]

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        return self._coded(self.task.reset(seed=seed)[0]), {}

    def step(self, action: Any) -> Any:
        inputs, reward, *rest = self.task.step(self.action_space.n - 1 - action)
        return self._coded(inputs), reward * self.scale, *rest

    def _coded(self, inputs: Any) -> Any:
        if self.coding == "number":
            return int(self.numbers[tuple(inputs)])
        return 12.5 * np.array([8 * self.task.np_random.random(), *inputs[::-1]], np.float32) - 40

    def optimum(self, max_steps: int) -> float:
        return self.scale * self.task.optimum(max_steps)
