"""Sweeps for tests, and specs that misbehave wherever a worker reads them."""

import dataclasses
import functools
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import tracking
from experiments import trials
from experiments.sweep.composer import Composer

XCSLAB = str(Path(sys.executable).with_name("xcslab"))
composer = Composer()


def sweep(line):
    return composer.sweep(line.split())


def digests(path):
    return {trial.id: trial.results.get("digest") for trial in tracking.Folder(path).trials()}


def plain_digests(plan):
    """What the trials give with no platform around them."""
    return {
        trials.trial_id(one.id, seed): (
            trials.learner(one.spec, seed).train(**trials.budget(one.spec).as_dict()).digest()
        )
        for one, seeds in plan
        for seed in seeds
    }


def learnt(path):
    """The digests without the trials' ids, which an own measure changes."""
    return sorted(digests(path).values(), key=str)


def plainly_learnt(line):
    return sorted(plain_digests(sweep(line).plan).values())


def wait_until(condition, seconds=300):
    """Waits for an event. The limit only makes a failure of a hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def needs(*programs):
    """Skips a test where it can't have namespaces of its own, or one of these programs."""
    missing = [name for name in ("unshare", "ip", *programs) if not shutil.which(name)]
    if not missing and subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        missing = ["network namespaces"]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def own_dns_address(ip):
    """The command that makes 8.8.8.8 a namespace's own. Ray finds `ip` by the route to there."""
    return f"ip route add local 8.8.8.8 dev lo src {ip}"


class _Hooked(dict):
    def __getitem__(self, key):
        is_driver = os.getpid() == self.driver and threading.current_thread().name == "MainThread"
        if key == "problems" and not is_driver:
            self.hook()
        return super().__getitem__(key)


def hooked(plan, hook, *arguments):
    """The plan, with a function that workers call as they go through each of its trials."""
    changed = []
    for configuration, seeds in plan:
        spec = _Hooked(configuration.spec)
        spec.driver, spec.hook = os.getpid(), functools.partial(hook, *arguments)
        changed.append((dataclasses.replace(configuration, spec=spec), seeds))
    return changed


def _count(log):
    with log.open("a") as file:
        file.write(".")
    return log.stat().st_size


def raise_at_first(log, times):
    if _count(log) <= times:
        raise ZeroDivisionError("on purpose")


def crash(log):
    _count(log)
    os._exit(1)
