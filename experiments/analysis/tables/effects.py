"""How far each swept parameter moves a measure, and so which of them matters."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.analysis.results.design import Design
from experiments.analysis.results.groups import Group
from experiments.analysis.statistics.intervals import Estimate, estimates
from experiments.analysis.statistics.means import Floats
from experiments.analysis.tables import wording
from experiments.analysis.tables.summaries import final_mean
from xcs.measures import Measure

# How many standard errors apart two means of sampled configurations must lie. It allows for their
# being the extremes of five ranges, for each of several parameters.
_STANDARD_ERRORS = 3.3


class Effect(NamedTuple):
    """The mean at each value of a key. It is clear if the highest and the lowest lie apart."""

    key: str
    means: dict[str, Estimate]
    is_clear: bool

    @property
    def ends(self) -> list[tuple[float, str]]:
        """The lowest mean and the highest, each with the value that gives it."""
        known = [(one.value, name) for name, one in self.means.items() if not math.isnan(one.value)]
        return [min(known), max(known)] if len(known) > 1 else []

    @property
    def reach(self) -> float:
        return self.ends[1][0] - self.ends[0][0] if self.ends else 0.0


@functools.lru_cache(maxsize=1)
def of(design: Design, measure: str) -> list[Effect]:
    """Each key's effect, the widest first."""
    bins = {key: design.bins(key, design.contrasts(key)) for key in design.keys}
    sets = [groups for named in bins.values() for groups in named.values()]
    marginals, found = iter(_marginals(sets, measure)), []
    for key, named in bins.items():
        effect = Effect(key, {name: next(marginals) for name in named}, False)
        if effect.ends:
            (_, least), (_, most) = effect.ends
            low, high = effect.means[least], effect.means[most]
            # Seeds that all agree have no interval, and a single seed is no evidence.
            has_seeds = all(len(group.seeds) > 1 for group in named[least] + named[most])
            is_apart = np.fmax(low.high, low.value) < np.fmin(high.low, high.value)
            luck = 0.0 if design.is_crossed(key) else _luck([named[least], named[most]], measure)
            effect = effect._replace(is_clear=has_seeds and is_apart and effect.reach > luck)
        found.append(effect)
    return sorted(found, key=lambda effect: -effect.reach)


def sentences(design: Design, measure: Measure) -> Iterator[str]:
    """Which parameter matters most, and how much the others do."""
    effects = [effect for effect in of(design, measure.name) if effect.ends]
    for effect in effects:
        name, reach = design.title(effect.key, short=True), wording.number(effect.reach, measure)
        if not effect.reach:
            yield f"{name} doesn't move the mean."
        elif not effect.is_clear:
            yield f"{name} moves the mean by {reach}, which may be chance."
        else:
            ends = (f"{wording.number(mean, measure)} at {at}" for mean, at in effect.ends)
            verb = "matters most. It moves" if effect is effects[0] and effects[1:] else "moves"
            yield f"{name} {verb} the mean by {reach}: that is {', and '.join(ends)}."


def _luck(sets: Sequence[list[Group]], measure: str) -> float:
    """How far apart sets of sampled configurations may lie through their other parameters."""
    means = [pd.Series([final_mean(group, measure) for group in groups]) for groups in sets]
    return _STANDARD_ERRORS * math.hypot(*(one.std() / math.sqrt(one.count()) for one in means))


def _marginals(sets: Sequence[list[Group]], measure: str) -> list[Estimate]:
    """For each set, the mean of its configurations' means.

    A seed that several configurations share is one piece of evidence.
    """
    every = dict.fromkeys(group for groups in sets for group in groups)
    centres = {g: mean for g in every if not math.isnan(mean := final_mean(g, measure))}
    deviations = {group: group.values(measure) - centre for group, centre in centres.items()}
    sets = [[group for group in groups if group in centres] for groups in sets]

    def by_seed(groups: list[Group]) -> Floats:
        seeds = np.array([seed for group in groups for seed in group.seeds], np.uint64)
        values = pd.Series(np.concatenate([[], *map(deviations.__getitem__, groups)]))
        return values.groupby(seeds).mean().to_numpy()

    found = []
    for groups, scatter in zip(sets, estimates(map(by_seed, sets)), strict=True):
        if groups:
            centre = np.mean([centres[group] for group in groups])
            moved = Estimate(*centre + np.subtract(scatter, scatter.value))
            scatter = moved.within(*groups[0].about(measure).limits)
        found.append(scatter)
    return found
