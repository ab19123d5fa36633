"""The column to predict: as classes and, if it holds nothing else, also as numbers."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xcs.data.cells import Cells, Kind
from xcs.data.columns import categories
from xcs.data.likeness import Likeness
from xcs.data.numerals import Numerals, decimal_mark
from xcs.data.table import Column, label
from xcs.settings.declare import SettingError


class Target(NamedTuple):
    name: str
    texts: pa.Array
    numbers: NDArray[np.float64] | None = None
    # Whether those have no units or the like, so that they can name the classes.
    is_bare: bool = False

    @classmethod
    def read(
        cls, cells: Cells, name: str, texts: pa.Array, kind: Kind | None, mark: str | None
    ) -> Self:
        """`mark` is the decimal mark of the file's other numbers, if they show one."""
        texts = texts.cast(pa.string())  # which names the classes
        if kind not in ("number", None):
            return cls(name, texts)
        numerals = Numerals(name, texts)
        if not (kind or numerals.are_all):
            return cls(name, texts)
        try:
            if cells.kinds.get(name) == "number":
                mark = "point"
            mark = mark or decimal_mark([numerals], cells) or "point"
            other = "comma" if mark == "point" else "point"
            if not numerals.fits[mark].all() and numerals.fits[other].all():
                mark = other  # as in classes 3.1 and 3.2, beside decimal commas
            numbers = numerals.values(cells, mark, all_present=True)
        except SettingError:
            if kind or numerals.are_bare:
                raise
            return cls(name, texts)  # as in classes 0 and 5%
        return cls(name, texts, numbers, numerals.are_bare)

    def joined(self, other: Self) -> Self:
        both = self._replace(texts=pa.concat_arrays([self.texts, other.texts]), numbers=None)
        if self.numbers is None or other.numbers is None:
            return both
        return both._replace(numbers=np.concatenate([self.numbers, other.numbers]))

    def likeness(self) -> Likeness:
        values = self.classes().values if self.numbers is None else self.numbers
        return Likeness(values, self.numbers is not None)

    def classes(self) -> Column:
        """1, 1.0 and 1,0 are one class. Other spellings of a number, as 3.1 and 3.10, are two."""
        if self.numbers is None or not self.is_bare:
            return categories(self.name, self.texts)
        coded = self.texts.dictionary_encode()
        positions = coded.indices.to_numpy()
        numbers = self.numbers[np.unique(positions, return_index=True)[1]]
        plain = list(map(label, numbers.tolist()))
        spelt = list(map(_spelling, coded.dictionary.to_pylist(), plain))
        labels = plain if len(set(plain)) == len(set(spelt)) else spelt
        return Column.of_texts(self.name, labels).rows(positions)


def _spelling(written: str, plain: str) -> str:
    with_point = written.replace(",", ".")
    return plain if with_point == plain or with_point.rstrip("0") == f"{plain}." else written
