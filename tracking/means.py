"""The confidence interval of a mean over seeds, for MLflow's charts, summaries and reports."""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special  # scipy.stats would take a second to import
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]

LEVEL = 0.95
# With fewer seeds even their whole range misses the mean too often for a bootstrap to work.
FEWEST_TO_RESAMPLE = 5
RESAMPLES = 4000
_CURVE_RESAMPLES = 1000
_ENOUGH_TO_BRACKET = 10
# A batch of draws should fit the processor's cache, yet be worth a product of matrices.
_DRAWS_AT_ONCE, _FEWEST_AT_ONCE = 2**16, 8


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
    half = special.stdtrit(counts - 1, (1 + level) / 2) * error
    ends = np.array([-half, half])
    whole = counts == n
    if n >= FEWEST_TO_RESAMPLE and whole.any():
        columns = deviations if whole.all() else deviations[:, whole]
        low, high = bootstrap(lambda tallies: tallies @ columns / n, n, level, resamples)
        ends[:, whole] = np.minimum(low, -half[whole]), np.maximum(high, half[whole])
    if n >= _ENOUGH_TO_BRACKET:  # keep the interval between the lowest seed and the highest
        ends = ends.clip(deviations.min(axis=0), deviations.max(axis=0))
    return mean, mean + ends[0], mean + ends[1]


def has_spread(values: ArrayLike) -> bool:
    """Whether the values differ by more than rounding. If not, they can give no interval."""
    return bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def bootstrap(
    statistics: Callable[[Floats], Floats], n: int, level: float, resamples: int
) -> Floats:
    """The low and the high ends of several statistics of n seeds, which share the same resamples.

    `statistics` gets a row for each resample, with how often each seed was drawn, and returns a row
    for each. The percentiles are moved outwards for small n (Hesterberg).
    """
    # Between such small products, further threads would only burn CPU time in waiting.
    with _threads().limit(limits=1, user_api="blas"):
        found = np.concatenate([statistics(tallies).T for tallies in _tallies(n, resamples)], 1)
    found.sort()  # which is quicker than leaving it to `quantile`
    tail = special.ndtr(math.sqrt(n / (n - 1)) * special.stdtrit(n - 1, (1 - level) / 2))
    return np.quantile(found, [tail, 1 - tail], axis=1, overwrite_input=True)


def _tallies(n: int, resamples: int) -> Iterator[Floats]:
    """Batches of draws of n seeds, with replacement. Always the same, so that a report repeats."""
    random = np.random.default_rng(0)
    batch = max(_FEWEST_AT_ONCE, _DRAWS_AT_ONCE // n)
    for start in range(0, resamples, batch):
        rows = min(batch, resamples - start)
        places = random.integers(n, size=(rows, n))
        places += n * np.arange(rows)[:, None]
        yield np.bincount(places.ravel(), minlength=rows * n).reshape(rows, n).astype(float)


_threads = functools.cache(ThreadpoolController)
