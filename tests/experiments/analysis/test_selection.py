"""The choice of the best, against answers that are known."""

import itertools

import numpy as np
import pytest
from scipy import stats

from benchmarks import best_set
from experiments.analysis.statistics import selection
from experiments.analysis.statistics.differences import Difference


def by_listing(first, second):
    """Twice the smaller tail, among all ways to deal the values to the two sides."""
    ranks = stats.rankdata([*first, *second])
    seen = ranks[len(first) :].sum()
    sums = np.array([sum(some) for some in itertools.combinations(ranks, len(second))])
    return min(1, 2 * min(np.mean(sums <= seen), np.mean(sums >= seen)))


@pytest.mark.parametrize("levels", [1, 2, 3, 1000])
@pytest.mark.parametrize("sizes", [(5, 5), (5, 8), (9, 5)])
def test_the_rank_test_is_exact_with_any_ties(levels, sizes):
    random = np.random.default_rng([levels, *sizes])
    for _ in range(10):
        first, second = (random.integers(levels, size=n) / 7 for n in sizes)
        assert selection.rank_test(first, second)[0] == pytest.approx(by_listing(first, second))


def test_with_many_seeds_it_agrees_with_scipy():
    random = np.random.default_rng(0)
    first, second = random.normal(0, 1, 40), random.normal(0.5, 1, 50)
    p, sign = selection.rank_test(first, second)
    assert (p, sign) == (pytest.approx(stats.mannwhitneyu(first, second).pvalue), 1)


@pytest.mark.parametrize("failures", range(1, 12))
def test_rare_failures_among_many_equal_seeds_are_not_overrated(failures):
    flawed = (np.arange(30) >= failures).astype(float)
    exact = stats.fisher_exact([[failures, 30 - failures], [0, 30]]).pvalue
    p = selection.rank_test(np.ones(30), flawed)[0]
    assert p >= 0.9 * exact


@pytest.mark.parametrize("samples", [2, 3, 12, 100])
@pytest.mark.parametrize("p", [0.2, 0.01, 1e-4])
def test_the_correction_is_tukeys_range(p, samples):
    gap = stats.norm.isf(p / 2) * np.sqrt(2)
    known = stats.studentized_range.sf(gap, samples, np.inf)
    assert selection.among(p, samples) == pytest.approx(known, rel=1e-3)


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("worse", [[41.5] * 5, [4.4, 4.5, 4.4, 100, 100], [3, 3, 3, 3, 100]])
def test_five_seeds_a_side_that_do_not_overlap_are_decided(count, worse):
    steps = np.array([[2.9] * 5, *[worse] * (count - 1)])
    assert best_set.called_worse(-steps) == (0, list(range(1, count)))


def test_a_wide_gap_is_decided_with_five_seeds_among_many():
    values = np.random.default_rng(0).normal(0.5, 0.01, (100, 5))
    values[7] += 0.07
    leader, worse = best_set.called_worse(values)
    assert (leader, len(worse)) == (7, 99)


@pytest.mark.parametrize("other", [[1.0] * 10, [1.0] * 9 + [0.0], [1 - 1e-15] * 10])
def test_no_spread_one_failure_or_rounding_shows_nothing(other):
    assert best_set.called_worse(np.array([[1.0] * 10, other]))[1] == []


def test_a_verdict_says_what_it_is_about():
    def about(first, second):
        (found,) = selection.evidence([Difference(np.array(first), np.array(second), True)])
        return found.about(1 / selection.RANKS_SHARE, 0.05)

    assert about([4.3] * 6, [4.4, 4.5, 4.6, 4.4, 4.5, 100]) == "typical seed"
    assert about([1.0, 2, 1, 2, 1, 2], [8.0, 9, 9, 8, 8, 9]) == "mean and typical seed"


@pytest.mark.parametrize("shape", best_set.SHAPES)
@pytest.mark.parametrize(("count", "sweeps"), [(2, 400), (12, 100), (100, 20)])
def test_in_simulation_the_best_is_kept_and_few_verdicts_are_false(shape, count, sweeps):
    """A quick form of the benchmark. A true rate of 5% passes it 99 times in 100."""
    allowed = stats.binom.ppf(0.99, sweeps, 0.05) / sweeps
    kept, false, _ = best_set.rates(shape, "all equal", count, 10, sweeps)
    assert 1 - kept <= false + 1e-9 and false <= allowed


def test_in_simulation_the_far_worse_are_ruled_out():
    assert best_set.rates("normal", "spread out", 12, 10, 20)[2] > 0.9
