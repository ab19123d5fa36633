"""A further file, of test rows or of rows to predict, read with the columns of a known table."""

import pyarrow as pa
import pyarrow.compute as pc

from xcs.data import columns
from xcs.data.cells import Cells, Kind, refusal
from xcs.data.formats.layout import Wanted
from xcs.data.formats.opening import cells_of
from xcs.data.options import Options
from xcs.data.table import Column, Table
from xcs.settings.declare import suggestion


class FurtherRows:
    """Columns are found by their names, in any order. The target's may be absent."""

    def __init__(self, data: bytes, known: Table, options: Options) -> None:
        self._known, self._options = known, options
        wanted = Wanted(known.inputs[0].name, options.header, len(known.inputs) == 1)
        self.cells = cells_of(data, wanted, options.encoding)
        if self.cells.is_numbered:
            _renumber(self.cells, known, options)
        self.written = columns.by_name(self.cells)

    def texts(self, like: Column) -> pa.Array:
        if like.name not in self.written:
            hint = "" if self.cells.is_numbered else suggestion(like.name, self.written, 0.8)
            raise refusal(f"lacks the training file's column {like.name!r}{hint}")
        is_listed = like.name in self._options.categories
        kept_words = columns.MISSING_WORDS if is_listed else like.labels or ()
        return columns.cleaned(self.cells, self.written[like.name], kept_words)

    def keep(self, rows: pa.Array) -> None:
        self.written = {name: column.filter(rows) for name, column in self.written.items()}

    def inputs(self) -> tuple[list[Column], str | None]:
        """The columns in the table's order, and the decimal mark if it is known."""
        known = self._known.inputs
        texts = {like.name: respelt(self.texts(like), like) for like in known}
        kinds = {like.name: _kind(like) for like in known}
        found, mark = columns.typed(self.cells, texts, kinds, self._options.decimal)
        for column, like in zip(found, known, strict=True):
            if new := unseen(column, like):
                self.cells.notes.append(
                    f"column {like.name!r} has categories that training lacked: {listed(new)}"
                )
        return found, mark


def respelt(texts: pa.Array, like: Column) -> pa.Array:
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


def listed(texts: list[str]) -> str:
    more = f" and {len(texts) - 5:,} more" if len(texts) > 5 else ""
    return ", ".join(map(repr, texts[:5])) + more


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
