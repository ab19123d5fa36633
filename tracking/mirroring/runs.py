"""A folder's runs in one experiment: finding, making, replacing and ending them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracking.folder import Folder
from tracking.mirroring import artifacts, connection, content
from tracking.mirroring.front_page import REPORT
from tracking.mirroring.target import Store, shortened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment, Run

FOLDER = "xcslab.folder"
CONFIGURATION = "xcslab.configuration"
TRIAL = "xcslab.trial"
# A hash of the trials that a run's metrics were made from. MLflow can't rewrite a metric, so when
# the trials change the run is replaced.
STATE = "xcslab.state"
# The same for what the analysis added to it.
BASIS = "xcslab.basis"
# A run with any other status is still to be finished.
WHOLE = ("FINISHED", "FAILED")
PARENT = "mlflow.parentRunId"
_NAME = "mlflow.runName"
_LABEL = "xcslab.label"
# What stands for the configuration in the run of a row that has several, before the first's id.
SEVERAL = "several:"

# A run's configuration, and its trial if it has only one.
Key = tuple[str, str | None]


class Runs:
    """`found` has each run under its key, and `written` counts those that were finished here."""

    def __init__(
        self, client: "MlflowClient", store: Store, experiment: "Experiment", folder: Folder
    ) -> None:
        self._client, self._store, self._folder = client, store, folder
        self._experiment, self._artifacts_arrive = experiment, False
        self.written = 0
        self.found: dict[Key, Run] = {}
        for run in self._search(f"tags.`{FOLDER}` = '{folder.id}'"):
            key = run.data.tags[CONFIGURATION], run.data.tags.get(TRIAL)
            if key[0].removeprefix(SEVERAL) in folder.removed:
                self._client.delete_run(run.info.run_id)
                continue
            if twin := self.found.get(key):  # a replacement was cut short
                twin, run = sorted([twin, run], key=lambda each: each.info.status not in WHOLE)
                self._client.delete_run(twin.info.run_id)
            self.found[key] = run
        self._finished = {r.info.run_id for r in self.found.values() if r.info.status in WHOLE}

    def is_finished(self, run: "Run") -> bool:
        return run.info.run_id in self._finished

    def put(
        self,
        key: Key,
        name: str,
        tags: dict[str, str],
        start: int | None,
        settings: Mapping[str, Any],
    ) -> "Run":
        """Its run, made or replaced if need be. Without `STATE`, more of its trials are to come."""
        run = old = self.found.get(key)
        had = old.data.tags if old else {}
        tags = tags | {_LABEL: shortened(name, content.LONGEST_NAME)}
        if had.get(_LABEL) == had.get(_NAME):  # a name that the user gave stays
            tags[_NAME] = tags[_LABEL]
        changed = any(had.get(tag) != tags[tag] for tag in (STATE, BASIS) if tag in tags)
        is_top = not tags[PARENT] and start is not None
        misplaced = is_top and old is not None and old.info.start_time != start
        outdated = STATE in tags and ((changed and STATE in had) or misplaced)
        tags = {tag: shortened(value, 5000) for tag, value in tags.items()}
        if run is None or outdated:
            # The user's own tags and notes carry over.
            own = {tag: value for tag, value in had.items() if tag not in tags}
            tags = own | {tag: value for tag, value in tags.items() if value}
            tags |= {FOLDER: str(self._folder.id), CONFIGURATION: key[0]}
            experiment_id = self._experiment.experiment_id
            run = connection.create_run(self._client, experiment_id, tags, start)
            self.found[key] = run
            if old:
                self._client.delete_run(old.info.run_id)
        elif STATE not in tags and run.info.status == "KILLED":  # its sweep goes on
            self._client.update_run(run.info.run_id, "RUNNING")
        self.tag(run, tags, settings)
        return run

    def delete(self, key: Key) -> None:
        self._client.delete_run(self.found.pop(key).info.run_id)

    def tag(self, run: "Run", tags: Mapping[str, str], settings: Mapping[str, Any]) -> None:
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

    def finish(
        self, run: "Run", points: Sequence[content.Point], succeeded: bool, files: Path
    ) -> None:
        """Give a run its metrics and its files, and only then end it."""
        from mlflow.entities import Metric

        run_id = run.info.run_id
        self.check_artifacts(run)
        # With the same timestamp, MLflow takes a point that is logged again for the same one.
        metrics = [Metric(key, value, _time(run, step), step) for key, value, step in points]
        self._client.log_batch(run_id, metrics=metrics)
        self._client.log_artifacts(run_id, str(files))
        self._client.set_terminated(run_id, "FINISHED" if succeeded else "FAILED")
        self._finished.add(run_id)
        self.written += 1

    def check_artifacts(self, run: "Run") -> None:
        """Refuse a store in which nobody would find the files. One run tells for all."""
        if not self._artifacts_arrive:
            artifacts.check(self._store, self._experiment, run)
            self._artifacts_arrive = True

    def end_open(self, report: "Run | None") -> None:
        """Leave none RUNNING, nor the run of the folder's report."""
        known = {run.info.run_id for run in [*self.found.values(), report] if run}
        for run in self._search("attributes.status = 'RUNNING'"):
            if run.info.run_id in known:
                self._client.set_terminated(run.info.run_id, "KILLED")
            elif self._folder.id in (run.data.tags.get(FOLDER), run.data.tags.get(REPORT)):
                # It was made, but the answer got lost.
                self._client.delete_run(run.info.run_id)

    def _search(self, condition: str) -> list["Run"]:
        return list(connection.search(self._client, self._experiment.experiment_id, condition))


def _time(run: "Run", step: int) -> int:
    """A metric's own page draws it against time, so each problem counts as a second."""
    return int(run.info.start_time) + 1000 * step
