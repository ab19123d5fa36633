"""The command as a process of its own, with a Ray of its own."""

import os
import re
import signal
import subprocess
import sys
import zipfile

import psutil
import pytest

import tracking
from experiments.execution.executors.ray_start import QUIET
from experiments.execution.running import run_sweep
from tests.support.paths import ROOT
from tests.support.sweeps import XCSLAB, digests, needs, plain_digests, sweep, wait_until

USERS_FILES = ["tracking.py", "experiments.py", "conf/__init__.py"]
OFFLINE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
AROUND_A_USERS_RAY = """
import os
from unittest import mock
import experiments, ray
from experiments.execution.executors import cleanup, ray_start

def ours(output):
    experiments.run(problems=100, executor="ray", tracking="none", output=output)

ours("before")
with cleanup.watched_folder() as home, mock.patch.dict(os.environ, ray_start.private_home(home)):
    own = {"env_vars": {"WHOSE": "the user's"}}
    ray.init(num_cpus=1, include_dashboard=False, runtime_env=own, _temp_dir=str(home))
    print(ray.get(ray.remote(lambda: os.environ["WHOSE"]).remote()))
    ray.shutdown()
ours("after")
"""
WITH_A_BROKEN_RAY = """
import experiments.cli, ray
ray._private.services.GCS_SERVER_EXECUTABLE = "/bin/false"
raise SystemExit(experiments.cli.main())
"""


@needs("strace")
def test_a_wheel_runs_on_ray_among_a_users_files_and_stays_on_loopback(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    work = tmp_path / "work"
    (work / "conf/experiment").mkdir(parents=True)
    for name in USERS_FILES:
        (work / name).write_text("raise RuntimeError('this is the user`s own file')")
    (work / "conf/experiment/mine.yaml").write_text("# @package _global_\nseeds: 4\nproblems: 500")

    log = tmp_path / "calls"
    command = [*OFFLINE, "strace", "-fqq", "--seccomp-bpf", "-o", log]
    command += ["-e", "trace=bind,connect,sendto,sendmsg,sendmmsg", "-e", "signal=none"]
    command += [XCSLAB, "run", "--config-dir", "conf", "experiment=mine", "executor=ray"]
    env = {name: value for name, value in os.environ.items() if not name.startswith(("RAY", "ML"))}
    env |= {"PYTHONPATH": str(tmp_path / "site"), "XDG_DATA_HOME": str(tmp_path / "data")}
    result = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True, timeout=400)

    assert result.returncode == 0, result.stderr
    assert digests(work / "results/mine") == plain_digests(sweep("seeds=4 problems=500").plan)
    assert list((tmp_path / "data").rglob("*.db")), "MLflow took no part"
    pattern = r'htons\((\d+)\), .*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"'
    endpoints = set(re.findall(pattern, log.read_text()))
    assert len(endpoints) > 3, "the trace missed Ray"
    hosts = {host.removeprefix("::ffff:") for _, host in endpoints}
    assert hosts <= {"127.0.0.1", "::1"}, endpoints
    assert "53" not in {port for port, _ in endpoints}, "a name was looked up"


def test_sigterm_keeps_what_is_finished_and_leaves_no_process(tmp_path):
    line = f"run problems=1e12,300 executor=ray executor.workers=2 tracking=none output={tmp_path}"
    driver = psutil.Popen([XCSLAB, *line.split()], stderr=subprocess.PIPE, text=True)
    try:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob("trials/*.jsonl")))
        family = driver.children(recursive=True)
        pythons = [one.cmdline() for one in family if one.exe() == driver.exe()]
    finally:
        driver.send_signal(signal.SIGTERM)
    message = driver.communicate(timeout=300)[1]

    assert driver.returncode == 130
    assert f"To go on:\n  xcslab {line}" in message and "Traceback" not in message
    assert len(family) > 2
    helpers = [words for words in pythons if not words[0].startswith("ray::")]
    assert not [words for words in helpers if re.search("agent|monitor", " ".join(words[:3]))]
    wait_until(lambda: not any(one.is_running() and one.status() != "zombie" for one in family))
    assert sorted(tracking.Folder(tmp_path).counts().values()) == [(0, 0, 1), (1, 0, 0)]
    assert list(tmp_path.glob("checkpoints/*"))


@pytest.mark.long
@needs()
def test_a_users_own_ray_runs_between_two_of_ours(tmp_path):
    command = [*OFFLINE, sys.executable, "-c", AROUND_A_USERS_RAY]
    env = os.environ | QUIET | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    result = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=400
    )
    assert result.stdout == "the user's\n", result.stderr
    assert digests(tmp_path / "before") == digests(tmp_path / "after") != {}


def test_a_local_ray_starts_within_the_job_of_a_cluster(tmp_path):
    job = '{"runtime_env": {"env_vars": {"WHOSE": "the job"}}, "metadata": {}}'
    env = os.environ | {"RAY_JOB_CONFIG_JSON_ENV_VAR": job, "RAY_RUNTIME_ENV_HOOK": "its.hook"}
    line = f"run problems=100 executor=ray tracking=none output={tmp_path}"
    subprocess.run([XCSLAB, *line.split()], env=env, check=True, timeout=300)
    assert tracking.Folder(tmp_path).total() == (1, 0, 0)


@pytest.mark.long
def test_a_ray_that_fails_to_start_is_told_in_one_line(tmp_path):
    command = [sys.executable, "-c", WITH_A_BROKEN_RAY, "run", "executor=ray", "tracking=none"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "executor=inline does without it" in result.stderr


@pytest.mark.long
def test_kills_lose_nothing():
    command = [sys.executable, ROOT / "benchmarks/kills.py", "--drivers=1", "--actors=1"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "1 of the driver and 1 of an actor" in result.stdout


@needs()
def test_a_full_disk_stops_the_sweep_and_only_the_rest_runs_again(tmp_path):
    line = "problems=500 seeds=60 executor=inline tracking=none"
    script = (
        f"mount -t tmpfs -o size=200k none disk && {XCSLAB} run {line} output=disk/out;"
        'echo "status $?"; cp -r disk/out out'
    )
    (tmp_path / "disk").mkdir()
    command = ["unshare", "-rm", "sh", "-c", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "status 1\n"
    assert "space" in result.stderr and "Traceback" not in result.stderr

    kept = len(digests(tmp_path / "out"))
    rest = sweep(f"{line} output={tmp_path}/out")
    assert kept and run_sweep(rest, []) == (60 - kept, 0, kept)
    assert digests(tmp_path / "out") == plain_digests(rest.plan)
