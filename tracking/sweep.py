"""What a sweep varied, worked out from its configurations, however many commands made them."""

import collections
import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tracking.records import Configuration


def swept_keys(configurations: Collection[Configuration], named: Iterable[str]) -> list[str]:
    """The keys that someone set and that vary, and any more that it takes to tell all apart.

    A key that only follows from another, as a population size follows from `env`, isn't swept.
    """
    everyone = [configuration.settings for configuration in configurations]
    keys = [key for key in dict.fromkeys(named) if _varies(key, everyone)]
    groups = _alike(keys, everyone)
    others = dict.fromkeys(key for group in groups for settings in group for key in settings)
    # Causes come first: an edited file changes `inputs`, and perhaps the defaults that follow it.
    for key in sorted(others, key=lambda key: (key != "version", key != "inputs", "." in key)):
        if any(_varies(key, group) for group in groups):
            keys.append(key)
            groups = _alike(keys, [settings for group in groups for settings in group])
    return keys


def labels(configurations: Collection[Configuration], swept: Iterable[str]) -> dict[str, str]:
    """A different name for each configuration, made of its overrides."""
    keys = list(swept) or ["algorithm", "env"]
    names = {
        each.id: " ".join(
            f"{key}={as_typed(each.settings[key])}" for key in keys if key in each.settings
        )
        for each in configurations
    }
    uses = collections.Counter(names.values())
    return {
        key: name if name and uses[name] == 1 else f"{name} ({key[:8]})".lstrip()
        for key, name in names.items()
    }


def as_typed(value: Any) -> str:
    """A value as one writes it in an override."""
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _varies(key: str, group: Iterable[Mapping[str, Any]]) -> bool:
    return len({repr(settings[key]) for settings in group if key in settings}) > 1


def _alike(keys: list[str], everyone: list[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    groups = collections.defaultdict(list)
    for settings in everyone:
        groups[repr([settings.get(key) for key in keys])].append(settings)
    return [group for group in groups.values() if len(group) > 1]
