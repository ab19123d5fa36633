"""The terminal, `compare`, `rank`, the report, MLflow and Python give one answer to a sweep."""

import html
import json
import re

import pytest
from sklearn import datasets

from experiments.analysis import answer, load
from experiments.analysis.tables import wording
from tests.support import pages
from tests.tracking.mirroring.test_mlflow import all_runs, client

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("own_folder")]

FOLDS = "env=csv env.path=table.csv env.target=target env.fold=range(5) seeds=2 problems=5000"
SWEEPS = {
    "grid": "env=mux11 algorithm.beta=0.05,0.1,0.2,0.5 algorithm.population_size=200,400,800 "
    "problems=6000 seeds=8",
    "mazes": "algorithm=xcs,xcsm,xcsmh,xcsmt env=woods101,maze7 seeds=5",
    "classes": f"{FOLDS} algorithm=xcs,ucs",
    "numbers": f"{FOLDS} algorithm=xcsf",
}
MEASURES = {"mazes": "policy_steps", "numbers": "test_mae"}
TABLES = {"classes": datasets.load_breast_cancer, "numbers": datasets.load_diabetes}


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("name", SWEEPS)
def test_every_place_gives_the_same_answer(name, xcslab, uri, tmp_path):
    if name in TABLES:
        TABLES[name](as_frame=True).frame.to_csv("table.csv", index=False)
    options = "executor=inline", f"tracking.uri={uri}", "output=sweep"
    status, terminal, _ = xcslab("run", *SWEEPS[name].split(), *options)
    found = answer(load("sweep"))
    assert status == 0
    assert {one.measure.name for one in found.standings} == {MEASURES.get(name, "test_accuracy")}
    rows = [
        (row.label, wording.with_interval(row.value, one.measure), wording.of_row(one, row))
        for one in found.standings
        for row in one.rows
    ]

    assert max(map(len, terminal.splitlines())) <= 100
    table = ".*\n".join(
        rf"(?s:.*?)^{re.escape(label)}  .*{re.escape(value)}.*{verdict}$"
        for label, value, verdict in rows
    )
    assert re.search(table, terminal, re.M)

    assert xcslab("report", "sweep")[0] == 0
    with pages.visits() as visit:
        page = visit(tmp_path / "sweep")
        assert page.inner_text(".answer") == found.headline
        text = words(page.inner_text("body"))
    assert all(
        words(sentence) in text for one in found.standings for sentence in wording.details(one)
    )

    note = client(uri).get_experiment_by_name("sweep").tags["mlflow.note.content"]
    assert found.headline in re.sub(r"\\|</?\w+>|\*\*", "", html.unescape(note))
    tags = [run.data.tags for run in all_runs(uri) if "mean and interval" in run.data.tags]
    assert [(one["mean and interval"], one.get("standing", "")) for one in tags] == [
        row[1:] for row in rows
    ]

    if len(rows) > 1:
        compared = xcslab("compare", "sweep")[1]
        for sentence in found.sentences:
            assert sentence in words(terminal) and sentence in words(compared)
        assert_pairs_agree(found, json.loads(xcslab("compare", "sweep", "--json")[1]))
    if len(found.standings) > 1:
        means = json.loads(xcslab("rank", "sweep", "--json")[1])["means"]
        assert means == {
            one.problem: {row.label: pytest.approx(row.value.value) for row in one.rows}
            for one in found.standings
        }


def assert_pairs_agree(found, pairs):
    by_labels = {frozenset((pair["a"], pair["b"])): pair for pair in pairs}
    for one in found.standings:
        for row in one.rows[1:]:
            pair = by_labels[frozenset(map(found.results.label, (one.leader.group, row.group)))]
            assert pair["p_corrected"] == pytest.approx(row.verdict.p)
            assert pair["verdict"].startswith("B is") == bool(row.verdict.sign)
