"""A claim's value and interval, allowing for censored trials and for failures that no seed met."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from experiments.analysis.statistics.intervals import Estimate, estimate
from experiments.analysis.statistics.means import Floats
from experiments.analysis.statistics.unseen import Limits, Reach, speak_for_the_rest
from experiments.replication.measures import BySeed, Statistic


class Sample(NamedTuple):
    """Each seed's value. Infinity stands for a censored time, which is at least `censored_at`."""

    values: BySeed
    limits: Limits = (0, math.inf)
    censored_at: float = 0
    is_exact: bool = False

    @property
    def is_censored(self) -> bool:
        return math.inf in self.values.values()

    @property
    def may_hide_a_failure(self) -> bool:
        return not (self.is_exact or speak_for_the_rest(list(self.values.values())))

    def at_most(self, seeds: Iterable[int]) -> Floats:
        return np.array([self.values[seed] for seed in seeds], float)

    def at_least(self, seeds: Iterable[int]) -> Floats:
        values = self.at_most(seeds)
        return np.where(values == math.inf, self.censored_at, values)

    def reach(self, seeds: Sequence[int]) -> Reach:
        least = self.at_least(seeds)
        reach = Reach.exactly(least[0]) if self.is_exact else Reach.of(least, self.limits)
        return reach._replace(high=reach.high + math.inf) if self.is_censored else reach


def measured(sides: Sequence[Sample], statistic: Statistic) -> Estimate:
    """One sample's statistic, or its ratio to a second over the seeds that both have.

    A ratio is that of the means, or the median of each seed's ratio. A seed without a value isn't
    dropped: it leaves the estimate without an interval.
    """
    top = sides[0]
    bottom = sides[1] if len(sides) > 1 else Sample(dict.fromkeys(top.values, 1), is_exact=True)
    seeds = sorted(top.values.keys() & bottom.values.keys())
    if not seeds:
        return Estimate(math.nan)
    above, below = top.at_most(seeds), bottom.at_most(seeds)
    with np.errstate(divide="ignore", invalid="ignore"):
        if np.isnan([above, below]).any():
            return Estimate(estimate(above / below, statistic).value)
        if statistic == "mean":
            return _of_means(top, bottom, seeds)
        least, most = top.at_least(seeds) / below, above / bottom.at_least(seeds)
        value = estimate(above / below, "median").value
    if np.isnan([least, most]).any():
        return Estimate(value)
    return Estimate(value, estimate(least, "median").low, estimate(most, "median").high)


def _of_means(top: Sample, bottom: Sample, seeds: Sequence[int]) -> Estimate:
    above, below = top.at_most(seeds), bottom.at_most(seeds)
    value = float(above.mean() / below.mean())
    if top.is_exact and bottom.is_exact:
        return Estimate(value, value, value)
    if top.is_censored or bottom.is_censored or not math.isfinite(value):
        return top.reach(seeds).over(bottom.reach(seeds)).widening(Estimate(value))
    # Each seed's pull on the ratio, to first order. Their mean is the ratio.
    pulls = value + (above - value * below) / below.mean()
    if top.may_hide_a_failure or bottom.may_hide_a_failure or not speak_for_the_rest(pulls):
        reach = top.reach(seeds).over(bottom.reach(seeds))
    else:
        reach = Reach.of(pulls, (-math.inf, math.inf))
    found = reach.widening(estimate(pulls)._replace(value=value))
    if not bottom.is_exact:
        return found
    ends = min(top.limits[0], above.min()), max(top.limits[1], above.max())
    return found.within(*np.divide(ends, below[0]))
