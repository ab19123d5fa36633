"""A population's conditions, taken apart into tests that act exactly as they read."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from xcs.data import dates
from xcs.data.features import OTHER, Feature, Real
from xcs.data.fitting import fitted
from xcs.data.table import Column, label
from xcs.inspection.rule_table import live_slots
from xcs.learner import Learner

# The end of an exact interval has many digits, so it moves to the nearest edge of so many bins.
_BINS = 32


class Test(NamedTuple):
    """One comparison of the input at `place`, with a cut or with the categories at `listed`."""

    place: int
    feature: Feature
    sign: Literal[">=", "<", "=", "in", "not in", "is missing", "is present"]
    takes_missing: bool
    number: float = 0.0
    listed: tuple[int, ...] = ()

    def passes(self, inputs: Sequence[Column]) -> NDArray[np.bool_]:
        column = inputs[self.place]
        if self.listed:
            # A category that training lacked is none of those that are listed.
            values = dataclasses.replace(self.feature, usual=None).values(column)
            passes = np.isin(values, self.listed, invert=self.sign == "not in")
        elif compare := {">=": np.greater_equal, "<": np.less, "=": np.equal}.get(self.sign):
            passes = compare(column.values, self.number)
        else:
            passes = np.array(self.sign == "is present")
        return np.where(np.isnan(column.values), self.takes_missing, passes)

    def __str__(self) -> str:
        name = quoted(self.feature.name)
        labels = [quoted(self.feature.labels[at]) for at in self.listed]
        if self.sign in ("is missing", "is present"):
            return f"{name} {self.sign}"
        if len(labels) > 1:
            text = f"{name} {self.sign} {{{', '.join(labels)}}}"
        elif labels:
            text = f"{name} {'=' if self.sign == 'in' else '!='} {labels[0]}"
        else:
            written = dates.text if self.feature.is_date else label
            text = f"{name} {self.sign} {written(self.number)}"
        return f"({text} or missing)" if self.takes_missing and self.feature.usual is None else text


class Slope(NamedTuple):
    """In regression, it stands in for a condition, and gives points in proportion to an input."""

    place: int
    name: str
    middle: float
    unit: float
    low: float
    high: float

    def passes(self, inputs: Sequence[Column]) -> NDArray[np.float64]:
        """How many times each row gets the points."""
        values = inputs[self.place].values.clip(self.low, self.high)
        return np.where(np.isnan(values), 0.0, (values - self.middle) / self.unit)

    def __str__(self) -> str:
        text = quoted(self.name)
        if self.middle:
            text = f"({text} {'-' if self.middle > 0 else '+'} {label(abs(self.middle))})"
        if self.unit != 1:
            text += f" / {label(self.unit)}"
        return f"times {text}, for values from {label(self.low)} to {label(self.high)}"


Condition = tuple[Test | Slope, ...]


def slopes(inputs: Sequence[Column]) -> Iterator[Slope]:
    """One for each column of numbers. Its unit is the power of ten nearest to their spread."""
    for place, column in enumerate(inputs):
        known = column.values[~np.isnan(column.values)]
        if column.labels is None and not column.is_date and len(np.unique(known)) > 2:
            power = round(math.log10((known / np.ptp(known)).std() * np.ptp(known)))  # no overflow
            middle = round(float(np.median(known)), 1 - power)
            low, high = (round(float(end), 2 - power) for end in (known.min(), known.max()))
            yield Slope(place, column.name, middle, float(f"1e{power}"), low, high)


class Evolved(NamedTuple):
    """`has` marks the `tests` of each rule, and `say` is the rule's weight in a decision."""

    tests: list[Test]
    has: sparse.csr_array
    say: NDArray[np.float64]


def evolved(learner: Learner, inputs: Sequence[Column]) -> Evolved:
    """The population of a learner that was trained on these inputs."""
    encoder, population = learner.environment.encoder, learner.frozen.agent.population
    assert encoder
    slots = live_slots(population)
    tests: dict[Test, int] = {}
    rules: list[int] = []
    numbers: list[int] = []
    parts = encoder.parts(population.conditions[slots], encoder.n_bits)
    for place, (feature, words) in enumerate(parts):
        if isinstance(feature, Real):
            feature, words = _binned(feature, words, inputs[place])
        for word in np.unique(words[words != 0]).tolist():
            holders = np.flatnonzero(words == word).tolist()
            for test in tests_of(place, feature, word):
                rules += holders
                numbers += [tests.setdefault(test, len(tests))] * len(holders)
    has = sparse.csr_array((np.ones(len(rules)), (rules, numbers)), (len(slots), len(tests)))
    return Evolved(list(tests), has, population.rules["fitness"][slots])


def tests_of(place: int, feature: Feature, rejected: int) -> list[Test]:
    """A feature's part of a condition, by the values that it rejects. An interval is two tests."""
    n_values, usual = feature.n_values, feature.usual
    accepted = [value for value in range(n_values) if not rejected >> value & 1]
    takes_missing = not rejected >> (n_values if usual is None else usual) & 1
    if not accepted:
        return [Test(place, feature, "is missing", True)] if takes_missing else []
    if len(accepted) == n_values:
        return [] if takes_missing else [Test(place, feature, "is present", False)]
    if feature.cuts is None:
        others = tuple(value for value in range(n_values) if value not in accepted)
        is_negated = len(others) < len(accepted)
        if OTHER in feature.labels:  # which is never listed, since nobody could tell what it holds
            is_negated = feature.labels.index(OTHER) in accepted
        if is_negated:
            return [Test(place, feature, "not in", takes_missing, listed=others)]
        return [Test(place, feature, "in", takes_missing, listed=tuple(accepted))]
    if feature.labels == ("0", "1"):
        return [Test(place, feature, "=", takes_missing, accepted[0])]
    low, high, tests = accepted[0], accepted[-1], []
    if low:
        takes = takes_missing if usual is None else usual >= low
        tests.append(Test(place, feature, ">=", takes, feature.cuts[low - 1]))
    if high < n_values - 1:
        takes = takes_missing if usual is None else usual <= high
        tests.append(Test(place, feature, "<", takes, feature.cuts[high]))
    return tests


def _binned(
    real: Real, words: NDArray[np.int64], column: Column
) -> tuple[Feature, NDArray[np.int64]]:
    """Exact intervals as runs of bins. A run holds the bins whose middle row the interval does."""
    feature = fitted(column, _BINS)
    assert isinstance(feature, Feature)
    known = np.sort(column.values[~np.isnan(column.values)])
    edges = np.array([0, *np.searchsorted(known, feature.cuts or ()), len(known)])
    middles = known[(edges[:-1] + edges[1:]) // 2]
    values = np.append(middles, [real.usual] if feature.usual is None else [])
    (low, high), values = real.ends(words[:, None]), values.clip(real.low, real.high)
    slack = real.width * 1e-9  # for an interval that reaches the end of the range
    return feature, ((values < low) | (values > high + slack)) @ (1 << np.arange(len(values)))


def quoted(name: str) -> str:
    """A column or a category, in quotes if it could be taken for a part of the condition."""
    return repr(name) if re.search(r"[,;&{}<>=]| or missing|^[\s']|\s$|^$", name) else name
