"""UCS beside its peers and a forest, for docs/results/ucs.md: `python benchmarks/supervised.py`.

Times are CPU seconds of one fit, in one run. The peers take about 20 minutes.
"""

import argparse
import functools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import public_data
from own_data import means, scored
from peer import peer_python
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from speed import table

import xcs

DATA = ("australian", "bupa", "iris", "pima", "wdbc", "wine")
PEERS = {"scikit-eLCS": "skeLCS:eLCS", "scikit-ExSTraCS": "skExSTraCS:ExSTraCS"}
_PEER = """
import json, pkgutil, sys, time, numpy as np
job = json.load(sys.stdin)
X, y, train, test = (np.array(job.pop(key)) for key in ("X", "y", "train", "test"))
model, started = pkgutil.resolve_name(sys.argv[1])(**job), time.process_time()
model.fit(X[train], y[train])
seconds = time.process_time() - started
print(json.dumps([float(np.mean(model.predict(X[test]) == y[test])), seconds]))
"""
XCS = functools.partial(xcs.XCSClassifier, calibrate=False)
UCS = functools.partial(XCS, algorithm="ucs")


def folded(name: str) -> tuple[Any, Any, list[Any]]:
    X, y = public_data.classification(name)
    X, y = X.to_numpy(float), np.unique(y, return_inverse=True)[1]
    return X, y, list(enumerate(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)))


def peer(name: str, X: Any, y: Any, train: Any, test: Any, **keywords: Any) -> tuple[float, float]:
    job = {"X": X, "y": y, "train": train, "test": test}
    text = json.dumps({key: value.tolist() for key, value in job.items()} | keywords)
    command = [peer_python("scikit-eLCS==1.2.4", "scikit-ExSTraCS==1.1.1"), "-c", _PEER, name]
    return tuple(json.loads(subprocess.check_output(command, input=text, text=True)))


def cell(accuracy: float, seconds: float) -> str:
    return f"{accuracy:.1f}% in {seconds:.2g} s"


def peers(arguments: argparse.Namespace) -> None:
    """All for the same number of problems, and otherwise at their own defaults."""
    rows, problems = {}, arguments.problems
    for name in DATA:
        X, y, folds = folded(name)
        ours = [scored(UCS(random_state=s, problems=problems), X, y, *f) for s, f in folds]
        theirs = (
            [peer(one, X, y, *f, random_state=s, learning_iterations=problems) for s, f in folds]
            for one in PEERS.values()
        )
        rows[name] = list(map(means, (ours, *theirs)))
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    table(
        ("", "ucs", *PEERS, "times faster than the faster"),
        *(
            (name, *(cell(*one) for one in row), f"{min(row[1][1], row[2][1]) / row[0][1]:.0f}")
            for name, row in rows.items()
        ),
    )


def forest(arguments: argparse.Namespace) -> None:
    """Each at its defaults."""
    models = {"xcs": XCS, "ucs": UCS, "random forest": RandomForestClassifier}
    rows = []
    for name in (*DATA, "letter"):
        X, y, folds = folded(name)
        scores = ([scored(m(random_state=s), X, y, *f) for s, f in folds] for m in models.values())
        rows.append((name, *(cell(*means(some)) for some in scores)))
    table(("", *models), *rows)


def multiplexer(arguments: argparse.Namespace) -> None:
    """10,000 random rows of the 37-multiplexer as a file, of which a fifth are held out."""
    bits = np.random.default_rng(0).integers(2, size=(10_000, 37))
    answers = bits[np.arange(len(bits)), 5 + bits[:, :5] @ [16, 8, 4, 2, 1]]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "mux37.csv"), np.c_[bits, answers], "%d", ",")
        env = xcs.environment("csv", path=path, header=False, target=38)
    rows = []
    for algorithm in ("xcs", "ucs"):
        started = time.process_time()
        learners = (xcs.Learner(env, algorithm, seed=seed).train() for seed in range(10))
        found = [learner.evaluate()["test_accuracy"] for learner in learners]
        figures = statistics.fmean(found), min(found), (time.process_time() - started) / 10
        rows.append((algorithm, *(f"{figure:.3f}" for figure in figures)))
    table(("", "mean accuracy", "lowest", "seconds"), *rows)


def main() -> None:
    parts = {part.__name__: part for part in (peers, forest, multiplexer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--problems", type=int, default=10_000, help="for the peers' table")
    arguments = parser.parse_args()
    xcs.compile()
    for name, part in parts.items():
        if arguments.part in (None, name):
            part(arguments)


if __name__ == "__main__":
    main()
