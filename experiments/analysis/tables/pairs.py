"""Which configurations are compared with which."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.tables.standings import Standing

Pair = tuple[Group, Group]

# Among more configurations than this, each is compared with the best.
MOST_FOR_ALL_PAIRS = 6


def within_problems(results: Results, standings: list[Standing]) -> list[Pair]:
    """The pairs of each problem, or pairs across problems if none has two configurations."""
    blocks = [[row.group for row in one.rows] for one in standings]
    places = {group: place for place, group in enumerate(results.groups)}
    return [
        pair
        for block in (blocks if len(blocks) < len(results.groups) else [results.groups])
        for pair in (
            itertools.combinations(sorted(block, key=places.__getitem__), 2)
            if len(block) <= MOST_FOR_ALL_PAIRS
            else itertools.product(block[:1], block[1:])
        )
    ]


def against(results: Results, baseline: str | Iterable[str]) -> list[Pair]:
    """Each other configuration with the baseline that is most like it."""
    bases = results.select(baseline).groups
    # Each different value of a key, and each problem, gets a number.
    keys = [[group.problem for group in results.groups]]
    keys += [
        [_hashable(group.settings.get(key)) for group in results.groups] for key in results.swept
    ]
    numbers = [{value: n for n, value in enumerate(values)} for values in keys]
    rows = np.transpose([list(map(n.get, values)) for n, values in zip(numbers, keys, strict=True)])
    codes = dict(zip(results.groups, rows, strict=True))
    of_bases = np.array([codes.pop(base) for base in bases])
    # To have the same problem counts for more than all the keys together.
    weights = [len(keys), *[1] * len(results.swept)]
    return [(bases[((of_bases == own) @ weights).argmax()], group) for group, own in codes.items()]


def _hashable(value: Any) -> Any:
    return (repr(value),) if isinstance(value, list | dict) else value
