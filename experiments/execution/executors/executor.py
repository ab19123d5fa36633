"""Chooses the pool, shows progress, and stops tidily when asked to."""

import contextlib
import time
from collections.abc import Callable
from typing import Self

from experiments.execution.executors import interrupts
from experiments.execution.executors.active_workers import ActiveWorkers
from experiments.execution.executors.backlog import Backlog
from experiments.execution.executors.pool import InlinePool, Pool
from experiments.execution.executors.progress import Progress
from experiments.execution.executors.schedule import STALL_SECONDS, Outcome, Schedule, Unrecorded
from experiments.settings import ExecutorSettings
from experiments.trials import Plan
from tracking import Trial, Writer
from xcs import user_code
from xcs.installation.cores import usable_cores

# What starting and stopping a local Ray costs, with its actors.
RAY_SECONDS = 5.0
# `executor=auto` times this much work before it judges whether Ray would be faster.
_SAMPLE_SECONDS = 0.4
# Until then it goes by the least that a trial and a problem cost on a fast machine. So a sweep that
# is plainly large starts Ray at once, and any compilation overlaps with that.
_LEAST_FOR_A_TRIAL, _LEAST_FOR_A_PROBLEM = 3e-4, 3e-7
_STOP_SECONDS = 4.0


class Executor:
    """Runs plans. Ray starts when it is first needed, and stays until the executor is closed."""

    def __init__(self, settings: ExecutorSettings | None = None, pool: Pool | None = None) -> None:
        self.settings = settings or ExecutorSettings()
        self._is_timed = bool(self.settings.time_limit)
        self._workers = ActiveWorkers(pool or InlinePool(is_timed=self._is_timed))
        self._ray = contextlib.ExitStack()
        self._most_workers = self.settings.workers or usable_cores()
        # The time that Ray would have saved on earlier plans, each too short to start it for.
        self._forgone = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._ray:
            self._workers.end_all()

    @property
    def on_ray(self) -> bool:
        return not isinstance(self._workers.pool, InlinePool)

    @property
    def _needs_ray(self) -> bool:
        kind = self.settings.kind
        return kind == "ray" or (kind == "auto" and bool(self.settings.address))

    def capacity(self) -> int:
        """How many trials it would run at once now."""
        if self._needs_ray and not self.on_ray:
            self._start_ray()
        return self._workers.pool.capacity()

    def run(
        self,
        plan: Plan,
        writer: Writer | None = None,
        on_trial: Callable[[Trial], None] | None = None,
        progress: bool = True,
    ) -> Outcome:
        """Run the trials that the writer doesn't hold. Each goes to it, and then to `on_trial`."""
        for configuration, _ in plan:
            for code in user_code.within(configuration.spec):
                code.require_trust(f"configuration {configuration.id}")
                self._isolate()
        record = writer or Unrecorded()
        backlog = Backlog(plan, record.is_done)
        schedule = Schedule(backlog, record, self.settings, on_trial)
        shown = Progress(schedule, visible=progress and bool(backlog))
        try:
            while schedule.left:
                if self._wants_ray(schedule):
                    self._wind_down(schedule, STALL_SECONDS)
                    schedule.recall(self._workers)
                    self._start_ray()
                self._work(schedule, shown)
        except BaseException:
            # Or the workers' late answers would be taken for those of the next plan.
            self._workers.end_all()
            raise
        finally:
            shown.close()
        self._forgone += self._saving(schedule.seconds_worked, backlog.size)
        return Outcome(schedule.done, schedule.failed, backlog.skipped)

    def _isolate(self) -> None:
        """A crash in a user's code is to fail its trial, and not to end this process."""
        if self.settings.kind == "auto" and type(self._workers.pool) is InlinePool:
            from experiments.execution.executors.process_pool import ProcessPool

            self._workers.end_all()
            self._workers = ActiveWorkers(ProcessPool(is_timed=self._is_timed))

    def _work(self, schedule: Schedule, shown: Progress) -> None:
        with interrupts.noted(is_postponed=True) as interrupted:
            while schedule.left and not interrupted and not self._wants_ray(schedule):
                schedule.step(self._workers)
                shown.update(len(self._workers), schedule.stalled(self._workers))
            if interrupted:
                self._wind_down(schedule, _STOP_SECONDS)
                raise KeyboardInterrupt

    def _wind_down(self, schedule: Schedule, seconds: float | None) -> None:
        began = time.monotonic()
        # A worker that is compiling has nothing to hand back.
        while any(not worker.is_compiling for worker in self._workers.busy) and (
            seconds is None or time.monotonic() - began < seconds
        ):
            schedule.step(self._workers, winding_down=True)

    def _wants_ray(self, schedule: Schedule) -> bool:
        if self.on_ray or self.settings.kind == "inline":
            return False
        if self._needs_ray:
            return True
        if schedule.seconds_worked > _SAMPLE_SECONDS:
            ahead = schedule.seconds_ahead
        else:
            ahead = schedule.left * _LEAST_FOR_A_TRIAL
            ahead += schedule.backlog.sure_problems * _LEAST_FOR_A_PROBLEM
        return (
            schedule.left > 1 and self._forgone + self._saving(ahead, schedule.left) > RAY_SECONDS
        )

    def _saving(self, seconds: float, trials: int) -> float:
        return seconds * (1 - 1 / max(1, min(self._most_workers, trials)))

    def _start_ray(self) -> None:
        from experiments.execution.executors import ray_start

        address = self.settings.address
        Progress.say(f"Joining Ray at {address}." if address else "Starting Ray.")
        started = ray_start.joined(address) if address else ray_start.local(self._most_workers)
        self._ray.enter_context(started)

        from experiments.execution.executors.ray_pool import RayPool

        self._workers.end_all()
        most = self.settings.workers if address else self._most_workers
        pool = RayPool(most, is_local=not address, say=Progress.say, is_timed=self._is_timed)
        self._workers = ActiveWorkers(pool)
