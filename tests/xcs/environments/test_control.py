"""Gymnasium's usual tasks, learnt with nothing but their defaults."""

import csv
import io

import pytest

import xcs
from experiments.analysis import answer, load
from experiments.analysis.reports.methods import paragraphs
from tests.support.own_files import write

pytestmark = pytest.mark.usefixtures("own_folder")

OTHER_POLE = """
    import gymnasium
    import numpy as np

    def pole():
        env = gymnasium.make("CartPole-v1", sutton_barto_reward=True)  # only a fall costs
        box = gymnasium.spaces.Box(-np.inf, np.inf, (4,))
        env = gymnasium.wrappers.TransformObservation(env, lambda seen: 1000 * seen[::-1], box)
        return gymnasium.wrappers.TransformReward(env, lambda reward: 1e6 * reward)
"""


@pytest.mark.parametrize(
    ("algorithm", "task", "least"),
    [
        ("xcs_evidence", "CartPole-v1", 450),
        ("xcs_evidence", "MountainCar-v0", -130),
        ("xcs_evidence", "FrozenLake-v1 steps=60000", 0.65),
        ("xcs", "Taxi-v4", 7),
    ],
)
def test_the_defaults_learn_it(shell, algorithm, task, least):
    """Nearly every seed passes these levels. docs/results/gymnasium.md has the medians."""
    shell(f"run algorithm={algorithm} env=gymnasium env.id={task} output=out")
    (row,) = csv.DictReader(io.StringIO(shell("table out")[1]))
    assert float(row["policy_return"]) >= least


def test_a_pole_in_other_units_and_with_other_rewards_is_balanced_too():
    write("other.py", OTHER_POLE)
    learner = xcs.Learner(xcs.environment("gymnasium", id="other.py:pole"), "xcs_evidence")
    assert learner.parameters.longest_hold == 1
    assert learner.train(steps=150_000).evaluate()["policy_length"] >= 400


def test_actions_are_held_only_where_random_play_bears_it():
    holds = [
        xcs.Learner(xcs.environment("gymnasium", id=name), "xcs_evidence").parameters.longest_hold
        for name in ("CartPole-v1", "MountainCar-v0", "Acrobot-v1", "FrozenLake-v1")
    ]
    assert holds == [1, 64, 64, 1]


def test_the_discount_suits_the_limit_of_steps_even_after_storing():
    lakes = [
        xcs.environment("gymnasium", id="FrozenLake-v1", **limit)
        for limit in ({}, {"max_steps": 40}, {"max_steps": 150}, {"max_steps": 5000})
    ]
    stored = [xcs.environments.from_dict(lake.to_dict()) for lake in lakes]
    gammas = [xcs.presets.resolve("xcs_evidence", lake, {}).gamma for lake in lakes + stored]
    assert gammas == [0.98, 0.95, 0.9867, 0.99] * 2


def test_a_run_says_which_mechanisms_it_has_and_which_algorithm_suits_the_task(shell):
    task = "run env=gymnasium env.id=MountainCar-v0 steps=200"
    plain = "".join(shell(f"{task} output=a")[1:])
    suited = "".join(shell(f"{task} output=b algorithm=xcs_evidence")[1:])
    assert "try algorithm=xcs_evidence" in plain and "try algorithm" not in suited
    assert all(word in suited for word in ("baseline_rate=0.2", "longest_hold=64", "ga=false"))


def test_a_task_adapts_a_preset_and_an_override_beats_both():
    pole = xcs.environment("gymnasium", id="CartPole-v1")
    on_bits, adapted, overridden = (
        xcs.presets.resolve("xcs_evidence", env, overrides)
        for env, overrides in ((xcs.environment("mux6"), {}), (pole, {}), (pole, {"ga": True}))
    )
    assert [one.ga for one in (on_bits, adapted, overridden)] == [True, False, True]
    assert xcs.presets.resolve("xcs_evidence", pole, {}, size_only=True).baseline_rate == 0


def test_the_listing_and_the_methods_say_that_rules_predict_advantages(shell):
    shell("run algorithm=xcs_evidence env=gymnasium env.id=CartPole-v1 steps=8000 output=out")
    _, listed, said = shell("rules out --csv")
    experience = [int(row["experience"]) for row in csv.DictReader(io.StringIO(listed))]
    assert len(experience) > 2 and experience == sorted(experience, reverse=True)
    assert "A prediction is an advantage" in said
    assert "baseline_rate = 0.2" in " ".join(paragraphs(answer(load("out"))))
