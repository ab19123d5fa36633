"""Where workers come from. The simplest pool is one thread of this process."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any, Protocol

from experiments.execution.executors.nodes import HERE, Node
from experiments.execution.executors.worker import Order, Report, Worker


class Handle(Protocol):
    """How the main process, the driver, reaches one worker. If that dies, its futures fail."""

    ready: "Future[Any]"

    def work(self, order: Order) -> "Future[Report]": ...

    def end(self) -> None: ...


class Pool(Protocol):
    def capacity(self) -> int:
        """How many workers to ask for at most. It changes as a cluster does."""

    def nodes(self) -> Collection[Node]:
        """The nodes that workers can start on."""

    def start(self, on: Collection[Node] = ()) -> Handle:
        """A new worker, on any node or on one of these."""

    def admit(self, handle: Handle) -> Node | None:
        """The node of a worker whose `ready` is done, if it may have trials. Raises if none can."""

    def exclude(self, node: Node) -> None:
        """Start no more workers there."""


class InlinePool:
    """Trains beside the driver, which stays free to write results and to hear Ctrl-C."""

    def __init__(self, *, is_timed: bool = False) -> None:
        self._is_timed = is_timed

    def capacity(self) -> int:
        return 1

    def nodes(self) -> Collection[Node]:
        return [HERE]

    def start(self, on: Collection[Node] = ()) -> Handle:
        return _Thread(self._is_timed)

    def admit(self, handle: Handle) -> Node | None:
        return HERE if handle.ready.result() else None

    def exclude(self, node: Node) -> None:
        """It has only one."""


class _Thread:
    def __init__(self, is_timed: bool) -> None:
        self.ready = in_thread(lambda: Worker(is_timed))

    def work(self, order: Order) -> "Future[Report]":
        return in_thread(lambda: self.ready.result().work(order))

    def end(self) -> None:
        """A thread can't be ended. One that hangs is left behind, and dies with the process."""


def in_thread(function: Callable[[], Any]) -> "Future[Any]":
    # A ThreadPoolExecutor would keep the process from exiting while a trial hangs.
    future: Future[Any] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, name="xcslab-worker", daemon=True).start()
    return future
