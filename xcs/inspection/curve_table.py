"""A learner's curves: those that the kernel records, and those of a user's own measure."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from xcs import environments
from xcs.environments import Environment
from xcs.inspection import rule_table
from xcs.kernel.trial import curves
from xcs.kernel.trial.loop import TrialState
from xcs.own_operators import own_measure
from xcs.parameters import Parameters
from xcs.user_code import Code


class CurveTable:
    """An `env` that a method takes is the task in force."""

    def __init__(self, parameters: Parameters, task: Environment) -> None:
        self._parameters, self._task = parameters, task
        self.measured: own_measure.Measured = {}

    def forget(self) -> None:
        """Drop what the user's measure gave, and whatever it keeps in its module."""
        self.measured = {}
        vars(self).pop("_own_measure", None)

    def latest(self, trial: TrialState) -> dict[str, float]:
        row = _now(trial)[0].tolist()
        return {name: kind(row[at]) for name, (at, kind) in self._built_in.items()}

    def own(self, trial: TrialState, env: Environment) -> dict[str, float]:
        """What the user's measure gives now."""
        code = self._parameters.own_measure
        if not (isinstance(code, Code) and code.is_trusted and trial.agent.population.problem):
            return {}
        return self._own_measure(rule_table.rule_columns(trial.agent, env))

    def add_own_row(self, trial: TrialState, env: Environment) -> None:
        """Take the user's measure beside the kernel's latest row, and thin out as that does."""
        self.measured[trial.agent.population.problem] = self.own(trial, env)
        interval = trial.curves.interval
        self.measured = {n: row for n, row in self.measured.items() if n % interval == 0}

    def columns(self, trial: TrialState, env: Environment) -> own_measure.Columns:
        """Every recorded row, and the present one."""
        rows, measured = trial.curves.rows[: trial.curves.n_rows], self.measured
        if (problems := trial.agent.population.problem) % trial.curves.interval:
            rows = np.concatenate([rows, _now(trial)])
            measured = measured | {problems: self.own(trial, env)}
        columns = {
            name: rows[:, at].astype(float if np.isnan(rows[:, at]).any() else kind)
            for name, (at, kind) in self._built_in.items()
        }
        return columns | own_measure.as_columns(measured, columns["problems"])

    @functools.cached_property
    def _built_in(self) -> dict[str, tuple[int, type[float]]]:
        """The kernel's curves that this learner has, each with its place in a row and its type."""
        known = self._task.recorded(environments.Memory(self._parameters.memory_bits))
        places = ((at, name) for at, name in enumerate(curves.COLUMNS) if name in known)
        return {name: (at, int if known[name].is_count else float) for at, name in places}

    @functools.cached_property
    def _own_measure(self) -> Callable[[own_measure.Columns], dict[str, float]]:
        code = self._parameters.own_code(self._task)[own_measure.KEY]
        return own_measure.loaded(code, taken=environments.MEASURES)


def _now(trial: TrialState) -> NDArray[np.float64]:
    rows = np.empty((1, len(curves.COLUMNS)))
    curves.measure_now(trial.curves, trial.agent, trial.world.optimal_conditions, rows[0])
    return rows
