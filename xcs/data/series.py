"""Finding out whether the rows are a series in time, and when each was taken."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xcs.data.identifiers import words
from xcs.data.table import Column

_FEWEST_TIMES = 8
_CYCLIC = "quarter|month|week|day|hour|minute|second"
_CLOCK = (
    rf"((time|date|year) ?)?(t|time|stamp|ts|epoch|step|tick|period|date|year|yr|{_CYCLIC})s?"
    r"( (no|number|index|utc|s|ms|min|h))?|.* (date|timestamp)"
)
_BIRTH = r"birth|\bborn\b|\bdob\b"


def clock(columns: Sequence[Column], target: NDArray[np.float64], is_number: bool) -> Column | None:
    """The times by which the rows were taken one after another, if a column has such."""
    every = (times(column, columns) for column in columns if _may_be_clock(column))
    fitting = (one for one in every if _is_series(one, target, is_number))
    return max(fitting, key=lambda one: (one.is_date, _is_monotonic(one)), default=None)


def times(column: Column, columns: Sequence[Column]) -> Column:
    """A column as times. Texts, such as `2024 Q1`, follow one another as they do in the file."""
    values = column.values
    if column.labels is not None:
        _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
        return Column(column.name, np.where(np.isnan(values), np.nan, firsts[codes]))
    if not column.is_date and re.fullmatch(_CYCLIC, words(column.name)):
        clocks = list(filter(_may_be_clock, columns))
        if not _is_monotonic(column) and any(map(_is_monotonic, clocks)):  # the months of years
            ticks = np.any([np.diff(one.values, prepend=0) != 0 for one in clocks], axis=0)
            return Column(column.name, ticks.cumsum().astype(float))
    return column


def _may_be_clock(column: Column) -> bool:
    name = words(column.name)
    is_temperature = column.name == "T"
    if is_temperature or re.search(_BIRTH, name) or np.isnan(column.values).mean() > 0.1:
        return False
    return column.is_date or bool(re.fullmatch(_CLOCK, name))


def _is_monotonic(column: Column) -> bool:
    steps = np.diff(column.values)
    return bool(np.any(steps > 0) != np.any(steps < 0))


def _is_series(column: Column, target: NDArray[np.float64], is_number: bool) -> bool:
    is_known = ~np.isnan(column.values)
    values, target = column.values[is_known], target[is_known]
    moments, sizes = np.unique(values, return_counts=True)
    if len(moments) < _FEWEST_TIMES:
        return False
    steps = np.sign(np.diff(values))
    is_sorted = abs(steps.sum()) > 0.7 * abs(steps).sum()  # Series may stand one below another.
    is_ticking = is_sorted and _are_alike(np.diff(moments))
    if column.is_date and is_ticking and len(moments) == len(values):
        return True
    # A number that is called a time may be a duration, by which the file is sorted.
    is_year = "year" in words(column.name)
    if not (column.is_date or (is_ticking and (is_year or _are_alike(sizes)))):
        return False
    if not is_sorted:
        target = target[np.lexsort((np.random.PCG64(0).random_raw(len(values)), values))]
    return abs(_memory(target, is_number)) > max(0.1, 3 / math.sqrt(len(target)))


def _are_alike(values: NDArray[np.number]) -> bool:
    usual = np.median(values)
    return bool(np.mean(abs(values - usual) < 0.15 * usual) > 0.7)


def _memory(target: NDArray[np.float64], is_number: bool) -> float:
    """How much each target is like the one before it: 0 by chance, and at most 1."""
    _, codes, counts = np.unique(target, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return 0
    if is_number:
        ranks = (np.cumsum(counts) - counts / 2)[codes] - len(codes) / 2
        return float(ranks[1:] @ ranks[:-1] / (ranks @ ranks))
    by_chance = np.sum((counts / len(codes)) ** 2)
    return float((np.mean(codes[1:] == codes[:-1]) - by_chance) / (1 - by_chance))
