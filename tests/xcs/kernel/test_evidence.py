"""Rules that weigh their own evidence: the test against plain statistics, and then each part."""

import copy
import statistics

import numpy as np
import pytest
from pytest import approx

import xcs
from tests.support.reference import Rule
from tests.support.staging import (
    STILL,
    Examples,
    agent_of,
    assert_same_learners,
    compiled,
    learner_in,
    staged,
)
from xcs.kernel.extensions.evidence import tallies, testing

# Only splits change the population. Covering makes one rule of all `#` for each action.
SPLITS = {"split_threshold": 4.5, "p_hash": 1, "ga": False, "p_explore": 1, "beta": 0.025}
SIZES = ("population_size", "mu", "theta_mna")
FIRST_BIT = xcs.environment("majority1", irrelevant_bits=3)


def conditions(learner, action=1):
    rules = learner.rules()
    return sorted(rules["condition"][rules["action"] == action])


def cut_of(env, situations, misses, threshold=1, epsilon_0=1e-9):
    agent = agent_of(learner_in(env, split_threshold=threshold, epsilon_0=epsilon_0))
    evidence = agent.extensions[-1].evidence
    for situation, miss in zip(situations, misses, strict=True):
        compiled(tallies.read_situation)(evidence, situation, agent.settings)
        compiled(tallies.count_miss)(evidence, 0, float(miss))
    return compiled(testing.strongest_cut)(evidence, 0, agent.settings)


def explained(misses, inside):
    """The sum of squares between the two sides, as an analysis of variance has it."""
    sides = [misses[inside], misses[~inside]]
    return sum(len(side) * (side.mean() - misses.mean()) ** 2 for side in sides if len(side))


@pytest.mark.parametrize("seed", range(12))
def test_the_strongest_cut_is_the_one_that_a_plain_search_finds(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers([2, 11, 62, 4], size=(150, 4))
    bit, coarse, fine, category = values.T
    cuts = [(0, bit == 1), (1, coarse == 10), (2, fine == 61)]
    cuts += [(1, (coarse >= v) & (coarse < 10)) for v in range(10)]
    cuts += [(2, (fine >= v) & (fine < 61)) for v in range(61)]
    cuts += [(3, category == v) for v in range(4)]
    planted = cuts[[0, 1, 7, 40, -2, -1][seed % 6]][1]
    misses = rng.normal(size=150) + (1 + seed // 6) * planted
    word, inside = max(cuts, key=lambda cut: explained(misses, cut[1]))

    cut = cut_of(Examples(), 1 << values, misses)
    inside = inside if cut.n_inside == inside.sum() else ~inside  # "missing", or "any value"
    assert (cut.word, cut.n_inside) == (word, inside.sum())
    assert cut.explained == approx(explained(misses, inside), 1e-4)
    assert cut.excess / cut.n_inside == approx(misses[inside].mean() - misses.mean(), 1e-4)
    sensed = 1 << values[:, word]
    assert ((sensed & cut.inside == 0) == inside).all()
    assert ((sensed & cut.outside == 0) == ~inside).all()


def test_the_threshold_is_in_standard_errors_and_a_difference_must_exceed_epsilon_0():
    values = np.zeros((100, 4), np.int64)
    values[:50, 0] = 1
    misses = 0.3 * np.tile([1, -1], 50) + 0.4 * (2 * values[:, 0] - 1)  # r = 0.8, so z = 8
    assert cut_of(Examples(), 1 << values, misses, threshold=7.99).word == 0
    assert cut_of(Examples(), 1 << values, misses, threshold=8.01).word == testing.NO_CUT
    assert cut_of(Examples(), 1 << values, misses, epsilon_0=0.79).word == 0
    assert cut_of(Examples(), 1 << values, misses, epsilon_0=0.81).word == testing.NO_CUT


@pytest.mark.parametrize("miss", [0, 0.1, -1e-200, 1e6])
def test_misses_without_spread_give_no_cut(miss):
    values = np.random.default_rng(0).integers([2, 11, 62, 4], size=(300, 4))
    cut = cut_of(Examples(), 1 << values, np.full(300, miss), threshold=4.5, epsilon_0=1e-12)
    assert cut.word == testing.NO_CUT


@pytest.mark.bounds
def test_a_rule_splits_on_the_bit_that_decides_and_its_halves_start_at_their_means():
    learner = learner_in(FIRST_BIT, **SPLITS)
    learner.train(200, every=1, callback=lambda one: len(conditions(one)) > 1)
    rules = learner.rules()
    halves = rules["action"] == 1
    assert rules["condition"][halves].tolist() == ["0###", "1###"]
    assert rules["origin"][halves].tolist() == ["split"] * 2
    assert rules["prediction"][halves] == approx([0, 1000], abs=200)
    assert learner.train(5000).summary()["specifications"] == 2


def test_noise_alone_seldom_splits_a_rule():
    noisy = xcs.environment("majority1", irrelevant_bits=20, reward_noise=1)

    def needless_splits(threshold):
        values = SPLITS | {"split_threshold": threshold}
        learners = (learner_in(noisy, seed, **values).train(5000) for seed in range(20))
        return sum(one.summary()["specifications"] - 2 for one in learners)

    assert 0 <= needless_splits(4.5) <= 3
    assert needless_splits(2.5) > 100


@pytest.mark.parametrize(("n_classes", "p_random"), [(2, 1), (3, 1), (10, 0.3), (26, 0.2)])
def test_among_many_classes_fewer_answers_are_random(tmp_path, n_classes, p_random):
    rows = "".join(f"{n / 7},class{n % n_classes}\n" for n in range(260))
    (tmp_path / "data.csv").write_text("x,answer\n" + rows)
    env = xcs.environment("csv", path=tmp_path / "data.csv", target="answer")
    assert xcs.presets.resolve("xcs_evidence", env, {}).p_random == p_random


def test_a_real_input_is_split_where_the_answer_changes():
    learner = learner_in("rmux3", **SPLITS | {"drop_fitness": 0.2}).train(20_000)
    assert learner.evaluate()["test_accuracy"] == 1
    assert all({0, 0.5, 1} <= set(ends.round(6).flat) for ends in learner.intervals().values())


def test_categories_and_missing_values_are_split_off():
    learner = learner_in(Examples(), **SPLITS).train(20_000)
    assert learner.rules()["prediction_error"].max() < 0.01
    assert learner.summary()["macroclassifiers"] < 20


@pytest.mark.parametrize(
    ("values", "left"),
    [
        ({"drop_fitness": 0.2}, ["0###", "1###"]),
        ({"drop_fitness": None}, ["0###", "10##", "11##"]),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_bit_that_does_not_matter_is_dropped(values, left, noise):
    env = xcs.environment("majority1", irrelevant_bits=3, reward_noise=noise)
    rules = [Rule(condition, 1, fitness=1) for condition in ("0", "10", "11")]
    learner = staged(env, rules, **STILL, split_threshold=4.5, beta=0.025, **values).train(3000)
    rules = learner.rules()
    assert sorted(rules["condition"][rules["experience"] > 100]) == left


@pytest.mark.parametrize("absorbs", [True, False])
def test_a_noisy_rule_absorbs_only_one_that_predicts_the_same(absorbs):
    env = xcs.environment("parity2", irrelevant_bits=2, reward_noise=0.1)
    rules = [Rule(condition, 1) for condition in ("####", "##1#", "01##")]
    values = {"split_threshold": 4.5, "beta": 0.025, "evidence_absorbs": absorbs}
    learner = staged(env, rules, **STILL, **values).train(3000)
    assert conditions(learner) == ["####", *["##1#"] * (not absorbs), "01##"]
    assert learner.summary()["subsumptions"] == absorbs


def test_condensing_makes_no_more_rules():
    learner = xcs.Learner("mux20", "xcs_evidence", condense_from=15_000).train(20_000)
    assert learner.summary()["specifications"] > 0
    assert learner.rules()["born"].max() < 15_000


def test_a_tally_starts_again_before_its_cells_stop_counting():
    learner = learner_in(FIRST_BIT, **SPLITS).train(1000)
    evidence = agent_of(learner).extensions[-1].evidence
    is_used = evidence.tallies["is_settled"] > 0
    evidence.tallies["count"][is_used] = tallies.MOST_COUNTED
    learner.train(100)
    assert evidence.tallies["count"][is_used].sum() == 100
    assert evidence.cells[is_used, 0].max() < 100


def test_only_the_ga_finds_parity():
    def accuracy(**values):
        learner = xcs.Learner("parity5", "xcs_evidence", **values).train(40_000)
        return learner.evaluate()["test_accuracy"]

    assert (accuracy(), accuracy(ga=False)) == (1, 0.5)


def test_it_solves_a_shuffled_multiplexer_and_a_noisy_one_with_its_defaults():
    shuffled = xcs.Learner(xcs.environment("mux37", shuffle=1), "xcs_evidence").train()
    assert shuffled.evaluate()["test_accuracy"] >= 0.999
    assert shuffled.summary()["optimal_share"] > 0.95
    noisy = xcs.Learner(xcs.environment("mux20", reward_noise=0.3), "xcs_evidence").train()
    assert noisy.evaluate()["test_accuracy"] >= 0.99


@pytest.mark.parametrize("algorithm", ["xcs_evidence", "xcsm_evidence"])
def test_one_setting_serves_every_problem(algorithm):
    def values(name):
        env = xcs.environment(name)
        found = vars(xcs.presets.resolve(algorithm, env, {}))
        assert found["mu"] == approx(1 / (env.n_bits + env.n_intervals), 1e-3)
        return {key: value for key, value in found.items() if key not in SIZES}

    assert all(values(name) == values("mux6") for name in ("mux135", "rmux11", "maze5", "parity5"))


@pytest.mark.parametrize("bits", [1, 8])
def test_any_register_solves_woods101_with_few_rules(bits):
    maze = xcs.environment("woods101", irrelevant_bits=4)
    values = {"memory_bits": bits, "p_random_until": 50_000}
    learners = [xcs.Learner(maze, "xcsm_evidence", seed=s, **values).train() for s in range(3)]
    steps = [one.evaluate()["policy_steps"] for one in learners]
    assert statistics.median(steps) == approx(2.9)
    assert max(one.summary()["macroclassifiers"] for one in learners) < 2000


@pytest.mark.bounds
@pytest.mark.parametrize("env", ["mux11", "rmux6", "woods101"])
def test_it_keeps_to_n_and_goes_on_alike_from_a_copy(env):
    learner = xcs.Learner(env, "xcs_evidence", population_size=30, split_threshold=2).train(2000)
    twin = copy.copy(learner)
    assert_same_learners(learner.train(2000), twin.train(2000))
    assert learner.summary()["microclassifiers"] <= 30 < learner.summary()["specifications"]


def test_a_population_whose_evidence_would_not_fit_in_memory_is_refused():
    with pytest.raises(
        xcs.SettingError, match="each weigh 264 values of the inputs need over 2 GB"
    ):
        xcs.Learner("mux264", "xcs_evidence", population_size=1_000_000)


@pytest.mark.parametrize("change", [{"prediction": "linear"}, {"credit": "strength"}])
def test_an_override_that_would_turn_the_test_off_is_refused(change):
    with pytest.raises(xcs.SettingError, match="xcs_evidence relies on it"):
        xcs.Learner("mux6", "xcs_evidence", **change)
    mux = xcs.environment("mux6")
    assert xcs.presets.resolve("xcs_evidence", mux, change | {"split_threshold": None})


@pytest.mark.parametrize(("algorithm", "threshold"), [("xcs", 4), ("xcs_evidence", None)])
def test_turning_the_test_on_or_off_changes_no_other_default(algorithm, threshold):
    env, change = xcs.environment("mux70"), {"split_threshold": threshold}
    usual, changed = (vars(xcs.presets.resolve(algorithm, env, one)) for one in ({}, change))
    assert changed == usual | change
