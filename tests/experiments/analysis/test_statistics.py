"""Simulations of coverage and level. `pytest -s` prints the rates that the docs give."""

import math

import numpy as np
import pytest
from scipy import stats

from experiments.analysis.statistics.differences import Difference, holm
from experiments.analysis.statistics.intervals import Estimate, estimate, proportion
from experiments.analysis.statistics.means import mean_band
from experiments.analysis.statistics.unseen import Reach

# Shapes that final results take: bell-shaped, against a ceiling, and with a long tail.
SHAPES = {
    "normal": stats.norm(5, 1),
    "ceiling": stats.binom(50, 0.95),
    "skewed": stats.lognorm(0.5),
}


def draw(shape, *size, seed=0):
    return SHAPES[shape].rvs(size, random_state=np.random.default_rng([seed, *size])).astype(float)


def slack(rate, runs):
    """Three standard errors of a simulated rate."""
    return 3 * math.sqrt(rate * (1 - rate) / runs)


def rate(name, outcomes):
    print(f"\n{name}: {np.mean(outcomes):.3f} of {len(outcomes):,}", end=" ")
    return np.mean(outcomes)


def difference(first, second, paired):
    return Difference.of(dict(enumerate(first)), dict(enumerate(second, 0 if paired else 1000)))


@pytest.mark.parametrize("seeds", [3, 5, 10, 30])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_curves_band_covers_the_mean(shape, seeds):
    _, low, high = mean_band(draw(shape, seeds, 2000))
    truth = SHAPES[shape].mean()
    covered = rate(f"mean {shape} {seeds}", (low <= truth) & (truth <= high))
    # No interval of the mean from a few seeds knows of a tail that they missed.
    least = 0.95 if shape == "normal" else 0.92
    assert least - slack(least, 2000) <= covered <= 0.97 + slack(0.97, 2000)


@pytest.mark.parametrize("statistic", ["median", "iqm"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_robust_statistics_are_covered(shape, statistic):
    middle = SHAPES[shape].ppf(np.linspace(0.25, 0.75, 10_001))
    truth = np.median(middle) if statistic == "median" else middle.mean()
    found = [estimate(sample, statistic) for sample in draw(shape, 400, 10)]
    covered = rate(f"{statistic} {shape} 10", [low <= truth <= high for _, low, high in found])
    assert covered >= 0.95 - slack(0.95, 400)


def test_a_censored_median_is_covered_and_never_drops_a_run():
    truth, budget = SHAPES["skewed"].median(), 1.3
    times = draw("skewed", 400, 20)
    found = [estimate(np.where(row > budget, np.inf, row), "median") for row in times]
    assert np.mean([low <= truth <= high for _, low, high in found]) >= 0.95 - slack(0.95, 400)
    assert estimate([1, 2, 3, *[np.inf] * 4], "median") == (np.inf, 1, np.inf)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_identical_configurations_seldom_differ(shape, paired):
    sizes = (10, 10) if paired else (5, 30)
    pairs = zip(*(draw(shape, 3000, n, seed=side) for side, n in enumerate(sizes)), strict=True)
    p_values = [difference(*pair, paired).p_different() for pair in pairs]
    assert rate(f"level {shape} {sizes}", np.less_equal(p_values, 0.05)) <= 0.05 + slack(0.05, 3000)


def test_the_correction_holds_the_level_over_all_pairs():
    alarms, uncorrected = [], []
    for configurations in draw("skewed", 400, 5, 10):
        p_values = [
            difference(one, other, True).p_different()
            for place, one in enumerate(configurations)
            for other in configurations[:place]
        ]
        alarms.append(holm(p_values).min() <= 0.05)
        uncorrected.append(min(p_values) <= 0.05)
    assert rate("level of 10 pairs", alarms) <= 0.05 + slack(0.05, 400)
    assert rate("the same uncorrected", uncorrected) > 0.15


@pytest.mark.parametrize("paired", [True, False])
def test_a_true_difference_is_covered_and_found(paired):
    first, second = draw("normal", 2, 500, 10)
    found = [difference(*pair, paired) for pair in zip(first, second + 2, strict=True)]
    least, most = 0.95 - slack(0.95, 500), 0.05 + slack(0.05, 500)
    intervals = [each.interval() for each in found]
    assert rate("difference", [low <= 2 <= high for _, low, high in intervals]) >= least
    chance = stats.norm.cdf(2 / math.sqrt(2))
    intervals = [each.improvement(lower_is_better=False) for each in found]
    assert rate("improvement", [low <= chance <= high for _, low, high in intervals]) >= least
    assert np.mean([each.p_different() <= 0.05 for each in found]) > 0.9
    assert rate("equivalent at the margin", [d.p_equivalent(2) <= 0.05 for d in found]) <= most
    assert np.mean([each.p_equivalent(4) <= 0.05 for each in found]) > 0.9


def test_the_values_are_scipys():
    first, second = draw("skewed", 2, 12)
    paired = stats.ttest_rel(second, first)
    assert difference(first, second, True).p_different() == pytest.approx(paired.pvalue)
    assert difference(first, second, True).interval()[1:] == pytest.approx(
        paired.confidence_interval()
    )
    unpaired = difference(first, second[:7], False)
    tests = [stats.ttest_ind(first, second[:7], equal_var=equal) for equal in (True, False)]
    assert unpaired.p_different() == pytest.approx(max(test.pvalue for test in tests))
    wins = stats.mannwhitneyu(second[:7], first).statistic / (7 * 12)
    assert unpaired.improvement(lower_is_better=True).value == pytest.approx(1 - wins)
    assert proportion(3, 10)[1:] == pytest.approx(stats.binomtest(3, 10).proportion_ci())
    assert estimate(first, "median")[1:] == tuple(stats.quantile_test(first).confidence_interval())


def test_hand_worked_values():
    assert estimate([100, 1, 2, 3, 4, 5, 6, -50], "iqm").value == 3.5
    assert estimate([1, 3, math.nan]) == pytest.approx((2, 2 - 12.706, 2 + 12.706), abs=1e-3)
    assert estimate([7]) == pytest.approx((7, math.nan, math.nan), nan_ok=True)
    assert estimate([2.9] * 9 + [40]).low == pytest.approx(2.9)
    assert estimate([2.9] * 10) == pytest.approx((2.9, math.nan, math.nan), nan_ok=True)
    corrected = holm([0.04, math.nan, 0.01, 0.03])
    assert corrected == pytest.approx([0.06, math.nan, 0.03, 0.06], nan_ok=True)


def test_seeds_that_all_agree_are_no_infinite_evidence():
    assert difference([2.9] * 8, [3.1] * 8, True).p_different() == 2 / 2**8
    assert difference([2.9] * 5, [3.1] * 5, False).p_different() == 2 / 252
    assert difference([1.0] * 8, [1.0] * 8, True).p_different() == 1
    assert math.isnan(difference([1.0] * 8, [1.0] * 8, True).interval().low)
    # Eight successes leave a chance of 0.99 ** 8 that one seed in a hundred fails outright.
    agreeing = difference([1.0] * 8, [1.0] * 8, True)
    assert agreeing.p_unseen(0.01, (0, 1)) == pytest.approx(0.99**8, abs=0.01)


@pytest.mark.parametrize(("successes", "seeds"), [(5, 5), (9, 10), (17, 20), (900, 1000)])
def test_where_a_seed_succeeds_or_fails_the_bounds_are_clopper_and_pearsons(successes, seeds):
    reach = Reach.of([1] * successes + [0] * (seeds - successes), (0, 1))
    found = reach.widening(Estimate(successes / seeds))
    # The bounds are quantiles of 10,000 draws, whose standard error is up to 0.006 here.
    assert found == pytest.approx(proportion(successes, seeds), abs=3 * 0.006)


def test_folds_get_nadeau_and_bengios_test():
    first, second = draw("normal", 2, 10)
    gaps = second - first
    t = gaps.mean() / math.sqrt((1 / 10 + 1 / 9) * gaps.var(ddof=1))
    found = Difference(first, second, paired=True, held_out=1 / 9)
    assert found.p_different() == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_pairing_keeps_most_seeds_or_is_not_done():
    assert difference(range(10), range(9), True).paired
    assert not difference(range(10), range(100), True).paired
    assert math.isnan(difference(range(4), range(10, 14), True).p_different())
