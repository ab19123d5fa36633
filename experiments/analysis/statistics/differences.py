"""Whether two samples of seeds differ, or are the same within a margin."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from experiments.analysis.statistics import exact
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.statistics.means import LEVEL, Floats
from experiments.analysis.statistics.unseen import Limits, Reach

FEWEST_TO_TEST = 5
# Pairing leaves out the seeds that only one side has, so it must keep most of both.
_PAIRED_SHARE = 0.75


@dataclasses.dataclass(frozen=True)
class Difference:
    """The second sample's mean less the first's. With too few seeds its tests give NaN.

    The samples can also be the folds of a cross-validation. `held_out` is then the size of a test
    set over that of its training set, by which Nadeau and Bengio (2003) allow for shared rows.
    """

    first: Floats
    second: Floats
    paired: bool
    held_out: float = 0

    @classmethod
    def of(cls, first: Mapping[Any, float], second: Mapping[Any, float]) -> "Difference":
        """From each side's value by seed: paired if most seeds are shared."""
        sides = [{s: v for s, v in side.items() if not math.isnan(v)} for side in (first, second)]
        shared = sorted(sides[0].keys() & sides[1].keys())
        paired = len(shared) >= max(1, _PAIRED_SHARE * max(map(len, sides)))
        one, other = (np.array([side[s] for s in (shared if paired else side)]) for side in sides)
        return cls(one, other, paired)

    @property
    def seeds(self) -> int:
        """How many the smaller side has."""
        return min(len(self.first), len(self.second))

    @functools.cached_property
    def value(self) -> float:
        """The difference of the means."""
        return float(self.second.mean() - self.first.mean()) if self.seeds else math.nan

    @property
    def can_be_tested(self) -> bool:
        return self.seeds >= (2 if self.held_out else FEWEST_TO_TEST)

    @functools.cached_property
    def noise(self) -> tuple[float, float]:
        """The standard error of the difference, and its degrees of freedom."""
        if self._is_constant:
            return 0.0, self.seeds - 1
        errors, freedoms = self._tests
        return float(errors.max()), float(freedoms.min())

    def times(self, sign: int) -> "Difference":
        """Of the values with this sign."""
        return dataclasses.replace(self, first=sign * self.first, second=sign * self.second)

    def interval(self, level: float = LEVEL) -> Estimate:
        """Student's interval, which excludes zero when the t-test at this level says so."""
        if self.seeds < 2 or self._is_constant:
            return Estimate(self.value)
        errors, freedoms = self._tests
        half = float(np.max(scipy.special.stdtrit(freedoms, (1 + level) / 2) * errors))
        return Estimate(self.value, self.value - half, self.value + half)

    def p_different(self, borrowed: float = 0) -> float:
        """The two-sided p-value against "the means are equal", with any `borrowed` freedom.

        Sides that tie, as at a ceiling or at the budget, aren't normal, and the t-test
        overrates them. The p-value is then at least that of the exact permutation test.
        """
        p = float(np.minimum(1, 2 * self._p_beyond(abs(self.value), borrowed)))
        return max(p, self._p_exact() or 0) if p < 1 and self._sides_tie else p

    def p_equivalent(self, margin: float) -> float:
        """The p-value of two one-sided tests against "the means differ by the margin or more"."""
        return self._p_beyond(margin - abs(self.value))

    def p_unseen(self, margin: float, limits: Limits) -> float:
        """The same p-value if the seeds may have missed a rare failure within these limits."""
        if not self.seeds:
            return math.nan
        if self.paired:
            span = limits[1] - limits[0]
            reach = Reach.of(self.second - self.first, (-span, span))
        else:
            reach = Reach.of(self.second, limits).less(Reach.of(self.first, limits))
        return reach.p_outside(-margin, margin)

    def improvement(self, lower_is_better: bool, level: float = LEVEL) -> Estimate:
        """The chance that a run of the second beats a run of the first, with ties as half.

        The interval is Newcombe's, which keeps its width where every run wins.
        """
        if not self.seeds:
            return Estimate(math.nan)
        m, n = len(self.first), len(self.second)
        ordered = np.sort(self.first)
        wins = ordered.searchsorted(self.second) + ordered.searchsorted(self.second, "right")
        higher = float(wins.sum()) / (2 * m * n)
        return _newcombe(1 - higher if lower_is_better else higher, m, n, level)

    @functools.cached_property
    def _rounding(self) -> float:
        return float(1e-12 * max(abs(self.first).max(), abs(self.second).max()))

    @property
    def _sides_tie(self) -> bool:
        """Paired sides tie where a seed's gap is zero, or where two seeds' gaps cancel."""
        one, other = self.first, self.second
        if self.paired:
            one, other = one - other, other - one
        ordered = np.sort(one)
        below = ordered.searchsorted(other - self._rounding)
        return bool(np.any(below < ordered.searchsorted(other + self._rounding, "right")))

    def _p_exact(self) -> float | None:
        if self.paired:
            return exact.p_of_signs(self.second - self.first)
        return exact.p_of_sides(self.first, self.second)

    @functools.cached_property
    def _is_constant(self) -> bool:
        samples = [self.second - self.first] if self.paired else [self.first, self.second]
        return all(np.ptp(sample) <= self._rounding for sample in samples)

    @functools.cached_property
    def _tests(self) -> Floats:
        """The standard errors of the t-tests that must agree, and their degrees of freedom.

        Unpaired samples get two. Welch's test finds false differences between skewed samples of
        unequal sizes, and the pooled test between samples of unequal variances.
        """
        if self.paired:
            variance = (self.second - self.first).var(ddof=1) * (1 / self.seeds + self.held_out)
            return np.array([[np.sqrt(variance)], [self.seeds - 1]])
        sizes = np.array([len(self.first), len(self.second)])
        variances = np.array([self.first.var(ddof=1), self.second.var(ddof=1)])
        pooled = np.average(variances, weights=sizes - 1) * (1 / sizes).sum()
        welch = (variances / sizes).sum()
        welch_freedom = 1 / ((variances / sizes / welch) ** 2 / (sizes - 1)).sum()
        return np.array([np.sqrt([pooled, welch]), [sizes.sum() - 2, welch_freedom]])

    def _p_beyond(self, distance: float, borrowed: float = 0) -> float:
        """The chance that the difference comes out this far above its true value, or further."""
        if not self.can_be_tested:
            return math.nan
        if not self._is_constant:
            errors, freedoms = self._tests
            return float(scipy.special.stdtr(freedoms + borrowed, -distance / errors).max())
        # Without any spread there is no t statistic, so this is a permutation test's p-value.
        m, n = len(self.first), len(self.second)
        if distance <= self._rounding:
            return 1.0
        if self.held_out:  # The folds are worth only so many independent ones.
            return float(0.5 ** (n / (1 + n * self.held_out)))
        return 0.5**n if self.paired else 1 / math.comb(m + n, n)


@functools.lru_cache(maxsize=4096)
def _newcombe(chance: float, m: int, n: int, level: float) -> Estimate:
    z, size = -scipy.special.ndtri((1 - level) / 2), (m + n) / 2 - 1

    def excess(at: float) -> float:
        variance = at * (1 - at) * (1 + size * ((1 - at) / (2 - at) + at / (1 + at))) / (m * n)
        return float(abs(chance - at) - z * math.sqrt(variance))

    inside = min(max(chance, 1e-12), 1 - 1e-12)
    ends = (
        end if chance == end else scipy.optimize.brentq(excess, end, inside) for end in (0.0, 1.0)
    )
    return Estimate(chance, *ends)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction for making all these tests. NaN stands for a test that wasn't made."""
    p = np.asarray(p_values, dtype=float)
    made = int(np.count_nonzero(~np.isnan(p)))
    order = np.argsort(p)[:made]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(made, 0, -1)))
    return corrected
