"""Watching the frozen policy play its test episodes: what it sees and does, and how that looks."""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from xcs.environments.gymnasium import making
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.simulation import testing
from xcs.simulation.frozen import FrozenPolicy

_PICTURES = "rgb_array"


class Decisions(NamedTuple):
    """A row for each step, of one episode after another."""

    observations: NDArray[np.float64]
    registers: NDArray[np.int64]
    # Counted from 0, whatever the environment's first action is.
    actions: NDArray[np.int64]
    # The fittest matching rule that has that action, as `rules()` numbers it, or -1.
    rules: NDArray[np.int64]
    # How many steps of its episode came before.
    steps: NDArray[np.int64]
    is_masked: NDArray[np.bool_]


def decisions(policy: FrozenPolicy, env: Gymnasium, count: int) -> Decisions:
    with contextlib.closing(testing.moves(policy, env)) as moves:
        rows = (
            (
                cast("making.Instance", player.simulator).numbers,
                policy.matcher.register.bits,
                move,
                _fittest(policy, move),
                player.steps,
                player.mask is not None,
            )
            for player, move in moves
            if move is not None
        )
        observations, *others = zip(*itertools.islice(rows, count), strict=True)
    return Decisions(np.array(observations, float), *map(np.array, others))


def _fittest(policy: FrozenPolicy, move: int) -> int:
    matching = policy.matcher.match_set
    rules = policy.agent.population.rules.take(matching.slots[: matching.size])
    rules = rules[rules["action"] % policy.settings.n_external == move]
    return int(rules["generation"][rules["fitness"].argmax()]) if len(rules) else -1


class Frame(NamedTuple):
    """A picture, the rewards and the steps up to it, and for how many seconds it is shown."""

    pixels: Any
    total: float
    steps: int
    seconds: float


def frames(policy: FrozenPolicy, env: Gymnasium) -> Iterator[Frame]:
    """The first test episode, as the environment draws it."""
    from gymnasium.error import DependencyNotInstalled

    with contextlib.closing(testing.moves(policy, _rendering(env))) as moves:
        try:
            for player, move in moves:
                running = cast("making.Instance", player.simulator).env
                if np.ndim(pixels := running.render()) != 3:
                    raise ValueError(f"{env.name}.render() gives no picture, but {pixels!r:.40}.")
                seconds = 1 / (running.metadata.get("render_fps") or 10)
                yield Frame(pixels, player.total, player.steps, seconds)
                if move is None:
                    return
        except DependencyNotInstalled as error:
            raise ValueError(f"{env.name} can't be drawn here: {error}") from None


def _rendering(env: Gymnasium) -> Gymnasium:
    """The same task, made so that it draws pictures."""
    with contextlib.closing(making.make(env.maker, env.arguments)) as plain:
        if getattr(plain, "render_mode", None) == _PICTURES:
            return env
        if _PICTURES not in getattr(plain, "metadata", {}).get("render_modes", ()):
            raise ValueError(
                f'{env.name} draws no pictures: its metadata lack the render mode "{_PICTURES}".'
            )
    arguments = json.dumps(json.loads(env.arguments) | {"render_mode": _PICTURES})
    try:
        making.make(env.maker, arguments).close()
    except TypeError as error:
        raise ValueError(f"{env.name} must take the keyword render_mode: {error}") from None
    return dataclasses.replace(env, arguments=arguments)
