"""Which keys a sweep varied apart from the rest. Only those have an effect that can be shown."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import NAMES, shown
from experiments.analysis.results.loading import Results

_UNUSED = "not used"
_MOST_LEVELS = 10
_BINS = 5


class Design:
    """`keys` were varied on their own. `along` lists, for each, those that always changed with it.

    What an algorithm's file or a variant sets is part of its name, and so is none of the keys.
    """

    def __init__(self, results: Results) -> None:
        self.groups, self._results = results.groups, results
        self._levels = {key: {g: level(g, key) for g in self.groups} for key in results.swept}
        self._twins: dict[str, list[Group]] = {}
        names = [name for name in NAMES if name in results.swept]
        self._apart_from = {
            key: names[: names.index(key)] if key in names else names for key in results.swept
        }
        leaders: dict[frozenset[frozenset[Group]], str] = {}
        self.along: dict[str, list[str]] = {}
        for key, others in self._apart_from.items():
            if self._varying(key, others):
                split = frozenset(map(frozenset, self.bins(key).values()))
                leader = leaders.setdefault(split, key)
                self.along[leader] = [] if leader == key else [*self.along[leader], key]
        self.keys = list(self.along)

    @property
    def has_parameters(self) -> bool:
        return any(key not in NAMES for key in self.keys)

    def title(self, key: str, short: bool = False) -> str:
        """A key's name, and those of the keys that changed with it."""
        first, *others = (
            self._results.short_key(k) if short else k for k in (key, *self.along[key])
        )
        return f"{first} (with {', '.join(others)})" if others else first

    def shown(self, value: Any) -> str:
        """A value for an axis or a legend, under any name that the user gave it."""
        return self._results.renamings.get(shown(value), shown(value))

    def part(self, key: str, value: Any) -> str:
        """A key with one value, as in a label."""
        if key in NAMES:
            return self.shown(value)
        text = f"{self._results.short_key(key)}={shown(value)}"
        renamings = self._results.renamings
        return renamings.get(f"{key}={shown(value)}", renamings.get(text, text))

    def levels(self, key: str) -> list[Any]:
        """A key's values: the numbers in order, and then the texts."""
        found = dict.fromkeys(self._levels[key].values())
        texts = [one for one in found if isinstance(one, str)]
        return sorted(one for one in found if not isinstance(one, str)) + texts

    def bins(self, key: str, groups: Sequence[Group] | None = None) -> dict[str, list[Group]]:
        """The configurations at each value of a key, or in each range if the values are many."""
        levels = self.levels(key)
        numbers = [one for one in levels if not isinstance(one, str)]
        names = {one: self.shown(one) for one in levels}
        if len(numbers) > _MOST_LEVELS:
            for part in np.array_split(np.array(numbers, dtype=object), _BINS):
                names |= dict.fromkeys(part, f"{shown(part[0])} to {shown(part[-1])}")
        found: dict[str, list[Group]] = {name: [] for name in names.values()}
        for group in groups or self.groups:
            found[names[self._levels[key][group]]].append(group)
        return {name: members for name, members in found.items() if members}

    def contrasts(self, key: str) -> list[Group]:
        """The configurations that show a key's effect: those with a twin that differs only in it.

        Random samples have no twins. There the other keys average out, within each algorithm.
        """
        return (
            self._twins[key] if self.is_crossed(key) else self._varying(key, self._apart_from[key])
        )

    def is_crossed(self, key: str) -> bool:
        """Whether some configurations differ in this key alone."""
        if key not in self._twins:
            self._twins[key] = self._varying(key, [other for other in self.keys if other != key])
        return bool(self._twins[key])

    def _varying(self, key: str, alike_in: Sequence[str]) -> list[Group]:
        own, others = self._levels[key], [self._levels[other] for other in alike_in]
        kin = collections.defaultdict(list)
        for group in self.groups:
            kin[tuple([levels[group] for levels in others])].append(group)
        varied = (some for some in kin.values() if len({own[one] for one in some}) > 1)
        return [group for some in varied for group in some]


def level(group: Group, key: str) -> Any:
    """A key's value in a configuration: a number, or else text."""
    value = group.settings.get(key, _UNUSED)
    return value if type(value) in (int, float) else shown(value)
