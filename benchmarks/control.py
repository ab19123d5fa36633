"""The figures of docs/results/gymnasium.md: `python benchmarks/control.py PART`.

`usual`, `variants` and `parts` take about ten minutes each, `dqn` half an hour, and the rest two.
Times are CPU seconds of training. Each trial is also printed to the standard error as it ends.
"""

import argparse
import functools
import json
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from peer import peer_python
from speed import table

import xcs

HERE = Path(__file__).parent
# The defaults were chosen on seeds from 100 upwards.
SEEDS = range(10)
DQN = ("rl_zoo3==2.9.2", "torch==2.13.0")


class Task(NamedTuple):
    """Returns are divided by `pay`, so that a variant's can be compared with the original's."""

    id: str
    arguments: Mapping[str, Any] = {}
    pay: float = 1.0
    algorithm: str = "xcs_evidence"


class Outcome(NamedTuple):
    score: float
    steps: int
    seconds: float
    size: int


def lake(name: str = "FrozenLake-v1", pay: float | None = None, **arguments: Any) -> Task:
    """Its score is a percentage of the best chance to cross within the limit of steps."""
    env = gymnasium.make(name, **arguments)
    model, worths = env.unwrapped.P, np.zeros(env.observation_space.n)
    for _ in range(env.spec.max_episode_steps):
        worths = [
            max(
                sum(p * (reward + (not ends) * worths[to]) for p, to, reward, ends in outcomes)
                for outcomes in model[state].values()
            )
            for state in model
        ]
    task = variant("renumbered", name, pay, **arguments) if pay else Task(name, arguments)
    return task._replace(pay=task.pay * worths[0] / 100)


def variant(maker: str, task: str, pay: float, **arguments: Any) -> Task:
    return Task(f"{HERE}/control_variants.py:{maker}", {"task": task, "pay": pay, **arguments}, pay)


CONTROL = {name: Task(name) for name in ("CartPole-v1", "MountainCar-v0", "Acrobot-v1")}
USUAL = {
    **CONTROL,
    "FrozenLake 4×4": lake(),
    "FrozenLake 8×8": lake(map_name="8x8"),
    "Taxi-v4, `xcs`": Task("Taxi-v4", algorithm="xcs"),
}
VARIANTS = {
    "CartPole": variant(
        "disguised", "CartPole-v1", 250, order=[2, 0, 3, 1], units=[-57.3, 39.4, 9.55, 3.6]
    ),
    "MountainCar": variant("disguised", "MountainCar-v0", 0.02, order=[1, 0], units=[-180, 100]),
    "Acrobot": variant(
        "disguised",
        "Acrobot-v1",
        1000,
        order=[5, 4, 0, 2, 1, 3],
        units=[57.3, -57.3, 2, 50, -2, 50],
    ),
    "FrozenLake 5×5": lake(pay=0.01, desc=generate_random_map(5, seed=1)),
    "FrozenLake 8×8": lake(pay=100, desc=generate_random_map(8, seed=1)),
    "Taxi, `xcs`": variant("renumbered", "Taxi-v4", 0.01)._replace(algorithm="xcs"),
}
OTHERS = {
    "Pendulum-v1": Task(f"{HERE}/control_variants.py:pendulum"),
    "MountainCar, paid at the top": Task(f"{HERE}/control_variants.py:paid_at_the_top"),
    "CliffWalking-v1": Task("CliffWalking-v1"),
    "Taxi-v4": Task("Taxi-v4"),
    "FrozenLake, a hard map": lake(pay=0.01, desc=generate_random_map(8, seed=0)),
}


def trial(task: Task, seed: int, **overrides: Any) -> Outcome:
    env = xcs.environment("gymnasium", id=task.id, arguments=task.arguments)
    learner = xcs.Learner(env, task.algorithm, seed=seed, **overrides)
    started = time.process_time()
    learner.train()
    seconds = time.process_time() - started
    score = learner.evaluate()["policy_return"] / task.pay
    outcome = Outcome(score, learner.steps, seconds, learner.latest()["macroclassifiers"])
    print(task, overrides, seed, outcome, file=sys.stderr, flush=True)
    return outcome


def spread(outcomes: list[Outcome]) -> str:
    scores = [one.score for one in outcomes]
    form = ".2f" if abs(median(scores)) < 10 else ".0f"
    return f"{median(scores):{form}} ({min(scores):{form}} to {max(scores):{form}})"


def cells(outcomes: list[Outcome]) -> list[str]:
    _, steps, seconds, size = map(median, zip(*outcomes, strict=True))
    return [spread(outcomes), f"{round(steps, -3):,.0f}", f"{seconds:.1f}", f"{size:,.0f}"]


def returns(tasks: dict[str, Task], seeds: range = SEEDS) -> None:
    rows = [[name, *cells([trial(task, seed) for seed in seeds])] for name, task in tasks.items()]
    table(["Task", "Return", "Steps", "Seconds", "Rules"], *rows)


def parts() -> None:
    """Each mechanism taken away, or added where it is no default."""
    plain = {"baseline_rate": 0, "beta": 0.04}  # Whole payoffs move faster than advantages.
    changes = {
        "No baseline": (plain, CONTROL),
        "Replay in place of the baseline": (plain | {"replays": 4}, CONTROL),
        "No holds": (
            {"longest_hold": 1},
            ["MountainCar-v0", "Acrobot-v1", "MountainCar, paid at the top"],
        ),
        "Holds": ({"longest_hold": 64}, ["CartPole-v1"]),
        "No replay": ({"replays": 0}, ["FrozenLake 8×8"]),
    }
    rows = [
        [
            change,
            name,
            *cells([trial((USUAL | OTHERS)[name], seed, **values) for seed in SEEDS[:3]]),
        ]
        for change, (values, names) in changes.items()
        for name in names
    ]
    table(["Change", "Task", "Return", "Steps", "Seconds", "Rules"], *rows)


def replay() -> None:
    """XCS-ER beside XCS, early in learning. The cells are medians."""
    rows = []
    for name, problems, measure in (
        ("mux11", 2_500, "test_accuracy"),
        ("mux20", 20_000, "test_accuracy"),
        ("maze4", 500, "policy_steps"),
        ("maze4", 5_000, "policy_steps"),
        ("woods14", 5_000, "policy_steps"),
    ):
        rows.append([name, f"{problems:,}", measure])
        for values in ({}, {"replays": 4, "replay_only": True}):
            learners = (xcs.Learner(name, seed=seed, **values).train(problems) for seed in SEEDS)
            rows[-1].append(f"{median(one.evaluate()[measure] for one in learners):.3f}")
    table(["Task", "Problems", "Measure", "XCS", "XCS-ER"], *rows)


def dqn(names: list[str]) -> None:
    rows = []
    for name in names:
        theirs, ours = [], []
        for seed in SEEDS[:3]:
            command = [peer_python(*DQN), HERE / "dqn_trial.py", name, str(seed)]
            theirs.append(Outcome(*json.loads(subprocess.check_output(command))))
            print("DQN", name, seed, theirs[-1], file=sys.stderr, flush=True)
            ours.append(trial(CONTROL[name], seed))
        ratio = median(a.seconds / b.seconds for a, b in zip(theirs, ours, strict=True))
        rows += [[name, "DQN", *cells(theirs), f"{ratio:.0f}"], ["", "ours", *cells(ours), "1"]]
    table(["Task", "Learner", "Return", "Steps", "Seconds", "Size", "Time ratio"], *rows)


PARTS = {
    "usual": lambda: returns(USUAL),
    "variants": lambda: returns(VARIANTS),
    "others": lambda: returns(OTHERS, SEEDS[:3]),
    "parts": parts,
    "replay": replay,
    "dqn": lambda: dqn(list(CONTROL)),
    **{f"dqn-{name}": functools.partial(dqn, [name]) for name in CONTROL},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    PARTS[parser.parse_args().part]()
