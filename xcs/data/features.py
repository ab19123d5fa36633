"""Named inputs: how each becomes a place of a condition, and how conditions read in their terms."""

import dataclasses
import functools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.data import dates
from xcs.data.table import MOST_COLUMNS, Column, is_missing, label
from xcs.encoding import packing
from xcs.encoding.shape import FARTHEST, INPUT_BITS, MARGIN_BITS, Attribute

OTHER = "(other)"
_SAME = {"true": "1", "false": "0", "1": "true", "0": "false"}


@dataclasses.dataclass(frozen=True)
class Feature:
    """A category with its `labels`, or a number that falls into bins between its `cuts`.

    If the training rows have no missing value, one that turns up later is replaced by `usual`.
    """

    name: str
    labels: tuple[str, ...] = ()
    cuts: tuple[float, ...] | None = None
    usual: int | None = 0
    is_date: bool = False

    @property
    def n_values(self) -> int:
        return max(len(self.labels), 1) if self.cuts is None else len(self.cuts) + 1

    @property
    def is_bit(self) -> bool:
        return self.n_values <= 2 and self.usual is not None

    @functools.cached_property
    def positions(self) -> dict[str, int]:
        """Each category's value. True is also 1 and false 0, unless those are categories too."""
        exact = {text: value for value, text in enumerate(self.labels)}
        return {_SAME[text]: value for text, value in exact.items() if text in _SAME} | exact

    def values(self, column: Column) -> NDArray[np.int64]:
        """Each cell's bin or category. A missing one is `usual`, or else `n_values`."""
        missing = self.n_values if self.usual is None else self.usual
        is_absent = np.isnan(column.values)
        if self.cuts is not None:
            return np.where(is_absent, missing, np.searchsorted(self.cuts, column.values, "right"))
        known = self.positions
        unseen = known.get(OTHER, missing)
        translated = np.array([*(known.get(text, unseen) for text in column.labels or ()), missing])
        return translated[np.where(is_absent, -1, column.values).astype(np.int64)]

    def test(self, rejected: int) -> str:
        """This feature's part of a condition in words, such as `age >= 30`. Empty for `#`."""
        values = [value for value in range(self.n_values) if not rejected >> value & 1]
        takes_missing = self.usual is None and not rejected >> self.n_values & 1
        if len(values) == self.n_values:
            return "" if takes_missing or self.usual is not None else f"{self.name} is present"
        if not values:
            return f"{self.name} is missing" if takes_missing else f"{self.name} in {{}}"
        return self._among(values) + (" or missing" if takes_missing else "")

    def _among(self, values: list[int]) -> str:
        if self.labels:
            listed = ", ".join(self.labels[value] for value in values)
            return f"{self.name} = {listed}" if len(values) == 1 else f"{self.name} in {{{listed}}}"
        low, high, cuts = values[0], values[-1], self.cuts or ()
        text = dates.text if self.is_date else label
        if high == len(cuts):
            return f"{self.name} >= {text(cuts[low - 1])}"
        below = f"{self.name} < {text(cuts[high])}"
        return f"{text(cuts[low - 1])} <= {below}" if low else below


@dataclasses.dataclass(frozen=True)
class Real:
    """A number that isn't binned. Its range is from `low` to `high`; a missing one is `usual`."""

    name: str
    low: float
    high: float
    usual: float = 0.0
    is_date: bool = False

    @property
    def width(self) -> float:
        return self.high - self.low or 1.0

    def sensed(self, numbers: Any) -> Any:
        """As `kernel/rules/intervals.py` has it."""
        shares = (np.where(np.isnan(numbers), self.usual, numbers) - self.low) / self.width
        return (shares.clip(-FARTHEST, FARTHEST) * 2.0**INPUT_BITS).astype(np.int64)

    def ends(self, word: Any) -> tuple[Any, Any]:
        """Those of a condition's interval."""
        unit = self.width / 2**MARGIN_BITS
        return self.low + unit * (word & 2**32 - 1), self.low + self.width - unit * (word >> 32)

    def test(self, word: int) -> str:
        """This feature's part of a condition in words, to a millionth of its range."""
        low, high = map(self.rounded, self.ends(word))
        if not word >> 32:
            return f"{self.name} >= {low}" if word else ""
        return f"{low} <= {self.name} < {high}" if word & 2**32 - 1 else f"{self.name} < {high}"

    def rounded(self, number: float) -> str:
        if self.is_date:
            return dates.text(round(number * 1440) / 1440)
        return label(round(number, 6 - math.ceil(math.log10(self.width))) + 0.0)


class Encoder:
    """Lays features out as the kernel has them: the bits, the wide attributes, the exact reals."""

    def __init__(self, features: Sequence[Feature | Real]) -> None:
        self.features = tuple(features)
        self.bits = [one for one in features if isinstance(one, Feature) and one.is_bit]
        wide = [one for one in features if isinstance(one, Feature) and not one.is_bit]
        self.reals = [one for one in features if isinstance(one, Real)]
        self.attributes = tuple(Attribute(one.n_values, one.cuts is not None) for one in wide)
        self.n_bits, self.n_intervals = len(self.bits), len(self.reals)
        # Each one's word and lowest bit. Words count from the end, whatever comes after the bits.
        places = {id(one): divmod(2 * place, 64) for place, one in enumerate(self.bits)}
        places |= {id(one): (-n, 0) for n, one in enumerate(reversed([*wide, *self.reals]), 1)}
        self.places = [places[id(one)] for one in features]

    def sensations(self, columns: Iterable[Column], n_words: int) -> packing.Words:
        words = np.zeros((0, n_words), np.int64)
        for feature, column, (word, bit) in zip(self.features, columns, self.places, strict=True):
            words = words if len(words) else np.zeros((len(column.values), n_words), np.int64)
            if isinstance(feature, Real):
                words[:, word] = feature.sensed(column.values)
            else:
                words[:, word] |= 1 << bit + feature.values(column)
        return words

    def columns(self, rows: Any) -> list[Column]:
        """A user's inputs: a DataFrame, or rows that are dicts or have a value for each feature."""
        names = [feature.name for feature in self.features]
        try:
            if hasattr(rows, "columns"):
                cells = [rows[name] for name in names]
            else:
                cells = list(np.array([_listed(row, names) for row in rows], object).T)
        except KeyError as error:
            raise ValueError(f"An input must have a value for {error}") from None
        return self.read(cells or [[]] * len(names))

    def read(self, cells: Sequence[Any]) -> list[Column]:
        """Each feature's cells as a column, with a warning if it knows none of its categories."""
        columns = []
        for feature, some in zip(self.features, cells, strict=True):
            known = feature.positions if isinstance(feature, Feature) else {}
            is_category = isinstance(feature, Feature) and feature.cuts is None
            plain = _days(some) if feature.is_date else some
            columns.append(Column.of_objects(feature.name, plain, is_category).spelt_as(known))
            if (given := columns[-1].labels) and not known.keys() & {*given, OTHER}:
                assert isinstance(feature, Feature)
                warnings.warn(
                    f"Column {feature.name!r} holds only categories that weren't in training, such "
                    f"as {given[0]!r}, so they count as missing. It knows {feature.labels[:5]}.",
                    stacklevel=4,
                )
        return columns

    def texts(self, conditions: packing.Words, n_bits: int) -> NDArray[np.str_]:
        """Conditions in words. Those of the `n_bits` that aren't features are irrelevant bits."""
        tests = [map(_tests_of(one), part.tolist()) for one, part in self.parts(conditions, n_bits)]
        joined = [" & ".join(filter(None, row)) or "always" for row in zip(*tests, strict=True)]
        return np.array(joined, np.dtypes.StringDType())

    def parts(
        self, conditions: packing.Words, n_bits: int
    ) -> Iterator[tuple[Feature | Real, packing.Words]]:
        """Each feature, with what each condition asks of it, in the form that its `test` takes."""
        extra = range(self.n_bits, n_bits)
        for feature, (word, bit) in [
            *zip(self.features, self.places, strict=True),
            *((_irrelevant(place - self.n_bits), divmod(2 * place, 64)) for place in extra),
        ]:
            yield feature, conditions[:, word] >> bit & 3 if word >= 0 else conditions[:, word]

    def sensed_text(self, sensation: packing.Words) -> str:
        """What a sensation says of each feature."""
        first = len(sensation) - self.n_intervals
        others = np.where(np.arange(len(sensation)) < first, ~sensation, 0)
        has_others = len(self.reals) < len(self.features)
        texts = [str(self.texts(others[None], self.n_bits)[0])] if has_others else []
        for one, word in zip(self.reals, sensation[first:].tolist(), strict=True):
            texts.append(f"{one.name} = {one.rounded(one.low + one.width * word / 2**INPUT_BITS)}")
        return " & ".join(texts)


@functools.lru_cache(maxsize=MOST_COLUMNS)
def _tests_of(feature: Feature | Real) -> Callable[[int], str]:
    return functools.lru_cache(maxsize=2048)(feature.test)


def _days(cells: Any) -> list[Any]:
    """A date may be given as text, as an object, or as its number of days."""
    given = [None if is_missing(cell) else cell for cell in cells]
    written = [cell for cell in given if not isinstance(cell, int | float | np.number | None)]
    days = iter(dates.days(list(map(str, written))))
    return [
        cell if isinstance(cell, int | float | np.number | None) else next(days) for cell in given
    ]


def _irrelevant(number: int) -> Feature:
    return Feature(f"irrelevant bit {number + 1}", ("0", "1"))


def _listed(row: Any, names: list[str]) -> list[Any]:
    if isinstance(row, Mapping) or hasattr(row, "iloc"):
        return [row[name] for name in names]
    if np.ndim(row) != 1 or len(row) != len(names):
        raise ValueError(f"An input must have {len(names)} values, in a row of its own")
    return list(row)
