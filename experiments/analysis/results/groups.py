"""The trials of one configuration, as arrays with a row for each seed."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

import xcs
from experiments import trials as specs
from experiments.analysis.results.sources import Source
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.statistics.means import Floats
from experiments.errors import Refused
from tracking import Configuration, Counts, FolderError, Trial
from tracking.storage.blocks import Block
from tracking.storage.inputs import table_hash
from xcs.budgets import Budget
from xcs.environments import Memory, measures_of, switching
from xcs.goals import Goal
from xcs.mazes.optimum import Optimum
from xcs.measures import TO_SOLVE, WHOLE_RUN, Measure, Measures

if TYPE_CHECKING:
    import pandas as pd


class Curves(NamedTuple):
    """One measure during learning. A seed that has no value at some point has NaN there.

    The `moments` are problems or steps, as the budget is.
    """

    moments: Floats
    seeds: list[int]
    values: Floats

    @property
    def has_values(self) -> bool:
        return not np.isnan(self.values).all()

    def at(self, moments: Floats) -> Floats:
        """Each seed's latest value at each of these moments."""
        import pandas as pd

        latest = pd.DataFrame(self.values.T, index=self.moments).ffill()
        return latest.reindex(moments, method="ffill").to_numpy().T


class Group:
    """One configuration with its trials, from one folder or several."""

    def __init__(self, id: str, sources: Sequence[Source]) -> None:
        self.id = id
        self.sources = sources
        self.folder = sources[0].folder
        self.settings: Mapping[str, Any] = self.folder.configurations[id].settings
        self._spec = self.folder.configurations[id].spec
        self.budget, self.unit = specs.budget(self._spec)
        self.to_solve, self.horizons = specs.to_solve(self._spec), specs.horizons(self._spec)
        self.switch_at = specs.switch_at(self._spec)
        # For each level of performance, what `solving.held` has worked out.
        self.times_held: dict[float, dict[int, float]] = {}
        # What `summaries` has worked out: each measure's mean, alone and with its interval.
        self.means: dict[str, float] = {}
        self.estimates: dict[str, Estimate] = {}

    @property
    def configuration(self) -> Configuration:
        return Configuration(self.id, self.settings, self._spec)

    @property
    def parts(self) -> "list[Group]":
        """The configurations that it stands for. Only a pool of folds has several."""
        return [self]

    @functools.cached_property
    def environment(self) -> xcs.Environment | None:
        """The task that is in force at the end."""
        return self.task and switching.in_force(self.task, self.budget)

    @functools.cached_property
    def task(self) -> xcs.Environment | None:
        """None if it can't be made here: MLflow keeps no large input, and users' code isn't run."""
        try:
            return specs.environment(self.folder.spec(self.id))
        except (FolderError, xcs.SettingError):
            return None

    @functools.cached_property
    def problem(self) -> str:
        """The same for configurations that have the same environment, binned or not.

        Budgets in problems and in steps can't be set against each other, so those are apart too.
        """
        identity = {k: v for k, v in self.identity().items() if k != "exact"}
        return specs.fingerprint(identity if self.unit == "problems" else [identity, self.unit])

    def identity(self) -> Mapping[str, Any]:
        """What sets its environment apart. That of a data set is the same without its rows."""
        stored: Mapping[str, Any] = self._spec["environment"]
        if table := table_hash(stored):
            return {**stored, "table": table, "label": None}
        return specs.with_effective_code(self.task.identity()) if self.task else stored

    def horizon(self, measure: str) -> int:
        """The longest that a time to solve can be. For any other measure, the budget."""
        return self.horizons.get(measure, self.budget)

    @functools.cached_property
    def goal(self) -> Goal | None:
        """What counted as solved, if every finished trial was watched for it."""
        watched = all(self.to_solve in one.columns + one.others for one in self.result_blocks)
        return specs.goal(self._spec) if watched else None

    @property
    def stops(self) -> bool:
        """Whether a trial ended as soon as it was solved."""
        return "stops" in self._spec

    @functools.cached_property
    def declared(self) -> Measures:
        """All the measures of its kind of environment."""
        return measures_of(self._spec["environment"])

    @property
    def memory(self) -> Memory:
        return Memory.of(self._spec["parameters"])

    @property
    def recall(self) -> int:
        return int(self._spec["parameters"].get("recall", 0))

    def about(self, measure: str) -> Measure:
        """A measure's label, direction and limits in this configuration's problem."""
        return self.declared[measure]

    def limits(self, measure: str) -> tuple[float, float]:
        """The values that one seed can have, given the population's size and the cap on steps."""
        about, env = self.about(measure), self.environment
        least, most = about.limits
        if about.unit == "rules":
            return least, self.settings.get("algorithm.population_size", most)
        return least, 1 if about.unit == "share" else env.most(measure) if env else most

    @functools.cached_property
    def optimum(self) -> Optimum | None:
        """The fewest steps that this learner's register allows, where that can be worked out."""
        return self.environment.optimum(self.memory) if self.environment else None

    @functools.cached_property
    def trials(self) -> list[Trial]:
        """One for each seed, done or failed, without curves or rules. For many that is costly."""
        found = (trial for source in reversed(self.sources) for trial in source.trials[self.id])
        done = {trial.seed: trial for trial in found if trial.error is None}
        return sorted([*done.values(), *self.failures], key=lambda trial: trial.seed)

    def trial(self, seed: int) -> Trial:
        """A finished seed's trial, with its curves and rules."""
        folder = next(s.folder for s in self.sources if seed in s.finished(self.id))
        found = next(one for one in folder.trials([self.id]) if one.seed == seed)
        return folder.trial(found.id)

    @functools.cached_property
    def seeds(self) -> list[int]:
        """Those that have finished, in order."""
        return sorted(seed for block in self.result_blocks for seed in block.seeds.tolist())

    @functools.cached_property
    def failures(self) -> list[Trial]:
        """A failed trial for each seed that no folder has finished."""
        found = {t.seed: t for source in self.sources for t in source.failures[self.id]}
        return [found[seed] for seed in sorted(found.keys() - self.seeds)]

    @functools.cached_property
    def counts(self) -> Counts:
        planned = set().union(*(source.planned[self.id] for source in self.sources))
        missing = planned.difference(self.seeds, (trial.seed for trial in self.failures))
        return Counts(len(self.seeds), len(self.failures), len(missing))

    @property
    def tried(self) -> int:
        """How many trials it has, done or failed."""
        return sum(part.counts.done + part.counts.failed for part in self.parts)

    @functools.cached_property
    def measures(self) -> list[str]:
        """The final values that are numbers."""
        names = dict.fromkeys(name for block in self.result_blocks for name in block.columns)
        own = [name for name in names if name not in self.horizons]
        times = self.horizons if own and self.goal else ()
        return [*own, *([WHOLE_RUN] if "performance" in own else []), *times]

    def stored(self, result: str) -> Floats:
        """A result as each finished trial recorded it, or NaN where that is no number."""
        values = self._column(result)
        if not (result == TO_SOLVE == self.to_solve and self.goal):
            return values
        ends_well = self.goal.is_met_by(cast("float", self._column(self.goal.measure)))
        if len(unsolved := np.flatnonzero(np.isnan(values) & ends_well)):
            names, values = ("problems", self.goal.measure, *self.declared.of_policy), values.copy()
            known = {name: self._column(name).tolist() for name in names}
            for row in unsolved:
                results = {name: known[name][row] for name in known} | {TO_SOLVE: None}
                values[row] = specs.solved_at(self._spec, results) or np.nan
        return values

    def _column(self, result: str) -> Floats:
        parts = [
            block.values[:, block.columns.index(result)]
            if result in block.columns
            else np.full(len(block.seeds), np.nan)
            for block in self.result_blocks
        ]
        return parts[0] if len(parts) == 1 else np.concatenate([[], *parts])[self._order]

    def values(self, measure: str) -> Floats:
        """The last value of each of `seeds`. An unsolved trial counts as its horizon."""
        if measure == WHOLE_RUN:
            exploited = self.stored("exploit_problems")
            return self.stored("performance_total") / np.where(exploited, exploited, np.nan)
        if measure in self.horizons and self.goal:
            return np.where(np.isnan(times := self.stored(measure)), self.horizons[measure], times)
        return self.stored(measure)

    def final(self, measure: str) -> dict[int, float]:
        """Those values by seed."""
        return dict(zip(self.seeds, self.values(measure).tolist(), strict=True))

    def curves(self, measure: str) -> Curves:
        """The finished seeds' curves. There are none if this measure wasn't recorded.

        A trial that stopped when it was solved keeps its last value, so that a mean has every seed.
        """
        if not (blocks := self._blocks(measure)):
            return Curves(np.empty(0), [], np.empty((0, 0)))
        if self.unit == "steps":
            return self._over_steps(blocks)
        if len(blocks) == 1:
            _, seeds, points, values, _ = blocks[0]
            problems = np.array(points, float)
        else:
            problems = np.unique(np.concatenate([block.columns for block in blocks], dtype=float))
            seeds = np.sort(np.concatenate([block.seeds for block in blocks]))
            values = np.full((len(seeds), len(problems)), np.nan)
            for block in blocks:
                rows = seeds.searchsorted(block.seeds)
                values[rows[:, None], problems.searchsorted(block.columns)] = block.values
        found = Curves(problems, seeds.tolist(), values)
        return found._replace(values=found.at(found.moments)) if self.stops else found

    def _over_steps(self, blocks: list[Block]) -> Curves:
        """At each mark, the values at the end of the problem in which it was reached."""
        marks = np.array(Budget(self.budget, self.unit).marks, float)
        rows, steps = (
            {seed: row for one in some for seed, row in zip(one.seeds, one.values, strict=True)}
            for some in (blocks, self._blocks("steps"))
        )
        seeds = sorted(rows)
        values = [rows[seed][steps[seed][:-1].searchsorted(marks)] for seed in seeds]
        return Curves(marks, list(map(int, seeds)), np.array(values))

    def recorded(self, start: int, stop: int) -> tuple[int, int]:
        """The recorded moments that lie nearest to a window's ends."""
        if self.stops:
            raise Refused("These trials stopped when they were solved, so they share no window.")
        if not 0 <= start < stop <= self.budget:
            whole = f"{self.budget:,} {self.unit}"
            raise Refused(f"The window {start}:{stop} doesn't lie within {whole}.")
        points = np.append(0, self.curves("problems").moments)
        if len(points) == 1:
            return start, stop
        first, last = (int(points[np.abs(points - end).argmin()]) for end in (start, stop))
        if first == last:
            step = f"{points[1]:,.0f} {self.unit}"
            raise Refused(f"The window {start}:{stop} is shorter than the curves' step of {step}.")
        return first, last

    def over(self, start: int, stop: int, measure: str = "performance") -> dict[int, float]:
        """Each finished seed's mean over the moments after `start`, up to and including `stop`.

        For performance that is the exact mean of the exploit problems. For any other measure it is
        the mean of the curve's points.
        """
        import pandas as pd

        start, stop = self.recorded(start, stop)
        if measure == "performance":
            means = self._gain("performance_total", start, stop)
            means /= self._gain("exploit_problems", start, stop).replace(0, np.nan)
        else:
            problems, seeds, values = self.curves(measure)
            inside = (start < problems) & (problems <= stop)
            means = pd.DataFrame(values[:, inside], index=seeds).mean(axis=1)
        return dict(zip(means.index, means, strict=True))

    def _gain(self, total: str, start: int, stop: int) -> "pd.Series[float]":
        import pandas as pd

        problems, seeds, values = self.curves(total)
        before, after = (values[:, problems == end].sum(axis=1) for end in (start, stop))
        return pd.Series(after - before, index=seeds, dtype=float)

    @functools.cached_property
    def result_blocks(self) -> list[Block]:
        return self._blocks(None)

    @functools.cached_property
    def _order(self) -> NDArray[np.intp]:
        """What puts the rows of all blocks of results in the order of their seeds."""
        seeds = [seed for block in self.result_blocks for seed in block.seeds.tolist()]
        return np.argsort(np.array(seeds, np.uint64))

    def _blocks(self, curve: str | None) -> list[Block]:
        """A seed that several folders have finished comes from the first of them."""
        blocks = list(self.sources[0].blocks(self.id, curve))
        taken: list[int] = []
        for earlier, source in itertools.pairwise(self.sources):
            taken += earlier.finished(self.id)
            blocks += (block.without(taken) for block in source.blocks(self.id, curve))
        return [block for block in blocks if len(block.seeds)]
