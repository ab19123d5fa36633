"""Reading a results folder, also while a sweep writes to it."""

import collections
import dataclasses
import functools
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tracking import sweep
from tracking.records import Configuration, Counts, FolderError, Trial
from tracking.storage import checkpoints, claims, inputs, layout
from tracking.storage.history import History

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from tracking.storage.blocks import Block
    from tracking.storage.store import Entry


class Folder:
    """What a results folder held when it was opened, or last refreshed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        from tracking.storage.store import Store

        self.path = Path(path)
        self.id = layout.identify(self.path)
        # Tables that it has only the hashes of, from a user who has their files.
        self.supplied: dict[str, Any] = {}
        self.store = Store(self.path)
        self.refresh()

    def refresh(self) -> None:
        """Take in what was recorded since."""
        try:
            # A plan is written before its trials, so in this order every trial has its plan.
            self.store.refresh()
            self.history = History.read(self.path)
            for key, one in self.history.configurations.items():
                self.history.configurations[key] = _sharing_texts(one)
        except OSError as error:
            raise FolderError(f"Can't read {error.filename}: {error.strerror}.") from error
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise FolderError(f"{self.path} holds a record that xcslab didn't write.") from error
        for name in ("swept", "_labels", "_entries"):
            self.__dict__.pop(name, None)

    @property
    def configurations(self) -> dict[str, Configuration]:
        """By id, in the order of planning. Their specs lack the large values: see `spec`."""
        return self.history.configurations

    @property
    def planned(self) -> dict[str, set[int]]:
        """The seeds that were asked of each configuration."""
        return {key: self.history.planned.get(key, set()) for key in self.configurations}

    @property
    def invocations(self) -> list[dict[str, Any]]:
        """The provenance of each command that wrote here. One that was killed has no `ended`."""
        return self.history.invocations

    @property
    def running(self) -> bool:
        """Whether a sweep is writing here at this moment."""
        return claims.is_claimed(self.path)

    @property
    def checkpointed(self) -> int:
        """How many unfinished trials have a checkpoint to go on from."""
        return len(checkpoints.saved(self.path))

    @property
    def named(self) -> list[str]:
        """The keys that someone set."""
        return list(dict.fromkeys(self.history.named))

    @functools.cached_property
    def swept(self) -> list[str]:
        """The keys that tell the configurations apart, under the names of their overrides."""
        return sweep.swept_keys(self.configurations.values(), self.history.named)

    @property
    def damaged(self) -> list[Path]:
        """The files that fail their checksums."""
        return self.store.damaged + self.history.damaged

    @property
    def warnings(self) -> list[str]:
        """What a reader of these results should know."""
        found = [
            f"{path} is damaged. Running the sweep's command again makes up for what it held."
            for path in self.store.damaged
        ]
        known = self.history.configurations
        if lost := sum(entry.configuration not in known for entry in self.store.entries.values()):
            found.append(
                f"{lost:,} trials are left out, as the record of their configuration is damaged. "
                "Running the sweep's command again restores it."
            )
        found += [f"{path} has a damaged line." for path in self.history.damaged]
        for key, one in self.configurations.items():
            found += [
                f"{path} changed while the trials of {self.label(key)} ran, so they mix its "
                "versions. Running the sweep's command again gives new trials."
                for path in one.differing_files(one)
            ]
        if len(hashes := self.source_hashes()) > 1:
            found.append(
                f"{self.path} mixes trials from {len(hashes)} versions of the sources "
                f"({', '.join(hashes)}). `xcslab verify` shows whether they agree."
            )
        return [*found, *filter(None, [self.unmerged_warning])]

    @property
    def unmerged_warning(self) -> str | None:
        if (shards := self.path / layout.SHARDS).is_dir() and (missing := self.total().missing):
            return (
                f"{self.path} lacks {missing:,} of its trials. Some may wait in {shards} to be "
                "merged; `xcslab status` shows that."
            )
        return None

    def source_hashes(self) -> list[str]:
        """The versions of the sources that the trials came from."""
        numbers = {entry.invocation for entry in self.store.entries.values()}
        return self.history.source_hashes(numbers)

    def label(self, configuration: str) -> str:
        """A configuration's name for people, such as `env=mux6 algorithm.beta=0.1`."""
        return self._labels[configuration]

    def requests(self, configuration: str) -> list[tuple[int, dict[str, str]]]:
        """The invocations that asked for a configuration, with what they called its files."""
        usual: tuple[int, dict[str, str]] = self.planner(configuration)["number"], {}
        return self.history.requests.get(configuration, [usual])

    @property
    def histories(self) -> list[list[int]]:
        """The numbers of the invocations, in a row for each folder that they once ran into."""
        return self.history.rows()

    @property
    def removed(self) -> set[str]:
        """The configurations that were deleted, and haven't been asked for since."""
        return self.history.removed

    def planner(self, configuration: str) -> dict[str, Any]:
        """The provenance of the last invocation that asked for more trials of a configuration."""
        return self.history.planners[configuration]

    def spec(self, configuration: str) -> dict[str, Any]:
        """A configuration's whole spec, with the content of its input files."""
        return dict(self.restored(self.configurations[configuration].spec))

    def restored(self, part: Any) -> Any:
        """A part of a spec, with its large values."""
        return inputs.restore(self.path, part, self.supplied)

    def counts(self) -> dict[str, Counts]:
        """How far each configuration has come."""
        found = {}
        for key, seeds in self.planned.items():
            entries = self._entries[key]
            done = sum(entry.done for entry in entries)
            missing = seeds - {entry.seed for entry in entries}
            found[key] = Counts(done, len(entries) - done, len(missing))
        return found

    def total(self) -> Counts:
        """How far the whole folder has come."""
        return Counts(*map(sum, zip(Counts(0, 0, 0), *self.counts().values(), strict=True)))

    def fullness(self) -> dict[str, int]:
        """That of each trial, by its id, without reading its curves and rules."""
        return {key: entry.fullness for key, entry in self.store.entries.items()}

    def recorded_by(self, invocation: int) -> int:
        """How many of its trials one invocation gave."""
        return sum(entry.invocation == invocation for entry in self._select(None, None))

    def result_names(self) -> list[str]:
        """The names of the results that any trial has."""
        from tracking.storage.segments import KEYS

        segments = dict.fromkeys(entry.segment for entry in self._select(None, None))
        return [*dict.fromkeys(n for one in segments for n in one.scalars if n not in KEYS)]

    def trials(
        self,
        configurations: Iterable[str] | None = None,
        ids: Iterable[str] | None = None,
        curves: bool | Collection[str] = False,
        rules: bool | Collection[str] = False,
    ) -> Iterator[Trial]:
        """The trials as they are stored, with all, some or none of their curves and rules."""
        from tracking.storage.store import by_segment

        for segment, rows in by_segment(self._select(configurations, ids)):
            yield from segment.trials(rows, curves, rules)

    def failures(self, configurations: Iterable[str] | None = None) -> Iterator[Trial]:
        """The trials that failed."""
        from tracking.storage.store import by_segment

        failed = (entry for entry in self._select(configurations, None) if not entry.done)
        for segment, rows in by_segment(failed):
            yield from segment.trials(rows, curves=False, rules=False)

    def blocks(
        self, configurations: Iterable[str] | None = None, curve: str | None = None
    ) -> Iterator["Block"]:
        """The finished trials' results, or one of their curves, as arrays."""
        from tracking.storage.blocks import of_curve, of_results
        from tracking.storage.store import by_segment

        parts = by_segment(entry for entry in self._select(configurations, None) if entry.done)
        return of_curve(parts, curve) if curve else of_results(parts)

    def trial(self, id: str) -> Trial:
        """One whole trial, by its id or the start of it."""
        entries = self.store.entries
        matches = [id] if id in entries else [key for key in entries if key.startswith(id)]
        if len(matches) > 1:
            raise FolderError(f"{len(matches):,} trials in {self.path} start with {id!r}.")
        for trial in self.trials(ids=matches, curves=True, rules=True):
            return trial
        raise FolderError(f"{self.path} holds no trial {id!r}; `xcslab table` lists them.")

    def frame(
        self,
        table: Literal["trials", "curves", "rules"] = "trials",
        configurations: Iterable[str] | None = None,
        columns: Collection[str] | None = None,
    ) -> "pd.DataFrame":
        """A tidy table that starts with `trial`, `configuration` and `seed`, in planned order."""
        from tracking import frames

        entries = self._select(configurations, None)
        return frames.frame(table, entries, columns, self.configurations, self.swept)

    def arrow(self, table: str, configuration: str) -> "pa.Table | None":
        """One configuration's curves or rules, if it has any, without the cost of pandas."""
        from tracking import frames

        return frames.arrow(table, self._select([configuration], None))

    def _select(
        self, configurations: Iterable[str] | None, ids: Iterable[str] | None
    ) -> list["Entry"]:
        keys = dict.fromkeys(self.configurations if configurations is None else configurations)
        if ids is None:
            return [entry for key in keys for entry in self._entries[key]]
        found = map(self.store.entries.get, set(ids))
        return [entry for entry in found if entry and entry.configuration in keys]

    @functools.cached_property
    def _entries(self) -> dict[str, list["Entry"]]:
        found = collections.defaultdict(list)
        for entry in filter(self._shows, self.store.entries.values()):
            found[entry.configuration].append(entry)
        return found

    def _shows(self, entry: "Entry") -> bool:
        return True

    @functools.cached_property
    def _labels(self) -> dict[str, str]:
        return sweep.labels(self.configurations.values(), self.swept)


def _sharing_texts(one: Configuration) -> Configuration:
    """As they are read, all configurations have their own copies of the same names: 8 kB each."""
    settings = {
        sys.intern(key): sys.intern(value) if type(value) is str else value
        for key, value in one.settings.items()
    }
    return dataclasses.replace(one, settings=settings)
