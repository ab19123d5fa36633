"""How far a run has come: a bar on a terminal, and plain lines in a log."""

import sys
import time
from collections.abc import Sequence

from tqdm import tqdm

from experiments import trials
from experiments.execution.executors.backlog import Job
from experiments.execution.executors.schedule import Schedule
from experiments.settings import OWN
from experiments.text import counted

_FIRST_LINE_SECONDS = 5.0
_MOST_LINE_SECONDS = 60.0
_MOST_REPORTED = 10


class Progress:
    """It counts problems, not trials, so it also moves within one long trial."""

    def __init__(self, schedule: Schedule, *, visible: bool) -> None:
        self._schedule = schedule
        self._visible = visible
        self._began = time.monotonic()
        self._reported: set[str] = set()
        self._bad_nodes_named = 0
        self._next_line = _FIRST_LINE_SECONDS
        self._bar = tqdm(
            total=schedule.backlog.problems,
            bar_format="{percentage:3.0f}% |{bar}| {desc}",
            disable=not (visible and (sys.stderr.isatty() or _in_notebook())),
            dynamic_ncols=True,
            leave=False,
            miniters=0,
        )

    @staticmethod
    def say(message: str) -> None:
        """Print a line, above the bar if there is one."""
        tqdm.write(message, file=sys.stderr)

    def update(self, workers: int, stalled: Sequence[tuple[Job, float]] = ()) -> None:
        for line in self._schedule.bad_nodes[self._bad_nodes_named :]:
            self._bad_nodes_named += 1
            self.say(line)
        for job, seconds in stalled:
            if job.trial not in self._reported and len(self._reported) < _MOST_REPORTED:
                self._reported.add(job.trial)
                self.say(_stall(job, seconds))
        elapsed = time.monotonic() - self._began
        if not self._bar.disable:
            self._bar.set_description_str(self._line(workers, stalled), refresh=False)
            self._bar.update(self._schedule.problems_behind - self._bar.n)
        elif self._visible and elapsed > self._next_line:
            self._next_line = elapsed + min(elapsed / 2 + _FIRST_LINE_SECONDS, _MOST_LINE_SECONDS)
            share = self._schedule.problems_behind / self._schedule.backlog.problems
            self.say(f"{share:4.0%}  {self._line(workers, stalled)}")

    def close(self) -> None:
        self._bar.close()

    def _line(self, workers: int, stalled: Sequence[tuple[Job, float]]) -> str:
        schedule = self._schedule
        parts = [f"{schedule.done:,} of {counted(schedule.backlog.size, 'trial')} done"]
        if schedule.failed:
            parts.append(f"{schedule.failed:,} failed")
        parts.append(counted(workers, "worker") if workers else "waiting for a worker to start")
        if stalled:
            job, seconds = max(stalled, key=lambda one: one[1])
            more = f", and {len(stalled) - 1:,} more" if len(stalled) > 1 else ""
            parts.append(f"trial {job.trial} has stalled for {duration(seconds)}{more}")
        elif workers and schedule.problems_trained:
            seconds = schedule.seconds_ahead / max(1, min(workers, schedule.left))
            may_stop = schedule.backlog.sure_problems < schedule.backlog.problems
            bound = "at most " if may_stop and not schedule.done else ""
            parts.append(f"{bound}{duration(seconds)} left")
        return ", ".join(parts)


def _stall(job: Job, seconds: float) -> str:
    settings = job.configuration.settings
    keys = ["env", "algorithm", *trials.functions(job.configuration)]
    keys += [key for key in settings if key.startswith(OWN)]
    words = " ".join(f"{key}={settings[key]}" for key in keys if key in settings)
    return (
        f"Trial {job.trial} ({words}, seed {job.seed}) has stalled: it has been silent for "
        f"{duration(seconds)}. If its code has an endless loop, interrupt the run. "
        "executor.time_limit=SECONDS makes such a trial fail instead."
    )


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
