"""A user's code that crashes, or never returns, under the default executor."""

import os
import signal
from pathlib import Path

import psutil
import pytest

import tracking
from experiments.execution.executors import progress, schedule
from tests.support.own_files import write
from tests.support.sweeps import XCSLAB, wait_until

pytestmark = pytest.mark.usefixtures("own_folder", "no_hang")

FUNCTIONS = """
    import ctypes, os, sys, time
    def crashes(rules):
        ctypes.string_at(0)
    def crashes_deep(rules, depth=90):
        return crashes_deep(rules, depth - 1) if depth else crashes(rules)
    def exits(rules):
        os._exit(3)
    def quits(rules):
        sys.exit(4)
    def fine(rules):
        return 1
    def grows(rules):
        sys.held = getattr(sys, "held", None) or b"x" * 400_000_000
        time.sleep(1.1)  # loky looks at a process's memory once a second.
        return 1
    def stuck(rules):
        os.mkdir(f"stuck-{os.getpid()}")
        endless(rules)
    def endless(rules):
        while True:
            time.sleep(0.1)
"""
RUN = "run problems=100 executor=auto executor.retries=0 output=r algorithm.own_measure="


def workers():
    return [one for one in psutil.Process().children() if "LokyProcess" in str(one.cmdline())]


def test_a_crash_fails_its_trial_and_the_others_run(shell):
    write("m.py", FUNCTIONS)
    status, _, err = shell(f"{RUN}m.py:crashes,m.py:exits,m.py:quits,m.py:fine")
    assert status == 1 and tracking.Folder("r").total() == (1, 3, 0)
    assert "SIGSEGV" in err and 'File "m.py", line 4 in crashes' in err
    assert "exited with status 3" in err and "SystemExit: 4" in err
    assert not workers()


def test_a_crash_with_a_long_traceback_ends_too(shell):
    write("m.py", FUNCTIONS)
    status, _, err = shell(f"{RUN}m.py:crashes_deep")
    assert status == 1 and 'File "m.py", line 4 in crashes' in err


def test_a_stalled_trial_is_named_even_within_a_batch(shell, monkeypatch):
    write("m.py", FUNCTIONS)
    monkeypatch.setattr(schedule, "STALL_SECONDS", 2)
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    said = []

    def say(message):
        said.append(message)
        if "has stalled for" in message and any("m.py:endless" in one for one in said):
            raise KeyboardInterrupt

    monkeypatch.setattr(progress.Progress, "say", staticmethod(say))
    assert shell(f"{RUN}m.py:fine,m.py:endless seeds=4")[0] == 130
    assert any("own_measure=m.py:endless, seed 0) has stalled" in one for one in said)
    assert "left" not in said[-1] and tracking.Folder("r").total() == (4, 0, 4)
    assert not workers()


def test_a_worker_that_grows_large_is_kept(shell):
    write("m.py", FUNCTIONS)
    assert shell(f"{RUN}m.py:grows seeds=2 executor.workers=1")[0] == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stuck_worker_ends_with_the_driver_among_files_named_like_pythons(number):
    write("m.py", FUNCTIONS)
    for name in ("random", "queue", "tracking"):
        write(f"{name}.py", f"open('{name}-was-imported', 'w')")
    command = [XCSLAB, *f"{RUN}m.py:stuck tracking=none".split()]
    with psutil.Popen(command, start_new_session=True) as driver:
        try:
            (mark,) = wait_until(lambda: list(Path().glob("stuck-*")))
            family = driver.children(recursive=True)
        finally:
            os.killpg(driver.pid, number)
    assert int(mark.name.removeprefix("stuck-")) in [one.pid for one in family]
    wait_until(lambda: not any(one.is_running() and one.status() != "zombie" for one in family))
    assert not list(Path().glob("*-was-imported"))
