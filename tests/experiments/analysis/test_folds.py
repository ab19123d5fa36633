"""The folds of a cross-validation count as one configuration."""

import json
import re

import pandas as pd
import pytest

from experiments.analysis import load
from experiments.analysis.tables import formats
from tests.support.made_up_results import run


@pytest.fixture
def data(tmp_path):
    """Two sick rows among a hundred, and a column that says nothing."""
    (path := tmp_path / "d.csv").write_text("x,y\n" + "1,a_b\n" * 2 + "1,well\n0,well\n" * 49)
    return f"env=csv env.path={path} env.target=y problems=500"


def test_balanced_accuracy_comes_from_the_summed_confusion_matrices(data, tmp_path, xcslab):
    words = f"run {data} env.folds=10 env.fold=range(10) tracking=none executor=inline"
    printed = xcslab(*words.split(), f"output={tmp_path / 'out'}").out
    heading, line = printed[printed.index("configuration  ") :].splitlines()[:2]
    row = dict(zip(heading.split(), re.sub(r"\[.*\]", "", line).split(), strict=True))
    assert (row["folds"], row["test_accuracy"], row["balanced_accuracy"]) == (
        "10",
        "0.980",
        "0.500",
    )
    xcslab("report", tmp_path / "out")
    (file,) = (tmp_path / "out/report").glob("*final-balanced-accuracy.csv")
    assert pd.read_csv(file)["mean"].tolist() == pytest.approx([0.5])
    assert ">as a_b</th>" in (tmp_path / "out/report.html").read_text()


def test_folds_are_never_compared_with_each_other(data, tmp_path, xcslab):
    folder = run(tmp_path / "out", f"{data} env.fold=0,1,2 seeds=2")
    assert "folds of a data set count as one" in xcslab("compare", folder, status=2).err
    run(folder, f"{data} env.fold=0,1,2 seeds=2 algorithm.beta=0.5")
    (row,) = json.loads(xcslab("compare", folder, "--json").out)
    assert [row[name] for name in ("a", "b", "design", "n_a")] == [
        "beta=0.2",
        "beta=0.5",
        "folds",
        3,
    ]
    means = load(folder).trials.groupby("algorithm.beta")["performance"].mean()
    assert row["difference"] == pytest.approx(means[0.5] - means[0.2])


def test_a_users_heading_stays_as_it_is():
    table = formats.as_written(pd.DataFrame({"p": [0.0001], "a_b": [1], "c_d": [2]}), ["p", "a_b"])
    assert formats.as_text(table).split() == ["p", "a_b", "C", "d", "0.000100", "1", "2"]
