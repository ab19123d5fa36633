"""How near each configuration of a results folder came to its maze's optimum.

    python benchmarks/maze_optima.py results/xcsmt

Prints the figures of docs/results/xcsm.md, xcsmt.md and xcsm-evidence.md, with 95% intervals.
Where the optimum isn't proved, the best policy that a search has found stands in for it.
"""

import argparse

import numpy as np

from experiments.analysis import load
from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.statistics import intervals
from xcs.goals import USUAL_EXCESS

COLUMNS = [
    "optimum",
    "seeds optimal",
    "within 5%",
    "median over the optimum",
    "loop",
    "most rules",
    "share of #",
]


def row(group: Group) -> list[str]:
    optimum = group.optimum
    if optimum is None or optimum.found is None:
        return ["no known optimum"]
    ratios = np.array(list(group.final("policy_steps").values())) / optimum.found
    optimal = targets.solved(group) or 0 if optimum.proved else int(np.sum(ratios <= 1 + 1e-9))
    share, median = intervals.proportion(optimal, len(ratios)), intervals.estimate(ratios, "median")
    return [
        str(optimum),
        f"{optimal} of {len(ratios)} [{share.low:.0%}, {share.high:.0%}]",
        str(np.sum(ratios <= 1 + USUAL_EXCESS)),
        f"{median.value:.3f} [{median.low:.3f}, {median.high:.3f}]",
        str(sum(arrivals < 1 for arrivals in group.final("policy_arrivals").values())),
        f"{max(group.final('macroclassifiers').values()):,.0f}",
        f"{np.median(list(group.final('generality').values())):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    print("| |", " | ".join(COLUMNS), "|")
    print("|---" * (1 + len(COLUMNS)) + "|")
    for group in load(parser.parse_args().folder).groups:
        if group.counts.done:
            names = [group.settings.get("variant"), group.settings["algorithm"]]
            names.append(group.environment and group.environment.name)
            names.append(f"b = {group.settings['algorithm.memory_bits']}")
            if extra := group.settings.get("env.irrelevant_bits"):
                names.append(f"{extra} irrelevant bits")
            print("|", " | ".join([", ".join(filter(None, names)), *row(group)]), "|")


if __name__ == "__main__":
    main()
