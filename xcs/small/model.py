"""A small model: how it predicts, and how it reads."""

import dataclasses
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xcs.data.table import Column
from xcs.small.conditions import Condition, Test, quoted
from xcs.small.effects import Effects
from xcs.small.weighing import Numbers


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SmallModel:
    """Rules that each give points to the rows that they match. `print` shows all of it.

    `start`, `bonus` and each rule's `points` have a number for each class, or one in regression.
    The `bonus` favours rare classes in the choice of a class, and leaves the probabilities true.
    """

    conditions: tuple[Condition, ...]
    start: Numbers
    points: Numbers
    bonus: Numbers | None
    decimals: int
    target: str
    classes: tuple[str, ...]
    covered: NDArray[np.int64]
    right: NDArray[np.int64]
    effects: Effects

    def probabilities(self, inputs: Sequence[Column]) -> Numbers:
        return np.asarray(special.softmax(self._totals(inputs), axis=1))

    def predict(self, inputs: Sequence[Column]) -> NDArray[Any]:
        """Each row's number, or the position of its class."""
        totals = self._totals(inputs) + (0 if self.bonus is None else self.bonus)
        if not self.classes:
            return totals[:, 0]
        return np.asarray(totals.round(self.decimals).argmax(axis=1))  # A tie on paper is one here.

    def _totals(self, inputs: Sequence[Column]) -> Numbers:
        return np.asarray(self.start + matches(self.conditions, inputs).T @ self.points)

    def rules(self) -> dict[str, Any]:
        """A row for each rule. Among more than two classes, each has a column of points too."""
        places, weights = strongest(self.points)
        if self.classes:
            named = zip((self.classes[at] for at in places), weights, strict=True)
            favoured = [name if weight > 0 else f"not {name}" for name, weight in named]
        else:
            favoured = ["higher" if weight > 0 else "lower" for weight in weights]
        columns = {
            "rule": np.arange(len(self.conditions)) + 1,
            "condition": [" & ".join(map(str, tests)) for tests in self.conditions],
            "speaks_for": favoured,
            "weight": abs(weights) if self.classes else weights,
            "covers": self.covered,
            "right": self.right,
        }
        if len(self.classes) > 2:
            columns |= {f"points for {c}": self.points[:, at] for at, c in enumerate(self.classes)}
        return columns

    def card(self) -> list[list[str]]:
        """The model as a table of texts, with its headings first and the conditions last."""
        rules, form = self.rules(), f".{max(self.decimals, 0)}f"

        def cells(points: Numbers) -> list[str]:
            return [format(one, "+" + form) if one else "" for one in points]

        card = [["Rule", *(self.classes or [self.target]), "Covers", "Right", "Condition"]]
        card.append(["start", *cells(self.start), "", "", "always"])
        for at, condition in enumerate(rules["condition"]):
            counts = f"{self.covered[at]:,}", f"{self.right[at]:,}"
            card.append([str(at + 1), *cells(self.points[at]), *counts, condition])
        return card

    def directions(self) -> list[str]:
        """All that one needs beside the card to work out a prediction."""
        if self.classes:
            lines = [
                "For each class, add up the points of the lines whose condition holds. Its "
                "probability is exp(total), divided by the sum of that over all classes."
            ]
            choice = "The prediction is the class with the highest total, or the first of equals"
            if self.bonus is not None:
                given = zip(self.classes, self.bonus, strict=True)
                extra = "; ".join(f"{name} {one:+.{self.decimals}f}" for name, one in given if one)
                choice += f", after this bonus for being rare: {extra}"
            lines.append(choice + ".")
        else:
            lines = ["The prediction is the sum of the points of the lines whose condition holds."]
        tests = [test for condition in self.conditions for test in condition]
        if not all(isinstance(test, Test) for test in tests):
            lines.append(
                'A line that begins with "times" always holds, and its points are multiplied so. '
                "A value beyond its range counts as the nearer end, and a missing one gets none."
            )
        features = {test.place: test.feature for test in tests if isinstance(test, Test)}
        usual = [
            dataclasses.replace(one, name=quoted(one.name)).test(~(1 << one.usual))
            for _, one in sorted(features.items())
            if one.usual is not None
        ]
        if usual:
            lines.append(f"Where a test meets a missing value, assume: {'; '.join(usual)}.")
        if len(usual) < len(features):
            which = "Any other" if usual else "A"
            lines.append(f"{which} missing value fails each test that doesn't mention it.")
        side = "in the class of its largest points" if self.classes else "on its side of the mean"
        if len(self.classes) > 2:
            side += ", or outside it if those are negative"
        lines.append(f"Covers counts a rule's training rows, and Right those of them {side}.")
        return lines

    def __repr__(self) -> str:
        card = self.card()
        widths = [max(map(len, column)) for column in zip(*card, strict=True)]
        lines = ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in card]
        directions = (
            textwrap.fill(line, 100, break_on_hyphens=False) for line in self.directions()
        )
        return "\n".join([*lines, "", *directions])


def matches(conditions: Sequence[Condition], inputs: Sequence[Column]) -> Numbers:
    """For each condition, how many times each row gets its points: 0 or 1, except for a slope."""
    covers = [np.prod([test.passes(inputs) for test in tests], axis=0) for tests in conditions]
    return np.array(covers, float).reshape(len(conditions), len(inputs[0].values))


def strongest(points: Numbers) -> tuple[NDArray[np.intp], Numbers]:
    """For each rule, the place of its largest points, whatever their sign, and those points."""
    places = abs(points).argmax(axis=1)
    return places, points[np.arange(len(points)), places]
