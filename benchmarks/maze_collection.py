"""Each system's steps in each maze of a results folder, beside the optimum and BEACS's figures.

xcslab run experiment=maze_collection output=results/maze_collection
python benchmarks/maze_collection.py results/maze_collection
"""

import argparse
import statistics
from collections.abc import Iterable, Sequence

import beacs

from experiments.analysis import load
from experiments.analysis.results.groups import Group
from experiments.errors import Refused
from xcs.environments.maze import Maze
from xcs.mazes.published import PUBLISHED

# What each measure is, and how its seeds are summed up. Loops would swamp a mean of `policy_steps`.
MEASURES = {
    "policy_steps": ("the median of the frozen policy's steps from every start", statistics.median),
    "performance": ("the mean steps of the last 50 exploit problems", statistics.fmean),
}
_NAMES = {rows: name for name, rows in PUBLISHED.items()}


def cells(groups: Iterable[Group]) -> dict[str, dict[str, Group]]:
    """By maze and algorithm, the finished configurations in published mazes without noise."""
    found: dict[str, dict[str, Group]] = {}
    for group in groups:
        env, system = group.environment, group.settings["algorithm"]
        if not isinstance(env, Maze) or env.rows not in _NAMES or env.is_noisy:
            continue
        if group.counts.done:
            row = found.setdefault(_NAMES[env.rows], {})
            if row.setdefault(system, group) is not group:
                raise Refused(f"{system} has several configurations in {env.name}.")
    if not found:
        raise Refused("No trial has finished in a published maze without noise.")
    return found


def optimum(groups: Iterable[Group]) -> str:
    """One figure, unless the systems' registers allow different ones."""
    return "; ".join(dict.fromkeys(str(group.optimum) for group in groups))


def span(numbers: Iterable[int]) -> str:
    values = set(numbers)
    return " to ".join(f"{end:,}" for end in sorted({min(values), max(values)}))


def budget(system: str, groups: Sequence[Group]) -> list[str]:
    seconds = sum(sum(group.final("cpu_seconds").values()) for group in groups)
    return [
        system,
        span(group.budget for group in groups),
        span(group.settings["algorithm.memory_bits"] for group in groups),
        span(group.settings["algorithm.population_size"] for group in groups),
        span(group.counts.done for group in groups),
        str(sum(group.counts.failed + group.counts.missing for group in groups)),
        f"{seconds:,.0f}",
    ]


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *lines = (f"| {' | '.join(row)} |" for row in (columns, *rows))
    return "\n".join([head, "|---" * len(columns) + "|", *lines])


def text(mazes: dict[str, dict[str, Group]], measure: str) -> str:
    systems = list(dict.fromkeys(system for row in mazes.values() for system in row))
    meaning, over_seeds = MEASURES[measure]
    steps = (
        [
            name,
            optimum(row.values()),
            f"{beacs.STEPS[name]:.2f}" if name in beacs.STEPS else "",
            *(
                f"{over_seeds(row[s].final(measure).values()):.3f}" if s in row else ""
                for s in systems
            ),
        ]
        for name, row in mazes.items()
    )
    budgets = (budget(s, [row[s] for row in mazes.values() if s in row]) for s in systems)
    columns = ["system", "problems", "bits", "N", "seeds", "failed or missing", "CPU seconds"]
    return "\n\n".join(
        [
            table(["maze", "optimum", "BEACS", *systems], steps),
            f"Our figures are {meaning}. An optimum of at least so much isn't proved. Where a maze "
            "has several, they are for the systems' different registers, in the columns' order.",
            table(columns, budgets),
            "Our budgets count explore and exploit problems together. The published figures are of "
            f"{beacs.CREDIT}. {beacs.CAVEATS}",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--measure", choices=MEASURES, default="policy_steps")
    arguments = parser.parse_args()
    try:
        print(text(cells(load(*arguments.folders).groups), arguments.measure))
    except Refused as refusal:
        parser.error(str(refusal))


if __name__ == "__main__":
    main()
