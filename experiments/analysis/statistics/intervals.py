"""Means, medians and shares over seeds, with confidence intervals that hold even for few seeds."""

import collections
import functools
import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from experiments.analysis.statistics import means
from experiments.analysis.statistics.means import LEVEL, Floats

Statistic = Literal["mean", "median", "iqm"]

# Stands in for infinity in a product, where a seed that isn't drawn must add nothing.
_HUGE = 1e290


class Estimate(NamedTuple):
    """A value and its confidence interval, whose ends are NaN if the seeds can't give them."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def within(self, least: float, most: float) -> "Estimate":
        """Cut off at the measure's limits, so that the interval of a share doesn't pass 1."""
        if least <= self.low <= self.value <= self.high <= most:
            return self
        return Estimate(*[float(least if x < least else most if x > most else x) for x in self])


_UNKNOWN = Estimate(math.nan)


def estimate(values: ArrayLike, statistic: Statistic = "mean", level: float = LEVEL) -> Estimate:
    """The mean, median or interquartile mean of the seeds' values. NaN stands for no value.

    The median takes infinities, so that it can serve for runs that never reached a target. Seeds
    that all agree give a mean no interval, since they don't show how far another could stray.
    """
    return estimates([values], statistic, level)[0]


def estimates(
    samples: Iterable[ArrayLike], statistic: Statistic = "mean", level: float = LEVEL
) -> list[Estimate]:
    """`estimate` for each sample. Those of one size are resampled together, which is far faster."""
    if statistic not in ("mean", "median", "iqm"):
        raise ValueError(f"statistic must be mean, median or iqm, not {statistic!r}")
    found: list[Estimate] = []
    # For each size, the different samples as their bytes, each with the places at which it came.
    by_size: dict[int, dict[bytes, list[int]]] = collections.defaultdict(dict)
    for place, values in enumerate(samples):
        found.append(_UNKNOWN)
        sample = np.asarray(values, dtype=float)
        by_size[sample.size].setdefault(sample.tobytes(), []).append(place)
    for size, alike in by_size.items():
        ordered = np.sort(np.frombuffer(b"".join(alike)).reshape(len(alike), size))
        places, known = list(alike.values()), np.count_nonzero(~np.isnan(ordered), axis=1)
        for n in set(known.tolist()) - {0}:
            rows = np.flatnonzero(known == n)
            bands = _bands(ordered[rows, :n].T, statistic, level)  # Sorting has put NaN last.
            for row, one in zip(rows.tolist(), map(Estimate, *bands.tolist()), strict=True):
                for place in places[row]:
                    found[place] = one
    return found


@functools.lru_cache(maxsize=1024)
def proportion(successes: int, total: int, level: float = LEVEL) -> Estimate:
    """A share of the seeds, with Clopper and Pearson's interval."""
    if not total:
        return Estimate(math.nan)
    tail, failures = (1 - level) / 2, total - successes
    low = scipy.special.betaincinv(successes, failures + 1, tail) if successes else 0
    high = scipy.special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return Estimate(successes / total, float(low), float(high))


def _bands(ordered: Floats, statistic: Statistic, level: float) -> Floats:
    """The value of each sorted column and the ends of its interval, as three rows."""
    if statistic == "median":
        return _medians(ordered, level)
    found = np.full((3, ordered.shape[1]), np.nan)
    found[0] = ordered[0]
    with np.errstate(invalid="ignore"):
        varied = means.have_spread(ordered) | np.isinf(ordered).any(axis=0)
        if not varied.any():
            return found
        if statistic == "mean":
            found[:, varied] = means.mean_band(ordered.T[varied].T, level, means.RESAMPLES)
        else:
            found[:, varied] = _interquartile_means(ordered.T[varied].T, level)
    return found


def _interquartile_means(ordered: Floats, level: float) -> Floats:
    n, cut = len(ordered), len(ordered) // 4
    ends = np.full((2, ordered.shape[1]), np.nan)
    if n >= means.FEWEST_TO_RESAMPLE:
        # Measured from here, a middle half of equal values is exact.
        centre = np.nan_to_num(ordered[n // 2], posinf=0, neginf=0)
        deviations = (ordered - centre).clip(-_HUGE, _HUGE)
        ends = centre + means.bootstrap(deviations, level, means.RESAMPLES, cut)
        ends[abs(ends) > math.sqrt(_HUGE)] = np.nan
    return np.vstack([ordered[cut : n - cut].mean(axis=0), ends])


def _medians(ordered: Floats, level: float) -> Floats:
    """The interval's ends are two of the values. It suits any distribution, but needs six seeds."""
    n, tail = len(ordered), (1 - level) / 2
    # The chance that at most so many seeds lie below the true median, or as many above it.
    chances = scipy.special.bdtr(np.arange(n // 2 + 1), n, 0.5)
    beyond = int(chances.searchsorted(tail))
    ends = ordered[[beyond - 1, -beyond]] if beyond else np.full((2, ordered.shape[1]), np.nan)
    return np.vstack([ordered[(n - 1) // 2 : n // 2 + 1].mean(axis=0), ends])
