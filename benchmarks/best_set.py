"""How often the set of contenders misses the truly best, or calls one worse that isn't.

python benchmarks/best_set.py
"""

import argparse
from collections.abc import Callable

import numpy as np

from experiments.analysis.statistics import selection
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.means import Floats

Draw = Callable[[np.random.Generator, Floats, int], Floats]
ALPHA = 0.05
# So many standard deviations behind, or more, is far worse.
FAR = 3


def _lost(random: np.random.Generator, behind: Floats, seeds: int, rate: float) -> Floats:
    """Steps to food, negated: most seeds are near the optimum, and a lost one counts 100."""
    shape = len(behind), seeds
    is_lost = random.random(shape) < rate + 0.08 * behind[:, None]
    return -np.where(is_lost, 100, 4 + behind[:, None] + random.poisson(0.5, shape) / 9)


# Each gives a row of seeds for each configuration, from how far that is behind. Higher is better.
SHAPES: dict[str, Draw] = {
    "normal": lambda random, behind, n: random.normal(-behind[:, None], 1, (len(behind), n)),
    "unequal spreads": lambda random, behind, n: random.normal(
        -behind[:, None], random.choice([0.5, 1, 2], (len(behind), 1)), (len(behind), n)
    ),
    "ties at a ceiling": lambda random, behind, n: (
        random.normal(0.5 - behind[:, None], 1, (len(behind), n)).clip(max=0).round(1)
    ),
    "a tenth lost": lambda random, behind, n: _lost(random, behind, n, 0.1),
    "half lost": lambda random, behind, n: _lost(random, behind, n, 0.5),
}
TRUTHS: dict[str, Callable[[int], Floats]] = {
    "all equal": lambda count: np.zeros(count),
    "spread out": lambda count: np.linspace(0, 5, count).round(1),
}


def called_worse(values: Floats) -> tuple[int, list[int]]:
    """The leader, and those that are shown to be worse than it."""
    leader, *others = np.argsort(-values.mean(axis=1), kind="stable").tolist()
    found = selection.evidence([Difference(values[leader], values[at], True) for at in others])
    corrected = selection.against_leader(found, ALPHA)
    shown = zip(others, found, corrected, strict=True)
    return leader, [at for at, one, p in shown if p <= ALPHA and one.sign < 0]


def rates(
    shape: str, truth: str, count: int, seeds: int, sweeps: int
) -> tuple[float, float, float]:
    """The best is kept; some verdict is false; the share of the far worse that are ruled out."""
    random, behind = np.random.default_rng([sweeps, count, seeds]), TRUTHS[truth](count)
    kept = false = found = 0.0
    for _ in range(sweeps):
        leader, worse = called_worse(SHAPES[shape](random, behind, seeds))
        kept += 0 not in worse
        false += any(behind[at] <= behind[leader] for at in worse)
        found += np.count_nonzero(behind[worse] >= FAR) / max(np.count_nonzero(behind >= FAR), 1)
    return kept / sweeps, false / sweeps, found / sweeps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=1000)
    sweeps = parser.parse_args().sweeps
    print(
        "| Configurations | Seeds | Best kept, at least | False, at most | Worst case | Ruled out |"
    )
    print("|---" * 6 + "|")
    for count in (2, 12, 100):
        for seeds in (5, 10, 30):
            many = sweeps * 4 if count == 2 else sweeps if count == 12 else sweeps // 4
            found = {(s, t): rates(s, t, count, seeds, many) for s in SHAPES for t in TRUTHS}
            worst = max(found, key=lambda case: found[case][1])
            kept, power = min(one[0] for one in found.values()), found["normal", "spread out"][2]
            cells = f"{kept:.1%} | {found[worst][1]:.1%} | {', '.join(worst)} | {power:.0%}"
            print(f"| {count} | {seeds} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
