"""Editing a file of one's own, and running again."""

import csv
import io
import re
import shutil
import sys
from pathlib import Path

import pytest

import tracking
from experiments.analysis import load
from experiments.execution.executors import Executor, ExecutorSettings
from experiments.trials import trial_id
from tests.support.own_files import plants, text_of, write
from tests.support.sweeps import sweep
from tests.tracking.mirroring.test_mlflow import runs

pytestmark = pytest.mark.usefixtures("own_folder")

RUN = "run problems=200 seeds=2 output=r algorithm.own_measure="
BOTH = f"{RUN}m.py:one,m.py:two"


def edit(one=1, two=2, comment="", file="m.py"):
    # Over 2,000 bytes, so that the folder stores the source apart from its configurations.
    head = f"# {comment}{'.' * 2000}\n"
    write(file, f"{head}def one(rules):\n    return {one}\ndef two(rules):\n    return {two}\n")


def table(shell, *options, folder="r"):
    _, out, err = shell(" ".join(["table --all", folder, *options]))
    return list(csv.DictReader(io.StringIO(out))), err


@pytest.fixture
def edited(shell):
    edit()
    shell(BOTH)
    edit(two=3)
    return shell(BOTH)


def test_only_the_edited_function_runs_again(shell, edited):
    _, out, err = edited
    assert "2 trials done" in err and "2 done before" in err
    assert out.count("\nown_measure=m.py:two ") == 1 and "earlier version of m.py:two" in err
    edit(two=3, comment="a remark")
    assert "0 trials done" in shell(BOTH)[2]
    assert "6 of 6 trials repeated" in shell("verify r --run-code executor=inline")[1]


def test_analysis_takes_the_latest_version_and_says_so(shell, edited):
    rows, err = table(shell)
    assert [row["two"] for row in rows] == ["", "", "3.0", "3.0"] and "inputs" not in rows[0]
    assert "2 trials of 1 configuration ran an earlier version" in err
    for command in ("compare r", "report r", "rules r", "status r", "bundle r"):
        assert "earlier version of" in " ".join("".join(shell(command)[1:]).split()), command
    assert "earlier version of" in Path("r/report.html").read_text("utf-8")
    assert len(shell("compare r --csv")[1].splitlines()) == 2
    assert len(table(shell, folder="r.zip")[0]) == 4
    with pytest.warns(UserWarning, match="earlier version"):
        assert len(load("r").trials) == 4


def test_all_versions_are_numbered(shell, edited):
    rows, err = table(shell, "--all-versions")
    found = {(row["version"], row["two"]) for row in rows if row["two"]}
    assert found == {("1", "2.0"), ("2", "3.0")} and not err
    assert set(load("r", all_versions=True).select("version=2").trials["two"]) == {3}
    shell("bundle r --all-versions")
    assert len(table(shell, "--all-versions", folder="r.zip")[0]) == 6
    assert len(table(shell, folder="r.zip")[0]) == 4


def test_going_back_makes_the_earlier_version_the_latest(shell, edited):
    edit()
    assert "0 trials done" in shell(BOTH)[2]
    assert {row["two"] for row in table(shell)[0]} == {"", "2.0"}


def test_a_setting_that_wasnt_run_again_isnt_mixed_with_the_new_version(shell):
    edit()
    shell(f"{RUN}m.py:one algorithm.beta=0.1,0.2")
    edit(one=5)
    shell(f"{RUN}./m.py:one algorithm.beta=0.1")
    assert [row["one"] for row in table(shell)[0]] == ["5.0"] * 2


def test_a_copy_under_another_name_is_no_earlier_version(shell):
    edit()
    shell(f"{RUN}m.py:one")
    Path("old").mkdir()
    shutil.copy("m.py", "old")
    edit(one=5)
    assert "2 done before" in shell(f"{RUN}old/m.py:one")[2]
    shell(f"{RUN}./m.py:one")
    shell("bundle r")
    names = {row["algorithm.own_measure"] for row in table(shell)[0]}
    assert names == {"old/m.py:one", "./m.py:one"} and len(table(shell, folder="r.zip")[0]) == 4


def test_folds_stay_one_cross_validation_across_a_comment(shell):
    write("d.csv", text_of(plants()))
    for fold in (0, 1):
        edit(comment=str(fold))
        out = shell(f"{RUN}m.py:one env=csv env.path=d.csv env.target=species env.fold={fold}")[1]
    assert re.search(r"seeds +folds .*\nxcs +2 +2 ", out)


def test_prune_shows_before_it_deletes(shell, edited, uri, monkeypatch):
    shell(f"track r --uri {uri}")
    assert len(runs(uri, "r")) == 3 + 6
    out = shell("prune r")[1]
    assert "m.py:two version=1" in out and "Nothing was deleted" in out
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert "Nothing was deleted" in shell("prune r")[1] and tracking.Folder("r").total().done == 6
    kept = table(shell)[0]
    assert "Deleted 2 trials" in shell("prune r")[1]
    assert table(shell, "--all-versions") == (kept, "")
    assert "Every trial" in shell("prune r --yes")[1]
    shell(f"track r --uri {uri}")
    assert len(runs(uri, "r")) == 2 + 4
    edit()
    assert "2 trials done" in shell(BOTH)[2]


def test_a_copy_keeps_its_trials_even_if_the_original_asked_for_them_last(shell):
    edit()
    shutil.copy("m.py", "v1.py")
    for name in ("m", "v1", "m"):
        shell(f"{RUN}{name}.py:one")
    edit(one=5)
    shell(f"{RUN}m.py:one")
    assert "Every trial" in shell("prune r --yes")[1]
    found = {(row["algorithm.own_measure"], row["one"]) for row in table(shell)[0]}
    assert found == {("v1.py:one", "1.0"), ("m.py:one", "5.0")}


def test_prune_keeps_a_working_version_while_the_latest_only_fails(shell):
    edit()
    shell(f"{RUN}m.py:one")
    edit(one="1 / 0")
    shell(f"{RUN}m.py:one")
    status, _, err = shell("prune r --yes")
    assert status == 2 and "no finished trial" in err and tracking.Folder("r").total().done == 2


@pytest.mark.parametrize("again", ["seeds=1", "algorithm.beta=0.3", "problems=100", "env=mux11"])
def test_prune_keeps_what_has_no_successor(shell, again):
    run = "run output=r algorithm.own_measure=m.py:one"
    edit()
    shell(f"{run} env=mux6 problems=200 seeds=2 algorithm.beta=0.1,0.2")
    edit(one=5)
    same = {"env": "mux6", "problems": "200", "seeds": "2", "algorithm.beta": "0.1"}
    for values in (same | {"algorithm.beta": "0.2"}, same | dict([again.split("=")])):
        shell(" ".join([run, *map("=".join, values.items())]))
    _, out, err = shell("prune r --yes")
    assert "Deleted 2 trials" in out and "Kept:" in err
    old = [row for row in table(shell, "--all-versions")[0] if row["one"] == "1.0"]
    assert [row["algorithm.beta"] for row in old] == ["0.1"] * 2


def test_predict_and_rules_take_the_corrected_data(shell):
    run = "run output=r problems=1000 env=csv env.path=d.csv env.target=species"
    write("d.csv", text_of(plants()).replace("tree", "tere"))
    shell(f"{run} algorithm.beta=0.1,0.2")
    [first, *_] = table(shell)[0]
    write("d.csv", text_of(plants()))
    shell(f"{run} env.ignore=[thorny]")
    write("new.csv", text_of([row[:-1] for row in plants()]))
    for command in ("predict r new.csv", "rules r"):
        _, out, err = shell(command)
        assert "tree" in out and "tere" not in out and "earlier version of d.csv" in err
    assert len(table(shell)[0]) == 1 and len(table(shell, "--all-versions")[0]) == 3
    assert "tere" in shell(f"predict r new.csv --trial {first['trial']}")[1]


def test_another_way_to_read_a_file_or_to_save_it_is_no_new_version(shell):
    run = "run output=r problems=100 env=csv env.path=d.csv"
    write("d.csv", text_of(plants()))
    shell(f"{run} env.target=species")
    shell(f"{run} env.target=colour")
    assert len(table(shell)[0]) == 2
    write("maze.txt", "#####\n#..F#\n#####\n")
    run = "run output=m problems=100 env=maze env.path=maze.txt"
    shell(run)
    write("maze.txt", "#####\r\n#..F#\r\n#####\r\n")
    shell(f"{run} algorithm.beta=0.1")
    assert len(table(shell, folder="m")[0]) == 2
    write("maze.txt", "#####\n#.F.#\n#####\n")
    assert "2 trials of 2 configurations ran an earlier version of maze.txt" in shell(run)[2]


def test_an_edit_shows_in_a_folder_that_recorded_no_requests(shell):
    """As formats 1 and 2 have it for data files."""
    for number, row in enumerate(("#..F#", "#.F.#")):
        write("maze.txt", f"#####\n{row}\n#####\n")
        plan = sweep("problems=100 env=maze env.path=maze.txt").plan
        with (
            tracking.Writer("r", {"started": str(number)}) as writer,
            Executor(ExecutorSettings(kind="inline")) as executor,
        ):
            writer.plan(plan)
            executor.run(plan, writer)
    [row], err = table(shell)
    assert row["trial"] == trial_id(plan[0][0].id, 0) and "earlier version of maze.txt" in err
