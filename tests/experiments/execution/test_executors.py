import contextlib
import os
import signal
import sys
import time
from concurrent.futures import Future
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import tracking
from experiments import trials
from experiments.execution.executors import (
    Executor,
    ExecutorSettings,
    executor,
    ray_start,
    schedule,
    worker,
)
from experiments.execution.executors.backlog import Backlog
from experiments.execution.executors.cores import usable_cores
from experiments.execution.executors.crew import Member
from experiments.execution.executors.nodes import HERE
from tests.support import sweeps
from tests.support.sweeps import digests, hooked, plain_digests, sweep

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


@pytest.fixture
def short_slices(monkeypatch):
    """Makes a trial of some thousand problems a long one."""
    monkeypatch.setattr(schedule, "SLICE_SECONDS", 1e-6)


@pytest.fixture
def whole_batches(monkeypatch):
    """A worker gets one trial and then all the others, however slow the machine is."""
    for name in ("SLICE_SECONDS", "_LONGEST_SLICE", "STALL_SECONDS"):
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
    plan = sweep("algorithm=xcsm env=woods101 problems=3000").plan
    reached = []
    advance = worker._Run.advance

    def watched(self):
        reached.append(self.learner.problems)
        if len(reached) == 1:
            os.kill(os.getpid(), signal.SIGINT)
        return advance(self)

    monkeypatch.setattr(worker._Run, "advance", watched)
    monkeypatch.setattr(worker, "_CHUNK_SECONDS", 0.002)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run(plan, tmp_path)
    signal.signal(signal.SIGINT, previous)
    assert not digests(tmp_path)

    _, (resumed,) = run(plan, tmp_path)
    assert reached == sorted(set(reached)), "it began again"
    whole = trials.learner(plan[0][0].spec, 0).train(3000)
    assert resumed.results["digest"] == whole.digest()
    np.testing.assert_equal(dict(resumed.curves), whole.curves())


def test_an_unreadable_checkpoint_costs_only_time(tmp_path):
    task = worker.Task(trials.trial_id(OTHER[0][0].id, 5), OTHER[0][0].id, 5)
    whole = worker._Run(task, worker._Recipe(OTHER[0][0].spec)).checkpoint()
    with tracking.Writer(tmp_path, {}) as writer:
        writer.save_checkpoint(task.trial, whole[:100])
    assert digests_of(run(OTHER, tmp_path)[1]) == plain_digests(OTHER)


@pytest.mark.parametrize(("maker", "is_used"), [("own", True), ("seed", False), ("sources", False)])
def test_only_its_own_checkpoint_is_gone_on_from(tmp_path, monkeypatch, maker, is_used):
    configuration, (seed,) = OTHER[0]
    made_for = seed + (maker == "seed")
    task = worker.Task(trials.trial_id(configuration.id, made_for), configuration.id, made_for)
    begun = worker._Run(task, worker._Recipe(configuration.spec))
    begun.advance()
    begun.cpu_seconds = 1000
    with monkeypatch.context() as patch, tracking.Writer(tmp_path, {}) as writer:
        if maker == "sources":
            patch.setattr(worker, "source_hash", lambda: "older")
        writer.save_checkpoint(trials.trial_id(configuration.id, seed), begun.checkpoint())
    _, found = run(OTHER, tmp_path)
    assert digests_of(found) == plain_digests(OTHER)
    assert (found[0].results["cpu_seconds"] >= 1000) == is_used


def test_retries_end_even_if_each_one_reaches_a_checkpoint(short_slices, monkeypatch):
    attempts, advance = [], worker._Run.advance

    def fails_at_the_second_chunk(self):
        if self.learner.problems and len(attempts) < 9:
            attempts.append(self.learner.problems)
            raise ZeroDivisionError
        self.recipe.chunk = 100
        time.sleep(0.01)  # past the end of its slice
        return advance(self)

    monkeypatch.setattr(worker._Run, "advance", fails_at_the_second_chunk)
    monkeypatch.setattr(worker, "_restore", lambda task: None)
    assert (run(OTHER, checkpoint_every=0)[0], attempts) == ((0, 1, 0), [100] * 3)


def test_making_the_learner_is_no_part_of_the_time_limit(monkeypatch):
    clock, make = SimpleNamespace(now=0.0), worker._Recipe.learner

    def slowly(self, seed):
        clock.now += 1000
        return make(self, seed)

    stopped = SimpleNamespace(monotonic=lambda: clock.now, thread_time=time.thread_time)
    monkeypatch.setattr(worker, "time", stopped)
    monkeypatch.setattr(worker._Recipe, "learner", slowly)
    assert run(OTHER, time_limit=100)[0] == (1, 0, 0)


@pytest.mark.parametrize("limit", [None, 100])
def test_under_a_time_limit_a_worker_compiles_everything_before_it_begins(monkeypatch, limit):
    spy = mock.Mock(wraps=worker.xcs.compile)
    monkeypatch.setattr(worker.xcs, "compile", spy)
    assert run(OTHER, time_limit=limit)[0] == (1, 0, 0)
    spy.assert_called_once_with(everything=bool(limit))


def test_the_time_left_goes_by_the_latest_pace_until_a_trial_is_done():
    plan = sweep("problems=1000 seeds=2").plan
    backlog, record = Backlog(plan, lambda trial: False), mock.Mock()
    ahead = schedule.Schedule(backlog, record, ExecutorSettings(), print)
    member = Member(mock.Mock(), jobs=backlog.take(1, HERE, mock.Mock()))
    done = tracking.Trial(member.jobs[0].trial, plan[0][0].id, 0)
    for report, expected in [
        (worker.Report([], set(), 100, None, 10, 100), 1900 * 0.1),
        (worker.Report([], set(), 600, None, 5, 500), 1400 * 0.01),
        (worker.Report([done], set(), None, None, 4, 400), 19),
    ]:
        (answer := Future()).set_result(report)
        ahead._hear(mock.MagicMock(), member, answer, last=False)
        assert ahead.seconds_ahead == pytest.approx(expected)


def test_local_workers_find_a_cache_that_was_named_by_a_relative_path(tmp_path, monkeypatch):
    inherited = []

    @contextlib.contextmanager
    def started(*arguments, **options):
        yield inherited.append(os.environ["XCSLAB_CACHE_DIR"])

    monkeypatch.setitem(sys.modules, "ray", mock.Mock(is_initialized=lambda: False))
    monkeypatch.setattr(ray_start, "_connected", started)
    monkeypatch.setattr(ray_start, "compiling", mock.MagicMock())
    monkeypatch.setenv("XCSLAB_CACHE_DIR", "kernels")
    monkeypatch.chdir(tmp_path)
    with ray_start.local(1):
        assert inherited == [str(tmp_path / "kernels")]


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
def test_auto_starts_ray_before_any_trial_if_the_sweep_is_plainly_large(overrides, at_once):
    backlog = Backlog(sweep(overrides).plan, lambda trial: False)
    ahead = schedule.Schedule(backlog, schedule.Unrecorded(), ExecutorSettings(), None)
    assert Executor(ExecutorSettings(workers=2))._wants_ray(ahead) == at_once


def test_auto_moves_to_ray_in_the_middle_of_a_trial(local_ray, short_slices, monkeypatch):
    monkeypatch.setattr(executor, "RAY_SECONDS", 0)
    for name in ("_SAMPLE_SECONDS", "_LEAST_FOR_A_TRIAL", "_LEAST_FOR_A_PROBLEM"):
        monkeypatch.setattr(executor, name, 0)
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
    ("cgroup", "files", "slurm", "cores"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000"}, "", 8),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, "", 3),
        ("0::/", {"cpu.max": "50000 100000"}, "", 1),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, "", 4),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, "64", 8),
        ("0::/", {}, "5", 5),
    ],
)
def test_usable_cores(tmp_path, monkeypatch, cgroup, files, slurm, cores):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": cgroup}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", slurm)
    monkeypatch.delenv("SLURM_CPUS_ON_NODE", raising=False)
    assert usable_cores(tmp_path) == cores
