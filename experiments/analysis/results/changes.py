"""Which settings someone must give to run a configuration again: those that aren't defaults.

Where the defaults can't be worked out, as without the data, every setting counts as changed.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import xcs
from experiments import settings
from experiments.analysis.results.groups import Group
from xcs import environments
from xcs.presets import PRESETS, resolve
from xcs.settings.declare import SettingError, declarations

_UNKNOWN = object()


def among(groups: Sequence[Group], problem: str) -> Iterator[str]:
    """The keys, for one algorithm. Those that the problem's name gives are left out."""
    problem = problem.partition(", ")[0]
    # Configurations of one kind have the same defaults, and a value for the same keys.
    kinds = {(g.problem, g.settings.get("env_defaults"), *g.settings): g for g in groups}
    for group in kinds.values():
        if environment(group) != problem and "env.id" not in group.settings:
            yield "env"
        yield from (key for key in _options(group) if group.settings[key] != problem)
        if group.settings.get("env_defaults") == "size":
            yield "env_defaults"
        changed = _differing(group, usual := _usual(group, {}))
        # Some defaults follow from other parameters.
        then = _usual(group, {k: v for k, v in changed.items() if not k.startswith("own")})
        yield from (f"algorithm.{key}" for key in changed | _differing(group, then or usual))


def preset(group: Group) -> str:
    """What its algorithm starts from. Where a user's file wasn't traced, any preset will do."""
    name = _base(group, "algorithm")
    return name if name in PRESETS else "xcs"


def environment(group: Group) -> str:
    """What to give as `env=`."""
    return _base(group, "env")


def _base(group: Group, section: str) -> str:
    return str(group.configuration.spec.get("bases", {}).get(section, group.settings.get(section)))


def _options(group: Group) -> Iterator[str]:
    """Only its code knows the defaults of a user's class, so all its own options count."""
    usual: dict[str, Any] = {key: one.default for key, one in declarations(xcs.Environment).items()}
    if not environments.names_file(name := environment(group)):
        with contextlib.suppress(SettingError):
            cls, values = environments.entry(name)
            usual = {key: one.default for key, one in declarations(cls).items()} | dict(values)
    usual["header"] = True
    for key, value in settings.section(group.settings, "env").items():
        if value != usual.get(key, _UNKNOWN):
            yield f"env.{key}"


def _usual(group: Group, overrides: Mapping[str, Any]) -> Mapping[str, Any]:
    if group.task:
        size_only = group.settings.get("env_defaults") == "size"
        with contextlib.suppress(SettingError):  # It may run only with its overrides.
            return vars(resolve(preset(group), group.task, overrides, size_only))
    return {}


def _differing(group: Group, usual: Mapping[str, Any]) -> dict[str, Any]:
    values = settings.section(group.settings, "algorithm").items()
    return {k: v for k, v in values if v != usual.get(k, None if k.startswith("own") else _UNKNOWN)}
