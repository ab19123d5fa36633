"""The grid of a sweep. An axis is one key's values, and a point takes one value from each axis."""

import itertools
import math
import random
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from experiments.errors import Refused
from experiments.settings import LARGEST_SEED, MOST_POINTS, MOST_SEEDS, RunSettings
from experiments.sweep.overrides import Axis, Interval

Point = dict[str, Any]


class Grid:
    """The product of its dimensions. Paired keys share one dimension, and so do all intervals."""

    def __init__(self, axes: Mapping[str, Axis], paired: object, sampling: RunSettings) -> None:
        lists = {key: axis for key, axis in axes.items() if not isinstance(axis, Interval)}
        intervals = {key: axis for key, axis in axes.items() if isinstance(axis, Interval)}
        self.intervals, self.sampling = intervals, sampling
        self._dimensions = [
            [{key: lists[key][index] for key in keys} for index in range(len(lists[keys[0]]))]
            for keys in _bundles(lists, paired)
        ]
        if intervals:
            self._dimensions.append(_samples(intervals, sampling))
        self.size = math.prod(map(len, self._dimensions))
        if self.size > MOST_POINTS:
            keys = ", ".join(key for one in self._dimensions if len(one) > 1 for key in one[0])
            raise Refused(f"{keys}: make {self.size:,} points, and the limit is {MOST_POINTS:,}")

    def __iter__(self) -> Iterator[Point]:
        for parts in itertools.product(*self._dimensions):
            yield {key: value for part in parts for key, value in part.items()}


def seeds(value: object) -> Sequence[int]:
    """The seeds that a count, a list or a range stands for."""
    if isinstance(value, range) and min(value[0], value[-1]) >= 0:
        _whole(max(value[0], value[-1]), 0, LARGEST_SEED, "each")
        return value
    if not isinstance(value, list | range):
        return range(_whole(value, 1, MOST_SEEDS, "a count"))
    if not value:
        raise Refused("seeds: the list is empty")
    return tuple(dict.fromkeys(_whole(seed, 0, LARGEST_SEED, "each") for seed in value))


def written(seeds: Sequence[int]) -> int | str:
    """Seeds as an override gives them."""
    if not isinstance(seeds, range):
        return f"[{','.join(map(str, seeds))}]"
    return len(seeds) if seeds == range(len(seeds)) else repr(seeds).replace(" ", "")


def _whole(value: Any, low: int, high: int, what: str) -> int:
    if type(value) not in (int, float) or not low <= value <= high or value != int(value):
        problem = f"{what} must be a whole number from {low} to {high:,}, not {value!r}"
        raise Refused(f"seeds: {problem}")
    return int(value)


def _bundles(lists: Mapping[str, tuple[Any, ...]], paired: Any) -> list[tuple[str, ...]]:
    """The keys of each dimension, in the order in which they were given."""
    nested = isinstance(paired, list) and all(isinstance(item, list) for item in paired)
    bundle_of: dict[str, tuple[str, ...]] = {}
    for keys in paired if nested else [paired]:
        if not isinstance(keys, list) or len(keys) < 2:
            raise Refused("paired: must list two keys or more, as in [algorithm.beta,algorithm.mu]")
        for key in keys:
            if not isinstance(key, str) or key not in lists:
                raise Refused(f"paired: {key} has no list of values")
            if key in bundle_of:
                raise Refused(f"paired: names {key} twice")
            bundle_of[key] = tuple(keys)
        if len({len(lists[key]) for key in keys}) > 1:
            lengths = ", ".join(f"{key} has {len(lists[key])}" for key in keys)
            raise Refused(f"paired: the lists must be equally long, but {lengths}")
    return list(dict.fromkeys(bundle_of.get(key, (key,)) for key in lists))


def _samples(intervals: Mapping[str, Interval], sampling: RunSettings) -> list[Point]:
    """Draw points from the intervals. Raising `samples` keeps the earlier ones, and adds more."""
    keys = sorted(intervals)
    if sampling.samples is None:
        raise Refused(f"{keys[0]}: an interval needs samples=N, the number of points to draw")
    if sampling.sampler == "sobol":
        from scipy.stats import qmc

        with warnings.catch_warnings():  # that a power of two would be better balanced
            warnings.simplefilter("ignore", UserWarning)
            sobol = qmc.Sobol(len(keys), rng=sampling.sampler_seed)
            shares = sobol.random(sampling.samples).tolist()
    else:
        generator = random.Random(sampling.sampler_seed)
        shares = [[generator.random() for _ in keys] for _ in range(sampling.samples)]
    return [
        {key: intervals[key].at(share) for key, share in zip(keys, row, strict=True)}
        for row in shares
    ]
