"""Writing a results folder, so that a kill at any moment loses no finished trial."""

import contextlib
import dataclasses
import os
import time
import uuid
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from tracking.origin import now
from tracking.records import Configuration, Packed, Trial, WriteError
from tracking.storage import checkpoints, inputs, layout
from tracking.storage.files import PARTIAL, Log, encode_line, read_lines, write_whole, writing
from tracking.storage.history import History

# The journal becomes a segment at this size or age, which bounds what one damaged file costs.
JOURNAL_BYTES = 8 * 2**20
JOURNAL_SECONDS = 600.0
_SYNC_SECONDS = 5.0
_WHOLE = 3  # the `fullness` of a trial as it ran


class Writer:
    """Adds trials to a folder. A second writer is refused until this one is closed."""

    def __init__(self, path: str | os.PathLike[str], provenance: Mapping[str, Any]) -> None:
        self.path = Path(path).absolute()
        self.warnings: list[str] = []
        self._journal: Log | None = None
        self._waiting: list[Trial] = []
        # The numbers of this invocation, of the latest file of trials, and of the journal.
        self._number = self._segment = self._journal_number = 0
        self._opened = self._synced = 0.0
        self._lock = layout.claim(Path(path))
        try:
            with writing(self.path):
                self._recover(provenance)
            self._start_log(provenance)
        except BaseException:
            self._lock.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def invocation(self) -> int:
        """The number under which trials are recorded now."""
        return self._number

    def begin(self, provenance: Mapping[str, Any]) -> None:
        """End this invocation, and record what follows as another's."""
        self._lock.check()
        self._end_log()
        self._number += 1
        self._start_log(provenance)

    def plan(
        self, wanted: Iterable[tuple[Configuration, Iterable[int]]], named: Iterable[str] = ()
    ) -> None:
        """Record the trials that are asked for, and the keys that the user set."""
        records: list[dict[str, Any]] = [{"named": list(named)}]
        for configuration, seeds in wanted:
            key, spec = configuration.id, inputs.store(self.path, configuration.spec)
            if key not in self._history.configurations:
                stored = {"id": key, "settings": configuration.settings, "spec": spec}
                records.append({"configuration": stored})
            records += self._further_files(key, configuration.read)
            if new := set(seeds) - self._history.planned.get(key, set()):
                records.append({"seeds": {key: sorted(new)}})
        self._record(records)

    def ask(self, names: Mapping[str, Mapping[str, str]]) -> None:
        """Record that these configurations are wanted now, and what their files are now called."""
        if names:
            self._record([{"asked": names}])

    def note_read(self, configuration: str, files: Iterable[tuple[str, str]]) -> None:
        """Record the path and the hash of files that a user's code has read in some trials."""
        if records := self._further_files(configuration, files):
            self._record(records)

    def remove(self, configurations: Collection[str], trials: Collection[str]) -> None:
        """Delete configurations with their trials. If it is cut short, doing it again ends it."""
        from tracking.storage import segments

        self._seal()
        with writing(self.path):
            for _, path in layout.numbered(self.path / layout.TRIALS, ".parquet"):
                segments.drop(path, configurations)
            for trial in trials:
                self._checkpoints.drop(trial)
        for trial in trials:
            self._done.pop(trial, None)
        self._record([{"removed": sorted(configurations)}])

    def is_done(self, trial: str) -> bool:
        """Whether the folder holds this trial's results. A failed trial has none."""
        return trial in self._done

    def add(self, trial: Trial) -> None:
        """Record a trial's outcome, unless it is done already and this copy is no fuller."""
        from tracking.storage import journal

        if trial.id in self._done and trial.fullness <= self._done[trial.id]:
            return
        self._lock.check()
        error = trial.error and trial.error.encode(errors="backslashreplace").decode()
        trial = dataclasses.replace(trial, error=error, invocation=self._number)
        if self._journal is None:
            self._journal_number = self._segment = self._segment + 1
            self._journal = Log(self.path / layout.TRIALS / f"{self._segment:06}.jsonl")
            self._opened = time.monotonic()
        self._journal.append([journal.encode(trial)])
        self._waiting.append(trial)
        # Flush to disk before a checkpoint is deleted, or a power cut could lose the whole trial.
        if trial.id in self._checkpoints:
            self._journal.sync()
        if trial.error is None:
            self._done[trial.id] = trial.fullness
            self._checkpoints.drop(trial.id)
        self._tend_journal()

    def add_packed(self, packed: Packed) -> None:
        """Record trials that were packed for this `invocation`. They skip the journal."""
        from tracking.storage import segments

        self._lock.check()
        self._segment += 1
        segments.save(self.path / layout.TRIALS, self._segment, [packed.content])
        self._done |= dict.fromkeys(packed.trials, _WHOLE)
        for trial in packed.trials:
            self._checkpoints.drop(trial)
        self._tend_journal()

    def save_checkpoint(self, trial: str, content: bytes) -> None:
        """Keep the state of an unfinished trial, in place of its earlier one."""
        self._lock.check()
        if trial not in self._done:
            self._checkpoints.save(trial, content)

    def load_checkpoint(self, trial: str) -> bytes | None:
        """The state from which a trial can go on; None if there is none, or it is damaged."""
        return self._checkpoints.load(trial)

    def close(self) -> None:
        """Let go of the folder."""
        if not self._lock.is_held:
            return
        try:
            # On a full disk the journal stays as it is, and is read like a segment.
            with contextlib.suppress(WriteError):
                self._seal()
                self._end_log()
        finally:
            self._log.close()
            if self._journal:
                self._journal.close()
            self._lock.release()

    def _start_log(self, provenance: Mapping[str, Any]) -> None:
        self._is_copy = "merged" in provenance
        self._log = Log(self.path / layout.INVOCATIONS / f"{self._number:04}.jsonl")
        new = {} if self._is_copy else {"id": uuid.uuid4().hex[:16]}
        self._log.append([{"invocation": {**new, **provenance}}])

    def _further_files(self, key: str, files: Iterable[tuple[str, str]]) -> list[dict[str, Any]]:
        known = self._history.configurations.get(key)
        new = {(path, content) for path, content in files}.difference(known.read if known else ())
        return [{"read": {key: sorted(new)}}] if new else []

    def _end_log(self) -> None:
        if not self._is_copy:  # which ended when its original did
            self._log.append([{"invocation": {"ended": now()}}])
        self._log.close()

    def _record(self, records: list[dict[str, Any]]) -> None:
        self._lock.check()
        self._log.append(records)
        self._log.sync()
        for record in records:
            self._history.apply(record)

    def _tend_journal(self) -> None:
        if self._journal is None:
            return
        moment = time.monotonic()
        if moment - self._synced > _SYNC_SECONDS:
            self._journal.sync()
            self._synced = moment
        if self._journal.size > JOURNAL_BYTES or moment - self._opened > JOURNAL_SECONDS:
            self._seal()

    def _seal(self) -> None:
        from tracking.storage import segments

        self._lock.check()
        log, self._journal = self._journal, None
        waiting, self._waiting = self._waiting, []
        if log is not None:
            log.close()
            segments.write(log.path.parent, self._journal_number, waiting)
            log.path.unlink()

    def _recover(self, provenance: Mapping[str, Any]) -> None:
        """Tidy up after a kill, and learn what the folder holds."""
        from tracking.storage import journal, segments
        from tracking.storage.store import Store

        trials = self.path / layout.TRIALS
        for part in (layout.TRIALS, layout.INPUTS, layout.CHECKPOINTS, layout.INVOCATIONS):
            for path in (self.path / part).glob(f"*{PARTIAL}"):
                path.unlink()
        for number, path in layout.numbered(trials, ".jsonl"):
            lines = read_lines(path)
            segments.write(trials, number, map(journal.decode, lines.records))
            self._set_aside(path) if lines.damaged else path.unlink()
        store = Store(self.path)
        store.refresh()
        self._segment = max((number for number, _ in layout.numbered(trials, "")), default=0)
        for path in store.damaged:
            self._set_aside(path)
        self._done = {key: entry.fullness for key, entry in store.entries.items() if entry.done}
        self._checkpoints = checkpoints.Checkpoints(self.path)
        for trial in self._done.keys() & checkpoints.saved(self.path):
            self._checkpoints.drop(trial)
        for path in self._checkpoints.damaged():
            self.warnings.append(f"{path} is damaged, so its trial begins again.")
        self._history = History.read(self.path)
        for path in self._history.damaged:
            self._mend(path)
        used = {entry.invocation for entry in store.entries.values()}
        invocations = self._history.invocations
        self._number = max([0, *used, *(each["number"] for each in invocations)]) + 1
        earlier, ours = self._history.source_hashes(used), provenance.get("source_hash")
        if others := [each for each in earlier if ours not in (each, None)]:
            self.warnings.append(
                f"{self.path} has trials from another version of xcslab's code "
                f"({', '.join(others)}) than this ({ours}), so adding to it mixes them. "
                "`xcslab verify` shows whether they agree."
            )

    def _mend(self, log: Path) -> None:
        """Keep a log's whole lines, or the folder would count as damaged for ever."""
        aside = self.path / layout.DAMAGED
        write_whole(aside / f"invocation-{log.name}", log.read_bytes())
        write_whole(log, b"".join(map(encode_line, read_lines(log).records)))
        self.warnings.append(
            f"{log} had damaged lines, and a copy is in {aside}. No trial is lost, but the "
            "command that wrote them may have to run again."
        )

    def _set_aside(self, path: Path) -> None:
        aside = self.path / layout.DAMAGED
        aside.mkdir(exist_ok=True)
        path.replace(aside / path.name)
        self.warnings.append(
            f"{path} is damaged, and was moved to {aside}. The trials that were lost run again."
        )
