"""What a paper leaves open, and the configurations that its claims are about under each reading."""

import contextlib
import dataclasses
import itertools
import math
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from experiments import settings
from experiments.errors import Refused
from experiments.replication.paper import Claim, Quantity, checked, within
from experiments.replication.sampling import readings_folder
from experiments.replication.selecting import NotRun, Selection, Selector
from experiments.sweep import overrides
from experiments.sweep.composer import Composer, Origin
from experiments.sweep.configurations import Resolver
from experiments.sweep.planning import Sweep
from experiments.sweep.reuse import Reuse
from tracking import Configuration
from xcs.budgets import UNITS

MOST_READINGS = 256


@dataclasses.dataclass(frozen=True, eq=False)
class Alternative:
    """One other way to settle an open point. Its `code` is the point's letter, and any number."""

    point: str
    code: str
    label: str
    overrides: str
    values: Mapping[str, Any]
    # Where it applies. None is everywhere.
    scope: Sequence[Selection] | None = None


# At most one alternative of each point. The other points stay as the paper's file has them.
Reading = tuple[Alternative, ...]


class Point(NamedTuple):
    """`text` says what the paper leaves open."""

    name: str
    text: str
    alternatives: list[Alternative]


def changes_trials(key: str) -> bool:
    """Whether an override's key bears on what a trial does."""
    return key.partition(".")[0] in ("algorithm", "env", "env_defaults", "solved", *UNITS)


def declared(sweep: Sweep, selector: Selector, composer: Composer) -> list[Point]:
    """The open points of the sweep's notes."""
    name, entries = sweep.config["experiment"], sweep.config["notes"].get("open_points", [])
    if not isinstance(entries, list):
        raise Refused(f"{name}: notes: open_points: must be a list, each entry with its `point`")
    letters = (
        "".join(word)
        for length in itertools.count(1)
        for word in itertools.product(string.ascii_uppercase, repeat=length)
    )
    found: dict[str, Point] = {}
    for (number, entry), letter in zip(enumerate(entries, 1), letters, strict=False):
        with within(f"{name}: open point {number}"):
            point = _point(entry, letter, selector, composer)
            if found.setdefault(point.name, point) is not point:
                raise Refused(f"point: {point.name!r} is declared twice")
    return list(found.values())


def _point(entry: object, letter: str, selector: Selector, composer: Composer) -> Point:
    values = checked(entry, {"point", "text", "alternatives", "of"}, ("point", "alternatives"))
    if not (name := values["point"].strip()):
        raise Refused("point: must give it a name")
    scope = _scope(values["of"], selector) if "of" in values else None
    lines = _labelled(values["alternatives"])
    alternatives = []
    for number, (label, line) in enumerate(lines, 1):
        with within(f"alternative {label!r}"):
            words = overrides.split(line, "its value")
            code = f"{letter}{number}" if len(lines) > 1 else letter
            changes = _changes(composer.parsed(words))
            alternatives.append(Alternative(name, code, label, " ".join(words), changes, scope))
    return Point(name, values.get("text", ""), alternatives)


def _scope(of: object, selector: Selector) -> list[Selection]:
    if not of:
        raise Refused("of: is empty; leave it out to mean every configuration")
    found = []
    for selection in of if isinstance(of, list) else [of]:
        with contextlib.suppress(NotRun):
            found.append(selector.some(selection))
    return found


def _labelled(given: object) -> list[tuple[str, object]]:
    """An alternative without a label goes by its overrides."""
    if isinstance(given, dict) and given:
        if any(isinstance(label, bool) for label in given):
            raise Refused("alternatives: YAML takes yes, no, on and off as flags, so quote them")
        return [(str(label), line) for label, line in given.items()]
    lines = given if isinstance(given, list) else [given]
    if not lines or not all(line and isinstance(line, str) for line in lines):
        raise Refused(
            "alternatives: must give each label its overrides, as in "
            "{by size alone: algorithm.deletion=size}"
        )
    return [(str(line), line) for line in lines]


def _changes(axes: Mapping[str, overrides.Axis]) -> dict[str, Any]:
    if not axes:
        raise Refused(
            "has no override. The file's own reading needs no entry, and a text with a comma needs "
            "quotes"
        )
    found = {}
    for key, axis in axes.items():
        if not changes_trials(key):
            raise Refused(f"{key}: changes no trial, so it is no part of a reading")
        if not isinstance(axis, tuple) or len(axis) > 1:
            raise Refused(f"{key}: takes one value here; make each value an alternative")
        found[key] = axis[0]
    return found


class Readings:
    """Composes the configurations of each reading as the paper's own were composed."""

    def __init__(
        self, points: Sequence[Point], sweep: Sweep, composer: Composer, typed: Sequence[str]
    ) -> None:
        self.points = points
        self._paper = sweep.config["experiment"]
        self._composer, self._resolver = composer, Resolver()
        self._own = {one.id: one for one, _ in sweep.plan}
        self._stored = Reuse(sweep.output), Reuse(readings_folder(sweep))
        self._resolved: dict[str, tuple[Configuration, dict[str, str]]] = {}
        # Variants that are the same under the file's reading may differ under another.
        self._origins: dict[tuple[str | None, str], Origin] = {}
        for origin in composer.origins(typed):
            one, _ = self._resolve(origin, {})
            for variant in (origin.variant, None):
                self._origins.setdefault((variant, one.id), origin)

    def single(self) -> list[Reading]:
        """Those that differ from the file's own in one point."""
        return [(one,) for point in self.points for one in point.alternatives]

    def combined(self) -> list[Reading]:
        """Those that differ in several, the fewest first."""
        if (count := math.prod(len(p.alternatives) + 1 for p in self.points)) > MOST_READINGS:
            raise Refused(
                f"--readings all: the open points give {count:,} readings, and the limit is "
                f"{MOST_READINGS}; declare fewer, or use --readings each"
            )
        every = itertools.product(*([None, *point.alternatives] for point in self.points))
        readings = (tuple(filter(None, choices)) for choices in every)
        return sorted((reading for reading in readings if len(reading) > 1), key=len)

    def under(self, claim: Claim, reading: Reading) -> Claim | None:
        """None if the reading changes nothing of the claim, or its parts don't go together."""
        try:
            other = self._under(claim, reading)
        except Refused:
            if len(reading) == 1:
                raise
            return None
        return None if other.ids == claim.ids else other

    def check(self, claims: Sequence[Claim], must_matter: bool) -> None:
        """Refuse an alternative that can't run, and with `must_matter` one that would be idle."""
        for number, point in enumerate(self.points, 1):
            for one in point.alternatives:
                with within(f"{self._paper}: open point {number}: alternative {one.label!r}"):
                    changed = [self.under(claim, (one,)) for claim in claims]
                    for key in one.values:
                        self._check_key(key, one, claims, must_matter)
                    if must_matter and not any(changed):
                        raise Refused("is what the file has already, so it changes no claim")

    def _check_key(
        self, key: str, alternative: Alternative, claims: Iterable[Claim], must_matter: bool
    ) -> None:
        why = "is kept wherever a variant sets it or it is swept, unless `of` names that variant"
        origins = [
            (self._origins[side.variant, one.id], one)
            for claim in claims
            for side in claim.sides
            for one in side.configurations
        ]
        if not any(_selections(alternative, origin, one) for origin, one in origins):
            why = "is given only to configurations that no claim is about"
        for origin, one in origins:
            if key in (changes := dict(_applying(alternative, origin, one))):
                if key not in (unused := self._resolve(origin, changes)[1]):
                    return
                why = unused[key]
        if not why.endswith("?"):
            settings.require_known(key)
        if why.endswith("?") or must_matter:
            raise Refused(f"{key}: {why}")

    def _under(self, claim: Claim, reading: Reading) -> Claim:
        quantity, *over = (self._quantity(side, reading) for side in claim.sides)
        for side in (quantity, *over):
            with within(f"claim {claim.text!r}"):
                side.check()
        return dataclasses.replace(claim, quantity=quantity, over=next(iter(over), None))

    def _quantity(self, quantity: Quantity, reading: Reading) -> Quantity:
        found = []
        for one in quantity.configurations:
            origin, changes = self._origins[quantity.variant, one.id], dict[str, Any]()
            for key, value in (pair for each in reading for pair in _applying(each, origin, one)):
                if changes.setdefault(key, value) != value:
                    raise Refused(f"{key}: is given two values")
            found.append(self._resolve(origin, changes)[0])
        return dataclasses.replace(quantity, configurations=found)

    def _resolve(
        self, origin: Origin, changes: Mapping[str, Any]
    ) -> tuple[Configuration, dict[str, str]]:
        point = overrides.over(origin.point, dict(changes))
        if (key := repr((origin.variant, point))) not in self._resolved:
            one, unused = self._resolver.resolve(self._composer.values(origin.variant, point))
            own, other = (stored.plan([(one, ())])[0][0] for stored in self._stored)
            self._resolved[key] = self._own.get(one.id) or self._own.get(own.id) or other, unused
        return self._resolved[key]


def _selections(alternative: Alternative, origin: Origin, one: Configuration) -> list[Selection]:
    """Those of its scope that pick this configuration."""
    if alternative.scope is None:
        return [Selection([one], None, ())]
    return [
        selection
        for selection in alternative.scope
        if selection.variant in (None, origin.variant)
        and any(picked.id == one.id for picked in selection.configurations)
    ]


def _applying(
    alternative: Alternative, origin: Origin, one: Configuration
) -> Iterator[tuple[str, Any]]:
    """What sets a condition apart from the others stays, unless the point is about just that."""
    selections = _selections(alternative, origin, one)
    for key, value in alternative.values.items():
        is_named = any(selection.variant or key in selection.keys for selection in selections)
        if selections and key not in origin.typed and (is_named or key not in origin.own):
            yield key, value
