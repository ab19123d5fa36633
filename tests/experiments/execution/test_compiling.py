"""Compiling while Ray starts, and during a sweep."""

import contextlib
import signal
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

import tracking
import xcs
from experiments.execution.executors import compiling, executor, pool, progress, schedule
from experiments.execution.executors.worker import Order, Task, Worker
from tests.support.sweeps import sweep, wait_until
from xcs.kernel.extensions.strength import Strength
from xcs.state import compilation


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


@pytest.mark.parametrize(("algorithms", "seeds"), [("xcs,zcs", 40), ("zcs", 1)])
def test_a_worker_that_compiles_is_taken_neither_for_hung_nor_for_stalled(
    shell, tmp_path, monkeypatch, algorithms, seeds
):
    xcs.compile()
    waits, workers, said, looks = [], [], [], []
    update = progress.Progress.update

    def lease():
        with monkeypatch.context() as patch:
            patch.setattr(schedule, "STALL_SECONDS", 0)
            looks.clear()
            waits.append(wait_until(lambda: len(looks) > 2))
        return contextlib.nullcontext()

    def new_worker(is_timed):
        workers.append(Worker(is_timed))
        return workers[-1]

    of_zcs = {one.function for one in Strength.methods.values()}
    monkeypatch.setattr(compilation, "_loaded", compilation._loaded - of_zcs)
    monkeypatch.setattr(compilation, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compilation, "_lease", lease)
    monkeypatch.setattr(pool, "Worker", new_worker)
    monkeypatch.setattr(schedule, "STALL_SECONDS", 1e9)
    monkeypatch.setattr(progress.Progress, "say", staticmethod(said.append))
    monkeypatch.setattr(progress.Progress, "update", lambda *given: looks.append(update(*given)))
    words = f"env=mux6 algorithm={algorithms} problems=20 seeds={seeds}"
    assert shell(f"run {words} output={tmp_path / 'r'}")[0] == 0
    assert (len(waits), len(workers), said) == (1, 1, [])
    assert tracking.Folder(tmp_path / "r").total() == (len(algorithms.split(",")) * seeds, 0, 0)


def test_an_interrupt_does_not_wait_for_the_compiler(shell, tmp_path, monkeypatch):
    has_ended, waits = threading.Event(), []

    def load_for(*arguments, **named):
        if not waits:
            waits.append("begun")
            raise compilation.NotCompiled
        signal.raise_signal(signal.SIGINT)
        waits.append(has_ended.wait(300))
        raise compilation.NotCompiled

    monkeypatch.setattr(compilation, "load_for", load_for)
    monkeypatch.setattr(executor, "_STOP_SECONDS", 1e9)
    status = shell(f"run env=mux6 output={tmp_path / 'r'}")[0]
    assert (status, waits) == (130, ["begun"])
    has_ended.set()


def test_the_wait_for_the_compiler_does_not_count_as_a_workers_pace(monkeypatch):
    waits = []
    clock = SimpleNamespace(monotonic=lambda: 1000 * len(waits), thread_time=time.thread_time)
    monkeypatch.setattr(compilation, "time", clock)
    xcs.compile()
    monkeypatch.setattr(compilation, "_loaded", set())
    monkeypatch.setattr(compilation, "direct", waits.append)
    ((configuration, _),) = sweep("env=mux6 problems=20").plan
    order = Order(
        [Task("t", configuration.id, 0)], {configuration.id: configuration.spec}, 1e9, 1e9
    )
    report = Worker(clock=clock).work(order)
    assert waits and report.trials[0].error is None and report.seconds == 0
