"""Stores that are SQLite files: their addresses, their disks, and MLflow's upgrades."""

import errno
import fcntl
import os
import shlex
import shutil
import types
from pathlib import Path

import alembic.command
import mlflow.db
import psutil
import pytest
from mlflow.store.db.utils import _get_alembic_config

import tracking
from tests.support.made_up_trials import configuration, write
from tests.tracking.mirroring.test_mlflow import artifacts, runs, statuses
from tracking.mirroring import connection, schema, sqlite_file
from tracking.mirroring.target import Store
from tracking.storage import claims


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "sweep", [configuration()], [0])


@pytest.fixture
def nfs(tmp_path, monkeypatch):
    """A folder that the system's table of mounts calls NFS."""
    (path := tmp_path / "nfs").mkdir()
    mounts = {"/": "ext4", str(path): "nfs4"}
    table = [types.SimpleNamespace(mountpoint=at, fstype=kind) for at, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    return path


@pytest.fixture
def default_store(empty_store, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    return Store.at(Path(shutil.copy(empty_store, tmp_path / "mlflow.db")))


def ask(file, statement):
    with sqlite_file.opened(file) as database, database:
        return database.execute(statement).fetchone()


def downgrade(store):
    """Undo MLflow's last migration, and give the revision that is left."""
    alembic.command.downgrade(_get_alembic_config(store.uri), "-1")
    return schema.revision(store)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("sqlite:///q.db?timeout=30", "q.db"),
        ("sqlite+pysqlite:///q.db?timeout=30&check_same_thread=false", "q.db"),
        ("sqlite:///why%3F.db", "why?.db"),
    ],
)
def test_an_address_may_have_options(empty_store, folder, tmp_path, monkeypatch, address, name):
    (here := tmp_path / "100%25 sure?").mkdir()
    monkeypatch.chdir(here)
    shutil.copy(empty_store, name)
    assert [tracking.track(folder, address).written for _ in range(2)] == [2, 0]
    assert ask(here / name, "SELECT count(*) FROM runs") == (2,)
    assert len(list(here.glob("*-artifacts/*/*/artifacts/trials.csv"))) == 1
    assert Store.of(address).uri.partition("?")[2] == address.partition("?")[2]


def test_a_new_store_behind_a_link_to_nfs_gets_no_write_ahead_log(nfs, tmp_path):
    (tmp_path / "link").symlink_to(nfs)
    sqlite_file.create(tmp_path / "link/mlflow.db", tmp_path / "artifacts")
    assert ask(nfs / "mlflow.db", "PRAGMA journal_mode") == ("delete",)


def test_a_store_that_moves_to_nfs_gives_up_its_log_and_keeps_what_it_held(
    folder, uri, nfs, tmp_path
):
    file = Store.of(uri).file
    ask(file, "PRAGMA journal_mode = WAL")
    tracking.track(folder, uri)
    assert ask(file, "PRAGMA journal_mode") == ("wal",)
    with sqlite_file.opened(file) as database:
        database.executescript("UPDATE experiments SET name = 'new' WHERE name = 'sweep'")
        shutil.copytree(file.parent, nfs, dirs_exist_ok=True)
    (tmp_path / "link.db").symlink_to(nfs / "mlflow.db")

    assert statuses(f"sqlite:///{tmp_path}/link.db", "new") == ["FINISHED"] * 2
    assert ask(nfs / "mlflow.db", "PRAGMA journal_mode") == ("delete",)
    assert not (nfs / "mlflow.db-wal").exists()


def test_the_default_store_is_upgraded_and_its_backup_kept(default_store, folder, tmp_path):
    tracking.track(folder)
    latest, old = schema.revision(default_store), downgrade(default_store)
    assert tracking.track(write(folder.path, [configuration()], [0, 1])).written == 2
    assert schema.revision(default_store) == latest != old
    assert ask(tmp_path / f"mlflow.backup-{old}", "SELECT * FROM alembic_version") == (old,)
    assert (artifacts(None, runs(None)["xcs mux6"], tmp_path / "a") / "trials.csv").stat()


def test_an_upgrade_that_fails_changes_nothing(default_store, folder, monkeypatch):
    def halfway(url):
        ask(Store.of(url).file, "DROP TABLE runs")
        raise OSError("the disk is full")

    old = downgrade(default_store)
    monkeypatch.setattr(mlflow.db.upgrade, "callback", halfway)
    with pytest.raises(tracking.TrackingError, match="the disk is full"):
        tracking.track(folder)
    assert schema.revision(default_store) == old
    assert ask(default_store.file, "SELECT count(*) FROM runs") == (0,)


def test_a_named_store_is_upgraded_by_the_command_that_is_shown(folder, uri):
    old = downgrade(Store.of(uri))
    with pytest.raises(tracking.TrackingError, match="older MLflow") as refusal:
        tracking.track(folder, uri)
    assert schema.revision(Store.of(uri)) == old
    program, group, *words = shlex.split(str(refusal.value).split("`")[1])
    assert (program, group) == ("mlflow", "db")
    mlflow.db.commands.main(words, standalone_mode=False)
    assert tracking.track(folder, uri).written == 2


def test_a_store_of_a_newer_mlflow_names_the_backup_that_fits(default_store, folder, tmp_path):
    backup = shutil.copy(
        default_store.file, tmp_path / f"mlflow.backup-{schema.revision(default_store)}"
    )
    ask(default_store.file, "UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(tracking.TrackingError, match=f"newer MLflow.*such as sqlite:///{backup}"):
        tracking.track(folder)
    assert tracking.track(folder, f"sqlite:///{backup}").written == 2


def test_waiting_for_a_store_ends_and_names_who_holds_it(folder, uri, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "no locks here")

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(connection, "_LOCK_SECONDS", 0.1)
    with (
        claims.lease(Store.of(uri).file.with_suffix(".db.lease")),
        pytest.raises(tracking.TrackingError, match=f"being set up.*process {os.getpid()} on"),
    ):
        tracking.track(folder, uri)
    assert tracking.track(folder, uri).written == 2
