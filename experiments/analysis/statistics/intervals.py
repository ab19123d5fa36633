"""Means, medians and shares over seeds, with confidence intervals that hold even for few seeds."""

import collections
import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tracking import means
from tracking.means import LEVEL, Floats

Statistic = Literal["mean", "median", "iqm"]

# Each sample takes 32 kB while it is resampled.
_SAMPLES_AT_ONCE = 500


class Estimate(NamedTuple):
    """A value and its confidence interval, whose ends are NaN if the seeds can't give them."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def within(self, least: float, most: float) -> "Estimate":
        """Cut off at the measure's limits, so that the interval of a share doesn't pass 1."""
        return Estimate(*map(float, np.clip(self, least, most)))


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
    found: dict[int, Estimate] = {}
    by_size: dict[int, list[tuple[int, Floats]]] = collections.defaultdict(list)
    for place, values in enumerate(samples):
        sample = np.sort(np.asarray(values, dtype=float))
        sample = sample[~np.isnan(sample)]
        if not len(sample):
            found[place] = Estimate(math.nan)
        elif statistic == "median":
            found[place] = _median(sample, level)
        elif np.isfinite(sample).all() and not means.has_spread(sample):
            found[place] = Estimate(float(sample[0]))
        else:
            by_size[len(sample)].append((place, sample))
    band = _mean_band if statistic == "mean" else _iqm_band
    for alike in by_size.values():
        for start in range(0, len(alike), _SAMPLES_AT_ONCE):
            places, ordered = zip(*alike[start : start + _SAMPLES_AT_ONCE], strict=True)
            rows = np.transpose(band(np.transpose(ordered), level)).tolist()
            found.update(zip(places, map(Estimate._make, rows), strict=True))
    return [found[place] for place in range(len(found))]


def proportion(successes: int, total: int, level: float = LEVEL) -> Estimate:
    """A share of the seeds, with Clopper and Pearson's interval."""
    if not total:
        return Estimate(math.nan)
    tail, failures = (1 - level) / 2, total - successes
    low = special.betaincinv(successes, failures + 1, tail) if successes else 0
    high = special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return Estimate(successes / total, float(low), float(high))


def _mean_band(ordered: Floats, level: float) -> tuple[Floats, ...]:
    return means.mean_band(ordered, level, means.RESAMPLES)


def _iqm_band(ordered: Floats, level: float) -> tuple[Floats, ...]:
    """The interquartile mean of each sorted column, and the ends of its interval."""
    n, cut = len(ordered), len(ordered) // 4
    value = ordered[cut : n - cut].mean(axis=0)
    if n < means.FEWEST_TO_RESAMPLE:
        return (value,)
    finite = np.where(np.isinf(ordered), 0, ordered)
    centre = finite[n // 2]  # Measured from here, a middle half of equal values is exact.
    deviations = finite - centre
    infinite = {end: at for end in (-math.inf, math.inf) if (at := ordered == end).any()}

    def middles(tallies: Floats) -> Floats:
        # The seeds are in order, so the running total says which of their draws lie in the middle.
        kept = np.diff(tallies.cumsum(axis=1).clip(cut, n - cut), axis=1, prepend=cut)
        found = centre + kept @ deviations / (n - 2 * cut)
        for end, at in infinite.items():
            found[kept @ at > 0] += end
        return found

    return value, *means.bootstrap(middles, n, level, means.RESAMPLES)


def _median(ordered: Floats, level: float) -> Estimate:
    """The interval's ends are two of the values. It suits any distribution, but needs six seeds."""
    n, tail = len(ordered), (1 - level) / 2
    # The chance that at most so many seeds lie below the true median, or as many above it.
    chances = special.bdtr(np.arange(n // 2 + 1), n, 0.5)
    beyond = int(chances.searchsorted(tail))
    ends = (ordered[beyond - 1], ordered[-beyond]) if beyond else ()
    return Estimate(*map(float, (np.median(ordered), *ends)))
