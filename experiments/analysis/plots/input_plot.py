"""Which inputs the rules of some learners test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.analysis.plots import style

MOST_INPUTS = 20
_GAPS = {"wspace": 0.08}


def inputs_figure(
    shares: Mapping[str, Mapping[str, float]], what: str = "Share of the rules that test it"
) -> Figure:
    """For each learner, a panel with a bar for each input. Of many inputs, the most used."""
    table = pd.DataFrame(shares).fillna(0.0)
    table = table[table.index.isin(table.max(axis=1).nlargest(MOST_INPUTS).index)]
    titles = [style.literal(label, 72 // len(shares)) for label in shares]
    lines = max(title.count("\n") + 1 for title in titles)
    width = max(style.WIDE, 1 + len(titles) * style.inches_for(titles))
    figure = style.figure((width, 0.7 + 0.15 * lines + 0.17 * len(table)))
    axes = figure.subplots(1, len(shares), sharey=True, squeeze=False, gridspec_kw=_GAPS)[0]
    for ax, title, (_, column) in zip(map(style.axes, axes), titles, table.items(), strict=True):
        ax.barh(np.arange(len(table)), column, 0.7, color=style.COLOURS[0])
        ax.set(xlim=(0, 1), title=title, axisbelow=True)
        ax.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
        ax.tick_params(axis="y", length=0)
        ax.grid(axis="x", color=style.FAINT)
    axes[0].set_yticks(range(len(table)), [style.literal(name, 48) for name in table.index])
    axes[0].set_ylim(len(table) - 0.4, -0.6)
    figure.supxlabel(what, size="medium")
    return figure
