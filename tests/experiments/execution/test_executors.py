import itertools
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import tracking
import xcs
from experiments import trials
from experiments.execution.executors import (
    Executor,
    ExecutorSettings,
    executor,
    ray_start,
    schedule,
    worker,
)
from experiments.execution.executors.active_workers import ActiveWorkers
from experiments.execution.executors.backlog import Backlog
from experiments.execution.executors.pool import InlinePool, in_thread
from tests.support import sweeps
from tests.support.sweeps import digests, hooked, plain_digests, sweep
from xcs.installation import cores

SHORT = sweep("problems=300 seeds=3").plan
# The time limit is looked at only between two problems.
NEVER_LATE = sweep("problems=1 seeds=3").plan
OTHER = sweep("problems=300 seeds=[5] algorithm.beta=0.1").plan


def run(plan, path=None, **settings):
    found = []
    with Executor(ExecutorSettings(**{"kind": "inline"} | settings)) as running:
        if path is None:
            return running.run(plan, on_trial=found.append), found
        with tracking.Writer(path, {}) as writer:
            writer.plan(plan)
            return running.run(plan, writer, found.append), found


def digests_of(found):
    by_id = {trial.id: trial.results["digest"] for trial in found}
    assert len(by_id) == len(found), "a trial was doubled"
    return by_id


def order(configuration, seed, seconds=0, **more):
    """In no time, a worker takes one stride of a trial, and hands it back with a checkpoint."""
    task = worker.Task(trials.trial_id(configuration.id, seed), configuration.id, seed)
    return worker.Order([task], {configuration.id: configuration.spec}, seconds, 0, **more)


def before_training(monkeypatch, action):
    train = xcs.Learner.train

    def watched(learner, problems):
        action(learner)
        return train(learner, problems)

    monkeypatch.setattr(xcs.Learner, "train", watched)


class ScriptedPool(InlinePool):
    """Its worker answers each order with the next of these reports."""

    def __init__(self, reports):
        super().__init__()
        self.reports, self.orders = iter(reports), []

    def start(self, on=()):
        return SimpleNamespace(ready=in_thread(lambda: True), work=self.work, end=lambda: None)

    def work(self, order):
        self.orders.append(order)
        return in_thread(lambda: next(self.reports))


@pytest.fixture
def short_slices(monkeypatch):
    """Makes a trial of some thousand problems a long one."""
    monkeypatch.setattr(schedule, "SLICE_SECONDS", 1e-6)


@pytest.fixture
def whole_batches(monkeypatch):
    """A worker gets one trial and then all the others, however slow the machine is."""
    for name in ("SLICE_SECONDS", "LONGEST_SLICE", "STALL_SECONDS"):
        monkeypatch.setattr(schedule, name, 1e9)


def test_only_what_is_missing_runs(tmp_path):
    assert run(SHORT, tmp_path)[0] == (3, 0, 0)
    assert run(SHORT, tmp_path)[0] == (0, 0, 3)
    more = sweep("problems=300 seeds=4 algorithm.beta=0.2,0.1").plan
    assert run(more, tmp_path)[0] == (5, 0, 3)
    assert digests(tmp_path) == plain_digests(more)


def test_a_trial_that_raises_is_tried_again_and_then_recorded(tmp_path):
    log = tmp_path / "log"
    plan = hooked(OTHER, sweeps.raise_at_first, log, 3) + SHORT
    outcome, found = run(plan, tmp_path / "out")
    (failed,) = [trial for trial in found if trial.error]
    assert (outcome, log.read_text()) == ((3, 1, 0), "...")
    assert "Traceback" in failed.error and "ZeroDivisionError: on purpose" in failed.error
    assert run(plan, tmp_path / "out")[0] == (1, 0, 3)


def test_a_passing_fault_leaves_no_trace(tmp_path):
    _, found = run(hooked(OTHER, sweeps.raise_at_first, tmp_path / "log", 2))
    assert digests_of(found) == plain_digests(OTHER)


def test_a_trial_past_its_time_limit_fails_once(monkeypatch):
    monkeypatch.setattr(schedule, "HANG_SECONDS", 1e9)
    outcome, found = run([*sweep("problems=1e12").plan, *NEVER_LATE], time_limit=0.3)
    assert outcome == (3, 1, 0)
    assert "Traceback" in found[0].error and "time_limit of 0.3 s" in found[0].error


def test_ctrl_c_checkpoints_a_long_trial_and_it_goes_on_bit_for_bit(
    tmp_path, short_slices, monkeypatch
):
    plan = sweep("algorithm=xcsm env=woods101 problems=20000").plan
    reached = []

    def watch(learner):
        reached.append(learner.problems)
        if len(reached) == 1:
            os.kill(os.getpid(), signal.SIGINT)

    before_training(monkeypatch, watch)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run(plan, tmp_path)
    signal.signal(signal.SIGINT, previous)
    assert not digests(tmp_path)

    _, (resumed,) = run(plan, tmp_path)
    assert reached == sorted(set(reached)), "it began again"
    whole = trials.learner(plan[0][0].spec, 0).train(20_000)
    assert resumed.results["digest"] == whole.digest()
    np.testing.assert_equal(dict(resumed.curves), whole.curves())


@pytest.mark.parametrize("fault", [None, "cut short", "other seed", "other sources"])
def test_a_trial_goes_on_only_from_a_sound_checkpoint_of_its_own(tmp_path, monkeypatch, fault):
    configuration, (seed,) = OTHER[0]
    costly = SimpleNamespace(
        monotonic=time.monotonic, thread_time=itertools.count(0, 1000).__next__
    )
    with monkeypatch.context() as patch:
        if fault == "other sources":
            patch.setattr(worker, "source_hash", lambda: "older")
        begun = order(configuration, 0 if fault == "other seed" else seed)
        checkpoint = worker.Worker(clock=costly).work(begun).checkpoint
    with tracking.Writer(tmp_path, {}) as writer:
        content = checkpoint[:100] if fault == "cut short" else checkpoint
        writer.save_checkpoint(trials.trial_id(configuration.id, seed), content)
    _, found = run(OTHER, tmp_path)
    assert digests_of(found) == plain_digests(OTHER)
    assert (found[0].results["cpu_seconds"] >= 1000) == (fault is None)


def test_retries_end_even_if_each_one_reaches_a_checkpoint(no_hang):
    failure = tracking.Trial(trials.trial_id(OTHER[0][0].id, 5), OTHER[0][0].id, 5, error="Error")
    saved = worker.Report([], set(), 100, b"checkpoint", 1, 100)
    pool = ScriptedPool(itertools.cycle([saved, worker.Report([failure], set(), None, None, 1, 0)]))
    with Executor(ExecutorSettings(kind="inline"), pool) as running:
        assert running.run(OTHER) == (0, 1, 0)
    assert len(pool.orders) == 6


def test_making_the_learner_is_no_part_of_the_time_limit(monkeypatch):
    made, make = [], xcs.Learner.__init__

    def slowly(learner, *arguments, **options):
        made.append(make(learner, *arguments, **options))

    monkeypatch.setattr(xcs.Learner, "__init__", slowly)
    clock = SimpleNamespace(monotonic=lambda: 1000 * len(made), thread_time=time.thread_time)
    (trial,) = worker.Worker(clock=clock).work(order(OTHER[0][0], 5, 1, time_limit=100)).trials
    assert made and trial.error is None


@pytest.mark.parametrize("limit", [None, 100])
def test_under_a_time_limit_a_worker_compiles_everything_before_it_begins(monkeypatch, limit):
    spy = mock.Mock(wraps=worker.xcs.compile)
    monkeypatch.setattr(worker.xcs, "compile", spy)
    assert run(OTHER, time_limit=limit)[0] == (1, 0, 0)
    assert spy.mock_calls == ([mock.call()] if limit else [])


def test_the_time_left_goes_by_the_latest_pace_until_a_trial_is_done():
    plan = sweep("problems=1000 seeds=2").plan
    done = tracking.Trial(trials.trial_id(plan[0][0].id, 0), plan[0][0].id, 0)
    reports, expected = zip(
        (worker.Report([], set(), 100, None, 10, 100), 1900 * 0.1),
        (worker.Report([], set(), 600, None, 5, 500), 1400 * 0.01),
        (worker.Report([done], set(), None, None, 4, 400), 19),
        strict=True,
    )
    backlog, workers = Backlog(plan, lambda trial: False), ActiveWorkers(ScriptedPool(reports))
    ahead = schedule.Schedule(backlog, schedule.Unrecorded(), ExecutorSettings(), None)
    for seconds in expected:
        before = ahead.problems_trained
        while ahead.problems_trained == before:
            ahead.step(workers)
        assert ahead.seconds_ahead == pytest.approx(seconds)


def test_the_time_left_allows_for_trials_that_stop_once_they_are_solved(monkeypatch):
    monkeypatch.setattr(schedule, "_LARGEST_BATCH", 1)
    plan = sweep("env=mux6 problems=1e9 seeds=3 solved.stop=true").plan
    workers = ActiveWorkers(InlinePool())
    backlog = Backlog(plan, lambda trial: False)
    ahead = schedule.Schedule(backlog, schedule.Unrecorded(), ExecutorSettings(), None)
    while not ahead.done:
        ahead.step(workers)
    assert ahead.seconds_ahead == pytest.approx(2 * ahead.seconds_worked)


@pytest.fixture
def ray(monkeypatch):
    """The library, which starts nothing and leaves the other tests' Ray alone."""
    import ray

    for name in ("init", "shutdown", "is_initialized"):
        monkeypatch.setattr(ray, name, mock.Mock(return_value=False))
    for name in ("compiling", "_with_its_own_token"):
        monkeypatch.setattr(ray_start, name, mock.MagicMock())
    return ray


def test_local_workers_find_a_cache_that_was_named_by_a_relative_path(ray, tmp_path, monkeypatch):
    inherited = {}
    ray.init.side_effect = lambda *_, **__: inherited.update(os.environ)
    monkeypatch.setenv("XCSLAB_CACHE_DIR", "kernels")
    monkeypatch.chdir(tmp_path)
    with ray_start.local(1):
        assert inherited["XCSLAB_CACHE_DIR"] == str(tmp_path / "kernels")


@pytest.mark.parametrize(
    "name",
    ["ray_constants.ENABLE_RAY_CLUSTER", "node.Node.start_api_server", "worker.print_to_stdstream"],
)
def test_a_ray_that_lacks_a_part_that_we_replace_is_not_started(ray, monkeypatch, name):
    monkeypatch.delattr(f"ray._private.{name}")
    with pytest.raises(AttributeError, match=name.split(".")[-1]), ray_start.local(1):
        pass
    ray.init.assert_not_called()


def test_auto_does_not_start_ray_for_little_work():
    with Executor() as auto:
        assert auto.run(SHORT) == (3, 0, 0)
        assert not auto.on_ray


@pytest.mark.parametrize(
    ("overrides", "at_once"),
    [
        ("problems=100 seeds=100000", True),
        ("problems=1e8 seeds=2", True),
        ("problems=1e8 seeds=2 solved.stop=true", False),
        ("problems=1e4 seeds=100", False),
    ],
)
def test_auto_starts_ray_before_any_trial_if_the_sweep_is_plainly_large(
    monkeypatch, overrides, at_once
):
    monkeypatch.setattr(ray_start, "local", mock.Mock(side_effect=LookupError("Ray")))
    monkeypatch.setattr(InlinePool, "start", mock.Mock(side_effect=LookupError("inline")))
    with pytest.raises(LookupError, match="Ray" if at_once else "inline"):
        run(sweep(overrides).plan, kind="auto", workers=2)


def test_auto_moves_to_ray_in_the_middle_of_a_trial(local_ray, short_slices, monkeypatch):
    before_training(monkeypatch, lambda _: monkeypatch.setattr(executor, "RAY_SECONDS", 0))
    plan = sweep("env=woods101,mux6 algorithm=xcs,xcsmh problems=2000 seeds=3").plan
    found = []
    with Executor(ExecutorSettings(workers=2)) as auto:
        auto.run(plan, on_trial=found.append)
        assert auto.on_ray
        assert digests_of(found) == plain_digests(plan)

        # The same actors then take a further plan, in batches.
        monkeypatch.undo()
        many, found = sweep("problems=100 algorithm.beta=0.1,0.2,0.3 seeds=40").plan, []
        auto.run(many, on_trial=found.append)
        assert digests_of(found) == plain_digests(many)


@pytest.mark.parametrize("kind", ["inline", "ray"])
def test_workers_store_short_trials_themselves(request, tmp_path, whole_batches, kind):
    if kind == "ray":
        request.getfixturevalue("local_ray")
    good = sweep("env=mux6,woods1 problems=20 seeds=80").plan
    plan = [good[0], *hooked(sweep("problems=20 algorithm.beta=0.1").plan, int, "bad"), good[1]]
    settings = ExecutorSettings(kind=kind, workers=1)
    with Executor(settings) as running, tracking.Writer(tmp_path, {}) as writer:
        writer.plan(plan)
        with mock.patch.object(writer, "add", wraps=writer.add) as journal:
            assert running.run(plan, writer) == (160, 1, 0)
        assert journal.call_count == 2  # the first trial, and the one that failed
        assert running.run(good, writer) == (0, 0, 160)
    folder = tracking.Folder(tmp_path)
    assert folder.total() == (160, 1, 0)
    assert {trial.invocation for trial in folder.trials()} == {1}
    assert digests(tmp_path).items() > plain_digests(good).items()


def test_a_trial_that_kills_its_actor_takes_no_other_with_it(local_ray, whole_batches, tmp_path):
    log = tmp_path / "log"
    innocent = sweep("problems=300 seeds=5").plan
    later = sweep("problems=200 seeds=5").plan
    plan = [*innocent, *hooked(OTHER, sweeps.crash, log), *later]
    outcome, found = run(plan, kind="ray", workers=1, retries=0)
    (failed,) = [trial for trial in found if trial.error]
    # Once in a batch, where it can't be told from the others, and once alone.
    assert (outcome, failed.seed, log.read_text()) == ((10, 1, 0), 5, "..")
    assert "The worker died" in failed.error
    found.remove(failed)
    assert digests_of(found) == plain_digests([*innocent, *later])


def test_an_actor_that_hangs_is_replaced(local_ray, monkeypatch):
    monkeypatch.setattr(schedule, "HANG_SECONDS", 1)
    found = []

    def note(trial):
        found.append(trial)
        monkeypatch.setattr(schedule, "HANG_SECONDS", 1e9)

    with Executor(ExecutorSettings(kind="ray", workers=1, time_limit=0.1)) as running:
        plan = [*hooked(OTHER, time.sleep, 3600), *NEVER_LATE]
        assert running.run(plan, on_trial=note) == (3, 1, 0)
    assert "didn't answer" in found[0].error


@pytest.mark.parametrize(
    ("mask", "variables"),
    [
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", {"SLURM_CPUS_PER_TASK": "64"}),
        ("pass", {"SLURM_CPUS_PER_TASK": "1", "SLURM_CPUS_ON_NODE": "64"}),
        ("pass", {"SLURM_CPUS_PER_TASK": "", "SLURM_CPUS_ON_NODE": "1"}),
    ],
)
def test_the_usable_cores_are_the_fewest_that_anything_allows(mask, variables):
    script = f"import os, {cores.__name__} as cores; {mask}; print(cores.usable_cores())"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | variables)
        == b"1\n"
    )
