"""Several algorithms over several problems, after Demšar (2006).

Each function takes scores with a row for each problem and a column for each algorithm. Higher is
better.
"""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np
import scipy  # which loads `stats`, a second's work, only when a ranking uses it

from experiments.analysis.statistics import exact
from experiments.analysis.statistics.means import LEVEL, Floats

_RESAMPLES = 2000
_SHUFFLES = 19_999


def mean_ranks(scores: Floats) -> Floats:
    """The best algorithm of a problem has rank 1, and equal ones share the mean of their ranks."""
    return np.asarray(scipy.stats.rankdata(-scores, axis=1).mean(axis=0))


def friedman(scores: Floats) -> float:
    """The p-value against "all algorithms rank alike". It takes three, so two give NaN.

    It is the chance that shuffling each problem's ranks sets the algorithms' totals this far apart.
    """
    if (count := scores.shape[1]) < 3:
        return math.nan
    rows = scipy.stats.rankdata(scores[np.ptp(scores, axis=1) > 0], axis=1)
    seen = np.square(rows.sum(axis=0)).sum()
    totals, chances, ways = np.zeros((1, count)), np.ones(1), 0
    for row in rows:
        if (ways := ways + len(totals) * math.factorial(count)) > exact.MOST_WAYS:
            return _p_of_shuffles(rows, seen)
        orders = np.array(list(itertools.permutations(row)))
        totals = np.sort(totals[:, None] + orders).reshape(-1, count)
        totals, places = np.unique(totals, axis=0, return_inverse=True)
        chances = np.bincount(places, chances.repeat(len(orders))).astype(float)
    return float(chances[np.square(totals).sum(axis=1) >= seen].sum() / chances.sum())


def _p_of_shuffles(rows: Floats, seen: float) -> float:
    """The chi-squared approximation would find false differences where most algorithms tie."""
    random = np.random.default_rng(0)
    totals, shuffled = np.zeros((2, _SHUFFLES, rows.shape[1]))
    for row in rows:
        shuffled[:] = row
        totals += random.permuted(shuffled, axis=1, out=shuffled)
    return float((np.square(totals).sum(axis=1) >= seen).sum() + 1) / (_SHUFFLES + 1)


def wilcoxon(first: Floats, second: Floats) -> float:
    """The two-sided p-value of the signed-rank test, which leaves out the problems that tie."""
    return _p_of_ranks(tuple(sorted(_signed_ranks(first, second).tolist())))


@functools.lru_cache(maxsize=2**16)
def _p_of_ranks(signed: tuple[float, ...]) -> float:
    """The test sees only the signed ranks, which many pairs have in common."""
    p = exact.p_of_whole_signs([round(2 * rank) for rank in signed])
    return float(scipy.stats.wilcoxon(signed, correction=True).pvalue) if p is None else p


def leads(first: Floats, second: Floats) -> bool:
    """Whether the first has the larger sum of signed ranks."""
    return bool(_signed_ranks(first, second).sum() > 0)


def _signed_ranks(first: Floats, second: Floats) -> Floats:
    """Gaps whose sizes differ only by rounding, such as 0.3 - 0.1 and 0.4 - 0.2, share a rank."""
    gaps = (first - second)[first != second]
    sizes = np.sort(abs(gaps))
    smaller = sizes.searchsorted(abs(gaps) * (1 - 1e-9))
    no_larger = sizes.searchsorted(abs(gaps) * (1 + 1e-9), "right")
    return np.asarray(np.sign(gaps) * (smaller + 1 + no_larger) / 2)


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
