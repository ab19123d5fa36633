"""Data sets whose target is a number."""

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.data_set import DataSet
from xcs.environments.regression import Examples, Regression
from xcs.settings.declare import SettingError

if TYPE_CHECKING:
    from xcs.simulation.frozen import FrozenPolicy


@dataclasses.dataclass(frozen=True, kw_only=True)
class NumericData(Regression, DataSet):
    kind = "numeric_csv"

    @classmethod
    def of(cls, data: DataSet) -> Self:
        """The same rows, with the target as numbers and not as classes."""
        from xcs.data.table import Column

        name = data.table.target.name
        if data.target_numbers is None:
            raise SettingError("task", f"regression needs numbers, and {name!r} holds categories")
        values = {field.name: getattr(data, field.name) for field in dataclasses.fields(cls)}
        table = dataclasses.replace(data.table, target=Column(name, data.target_numbers))
        values.update(table=table, task="regression")
        return cls(**values)

    @property
    def target_name(self) -> str:
        return self.table.target.name

    def examples(self, *, test: bool) -> Examples:
        rows = self.held_out if test else self.training
        inputs = [column.rows(rows) for column in self.table.inputs]
        return Examples(inputs, self.table.target.values[rows])

    def judged(self, predictions: Any, probabilities: Any) -> dict[str, float]:
        targets = self.table.target.values[self.held_out]
        return self._judged(predictions - targets, targets)

    def resampled(self, policy: "FrozenPolicy", count: int) -> list[dict[str, float]]:
        misses, targets = self._outcomes(policy)
        return [self._judged(misses[rows], targets[rows]) for rows in self._resamples(count)]

    @functools.cached_property
    def _target_outline(self) -> tuple[float, ...]:
        if self.outline:
            return self.outline.target
        targets = self.table.target.values[self.training]
        return float(targets.max() - targets.min()) or 1.0, float(targets.mean())

    @property
    def payoff_range(self) -> float:
        return self._target_outline[0]

    @property
    def payoff_offset(self) -> float:
        return self._target_outline[1]

    def defaults(self) -> Defaults:
        return defaults.numbers(len(self.table.answers), self.n_columns)

    def _target_note(self) -> tuple[str, list[str]]:
        target = self.table.target
        return "to predict", [f"{target.name} ({target.values.min():g} to {target.values.max():g})"]
