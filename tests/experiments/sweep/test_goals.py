"""`solved.` and `env_defaults`, from the command line to the tables."""

import csv
import json

import numpy as np
import pytest

import tracking
import xcs
from experiments import trials
from experiments.analysis import load
from experiments.analysis.results import solving
from experiments.errors import Refused
from tests.support.made_up_results import run
from tests.support.sweeps import sweep
from xcs.mazes.published import PUBLISHED


def times(folder):
    return [trial.results["problems_to_solve"] for trial in tracking.Folder(folder).trials()]


def test_a_lucky_window_solves_nothing(shell, tmp_path):
    run(tmp_path, "env=mux11 algorithm.population_size=200 problems=200000 seeds=8")
    (group,) = load(tmp_path).groups
    assert (np.nanmax(group.curves("performance").values, axis=1) >= 0.99).sum() >= 4
    rows = csv.DictReader(shell(f"table {tmp_path}")[1].splitlines())
    assert [row["problems_to_solve"] for row in rows] == [""] * 8
    assert np.isinf(solving.times(group, 0.99).values).all()


def test_the_time_does_not_depend_on_the_budget(tmp_path):
    short, long = load(run(tmp_path, "env=mux11 problems=25000,400000 seeds=3")).groups
    assert solving.recorded(short) == solving.recorded(long)
    assert max(solving.recorded(long).values()) < 25_000
    watched = run(
        tmp_path / "held", "env=mux11 solved.measure=performance solved.level=0.9 seeds=3"
    )
    assert list(solving.held(long, 0.9).values()) == times(watched)
    assert solving.held(short, 0.9) == solving.held(long, 0.9)


def test_a_trial_that_stops_is_the_start_of_one_that_goes_on(shell, tmp_path):
    whole = run(tmp_path / "whole", "env=mux6 seeds=3")
    results = load(folder := run(tmp_path / "stop", "env=mux6 seeds=3 solved.stop=true"))
    assert results.trials["problems"].tolist() == times(whole) == times(folder)
    assert (
        results.learner(seed=1).digest()
        == xcs.Learner("mux6", seed=1).train(times(whole)[1]).digest()
    )
    assert not np.isnan(results.groups[0].curves("performance").values).any()
    assert shell(f"verify {folder}")[0] == shell(f"report {folder}")[0] == 0


def test_compare_respects_censoring(shell, tmp_path):
    run(tmp_path, "env=mux6 algorithm.population_size=10,12,400 problems=6000 seeds=6")
    out = shell(f"compare {tmp_path} --measure problems_to_solve --margin 100 --json")[1]
    neither, one, _ = json.loads(out)
    assert (neither["unsolved_a"], neither["verdict"]) == (6, "too few seeds to tell")
    assert (one["n_a"], one["mean_a"], one["verdict"]) == (6, 6000, "B is better")


def test_a_policy_that_never_arrives_never_looks_good(shell, tmp_path):
    (tmp_path / "map.txt").write_text("\n".join(["T" * 254, "TF" + "." * 251 + "T", "T" * 254]))
    maze = f"env=maze env.path={tmp_path}/map.txt env.max_steps=100"
    err = shell(f"run {maze} problems=2 output={tmp_path}/out")[2]
    assert "251 steps from food" in err
    shell(f"report {tmp_path}/out")
    (result,) = load(tmp_path / "out").trials.to_dict("records")
    assert result["policy_arrivals"] < 0.1 and result["policy_steps"] > 5 * 126
    (row,) = csv.DictReader(next(tmp_path.glob("out/report/*target.csv")).read_text().splitlines())
    assert float(row["optimal_policy"]) == float(row["success_rate"]) == 0


def test_the_published_mazes_still_count_a_lost_walk_as_100_steps():
    assert {xcs.environment(name).failed_steps for name in PUBLISHED} == {100}


def test_the_default_goal_leaves_a_trials_id_as_it_was():
    ids = [
        sweep(f"env=mux6 {words}").plan[0][0].id
        for words in ("", "solved.level=0.99", "solved.level=0.9")
    ]
    assert trials.trial_id(ids[0], 0) == "8f145d361e930234"
    assert ids[0] == ids[1] != ids[2]


def test_among_unlike_problems_each_keeps_a_goal_that_it_can_have():
    plan = sweep("env=mux6,woods101 algorithm=xcsm solved.measure=optimal_share,test_accuracy").plan
    assert [str(trials.goal(one.spec)) for one, _ in plan] == [
        "test_accuracy ≥ 0.99",
        "policy_steps ≤ 3.045",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("env=woods1 solved.measure=test_accuracy", "woods1 has no test_accuracy, only policy_st"),
        ("env=woods1 solved.level=0.9", "policy_steps in woods1 is at least 1"),
        ("solved.level=99", "is from 0 to 1"),
        ("env=woods1 env.action_noise=0.1 solved.stop=true", "solved.level: is needed"),
        ("solved.hold=500", "has an effect only with solved.measure=performance"),
        ("solved.measure=test_acuracy", "did you mean test_accuracy"),
        ("env=woods1 env.max_steps=1 solved.measure=performance", "env.max_steps cuts off"),
    ],
)
def test_a_goal_that_cannot_work_is_refused(words, message):
    with pytest.raises(Refused, match=message):
        sweep(words)


def test_the_run_and_the_report_say_when_an_environment_changes_a_mechanism(shell, tmp_path):
    err = shell(f"run env=mux37,maze4,mux6 problems=50 output={tmp_path}")[2]
    shell(f"report {tmp_path}")
    for text in (err, (tmp_path / "report.html").read_text("utf-8")):
        assert "To suit mux37, xcs runs with selection=tournament" in text
        assert "To suit maze4, xcs runs with gradient_descent=true" in text
        assert "To suit mux6" not in text


def test_env_defaults_size_keeps_the_algorithms_mechanisms():
    planned = sweep("env=mux37 env_defaults=size")
    ((one, _),) = planned.plan
    assert one.spec["parameters"] == {"population_size": 5000, "p_hash": 0.8}
    assert (one.spec["problems"], planned.notes) == (800_000, [])


def test_a_variant_that_equals_its_baseline_is_named(tmp_path, shell):
    (tmp_path / "algorithm").mkdir()
    (tmp_path / "algorithm/mine.yaml").write_text("preset: xcs\nselection: tournament\n")
    err = shell(f"run env=mux37 algorithm=xcs,mine --cfg job --config-dir {tmp_path}")[2]
    assert "mine is the same as xcs on mux37, so only xcs runs" in err
