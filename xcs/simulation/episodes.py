"""Problems that Python steps: compiled code pauses at each decision, and Python carries it out."""

import contextlib
import functools
import hashlib
import math
import random
import statistics
import weakref
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from xcs.encoding import packing
from xcs.encoding.shape import Shape
from xcs.kernel.trial import loop
from xcs.simulation.frozen import FrozenPolicy


class Simulator(Protocol):
    """One running copy of an environment."""

    def reset(self, seed: int, problem: int) -> None: ...
    def step(self, action: int) -> tuple[float, bool, bool]:
        """The reward, whether the problem has ended, and whether it is cut off."""

    def sense(self, sensation: packing.Words) -> None: ...
    def close(self) -> None: ...


class Stepped(Shape, Protocol):
    """What is needed of the environment."""

    @property
    def name(self) -> str: ...
    @property
    def action_noise(self) -> float: ...
    @property
    def sensed_bits(self) -> int: ...
    @property
    def step_limit(self) -> int: ...
    def simulator(self) -> Simulator: ...
    def score(self, total: float, steps: int) -> float: ...


class Stateless:
    """The simulator of an environment that has `start`, `sense` and `move`. It keeps the state."""

    def __init__(self, env: Any) -> None:
        self._env, self._random = env, random.Random()

    def reset(self, seed: int, problem: int) -> None:
        self._random.seed(f"problem {seed}")  # apart from the noise on actions
        self._state = self._env.start(problem, self._random)

    def step(self, action: int) -> tuple[float, bool, bool]:
        match self._env.move(self._state, action, self._random):
            case (state, reward, ended):
                self._state = state
                return reward, ended, False
        raise TypeError(f"{self._env.name}.move must give three values: state, reward and ended")

    def sense(self, sensation: packing.Words) -> None:
        bits = self._env.sense(self._state, self._random)
        key = bits if isinstance(bits, str) else tuple(bits)
        sensation[:] = _words(key, self._env.sensed_bits, len(sensation), self._env.name)

    def close(self) -> None:
        pass


@functools.lru_cache(maxsize=4096)
def _words(bits: object, n_bits: int, n_words: int, name: str) -> Any:
    checked = packing.checked_bits([bits], n_bits, f"What {name}.sense gives")
    return packing.sensation_words(checked, n_words)[0]


class Player:
    """Plays problems in a simulator, and writes each observation to `sensation`."""

    def __init__(self, env: Stepped, sensation: packing.Words) -> None:
        self.env, self.sensation = env, sensation
        self._simulator, self._noise, self._limit = env.simulator(), random.Random(), env.step_limit
        # A simulator may hold a process or a licence, so it is closed even if nobody says so.
        self.close = weakref.finalize(self, self._simulator.close)
        self.total, self.steps = 0.0, 0

    def reset(self, key: str, problem: int) -> None:
        """Begin a problem, which depends on the key and its number alone."""
        seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4])
        if self.env.action_noise:
            self._noise.seed(seed)
        self.total, self.steps = 0.0, 0
        self._simulator.reset(seed, problem)
        self._simulator.sense(self.sensation)

    def step(self, action: int) -> tuple[float, bool, bool]:
        env = self.env
        if env.action_noise and self._noise.random() < env.action_noise:
            action = (action + 1 + int(self._noise.random() * (env.n_actions - 1))) % env.n_actions
        reward, ended, cut = self._simulator.step(action)
        if not (math.isfinite(reward) and abs(reward) < 1e50):
            raise ValueError(f"{env.name} gave the reward {reward}")
        self.total += float(reward)
        self.steps += 1
        if not ended:  # nothing is decided in a terminal state, whose observation may be anything
            self._simulator.sense(self.sensation)
        return float(reward), bool(ended), not ended and bool(cut or self.steps >= self._limit)


class Driver:
    """Runs a trial's problems."""

    def __init__(self, trial: loop.TrialState, env: Stepped) -> None:
        self._trial = trial
        self.player = Player(env, trial.world.sensations[0])
        trial.pauses = True

    def run(self, until_problem: int) -> None:
        trial = self._trial
        try:
            while trial.agent.population.problem < until_problem:
                self.decide()
                self.follow_through()
        finally:  # A problem that was broken off begins again.
            trial.in_problem = trial.is_paused = False

    def decide(self) -> None:
        trial, problem = self._trial, self._trial.agent.population.problem
        if not trial.in_problem:
            self.player.reset(f"{trial.world_key} {problem}", problem)
        loop.run(trial, problem + 1, 1)

    def follow_through(self) -> None:
        trial, world, player = self._trial, self._trial.world, self.player
        world.reward, world.terminated, truncated = player.step(trial.action)
        world.max_steps = player.steps + (not truncated)
        if truncated or world.terminated:
            world.score = float(player.env.score(player.total, player.steps))
        loop.run(trial, 0, 1)


def test(policy: FrozenPolicy, env: Stepped, key: str, count: int) -> tuple[float, float]:
    """The mean score and length of the problems of this key, in the environment as it now is."""
    n_words, scores, lengths = policy.settings.n_words, [], []
    places, bits = packing.places(env.sensed_bits, env.n_bits, n_words), np.random.PCG64(0)
    with contextlib.closing(Player(env, np.zeros(n_words, np.int64))) as player:
        for episode in range(count):
            player.reset(f"{key} {episode}", max(policy.problems - 1, 0))
            is_over = False
            while not is_over:
                sensation = packing.with_random_bits(player.sensation, places, bits)
                is_over = any(player.step(policy.step(sensation, player.steps == 0))[1:])
            scores.append(env.score(player.total, player.steps))
            lengths.append(player.steps)
    return statistics.fmean(scores), statistics.fmean(lengths)


def random_play(env: Stepped, problem: int) -> Iterator[str]:
    """Inputs of bits, without end."""
    n_words, chooser, bits = packing.words_for(env.n_bits), random.Random(0), np.random.PCG64(0)
    places = packing.places(env.sensed_bits, env.n_bits, n_words)
    with contextlib.closing(Player(env, np.zeros(n_words, np.int64))) as player:
        for episode in range(2**32):
            player.reset(f"random {episode}", problem)
            is_over = False
            while not is_over:
                sensation = packing.with_random_bits(player.sensation, places, bits)
                yield from packing.sensation_texts(sensation[None], env.n_bits)
                is_over = any(player.step(chooser.randrange(env.n_actions))[1:])
