"""Small models beside their peers, for docs/results/small-models.md.

`python benchmarks/small_models.py` takes about ten CPU minutes. Each result is printed and kept in
build/small-models as it comes, and isn't worked out again until you delete its file.
"""

import argparse
import functools
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from peer import peer_python
from scipy import sparse
from sklearn import ensemble, metrics
from small_tables import CLASSES, INTERACTIONS, MOST_ROWS, NUMBERS, TUNING, folded
from speed import table
from threadpoolctl import threadpool_limits

import xcs
from xcs.data.fitting import fitted
from xcs.small.conditions import Evolved, tests_of
from xcs.small.fitting import small_models

KEPT = Path(__file__).parents[1] / "build" / "small-models"
PEERS = ("imodels==3.0.4", "wittgenstein==0.3.5", "pandas<3", "six")
BOOSTING = {
    "boosting": {},
    "stopped boosting": {"early_stopping": True, "learning_rate": 0.05, "max_iter": 500},
}
OURS = {
    "ucs": {"algorithm": "ucs"},
    "xcs": {"algorithm": "xcs"},
    "xcs_evidence": {"algorithm": "xcs_evidence"},
    "xcsf": {},
    "ucs without GA": {"algorithm": "ucs", "parameters": {"ga": False}},
    "xcsf without GA": {"parameters": {"ga": False}},
    "no population": {"problems": 1},
}


def judged(y: Any, predictions: Any) -> dict[str, float]:
    """R², or else the mean AUC of each class against the rest. Both are in percent."""
    if y.dtype.kind == "f":
        return {"score": 100 * metrics.r2_score(y, predictions)}
    truth = np.eye(predictions.shape[1])[y]
    return {
        "score": 100 * metrics.roc_auc_score(truth, predictions),
        "brier": float(((truth - predictions) ** 2).sum(axis=1).mean()),
    }


def every_test(env: Any) -> Evolved:
    """In place of a population: each cut and each category, in any combination."""
    tests = []
    for place, column in enumerate(env.training_inputs()):
        feature = fitted(column, env.bins)
        n, is_ordered = feature.n_values, feature.cuts is not None
        missing = 0 if feature.usual is not None else 1 << n
        for rejected in ((1 << value) - is_ordered for value in range(n + bool(missing))):
            for word in (rejected, ~rejected, rejected ^ missing, ~rejected ^ missing):
                tests += tests_of(place, feature, word)
    tests = list(dict.fromkeys(tests))
    return Evolved(tests, sparse.csr_array(np.ones((1, len(tests)))), np.ones(1))


def of_peer(method: str, name: str) -> list[dict[str, float]]:
    X, y, folds = folded(name)
    job = {"X": X.to_dict("list"), "y": y.tolist(), "folds": folds}
    command = [peer_python(*PEERS), Path(__file__).with_name("small_peers.py"), method]
    text = subprocess.check_output(
        command, input=json.dumps(job, default=np.ndarray.tolist), text=True
    )
    return [
        judged(y[test], np.array(predictions)) | {"rules": size, "seconds": seconds}
        for (_, test), (predictions, size, seconds) in zip(folds, json.loads(text), strict=True)
    ]


def of_fold(method: str, X: pd.DataFrame, y: Any, train: Any, test: Any) -> dict[str, float]:
    is_number = y.dtype.kind == "f"
    if method in BOOSTING:
        kinds = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
        model = kinds[is_number](random_state=0, **BOOSTING[method])
    else:
        kind = xcs.XCSRegressor if is_number else xcs.XCSClassifier
        model = kind(max_rules=12, random_state=0, **OURS[method])

    def measured() -> dict[str, float]:
        started = time.process_time()
        model.fit(X.iloc[train], y[train])
        if method == "no population":
            source = every_test(model.learner_.environment)
            (model.model_,) = small_models(model.learner_, [12], source)
        found = {"seconds": time.process_time() - started}
        if method in OURS:
            matters, sizes = X.columns.str.startswith("M"), model.feature_importances_
            first = np.argsort(-sizes)[: matters.sum()]
            found["found"] = float(matters[first].all() and sizes[first].all())
        predict = model.predict if is_number else model.predict_proba
        return found | judged(y[test], predict(X.iloc[test]))

    found = measured()
    if method in OURS:
        found["rules"] = len(model.model_.conditions)
        found["tests"] = sum(map(len, model.model_.conditions))
    if method in ("ucs", "xcs", "xcsf"):
        model.set_params(max_rules=None)
        found |= {f"whole {key}": value for key, value in measured().items()}
        found["whole rules"] = model.learner_.latest()["macroclassifiers"]
    return found


@functools.cache
def result(method: str, name: str) -> dict[str, float]:
    """The means over the folds."""
    path = KEPT / f"{method} on {name}.json"
    if not path.exists():
        X, y, folds = folded(name)
        is_peer = method in ("FIGS", "RIPPER")
        found = of_peer(method, name) if is_peer else [of_fold(method, X, y, *f) for f in folds]
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found))
        print(path.stem, pd.DataFrame(found).mean().round(3).to_dict(), file=sys.stderr, flush=True)
    return pd.DataFrame(json.loads(path.read_text())).mean().to_dict()


def show(names: Any, cells: dict[str, tuple[str, str]], form: str, with_mean: bool = True) -> None:
    """A table with a column for each heading, which has a method's figure of that name."""
    found = pd.DataFrame(
        {
            title: {n: result(method, n)[key] for n in names}
            for title, (method, key) in cells.items()
        }
    )
    if with_mean:
        found.loc["mean"] = found.mean()
    table(
        ["", *found], *([name, *(format(v, form) for v in row)] for name, row in found.iterrows())
    )


def scores(*methods: str) -> dict[str, tuple[str, str]]:
    return {method: (method, "score") for method in methods}


def summary(names: Any, methods: list[str]) -> None:
    """The means over the tables. `whole` stands for a method's whole population."""
    forms = {"score": ".1f", "brier": ".3f", "rules": ",.1f", "tests": ".1f", "seconds": ".1f"}
    rows = []
    for title in methods:
        whole, method = ("whole ", title[6:]) if title.startswith("whole ") else ("", title)
        means = pd.DataFrame([result(method, name) for name in names]).mean()
        cells = (
            format(means[whole + k], f) if whole + k in means else "" for k, f in forms.items()
        )
        rows.append([title, *cells])
    table(["", *forms], *rows)


def classes() -> None:
    show(CLASSES, scores("ucs", *BOOSTING, "FIGS", "RIPPER"), ".1f")
    ours = [
        "ucs",
        "xcs",
        "xcs_evidence",
        "ucs without GA",
        "no population",
        "whole ucs",
        "whole xcs",
    ]
    summary(CLASSES, [*ours, *BOOSTING, "FIGS", "RIPPER"])
    wholes = {f"whole {method}": (method, "whole brier") for method in ("ucs", "xcs")}
    show(CLASSES, {method: (method, "brier") for method in ("ucs", *BOOSTING)} | wholes, ".3f")


def numbers() -> None:
    cells = scores("xcsf", "xcsf without GA", "no population", *BOOSTING, "FIGS")
    show(NUMBERS, cells | {"whole xcsf": ("xcsf", "whole score")}, ".1f")


def interactions() -> None:
    ours = ["ucs", "xcs", "xcs_evidence", "ucs without GA", "no population"]
    show(INTERACTIONS, scores(*ours, "boosting", "FIGS", "RIPPER"), ".1f", with_mean=False)
    print("The share of folds in which the columns that matter are the most important:")
    cells = {method: (method, "found") for method in ours} | {"whole ucs": ("ucs", "whole found")}
    show(INTERACTIONS, cells, ".2f", with_mean=False)


def times() -> None:
    """One fit on each table that has 5,000 rows."""
    rows = []
    for name in CLASSES | NUMBERS:
        X, y, _ = folded(name)
        if len(y) == MOST_ROWS:
            method, rows_in_all = "xcsf" if name in NUMBERS else "ucs", np.arange(len(y))
            rows.append([name, f"{of_fold(method, X, y, rows_in_all, rows_in_all)['seconds']:.1f}"])
    table(["", "seconds"], *rows)


def tuning() -> None:
    for method, kind in (("ucs", "i"), ("xcsf", "f")):
        names = [name for name in TUNING if folded(name)[1].dtype.kind == kind]
        show(names, scores(method, "boosting"), ".1f")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (classes, numbers, interactions, times)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=[*parts, "tuning"])
    chosen = parser.parse_args().part
    xcs.XCSClassifier(max_rules=1, problems=10).fit([[0], [1]], [0, 1])  # so that no fit compiles
    with threadpool_limits(1):
        for part in [(parts | {"tuning": tuning})[chosen]] if chosen else parts.values():
            part()
