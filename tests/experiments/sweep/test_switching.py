"""Tasks that change, and the time to recover, from the learner to the report."""

import copy
import csv
import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import xcs
from experiments import trials
from experiments.analysis import answer, load, plot_curves
from experiments.errors import Refused
from experiments.execution.executors.worker import Order, Task, Worker
from tests.support.made_up_results import run
from tests.support.sweeps import sweep
from xcs import presets
from xcs.goals import checks

MUX = "env=mux6 env.switch_at=4000 env.switch_to={shuffle:1}"
FUNCTIONS = """
def first(bits):
    return bits[0]

def other(bits):
    return 1 - bits[0]
"""


def rows(shell, folder):
    return list(csv.DictReader(shell(f"table {folder}")[1].splitlines()))


def column(shell, folder, name):
    return [int(row[name]) if row[name] else None for row in rows(shell, folder)]


@pytest.mark.parametrize("algorithm", [name for name in presets.PRESETS if name != "xcsf"])
def test_every_algorithm_switches_as_if_it_were_moved(algorithm):
    name, changes = ("mux6", {"shuffle": 1}) if algorithm == "ucs" else ("maze4", {"env": "maze5"})
    env = xcs.environment(name, switch_at=30, switch_to=changes)
    second = xcs.environment(changes.pop("env", name), **changes)
    learner = xcs.Learner(env, algorithm)
    moved = xcs.Learner(name, learner.parameters).train(30)
    moved.move_to(second)
    assert learner.train(70).digest() == moved.train(40).digest()
    assert (learner.environment, learner.evaluate()) == (second, moved.evaluate())


def test_copies_and_restarts_switch_too():
    env = xcs.environment("maze4", switch_at=100, switch_to="maze5")
    whole = xcs.Learner(env).train(200).digest()
    for moment, name in ((99, "maze4"), (100, "maze4"), (101, "maze5")):
        twin = copy.copy(xcs.Learner(env).train(moment))
        assert twin.environment.name == name
        walked = twin.trace()
        steps = twin.steps
        assert twin.train(1).steps - steps == len(walked)
        assert twin.train(199 - moment).digest() == whole
    for _ in range(2):
        twin.restart(0)
        assert twin.environment.name == "maze4"
        assert twin.train(200).digest() == whole


def test_the_time_is_that_of_the_first_check_at_which_the_new_function_is_known(shell, tmp_path):
    found = column(shell, run(tmp_path, f"{MUX} seeds=3"), "problems_to_recover")
    places = xcs.environment("mux6", shuffle=1).places
    inputs = np.array(list(itertools.product((0, 1), repeat=6)))
    truth = [bits[2 + 2 * bits[0] + bits[1]] for bits in inputs[:, places]]
    for seed, time in enumerate(found):
        env = xcs.environment("mux6", switch_at=4000, switch_to={"shuffle": 1})
        learner = xcs.Learner(env, seed=seed)
        known = (
            moment
            for moment in checks(10_000)
            if learner.train(4000 + moment - learner.problems).predict(inputs).tolist() == truth
        )
        assert time == next(known)
    assert column(shell, tmp_path, "problems") == [14_000] * 3
    plain = run(tmp_path / "plain", "env=mux6 problems=4000 seeds=3")
    assert column(shell, tmp_path, "problems_to_solve") == column(shell, plain, "problems_to_solve")
    assert shell(f"verify {tmp_path}")[0] == 0


def test_without_a_drop_the_time_is_nothing_and_all_tie(shell, tmp_path):
    line = "env=mux6 env.switch_at=8000 env.switch_to=mux6 algorithm.beta=0.2,0.3 solved.stop=true"
    assert column(shell, run(tmp_path, f"{line} seeds=2"), "problems_to_recover") == [0] * 4
    (standing,) = answer(load(tmp_path)).standings
    assert [row.once_solved for row in standing.equals] == [2, 2]
    assert shell(f"report {tmp_path}")[0] == 0


def test_trials_that_never_recover_count_as_the_problems_that_were_left(shell, tmp_path):
    run(tmp_path, f"{MUX} problems=12000 algorithm.population_size=10,400 seeds=5")
    times = column(shell, tmp_path, "problems_to_recover")
    assert times[:5] == column(shell, tmp_path, "problems_to_solve")[:5] == [None] * 5
    (pair,) = json.loads(shell(f"compare {tmp_path} --json")[1])
    assert (pair["unsolved_a"], pair["n_a"], pair["mean_a"]) == (5, 5, 8000)
    assert (pair["unsolved_b"], pair["mean_b"]) == (0, np.mean(times[5:]))
    (pair,) = json.loads(shell(f"compare {tmp_path} --measure problems_to_solve --json")[1])
    assert (pair["unsolved_a"], pair["mean_a"]) == (5, 4000)
    text = str(answer(load(tmp_path)))
    assert text.startswith("On mux6, then shuffle=1, population_size=400 is best")
    assert "didn't recover counts as 8,000 problems" in text
    assert "trials of population_size=10 never solved the first task" in text
    assert "no target can be set" in shell(f"report {tmp_path} --target 0.9")[2]


def test_a_first_task_that_was_never_solved_stays_so(shell, tmp_path):
    run(tmp_path, "env=mux6 env.switch_at=50 env.switch_to=mux6 problems=6000")
    plain = xcs.Learner("mux6").train(50)
    time = next(
        n for n in range(100, 1700, 100) if plain.train(100).evaluate()["test_accuracy"] == 1
    )
    assert column(shell, tmp_path, "problems_to_solve") == [None]
    assert column(shell, tmp_path, "problems_to_recover") == [time]


def test_a_level_must_be_held_after_the_switch(shell, tmp_path):
    line = "env=mux6 env.switch_at=8000 env.switch_to=mux6 solved.measure=performance"
    run(tmp_path, f"{line} solved.hold=200 problems=9000")
    assert column(shell, tmp_path, "problems_to_recover") == [400]  # Every other problem exploits.


@pytest.mark.usefixtures("own_folder")
def test_each_maze_has_its_own_optimum_goal_and_map(shell):
    Path("a.txt").write_text("TTTTT\nTF..T\nTTTTT\n")
    Path("b.txt").write_text("TTTTTT\nT...FT\nTTTTTT\n")
    line = "env=maze env.path=a.txt env.switch_at=500 env.switch_to={path:b.txt} problems=2500"
    results = load(run("out", line))
    assert results.trials["policy_steps"].tolist() == [2]
    assert results.trials["problems_to_recover"].item() > 0
    spec = results.groups[0].configuration.spec
    assert (spec["first_goal"]["level"], spec["goal"]["level"]) == (1.575, 2.1)
    *_, mark, optimum = plot_curves(results).lines
    assert list(mark.get_xdata()) == [500, 500]
    assert optimum.get_xydata().tolist() == [[0, 1.5], [500, 1.5], [500, 2], [2500, 2]]
    assert [len(results.learner(problems=n).policy()["row"]) for n in (500, None)] == [2, 3]
    Path("b.txt").write_text("TTTTT\nT..FT\nTTTTT\n")
    with pytest.warns(UserWarning, match="earlier version"):
        assert load(run("out", line)).trials["policy_steps"].tolist() == [1.5]


@pytest.mark.usefixtures("own_folder")
def test_the_second_function_may_be_the_users_and_runs_only_with_leave():
    Path("mine.py").write_text(FUNCTIONS)
    run(
        "out",
        "env=parity3 env.switch_at=500 env.switch_to={env:boolean,bits:3,function:mine.py:other}",
    )
    assert load("out").learner().predict(["000", "100"]).tolist() == [1, 0]
    for command in ("verify out", "rules out --at 600"):
        refused = subprocess.run(
            [sys.executable, "-m", "experiments.cli", *command.split()],
            capture_output=True,
            text=True,
        )
        assert refused.returncode and "--run-code" in refused.stderr
    subprocess.run(
        [sys.executable, "-m", "experiments.cli", *f"{command} --run-code".split()], check=True
    )


def test_a_trial_that_resumes_again_and_again_records_the_same():
    ((one, _),) = sweep(f"{MUX} problems=9000").plan
    task = Task("trial", one.id, 0)
    (whole,) = Worker().work(Order([task], {one.id: one.spec}, 1e9, 1e9)).trials
    reached = []
    while not (report := Worker().work(Order([task], {one.id: one.spec}, 0, 0))).trials:
        task = task._replace(checkpoint=report.checkpoint)
        reached.append(report.reached)
    assert 4000 in reached and whole.results["problems_to_recover"]
    assert report.trials[0].results | {"cpu_seconds": 0} == whole.results | {"cpu_seconds": 0}


def test_the_second_task_keeps_the_options_that_do_not_change():
    ((one, _),) = sweep(f"{MUX} env.irrelevant_bits=2").plan
    assert trials.environment(one.spec).after == xcs.environment(
        "mux6", irrelevant_bits=2, shuffle=1
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("env=mux6 env.switch_at=9", "env.switch_to: must be a name"),
        ("env=mux6 env.switch_to=parity6", "env.switch_at: is needed"),
        ("env=mux6 env.switch_at=0 env.switch_to=parity6", "env.switch_at: must be"),
        ("env=mux6 env.switch_at=9 env.switch_to={}", "must be a name, .* not "),
        ("env=mux6 env.switch_at=9 env.switch_to=mux11", "mux6 has 6 input bits, and mux11 11"),
        ("env=mux6 env.switch_at=9 env.switch_to=rmux6", "and rmux6 6 real inputs"),
        ("env=mux11 env.switch_at=9 env.switch_to={payoff:layered}", "a payoff range of 1000, and"),
        ("env=mux6 env.switch_at=9 env.switch_to=woods1", "must be a Boolean function too"),
        ("env=woods1 env.switch_at=9 env.switch_to=tmaze", "must be a maze too"),
        ("env=woods1 env.switch_at=9 env.switch_to=woods2", "16 input bits, and woods2 24"),
        ("env=woods1 env.switch_at=9 env.switch_to=maze55", "env.switch_to: .*did you mean maze5"),
        ("env=mux6 env.switch_at=9 env.switch_to={shufle:1}", "did you mean shuffle"),
        ("env=mux6 env.switch_at=9 env.switch_to={switch_at:5,switch_to:mux6}", "further switch"),
        ("env=tmaze env.switch_at=9", "is no option of tmaze"),
        (f"{MUX} problems=4000", "end before the switch at 4,000"),
        ("env=woods1 env.switch_at=9 env.switch_to=maze4 steps=900", "counts problems"),
        ("env=mux6 algorithm=ucs env.switch_at=9 env.switch_to={reward_noise:0.1}", "no reward"),
    ],
)
def test_tasks_that_do_not_fit_are_refused_with_the_cause(line, message):
    with pytest.raises(Refused, match=message):
        sweep(line)


def test_times_are_said_to_be_cut_at_the_smallest_budget(tmp_path):
    folder = run(tmp_path, f"{MUX} algorithm=qlearning problems=4050,9000 seeds=2")
    results = load(folder)
    assert np.isfinite(results.groups[1].stored("problems_to_recover")).all()
    text = " ".join(str(answer(results)).split())
    assert "didn't recover within the smallest budget counts as 50 problems" in text
