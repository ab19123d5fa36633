"""Cutting a sweep into shares that run apart, as the tasks of a job array do."""

import collections
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from experiments import settings, trials
from experiments.errors import Refused
from experiments.text import listed
from experiments.trials import Plan
from tracking import Configuration

MOST = 10_000


class Shard(NamedTuple):
    """Share `number` of `among`, counted from 0."""

    number: int
    among: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch("([0-9]{1,9})/([0-9]{1,9})", text)
        if not match or not int(match[1]) < int(match[2]) <= MOST:
            raise Refused(
                f"shard: must be K/N, with K from 0 to N - 1 and N up to {MOST:,}, not {text!r}"
            )
        return cls(int(match[1]), int(match[2]))

    @property
    def name(self) -> str:
        """What to call its folder."""
        return f"{self.number}-of-{self.among}"


def shares(plan: Plan, among: int) -> list[Plan]:
    """The plan's trials, dealt out like cards: each configuration's first seed, then the second.

    The order in which values were typed doesn't matter, and further seeds move no earlier trial.
    """
    ordered = sorted(plan, key=lambda entry: (-trials.budget(entry[0].spec).size, _name(entry[0])))
    rows = itertools.zip_longest(*(sorted(seeds) for _, seeds in ordered))
    cards = ((i, seed) for row in rows for i, seed in enumerate(row) if seed is not None)
    # Where the deal would repeat it moves on by one, or a shard could get only the slow trials.
    period = math.lcm(len(plan), among)
    hands: list[dict[str, list[int]]] = [collections.defaultdict(list) for _ in range(among)]
    for place, (index, seed) in enumerate(cards):
        hands[(place + place // period) % among][ordered[index][0].id].append(seed)
    return [[(one, hand[one.id]) for one, _ in plan if one.id in hand] for hand in hands]


def _name(one: Configuration) -> str:
    """The id of a configuration with a user's code depends on what its folder holds."""
    return trials.fingerprint(one.settings) if trials.functions(one) else one.id


def absent(invocations: Iterable[Mapping[str, Any]]) -> list[str]:
    """Notes on the sweeps of which a folder has only some shards, and can't know what it lacks."""
    found: dict[tuple[str, int], set[int]] = collections.defaultdict(set)
    whole = set()
    for config in (each.get("config", {}) for each in invocations):
        sweep = repr(sorted((k, repr(v)) for k, v in config.items() if not settings.is_shared(k)))
        if isinstance(text := config.get("shard"), str):
            shard = Shard.parse(text)
            found[sweep, shard.among].add(shard.number)
        else:
            whole.add(sweep)
    notes = []
    for (sweep, among), numbers in found.items():
        lacking = [f"{k}/{among}" for k in range(among) if k not in numbers]
        if lacking and sweep not in whole:
            notes.append(
                f"This lacks shard {listed(lacking)} of a sweep, with that sweep's overrides."
            )
    return notes
