"""After `xcslab run`, MLflow holds the answer that the terminal printed."""

import html
import math
import shlex
from pathlib import Path

import pytest

import experiments
import tracking
from experiments.analysis import answer, load
from experiments.analysis.tables import wording
from experiments.execution import repeating
from experiments.execution.mlflow_analysis import ANALYSIS
from tests.support.own_files import write
from tests.tracking.mirroring.test_front_page import NOTE, experiment, rows
from tests.tracking.mirroring.test_mlflow import all_runs, artifacts, client


@pytest.fixture
def run(xcslab, uri, own_folder):
    def run(line):
        words = [*shlex.split(line), "executor=inline", f"tracking.uri={uri}", "output=sweep"]
        status, out, err = xcslab("run", *words)
        assert status == 0 and "The runs are in MLflow" in err, err
        return " ".join(out.split())

    return run


def assert_holds_the_answer(uri, printed=None):
    """The rows of the table, in the order that MLflow gives unasked."""
    found = answer(load("sweep"))
    description = " ".join(html.unescape(experiment(uri).tags[NOTE]).split())
    assert description.startswith(found.headline)
    for sentence in found.sentences:
        assert sentence in description and sentence in (printed or sentence)
    *listed, report = rows(uri)
    assert report.info.status == "FINISHED"
    pairs = [(one, row) for one in found.standings for row in one.rows]
    for each, (standing, row) in zip(listed, pairs, strict=True):
        tags, metrics, name = each.data.tags, each.data.metrics, standing.measure.name
        assert tags["xcslab.configuration"].endswith(row.group.id)
        assert tags["mean and interval"] == wording.with_interval(row.value, standing.measure)
        assert tags["standing"] == wording.of_row(standing, row)
        keys = name, f"intervals/{name}_low", f"intervals/{name}_high"
        shown = [metrics.get(key, math.nan) for key in keys]
        assert shown == pytest.approx(list(row.value), nan_ok=True)
        assert metrics["seeds"] == row.group.counts.done
    assert not list(Path(uri.removeprefix("sqlite:///")).parent.rglob("*traceback*"))
    return listed


def write_table():
    lines = (f"{n % 7},{n % 5},{'ab'[n % 7 > 2]}\n" for n in range(60))
    write("my table.csv", "size,age,kind\n" + "".join(lines))


def test_it_follows_new_seeds_and_configurations_and_keeps_what_the_user_added(run, uri):
    grid = "env=mux6 problems=800 tracking.runs=configurations algorithm.population_size="
    _, last = assert_holds_the_answer(uri, run(f"{grid}10,40 seeds=2"))
    for key in (NOTE, "mine"):
        client(uri).set_tag(last.info.run_id, key, "my words")
    listed = assert_holds_the_answer(uri, run(f"{grid}10,40,400 seeds=2"))
    assert listed[0].info.run_name == "400 (population_size)"
    assert last.info.run_id in [each.info.run_id for each in listed]
    listed = assert_holds_the_answer(uri, run(f"{grid}10,40,400 seeds=3"))
    (tags,) = (each.data.tags for each in listed if each.data.params == last.data.params)
    assert tags["mine"] == "my words" and tags[NOTE].endswith("my words")
    assert tracking.track(tracking.Folder("sweep"), uri, None, "configurations", ANALYSIS)[2] == 0


def test_a_maze_has_its_optimum_and_the_distance_from_it(run, uri):
    printed = run("env=woods101,woods1 algorithm=xcs,xcsm problems=300")
    metrics = {
        each.info.run_name: each.data.metrics for each in assert_holds_the_answer(uri, printed)
    }
    for name, optimum in (("xcsm, woods101", 2.9), ("xcs, woods1", 1.6875)):
        assert metrics[name]["optimum"] == pytest.approx(optimum)
        distance = metrics[name]["policy_steps"] - optimum
        assert metrics[name]["distance_from_optimum"] == pytest.approx(distance)
    assert "optimum" not in metrics["xcs, woods101"] and "bound" in metrics["xcs, woods101"]


def test_folds_are_one_row_and_read_back(run, xcslab, uri):
    write_table()
    line = "env=csv 'env.path=my table.csv' env.target=kind algorithm=xcs,ucs env.fold=0,1,2"
    listed = assert_holds_the_answer(uri, run(f"{line} problems=200"))
    assert sorted(each.info.run_name for each in listed) == ["ucs", "xcs"]
    assert "env.fold" not in listed[0].data.params
    back = tracking.download("sweep", "back", uri)
    assert back.configurations == tracking.Folder("sweep").configurations
    assert (
        xcslab("compare", "--experiment", "sweep", "--uri", uri)[1] == xcslab("compare", "sweep")[1]
    )

    trial = next(each.data.tags for each in all_runs(uri) if "xcslab.trial" in each.data.tags)
    for tags, count in ((trial, 1), (listed[0].data.tags, 3)):
        assert "sqlite" not in tags["xcslab.command"]
        again = repeated(xcslab, shlex.split(tags["xcslab.command"]))
        assert len(again) == count and again.items() <= digests("sweep").items()
    assert trial["xcslab.trial"] in repeated(xcslab, shlex.split(trial["xcslab.command"]))


def test_the_runs_of_the_last_release_are_brought_up_to_date(shell, uri, own_folder, tmp_path):
    """It wrote the runs in the order of planning, with links as their description."""
    shell("run env=mux6 problems=800 algorithm.population_size=400,10 output=sweep")
    tracking.track(tracking.Folder("sweep"), uri)
    links = "[The table of results](#/experiments/1/runs?a=b) · [The report](#/experiments/1/c)"
    for each in rows(uri):
        client(uri).set_tag(each.info.run_id, NOTE, f"{links} My note.")
    shell(f"track sweep --uri {uri}")
    for each in assert_holds_the_answer(uri):
        note = each.data.tags[NOTE]
        assert note.endswith("My note.") and "The table of results" not in note
    child = next(each for each in all_runs(uri) if "xcslab.trial" in each.data.tags)
    listing = shell(f"rules sweep --trial {child.data.tags['xcslab.trial']} --top 5")[1]
    text = (artifacts(uri, child, tmp_path / "got") / "rules.txt").read_text()
    assert " ".join(listing.splitlines()[-1].split()) in " ".join(text.split())


def digests(path):
    return {trial.id: trial.results["digest"] for trial in tracking.Folder(path).trials()}


def repeated(xcslab, command):
    assert xcslab(*command[1:], "executor=inline")[0] == 0
    return digests(command[-1].removeprefix("output="))


@pytest.mark.parametrize(
    "line",
    [
        "env=mux6,woods1 algorithm=xcs,xcsmh algorithm.gamma=0.5,0.9 seeds=[7]",
        "env=mux6 algorithm.beta=interval(0.1,0.5) samples=2 env_defaults=size",
        "env=mux6 solved.level=0.7 solved.stop=true algorithm.own_measure=m.py:mine",
        "--config-dir conf experiment=mine",
    ],
)
def test_a_trials_command_repeats_it_alone(xcslab, shell, own_folder, line):
    write("m.py", "def mine(rules):\n    return 1\n")
    for group in ("algorithm", "experiment"):
        Path("conf", group).mkdir(parents=True)
    write("conf/algorithm/quick.yaml", "defaults: [xcs]\nbeta: 0.4\n")
    variants = "  a: algorithm=quick algorithm.mu=0.1,0.2\n  b: algorithm.ga=false\n"
    write("conf/experiment/mine.yaml", f"# @package _global_\nvariants:\n{variants}")
    assert shell(f"run {line} problems=100 output=sweep")[0] == 0
    folder = tracking.Folder("sweep")
    for trial in folder.trials():
        command = repeating.command(folder, [trial])
        assert repeated(xcslab, command) == {trial.id: trial.results["digest"]}
        assert ("--config-dir=conf" in command) == ("algorithm=quick" in command)


def test_a_function_without_a_file_is_repeated_from_its_folder(xcslab, own_folder):
    def mine(rules):
        return 1

    words = "problems=100 executor=inline tracking=none output=sweep"
    experiments.run(words, {"algorithm.own_measure": mine})
    folder = tracking.Folder("sweep")
    command = repeating.command(folder, list(folder.trials()))
    assert "1 of 1 trial repeated exactly" in xcslab(*command[1:], "executor=inline")[1]


def test_a_long_rule_is_whole_within_the_window(shell, own_folder):
    shell("run env=mux135 problems=20 output=sweep")
    folder = tracking.Folder("sweep")
    (trial,) = folder.trials(rules=True)
    text = ANALYSIS.rules(folder, trial)
    assert max(map(len, text.splitlines())) < 90
    assert all(one in "".join(text.split()) for one in trial.rules["condition"])
