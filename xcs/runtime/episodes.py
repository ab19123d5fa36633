"""Learning in a Gymnasium environment: compiled code pauses at each step, and Python takes it."""

import contextlib
import hashlib
import math
import random
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np

from xcs.encoding import packing
from xcs.environments.gymnasium import making, spaces
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.kernel.agent import Agent
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.trial import loop, policy

TEST_EPISODES = 50


class Player:
    """One instance of the environment, which writes each observation to `sensation`."""

    def __init__(self, env: Gymnasium, sensation: packing.Words) -> None:
        self.env, self.sensation = env, sensation
        self._instance = making.make(env.maker, env.arguments)
        self._space = self._instance.observation_space
        self._first_action = int(self._instance.action_space.start)
        self._noise = random.Random()
        self.total = 0.0
        self.steps = 0

    def reset(self, key: int | str, problem: int) -> None:
        """Begin a problem, which depends on the key and its number alone."""
        seed = int.from_bytes(hashlib.sha256(f"{key} {problem}".encode()).digest()[:4])
        if self.env.action_noise:
            self._noise.seed(seed)
        self.total, self.steps = 0.0, 0
        self._sense(self._instance.reset(seed=seed)[0])

    def step(self, action: int) -> tuple[float, bool, bool]:
        env = self.env
        if env.action_noise and self._noise.random() < env.action_noise:
            action = (action + 1 + int(self._noise.random() * (env.actions - 1))) % env.actions
        observation, reward, ended, cut, _ = self._instance.step(action + self._first_action)
        if not (math.isfinite(reward) and abs(reward) < 1e50):
            raise ValueError(f"{env.name} gave the reward {reward}")
        self.total += float(reward)
        self.steps += 1
        if not ended:  # nothing is decided in a terminal state, whose observation may be anything
            self._sense(observation)
        return float(reward), bool(ended), not ended and bool(cut or self.steps >= env.max_steps)

    def close(self) -> None:
        self._instance.close()

    def _sense(self, observation: Any) -> None:
        numbers = spaces.flattened(self._space, observation)
        self.env.encoder.sense(spaces.feature_values(self.env.inputs, numbers), self.sensation)


class Driver:
    """Runs a trial's problems."""

    def __init__(self, trial: loop.TrialState, env: Gymnasium) -> None:
        self._trial = trial
        self._player = Player(env, trial.world.sensations[0])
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
            self._player.reset(trial.world_key, problem)
        loop.run(trial, problem + 1, 1)

    def follow_through(self) -> None:
        trial, world = self._trial, self._trial.world
        world.reward, world.terminated, truncated = self._player.step(trial.action)
        world.max_steps = self._player.steps + (not truncated)
        world.score = self._player.total
        loop.run(trial, 0, 1)


def evaluate(agent: Agent, matcher: Matcher, env: Gymnasium) -> dict[str, float]:
    """The greedy policy in a fixed set of episodes. Where no rule matches, it takes action 0."""
    settings, totals, lengths = agent.settings, [], []
    places = packing.places(env.encoder.n_bits, env.n_bits, settings.n_words)
    bits = np.random.PCG64(0)
    with contextlib.closing(Player(env, np.zeros(settings.n_words, np.int64))) as player:
        for episode in range(TEST_EPISODES):
            player.reset("test", episode)
            is_over = False
            while not is_over:
                sensation = packing.with_random_bits(player.sensation, places, bits)
                action = policy.greedy_step(
                    agent.population, matcher, sensation, player.steps == 0, settings
                )
                is_over = any(player.step(action)[1:])
            totals.append(player.total)
            lengths.append(player.steps)
    return {"policy_return": statistics.fmean(totals), "policy_length": statistics.fmean(lengths)}


def sensations(env: Gymnasium, observations: Any, n_words: int) -> packing.Words:
    """Encodes observations that a user gives, each as a row of numbers."""
    words = np.zeros((len(observations), n_words), np.int64)
    for observation, sensation in zip(observations, words, strict=True):
        values = spaces.feature_values(env.inputs, np.ravel(observation).tolist())
        env.encoder.sense(values, sensation)
    return words


def random_play(env: Gymnasium) -> Iterator[Any]:
    """Observations, without end."""
    with contextlib.closing(making.make(env.maker, env.arguments)) as instance:
        instance.action_space.seed(0)
        for episode in range(2**32):
            observation, _ = instance.reset(seed=episode)
            for _ in range(env.max_steps):
                yield spaces.flattened(instance.observation_space, observation)
                observation, _, ended, cut, _ = instance.step(instance.action_space.sample())
                if ended or cut:
                    break
