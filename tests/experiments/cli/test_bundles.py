"""A bundle, or MLflow, gets neither a data set's rows nor the names of directories."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

import tracking
from experiments import analysis
from experiments.cli import main
from experiments.sweep.overrides import written
from tests.support.paths import SAMPLES
from tracking.storage import inputs

QUICK = ["problems=300", "executor=inline", "tracking=none"]


def write_table(path, rows=30, separator=","):
    cells = [[f"{i * 1.37:.2f}", ["PRIVATE", "other"][i % 2], "xy"[i % 2]] for i in range(rows)]
    path.write_text("\n".join(map(separator.join, [["size", "ward", "class"], *cells])) + "\n")
    return path


def run(table, output, *more):
    words = ["env=csv", f"env.path={written(str(table))}", f"output={written(str(output))}"]
    target = [] if "env.target=size" in more else ["env.target=class"]
    assert main(["run", *words, *target, *QUICK, *more]) == 0
    return output


def everything(bundle):
    """Its text, and that of its compressed trials."""
    with zipfile.ZipFile(bundle) as archive, tracking.opened(bundle) as folder:
        texts = [archive.read(name) for name in archive.namelist() if "parquet" not in name]
        trials = list(folder.trials(curves=True, rules=True))
    return repr([texts, trials, [c.tolist() for t in trials for c in t.rules.values()]])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A table, its folder, and that folder's bundle."""
    root = tmp_path_factory.mktemp("shared")
    table = write_table(root / "wards.csv")
    folder = run(table, root / "out", "env.fold=0,1", "algorithm.beta=0.1,0.2", "seeds=2")
    assert main(["bundle", str(folder), "--full"]) == 0
    return table, folder, root / "out.zip"


@pytest.mark.parametrize("rows", [12, 600])
def test_the_rows_travel_only_on_request(xcslab, tmp_path, rows):
    folder = run(write_table(tmp_path / "t.csv", rows), tmp_path / "out")
    assert "--with-data" in xcslab("bundle", folder, "--full")[2]
    assert "PRIVATE" not in everything(f"{folder}.zip")
    xcslab("bundle", folder, "--full", "--with-data", "--force")
    assert "PRIVATE" in everything(f"{folder}.zip")
    assert xcslab("verify", f"{folder}.zip", "executor=inline")[0] == 0


@pytest.mark.parametrize("command", ["verify", "predict", "rules"])
def test_a_command_takes_the_file_from_whoever_has_it(xcslab, shared, tmp_path, command):
    table, folder, bundle = shared
    more = {"verify": ["executor=inline"], "predict": [table], "rules": []}[command]
    status, _, err = xcslab(command, bundle, *more)
    assert status == 2 and "--data" in err
    shorter = write_table(tmp_path / "wards.csv", 29)
    status, _, err = xcslab(command, bundle, *more, "--data", shorter)
    assert status == 2 and "aren't those of wards.csv" in err
    saved_anew = write_table(tmp_path / "other.csv", separator=";")
    status, out, _ = xcslab(command, bundle, *more, "--data", saved_anew)
    assert (status, out.replace(".zip", "")) == xcslab(command, folder, *more)[:2]


@pytest.mark.parametrize("command", ["table", "status", "compare"])
def test_results_read_the_same_without_the_data(xcslab, shared, command):
    _, folder, bundle = shared
    status, out, _ = xcslab(command, bundle)
    # A bundle doesn't say in which folder the data file lay.
    same = re.sub(r"/\S*/(?=wards.csv)", "", xcslab(command, folder)[1])
    assert (status, out.replace(".zip", "").split()) == (0, same.split())


def test_a_bundle_and_a_folder_have_the_same_problem(shared):
    both = analysis.load(*shared[1:], pool=False)
    assert len(both.groups) == 8 and len({group.problem for group in both.groups}) == 2


def test_a_regression_with_a_test_file(xcslab, tmp_path):
    table, test = write_table(tmp_path / "t.csv"), write_table(tmp_path / "test.csv", 8)
    more = ["algorithm=xcsf", "env.target=size", "env.ignore=[class]", f"env.test_path={test}"]
    bundle = xcslab("bundle", run(table, tmp_path / "out", *more), "--full")[1].strip()
    assert "test file" in xcslab("verify", bundle, "--data", table)[2]
    assert xcslab("verify", bundle, "--data", test, "--data", table, "executor=inline")[0] == 0
    status, page, _ = xcslab("report", bundle)
    assert (
        status == 0 and "Drawing the fit of xcsf needs the data" in Path(page.strip()).read_text()
    )


def test_the_table_comes_back_with_a_merge_or_a_run(xcslab, shared, tmp_path):
    table, folder, bundle = shared
    for target in ("merged", "rerun"):
        assert xcslab("merge", bundle, "-o", tmp_path / target)[0] == 0
    assert xcslab("merge", folder, "-o", tmp_path / "merged")[0] == 0
    run(table, tmp_path / "rerun")
    for target in ("merged", "rerun"):
        assert xcslab("verify", tmp_path / target, "--all", "executor=inline")[0] == 0


def test_a_small_table_of_an_older_folder_stays_out_too(xcslab, tmp_path, uri):
    old = shutil.copytree(SAMPLES / "format-2-table", tmp_path / "old")
    assert "PRIVATE" in (old / "invocations/0001.jsonl").read_text()
    xcslab("bundle", old)
    assert "PRIVATE" not in everything(f"{old}.zip")
    table = write_table(tmp_path / "t.csv")
    assert xcslab("verify", f"{old}.zip", "--data", table, "executor=inline")[0] == 0
    tracking.track(tracking.Folder(old), uri)
    (record,) = (tmp_path / "store").rglob("record.json")
    assert inputs.lacking(json.loads(record.read_text())["configuration"]["spec"]["environment"])


def test_a_stored_bundle_takes_its_table(xcslab, tmp_path):
    words = [SAMPLES / "format-3-table.zip", "--data", write_table(tmp_path / "t.csv")]
    assert xcslab("verify", *words, "executor=inline")[0] == 0


def test_neither_a_directory_nor_a_quoted_row_survives(xcslab, tmp_path):
    place = tmp_path / "home" / "zoe" / "QZX's, [QZX] work"
    (place / "conf").mkdir(parents=True)
    (place / "m.py").write_text("def m(learner):\n    raise ValueError('row\\nprivate'.upper())\n")
    words = [
        *("env=csv", "env.target=class", f"env.path={written(str(write_table(place / 't.csv')))}"),
        f"algorithm.own_measure=null,{written(f'{place}/m.py:m')}",
        f"--config-dir={place}/conf",
        f"output={written(str(place / 'by_zoe'))}",
    ]
    assert xcslab("run", *words, *QUICK)[0] == 1
    xcslab("bundle", place / "by_zoe", "-o", tmp_path / "b.zip")
    text = everything(tmp_path / "b.zip")
    assert [w for w in ("QZX", "zoe", tmp_path.name, "PRIVATE", "commit") if w in text] == []
    assert "ValueError: the message is left out" in text
