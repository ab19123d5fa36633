"""Several algorithms over several problems, after Demšar (2006).

Each function takes scores with a row for each problem and a column for each algorithm. Higher is
better.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np
import scipy  # which loads `stats`, a second's work, only when a ranking uses it

from tracking.means import LEVEL, Floats

_RESAMPLES = 2000


def mean_ranks(scores: Floats) -> Floats:
    """The best algorithm of a problem has rank 1, and equal ones share the mean of their ranks."""
    return np.asarray(scipy.stats.rankdata(-scores, axis=1).mean(axis=0))


def friedman(scores: Floats) -> float:
    """The p-value against "all algorithms rank alike". It takes three, so two give NaN."""
    if scores.shape[1] < 3:
        return math.nan
    if not np.ptp(scores, axis=1).any():
        return 1.0
    return float(scipy.stats.friedmanchisquare(*scores.T).pvalue)


def wilcoxon(first: Floats, second: Floats) -> float:
    """The two-sided p-value of the signed-rank test, which leaves ties out."""
    if (first == second).all():
        return 1.0
    gaps = first - second
    sizes = np.sort(abs(gaps))
    return _p_of_places(tuple(np.sort(np.sign(gaps) * (1 + sizes.searchsorted(abs(gaps))))))


@functools.lru_cache(maxsize=2**16)
def _p_of_places(places: tuple[float, ...]) -> float:
    """The test sees only the signs and the order of the gaps, which many pairs have in common."""
    return float(scipy.stats.wilcoxon(places).pvalue)


def leads(first: Floats, second: Floats) -> bool:
    """Whether the first has the larger sum of those signed ranks."""
    gaps = (first - second)[first != second]
    return bool(np.sign(gaps) @ scipy.stats.rankdata(abs(gaps)) > 0)


def profile(runs: Sequence[Floats], thresholds: Floats) -> tuple[Floats, Floats, Floats]:
    """The share of runs that score at least each threshold, with its stratified bootstrap interval.

    `runs` has one algorithm's scores for each problem. Every problem counts the same, and its runs
    are resampled among themselves (Agarwal and others, 2021). A single run gives no interval.
    """
    ordered = np.sort(thresholds)
    places, width = ordered.searchsorted(thresholds, "right"), len(thresholds) + 1

    def share(reached: Floats) -> Floats:
        """From how many thresholds each run reaches, with a row for each resample if several."""
        rows = np.atleast_2d(reached).astype(int)
        rows += width * np.arange(len(rows))[:, None]
        tallies = np.bincount(rows.ravel(), minlength=width * len(rows)).reshape(-1, width)
        at_least = tallies[:, ::-1].cumsum(axis=1)[:, ::-1][:, places]
        return np.asarray(at_least.T.reshape(-1, *reached.shape[:-1]) / reached.shape[-1])

    def shares(*samples: Floats, axis: int = -1) -> Floats:
        return np.asarray(np.mean(list(map(share, samples)), axis=0))

    counts = [ordered.searchsorted(scores, "right").astype(float) for scores in runs]
    if min(map(len, runs)) < 2:
        return shares(*counts), np.full(len(thresholds), np.nan), np.full(len(thresholds), np.nan)
    options = {"n_resamples": _RESAMPLES, "batch": 100, "method": "percentile", "rng": 0}
    found = scipy.stats.bootstrap(counts, shares, confidence_level=LEVEL, **options)
    return shares(*counts), found.confidence_interval.low, found.confidence_interval.high
