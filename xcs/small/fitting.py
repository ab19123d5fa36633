"""From a trained learner and its training rows to a small model."""

import math
import numbers
from collections.abc import Iterable, Sequence

import numpy as np

from xcs.data.scoring import row_weights
from xcs.data.table import Column
from xcs.environments.class_data import ClassData
from xcs.environments.data_set import DataSet
from xcs.learner import Learner
from xcs.settings.declare import SettingError
from xcs.small import effects
from xcs.small.choosing import Chooser
from xcs.small.conditions import Condition, Evolved, Slope, Test, evolved
from xcs.small.model import SmallModel, matches, strongest
from xcs.small.weighing import Targets

USUAL_RULES = 12
# Of more rows, so many choose the rules. All weigh them.
_MOST_ROWS = 20_000
_DECIMALS = 2


def check_size(max_rules: object) -> None:
    if not isinstance(max_rules, numbers.Integral) or isinstance(max_rules, bool) or max_rules < 1:
        raise SettingError("max_rules", f"must be a whole number from 1, not {max_rules!r}")


def small_models(
    learner: Learner, sizes: Iterable[int], source: Evolved | None = None
) -> list[SmallModel]:
    """For each size, a model of at most so many rules. `source` stands in for the population."""
    env = learner.environment
    assert isinstance(env, DataSet)
    inputs, values = list(env.training_inputs()), env.table.target.values[env.training]
    shares = row_weights(env.weights, len(values))
    rows = np.sort(np.random.PCG64(0).random_raw(len(values)).argsort()[:_MOST_ROWS])
    chooser = Chooser(
        source or evolved(learner, inputs),
        [column.rows(rows) for column in inputs],
        Targets(values[rows], len(env.table.classes), shares[rows]),
    )
    targets = Targets(values, len(env.table.classes), shares)
    return [_weighed(chooser.conditions(size), env, inputs, targets) for size in sizes]


def _weighed(
    conditions: list[Condition], env: DataSet, inputs: Sequence[Column], targets: Targets
) -> SmallModel:
    """The points are rounded, so that the model is the very one that is printed."""
    covers, values = matches(conditions, inputs), env.table.target.values[env.training]
    points, classes = targets.few_weights(covers) * targets.unit, env.table.classes
    points[0] += targets.mean
    if len(classes) == 2:
        points = np.pad(points, ((0, 0), (1, 0)))
    if classes:  # Only the differences between classes count, so the middle one gets no points.
        is_shifted = points.all(axis=1, keepdims=True) | (len(classes) == 2)
        points -= is_shifted * np.quantile(points, 0.5, axis=1, keepdims=True, method="lower")
    decimals = _DECIMALS - math.floor(math.log10(targets.unit))
    points = points.round(decimals) + 0.0
    start, points = points[0], points[1:]

    if classes:
        favoured, weights = strongest(points)
        is_right = (values == favoured[:, None]) == (weights > 0)[:, None]
    else:
        is_right = np.sign(values - targets.mean) == np.sign(points * covers)
    # The rule that moves the scores most comes first.
    order = np.argsort(-np.linalg.norm(points, axis=1) * covers.std(axis=1), kind="stable")
    order = order[points[order].any(axis=1)]
    conditions = [tuple(sorted(conditions[at], key=_reading_order)) for at in order]
    bonus = None
    if isinstance(env, ClassData) and env.balance:
        bonus = np.log(env.class_weights).round(decimals)
    return SmallModel(
        conditions=tuple(conditions),
        start=start,
        points=points[order],
        bonus=bonus,
        decimals=decimals,
        target=env.table.target.name,
        classes=classes,
        covered=np.count_nonzero(covers, axis=1)[order],
        right=np.count_nonzero(covers * is_right, axis=1)[order],
        effects=effects.of_rules(conditions, points[order], inputs),
    )


def _reading_order(test: Test | Slope) -> tuple[int, bool]:
    return test.place, isinstance(test, Test) and test.sign == "<"
