"""Pictures of a study over many problems."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from experiments.analysis.plots import style
from experiments.analysis.plots.style import Entries
from experiments.analysis.statistics import ranks
from experiments.analysis.statistics.means import Floats
from experiments.analysis.tables.ranking import ALPHA, Ranking

_THRESHOLDS = np.linspace(0, 1, 101)


def plot_ranks(ranking: Ranking, ax: Axes | None = None) -> Axes:
    """The critical-difference diagram: mean ranks, with a bar over those not shown to differ.

    The bars follow the Wilcoxon tests with Holm's correction (Benavoli and others, 2016).
    """
    from scikit_posthocs import critical_difference_diagram

    ax = style.axes(ax, ranks_size(ranking))
    names, count = list(ranking.mean_ranks), len(ranking.mean_ranks)
    places, p_values = {name: place for place, name in enumerate(names)}, np.ones((count, count))
    for a, b, p in ranking.pairs[["a", "b", "p_holm"]].itertuples(index=False):
        p_values[places[a], places[b]] = p_values[places[b], places[a]] = p
    drawn = critical_difference_diagram(
        dict(enumerate(ranking.mean_ranks.values())),
        pd.DataFrame(p_values),
        alpha=float(np.nextafter(ALPHA, 1)),
        ax=ax,
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        elbow_props={"color": style.INK, "linewidth": 0.8},
        marker_props={"s": 16, "clip_on": False},
        crossbar_props={"color": style.COLOURS[0], "linewidth": 3, "marker": "o", "markersize": 4},
        text_h_margin=0.05 * count,
    )
    for text in drawn["labels"]:
        name = names[int(text.get_text())]
        text.set_text(f" {style.literal(name, 24)} ({ranking.mean_ranks[name]:.2f}) ")
    ax.set_xlim(1 - 0.06 * count, count + 0.06 * count)
    ax.spines["top"].set(visible=True, bounds=(1, count))
    ax.set_xticks(
        [tick for tick in MaxNLocator(12, integer=True).tick_values(1, count) if 1 <= tick <= count]
    )
    ax.xaxis.set_label_position("top")
    ax.set_xlabel("Mean rank (1 is best)")
    ax.margins(y=0.12)
    return ax


def ranks_size(ranking: Ranking) -> tuple[float, float]:
    """Inches that give each algorithm's name its room."""
    names = [style.literal(name, 24) for name in ranking.mean_ranks]
    lines = max(name.count("\n") + 1 for name in names)
    width = max(style.SIZE[0], 2.5 + 2 * style.inches_for(names))
    return width, 1.1 + len(names) * (0.1 + 0.08 * lines)


def plot_profiles(ranking: Ranking, ax: Axes | None = None) -> Axes:
    """Performance profiles: the share of an algorithm's runs that reach each score.

    A score runs from 0, the worst run of any algorithm on that problem, to 1, the best.
    """
    ax = style.axes(ax)
    scores = [_scaled(row) for row in ranking.runs.values()]
    names = list(ranking.mean_ranks)
    if len(names) > style.MOST_LINES:
        names = sorted(names, key=ranking.mean_ranks.__getitem__)[: style.MOST_LINES]
    entries: Entries = []
    for index, name in enumerate(names):
        share, low, high = ranks.profile([row[name] for row in scores], _THRESHOLDS - 1e-9)
        look = style.line(index, markevery=(5 + 2 * index, 20), clip_on=False)
        ax.fill_between(_THRESHOLDS, low, high, color=look["color"], alpha=0.18, linewidth=0)
        entries.append((ax.plot(_THRESHOLDS, share, **look)[0], name))
    ax.set(xlim=(0, 1), xlabel="Score, from a problem's worst run (0) to its best (1)")
    ax.set(ylim=(0, 1), ylabel="Share of runs with at least that score")
    style.legend(ax, entries)
    return ax


def _scaled(runs: dict[str, Floats]) -> dict[str, Floats]:
    """Where all runs are equal, each is the best."""
    every = np.concatenate(list(runs.values()))
    return {name: 1 - (every.max() - seeds) / (np.ptp(every) or 1) for name, seeds in runs.items()}
