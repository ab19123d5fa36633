import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import xcs
from tests.support.by_hand import worked_out
from xcs import XCSClassifier, XCSRegressor
from xcs.data import scoring
from xcs.small.fitting import small_models
from xcs.small.weighing import Targets

QUICK = {"max_rules": 12, "problems": 15_000, "random_state": 0}


def people(count, seed):
    """Inputs of every kind, and a score that depends on all but `shoe`."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 90, count).astype(float),
            "pay (net)": np.where(random.random(count) < 0.2, np.nan, random.normal(0, 1e4, count)),
            "job": random.choice(["cook", "nurse", "pilot, retired", "clerk", "smith"], count),
            "town": random.choice(np.array(["Ayr", "Bath", "Cork", None], object), count),
            "smokes": random.integers(2, size=count).astype(float),
            "seen": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(365, size=count), "D"),
            "shoe": random.normal(40, 3, count),
        }
    )
    score = (
        2.0 * ((X.age > 60) & (X.smokes == 1))
        + 1.5 * ~(X["pay (net)"] < 5000)
        + 2.0 * X.job.isin(["cook", "pilot, retired"])
        - 2.0 * X.town.isna()
        + 1.5 * (X.seen > "2024-08-01")
    )
    return X, score.to_numpy(), random


def strangers():
    """New rows, with gaps where training had none, and with values that it never saw."""
    X, _, random = people(400, 1)
    X.loc[::7, "job"], X.loc[::9, "town"], X.loc[::11, "smokes"] = "poet", "Derry", 2
    return X.mask(random.random(X.shape) < 0.1)


@pytest.mark.parametrize(
    ("algorithm", "cuts"), [("ucs", [2]), ("xcs", [1, 3]), ("xcs_evidence", [2]), ("ucs", [5])]
)
def test_the_printed_text_is_the_whole_classifier(algorithm, cuts):
    X, score, random = people(1500, 0)
    y = np.array(["low", "mid", "top"])[np.digitize(score + random.logistic(size=1500) / 2, cuts)]
    fitted = XCSClassifier(algorithm=algorithm, **QUICK).fit(X, y)
    classes, probabilities, _ = zip(*worked_out(str(fitted.model_), strangers()), strict=True)
    assert list(classes) == fitted.predict(strangers()).tolist()
    assert np.array(probabilities) == pytest.approx(fitted.predict_proba(strangers()), abs=1e-12)
    assert ("bonus" in str(fitted.model_)) == (cuts == [5])

    rules, holding = fitted.rules_, [one[2] for one in worked_out(str(fitted.model_), X)]
    assert 4 <= len(rules) <= 12 and rules.condition.str.count(" & ").max() < 4
    for rule in rules.itertuples():
        covered = y[[str(rule.rule) in numbers for numbers in holding]]
        is_against = rule.speaks_for.startswith("not ")
        right = sum((covered == rule.speaks_for.removeprefix("not ")) != is_against)
        assert (len(covered), right) == (rule.covers, rule.right)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e6])
def test_the_printed_text_is_the_whole_regressor(unit):
    X, score, random = people(1000, 0)
    fitted = XCSRegressor(**QUICK).fit(X, unit * (score + random.normal(0, 0.3, 1000)))
    numbers = [one[0] for one in worked_out(str(fitted.model_), strangers())]
    assert numbers == pytest.approx(fitted.predict(strangers()), abs=unit * 1e-9)
    X, score, _ = people(500, 2)
    assert fitted.score(X, unit * score) > 0.9


def test_a_line_is_one_rule_and_reads_as_it_acts_whatever_the_columns_are_called():
    names = {"age": "a & b", "job": "x >= 1", "pay (net)": "=1+1", "smokes": "<b>"}
    X, _, random = people(1000, 0)
    y = X.age / 10 - X.shoe / 2 + X["pay (net)"].fillna(0) / 5e3 + 4 * (X.job == "cook") * X.smokes
    X, y = X.rename(columns=names), y + random.normal(0, 0.1, 1000)
    fitted = XCSRegressor(**QUICK | {"max_rules": 4}).fit(X, y)
    assert fitted.rules_.condition.str.startswith("times").sum() == 3 and fitted.score(X, y) > 0.99
    new = strangers().assign(shoe=lambda rows: 2 * rows.shoe - 40).rename(columns=names)
    numbers = [one[0] for one in worked_out(str(fitted.model_), new)]
    assert numbers == pytest.approx(fitted.predict(new), abs=1e-9)


def test_among_many_classes_a_rule_has_points_only_where_they_matter():
    random = np.random.default_rng(0)
    y = random.integers(8, size=800)
    X = random.random((800, 8)) < np.where(np.arange(8) == y[:, None], 0.9, 0.02)
    fitted = XCSClassifier(algorithm="ucs", **QUICK | {"max_rules": 8}).fit(X, y)
    assert sorted(fitted.rules_.speaks_for.str.removeprefix("not ")) == [*"01234567"]
    assert np.count_nonzero(fitted.model_.points) < 8 * 8 / 3


def test_a_column_of_too_many_categories_reads_as_it_acts():
    names = np.array([f"c{n}" for n in range(80)])
    drawn = np.random.default_rng(0).choice(80, 3000, p=np.repeat([8, 1], [10, 70]) / 150)
    fitted = XCSClassifier(**QUICK).fit(pd.DataFrame({"kind": names[drawn]}), drawn < 10)
    rows = pd.DataFrame({"kind": [*names, "new", None]})
    assert "(other)" not in "".join(fitted.rules_.condition)
    probabilities = [one[1] for one in worked_out(str(fitted.model_), rows)]
    assert np.array(probabilities) == pytest.approx(fitted.predict_proba(rows))


def test_each_rule_is_part_of_an_evolved_one():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(600, 12))).add_prefix("b")
    fitted = XCSClassifier(algorithm="ucs", **QUICK).fit(X, (X.b0 & X.b1) | (X.b2 ^ X.b3))
    few = fitted.learner_.subset(range(0, len(fitted.learner_.rules()["rule"]), 10))
    for learner, model in ((fitted.learner_, fitted.model_), (few, *small_models(few, [12]))):
        evolved = [set(one.split(" & ")) for one in learner.rules()["condition"]]
        assert model.conditions
        for condition in model.rules()["condition"]:
            assert any(set(condition.split(" & ")) <= one for one in evolved)


def test_it_finds_the_columns_of_the_11_multiplexer():
    bits = np.random.default_rng(5).integers(2, size=(3000, 14))
    y = bits[np.arange(3000), 3 + bits[:, :3] @ [4, 2, 1]]
    fitted = XCSClassifier(algorithm="ucs", max_rules=12, random_state=0).fit(bits[:2000], y[:2000])
    assert fitted.score(bits[2000:], y[2000:]) == 1
    assert np.flatnonzero(fitted.feature_importances_).tolist() == list(range(11))


def test_it_finds_two_loci_that_act_only_together():
    random = np.random.default_rng(5)
    loci = random.binomial(2, 0.5, (1600, 20))
    y = random.random(1600) < np.where((loci[:, 4] == 1) ^ (loci[:, 9] == 1), 0.8, 0.2)
    fitted = XCSClassifier(algorithm="ucs", max_rules=12, random_state=0).fit(loci, y)
    assert fitted.feature_importances_[[4, 9]].sum() > 0.6
    assert fitted.interactions_.loc[0, ["one", "other"]].tolist() == ["x4", "x9"]


def test_columns_that_only_add_up_are_no_pair():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(2000, 5)), columns=[*"abcde"])
    fitted = XCSRegressor(**QUICK).fit(X, 3 * X.a + X.b + 2 * (X.c ^ X.d))
    assert fitted.feature_importances_ == pytest.approx(np.array([3, 1, 2, 2, 0]) / 8, abs=0.02)
    pairs = fitted.interactions_.query("strength > 0.02")
    assert pairs.to_numpy().tolist() == [["c", "d", pytest.approx(2 / 8, abs=0.02)]]


def test_a_whole_populations_importances_follow_the_size_of_each_effect():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((1000, 4)), columns=[*"abcd"]).assign(e=[0, 1] * 500)
    fitted = XCSRegressor(problems=10_000, random_state=0).fit(X, 3 * X.a + X.b)
    assert fitted.feature_importances_ == pytest.approx([0.75, 0.25, 0, 0, 0], abs=0.03)
    assert fitted.interactions_.strength.max() < 0.03
    assert fitted.partial_fit(X, 3 * X.c + X.b).feature_importances_.argmax() == 2


def test_a_whole_population_has_importances_but_no_small_model():
    X = np.random.default_rng(0).integers(2, size=(500, 6))
    fitted = XCSClassifier(**QUICK).fit(X, X[:, 1] ^ X[:, 4])
    assert not hasattr(fitted, "partial_fit")
    fitted.set_params(max_rules=None).fit(X, X[:, 2] ^ X[:, 4])
    assert (
        fitted.feature_importances_[[2, 4]].sum() > 0.8 and fitted.score(X, X[:, 2] ^ X[:, 4]) == 1
    )
    assert fitted.interactions_.loc[0, ["one", "other"]].tolist() == ["x2", "x4"]
    assert pickle.loads(pickle.dumps(fitted)).interactions_.equals(fitted.interactions_)
    with pytest.raises(AttributeError, match="needs a fit with max_rules"):
        fitted.rules_  # noqa: B018


def test_probabilities_are_true_and_a_rare_class_is_still_predicted():
    X, score, random = people(4000, 0)
    fitted = XCSClassifier(algorithm="ucs", **QUICK).fit(X, random.random(4000) < expit(score - 6))
    X, score, random = people(4000, 1)
    truth, given = expit(score - 6), fitted.predict_proba(X)[:, 1]
    assert given.mean() == pytest.approx(truth.mean(), abs=0.015)
    assert abs(given - truth).mean() < 0.03
    assert metrics.balanced_accuracy_score(random.random(4000) < truth, fitted.predict(X)) > 0.75


def test_a_coin_gets_no_confident_rule_and_a_constant_gets_none():
    X, _, random = people(1000, 0)
    coin = XCSClassifier(**QUICK).fit(X, random.integers(2, size=1000))
    assert abs(coin.predict_proba(people(1000, 1)[0]) - 0.5).mean() < 0.12
    constant = XCSRegressor(**QUICK).fit(X, np.full(1000, 7.25))
    assert constant.rules_.empty and set(constant.predict(X)) == {7.25}
    assert not constant.feature_importances_.any() and constant.interactions_.empty


def test_no_rule_says_again_what_another_does():
    X = pd.DataFrame({"empty": np.nan, "day": np.arange(200) % 7})
    conditions = set(XCSClassifier(**QUICK).fit(X, X.day > 3).rules_.condition)
    assert len(conditions & {"day < 3.5", "day >= 3.5"}) == 1
    fitted = XCSRegressor(**QUICK).fit(X, X.day**2 % 5)
    assert len(fitted.rules_) <= 6 and fitted.score(X, X.day**2 % 5) > 0.99


def test_rows_count_by_their_weights():
    fitted = XCSClassifier(**QUICK).fit([[0]] * 40, [0, 1] * 20, sample_weight=[1, 3] * 20)
    assert fitted.predict_proba([[0]])[0] == pytest.approx([0.25, 0.75], abs=0.005)


def test_held_out_rows_have_no_say(tmp_path):
    X, score, _ = people(600, 0)
    X.assign(y=score > 2).to_csv(tmp_path / "train.csv", index=False)
    printed = set()
    for seed in (1, 2):
        X, score, _ = people(200, seed)
        X.assign(y=score > seed).to_csv(tmp_path / "test.csv", index=False)
        paths = {"path": str(tmp_path / "train.csv"), "test_path": str(tmp_path / "test.csv")}
        learner = xcs.Learner(xcs.environment("csv", target="y", **paths), "ucs").train(5000)
        printed.add(str(small_models(learner, [12])[0]))
    assert len(printed) == 1


def test_a_pickle_predicts_the_same_and_holds_no_rows():
    fitted = []
    for count in (1000, 8000):
        X, score, _ = people(count, 0)
        fitted.append(XCSClassifier(population_size=300, **QUICK).fit(X, score > 2))
    assert len(pickle.dumps(fitted[1].model_)) < 1.5 * len(pickle.dumps(fitted[0].model_))
    copy = pickle.loads(pickle.dumps(fitted[1]))
    assert not len(copy.learner_.environment.table.answers)
    assert copy.predict_proba(X).tolist() == fitted[1].predict_proba(X).tolist()
    assert copy.rules_.equals(fitted[1].rules_)


def test_a_small_model_that_a_release_pickled_reads_and_predicts_as_it_did():
    path = Path(__file__).parents[2] / "samples" / "estimator_v3_small.pickle"
    stored = pickle.loads(path.read_bytes())
    estimator = stored["estimator"]
    assert estimator.predict_proba(stored["rows"]) == pytest.approx(
        np.array(stored["probabilities"])
    )
    assert estimator.rules_.condition.tolist() == stored["conditions"]


@pytest.mark.parametrize("size", [0, -1, 2.5, True, "12"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(xcs.SettingError, match=r"max_rules.*whole number from 1"):
        XCSClassifier(max_rules=size).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_weights_and_scores_are_scikit_learns(n_classes):
    random = np.random.default_rng(0)
    covers, shares = random.random((5, 500)) < 0.3, random.random(500) * 2
    y = (covers[:3].sum(axis=0) + random.integers(2, size=500)) % n_classes
    fit = Targets(y.astype(float), n_classes, shares).fit(covers)
    theirs = LogisticRegression(tol=1e-8).fit(covers.T, y, shares)
    assert pytest.approx(theirs.coef_, abs=0.005) == fit.weights[1:].T

    given = theirs.predict_proba(covers.T)
    assert scoring.auc(y, given) == pytest.approx(
        metrics.roc_auc_score(np.eye(n_classes)[y], given)
    )
    assert scoring.log_loss(y, given) == pytest.approx(metrics.log_loss(y, given))
