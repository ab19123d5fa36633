"""Rows that belong to the header or only rule the table off: those of units, and of dashes."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xcs.data.cells import Cells
from xcs.data.columns import MISSING_WORDS
from xcs.data.numerals import NO_NUMBER

_DASHES = r"[\s:]*[-–—=_]+[\s:]*"
# It begins as an amount or a date does, and not as 1/s does.
_NUMBER = r"\W*\d(?![\d^*]*/[^\W\d])"
_MISSING = {"", "?", *MISSING_WORDS, *NO_NUMBER.to_pylist()}
_SAMPLE = 100


def without(cells: Cells, categories: Collection[str]) -> Cells:
    """`categories` are those of a training file. A row of them is data, however it looks."""
    if rows := _dashes(cells, categories):
        cells.leave_out(rows, "what has only dashes")
    if len(cells.numbers) > 1 and not cells.is_numbered and (rows := _units(cells, categories)):
        cells.leave_out(rows, "what gives the columns' units")
    return cells


def _dashes(cells: Cells, categories: Collection[str]) -> list[int]:
    """A dash may be a category too, as in a table of + and -."""
    rows = np.arange(len(cells.numbers))
    for column in cells.columns:
        some = column.take(rows) if len(rows) < len(column) else column
        rows = rows[pc.match_substring_regex(some, rf"^({_DASHES}|\s*)$").to_numpy()]
        if not len(rows):
            return []
    is_other = np.ones(len(cells.numbers), bool)
    is_other[rows] = False
    among_numbers, is_category = np.zeros((2, len(rows)), bool)
    for column in cells.columns:
        own, others = (pc.utf8_trim_whitespace(column.filter(w)) for w in (~is_other, is_other))
        known = pa.array({*others.unique().to_pylist(), *categories} - {""}, pa.string())
        if _has_numbers(others):
            among_numbers |= pc.not_equal(own, "").to_numpy()
        is_category |= pc.is_in(own, known).to_numpy()
    return list(rows[among_numbers | ~is_category])


def _units(cells: Cells, categories: Collection[str]) -> list[int]:
    """The first row and its repeats, if it has a word above numbers, and no value of any column."""
    words, has_unit = [], False
    for column in cells.columns:
        text = column[0].as_py().strip()
        if text not in _MISSING and not re.fullmatch(_DASHES, text):
            is_above_numbers = _has_numbers(column[1:])
            if text in categories or (is_above_numbers and re.match(_NUMBER, text)):
                return []
            words.append(column)
            has_unit |= is_above_numbers
    if not has_unit:
        return []
    # Files that were joined repeat their units. A word that other rows have too is a category.
    is_repeat = np.isin(cells.numbers - 1, cells.left_out)
    for column in words:
        is_equal = pc.equal(column, column[0]).to_numpy()
        if np.any(is_equal[1:] & ~is_repeat[1:]):
            return []
        is_repeat &= is_equal
    return sorted({0, *np.flatnonzero(is_repeat).tolist()})


def _has_numbers(column: pa.ChunkedArray) -> bool:
    texts = [text for text in column[:_SAMPLE].to_pylist() if text.strip() not in _MISSING]
    return 2 * sum(bool(re.match(_NUMBER, text)) for text in texts) > len(texts)
