"""Each p-value beside a plain count of all the ways in which a small sample could have fallen."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from experiments.analysis.statistics import exact, ranks
from experiments.analysis.statistics.differences import Difference

# Whole numbers, so that the counting here needs no tolerance. The product gets them in tenths.
KINDS = {
    "solved or not": lambda random, size: random.integers(2, size=size),
    "few values": lambda random, size: random.integers(4, size=size),
    "censored": lambda random, size: random.integers(2000, size=size).clip(max=1000),
    "no spread": lambda random, size: np.full(size, random.integers(3)),
    "no ties": lambda random, size: random.integers(10**6, size=size),
}


def samples(kind, *sizes, count=40):
    random = np.random.default_rng(0)
    return [[KINDS[kind](random, size) for size in sizes] for _ in range(count)]


def two_sided(sums, seen):
    return min(1, 2 * min(np.mean(sums >= seen), np.mean(sums <= seen)))


def by_signs(gaps):
    return two_sided(np.array(list(itertools.product((1, -1), repeat=len(gaps)))) @ gaps, sum(gaps))


def by_sides(first, second):
    sums = np.sum(list(itertools.combinations([*first, *second], len(first))), axis=1)
    return two_sided(sums, sum(first))


def by_orders(scores):
    rows = stats.rankdata(scores, axis=1)
    totals = np.sum(list(itertools.product(*map(itertools.permutations, rows))), axis=1)
    return np.mean((totals**2).sum(axis=1) >= (rows.sum(axis=0) ** 2).sum())


@pytest.mark.parametrize("kind", KINDS)
def test_wilcoxons_test(kind):
    for first, second in samples(kind, 9, 9):
        gaps = (first - second)[first != second]
        signed = np.sign(gaps) * stats.rankdata(abs(gaps))
        assert ranks.wilcoxon(first / 10, second / 10) == pytest.approx(by_signs(signed))
        assert ranks.leads(first / 10, second / 10) == (signed.sum() > 0)


@pytest.mark.parametrize("problems", [16, 50, 200])
def test_equal_gaps_make_wilcoxons_test_the_sign_test(problems):
    wins = problems * 2 // 3
    gaps = np.array([1.0] * wins + [-1.0] * (problems - wins) + [0.0] * 7)
    assert ranks.wilcoxon(gaps, 0 * gaps) == pytest.approx(stats.binomtest(wins, problems).pvalue)


def test_wilcoxons_test_is_exact_for_fifty_problems_and_close_beyond():
    gaps = np.random.default_rng(0).normal(0.3, size=100)
    for some, tolerance in ((gaps[:50], 1e-9), (gaps, 0.001)):
        p = stats.wilcoxon(some, method="exact").pvalue
        assert ranks.wilcoxon(some, 0 * some) == pytest.approx(p, abs=tolerance)
    with_half_ranks = stats.rankdata([0, 0, *range(1, 49)])
    assert exact.p_of_signs(with_half_ranks) == 2 / 2**50


@pytest.mark.parametrize("shape", [(2, 3), (5, 3), (3, 4)])
@pytest.mark.parametrize("kind", KINDS)
def test_friedmans_test(kind, shape):
    for (scores,) in samples(kind, shape, count=4):
        assert ranks.friedman(scores / 10) == pytest.approx(by_orders(scores))


def test_friedmans_test_of_many_algorithms_that_mostly_tie():
    """The same one of ten fails in both problems, which happens by chance once in ten times."""
    scores = np.array([[0.0] + [1.0] * 9] * 2)
    assert stats.friedmanchisquare(*scores.T).pvalue < 0.05
    assert ranks.friedman(scores) == pytest.approx(0.1, abs=3 * math.sqrt(0.1 * 0.9 / 20_000))


@pytest.mark.parametrize("kind", KINDS)
def test_the_permutation_tests(kind):
    for first, second, third in samples(kind, 8, 8, 5):
        assert exact.p_of_signs(first / 10 - second / 10) == pytest.approx(by_signs(first - second))
        assert exact.p_of_sides(first / 10, third / 10) == pytest.approx(by_sides(first, third))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "no ties"])
def test_seeds_that_tie_never_get_a_smaller_p_value_than_the_exact_one(kind):
    for first, second, third in samples(kind, 8, 8, 5, count=100):
        if kind == "no spread" or {*(first - second)} & {*(second - first)}:
            found = Difference(first / 10, second / 10, paired=True).p_different()
            assert found >= by_signs(first - second) - 1e-12
        if kind == "no spread" or {*first} & {*third}:
            found = Difference(first / 10, third / 10, paired=False).p_different()
            assert found >= by_sides(first, third) - 1e-12


def test_five_solved_seeds_against_none_show_no_difference_however_many_are_censored():
    budget = np.full(16, 1000.0)
    some_solved = np.array([500, 510, 520, 530, 540, *budget[5:]])
    assert stats.ttest_rel(budget, some_solved).pvalue < 0.02
    assert Difference(budget, some_solved, paired=True).p_different() == 0.0625


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 12, 13, 60, 80])
def test_whole_numbers_get_the_p_value_of_any_others(kind, size):
    for first, second in samples(kind, size, size, count=5):
        gaps = (first - second)[first != second]
        doubled = np.sign(gaps) * 2 * stats.rankdata(abs(gaps))
        p = exact.p_of_whole_signs(doubled.astype(int).tolist())
        assert p == exact.p_of_signs(doubled)
