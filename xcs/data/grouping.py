"""Finding the rows that belong together: those of one subject, and copies."""

import numpy as np
from numpy.typing import NDArray

from xcs.data.table import Column, Table

Numbers = NDArray[np.int64]

# Equal rows are copies only if there are so many times as many as chance would give.
_BEYOND_CHANCE = 3
_FEWEST_KINDS = 20


def groups(table: Table, subjects: Column | None) -> Column | None:
    """For each row, the first row of its subject or of its copies. None if all rows stand alone."""
    firsts = _copies(table)
    if subjects:
        own = np.arange(len(firsts))
        of_subjects = _firsts(np.where(np.isnan(subjects.values), -1 - own, subjects.values))
        joined = _joined(of_subjects, firsts)
        # Equal rows that would chain many subjects together are natural ones.
        firsts = joined if 2 * (joined == own).sum() > (of_subjects == own).sum() else of_subjects
    elif len(np.unique(firsts)) == len(firsts):
        return None
    return Column(subjects.name if subjects else "", firsts.astype(float))


def _copies(table: Table) -> Numbers:
    """For each row, the first one that it is a copy of, or else itself."""
    own, firsts = np.arange(len(table.answers)), _first_equals(table)
    sizes = np.bincount(firsts)[firsts]
    if sizes.max() == 1 or (firsts == own).sum() < _FEWEST_KINDS:
        return own
    # How many other rows would equal each, if the columns were independent.
    expected = np.full(len(own), len(own) - 1.0)
    for column in table.inputs:
        values, codes, counts = np.unique(column.values, return_inverse=True, return_counts=True)
        # A fine measurement hardly repeats by chance, and copies would inflate its counts.
        is_measured = np.count_nonzero(np.nan_to_num(values) % 1) >= _FEWEST_KINDS
        expected *= 0 if is_measured else counts[codes] / len(own)
    is_uncommon = sizes <= max(10, len(own) / _FEWEST_KINDS)
    is_copy = is_uncommon & (sizes - 1 > _BEYOND_CHANCE * expected)
    are_many = np.sum(sizes[is_uncommon] - 1) > _BEYOND_CHANCE * expected[is_uncommon].sum()
    # Columns that go together also give equal rows, but only copies always share their target.
    differs = (table.answers != table.answers[firsts])[is_copy & (firsts != own)]
    if not (are_many and len(differs) and differs.mean() <= 0.1):
        return own
    return np.where(is_uncommon, firsts, own)


def _first_equals(table: Table) -> Numbers:
    """For each row, the first one that has the same inputs."""
    firsts = np.zeros(len(table.answers), np.int64)
    tied = np.arange(len(firsts))
    for column in table.inputs:
        codes = np.unique(column.values[tied], return_inverse=True)[1]
        among = _firsts(firsts[tied] * len(firsts) + codes)
        firsts[tied] = tied[among]
        tied = tied[np.bincount(among)[among] > 1]
    return firsts


def _firsts(keys: NDArray[np.number]) -> Numbers:
    _, positions, codes = np.unique(keys, return_index=True, return_inverse=True)
    return positions[codes]


def _joined(some: Numbers, others: Numbers) -> Numbers:
    """Groups in which all rows are together that either of these puts together."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(some)), (some, some[others])), shape=(len(some), len(some)))
    return _firsts(csgraph.connected_components(links, directed=False)[1][some])
