"""Cross-validation: the folds of one learner on one data set, read as a single configuration."""

import collections
import functools
import statistics
from collections.abc import Sequence

import numpy as np

from experiments import folds
from experiments import trials as specs
from experiments.analysis.results.groups import Curves, Group
from experiments.analysis.statistics.means import Floats
from tracking import Counts, Trial
from tracking.storage.blocks import Block

Split = tuple[int, int]


class Pool(Group):
    """Each seed has one value: its mean over the folds, if it has finished them all."""

    def __init__(self, members: Sequence[Group]) -> None:
        super().__init__(members[0].id, members[0].sources)
        self.members: dict[Split, Group] = {
            (one.settings["env.split_seed"], one.settings["env.fold"]): one for one in members
        }
        self.settings = {k: v for k, v in self.settings.items() if k not in folds.SPLIT_KEYS}

    @property
    def parts(self) -> list[Group]:
        return list(self.members.values())

    @functools.cached_property
    def problem(self) -> str:
        whole = self.identity()
        return specs.fingerprint(
            {k: v for k, v in whole.items() if f"env.{k}" not in (*folds.SPLIT_KEYS, "env.exact")}
        )

    @functools.cached_property
    def trials(self) -> list[Trial]:
        return [trial for one in self.parts for trial in one.trials]

    @functools.cached_property
    def seeds(self) -> list[int]:
        """Those that have finished every fold."""
        return sorted(set.intersection(*(set(one.seeds) for one in self.parts)))

    @functools.cached_property
    def failures(self) -> list[Trial]:
        return [trial for one in self.parts for trial in one.failures]

    @functools.cached_property
    def counts(self) -> Counts:
        _, failed, missing = map(sum, zip(*(one.counts for one in self.parts), strict=True))
        return Counts(len(self.seeds), failed, missing)

    def stored(self, result: str) -> Floats:
        return np.concatenate([one.stored(result) for one in self.parts])

    def by_split(self, measure: str) -> dict[Split, dict[int, float]]:
        """Each fold's value for each seed. Their mean over the folds is the seed's value."""
        if measure != "balanced_accuracy":
            finals = {split: one.final(measure) for split, one in self.members.items()}
            return {split: {s: values[s] for s in self.seeds} for split, values in finals.items()}
        by_seed = collections.defaultdict(list)
        for trial in self.trials:
            by_seed[trial.seed].append(trial)
        parts = {seed: folds.balanced_parts(by_seed[seed]) for seed in self.seeds}
        return {
            split: {seed: parts[seed][place] for seed in self.seeds}
            for place, split in enumerate(self.members)
        }

    def values(self, measure: str) -> Floats:
        parts = self.by_split(measure).values()
        return np.array([statistics.fmean(part[seed] for part in parts) for seed in self.seeds])

    def curves(self, measure: str) -> Curves:
        found = [one.curves(measure) for one in self.parts]
        if not (self.seeds and all(curves.seeds for curves in found)):
            return Curves(np.empty(0), [], np.empty((0, 0)))
        problems = functools.reduce(np.union1d, (curves.moments for curves in found))
        values = [curves.at(problems)[np.isin(curves.seeds, self.seeds)] for curves in found]
        return Curves(problems, self.seeds, np.mean(values, axis=0))

    @functools.cached_property
    def result_blocks(self) -> list[Block]:
        return [block for one in self.parts for block in one.result_blocks]


def pooled(groups: Sequence[Group]) -> list[Group]:
    """The groups, with folds as pools if any learner has several."""
    copies = collections.Counter(group.id for group in groups)
    found: dict[object, list[Group]] = collections.defaultdict(list)
    for group in groups:
        key = None if isinstance(group, Pool) else folds.pool_key(group.configuration)
        # Folders that hold the same configuration are kept apart when they are to be compared.
        found[(key, group.folder if copies[group.id] > 1 else None) if key else group].append(group)
    if len(found) == len(groups):
        return list(groups)
    return [key if isinstance(key, Group) else Pool(members) for key, members in found.items()]
