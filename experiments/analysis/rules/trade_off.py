"""What small models score on held-out rows, beside the whole population and gradient boosting."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from xcs.environments.class_data import TEST_AUC, ClassData
from xcs.environments.data_set import DataSet
from xcs.environments.regression import TEST_R2
from xcs.measures import Measure

if TYPE_CHECKING:
    from xcs import Learner
    from xcs.small.model import SmallModel

SIZES = (1, 2, 4, 8, 12, 20)
SMALL, WHOLE, BOOSTING = "small model", "whole population", "gradient boosting"
_MOST_CATEGORIES = 255  # that scikit-learn takes


class TradeOff(NamedTuple):
    """`scores` has a row for each model and fold. `first` has the first fold's small models."""

    scores: pd.DataFrame
    measures: list[Measure]
    first: "dict[int, SmallModel]"

    def means(self) -> pd.DataFrame:
        """Over the folds, for each `model` and its `max_rules`, which is 0 unless it is small."""
        return self.scores.groupby(["model", "max_rules"], sort=False).mean().reset_index()


def trade_off(learners: "Sequence[Learner]", sizes: Sequence[int], with_boosting: bool) -> TradeOff:
    """For the learners of some folds. The first of the `measures` is AUC or R²."""
    from xcs.small.fitting import small_models

    rows, models = [], []
    for learner in learners:
        env = learner.environment
        assert isinstance(env, DataSet)
        inputs = [column.rows(env.held_out) for column in env.table.inputs]
        models.append(dict(zip(sizes, small_models(learner, sizes), strict=True)))
        for size, model in models[-1].items():
            scores = env.judged(model.predict(inputs), model.probabilities(inputs))
            rows.append(_row(SMALL, size, len(model.conditions), scores))
        rows.append(_row(WHOLE, 0, learner.latest()["macroclassifiers"], learner.evaluate()))
        if with_boosting:
            rows.append(_row(BOOSTING, 0, np.nan, _boosted(env)))
    tests = [TEST_R2 if env.is_regression else TEST_AUC, *env.measures.particular]
    return TradeOff(pd.DataFrame(rows), list(dict.fromkeys(tests)), models[0])


def seconds_for(env: DataSet) -> float:
    """About how long one fold takes at all `SIZES` and with boosting, once its learner is there."""
    return 0.3 + len(env.table.answers) * max(env.n_actions, 2) / 5_000


def _row(model: str, max_rules: int, rules: float, scores: dict[str, float]) -> dict[str, Any]:
    return {"model": model, "max_rules": max_rules, "rules": rules, **scores}


def _boosted(env: DataSet) -> dict[str, float]:
    """The scores of scikit-learn's 100 trees, which learn from the same rows."""
    from sklearn import ensemble
    from threadpoolctl import threadpool_limits

    columns = [one for one in env.table.inputs if not np.isnan(one.values[env.training]).all()]
    # The further column of zeros is there even if no other is.
    X = np.column_stack([*(one.values for one in columns), np.zeros(len(env.training))])
    y, listed = env.table.target.values, [len(one.labels or ()) for one in columns]
    kinds = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
    model = kinds[env.is_regression](
        categorical_features=[0 < count <= _MOST_CATEGORIES for count in [*listed, 0]],
        early_stopping=False,
        random_state=0,
    )
    with threadpool_limits(1):
        model.fit(X[env.training], y[env.training])
        if not isinstance(env, ClassData):
            return env.judged(model.predict(X[env.held_out]), None)
        probabilities, known = np.zeros((env.held_out.sum(), env.n_actions)), model.classes_
        probabilities[:, known.astype(int)] = model.predict_proba(X[env.held_out])[:, : len(known)]
    return env.judged((probabilities * env.class_weights).argmax(axis=1), probabilities)
