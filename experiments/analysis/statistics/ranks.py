"""Several algorithms over several problems, after Demšar (2006).

Each function takes scores with a row for each problem and a column for each algorithm. Higher is
better.
"""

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
    return float(scipy.stats.wilcoxon(first, second).pvalue) if (first != second).any() else 1.0


def leads(first: Floats, second: Floats) -> bool:
    """Whether the first has the larger sum of those signed ranks."""
    gaps = (first - second)[first != second]
    return bool(np.sign(gaps) @ scipy.stats.rankdata(abs(gaps)) > 0)


def profile(runs: Sequence[Floats], thresholds: Floats) -> tuple[Floats, Floats, Floats]:
    """The share of runs that score at least each threshold, with its stratified bootstrap interval.

    `runs` has one algorithm's scores for each problem. Every problem counts the same, and its runs
    are resampled among themselves (Agarwal and others, 2021). A single run gives no interval.
    """

    def shares(*samples: Floats, axis: int = -1) -> Floats:
        each = [np.less_equal.outer(thresholds, sample).mean(axis=axis) for sample in samples]
        return np.asarray(np.mean(each, axis=0))

    if min(map(len, runs)) < 2:
        return shares(*runs), np.full(len(thresholds), np.nan), np.full(len(thresholds), np.nan)
    options = {"n_resamples": _RESAMPLES, "batch": 100, "method": "percentile", "rng": 0}
    found = scipy.stats.bootstrap(runs, shares, confidence_level=LEVEL, **options)
    return shares(*runs), found.confidence_interval.low, found.confidence_interval.high
