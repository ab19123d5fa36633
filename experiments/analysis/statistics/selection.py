"""Which of several samples is best, and which can't be told from it.

Two tests share each pair's chance of a false alarm. A rank test speaks for the typical seed, and
keeps its power where seeds tie or some are lost. A t-test speaks for the mean, and can show a wide
gap with fewer seeds than ranks need. The leader was picked for being best, so the p-values are
corrected as if the two most extreme of the remaining samples had been picked (Tukey's range), and
samples are ruled out one by one, as in Hansen, Lunde and Nason's model confidence set (2011).
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.means import LEVEL, Floats

# With this share, five seeds a side that don't overlap are decided among up to four samples.
RANKS_SHARE = 0.85
MEAN, TYPICAL = "mean", "typical seed"
_MOST_RANKED_EXACTLY, _FEWEST_TO_LEND = 40, 5
_GRID, _GRID_STEP = np.linspace(-10, 30, 2001, retstep=True)


class Test(NamedTuple):
    """`sign` is 1 if the second sample lies higher. `share` is its part of the false alarms."""

    about: str
    p: float
    sign: float
    share: float


class Evidence(NamedTuple):
    """The tests of one pair. With too few seeds there are none."""

    tests: tuple[Test, ...] = ()

    @property
    def p(self) -> float:
        return min((min(1, one.p / one.share) for one in self.tests), default=math.nan)

    @property
    def sign(self) -> float:
        """That of the test with the stronger evidence."""
        return min(self.tests, key=lambda one: one.p / one.share).sign if self.tests else 0

    def about(self, strictness: float, alpha: float) -> str:
        """What a shown difference holds for, if its p-value was corrected by this factor."""
        shown = (one for one in self.tests if one.sign == self.sign and one.p * strictness <= alpha)
        return " and ".join(one.about for one in shown)


class _Noise(NamedTuple):
    """What all pairs of a problem say of a pair's standard error, and the degrees of freedom."""

    error: float
    freedom: float
    # Those that a pair may add to its own, because the samples' spreads are alike.
    to_lend: float = 0


def evidence(differences: Sequence[Difference]) -> list[Evidence]:
    """For pairs from one problem.

    A few seeds can agree by chance, which the t-test takes for certainty. So it must also hold with
    the mean variance of all these pairs.
    """
    if not (tested := [one for one in differences if one.can_be_tested]):
        return [Evidence()] * len(differences)
    # With few seeds for so many pairs no ranks could decide, so the t-test takes the larger share.
    seeds, noise = min(max(one.seeds for one in tested), 100), _noise(tested)
    can_rank = among(2 / math.comb(2 * seeds, seeds) / RANKS_SHARE, len(tested) + 1) <= 1 - LEVEL
    share = RANKS_SHARE if can_rank else 1 - RANKS_SHARE
    return [_evidence(one, noise, share) for one in differences]


def _noise(pairs: Sequence[Difference]) -> _Noise:
    errors, freedoms = np.transpose([one.noise for one in pairs])
    firsts = np.array([one.first.var(ddof=1) / len(one.first) for one in pairs])
    seconds = np.array([one.second.var(ddof=1) / len(one.second) for one in pairs])
    # A leader that happened to lose no seed has too little spread, and is in every pair.
    hidden = max(0, seconds.mean() - firsts.mean()) * (1 - 1 / len(pairs))
    error, own = math.sqrt(np.mean(errors**2) + hidden), freedoms.min()
    freedom = max(freedoms.sum() / 2, own)
    if len(pairs) < _FEWEST_TO_LEND or not seconds.all():
        return _Noise(error, freedom)
    # Smyth's estimate (2004), from how much more the variances differ than chance explains.
    excess = np.log(seconds).var(ddof=1) - scipy.special.polygamma(1, freedoms / 2).mean()
    return _Noise(error, freedom, min(2 / max(excess, 1e-9), freedom - own))


def _evidence(one: Difference, noise: _Noise, ranks_share: float) -> Evidence:
    if not one.can_be_tested:
        return Evidence()
    sign = float(np.sign(one.value))
    if one.held_out:  # Folds share rows, and no rank test allows for that.
        return Evidence((Test(MEAN, one.p_different(), sign, 1),))
    pooled, freedom, to_lend = noise
    p_mean = 2 * float(scipy.special.stdtr(freedom, -abs(one.value) / pooled)) if pooled else 0.0
    if p_mean < 1 - ranks_share and (one.noise[0] or not pooled):
        p_mean = max(p_mean, one.p_different(to_lend))
    p_ranks, side = rank_test(one.first, one.second)
    if p_ranks < ranks_share:
        p_ranks = max(p_ranks, _p_unequal_spreads(one.first, one.second))
    typical = Test(TYPICAL, p_ranks, side, ranks_share)
    return Evidence((Test(MEAN, p_mean, sign, 1 - ranks_share), typical))


def rank_test(first: Floats, second: Floats) -> tuple[float, float]:
    """Mann and Whitney's two-sided p-value, and 1 if the second sample lies higher."""
    values = np.concatenate([first, second])
    order, m, n = values.argsort(), len(first), len(second)
    is_new = np.diff(values[order], prepend=-np.inf) > 1e-12 * abs(values).max()
    ties = np.diff(np.flatnonzero(np.append(is_new, True)))
    doubled_ranks = np.repeat(2 * ties.cumsum() - ties + 1, ties)
    total = int(doubled_ranks[order >= m].sum())
    excess = total - n * (m + n + 1)
    if m + n <= _MOST_RANKED_EXACTLY:
        chances = _chances_of_sums(tuple(ties.tolist()), n)
        tail = min(chances[: total + 1].sum(), chances[total:].sum())
    else:
        # Many ties make the sum move in long steps, of which half is taken off.
        deviation = doubled_ranks.std() * math.sqrt(m * n / (m + n - 1))
        tail = (
            scipy.special.ndtr(((ties.max() + 1) / 2 - abs(excess)) / deviation) if deviation else 1
        )
    return min(1.0, 2 * float(tail)), float(np.sign(excess))


def _p_unequal_spreads(first: Floats, second: Floats) -> float:
    """Brunner and Munzel's p-value. Mann and Whitney's is too small where one side varies more."""
    shares = [
        (ordered.searchsorted(own) + ordered.searchsorted(own, "right")) / (2 * len(ordered))
        for own, ordered in ((first, np.sort(second)), (second, np.sort(first)))
    ]
    error = math.sqrt(sum(one.var(ddof=1) / len(one) for one in shares))
    freedom = len(first) + len(second) - 2
    return (
        2 * float(scipy.special.stdtr(freedom, -abs(shares[0].mean() - 0.5) / error))
        if error
        else 0
    )


@functools.lru_cache(maxsize=256)
def _chances_of_sums(ties: tuple[int, ...], n: int) -> Floats:
    """For each number, the chance that n of these doubled ranks add up to it."""
    ways, below, reach = np.zeros((n + 1, sum(ties) * (sum(ties) + 1) + 1)), 0, 1
    ways[0, 0] = 1
    for count in ties:
        rank, below = 2 * below + count + 1, below + count
        for _ in range(count):
            ways[1:, rank : rank + reach] += ways[:-1, :reach]
            reach += rank
    return np.asarray(ways[n] / ways[n].sum())


@functools.lru_cache(maxsize=4096)
def among(p: float, samples: int) -> float:
    """The chance that the two most extreme of so many equal samples give a p-value this small.

    That is Tukey's range of normal samples, summed over where the highest one lies.
    """
    bonferroni = p * samples * (samples - 1) / 2
    if samples <= 2 or not 1e-6 < bonferroni < math.inf or p >= 1:
        return min(bonferroni, 1.0) if p == p else math.nan
    if bonferroni > 1000:
        return 1.0
    gap = -math.sqrt(2) * scipy.special.ndtri(p / 2)
    below = scipy.special.ndtr(_GRID)
    beyond = below ** (samples - 1) - (below - scipy.special.ndtr(_GRID - gap)) ** (samples - 1)
    density = np.exp(-(_GRID**2) / 2) / math.sqrt(2 * math.pi)
    return min(1.0, float(samples * (density * beyond).sum() * _GRID_STEP))


def against_leader(found: Sequence[Evidence], alpha: float) -> Floats:
    """Each p-value, corrected among the samples that remain when its turn comes.

    The leader is each pair's first sample, and higher is better.
    """
    p = np.array([one.p for one in found])
    corrected, so_far = np.full(len(p), np.nan), 0.0
    remaining = 1 + int(np.count_nonzero(~np.isnan(p)))
    for at in np.argsort(p)[: remaining - 1]:
        corrected[at] = so_far = max(so_far, among(float(p[at]), remaining)) if so_far < 1 else 1
        remaining -= so_far <= alpha and found[at].sign < 0
    return corrected
