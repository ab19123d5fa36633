"""On data: `python benchmarks/own_data.py [accuracy|memory]`.

The first part is for docs/results/speed.md, and the second for docs/results/costs.md.
Times are CPU seconds of one run. Both parts take about ten minutes, nearly all in scikit-XCS.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from peer import peer_python
from sklearn import datasets
from sklearn.model_selection import RepeatedStratifiedKFold
from speed import table

import xcs

DATA = {
    "iris": datasets.load_iris,
    "wine": datasets.load_wine,
    "breast cancer": datasets.load_breast_cancer,
}
_SCIKIT_XCS = """
import json, sys, time, numpy as np, skXCS
job = json.load(sys.stdin)
X, y, train, test = (np.array(job.pop(key)) for key in ("X", "y", "train", "test"))
model, started = skXCS.XCS(**job), time.process_time()
model.fit(X[train], y[train])
seconds = time.process_time() - started
print(json.dumps([float(np.mean(model.predict(X[test]) == y[test])), seconds]))
"""
_LOAD_AND_TRAIN = """
import sys, time, xcs, xcs.data.reading
def peak():  # getrusage's figure would start at that of the parent process
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
xcs.Learner("mux6")
before, started = peak(), time.process_time()
env = xcs.environment("csv", path=sys.argv[1], target="y")
read = time.process_time() - started
learner = xcs.Learner(env).train(100_000)
costs = (peak() - before) / 1000, read, time.process_time() - started - read
print(*costs, learner.evaluate()["test_accuracy"])
"""


def scored(model: Any, X: Any, y: Any, train: Any, test: Any) -> tuple[float, float]:
    started = time.process_time()
    model.fit(X[train], y[train])
    seconds = time.process_time() - started
    return model.score(X[test], y[test]), seconds


def scikit_xcs(X: Any, y: Any, train: Any, test: Any, **keywords: Any) -> tuple[float, float]:
    job = {"X": X, "y": y, "train": train, "test": test}
    text = json.dumps({key: value.tolist() for key, value in job.items()} | keywords)
    command = [peer_python("scikit-XCS==1.0.8"), "-c", _SCIKIT_XCS]
    return tuple(json.loads(subprocess.check_output(command, input=text, text=True)))


def means(scores: list[tuple[float, float]]) -> tuple[float, float]:
    accuracy, seconds = map(statistics.fmean, zip(*scores, strict=True))
    return 100 * accuracy, seconds


def accuracy(arguments: argparse.Namespace) -> None:
    """Both XCS for the same number of problems, on the same folds."""
    xcs.compile()
    rows, problems = [], arguments.rival_problems
    for name, load in DATA.items():
        X, y = load(return_X_y=True)
        cut = RepeatedStratifiedKFold(n_splits=5, random_state=0)
        folds = list(enumerate(cut.split(X, y)))[: arguments.rival_folds]
        same = {"problems": problems, "calibrate": False}
        ours = means(
            [scored(xcs.XCSClassifier(random_state=s, **same), X, y, *f) for s, f in folds]
        )
        same = {"learning_iterations": problems}
        theirs = means([scikit_xcs(X, y, *f, random_state=s, **same) for s, f in folds])
        cells = (f"{a:.1f}% in {s:.3g} s" for a, s in (ours, theirs))
        rows.append((name, *cells, f"{theirs[1] / ours[1]:.0f}"))
    table(("", "xcslab", "scikit-XCS", "times faster"), *rows)


def memory(arguments: argparse.Namespace) -> None:
    rows = []
    for count in (25_000, 100_000, 200_000):
        X = np.random.default_rng(0).normal(size=(count, 49))
        header = ",".join([*(f"x{n}" for n in range(49)), "y"])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            np.savetxt(path, np.c_[X, X[:, 0] > X[:, 1]], "%.6g", ",", header=header, comments="")
            printed = subprocess.check_output([sys.executable, "-c", _LOAD_AND_TRAIN, path])
            figures = path.stat().st_size / 1e6, *map(float, printed.split())
        rows.append((f"{count:,}", *(f"{figure:.3g}" for figure in figures)))
    table(("rows", "file, MB", "memory, MB", "reading, s", "training, s", "accuracy"), *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["accuracy", "memory"])
    parser.add_argument("--rival-folds", type=int, default=5)
    parser.add_argument("--rival-problems", type=int, default=10_000)
    arguments = parser.parse_args()
    for part in (accuracy, memory):
        if arguments.part in (None, part.__name__):
            part(arguments)


if __name__ == "__main__":
    main()
