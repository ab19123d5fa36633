"""What a learner predicts in a regression, beside the intervals of its fittest rules."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from experiments.analysis.plots import style
from experiments.errors import Refused
from xcs.environments.regression import Examples, Regression

if TYPE_CHECKING:
    from xcs import Learner

_MOST_RULES = 50
_MOST_POINTS = 2_000
_FIT, _RULES = style.COLOURS[1], style.COLOURS[0]


def fit_figure(learner: "Learner") -> Figure:
    """The predictions for the test examples, and the intervals of the fittest rules.

    With one input both are drawn along it. With more, predictions are drawn against targets, and
    rules as boxes in the two inputs that they narrow most.
    """
    inputs, targets = _examples(learner)
    predictions = _predictions(learner, inputs)
    shown = _shown_intervals(learner)
    if len(inputs) == len(shown) == 1:
        figure = style.figure((style.SIZE[0], 4.6))
        upper, lower = map(style.axes, figure.subplots(2, sharex=True, height_ratios=(3, 2)))
        _draw_curve(upper, inputs[0].values, targets, predictions)
        _draw_bars(lower, *shown[0])
        return figure
    figure = style.figure((6.8 if shown else 3.6, 3.4))
    first, *others = map(style.axes, figure.subplots(1, 1 + bool(shown), squeeze=False)[0])
    _draw_against(first, targets, predictions)
    if len(shown) == 1:
        _draw_bars(others[0], *shown[0])
    elif shown:
        _draw_boxes(others[0], *shown[:2])
    return figure


def caption(learner: "Learner") -> str:
    """What `fit_figure` shows."""
    rows = "training" if _is_untested(learner) else "test"
    text = f"The predictions for {len(_examples(learner).targets):,} {rows} examples"
    total = len(learner.rules()["rule"])
    if not learner.environment.n_intervals:
        return f"{text}."
    return f"{text}, and the intervals of the fittest {min(total, _MOST_RULES)} of {total:,} rules."


def errors_figure(learners: Sequence["Learner"]) -> tuple[Figure, str]:
    """The errors of the learners of all folds on their own test examples, and a caption."""
    examples = [_examples(learner, most=None) for learner in learners]
    targets = np.concatenate([one.targets for one in examples])
    inputs = (one.inputs for one in examples)
    predictions = np.concatenate(list(map(_predictions, learners, inputs)))
    errors, name = predictions - targets, _regression(learners[0]).target_name
    figure = style.figure((style.WIDE, 3.0))
    left, right = map(style.axes, figure.subplots(1, 2))
    step = -(-len(targets) // _MOST_POINTS)
    _draw_against(left, targets[::step], predictions[::step])
    left.set(
        xlabel=style.literal(f"True {name}", 40), ylabel=style.literal(f"Predicted {name}", 36)
    )
    right.hist(errors[np.isfinite(errors)], 30, histtype="stepfilled", color=_RULES)
    right.axvline(0, color=style.INK, linewidth=0.7)
    right.set(xlabel=style.literal(f"Predicted less true {name}", 40), ylabel="Examples")
    half, most, worst = (format(one, ".3g") for one in np.quantile(abs(errors), [0.5, 0.9, 1]))
    kind = "training" if _is_untested(learners[0]) else "test"
    folds = f" of all {len(learners)} folds" if len(learners) > 1 else ""
    return figure, (
        f"The errors in {name} on the {len(targets):,} {kind} examples{folds}. Half are within "
        f"{half}, nine in ten are within {most}, and the largest is {worst}."
    )


def _regression(learner: "Learner") -> Regression:
    if not isinstance(env := learner.environment, Regression):
        raise Refused(f"This picture is of a regression, and {env.name} is none.")
    return env


def _is_untested(learner: "Learner") -> bool:
    return not learner.environment.tests()


def _examples(learner: "Learner", most: int | None = _MOST_POINTS) -> Examples:
    inputs, targets = _regression(learner).examples(test=not _is_untested(learner))
    rows = np.arange(0, len(targets), -(-len(targets) // most) if most else 1)
    return Examples([column.rows(rows) for column in inputs], targets[rows])


def _predictions(learner: "Learner", inputs: Sequence[Any]) -> Any:
    return learner.predict(np.column_stack([column.objects() for column in inputs]))


def _shown_intervals(learner: "Learner") -> list[tuple[str, Any]]:
    """Each input's name and the fittest rules' ends. The two narrowest lead, in their own order."""
    fittest = np.argsort(-learner.rules()["fitness"], kind="stable")[:_MOST_RULES]
    found = [(name, ends[fittest]) for name, ends in learner.intervals().items() if len(fittest)]
    shares = [np.diff(ends).mean() / (np.ptp(ends) or 1) for _, ends in found]
    return [found[at] for at in sorted(np.argsort(shares, kind="stable")[:2])]


def _draw_curve(ax: Axes, x: Any, targets: Any, predictions: Any) -> None:
    order = np.argsort(x)
    (dots,) = ax.plot(x, targets, ".", color="#BBBBBB", markersize=6)
    (line,) = ax.plot(x[order], predictions[order], color=_FIT, linewidth=1)
    ax.set_ylabel("Target")
    style.legend(ax, [(dots, "examples"), (line, "prediction")])


def _draw_against(ax: Axes, targets: Any, predictions: Any) -> None:
    ax.plot(targets, predictions, ".", color=_FIT, markersize=3, alpha=0.5)
    ax.axline((targets.mean(), targets.mean()), slope=1, color=style.INK, linewidth=0.7)
    ax.set(xlabel="Target", ylabel="Prediction")


def _draw_bars(ax: Axes, name: str, ends: Any) -> None:
    ax.hlines(range(len(ends)), *ends[np.argsort(ends.sum(axis=1))].T, color=_RULES, linewidth=1.2)
    ax.set(xlabel=style.literal(name), ylabel="Rules", yticks=[])


def _draw_boxes(ax: Axes, across: tuple[str, Any], up: tuple[str, Any]) -> None:
    for (left, right), (low, high) in zip(across[1], up[1], strict=True):
        box = Rectangle((left, low), right - left, high - low, linewidth=0.6)
        ax.add_patch(box).set(facecolor=(_RULES, 0.04), edgecolor=(_RULES, 0.7))
    ax.autoscale()
    ax.set(xlabel=style.literal(across[0]), ylabel=style.literal(up[0]))
