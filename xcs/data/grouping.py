"""Finding the rows that belong together: those of one subject, and copies."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from xcs.data.likeness import Likeness, Numbers, ranks
from xcs.data.table import Column, Table

# Equal rows are copies only if there are so many times as many as chance would give.
_BEYOND_CHANCE = 3
_FEWEST_KINDS = 20
# Near copies are at least so many times as close to each other as to any other row.
_GAP = 4
_MOST_NEAR_COPIES, _MOST_COMPARED, _PROBES = 30, 8, 150


def groups(
    table: Table, subjects: Column | None, target: Likeness, kept: Collection[str]
) -> Column | None:
    """For each row, the first row of its subject or of its copies. None if all rows stand alone."""
    own, firsts = np.arange(len(table.answers)), _copies(table, target)
    measured = [one for one in table.inputs if one.is_measured and one.name not in kept]
    for found in (_near_copies(measured), _same_traits(measured, target)) if measured else ():
        if found is not None and target.is_given_away_by(found):
            firsts = _joined(firsts, found)
    if subjects:
        of_subjects = _firsts(np.where(np.isnan(subjects.values), -1 - own, subjects.values))
        joined = _joined(of_subjects, firsts)
        # Equal rows that would chain many subjects together are natural ones.
        firsts = joined if 2 * (joined == own).sum() > (of_subjects == own).sum() else of_subjects
    elif np.all(firsts == own):
        return None
    return Column(subjects.name if subjects else "", firsts.astype(float))


def _near_copies(measured: Sequence[Column]) -> Numbers | None:
    """For each row, the first of the tight clump that it lies in, if many rows lie in such."""
    if len(measured) < 2:
        return None
    points = np.column_stack([ranks(one.values) for one in measured[:_MOST_COMPARED]])
    squares, count = np.sum(points**2, axis=1), min(_MOST_NEAR_COPIES, len(points) - 1)
    probed = range(0, len(points), max(1, len(points) // _PROBES))
    every = (squares - 2 * (points @ points[row]) + squares[row] for row in probed)
    distances = np.sqrt([np.sort(np.partition(one, count)[: count + 1])[1:] for one in every])
    inner, outer = distances[:, :-1], distances[:, 1:]
    is_gap = (inner > 0) & (outer > _GAP * inner) & (outer > distances[:, -1:] / (2 * _GAP))
    if is_gap.any(axis=1).mean() < 0.4:
        return None
    from scipy.spatial import KDTree

    reach = 2 * np.quantile(inner[is_gap], 0.9)
    nearest = KDTree(points).query(points, count, distance_upper_bound=reach)[1]
    is_near = nearest < len(points)
    return _linked(np.nonzero(is_near)[0], nearest[is_near], len(points))


def _same_traits(measured: Sequence[Column], target: Likeness) -> Numbers | None:
    """For each row, the first that has the same traits, such as a subject's age and height.

    A trait shows in that rows with equal values have more alike targets than those with close ones.
    """
    size, traits = len(measured[0].values), []
    for column in measured:
        if len(np.unique(column.values)) <= 0.8 * size:
            equal, nearby = target.of_equals(column.values)
            traits += [column] if nearby < min(0.5, equal - 0.15) else []
    return _first_equals(traits, size) if traits else None


def _copies(table: Table, target: Likeness) -> Numbers:
    """For each row, the first one that it is a copy of, or else itself."""
    own = np.arange(len(table.answers))
    firsts = _first_equals(table.inputs, len(own))
    sizes = np.bincount(firsts)[firsts]
    n_kinds = int(np.sum(firsts == own))
    are_few = n_kinds < _FEWEST_KINDS
    if sizes.max() == 1 or (are_few and _are_cases(table.inputs, firsts == own, target)):
        return own
    # How many other rows would equal each, if the columns were independent.
    expected = np.full(len(own), len(own) - 1.0)
    for column in table.inputs:
        values, codes, counts = np.unique(column.values, return_inverse=True, return_counts=True)
        # A fine measurement hardly repeats by chance, and copies would inflate its counts.
        is_measured = np.count_nonzero(np.nan_to_num(values) % 1) >= _FEWEST_KINDS
        expected *= 0 if is_measured else counts[codes] / len(own)
    most = len(own) / min(n_kinds / 4, _FEWEST_KINDS if expected.any() else 5)
    is_uncommon = are_few | (sizes <= max(10, most))
    is_copy = is_uncommon & (sizes - 1 > _BEYOND_CHANCE * expected)
    are_many = np.sum(sizes[is_uncommon] - 1) > _BEYOND_CHANCE * expected[is_uncommon].sum()
    if are_few:  # They are too small a part of what their values could make up.
        is_copy, are_many = is_uncommon, True
    # Columns that go together also give equal rows, but only copies always share their target.
    differs = (table.answers != table.answers[firsts])[is_copy & (firsts != own)]
    if not (are_many and len(differs) and differs.mean() <= 0.1):
        return own
    return np.where(is_uncommon, firsts, own)


def _are_cases(inputs: Sequence[Column], kinds: NDArray[np.bool_], target: Likeness) -> bool:
    """Whether a few kinds of row are about all that their values allow, as in a truth table."""
    count = int(kinds.sum())
    if len(kinds) < 1.5 * count or target.has_a_class_for_each_of(count):
        return True
    rows = np.array([column.values[kinds] for column in inputs])
    if np.isin(rows, (0, 1)).all() and np.ptp(rows.sum(axis=0)) == 0:  # dummies of categories
        return True
    # A column allows no further rows if it follows from another, as a dose's logarithm does.
    orders = {min(tuple(ranks(values)), tuple(ranks(-values))) for values in rows}
    free: list[tuple[float, ...]] = []
    for one in sorted(orders, key=lambda one: (-len(set(one)), one)):
        factors = (other for other in free if 3 * len(set(other)) <= 2 * count)
        if not any(len(set(zip(one, other, strict=True))) == len(set(other)) for other in factors):
            free.append(one)
        if math.prod(len(set(other)) for other in free) > _BEYOND_CHANCE * count:
            return False
    return True


def _first_equals(columns: Sequence[Column], size: int) -> Numbers:
    """For each row, the first one that has the same values."""
    firsts, tied = np.zeros(size, np.int64), np.arange(size)
    for column in columns:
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
    return _linked(some, some[others], len(some))[some]


def _linked(rows: Numbers, others: Numbers, size: int) -> Numbers:
    """For each row, the first that a chain of these pairs leads to."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(rows)), (rows, others)), shape=(size, size))
    return _firsts(csgraph.connected_components(links, directed=False)[1])
