"""The trials that earlier releases stored still repeat, although some options are gone."""

import pytest

import tracking
from experiments import trials
from tests.support.paths import SAMPLES


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_trial_repeats(version):
    folder = tracking.Folder(SAMPLES / f"format-{version}")
    done = [(one, folder.spec(one.configuration)) for one in folder.trials() if not one.error]
    learnt = [(trial, spec) for trial, spec in done if "environment" in spec]
    assert len(learnt) == 4
    for trial, spec in learnt:
        learner = trials.learner(spec, trial.seed).train(spec["problems"])
        assert learner.digest() == trial.results["digest"]
