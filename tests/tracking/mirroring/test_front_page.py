"""An experiment's saved view and its report. `test_ui.py` looks at them in a browser."""

import json

import pytest

import tracking
from experiments.execution.mlflow_analysis import ANALYSIS
from tests.support.made_up_trials import configuration, provenance, trial, write
from tests.tracking.mirroring.test_mlflow import all_runs, artifacts, client, runs, statuses, until
from tracking.mirroring import server
from tracking.mirroring.analysis import Overview
from tracking.mirroring.front_page import REPORT
from tracking.mirroring.target import VIEW_TAG

NOTE = "mlflow.note.content"
TWO = [configuration("a", algorithm__beta=0.1), configuration("b", algorithm__beta=0.2)]


def quick(folder):
    def report():
        return f"{folder.total().done} trials".encode()

    return Overview(["performance"], ["performance"], False, {}, report)


QUICK = tracking.Analysis(overview=quick)


def absent(folder):
    return folder.absent


def broken(folder):
    return quick(folder)._replace(report=lambda: 1 / 0)


def experiment(uri):
    return client(uri).get_experiment_by_name("sweep")


def view(uri):
    return json.loads(json.loads(experiment(uri).tags[VIEW_TAG])["state"])


def report_run(uri):
    (run,) = (run for run in all_runs(uri) if REPORT in run.data.tags)
    return run


def listed(uri):
    """The names in the table, by the search that the UI makes of the view."""
    state = view(uri)
    order = f"{state['orderByKey']} {'ASC' if state['orderByAsc'] else 'DESC'}"
    ids = [experiment(uri).experiment_id]
    found = client(uri).search_runs(ids, state["searchFilter"], order_by=[order])
    return [run.info.run_name for run in found]


@pytest.mark.parametrize("env", ["mux6", "woods1"])
def test_the_best_configuration_of_one_problem_is_first(shell, uri, tmp_path, monkeypatch, env):
    monkeypatch.setattr("experiments.analysis.reports.overview._report", lambda _: b"")
    shell(f"run env={env} algorithm.population_size=10,400,30 problems=600 output={tmp_path}/sweep")
    folder = tracking.Folder(tmp_path / "sweep")
    tracking.track(folder, uri, analysis=ANALYSIS)
    sizes = folder.frame().sort_values("performance", ascending=env == "woods1")
    names = [f"population_size={size}" for size in sizes["algorithm.population_size"]]
    assert listed(uri) == [*names, "Report on sweep"]
    assert names[0] == "population_size=400"
    assert view(uri)["selectedColumns"][:2] == [
        "params.`algorithm.population_size`",
        "metrics.`performance`",
    ]


def test_the_report_follows_the_folder_and_the_users_own_changes_stay(uri, tmp_path):
    tracking.track(write(tmp_path / "sweep", TWO, [0]), uri, analysis=QUICK)
    first = report_run(uri)
    tracking.track(
        tracking.Folder(tmp_path / "sweep"), uri, analysis=tracking.Analysis(overview=broken)
    )
    assert report_run(uri).info == first.info  # it wasn't drawn again

    own = json.dumps({"name": "Mine", "createdAt": 1, "updatedAt": 2, "state": "{}"})
    client(uri).set_experiment_tag(experiment(uri).experiment_id, VIEW_TAG, own)
    client(uri).set_tag(runs(uri)["beta=0.1"].info.run_id, NOTE, "my note")
    tracking.track(write(tmp_path / "sweep", TWO, [0, 1]), uri, analysis=QUICK)
    assert (artifacts(uri, first, tmp_path / "got") / "report.html").read_text() == "4 trials"
    assert experiment(uri).tags[VIEW_TAG] == own
    assert runs(uri)["beta=0.1"].data.tags[NOTE] == "my note"
    assert first.info.run_id in runs(uri)["beta=0.2"].data.tags[NOTE]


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


def test_a_sweep_attaches_its_report(xcslab, uri, tmp_path):
    words = ["problems=100", "executor=inline", f"tracking.uri={uri}", f"output={tmp_path}/sweep"]
    assert xcslab("run", *words)[0] == 0
    assert report_run(uri).info.status == "FINISHED" and view(uri)["selectedColumns"]


def test_ui_gives_an_experiment_of_an_older_xcslab_its_view(uri, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "_answers", lambda port: True)
    folder = write(tmp_path / "sweep", TWO, [0])
    tracking.track(folder, uri, runs="configurations")
    before = {run.info.run_id for run in runs(uri).values()}
    with tracking.ui(None, uri, 0, analysis=QUICK) as page:
        assert "viewStateShareKey" not in page.link
    with tracking.ui(folder, uri, 0, analysis=QUICK) as page:
        assert page.link.endswith("viewStateShareKey=xcslab")
    assert {run.info.run_id for run in runs(uri).values()} == before
    assert len(listed(uri)) == 3
