"""Connecting to a store: MLflow is first imported here, once it is told to stay offline."""

import contextlib
import importlib
import logging
import os
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import filelock

from tracking.addresses import HIDDEN
from tracking.mirroring import schema, sqlite_file
from tracking.mirroring.target import ARTIFACT_ROOT, OFFLINE, Store, TrackingError
from tracking.records import FolderError
from tracking.storage import claims

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

_DEFAULTS = {
    # The pauses add up to a minute, which outlasts a server's restart or its limit on requests.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "6",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_RETRY_SECONDS = 120.0
_LOCK_SECONDS = 300.0
# What to install, by the name of the module that is missing.
_DRIVERS = {
    "boto3": "'xcslab[s3]'",
    "botocore": "'xcslab[s3]'",
    "psycopg": "'xcslab[postgresql]'",
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "pymysql": "pymysql",
    "pyodbc": "pyodbc",
    "google.cloud": "google-cloud-storage",
    "azure": "azure-storage-blob azure-identity",
}
_HOW_TO_WRITE = (
    "Write sqlite:///FILE, http://HOST or postgresql://USER:PASSWORD@HOST/DATABASE, and in a "
    "password write %40 for @, %2F for /, %3F for ? and %23 for #."
)

_T = TypeVar("_T")


def load() -> None:
    """Import MLflow."""
    os.environ.update(_DEFAULTS | dict(os.environ) | OFFLINE)
    importlib.import_module("mlflow")
    logging.getLogger("mlflow").setLevel(logging.CRITICAL)


def connect(store: Store) -> "MlflowClient":
    """A client of the store, which is made first if it is a new database."""
    if str(store) == HIDDEN and "@" in store.uri:  # A piece of a password might pass for the host.
        raise TrackingError(f"MLflow's address can't be read. {_HOW_TO_WRITE}")
    load()
    import mlflow

    if store.file and store.artifacts:
        file = store.file.resolve()
        file.parent.mkdir(parents=True, exist_ok=True)
        with _locked(file):
            if not file.exists():
                sqlite_file.create(file, store.artifacts)
            sqlite_file.suit_disk(file)
            schema.make_current(store, schema.revision(store))
            sqlite_file.follow_move(file, store.artifacts)
    elif store.is_server:
        check_answers(store)
    elif store.uri.startswith(("sqlite", "postgres:")) or (
        "://" not in store.uri and store.uri != "databricks"
    ):
        named = "That" if str(store) == HIDDEN else store
        raise TrackingError(f"{named} is no MLflow address. {_HOW_TO_WRITE}")
    elif store.is_database:
        if found := schema.revision(store):
            schema.make_current(store, found)
        else:
            _set_up(store)
    return mlflow.MlflowClient(store.uri)


def check_answers(store: Store) -> None:
    """Raise at once if no server is there. One that answers, even with an error, is asked again."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    login = get_default_host_creds(store.uri)
    http_request(login, "/health", "GET", max_retries=1, retry_codes=(), raise_on_status=False)


def get(store: Store, endpoint: str, **query: str) -> Any:
    """The server's own answer, for what MLflow's client would work out without asking it."""
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request_safe

    login = get_default_host_creds(store.uri)
    return http_request_safe(login, f"/api/2.0/mlflow/{endpoint}", "GET", params=query).json()


@contextlib.contextmanager
def errors_in_one_line(store: Store) -> Iterator[None]:
    """Put whatever MLflow, its database or the network raises into one line."""
    try:
        yield
    except (TrackingError, FolderError):
        raise
    except Exception as error:
        if str(store) == HIDDEN:
            message = f"MLflow failed with {type(error).__name__}. {_HOW_TO_WRITE}"
        else:
            message = f"MLflow at {store} failed: {_reason(error, store)}."
        raise TrackingError(message) from None  # The cause may quote a password.


def create_with_retries(client: "MlflowClient", make: Callable[[], _T]) -> _T:
    """Make a run or an experiment. After a server's error MLflow repeats any request but these.

    The request may have worked all the same, so the caller must find or remove what it made.
    """
    import tenacity
    from mlflow import environment_variables as variables
    from mlflow.exceptions import MlflowException

    def is_passing(error: BaseException) -> bool:
        if not isinstance(error, MlflowException):
            return False
        is_busy = Store(client.tracking_uri).is_server and error.get_http_status_code() >= 500
        return bool(is_busy or error.error_code == "RESOURCE_ALREADY_EXISTS")

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(is_passing),
        wait=tenacity.wait_exponential(variables.MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR.get()),
        stop=tenacity.stop_after_attempt(1 + variables.MLFLOW_HTTP_REQUEST_MAX_RETRIES.get())
        | tenacity.stop_after_delay(_RETRY_SECONDS),
        reraise=True,
    )(make)


def create_run(
    client: "MlflowClient", experiment_id: str, tags: dict[str, str], start: int | None
) -> "Run":
    """A new run. A request whose answer got lost leaves a twin, which `Sync` removes."""
    return create_with_retries(client, lambda: client.create_run(experiment_id, start, tags))


def paged(search: Callable[..., Any], *arguments: Any, **options: Any) -> Iterator[Any]:
    """Everything that one of the client's searches finds. MLflow gives it a page at a time."""
    yield from (page := search(*arguments, **options))
    while page.token:
        yield from (page := search(*arguments, **options, page_token=page.token))


def search(client: "MlflowClient", experiment_id: str, condition: str) -> Iterator["Run"]:
    """All the runs of an experiment that meet a condition, oldest first."""
    return paged(client.search_runs, [experiment_id], condition, order_by=["start_time ASC"])


def settle(store: Store) -> None:
    """Move SQLite's log into the database, so that a copy of that one file has every run."""
    if store.file:
        with sqlite_file.opened(store.file) as database:
            database.execute("PRAGMA wal_checkpoint")


def _locked(file: Path) -> contextlib.AbstractContextManager[object]:
    """Keep other processes from making, moving or upgrading the store, on any kind of disk."""
    lease = claims.lease(file.with_name(f"{file.name}{claims.LEASE}"))
    try:
        return lease.acquire(timeout=_LOCK_SECONDS)
    except filelock.Timeout:
        raise TrackingError(
            f"{file} is still being set up after {_LOCK_SECONDS / 60:.0f} minutes, by another "
            f"xcslab{claims.holder(lease)}. End that one, or name another store."
        ) from None


def _set_up(store: Store) -> None:
    """Make the tables of an empty database. It records the artifacts' place for all who come."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    if not (root := os.environ.get(ARTIFACT_ROOT)):
        raise TrackingError(
            f"{store} is empty, so nothing says where its artifacts go. Set {ARTIFACT_ROOT} to a "
            "shared folder or a bucket, such as s3://BUCKET/mlflow."
        )
    SqlAlchemyStore(store.uri, root)


def _reason(error: BaseException, store: Store) -> str:
    """A missing driver if there is one. Otherwise, behind a server, the deepest cause says most."""
    causes = [error]
    while deeper := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(deeper)
    for cause in causes:
        if isinstance(cause, ModuleNotFoundError) and cause.name in _DRIVERS:
            return f"it needs {cause.name}. Run `pip install {_DRIVERS[cause.name]}`"
    cause = causes[-1] if store.is_server else error
    first = store.without_secrets(str(cause).strip() or repr(cause)).splitlines()[0]
    return textwrap.shorten(first, 1000).rstrip(".")
