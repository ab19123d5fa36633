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


class _Piece(NamedTuple):
    """Rows of one segment, of any configurations."""

    configurations: pa.Array
    seeds: NDArray[np.uint64]
    values: NDArray[np.float64]


def of_results(parts: Parts) -> Iterator[Block]:
    """The final values of some rows of some segments."""
    alike = collections.defaultdict(list)
    for segment, rows in parts:
        names = [name for name in segment.scalars if name not in KEYS]
        table = segment.read(["configuration", "seed", *names], rows)
        numbers = tuple(name for name in names if _is_number(table[name].type))
        values = np.empty((len(table), len(numbers)))
        for column, name in zip(values.T, numbers, strict=True):
            column[:] = table[name].to_numpy()
        piece = _Piece(table["configuration"].combine_chunks(), table["seed"].to_numpy(), values)
        alike[numbers, tuple(name for name in names if name not in numbers)].append(piece)
    for (numbers, others), pieces in alike.items():
        yield from _blocks(pieces, numbers, others)


def of_curve(parts: Parts, curve: str) -> Iterator[Block]:
    """One curve of those of the rows that have it."""
    alike = collections.defaultdict(list)
    for segment, rows in parts:
        if not segment.nested("curves", [curve]):
            continue
        names = segment.nested("curves", ["problems", curve])
        table = segment.read(["configuration", "seed", *names], rows)
        keys, seeds = table["configuration"].combine_chunks(), table["seed"].to_numpy()
        lists = table["curves.problems"].combine_chunks()
        problems, ends = lists.values.to_numpy(), lists.offsets.to_numpy()
        values = table[f"curves.{curve}"].combine_chunks().values.to_numpy(zero_copy_only=False)
        by_points = collections.defaultdict(list)
        for row, (start, stop) in enumerate(itertools.pairwise(ends.tolist())):
            by_points[problems[start:stop].tobytes()].append(row)
        for content, some in by_points.items():
            points = tuple(np.frombuffer(content, problems.dtype).tolist())
            cells = values[ends[some, None] + np.arange(len(points))].astype(float)
            alike[points].append(_Piece(keys.take(some), seeds[some], cells))
    for points, pieces in alike.items():
        yield from _blocks(pieces, points)


def _blocks(
    pieces: Sequence[_Piece], columns: tuple[Any, ...], others: tuple[str, ...] = ()
) -> Iterator[Block]:
    """A block for each configuration, however its trials are scattered over the segments."""
    keys = pa.concat_arrays([piece.configurations for piece in pieces]).dictionary_encode()
    numbers, seeds = keys.indices.to_numpy(), np.concatenate([piece.seeds for piece in pieces])
    order = np.lexsort((seeds, numbers))
    seeds, values = seeds[order], np.concatenate([piece.values for piece in pieces])[order]
    values.flags.writeable = False  # Readers get views of it.
    ends = itertools.pairwise([0, *np.bincount(numbers).cumsum().tolist()])
    for key, (start, stop) in zip(keys.dictionary.to_pylist(), ends, strict=True):
        yield Block(key, seeds[start:stop], columns, values[start:stop], others)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_())
