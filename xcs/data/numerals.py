"""Numbers as spreadsheets write them.

pandas doesn't check where a mark stands: among decimal commas, it would silently read 1.5 as 15.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xcs.data.cells import Cells, refusal

_NUMBER = r"^[+-]?((\d+|[1-9]\d{0,2}(G\d{3})+)(D\d*)?|D\d+)([eE][+-]?\d+)?$"
_PATTERNS = {
    "point": _NUMBER.replace("G", ",").replace("D", r"\."),
    "comma": _NUMBER.replace("G", r"\.").replace("D", ","),
}
_MOST_GRADES = 15
_UNITS = "%$€£¥"
_AMOUNT = r"[+\-−]?[\d.,]*\d"
# A single letter right after a number, as in 7B, more often makes a code.
_WITH_WORD = rf"{_AMOUNT}(\s(?:°|[^\W\d_])[\w/]*|(?:°|[^\W\d_])(?:[^\W\d_]|/)+)"
# Patterns that take off units and spaces between thousands, and turn (5) and −5 into -5.
_DRESS = [
    (rf"^([+\-−]?)[{_UNITS}]\p{{Zs}}?|\p{{Zs}}?[{_UNITS}]$", r"\1"),
    *[(r"(\d)[\p{Zs}'’](\d{3})\b", r"\1\2")] * 2,  # matches can't overlap
    ("^−", "-"),
    (r"^\((\d.*)\)$", r"-\1"),
]
# In a column of numbers or dates these mean "missing". In a column of words they are categories.
NO_NUMBER = pa.array(["-", "–", "—", "--", ".", "None", "none", "missing"])


class Numerals:
    """A column's cells, tried as numbers with either decimal mark."""

    def __init__(self, name: str, texts: pa.Array, may_have_word: bool = False) -> None:
        self.name, self.texts, self._bare, self._word = name, texts, texts, ""
        if _holds(pc.match_substring_regex(texts, r"[^0-9.,eE+\-]")).any():
            if may_have_word:
                self._take_off_word()
            for pattern, replacement in _DRESS:
                self._bare = pc.replace_substring_regex(self._bare, pattern, replacement)
        self.fits = {
            mark: _holds(pc.match_substring_regex(self._bare, pattern))
            for mark, pattern in _PATTERNS.items()
        }
        self._is_number = self.fits["point"] | self.fits["comma"]
        self._is_present = _holds(texts.is_valid()) & ~_holds(pc.is_in(texts, NO_NUMBER))

    def _take_off_word(self) -> None:
        """A unit such as kg, if all numbers have the same."""
        present = self.texts.filter(pc.invert(pc.is_in(self.texts, NO_NUMBER))).drop_null()
        found = len(present) and re.fullmatch(_WITH_WORD, present[0].as_py())
        if not found:
            return
        pattern = rf"^({_AMOUNT})\p{{Zs}}?\Q{found[1].strip()}\E$"
        if pc.all(pc.match_substring_regex(present, pattern)).as_py():
            self._bare = pc.replace_substring_regex(self.texts, pattern, r"\1")
            self._word = found[1].strip()

    @property
    def are_most(self) -> bool:
        return bool(2 * self._is_number.sum() > self._is_present.sum())

    @property
    def are_grades(self) -> bool:
        """Whether a few numbers stand among texts that are no slips, as in 0, 1, 2 and 3+."""
        others = self.texts.filter(self._is_present & ~self._is_number)
        if not len(others) or pc.count_distinct(self.texts).as_py() > _MOST_GRADES:
            return False
        return bool(pc.min(others.value_counts().field("counts")).as_py() >= 3)

    @property
    def are_all_present(self) -> bool:
        return bool(self._is_number.any() and np.all(self._is_number == self._is_present))

    @property
    def are_all(self) -> bool:
        return bool(np.all(self._is_number == _holds(self.texts.is_valid())))

    @property
    def are_bare(self) -> bool:
        return bool(self._bare.equals(self.texts))

    @property
    def unit(self) -> str:
        return "%" if _holds(pc.match_substring(self.texts, "%")).any() else self._word

    def ambiguous(self) -> NDArray[np.bool_]:
        """Cells such as 1,234 and 1.234."""
        has_mark = _holds(pc.match_substring_regex(self._bare, "[.,]"))
        return self.fits["point"] & self.fits["comma"] & has_mark

    def quoted(self, cells: Cells, which: NDArray[np.bool_]) -> str:
        """The first of these cells, and where it is."""
        row = int(np.argmax(which))
        return f"{self.texts[row].as_py()!r} in {cells.place(row)}, column {self.name!r},"

    def values(self, cells: Cells, mark: str, all_present: bool = False) -> NDArray[np.float64]:
        fits = self.fits[mark]
        if (wrong := (self._is_present | all_present) & ~fits).any():
            raise refusal(
                f"{self.quoted(cells, wrong)} is no number with a decimal {mark}, in a column of "
                "numbers: correct it, or name the column in `categories` or `ignore`"
            )
        if self._bare is not self.texts:
            self._check_units(cells, fits)
        values = self.parsed(mark)
        if (huge := np.isinf(values)).any():
            raise refusal(f"{self.quoted(cells, huge)} is too large a number")
        return values

    def parsed(self, mark: str) -> NDArray[np.float64]:
        """With NaN for each cell that is no number with this mark."""
        plain = pc.replace_substring(self._bare, "," if mark == "point" else ".", "")
        plain = pc.if_else(self.fits[mark], pc.replace_substring(plain, ",", "."), None)
        return np.array(pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False))

    def _check_units(self, cells: Cells, fits: NDArray[np.bool_]) -> None:
        for unit in _UNITS:
            has_unit = _holds(pc.match_substring(self.texts, unit))
            if has_unit.any() and (lacks := fits & ~has_unit).any():
                raise refusal(
                    f"{self.quoted(cells, lacks)} lacks the {unit} that others there have"
                )


def decimal_mark(columns: Sequence[Numerals], cells: Cells) -> str | None:
    """The mark that the numbers show, if any. Where that leaves a doubt, the user must say."""
    shown = {}
    for mark, other in (("point", "comma"), ("comma", "point")):
        for column in columns:
            if mark not in shown and (only := column.fits[mark] & ~column.fits[other]).any():
                shown[mark] = column.quoted(cells, only)
    if len(shown) == 2:
        raise refusal(
            f"{shown['point']} has a decimal point, and {shown['comma']} a decimal comma: "
            "correct one, or name its column in `categories`"
        )
    for column in [] if shown else columns:
        doubtful = column.ambiguous()
        if cells.separator != ";":  # only decimal commas call for semicolons
            doubtful &= _holds(pc.match_substring(column.texts, ","))
        if doubtful.any():
            raise refusal(
                f"{column.quoted(cells, doubtful)} may have a decimal mark or one for thousands: "
                "set `decimal` to point or comma"
            )
    return next(iter(shown), None)


def _holds(flags: Any) -> NDArray[np.bool_]:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))
