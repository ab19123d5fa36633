"""The mirror, against a real SQLite store and a real server."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import stats

import tracking
from experiments.execution.mlflow_analysis import ANALYSIS
from tests.support.made_up_trials import configuration, failure, provenance, trial, write
from tests.support.sweeps import XCSLAB, wait_until
from tracking.mirroring import connection, live, sync
from tracking.mirroring.analysis import Overview, Row
from tracking.mirroring.front_page import REPORT
from tracking.mirroring.target import Store
from tracking.origin import node_name

TWO = [configuration("a", algorithm__beta=0.1), configuration("b", algorithm__beta=0.2)]


def client(uri):
    return connection.connect(Store.of(uri))


def all_runs(uri, experiment="sweep"):
    found = client(uri).get_experiment_by_name(experiment)
    return list(client(uri).search_runs([found.experiment_id])) if found else []


def statuses(uri, experiment="sweep"):
    return sorted(run.info.status for run in all_runs(uri, experiment))


def runs(uri, experiment="sweep"):
    """The runs of the experiment's configurations and trials, by name. No name may occur twice."""
    listed = [run for run in all_runs(uri, experiment) if REPORT not in run.data.tags]
    assert len({run.info.run_name for run in listed}) == len(listed)
    return {run.info.run_name: run for run in listed}


def history(uri, run, key):
    points = client(uri).get_metric_history(run.info.run_id, key)
    return [(point.step, point.value) for point in sorted(points, key=lambda point: point.step)]


def artifacts(uri, run, into):
    into.mkdir()
    return Path(client(uri).download_artifacts(run.info.run_id, "", str(into)))


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def with_files(folder):
    """Each row has a file named by its settings, and the second can't make it."""

    def row(key, one):
        files = {one.settings.get("curve", "blank"): lambda: bytes(1 // (key == "a"))}
        return Row([key], key, files=lambda: files)

    return Overview([], [row(*each) for each in folder.configurations.items()], [], [], [], {})


FILES = tracking.Analysis(overview=with_files)
CONDITIONS = tracking.Analysis(rules=lambda folder, trial: " ".join(trial.rules["condition"]))


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "sweep", TWO, named=["algorithm.beta"])


def test_a_configuration_is_a_parent_and_a_trial_its_child(folder, uri, tmp_path):
    analysis = CONDITIONS._replace(limits=ANALYSIS.limits, interval=ANALYSIS.interval)
    assert tracking.track(folder, uri, analysis=analysis).written == 8
    parent, child = (runs(uri)[name] for name in ("beta=0.1", "seed=2 beta=0.1"))
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert child.data.params == parent.data.params | {"seed": "2"}
    assert parent.data.params["algorithm.beta"] == "0.1"

    curves = np.array([trial(seed=seed).curves["performance"] for seed in range(3)])
    steps = [50, 100, 150, 200]
    assert history(uri, child, "curves/performance") == list(zip(steps, curves[2], strict=True))
    ends = stats.ttest_1samp(curves, 0).confidence_interval()
    assert ends.high.max() > 1  # and a share ends at 1
    low, high = np.clip(ends, 0, 1)
    expected = {"curves/performance": curves.mean(axis=0), "intervals/performance_low": low}
    for key, values in (expected | {"intervals/performance_high": high}).items():
        assert dict(history(uri, parent, key)) == pytest.approx(
            dict(zip(steps, values, strict=True))
        )
    assert parent.data.metrics["performance"] == pytest.approx(curves[:, -1].mean())

    rules = (artifacts(uri, child, tmp_path / "got") / "rules.txt").read_text()
    assert sorted(rules.split()) == ["01#1##", "11###0"]


def test_tracking_twice_and_after_a_move_adds_nothing(xcslab, folder, uri, tmp_path):
    tracking.track(folder, uri)
    before = {run.info.run_id for run in runs(uri).values()}
    moved = shutil.move(folder.path, tmp_path / "renamed")
    status, out, _ = xcslab("track", moved, "--uri", uri)
    assert (status, out) == (0, "MLflow's experiment 'sweep' is up to date: 0 new runs.\n")
    assert {run.info.run_id for run in runs(uri).values()} == before
    assert tracking.track(write(tmp_path / "sweep", TWO[:1], [0]), uri).experiment == "sweep (2)"


def test_a_bundle_without_curves_does_not_stand_in_for_its_folder(folder, uri, tmp_path):
    tracking.bundle(folder, tmp_path / "paper.zip")
    with tracking.opened(tmp_path / "paper.zip") as bundled:
        tracking.track(bundled, uri, runs="configurations")
    tracking.track(folder, uri, runs="configurations")
    assert len(history(uri, runs(uri)["beta=0.1"], "curves/performance")) == 4


def test_a_store_that_moved_keeps_its_artifacts(folder, uri, tmp_path):
    tracking.track(folder, uri, runs="configurations")
    shutil.move(tmp_path / "store/mlflow-artifacts", tmp_path)
    moved = f"sqlite:///{shutil.copy(tmp_path / 'store/mlflow.db', tmp_path)}"
    assert (artifacts(moved, runs(moved)["beta=0.1"], tmp_path / "got") / "trials.csv").exists()


def test_new_outcomes_replace_the_means_and_keep_the_users_notes(uri, tmp_path):
    with tracking.Writer(tmp_path / "sweep", provenance()) as writer:
        writer.plan([(configuration(), range(2))])
        writer.add(trial(seed=0))
        writer.add(failure(seed=1))
    tracking.track(tracking.Folder(writer.path), uri)
    failed = runs(uri)["seed=1 xcs mux6"]
    assert failed.info.status == "FAILED"
    assert "no luck" in (artifacts(uri, failed, tmp_path / "got") / "traceback.txt").read_text()
    client(uri).set_tag(runs(uri)["xcs mux6"].info.run_id, "mlflow.note.content", "my note")

    assert tracking.track(write(writer.path, [configuration()], range(3)), uri).written == 3
    found = runs(uri)
    parent = found.pop("xcs mux6")
    assert parent.data.tags["mlflow.note.content"] == "my note"
    assert (parent.data.metrics["seeds"], parent.data.metrics["failed"]) == (3, 0)
    assert len(history(uri, parent, "curves/performance")) == 4
    assert [(r.info.status, r.data.tags["mlflow.parentRunId"]) for r in found.values()] == [
        ("FINISHED", parent.info.run_id)
    ] * 3


@pytest.mark.parametrize("step", ["log_batch", "log_artifacts", "set_terminated", "delete_run"])
def test_tracking_that_was_cut_short_leaves_no_duplicate(uri, tmp_path, monkeypatch, step):
    tracking.track(write(tmp_path / "sweep", [configuration()], [0]), uri)
    folder = write(tmp_path / "sweep", [configuration()], [0, 1])
    with monkeypatch.context() as patch, pytest.raises(tracking.TrackingError):
        patch.setattr(type(client(uri)), step, None)
        tracking.track(folder, uri)
    assert step == "set_terminated" or "RUNNING" not in statuses(uri)
    tracking.track(folder, uri)
    assert [
        (run.info.status, len(history(uri, run, "curves/performance")), run.data.params["env"])
        for run in runs(uri).values()
    ] == [("FINISHED", 4, "mux6")] * 3


def test_a_stopped_sweep_leaves_no_run_running(uri, tmp_path):
    with tracking.Writer(tmp_path / "sweep", provenance()) as writer:
        writer.plan([(configuration(), range(2))])
        writer.add(trial(seed=0))
        with pytest.raises(KeyboardInterrupt), tracking.Mirror(writer, uri):
            until(lambda: statuses(uri) == ["FINISHED", "RUNNING"])
            raise KeyboardInterrupt
        assert statuses(uri) == ["FINISHED", "KILLED"]
        tracking.track(tracking.Folder(writer.path), uri)
        assert statuses(uri) == ["FINISHED"] * 2
        writer.add(trial(seed=1))
    tracking.track(tracking.Folder(writer.path), uri)
    assert statuses(uri) == ["FINISHED"] * 3
    assert runs(uri)["xcs mux6"].data.metrics["seeds"] == 2


def test_a_large_sweep_has_one_run_for_each_configuration(uri, tmp_path):
    folder = write(tmp_path / "sweep", TWO, range(sync.MOST_TRIAL_RUNS // 2 + 1))
    assert tracking.track(folder, uri, analysis=FILES).written == 2
    place = artifacts(uri, runs(uri)["a"], tmp_path / "a")
    for name, rows in [("curves.parquet", 4), ("populations.parquet", 2)]:
        assert pd.read_parquet(place / name).groupby("seed").size().tolist() == [rows] * 51
    assert (place / "blank").read_bytes() == b"\0"
    unlucky = artifacts(uri, runs(uri)["b"], tmp_path / "b")
    assert "ZeroDivisionError" in (unlucky / "traceback.txt").read_text()


def test_a_picture_stays_among_the_artifacts_whatever_its_name(uri, tmp_path):
    folder = write(tmp_path / "sweep", [configuration(curve=str(tmp_path / "stray"))], [0])
    tracking.track(folder, uri, analysis=FILES)
    (picture,) = tmp_path.rglob("*stray")
    assert picture.parent.name == "artifacts"


def test_odd_names_and_values_are_taken(uri, tmp_path):
    odd = configuration(**{"env.a[0]=@%": "x" * 7000})
    with tracking.Writer(tmp_path / "sweep", provenance()) as writer:
        writer.plan([(odd, [0])])
        writer.add(trial(**{"my measure, 100%": 1, "endless": np.inf, "none": np.nan}))
    name = "it's `a` name\" OR 1=1 %"
    for expected in (2, 0):
        assert tracking.track(tracking.Folder(writer.path), uri, name).written == expected
    metrics = runs(uri, name)["xcs mux6"].data.metrics
    assert metrics["my measure_ 100_"] == 1
    assert "endless" not in metrics


def test_an_experiment_reads_back_as_its_folder(real_sweep, uri, tmp_path):
    folder = tracking.Folder(shutil.copytree(real_sweep, tmp_path / "sweep"))
    tracking.track(folder, uri, runs="configurations")
    back = tracking.download("sweep", tmp_path / "back", uri)
    assert (back.swept, back.source_hashes()) == (folder.swept, folder.source_hashes())
    assert back.configurations == folder.configurations
    assert [one.nodes for one in back.trials()] == [[node_name()]] * folder.total().done
    pd.testing.assert_frame_equal(back.frame("rules"), folder.frame("rules"))
    pd.testing.assert_frame_equal(back.frame("curves"), folder.frame("curves"))
    pd.testing.assert_frame_equal(back.frame(), folder.frame(), check_like=True)
    with pytest.raises(tracking.TrackingError, match=r"no experiment 'typo'.*sweep"):
        tracking.download("typo", tmp_path / "none", uri)


def test_mlflow_fills_while_the_sweep_runs(xcslab, uri, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.chdir(tmp_path)
    Path("tracking.py").write_text("raise SystemExit('the wrong tracking')")
    with tracking.Writer("sweep", provenance()) as writer, tracking.Mirror(writer) as mirror:
        writer.plan([(each, [0]) for each in TWO])
        writer.add(trial("a"))
        until(lambda: [run.info.status for run in runs(uri).values()] == ["FINISHED"] * 2)
        status, _, err = xcslab("track", "sweep")
        assert status == 1
        assert "Another xcslab is tracking" in err
        writer.add(trial("b"))
    assert mirror.message == "The runs are in MLflow's experiment 'sweep': xcslab ui sweep"
    assert [run.info.status for run in runs(uri).values()] == ["FINISHED"] * 4


def test_a_sweep_finishes_when_the_server_is_down(xcslab, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        words = ["problems=100", "executor=inline", f"tracking.uri=http://ann:secret@{address}"]
        status, _, err = xcslab("run", *words, f"output={tmp_path}")
    assert status == 0
    assert tracking.Folder(tmp_path).total().done == 1
    assert "Connection refused" in err
    assert f"xcslab track {tmp_path} --uri http://{address}" in err
    assert "secret" not in err + repr(tracking.Folder(tmp_path).invocations)


def test_the_answer_does_not_wait_for_mlflow(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        words = [f"tracking.uri=http://127.0.0.1:{silent.getsockname()[1]}", f"output={tmp_path}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with psutil.Popen([XCSLAB, "run", "problems=100", *words], **pipes) as command:
            assert "Test accuracy" in command.stdout.readline()
            (follower,) = command.children()
            command.send_signal(signal.SIGINT)
            assert f"xcslab track {tmp_path}" in command.stderr.read()
            assert command.wait() == 130
    assert not follower.is_running()


def test_a_command_that_is_killed_as_it_draws_leaves_nothing(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        words = ["problems=100", f"tracking.uri=http://127.0.0.1:{silent.getsockname()[1]}"]
        env = os.environ | {"TMPDIR": str(temporary)}
        with psutil.Popen([XCSLAB, "run", *words], cwd=tmp_path, env=env) as command:
            wait_until(lambda: list(temporary.glob("xcslab-*/*")))
            (follower,) = command.children()
            command.kill()
        wait_until(lambda: not follower.is_running() or follower.status() == "zombie")
    assert not list(temporary.iterdir())


def test_mlflow_is_filled_even_if_nobody_reads_the_answer(uri, tmp_path):
    closed, output = os.pipe()
    os.close(closed)
    command = [XCSLAB, "run", "problems=100", f"tracking.uri={uri}", f"output={tmp_path}/sweep"]
    ended = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
    os.close(output)
    assert "The runs are in MLflow" in ended.stderr
    assert statuses(uri) == ["FINISHED"] * 3


@pytest.mark.parametrize(("word", "status"), [("env=mistyped", 2), ("experiment=untracked", 0)])
def test_a_run_that_turns_out_not_to_track_leaves_no_process(xcslab, tmp_path, word, status):
    (tmp_path / "experiment").mkdir()
    untracked = "# @package _global_\ndefaults:\n  - override /tracking: none\n"
    (tmp_path / "experiment/untracked.yaml").write_text(untracked)
    before = psutil.Process().children()
    ended = xcslab("run", word, "problems=100", f"output={tmp_path}/out", "-cd", tmp_path)
    assert ended[0] == status and "MLflow" not in ended[2]
    assert psutil.Process().children() == before


def test_tracking_leaves_nothing_in_the_temporary_folder(uri, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    assert tracking.track(write(tmp_path / "sweep", TWO, [0]), uri).written == 4
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_silent_server_or_an_interrupt_leaves_no_process(tmp_path, monkeypatch, interrupted):
    monkeypatch.setattr(live, "_WAIT_SECONDS", 0.1)
    before = psutil.Process().children()
    with socket.create_server(("127.0.0.1", 0)) as silent, tracking.Writer(tmp_path, {}) as writer:
        mirror = tracking.Mirror(writer, f"http://127.0.0.1:{silent.getsockname()[1]}")
        mirror.__enter__()
        (follower,) = set(psutil.Process().children()) - set(before)
        mirror.__exit__(KeyboardInterrupt if interrupted else None, None, None)
    assert not follower.is_running()
    assert ("was stopped" if interrupted else "doesn't answer") in mirror.message


@pytest.mark.parametrize(
    "uri", ["sqlite:///{}/notes.db", "{}", "sqlite://", "sqlite:///:memory:", "postgres://db/x"]
)
def test_a_wrong_store_gives_one_line(xcslab, folder, tmp_path, uri):
    (tmp_path / "notes.db").write_text("These are my notes, and no database. " * 9)
    status, _, err = xcslab("track", folder.path, "--uri", uri.format(tmp_path))
    assert (status, err.count("\n")) == (1, 1)
    assert uri.format(tmp_path) in err
