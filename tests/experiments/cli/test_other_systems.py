"""ZCS, UCS and XCSF through the commands, as a user meets them."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import xcs
from experiments import analysis
from tests.support.own_files import write

pytestmark = pytest.mark.usefixtures("own_folder")

HOUSES = "run env=csv env.path=houses.csv env.target=price problems=3000 seeds=2 output=out"


@pytest.fixture
def run(shell):
    def call(line):
        status, out, err = shell(line)
        assert status == 0, err
        return out

    return call


@pytest.fixture
def houses():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"area": rng.uniform(30, 200, 300), "town": rng.choice([*"abc"], 300)})
    frame["price"] = 2000 * frame.area + 50_000 * (frame.town == "b")
    frame.to_csv("houses.csv", index=False)
    return frame


def test_a_numeric_target_is_refused_as_classes_and_learnt_by_xcsf(shell, run, houses):
    status, _, err = shell(HOUSES)
    assert status == 2 and "algorithm=xcsf predicts it" in err
    assert "test_r2" in run(f"{HOUSES} algorithm=xcsf")
    table = pd.read_csv(io.StringIO(run("table out")))

    given = pd.read_csv(io.StringIO(run("predict out houses.csv --seed 0")))
    held_out = analysis.load("out").learner().environment.held_out
    misses = (given.prediction - houses.price)[held_out]
    assert table.test_mae[0] == approx(misses.abs().mean())
    assert table.test_r2[0] == approx(1 - (misses**2).mean() / houses.price[held_out].var(ddof=0))
    assert table.test_r2.min() > 0.97 and given.formula.str.contains("area").all()


@pytest.mark.parametrize("env", ["env=sine", "env=friedman", "env=csv env.path=houses.csv"])
def test_the_fit_is_drawn(run, houses, env):
    target = "env.target=price" * ("csv" in env)
    run(f"run {env} {target} algorithm=xcsf problems=1000 seeds=2 output=out")
    run("report out")
    (picture,) = Path("out/report").glob("*-errors-1.png")
    assert picture.stat().st_size > 10_000
    assert "absolute error" in Path("out/report.html").read_text()
    rules = list(csv.DictReader(io.StringIO(run("rules out --csv"))))
    assert rules and all(rule["formula"] for rule in rules)


def test_a_users_function_is_approximated_and_its_faults_are_named(shell, run):
    write("mine.py", "def bowl(x):\n    return x[0] ** 2 - x[1]\ndef hole(x):\n    return None\n")
    line = "run env=function env.inputs=2 env.low=-1 env.points=2000 problems=2000 algorithm=xcsf"
    run(f"{line} env.function=mine.py:bowl algorithm.prediction=quadratic output=out")
    learner = analysis.load("out").learner(run_code=True)
    assert learner.predict([[0.5, -0.5]]) == approx([0.75], abs=0.001)
    status, _, err = shell(f"{line} env.function=mine.py:hole output=other")
    assert status == 2 and "hole gives None" in err


def test_ray_gives_each_system_the_digests_of_this_process(run):
    for name, pairs in {"a": "env=rmux3 algorithm=zcs,ucs,xcsf", "b": "env=sine"}.items():
        run(f"run {pairs} problems=500 seeds=2 executor=ray output={name}")
        assert "repeated exactly" in run(f"verify {name}")


def test_a_run_says_which_classifier_ended_near_chance(run):
    bits = np.random.default_rng(0).integers(2, size=(2000, 12))
    np.savetxt("bits.csv", np.c_[bits, bits[:, 0]], "%d", ",")
    line = "run env=csv env.path=bits.csv env.header=false problems=2000 seeds=2"
    assert "guessing" not in run(f"{line} env.target=13 output=one")
    out = run(f"{line} env.target=13,12 output=both")
    assert "Little better than guessing on the test rows: target=12." in out


OWN = """
from xcs.operators import below

STATE = {"depth": 0}

def anyone(rules, niche, settings, rng):
    return niche.slots[below(rng, niche.size)]

def count(child, origin, situation, settings, rng):
    child.depth += 1
"""


@pytest.mark.parametrize(
    ("env", "algorithm"), [("woods1", "zcs"), ("rmux3", "ucs"), ("sine", "xcsf")]
)
def test_own_operators_and_state_work_in_each_system(env, algorithm):
    write("mine.py", OWN)
    usual = xcs.Learner(env, algorithm).train(1500)
    counted = xcs.Learner(env, algorithm, own_birth="mine.py:count").train(1500)
    assert counted.rules()["depth"].max() > 2
    assert counted.rules()["prediction"].tolist() == usual.rules()["prediction"].tolist()
    own = xcs.Learner(env, algorithm, own_selection="mine.py:anyone").train(1500)
    assert own.digest() != usual.digest()


def test_xcsf_gets_gymnasiums_observations_unbinned():
    learner = xcs.Learner(xcs.environment("gymnasium", id="CartPole-v1", limit=3), "xcsf").train(20)
    assert len(learner.intervals()) == 4 and learner.evaluate()["policy_return"] >= 8


@pytest.mark.parametrize("goal", ["solved.level=2", "solved.measure=test_r2 solved.level=0.998"])
def test_a_regression_is_found_solved_soon_after_it_is(run, goal):
    run(f"run env=sine algorithm=xcsf problems=20000 {goal} output=out")
    (found,) = pd.read_csv(io.StringIO(run("table out"))).problems_to_solve
    earlier, then = (
        xcs.Learner("sine", "xcsf").train(int(n)).evaluate() for n in (found / 2, found)
    )
    name, sign, level = ("test_r2", -1, 0.998) if "r2" in goal else ("test_mae", 1, 2)
    assert sign * then[name] <= sign * level < sign * earlier[name]


@pytest.mark.parametrize("folds", ["", "env.fold=0,1,2,3,4"])
def test_binned_and_exact_learners_of_one_file_are_compared(run, houses, folds):
    run(f"{HOUSES} env.task=regression algorithm=xcs,xcsf {folds}")
    out = run("compare out --measure test_mae")
    assert "xcsf" in out and "problems differ" not in out and "with nothing" not in out


def test_a_stray_text_in_a_numeric_target_is_named(shell, houses):
    houses.assign(price=["unknown", *(houses.area[1:] // 10)]).to_csv("houses.csv", index=False)
    status, _, err = shell(f"{HOUSES} algorithm=xcsf")
    assert status == 2 and "'unknown' among its numbers" in err


def test_a_formula_gives_the_prediction_far_from_zero_too():
    inputs = 1.7e9 + np.linspace(0, 100, 200)[:, None]
    learner = xcs.XCSRegressor(problems=2000).fit(inputs, inputs[:, 0] - 1.7e9).learner_
    rules = learner.matching(inputs[50])
    written = [eval(formula, {"x0": inputs[50, 0]}) for formula in rules["formula"]]
    assert written == approx(rules["prediction"], abs=0.01)


def test_a_target_that_is_both_classes_and_a_number_gets_two_parts_of_the_report(run, houses):
    houses.assign(price=houses.area // 70).to_csv("houses.csv", index=False)
    run(f"{HOUSES} algorithm=xcs,xcsf")
    run("report out")
    assert len(list(Path("out/report").glob("*curve-performance.png"))) == 2
