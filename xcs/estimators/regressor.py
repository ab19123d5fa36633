"""XCSF as a scikit-learn regressor."""

import dataclasses
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if

from xcs.data.table import Column, Table
from xcs.encoding.packing import Words
from xcs.environments.numeric_data import NumericData
from xcs.estimators.base import Estimator, Weights, takes_batches, weighted
from xcs.simulation.frozen import FrozenPolicy


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class XCSRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A regressor whose rules each fit a linear model to a box of inputs.

    The keywords are those of `XCSClassifier`, without `bins`. Inputs and targets need no scaling,
    and a missing number counts as its column's mean. `epsilon_0` is the error that is good enough,
    as a share of the targets' range. With `max_rules`, each rule adds a constant.
    """

    algorithm: str = "xcsf"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the start. A row is drawn in proportion to its weight."""
        return self._fit(*self._batch(X, y, sample_weight, reset=True))

    @available_if(takes_batches)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Go on learning from these rows, for `problems` problems or else for 30 a row.

        The first rows settle the ranges, the categories and the default parameters, so they should
        be many and typical.
        """
        return self._fit_further(
            *self._batch(X, y, sample_weight, reset=not self.__sklearn_is_fitted__())
        )

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Where no rule matches, it is the mean of the training targets."""
        if self._is_small:
            return self.model_.predict(self._columns(X))
        return self._outputs(*self._policy_on(X))

    def _outputs(self, policy: FrozenPolicy, sensations: Words) -> NDArray[np.float64]:
        return policy.numbers(sensations)

    def _batch(
        self, X: Any, y: Any, sample_weight: Any, reset: bool
    ) -> tuple[list[Any], Column, Weights]:
        cells, y, weights = weighted(*self._rows(X, y, reset), sample_weight)
        return cells, Column.of_objects("y", y, is_category=False), weights

    def _data(self, table: Table, weights: Weights) -> NumericData:
        return NumericData(table=table, fold=None, exact=True, weights=weights)
