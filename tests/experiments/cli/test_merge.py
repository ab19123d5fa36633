import csv
import dataclasses
import io
import json
import shutil
from pathlib import Path

import pytest

import tracking
from experiments.analysis import load
from tests.support.sweeps import digests, sweep

SWEEP = "run env=mux6 problems=200 algorithm.beta=0.1,0.2 seeds=3"


@pytest.fixture
def parts(shell, own_folder):
    for number in range(3):
        assert shell(f"{SWEEP} shard={number}/3 output=s{number}")[0] == 0


def altered(source, path, **changes):
    """A copy of a folder whose first trial has other fields."""
    folder = tracking.Folder(source)
    with tracking.Writer(path, folder.invocations[0]) as writer:
        writer.plan((one, folder.planned[key]) for key, one in folder.configurations.items())
        first, *others = folder.trials(curves=True, rules=True)
        for trial in [dataclasses.replace(first, **changes), *others]:
            writer.add(trial)
    return first


def test_merged_shards_are_the_whole_sweep(shell, parts, uri):
    status, out, error = shell("merge s0 s1 s2 s1 --output all")
    assert (status, out, error) == (0, "6 trials added. all has 6 done, 0 failed, 0 missing.\n", "")
    shell(f"{SWEEP} output=whole")
    assert digests("all") == digests("whole")
    for table in ("curves", "rules"):
        found, expected = (
            tracking.Folder(path)
            .frame(table)
            .sort_values("trial", kind="stable", ignore_index=True)
            for path in ("all", "whole")
        )
        assert found.equals(expected)
    folder = tracking.Folder("all")
    made_by = {each["number"]: each["command"] for each in folder.invocations}
    assert all("shard=1/3" in made_by[folder.trial(id).invocation] for id in digests("s1"))

    assert "0 trials done in" in shell(f"{SWEEP} output=all")[2]
    assert shell("verify all --all")[1].startswith("6 of 6 trials repeated exactly")
    assert "8 new runs" in "".join(shell(f"track all --uri {uri}")[1:])
    assert shell("bundle all")[0] == shell("verify all.zip")[0] == 0


def test_merging_again_adds_only_what_is_new_and_names_absent_shards(shell, parts):
    assert "lacks shard 2/3" in shell("merge s0 s1 --output all")[2]
    assert "lacks shard 2/3" in shell("status all")[1]
    _, out, error = shell("merge all s0 s1 s2 --output all")
    assert out.startswith("2 trials added, 4 duplicates dropped.") and not error
    copies = [each for each in tracking.Folder("all").invocations if "merged" in each]
    assert [each["config"]["shard"] for each in copies] == ["0/3", "1/3", "2/3"]


def test_digests_that_disagree_are_named_with_the_likely_cause(shell, parts):
    machine = next(tracking.Folder("s0").trials()).machines[0] | {"node": "n7", "libc": "musl"}
    trial = altered("s0", "odd", results={"digest": "0" * 16}, machines=[machine])
    for command, expected in [("merge s0 odd --output all", 1), ("table s0 odd", 0)]:
        status, _, error = shell(command)
        assert status == expected and f"Trial {trial.id} " in error
        assert f"{trial.results['digest']} in s0, which is used, but {'0' * 16} in odd" in error
        assert "Likely cause: the C library was" in error and "and then on n7" in error
    assert digests("all") == digests("s0")


def test_a_success_beats_a_failure_and_a_whole_trial_beats_a_bundles(shell, parts):
    trial = altered("s0", "failing", results={}, curves={}, rules={}, error="Error: on purpose")
    shell("bundle s0")
    assert shell("merge failing --output all")[0] == shell("merge s0.zip s0 --output all")[0] == 0
    assert tracking.Folder("all").trial(trial.id).rules and digests("all") == digests("s0")


def test_an_unfinished_trial_brings_its_checkpoint(shell, parts):
    with tracking.Writer("s0", {}) as writer:
        writer.save_checkpoint("abc", b"half way")
    shell("merge s0 --output all")
    with tracking.Writer("all", {}) as writer:
        assert writer.load_checkpoint("abc") == b"half way"


@pytest.mark.parametrize("order", [("slim.zip", "s0"), ("s0", "slim.zip")])
def test_the_fuller_copy_wins_in_any_order(shell, parts, order):
    shell("bundle s0 --output slim.zip")
    for source in order:
        assert shell(f"merge {source} --output all")[0] == 0
    assert shell("merge s0 slim.zip --output all")[1].startswith("0 trials added")
    for table in ("curves", "rules"):
        assert tracking.Folder("all").frame(table).equals(tracking.Folder("s0").frame(table))
    assert len(load(*order).curves) == len(load("s0").curves)


def run_mine(shell, value, output):
    Path("ops.py").write_text(f"def m(rules):\n    return {value}\n")
    shell(f"run problems=100 seeds=2 algorithm.own_measure=ops.py:m output={output}")


def shown(shell, folders):
    rows = csv.DictReader(io.StringIO(shell(f"table --all {folders}")[1]))
    return sorted({float(row["m"]) for row in rows})


@pytest.mark.parametrize("form", ["", ".zip"])
def test_only_an_edit_in_a_folders_own_history_supersedes(shell, own_folder, form):
    def merge():
        for name in ("ann", "bob") if form else ():
            shell(f"bundle {name} --force")
        assert shell(f"merge bob{form} ann{form} --output all")[0] == 0

    run_mine(shell, 1, "ann")
    run_mine(shell, 2, "bob")
    merge()
    assert shown(shell, "all") == shown(shell, f"ann{form} bob{form}") == [1, 2]
    assert "Every trial" in shell("prune all --yes")[1]
    run_mine(shell, 3, "ann")
    merge()
    run_mine(shell, 4, "all")
    assert shown(shell, "all") == [2, 3, 4]
    assert "Deleted 2 trials" in shell("prune all --yes")[1]
    shell("bundle all")
    shell("merge all --output again")
    assert shown(shell, "all.zip") == shown(shell, "again --all-versions") == [2, 3, 4]


def test_two_copies_of_a_folder_go_their_own_ways(shell, own_folder):
    run_mine(shell, 1, "ann")
    shell("bundle ann --output early.zip")
    shutil.copytree("ann", "bob")
    run_mine(shell, 2, "ann")
    run_mine(shell, 3, "bob")
    shell("merge bob early.zip --output ann")
    assert shown(shell, "ann") == [2, 3]


def test_table_and_status_take_several_folders(shell, parts):
    shell("merge s0 s1 s2 --output all")
    assert shell("table s0 s1 s2 all --all")[1] == shell("table all --all")[1]
    status = json.loads(shell("status s0 s1 s2 --json")[1])
    assert (status["state"], status["done"], status["notes"]) == ("finished", 6, [])
    assert shell("status s0 s1")[1].startswith("The 2 folders together are finished: 4 done")


def test_bad_input_loses_nothing_and_makes_nothing(shell, parts):
    status, _, error = shell("merge s0 absent --output all")
    assert status == 2 and "absent doesn't exist" in error and not Path("all").exists()
    segment = next(Path("s1/trials").iterdir())
    segment.write_bytes(b"torn")
    status, out, error = shell("merge s0 s1 --output all")
    assert status == 1 and f"{segment} is damaged" in error and "2 missing" in out
    assert segment.read_bytes() == b"torn"


def run_array(shell, line, among):
    """What the tasks of a job array and its merge do. Gives how many trials they ran."""
    folders = [f"all/shards/{number}-of-{among}" for number in range(among)]
    before = sum(len(digests(path)) for path in folders if Path(path).exists())
    for number, path in enumerate(folders):
        assert shell(f"run problems=100 {line} shard={number}/{among} output={path}")[0] == 0
    return sum(len(digests(path)) for path in folders) - before


def merge_array(shell):
    return shell(f"merge {' '.join(map(str, Path('all/shards').iterdir()))} --output all")


def test_an_arrays_tasks_run_only_what_its_folder_lacks(shell, own_folder):
    Path("mine.py").write_text("def mine(rules):\n    return 1\n")
    line = "algorithm.own_measure=mine.py:mine algorithm.beta=0.1,0.2"
    shell(f"run problems=100 {line} seeds=3 output=all")
    Path("mine.py").write_text("def mine(rules):\n    return 1  # a comment\n")
    assert run_array(shell, f"{line} seeds=4", 3) == 2
    assert "all has 8 done, 0 failed, 0 missing" in merge_array(shell)[1]


def test_shards_that_wait_for_their_merge_are_pointed_out(shell, own_folder):
    assert run_array(shell, "seeds=4", 2) == 4
    assert "Not merged yet: 4 trials" in shell("status all")[1]
    with tracking.Writer("all", {}) as writer:
        writer.plan(sweep("problems=100 seeds=4").plan)
    _, out, error = shell("status all")
    assert "4 done" in out and "Not merged yet: 4 trials" in out and not error
    assert "all lacks 4 of its trials" in shell("table all")[2]
    merge_array(shell)
    assert "Not merged" not in shell("status all")[1] and not shell("table all")[2]


def test_what_was_pruned_is_not_merged_again(shell, own_folder):
    for value in (1, 2):
        Path("mine.py").write_text(f"def mine(rules):\n    return {value}\n")
        run_array(shell, "algorithm.own_measure=mine.py:mine seeds=2", 1 + value)
        merge_array(shell)
    assert "Deleted 2 trials" in shell("prune all --yes")[1]
    assert "all has 2 done, 0 failed, 0 missing" in merge_array(shell)[1]


@pytest.mark.parametrize("output", ["''", "s0/trials"])
def test_the_output_is_neither_nothing_nor_within_a_source(shell, parts, output):
    status, _, error = shell(f"merge s0 --output {output}")
    assert status == 2 and "--output:" in error
