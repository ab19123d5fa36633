"""Making a Gymnasium environment from its id, its file or its import path."""

import contextlib
import hashlib
import importlib
import inspect
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcs import user_code
from xcs.encoding.packing import Words
from xcs.environments.gymnasium import observations, probing
from xcs.installation import extras
from xcs.settings.declare import SettingError
from xcs.user_code import Code, observing

if TYPE_CHECKING:
    from xcs.environments.gymnasium.sensor import Sensor

_MOST_KNOWN = 10_000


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

    def __init__(self, maker: str | Code, arguments: str, sensor: "Sensor") -> None:
        self.env, self._sensor = make(maker, arguments), sensor
        self._flatten = observations.flattener(self.env.observation_space)
        self._first = int(self.env.action_space.start)
        self._n_actions = int(self.env.action_space.n)
        self._known: dict[int, Words] = {}  # the sensation of each numbered state so far

    def reset(self, seed: int, problem: int) -> None:
        self._observation, self._info = self.env.reset(seed=seed)

    def step(self, action: int) -> tuple[float, bool, bool]:
        self._observation, reward, ended, cut, self._info = self.env.step(action + self._first)
        if type(reward) is not float and type(reward) is not int:
            reward = observations.reward_of(reward)
        return reward, ended, cut

    @property
    def numbers(self) -> list[float]:
        """Those of the observation at hand."""
        return self._flatten(self._observation)

    def sense(self, sensation: Words) -> Any:
        observation = self._observation
        is_numbered = type(observation) is int
        if is_numbered and observation in self._known:
            sensation[...] = self._known[observation]
        else:
            self._sensor.sense(self._flatten(observation), sensation)
            if is_numbered and len(self._known) < _MOST_KNOWN:
                self._known[observation] = sensation.copy()
        if self._info and observations.MASK in self._info:
            return observations.mask_of(self._info, self._n_actions)
        return None

    def close(self) -> None:
        self.env.close()


def inspected(maker: str | Code, arguments: str) -> dict[str, Any]:
    """What a learner must know of an environment, as plain data."""
    try:
        extras.require("gymnasium")
    except extras.MissingExtra as error:
        raise SettingError("id", str(error)) from None
    blamed = maker if isinstance(maker, Code) else Code(maker, "").trust(maker)
    with blamed.blamed("id"):
        env = make(maker, arguments)
    with contextlib.closing(env):
        with blamed.blamed("id"):
            spaces = env.observation_space, env.action_space
        shape = observations.shape_of(*spaces, "id")
        with blamed.blamed("id"):
            seen = probing.probed(env, shape["inputs"])
    is_imported = isinstance(maker, Code) and not maker.source
    return {
        "maker": maker,
        **shape,
        **seen,
        "own_max_steps": _own_max_steps(env),
        "module_hash": _module_hash(env) if is_imported else "",
    }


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
