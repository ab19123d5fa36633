"""FIGS or RIPPER on the folds that `small_models.py` sends. It runs in the peers' environment."""

import json
import sys
import time
import warnings
from typing import Any

import imodels
import numpy as np
import pandas as pd
import wittgenstein


def figs(train: pd.DataFrame, y: Any, test: pd.DataFrame) -> tuple[Any, int]:
    """Its size is its number of splits, which is 12 by default."""
    train = pd.get_dummies(train, dtype=float)
    test = pd.get_dummies(test, dtype=float).reindex(columns=train.columns, fill_value=0.0)
    if y.dtype.kind == "f":
        model = imodels.FIGSRegressor(random_state=0).fit(train.to_numpy(), y)
        return model.predict(test.to_numpy()), model.complexity_
    model = imodels.FIGSClassifier(random_state=0).fit(train.to_numpy(), y)
    return model.predict_proba(test.to_numpy()), model.complexity_


def ripper(train: pd.DataFrame, y: Any, test: pd.DataFrame) -> tuple[Any, int]:
    """It knows two classes, so it learns the rarer one, or else each against the rest."""
    counts = np.bincount(y)
    shares, size = np.zeros((len(test), len(counts))), 0
    for one in range(len(counts)) if len(counts) > 2 else [counts.argmin()]:
        model = wittgenstein.RIPPER(random_state=0)
        model.fit(train, (y == one).astype(int), pos_class=1)
        shares[:, one] = model.predict_proba(test)[:, 1]
        size += len(model.ruleset_.rules)
    if len(counts) == 2:
        shares[:, counts.argmax()] = 1 - shares[:, counts.argmin()]
    return shares / shares.sum(axis=1, keepdims=True), size


def filled(X: pd.DataFrame, train: Any) -> pd.DataFrame:
    """A missing number becomes the training median, and a further column says that it did."""
    numbers = X.select_dtypes("number")
    gaps = numbers.loc[:, numbers.isna().any()].isna().astype(int).add_suffix(" is missing")
    return X.fillna(numbers.iloc[train].median()).fillna("missing").join(gaps)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job, outcomes = json.load(sys.stdin), []
    X, y = pd.DataFrame(job["X"]), np.array(job["y"])
    for train, test in job["folds"]:
        rows, started = filled(X, train), time.process_time()
        parts = rows.iloc[train].reset_index(drop=True), y[train], rows.iloc[test]
        predictions, size = {"FIGS": figs, "RIPPER": ripper}[sys.argv[1]](*parts)
        outcomes.append([predictions.tolist(), size, time.process_time() - started])
    print(json.dumps(outcomes))
