"""A Ray cluster over the nodes of a job. `srun` runs this module on each of them."""

import contextlib
import os
import secrets
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from experiments.execution.executors import cleanup, ray_start
from experiments.slurm import commands
from experiments.text import counted, listed
from tracking.origin import node_name
from xcs.installation.cores import usable_cores

_RAY_START = [
    *(sys.executable, "-P", "-m", "ray.scripts.scripts", "start", "--block"),
    # Two jobs may share a node, so the system chooses every port.
    *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
    # Ray would take a third of the node's memory, and only orders and results pass through it.
    f"--object-store-memory={2**29}",
]
_END_SECONDS = 10
# A node dies if its helper processes take over 15 s to load, as from a cold shared disk.
# No setting lengthens that, but the next attempt finds their files in memory.
ATTEMPTS = 3


class Cluster(NamedTuple):
    """The head's address, and whether the head and at least one other node are still up."""

    address: str
    is_up: Callable[[], bool]


@contextlib.contextmanager
def started(patience: float) -> Iterator[Cluster]:
    """Ray with a worker on every core of the job. Raises unless all nodes join in time."""
    os.environ.update(ray_start.QUIET, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    names = commands.ask("scontrol", "show", "hostnames").split()
    with contextlib.ExitStack() as stack:
        head, address = stack.enter_context(_head())
        nodes = stack.enter_context(_on_every_node(len(names), address))
        cluster = Cluster(address, lambda: head.poll() is None and nodes.poll() is None)
        print(f"Waiting for {counted(len(names), 'node')} to join {address}.", file=sys.stderr)
        _await(cluster, names, time.monotonic() + patience)
        yield cluster


@contextlib.contextmanager
def _head() -> Iterator[tuple["subprocess.Popen[bytes]", str]]:
    """Its process and its address."""
    # It runs no trial, so it can have the private HOME that keeps Ray from asking around.
    options = ["--head", "--port=0", "--num-cpus=0", "--include-dashboard=false"]
    for _ in range(ATTEMPTS):
        with (
            cleanup.watched_folder() as folder,
            _ray(folder, _own_address(), options, ray_start.private_home(folder)) as head,
        ):
            note = folder / "ray_current_cluster"
            while head.poll() is None:
                if note.exists() and (address := note.read_text().strip()):
                    yield head, address
                    return
                time.sleep(0.1)
    raise ChildProcessError(f"Ray's head didn't start on {node_name()}.")


def _own_address() -> str:
    """This node's address as another one sees it. Its name may stand for a loopback address."""
    other = ["--nodes=1", "--ntasks=1", f"--exclude={node_name()}", "--export=ALL"]
    return commands.ask("srun", *other, "printenv", "SLURM_LAUNCH_NODE_IPADDR").split()[-1]


def _await(cluster: Cluster, names: list[str], deadline: float) -> None:
    with ray_start.joined(cluster.address):
        import ray

        while True:
            up = (node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU"))
            joined = {node["NodeName"] for node in up}
            if not (absent := [name for name in names if name not in joined]):
                return
            if not cluster.is_up() or time.monotonic() > deadline:
                raise ChildProcessError(
                    f"Ray's workers didn't come from {listed(absent)}, so no trial has run. "
                    "Any errors of theirs are above. If they are only slow, raise --patience."
                )
            time.sleep(0.2)


@contextlib.contextmanager
def _ray(
    folder: Path, ip: str, options: list[str], variables: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    """One node of Ray. The processes that it starts end when its folder is cleared."""
    with subprocess.Popen(
        [*_RAY_START, f"--node-ip-address={ip}", f"--temp-dir={folder}", *options],
        cwd=folder / cleanup.WORKING,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,  # It would advise `ray stop`, which also hits other jobs.
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def _on_every_node(nodes: int, address: str) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs `_join` on each. They end tidily when their input does, and `srun` would kill them."""
    srun = ["srun", f"--ntasks={nodes}", "--no-kill", "--kill-on-bad-exit=0", "--wait=0"]
    srun += ["--export=ALL", f"--cpus-per-task={os.environ['SLURM_CPUS_PER_TASK']}"]
    command = [*srun, sys.executable, "-P", "-m", __name__, address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_END_SECONDS)
            process.terminate()


def _join(address: str) -> int:
    """Offer this node's cores to the head, until the job ends."""
    host, _, port = address.rpartition(":")
    with socket.create_connection((host.strip("[]"), int(port))) as connection:
        ip = connection.getsockname()[0]
    options = [f"--address={address}", f"--num-cpus={usable_cores()}", f"--node-name={node_name()}"]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        for _ in range(ATTEMPTS):
            with (
                cleanup.watched_folder() as folder,
                _ray(folder, ip, options, ray_start.absolute_cache()) as node,
            ):
                while node.poll() is None:
                    if select.select([sys.stdin], [], [], 1)[0]:
                        return 0
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_join(sys.argv[1]))
