"""The features that follow from the training rows."""

import math

import numpy as np
from numpy.typing import NDArray

from xcs.data import dates
from xcs.data.features import OTHER, Feature, Real
from xcs.data.table import Column, label
from xcs.encoding.shape import MOST_VALUES

# How far a range may reach beyond the middle nine tenths of the values, in widths of those.
_MOST_REACH = 3


def fitted(column: Column, bins: int | None) -> Feature | Real:
    """The feature for a column's training rows. Without `bins`, a real column stays exact."""
    known = column.values[~np.isnan(column.values)]
    distinct, counts = np.unique(known, return_counts=True)
    is_whole = len(known) == len(column.values)
    if column.labels is not None:
        texts = [column.labels[int(value)] for value in distinct]
        usual = int(np.argmax(counts)) if is_whole else None
        if len(texts) <= MOST_VALUES:
            return Feature(column.name, tuple(texts), usual=usual)
        kept = np.sort(np.argsort(-counts, kind="stable")[: MOST_VALUES - 1])
        labels = (*(texts[place] for place in kept), OTHER)
        return Feature(column.name, labels, usual=len(kept) if is_whole else None)
    if bins is None and len(known) and not (is_whole and distinct.tolist() == [0, 1]):
        return Real(column.name, *_range(known), float(known.mean()), column.is_date)
    gaps = _gaps(counts, bins or 2)
    roundest, text = (dates.roundest, dates.text) if column.is_date else (_roundest, label)
    cuts = tuple(roundest(float(distinct[gap]), float(distinct[gap + 1])) for gap in gaps)
    labels = tuple(map(text, distinct)) if len(distinct) <= 2 else ()
    median = np.partition(known, len(known) // 2)[len(known) // 2] if is_whole else 0
    usual = int(np.searchsorted(cuts, median, "right")) if is_whole else None
    return Feature(column.name, labels, cuts, usual, column.is_date)


def _range(known: NDArray[np.float64]) -> tuple[float, float]:
    """It leaves far outliers out, since they would squeeze all other values into one spot."""
    low, high = np.quantile(known, [0.05, 0.95], method="nearest").tolist()
    reach = _MOST_REACH * (high - low) or math.inf
    return max(float(known.min()), low - reach), min(float(known.max()), high + reach)


def _gaps(counts: NDArray[np.intp], bins: int) -> list[int]:
    """After which distinct values to cut, for bins of about equally many rows."""
    if len(counts) <= bins:
        return list(range(len(counts) - 1))
    # A value that fills several bins alone would leave too few cuts for the others.
    below = np.cumsum(np.minimum(counts, math.ceil(counts.sum() / bins)))
    wanted = below[-1] * np.arange(1, bins) / bins
    return sorted(set(np.searchsorted(below, wanted).clip(max=len(counts) - 2).tolist()))


def _roundest(low: float, high: float) -> float:
    """A short number near the middle of a gap, so that a rule prints exactly as it acts."""
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    for digits in range(1, 17):
        cut = float(f"{middle:.{digits}g}")
        if abs(cut - middle) <= reach and low < cut <= high:
            return cut
    return high
