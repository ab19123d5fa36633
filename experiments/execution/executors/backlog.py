"""The trials that have yet to run."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator

from experiments.execution.executors.nodes import Node
from experiments.trials import Plan, budget, trial_id
from tracking import Configuration

# From the nodes that a job has failed on, to those that should get it next.
Places = Callable[[frozenset[Node]], set[Node]]


@dataclasses.dataclass(slots=True)
class Job:
    trial: str
    configuration: Configuration
    seed: int
    # The node of each failure since the furthest checkpoint, and the problems that this holds.
    failures: tuple[Node, ...] = ()
    furthest: int = 0
    # Every node that it has failed on, with the error there.
    errors: dict[Node, str] = dataclasses.field(default_factory=dict)
    # Once a batch has lost its worker, each of its trials runs alone, to show which is to blame.
    alone: bool = False
    reached: int = 0

    @property
    def problems(self) -> int:
        """Its budget. Throughout the executors, a budget's steps count as problems."""
        return budget(self.configuration.spec).size


class Backlog:
    """Hands out jobs, the largest budgets first, so that no long trial is left for the end."""

    def __init__(self, plan: Plan, is_done: Callable[[str], bool]) -> None:
        missing = [
            (configuration, [s for s in seeds if not is_done(trial_id(configuration.id, s))])
            for configuration, seeds in plan
        ]
        missing.sort(key=lambda entry: -budget(entry[0].spec).size)
        self.size = self._waiting = sum(len(seeds) for _, seeds in missing)
        self.skipped = sum(len(seeds) for _, seeds in plan) - self.size
        self.problems: int = sum(budget(one.spec).size * len(seeds) for one, seeds in missing)
        # Those that will be trained on, however soon the trials are solved.
        self.sure_problems: int = sum(
            budget(one.spec).size * len(seeds)
            for one, seeds in missing
            if not one.spec.get("stops")
        )
        self._fresh = (
            Job(trial_id(configuration.id, seed), configuration, seed)
            for configuration, seeds in missing
            for seed in seeds
        )
        # Under the nodes that they have failed on.
        self._returned: dict[frozenset[Node], collections.deque[Job]] = {}

    def __len__(self) -> int:
        return self._waiting

    @property
    def held_back(self) -> list[frozenset[Node]]:
        """The nodes that waiting jobs have failed on."""
        return [failed_on for failed_on, queue in self._returned.items() if failed_on and queue]

    def take(self, most: int, node: Node, places: Places) -> list[Job]:
        """Jobs for a worker on this node."""
        jobs: list[Job] = []
        for job in self._offers(node, places):
            self._waiting -= 1
            if job.alone and jobs:
                self.give_back([job])
                break
            jobs.append(job)
            if job.alone or len(jobs) == most:
                break
        return jobs

    def give_back(self, jobs: Iterable[Job]) -> None:
        """Return unfinished jobs to the front of the queue."""
        for job in reversed(list(jobs)):
            self._returned.setdefault(frozenset(job.errors), collections.deque()).appendleft(job)
            self._waiting += 1

    def _offers(self, node: Node, places: Places) -> Iterator[Job]:
        for failed_on, queue in list(self._returned.items()):
            if not queue:
                del self._returned[failed_on]
            elif not failed_on or node in places(failed_on):
                while queue:
                    yield queue.popleft()
        while job := next(self._fresh, None):  # `yield from` would close it along with this one
            yield job
