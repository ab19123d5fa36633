"""A worker runs seed after seed in one learner, and no trial may show a trace of the one before."""

from pathlib import Path

import numpy as np
import pytest

import xcs
from experiments import trials
from experiments.execution.executors import worker
from tests.support.own_files import SELF_ADAPTIVE, plants, text_of, write
from tests.support.sweeps import sweep
from xcs.presets import PRESETS

pytestmark = pytest.mark.usefixtures("own_folder")

ONLY_IN = {"ucs": "mux11", "xcsf": "sine"}
CASES = [
    *(f"algorithm={name} env={ONLY_IN.get(name, 'woods101')}" for name in PRESETS),
    "env=mux6 algorithm.population_size=30",
    "env=mux6 algorithm.initial_population=random",
    "env=mux6 algorithm.initial_population=general",
    "env=mux20 env.reward_noise=0.1",
    "env=rmux6",
    "env=woods2 env.action_noise=0.2",
    "env=tmaze algorithm=xcsmt",
    "env=csv env.path=plants.csv env.target=species",
    "env=gymnasium env.id=FrozenLake-v1",
    "algorithm.own_mutation=rate.py:mutate algorithm.own_measure=rate.py:mean_rate",
]


@pytest.fixture
def made(monkeypatch):
    """The seeds for which a learner was made anew."""
    seeds, make = [], worker._Recipe.learner

    def noted(self, seed):
        seeds.append(seed)
        return make(self, seed)

    monkeypatch.setattr(worker._Recipe, "learner", noted)
    return seeds


def outcomes(plan):
    """From one new worker."""
    tasks = [
        worker.Task(trials.trial_id(one.id, seed), one.id, seed)
        for one, seeds in plan
        for seed in seeds
    ]
    order = worker.Order(tasks, {one.id: one.spec for one, _ in plan}, 1000, 1000)
    return worker.Worker().work(order).trials


def assert_as_if_alone(plan, found):
    alone = [trial for one, seeds in plan for seed in seeds for trial in outcomes([(one, [seed])])]
    for ours, theirs in zip(found, alone, strict=True):
        assert ours.error is None, ours.error
        np.testing.assert_equal(
            *({**vars(t), "results": t.results | {"cpu_seconds": 0}} for t in (ours, theirs))
        )


@pytest.mark.parametrize("overrides", CASES)
def test_a_reused_learner_gives_what_a_new_one_does(overrides, made):
    write("rate.py", SELF_ADAPTIVE)
    Path("plants.csv").write_text(text_of(plants()), encoding="utf-8")
    plan = sweep(f"{overrides} problems=230 seeds=4").plan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "_MOST_REUSED_BYTES", 2**40)
        found = outcomes(plan)
    assert made == [0]
    assert_as_if_alone(plan, found)


def test_another_configuration_gets_a_learner_of_its_own(made):
    plan = sweep("algorithm.beta=0.1,0.2 problems=200 seeds=3").plan
    found = outcomes(plan)
    assert made == [0, 0]
    assert_as_if_alone(plan, found)


def test_a_large_learner_is_not_kept(made):
    outcomes(sweep("algorithm.population_size=200000 problems=10 seeds=2").plan)
    assert made == [0, 1]


def test_a_learner_that_failed_is_not_used_again(made, monkeypatch):
    digest = xcs.Learner.digest
    with monkeypatch.context() as patch:
        patch.setattr(xcs.Learner, "digest", lambda self: 1 / 0 if self.seed == 1 else digest(self))
        found = outcomes(sweep("problems=200 seeds=4").plan)
    assert made == [0, 2]
    assert [trial.status for trial in found] == ["done", "failed", "done", "done"]
