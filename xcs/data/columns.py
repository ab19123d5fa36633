"""From a file's cells to columns of numbers, dates or categories."""

import collections
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xcs.data import dates
from xcs.data.cells import Cells, Kind, composed, refusal
from xcs.data.names import suits_codes, words
from xcs.data.numerals import NO_NUMBER, Numerals, decimal_mark
from xcs.data.options import Options
from xcs.data.table import Column, label

# In a column that is known to hold categories, these are categories like any other.
MISSING_WORDS = frozenset(
    ["NA", "na", "N/A", "n/a", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
)
# So few different numbers with a word, such as "36 months", serve as categories.
_FEW_AMOUNTS = 5
# A spreadsheet's numbers for 1 January 1970, and for about 1980 and 2060.
_SERIAL_EPOCH, _EARLY_SERIAL, _LATE_SERIAL = 25_569, 29_000, 59_000


def by_name(cells: Cells) -> dict[str, pa.ChunkedArray]:
    """Takes the columns out of the cells, so that each is freed once it has been used."""
    if not len(cells.numbers):
        raise refusal("has no rows")
    names = [name or f"column {place}" for place, name in enumerate(cells.names, 1)]
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise refusal(f"has {count} columns named {name!r}")
    columns, cells.columns = cells.columns, []
    return dict(zip(names, columns, strict=True))


def cleaned(cells: Cells, column: pa.ChunkedArray, kept_words: Collection[str] = ()) -> pa.Array:
    """With null for what is missing."""
    if not pa.types.is_string(column.type):
        return column.combine_chunks()
    texts = pc.utf8_trim_whitespace(column.combine_chunks())
    marks = [""] if cells.kinds else ["", "?", *MISSING_WORDS.difference(kept_words)]
    return pc.if_else(pc.is_in(texts, pa.array(marks)), None, texts)


def typed(
    cells: Cells, texts: Mapping[str, pa.Array], kinds: Mapping[str, Kind], options: Options
) -> tuple[list[Column], str | None]:
    """The columns, and their decimal mark if it is known. Any that `kinds` omits shows its kind."""
    numerals: dict[str, Numerals] = {}
    for name in texts:
        if kinds.get(name) != "category" and pa.types.is_string(texts[name].type):
            has_many = name in kinds or _has_many_kinds(texts[name])
            column = Numerals(name, texts[name], may_have_word=has_many)
            are_enough = column.are_all_present if suits_codes(words(name)) else column.are_most
            are_enough = are_enough and not column.are_grades
            numerals |= {name: column} if kinds.get(name) == "number" or are_enough else {}
    free = {name: one for name, one in numerals.items() if cells.kinds.get(name) != "number"}
    mark = options.decimal or decimal_mark(list(free.values()), cells)
    if mark == "comma" and not cells.kinds:
        cells.notes.append("its numbers have decimal commas")
    columns = []
    for name in texts:
        if name in numerals:
            own_mark = mark if free.pop(name, None) and mark else "point"
            unit = numerals[name].unit
            found = Column(name, numerals.pop(name).values(cells, own_mark), unit=unit)
            columns.append(_with_dates(cells, found, kinds.get(name)))
        elif kinds.get(name) == "number":
            columns.append(Column(name, texts[name].to_numpy(zero_copy_only=False).astype(float)))
        elif kinds.get(name) == "category":
            columns.append(categories(name, texts[name]))
        elif name in kinds or _are_dates(texts[name]):
            columns.append(_dates(cells, name, texts[name].cast(pa.string()), options.date_order))
        else:
            columns.append(categories(name, texts[name]))
    return columns, mark


def _has_many_kinds(texts: pa.Array) -> bool:
    """Counting is slow, and the first cells mostly settle it."""
    return any(pc.count_distinct(some).as_py() > _FEW_AMOUNTS for some in (texts[:100], texts))


def categories(name: str, texts: pa.Array) -> Column:
    coded = texts.cast(pa.string()).dictionary_encode()
    distinct = [label(composed(text)) for text in coded.dictionary.to_pylist()]
    column = Column.of_texts(name, [*distinct, None])
    return column.rows(coded.indices.fill_null(-1).to_numpy())


def _with_dates(cells: Cells, column: Column, kind: Kind | None) -> Column:
    """Numbers may be dates: 20241231, or the days of a spreadsheet that have lost their format."""
    if kind != "number" and (days := dates.of_digits(column.values)) is not None:
        return Column(column.name, days, is_date=True)
    if kind == "number" or not (kind or "date" in words(column.name).split()):
        return column
    is_odd = (column.values < _EARLY_SERIAL) | (column.values > _LATE_SERIAL)
    if is_odd.any():
        if kind:
            place = cells.place(int(is_odd.argmax()))
            raise refusal(f"{place}, column {column.name!r}, has a number where a date should be")
        return column
    cells.notes.append(f"column {column.name!r} is read as a spreadsheet's numbers for dates")
    return Column(column.name, column.values - _SERIAL_EPOCH, is_date=True)


def _are_dates(texts: pa.Array) -> bool:
    present = pc.if_else(pc.is_in(texts, NO_NUMBER), None, texts)

    def share(pattern: str) -> float:
        return float(pc.mean(pc.match_substring_regex(present, f"^({pattern})$")).as_py() or 0)

    # The version 1.2.10 looks like a short date, and the season 2011-12 like a month.
    return share(dates.WRITTEN) > 0.5 or share(dates.SHORT) > 0.9 or share(dates.PERIOD) == 1


def _dates(cells: Cells, name: str, texts: pa.Array, order: str | None) -> Column:
    coded = pc.if_else(pc.is_in(texts, NO_NUMBER), None, texts).dictionary_encode()
    try:
        days = dates.days(coded.dictionary.to_pylist(), order)
    except dates.Unreadable as error:
        place = cells.place(pc.index(texts, error.text).as_py())
        advice = "correct it, or name the column in `categories` or `ignore`"
        if isinstance(error, dates.Ambiguous):
            advice = f"set `date_order` to {' or '.join(error.orders)}"
        problem = f"{error.text!r} in {place}, column {name!r}, {error.problem}: {advice}"
        raise refusal(problem) from None
    values = np.array([*days, np.nan])[coded.indices.fill_null(-1).to_numpy()]
    return Column(name, values, is_date=True)
