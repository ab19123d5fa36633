"""Jobs under a real Slurm. The one with a time limit mostly waits, so it runs beside the rest."""

import json
import re

import pytest

import tracking
from experiments.slurm import scripts
from experiments.slurm.places import job_name
from tests.support import slurm as cluster
from tests.support.sweeps import learnt, plainly_learnt, wait_until

pytestmark = pytest.mark.long

SWEEP = "env=mux6 problems=200 algorithm.beta=0.1,0.2 seeds=40"
# Measures that hold up their trials.
HOLD = """
import os, tempfile, time

def pass_only_a_few(name):
    os.makedirs(place := os.path.join(os.environ["SLURM_SUBMIT_DIR"], name), exist_ok=True)
    tempfile.mkdtemp(dir=place)
    if len(os.listdir(place)) > 15:
        time.sleep(3600)

def until_restarted(rules):
    if "SLURM_JOB_ID" in os.environ and "SLURM_RESTART_COUNT" not in os.environ:
        pass_only_a_few("before-the-limit")
    return 0

def in_task_two(rules):
    if os.environ.get("SLURM_ARRAY_TASK_ID") == "2" and "HURRY" not in os.environ:
        pass_only_a_few("in-task-two")
    return 0

def until_both_nodes_work(rules):
    if place := os.environ.get("SIGNATURES"):
        os.makedirs(os.path.join(place, os.environ["SLURMD_NODENAME"]), exist_ok=True)
        while not all(os.path.exists(os.path.join(place, node)) for node in ("n1", "n2")):
            time.sleep(0.1)
    return 0
"""
# As sitecustomize.py, it keeps one node away, or makes each node's first start of Ray fail.
FAULTS = """
import os, sys
node, marks = os.environ.get("SLURMD_NODENAME"), os.environ.get("FALSE_STARTS")
if node == os.environ.get("NO_SHOW", "") and "experiments.slurm.ray_cluster" in sys.orig_argv:
    os._exit(3)
if marks and "ray.scripts.scripts" in sys.orig_argv:
    mark = os.path.join(marks, "head" if "--head" in sys.orig_argv else node)
    if not os.path.exists(mark):
        os.makedirs(mark)
        os._exit(1)
"""


def words(measure):
    return [*SWEEP.split(), f"algorithm.own_measure=hold.py:{measure}"]


def logs(output):
    return "".join(path.read_text() for path in sorted(output.glob("slurm/*.log")))


def has_trials(output):
    return (output / "xcslab.json").exists() and tracking.Folder(output).total().done


def finish(slurm, output):
    wait_until(lambda: not slurm.jobs(job_name(output)), 600)


def assert_as_inline(output):
    assert learnt(output) == plainly_learnt(SWEEP), logs(output)


def waiting(slurm, output, fields, *words, **variables):
    """What `squeue` says of the jobs that a command leaves in a partition that is down."""
    slurm.xcslab("submit", "seeds=6", f"output={output}", *words, **variables)
    name = f"--name={job_name(slurm.work / output)}"
    rows = slurm.run("squeue", "-ah", name, "--sort=i", f"--format={fields}").stdout.splitlines()
    slurm.run("scancel", name)
    return rows


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    work = tmp_path_factory.mktemp("slurm")
    (work / "hold.py").write_text(HOLD)
    with cluster.running(work) as slurm:
        slurm.xcslab("submit", *words("until_restarted"), "output=limited", "--time=60")
        wait_until(lambda: has_trials(work / "limited"))
        # Only now is its limit brought near, since a busy machine may take long to come so far.
        used = scripts.seconds(slurm.run("squeue", "-h", "--job=1", "-o%M").stdout.strip())
        slurm.run("scontrol", "update", "JobId=1", f"TimeLimit={used // 60 + 2}")
        yield slurm


def test_an_array_with_a_task_cancelled_and_submitted_again(slurm):
    name = '100% "odd" $HOME; it\'s'
    output = slurm.work / name
    command = ["submit", *words("in_task_two"), f"output='{name[:-2]}\\'s'", "--array=4"]
    array = re.search(r"Submitted array (\d+), with 4 tasks", slurm.xcslab(*command))[1]
    wait_until(lambda: has_trials(output / "shards/2-of-4"))
    status = json.loads(slurm.xcslab("status", output, "--json"))
    assert status["state"] == "running" and status["done"] and status["missing"]
    other = slurm.run(cluster.XCSLAB, *command, "--array=5")
    assert other.returncode == 2 and "has a job in the queue already" in other.stderr
    slurm.run("scancel", f"{array}_2")
    finish(slurm, output)
    done, failed, missing = tracking.Folder(output).total()
    assert done > 60 and missing and not failed, logs(output)
    assert slurm.xcslab("status", output).splitlines()[-1].startswith("  xcslab submit ")

    assert "with 1 task." in slurm.xcslab(*command, HURRY="1")
    finish(slurm, output)
    assert_as_inline(output)
    assert "nothing was submitted" in slurm.xcslab(*command)


def test_two_jobs_share_two_nodes_and_the_one_whose_workers_stay_away_fails(slurm):
    (slurm.work / "site").mkdir()
    (slurm.work / "site/sitecustomize.py").write_text(FAULTS)
    good, bad = slurm.work / "good", slurm.work / "bad"
    command = ["submit", *words("until_both_nodes_work"), "--nodes=2", "--partition=main"]
    site = {"PYTHONPATH": str(slurm.work / "site")}
    marks = {"SIGNATURES": str(slurm.work / "signed"), "FALSE_STARTS": str(slurm.work / "failed")}
    # A job that is submitted from within another inherits its variables.
    slurm.xcslab(*command, "output=good", **site, **marks, SLURM_MEM_PER_CPU="10")
    slurm.xcslab(*command, "output=bad", "--patience=5", **site, NO_SHOW="n2")

    finish(slurm, good)
    assert_as_inline(good)
    assert {node for t in tracking.Folder(good).trials() for node in t.nodes} == {"n1", "n2"}
    assert {path.name for path in slurm.work.glob("failed/*")} == {"head", "n1", "n2"}
    assert not re.search(r"\berror", logs(good))
    finish(slurm, bad)
    assert re.search(r"workers didn't come from (n1; )?n2", logs(bad)) and not has_trials(bad)
    assert slurm.jobs(job_name(bad), "--states=FAILED")
    ports = {re.search(r"10\.0\.0\.1:\d+", logs(output))[0] for output in (good, bad)}
    assert len(ports) == 2


@pytest.mark.parametrize("options", [[], ["--array=2"]], ids=["job", "array"])
def test_a_job_runs_what_was_submitted_though_the_files_change(slurm, options):
    output = slurm.work / f"edited{len(options)}"
    (experiment := slurm.work / "conf/experiment/mine.yaml").parent.mkdir(
        parents=True, exist_ok=True
    )
    experiment.write_text("# @package _global_\nseeds: 2\nproblems: 50\n")
    (code := slurm.work / "edited.py").write_text("def mine(rules):\n    return 1\n")
    (data := slurm.work / "edited.csv").write_text("x,y\n" + "1,a\n2,b\n" * 10)
    sweep = ["experiment=mine", "--config-dir=conf", "algorithm.own_measure=edited.py:mine"]
    sweep += ["env=csv", "env.path=edited.csv", "env.target=y", f"output={output}"]
    slurm.xcslab("submit", *sweep, "--sbatch=hold", *options)
    experiment.write_text("# @package _global_\nseeds: 3\nproblems: 70\n")
    code.write_text("def mine(rules):\n    return 2\n")
    data.unlink()
    slurm.run("scontrol", "release", f"name={job_name(output)}")
    finish(slurm, output)
    found = [(t.results["problems"], t.results["mine"]) for t in tracking.Folder(output).trials()]
    assert found == [(50, 1)] * 2, logs(output)
    assert len(slurm.xcslab("table", output).splitlines()) == 3


def test_what_slurm_refuses_is_passed_on(slurm):
    answer = slurm.run(cluster.XCSLAB, "submit", "output=refused", "--partition=none")
    assert answer.returncode == 1 and "invalid partition" in answer.stderr.lower()
    huge = ["algorithm.population_size=2e6", "--cores=8"]
    answer = slurm.run(cluster.XCSLAB, "submit", "output=refused", *huge)
    assert answer.returncode == 1 and re.search(r"asked for \d+M .* --mem", answer.stderr)


def test_what_was_typed_wins_over_the_variables_of_sbatch(slurm):
    variables = {"PARTITION": "main", "TIMELIMIT": "9", "MEM_PER_CPU": "70", "ACCOUNT": "usual"}
    variables |= {"JOB_NAME": "other", "ARRAY_INX": "1-2", "WAIT": "1"}
    variables = {f"SBATCH_{name}": value for name, value in variables.items()}
    typed = ["--partition=closed", "--time=5", "--mem=3G", "--sbatch", 'comment=a "b" $c\\']
    rows = waiting(slurm, "typed", "%P %l %m %a %k", *typed, **variables)
    assert rows == ['closed 5:00 3G usual a "b" $c\\']
    typed = ["--partition=closed", "--sbatch=account=mine", "--array=2"]
    assert waiting(slurm, "two", "%P %l %a", *typed, **variables) == ["closed 9:00 mine"] * 2


def test_a_job_that_asks_for_no_memory_gets_too_little(slurm):
    slurm.xcslab("submit", "problems=1e9", "output=starved", "--mem=none")
    finish(slurm, slurm.work / "starved")
    assert "memory limit" in logs(slurm.work / "starved")


def test_a_job_in_a_hidden_partition_is_seen(slurm):
    path, command = slurm.squeue_of_a_plain_user(), ["submit", "output=hid", "--partition=hidden"]
    hint = re.search("The queue: +(.*)", slurm.xcslab(*command, PATH=path))[1].split()
    assert "hidden" not in slurm.run("squeue", PATH=path).stdout
    assert "hidden" in slurm.run(*hint, PATH=path).stdout
    again = slurm.run(cluster.XCSLAB, *command, PATH=path)
    assert again.returncode == 2 and "has a job in the queue already" in again.stderr
    slurm.run("scancel", hint[-1])
    finish(slurm, slurm.work / "hid")


def test_an_array_can_be_throttled(slurm):
    name = job_name(slurm.work / "slow")
    slurm.xcslab("submit", "problems=1e12", "seeds=3", "output=slow", "--array=3%1")
    wait_until(lambda: slurm.jobs(name, "--format=%r").count("JobArrayTaskLimit") == 2)
    assert len(slurm.jobs(name, "--states=RUNNING")) == 1
    slurm.run("scancel", f"--name={name}")
    finish(slurm, slurm.work / "slow")


def test_a_job_that_meets_its_time_limit_finishes_by_itself(slurm):
    output = slurm.work / "limited"
    finish(slurm, output)
    assert "goes back into the queue" in logs(output) and "To go on" not in logs(output)
    assert_as_inline(output)
    assert len({trial.invocation for trial in tracking.Folder(output).trials()}) > 1
