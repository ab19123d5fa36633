import re
import subprocess
from pathlib import Path

import pytest

import tracking
from experiments.slurm import scripts


def test_print_shows_the_script_and_writes_nothing(xcslab, own_folder, tmp_path):
    options = "--nodes 4 --cores 32 --time 12:00:00 --partition long --sbatch mem=8G --print"
    status, script, _ = xcslab("submit", "env=mux6", "seeds=range(3,9)", *options.split())
    assert status == 0 and not list(tmp_path.iterdir())
    for line in ("nodes=4", "cpus-per-task=32", "time=12:00:00", "partition=long", "mem=8G"):
        assert f"\n#SBATCH --{line}\n" in script
    assert script.endswith("env=mux6 'seeds=range(3,9)' tracking=none\n")
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)


def test_only_a_store_that_was_named_is_used_and_an_array_leaves_it_to_the_merge(xcslab):
    words = ["submit", "seeds=4", "tracking.uri=http://localhost:5000", "--print"]
    assert xcslab(*words)[1].endswith("seeds=4 tracking.uri=http://localhost:5000\n")
    _, job, hint = xcslab(*words, "--array=2")
    assert "tracking=none" in job and "localhost" not in job and job.count("#!/bin/bash") == 1
    assert "xcslab merge " in hint
    merge = scripts.merge(
        scripts.Request(None, 1, 1, None, None, [], 1), Path("a"), {"uri": "http://b"}
    )
    assert " track a --uri=http://b" in merge


def test_a_bundle_holds_no_option_of_the_cluster(xcslab, own_folder):
    options = ["--sbatch", "account=lab7", "--partition=lab7", "--sbatch=mail-user=lab7"]
    command = ["xcslab", "submit", "env=mux6", *options, "seeds=2", "--partition", "lab7"]
    with tracking.Writer("sent", {"command": command}):
        pass
    xcslab("bundle", "sent")
    with tracking.opened("sent.zip") as folder:
        assert folder.invocations[0]["command"] == ["xcslab", "submit", "env=mux6", "seeds=2"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--time=soon"], "--time: must be"),
        (["--nodes=0"], "--nodes: must be at least 1"),
        (["--array=3"], "at most 2 shards"),
        (["--array=0"], "--array: must be a count"),
        (["--array=2%0"], "--array: must be a count"),
        (["--array=0-1"], "--array: must be a count"),
        (["--mem=1G", "--sbatch=mem-per-cpu=1G"], "can't go with"),
        (["shard=0/2"], "by itself"),
        (["executor.address=auto"], "a Ray cluster of its own"),
        (["executor=inline", "--cores=2"], "only one of the job's cores"),
        (["algorithm.betta=1"], "algorithm.beta"),
        (["--sbatch=output=elsewhere"], "xcslab sets output itself"),
        (["--sbatch=-A lab"], "a long option"),
        (["--partition=a\nrm -r x"], "control character"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_queued(xcslab, words, message):
    status, _, error = xcslab("submit", "seeds=2", *words, "--print")
    assert status == 2 and message in error


def test_without_slurm_it_says_so_and_leaves_no_folder(xcslab, own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, error = xcslab("submit", "env=mux6")
    assert status == 2 and "login node" in error and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("time", "seconds"),
    [
        ("1", 15),
        ("0:20", 15),
        ("4:00", 60),
        ("0:04:00", 60),
        ("0-0:4", 60),
        ("1-0", 120),
        ("0", 120),
    ],
)
def test_a_short_job_is_warned_later(time, seconds):
    assert scripts.warning(time) == seconds


def test_tasks_are_written_as_ranges():
    assert scripts.Array.parse("9").of([0, 1, 2, 5, 7, 8]) == "0-2,5,7-8"
    assert scripts.Array.parse("9%2").of([3, 4]) == "3-4%2"


def memory_asked_for(xcslab, *words):
    return re.findall("#SBATCH --(mem.*)", xcslab("submit", *words, "--print")[1])


@pytest.mark.parametrize(
    ("option", "asked"),
    [("--mem=8G", ["mem=8G"]), ("--mem=none", []), ("--sbatch=mem-per-cpu=1G", ["mem-per-cpu=1G"])],
)
def test_the_memory_that_was_typed_replaces_the_estimate(xcslab, option, asked):
    assert memory_asked_for(xcslab, option) == asked


def test_the_estimate_grows_with_the_cores_and_the_largest_population(xcslab):
    def megabytes(*words):
        return int(re.fullmatch(r"mem=(\d+)M", *memory_asked_for(xcslab, *words))[1])

    assert megabytes("--cores=32") > 32 * 400
    # A full population of this size was measured at 4,800 bytes a rule.
    assert megabytes("env=mux264", "algorithm.population_size=1000,1000000") > 4800
    lake = "env=gymnasium", "env.id=FrozenLake-v1", "algorithm.population_size=100000"
    assert megabytes(*lake, "algorithm.recall=6") > megabytes(*lake) + 400
    # A remembered step has five numbers of eight bytes.
    assert megabytes("algorithm.replays=1", "algorithm.replay_memory=10000000") > megabytes() + 400
