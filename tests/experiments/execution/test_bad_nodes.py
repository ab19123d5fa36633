"""The choice of nodes, with threads for workers. test_cluster.py has a bad node on a real Ray."""

import itertools
from concurrent.futures import Future

import pytest

from experiments.execution.executors import Executor, ExecutorSettings, active_workers
from experiments.execution.executors.nodes import Node, Reputations
from experiments.execution.executors.pool import in_thread
from experiments.execution.executors.worker import Report, Worker
from tests.support.sweeps import sweep, wait_until
from tracking import Trial


class Cluster:
    """Nodes of one core each. A `bad` one fails at once, and a `full` one starts no worker."""

    def __init__(self, *kinds, most=None):
        self.all = [Node(str(n), f"{kind}{n}", "here") for n, kind in enumerate(kinds)]
        self.most, self.turns, self.tried = most, itertools.count(), []

    def capacity(self):
        return self.most or len(self.all)

    def nodes(self):
        return self.all

    def start(self, on=()):
        among = [node for node in self.all if node in on or not on]
        return Handle(among[next(self.turns) % len(among)], self.tried)

    def admit(self, handle):
        return handle.node if handle.node in self.all else None

    def exclude(self, node):
        self.all.remove(node)


class Handle:
    def __init__(self, node, tried):
        self.node, self.tried, self.is_bad = node, tried, node.name.startswith("bad")
        self.ready = Future() if node.name.startswith("full") else in_thread(self.start)

    def start(self):
        wait_until(lambda: self.is_bad or len(self.tried) >= 40)  # A bad one gets to them first.
        return Worker()

    def work(self, order):
        self.tried += [(task.trial, self.node.name) for task in order.tasks]
        if not self.is_bad:
            return in_thread(lambda: self.ready.result().work(order))
        failed = [Trial(*task[:3], error="ImportError: lacking") for task in order.tasks]
        return in_thread(lambda: Report(failed, set(), None, None, 0.001, 0))

    def end(self):
        pass


def run(cluster):
    with Executor(ExecutorSettings(kind="inline"), cluster) as executor:
        return executor.run(sweep("problems=100 seeds=40").plan)


@pytest.mark.parametrize(
    ("kinds", "most"),
    [
        ("bad good good good", None),
        ("bad bad bad good", None),
        ("bad good", 1),
        ("bad bad good", 1),
    ],
)
def test_every_trial_is_done_and_the_bad_nodes_are_named(no_hang, capsys, kinds, most):
    cluster = Cluster(*kinds.split(), most=most)
    assert run(cluster) == (40, 0, 0)
    named = [line for line in capsys.readouterr().err.splitlines() if "set aside" in line]
    assert named and all(line.startswith("The node bad") for line in named)
    assert named[0].endswith("fails trials that others finish: ImportError: lacking")


def test_a_trial_that_fails_everywhere_is_tried_on_three_nodes_and_blames_none(no_hang, capsys):
    cluster = Cluster("bad", "bad", "bad", "bad")
    assert run(cluster) == (0, 40, 0)
    assert len(cluster.tried) == len(set(cluster.tried)) == 120
    assert "set aside" not in capsys.readouterr().err


def test_a_trial_does_not_wait_for_ever_for_a_node_that_others_have_filled(no_hang, monkeypatch):
    monkeypatch.setattr(active_workers, "MOVE_SECONDS", 0.3)
    monkeypatch.setattr(active_workers, "IDLE_SECONDS", 0.1)
    assert run(Cluster("bad", "full", most=1)) == (0, 40, 0)


def test_rare_accidents_are_forgiven():
    known, (shaky, other) = Reputations(), map(Node, "ab")
    for _ in range(50):
        assert known.finished(other, [shaky]) == []
        for _ in range(20):
            known.finished(shaky, [])
    assert [known.finished(other, [shaky]) for _ in range(3)] == [[], [], [shaky]]
