"""Sharing a compilation among the cores."""

import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.sweeps import wait_until
from xcs.kernel.compiler.cache import cache_folder, file_name
from xcs.state import compilers

SMALL = [
    "xcs.kernel.trial.policy.greedy_actions",
    "xcs.kernel.trial.policy.highest_merits",
    "xcs.kernel.trial.curves.measure_now",
]


def helpers(parent=None):
    children = (each for each in psutil.Process(parent).children() if each.status() != "zombie")
    return [each for each in children if compilers.__name__ in " ".join(each.cmdline())]


def test_a_helper_takes_what_this_process_has_not_begun(tmp_path, monkeypatch):
    folder, made_here = tmp_path / "kernel" / cache_folder().name, []

    def is_made(name):
        return name in made_here or (folder / file_name(name)).exists()

    def make(name):
        made_here.append(name)
        wait_until(lambda: all(map(is_made, SMALL)))

    (tmp_path / "xcs.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(compilers, "usable_cores", lambda: 2)
    compilers.share(SMALL, make, is_made, tmp_path)
    assert (made_here, len(list(folder.glob("*.code"))), helpers()) == (SMALL[:1], 2, [])


@pytest.mark.parametrize(("cores", "started"), [(1, 0), (2, 1), (128, 4)])
def test_helpers_are_few_and_an_interrupt_ends_them(tmp_path, monkeypatch, cores, started):
    seen = []

    def make(name):
        seen.extend(psutil.Process().children())
        raise KeyboardInterrupt

    before = set(psutil.Process().children())
    monkeypatch.setattr(compilers, "usable_cores", lambda: cores)
    with pytest.raises(KeyboardInterrupt):
        compilers.share(SMALL * 20, make, lambda name: False, tmp_path)
    assert [each.is_running() for each in set(seen) - before] == [False] * started


@pytest.mark.parametrize("python", [shutil.which("false"), "missing"])
def test_without_a_working_helper_everything_is_made_here(tmp_path, monkeypatch, python):
    made = []
    monkeypatch.setattr(compilers, "usable_cores", lambda: 2)
    monkeypatch.setattr(sys, "executable", python)
    compilers.share(SMALL, made.append, made.__contains__, tmp_path)
    assert made == SMALL


def test_what_a_helper_took_and_did_not_finish_is_made_here(tmp_path, monkeypatch):
    made = []

    def make(name):
        made.append(name)
        wait_until(lambda: not helpers())

    monkeypatch.setattr(compilers, "usable_cores", lambda: 2)
    names = [SMALL[0], "unknown to the helper", SMALL[1]]
    compilers.share(names, make, made.__contains__, tmp_path)
    assert made == [names[0], names[2], names[1]]


def test_a_script_runs_once_and_its_helper_dies_with_it(tmp_path, monkeypatch):
    script = """
import xcs.state.compilers
print("begun", flush=True)
xcs.state.compilers.usable_cores = lambda: 2
xcs.Learner("mux6")
"""
    (tmp_path / "script.py").write_text(script)
    monkeypatch.setenv("XCSLAB_CACHE_DIR", "relative")
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        (helper,) = wait_until(lambda: helpers(process.pid))
        process.send_signal(signal.SIGKILL)
        assert process.stdout.read() == "begun\n"
    wait_until(lambda: not helper.is_running() or helper.status() == "zombie")
    # Left alone, it would have compiled a dozen functions.
    assert len(list(tmp_path.glob("relative/kernel/*/*.code"))) < 2
