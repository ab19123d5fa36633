"""Trials' numbers as arrays with a row for each seed, which is far cheaper than a `Trial` each."""

import collections
import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tracking.storage.segments import KEYS, Segment

Key = TypeVar("Key", bound=Hashable)


class Block(NamedTuple):
    """Some trials of one configuration that have the same columns.

    The columns are the names of results, or the problems at which a curve was recorded.
    `others` names the results that aren't numbers here, such as a text or None.
    """

    configuration: str
    seeds: NDArray[np.uint64]
    columns: NDArray[Any]
    values: NDArray[Any]
    others: Sequence[str] = ()

    def without(self, seeds: Sequence[int]) -> "Block":
        """The rows of all other seeds."""
        kept = ~np.isin(self.seeds, np.array(seeds, np.uint64))
        return self._replace(seeds=self.seeds[kept], values=self.values[kept])


def of_results(segment: Segment, rows: Sequence[int]) -> Iterator[Block]:
    """The final values of some rows."""
    names = [name for name in segment.scalars if name not in KEYS]
    table = segment.read(["configuration", "seed", *names], rows)
    numbers = [name for name in names if _is_number(table[name].type)]
    others = [name for name in names if name not in numbers]
    values = np.empty((len(table), len(numbers)))
    for column, name in zip(values.T, numbers, strict=True):
        column[:] = table[name].to_numpy()
    seeds, columns = table["seed"].to_numpy(), np.array(numbers, dtype=object)
    for configuration, some in _places(table["configuration"].to_pylist()):
        yield Block(configuration, seeds[some], columns, values[some], others)


def of_curve(segment: Segment, rows: Sequence[int], curve: str) -> Iterator[Block]:
    """One curve of some rows, if they have it."""
    if not segment.nested("curves", [curve]):
        return
    names = segment.nested("curves", ["problems", curve])
    table = segment.read(["configuration", "seed", *names], rows)
    lists = table["curves.problems"].combine_chunks()
    problems, ends = lists.values.to_numpy(), lists.offsets.to_numpy()
    values = table[f"curves.{curve}"].combine_chunks().values.to_numpy(zero_copy_only=False)
    grids = (problems[a:b].tobytes() for a, b in itertools.pairwise(ends.tolist()))
    seeds, keys = table["seed"].to_numpy(), table["configuration"].to_pylist()
    for (configuration, grid), some in _places(zip(keys, grids, strict=True)):
        points = np.frombuffer(grid, problems.dtype)
        if curve == "problems":  # All its rows are the same, and need no memory of their own.
            cells = np.broadcast_to(points, (len(some), len(points)))
        else:
            cells = values[ends[some, None] + np.arange(len(points))]
        yield Block(configuration, seeds[some], points, cells)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_())


def _places(keys: Iterable[Key]) -> Iterable[tuple[Key, list[int]]]:
    """Each different key, with the places at which it stands."""
    found = collections.defaultdict(list)
    for place, key in enumerate(keys):
        found[key].append(place)
    return found.items()
