"""The estimate of `--dry-run`, on a clock that counts a learner's steps."""

import re
import time

import pytest

import xcs
from experiments.execution import dry_run
from experiments.sweep.composer import Composer


class StepClock:
    """Time passes only while a learner trains."""

    def __init__(self, monkeypatch, steps_a_second):
        self.now, train = 0.0, xcs.Learner.train

        def timed(learner, problems):
            before = learner.steps
            train(learner, problems)
            self.now += (learner.steps - before) / steps_a_second
            return learner

        monkeypatch.setattr(xcs.Learner, "train", timed)
        self.monotonic = self.thread_time = lambda: self.now


def estimated(line, tmp_path, clock=time):
    sweep = Composer(None).sweep([*line.split(), f"output={tmp_path}/out"])
    text = dry_run.estimate(sweep, clock)
    found = re.search(r"about (\S+) s of CPU", text)
    return found and float(found[1]), text


def test_the_long_first_problems_of_a_maze_do_not_set_the_pace(tmp_path, monkeypatch):
    clock = StepClock(monkeypatch, 180_000)
    seconds, _ = estimated("env=woods101 algorithm=xcsmt problems=60000 seeds=3", tmp_path, clock)
    learner = xcs.Learner("woods101", "xcsmt").train(60_000)
    assert 1 / 1.6 < seconds / (3 * learner.steps / 180_000) < 1.6


def test_a_guess_is_called_one(tmp_path, monkeypatch):
    clock = StepClock(monkeypatch, 1000)
    seconds, text = estimated("problems=50000 seeds=2", tmp_path, clock)
    assert seconds == 100 and "Only the trials' starts" in text
    seconds, text = estimated("problems=500 seeds=2", tmp_path, clock)
    assert seconds == 1 and "Only the trials' starts" not in text


@pytest.mark.parametrize("grid", ["{envs} {betas}", "{betas} {envs}"])
def test_every_environment_of_a_large_grid_is_timed(tmp_path, monkeypatch, grid):
    betas = ",".join(f"0.2{n:02}" for n in range(20))
    line = grid.format(envs="env=mux6,maze5", betas=f"algorithm.beta={betas}")
    seconds, _ = estimated(f"{line} problems=100 seeds=1", tmp_path, StepClock(monkeypatch, 20_000))
    steps = [xcs.Learner(env).train(100).steps for env in ("mux6", "maze5")]
    assert seconds == pytest.approx(20 * sum(steps) / 20_000, rel=0.2)


def test_a_trial_that_fails_is_named_and_gives_no_time(tmp_path, monkeypatch):
    monkeypatch.setattr(xcs.Learner, "train", lambda self, problems: 1 / 0)
    _, text = estimated("problems=400", tmp_path)
    assert "ZeroDivisionError" in text and "time:" not in text


def test_a_folder_that_a_run_would_take_is_taken(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "slurm.log").touch()
    assert "0 done, 2 to run" in estimated("problems=50 seeds=2", tmp_path)[1]
