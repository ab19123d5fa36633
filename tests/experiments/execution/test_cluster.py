import os
import subprocess
import sys
import tempfile

import pytest

import tracking
import xcs
from experiments.execution.executors.ray_start import QUIET
from experiments.slurm.ray_cluster import ATTEMPTS
from tests.support import cluster
from tests.support.paths import ROOT
from tests.support.sweeps import learnt, needs, plainly_learnt


@pytest.mark.long
@needs("nsenter")
def test_a_sweep_outlives_a_node_takes_in_another_and_does_without_bad_ones(tmp_path):
    xcs.compile(everything=False)
    command = ["unshare", "-rnmupf", "--mount-proc", "--kill-child", sys.executable]
    # Ray's sockets need a shorter path than pytest's.
    with tempfile.TemporaryDirectory(dir="/tmp") as private, (tmp_path / "log").open("w") as log:
        command += ["-m", cluster.__name__, private, tmp_path]
        options = {"cwd": ROOT, "env": os.environ | QUIET, "stdout": log, "stderr": log}
        for _ in range(ATTEMPTS):
            if (status := subprocess.call(command, timeout=900, **options)) != cluster.NO_HEAD:
                break
    messages = cluster.log(tmp_path)
    assert status == 0, messages

    assert "executor.address: can't join" in messages and "token" in messages
    assert learnt(tmp_path / "changing") == plainly_learnt(cluster.SWEEP)
    assert cluster.signed(tmp_path) == {"head", "doomed", "late"}, messages
    assert "A node is refused: outdated (10.0.0.2) has xcslab" in messages
    # Ray's news of the dead node is kept out of the results.
    assert "marked dead" not in (tmp_path / "changing-printed").read_text()

    assert learnt(tmp_path / "gym") == plainly_learnt(cluster.GYMNASIUM)
    assert "The node bare (10.0.0.5) is set aside" in messages, messages
    done = list(tracking.Folder(tmp_path / "gym").trials())
    assert {node for trial in done for node in trial.nodes} <= {"head", "late"}
    assert all(trial.machines[0]["gymnasium"] for trial in done)
