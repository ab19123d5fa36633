"""Two-sided p-values from all the ways in which a sample could have fallen, ties included.

Ways with the same sum are merged as they arise, so ties make larger samples possible. Each test
gives None where too many ways remain.
"""

from collections.abc import Sequence

import numpy as np

from experiments.analysis.statistics.means import Floats

MOST_WAYS = 2**17
_FEW = 12  # The sums of so few values aren't worth merging.
_ROUNDING = 1e-9


def p_of_signs(gaps: Floats) -> float | None:
    """Against "each gap was as likely to have the other sign"."""
    gaps = gaps[gaps != 0] / abs(gaps).max(initial=0)
    if not (found := _subset_sums(abs(gaps))):
        return None
    return _two_sided(*found, gaps[gaps > 0].sum())


def p_of_whole_signs(gaps: Sequence[int]) -> float | None:
    """The same for small whole numbers, such as ranks. Their sums merge without being sorted."""
    chances, ways = np.zeros(1 + sum(map(abs, gaps))), 0
    chances[0], reach = 1, 1
    for size in sorted(map(abs, gaps)):
        if (ways := ways + 2 * int(np.count_nonzero(chances[:reach]))) > MOST_WAYS:
            return None
        chances[:reach] /= 2
        chances[size : size + reach] += chances[:reach]
        reach += size
    sums = np.flatnonzero(chances)
    return _two_sided(sums.astype(float), chances[sums], sum(gap for gap in gaps if gap > 0))


def p_of_sides(first: Floats, second: Floats) -> float | None:
    """Against "each value was as likely to be in the other sample"."""
    values = np.concatenate([first, second])
    # Each value also adds a step that is larger than all of them, so that a sum shows its count.
    step = len(values) + 1
    values = step + (values - values.min()) / (np.ptp(values) or 1)
    if not (found := _subset_sums(values)):
        return None
    sums, chances = found
    as_many = (sums + 0.5) // step == len(first)
    return _two_sided(sums[as_many], chances[as_many], values[: len(first)].sum())


def _subset_sums(values: Floats) -> tuple[Floats, Floats] | None:
    """The sums of all subsets, and the chance of each."""
    sums, chances, ways = np.zeros(1), np.ones(1), 0
    for value in np.sort(values):
        if (ways := ways + 2 * len(sums)) > MOST_WAYS:
            return None
        sums, chances = np.concatenate([sums, sums + value]), np.concatenate([chances, chances]) / 2
        if len(values) > _FEW:
            _, firsts, places = np.unique(np.round(sums / _ROUNDING), True, True)
            sums, chances = sums[firsts], np.bincount(places, chances).astype(float)
    return sums, chances


def _two_sided(sums: Floats, chances: Floats, seen: float) -> float:
    """Twice the smaller tail."""
    tails = chances[sums >= seen - _ROUNDING].sum(), chances[sums <= seen + _ROUNDING].sum()
    return min(1.0, float(2 * min(tails) / chances.sum()))
