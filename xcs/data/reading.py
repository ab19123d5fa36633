"""From a file to a table: the same one however the file was saved, or a refusal that says why."""

import dataclasses
import hashlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xcs.data import columns, further_rows, grouping, oddities, roles, spelling
from xcs.data.cells import Cells, Kind, check_size, listed, refusal
from xcs.data.formats.layout import Wanted
from xcs.data.formats.opening import cells_of, contents
from xcs.data.options import LISTS, SINGLES, Options, naming
from xcs.data.table import Column, Table
from xcs.data.target import Target
from xcs.settings.declare import SettingError, suggestion


class Reading(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    target: Target
    # With all that was found out, such as which columns are left out.
    options: Options
    subjects: Column | None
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
            wanted = Wanted([options.target] if options.target else [], options.header)
            reading = _interpreted(cells_of(files.pop(0), wanted, options.encoding), options)
        if test_path:
            with naming(test_path, "test_path"):
                reading = _with_test_rows(reading, files.pop())
        if not (options.split or reading.table.times):
            groups = grouping.groups(
                reading.table, reading.subjects, reading.target.likeness(), reading.options.keep
            )
            reading = reading._replace(table=dataclasses.replace(reading.table, groups=groups))
        _latest[key] = reading
    return _latest[key]


def _interpreted(cells: Cells, options: Options) -> Reading:
    written = columns.by_name(cells)
    options = options.among(written)
    options = options._replace(target=(name := options.target or _output(cells)))
    _check_names(cells, list(written), options)
    texts, aside = _chosen(cells, written, name, options)
    kinds: dict[str, Kind] = cells.kinds | dict.fromkeys(options.categories, "category")
    answers, every = texts.pop(name), texts | aside
    if options.groups in texts and options.groups not in options.keep:
        kinds[options.groups] = "category"
    found, mark = columns.typed(cells, texts, kinds, options)
    target = Target.read(cells, name, answers, kinds.get(name), mark)
    if len((classes := target.classes()).labels or ()) < 2:
        only = classes.objects()[0]
        raise SettingError("target", f"column {name!r} has just one class, {only!r}")
    by_name = {column.name: column for column in found}
    by_name |= {key: _leniently(cells, key, one, kinds, options) for key, one in aside.items()}
    ignored = options._replace(ignore=tuple(dict.fromkeys([*options.ignore, *aside])))
    given = roles.assigned(list(by_name.values()), target.likeness(), ignored)
    unasked = (column for column in given.inputs if column.name not in options.categories)
    cells.notes += (note for column in unasked for note in oddities.lost_order(column))
    table = Table(given.inputs, classes, times=given.times)
    for key, is_set in (("header", options.header is False), ("decimal", options.decimal)):
        if is_set and cells.kinds:
            cells.notes.append(f"`{key}` has no effect, since the file declares its columns")
    warnings = oddities.warnings_about(table, target.numbers is not None)
    subject = given.options.groups
    subjects = columns.categories(subject, every[subject]) if subject else None
    return Reading(table, (*cells.notes, *given.notes, *warnings), target, given.options, subjects)


def _leniently(
    cells: Cells, name: str, texts: pa.Array, kinds: dict[str, Kind], options: Options
) -> Column:
    """A column that isn't learnt from may hold anything, unless it is to tell the time."""
    try:
        found, _ = columns.typed(
            dataclasses.replace(cells, notes=[]), {name: texts}, kinds, options
        )
        return found[0]
    except SettingError:
        if name == options.time:
            raise
        return columns.categories(name, texts)


def _output(cells: Cells) -> str:
    """The target of a file that says which it is."""
    if len(cells.outputs) != 1:
        among = listed(cells.outputs or cells.names)
        raise SettingError("target", f"is needed to say which column to predict: {among}")
    is_listed = cells.outputs[0] not in (cells.inputs or ())
    reason = "the file's output" if is_listed else "the last attribute"
    cells.notes.append(f"the target is {cells.outputs[0]!r}, {reason} (see `target`)")
    return cells.outputs[0]


def _chosen(
    cells: Cells, written: dict[str, pa.ChunkedArray], target: str, options: Options
) -> tuple[dict[str, pa.Array], dict[str, pa.Array]]:
    """The columns in use, and those set aside, in the rows that have a class. Null is missing."""

    def cleaned(name: str, column: pa.ChunkedArray) -> pa.Array:
        is_listed = name in options.categories
        return columns.cleaned(cells, column, columns.MISSING_WORDS if is_listed else ())

    has_class = _with_class(cells, target, cleaned(target, written[target]))
    aside: dict[str, pa.Array] = {}
    texts, unlisted, lost, respelt = {}, [], [], []
    for place, name in enumerate(list(written)):
        as_written = written.pop(name)
        whole = cleaned(name, as_written)
        column, has_name = whole.filter(has_class), bool(cells.names[place])
        is_empty = column.null_count == len(column)
        is_named = name in (options.groups, options.time)
        if not (name in options.categories or cells.kinds):
            column, replaced = spelling.unified(column)
            if replaced and name not in options.ignore:
                respelt.append("{!r} and {!r}".format(*min(replaced.items())) + f" in {name!r}")
        if is_empty and is_named:
            raise SettingError("groups" if options.groups else "time", f"column {name!r} is empty")
        if name in options.ignore:
            aside |= {} if is_empty else {name: column}
            continue
        lost += _lost_category(name, as_written, whole)
        if name != target and cells.inputs and name not in cells.inputs:
            unlisted.append(name)
            aside |= {name: column} if is_named else {}
        elif is_empty:
            if has_name:
                cells.notes.append(f"column {name!r} is empty, and is left out")
        elif not (has_name or place or name in options.keep) and _are_distinct(column):
            cells.notes.append("the first column only names the rows, and is left out")
            aside[name] = column
        else:
            texts[name] = column
    if unlisted:
        cells.notes.append(f"what isn't among its inputs is left out: {listed(unlisted)}")
    if respelt:
        cells.notes.append(
            f"a word's spellings count as one, such as {listed(respelt, str)}: "
            "to keep them apart, name the column in `categories`"
        )
    if lost:
        cells.notes.append(
            f"{', '.join(lost[:3])}{', ...' if len(lost) > 3 else ''} counts as missing: "
            "if it is a category, name the column in `categories`"
        )
    return texts, aside


def _are_distinct(texts: pa.Array) -> bool:
    return len(texts.unique()) == len(texts)


def _check_names(cells: Cells, names: list[str], options: Options) -> None:
    given = {key: [name] for key in SINGLES if (name := getattr(options, key))}
    given |= {key: getattr(options, key) for key in LISTS}
    for key, some in given.items():
        for name in some:
            if name not in names:
                numbered = f": without a header, they are numbered from 1 to {len(names)}"
                hint = "" if name.isdecimal() else suggestion(name, names, 0)
                hint = numbered if cells.is_numbered else hint
                hint = hint or f" among {listed(names)}"
                raise SettingError(key, f"there is no column {name!r}{hint}")
            if name == options.target and key not in ("target", "categories"):
                raise SettingError(key, f"{name!r} is the target")
            if key == "keep" and name in options.ignore:
                raise SettingError(key, f"{name!r} is in `ignore` too")
    if len(ways := [key for key in ("groups", "time", "split") if getattr(options, key)]) > 1:
        raise SettingError(ways[1], f"splits the rows in another way than `{ways[0]}`: give one")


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


def _with_test_rows(training: Reading, data: bytes) -> Reading:
    known, n_known = training.table, len(training.table.answers)
    rows = further_rows.FurtherRows(data, known, training.options)
    cells, name = rows.cells, known.target.name
    rows.keep(_with_class(cells, name, rows.texts(known.target)))
    check_size(0, (n_known + len(cells.numbers)) * (len(known.inputs) + 1))
    inputs, mark = rows.inputs()
    texts = rows.texts(known.target)
    kind: Kind = "category" if training.target.numbers is None else "number"
    if kind == "category":
        texts = pa.array(columns.categories(name, texts).spelt_as(known.classes).objects())
    target = training.target.joined(Target.read(cells, name, texts, kind, mark))
    times, subjects = known.times, training.subjects
    if times:  # The test rows come later, in their own order.
        times = times.joined(Column("", np.nanmax(times.values) + 1 + np.arange(len(texts))))
    if subjects:
        has_them = rows.name_of(subjects)
        names = rows.texts(subjects) if has_them else pa.nulls(len(texts), pa.string())
        subjects = subjects.joined(columns.categories("", names))
    table = Table(tuple(map(Column.joined, known.inputs, inputs)), target.classes(), times=times)
    if target.numbers is None or len(table.classes) <= oddities.FEW:
        _check_test_classes(table, np.arange(len(table.answers)) >= n_known, cells, kind)
    notes = (*training.notes, *(f"in the test file, {note}" for note in cells.notes))
    return Reading(table, notes, target, training.options, subjects, len(cells.numbers))


def _check_test_classes(table: Table, is_test: NDArray[np.bool_], cells: Cells, kind: Kind) -> None:
    """A rare class may occur only among the test rows, but most must have a known one."""
    new = further_rows.unseen(table.target.rows(is_test), table.target.rows(~is_test))
    if not new:
        return
    problem = f"has classes that the training file lacks: {listed(new)}"
    is_new = ~np.isin(table.answers[is_test], table.answers[~is_test])
    if kind == "category" and is_new.mean() > 0.5:
        known = [text for text in table.classes if text not in new]
        raise refusal(f"{problem}. That has {listed(known)}")
    cells.notes.append(f"column {table.target.name!r} {problem}")
