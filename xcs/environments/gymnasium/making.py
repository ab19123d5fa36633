"""Making a Gymnasium environment from its id, its file or its import path."""

import contextlib
import hashlib
import importlib
import inspect
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from xcs import user_code
from xcs.data.features import Encoder
from xcs.encoding.packing import Words
from xcs.environments.gymnasium import spaces
from xcs.installation import extras
from xcs.settings.declare import SettingError
from xcs.user_code import Code, observing

# Random play shows how far payoffs range: in this many steps, under the usual discount.
_PROBE_STEPS = 2_000
_PROBE_DISCOUNT = 0.9


def maker_of(name: str) -> str | Code:
    """A module in the working folder counts as a file, so that its source goes with the trial."""
    module, colon, attribute = name.rpartition(":")
    if not colon:
        return name
    local = module if module.endswith(".py") else module.replace(".", "/") + ".py"
    if local == module or (attribute.isidentifier() and Path(local).is_file()):
        code: Code = user_code.named("id", f"{local}:{attribute}")
        return code
    return Code(name, "").trust(module)


def make(maker: str | Code, arguments: str) -> Any:
    gymnasium, keywords = extras.require("gymnasium"), json.loads(arguments)
    if isinstance(maker, str):
        name = f"xcs.gym:{maker}" if maker.startswith("xcslab/") else maker  # it registers them
        return gymnasium.make(name, **keywords | {"disable_env_checker": True})
    if maker.source:
        return maker.load("id")(**keywords)
    maker.require_trust("id")
    module, _, attribute = maker.name.rpartition(":")
    factory = getattr(importlib.import_module(module), attribute, None)
    observing.note_package(module)
    if callable(factory):
        return factory(**keywords)
    return gymnasium.make(attribute, **keywords)  # importing the module has registered it


class Instance:
    """One running copy, as a `Simulator`."""

    def __init__(
        self, maker: str | Code, arguments: str, inputs: Sequence[spaces.Input], encoder: Encoder
    ) -> None:
        self._env, self._inputs, self._encoder = make(maker, arguments), inputs, encoder
        self._space, self._first = self._env.observation_space, int(self._env.action_space.start)

    def reset(self, seed: int, problem: int) -> None:
        self._observation = self._env.reset(seed=seed)[0]

    def step(self, action: int) -> tuple[float, bool, bool]:
        self._observation, reward, ended, cut, _ = self._env.step(action + self._first)
        return reward, ended, cut

    def sense(self, sensation: Words) -> None:
        numbers = spaces.flattened(self._space, self._observation)
        self._encoder.sense(spaces.feature_values(self._inputs, numbers), sensation)

    def close(self) -> None:
        self._env.close()


def random_play(maker: str | Code, arguments: str, max_steps: int) -> Iterator[Any]:
    """Observations, without end."""
    with contextlib.closing(make(maker, arguments)) as env:
        env.action_space.seed(0)
        for episode in range(2**32):
            observation, _ = env.reset(seed=episode)
            for _ in range(max_steps):
                yield spaces.flattened(env.observation_space, observation)
                observation, _, ended, cut, _ = env.step(env.action_space.sample())
                if ended or cut:
                    break


def inspected(maker: str | Code, arguments: str) -> dict[str, Any]:
    """What a learner must know of an environment, as plain data."""
    try:
        discrete = extras.require("gymnasium").spaces.Discrete
    except extras.MissingExtra as error:
        raise SettingError("id", str(error)) from None
    blamed = maker if isinstance(maker, Code) else Code(maker, "").trust(maker)
    with blamed.blamed("id"):
        env = make(maker, arguments)
    with contextlib.closing(env):
        with blamed.blamed("id"):
            actions, observations = env.action_space, env.observation_space
        if not isinstance(actions, discrete):
            raise SettingError("id", f"{maker} acts in {actions}, and XCS needs Discrete actions")
        inputs = tuple(spaces.inputs_of(observations))
        with blamed.blamed("id"):
            seen_range, seen = _ranges_of_random_play(env, inputs)
    is_imported = isinstance(maker, Code) and not maker.source
    return {
        "maker": maker,
        "inputs": inputs,
        "actions": int(actions.n),
        "seen_range": seen_range,
        "seen": seen,
        "own_max_steps": _own_max_steps(env),
        "module_hash": _module_hash(env) if is_imported else "",
    }


def _ranges_of_random_play(env: Any, inputs: tuple[spaces.Input, ...]) -> tuple[float, Any]:
    """How far the payoffs range, and the least and the most of each input."""
    env.action_space.seed(0)
    steps, observed, is_over = [], [], True
    for number in range(_PROBE_STEPS):
        if is_over:
            observation, _ = env.reset(seed=number)
            spaces.feature_values(inputs, spaces.flattened(env.observation_space, observation))
        observed.append(spaces.flattened(env.observation_space, observation))
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        is_over = terminated or truncated
        steps.append((float(reward), is_over))
    payoffs = [0.0]
    for reward, is_over in reversed(steps):
        payoffs.append(reward if is_over else reward + _PROBE_DISCOUNT * payoffs[-1])
    if not all(map(math.isfinite, payoffs)):
        raise ValueError("a reward isn't finite")
    seen = tuple((min(values), max(values)) for values in zip(*observed, strict=False))
    return float(f"{max(payoffs) - min(payoffs):.2g}") or 1.0, seen


def _own_max_steps(env: Any) -> int | None:
    """The least limit of any of Gymnasium's `TimeLimit` wrappers around it."""
    limits = []
    while env is not None:
        limits.append(vars(env).get("_max_episode_steps"))
        env = vars(env).get("env")
    return min(filter(None, limits), default=None)


def _module_hash(env: Any) -> str:
    """So that trials run again once an installed environment has been edited."""
    try:
        source = inspect.getsource(inspect.getmodule(type(env.unwrapped)))  # type: ignore[arg-type]
    except (OSError, TypeError):
        return ""
    return hashlib.sha256(source.encode()).hexdigest()[:16]
