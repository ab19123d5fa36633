"""Finds or makes a folder's MLflow experiment. A folder is known by its id, so it may move."""

import itertools
import time
from typing import TYPE_CHECKING

from tracking.folder import Folder
from tracking.mirroring import artifacts
from tracking.mirroring.connection import create_with_retries, paged
from tracking.mirroring.target import Store, TrackingError, shortened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

_SHOWS = "xcslab.folder."  # followed by the folder's id; the value is when it was last tracked
_LONGEST_NAME = 256  # in a database that enforces its columns' widths, which SQLite doesn't


def find(client: "MlflowClient", folder: Folder | None = None) -> "Experiment | None":
    """The experiment that last took this folder, or any folder."""
    prefix = _SHOWS + (str(folder.id) if folder else "")
    latest: dict[float, Experiment] = {}
    for each in paged(client.search_experiments, filter_string="tags.xcslab = 'true'"):
        latest |= {float(at): each for key, at in each.tags.items() if key.startswith(prefix)}
    return latest[max(latest)] if latest else None


def adopt(client: "MlflowClient", store: Store, folder: Folder, name: str | None) -> "Experiment":
    """The named experiment, or else the folder's own. It is made if need be."""
    tags = {
        "xcslab": "true",
        f"{_SHOWS}{folder.id}": str(time.time()),
        "mlflow.experimentKind": "custom_model_development",
    }
    if name and len(name) > _LONGEST_NAME and not store.file:
        raise TrackingError(f"An experiment's name may have {_LONGEST_NAME} characters at most.")

    def found_or_made() -> "Experiment":
        if found := client.get_experiment_by_name(name) if name else find(client, folder):
            return found
        place = artifacts.new_location(client, store)
        made = client.create_experiment(name or _free_name(client, folder), place, tags)
        return client.get_experiment(made)

    experiment = create_with_retries(client, found_or_made)
    if experiment.lifecycle_stage != "active":
        raise TrackingError(f"The experiment {name!r} was deleted: restore it, or name another.")
    for key, value in tags.items():
        if experiment.tags.get(key) != value:
            client.set_experiment_tag(experiment.experiment_id, key, value)
    return experiment


def _free_name(client: "MlflowClient", folder: Folder) -> str:
    base = shortened(folder.path.resolve().name or "results", _LONGEST_NAME - 10)
    names = itertools.chain([base], (f"{base} ({number})" for number in itertools.count(2)))
    return next(name for name in names if client.get_experiment_by_name(name) is None)
