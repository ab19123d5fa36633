"""Which rows are held out, so that they tell nothing that a learner could know by heart."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from xcs.data.table import Table

Rows = NDArray[np.bool_]
Numbers = NDArray[np.int64]


def n_parts(table: Table, rows: Rows) -> tuple[int, str]:
    """Into how many folds these rows can be cut at most, and what sets that limit."""
    if table.times:
        n_times = len(_moments(table, rows))
        return n_times - 1, f"{n_times} different times"
    if table.groups:
        n_groups = len(np.unique(table.groups.values[rows]))
        return n_groups, f"{n_groups} groups of {table.groups.name or 'copies'}"
    return int(rows.sum()), f"{rows.sum()} rows"


def dealt(table: Table, rows: Rows, fold: int, folds: int, seed: int) -> tuple[Rows, Rows]:
    """Of these rows, those for training and those held out. A group stays together."""
    targets = table.target.values[rows]
    if table.groups:
        _, groups, sizes = np.unique(
            table.groups.values[rows], return_inverse=True, return_counts=True
        )
        strata = _strata(table, _of_groups(table, targets, groups), folds)
        # Groups of like size are dealt out together, so that the folds are of like size too.
        numbers = _fold_numbers(folds, seed, -np.log2(sizes).astype(int), strata)[groups]
    else:
        numbers = _fold_numbers(folds, seed, _strata(table, targets, folds))
    held_out = rows.copy()
    held_out[rows] = numbers == fold
    return rows & ~held_out, held_out


def in_time(table: Table, rows: Rows, fold: int, periods: int) -> tuple[Rows, Rows]:
    """Of these rows, a period is held out and those before it train. Fold 0 is the last period."""
    assert table.times
    moments = _moments(table, rows)
    period = np.array_split(moments, min(periods, len(moments)))[-1 - fold]
    is_late = table.times.values >= period[0]  # A row without a time counts as early.
    return rows & ~is_late, rows & is_late & (table.times.values <= period[-1])


def units(table: Table, rows: Rows) -> Numbers:
    """The number of each row's independent unit: the row itself, its group or its period."""
    if table.times:
        # The periods must be many, and also long enough to outlast what a series remembers.
        ranks = np.unique(table.times.values[rows], return_inverse=True)[1]
        return ranks // math.isqrt(ranks.max() + 1)
    if table.groups:
        return np.unique(table.groups.values[rows], return_inverse=True)[1]
    return np.arange(rows.sum())


def resamples(table: Table, rows: Rows, count: int) -> Iterator[Numbers]:
    """Positions among these rows, drawn with replacement and in whole units. They never vary."""
    numbers, stream = units(table, rows), np.random.PCG64(0)
    size = int(numbers.max()) + 1
    for _ in range(count):
        drawn = np.bincount((stream.random_raw(size) % size).astype(np.int64), minlength=size)
        yield np.repeat(np.arange(len(numbers)), drawn[numbers])


def _moments(table: Table, rows: Rows) -> NDArray[np.float64]:
    assert table.times
    return np.unique(table.times.values[rows & ~np.isnan(table.times.values)])


def _of_groups(table: Table, targets: NDArray[np.float64], groups: Numbers) -> NDArray[np.float64]:
    """What stands for each group's targets: their mean or, of classes, the rarest."""
    if not table.classes:
        return np.bincount(groups, targets) / np.bincount(groups)
    answers = targets.astype(np.int64)
    order = np.lexsort((answers, np.bincount(answers)[answers], groups))
    return targets[order[np.unique(groups[order], return_index=True)[1]]]


def _strata(table: Table, targets: NDArray[np.float64], folds: int) -> Numbers:
    """A number that is the same for a class, or for a few targets that lie close together."""
    if table.classes:
        return targets.astype(np.int64)
    return targets.argsort(kind="stable").argsort() // folds


def _fold_numbers(folds: int, seed: int, *strata: Numbers) -> Numbers:
    """Each stratum is shuffled and dealt out in turn."""
    size = len(strata[0])
    # NumPy promises that the raw stream stays the same in every version.
    lots = np.random.PCG64(seed).random_raw(size)
    numbers = np.empty(size, np.int64)
    numbers[np.lexsort((lots, *strata))] = np.arange(size) % folds
    return numbers
