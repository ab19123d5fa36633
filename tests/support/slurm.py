"""A real Slurm of two nodes on this machine, in namespaces that have no route out."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.programs import program
from tests.support.sweeps import XCSLAB, own_dns_address, wait_until

# A job that takes more memory than it asked for is ended. One in a partition that is down waits.
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(10.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={place}/munge.sock,cred_expire=10
StateSaveLocation={place}/state
SlurmdSpoolDir={place}/spool-%n
SlurmdPidFile={place}/slurmd-%n.pid
SlurmctldPidFile={place}/slurmctld.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerNode=100
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=2
JobAcctGatherParams=OverMemoryKill
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MpiDefault=none
NodeName=n1 NodeHostname=localhost NodeAddr=10.0.0.1 Port=17001 CPUs=8 RealMemory=32000
NodeName=n2 NodeHostname=localhost NodeAddr=10.0.0.1 Port=17002 CPUs=8 RealMemory=32000
PartitionName=main Nodes=n1,n2 Default=YES State=UP
PartitionName=closed Nodes=n1,n2 State=DOWN
PartitionName=hidden Nodes=n1,n2 State=DOWN Hidden=YES
"""
START = f"""
set -e
hostname localhost
ip link set lo up
ip link add here type veth peer name there
ip addr add 10.0.0.1/24 dev here
ip link set here up
ip link set there up
{own_dns_address("10.0.0.1")}
head -c 64 /dev/urandom > key
chmod 600 key
munged -F -f --key-file=key --socket=$PWD/munge.sock --pid-file=munge.pid --seed-file=seed &
until [ -S munge.sock ]; do sleep 0.1; done
slurmctld -D &
slurmd -D -N n1 &
slurmd -D -N n2 &
touch started
wait
"""


class Slurm:
    def __init__(self, holder, place, work):
        self._enter = ["nsenter", f"--target={holder}", "--net", "--uts"]
        self._variables = os.environ | {"SLURM_CONF": str(place / "slurm.conf")}
        self.work = work

    def run(self, *words, **variables):
        command = [*self._enter, *map(str, words)]
        options = {"cwd": self.work, "env": self._variables | variables, "timeout": 300}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def xcslab(self, *words, **variables):
        answer = self.run(XCSLAB, *words, **variables)
        assert answer.returncode == 0, answer.stderr
        return answer.stdout

    def jobs(self, name, *options):
        return self.run("squeue", "-ahr", f"--name={name}", "-o%i", *options).stdout.split()

    def squeue_of_a_plain_user(self):
        """A PATH whose `squeue` gives up root's right to see every partition."""
        (shim := self.work / "plain/squeue").parent.mkdir()
        shim.write_text(f'#!/bin/sh\nexec setpriv --reuid=65534 {program("squeue")} "$@"')
        shim.chmod(0o755)
        return f"{shim.parent}:{os.environ['PATH']}"


@contextlib.contextmanager
def running(work):
    """Every process of the cluster ends with the one that holds its namespaces."""
    if os.geteuid() or not shutil.which("unshare") or subprocess.call(["unshare", "-n", "true"]):
        pytest.skip("Slurm's daemons need root, and namespaces of their own")
    for name in ("slurmctld", "slurmd", "sbatch", "munged", "nsenter", "ip", "setpriv"):
        program(name)
    # A socket needs a shorter path than pytest's.
    with tempfile.TemporaryDirectory(dir="/tmp") as name, (work / "slurm.log").open("w") as log:
        place = Path(name)
        place.chmod(0o755)
        (place / "slurm.conf").write_text(CONFIGURATION.format(place=place))
        command = ["unshare", "-numpf", "--mount-proc", "--kill-child", "sh", "-c", START]
        variables = os.environ | {"SLURM_CONF": str(place / "slurm.conf")}
        with subprocess.Popen(command, cwd=place, env=variables, stdout=log, stderr=log) as holder:
            try:
                wait_until((place / "started").exists)
                slurm = Slurm(holder.pid, place, work)
                wait_until(
                    lambda: slurm.run("sinfo", "-hpmain", "-o%D %t").stdout.split() == ["2", "idle"]
                )
                yield slurm
            finally:
                holder.kill()
