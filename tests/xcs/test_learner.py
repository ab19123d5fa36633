"""The learner as a notebook uses it."""

import copy
import dataclasses
import io
import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import xcs
from tests.support.paths import DOCS
from tests.support.staging import assert_same_columns, assert_same_learners, learner_in
from xcs.kernel.trial import loop
from xcs.presets import PRESETS

NOISY_MAZE = xcs.environment("woods101", action_noise=0.1, reward_noise=0.01, max_steps=20)
RUNS = {
    "mux": lambda: learner_in("mux11", 3, population_size=200, specify=True),
    "maze": lambda: learner_in(NOISY_MAZE, 3, population_size=200, memory_bits=1, trace_decay=0.5),
}


def look_at(learner):
    inputs = learner.sample_inputs(3)
    for look in (learner.summary, learner.curves, learner.rules, learner.evaluate, learner.trace):
        look()
    learner.predict(inputs), learner.matching(inputs[0]), learner.prediction_array(inputs[1])
    learner.subset([]), learner.digest(), learner.save(io.BytesIO()), repr(learner)
    if learner.environment.multi_step:
        learner.policy()


@pytest.mark.parametrize("run", RUNS)
def test_looking_and_splitting_the_training_change_nothing(run):
    watched = RUNS[run]()
    for problems in (0, 1, 48, 1, 0, 333, 2617):
        look_at(watched.train(problems))
    assert_same_learners(watched, RUNS[run]().train(3000))


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_goes_its_own_way_alike(twin_of):
    learner = RUNS["maze"]().train(300)
    twin = twin_of(learner).train(300)
    assert learner.problems == 300
    assert_same_learners(twin, learner.train(300))


def test_learners_in_threads_do_not_meet():
    with ThreadPoolExecutor(3) as pool:
        digests = set(pool.map(lambda _: RUNS["mux"]().train(30_000).digest(), range(3)))
    assert digests == {RUNS["mux"]().train(30_000).digest()}


def test_seeds_differ_and_zero_is_one_of_them():
    seeds = (0, 1, 2, 2**32, 2**63 - 1)
    assert len({learner_in("mux6", seed).train(100).digest() for seed in seeds}) == len(seeds)


def test_an_interrupt_leaves_a_learner_that_goes_on_alike(monkeypatch):
    run = loop.run

    def interrupted(trial, until, _):
        monkeypatch.undo()
        while not (trial.in_problem and trial.agent.steps > 500):
            run(trial, until, 1)
        raise KeyboardInterrupt

    learner = RUNS["maze"]()
    monkeypatch.setattr(loop, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        learner.train(1000)
    assert 0 < learner.problems < 1000
    assert_same_learners(
        copy.copy(learner).train(1000 - learner.problems), RUNS["maze"]().train(1000)
    )


def test_performance_is_the_mean_of_the_last_fifty_exploit_problems():
    learner = learner_in("woods1", explore_regime="alternating")
    assert math.isnan(learner.train(1).summary()["performance"])
    lengths = []
    for _ in range(70):
        before = learner.steps
        lengths.append(learner.train(1).steps - before)
        summary = learner.train(1).summary()
        assert summary["performance"] == approx(np.mean(lengths[-50:]))
    assert (summary["exploit_problems"], summary["performance_total"]) == (70, sum(lengths))


def test_curves_stay_bounded_and_each_row_is_the_summary_of_its_time():
    learner, summaries = learner_in("mux6"), {}
    assert len(learner.curves()["problems"]) == 0
    for problems in (50, 25_500, 49, 1, 25_600, 153_600, 7):
        learner.train(problems)
        summaries[learner.problems] = learner.summary()
        curves = learner.curves()
        assert len(curves["problems"]) <= 513
        assert {name: column[-1] for name, column in curves.items()} == learner.summary()
    assert curves["problems"].tolist() == [*range(800, 204_801, 800), 204_807]
    for problems in (25_600, 51_200, 204_800):
        row = problems // 800 - 1
        assert {name: column[row] for name, column in curves.items()} == summaries[problems]


def test_a_rule_knows_its_origin_and_birth():
    learner = learner_in("mux11", population_size=5000, specify=True, specify_experience=2)
    known = learner.train(700).rules()["rule"]
    rules = learner.train(300).rules()
    assert set(rules["origin"]) == {"covering", "ga", "specify"}
    assert (np.isin(rules["rule"], known) == (rules["born"] < 700)).all()
    assert (rules["origin"] == "covering").sum() == learner.summary()["coverings"]


def test_frames_hold_what_the_arrays_hold():
    learner = RUNS["maze"]().train(200)
    for look in (learner.rules, learner.curves, learner.policy):
        assert_same_columns(look(as_frame=True), look())


def test_what_is_handed_out_is_a_copy():
    learner = RUNS["mux"]().train(500)
    for column in (*learner.rules().values(), *learner.curves().values()):
        column[:] = 0
    assert_same_learners(learner, RUNS["mux"]().train(500))


def test_inputs_may_be_texts_or_arrays_of_any_kind():
    learner = learner_in("mux6").train(3000)
    rows = np.array([[0, 0, 1, 0, 0, 0], [1, 1, 1, 1, 1, 0]])
    forms = ["00 1000", "11 1110"], rows.tolist(), rows.astype(bool), np.asfortranarray(rows * 1.0)
    assert [learner.predict(form).tolist() for form in forms] == [[1, 0]] * 4
    assert learner.predict([]).tolist() == []


def test_a_subset_holds_just_those_rules():
    learner = learner_in("mux6").train(1000)
    rules = learner.rules()
    for chosen in ([5, 2], rules["experience"] > 20):
        kept = np.sort(np.arange(len(rules["rule"]))[chosen])
        assert_same_columns(learner.subset(chosen).rules(), {n: c[kept] for n, c in rules.items()})


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_learns(preset):
    def median(env, problems, measure):
        learners = (xcs.Learner(env, preset, seed=seed).train(problems) for seed in range(3))
        return np.median([learner.evaluate()[measure] for learner in learners])

    parameters = xcs.Learner("mux6", preset).parameters
    if not parameters.memory_bits:
        assert median("mux6", 20_000, "test_accuracy") > 0.95
    if parameters.credit != "supervised":
        # 1.69 is optimal, and 29 a random walk. ZCS is known to fall short of the optimum.
        most = 3 if parameters.credit == "strength" else 2
        assert median("woods1", 20_000, "policy_steps") < most


def test_only_a_register_gets_through_woods101():
    def arrivals(preset):
        learners = (xcs.Learner("woods101", preset, seed=seed).train(3000) for seed in range(3))
        return max(learner.evaluate()["policy_arrivals"] for learner in learners)

    assert arrivals("xcs") < 1 == arrivals("xcsm") == arrivals("xcsmh")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (DOCS / "how-to/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names := {})
    assert names["learner"].evaluate()["test_accuracy"] > 0.99
    assert names["again"].digest() == names["learner"].digest()
    for method in dir(xcs.Learner):
        assert method.startswith("_") or re.search(rf"[`.]{method}\b", page), method


def test_a_callback_can_stop_training_and_changes_nothing(capsys):
    seen = []
    learner = xcs.Learner("mux6").train(2500, callback=lambda one: seen.append(one.problems))
    assert seen == [1000, 2000, 2500] and not capsys.readouterr().err
    learner.train(9000, callback=lambda one: one.problems >= 2700, every=100, progress=True)
    assert learner.digest() == xcs.Learner("mux6").train(2700).digest()
    assert "performance=" in capsys.readouterr().err


def test_an_error_in_a_callback_leaves_the_learner_whole():
    learner = xcs.Learner("mux6")
    with pytest.raises(ZeroDivisionError):
        learner.train(callback=lambda one: 1 / 0)
    assert learner.train(1).digest() == xcs.Learner("mux6").train(1001).digest()


def test_a_learner_displays_its_most_numerous_rules():
    learner = xcs.Learner("mux6")
    assert "no rules yet" in learner._repr_html_()
    rules = learner.train(5000).rules()
    assert rules["condition"][rules["numerosity"].argmax()] in learner._repr_html_()


def test_the_bar_moves_between_callbacks_and_changes_nothing(monkeypatch):
    moves, seen = [], []
    monkeypatch.setattr("tqdm.tqdm.update", lambda bar, steps: moves.append(steps))
    learner = xcs.Learner("maze5")
    learner.train(
        steps=20_000, progress=True, every=200, callback=lambda one: seen.append(one.problems)
    )
    assert len(moves) > 50 and sum(moves) == 20_000
    assert seen == [*range(200, learner.problems, 200), learner.problems]
    assert learner.digest() == xcs.Learner("maze5").train(steps=20_000).digest()


@pytest.mark.parametrize("algorithm", ["xcs", "xcsf"])
def test_rules_keep_their_meaning_in_a_variant_of_a_gymnasium_task(algorithm):
    learner = xcs.Learner(xcs.environment("gymnasium", id="CartPole-v1"), algorithm).train(10)
    before = learner.rules()["condition"].tolist()
    other = xcs.environment("gymnasium", id="CartPole-v1", arguments={"sutton_barto_reward": True})
    learner.move_to(dataclasses.replace(other, seen=[(a / 2, b / 2) for a, b in other.seen]))
    assert learner.rules()["condition"].tolist() == before
    assert copy.copy(learner).train(10).digest() == learner.train(10).digest()
    assert learner.evaluate()["policy_return"] == -1
    with pytest.raises(ValueError, match="other inputs or actions"):
        learner.move_to(xcs.environment("gymnasium", id="FrozenLake-v1"))
