"""The environments, by name."""

import dataclasses
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from xcs import user_code
from xcs.environments import own_class, switching
from xcs.environments.base import Environment, Memory
from xcs.environments.boolean import Carry, Majority, Multiplexer, Parity
from xcs.environments.built_in import BuiltIn
from xcs.environments.class_data import ClassData
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.environments.gymnasium.spaces import Spaces
from xcs.environments.maze import Maze, MazeFile, RandomMaze
from xcs.environments.numeric_data import NumericData
from xcs.environments.own_function import OwnFunction
from xcs.environments.real_function import FORMULAS, KnownFunction, OwnRealFunction
from xcs.environments.real_multiplexer import RealMultiplexer
from xcs.environments.t_maze import TMaze
from xcs.mazes.published import PUBLISHED
from xcs.measures import Measures
from xcs.settings import declare
from xcs.settings.declare import SettingError

__all__ = ["CATALOGUE", "MEASURES", "Environment", "Memory", "environment", "from_dict"]

_FUNCTIONS = (Multiplexer, RealMultiplexer, Parity, Carry, Majority)
_REGRESSIONS = (NumericData, KnownFunction, OwnRealFunction)
_USERS = (ClassData, Gymnasium, OwnFunction, OwnRealFunction)
_CLASSES = (Maze, TMaze, *_FUNCTIONS, OwnFunction, ClassData, *_REGRESSIONS, Gymnasium)
_KINDS: dict[str, type[BuiltIn]] = {cls.kind: cls for cls in (*_CLASSES, Spaces, own_class.Stored)}
# The measures of all environments together. Other programs rely on their order in `xcslab table`,
# where one that several have comes with the last of them.
_PARTICULAR = (
    one for cls in (Environment, *_CLASSES[::-1]) for one in cls.measures.particular[::-1]
)
MEASURES = Measures(Environment.performance, *reversed(dict.fromkeys(_PARTICULAR)))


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


def environment(name: str, /, **options: Any) -> Environment:
    """An environment by its name, with its options.

    A name is one such as `mux11`, `parity5` or `maze7`, or `FILE.py:CLASS` for a subclass of yours.
    """
    cls, values = entry(name)
    declare.refuse_unknown(options, declare.declarations(cls), f"option of {name}")
    if not cls.definition and any(options.get(key) is not None for key in switching.KEYS):
        return _switching(name, options)
    if not cls.definition:
        return cls.create(**{**values, **options})
    options = {key: declare.declarations(cls)[key].checked(options[key]) for key in options}
    with cls.definition.blamed("env"):
        return own_class.checked(cls.create(**options))


def _switching(name: str, options: Mapping[str, Any]) -> Environment:
    """The second task has those of the first one's options that apply to it, unless they change."""
    own = {key: value for key, value in options.items() if key not in switching.KEYS}
    first, given = environment(name, **own), options.get("switch_to")
    changes = switching.changes(given)
    text = given if isinstance(given, str) else json.dumps(changes, default=str)
    try:
        cls, values = entry(name := changes.pop("env", name))
        kept = {k: v for k, v in own.items() if k in declare.declarations(cls) and k not in values}
        after = environment(name, **kept | changes)
    except SettingError as error:
        problem = error.problem if error.key == "env" else error
        raise SettingError("switch_to", str(problem)) from None
    assert isinstance(first, switching.Switchable)
    return dataclasses.replace(
        first, switch_at=options.get("switch_at"), switch_to=text, after=after
    )


def from_dict(data: Mapping[str, Any]) -> Environment:
    """The environment that gave this `to_dict()`."""
    values = {key: from_dict(data[key]) if key == "after" else data[key] for key in data}
    return _class_of(data).restored({key: values[key] for key in values if key != "kind"})


def measures_of(data: Mapping[str, Any]) -> Measures:
    """Its measures. For these, neither its data nor leave to run its code is needed."""
    return _class_of(data).measures_of(data)


def _class_of(data: Mapping[str, Any]) -> type[BuiltIn]:
    declare.refuse_unknown([data["kind"]], _KINDS, "kind of environment")
    return _KINDS[data["kind"]]


def names_file(name: object) -> bool:
    """Whether a name is meant as `FILE.py:CLASS`."""
    return isinstance(name, str) and (":" in name or name.endswith(".py"))


def is_gymnasium_id(name: object) -> bool:
    """Whether a name has the form of one, as `Taxi-v4` has."""
    return isinstance(name, str) and bool(re.fullmatch(r".+-v[0-9]+", name))


def entry(name: str) -> Entry:
    if isinstance(name, str) and name in CATALOGUE:
        return CATALOGUE[name]
    if names_file(name):
        return Entry(own_class.class_in(user_code.named("env", name)), {})
    for cls in _FUNCTIONS:
        if sized := re.fullmatch(cls.kind + "([0-9]{1,9})", str(name)):
            return Entry(cls, {"bits": int(sized[1])})
    if sized := re.fullmatch("tmaze([0-9]{1,9})", str(name)):
        return Entry(TMaze, {"length": int(sized[1])})
    raise SettingError("env", _why_unknown(name))


def _why_unknown(name: Any) -> str:
    if hasattr(name, "action_space"):
        known_as = getattr(getattr(name, "spec", None), "id", "FILE.py:CLASS")
        return (
            "takes no running Gymnasium environment, since a learner makes its own copies. Give it "
            f'xcs.environment("gymnasium", id="{known_as}"), or for a loop of your own '
            "xcs.spaces(env.observation_space, env.action_space)"
        )
    if is_gymnasium_id(name):
        return f'{name!r} is an id for Gymnasium, so give xcs.environment("gymnasium", id="{name}")'
    return f"{name!r} is no environment{declare.suggestion(str(name), CATALOGUE, cutoff=0)}"
