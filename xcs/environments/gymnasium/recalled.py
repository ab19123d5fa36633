"""The inputs that `recall` adds to an observation's own, with the names that rules show."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xcs.data.features import Encoder, Feature, Real
from xcs.encoding import recollections
from xcs.encoding.recollections import Recollection
from xcs.encoding.shape import MOST_VALUES

_ALL = -1


class Recalled(NamedTuple):
    feature: Feature | Real
    kind: int
    source: Feature | Real | None = None
    mask: int = _ALL


def of(
    features: Sequence[Feature | Real], actions: Sequence[str], steps: int
) -> Iterator[Recalled]:
    """Each comes after its source. Of two that explain a payoff equally, the first is tested."""
    for one in features:
        before = dataclasses.replace(one, name=f"{one.name} before its last change")
        yield Recalled(before, recollections.BEFORE_CHANGE, one)
        yield from _earlier(one, one.name, range(1, steps + 1))
        for value, label in enumerate(one.labels if isinstance(one, Feature) else ()):
            has_been = Feature(f"{one.name} has been {label}", ("no", "yes"))
            yield Recalled(has_been, recollections.HAS_BEEN, one, 1 << value)
    if len(actions) < MOST_VALUES:
        last = Feature("action 1 step ago", ("none", *actions))
        yield Recalled(last, recollections.LAST_ACTION)
        yield from _earlier(last, "action", range(2, steps + 1))
    count = Feature("steps so far", cuts=tuple(map(float, range(1, MOST_VALUES))))
    yield Recalled(count, recollections.STEP, mask=1 << MOST_VALUES - 1)


def _earlier(source: Feature | Real, name: str, lags: range) -> Iterator[Recalled]:
    for lag in lags:
        one = dataclasses.replace(source, name=f"{name} {lag} step{'s' if lag > 1 else ''} ago")
        yield Recalled(one, recollections.EARLIER, source)
        source = one


def for_kernel(recalled: Sequence[Recalled], encoder: Encoder) -> Iterator[Recollection]:
    places = dict(zip(map(id, encoder.features), encoder.places, strict=True))
    for one, kind, source, mask in recalled:
        is_bit = mask == _ALL and isinstance(source, Feature) and source.is_bit
        yield Recollection(
            kind, *places[id(one)], *places[id(source or one)], 3 if is_bit else mask
        )
