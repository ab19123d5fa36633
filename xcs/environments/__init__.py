"""The environments, by name."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from xcs.environments.base import Environment
from xcs.environments.boolean import Carry, Majority, Multiplexer, Parity
from xcs.environments.data_set import DataSet
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.environments.maze import Maze, MazeFile, RandomMaze
from xcs.environments.numeric_data import NumericData
from xcs.environments.own_function import OwnFunction
from xcs.environments.real_function import FORMULAS, KnownFunction, OwnRealFunction
from xcs.environments.real_multiplexer import RealMultiplexer
from xcs.environments.t_maze import TMaze
from xcs.mazes.published import PUBLISHED
from xcs.settings import declare
from xcs.settings.declare import SettingError

__all__ = ["CATALOGUE", "Environment", "environment", "from_dict"]

_FUNCTIONS = (Multiplexer, RealMultiplexer, Parity, Carry, Majority)
_USERS = (DataSet, Gymnasium, OwnFunction, OwnRealFunction)
_KINDS: dict[str, type[Environment]] = {
    cls.kind: cls for cls in (*_FUNCTIONS, *_USERS, Maze, TMaze, KnownFunction, NumericData)
}


class Entry(NamedTuple):
    """A named environment: its class, whose declarations are its options, and its own values."""

    cls: type[Environment]
    values: Mapping[str, Any]


CATALOGUE = {
    **{f"mux{bits}": Entry(Multiplexer, {"bits": bits}) for bits in (6, 11, 20, 37, 70, 135, 264)},
    **{f"rmux{bits}": Entry(RealMultiplexer, {"bits": bits}) for bits in (6, 11, 20)},
    **{cls.kind: Entry(cls, {}) for cls in _FUNCTIONS},
    **{name: Entry(Maze, {"rows": rows, "label": name}) for name, rows in PUBLISHED.items()},
    **{name: Entry(KnownFunction, {"formula": name}) for name in FORMULAS},
    "random_maze": Entry(RandomMaze, {}),
    "tmaze": Entry(TMaze, {}),
    **{cls.kind: Entry(cls, {}) for cls in (MazeFile, *_USERS)},
}


def environment(name: str, **options: Any) -> Environment:
    """An environment by its name, such as `mux11`, `parity5` or `maze7`, with its options."""
    cls, values = _entry(name)
    declare.refuse_unknown(options, declare.declarations(cls), f"option of {name}")
    return cls.create(**{**values, **options})


def from_dict(data: Mapping[str, Any]) -> Environment:
    """The environment that gave this `to_dict()`."""
    values = dict(data)
    kind = values.pop("kind")
    declare.refuse_unknown([kind], _KINDS, "kind of environment")
    return _KINDS[kind].restored(values)


def _entry(name: str) -> Entry:
    if isinstance(name, str) and name in CATALOGUE:
        return CATALOGUE[name]
    for cls in _FUNCTIONS:
        if sized := re.fullmatch(cls.kind + "([0-9]{1,9})", str(name)):
            return Entry(cls, {"bits": int(sized[1])})
    if sized := re.fullmatch("tmaze([0-9]{1,9})", str(name)):
        return Entry(TMaze, {"length": int(sized[1])})
    hint = declare.suggestion(str(name), CATALOGUE, cutoff=0)
    raise SettingError("env", f"{name!r} is no environment{hint}")
