"""One measure in one pair of configurations: what is tested, and which way is better."""

import math
import statistics
from collections.abc import Mapping
from typing import Any

import numpy as np

from experiments.analysis.results import solving
from experiments.analysis.results.groups import Group
from experiments.analysis.results.pools import Pool, Split
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables.pairs import Pair
from experiments.errors import Refused
from xcs.measures import TO_SOLVE

Window = tuple[int, int] | None


class Contrast:
    """`over_trials` pairs single trials. `tested` is that too, unless folds are the evidence."""

    def __init__(self, pair: Pair, measure: str, window: Window) -> None:
        self.pair, self._measure, self._window = pair, measure, window
        first, second = pair
        self.is_one_problem = first.problem == second.problem
        if isinstance(first, Pool) and isinstance(second, Pool) and (splits := self._splits()):
            sides = [
                {split: side[split] for split in splits}
                for side in map(self._by_split, (first, second))
            ]
            self.tested = self.over_trials = Difference.of(*map(_by_trial, sides))
            if len(splits) > 1 and first.counts.done and second.counts.done:
                means = (
                    [statistics.fmean(seeds.values()) for seeds in side.values()] for side in sides
                )
                one, other = map(np.array, means)
                self.tested = Difference(one, other, True, 1 / (first.settings["env.folds"] - 1))
        else:
            self.tested = self.over_trials = Difference.of(*map(self.values, pair))

    @property
    def lower_is_better(self) -> bool | None:
        """None where neither is better: the measure has no direction, or the problems differ."""
        return self.pair[0].about(self._measure).lower_is_better if self.is_one_problem else None

    @property
    def censored(self) -> list[int]:
        """How many trials of each side weren't solved within the shorter budget."""
        if self._measure != TO_SOLVE:
            return [0, 0]
        times = (
            [t for part in side.parts for t in solving.recorded(part).values()]
            for side in self.pair
        )
        return [sum(time > self._horizon for time in side) for side in times]

    def values(self, group: Group) -> dict[int, float]:
        """Each seed's value. Times are cut at the shorter budget, so that both sides are alike."""
        if self._window and group.counts.done:
            if not group.curves(self._measure).seeds:
                raise Refused(f"{self._measure} has no curve, so it can't be taken over a window.")
            return group.over(*self._window, self._measure)
        most = self._horizon if self._measure == TO_SOLVE else math.inf
        return {seed: min(value, most) for seed, value in group.final(self._measure).items()}

    def improvement(self, level: float) -> Estimate:
        """The chance that a run of B beats one of A. Folds aren't independent, and get none."""
        if self.lower_is_better is None or self.tested.held_out:
            return Estimate(math.nan)
        return self.tested.improvement(self.lower_is_better, level)

    def p_equivalent(self, margin: float) -> float:
        """The larger of the t-tests' p-value and of the one that allows for a rare failure."""
        if math.isnan(usual := self.tested.p_equivalent(margin)):
            return usual
        if any(self.censored):  # An unsolved trial could take any time at all.
            return 1.0
        lows, highs = zip(*(group.limits(self._measure) for group in self.pair), strict=True)
        return max(usual, self.over_trials.p_unseen(margin, (min(lows), max(highs))))

    @property
    def _horizon(self) -> int:
        return min(group.budget for group in self.pair)

    def _splits(self) -> list[Split]:
        first, second = (getattr(group, "members", {}) for group in self.pair)
        return [split for split in first if split in second and self.is_one_problem]

    def _by_split(self, pool: Pool) -> dict[Split, dict[int, float]]:
        if self._window or self._measure == TO_SOLVE:
            return {split: self.values(member) for split, member in pool.members.items()}
        return pool.by_split(self._measure)


def _by_trial(by_split: Mapping[Split, Mapping[int, float]]) -> dict[Any, float]:
    return {(split, seed): v for split, seeds in by_split.items() for seed, v in seeds.items()}
