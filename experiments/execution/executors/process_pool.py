"""One worker in a process of its own, for users' code, which may crash or never return.

The new process runs `main`, and the two exchange pickles over a pair of sockets.
"""

import faulthandler
import os
import queue
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection
from concurrent.futures import Future
from multiprocessing.connection import Connection
from typing import Any

import xcs
from experiments.execution.executors.nodes import Node
from experiments.execution.executors.pool import Handle, InlinePool, in_thread
from experiments.execution.executors.worker import Order, Report, Worker

_FRAMES_SHOWN = 3


class ProcessPool(InlinePool):
    def start(self, on: Collection[Node] = ()) -> Handle:
        xcs.compile(everything=self._is_timed)  # here, where its announcement is seen
        return _Process()


class _Process:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        self._crash = tempfile.TemporaryFile()  # noqa: SIM115  (`end` closes it)
        with theirs:
            handed = [theirs.fileno(), self._crash.fileno()]
            # -P keeps a user's own tracking.py, in the working folder, from replacing ours.
            command = [
                sys.executable,
                "-P",
                "-c",
                f"import {__name__} as w; w.main()",
                *map(str, handed),
            ]
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=handed, start_new_session=True
            )
        self._connection = Connection(ours.detach())
        self.ready = in_thread(lambda: self._ask(sys.path))

    def work(self, order: Order) -> "Future[Report]":
        return in_thread(lambda: self._ask(order))

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._crash.close()

    def _ask(self, question: Any) -> Any:
        try:
            self._connection.send(question)
            return self._connection.recv()
        except (EOFError, OSError):
            raise ChildProcessError(self._cause_of_death()) from None

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status >= 0:
            return f"It exited with status {status}."
        self._crash.seek(0)
        lines = self._crash.read().decode(errors="replace").splitlines()
        frames = [line.strip() for line in lines if line.startswith("  File")][:_FRAMES_SHOWN]
        where = f", at {'; called from '.join(frames)}" if frames else ""
        return f"{signal.strsignal(-status)} ({signal.Signals(-status).name}){where}."


def _serve(connection: Connection) -> None:
    questions: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                questions.put(connection.recv())
        finally:  # The driver has gone, and this process mustn't outlive it even if it hangs.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    sys.path += questions.get()  # so that a user's code can import what the driver can
    worker = Worker()
    connection.send(True)
    while True:
        report = worker.work(questions.get())
        sys.stdout.flush()  # what a user's code has printed
        connection.send(report)


def main() -> None:
    faulthandler.enable(int(sys.argv[2]), all_threads=False)
    _serve(Connection(int(sys.argv[1])))
