"""Which trials a folder holds now, and where: its segments and its journal, taken together."""

import collections
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tracking.records import Trial
from tracking.storage import journal, layout, segments
from tracking.storage.files import read_lines
from tracking.storage.segments import Segment


class Entry(NamedTuple):
    """Where a trial's latest outcome lies."""

    configuration: str
    seed: int
    invocation: int
    done: bool
    segment: Segment
    row: int

    @property
    def fullness(self) -> int:
        """Ranks two outcomes of one trial: see `Trial.fullness`."""
        return self.done * (1 + self.segment.n_nested)


class Store:
    """An index of the trials. Segments never change, so `refresh` reads each of them once."""

    def __init__(self, root: Path) -> None:
        self._directory = root / layout.TRIALS
        self._opened: dict[Path, Segment | None] = {}
        self._sealed: dict[str, Entry] = {}
        self.entries: dict[str, Entry] = {}
        self.damaged: list[Path] = []

    def refresh(self) -> None:
        """Look again."""
        # The journal is read first: if it vanishes meanwhile, its segments are there already.
        waiting: list[Trial] = []
        self.damaged = []
        for _, path in layout.numbered(self._directory, ".jsonl"):
            try:
                lines = read_lines(path)
            except FileNotFoundError:
                continue
            waiting += map(journal.decode, lines.records)
            if lines.damaged:
                self.damaged.append(path)
        paths = [path for _, path in layout.numbered(self._directory, ".parquet")]
        if not self._opened.keys() <= set(paths):
            self._opened, self._sealed = {}, {}
        for path in paths:
            if path not in self._opened:
                segment = Segment.open(path)
                _enter(self._sealed, [segment] if segment else [])
                self._opened[path] = segment
        self.damaged += [path for path, segment in self._opened.items() if segment is None]
        self.entries = dict(self._sealed) if waiting else self._sealed
        _enter(self.entries, (Segment(table, table.schema) for table in segments.tables(waiting)))


def by_segment(entries: Iterable[Entry]) -> Iterator[tuple[Segment, list[int]]]:
    """Each segment that holds some of the entries, with their rows in order."""
    rows = collections.defaultdict(list)
    for entry in entries:
        rows[entry.segment].append(entry.row)
    return ((segment, sorted(found)) for segment, found in rows.items())


@functools.lru_cache(2**14)
def _one(value: Any) -> Any:
    """Of equal names and numbers, which a large folder would otherwise hold for each trial."""
    return value


def _enter(entries: dict[str, Entry], found: Iterable[Segment]) -> None:
    """A later outcome replaces a failure, and only a fuller copy replaces a success."""
    for segment in found:
        columns = [column.to_pylist() for column in segment.read(segments.KEYS).columns]
        for row, (trial, configuration, seed, invocation, error) in enumerate(
            zip(*columns, strict=True)
        ):
            done = error is None
            entry = Entry(_one(configuration), _one(seed), invocation, done, segment, _one(row))
            held = entries.get(trial)
            if not (held and held.done) or entry.fullness > held.fullness:
                entries[trial] = entry
