"""The workers that have been started, and their answers as they come in."""

import contextlib
import dataclasses
import queue
import time
from collections.abc import Collection
from concurrent.futures import Future
from typing import Any

from experiments.execution.executors.backlog import Job
from experiments.execution.executors.nodes import HERE, Node, Reputations
from experiments.execution.executors.pool import Handle, Pool

# On a shared cluster, a core that has had nothing to do for this long is given back.
IDLE_SECONDS = 30.0
# So that a thousand actors don't all start in one moment.
_MOST_STARTING = 128
# How long a failed trial waits for a worker to start on another node. That may have to compile.
MOVE_SECONDS = 120.0

Answer = tuple["WorkerState", "Future[Any]"]


@dataclasses.dataclass(eq=False)
class WorkerState:
    handle: Handle
    asked_on: Collection[Node] = ()
    node: Node = HERE
    jobs: list[Job] = dataclasses.field(default_factory=list)
    # The configurations whose specs it holds.
    knows: set[str] = dataclasses.field(default_factory=set)
    # How many trials it is likely to finish in a slice.
    batch_size: int = 1
    since: float = 0.0
    is_compiling: bool = False


class ActiveWorkers:
    """Each is starting, idle or busy. They outlive a run, so that the next one can use them."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.idle: list[WorkerState] = []
        self.busy: set[WorkerState] = set()
        self.reputations = Reputations()
        self._starting: set[WorkerState] = set()
        # The nodes on which a worker was asked for and hasn't come yet, with when that was.
        self._awaited: dict[Node, float] = {}
        self._answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()

    def __len__(self) -> int:
        return len(self.idle) + len(self.busy)

    def resize(self, trials: int) -> None:
        """Ask for a worker for each trial, as far as the pool goes, and let the others go."""
        wanted = min(trials, self.pool.capacity())
        for worker in [worker for worker in self._starting if worker.asked_on]:
            if time.monotonic() - worker.since > MOVE_SECONDS:
                self.end(worker)
        while len(self) + len(self._starting) < wanted and len(self._starting) < _MOST_STARTING:
            self._start()
        surplus = len(self) + len(self._starting) - wanted
        for worker in [*self._starting, *self.idle][: max(0, surplus)]:
            if time.monotonic() - worker.since > IDLE_SECONDS:
                self.end(worker)

    def places(self, failed_on: Collection[Node]) -> set[Node]:
        """The nodes that should get a trial which has failed on these."""
        late = time.monotonic() - MOVE_SECONDS
        reachable = {n for n in self.pool.nodes() if self._awaited.get(n, late) >= late}
        return self.reputations.best(reachable | self._nodes_in_use(), failed_on)

    def move_one_to(self, nodes: set[Node]) -> None:
        """Move an idle worker to one of these nodes, unless one is there or on its way."""
        if self.idle and not nodes & self._nodes_in_use() and not nodes <= self._awaited.keys():
            self._awaited = dict.fromkeys(nodes, time.monotonic()) | self._awaited
            self._start(nodes)
            self.end(self.idle[0])

    def set_aside(self, node: Node) -> list[WorkerState]:
        """Use a node no more. Gives its workers, which have been ended."""
        self.reputations.aside.add(node)
        self.pool.exclude(node)
        workers = [worker for worker in [*self.idle, *self.busy] if worker.node == node]
        for worker in workers:
            self.end(worker)
        return workers

    def mark_busy(self, worker: WorkerState, future: "Future[Any]") -> None:
        self.busy.add(worker)
        self._listen(worker, future)

    def mark_idle(self, worker: WorkerState) -> None:
        worker.since = time.monotonic()
        worker.jobs = []
        self.idle.append(worker)

    def answers(self, timeout: float) -> list[Answer]:
        """The busy ones that reported or died. The caller must mark each idle or end it."""
        arrived = []
        with contextlib.suppress(queue.Empty):
            arrived.append(self._answers.get(timeout=timeout))
            while True:
                arrived.append(self._answers.get_nowait())
        answers = []
        for worker, future in arrived:
            if worker in self.busy:
                self.busy.remove(worker)
                answers.append((worker, future))
            elif worker in self._starting and (node := self.pool.admit(worker.handle)):
                self._starting.remove(worker)
                worker.node = node
                for awaited in worker.asked_on:
                    self._awaited.pop(awaited, None)
                self.mark_idle(worker)
            else:
                self.end(worker)
        return answers

    def end(self, worker: WorkerState) -> None:
        self._starting.discard(worker)
        self.busy.discard(worker)
        if worker in self.idle:
            self.idle.remove(worker)
        worker.handle.end()

    def end_all(self) -> None:
        for worker in [*self._starting, *self.idle, *self.busy]:
            self.end(worker)

    def _nodes_in_use(self) -> set[Node]:
        return {worker.node for worker in [*self.idle, *self.busy]}

    def _start(self, on: Collection[Node] = ()) -> None:
        worker = WorkerState(self.pool.start(on), on)
        self._starting.add(worker)
        self._listen(worker, worker.handle.ready)

    def _listen(self, worker: WorkerState, future: "Future[Any]") -> None:
        worker.since = time.monotonic()
        future.add_done_callback(lambda done: self._answers.put((worker, done)))
