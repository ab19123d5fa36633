import copy
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import xcs
from tests.support.own_files import data_set, plants, text_of
from xcs.environments import from_dict
from xcs.presets import PRESETS

pytestmark = pytest.mark.usefixtures("own_folder")

ROWS = plants()
FRAME = pd.read_csv(io.StringIO(text_of(ROWS)))


def test_folds_are_stratified_and_hold_each_row_out_once():
    held = np.array([data_set(fold=fold).held_out for fold in range(5)])
    assert held.sum(axis=0).tolist() == [1] * len(FRAME)
    counts = np.array([FRAME.species[rows].value_counts().sort_index() for rows in held])
    assert np.ptp(counts, axis=0).max() <= 1
    assert not np.array_equal(data_set(split_seed=1).held_out, held[0])


def test_nothing_is_fitted_on_the_test_rows():
    env = data_set()
    spoilt = [
        ["-999", "violet", "", "1e9", row[-1]] if is_held else row
        for row, is_held in zip(ROWS[1:], env.held_out, strict=True)
    ]
    one, other = (xcs.Learner(e).train(2000) for e in (env, data_set(text_of(ROWS[:1] + spoilt))))
    assert one.digest() == other.digest()
    assert one.rules()["condition"].tolist() == other.rules()["condition"].tolist()
    assert one.evaluate() != other.evaluate()
    exponents = {each.environment.calibration(each.frozen)[2:] for each in (one, other)}
    assert len(exponents) == 1 and exponents != {(1, 1)}


def test_it_learns_mixed_columns_and_scores_as_scikit_learn_would():
    learner = xcs.Learner(data_set(text_of(plants(400)))).train(15_000)
    env = learner.environment
    test = pd.read_csv("data.csv")[env.held_out]
    given = np.array(env.action_names)[learner.predict(test)]
    scores = env.scores(learner.frozen, env.sensations(test, learner.frozen.settings.n_words))
    shares = env.calibration(learner.frozen).probabilities(scores)
    assert learner.evaluate() == pytest.approx(
        {
            "test_accuracy": metrics.accuracy_score(test.species, given),
            "balanced_accuracy": metrics.balanced_accuracy_score(test.species, given),
            "test_auc": metrics.roc_auc_score(test.species, shares, multi_class="ovr"),
            "test_log_loss": metrics.log_loss(test.species, shares),
        }
    )
    np.testing.assert_array_equal(
        learner.confusion(), metrics.confusion_matrix(test.species, given)
    )
    assert learner.evaluate()["test_accuracy"] >= 0.95


def passes(test, row):
    """What a reader would make of one printed test."""
    name = re.search("[a-z]+", test)[0]
    if test == "always" or test.endswith(("is present", "is missing")):
        return test == "always" or pd.isna(row[name]) == test.endswith("missing")
    if pd.isna(row[name]):
        return test.endswith("or missing")
    test = test.removesuffix(" or missing")
    if listed := re.fullmatch(r"\w+ (?:= (.*)|in \{(.*)\})", test):
        return row[name] in (listed[1] or listed[2]).split(", ")
    return eval(test, {}, dict(row))


def test_rules_act_as_they_are_printed():
    learner = xcs.Learner(data_set(), population_size=200).train(3000)
    rules = learner.rules(as_frame=True)
    assert rules.condition.str.contains("or missing").any()
    for _, row in pd.read_csv(io.StringIO(text_of(plants(25, seed=1)))).iterrows():
        read = [all(passes(test, row) for test in text.split(" & ")) for text in rules.condition]
        assert learner.matching(row)["rule"].tolist() == rules.rule[read].tolist()


def test_many_categories_and_classes():
    rows = [["word", "species"], *([f"w{n % 90}", f"c{n % 30}"] for n in range(900))]
    learner = xcs.Learner(data_set(text_of(rows))).train(100_000)
    *kept, other = learner.environment.encoder.features[0].labels
    assert (len(kept), other) == (60, "(other)")
    given = np.array(learner.environment.action_names)[learner.predict([[word] for word in kept])]
    assert np.mean(given == [f"c{int(word[1:]) % 30}" for word in kept]) > 0.9


def test_with_no_matching_rule_the_commonest_class_is_given():
    learner = xcs.Learner(data_set())
    assert learner.environment.action_names[learner.predict(FRAME)[0]] == FRAME.species.mode()[0]


def test_it_is_stored_whole_and_without_its_path():
    data_set()
    env = xcs.environment("csv", path=Path("data.csv").absolute(), target="species", fold=2)
    stored = json.dumps(env.to_dict())
    learner = xcs.Learner(env, memory_bits=1).train(500)
    Path("data.csv").unlink()
    assert str(Path.cwd()) not in stored
    assert from_dict(json.loads(stored)) == env
    assert copy.copy(learner).train(500).digest() == learner.train(500).digest()


def test_a_table_stored_by_the_first_release_is_read():
    x = {"name": "x", "labels": None, "type": "double", "values": "AAAAAAAA+D8AAAAAAAD4fw=="}
    y = {"name": "y", "labels": ["a", "b"], "type": "byte", "values": "AQA="}
    env = from_dict({"kind": "csv", "table": [x, y], "fold": None})
    assert env.table.inputs[0].objects().tolist() == [1.5, None]
    assert env.table.target.objects().tolist() == ["b", "a"]
    assert data_set("x,species\n1.5,b\n,a\n", fold=None).table.packed == [
        x,
        y | {"name": "species"},
    ]
    with pytest.raises(ValueError, match="damaged"):
        from_dict({"kind": "csv", "table": [x, y | {"labels": ["a"]}], "fold": None})


def test_looking_shows_training_rows_in_their_own_terms():
    learner = xcs.Learner(data_set(irrelevant_bits=2)).train(500)
    training = FRAME[~learner.environment.held_out]
    known = set(zip(training.height, training.colour, strict=True))
    assert {tuple(row[:2]) for row in learner.sample_inputs(300)} <= known
    assert re.search("height .* & colour = .* & thorny = ", learner.trace()[0]["input"])
    with pytest.raises(ValueError, match="4 values"):
        learner.matching([1, 2])


@pytest.mark.parametrize("algorithm", PRESETS)
def test_every_preset_learns_from_a_table(algorithm):
    summary = xcs.Learner(data_set(), algorithm).train(4000).summary()
    assert summary["performance_total"] / summary["exploit_problems"] > 0.5


def test_rules_print_dates_and_act_as_they_are_printed():
    days = [f"2024-03-{day:02}" + " 08:30" * (day % 3 == 0) for day in range(1, 21)]
    rows = [["day", "species"], *([day, "ab"[day > "2024-03-11"]] for day in days)]
    learner = xcs.Learner(data_set(text_of(rows), fold=None)).train(500)
    rules = learner.rules(as_frame=True)
    tests = [re.sub(r"2024\S+", r"at('\g<0>')", text) for text in rules.condition]
    for day in days:
        names = {"at": pd.Timestamp, "day": pd.Timestamp(day), "always": True}
        read = rules.rule[[eval(test, names) for test in tests]].tolist()
        for given in (day, pd.Timestamp(day)):
            assert learner.matching([given])["rule"].tolist() == read
