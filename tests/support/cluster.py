"""A Ray cluster of network namespaces, with no route out, and two sweeps on it.

This script is the head node, and must run in namespaces of its own. Each node has its own files in
`private`. Only the test uses `shared`: nodes sign there when a trial reaches them, and each trial
then waits until the script lets it go on.
"""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from experiments.slurm.ray_cluster import ATTEMPTS
from tests.support.paths import ROOT
from tests.support.sweeps import XCSLAB, own_dns_address, wait_until

HEAD = "10.0.0.1:6379"
NO_HEAD = 75  # the exit status if the head doesn't start
SWEEP = "problems=200 algorithm.beta=0.1,0.2 seeds=100"
GYMNASIUM = "env=gymnasium env.id=FrozenLake-v1 problems=10 seeds=40"
PRIVATE_FILES = (
    'mount -t tmpfs none "$HOME" && cd "$HOME" && echo {} > ray_bootstrap_config.yaml && hostname '
)
HOLD = """
import os, socket, time

def sign_and_wait(rules):
    os.makedirs(f"{shared}/{name}-signed/" + socket.gethostname(), exist_ok=True)
    while not os.path.exists("{shared}/{name}-go"):
        time.sleep(0.1)
    return 0
"""
NO_GYMNASIUM = """
import tempfile
tempfile.mkdtemp(dir="{shared}", prefix="missed")
raise ModuleNotFoundError("no gymnasium")
"""


def shell(line):
    subprocess.run(line, shell=True, check=True)


def ray_start(number):
    ray = Path(sys.executable).with_name("ray")
    return (
        f"{ray} start --node-ip-address=10.0.0.{number} --num-cpus=1 --object-store-memory=80000000"
    )


def add_node(name, number, **variables):
    """Returns once it has joined. Killing the process ends all of the node's, as a crash would."""
    hold = "echo up && exec sleep infinity"
    network = subprocess.Popen(["unshare", "-n", "sh", "-c", hold], stdout=subprocess.PIPE)
    network.stdout.readline()
    inside = f"nsenter -t {network.pid} -n"
    shell(f"ip link add {name} type veth peer name eth0 netns {network.pid}")
    shell(f"ip link set {name} master bridge0 up")
    shell(f"{inside} sh -c 'ip addr add 10.0.0.{number}/24 dev eth0; ip link set eth0 up'")
    shell(f"{inside} ip link set lo up && {inside} {own_dns_address(f'10.0.0.{number}')}")
    script = f"{PRIVATE_FILES}{name} && {ray_start(number)} --address={HEAD} >&2 && {hold}"
    script += "; tail -n 30 ray/session_2*/logs/raylet.err ray/session_2*/logs/*_agent.log >&2"
    command = [*f"{inside} unshare -mupf --mount-proc --kill-child sh -c".split(), script]
    for _ in range(ATTEMPTS):
        node = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE)
        if node.stdout.readline():
            return node
    raise ChildProcessError(f"{name} didn't join")


class HeldSweep:
    """A command that runs into `shared/NAME`, and prints into `shared/NAME-printed`."""

    def __init__(self, shared, name, overrides):
        self._shared, self._name = shared, name
        Path(f"{name}.py").write_text(HOLD.format(shared=shared, name=name))
        words = [*overrides.split(), f"algorithm.own_measure={name}.py:sign_and_wait"]
        words += [f"executor.address={HEAD}", "tracking=none", f"output={shared / name}"]
        with (shared / f"{name}-printed").open("w") as printed:
            self._process = subprocess.Popen([XCSLAB, "run", *words], stdout=printed)

    def wait_until(self, condition):
        wait_until(lambda: condition() or self._process.poll() is not None)
        assert self._process.poll() is None, "the sweep has ended"

    def finish(self):
        (self._shared / f"{self._name}-go").touch()
        assert self._process.wait() == 0


def signed(shared):
    return {path.name for path in shared.glob("changing-signed/*")}


def log(shared):
    return (shared / "log").read_text()


def start_head(private):
    from xcs.kernel.compiler.cache import cache_folder

    # The nodes share the compiled kernel, or each would spend a minute on it.
    os.environ["XCSLAB_CACHE_DIR"] = str(cache_folder().parent.parent)
    os.environ.update(HOME=private, RAY_TMPDIR=private, RAY_AUTH_TOKEN=secrets.token_hex())
    shell("ip link set lo up && ip link add bridge0 type bridge")
    shell("ip link set bridge0 address 02:00:00:00:00:01 up && ip addr add 10.0.0.1/24 dev bridge0")
    shell(own_dns_address("10.0.0.1"))
    head = f"{PRIVATE_FILES}head && {ray_start(1)} --head --port=6379 --include-dashboard=false"
    if subprocess.call(head, shell=True):
        sys.exit(NO_HEAD)
    os.chdir(private)


def main(private, shared):
    start_head(private)
    stranger = [XCSLAB, "run", f"executor.address={HEAD}", "tracking=none"]
    assert subprocess.call(stranger, env=os.environ | {"RAY_AUTH_TOKEN": secrets.token_hex()}) == 2

    other = shared / "other"
    shutil.copytree(ROOT / "xcs", other / "xcs")
    (other / "xcs/addition.py").write_text("# Another version.")
    add_node("outdated", 2, PYTHONPATH=str(other))
    doomed = add_node("doomed", 3)
    sweep = HeldSweep(shared, "changing", SWEEP)
    sweep.wait_until(lambda: signed(shared) >= {"head", "doomed"})
    doomed.kill()
    add_node("late", 4)
    sweep.wait_until(lambda: "late" in signed(shared))
    sweep.wait_until(lambda: "is refused" in log(shared) and "marked dead" in log(shared))
    sweep.finish()

    (shared / "bare").mkdir()
    (shared / "bare/gymnasium.py").write_text(NO_GYMNASIUM.format(shared=shared))
    add_node("bare", 5, PYTHONPATH=str(shared / "bare"))
    sweep = HeldSweep(shared, "gym", GYMNASIUM)
    sweep.wait_until(lambda: len(list(shared.glob("missed*"))) >= 20)
    sweep.finish()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
