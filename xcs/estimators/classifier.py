"""XCS and UCS as a scikit-learn classifier."""

import dataclasses
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import multiclass
from sklearn.utils.metaestimators import available_if

from xcs.data.calibration import Calibration
from xcs.data.table import Column, Table
from xcs.encoding.packing import Words
from xcs.environments.class_data import ClassData
from xcs.estimators.base import Estimator, Weights, takes_batches, weighted
from xcs.settings.declare import SettingError, declarations
from xcs.simulation.frozen import FrozenPolicy

_BINS = declarations(ClassData)["bins"].default


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class XCSClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A classifier of interval and category rules. Missing values are allowed.

    `algorithm` is a preset such as `xcs` or `ucs`.
    `problems` is the budget, and `bins` says how finely real columns are cut. Columns of text or of
    pandas' `category` type are categories, as are those that `categories` lists by name or
    position, or marks in a mask. The commonest parameters have keywords, and `parameters` takes any
    other. Where one is None, it is what suits the data. `verbose` shows a progress bar. After
    fitting, `learner_` is the `xcs.Learner`, with its `rules()` and `curves()`.

    With `max_rules`, at most so many of the evolved rules are shortened and weighed, and they alone
    predict. `print(classifier.model_)` shows that whole model.

    A DataFrame's columns that name rows or subjects, such as `id`, are left out with a warning,
    unless `keep` lists them. `balance` draws the rows of rare classes more often, which is done by
    default if there is such a class and no `sample_weight`. A pickle holds no training rows.

    `calibrate=False` saves the time of calibrating. `predict_proba` then gives shares of the
    predicted rewards, as a pickle of an earlier release does, and `predict` is the same.
    """

    bins: int = _BINS
    balance: bool | None = None
    calibrate: bool = True
    _calibration = cast(Calibration | None, None)  # An annotation would make it a keyword.

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the start. A row is drawn in proportion to its weight."""
        if self.max_rules is not None and not self.calibrate:
            raise SettingError("calibrate", "can't be off, since max_rules always calibrates")
        cells, y = self._rows(X, y, reset=True)
        multiclass.check_classification_targets(y)
        classes = np.unique(y)
        cells, y, weights = weighted(cells, y, sample_weight)
        self._fit(cells, _target(y, classes), weights).classes_ = classes
        self._calibrate()
        return self

    @available_if(takes_batches)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Go on learning from these rows, for `problems` problems or else for 30 a row.

        The first call must list all `classes`. Its rows settle the bins, the categories, the
        default parameters and the calibration, so they should be many and typical.
        """
        is_first = not self.__sklearn_is_fitted__()
        if is_first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        known = np.unique(classes) if is_first else self.classes_
        if classes is not None and not np.array_equal(np.unique(classes), known):
            raise ValueError(f"classes is {classes!r}, but was {known.tolist()!r} at first")
        cells, y = self._rows(X, y, reset=is_first)
        multiclass.check_classification_targets(y)
        cells, y, weights = weighted(cells, y, sample_weight)
        self._fit_further(cells, _target(y, known), weights).classes_ = known
        if is_first:
            self._calibrate()
        elif self._calibration:
            self._calibration = self._calibration.joined(self._data_set.uncalibrated)
        return self

    def _calibrate(self) -> None:
        is_due = self.calibrate and not self._is_small
        self._calibration = self._data_set.calibration(self.learner_.frozen) if is_due else None

    def predict(self, X: Any) -> NDArray[Any]:
        """The class that the rules choose. It can be a rarer one than the likeliest."""
        if self._is_small:
            best = self.model_.predict(self._columns(X))
        else:
            policy, sensations = self._policy_on(X)
            best = self._data_set.predict(policy, sensations, None)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """They are calibrated on the training rows."""
        if self._is_small:
            return self.model_.probabilities(self._columns(X))
        return self._outputs(*self._policy_on(X))

    def _outputs(self, policy: FrozenPolicy, sensations: Words) -> NDArray[np.float64]:
        scores = self._data_set.scores(policy, sensations).clip(min=1e-12)
        if self._calibration:
            return self._calibration.probabilities(scores)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))

    def _data(self, table: Table, weights: Weights) -> ClassData:
        return ClassData(
            table=table, fold=None, bins=self.bins, weights=weights, balance=self.balance
        )


def _target(y: NDArray[Any], classes: NDArray[Any]) -> Column:
    if len(unknown := y[~np.isin(y, classes)]):
        raise ValueError(f"y holds {unknown.tolist()[0]!r}, which is none of {classes.tolist()!r}")
    return Column("class", np.searchsorted(classes, y).astype(float), tuple(map(str, classes)))
