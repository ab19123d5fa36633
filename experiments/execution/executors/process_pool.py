"""One worker in a process of its own, for users' code, which may crash or never return."""

import faulthandler
import functools
import multiprocessing
import os
import re
import sys
import threading
from collections.abc import Collection
from concurrent.futures import BrokenExecutor, Future
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock

import loky

import xcs
from experiments.execution.executors.nodes import Node
from experiments.execution.executors.pool import Handle, InlinePool, in_thread
from experiments.execution.executors.worker import Order, Report, Worker

_FRAMES_SHOWN = 3
_WHILE_STARTING = {
    # Or a user's own random.py, in the working folder, would replace Python's.
    "PYTHONSAFEPATH": "1",
    # Or loky would take a large learner for a leak, and replace the process that holds it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}
_worker = functools.cache(Worker)


class ProcessPool(InlinePool):
    def start(self, on: Collection[Node] = ()) -> Handle:
        xcs.compile(everything=self._is_timed)  # here, where its announcement is seen
        return _Process()


class _Process:
    def __init__(self) -> None:
        # A crash is reported through this pipe, and its closing shows that the driver has gone.
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs, mock.patch.dict(os.environ, _WHILE_STARTING):
            self._executor = loky.ProcessPoolExecutor(1, initializer=_prepare, initargs=(theirs,))
            starting = self._executor.submit(_start)
        self.ready = in_thread(lambda: self._answer(starting))

    def work(self, order: Order) -> "Future[Report]":
        return in_thread(lambda: self._answer(self._executor.submit(_work, order)))

    def end(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _answer(self, future: "Future[Any]") -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise ChildProcessError(self._cause_of_death(str(error))) from None

    def _cause_of_death(self, message: str) -> str:
        # loky tells the exit status only in its message, as in {SIGSEGV(-11)}.
        if not (status := re.search(r"\{(\w+)\((-?\d+)\)", message)):
            return message
        if int(status[2]) >= 0:
            return f"It exited with status {status[2]}."
        crash = os.read(self._pipe.fileno(), 2**16) if self._pipe.poll() else b""
        frames = re.findall("(?m)^  (File .*)", crash.decode(errors="replace"))[:_FRAMES_SHOWN]
        where = f", at {'; called from '.join(frames)}" if frames else ""
        return f"It was ended by {status[1]}{where}."


def _prepare(pipe: Connection) -> None:
    def end_with_the_driver() -> None:
        pipe.poll(None)
        os._exit(0)

    os.setsid()  # Ctrl-C is for the driver, which lets the trial be saved.
    del os.environ["PYTHONSAFEPATH"]  # A user's code may start scripts of its own.
    # Nobody reads until the process has ended, so a long traceback must not wait for room.
    os.set_blocking(pipe.fileno(), False)
    faulthandler.enable(pipe.fileno(), all_threads=False)
    threading.Thread(target=end_with_the_driver, daemon=True).start()


def _start() -> bool:
    return bool(_worker())


def _work(order: Order) -> Report:
    report = _worker().work(order)
    sys.stdout.flush()  # what a user's code has printed
    return report
