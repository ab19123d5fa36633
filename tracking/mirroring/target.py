"""Which MLflow store and experiment a folder is shown in. Nothing here imports MLflow."""

import dataclasses
import hashlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, unquote

import platformdirs

from tracking import addresses

if TYPE_CHECKING:
    from mlflow.entities import Experiment

RUNS = ("auto", "trials", "configurations")

# MLflow reads these when it is imported. Without them it reports to its makers.
OFFLINE = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}

# The variable that `mlflow server` reads in place of --default-artifact-root.
ARTIFACT_ROOT = "MLFLOW_DEFAULT_ARTIFACT_ROOT"

VIEW_TAG = "mlflow.sharedViewState.xcslab"

_SQLITE = re.compile(r"sqlite(?:\+pysqlite)?://(?:/(?P<path>[^?]*))?(?:\?(?P<options>.*))?")


class TrackingError(Exception):
    """MLflow couldn't be reached, or refused. The results folder is never affected."""


@dataclasses.dataclass(frozen=True)
class Store:
    """An MLflow store: a SQLite file, a server or another database."""

    uri: str = dataclasses.field(repr=False)

    @classmethod
    def of(cls, uri: str | None) -> "Store":
        """The store that is named, or else MLFLOW_TRACKING_URI, or else the user's own."""
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or cls.default().uri
        file = cls(uri).file
        return cls.at(file.expanduser(), uri.partition("?")[2]) if file else cls(uri)

    @classmethod
    def at(cls, file: Path, options: str = "") -> "Store":
        """A SQLite file, with any options for SQLAlchemy, such as `timeout=30`."""
        path = file.absolute().as_posix().replace("%", "%25").replace("?", "%3F")
        return cls(f"sqlite:///{path}?{options}" if options else f"sqlite:///{path}")

    @classmethod
    def default(cls) -> "Store":
        """One store for all of a user's sweeps."""
        return cls.at(platformdirs.user_data_path("xcslab") / "mlflow.db")

    def __str__(self) -> str:
        return addresses.public(self.uri)

    def without_secrets(self, text: str) -> str:
        """What MLflow or a database said, fit to be shown."""
        return addresses.without_secrets(text, self.uri, os.environ.get(ARTIFACT_ROOT, ""))

    @property
    def file(self) -> Path | None:
        """The database, if it is a SQLite file."""
        parts = _SQLITE.fullmatch(self.uri)
        # With the option `uri`, the path is in another syntax, which only SQLite reads.
        if not parts or "uri" in parse_qs(parts["options"]):
            return None
        return None if parts["path"] in (None, "", ":memory:") else Path(unquote(parts["path"]))

    @property
    def is_database(self) -> bool:
        """Whether xcslab itself writes to the tables, with no server between."""
        return bool(addresses.DATABASE.match(self.uri))

    @property
    def is_server(self) -> bool:
        """Whether it has a UI of its own."""
        return self.uri.startswith(("http://", "https://"))

    @property
    def artifacts(self) -> Path | None:
        """Where a SQLite file's artifacts lie."""
        return self.file and self.file.with_name(f"{self.file.stem}-artifacts")


def link(server: str, experiment: "Experiment | None", is_ours: bool = False) -> str:
    """The page of an experiment's runs. Only our own server opens on its view unasked."""
    page = f"{server.rstrip('/')}/#/experiments"
    if experiment is None:
        return page
    view = "&viewStateShareKey=xcslab" if VIEW_TAG in experiment.tags and not is_ours else ""
    return f"{page}/{experiment.experiment_id}/runs?workflowType=machine_learning{view}"


def shortened(text: str, most: int) -> str:
    """Text that every database takes. Where it is cut, a hash keeps it apart from others."""
    text = re.sub(r"[\0\ud800-\udfff]", "\ufffd", text)
    if len(text) <= most:
        return text
    return f"{text[: most - 9]}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
