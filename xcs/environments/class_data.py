"""Data sets whose target is a class: one training row, one answer, one reward."""

import dataclasses
import functools
import math
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.base import Environment, Memory
from xcs.environments.data_set import VALIDATION_FOLDS, DataSet
from xcs.environments.numeric_data import NumericData
from xcs.goals import ANSWER_COST, Finding, Goal
from xcs.measures import AMOUNT, FRACTION_CORRECT, TEST_ACCURACY, Measure, Measures
from xcs.settings.declare import Need, SettingError, setting

if TYPE_CHECKING:
    from xcs.data.calibration import Calibration
    from xcs.encoding.packing import Words
    from xcs.kernel.trial.world import World
    from xcs.simulation.frozen import FrozenPolicy

BALANCED_ACCURACY = FRACTION_CORRECT.of_policy("balanced_accuracy", "Balanced accuracy")
TEST_AUC = FRACTION_CORRECT.of_policy("test_auc", "AUC in the test", is_main=False)
TEST_LOG_LOSS = Measure("test_log_loss", "Log loss in the test", "", True, AMOUNT, "policy")
_ENCODING_COST = 1000  # of the test rows, in learning steps
_FEW_CLASSES, _FEWEST_ROWS_A_CLASS = 20, 5
# A class is rare if the commonest has over so many times its rows.
_RARE = 5
# Up to so many further learners are trained, until they have held out so many training rows.
_CALIBRATING_FOLDS, _CALIBRATING_ROWS = 3, 400
_TO_REGRESS = "algorithm=xcsf predicts it as a number, as does env.task=regression, and "
_NUMBER = r"[-+]?[\d.,]+([eE][-+]?\d+)?"


@dataclasses.dataclass(frozen=True, kw_only=True)
class ClassData(DataSet):
    """A CSV, Excel, ARFF, KEEL or Parquet file of yours, with a class or a number to predict."""

    kind = "csv"
    measures = Measures(FRACTION_CORRECT, TEST_ACCURACY, BALANCED_ACCURACY, TEST_AUC, TEST_LOG_LOSS)

    balance: bool | None = setting(
        None,
        "Whether rare classes are drawn more often in training. Null is true if there is one.",
        Need("classes", lambda env: not env.is_regression),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.balance:  # Without a rare class, null and false are one setting.
            is_due = self.balance is None and not self.weights
            object.__setattr__(self, "balance", is_due if self.has_rare_class else None)

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        return super().restored({"balance": False, **values})

    def to_dict(self) -> dict[str, Any]:
        """It has a `balance` only if there is a rare class, or the user asked for it."""
        return {k: v for k, v in super().to_dict().items() if k != "balance" or v is not None}

    def identity(self) -> dict[str, Any]:
        return {
            key: value for key, value in super().identity().items() if key != "balance" or value
        }

    @classmethod
    def measures_of(cls, values: Mapping[str, Any]) -> Measures:
        """Never to name a rare class gives a fine accuracy, so the balanced one comes first."""
        if "balance" not in values:
            return cls.measures
        tests = dict.fromkeys([BALANCED_ACCURACY, *cls.measures.particular])
        return Measures(FRACTION_CORRECT, *tests)

    def goal_measures(self, memory: Memory) -> list[str]:
        names = super().goal_measures(memory)
        if self.balance is None:
            return names
        return sorted(names, key=lambda name: name != BALANCED_ACCURACY.name)

    def notes(self) -> list[str]:
        if not (self.balance and self.path):
            return super().notes()
        drawn = "a class is rare, so training draws all classes equally often"
        return [*super().notes(), f"{self.path}: {drawn}, and balanced_accuracy is what counts"]

    @functools.cached_property
    def has_rare_class(self) -> bool:
        """The same in all folds. A class with too few rows to be learnt from doesn't count."""
        import numpy as np

        counts = np.bincount(self.table.answers[: -self.test_rows or None], minlength=1)
        return bool(np.any((counts >= _FEWEST_ROWS_A_CLASS) & (counts * _RARE < counts.max())))

    @functools.cached_property
    def class_weights(self) -> Any:
        """For each class, how many times as often as otherwise each of its rows is drawn."""
        import numpy as np

        counts = np.bincount(self.table.answers[self.training], minlength=self.n_actions)
        if not self.balance:
            return np.ones(self.n_actions)
        return counts.max() / counts.clip(min=_FEWEST_ROWS_A_CLASS)

    @property
    def n_actions(self) -> int:
        return len(self.table.classes)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.table.classes

    def encoded(self, as_numbers: bool) -> Environment:
        if self.task == "regression" or (self.task == "auto" and as_numbers):
            self._refuse_stray_texts()
            if self.task == "regression" or (
                self.target_numbers is not None and self.n_actions > 2
            ):
                return NumericData.of(self).encoded(as_numbers)
        if self.task == "auto" and self.path:
            self._refuse_endless_classes()
        return super().encoded(as_numbers)

    def defaults(self) -> Defaults:
        rows = len(self.table.answers)
        return defaults.classes(rows, self.n_columns, self.n_actions, self.has_real_column)

    def world(self, n_words: int) -> "World":
        answers, weights = self.table.answers[self.training], self.weights
        if self.balance:
            weights = (self.class_weights[answers] * (weights or 1)).tolist()
        return self._world(
            n_words,
            kind="examples",
            sensations=self.encoder.sensations(self.training_inputs(), n_words),
            outcomes=answers[:, None],
            weights=weights,
        )

    def scores(self, policy: "FrozenPolicy", sensations: "Words") -> Any:
        """For each row and class, the predicted share of the reward."""
        import numpy as np

        return policy.class_scores(sensations, np.array(self._target_outline))

    def predict(self, policy: "FrozenPolicy", sensations: "Words", register: int | None) -> Any:
        if register is not None:
            return super().predict(policy, sensations, register)
        return self.scores(policy, sensations).argmax(axis=1)

    def confusion(self, policy: "FrozenPolicy") -> Any:
        given = self._scores_of(self.held_out, policy).argmax(axis=1)
        return self._matrix(self.table.answers[self.held_out], given)

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        if not self.tests():
            return {}
        found = self.judged(*self._outcomes(policy, self.calibration(policy)))
        return found if policy.relearn else found | {TEST_LOG_LOSS.name: math.nan}

    def judged(self, predictions: Any, probabilities: Any) -> dict[str, float]:
        return self._judged(self.table.answers[self.held_out], predictions, probabilities)

    def resampled(self, policy: "FrozenPolicy", count: int) -> list[dict[str, float]]:
        parts = self.table.answers[self.held_out], *self._outcomes(policy, self.calibration(policy))
        return [self._judged(*(one[rows] for one in parts)) for rows in self._resamples(count)]

    def _outcomes(self, policy: "FrozenPolicy", calibration: "Calibration") -> tuple[Any, Any]:
        """Each held-out row's class, and its probabilities."""
        scores = self._scores_of(self.held_out, policy)
        return scores.argmax(axis=1), calibration.probabilities(scores)

    def _scores_of(self, rows: Any, policy: "FrozenPolicy") -> Any:
        columns = [column.rows(rows) for column in self.table.inputs]
        return self.scores(policy, self._test_sensations(columns, policy))

    @functools.cached_property
    def uncalibrated(self) -> "Calibration":
        """It takes the scores as they are, and only undoes `balance`."""
        import numpy as np

        from xcs.data.calibration import Calibration
        from xcs.data.scoring import row_weights

        answers = self.table.answers[self.training]
        weights = row_weights(self.weights, len(answers))
        rows = np.bincount(answers, weights, self.n_actions).astype(float) + 0.5
        return Calibration(rows, rows * self.class_weights)

    def calibration(self, policy: "FrozenPolicy") -> "Calibration":
        """A population is too sure of the rows that it knows, so further learners stand in for it.

        They train for a sixth to a third as long. That length is a power of two, so a learner that
        is evaluated again and again seldom needs new ones.
        """
        import numpy as np

        problems = 2 ** (policy.problems // 3).bit_length() // 2
        if (key := (policy.relearn, problems)) not in self._calibrations:
            parts = [np.concatenate(one) for one in zip(*self._unseen(*key), strict=True)]
            found = self.uncalibrated.fitted(*parts) if parts else self.uncalibrated
            self._calibrations[key] = found
        return self._calibrations[key]

    @functools.cached_property
    def _calibrations(self) -> "dict[object, Calibration]":
        return {}

    def _unseen(self, relearn: Any, problems: int) -> Iterator[tuple[Any, Any, Any]]:
        """The scores, answers and weights of training rows that a further learner was denied."""
        from xcs.data import splitting
        from xcs.data.scoring import row_weights
        from xcs.data.table import Table

        table, (n_parts, _) = self.table, splitting.n_parts(self.table, self.training)
        if not (relearn and problems) or n_parts < VALIDATION_FOLDS:
            return
        weights = row_weights(self.weights, len(table.answers))
        needed = math.ceil(_CALIBRATING_ROWS * VALIDATION_FOLDS / self.training.sum())
        for fold in range(min(needed, _CALIBRATING_FOLDS)):
            seen, unseen = self.validation_split(self.training, fold)
            env = dataclasses.replace(
                self,
                table=Table(tuple(one.rows(seen) for one in table.inputs), table.target.rows(seen)),
                weights=tuple(weights[seen].tolist()) if self.weights else (),
                outline=self.outlined(),
                balance=bool(self.balance),
                fold=None,
                validation_fold=None,
                test_rows=0,
            )
            scores = self._scores_of(unseen, relearn(env, problems))
            yield scores, table.answers[unseen], weights[unseen]

    def _matrix(self, answers: Any, predictions: Any) -> Any:
        import numpy as np

        cells = answers * self.n_actions + predictions
        return np.bincount(cells, minlength=self.n_actions**2).reshape(-1, self.n_actions)

    def _judged(self, answers: Any, predictions: Any, probabilities: Any) -> dict[str, float]:
        from xcs.data.scoring import auc, log_loss

        matrix = self._matrix(answers, predictions)
        right, totals = matrix.diagonal(), matrix.sum(axis=1)
        recalls = right[totals > 0] / totals[totals > 0]
        ranking, loss = auc(answers, probabilities), log_loss(answers, probabilities)
        return self._results(right.sum() / totals.sum(), recalls.mean(), ranking, loss)

    def check(self, policy: "FrozenPolicy", goal: Goal) -> Finding:
        cost = _ENCODING_COST + ANSWER_COST * int(self.held_out.sum())
        # No goal is about probabilities.
        found = self.judged(*self._outcomes(policy, self.uncalibrated))
        return Finding(self.meets(goal, found), cost)

    @functools.cached_property
    def _target_outline(self) -> tuple[float, ...]:
        """Each class's share of the problems."""
        import numpy as np

        answers = self.table.answers[self.training]
        if self.outline and not len(answers):
            return self.outline.target
        drawn = np.bincount(answers, minlength=self.n_actions) * self.class_weights
        return tuple((drawn / drawn.sum()).tolist())

    def _target_note(self) -> tuple[str, list[str]]:
        import numpy as np

        counts = np.bincount(self.table.answers, minlength=self.n_actions)
        classes = zip(self.table.classes, counts, strict=True)
        return f"classes of {self.table.target.name}", [f"{name} ({n:,})" for name, n in classes]

    def _refuse_stray_texts(self) -> None:
        """Refuse a target that would be a measurement but for a few texts."""
        strays = [one for one in self.table.classes if not re.fullmatch(_NUMBER, one)]
        if self.path and self.target_numbers is None and 0 < len(strays) < self.n_actions / 4:
            raise SettingError(
                "target",
                f"column {self.table.target.name!r} holds {strays[0]!r} among its numbers; "
                "correct or empty those cells, or set env.task=classification",
            )

    def _refuse_endless_classes(self) -> None:
        """Refuse a target that looks like a measurement, or like a name for each row."""
        numbers, n_rows = self.target_numbers, len(self.table.answers)
        if numbers is None:
            are_many, advice = self.n_actions > n_rows / 2, ""
        else:
            are_many = self.n_actions > n_rows / _FEWEST_ROWS_A_CLASS or bool((numbers % 1).any())
            advice = _TO_REGRESS
        if are_many and self.n_actions > _FEW_CLASSES:
            raise SettingError(
                "target",
                f"column {self.table.target.name!r} has {self.n_actions:,} different values in "
                f"{n_rows:,} rows, so it holds no classes; {advice}env.task=classification insists",
            )
