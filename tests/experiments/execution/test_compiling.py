"""The first compilation, which goes on while Ray starts."""

import psutil

import xcs
from experiments.execution.executors import compiling
from tests.support.sweeps import wait_until


def compilers():
    children = (each for each in psutil.Process().children() if each.status() != "zombie")
    return [each for each in children if compiling.__name__ in " ".join(each.cmdline())]


def test_nothing_starts_if_the_kernel_is_compiled():
    xcs.compile(everything=False)
    with compiling.meanwhile(print):
        assert not compilers()


def test_the_block_runs_during_the_compilation_and_its_end_stops_that(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path))
    said = []
    with compiling.meanwhile(said.append):
        (process,) = wait_until(compilers)
        assert wait_until(lambda: said)[0].startswith("Compiling the learner")
    assert not process.is_running()
