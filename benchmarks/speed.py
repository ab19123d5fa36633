"""xcslab against xcsf 1.5.0, in CPU time and in one run: `python benchmarks/speed.py`.

Prints the tables of docs/results/speed.md and draws its plot. All parts take about ten minutes.
"""

import argparse
import functools
import itertools
import json
import math
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import release
from peer import peer_python
from workloads import WORKLOADS, XCSF_MUTATION, Workload, sampled_sets

import xcs
from xcs.environments.maze import Maze

ALIKE, USUAL = "xcslab, mutating as xcsf", "xcslab, its usual mutation"
IN_A_ROW = 1_000
BATCH = 100  # problems between two looks at the run of right answers
XCSF_TRIALS = {"mux11": 10, "mux20": 3, "mux37": 3, "woods2": 3}
LEARNING_SEEDS = range(10)
LEARNING_BUDGETS = {"mux11": 100_000, "mux20": 300_000}
PLOT = Path(__file__).parents[1] / "docs" / "figures" / "speed.png"


def xcsf_trial(work: Workload, seed: int, enough: float = math.inf) -> dict[str, Any]:
    env = xcs.environment(work.env)
    job = work._asdict() | {"n_bits": env.n_bits, "n_actions": env.n_actions}
    job |= {"seed": seed, "enough": enough, "batch": BATCH}
    if isinstance(env, Maze):
        job |= {"sensations": env.grid.sensations, "moves": env.grid.moves}
        job |= {"max_steps": env.max_steps}
    command = [peer_python("xcsf==1.5.0", "numpy"), Path(__file__).with_name("xcsf_trial.py")]
    return json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))


def microseconds(new_learner: Callable[[int], "xcs.Learner"], problems: int, seeds: range) -> float:
    """CPU time a step, over whole trials with their curves."""
    seconds = steps = 0
    for seed in seeds:
        learner = new_learner(seed)
        started = time.process_time()
        learner.train(problems)
        seconds += time.process_time() - started
        steps += learner.steps
    return 1e6 * seconds / steps


def table(*rows: Iterable[object]) -> None:
    header, *body = [[str(cell) for cell in row] for row in rows]
    for cells in (header, ["---"] * len(header), *body):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def our_learners(work: Workload) -> dict[str, Callable[[int], "xcs.Learner"]]:
    return {ALIKE: functools.partial(work.learner, **XCSF_MUTATION), USUAL: work.learner}


def step_times(arguments: argparse.Namespace) -> None:
    rows, times = [], {}
    for name in arguments.workloads:
        work = WORKLOADS[name]
        ours = our_learners(work)
        trials, rounds = [], {key: [] for key in ours}
        for number in range(1 + XCSF_TRIALS[name]):  # in turn, since the machine's speed drifts
            trials += [xcsf_trial(work, number - 1)] if number else []
            for key, new in ours.items():
                seeds = range(5 * number, 5 * number + 5)
                rounds[key].append(microseconds(new, work.problems, seeds))
        theirs = 1e6 * sum(t["seconds"] for t in trials) / sum(t["steps"] for t in trials)
        costs = {"xcsf": theirs} | {key: statistics.fmean(rounds[key]) for key in ours}
        # Each of their trials against the mean of ours just before it and just after it.
        leads = {
            key: release.spread(
                1e6 * trial["seconds"] / trial["steps"] / statistics.fmean(around)
                for trial, around in zip(trials, itertools.pairwise(rounds[key]), strict=True)
            )
            for key in ours
        }
        sizes = {"xcsf": [pair for trial in trials for pair in trial["sets"]]}
        for key, new in ours.items():
            sets = (pair for seed in range(5) for pair in sampled_sets(new(seed), work.problems))
            sizes[key] = [(len(matching), len(acting)) for matching, acting in sets]
        for key, cost in costs.items():
            means = (f"{statistics.fmean(side):.1f}" for side in zip(*sizes[key], strict=True))
            rows.append((name, key, f"{cost:.3g}", leads.get(key, ""), *means))
        times[name] = theirs, costs[ALIKE], leads[ALIKE].split()[0]
    table(("task", "program", "µs a step", "times faster", "rules in [M]", "rules in [A]"), *rows)
    plot(times, arguments.plot)


def plot(times: dict[str, tuple[float, float, str]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 2.6), layout="constrained")
    axes = figure.subplots()
    theirs, ours, _ = zip(*times.values(), strict=True)
    axes.hlines(list(times), ours, theirs, color="0.75", zorder=1)
    axes.scatter(ours, list(times), label="xcslab", color="#0072B2")
    axes.scatter(theirs, list(times), label="xcsf 1.5.0", color="#D55E00", marker="s")
    for name, (slow, fast, lead) in times.items():
        middle = (math.sqrt(slow * fast), name)
        axes.annotate(f"{lead}×", middle, (0, 4), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="CPU microseconds a step", ylim=(len(times) - 0.5, -0.7))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def until_solved(
    new_learner: Callable[[int], "xcs.Learner"], budget: int, seed: int
) -> dict[str, Any]:
    """Our trial up to the same criterion. It is then run again in one call, to be timed."""
    learner, in_a_row, wrong = new_learner(seed), 0, 0
    while learner.problems < budget and in_a_row < IN_A_ROW:
        now = learner.train(BATCH).summary()
        was_wrong, wrong = wrong, now["exploit_problems"] - now["performance_total"]
        in_a_row = in_a_row + BATCH // 2 if wrong == was_wrong else 0
    cost = microseconds(new_learner, learner.problems, range(seed, seed + 1))
    return {
        "steps": learner.problems,
        "seconds": cost * learner.steps / 1e6,
        "rules": learner.summary()["macroclassifiers"],
        "solved": in_a_row >= IN_A_ROW,
    }


def learning(arguments: argparse.Namespace) -> None:
    rows = []
    for name, budget in LEARNING_BUDGETS.items():
        work = WORKLOADS[name]._replace(problems=budget)
        programs = {key: [] for key in ("xcsf", ALIKE, USUAL)}
        for seed in LEARNING_SEEDS:  # in turn, in case the machine's speed drifts
            programs["xcsf"].append(xcsf_trial(work, seed, IN_A_ROW))
            for key, new in our_learners(work).items():
                programs[key].append(until_solved(new, budget, seed))
        theirs = statistics.median(trial["seconds"] for trial in programs["xcsf"])
        for key, trials in programs.items():
            problems, seconds, rules = (
                [trial[measure] for trial in trials] for measure in ("steps", "seconds", "rules")
            )
            rows.append(
                (
                    name,
                    key,
                    f"{statistics.median(seconds):.3g}",
                    f"{theirs / statistics.median(seconds):.0f}",
                    f"{sum(trial['solved'] for trial in trials)} of {len(trials)}",
                    f"{statistics.median(problems):,.0f} ({min(problems):,} to {max(problems):,})",
                    f"{statistics.median(rules):,.0f}",
                )
            )
    columns = ("CPU seconds", "times faster", "solved", "problems (range)", "rules")
    table(("medians", "program", *columns), *rows)


def memory_steps(arguments: argparse.Namespace) -> None:
    def cost(env: str, algorithm: str, **overrides: Any) -> float:
        def new_learner(seed: int) -> "xcs.Learner":
            return xcs.Learner(env, algorithm, seed=seed, population_size=2_000, **overrides)

        return microseconds(new_learner, 15_000, range(3))

    costs = {"xcs, Maze5": cost("maze5", "xcs")}
    for algorithm in ("xcsm_table", "xcsmh_table"):
        for bits in (1, 8):
            costs[f"{algorithm}, Maze10, b = {bits}"] = cost("maze10", algorithm, memory_bits=bits)
    table(
        ("N = 2,000", "µs a step", "against the first"),
        *((name, f"{us:.2f}", f"{us / costs['xcs, Maze5']:.2f}") for name, us in costs.items()),
    )


def scaling(arguments: argparse.Namespace) -> None:
    def kilobytes(work: Workload, problems: int) -> str:
        tracemalloc.start()
        work.learner(0).train(problems)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{peak / 1000:,.0f}"

    works = [WORKLOADS["mux37"]._replace(population_size=size) for size in (5_000, 50_000)]
    costs = [microseconds(work.learner, work.problems, range(3)) for work in works]
    table(
        ("N on mux37", "µs a step", "against the first", "kB, 10,000 problems", "kB, 500,000"),
        *(
            (
                f"{work.population_size:,}",
                f"{cost:.2f}",
                f"{cost / costs[0]:.1f}",
                *(kilobytes(work, problems) for problems in (10_000, 500_000)),
            )
            for work, cost in zip(works, costs, strict=True)
        ),
    )


PARTS = {"learning": learning, "steps": step_times, "memory": memory_steps, "scaling": scaling}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--plot", type=Path, default=PLOT)
    arguments = parser.parse_args()
    xcs.compile()
    for part in arguments.parts:
        PARTS[part](arguments)


if __name__ == "__main__":
    main()
