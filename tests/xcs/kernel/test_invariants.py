"""What holds under any options. They come from the declarations, so new ones are among them."""

import copy
import itertools
import random

import numpy as np
import pytest
from pytest import approx

import xcs
from tests.support import reference
from tests.support.staging import (
    ESTIMATES,
    Examples,
    agent_of,
    assert_same_learners,
    learner_in,
    rules_of,
)
from xcs.inspection import rule_table
from xcs.kernel.trial import policy
from xcs.settings.declare import declarations

ENVIRONMENTS = [
    *(("parity", {"bits": bits}) for bits in (1, 31, 32, 33, 64)),
    ("mux135", {}),
    ("mux6", {"payoff": "layered"}),
    ("carry", {"bits": 4, "irrelevant_bits": 27}),
    ("majority", {"bits": 3}),
    ("woods2", {"max_steps": 20}),
    ("woods101", {"max_steps": 1}),
    ("maze7", {"max_steps": 12, "irrelevant_bits": 15}),
    ("woods14", {"max_steps": 150}),
]
STEPS = 1500

pytestmark = [pytest.mark.bounds, pytest.mark.usefixtures("no_hang")]


def drawn_value(declared, chooser):
    """Any valid value, and often one at the very end of its range."""
    if declared.choices or declared.kind is bool:
        return chooser.choice(declared.choices or (False, True))
    if declared.kind is str or chooser.random() < 0.5:
        return declared.default
    low = declared.low if declared.above is None else np.nextafter(declared.above, 1)
    between = [declared.kind(chooser.uniform(low, min(declared.high, 12))) for _ in range(3)]
    return chooser.choice([low, declared.high, *between])


def drawn_learner(case, env=None, credit="accuracy", computes=False):
    chooser = random.Random(case)
    name, options = ENVIRONMENTS[case % len(ENVIRONMENTS)]
    noise = {key: chooser.choice([0, 0, 0.2, 1]) for key in ("action_noise", "reward_noise")}
    env = env or xcs.environment(name, **options, **noise)
    while True:
        values = {n: drawn_value(d, chooser) for n, d in declarations(xcs.Parameters).items()}
        bits = values["memory_bits"] = chooser.choice([0, 0, case % 9])
        values["population_size"] = chooser.choice([2, 3, 7, 62, 63, 130, 511, 700])
        values["credit"] = credit
        values |= {"replays": min(values["replays"], 5), "replay_memory": chooser.choice([2, 900])}
        register = "/" + "1" * bits if bits else ""
        values["initial_rules"] = f"{'#' * env.n_bits}{register}:1{register}"
        if case % 4 == 1:  # The usual draws seldom give rules time to split and to settle.
            values |= {"split_threshold": chooser.choice([1, 2]), "evidence_patience": case % 7 + 1}
        values |= {} if computes else {"prediction": "constant"}
        try:
            return learner_in(env, case, **values)
        except xcs.SettingError:
            continue


def train_briefly(learner):
    until = learner.steps + STEPS // 3
    while learner.steps < until:
        learner.train(1 if learner.environment.multi_step else 100)


def assert_totals(learner):
    columns, rules, summary = learner.rules(), list(rules_of(learner).values()), learner.summary()
    assert all(np.isfinite(columns[name]).all() for name in ESTIMATES)
    assert (columns["numerosity"] > 0).all()
    assert summary["microclassifiers"] == reference.size(rules)
    assert summary["microclassifiers"] <= learner.parameters.population_size
    assert summary["macroclassifiers"] == len(rules)
    assert (columns["fitness"] > 0).all() and (columns["prediction_error"] >= 0).all()
    # UCS has no rule before it first explores.
    generality = (
        np.average(columns["generality"], weights=columns["numerosity"]) if rules else np.nan
    )
    assert summary["generality"] == approx(generality, abs=1e-9, nan_ok=True)

    held = agent_of(learner).population
    assert held.total_fitness == approx(columns["fitness"].sum(), 1e-6, 1e-6)
    for total, name in [
        (held.total_prediction, "prediction"),
        (held.total_error, "prediction_error"),
    ]:
        assert total == approx(columns[name] @ columns["numerosity"], abs=1e-4)


def assert_sound(learner):
    assert_totals(learner)
    columns, rules = learner.rules(), list(rules_of(learner).values())
    assert len({(rule.condition, rule.pair) for rule in rules}) == len(rules)
    assert (columns["fitness"] <= 1 + 1e-9).all()
    assert columns["generality"] == approx([rule.generality for rule in rules])

    # Long random inputs match nothing, so each is made to fit one rule.
    chooser, n_bits = random.Random(0), learner.environment.n_bits
    for rule in chooser.choices(rules, k=2):
        bits = "".join(chooser.choice("01") if s == "#" else s for s in rule.condition)
        scanned = [reference.matches(other.condition, bits) for other in rules]
        found = learner.matching(bits[:n_bits], bits[n_bits:])
        assert found["rule"].tolist() == columns["rule"][scanned].tolist()
        array = reference.prediction_array(list(itertools.compress(rules, scanned)))
        shown = learner.prediction_array(bits[:n_bits], bits[n_bits:])["prediction"]
        assert sorted(shown) == approx(sorted(array.values()), abs=1e-6)


@pytest.mark.parametrize("case", range(10 * len(ENVIRONMENTS)))
def test_any_options_keep_the_invariants_and_go_on_alike_from_a_copy(case):
    learner = drawn_learner(case)
    train_briefly(learner)
    assert_sound(learner)
    train_briefly(learner)
    twin = copy.copy(learner)
    train_briefly(learner)
    assert_sound(learner)
    assert_same_learners(learner, twin.train(learner.problems - twin.problems))

    identity = learner.parameters.identity(learner.environment)
    again = learner_in(learner.environment, learner.seed, **identity).train(learner.problems)
    assert_same_learners(learner, again)


OTHER_SYSTEMS = [
    *(("strength", env) for env in ("mux6", "woods101", "rmux3")),
    *(("supervised", env) for env in ("parity33", "rmux6")),
    *(("accuracy", env) for env in ("mux6", "woods1", "rmux3", "sine", "friedman")),
]


@pytest.mark.parametrize("case", range(8 * len(OTHER_SYSTEMS)))
def test_any_options_keep_the_totals_of_zcs_ucs_and_xcsf_and_go_on_alike_from_a_copy(case):
    credit, name = OTHER_SYSTEMS[case % len(OTHER_SYSTEMS)]
    env = xcs.environment(name, **({"max_steps": 15} if "woods" in name else {}))
    learner = drawn_learner(case, env, credit, computes=True)
    train_briefly(learner)
    twin = copy.copy(learner)
    train_briefly(learner)
    assert_totals(learner)
    assert_same_learners(learner, twin.train(learner.problems - twin.problems))


@pytest.mark.parametrize("case", range(20))
def test_any_options_keep_intervals_whole_and_the_index_true(case):
    learner = drawn_learner(case, Examples()).train(STEPS)
    agent, matcher = agent_of(learner), learner.frozen.matcher
    slots = rule_table.live_slots(agent.population)
    conditions = agent.population.conditions[slots]
    for attribute, words in zip(Examples.attributes, conditions.T[1:].tolist(), strict=True):
        for word in words:
            *values, _ = accepted = f"{word:0{attribute.n_values + 1}b}"[::-1]
            assert len(accepted) == attribute.n_values + 1
            assert "0" in accepted
            assert not attribute.ordered or "1" not in "".join(values).strip("1")
    for sensation in learner._trial.world.sensations[:10]:
        arguments = sensation[None], 0, np.zeros(1, np.int64), agent.settings
        policy.greedy_actions(agent.population, matcher, *arguments)
        scanned = slots[~(conditions & matcher.situation).any(axis=1)]
        assert sorted(matcher.match_set.slots[: matcher.match_set.size]) == sorted(scanned)


@pytest.mark.parametrize("niche", ["action_set", "match_set"])
@pytest.mark.parametrize("size", [2, 30, 1100])
def test_long_traces_through_a_crowded_population(size, niche):
    """An action set may be the whole population, and a problem outlasts the longest trace."""
    learner = learner_in(
        xcs.environment("woods14", max_steps=300),
        population_size=size,
        initial_population="random",
        p_hash=0.95,
        trace_decay=0.9,
        cut_traces=False,
        theta_mna=1,
        mu_action=0,
        theta_ga=1,
        ga_niche=niche,
        specify=True,
        specify_experience=0,
        action_set_subsumption=size < 1000,
    )
    assert_sound(learner.train(30))


@pytest.mark.parametrize("env", ["parity1", "parity33", "woods101"])
def test_every_way_of_looking_at_empty_and_full_populations(env):
    learner = learner_in(env, population_size=40, memory_bits=0 if env == "parity1" else 2)
    for problems in (0, 60):
        inputs = learner.train(problems).sample_inputs(5)
        assert len(learner.predict(inputs)) == 5
        assert learner.trace()[0]["input"]
        assert all(0 <= value <= 100 for value in learner.evaluate().values())
        assert_sound(learner.subset([]).train(5))
