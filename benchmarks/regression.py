"""XCSF beside xcsf 1.5.0, for docs/results/xcsf.md: `python benchmarks/regression.py`.

Both get the same examples, and xcslab's default parameters and budget. Times are CPU
seconds of learning, in one run.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import public_data
from peer import peer_python
from speed import table

import xcs
from xcs.data.table import Column, Table
from xcs.environments.numeric_data import NumericData
from xcs.environments.real_function import FORMULAS

PROBLEMS = ("sine", "diagonal_sine", "crossed_ridge", "autoMPG6", "wizmir")
# xcsf has two ways of writing a box: by its ends, and by its centre and spread.
CONDITIONS = ("hyperrectangle_ubr", "hyperrectangle_csr")


def problem(name: str, seed: int) -> Any:
    """Each seed holds out another fold of a data set."""
    if name in FORMULAS:
        return xcs.environment(name)
    X, y = public_data.regression(name)
    inputs = tuple(Column(f"x{n}", column) for n, column in enumerate(X.T))
    return NumericData(table=Table(inputs, Column("y", y)), fold=seed % 5, exact=True)


def ours(learner: "xcs.Learner", problems: int) -> tuple[float, float]:
    started = time.process_time()
    learner.train(problems)
    seconds = time.process_time() - started
    return learner.evaluate()["test_mae"], seconds


def theirs(learner: "xcs.Learner", problems: int, condition: str) -> tuple[float, float]:
    env: Any = learner.environment
    train, test = env.examples(test=False), env.examples(test=True)

    def scaled(columns: list[Column]) -> Any:
        """To lie from -1 to 1, where its boxes are."""
        scaled = []
        for column, seen, real in zip(columns, train.inputs, env.encoder.reals, strict=True):
            low, high = min(real.low, seen.values.min()), max(real.high, seen.values.max())
            scaled.append(2 * (column.values - low) / (high - low) - 1)
        return np.column_stack(scaled).clip(-1, 1)

    job = {"X": scaled(train.inputs).tolist(), "test": scaled(test.inputs).tolist()}
    job |= {"y": ((train.targets - env.payoff_offset) / env.payoff_range).tolist()}
    job |= {"parameters": vars(learner.parameters), "seed": learner.seed}
    job |= {"problems": problems, "condition": condition}
    command = [peer_python("xcsf==1.5.0", "numpy"), Path(__file__).with_name("xcsf_fit.py")]
    found = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    predictions = env.payoff_offset + env.payoff_range * np.array(found["predictions"])
    return float(np.abs(predictions - test.targets).mean()), found["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=PROBLEMS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--fitting", choices=["rls", "nlms"], default="rls")
    arguments = parser.parse_args()
    xcs.compile()
    rows = []
    for name in arguments.problems:
        scores: dict[str, list[tuple[float, float]]] = {key: [] for key in ("ours", *CONDITIONS)}
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            env = problem(name, seed)
            learner = xcs.Learner(env, "xcsf", seed=seed, fitting=arguments.fitting)
            scores["ours"].append(ours(learner, env.defaults().problems))
            for condition in CONDITIONS:
                scores[condition].append(theirs(learner, env.defaults().problems, condition))
        mine, *others = ([*map(statistics.fmean, zip(*s, strict=True))] for s in scores.values())
        cells = (f"{error:.3g} in {seconds:.3g} s" for error, seconds in (mine, *others))
        errors, times = zip(*others, strict=True)
        rows.append((name, *cells, f"{mine[0] / min(errors):.2f}", f"{min(times) / mine[1]:.0f}"))
    table(
        ("", "xcslab", "xcsf, ends", "xcsf, centres", "error over its best", "times faster"), *rows
    )


if __name__ == "__main__":
    main()
