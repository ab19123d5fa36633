"""Problems that Python steps: compiled code pauses at each decision, and Python carries it out."""

import contextlib
import functools
import hashlib
import random
import weakref
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from xcs.encoding import packing
from xcs.encoding.shape import Shape
from xcs.kernel.compiler.direct import direct
from xcs.kernel.trial import loop
from xcs.kernel.trial.world import World
from xcs.simulation import masks
from xcs.simulation.masks import Mask

LARGEST_REWARD = 1e50
_NEVER = 2**62


class Simulator(Protocol):
    """One running copy of an environment."""

    def reset(self, seed: int, problem: int) -> None: ...
    def step(self, action: int) -> tuple[float, bool, bool]:
        """The reward, whether the problem has ended, and whether it is cut off."""

    def sense(self, sensation: packing.Words) -> Mask:
        """Write the observation, and say which actions are legal."""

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
                if not hasattr(reward, "__float__"):
                    raise TypeError(f"{self._env.name} gave the reward {reward!r}, not a number")
                self._state = state
                return float(reward), ended, False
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
        self.simulator, self._limit = env.simulator(), env.step_limit
        self._noise = random.Random() if env.action_noise else None
        # A simulator may hold a process or a licence, so it is closed even if nobody says so.
        self.close = weakref.finalize(self, self.simulator.close)
        self.total, self.steps = 0.0, 0
        self.mask: Mask = None

    def reset(self, key: str, problem: int) -> None:
        """Begin a problem, which depends on the key and its number alone."""
        seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4])
        if self._noise:
            self._noise.seed(seed)
        self.total, self.steps = 0.0, 0
        self.simulator.reset(seed, problem)
        self.mask = self.simulator.sense(self.sensation)

    def step(self, action: int) -> tuple[float, bool, bool]:
        if self._noise and self._noise.random() < self.env.action_noise:
            action = self._other_than(action, self._noise)
        reward, ended, cut = self.simulator.step(action)
        if not abs(reward) < LARGEST_REWARD:
            raise ValueError(f"{self.env.name} gave the reward {reward}")
        self.total += reward
        self.steps += 1
        if ended:  # nothing is decided in a terminal state, whose observation may be anything
            return reward, True, False
        self.mask = self.simulator.sense(self.sensation)
        return reward, False, cut or self.steps >= self._limit

    def _other_than(self, action: int, noise: random.Random) -> int:
        others = ((action + ahead) % self.env.n_actions for ahead in range(1, self.env.n_actions))
        legal = [one for one in others if self.mask is None or self.mask[one]] or [action]
        return legal[int(noise.random() * len(legal))]


class Steps:
    """The two halves of a step, for a trial that pauses between them.

    The next observation must be in the world's `sensations` when a reward is paid.
    """

    def __init__(self, trial: loop.TrialState, world: World) -> None:
        self._trial, self._world, self._run = trial, world, direct(loop.run)
        # These fields are used at every step, and a view is quicker than a struct's property.
        self._action = trial.views()["action"].data
        self._reward = world.views()["reward"].data.cast("B").cast("d")
        self._was_masked = True

    def decide(self, mask: Mask) -> int:
        if mask is not None or self._was_masked:
            agent = self._trial.agent
            masks.restrict(agent.matcher, mask, agent.settings)
            self._was_masked = mask is not None
        self._world.terminated, self._world.max_steps = False, _NEVER  # unless this step is last
        self._run(self._trial, _NEVER, 1)
        return self._action[0]

    def pay(self, reward: float, terminated: bool = False) -> None:
        if terminated:
            self._world.terminated = True
        self._reward[0] = reward
        self._run(self._trial, 0, 1)

    def pay_and_decide(self, reward: float, mask: Mask) -> int:
        if mask is not None or self._was_masked:  # The old mask must stay until the step is paid.
            self.pay(reward)
            return self.decide(mask)
        self._reward[0] = reward
        self._run(self._trial, 0, 2)
        return self._action[0]

    def cut_off(self, reward: float, mask: Mask) -> None:
        """The kernel never pays the step at its limit. So that is a further one, not carried out.

        The last real step then learns from its reward and the last observation's prediction.
        """
        self.pay(reward)
        paid = self._trial.reward
        self.decide(mask)
        self._trial.agent.steps -= 1
        self._world.max_steps = 0
        self.pay(0.0)
        self._trial.reward = paid


class Driver:
    """Runs a trial's problems."""

    def __init__(self, trial: loop.TrialState, env: Stepped) -> None:
        self._trial = trial
        self.player, self._steps = Player(env, trial.world.sensations[0]), Steps(trial, trial.world)
        trial.pauses = True

    def run(self, until_problem: int) -> None:
        trial, player, steps = self._trial, self.player, self._steps
        try:
            while trial.agent.population.problem < until_problem:
                reward, terminated, truncated = player.step(self.decide())
                while not (terminated or truncated):
                    action = steps.pay_and_decide(reward, player.mask)
                    reward, terminated, truncated = player.step(action)
                self._pay(reward, terminated, truncated)
        finally:  # A problem that was broken off begins again.
            trial.in_problem = trial.is_paused = False

    def decide(self) -> int:
        trial = self._trial
        if not trial.in_problem:
            problem = trial.agent.population.problem
            self.player.reset(f"{trial.world_key} {problem}", problem)
        return self._steps.decide(self.player.mask)

    def follow_through(self) -> None:
        self._pay(*self.player.step(self._trial.action))

    def _pay(self, reward: float, terminated: bool, truncated: bool) -> None:
        player = self.player
        if truncated or terminated:
            self._trial.world.score = float(player.env.score(player.total, player.steps))
        if truncated:
            self._steps.cut_off(reward, player.mask)
        else:
            self._steps.pay(reward, terminated)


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
