"""An experiment's saved view and its report. `test_ui.py` looks at them in a browser."""

import json
import os
import tempfile

import numpy as np
import psutil
import pytest

import tracking
from tests.support.made_up_trials import configuration, provenance, trial, write
from tests.support.paths import ROOT
from tests.tracking.mirroring.test_mlflow import all_runs, artifacts, client, runs, statuses, until
from tracking.mirroring import descriptions, order
from tracking.mirroring.analysis import Link, Overview, Row
from tracking.mirroring.content import run_name
from tracking.mirroring.front_page import REPORT
from tracking.mirroring.target import VIEW_TAG

NOTE = "mlflow.note.content"
TWO = [configuration("a", algorithm__beta=0.1), configuration("b", algorithm__beta=0.2)]


def quick(folder):
    def report():
        return f"{folder.total().done} trials".encode()

    rows = [Row([key], run_name(folder.label(key))) for key in folder.configurations]
    news = [f"{folder.total().done} are done.", [Link("The report", "report.html")]]
    return Overview(news, rows, [], ["performance"], ["performance"], {"report.html": report})


def conditions(folder, trial):
    return " ".join(trial.rules["condition"])


QUICK = tracking.Analysis(overview=quick, rules=conditions)


def absent(folder):
    return folder.absent


def broken(folder):
    return quick(folder)._replace(files={"report.html": lambda: 1 / 0})


def signed(folder):
    """Each file names the process that made it."""
    print("A library greets whoever imports it.")
    files = {"maker": lambda: str(os.getpid()).encode()}
    found = quick(folder)
    return found._replace(rows=[r._replace(files=lambda: files) for r in found.rows], files=files)


def experiment(uri):
    return client(uri).get_experiment_by_name("sweep")


def view(uri):
    return json.loads(json.loads(experiment(uri).tags[VIEW_TAG])["state"])


def report_run(uri):
    (run,) = (run for run in all_runs(uri) if REPORT in run.data.tags)
    return run


def rows(uri):
    """The runs at the top of the table, in the order that MLflow gives unasked."""
    return [run for run in all_runs(uri) if "mlflow.parentRunId" not in run.data.tags]


def listed(uri):
    return [run.info.run_name for run in rows(uri)]


def test_the_report_follows_the_folder_and_the_users_own_changes_stay(uri, tmp_path):
    tracking.track(write(tmp_path / "sweep", TWO, [0]), uri, analysis=QUICK)
    first = report_run(uri)
    tracking.track(
        tracking.Folder(tmp_path / "sweep"), uri, analysis=tracking.Analysis(overview=broken)
    )
    assert report_run(uri).info == first.info  # it wasn't drawn again

    own = json.dumps({"name": "Mine", "createdAt": 1, "updatedAt": 2, "state": "{}"})
    client(uri).set_experiment_tag(experiment(uri).experiment_id, VIEW_TAG, own)
    around = f"Before. {experiment(uri).tags[NOTE]} After."
    client(uri).set_experiment_tag(experiment(uri).experiment_id, NOTE, around)
    client(uri).set_tag(runs(uri)["beta=0.1"].info.run_id, NOTE, "my note")
    tracking.track(write(tmp_path / "sweep", TWO, [0, 1]), uri, analysis=QUICK)
    assert (artifacts(uri, first, tmp_path / "got") / "report.html").read_text() == "4 trials"
    assert experiment(uri).tags[VIEW_TAG] == own
    assert runs(uri)["beta=0.1"].data.tags[NOTE] == "my note"
    assert experiment(uri).tags[NOTE].startswith("Before. 4 are done.")
    assert experiment(uri).tags[NOTE].endswith(" After.")


@pytest.mark.parametrize(("overview", "error"), [(broken, "ZeroDivision"), (absent, "Attribute")])
def test_a_report_that_fails_costs_no_run_and_is_tried_again(uri, tmp_path, overview, error):
    folder = write(tmp_path / "sweep", TWO, [0])
    assert tracking.track(folder, uri, analysis=tracking.Analysis(overview=overview)).written == 4
    assert statuses(uri) == ["FAILED", *["FINISHED"] * 4]
    assert error in (artifacts(uri, report_run(uri), tmp_path / "a") / "traceback.txt").read_text()
    tracking.track(folder, uri, analysis=QUICK)
    assert statuses(uri) == ["FINISHED"] * 5


def test_the_view_is_there_while_the_sweep_runs_and_the_report_at_its_end(uri, tmp_path):
    with (
        tracking.Writer(tmp_path / "sweep", provenance()) as writer,
        tracking.Mirror(writer, uri, analysis=QUICK),
    ):
        writer.plan([(each, [0]) for each in TWO])
        writer.add(trial("a"))
        until(lambda: statuses(uri) == ["FINISHED", "FINISHED", "RUNNING"])
        assert listed(uri) == ["beta=0.1", "Report on sweep"]
        writer.add(trial("b"))
    assert statuses(uri) == ["FINISHED"] * 5
    assert (
        artifacts(uri, report_run(uri), tmp_path / "a") / "report.html"
    ).read_text() == "2 trials"


@pytest.mark.parametrize("overview", [signed, broken])
def test_files_that_the_driver_makes_arrive_as_any_others(
    uri, tmp_path, monkeypatch, capsys, overview
):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    write(tmp_path / "sweep", TWO, [0])
    analysis, before = tracking.Analysis(overview=overview), set(psutil.Process().children())
    with (
        tracking.Writer(tmp_path / "sweep", provenance()) as writer,
        tracking.Mirror(writer, uri, analysis=analysis) as mirror,
    ):
        (follower,) = set(psutil.Process().children()) - before
        follower.suspend()
        mirror.conclude()
        mirror.help_to_draw()
        follower.resume()
    assert not capsys.readouterr().out
    report = artifacts(uri, report_run(uri), tmp_path / "report")
    if overview is signed:
        assert statuses(uri) == ["FINISHED"] * 5
        for place in (report, artifacts(uri, runs(uri)["beta=0.1"], tmp_path / "row")):
            assert (place / "maker").read_text() == str(os.getpid())
    else:
        assert report_run(uri).info.status == "FAILED"
        assert "ZeroDivisionError" in (report / "traceback.txt").read_text()
    assert not list(temporary.glob("xcslab-*"))


def test_a_text_of_ours_that_the_user_edited_is_theirs():
    edited = descriptions.merged(None, "A is best.", "folder").replace("best", "best, I doubt")
    new = descriptions.merged(edited, "B is best.", "folder")
    assert new.startswith("B is best.") and new.endswith(edited)
    assert descriptions.merged(new, "B is best.", "folder") == new
    shared = descriptions.merged(new, "C is best.", "another folder")
    assert shared.startswith("C is best.") and shared.endswith(new)
    assert descriptions.merged("x" * 4990, "A is best.", "folder").strip() == "x" * 4990


def test_few_runs_move_when_the_order_changes():
    random = np.random.default_rng(0)
    for room in (0, 30, 60_000):
        times = []
        for _ in range(40):
            had = [*times]
            had.insert(random.integers(len(had) + 1), None)
            had.insert(random.integers(len(had)), had.pop(random.integers(len(had))))
            times = order.starts(had, 1000, 1000 + room)
            assert len(times) == len(had)
            assert times == sorted(set(times), reverse=True) and times[-1] > 1000
            assert order.starts(times, 1000, 1000 + room) == times
            if room == 60_000 and len(had) < 15:
                assert sum(old != new for old, new in zip(had, times, strict=True)) <= 2
