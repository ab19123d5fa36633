"""Finding out whether the rows are a series in time, and when each was taken."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xcs.data import names
from xcs.data.likeness import Likeness, Numbers, in_order
from xcs.data.table import Column

_FEWEST_TIMES = 8
_FEWEST_WITHOUT_CLOCK = 50
# Seconds since 1970, from 2001 to 2033.
_EARLY_STAMP, _LATE_STAMP = 1e9, 2e9


def clock(columns: Sequence[Column], target: Likeness) -> Column | None:
    """The times by which the rows were taken one after another, if a column has such."""
    every = (times(column, columns) for column in columns if _may_be_clock(column))
    fitting = (one for one in every if _is_series(one, columns, target))
    return max(fitting, key=lambda one: (one.is_date, _is_monotonic(one)), default=None)


def follows_calendar(columns: Sequence[Column], target: Likeness) -> bool:
    """Whether they are a series in dates or years, and not in the days since each one's start."""
    clocks = filter(_may_be_clock, columns)
    is_dated = any(_is_moment(c) or re.search(names.YEAR, names.words(c.name)) for c in clocks)
    return is_dated and clock(columns, target) is not None


def is_ordered(inputs: Sequence[Column], target: Likeness) -> bool:
    """Whether the target and most measurements wander from row to row, as a series' do."""
    order = np.arange(len(inputs[0].values))
    if len(order) < _FEWEST_WITHOUT_CLOCK or not _wanders(target, order) or target.has_clusters():
        return False
    measured = [one for one in inputs if one.is_measured and not np.isnan(one.values).any()]
    if any(_is_sorted(one.values) for one in measured):  # such as the x of a curve
        return False
    wander = [
        2 * len(np.unique(one.values)) > len(order)
        and _wanders(values := Likeness(one.values, True), order, 0.85)
        and not values.has_clusters()
        for one in measured
    ]
    return 2 * sum(wander) > len(wander)


def times(column: Column, columns: Sequence[Column]) -> Column:
    """A column as times. Texts, such as `10:30`, follow one another as they do in the file."""
    values = column.values
    if column.labels is not None:
        _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
        return Column(column.name, np.where(np.isnan(values), np.nan, firsts[codes]))
    if not column.is_date and re.fullmatch(names.CYCLIC, names.words(column.name)):
        clocks = list(filter(_may_be_clock, columns))
        if not _is_monotonic(column) and any(map(_is_monotonic, clocks)):  # the months of years
            ticks = np.any([np.diff(one.values, prepend=0) != 0 for one in clocks], axis=0)
            return Column(column.name, ticks.cumsum().astype(float))
    return column


def _may_be_clock(column: Column) -> bool:
    name = names.words(column.name)
    is_temperature = column.name == "T"
    if is_temperature or re.search(names.BIRTH, name) or np.isnan(column.values).mean() > 0.1:
        return False
    return _is_moment(column) or bool(re.fullmatch(names.CLOCK, name))


def _is_moment(column: Column) -> bool:
    """Whether it has dates, or the seconds or milliseconds that computers write for them."""
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    are_stamps = any(_EARLY_STAMP < low / unit < high / unit < _LATE_STAMP for unit in (1, 1000))
    return column.is_date or are_stamps


def _is_monotonic(column: Column) -> bool:
    steps = np.diff(column.values)
    return bool(np.any(steps > 0) != np.any(steps < 0))


def _is_sorted(values: NDArray[np.float64]) -> bool:
    """Several series may stand one below another."""
    steps = np.sign(np.diff(values))
    return bool(abs(steps.sum()) > 0.7 * abs(steps).sum())


def _is_series(column: Column, columns: Sequence[Column], target: Likeness) -> bool:
    (known,) = np.nonzero(~np.isnan(column.values))
    moments, sizes = np.unique(column.values[known], return_counts=True)
    if len(moments) < _FEWEST_TIMES:
        return False
    is_sorted = _is_sorted(column.values[known])
    is_ticking = _are_alike(np.diff(moments))
    if column.is_date and is_sorted and is_ticking and len(moments) == len(known):
        return True
    orders = [known if is_sorted else in_order(column.values)]
    # A number that is called a time may be a duration, by which the file is sorted.
    is_year = is_sorted and re.search(names.YEAR, names.words(column.name))
    if not (_is_moment(column) or (is_ticking and (is_year or _are_alike(sizes)))):
        return len(moments) > 0.9 * len(known) and _wanders(target, orders[0])
    if len(moments) < len(known):
        keys = (one.values for one in columns if _tells_series_apart(one, column, len(moments)))
        orders += (in_order(column.values, key) for key in keys)
    return any(abs(target.along(one)) > max(0.1, 3 / math.sqrt(len(known))) for one in orders)


def _tells_series_apart(key: Column, time: Column, n_times: int) -> bool:
    """Whether each of its values has one row for most of the times."""
    size = len(key.values)
    if not 0.7 < size / (len(np.unique(key.values)) * n_times) <= 1:
        return False
    return len(np.unique(key.values + 1j * time.values)) == size


def _wanders(values: Likeness, order: Numbers, least: float = 0.5) -> bool:
    """Whether neighbours are much more alike than rows further apart, and not just sorted."""
    near, far = (values.along(order, lag) for lag in (1, math.isqrt(len(order))))
    are_alike = near > max(least, 3 / math.sqrt(len(order))) and 1 - far > 2 * (1 - near)
    return are_alike and not values.is_sorted_by(order)


def _are_alike(values: NDArray[np.number]) -> bool:
    usual = np.median(values)
    return bool(np.mean(abs(values - usual) < 0.15 * usual) > 0.7)
