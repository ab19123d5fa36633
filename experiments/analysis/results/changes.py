"""Which settings someone must give to run a configuration again: those that aren't defaults."""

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


class Changes:
    """`presets` has the preset from which each algorithm starts, once `among` has met it.

    No trial records what a user's file started from, so that is the preset nearest to it. Where the
    defaults can't be worked out, as without the data, every setting counts as changed.
    """

    def __init__(self) -> None:
        self.presets: dict[str, str] = {name: name for name in PRESETS}

    def among(self, groups: Sequence[Group], problem: str) -> Iterator[str]:
        """The keys, for one algorithm. Those that the problem's name gives are left out."""
        problem = problem.partition(", ")[0]
        kinds = {(group.problem, group.settings.get("env_defaults")): group for group in groups}
        for group in kinds.values():
            if environment(group) != problem:
                yield "env"
            yield from (key for key in _options(group) if group.settings[key] != problem)
            if group.settings.get("env_defaults") == "size":
                yield "env_defaults"
            if (name := str(group.settings.get("algorithm"))) not in self.presets:
                sizes = {one: len(_differing(group, _usual(group, one, {}))) for one in PRESETS}
                self.presets[name] = min(PRESETS, key=lambda one: (sizes[one], len(one)))
            usual = _usual(group, self.presets[name], {})
            if name not in PRESETS:  # Its file may set what the nearest preset happens to have.
                yield from (f"algorithm.{k}" for k in _differing(group, _usual(group, "xcs", {})))
            # Another configuration may use parameters that have no effect on this one.
            further = {k for one in groups for k in one.settings.keys() - group.settings.keys()}
            for one in [group, *(g for g in groups if not further.isdisjoint(g.settings))]:
                yield from (f"algorithm.{key}" for key in _differing(one, usual))
            # Some defaults follow from other parameters.
            given = {k: v for k, v in _differing(group, usual).items() if not k.startswith("own")}
            then = _usual(group, self.presets[name], given) or usual
            yield from (f"algorithm.{key}" for key in _differing(group, then))


def environment(group: Group) -> str:
    """What to give as `env=`. A user's YAML file stands for the environment that it names."""
    name, stored = str(group.settings.get("env")), group.configuration.spec["environment"]
    if "definition" in stored:
        return name if environments.names_file(name) else stored["definition"]["name"]
    if _entry(name):
        return name
    options = settings.section(group.settings, "env").keys()
    fitting = {
        known: cls.kind != stored["kind"]
        for known, (cls, values) in environments.CATALOGUE.items()
        if options <= declarations(cls).keys()
        and options.isdisjoint(values)
        and all(stored.get(key) == values[key] for key in values.keys() - {"rows"})
    }
    return min(fitting, key=fitting.__getitem__, default=name)


def _entry(name: str) -> environments.Entry | None:
    """That of a built-in environment. No user's file is read."""
    with contextlib.suppress(SettingError):
        return None if environments.names_file(name) else environments.entry(name)
    return None


def _options(group: Group) -> Iterator[str]:
    """Only its code knows the defaults of a user's class, so all its own options count."""
    cls, values = _entry(environment(group)) or environments.Entry(xcs.Environment, {})
    usual = {key: one.default for key, one in declarations(cls).items()}
    usual |= {**values, "header": True}
    for key, value in settings.section(group.settings, "env").items():
        if value != usual.get(key, _UNKNOWN):
            yield f"env.{key}"


def _usual(group: Group, preset: str, overrides: Mapping[str, Any]) -> Mapping[str, Any]:
    if group.environment:
        size_only = group.settings.get("env_defaults") == "size"
        with contextlib.suppress(SettingError):  # It may run only with its overrides.
            return vars(resolve(preset, group.environment, overrides, size_only))
    return {}


def _differing(group: Group, usual: Mapping[str, Any]) -> dict[str, Any]:
    values = settings.section(group.settings, "algorithm").items()
    return {k: v for k, v in values if v != usual.get(k, None if k.startswith("own") else _UNKNOWN)}
