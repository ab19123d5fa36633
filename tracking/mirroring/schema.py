"""Whether a database has the tables that the installed MLflow expects.

This is asked before MLflow opens the database. MLflow would migrate one that lacks a table without
asking, and so lock out a team's server. It would also try a dead database for 100 seconds.
"""

import functools
import importlib.metadata
import importlib.resources
import shlex
from pathlib import Path

from tracking.mirroring import sqlite_file
from tracking.mirroring.target import Store, TrackingError


def revision(store: Store) -> str | None:
    """The last migration that the database has had. An empty one has had none."""
    import sqlalchemy
    from alembic.migration import MigrationContext

    with sqlalchemy.create_engine(store.uri, poolclass=sqlalchemy.NullPool).connect() as database:
        return MigrationContext.configure(database).get_current_revision()


def make_current(store: Store, found: str | None) -> None:
    """Upgrade the user's default store if it is behind. Others may be shared, so only say how."""
    known = _revisions()
    if found in (None, known[0]):
        return
    ours = f"yours ({importlib.metadata.version('mlflow')})"
    if found not in known:
        older = store.file and next((b for r in known if (b := _backup(store, r)).exists()), None)
        raise TrackingError(
            f"{store} was written by a newer MLflow than {ours}. Run `pip install --upgrade "
            f"mlflow`, or name another store{f', such as {Store.at(older)}' if older else ''}."
        )
    if not store.file or store.file != Store.default().file:
        shown = shlex.quote(str(store))
        login = "" if str(store) == store.uri else ", with the user and password in the address"
        raise TrackingError(
            f"{store} was written by an older MLflow than {ours}. Back it up, and run "
            f"`mlflow db upgrade {shown}`{login}. Older MLflows can't open it after that, so if "
            "a server uses it, track to the server's http:// address instead."
        )
    sqlite_file.upgrade(store.file, _backup(store, found))


def _backup(store: Store, revision: str) -> Path:
    assert store.file
    return store.file.with_suffix(f".backup-{revision}")


@functools.cache
def _revisions() -> list[str]:
    """The installed MLflow's migrations, the latest first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(importlib.resources.files("mlflow.store.db_migrations")))
    return [script.revision for script in scripts.walk_revisions()]
