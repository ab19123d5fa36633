"""Bringing a store up to date with a folder. Every step can be cut short and done again."""

import contextlib
import hashlib
import shlex
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import filelock

from tracking.folder import Folder
from tracking.mirroring import artifacts, catalogue, connection, content, overview
from tracking.mirroring.analysis import Analysis
from tracking.mirroring.front_page import REPORT, FrontPage
from tracking.mirroring.target import Store, TrackingError, shortened
from tracking.records import Counts, Trial

if TYPE_CHECKING:
    from mlflow.entities import Run

# Up to these sizes of a folder, `runs=auto` gives each trial a run, and pictures are drawn.
MOST_TRIAL_RUNS = 100
MOST_PICTURED = 20

FOLDER = "xcslab.folder"
CONFIGURATION = "xcslab.configuration"
TRIAL = "xcslab.trial"
# A hash of the trials that a run's metrics were made from. MLflow can't rewrite a metric, so when
# the trials change the run is replaced.
STATE = "xcslab.state"
# A run with any other status is still to be finished.
WHOLE = ("FINISHED", "FAILED")
_PARENT = "mlflow.parentRunId"
_NAME = "mlflow.runName"
_LABEL = "xcslab.label"
# MLflow's own choice often gives two runs one colour. These are Okabe and Ito's.
_COLOUR = "mlflow.runColor"
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")


class Sync:
    """A folder's runs in one experiment: one for each configuration, its trials' below it.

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
        self._artifacts_arrive = False
        self._client = connection.connect(store)
        self.experiment = catalogue.adopt(self._client, store, folder, experiment)
        self.written = 0
        self._runs: dict[tuple[str, str | None], Run] = {}
        self._seen: dict[str, object] = {}
        for run in self._search(f"tags.`{FOLDER}` = '{folder.id}'"):
            key = run.data.tags[CONFIGURATION], run.data.tags.get(TRIAL)
            if key[0] in folder.removed:
                self._client.delete_run(run.info.run_id)
                continue
            if key in self._runs:  # a replacement was cut short
                self._client.delete_run(self._runs[key].info.run_id)
            self._runs[key] = run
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
        few = sum(self._folder.total()) <= MOST_TRIAL_RUNS
        children = self._mode == "trials" or (self._mode == "auto" and few)
        old = self._analysis.superseded(self._folder) if self._analysis.superseded else ()
        news = {
            key: (count, self._folder.label(key), final or not count.missing, key in old)
            for key, count in counts.items()
            if count.done or count.failed
        }
        due = [key for key in news if self._seen.get(key) != news[key]]
        if news and (summary := self._analysis.overview) and not self._front:
            experiment_id = self.experiment.experiment_id
            self._front = FrontPage(self._client, experiment_id, self._folder, summary)
            self._check_artifacts(self._front.run)
        if self._front and due and not final:
            self._front.begin()
        for place, key in enumerate(due):
            for _ in self._configuration(key, counts[key], children, *news[key][2:]):
                on_progress(place, len(due))
            self._seen[key] = news[key]
        if self._front and final:
            parents = {key: self._runs[key, None] for key in news}
            states = [(news[key], run.data.tags.get(STATE)) for key, run in parents.items()]
            ranks = self._front.finish(_hash([states, list(counts)]))
            for key in parents.keys() & ranks.keys():
                self._tag(parents[key], {overview.RANK: shortened(ranks[key], 5000)}, {})
            self.experiment = self._client.get_experiment(self.experiment.experiment_id)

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

    def _configuration(
        self, key: str, count: Counts, children: bool, summarise: bool, is_superseded: bool
    ) -> Iterator[None]:
        """Write one configuration's runs. It yields before each, so that progress can be shown."""
        folder = self._folder
        trials = sorted(folder.trials([key], curves=summarise), key=lambda trial: trial.seed)
        done, failed, missing = count
        label = f"(superseded) {folder.label(key)}" if is_superseded else folder.label(key)
        progress = f"{done} done, {failed} failed, {missing} missing"
        tags = {overview.LISTED: "" if is_superseded else progress}
        tags |= self._front.links(self._runs.get((key, None))) if self._front else {}
        if not self._runs.get((key, None)):
            tags[_COLOUR] = _COLOURS[list(folder.configurations).index(key) % len(_COLOURS)]
        yield
        parent = self._run((key, None), trials, content.run_name(label), tags, summarise)
        for trial in trials:
            if children or (key, trial.id) in self._runs:
                yield
                tags = {TRIAL: trial.id, _PARENT: parent.info.run_id}
                name = content.run_name(f"seed={trial.seed} {label}")
                child = self._run((key, trial.id), [trial], name, tags)
                if child.info.run_id not in self._finished:
                    whole = folder.trial(trial.id)
                    points = content.metrics(
                        [whole], folder.configurations[key].spec, self._analysis
                    )
                    with self._finishing(child, points, not whole.error) as place:
                        content.write_trial(place, whole)
        if summarise and parent.info.run_id not in self._finished:
            yield
            points = content.metrics(trials, folder.configurations[key].spec, self._analysis)
            points += [content.Point("seeds", done, 0), content.Point("failed", failed, 0)]
            with self._finishing(parent, points, not failed) as place:
                content.write_configuration(place, folder, trials)
                if done and len(folder.configurations) <= MOST_PICTURED:
                    _draw(place, self._analysis, folder, key)

    def _run(
        self,
        key: tuple[str, str | None],
        trials: Sequence[Trial],
        label: str,
        tags: dict[str, str],
        settled: bool = True,
    ) -> "Run":
        """The run of a configuration or a trial, made or replaced if need be."""
        run = old = self._runs.get(key)
        had = old.data.tags if old else {}
        tags = tags | {_LABEL: label}
        if had.get(_LABEL) == had.get(_NAME):  # a name that the user gave stays
            tags[_NAME] = label
        if settled:
            tags |= {STATE: _state(trials)} | self._origin(trials)
        outdated = settled and had.get(STATE, tags[STATE]) != tags[STATE]
        if run is None or outdated:
            # The user's own tags and notes carry over.
            tags = had | tags | {FOLDER: str(self._folder.id), CONFIGURATION: key[0]}
            run = connection.create_run(self._client, self.experiment.experiment_id, tags)
            self._runs[key] = run
            if old:
                self._client.delete_run(old.info.run_id)
        elif not settled and run.info.status == "KILLED":  # its sweep goes on
            self._client.update_run(run.info.run_id, "RUNNING")
        seed = {"seed": trials[0].seed} if key[1] else {}
        self._tag(run, tags, {**self._folder.configurations[key[0]].settings, **seed})
        return run

    def _origin(self, trials: Sequence[Trial]) -> dict[str, str]:
        numbers = {trial.invocation for trial in trials}
        used = [each for each in self._folder.invocations if each["number"] in numbers]
        last = used[-1] if used else {}
        tags = {
            "xcslab.command": shlex.join(last.get("command", [])),
            "xcslab.source_hash": " ".join(sorted({each.get("source_hash", "") for each in used})),
            "mlflow.source.name": "xcslab",
            "mlflow.source.type": "LOCAL",
            "mlflow.source.git.commit": (last.get("git") or {}).get("commit"),
        }
        return {key: shortened(value, 5000) for key, value in tags.items() if value}

    def _tag(self, run: "Run", tags: Mapping[str, str], settings: Mapping[str, Any]) -> None:
        """Give a run the tags that differ, and its parameters if it has none yet."""
        from mlflow.entities import Param, RunTag

        changed = {key: value for key, value in tags.items() if run.data.tags.get(key) != value}
        values = {} if run.data.params else content.parameters(settings)
        if changed or values:
            self._client.log_batch(
                run.info.run_id,
                params=[Param(*each) for each in values.items()],
                tags=[RunTag(*each) for each in changed.items()],
            )
            run.data.tags.update(changed)
            run.data.params.update(values)

    @contextlib.contextmanager
    def _finishing(
        self, run: "Run", points: Sequence[content.Point], succeeded: bool
    ) -> Iterator[Path]:
        """Give a run its metrics and the files put in the directory, and only then end it."""
        from mlflow.entities import Metric

        run_id = run.info.run_id
        self._check_artifacts(run)
        # With the same timestamp, MLflow takes a point that is logged again for the same one.
        metrics = [Metric(key, value, _time(run, step), step) for key, value, step in points]
        self._client.log_batch(run_id, metrics=metrics)
        with tempfile.TemporaryDirectory() as directory:
            yield Path(directory)
            self._client.log_artifacts(run_id, directory)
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


def _draw(directory: Path, analysis: Analysis, folder: Folder, configuration: str) -> None:
    try:
        figures = analysis.pictures(folder, configuration) if analysis.pictures else {}
        for name, figure in figures.items():
            figure.savefig(directory / f"{content.safe_name(name)}.png", dpi=110)
    except Exception:  # a picture that can't be drawn mustn't cost the run its numbers
        (directory / "pictures-traceback.txt").write_text(traceback.format_exc(), encoding="utf-8")
