"""A further file, of test rows or of rows to predict, read with the columns of a known table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xcs.data import columns
from xcs.data.cells import Cells, Kind, listed, loosely, refusal
from xcs.data.formats.layout import Wanted
from xcs.data.formats.opening import cells_of
from xcs.data.options import Options
from xcs.data.table import Column, Table
from xcs.settings.declare import SettingError, suggestion


class FurtherRows:
    """Columns are found by their names, in any order. The target's may be absent."""

    def __init__(self, data: bytes, known: Table, options: Options) -> None:
        names = [column.name for column in (*known.inputs, known.target)]
        self._known, self._options = known, options.among(names)
        categories = {text for one in (*known.inputs, known.target) for text in one.labels or ()}
        wanted = Wanted(names[:-1], options.header, True, categories)
        self.cells = cells_of(data, wanted, options.encoding)
        if self.cells.is_numbered:
            _renumber(self.cells, known, options)
        self.written = columns.by_name(self.cells)

    def name_of(self, like: Column) -> str | None:
        """Its name in this file, where letter case and what joins words may differ."""
        alike = [name for name in self.written if loosely(name) == loosely(like.name)]
        known = {column.name for column in (*self._known.inputs, self._known.target)}
        if like.name in alike:
            return like.name
        return alike[0] if len(alike) == 1 and alike[0] not in known else None

    def texts(self, like: Column) -> pa.Array:
        self._require([like])
        is_listed = like.name in self._options.categories
        kept_words = columns.MISSING_WORDS if is_listed else like.labels or ()
        texts = columns.cleaned(self.cells, self.written[self.name_of(like) or ""], kept_words)
        return _respelt(texts, like)

    def _require(self, wanted: Sequence[Column]) -> None:
        if lacking := [like.name for like in wanted if not self.name_of(like)]:
            others = self.written.keys() - {like.name for like in self._known.inputs}
            hint = "" if self.cells.is_numbered else suggestion(lacking[0], others, 0.8)
            noun = "columns" if len(lacking) > 1 else "column"
            raise refusal(f"lacks the training file's {noun} {listed(lacking)}{hint}")

    def keep(self, rows: pa.Array) -> None:
        self.written = {name: column.filter(rows) for name, column in self.written.items()}

    def inputs(self) -> tuple[list[Column], str | None]:
        """The columns in the table's order, and the decimal mark if it is known."""
        known = self._known.inputs
        self._require(known)
        texts = {like.name: self.texts(like) for like in known}
        kinds = {like.name: _kind(like) for like in known}
        try:
            found, mark = columns.typed(self.cells, texts, kinds, self._options)
        except SettingError as error:  # The training file has settled each column's kind.
            raise refusal(error.problem.partition(", or name ")[0]) from None
        found = [one.spelt_as(like.labels or ()) for one, like in zip(found, known, strict=True)]
        for column, like in zip(found, known, strict=True):
            self._check_unit(column, like)
            if new := unseen(column, like):
                self.cells.notes.append(
                    f"column {like.name!r} has categories that training lacked: {listed(new)}"
                )
        return found, mark

    def _check_unit(self, column: Column, like: Column) -> None:
        """Bare numbers beside percentages may be shares, which are a hundredth as large."""
        (present,) = np.nonzero(~np.isnan(column.values))
        if column.unit == like.unit or not len(present):
            return
        bare, unit = (like, column.unit) if column.unit else (column, like.unit)
        is_within = np.nanmin(like.values) <= np.nanmedian(column.values) <= np.nanmax(like.values)
        if bare.unit or (unit == "%" and (np.nanmax(abs(bare.values)) <= 1 or not is_within)):
            problem = f"has a {unit}, and the training file has none: write it as that does"
            if like.unit:
                problem = f"lacks the {like.unit} that the training file has"
                problem += ": write 65% for a share of 0.65" if like.unit == "%" else ""
            cell, place = self.texts(like)[present[0]].as_py(), self.cells.place(present[0])
            raise refusal(f"{cell!r} in {place}, column {like.name!r}, {problem}")


def _respelt(texts: pa.Array, like: Column) -> pa.Array:
    """With 1 for 1.0, where only that is a category. pandas writes whole numbers so beside gaps."""
    if not like.labels:
        return texts
    texts = texts.cast(pa.string())
    labels, whole = pa.array(like.labels), pc.replace_substring_regex(texts, r"(\d)[.,]0$", r"\1")
    return pc.if_else(pc.and_not(pc.is_in(whole, labels), pc.is_in(texts, labels)), whole, texts)


def unseen(column: Column, known: Column) -> list[str]:
    """The categories in a column's rows that are in none of the other's."""

    def present(one: Column) -> list[str]:
        positions = set(one.values.tolist()) if one.labels else set()
        return [text for position, text in enumerate(one.labels or ()) if position in positions]

    seen = set(present(known))
    return [text for text in present(column) if text not in seen]


def _kind(column: Column) -> Kind:
    return "date" if column.is_date else "number" if column.labels is None else "category"


def _renumber(cells: Cells, known: Table, options: Options) -> None:
    """Give the columns of a file without a header the numbers that they had beside the target."""
    names = [*(column.name for column in known.inputs), known.target.name, *options.ignore]
    if not all(map(str.isdecimal, names)):
        raise refusal("needs a header, since the training file names its columns")
    width, target = max(map(int, names)), int(known.target.name)
    # A separator at the end of each line looks like an empty column.
    filled = [bool(pc.any(pc.not_equal(one, "")).as_py()) for one in cells.columns]
    if len(filled) < width - 1 or any(filled[width:]):
        raise refusal(
            f"has {len(filled)} columns, and should have {width}, or {width - 1} without the target"
        )
    if len(filled) < width:
        cells.names = [str(number) for number in range(1, width + 1) if number != target]
    elif target < width and not filled[width - 1]:
        raise refusal(
            f"column {width} is empty, so column {target} may be the target or the input after it: "
            "write ? for missing values, and end no line with a separator"
        )
