"""Hands trials to workers, and tries a trial again when it or its worker fails.

A worker reports back after each "slice" of about half a second. A "job" is a trial yet to finish.
"""

import dataclasses
import functools
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from experiments import trials
from experiments.execution.executors.active_workers import ActiveWorkers, WorkerState
from experiments.execution.executors.backlog import Backlog, Job
from experiments.execution.executors.nodes import Node
from experiments.execution.executors.worker import Order, Report, Task
from experiments.settings import ExecutorSettings
from tracking import Trial, Writer
from tracking.records import Packed, last_line
from tracking.storage.batches import Packing

SLICE_SECONDS = 0.5
# With many workers the slices grow, so that the driver hears at most this many reports a second.
_REPORTS_A_SECOND = 400
LONGEST_SLICE = 2.0
_LARGEST_BATCH = 500
# Workers enforce the time limit. One that stays silent this much longer is taken to be stuck.
HANG_SECONDS = 10.0
# Without a time limit, a worker that stays silent for this long is reported.
STALL_SECONDS = 15.0


class Outcome(NamedTuple):
    """How many trials a run finished, how many failed, and how many were done before it."""

    done: int
    failed: int
    skipped: int


class Unrecorded:
    """Stands in for a results folder. It holds checkpoints, so that a trial can change workers."""

    def __init__(self) -> None:
        self._checkpoints: dict[str, bytes] = {}

    def is_done(self, trial: str) -> bool:
        return False

    def add(self, trial: Trial) -> None:
        self._checkpoints.pop(trial.id, None)

    def save_checkpoint(self, trial: str, content: bytes) -> None:
        self._checkpoints[trial] = content

    def load_checkpoint(self, trial: str) -> bytes | None:
        return self._checkpoints.get(trial)


@dataclasses.dataclass
class Schedule:
    """Every job is at any moment in the backlog, with one worker, or recorded."""

    backlog: Backlog
    _record: Writer | Unrecorded
    _limits: ExecutorSettings
    _on_trial: Callable[[Trial], None] | None
    done: int = 0
    failed: int = 0
    # Problems of recorded trials, and of those under way.
    problems_behind: int = 0
    # What this run's workers have trained, and in how long.
    problems_trained: int = 0
    seconds_worked: float = 0.0
    # The nodes that were set aside, each with the reason.
    bad_nodes: list[str] = dataclasses.field(default_factory=list)
    _latest_pace: float = 0.0
    _spared: int = 0  # problems that solved trials didn't need
    _suspects: dict[Node, str] = dataclasses.field(default_factory=dict)
    _finished: list[Trial] = dataclasses.field(default_factory=list)
    _packed: list[Packed] = dataclasses.field(default_factory=list)

    @property
    def left(self) -> int:
        return self.backlog.size - self.done - self.failed

    @property
    def seconds_ahead(self) -> float:
        """What is left, in one worker's time; 0 until there is a pace to go by."""
        # A maze's first problems are its slowest, so the mean pace misleads until a trial is done.
        is_known = self.done and self.problems_trained
        settled = self.problems_trained + self._spared
        pace = self.seconds_worked / settled if is_known else self._latest_pace
        return (self.backlog.problems - self.problems_behind) * pace

    def step(self, workers: ActiveWorkers, *, winding_down: bool = False) -> None:
        """Hear the workers that have something to say, and give them more.

        While winding down they start nothing, and hand a long trial back with a checkpoint.
        """
        if not winding_down:
            workers.resize(self.left)
            self._feed(workers)
        try:
            for worker, future in workers.answers(timeout=0.1):
                self._hear(workers, worker, future, winding_down)
            self._end_hung(workers)
            self._set_aside(workers)
            # Workers first: they then train while the driver writes.
            if not winding_down:
                self._feed(workers)
        finally:
            self._write()

    def stalled(self, workers: ActiveWorkers) -> list[tuple[Job, float]]:
        """The trials whose workers have long been silent, each with the seconds of that."""
        silent = ((w, time.monotonic() - w.since) for w in workers.busy if not w.is_compiling)
        return [(m.jobs[0], s) for m, s in silent if s > STALL_SECONDS and len(m.jobs) == 1]

    def recall(self, workers: ActiveWorkers) -> None:
        """Take their trials back from the workers that are still busy."""
        for worker in list(workers.busy):
            workers.end(worker)
            self.backlog.give_back(worker.jobs)

    def _write(self) -> None:
        finished, self._finished = self._finished, []
        packed, self._packed = self._packed, []
        for trial in finished:
            self._record.add(trial)
            if self._on_trial:
                self._on_trial(trial)
        for each in packed:
            assert isinstance(self._record, Writer)
            self._record.add_packed(each)

    def _feed(self, workers: ActiveWorkers) -> None:
        count, places = len(workers), functools.cache(workers.places)
        for worker in workers.idle[::-1] if self.backlog else ():
            share = max(1, len(self.backlog) // count)
            worker.jobs = self.backlog.take(min(worker.batch_size, share), worker.node, places)
            if not worker.jobs:
                continue
            workers.idle.remove(worker)
            tasks = [
                self._task(job, self._record.load_checkpoint(job.trial)) for job in worker.jobs
            ]
            self._send(workers, worker, tasks)
        for failed_on in self.backlog.held_back if workers.idle else ():
            workers.move_one_to(places(failed_on))

    def _send(
        self, workers: ActiveWorkers, worker: WorkerState, tasks: list[Task], *, last: bool = False
    ) -> None:
        specs = {job.configuration.id: job.configuration.spec for job in worker.jobs}
        new = {key: spec for key, spec in specs.items() if key not in worker.knows}
        worker.knows = set(specs)
        seconds = min(max(SLICE_SECONDS, len(workers) / _REPORTS_A_SECOND), LONGEST_SLICE)
        pace = (0.0, 0.0) if last else (seconds, self._limits.checkpoint_every)
        configurations = {job.configuration.id: job.configuration for job in worker.jobs}
        files = {key: trials.code_files(configurations[key]) for key in new}
        folder = Path.cwd() if any(map(trials.functions, configurations.values())) else None
        packing = None
        # Whoever listens for the trials needs each one as it is, and not packed.
        if isinstance(self._record, Writer) and not self._on_trial:
            packing = Packing.at_pace(self._record.invocation, max(1, len(workers)) / seconds)
        order = Order(tasks, new, *pace, self._limits.time_limit, files, packing, folder)
        order = order._replace(compiles="only" if worker.is_compiling else "never")
        workers.mark_busy(worker, worker.handle.work(order))

    @staticmethod
    def _task(job: Job, checkpoint: bytes | None = None) -> Task:
        return Task(job.trial, job.configuration.id, job.seed, checkpoint)

    def _hear(
        self, workers: ActiveWorkers, worker: WorkerState, future: "Future[Report]", last: bool
    ) -> None:
        if error := future.exception():
            if last:  # A scheduler's SIGTERM ends the workers too, and no trial is to blame.
                workers.end(worker)
                self.backlog.give_back(worker.jobs)
            else:
                self._lose(workers, worker, f"The worker died. {type(error).__name__}: {error}")
            return
        report = future.result()
        if isinstance(self._record, Writer):
            for key, files in report.read.items():
                self._record.note_read(key, files)
        self.problems_trained += report.problems
        self._spared += report.spared
        self.seconds_worked += report.seconds
        if report.problems:
            self._latest_pace = report.seconds / report.problems
        loose = {trial.id: trial for trial in report.trials}
        ended = len(report.trials) + sum(len(each.trials) for each in report.packed)
        for job in worker.jobs[:ended]:
            if trial := loose.get(job.trial):
                self._settle(workers, worker.node, job, trial, final=trial.id in report.overdue)
            else:
                self._succeed(workers, worker.node, job)
        self._packed += report.packed
        pace = ended * SLICE_SECONDS / max(report.seconds, 1e-3)
        worker.batch_size = min(1 + int(pace), _LARGEST_BATCH)

        rest = worker.jobs[ended:]
        worker.is_compiling = report.must_compile and not last
        if worker.is_compiling:
            self._keep(workers, worker, rest, self._record.load_checkpoint(rest[0].trial))
            return
        if report.reached is not None:
            job = rest[0]
            self._reach(job, report.reached)
            if report.checkpoint:
                self._record.save_checkpoint(job.trial, report.checkpoint)
                if report.reached > job.furthest:
                    job.failures, job.furthest = (), report.reached
            if not (last and report.checkpoint):
                self._keep(workers, worker, rest, last=last)
                return
        self.backlog.give_back(rest)
        workers.mark_idle(worker)

    def _keep(
        self,
        workers: ActiveWorkers,
        worker: WorkerState,
        jobs: list[Job],
        checkpoint: bytes | None = None,
        *,
        last: bool = False,
    ) -> None:
        """The worker goes on with the first job, and the others are for anyone."""
        self.backlog.give_back(jobs[1:])
        worker.jobs = jobs[:1]
        self._send(workers, worker, [self._task(jobs[0], checkpoint)], last=last)

    def _end_hung(self, workers: ActiveWorkers) -> None:
        # Which trial of a silent batch is stuck shows only once each runs alone.
        for worker in list(workers.busy):
            if len(worker.jobs) > 1 and time.monotonic() - worker.since > STALL_SECONDS:
                self._lose(workers, worker, "")
        if limit := self._limits.time_limit:
            latest = time.monotonic() - limit - HANG_SECONDS
            for worker in [worker for worker in workers.busy if worker.since < latest]:
                why = f"executor.time_limit of {limit:g} s passed, and the worker didn't answer."
                self._lose(workers, worker, f"TimeLimitError: {why}", final=True)

    def _lose(
        self, workers: ActiveWorkers, worker: WorkerState, error: str, *, final: bool = False
    ) -> None:
        # Idle workers may have gone with the same node, and would each cost a trial a retry.
        for one in [worker, *workers.idle]:
            workers.end(one)
        for job in worker.jobs:
            job.alone = True
        if len(worker.jobs) > 1:
            self.backlog.give_back(worker.jobs)
        else:
            job = worker.jobs[0]
            trial = Trial(*self._task(job)[:3], error=error, machines=[{"node": worker.node.name}])
            self._settle(workers, worker.node, job, trial, final=final)

    def _set_aside(self, workers: ActiveWorkers) -> None:
        suspects, self._suspects = self._suspects, {}
        for node, error in suspects.items():
            # One that has died needs no more, and the last one is better than none.
            if node in (nodes := workers.pool.nodes()) and len(nodes) > 1:
                for worker in workers.set_aside(node):
                    self.backlog.give_back(worker.jobs)
                self.bad_nodes.append(
                    f"The node {node} is set aside, as it fails trials that others finish: {error}"
                )

    def _settle(
        self, workers: ActiveWorkers, node: Node, job: Job, trial: Trial, *, final: bool
    ) -> None:
        if trial.error is None:
            self._succeed(workers, node, job)
        else:
            workers.reputations.failed(node)
            job.failures += (node,)
            job.errors[node] = last_line(trial.error)
            counting = [each for each in job.failures if each not in workers.reputations.aside]
            if not final and len(counting) <= self._limits.retries:
                self.backlog.give_back([job])
                return
            self.failed += 1
            self._reach(job, job.problems)
        self._finished.append(trial)

    def _succeed(self, workers: ActiveWorkers, node: Node, job: Job) -> None:
        self.done += 1
        for bad in workers.reputations.finished(node, job.errors):
            self._suspects[bad] = job.errors[bad]
        self._reach(job, job.problems)

    def _reach(self, job: Job, problems: int) -> None:
        self.problems_behind += problems - job.reached
        job.reached = problems
