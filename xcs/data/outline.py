"""What a learner needs to know of its training rows, once those are gone."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from xcs.data.features import Feature, Real


class Outline(NamedTuple):
    features: tuple[Feature | Real, ...]
    has_real_column: bool
    # Each class's share of the problems or, for a number, its range and its mean.
    target: tuple[float, ...]

    def packed(self) -> dict[str, Any]:
        return self._asdict() | {"features": list(map(dataclasses.asdict, self.features))}

    @classmethod
    def unpacked(cls, packed: Mapping[str, Any]) -> Self:
        features = tuple(map(_feature, packed["features"]))
        return cls(features, packed["has_real_column"], tuple(packed["target"]))


def _feature(packed: Mapping[str, Any]) -> Feature | Real:
    if "low" in packed:
        return Real(**packed)
    cuts = None if packed["cuts"] is None else tuple(packed["cuts"])
    feature = Feature(**{**packed, "labels": tuple(packed["labels"]), "cuts": cuts})
    if feature.usual not in (None, *range(feature.n_values)):
        raise ValueError("its table is damaged")
    return feature
