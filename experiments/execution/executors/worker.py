"""The one place where a trial runs.

A worker is given a list of trials and a slice of time, and reports back after that slice: with many
short trials, or with how far a long one has come. So the main process, the driver, can always stop
it soon, and can give trials that it hasn't begun to another worker.
"""

import bisect
import contextlib
import functools
import io
import json
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

import xcs
from experiments import folds, trials
from tracking import Trial
from tracking.origin import machine
from tracking.records import Packed
from tracking.storage import batches
from xcs import user_code
from xcs.budgets import Budget
from xcs.environments.switching import switch_of
from xcs.installation.version import source_hash
from xcs.user_code import module_state, observing
from xcs.user_code.named_files import named_files
from xcs.watch import Recovery, Watch

# How long one call of `train` should take: the clock is read only between two.
_CHUNK_SECONDS = 0.1
_FIRST_CHUNK = 200
_MOST_REUSED_BYTES = 8 * 2**20
# A checkpoint is a line of JSON, and then the saved learner.
_VERSION = 3
# The checkpoint of a trial that must begin again. It never changes, as the trial gains nothing.
_FROM_THE_START = b"from the start"


class Clock(Protocol):
    """The two functions of the module `time` that a worker goes by."""

    def monotonic(self) -> float: ...

    def thread_time(self) -> float: ...


class Task(NamedTuple):
    trial: str
    configuration: str
    seed: int
    checkpoint: bytes | None = None


class Order(NamedTuple):
    tasks: Sequence[Task]
    # The specs of the tasks' configurations, less those that the previous order had.
    specs: Mapping[str, trials.Spec]
    seconds: float
    checkpoint_every: float
    time_limit: float | None = None
    # For the same configurations, the file of each piece of a user's code.
    files: Mapping[str, Mapping[user_code.Code, str]] = {}
    # With this, many trials may come back as a segment of the results folder.
    packing: batches.Packing | None = None
    # The driver's working folder, where a user's code looks for the files that it opens.
    folder: Path | None = None
    # A worker that is silent for long counts as stalled, so a schedule orders compiling by itself.
    compiles: Literal["as needed", "never", "only"] = "as needed"


class Report(NamedTuple):
    # The outcomes of the order's first tasks, less those that are `packed`.
    trials: list[Trial]
    # Those of them that ran out of time, which trying again won't mend.
    overdue: set[str]
    # How many problems the next task has behind it, if the worker holds it half done.
    reached: int | None
    checkpoint: bytes | None
    seconds: float
    problems: int
    packed: Sequence[Packed] = ()
    # The next task needs code to be compiled.
    must_compile: bool = False
    # The files that a user's code has read, by configuration.
    read: Mapping[str, observing.Files] = {}
    # What the finished trials left of their budgets, since they stop once they are solved.
    spared: int = 0


class _Recipe:
    """A configuration as a worker holds it, for seed after seed."""

    def __init__(self, spec: trials.Spec, files: Mapping[user_code.Code, str] = {}) -> None:
        user_code.trust(spec)  # the executor sends only what its user has allowed
        self.spec, self.files = spec, files
        self.goal = trials.goal(spec)
        self.chunk = _FIRST_CHUNK

    @functools.cached_property
    def budget(self) -> Budget:
        return trials.budget(self.spec)

    @functools.cached_property
    def marks(self) -> Sequence[int]:
        """A learner records its curves by problems, which would give each seed other steps."""
        return self.budget.marks if self.budget.unit == "steps" else []

    @functools.cached_property
    def _parts(self) -> tuple[xcs.Environment, xcs.Parameters]:
        return trials.environment(self.spec), trials.parameters(self.spec)

    def learner(self, seed: int) -> "xcs.Learner":
        return xcs.Learner(*self._parts, seed=seed)

    def watch(self, learner: "xcs.Learner") -> Watch | None:
        first = trials.goal(self.spec, "first_goal")
        if self.goal and first and (switch := switch_of(self._parts[0])):
            return Recovery(learner, first, self.goal, switch)
        return self.goal and Watch(learner, self.goal, self.budget.unit)


class _Run:
    """A trial under way."""

    def __init__(self, task: Task, recipe: _Recipe, last: "_Run | None", clock: Clock) -> None:
        self._clock = clock
        self.task = task._replace(checkpoint=None)
        self.recipe = recipe
        start = _restore(task) or (self._new_learner(last), 0.0, None, (), [])
        self.learner: xcs.Learner
        self.rows: list[dict[str, float]]
        self.learner, self.cpu_seconds, watched, earlier, self.rows = start
        self.machines = (*(each for each in earlier if each != machine()), machine())
        self.watch = recipe.watch(self.learner)
        if self.watch and watched:
            self.watch.restore(watched)
        # The clock starts only now, so that compiling a user's operators doesn't count as training.
        self.began = self.saved = self._clock.monotonic()

    def _new_learner(self, last: "_Run | None") -> "xcs.Learner":
        """Making one costs more than a short trial does, so the last trial's is used again."""
        if last is None or last.recipe is not self.recipe:
            return self.recipe.learner(self.task.seed)
        last.learner.restart(self.task.seed)
        return last.learner

    @property
    def spent(self) -> int:
        return min(self.recipe.budget.spent_by(self.learner), self.recipe.budget.size)

    @property
    def left(self) -> int:
        if self.watch and self.watch.solved_at and self.recipe.spec.get("stops"):
            return 0
        return self.recipe.budget.size - self.spent

    def advance(self) -> int:
        before, marks = self.spent, self.recipe.marks
        end = marks[bisect.bisect(marks, before)] if marks else self.recipe.budget.size
        more = Budget(min(self.recipe.chunk, end - before), self.recipe.budget.unit)
        wall, cpu = self._clock.monotonic(), self._clock.thread_time()
        if self.watch and not self.watch.solved_at:
            self.watch.train(more.size)
        else:
            self.learner.train(**more.as_dict())
        if marks and (self.spent >= end or not self.left):
            self.rows.append(self.learner.summary())
        problems = self.spent - before
        self.cpu_seconds += self._clock.thread_time() - cpu
        fitting = problems * _CHUNK_SECONDS / max(self._clock.monotonic() - wall, 1e-6)
        self.recipe.chunk = max(1, min(int(fitting), 4 * max(problems, self.recipe.chunk // 4)))
        return problems

    def checkpoint(self) -> bytes:
        saved = io.BytesIO()
        self.learner.save(saved)
        self.saved = self._clock.monotonic()
        watched = self.watch and self.watch.state()
        header = json.dumps(
            [_stamp(self.task), self.cpu_seconds, watched, self.machines, self.rows]
        )
        return header.encode() + b"\n" + saved.getvalue()

    def outcome(self) -> Trial:
        learner = self.learner
        learner.close()
        evaluation = learner.evaluate()
        results: dict[str, Any] = learner.summary() | evaluation
        results |= folds.confusion_result(learner)
        results |= folds.resampled_result(learner, self.recipe.spec.get("resamples", 0))
        if self.watch:  # None says that the trial ended unsolved.
            horizons = trials.horizons(self.recipe.spec)
            for name, moment in zip(horizons, self.watch.times(evaluation), strict=True):
                results[name] = moment and min(moment, horizons[name])
        results |= {"cpu_seconds": self.cpu_seconds, "digest": learner.digest()}
        curves = _as_columns(self.rows) if self.rows else learner.curves()
        return Trial(*self.task[:3], results, curves, learner.rules(), machines=self.machines)


def _as_columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}


def _stamp(task: Task) -> str:
    """Ties a checkpoint to its trial and to this version of the code. No other may resume it."""
    return trials.fingerprint([_VERSION, task.trial, source_hash()])


def _restore(task: Task) -> tuple[Any, ...] | None:
    """The learner, its CPU seconds, the state of its watch, and its machines and rows so far."""
    if task.checkpoint:
        header, _, saved = task.checkpoint.partition(b"\n")
        # One that can't be read costs only time: the trial gives the same result from its start.
        with contextlib.suppress(Exception):
            stamp, *so_far = json.loads(header)
            if stamp == _stamp(task):
                return xcs.Learner.load(io.BytesIO(saved)), *so_far
    return None


class TimeLimitError(TimeoutError):
    """A trial took longer than it may."""


class Worker:
    """Carries out orders, one at a time."""

    def __init__(self, is_timed: bool = False, clock: Clock = time) -> None:
        self._clock = clock
        # Under a time limit, compiling a mechanism during an order would look like a hang.
        if is_timed:
            xcs.compile()
        self._recipes: dict[str, _Recipe] = {}
        self._run: _Run | None = None
        # The run that finished last, unless its learner is too large to be worth keeping.
        self._last: _Run | None = None
        self._problems = 0
        self._observer = observing.Observer()

    def work(self, order: Order) -> Report:
        if order.folder and order.folder.is_dir():
            with contextlib.chdir(order.folder):
                return self._work(order)
        return self._work(order)

    def _work(self, order: Order) -> Report:
        from xcs.state import compilation  # The driver imports this file, but not the kernel.

        began, loading = self._clock.monotonic(), compilation.seconds_spent()
        new = {key: _Recipe(spec, order.files.get(key, {})) for key, spec in order.specs.items()}
        known = self._recipes | new
        read: dict[str, observing.Files] = {}
        self._recipes = {task.configuration: known[task.configuration] for task in order.tasks}
        self._problems = 0
        finished: list[Trial] = []
        overdue = set()
        checkpoint, must_compile, spared = None, False, 0
        for task in order.tasks:
            if finished and self._clock.monotonic() - began > order.seconds:
                break
            try:
                with self._observed(task, read):
                    with compilation.allowed(order.compiles != "never"):
                        run = self._begun(task)
                    if order.compiles == "only":
                        self._run = None
                        run.learner.close()
                        break
                    self._train(run, order, began + order.seconds)
                    if run.left:
                        if self._clock.monotonic() - run.saved >= order.checkpoint_every:
                            checkpoint = self._checkpoint(run)
                        break
                    finished.append(run.outcome())
                    spared += run.recipe.budget.size - run.spent
                self._last = run if run.learner.nbytes <= _MOST_REUSED_BYTES else None
            except compilation.NotCompiled:
                must_compile = True
                break
            except (Exception, SystemExit) as error:  # a user's code may call sys.exit
                finished.append(
                    Trial(*task[:3], error=traceback.format_exc(), machines=[machine()])
                )
                if self._run:
                    self._run.learner.close()
                if isinstance(error, TimeLimitError):
                    overdue.add(task.trial)
            self._run = None
        reached = self._run.spent if self._run else None
        packed, loose = batches.pack(finished, order.packing)
        # The schedule goes by the pace, which compiling would spoil.
        seconds = max(self._clock.monotonic() - began - (compilation.seconds_spent() - loading), 0)
        further = packed, must_compile, read, spared
        return Report(loose, overdue, reached, checkpoint, seconds, self._problems, *further)

    def cut_short(self) -> Trial:
        """The trial that is half done, as it stands."""
        assert self._run is not None
        run, self._run = self._run, None
        return run.outcome()

    @contextlib.contextmanager
    def _observed(self, task: Task, read: dict[str, observing.Files]) -> Iterator[None]:
        """Adds the files that a user's code reads in this trial to `read`."""
        codes = self._recipes[task.configuration].files.items()
        if self._run is None or self._run.task.trial != task.trial:
            self._observer = observing.Observer(one for code in codes for one in named_files(*code))
        for code, file in codes:
            code.trust(file)
        try:
            with self._observer:
                yield
        finally:
            if files := self._observer.files:
                read[task.configuration] = files.union(read.get(task.configuration, ()))

    def _checkpoint(self, run: _Run) -> bytes:
        """A saved learner lacks what a user's code keeps in its modules."""
        saved = run.checkpoint()
        return _FROM_THE_START if module_state.has_state(self._observer) else saved

    def _begun(self, task: Task) -> _Run:
        if self._run is None or self._run.task.trial != task.trial:
            last, self._last = self._last, None
            self._run = _Run(task, self._recipes[task.configuration], last, self._clock)
        return self._run

    def _train(self, run: _Run, order: Order, until: float) -> None:
        # A trial that has just begun may well be short: it isn't worth a round trip to the driver.
        until = max(until, run.began + order.seconds / 2)
        while run.left:
            self._problems += run.advance()
            now = self._clock.monotonic()
            if run.left and order.time_limit and now - run.began > order.time_limit:
                raise TimeLimitError(
                    f"executor.time_limit of {order.time_limit:g} s passed "
                    f"after {run.spent:,} {run.recipe.budget.unit}"
                )
            if now > until:
                break
