"""Budgets in steps, from the command line to the tables."""

import csv
import json

import numpy as np
import pytest

import tracking
import xcs
from experiments import trials
from experiments.analysis import load, plot_curves
from experiments.errors import Refused
from experiments.execution.executors.worker import Order, Task, Worker
from experiments.execution.mlflow_analysis import ANALYSIS
from tests.support.made_up_results import run
from tests.support.sweeps import sweep
from tracking.mirroring import content
from xcs import defaults
from xcs.budgets import Budget

POLE = "env=gymnasium env.id=CartPole-v1 algorithm=xcs"


@pytest.fixture(scope="module")
def woods(tmp_path_factory):
    return run(tmp_path_factory.mktemp("steps"), "env=woods1 steps=600,9000 seeds=4")


def ends(learner, steps):
    """The steps at the end of each problem, up to the one that reaches so many."""
    found = []
    while learner.steps < steps:
        found.append(learner.train(1).steps)
    return found


@pytest.mark.parametrize("env", ["woods1", "tmaze3", "mux6", "gymnasium"])
def test_training_ends_with_the_problem_that_reaches_the_steps(env):
    env = xcs.environment(env, **({"id": "CartPole-v1"} if env == "gymnasium" else {}))
    ends(plain := xcs.Learner(env), 1234)
    for options in ({}, {"callback": lambda _: False, "every": 7}):
        learner = xcs.Learner(env).train(steps=1234, **options)
        assert (learner.problems, learner.digest()) == (plain.problems, plain.digest())
    assert learner.train(steps=0).problems == plain.problems
    assert learner.train(steps=1).problems == plain.problems + 1


def test_a_budget_has_one_unit():
    with pytest.raises(xcs.SettingError, match="together with problems"):
        xcs.Learner("woods1").train(10, steps=10)
    with pytest.raises(Refused, match="steps: can't be given together with problems"):
        sweep("env=woods1 problems=10 steps=10")

    def id_of(line):
        return sweep(line).plan[0][0].id

    assert id_of("env=woods1 steps=500") != id_of("env=woods1 problems=500")
    assert id_of("env=mux6 steps=500") == id_of("env=mux6 problems=500")


def test_a_task_may_have_its_default_in_steps(monkeypatch):
    entry = {"steps": 700, "population_size": 400}
    monkeypatch.setitem(defaults._entries(), "woods1", entry)
    assert 700 <= xcs.Learner("woods1").train().steps < 750
    lines = ("", "algorithm=xcsmt", "problems=20")
    found = [trials.budget(sweep(f"env=woods1 {line}").plan[0][0].spec) for line in lines]
    assert found == [(700, "steps"), (700, "steps"), (20, "problems")]


def test_a_reference_to_the_other_unit_is_refused_and_not_taken_for_never():
    until = "algorithm.explore_until=${problems}"
    for line in (POLE, "env=woods1 steps=500"):
        with pytest.raises(Refused, match=r"explore_until: this budget isn't in problems"):
            sweep(f"{line} {until}")
    with pytest.raises(Refused, match="needs steps=N"):
        sweep("env=woods1 algorithm.replays=1 algorithm.replay_memory=${steps}")
    for line, key, value in (
        (f"{POLE} problems=70 {until}", "explore_until", 70),
        (f"{POLE} algorithm.replays=1 algorithm.replay_memory=${{steps}}", "replay_memory", 250000),
    ):
        assert sweep(line).plan[0][0].settings[f"algorithm.{key}"] == value


def test_a_level_in_gymnasium_is_for_the_frozen_policy(tmp_path):
    """The budget of a good CartPole has too few exploit problems for a level to be held."""
    line = "env=gymnasium env.id=CartPole-v1 algorithm=xcs_evidence solved.level=475"
    (group,) = load(run(tmp_path, f"{line} solved.stop=true")).groups
    assert group.stored("steps_to_solve") < 50_000 and group.stored("policy_return") >= 475


def test_marks_are_round_and_end_with_the_budget():
    assert Budget(3, "steps").marks == [1, 2, 3]
    assert Budget(300_001, "steps").marks == [*range(2000, 300_001, 2000), 300_001]


def test_curves_and_windows_go_by_steps(woods):
    group = load(woods).groups[0]
    marks, seeds, problems = group.curves("problems")
    assert marks.tolist() == [*range(5, 601, 5)]
    assert len(set(problems[:, -1])) > 1
    for seed, row in zip(seeds, problems, strict=True):
        assert row.tolist() == list(
            np.searchsorted(ends(xcs.Learner("woods1", seed=seed), 600), marks) + 1
        )
    first, last = (xcs.Learner("woods1", seed=2).train(steps=n).latest() for n in (200, 600))
    total, count = (last[name] - first[name] for name in ("performance_total", "exploit_problems"))
    assert group.over(200, 600)[2] == total / count
    ax = plot_curves(load(woods))
    assert (ax.get_xlabel(), ax.get_xlim()) == ("Steps (explore and exploit)", (0, 9000))


def test_the_time_to_solve_is_in_steps_and_is_censored_at_the_budget(shell, woods):
    rows = list(csv.DictReader(shell(f"table {woods}")[1].splitlines()))
    assert [row["budget"] for row in rows] == ["600"] * 4 + ["9000"] * 4
    assert "problems_to_solve" not in rows[0]
    short, long = load(woods).groups
    for seed, time in long.final("steps_to_solve").items():
        learner = xcs.Learner("woods1", seed=seed).train(steps=int(time))
        assert learner.steps == time
        assert learner.environment.meets(long.goal, learner.evaluate())
    assert short.values("steps_to_solve").tolist() == [600] * 4
    (pair,) = json.loads(shell(f"compare {woods} --measure steps_to_solve --json")[1])
    assert (pair["unsolved_a"], pair["unsolved_b"], pair["mean_b"]) == (4, 4, 600)


def test_the_commands_speak_of_steps(shell, woods, tmp_path):
    assert "over steps 300 to 600" in " ".join(
        shell(f"compare {woods} --window 300:600")[1].split()
    )
    assert "After 600 steps each" not in shell(f"compare {woods}")[1]  # It is the same learner.
    assert shell(f"verify {woods}")[0] == shell(f"rules {woods}")[0] == 0
    assert "time: about" in shell(f"run env=woods1 steps=900 --dry-run output={tmp_path}")[1]


def test_budgets_in_two_units_are_not_ranked_together(woods, tmp_path):
    other = run(tmp_path, "env=woods1 problems=100")
    names = ["woods1, budget in steps", "woods1, budget in problems"]
    assert list(load(woods, other).by_problem()) == names


def test_mlflow_gets_steps_as_its_axis(woods):
    folder = tracking.Folder(woods)
    first = next(iter(folder.configurations.values()))
    each = [folder.trial(one.id) for one in folder.trials([first.id])]
    points = [
        p for p in content.metrics(each, first.spec, ANALYSIS) if p.key.startswith("curves/p")
    ]
    assert points[-1].step == max(one.results["steps"] for one in each)
    assert points[-1].value == pytest.approx(np.mean([one.results["performance"] for one in each]))


def test_a_trial_that_resumes_again_and_again_records_the_same():
    ((one, _),) = sweep(f"{POLE} steps=1500 solved.level=15").plan
    task = Task("trial", one.id, 0)
    (whole,) = Worker().work(Order([task], {one.id: one.spec}, 1e9, 1e9)).trials
    resumed = 0
    while not (report := Worker().work(Order([task], {one.id: one.spec}, 0, 0))).trials:
        task, resumed = task._replace(checkpoint=report.checkpoint), resumed + 1
    assert resumed > 10
    (again,) = report.trials
    assert again.results | {"cpu_seconds": 0} == whole.results | {"cpu_seconds": 0}
    np.testing.assert_equal(again.curves, whole.curves)
