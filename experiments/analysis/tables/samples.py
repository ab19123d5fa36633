"""One measure in one configuration: the values that are the evidence, and the gap to another."""

import functools
import math
import statistics
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from experiments.analysis.results import solving
from experiments.analysis.results.groups import Group
from experiments.analysis.results.pools import Pool, Split
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.intervals import Estimate
from experiments.errors import Refused
from experiments.folds import is_series

Window = tuple[int, int] | None
BySeed = Mapping[int, float]


class Sample:
    """By default it has the final values. `read` gives others, for a configuration or a fold.

    Times to solve are cut at the `horizon`, the shortest of all that are compared.
    """

    def __init__(
        self,
        group: Group,
        measure: str,
        horizon: float = math.inf,
        read: Callable[[Group], BySeed] | None = None,
    ) -> None:
        self.group, self.measure, self.horizon = group, measure, horizon
        self._read = read or (self._capped if measure in group.horizons else None)

    @classmethod
    def of(cls, group: Group, measure: str, horizon: float, window: Window = None) -> "Sample":
        """With a window, each value is the mean over those problems."""
        if not (window and group.counts.done):
            return cls(group, measure, horizon)
        if not group.curves(measure).seeds:
            raise Refused(f"{measure} has no curve, so it can't be taken over a window.")
        return cls(group, measure, horizon, lambda part: part.over(*window, measure))

    @functools.cached_property
    def by_split(self) -> Mapping[Split, BySeed]:
        """Each fold's values, for the seeds that have finished all. Empty unless it has folds."""
        if not isinstance(pool := self.group, Pool) or not pool.seeds:
            return {}
        if not self._read:
            return pool.by_split(self.measure)
        read = {split: self._read(member) for split, member in pool.members.items()}
        return {split: {seed: one[seed] for seed in pool.seeds} for split, one in read.items()}

    @functools.cached_property
    def by_seed(self) -> BySeed:
        """Each finished seed's value, if it has one."""
        if folds := list(self.by_split.values()):
            found: BySeed = {s: statistics.fmean(fold[s] for fold in folds) for s in folds[0]}
        elif not self.group.seeds:
            found = {}
        else:
            found = self._read(self.group) if self._read else self.group.final(self.measure)
        return {seed: value for seed, value in found.items() if not math.isnan(value)}

    @property
    def mean(self) -> float:
        return statistics.fmean(self.by_seed.values()) if self.by_seed else math.nan

    @property
    def sign(self) -> int:
        """What makes higher values the better ones."""
        return -1 if self.group.about(self.measure).lower_is_better else 1

    @property
    def censored(self) -> int:
        """For times to solve, how many trials weren't solved by the horizon."""
        parts = self.group.parts if self.measure in self.group.horizons else []
        times = (time for part in parts for time in solving.recorded(part, self.measure).values())
        return sum(time > self.horizon for time in times)

    def over_folds(self, level: float) -> Estimate | None:
        """The mean with an interval that allows for other rows, if there are several folds."""
        if len(self.by_split) < 2 or not self.by_seed:
            return None
        means = self._fold_means(list(self.by_split))
        return Difference(np.zeros(len(means)), means, True, self._held_out).interval(level)

    def difference_to(self, other: "Sample") -> Difference:
        """The other's mean less this one's. Where both have the same folds, those are the units."""
        if len(splits := self._shared_splits(other)) < 2:
            return self.difference_of_trials(other)
        return Difference(self._fold_means(splits), other._fold_means(splits), True, self._held_out)

    def difference_of_trials(self, other: "Sample") -> Difference:
        if not (splits := self._shared_splits(other)):
            return Difference.of(self.by_seed, other.by_seed)
        return Difference.of(self._by_trial(splits), other._by_trial(splits))

    def _shared_splits(self, other: "Sample") -> list[Split]:
        is_alike = self.by_split and self.group.problem == other.group.problem
        return [split for split in self.by_split if split in other.by_split] if is_alike else []

    def _fold_means(self, splits: list[Split]) -> Any:
        return np.array([statistics.fmean(self.by_split[split].values()) for split in splits])

    def _by_trial(self, splits: list[Split]) -> dict[Any, float]:
        return {(split, seed): v for split in splits for seed, v in self.by_split[split].items()}

    @property
    def _held_out(self) -> float:
        """A test set's size over its training set's. In a series that is 1 for the earliest."""
        settings = self.group.settings
        return 1.0 if is_series(settings) else float(1 / (settings["env.folds"] - 1))

    def _capped(self, group: Group) -> BySeed:
        return {seed: min(time, self.horizon) for seed, time in group.final(self.measure).items()}
