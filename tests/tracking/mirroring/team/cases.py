"""Tracking to a real server, PostgreSQL and S3. These run only through `test_team.py`."""

import collections
import itertools
import sys
from pathlib import Path

import psycopg
import pytest
from mlflow.store.artifact import s3_artifact_repo

import tracking
from tests.support.made_up_trials import configuration, plain, write
from tests.tracking.mirroring.test_front_page import QUICK, TWO
from tests.tracking.mirroring.test_mlflow import all_runs, client, history, runs, statuses
from tracking.mirroring import schema
from tracking.mirroring.target import ARTIFACT_ROOT, Store

NAMES = (f"sweep-{number}" for number in itertools.count())


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / next(NAMES), TWO[:1], [0, 1])


@pytest.fixture
def change(database):
    """Sets one value in the database, until the test ends."""
    undo = []
    with psycopg.connect(database, autocommit=True) as connection:

        def set_value(table, column, value, where="true"):
            (old,) = connection.execute(f"SELECT {column} FROM {table} WHERE {where}").fetchone()
            undo.append((update := f"UPDATE {table} SET {column} = %s WHERE {where}", [old]))
            connection.execute(update, [value])

        yield set_value
        for statement in reversed(undo):
            connection.execute(*statement)


def track(folder, uri):
    return tracking.track(folder, uri, folder.path.name, analysis=QUICK)


def refusal(folder, uri):
    """The message. It is one line, and shows no password."""
    with pytest.raises(tracking.TrackingError) as raised:
        track(folder, uri)
    assert "\n" not in str(raised.value) and "secret" not in str(raised.value)
    return str(raised.value)


def assert_whole(folder, uri):
    """Each run is there once and has ended, and every trial reads back as it is in the folder."""
    name, trials = folder.path.name, list(folder.trials(curves=True, rules=True))
    assert statuses(uri, name) == ["FINISHED"] * (len(trials) + len(folder.configurations) + 1)
    assert {len(history(uri, run, "curves/performance")) for run in runs(uri, name).values()} == {4}
    back = tracking.download(name, folder.path.with_name("back"), uri)
    assert [plain(back.trial(trial.id)) for trial in trials] == list(map(plain, trials))
    assert back.configurations == folder.configurations


def in_bucket(bucket, uri, folder):
    """The folders of the bucket that have a population of this sweep's trials."""
    ids = {run.info.run_id for run in all_runs(uri, folder.path.name)}
    keys = [each.key.split("/") for each in bucket.objects.all()]
    return [key[0] for key in keys if key[-1] == "rules.txt" and key[-3] in ids]


def without(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    s3_artifact_repo._cached_get_s3_client.cache_clear()


def test_a_server_takes_the_artifacts_from_a_client_without_boto3(
    team, bucket, folder, monkeypatch
):
    without(monkeypatch, "boto3")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", team.uri)
    assert [track(folder, None).written for _ in range(2)] == [3, 0]
    assert_whole(folder, team.uri)
    with tracking.ui(folder) as page:
        assert page.server is None
        assert page.link.startswith(f"{team.uri}/#/experiments/")
        assert page.link.endswith("viewStateShareKey=xcslab")
    monkeypatch.undo()
    assert in_bucket(bucket, team.uri, folder) == ["served"] * 2


def test_an_s3_root_names_the_extra_and_then_catches_up(team, bucket, folder, monkeypatch):
    client(team.uri).create_experiment(folder.path.name, "s3://team/own")
    with monkeypatch.context() as patch:
        without(patch, "boto3")
        assert "pip install 'xcslab[s3]'" in refusal(folder, team.uri)
    assert statuses(team.uri, folder.path.name) == ["KILLED"] * 3
    track(folder, team.uri)
    assert_whole(folder, team.uri)
    assert in_bucket(bucket, team.uri, folder) == ["own"] * 2


def test_a_bucket_that_is_missing_is_named(team, folder):
    client(team.uri).create_experiment(folder.path.name, "s3://absent/own")
    assert "NoSuchBucket" in refusal(folder, team.uri)
    assert set(statuses(team.uri, folder.path.name)) == {"KILLED"}


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_folder_on_the_servers_own_disk_is_refused(team, folder, scheme):
    client(team.uri).create_experiment(folder.path.name, f"{scheme}{team.own_disk}/artifacts")
    message = refusal(folder, team.uri)
    assert f"{team.own_disk}/artifacts" in message and "--artifacts-destination" in message
    assert list(team.own_disk.iterdir()) == []
    assert statuses(team.uri, folder.path.name) == ["KILLED"]


def test_a_folder_that_the_server_shares_is_used(team, folder, tmp_path):
    client(team.uri).create_experiment(folder.path.name, str(tmp_path / "shared"))
    track(folder, team.uri)
    assert_whole(folder, team.uri)
    assert not list(tmp_path.rglob("probe-*"))


def test_a_database_keeps_artifacts_where_it_was_set_up_to(database, team, bucket, folder):
    track(folder, database)
    assert_whole(folder, team.uri)
    assert in_bucket(bucket, database, folder) == ["direct"] * 2
    assert not list(Path.home().rglob("mlflow-artifacts"))


@pytest.mark.parametrize(
    ("root", "advice"), [("mlflow-artifacts:/0", "http://"), ("/absent/mlruns/0", ARTIFACT_ROOT)]
)
def test_a_database_whose_artifacts_are_out_of_reach_is_refused(
    database, change, folder, tmp_path, monkeypatch, root, advice
):
    change("experiments", "artifact_location", root, "experiment_id = 0")
    assert advice in refusal(folder, database)
    assert client(database).get_experiment_by_name(folder.path.name) is None
    monkeypatch.setenv(ARTIFACT_ROOT, str(tmp_path))
    track(folder, database)
    assert len(list(tmp_path.glob("xcslab-*/*/artifacts/rules.txt"))) == 2


def test_a_servers_experiment_is_not_filled_past_the_server(database, team, folder):
    client(team.uri).create_experiment(folder.path.name)
    assert "server's http:// address" in refusal(folder, database)
    track(folder, team.uri)
    assert_whole(folder, team.uri)


def test_an_empty_database_needs_a_place_for_artifacts(database, folder):
    assert f"Set {ARTIFACT_ROOT}" in refusal(folder, database.replace("1/postgres", "1/template1"))


def test_a_missing_driver_and_a_dead_database_are_named(database, folder, monkeypatch):
    assert "Connection refused" in refusal(folder, database.replace("0.1/", "0.1:1/"))
    without(monkeypatch, "psycopg")
    assert "pip install 'xcslab[postgresql]'" in refusal(folder, database)


def test_a_teams_database_is_never_migrated(database, change, folder):
    change("alembic_version", "version_num", old := schema._revisions()[1])
    assert "`mlflow db upgrade postgresql://127.0.0.1/postgres`" in refusal(folder, database)
    assert schema.revision(Store(database)) == old


def test_long_and_odd_names_fit_the_columns_and_stay_apart(team, tmp_path):
    keys = ["k" * 300 + end for end in "ab"]
    odd = [
        configuration(end, env__path="x" * 7000 + end, note="a\0b\udc80", **dict.fromkeys(keys, 1))
        for end in "ab"
    ]
    folder = write(tmp_path / ("n" * 255), odd, [0])
    name = tracking.track(folder, team.uri, analysis=QUICK).experiment
    assert statuses(team.uri, name) == ["FINISHED"] * 5
    found = runs(team.uri, name).values()
    assert len({run.data.params["env.path"] for run in found}) == 2
    assert {sum(key.startswith("kkk") for key in run.data.params) for run in found} == {2}
    assert tracking.download(name, tmp_path / "back", team.uri).configurations == {
        each.id: each for each in odd
    }
    with pytest.raises(tracking.TrackingError, match="256 characters"):
        tracking.track(folder, team.uri, "n" * 257)


def test_a_busy_server_is_waited_for(gateway, team, folder):
    answers = collections.defaultdict(lambda: itertools.cycle([503, 502, 429, 429, None]))
    gateway.refuse = lambda path: next(answers[path])
    assert track(folder, gateway.uri).written == 3
    assert_whole(folder, team.uri)


def test_a_request_that_is_sent_twice_leaves_nothing_twice(gateway, team, folder):
    seen = collections.Counter()

    def every_first(path):
        seen[path] += 1
        return 504 if seen[path] % 2 else None

    gateway.lose = every_first
    assert tracking.track(folder, gateway.uri, analysis=QUICK).experiment == folder.path.name
    assert_whole(folder, team.uri)


def test_a_server_that_stays_busy_leaves_no_run_running(gateway, team, folder):
    gateway.refuse = lambda path: 503 if "mlflow-artifacts" in path else None
    assert "503" in refusal(folder, gateway.uri)
    assert set(statuses(team.uri, folder.path.name)) == {"KILLED"}
    gateway.refuse = lambda path: None
    track(folder, gateway.uri)
    assert_whole(folder, team.uri)
