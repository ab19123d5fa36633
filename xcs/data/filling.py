"""Which cells of new rows a learner can't take as they are, and what it puts in their place."""

from collections.abc import Iterator, Sequence

import numpy as np

from xcs.data.features import OTHER, Feature, Real
from xcs.data.table import Column


def remarks(features: Sequence[Feature | Real], columns: Sequence[Column]) -> list[str]:
    """A text for each row, which is empty if nothing in it is replaced."""
    found: list[list[str]] = [[] for _ in columns[0].values]
    for feature, column in zip(features, columns, strict=True):
        for row, remark in _replaced(feature, column):
            found[row].append(remark)
    return ["; ".join(some) for some in found]


def _replaced(feature: Feature | Real, column: Column) -> Iterator[tuple[int, str]]:
    usual = _usual(feature)
    for row in np.flatnonzero(np.isnan(column.values)).tolist() if usual else ():
        yield row, f"{feature.name} is missing, and was taken as {usual}"
    if isinstance(feature, Feature) and column.labels and OTHER not in feature.positions:
        new = [place for place, text in enumerate(column.labels) if text not in feature.positions]
        for row in np.flatnonzero(np.isin(column.values, new)).tolist():
            text = column.labels[int(column.values[row])]
            yield row, f"{feature.name} {text!r} is new, and was taken as {usual or 'missing'}"


def _usual(feature: Feature | Real) -> str | None:
    """None if the rules themselves say what to do with a missing value."""
    if isinstance(feature, Real):
        return feature.rounded(feature.usual)
    if feature.usual is None:
        return None
    return feature.labels[feature.usual] if feature.labels else "the median"
