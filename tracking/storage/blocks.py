"""Trials' numbers as arrays with a row for each seed, which is far cheaper than a `Trial` each."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tracking.storage.segments import KEYS, Segment

Parts = Iterable[tuple[Segment, list[int]]]
_SORTED_AT_ONCE = 4  # columns


class Block(NamedTuple):
    """Some trials of one configuration that have the same columns, in the order of their seeds.

    The columns are the names of results, or the problems at which a curve was recorded.
    `others` names the results that aren't numbers here, such as a text or None.
    """

    configuration: str
    seeds: NDArray[np.uint64]
    columns: tuple[Any, ...]
    values: NDArray[np.float64]
    others: tuple[str, ...] = ()

    def without(self, seeds: Sequence[int]) -> "Block":
        """The rows of all other seeds."""
        kept = ~np.isin(self.seeds, np.array(seeds, np.uint64))
        return self._replace(seeds=self.seeds[kept], values=self.values[kept])


class _Pile:
    """Rows that have the same columns, of any configurations. Each number is held only once."""

    def __init__(self) -> None:
        self._configurations, self._seeds, self._values = bytearray(), bytearray(), bytearray()

    def add(
        self, configurations: NDArray[np.int64], seeds: NDArray[np.uint64], values: NDArray[Any]
    ) -> None:
        """The configurations are as `_numbered` gives them."""
        self._configurations += configurations.tobytes()
        self._seeds += seeds.astype(np.uint64).tobytes()
        self._values += values.astype(float).tobytes()

    def blocks(
        self, keys: list[str], columns: tuple[Any, ...], others: tuple[str, ...] = ()
    ) -> Iterator[Block]:
        """A block for each configuration, however its trials are scattered over the segments."""
        numbers = np.frombuffer(self._configurations, np.int64)
        seeds = np.frombuffer(self._seeds, np.uint64)
        values = np.frombuffer(self._values).reshape(len(seeds), len(columns))
        order = np.lexsort((seeds, numbers))
        for first in range(0, len(columns), _SORTED_AT_ONCE):
            some = values[:, first : first + _SORTED_AT_ONCE]
            some[:] = some[order]
        seeds, values.flags.writeable = seeds[order], False  # Readers get views of it.
        ends = itertools.pairwise([0, *np.bincount(numbers).cumsum().tolist()])
        for key, (start, stop) in zip(keys, ends, strict=False):
            if start < stop:
                yield Block(key, seeds[start:stop], columns, values[start:stop], others)


def of_results(parts: Parts) -> Iterator[Block]:
    """The final values of some rows of some segments."""
    alike: dict[Any, _Pile] = collections.defaultdict(_Pile)
    known: dict[str, int] = {}
    for segment, rows in parts:
        names = [name for name in segment.scalars if name not in KEYS]
        table = segment.read(["configuration", "seed", *names], rows)
        numbers = tuple(name for name in names if _is_number(table[name].type))
        values = np.empty((len(table), len(numbers)))
        for column, name in zip(values.T, numbers, strict=True):
            column[:] = _numbers(table[name])
        pile = alike[numbers, tuple(name for name in names if name not in numbers)]
        pile.add(_numbered(table, known), _numbers(table["seed"]), values)
    for (numbers, others), pile in alike.items():
        yield from pile.blocks(list(known), numbers, others)


def of_curve(parts: Parts, curve: str) -> Iterator[Block]:
    """One curve of those of the rows that have it."""
    alike: dict[Any, _Pile] = collections.defaultdict(_Pile)
    known: dict[str, int] = {}
    for segment, rows in parts:
        if not segment.nested("curves", [curve]):
            continue
        names = segment.nested("curves", ["problems", curve])
        table = segment.read(["configuration", "seed", *names], rows)
        keys, seeds = _numbered(table, known), _numbers(table["seed"])
        lists = table["curves.problems"].combine_chunks()
        problems, ends = _numbers(lists.values), _numbers(lists.offsets)
        values = _numbers(table[f"curves.{curve}"].combine_chunks().values)
        by_points = collections.defaultdict(list)
        for row, (start, stop) in enumerate(itertools.pairwise(ends.tolist())):
            by_points[problems[start:stop].tobytes()].append(row)
        for content, some in by_points.items():
            points = tuple(np.frombuffer(content, problems.dtype).tolist())
            cells = values[ends[some, None] + np.arange(len(points))]
            alike[points].add(keys[some], seeds[some], cells)
    for points, pile in alike.items():
        yield from pile.blocks(list(known), points)


def _numbered(table: pa.Table, known: dict[str, int]) -> NDArray[np.int64]:
    """Each row's configuration, as its place among the `known` ones, to which it may be added."""
    keys = table["configuration"].to_pylist()
    return np.array([known.setdefault(key, len(known)) for key in keys], np.int64)


def _numbers(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """The column's own `to_numpy` imports pandas, which takes longer than a small sweep."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if array.null_count or array.type == pa.bool_() or not _is_number(array.type):
        return np.array(array.to_pylist(), float)
    return np.from_dlpack(array)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_())
