"""What XCSClassifier and XCSRegressor share as scikit-learn estimators."""

import copy
import dataclasses
import functools
import numbers
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_array, check_random_state, validation

from xcs.data import identifiers
from xcs.data.likeness import Likeness
from xcs.data.table import Column, Table, is_missing
from xcs.encoding.packing import Words
from xcs.environments.data_set import DataSet
from xcs.learner import Learner
from xcs.settings.declare import SettingError
from xcs.simulation.frozen import FrozenPolicy
from xcs.small import effects, fitting

_PROBLEMS_A_ROW = 30
_FEWEST_IN_FIRST_BATCH = 10
_COMMON = ("population_size", "p_hash", "beta", "mu", "epsilon_0", "theta_ga")

Weights = tuple[float, ...]


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    max_rules: int | None = None
    problems: int | None = None
    categories: Sequence[str | int] | None = None
    keep: Sequence[str] | None = None
    algorithm: str = "xcs"
    population_size: int | None = None
    p_hash: float | None = None
    beta: float | None = None
    mu: float | None = None
    epsilon_0: float | None = None
    theta_ga: float | None = None
    parameters: Mapping[str, Any] | None = None
    random_state: Any = None
    verbose: int = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "learner_")

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is passed on to others, so it holds none of the training rows."""
        state = dict(super().__getstate__())
        if self.__sklearn_is_fitted__():
            state["_effects"] = self._effects  # They can't be worked out without the rows.
            state["learner_"] = copy.copy(self.learner_)
            state["learner_"].move_to(self._data_set.without_rows())
        return state

    @property
    def rules_(self) -> pd.DataFrame:
        """With `max_rules`: a row for each rule of `model_`."""
        validation.check_is_fitted(self)
        if not self._is_small:
            raise AttributeError("rules_ needs a fit with max_rules, such as max_rules=12")
        return pd.DataFrame(self.model_.rules())

    @property
    def interactions_(self) -> pd.DataFrame:
        """The pairs of columns that act together, the strongest first."""
        pairs = self._effects.pairs.items()
        return pd.DataFrame([(*p, size) for p, size in pairs], columns=["one", "other", "strength"])

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share in what moves the predictions for the rows last learnt from."""
        shares = self._effects.columns
        return np.array([shares.get(name, 0.0) for name in self._names(self.n_features_in_)])

    @functools.cached_property
    def _effects(self) -> effects.Effects:
        validation.check_is_fitted(self)
        if self._is_small:
            return self.model_.effects
        env, policy = self._data_set, FrozenPolicy(self.learner_.frozen.trial)
        outputs = functools.partial(self._outputs, policy)
        return effects.of_population(
            outputs, env.encoder, policy.settings.n_words, env.table.inputs
        )

    @property
    def _is_small(self) -> bool:
        return hasattr(self, "model_")

    def _outputs(self, policy: FrozenPolicy, sensations: Words) -> NDArray[np.float64]:
        """The whole population's probabilities or numbers."""
        raise NotImplementedError

    def _forget_what_was_derived(self) -> None:
        for name in ("model_", "_effects"):
            self.__dict__.pop(name, None)

    def _names(self, count: int) -> list[str]:
        return list(getattr(self, "feature_names_in_", (f"x{n}" for n in range(count))))

    def _data(self, table: Table, weights: Weights) -> DataSet:
        """The environment that poses these rows."""
        raise NotImplementedError

    def _fit(self, cells: list[Any], target: Column, weights: Weights) -> Self:
        if self.max_rules is not None:
            fitting.check_size(self.max_rules)
        self._forget_what_was_derived()
        self._begin(cells, target, weights)
        self.learner_.train(self.problems, progress=bool(self.verbose))
        if self.max_rules is not None:
            (self.model_,) = fitting.small_models(self.learner_, [self.max_rules])
        return self

    def _fit_further(self, cells: list[Any], target: Column, weights: Weights) -> Self:
        n_rows = len(target.values)
        self._forget_what_was_derived()
        if not self.__sklearn_is_fitted__():
            if n_rows < _FEWEST_IN_FIRST_BATCH:
                problem = "the first batch settles the bins and categories for good, and has only"
                warnings.warn(f"In partial_fit, {problem} {n_rows} rows.", stacklevel=3)
            self._begin(cells, target, weights)
        else:
            env = self._data_set
            table = Table(tuple(env.encoder.read(self._in_use(cells))), target)
            settled = {"outline": env.outlined(), "exact": env.exact}
            self.learner_.move_to(dataclasses.replace(self._data(table, weights), **settled))
        problems = _PROBLEMS_A_ROW * n_rows if self.problems is None else self.problems
        self.learner_.train(problems, progress=bool(self.verbose))
        return self

    def _policy_on(self, X: Any) -> tuple[FrozenPolicy, Words]:
        """A policy that no other thread uses, and the rows in the kernel's form."""
        columns, policy = self._columns(X), FrozenPolicy(self.learner_.frozen.trial)
        return policy, self._data_set.encoder.sensations(columns, policy.settings.n_words)

    def _columns(self, X: Any) -> list[Column]:
        validation.check_is_fitted(self)
        return list(self._data_set.encoder.read(self._in_use(self._cells(X, reset=False))))

    @property
    def _data_set(self) -> Any:
        """What `_data` gave."""
        return self.learner_.environment

    def _begin(self, cells: list[Any], target: Column, weights: Weights) -> None:
        names = self._names(len(cells))
        listed = self._listed_categories(names)
        for name in set(() if self.keep is None else self.keep).difference(names):
            raise SettingError("keep", f"there is no column {name!r}")
        inputs = tuple(
            Column.of_objects(name, column, name in listed or _is_category(column))
            for name, column in zip(names, cells, strict=True)
        )
        if hasattr(self, "feature_names_in_"):
            inputs = self._without_identifiers(inputs, target, listed)
        env = self._data(Table(inputs, target), weights)

        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        given = {name: value for name in _COMMON if (value := getattr(self, name)) is not None}
        overrides = {**(self.parameters or {}), **given}
        self.learner_ = Learner(env, self.algorithm, seed=seed, **overrides)

    def _without_identifiers(
        self, inputs: tuple[Column, ...], target: Column, listed: set[str]
    ) -> tuple[Column, ...]:
        kept = listed.union(() if self.keep is None else self.keep)
        likeness = Likeness(target.values, target.labels is None)
        names = [
            column.name
            for column in inputs
            if column.name not in kept
            and (
                identifiers.names_rows(column)
                or identifiers.names_subjects(column) > 1
                or identifiers.may_count_rows(column, likeness)
            )
        ]
        if len(names) in (0, len(inputs)):
            return inputs
        problem = (
            f"Columns that name rows or subjects are left out. To learn from them: keep={names}"
        )
        warnings.warn(problem, stacklevel=5)
        return tuple(column for column in inputs if column.name not in names)

    def _in_use(self, cells: list[Any]) -> list[Any]:
        """Of all the columns, those that are learnt from."""
        used = [feature.name for feature in self._data_set.encoder.features]
        if len(used) == len(cells):
            return cells
        by_name = dict(zip(self.feature_names_in_, cells, strict=True))
        return [by_name[name] for name in used]

    def _rows(self, X: Any, y: Any, reset: bool) -> tuple[list[Any], Any]:
        # Checking y alone makes an estimator forget the names of its columns, hence the clone.
        y = validation.validate_data(self if reset else clone(self), y=y)
        cells = self._cells(X, reset)
        validation.check_consistent_length(cells[0], y)
        return cells, y

    def _cells(self, X: Any, reset: bool) -> list[Any]:
        """The columns. A DataFrame's keep their own types."""
        is_frame = hasattr(X, "iloc") and X.ndim == 2 and X.size
        if not is_frame:
            # NumPy would turn the numbers in a mixed list into texts.
            is_mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            array = check_array(X, dtype=object if is_mixed else None, ensure_all_finite=False)
        validation.validate_data(self, X, reset=reset, skip_check_array=True)
        return [X.iloc[:, n] for n in range(X.shape[1])] if is_frame else list(array.T)

    def _listed_categories(self, names: list[str]) -> set[str]:
        known: dict[str | int, str] = dict(enumerate(names))
        known |= {name: name for name in names}
        listed = () if self.categories is None else self.categories
        if any(isinstance(one, bool | np.bool_) for one in listed):
            if len(listed) != len(names) or not all(isinstance(o, bool | np.bool_) for o in listed):
                problem = f"as a mask, must be True or False for each of the {len(names)} columns"
                raise SettingError("categories", problem)
            return {name for name, is_listed in zip(names, listed, strict=True) if is_listed}
        if len(set(listed)) < len(listed) and set(listed) <= {0, 1}:
            raise SettingError("categories", "as a mask, must hold True and False, not 1 and 0")
        for column in listed:
            if column not in known:
                raise SettingError("categories", f"there is no column {column!r}")
        return {known[column] for column in listed}


def takes_batches(estimator: Estimator) -> bool:
    if estimator.max_rules is not None:
        raise AttributeError("max_rules chooses and weighs rules on all rows at once, so use fit")
    return True


def weighted(cells: list[Any], y: Any, weights: Any) -> tuple[list[Any], Any, Weights]:
    """The columns, targets and weights of the rows whose weight is above zero."""
    if weights is None:
        return cells, y, ()
    weights = np.full(len(y), weights) if isinstance(weights, numbers.Real) else weights
    weights = check_array(
        weights, dtype=float, ensure_2d=False, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != (len(y),):
        raise ValueError(f"sample_weight has the shape {weights.shape}, for {len(y)} rows")
    kept = weights > 0
    if not kept.any():
        raise ValueError("sample_weight must hold a weight above zero")
    shares = weights[kept] / weights.max()
    are_equal = shares.min() == 1
    return [one[kept] for one in cells], y[kept], () if are_equal else tuple(shares.tolist())


def _is_category(column: Any) -> bool:
    if str(column.dtype) in ("category", "bool", "boolean"):
        return True
    return column.dtype.kind not in "iufmM" and not all(
        isinstance(cell, numbers.Number) or is_missing(cell) for cell in column
    )
