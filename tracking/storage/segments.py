"""A segment is a Parquet file with a row for each trial. A cell may hold a whole curve."""

import collections
import functools
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tracking.records import Trial
from tracking.storage import arrays
from tracking.storage.files import checksum, read_whole, read_with_retries, write_whole

KEYS = ("trial", "configuration", "seed", "invocation", "error")
NESTED = ("curves", "rules")
# A trial's machines, as JSON. No measure can have this name, and xcslab 0.1.0 didn't write it.
MACHINES = "@machines"

Wanted = bool | Collection[str]


class Segment:
    """Trials that have the same columns, in a file or still in memory."""

    def __init__(self, source: Path | pa.Table, schema: pa.Schema) -> None:
        self._source = source
        self.names: list[str] = schema.names
        self.scalars = [n for n in self.names if n.partition(".")[0] not in (*NESTED, MACHINES)]
        self.n_nested = sum(bool(self.nested(table, True)) for table in NESTED)

    @classmethod
    def open(cls, path: Path) -> "Segment | None":
        """None if the file is damaged: its name ends with the checksum of its content."""
        content = read_whole(path)
        if not path.stem.endswith(checksum(content)):
            return None
        try:
            segment = cls(path, pq.read_schema(pa.BufferReader(content)))
        except (OSError, pa.ArrowException):
            return None
        return segment if set(KEYS) <= set(segment.names) else None

    def nested(self, table: str, wanted: Wanted) -> list[str]:
        """The stored names of the wanted columns of `curves` or `rules`."""
        names = [name for name in self.names if name.startswith(f"{table}.")]
        if isinstance(wanted, bool):
            return names if wanted else []
        return [name for name in names if name.partition(".")[2] in wanted]

    def read(self, names: Sequence[str], rows: Sequence[int] | None = None) -> pa.Table:
        """Some columns of some rows."""
        if isinstance(source := self._source, Path):
            table = read_with_retries(source, lambda: _read(source, names))
        else:
            table = source.select(list(names))
        return table if rows is None or len(rows) == len(table) else table.take(_array(rows))

    def trials(self, rows: Sequence[int], curves: Wanted, rules: Wanted) -> Iterator[Trial]:
        """Some rows as trials."""
        nested = self.nested("curves", curves) + self.nested("rules", rules)
        plain = [*self.scalars, MACHINES] if MACHINES in self.names else self.scalars
        table = self.read(plain + nested, rows)
        cells = {tuple(name.split(".", 1)): _cells(table[name]) for name in nested}
        for row, results in enumerate(table.select(plain).to_pylist()):
            trial, configuration, seed, invocation, error = map(results.pop, KEYS)
            found: dict[str, dict[str, Any]] = {name: {} for name in NESTED}
            for (part, name), column in cells.items():
                found[part][name] = column[row]
            machines = _machines(results.pop(MACHINES, "[]"))
            curves_and_rules = found["curves"], found["rules"]
            yield Trial(
                trial, configuration, seed, results, *curves_and_rules, error, invocation, machines
            )


def alike(trials: Iterable[Trial]) -> Iterable[list[Trial]]:
    """A group for each set of columns that the trials have."""
    groups = collections.defaultdict(list)
    for trial in trials:
        groups[_shape(trial)].append(trial)
    return groups.values()


def table(group: Sequence[Trial], invocation: int | None = None) -> pa.Table:
    """Trials that are alike, as those of this invocation or else each of its own."""
    first = group[0]
    numbers = [trial.invocation if invocation is None else invocation for trial in group]
    columns = {
        "trial": arrays.texts([trial.id for trial in group]),
        "configuration": arrays.texts([trial.configuration for trial in group]),
        "seed": arrays.numbers(np.array([trial.seed for trial in group], np.uint64)),
        "invocation": arrays.numbers(np.array(numbers, np.int32)),
        "error": arrays.texts([trial.error for trial in group]),
        MACHINES: arrays.texts([json.dumps(trial.machines) for trial in group]),
    }
    for name in first.results:
        columns.setdefault(name, arrays.alike([trial.results[name] for trial in group]))
    for part in NESTED:
        parts = [getattr(trial, part) for trial in group]
        for name in parts[0]:
            columns[f"{part}.{name}"] = _lists([each[name] for each in parts])
    return pa.table(columns)


def tables(trials: Iterable[Trial]) -> Iterator[pa.Table]:
    """One table for each set of columns that the trials have."""
    return map(table, alike(trials))


def encode(table: pa.Table) -> bytes:
    """The content of a segment's file."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_statistics=False)
    return bytes(sink.getvalue().to_pybytes())


def write(directory: Path, number: int, trials: Iterable[Trial]) -> None:
    """Store trials for good. Doing it again, after a kill, gives the same files."""
    save(directory, number, map(encode, tables(trials)))


def save(directory: Path, number: int, contents: Iterable[bytes]) -> None:
    """Store encoded segments as the parts of this number."""
    for part, content in enumerate(contents):
        _write(directory, f"{number:06}-{part}", content)


def drop(path: Path, configurations: Collection[str]) -> None:
    """Replace a segment with one that lacks these configurations' trials."""
    segment = Segment.open(path)
    assert segment, "a writer has set the damaged ones aside"
    keys = segment.read(["configuration"]).column(0).to_pylist()
    kept = [row for row, key in enumerate(keys) if key not in configurations]
    if len(kept) < len(keys):
        if kept:
            content = encode(segment.read(segment.names, kept))
            _write(path.parent, path.stem.rpartition("-")[0], content)
        path.unlink()


def _read(path: Path, names: Sequence[str]) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(list(names), use_threads=False)


@functools.lru_cache(maxsize=4096)
def _machines(text: str) -> tuple[dict[str, str], ...]:
    """Most trials share their machines, and so share one copy of them."""
    return tuple(json.loads(text))


def _write(directory: Path, name: str, content: bytes) -> None:
    write_whole(directory / f"{name}-{checksum(content)}.parquet", content)


def _shape(trial: Trial) -> tuple[Any, ...]:
    names = tuple(trial.results), tuple(trial.curves), tuple(trial.rules)
    columns = *trial.curves.values(), *trial.rules.values()
    return (*names, *map(type, trial.results.values()), *map(_kind, columns))


def _kind(values: np.ndarray[Any, Any]) -> Any:
    return values.dtype if values.dtype.kind in "biuf" else None


def _array(rows: Sequence[int]) -> pa.Array:
    return arrays.numbers(np.array(rows, np.int64))


def _lists(cells: Sequence[np.ndarray[Any, Any]]) -> pa.Array:
    offsets = _array(np.cumsum([0, *map(len, cells)]).tolist())
    if _kind(cells[0]) is None:
        texts = [str(text) for cell in cells for text in cell.tolist()]
        return pa.LargeListArray.from_arrays(offsets, arrays.texts(texts, is_large=True))
    return pa.LargeListArray.from_arrays(offsets, arrays.numbers(np.concatenate(cells)))


def _cells(column: pa.ChunkedArray) -> list[np.ndarray[Any, Any]]:
    lists = column.combine_chunks()
    values, ends = lists.values.to_numpy(zero_copy_only=False), lists.offsets.to_pylist()
    return [values[ends[row] : ends[row + 1]] for row in range(len(lists))]
