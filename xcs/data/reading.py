"""From a file to a table: the same one however the file was saved, or a refusal that says why."""

import hashlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xcs.data import columns, further_rows
from xcs.data.cells import Cells, Kind, check_size, refusal
from xcs.data.formats.layout import Wanted
from xcs.data.formats.opening import cells_of, contents
from xcs.data.oddities import FEW, warnings_about
from xcs.data.options import Options, naming
from xcs.data.table import Column, Table
from xcs.data.target import Target
from xcs.settings.declare import SettingError, suggestion


class Reading(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    target: Target
    # How many of the table's last rows come from the test file.
    test_rows: int = 0


# The folds of a cross-validation share one table.
_latest: dict[tuple[object, ...], Reading] = {}


def read_table(path: str, options: Options, test_path: str | None = None) -> Reading:
    with naming(path):
        files = [contents(path)]
    if test_path:
        with naming(test_path, "test_path"):
            files.append(contents(test_path))
    key = (options, *(hashlib.sha256(data).digest() for data in files))
    if key not in _latest:
        _latest.clear()
        with naming(path):
            cells = cells_of(files.pop(0), Wanted(options.target, options.header), options.encoding)
            reading = _interpreted(cells, options)
        if test_path:
            with naming(test_path, "test_path"):
                reading = _with_test_rows(reading, files.pop(), options)
        _latest[key] = reading
    return _latest[key]


def _interpreted(cells: Cells, options: Options) -> Reading:
    name = options.target or _output(cells)
    texts = _chosen(cells, name, options)
    kinds: dict[str, Kind] = cells.kinds | dict.fromkeys(options.categories, "category")
    answers = texts.pop(name)
    inputs, mark = columns.typed(cells, texts, kinds, options.decimal)
    target = Target.read(cells, name, answers, kinds.get(name), mark)
    table = Table(tuple(inputs), target.classes())
    if len(table.classes) < 2:
        raise SettingError("target", f"column {name!r} has just one class, {table.classes[0]!r}")
    for key, is_set in (("header", options.header is False), ("decimal", options.decimal)):
        if is_set and cells.kinds:
            cells.notes.append(f"`{key}` has no effect, since the file declares its columns")
    return Reading(
        table, (*cells.notes, *warnings_about(table, target.numbers is not None)), target
    )


def _output(cells: Cells) -> str:
    """The target of a file that says which it is."""
    if len(cells.outputs) != 1:
        among = further_rows.listed(cells.outputs or cells.names)
        raise SettingError("target", f"is needed to say which column to predict: {among}")
    is_listed = cells.outputs[0] not in (cells.inputs or ())
    reason = "the file's output" if is_listed else "the last attribute"
    cells.notes.append(f"the target is {cells.outputs[0]!r}, {reason} (see `target`)")
    return cells.outputs[0]


def _chosen(cells: Cells, target: str, options: Options) -> dict[str, pa.Array]:
    """The columns in use, in the rows that have a class, with null for what is missing."""
    written = columns.by_name(cells)
    _check_names(cells, list(written), target, options)

    def cleaned(name: str, column: pa.ChunkedArray) -> pa.Array:
        is_listed = name in options.categories
        return columns.cleaned(cells, column, columns.MISSING_WORDS if is_listed else ())

    has_class = _with_class(cells, target, cleaned(target, written[target]))
    texts, unlisted, lost = {}, [], []
    for place, name in enumerate(list(written)):
        as_written = written.pop(name)
        whole = cleaned(name, as_written)
        column, has_name = whole.filter(has_class), bool(cells.names[place])
        if name in options.ignore:
            continue
        lost += _lost_category(name, as_written, whole)
        if name != target and cells.inputs and name not in cells.inputs:
            unlisted.append(name)
        elif column.null_count == len(column):
            if has_name:
                cells.notes.append(f"column {name!r} is empty, and is left out")
        elif not (has_name or place) and len(column.unique()) == len(column):
            cells.notes.append("the first column only names the rows, and is left out")
        else:
            texts[name] = column
    if unlisted:
        cells.notes.append(
            f"what isn't among its inputs is left out: {further_rows.listed(unlisted)}"
        )
    if lost:
        cells.notes.append(
            f"{', '.join(lost[:3])}{', ...' if len(lost) > 3 else ''} counts as missing: "
            "if it is a category, name the column in `categories`"
        )
    if len(texts) < 2:
        raise refusal("has no column to learn from beside the target")
    return texts


def _check_names(cells: Cells, names: list[str], target: str, options: Options) -> None:
    given = {"target": [target], "ignore": options.ignore, "categories": options.categories}
    for key, some in given.items():
        for name in some:
            if name not in names:
                numbered = f": without a header, they are numbered from 1 to {len(names)}"
                hint = "" if name.isdecimal() else suggestion(name, names, 0)
                hint = numbered if cells.is_numbered else hint
                hint = hint or f" among {further_rows.listed(names)}"
                raise SettingError(key, f"there is no column {name!r}{hint}")
    if target in options.ignore:
        raise SettingError("ignore", f"{target!r} is the target")


def _with_class(cells: Cells, target: str, texts: pa.Array) -> pa.Array:
    """Which rows have a class. The others are dropped from `cells.numbers`."""
    kept = texts.is_valid().to_numpy(zero_copy_only=False)
    if not kept.any():
        raise SettingError("target", f"column {target!r} is empty")
    if not kept.all():
        first = cells.place(int(np.argmin(kept)))
        cells.notes.append(f"rows without a class are left out: {np.sum(~kept):,}, from {first}")
    cells.numbers = cells.numbers[kept]
    return texts.is_valid()


def _lost_category(name: str, written: pa.ChunkedArray, cleaned: pa.Array) -> list[str]:
    """A word such as NA that was taken as missing, though it stands among other words."""
    has_gaps = cleaned.null_count and pa.types.is_string(cleaned.type)
    if not (has_gaps and pc.any(pc.match_substring_regex(cleaned, r"^\pL")).as_py()):
        return []
    marks = pc.utf8_trim_whitespace(written.filter(cleaned.is_null())).unique().to_pylist()
    return [f"{word!r} in column {name!r}" for word in marks if word in columns.MISSING_WORDS][:1]


def _with_test_rows(training: Reading, data: bytes, options: Options) -> Reading:
    known, n_known = training.table, len(training.table.answers)
    rows = further_rows.FurtherRows(data, known, options)
    cells, name = rows.cells, known.target.name
    rows.keep(_with_class(cells, name, rows.texts(known.target)))
    check_size(0, (n_known + len(cells.numbers)) * (len(known.inputs) + 1))
    inputs, mark = rows.inputs()
    texts = further_rows.respelt(rows.texts(known.target), known.target)
    kind: Kind = "category" if training.target.numbers is None else "number"
    target = training.target.joined(Target.read(cells, name, texts, kind, mark))
    table = Table(tuple(map(Column.joined, known.inputs, inputs)), target.classes())
    if target.numbers is None or len(table.classes) <= FEW:
        _check_test_classes(table, np.arange(len(table.answers)) >= n_known, cells, kind)
    notes = (*training.notes, *(f"in the test file, {note}" for note in cells.notes))
    return Reading(table, notes, target, len(cells.numbers))


def _check_test_classes(table: Table, is_test: NDArray[np.bool_], cells: Cells, kind: Kind) -> None:
    """A rare class may occur only among the test rows, but most must have a known one."""
    new = further_rows.unseen(table.target.rows(is_test), table.target.rows(~is_test))
    if not new:
        return
    problem = f"has classes that the training file lacks: {further_rows.listed(new)}"
    is_new = ~np.isin(table.answers[is_test], table.answers[~is_test])
    if kind == "category" and is_new.mean() > 0.5:
        known = [text for text in table.classes if text not in new]
        raise refusal(f"{problem}. That has {further_rows.listed(known)}")
    cells.notes.append(f"column {table.target.name!r} {problem}")
