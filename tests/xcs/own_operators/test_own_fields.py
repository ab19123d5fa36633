"""A user's own parameters, and own state in each rule."""

import dataclasses
import io
import pickle

import numpy as np
import pytest
from numba.core import event

import xcs
from tests.support.own_files import SELF_ADAPTIVE, write
from tests.support.paths import SAMPLES
from xcs.kernel.rules.extra_state import EXTRAS
from xcs.kernel.rules.rule import RULE, Child
from xcs.operators import standard_mutation
from xcs.user_code import code

pytestmark = pytest.mark.usefixtures("own_folder")

PARAMETERS = {"step": 2}
STATE = {"depth": 1}

EVERY_HOOK = """
    from xcs.operators import *

    PARAMETERS = {"tag": 7, "is_on": True, "weight": 1.0}
    STATE = {"updates": 0, "kind": -1, "crossed": 0}

    def birth(child, origin, situation, settings, rng):
        child.updates = 0
        child.kind = 10 * origin + settings.tag

    def update(rule, payoff, fitness_share, settings):
        rule.updates += 1 if settings.is_on else 2
        standard_update(rule, payoff, fitness_share, settings)

    def crossover(first, second, settings, rng):
        first.crossed, second.crossed = 1, 1
        standard_crossover(first, second, settings, rng)

    def selection(rules, niche, settings, rng):
        for slot in niche:
            assert rules[slot].updates == rules[slot].experience and slot < len(rules)
        return standard_selection(rules, niche, settings, rng)

    def accuracy(rule, settings):
        assert rule.updates == rule.experience
        return settings.weight * standard_accuracy(rule, settings)

    def deletion_vote(rule, mean_fitness, settings):
        assert rule.updates == rule.experience
        return standard_deletion_vote(rule, mean_fitness, settings)

    def subsumption(rule, settings):
        return rule.updates > settings.theta_sub and rule.prediction_error < settings.epsilon_0
"""
HOOKS = ("birth", "update", "crossover", "selection", "accuracy", "deletion_vote", "subsumption")


def adaptive(**overrides):
    write("mine.py", SELF_ADAPTIVE)
    return xcs.Learner("mux11", own_mutation="mine.py:mutate", **overrides)


def with_head(head, body="pass", hook="mutation", arguments="child, situation, settings, rng"):
    write("bad.py", f"{head}\ndef f({arguments}):\n    {body}\n")
    return {f"own_{hook}": "bad.py:f"}


def test_the_rate_stays_without_tau_and_moves_with_it():
    still = adaptive(own={"tau": 0}).train(5000).rules()
    assert set(still["rate"]) == {0.04}
    with event.install_recorder("numba:compile") as compilations:
        moving = adaptive().train(5000).rules(as_frame=True)
    assert not compilations.buffer
    assert moving[moving["origin"] == "ga"]["rate"].nunique() > 100
    assert set(adaptive().train(10).rules()["rate"]) == {0.04}


def test_every_operator_sees_the_state_of_its_own_rule():
    write("all.py", EVERY_HOOK)
    usual = {"population_size": 100, "specify": True, "specify_experience": 0}
    usual |= {"initial_population": "seeded", "initial_rules": "0##########:0"}
    hooks = {f"own_{hook}": f"all.py:{hook}" for hook in HOOKS}
    learner = xcs.Learner(
        xcs.environment("mux11", payoff="layered"), **usual, **hooks, own={"tag": 3}
    )
    seen = set(zip(learner.rules()["origin"], learner.rules()["kind"], strict=True))
    for _ in range(20):
        rules = learner.train(100).rules()
        assert np.array_equal(rules["updates"], rules["experience"])
        seen |= set(zip(rules["origin"], rules["kind"], strict=True))
    assert seen == {("initial", 3), ("covering", 13), ("ga", 23), ("specify", 33)}
    assert rules["crossed"].any()
    assert learner.digest() == xcs.Learner(learner.environment, **usual).train(2000).digest()


def deepen(child, situation, settings, rng):
    child.depth += settings.step
    standard_mutation(child, situation, settings, rng)


def test_state_passes_from_parent_to_child_beside_the_engines_own():
    learner = xcs.Learner("mux11", own_mutation=deepen, experience_horizon=1000).train(3000)
    rules = learner.rules()
    assert set(rules["depth"] % 2) == {1} and rules["depth"].max() > 10
    assert learner.digest() == xcs.Learner("mux11", experience_horizon=1000).train(3000).digest()


def test_a_saved_learner_keeps_both_and_shows_them_without_running_the_code(monkeypatch):
    learner = adaptive(own={"tau": 0.2}).train(2000)
    learner.save(saved := io.BytesIO())
    rates, copy = learner.rules()["rate"], pickle.loads(pickle.dumps(learner))
    assert copy.train(2000).digest() == learner.train(2000).digest()
    assert np.array_equal(copy.rules()["rate"], learner.rules()["rate"])
    monkeypatch.setattr(code, "_trusted", {})
    strangers = xcs.Learner.load(io.BytesIO(saved.getvalue()))
    assert np.array_equal(strangers.rules()["rate"], rates)
    assert strangers.parameters.own == {"tau": 0.2}


@pytest.mark.parametrize("name", ["file", "header", "curves", "conditions"])
def test_state_may_have_the_name_of_a_part_of_the_saved_file(name):
    write("m.py", f"STATE = {{'{name}': 2.5}}\ndef size(rules):\n    return 1\n")
    learner = xcs.Learner("mux6", own_measure="m.py:size").train(100)
    assert set(pickle.loads(pickle.dumps(learner)).rules()[name]) == {2.5}


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("PARAMETERS = {'beta': 0.1}", "PARAMETERS can't have 'beta'"),
        ("PARAMETERS = {'n_bits': 1}", "PARAMETERS can't have 'n_bits'"),
        ("STATE = {'fitness': 0}", "STATE can't have 'fitness'"),
        ("STATE = {'born': 0}", "STATE can't have 'born'"),
        ("STATE = {'a b': 0}", "a name is a word"),
        ("STATE = {'a': 0}; PARAMETERS = {'a': 0}", "a is in both"),
        ("STATE = {'a': 'text'}", "must give a a number"),
        ("STATE = {'a': 1e999}", "must give a a number"),
        ("STATE = {'a': 1 / 25}", "plain numbers"),
        ("STATE = {'a': 0}; STATE['a'] = 1; x = lambda c: c.a", "written out once"),
        ("PARAMETERS = ['tau']", "plain numbers"),
    ],
)
def test_a_bad_declaration_is_refused(head, message):
    with pytest.raises(xcs.SettingError, match=f"own_mutation: bad.py: .*{message}"):
        xcs.Learner("mux6", **with_head(head))


def test_two_files_must_agree_on_a_name():
    other = with_head("STATE = {'rate': 0.1}", hook="birth", arguments="a, b, c, d, e")
    with pytest.raises(xcs.SettingError, match=r"has rate=0.1, but mine.py has rate=0.04"):
        adaptive(**other)


def test_no_name_of_a_rule_can_be_declared():
    columns = xcs.Learner("woods101", "xcsmt").rules()
    for name in {*RULE.names, *Child.field_names(), *columns, *(one.name for one in EXTRAS)}:
        with pytest.raises(xcs.SettingError, match=f"STATE can't have '{name}'"):
            xcs.Learner("mux6", **with_head(f"STATE = {{'{name}': 0}}"))


def test_a_saved_learner_whose_code_has_ordinary_variables_of_those_names_goes_on():
    learner = xcs.Learner.load(SAMPLES / "learner_v2_plain_variables.npz", run_code=True)
    assert (learner.digest(), learner.summary()["size"]) == ("2bd755d0a38532c5", 27)
    assert learner.train(100).digest() == "84fac0b936621d97" and "scale" not in learner.rules()


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"taux": 1}, "own.taux: isn't among the PARAMETERS .*did you mean tau"),
        ({"tau": "high"}, "own.tau: must be a number"),
        ({"tau": float("nan")}, "own.tau: must be a number"),
        ({"tau": True}, "own.tau: must be a number"),
        (0.5, "own: must be names with values"),
    ],
)
def test_a_bad_value_is_refused(own, message):
    with pytest.raises(xcs.SettingError, match=message):
        adaptive(own=own)


def test_a_parameter_has_the_type_of_its_default_and_must_be_read():
    with pytest.raises(xcs.SettingError, match=r"whole number like its default, 2.*as 2\.0"):
        xcs.Learner("mux6", own_mutation=deepen, own={"step": 0.5})
    with pytest.raises(xcs.SettingError, match=r"an operator that reads settings\.a"):
        xcs.Learner("mux6", **with_head("PARAMETERS = {'a': 1}"), own={"a": 2})


@pytest.mark.parametrize(
    ("hook", "arguments", "body", "message"),
    [
        ("accuracy", "rule, settings", "rule.a = 1; return 1", "can't set a rule's a"),
        ("mutation", "child, s, settings, rng", "settings.tau = 1", "can't set settings.tau"),
        ("mutation", "child, s, settings, rng", "child.a = settings.tauu", "did you mean tau"),
        ("selection", "rules, n, settings, rng", "rules[0].a = 1; return 0", "can't set a rule's"),
    ],
)
def test_a_wrong_use_doesnt_compile(hook, arguments, body, message):
    given = with_head("STATE = {'a': 0}; PARAMETERS = {'tau': 1}", body, hook, arguments)
    with pytest.raises(xcs.SettingError, match=f"bad.py, line 3: doesn't compile: .*{message}"):
        xcs.Learner("mux6", **given)


def test_state_stays_finite_and_slots_are_checked():
    with pytest.raises(ValueError, match="A rule's a must be a number"):
        xcs.Learner("mux6", **with_head("STATE = {'a': 9}", "child.a *= 1e60")).train(5000)
    far = with_head("STATE = {'a': 0}", "return rules[10**6].a", "selection", "rules, n, s, r")
    with pytest.raises(IndexError):
        xcs.Learner("mux6", **far).train(1000)


def test_parameters_with_own_values_are_values():
    parameters = adaptive(own={"tau": 1}).parameters
    assert parameters in {dataclasses.replace(parameters)}
    identity = parameters.identity(xcs.environment("mux11"))
    assert identity["own"] == {"tau": 1.0} and xcs.Parameters(**identity) == parameters


def test_a_parameter_that_is_read_by_getattr_is_part_of_the_identity():
    given = with_head("PARAMETERS = {'a': 1}", "child.prediction = getattr(settings, 'a')")
    learner = xcs.Learner("mux6", **given)
    assert learner.parameters.identity(learner.environment)["own"] == {"a": 1}
