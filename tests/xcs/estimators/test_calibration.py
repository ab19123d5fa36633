import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

import xcs

QUICK = {"algorithm": "ucs", "problems": 20_000, "random_state": 0}


def rows(count, seed, slope, start):
    """Inputs, classes, and each row's true chance of the second class."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(count, 5)), columns=[*"abcde"])
    chances = expit(start + slope * (X.a + X.b)).to_numpy()
    return X, random.random(count) < chances, chances


@pytest.mark.parametrize("algorithm", ["xcs", "ucs"])
@pytest.mark.parametrize(("slope", "start"), [(0, 0), (0, -1), (0, -3), (1.5, 0), (1.5, -4)])
def test_a_populations_probabilities_come_true(algorithm, slope, start):
    fitted = xcs.XCSClassifier(**QUICK | {"algorithm": algorithm})
    fitted.fit(*rows(1500, 0, slope, start)[:2])
    X, _, chances = rows(4000, 1, slope, start)
    given = fitted.predict_proba(X)[:, 1]
    for fifth in np.array_split(np.argsort(given), 5):
        assert given[fifth].mean() == pytest.approx(chances[fifth].mean(), abs=0.08)
    assert fitted.predict(X).tolist() == fitted.learner_.predict(X).astype(bool).tolist()
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(X)[:, 1].tolist() == given.tolist()


def test_without_calibration_it_predicts_the_same_but_is_too_sure():
    (X, y, _), new = rows(600, 0, 0, 0), rows(600, 1, 0, 0)[0]
    plain, usual = (xcs.XCSClassifier(calibrate=c, **QUICK).fit(X, y) for c in (False, True))
    assert plain.predict(new).tolist() == usual.predict(new).tolist()
    assert plain.predict_proba(new).std() > 3 * usual.predict_proba(new).std()
    with pytest.raises(xcs.SettingError, match="max_rules always calibrates"):
        plain.set_params(max_rules=3).fit(X, y)


def test_later_batches_keep_the_calibration():
    fitted = xcs.XCSClassifier(**QUICK)
    for seed in range(3):
        fitted.partial_fit(*rows(600, seed, 0, -3)[:2], classes=[False, True])
    assert abs(fitted.predict_proba(rows(1000, 9, 0, -3)[0])[:, 1] - expit(-3)).mean() < 0.03


def test_the_log_loss_of_a_trial_is_that_of_the_estimator(tmp_path):
    (X, y, _), (new, truth, _) = rows(600, 0, 1, -1), rows(300, 1, 1, -1)
    X, new = X.round(3), new.round(3)
    paths = {name: str(tmp_path / f"{name}.csv") for name in ("path", "test_path")}
    X.assign(y=y).to_csv(paths["path"], index=False)
    new.assign(y=truth).to_csv(paths["test_path"], index=False)
    learner = xcs.Learner(xcs.environment("csv", target="y", **paths), "ucs", population_size=500)
    fitted = xcs.XCSClassifier(population_size=500, **QUICK).fit(X, y)
    learner.train(20_000, callback=lambda one: not one.evaluate(), every=5000)
    assert learner.digest() == fitted.learner_.digest()
    loss = learner.evaluate()["test_log_loss"]
    assert loss == pytest.approx(metrics.log_loss(truth, fitted.predict_proba(new)))
    assert loss == copy.copy(learner).evaluate()["test_log_loss"]
