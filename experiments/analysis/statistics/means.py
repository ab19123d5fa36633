"""The confidence interval of a mean over seeds, for MLflow's charts, summaries and reports."""

import functools
import math
from collections.abc import Iterator

import numpy as np
import scipy  # which loads `special` only when it is first used
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]

LEVEL = 0.95
# With fewer seeds even their whole range misses the mean too often for a bootstrap to work.
FEWEST_TO_RESAMPLE = 5
RESAMPLES = 4000
_CURVE_RESAMPLES = 1000
_ENOUGH_TO_BRACKET = 10
# The draws for few seeds are kept. Their products are made in parts that fit the processor's cache.
_MOST_DRAWS_KEPT, _FEW_COLUMNS = 2**19, 16
# Those for many are made again, in batches, for as many columns as take 16 MB.
_DRAWS_AT_ONCE, _FEWEST_AT_ONCE, _MANY_COLUMNS = 2**16, 8, 500


def mean_band(
    curves: ArrayLike, level: float = LEVEL, resamples: int = _CURVE_RESAMPLES
) -> tuple[Floats, Floats, Floats]:
    """The mean curve of several seeds, a row each, and the low and high ends of its interval.

    The interval is a bootstrap, which allows for skewed results. With few seeds that is too narrow,
    so it is widened to at least Student's t interval. One seed gets no interval.
    """
    values = np.asarray(curves, dtype=float)
    known = ~np.isnan(values)
    counts = known.sum(axis=0)
    n = len(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(known, values, 0).sum(axis=0) / counts
        deviations = np.where(known, values - mean, 0)
        error = np.sqrt((deviations**2).sum(axis=0) / (counts - 1) / counts)
    half = scipy.special.stdtrit(counts - 1, (1 + level) / 2) * error
    ends = np.array([-half, half])
    whole = counts == n
    if n >= FEWEST_TO_RESAMPLE and whole.any():
        low, high = bootstrap(deviations[:, whole], level, resamples)
        ends[:, whole] = np.minimum(low, -half[whole]), np.maximum(high, half[whole])
    if n >= _ENOUGH_TO_BRACKET:  # keep the interval between the lowest seed and the highest
        ends = ends.clip(deviations.min(axis=0), deviations.max(axis=0))
    return mean, mean + ends[0], mean + ends[1]


def has_spread(values: ArrayLike) -> bool:
    """Whether the values differ by more than rounding. If not, they can give no interval."""
    return bool(have_spread(np.ravel(values)))


def have_spread(columns: Floats) -> NDArray[np.bool_]:
    """`has_spread` for each column."""
    return np.asarray(np.ptp(columns, axis=0) > 1e-12 * np.abs(columns).max(axis=0))


def bootstrap(columns: Floats, level: float, resamples: int, cut: int = 0) -> Floats:
    """The low and the high ends for each column's mean. All columns share the same resamples.

    With `cut`, the columns must be sorted, and each resample loses so many draws at either end.
    The percentiles are moved outwards for few seeds (Hesterberg).
    """
    n, count = columns.shape
    tail = scipy.special.ndtr(
        math.sqrt(n / (n - 1)) * scipy.special.stdtrit(n - 1, (1 - level) / 2)
    )
    shares, places = np.modf(np.array([tail, 1 - tail]) * (resamples - 1))
    neighbours = np.minimum([places, places + 1], resamples - 1).astype(int)
    is_kept = n * resamples <= _MOST_DRAWS_KEPT
    step = _FEW_COLUMNS if is_kept else _MANY_COLUMNS
    found = np.empty((count, 2, 2))
    # Between such small products, further threads would only burn CPU time in waiting.
    with _threads().limit(limits=1, user_api="blas"):
        for start in range(0, count, step):
            rows = np.ascontiguousarray(columns[:, start : start + step].T)
            if is_kept:
                sums = rows @ _all_tallies(n, resamples, cut)
            else:
                sums = np.hstack([rows @ batch.T for batch in _tallies(n, resamples, cut)])
            sums.sort()  # which is quicker than `np.quantile`'s partition
            found[start : start + step] = sums[:, neighbours]
    below, above = found.swapaxes(0, 1) / (n - 2 * cut)
    return np.transpose(below + shares * (above - below))


def _tallies(n: int, resamples: int, cut: int) -> Iterator[Floats]:
    """Batches of resamples, each as a row of how often it drew each seed.

    They are always the same, so that a report repeats.
    """
    random = np.random.default_rng(0)
    batch = max(_FEWEST_AT_ONCE, _DRAWS_AT_ONCE // n)
    for start in range(0, resamples, batch):
        rows = min(batch, resamples - start)
        places = random.integers(n, size=(rows, n))
        places += n * np.arange(rows)[:, None]
        tallies = np.bincount(places.ravel(), minlength=rows * n).reshape(rows, n)
        if cut:  # The seeds are in order, so the running total says which draws lie in the middle.
            tallies = np.diff(tallies.cumsum(axis=1).clip(cut, n - cut), axis=1, prepend=cut)
        yield tallies.astype(float)


@functools.lru_cache(maxsize=4)
def _all_tallies(n: int, resamples: int, cut: int) -> Floats:
    """A column for each resample."""
    return np.ascontiguousarray(np.vstack(list(_tallies(n, resamples, cut))).T)


_threads = functools.cache(ThreadpoolController)
