"""Workers as long-lived Ray actors, wherever the cluster has a free core."""

import os
import pickle
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any

import ray

from experiments.errors import Refused
from experiments.execution.executors.nodes import Node
from experiments.execution.executors.pool import Handle
from experiments.execution.executors.version import version
from experiments.execution.executors.worker import Order, Report

_LOOK_SECONDS = 1.0
# A few actors more than fit wait in Ray's queue: an autoscaler sees them, and adds nodes.
_SPARE_SHARE = 0.25
_MOST_FALSE_STARTS = 20


def _actor_class() -> Any:
    # Defined in a function, the class travels by value. So it also starts on a node that has
    # another xcslab or none, and can say so.
    class XcslabWorker:
        def greet(self, wanted: str, variables: dict[str, str], is_timed: bool) -> dict[str, str]:
            import socket

            os.environ.update(variables)
            node = {
                "id": ray.get_runtime_context().get_node_id(),
                "name": os.environ.get("SLURMD_NODENAME") or socket.gethostname(),
                "address": ray.util.get_node_ip_address(),
            }
            try:
                from experiments.execution.executors.version import version

                if version() != wanted:
                    return node | {"problem": f"has {version()}"}
                import xcs
                from experiments.execution.executors.worker import Worker

                xcs.compile(everything=False)
                self._worker = Worker(is_timed)
            except Exception as error:
                return node | {"problem": f"can't run xcslab ({type(error).__name__}: {error})"}
            return node

        def work(self, order: bytes) -> bytes:
            # Ray would put each of a batch's many small arrays into its object store.
            return pickle.dumps(self._worker.work(pickle.loads(order)), pickle.HIGHEST_PROTOCOL)

    return ray.remote(num_cpus=1)(XcslabWorker)


class RayPool:
    """Ray isn't asked to restart a dead actor: the schedule gives its trials to a new one."""

    def __init__(
        self,
        most: int | None,
        *,
        is_local: bool,
        say: Callable[[str], None],
        is_timed: bool = False,
    ) -> None:
        self._is_timed = is_timed
        self._most = most
        self._say = say
        self._is_local = is_local
        self._class = _actor_class()
        self._excluded: set[str] = set()
        self._false_starts = 0
        self._cores: dict[Node, int] = {}
        self._looked = -_LOOK_SECONDS

    def capacity(self) -> int:
        cores = sum(self._look().values())
        spare = 0 if self._is_local else 1 + int(cores * _SPARE_SHARE)
        return min(cores + spare, self._most or cores + spare)

    def nodes(self) -> Collection[Node]:
        return self._look().keys()

    def start(self, on: Collection[Node] = ()) -> Handle:
        ids = [node.id for node in on] or self._excluded
        place = {"ray.io/node-id": f"{'' if on else '!'}in({','.join(ids)})"} if ids else None
        actor = self._class.options(label_selector=place).remote()
        # A local Ray has a HOME of its own, and the compiled kernel lies in the user's.
        names = ["HOME"] if self._is_local else []
        variables = {name: os.environ[name] for name in names if name in os.environ}
        return _Actor(actor, actor.greet.remote(version(), variables, self._is_timed).future())

    def admit(self, handle: Handle) -> Node | None:
        if error := handle.ready.exception():
            self._false_starts += 1
            if self._false_starts > _MOST_FALSE_STARTS + 2 * sum(self._cores.values()):
                raise ChildProcessError(f"Ray's workers keep dying as they start: {error}")
            return None
        self._false_starts = 0
        greeting = handle.ready.result()
        node = Node(greeting["id"], greeting["name"], greeting["address"])
        if "problem" in greeting and node.id not in self._excluded:
            self.exclude(node)
            complaint = f"{node} {greeting['problem']}, and this is {version()}"
            if not self.nodes():
                raise Refused(f"no node can run these trials: {complaint}")
            self._say(f"A node is refused: {complaint}.")
        return None if node.id in self._excluded else node

    def exclude(self, node: Node) -> None:
        self._excluded.add(node.id)
        self._cores.pop(node, None)

    def _look(self) -> dict[Node, int]:
        """The cores of each node that has any, and may be used."""
        if time.monotonic() - self._looked > _LOOK_SECONDS:
            self._looked = time.monotonic()
            alive = (n for n in ray.nodes() if n["Alive"] and n["NodeID"] not in self._excluded)
            cores = {Node(n["NodeID"]): int(n["Resources"].get("CPU", 0)) for n in alive}
            self._cores = {node: count for node, count in cores.items() if count}
        return self._cores


class _Actor:
    def __init__(self, actor: Any, ready: "Future[Any]") -> None:
        self._actor = actor
        self.ready = ready

    def work(self, order: Order) -> "Future[Report]":
        report: Future[Report] = Future()

        def unpack(answer: "Future[bytes]") -> None:
            try:
                report.set_result(pickle.loads(answer.result()))
            except Exception as error:
                report.set_exception(error)

        self._actor.work.remote(pickle.dumps(order)).future().add_done_callback(unpack)
        return report

    def end(self) -> None:
        ray.kill(self._actor)
