"""Bringing a store up to date with a folder. Every step can be cut short and done again."""

import contextlib
import hashlib
import itertools
import shlex
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import filelock

from tracking.folder import Folder
from tracking.mirroring import artifacts, catalogue, connection, content, descriptions, order
from tracking.mirroring.analysis import Analysis, Files, Row
from tracking.mirroring.front_page import REPORT, FrontPage
from tracking.mirroring.target import Store, TrackingError, shortened
from tracking.records import Counts, Trial

if TYPE_CHECKING:
    from mlflow.entities import Run

# Up to this size of a folder, `runs=auto` gives each trial a run.
MOST_TRIAL_RUNS = 100

FOLDER = "xcslab.folder"
CONFIGURATION = "xcslab.configuration"
TRIAL = "xcslab.trial"
# A hash of the trials that a run's metrics were made from. MLflow can't rewrite a metric, so when
# the trials change the run is replaced.
STATE = "xcslab.state"
# The same for what the analysis added to it.
_BASIS = "xcslab.basis"
# A run with any other status is still to be finished.
WHOLE = ("FINISHED", "FAILED")
_PARENT = "mlflow.parentRunId"
_NAME = "mlflow.runName"
_LABEL = "xcslab.label"
_PROGRESS = "trials"
_COMMAND = "xcslab.command"
# What stands for the configuration in the run of a row that has several, before the first's id.
SEVERAL = "several:"
# MLflow's own choice often gives two runs one colour. The first seven are Okabe and Ito's.
_COLOUR = "mlflow.runColor"
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#882255"),
    *("#999933", "#332288", "#44dd88", "#999999", "#ee3377", "#8c510a", "#aa44ff", "#eedd33"),
    *("#005544", "#ffaabb", "#00dddd", "#bbccee"),
)

# A run's configuration, and its trial if it has only one.
_Key = tuple[str, str | None]


class _Wanted(NamedTuple):
    """What a run should be. Until it is `settled`, it gets no metrics and no files."""

    name: str
    tags: dict[str, str]
    start: int | None
    settled: bool = True
    row: Row | None = None


class Sync:
    """A folder's runs in one experiment: one for each configuration, its trials' below it.

    Configurations that count as one row stand below a run of their own.

    However its `with` block ends, it leaves none of them RUNNING.
    """

    def __init__(
        self,
        folder: Folder,
        store: Store,
        experiment: str | None,
        runs: str,
        analysis: Analysis,
    ) -> None:
        if folder.id is None:
            raise TrackingError(f"{folder.path} has lost its id. Run the sweep's command again.")
        self._folder, self._store, self._mode, self._analysis = folder, store, runs, analysis
        self._front: FrontPage | None = None
        self._artifacts_arrive = self._has_children = False
        self._client = connection.connect(store)
        self.experiment = catalogue.adopt(self._client, store, folder, experiment)
        self.written = 0
        self.analysis_seconds = 0.0
        self._runs: dict[_Key, Run] = {}
        self._superseded: Collection[str] = ()
        self._seen: dict[str, object] = {}
        for run in self._search(f"tags.`{FOLDER}` = '{folder.id}'"):
            key = run.data.tags[CONFIGURATION], run.data.tags.get(TRIAL)
            if key[0].removeprefix(SEVERAL) in folder.removed:
                self._client.delete_run(run.info.run_id)
                continue
            if twin := self._runs.get(key):  # a replacement was cut short
                twin, run = sorted([twin, run], key=lambda each: each.info.status not in WHOLE)
                self._client.delete_run(twin.info.run_id)
            self._runs[key] = run
        used = sum(_COLOUR in run.data.tags for run in self._runs.values())
        self._colours = itertools.islice(itertools.cycle(_COLOURS), used, None)
        self._finished = {r.info.run_id for r in self._runs.values() if r.info.status in WHOLE}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # After an error the store may be out of reach, and the first error is the one to tell.
        with contextlib.suppress(Exception) if kind else contextlib.nullcontext():
            if kind and self._store.is_server:
                connection.check_answers(self._store)
            self._end_open_runs()
            connection.settle(self._store)

    def update(self, final: bool, on_progress: Callable[[int, int], None]) -> None:
        """Show what the folder holds. Unless `final`, unfinished configurations get no means."""
        counts = self._folder.counts()
        few = sum(map(sum, counts.values())) <= MOST_TRIAL_RUNS
        self._has_children = self._mode == "trials" or (self._mode == "auto" and few)
        old = self._analysis.superseded(self._folder) if self._analysis.superseded else ()
        self._superseded = old
        news = {
            key: (count, self._folder.label(key), final or not count.missing, key in old)
            for key, count in counts.items()
            if count.done or count.failed
        }
        if not news or (news == self._seen and not final):
            return
        rows = self._rows(news)
        starts: Sequence[int | None] = [None] * len(rows)
        if self._front and self._front.overview:
            runs = [self._runs.get((key, None)) for key in rows]
            had = [run.info.start_time if run else None for run in runs]
            starts = order.starts(had, *self._front.period)
        for place, ((key, row), start) in enumerate(zip(rows.items(), starts, strict=True)):
            members = [each for each in row.configurations if each in news] if row else [key]
            if final or any(self._seen.get(each) != news[each] for each in members):
                for _ in self._row(key, row, members, start, counts, final):
                    on_progress(place, len(rows))
        self._seen = dict(news)
        if self._front and final:
            for key in [key for key, _ in self._runs if key.startswith(SEVERAL)]:
                if self._front.overview and key not in rows:
                    self._client.delete_run(self._runs.pop((key, None)).info.run_id)
            states = [self._runs[key, None].data.tags.get(STATE) for key in news]
            names = list(self._front.overview.files) if self._front.overview else None
            self._front.attach(_hash([news, states, list(counts), names]))
            self.experiment = self._client.get_experiment(self.experiment.experiment_id)

    def _rows(self, begun: Collection[str]) -> dict[str, Row | None]:
        """The rows of the table in their order, and then the configurations that are in none."""
        if (function := self._analysis.overview) and not self._front:
            experiment_id = self.experiment.experiment_id
            self._front = FrontPage(self._client, experiment_id, self._folder, function)
            self._check_artifacts(self._front.run)
        rows: dict[str, Row | None] = {}
        rest = dict.fromkeys(begun)
        if self._front:
            began, is_first = time.process_time(), not self._front.overview
            self._front.refresh()
            # The first time is mostly that of imports.
            self.analysis_seconds = 0 if is_first else time.process_time() - began
            for row in self._front.overview.rows if self._front.overview else ():
                first, *others = row.configurations
                if any(key in rest for key in row.configurations):
                    rows[SEVERAL + first if others else first] = row
                for key in row.configurations:
                    rest.pop(key, None)
        return rows | rest

    def _search(self, condition: str) -> list["Run"]:
        return list(connection.search(self._client, self.experiment.experiment_id, condition))

    def _end_open_runs(self) -> None:
        ours = [*self._runs.values(), self._front and self._front.run]
        known = {run.info.run_id for run in ours if run}
        for run in self._search("attributes.status = 'RUNNING'"):
            if run.info.run_id in known:
                self._client.set_terminated(run.info.run_id, "KILLED")
            elif self._folder.id in (run.data.tags.get(FOLDER), run.data.tags.get(REPORT)):
                # It was made, but the answer got lost.
                self._client.delete_run(run.info.run_id)

    def _row(
        self,
        key: str,
        row: Row | None,
        members: Sequence[str],
        start: int | None,
        counts: Mapping[str, Counts],
        final: bool,
    ) -> Iterator[None]:
        """Write the runs of one row. It yields before each, so that progress can be shown."""
        folder, every = self._folder, row.configurations if row else members
        count = Counts(*map(sum, zip(*(counts[each] for each in every), strict=True)))
        name = row.name if row else content.run_name(folder.label(key))
        tags = {_PROGRESS: _progress(count), _PARENT: ""} | dict(row.cells if row else {})
        if key in self._superseded:
            name = f"(superseded) {name}"
            tags |= dict.fromkeys(self._cell_names(), "")
        if (key, None) not in self._runs:
            tags[_COLOUR] = next(self._colours)
        wanted = _Wanted(name, tags, start, final or not count.missing, row)
        if not key.startswith(SEVERAL):
            yield from self._configuration(key, wanted)
            return
        yield
        trials = list(folder.trials(members))
        run = self._run((key, None), trials, wanted)
        settings = [folder.configurations[each].settings for each in every]
        apart = [k for k in folder.swept if any(s.get(k) != settings[0].get(k) for s in settings)]
        for place, member in enumerate(members):
            own = content.parameters({k: folder.configurations[member].settings[k] for k in apart})
            words = " ".join(f"{k.rpartition('.')[2]}={value}" for k, value in own.items())
            tags = {_PROGRESS: _progress(counts[member]), _PARENT: run.info.run_id}
            tags |= dict.fromkeys(self._cell_names(), "")
            settled = final or not counts[member].missing
            part = _Wanted(f"{words} {name}", tags, self._below(place), settled)
            yield from self._configuration(member, part)
        if wanted.settled and run.info.run_id not in self._finished:
            yield
            # Folds aren't independent, so the only interval is the one that the row gives.
            spec, plain = folder.configurations[members[0]].spec, self._analysis
            trials = list(folder.trials(members, curves=True))
            points = content.metrics(trials, spec, plain._replace(interval=None))
            with tempfile.TemporaryDirectory() as directory:
                self._finish_row(run, points, count, row, Path(directory))

    def _cell_names(self) -> Collection[str]:
        overview = self._front and self._front.overview
        return overview.rows[0].cells if overview and overview.rows else ()

    def _below(self, place: int) -> int | None:
        """The start of a child run. MLflow loads 100 runs at first, which should be the rows."""
        return self._front.period[0] - 1 - place if self._front else None

    def _configuration(self, key: str, wanted: _Wanted) -> Iterator[None]:
        folder, analysis = self._folder, self._analysis
        spec = folder.configurations[key].spec
        trials = sorted(folder.trials([key]), key=lambda trial: trial.seed)
        yield
        parent = self._run((key, None), trials, wanted)
        for place, trial in enumerate(trials):
            if self._has_children or (key, trial.id) in self._runs:
                yield
                tags = {TRIAL: trial.id, _PARENT: parent.info.run_id}
                name = f"seed={trial.seed} {wanted.name}"
                child = self._run((key, trial.id), [trial], _Wanted(name, tags, self._below(place)))
                if child.info.run_id not in self._finished:
                    whole = folder.trial(trial.id)
                    with tempfile.TemporaryDirectory() as directory:
                        content.write_trial(Path(directory), folder, whole, analysis)
                        points = content.metrics([whole], spec, analysis)
                        self._finish(child, points, not whole.error, Path(directory))
        if wanted.settled and parent.info.run_id not in self._finished:
            yield
            trials = sorted(folder.trials([key], curves=True), key=lambda trial: trial.seed)
            failed = sum(trial.error is not None for trial in trials)
            with tempfile.TemporaryDirectory() as directory:
                content.write_configuration(Path(directory), folder, trials)
                points = content.metrics(trials, spec, analysis)
                count = Counts(len(trials) - failed, failed, 0)
                self._finish_row(parent, points, count, wanted.row, Path(directory))

    def _finish_row(
        self, run: "Run", points: list[content.Point], count: Counts, row: Row | None, place: Path
    ) -> None:
        finals: dict[str, float] = {"seeds": count.done, "failed": count.failed}

        def files() -> Files:
            assert row
            finals.update(row.metrics())
            return row.files()

        if row and count.done:
            content.write_files(place, files)
        self._finish(run, content.overridden(points, finals), not count.failed, place)

    def _run(self, key: _Key, trials: Sequence[Trial], wanted: _Wanted) -> "Run":
        """The run of a row, a configuration or a trial, made or replaced if need be."""
        run = old = self._runs.get(key)
        had, row = old.data.tags if old else {}, wanted.row
        tags = wanted.tags | {_LABEL: shortened(wanted.name, content.LONGEST_NAME)}
        if had.get(_LABEL) == had.get(_NAME):  # a name that the user gave stays
            tags[_NAME] = tags[_LABEL]
        outdated = False
        if wanted.settled:
            tags[STATE] = _state(trials)
            if self._front and self._front.overview:
                tags[_BASIS] = _hash(row and row.basis)
            changed = any(had.get(tag) != tags.get(tag, had.get(tag)) for tag in (STATE, _BASIS))
            is_top = not tags[_PARENT] and wanted.start is not None
            misplaced = is_top and old is not None and old.info.start_time != wanted.start
            outdated = (changed and STATE in had) or misplaced
            tags |= self._origin(trials)
        tags = {tag: shortened(value, 5000) for tag, value in tags.items()}
        if run is None or outdated:
            # The user's own tags and notes carry over.
            own = {tag: value for tag, value in had.items() if tag not in tags}
            tags = own | {tag: value for tag, value in tags.items() if value}
            tags |= {FOLDER: str(self._folder.id), CONFIGURATION: key[0]}
            experiment_id = self.experiment.experiment_id
            run = connection.create_run(self._client, experiment_id, tags, wanted.start)
            self._runs[key] = run
            if old:
                self._client.delete_run(old.info.run_id)
        elif not wanted.settled and run.info.status == "KILLED":  # its sweep goes on
            self._client.update_run(run.info.run_id, "RUNNING")
        if self._front and self._front.overview and not key[1]:
            paragraphs = row.description if row else []
            tags[descriptions.TAG] = self._front.described(paragraphs, run.data.tags, run)
        first, *others = row.configurations if row else [key[0]]
        every = self._folder.configurations
        settings = {
            name: value
            for name, value in every[first].settings.items()
            if all(every[each].settings.get(name) == value for each in others)
        }
        self._tag(run, tags, settings | ({"seed": trials[0].seed} if key[1] else {}))
        return run

    def _origin(self, trials: Sequence[Trial]) -> dict[str, str]:
        numbers = {trial.invocation for trial in trials}
        used = [each for each in self._folder.invocations if each["number"] in numbers]
        last, repeating = used[-1] if used else {}, self._analysis.command
        is_old = trials[0].configuration in self._superseded
        tags = {
            _COMMAND: shlex.join(repeating(self._folder, trials, is_old)) if repeating else None,
            "xcslab.source_hash": " ".join(sorted({each.get("source_hash", "") for each in used})),
            "mlflow.source.name": "xcslab",
            "mlflow.source.type": "LOCAL",
            "mlflow.source.git.commit": (last.get("git") or {}).get("commit"),
        }
        return {key: value for key, value in tags.items() if value}

    def _tag(self, run: "Run", tags: Mapping[str, str], settings: Mapping[str, Any]) -> None:
        """Give a run the tags that differ, and its parameters if it has none. No tag is empty."""
        from mlflow.entities import Param, RunTag

        for key in [key for key, value in tags.items() if not value and key in run.data.tags]:
            self._client.delete_tag(run.info.run_id, key)
            del run.data.tags[key]
        changed = {k: value for k, value in tags.items() if run.data.tags.get(k, "") != value}
        values = {} if run.data.params else content.parameters(settings)
        if changed or values:
            self._client.log_batch(
                run.info.run_id,
                params=[Param(*each) for each in values.items()],
                tags=[RunTag(*each) for each in changed.items()],
            )
            run.data.tags.update(changed)
            run.data.params.update(values)

    def _finish(
        self, run: "Run", points: Sequence[content.Point], succeeded: bool, files: Path
    ) -> None:
        """Give a run its metrics and its files, and only then end it."""
        from mlflow.entities import Metric

        run_id = run.info.run_id
        self._check_artifacts(run)
        # With the same timestamp, MLflow takes a point that is logged again for the same one.
        metrics = [Metric(key, value, _time(run, step), step) for key, value, step in points]
        self._client.log_batch(run_id, metrics=metrics)
        self._client.log_artifacts(run_id, str(files))
        self._client.set_terminated(run_id, "FINISHED" if succeeded else "FAILED")
        self._finished.add(run_id)
        self.written += 1

    def _check_artifacts(self, run: "Run") -> None:
        if not self._artifacts_arrive:
            artifacts.check(self._store, self.experiment, run)
            self._artifacts_arrive = True


@contextlib.contextmanager
def exclusive(folder: Folder, store: Store) -> Iterator[None]:
    """A lock, since two processes that copied one folder to one store would make each run twice."""
    name = hashlib.sha256(f"{Path.home()} {folder.id} {store.uri}".encode()).hexdigest()[:16]
    lock = filelock.FileLock(Path(tempfile.gettempdir(), f"xcslab-{name}.lock"))
    try:
        held = lock.acquire(timeout=1)
    except filelock.Timeout:
        raise TrackingError(f"Another xcslab is tracking {folder.path} into {store}.") from None
    with held:
        yield


def _state(trials: Sequence[Trial]) -> str:
    return _hash([(trial.id, trial.status) for trial in trials])


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _time(run: "Run", step: int) -> int:
    """A metric's own page draws it against time, so each problem counts as a second."""
    return int(run.info.start_time) + 1000 * step


def _progress(count: Counts) -> str:
    return f"{count.done} done, {count.failed} failed, {count.missing} missing"
