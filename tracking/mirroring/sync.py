"""Bringing a store up to date with a folder. Every step can be cut short and done again."""

import contextlib
import functools
import hashlib
import itertools
import shlex
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import filelock

from tracking.folder import Folder
from tracking.mirroring import catalogue, connection, content, descriptions, order
from tracking.mirroring.analysis import Analysis, Files, Row
from tracking.mirroring.front_page import FrontPage
from tracking.mirroring.runs import BASIS, PARENT, SEVERAL, STATE, TRIAL, Key, Runs
from tracking.mirroring.shelf import Shelf
from tracking.mirroring.target import Store, TrackingError
from tracking.records import Counts, Trial
from tracking.storage import claims

if TYPE_CHECKING:
    from mlflow.entities import Run

# Up to this size of a folder, `runs=auto` gives each trial a run.
MOST_TRIAL_RUNS = 100

_PROGRESS = "trials"
_COMMAND = "xcslab.command"
# MLflow's own choice often gives two runs one colour. The first seven are Okabe and Ito's.
_COLOUR = "mlflow.runColor"
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#882255"),
    *("#999933", "#332288", "#44dd88", "#999999", "#ee3377", "#8c510a", "#aa44ff", "#eedd33"),
    *("#005544", "#ffaabb", "#00dddd", "#bbccee"),
)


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
        self._shelf: Shelf | None = None
        self._has_children = False
        self._client = connection.connect(store)
        self.experiment = catalogue.adopt(self._client, store, folder, experiment)
        self.runs = Runs(self._client, store, self.experiment, folder)
        self.analysis_seconds = 0.0
        self._superseded: Collection[str] = ()
        self._seen: dict[str, object] = {}
        used = sum(_COLOUR in run.data.tags for run in self.runs.found.values())
        self._colours = itertools.islice(itertools.cycle(_COLOURS), used, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # After an error the store may be out of reach, and the first error is the one to tell.
        with contextlib.suppress(Exception) if kind else contextlib.nullcontext():
            if kind and self._store.is_server:
                connection.check_answers(self._store)
            self.runs.end_open(self._front.run if self._front else None)
            connection.settle(self._store)

    def update(
        self, final: bool, on_progress: Callable[[int, int], None], shelf: Shelf | None = None
    ) -> None:
        """Show what the folder holds. Unless `final`, unfinished configurations get no means."""
        self._shelf = shelf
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
        rows = self._rows(news, final)
        starts: Sequence[int | None] = [None] * len(rows)
        if self._front and self._front.overview:
            runs = [self.runs.found.get((key, None)) for key in rows]
            had = [run.info.start_time if run else None for run in runs]
            starts = order.starts(had, *self._front.period)
        for place, ((key, row), start) in enumerate(zip(rows.items(), starts, strict=True)):
            members = [each for each in row.configurations if each in news] if row else [key]
            is_new = (key, None) not in self.runs.found
            if final or is_new or any(self._seen.get(each) != news[each] for each in members):
                for _ in self._row(key, row, members, start, counts, final):
                    on_progress(place, len(rows))
        self._seen = dict(news)
        if self._front and final:
            for key in [key for key, _ in self.runs.found if key.startswith(SEVERAL)]:
                if self._front.overview and key not in rows:
                    self.runs.delete((key, None))
            states = [self.runs.found[key, None].data.tags.get(STATE) for key in news]
            names = list(self._front.overview.files) if self._front.overview else None
            state = _hash([news, states, list(counts), names])
            self._front.attach(state, functools.partial(self._write, ()))
            self.experiment = self._client.get_experiment(self.experiment.experiment_id)

    def _rows(self, begun: Collection[str], final: bool) -> dict[str, Row | None]:
        """The rows of the table in their order, and then the configurations that are in none."""
        if (function := self._analysis.overview) and not self._front:
            experiment_id = self.experiment.experiment_id
            self._front = FrontPage(self._client, experiment_id, self._folder, function)
            self.runs.check_artifacts(self._front.run)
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
            if self._front.overview and self._front.overview.awaits_rows and not final:
                return rows
        return rows | rest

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
        tags = {_PROGRESS: _progress(count), PARENT: ""} | dict(row.cells if row else {})
        if key in self._superseded:
            name = f"(superseded) {name}"
            tags |= dict.fromkeys(self._cell_names(), "")
        if (key, None) not in self.runs.found:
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
            tags = {_PROGRESS: _progress(counts[member]), PARENT: run.info.run_id}
            tags |= dict.fromkeys(self._cell_names(), "")
            settled = final or not counts[member].missing
            part = _Wanted(f"{words} {name}", tags, self._below(place), settled)
            yield from self._configuration(member, part)
        if wanted.settled and not self.runs.is_finished(run):
            yield
            # Folds aren't independent, so the only interval is the one that the row gives.
            spec, plain = folder.configurations[members[0]].spec, self._analysis
            trials = list(folder.trials(members, curves=True)) if row and row.has_means else []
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
            if self._has_children or (key, trial.id) in self.runs.found:
                yield
                tags = {TRIAL: trial.id, PARENT: parent.info.run_id}
                name = f"seed={trial.seed} {wanted.name}"
                child = self._run((key, trial.id), [trial], _Wanted(name, tags, self._below(place)))
                if not self.runs.is_finished(child):
                    whole = folder.trial(trial.id)
                    with tempfile.TemporaryDirectory() as directory:
                        content.write_trial(Path(directory), folder, whole, analysis)
                        points = content.metrics([whole], spec, analysis)
                        self.runs.finish(child, points, not whole.error, Path(directory))
        if wanted.settled and not self.runs.is_finished(parent):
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

        def add_metrics() -> Files:
            """An error here is excused as that of a file is."""
            assert row
            finals.update(row.metrics())
            return {}

        if row and count.done and content.write_files(place, add_metrics):
            self._write(row.configurations, place, row.files)
        self.runs.finish(run, content.overridden(points, finals), not count.failed, place)

    def _write(self, row: Sequence[str], place: Path, files: Callable[[], Files]) -> bool:
        if self._shelf:
            return self._shelf.fetch(row, place, files)
        return content.write_files(place, files)

    def _run(self, key: Key, trials: Sequence[Trial], wanted: _Wanted) -> "Run":
        """The run of a row, a configuration or a trial, made or replaced if need be."""
        tags, row = dict(wanted.tags), wanted.row
        front = self._front if self._front and self._front.overview else None
        if wanted.settled:
            tags |= {STATE: _state(trials)} | self._origin(trials)
            if front:
                tags[BASIS] = _hash(row and row.basis)
        first, *others = row.configurations if row else [key[0]]
        every = self._folder.configurations
        settings = {
            name: value
            for name, value in every[first].settings.items()
            if all(every[each].settings.get(name) == value for each in others)
        }
        if key[1]:
            settings["seed"] = trials[0].seed
        run = self.runs.put(key, wanted.name, tags, wanted.start, settings)
        if front and not key[1]:
            text = front.described(row.description if row else [], run.data.tags, run)
            self.runs.tag(run, {descriptions.TAG: text}, {})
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


@contextlib.contextmanager
def exclusive(folder: Folder, store: Store) -> Iterator[None]:
    """A lock, since two processes that copied one folder to one store would make each run twice."""
    name = hashlib.sha256(f"{Path.home()} {folder.id} {store.uri}".encode()).hexdigest()[:16]
    lock = claims.lease(Path(tempfile.gettempdir(), f"xcslab-{name}{claims.LEASE}"))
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


def _progress(count: Counts) -> str:
    return f"{count.done} done, {count.failed} failed, {count.missing} missing"
