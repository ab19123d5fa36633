import io
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import xcs
from tests.support.own_files import plants, text_of
from xcs import XCSClassifier

pytestmark = pytest.mark.usefixtures("own_folder")

SAMPLES = Path(__file__).parents[2] / "samples"
X, Y = datasets.load_wine(return_X_y=True)


def small(**keywords):
    return XCSClassifier(**{"problems": 2000, "population_size": 400, "random_state": 0} | keywords)


@pytest.mark.parametrize(
    "estimator",
    [
        small(),
        small(algorithm="ucs"),
        xcs.XCSRegressor(problems=2000, population_size=200),
        small(algorithm="ucs", max_rules=6),
        xcs.XCSRegressor(problems=2000, population_size=200, max_rules=6),
    ],
    ids=["xcs", "ucs", "xcsf", "small classifier", "small regressor"],
)
def test_it_passes_scikit_learns_checks(estimator):
    random = {"check_sample_weight_equivalence_on_dense_data": "rows are drawn at random"}
    outcomes = check_estimator(estimator, on_skip=None, on_fail=None, expected_failed_checks=random)
    assert [(o["check_name"], o["exception"]) for o in outcomes if o["status"] == "failed"] == []
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_it_learns_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), XCSClassifier(problems=10_000, random_state=0))
    assert cross_val_score(pipeline, X, Y, cv=3).mean() > 0.9


def test_every_memory_order_and_a_frame_give_the_same_classifier():
    forms = [X, np.asfortranarray(X), X[::-1].copy()[::-1], X.tolist(), pd.DataFrame(X)]
    fitted = [small().fit(form, Y) for form in forms]
    assert len({one.learner_.digest() for one in fitted}) == 1
    assert len({one.predict_proba(x).tobytes() for one, x in zip(fitted, forms, strict=True)}) == 1


def test_a_mixed_frame_with_text_labels():
    train, test = (pd.read_csv(io.StringIO(text_of(plants(300, seed)))) for seed in (0, 1))
    classifier = small(problems=10_000).fit(train.drop(columns="species"), train.species)
    inputs = test.drop(columns="species")
    assert classifier.score(inputs, test.species) > 0.9
    assert (
        classifier.predict(inputs.convert_dtypes()).tolist() == classifier.predict(inputs).tolist()
    )
    assert set(classifier.learner_.rules()["class"]) == {"fern", "rose", "tree"}
    with pytest.raises(ValueError, match="feature names"):
        classifier.predict(inputs.iloc[:, ::-1])


def test_numbers_can_be_categories():
    fitted = small(categories=[0], parameters={"chi": 0.5}).fit([[1, 1], [2, 2], [3, 3]], [0, 1, 0])
    assert [one.ordered for one in fitted.learner_.environment.attributes] == [False, True]
    assert fitted.learner_.parameters.chi == 0.5
    with pytest.raises(xcs.SettingError, match="no column 'z'"):
        small(categories=["z"]).fit(X, Y)


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch, shell):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    status, _, err = shell("run env=gymnasium env.id=FrozenLake-v1")
    assert status == 2 and "pip install 'xcslab[gymnasium]'" in err


@pytest.mark.parametrize("form", [list, np.array])
def test_categories_may_be_a_mask(form):
    rows = np.random.default_rng(0).integers(0, 4, (50, 3))
    fitted = small(categories=form([False, False, True])).fit(rows, rows[:, 2] == 1)
    features = fitted.learner_.environment.encoder.features
    assert [feature.cuts is None for feature in features] == [False, False, True]
    with pytest.raises(ValueError, match="not 1 and 0"):
        small(categories=form([0, 0, 1])).fit(rows, rows[:, 2] == 1)
    with pytest.raises(ValueError, match="for each of the 3 columns"):
        small(categories=form([False, True])).fit(rows, rows[:, 2] == 1)


@pytest.mark.parametrize("fitted_on", [bool, int, "category"])
@pytest.mark.parametrize("asked_in", [bool, int, float])
def test_true_is_one_and_false_is_zero(fitted_on, asked_in):
    flags = pd.DataFrame({"flag": [0, 1, 1] * 10})
    fitted = small().fit(flags.astype(fitted_on), flags["flag"])
    assert fitted.score(flags.astype(asked_in), flags["flag"]) == 1


def test_a_column_of_unknown_categories_gets_a_warning():
    fitted = small().fit(pd.DataFrame({"a": ["yes", "no"] * 5}), [1, 0] * 5)
    with pytest.warns(UserWarning, match="'a' holds only categories that weren't in training"):
        fitted.predict(pd.DataFrame({"a": ["Y", "N"]}))


def test_rows_are_drawn_in_proportion_to_their_weights():
    rows, classes = [[0]] * 3, ["a", "b", "c"]
    fitted = small(problems=20_000, beta=0.002).fit(rows, classes, sample_weight=[1, 3, 0])
    assert fitted.predict_proba(rows[:1])[0] == pytest.approx([0.25, 0.75, 0], abs=0.05)
    same = small().fit(X, Y, sample_weight=np.full(len(Y), 7)).learner_
    assert same.digest() == small().fit(X, Y).learner_.digest()
    with pytest.raises(ValueError, match="Negative"):
        small().fit(rows, classes, sample_weight=[1, -1, 1])


def test_partial_fit_goes_on_with_the_first_batchs_bins_also_after_pickling():
    twice = small().partial_fit(X, Y, classes=[0, 1, 2]).partial_fit(X, Y)
    assert twice.learner_.digest() == small(problems=4000).fit(X, Y).learner_.digest()

    first = small().partial_fit(X[::2][Y[::2] < 2], Y[::2][Y[::2] < 2], classes=[0, 1, 2])
    features = first.learner_.environment.encoder.features
    first.partial_fit(X[1::2], Y[1::2], sample_weight=1 + Y[1::2])
    copy = pickle.loads(pickle.dumps(first))
    for one in (first, copy):
        one.set_params(problems=20_000).partial_fit(X, Y)
    assert copy.learner_.digest() == first.learner_.digest() and first.score(X, Y) > 0.9
    assert copy.learner_.environment.encoder.features == features


def test_partial_fit_refuses_unknown_classes_and_keeps_what_it_has():
    with pytest.raises(ValueError, match="classes must be passed"):
        small().partial_fit(X, Y)
    fitted = small().partial_fit(X, Y, classes=[0, 1, 2])
    digest = fitted.learner_.digest()
    with pytest.raises(ValueError, match="y holds 3"):
        fitted.partial_fit(X, Y + 1)
    assert fitted.learner_.digest() == digest


def test_verbose_shows_progress(capsys):
    small(verbose=1).fit(X, Y)
    assert "2000/2000" in capsys.readouterr().err


def test_ucs_classifies_and_the_regressor_beats_a_straight_line():
    assert cross_val_score(small(algorithm="ucs"), X, Y, cv=3).mean() > 0.85
    inputs, targets = datasets.make_friedman1(900, 5, random_state=0)
    scores = [
        model.fit(inputs[:700], targets[:700]).score(inputs[700:], targets[700:])
        for model in (xcs.XCSRegressor(random_state=0), LinearRegression())
    ]
    assert scores[0] > 0.9 > scores[1]


def test_the_regressor_copes_with_an_outlier_a_narrow_first_batch_and_dates():
    inputs = np.random.default_rng(0).random((300, 2))
    targets = inputs @ [3, 2]
    spoilt = np.vstack([[9999, 0.5], inputs[1:]])
    assert xcs.XCSRegressor(random_state=0).fit(spoilt, targets).score(inputs, targets) > 0.95

    inputs[:, 0] = 1 + np.arange(300) // 50
    targets, regressor = inputs @ [3, 2], xcs.XCSRegressor(random_state=0)
    regressor.partial_fit(inputs[:50], targets[:50]).partial_fit(inputs, targets)
    assert regressor.score(inputs, targets) > 0.95

    days = pd.date_range("2024-01-01", periods=300, tz="UTC")
    frame = pd.DataFrame({"day": days, "naive": days.tz_localize(None), "age": days - days[0]})
    regressor = xcs.XCSRegressor(random_state=0, problems=3000).fit(frame, np.arange(300))
    assert regressor.predict(frame) == pytest.approx(np.arange(300), abs=2)


@pytest.mark.parametrize("name", ["v1_classifier", "v2_classifier", "v2_regressor"])
def test_an_estimator_that_a_release_pickled_predicts_as_it_did(name):
    """Each sample has what its own release predicted. The first names `xcs.classifier`."""
    stored = pickle.loads((SAMPLES / f"estimator_{name}.pickle").read_bytes())
    estimator, rows = stored["estimator"], stored["rows"]
    assert estimator.learner_.digest() == stored["digest"]
    assert estimator.predict(rows).tolist() == stored["predictions"]
    if "probabilities" in stored:
        assert estimator.predict_proba(rows).tolist() == stored["probabilities"]
    assert estimator.get_params()["problems"] == 600 and "problems=600" in repr(estimator)
    assert estimator.partial_fit(rows, stored["predictions"]).learner_.problems == 1200


@pytest.mark.parametrize("estimator", [small(), xcs.XCSRegressor(problems=2000, random_state=0)])
def test_a_pickle_holds_no_training_rows_and_predicts_the_same(estimator):
    frame = pd.DataFrame(X[:, :3], columns=list("abc")).assign(kind=["u", "v"] * 89)
    estimator.partial_fit(frame, Y, **{"classes": [0, 1, 2]} if is_classifier(estimator) else {})
    estimator.partial_fit(frame, Y, sample_weight=1 + Y)
    copy = pickle.loads(pickle.dumps(estimator))
    stored = copy.learner_.environment.to_dict()
    assert [column["values"] for column in stored["table"]] == [""] * 5 and "weights" not in stored
    assert copy.predict(frame).tolist() == estimator.predict(frame).tolist()
    assert copy.learner_.rules(as_frame=True).equals(estimator.learner_.rules(as_frame=True))
    with pytest.raises(ValueError, match="holds no rows"):
        copy.learner_.train(1)
    digests = {one.partial_fit(frame, Y).learner_.digest() for one in (copy, estimator)}
    assert len(digests) == 1 and estimator.learner_.train(1).problems == 6001


def test_even_steps_that_the_class_follows_are_left_out():
    frame = pd.DataFrame({"pos": range(10, 1790, 10), "a": X[:, 0]})
    with pytest.warns(UserWarning, match=r"keep=\['pos'\]"):
        fitted = small().fit(frame, Y)
    assert fitted.predict(frame).tolist() == fitted.predict(frame.assign(pos=0)).tolist()


def test_a_frames_identifiers_are_learnt_from_only_if_asked():
    frame = pd.DataFrame({"id": range(178), "patient_id": np.arange(178) // 2, "a": X[:, 0]})

    def used(estimator):
        return [one.name for one in estimator.learner_.environment.encoder.features]

    with pytest.warns(UserWarning, match=r"keep=\['id', 'patient_id'\]"):
        fitted = small().fit(frame, Y)
    alone = small().fit(frame[["a"]], Y)
    assert used(fitted) == ["a"]
    assert fitted.predict(frame).tolist() == alone.predict(frame[["a"]]).tolist()
    assert used(small(keep=["id", "patient_id"]).fit(frame, Y)) == list(frame)
    assert used(small().fit(frame.to_numpy(), Y)) == ["x0", "x1", "x2"]
    with pytest.raises(ValueError, match="no column 'ID'"):
        small(keep=["ID"]).fit(frame, Y)
