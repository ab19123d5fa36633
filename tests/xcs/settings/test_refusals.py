"""Bad input gets an error that names the cause."""

import math
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import xcs
from tests.support.staging import assert_same_learners, learner_in
from xcs.environments import from_dict
from xcs.settings.declare import declarations


@pytest.mark.parametrize("name", declarations(xcs.Parameters))
def test_every_parameter_refuses_what_it_cannot_be(name):
    declared = declarations(xcs.Parameters)[name]
    wrong = [math.nan, math.inf, -math.inf, 10**400, [1], {}, 1j]
    wrong += [] if declared.optional else [None]
    wrong += [] if declared.kind is bool else [True]
    wrong += [] if declared.kind is str and not declared.choices else ["", "0.5"]
    if declared.kind in (int, float):
        wrong += [
            declared.above if declared.low is None else declared.low - 0.001,
            declared.high * 1.001,
        ]
    wrong += [] if declared.kind is float else [2.5]
    for value in wrong:
        with pytest.raises(xcs.SettingError, match=f"^{name}: must be ") as refusal:
            xcs.Parameters(**{name: value})
        assert refusal.value.key == name


def test_a_value_is_the_same_however_it_is_typed():
    given = xcs.Parameters(population_size=1e3, beta=1, ga=np.False_, optimism=-0.0, nu=np.int8(2))
    plain = xcs.Parameters(population_size=1000, beta=1.0, ga=False, nu=2.0)
    assert repr(given) == repr(plain)


SEEDED = {"initial_population": "seeded"}


@pytest.mark.parametrize(
    ("env", "arguments", "message"),
    [
        ("maze77", {}, "env: .*did you mean maze7"),
        ("MUX6", {}, "env: .*did you mean mux6"),
        ("mux12", {}, "bits: .*did you mean 11"),
        ("parity0", {}, "bits: must be"),
        ("carry5", {}, "bits: carry adds two halves"),
        (None, {}, "env: None is no environment"),
        (["mux6"], {}, "env: .* is no environment"),
        ("Taxi-v4", {}, '"gymnasium", id="Taxi-v4"'),
        (gymnasium.make("Taxi-v4"), {}, '"gymnasium", id="Taxi-v4".*xcs.spaces'),
        (SimpleNamespace(action_space=None), {}, 'id="FILE.py:CLASS"'),
        ("mux6", {"algorithm": "xcsn"}, "algorithm: .*did you mean xcs"),
        ("mux6", {"algorithm": {"beta": 0.1}}, "algorithm: .* is no algorithm"),
        ("mux6", {"betta": 0.1}, "betta: .*did you mean beta"),
        ("mux6", {"algorithm": xcs.Parameters(), "N": 5}, "N: is no parameter"),
        ("mux6", {"selection": "turnament"}, "selection: .*did you mean tournament"),
        ("mux6", {"seed": -1}, "seed: must be"),
        ("mux6", {"seed": None}, "seed: must be"),
        ("mux6", {"seed": 2**64}, "seed: must be"),
        ("mux6", {"theta_mna": 3}, "theta_mna: is 3, but there are 2"),
        ("maze4", {"theta_mna": 8, "population_size": 7}, "theta_mna: needs 8 rules"),
        ("mux6", {"explore_regime": "annealed"}, "explore_until: "),
        ("mux6", {"memory_bits": 8, "initial_population": "general"}, "needs 13,122 rules"),
        ("parity100000", {"population_size": 10**6}, "population_size: .*2 GB"),
        ("mux6", SEEDED, "initial_rules: .*at least one"),
        *(
            ("mux6", SEEDED | {"initial_rules": rule}, "initial_rules: .*looks like ######:1")
            for rule in ("01#:0", "01#0##:2", "01#0##", "01x0##:0", "01#0##/1:0/1")
        ),
    ],
)
def test_a_learner_that_cannot_be_made(env, arguments, message):
    with pytest.raises(xcs.SettingError, match=message):
        xcs.Learner(env, **arguments)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mux6", {"max_steps": 5}, "max_steps: is no option of mux6"),
        ("maze4", {"max_step": 5}, "did you mean max_steps"),
        ("maze4", {"max_steps": 0}, "max_steps: must be"),
        ("maze4", {"rows": ["."]}, "rows: is no option"),
        ("mux6", {"action_noise": math.nan}, "action_noise: must be"),
    ],
)
def test_an_environment_that_cannot_be_made(name, options, message):
    with pytest.raises(xcs.SettingError, match=message):
        xcs.environment(name, **options)


@pytest.mark.parametrize(
    "rows", [[], [""], ["TFT"], ["T.F", "T."], ["T.x"], "T.F", [1, 2], None, [[".", "F"]]]
)
def test_rows_that_are_no_map(rows):
    with pytest.raises(xcs.SettingError, match="rows: "):
        from_dict({"kind": "maze", "rows": rows})


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        *(("train", [n], "problems: must be") for n in (-1, 2.5, "10", math.inf, True, 10**13)),
        *(("sample_inputs", [n], "count: must be") for n in (-1, 2.5, "10", None, 10**13)),
        *(
            ("predict", [inputs], "input must be 6 bits")
            for inputs in (
                *("010101", ["01010"], ["0101012"], ["01#101"], ["０１０１０１"], [None], None, 5),
                *([[0, 1]], [[0, 1, 2, 0, 1, 0]], [[0.5] * 6], [[math.nan] * 6], [[256] * 6]),
                *([[0] * 6, [0] * 5], [0, 1, 0, 1, 0, 1], np.zeros((1, 1, 6))),
            )
        ),
        ("matching", ["0101"], "input must be 6 bits"),
        ("matching", ["010101", "0"], "register must be 2 bits"),
        ("prediction_array", ["010101", "0#"], "register must be 2 bits"),
        ("prediction_array", ["010101", 1], "register must be 2 bits"),
        ("policy", [], "is for mazes"),
        *(("subset", [chosen], "positions") for chosen in ([10**6], [0.5], ["a"], [True], None)),
    ],
)
def test_bad_arguments_lose_nothing(method, arguments, message):
    learner = learner_in("mux6", memory_bits=2).train(50)
    with pytest.raises(ValueError, match=message):
        getattr(learner, method)(*arguments)
    assert_same_learners(learner.train(50), learner_in("mux6", memory_bits=2).train(100))
