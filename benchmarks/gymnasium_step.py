"""A step on Gymnasium, against the last release: `python benchmarks/gymnasium_step.py`.

Each figure is CPU time. Training takes turns with a bare loop, which makes the very same calls to
the same wrapped environment. What training takes beyond that loop is what xcslab adds.
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import gymnasium
import release
from speed import table

import xcs

EPISODES_A_TURN = {"CliffWalking-v1": 10, "CartPole-v1": 50}
# Each episode's seed and actions.
Episodes = list[tuple[int, list[int]]]


class Row(NamedTuple):
    task: str
    algorithm: str
    steps: int
    options: Mapping[str, Any] = {}
    parameters: Mapping[str, Any] = {}


# Where the release's defaults differ, both sides get today's parameters, and the same scales.
BINS = {"bins": 8, "limit": [2.4, 3.0, 0.21, 3.0], "return_range": 10}
SAME = [
    Row("CliffWalking-v1", "xcs", 60_000, {"return_range": 490}, {"ga": False}),
    Row("CartPole-v1", "xcs", 60_000, BINS, {"cover_spread": 0.2, "mu": 0.1}),
]
DEFAULTS = [
    Row(task, algorithm, steps)
    for task, steps in (("CliffWalking-v1", 60_000), ("CartPole-v1", 250_000))
    for algorithm in ("xcs", "xcs_evidence")
]
ROWS = SAME + DEFAULTS


class Recorder(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, task: str) -> None:
        super().__init__(bare(task))
        self.episodes: Episodes = []

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        self.episodes.append((seed, []))
        return super().reset(seed=seed)

    def step(self, action: int) -> Any:
        self.episodes[-1][1].append(action)
        return super().step(action)


def bare(task: str) -> Any:
    return gymnasium.make(task, disable_env_checker=True)


def new_learner(row: Row) -> xcs.Learner:
    env = xcs.environment("gymnasium", id=row.task, **row.options)
    return xcs.Learner(env, row.algorithm, **row.parameters)


def recorded(row: Row) -> Episodes:
    """What the trial does. It does the same each time that it is run."""
    learner, recorder = new_learner(row), Recorder(row.task)
    with mock.patch("gymnasium.make", return_value=recorder):
        while learner.steps < row.steps:
            learner.train(EPISODES_A_TURN[row.task])
    return recorder.episodes


def timed(row: Row, episodes: Episodes) -> dict[str, float]:
    learner, env, in_training, in_bare_loop = new_learner(row), bare(row.task), 0.0, 0.0
    count = EPISODES_A_TURN[row.task]
    for first in range(0, len(episodes), count):
        started = time.process_time()
        learner.train(count)
        between = time.process_time()
        for seed, actions in episodes[first : first + count]:
            env.reset(seed=seed)
            for action in actions:
                env.step(action)
        in_training += between - started
        in_bare_loop += time.process_time() - between
    assert learner.steps == sum(len(actions) for _, actions in episodes)
    return {
        "step": 1e6 * in_training / learner.steps,
        "bare": 1e6 * in_bare_loop / learner.steps,
        "ratio": in_training / in_bare_loop,  # in which a drift of the machine's speed cancels
        "steps": learner.steps,
        "rules": len(learner.rules()["action"]),
    }


def measure_here(number: int, record: Path) -> None:
    new_learner(ROWS[number]).train(1)  # so that no code is loaded while the clock runs
    if not record.exists():
        record.write_bytes(pickle.dumps(recorded(ROWS[number])))
    print(json.dumps(timed(ROWS[number], pickle.loads(record.read_bytes()))))


def measure(source: Path, number: int, folder: str) -> Any:
    command = [sys.executable, __file__, "--one", str(number), f"{folder}/{source.name}-{number}"]
    return json.loads(subprocess.check_output(command, env=release.environment(source)))


def cells(runs: list[dict[str, float]]) -> list[str]:
    return [
        release.spread(run["step"] for run in runs),
        release.spread(run["bare"] for run in runs),
        release.spread(100 * (run["ratio"] - 1) for run in runs),
        f"{runs[0]['steps']:,}",
        f"{runs[0]['rules']:,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        measure_here(int(arguments.one[0]), Path(arguments.one[1]))
        return
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(ROWS):
            sources = [release.checkout(), release.HERE] if row in SAME else [release.HERE]
            rounds = [
                [measure(source, number, folder) for source in sources]
                for _ in range(arguments.rounds)
            ]
            now = cells([runs[-1] for runs in rounds])
            if row in SAME:
                faster = release.spread(old["ratio"] / new["ratio"] for old, new in rounds)
                lines.append([row.task, "0.2.0", *cells([runs[0] for runs in rounds]), ""])
                lines.append(["", "today, set alike", *now, faster])
            else:
                lines.append([row.task, f"`{row.algorithm}`", *now, ""])
    figures = "µs a step", "Bare loop", "Added, in %", "Steps", "Rules", "Times faster"
    table(("Task", "Learner", *figures), *lines)


if __name__ == "__main__":
    main()
