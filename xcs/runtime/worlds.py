"""The compiled form of each kind of environment."""

import functools
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np

from xcs.data.table import Column
from xcs.encoding import packing
from xcs.environments.base import REWARD, Environment
from xcs.environments.boolean import BooleanFunction, Multiplexer
from xcs.environments.data_set import DataSet
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.environments.maze import Maze
from xcs.environments.own_function import OwnFunction
from xcs.environments.real_multiplexer import RealMultiplexer
from xcs.environments.regression import Regression
from xcs.environments.t_maze import CUES, TMaze
from xcs.kernel.compiler.structs import zeros
from xcs.kernel.rng import Rng
from xcs.kernel.trial.world import World


@functools.singledispatch
def world_of(env: Environment, n_words: int) -> World:
    """An environment's compiled form, with inputs of this many words."""
    raise TypeError(f"A learner can't run in a {type(env).__name__}")


@world_of.register
def _boolean(env: BooleanFunction, n_words: int) -> World:
    return new_world(
        env,
        n_words,
        kind=env.kind,
        bits=env.address_bits if isinstance(env, Multiplexer) else env.bits,
        places=_places(env),
        layered=isinstance(env, Multiplexer) and env.payoff == "layered",
        optimal_conditions=_optimal_conditions(env, n_words),
    )


@world_of.register
def _real_multiplexer(env: RealMultiplexer, n_words: int) -> World:
    return new_world(
        env, n_words, kind="rmux", bits=env.address_bits, places=_places(env), random_reals=env.bits
    )


@world_of.register
def _maze(env: Maze, n_words: int) -> World:
    grid = env.grid
    bits = packing.symbols_of(grid.sensations, grid.n_bits)
    return new_world(
        env,
        n_words,
        fixed_bits=grid.n_bits,
        kind="maze",
        sensations=packing.sensation_words(bits, n_words),
        outcomes=np.array(grid.moves, np.int64),
        bits=grid.n_bits,
        max_steps=env.max_steps,
    )


@world_of.register
def _t_maze(env: TMaze, n_words: int) -> World:
    sensations, outcomes, rewards = zip(*env.states(), strict=True)
    n_bits = len(sensations[0])
    return new_world(
        env,
        n_words,
        fixed_bits=n_bits,
        kind="tmaze",
        sensations=packing.sensation_words(packing.symbols_of(sensations, n_bits), n_words),
        shares=_shares((1.0,) * len(CUES)),
        outcomes=np.array(outcomes, np.int64),
        move_rewards=np.array(rewards),
        max_steps=env.step_limit,
    )


@world_of.register
def _own_function(env: OwnFunction, n_words: int) -> World:
    from xcs.plugins import compiling

    is_trusted = env.code.is_trusted  # a learner that is only looked at needs no answers
    return new_world(
        env,
        n_words,
        kind="examples",
        outcomes=zeros((1, 1)),
        own_answer=compiling.address("own_answer", env.code, "function") if is_trusted else 0,
        own_bits=zeros(env.bits),
        places=_places(env),
    )


@world_of.register
def _examples(env: DataSet, n_words: int) -> World:
    return new_world(
        env,
        n_words,
        fixed_bits=env.encoder.n_bits,
        kind="examples",
        sensations=env.encoder.sensations(env.training_inputs(), n_words),
        outcomes=env.table.answers[~env.held_out, None],
        shares=_shares(env.weights),
    )


@world_of.register
def _regression(env: Regression, n_words: int) -> World:
    assert env.encoder
    if env.code and not env.code.is_trusted:  # A learner that is only looked at needs no examples.
        return new_world(env, n_words, kind="regression", targets=zeros(1, float))
    inputs, targets = env.examples(test=False)
    return new_world(
        env,
        n_words,
        fixed_bits=env.encoder.n_bits,
        kind="regression",
        sensations=env.encoder.sensations(inputs, n_words),
        targets=targets,
        shares=_shares(getattr(env, "weights", ())),
    )


@world_of.register
def _python(env: Gymnasium, n_words: int) -> World:
    # Python adds the action noise itself, as it carries the action out.
    return new_world(env, n_words, env.encoder.n_bits, kind="python", action_noise=0.0)


def new_world(env: Environment, n_words: int, fixed_bits: int = 0, **particular: Any) -> World:
    """A world whose input begins with `fixed_bits` from its state, and goes on with random ones."""
    common = {
        "random_bits": packing.places(fixed_bits, env.n_bits, n_words),
        "sensations": zeros((1, n_words)),
        "shares": zeros(0, float),
        "targets": zeros(0, float),
        "outcomes": zeros((0, 0)),
        "optimal_conditions": zeros((0, n_words)),
        "own_bits": zeros(0),
        "places": zeros(0),
        "move_rewards": zeros((0, 0), float),
        "n_actions": env.n_actions,
        "reward": REWARD,
        "action_noise": env.action_noise,
        "reward_deviation": env.reward_noise * env.payoff_range,
        "rng": Rng(),
        "sensation": zeros(n_words),
    }
    return World(**common | particular)


def world_to_test_in(env: Environment, n_words: int) -> World:
    """A world that a thread's learners share. They can, since each test problem resets it."""
    return _shared_world(env, n_words, threading.get_ident())


@functools.lru_cache(maxsize=1)
def _shared_world(env: Environment, n_words: int, thread: int) -> World:
    return world_of(env, n_words)


def test_sensations(env: Environment, inputs: Iterable[Column], n_words: int) -> packing.Words:
    """Rows that are kept for testing. Their irrelevant bits are the same each time."""
    assert env.encoder
    return packing.with_random_bits(
        env.encoder.sensations(inputs, n_words),
        packing.places(env.encoder.n_bits, env.n_bits, n_words),
        np.random.PCG64(0),
    )


def _places(env: BooleanFunction) -> Any:
    return np.array([] if env.shuffle is None else env.places, np.int64)


def _shares(weights: tuple[float, ...]) -> Any:
    return np.cumsum(weights, dtype=float) / (sum(weights) or 1)


@functools.lru_cache(maxsize=16)
def _optimal_conditions(env: BooleanFunction, n_words: int) -> packing.Words:
    return packing.condition_words(env.optimal_conditions(), n_words)
