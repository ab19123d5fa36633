"""How much certain pairs of rows have in common, such as neighbours in time."""

import math

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

# Rows that are this much alike in their targets give one another's away.
_SAME = 0.9
_FEWEST_GROUPS = 20


class Likeness:
    """Of one column's values. Numbers are compared by their ranks."""

    def __init__(self, values: NDArray[np.float64], is_number: bool) -> None:
        distinct, self._codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        self._ranks = ranks(values) if is_number else None
        self._n_values, self._unequal = len(counts), 1 - np.sum((counts / len(values)) ** 2)
        self._has_classes = not is_number or np.ptp(distinct) == len(counts) - 1

    def between(self, rows: Numbers, others: Numbers) -> float:
        """0 by chance, and 1 if each row equals the other at its place, but for a steady trend."""
        if not (len(rows) and self._unequal):
            return 0
        if self._ranks is None:
            return float(1 - np.mean(self._codes[rows] != self._codes[others]) / self._unequal)
        gaps = self._ranks[rows] - self._ranks[others]
        return float(1 - gaps.var() / (2 * self._ranks.var()))

    def along(self, order: Numbers, lag: int = 1) -> float:
        return self.between(order[lag:], order[:-lag])

    def is_sorted_by(self, order: Numbers) -> bool:
        """Whether each of a few values then has its rows in one run."""
        runs = np.count_nonzero(np.diff(self._codes[order])) + 1
        return bool(self._n_values == runs <= len(order) / 5)

    def follows(self, order: Numbers) -> bool:
        """Whether the values are then sorted, or come in long runs."""
        steps = np.diff(self._codes[order])
        is_sorted = self._ranks is not None and (steps.min() >= 0 or steps.max() <= 0)
        return bool(is_sorted or np.count_nonzero(steps) <= self._unequal * len(order) / 4)

    def has_clusters(self) -> bool:
        """Whether the rows differ mostly by a few jumps, and only scatter between those."""
        if self._ranks is None or self._n_values < _FEWEST_GROUPS:
            return False
        steps = abs(np.diff(self._ranks, prepend=self._ranks[0]))
        parts = np.cumsum(steps > np.sort(steps)[-math.isqrt(len(steps))])
        rest = self._ranks - (np.bincount(parts, self._ranks) / np.bincount(parts))[parts]
        is_tight = rest.std() < min(self._ranks.std() / 3, steps.max() / 6)
        return bool(is_tight and rest[1:] @ rest[:-1] < 0.5 * (rest @ rest))

    def has_a_class_for_each_of(self, n_groups: int) -> bool:
        return bool(self._has_classes and n_groups <= self._n_values)

    def of_groups(self, keys: NDArray[np.number]) -> tuple[float, float]:
        """Between rows with equal keys, and between each row and one of about the next key."""
        order = in_order(keys)
        is_equal = np.diff(keys[order]) == 0
        size = math.ceil(len(order) / (1 + np.sum(~is_equal)))
        rows, others = order[size:], order[:-size]
        differs = keys[rows] != keys[others]
        equal = self.between(order[1:][is_equal], order[:-1][is_equal])
        return equal, self.between(rows[differs], others[differs])

    def of_equals(self, keys: NDArray[np.number]) -> tuple[float, float]:
        """Between rows with equal keys, and between those whose keys are next to each other."""
        order = in_order(keys)
        is_equal = np.diff(keys[order]) == 0
        equal, nearby = (self.between(order[1:][s], order[:-1][s]) for s in (is_equal, ~is_equal))
        return equal, nearby

    def is_given_away_by(self, keys: NDArray[np.number]) -> bool:
        """Whether many small groups of rows with equal keys each have one value."""
        sizes = np.unique(keys[~np.isnan(keys)], return_counts=True)[1]
        # Where a group is a whole class, no learner could name that of a held-out group.
        fewest = max(_FEWEST_GROUPS, 3 * self._n_values if self._has_classes else 0)
        if np.sum(sizes > 1) < fewest or sizes.max() > len(keys) / 10:
            return False
        pairs = np.sum(sizes - 1)
        are_enough = pairs >= len(keys) / 5 and pairs * self._unequal >= 10
        return bool(are_enough and self.of_equals(keys)[0] >= _SAME)


def ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes]


def in_order(*keys: NDArray[np.number]) -> Numbers:
    """The rows that have the last key, sorted by it and then by the others. Lots break ties."""
    order: Numbers = np.lexsort((np.random.PCG64(0).random_raw(len(keys[0])), *keys))
    return order.compress(~np.isnan(keys[-1][order]))
