import dataclasses
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import tracking
from tests.support import made_up_results as made_up
from tests.support.made_up_trials import configuration, failure, plain, provenance, trial, write


def test_a_trial_reads_the_same_during_the_sweep_and_after_it(tmp_path):
    with tracking.Writer(tmp_path, provenance()) as writer:
        writer.plan([(configuration(), range(3))])
        writer.add(trial(seed=0))
        writer.add(failure(seed=1))
        folder = tracking.Folder(tmp_path)
        assert folder.running
        assert folder.counts() == {"a": (1, 1, 1)}
        assert plain(folder.trial("a00000")) == plain(trial(seed=0))
    assert plain(folder.trial("a00000")) == plain(trial(seed=0))
    folder.refresh()
    assert not folder.running
    assert plain(folder.trial("a00000")) == plain(trial(seed=0))
    assert folder.trial("a00000").rules["action"].dtype == np.int32
    assert folder.trial("a00001").error == failure().error
    assert folder.warnings == []


def test_configurations_may_have_different_columns(tmp_path):
    maze = dataclasses.replace(
        trial("b", policy_steps=2.9, confusion=[[1, 0], [0, 1]]),
        rules={"condition": np.array(["0"]), "action": np.array(["north"])},
    )
    empty = dataclasses.replace(trial("a", 1), rules={k: v[:0] for k, v in trial().rules.items()})
    with tracking.Writer(tmp_path, provenance()) as writer:
        writer.plan([(configuration("a"), [0, 1]), (configuration("b", env="maze7"), [0, 1])])
        for each in (maze, empty, trial("a"), failure("b", 1)):
            writer.add(each)
    folder = tracking.Folder(tmp_path)
    assert plain(folder.trial("b00000")) == plain(maze)
    assert plain(folder.trial("a00001")) == plain(empty)
    trials = folder.frame("trials")
    assert list(trials.env) == ["mux6", "mux6", "maze7", "maze7"]
    assert list(trials.status) == ["done", "done", "done", "failed"]
    assert list(trials.policy_steps.notna()) == [False, False, True, False]
    assert list(folder.frame("rules").action) == [1, 0, "north"]
    curves = folder.frame("curves", ["a"], ["problems"])
    assert list(curves) == ["trial", "configuration", "seed", "problems"]
    assert curves[["seed", "problems"]].to_numpy().tolist() == [
        [seed, problems] for seed in (0, 1) for problems in (50, 100, 150, 200)
    ]


@pytest.mark.parametrize("table", ["trials", "curves", "rules"])
def test_a_folder_without_trials_gives_empty_frames(tmp_path, table):
    assert write(tmp_path, [configuration()], seeds=[]).frame(table).empty


def test_a_key_is_swept_even_if_two_commands_swept_it(tmp_path):
    write(tmp_path, [configuration("a", algorithm__beta=0.2)], named=["env"])
    folder = write(tmp_path, [configuration("b", algorithm__beta=0.1)], named=["algorithm.beta"])
    assert folder.swept == ["algorithm.beta"]
    assert folder.label("a") == "algorithm.beta=0.2"


def test_a_key_that_follows_from_another_is_not_swept(tmp_path):
    small, large = configuration("a"), configuration("b", env="mux11", problems=900)
    assert write(tmp_path, [small, large], named=["env", "algorithm"]).swept == ["env"]


def test_configurations_always_get_different_labels(tmp_path):
    folder = write(tmp_path, [configuration("a"), configuration("b")])
    assert folder.label("a") != folder.label("b")
    assert write(tmp_path, [configuration("c", env__bits=3), configuration("d", env__bits=4)]).swept


def test_a_large_input_is_stored_once_and_moves_with_the_folder(tmp_path):
    spec = {"env": {"kind": "csv", "content": "1,0\n" * 10_000}}
    write(tmp_path / "here", [configuration("a", spec), configuration("b", spec)])
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    assert tracking.Folder(moved).spec("b") == spec
    assert len(list((moved / "inputs").iterdir())) == 1


def test_a_folder_that_mixes_sources_says_so(tmp_path):
    write(tmp_path, [configuration()], source_hash="old")
    assert write(tmp_path, [configuration()], source_hash="idle").warnings == []
    with tracking.Writer(tmp_path, provenance("new")) as writer:
        assert "another version of xcslab's code (old)" in writer.warnings[0]
    (warning,) = write(tmp_path, [configuration()], range(4), source_hash="new").warnings
    assert "(old, new)" in warning


def test_a_trial_is_found_by_the_start_of_its_id(tmp_path):
    folder = write(tmp_path, [configuration()], seeds=[1, 2, 30])
    assert folder.trial("a0003").seed == 30
    with pytest.raises(tracking.FolderError, match="2 trials"):
        folder.trial("a0000")
    with pytest.raises(tracking.FolderError, match="no trial 'z'"):
        folder.trial("z")


def test_what_is_no_results_folder_is_refused(tmp_path):
    with pytest.raises(tracking.FolderError, match="doesn't exist"):
        tracking.Folder(tmp_path / "typo")
    with pytest.raises(tracking.FolderError, match="no results folder"):
        tracking.Folder(tmp_path)
    (tmp_path / "xcslab.json").write_text(json.dumps({"format": 99}))
    for opening in (tracking.Folder, lambda path: tracking.Writer(path, provenance())):
        with pytest.raises(tracking.FolderError, match="format 99"):
            opening(tmp_path)


def test_importing_the_package_is_light():
    code = "import sys, tracking; print({'numpy', 'pyarrow', 'mlflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_blocks_join_a_configurations_trials_from_all_segments(tmp_path):
    one, other = made_up.configuration("one"), made_up.configuration("other", beta=0.1)
    plan = [(one, range(4)), (other, range(4))]
    for seeds in ([3, 0], [2]):
        trials = [made_up.trial(each, s, [0.5, s / 10]) for s in seeds for each in (other, one)]
        made_up.write(tmp_path, plan, trials)
    folder = tracking.Folder(made_up.write(tmp_path, plan, [made_up.failure(one, 1)]))
    (results,), (curve,) = folder.blocks(["one"]), folder.blocks(["one"], "performance")
    assert results.seeds.tolist() == curve.seeds.tolist() == [0, 2, 3]
    assert results.values[:, results.columns.index("performance")].tolist() == [0, 0.2, 0.3]
    assert (curve.columns, curve.values[1].tolist()) == ((100, 200), [0.5, 0.2])
    assert not list(folder.blocks(curve="unknown"))
    assert [each.id for each in folder.failures()] == ["one-1"]
    assert [folder.recorded_by(number) for number in (1, 2, 3)] == [4, 2, 1]
    assert folder.result_names() == list(trials[0].results)
