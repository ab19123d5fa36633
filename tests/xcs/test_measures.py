"""A measure's declaration is what a trial records, and what every reader goes by."""

import pytest

import xcs
from tests.support.paths import ROOT
from xcs.environments import MEASURES, Memory
from xcs.measures import TIMES_TO_SOLVE, WHOLE_RUN


@pytest.mark.parametrize("name", ["mux6", "rmux6", "maze7", "tmaze", "sine"])
@pytest.mark.parametrize("bits", [0, 1])
def test_a_learner_gives_what_is_declared_and_within_its_limits(name, bits):
    bits = 0 if name == "sine" else bits
    learner = xcs.Learner(name, memory_bits=bits).train(300)
    declared = dict(learner.environment.recorded(Memory(bits)))
    for source, values in (("training", learner.summary()), ("policy", learner.evaluate())):
        for key, value in values.items():
            measure = declared.pop(key)
            assert measure.source == source and measure.limits[0] <= value <= measure.limits[1]
            assert isinstance(value, int) == measure.is_count
    assert declared.keys() == {*TIMES_TO_SOLVE, WHOLE_RUN, "cpu_seconds"}


def test_the_columns_of_table_keep_their_order():
    assert [name for name in MEASURES.of_policy if name != "policy_performance"] == [
        *("policy_steps", "policy_arrivals", "right_turns", "test_accuracy", "balanced_accuracy"),
        *("test_auc", "test_log_loss", "test_mae", "test_r2", "policy_return", "policy_length"),
    ]


@pytest.mark.parametrize("name", ["right_turns", "policy_arrivals", "test_r2", "policy_return"])
def test_a_measure_is_spelt_out_in_one_file(name):
    packages = ("xcs", "experiments", "tracking")
    sources = (path for package in packages for path in (ROOT / package).rglob("*.py"))
    assert sum(f'"{name}"' in path.read_text("utf-8") for path in sources) == 1


def test_an_own_measure_cant_take_a_declared_name():
    def measure(rules):
        return {"right_turns": 1}

    with pytest.raises(ValueError, match="can't be named 'right_turns'"):
        xcs.Learner("tmaze", own_measure=measure).train(50)
