"""Runs entrants' trials into a results folder, and reads their results."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import tracking
from experiments import trials
from experiments.analysis.search.record import Problem
from experiments.analysis.statistics.means import Floats
from experiments.execution.executors import Executor
from experiments.sweep import reuse
from experiments.tuning.space import Entrant
from tracking import Configuration, Trial
from xcs.measures import TIMES_TO_SOLVE, WHOLE_RUN, whole_run

_Job = tuple[Configuration, int]


class Runner:
    """Its seeds are those of one stage of the tuning. `named` has the keys that the user set."""

    def __init__(
        self,
        writer: tracking.Writer,
        executor: Executor,
        problems: Sequence[Problem],
        seeds: Sequence[int],
        named: list[str],
        progress: bool,
    ) -> None:
        self._writer, self._executor, self._named = writer, executor, named
        self._problems, self.seeds, self._progress = problems, seeds, progress
        self._reuse = reuse.Reuse(writer.path)
        self._recorded: dict[str, Configuration] = {}
        self._results: dict[tuple[str, int], Mapping[str, Any]] = {}
        self.failures: list[Trial] = []
        for trial in tracking.Folder(writer.path).trials():
            if trial.error is None:
                self._note(trial)

    def __call__(self, entrants: Sequence[Entrant], count: int) -> Floats:
        """Their results on the first so many seeds, as `scoring` has them.

        Workers that would be idle run the next seeds in advance. No result is looked at before it
        is asked for, so the number of workers changes nothing.
        """
        if jobs := list(self._missing(entrants, range(count))):
            spare = max(0, self._executor.capacity() - len(jobs))
            jobs += itertools.islice(self._missing(entrants, range(count, len(self.seeds))), spare)
            self._run(jobs)
        return np.array(
            [
                [list(map(_signed, self._problems, self._of(one, turn))) for turn in range(count)]
                for one in entrants
            ]
        )

    def resampled(self, entrants: Sequence[Entrant]) -> Floats:
        """Their results on all seeds, and then those on each resample of any test rows."""
        whole = self(entrants, len(self.seeds))
        further = {}
        for place, turn in np.ndindex(whole.shape[:2]):
            for at, results in enumerate(self._of(entrants[place], turn)):
                problem = self._problems[at]
                if values := json.loads(results.get("resampled", "{}")).get(problem.measure.name):
                    further[place, turn, at] = problem.sign * np.array(values)
        found = np.repeat(whole[None], 1 + max(map(len, further.values()), default=0), axis=0)
        for (place, turn, at), values in further.items():
            found[1:, place, turn, at] = np.where(np.isnan(values), whole[place, turn, at], values)
        return found

    def unsolved(self, entrant: Entrant, count: int) -> int:
        """How many of its trials score their budget because they were never solved."""
        return sum(
            problem.measure.name in TIMES_TO_SOLVE and results.get(problem.measure.name, 0) is None
            for turn in range(count)
            for problem, results in zip(self._problems, self._of(entrant, turn), strict=True)
        )

    def ids(self, entrant: Entrant, count: int) -> list[str]:
        """The configurations that it has in the folder after so many seeds."""
        jobs = (job for turn in range(count) for job in self._jobs(entrant, turn))
        return list(dict.fromkeys(one.id for one, _ in jobs))

    def _of(self, entrant: Entrant, turn: int) -> list[Mapping[str, Any]]:
        return [
            {**self._results[one.id, seed], "horizons": trials.horizons(one.spec)}
            for one, seed in self._jobs(entrant, turn)
        ]

    def _jobs(self, entrant: Entrant, turn: int) -> list[_Job]:
        each = [own[turn % len(own)] for own in entrant.configurations]
        for one in each:
            if one.id not in self._recorded:
                ((self._recorded[one.id], _),) = self._reuse.plan([(one, ())])
        return [(self._recorded[one.id], self.seeds[turn]) for one in each]

    def _missing(self, entrants: Sequence[Entrant], turns: range) -> Iterable[_Job]:
        jobs = (job for turn in turns for one in entrants for job in self._jobs(one, turn))
        return ((one, seed) for one, seed in jobs if (one.id, seed) not in self._results)

    def _run(self, jobs: Sequence[_Job]) -> None:
        wanted: dict[str, tuple[Configuration, list[int]]] = {}
        for one, seed in {(one.id, seed): (one, seed) for one, seed in jobs}.values():
            wanted.setdefault(one.id, (one, []))[1].append(seed)
        reuse.record(self._writer, plan := list(wanted.values()), self._named)
        self._executor.run(plan, self._writer, self._note, self._progress)

    def _note(self, trial: Trial) -> None:
        self._results[trial.configuration, trial.seed] = trial.results
        if trial.error is not None:
            self.failures.append(trial)


def _signed(problem: Problem, results: Mapping[str, Any]) -> float:
    """A trial that was never solved counts as its budget."""
    name = problem.measure.name
    value = whole_run(results) if name == WHOLE_RUN else results.get(name)
    if name in TIMES_TO_SOLVE and results.get(name, 0) is None:
        value = results["horizons"][name]
    return problem.sign * value if value is not None and math.isfinite(value) else -math.inf
