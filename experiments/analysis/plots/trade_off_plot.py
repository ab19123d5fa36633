"""The held-out score against the number of rules."""

from matplotlib.figure import Figure

from experiments.analysis.plots import style
from experiments.analysis.rules.trade_off import BOOSTING, SMALL, WHOLE, TradeOff


def trade_off_figure(found: TradeOff) -> Figure:
    """Marks are means over the folds. Behind them is a dot for each fold."""
    measure, means, scores = found.measures[0], found.means(), found.scores
    figure = style.figure((style.WIDE, 3.0))
    ax, entries = style.axes(figure.add_subplot()), []
    for index, model in enumerate((SMALL, WHOLE)):
        mean, folds = means[means["model"] == model], scores[scores["model"] == model]
        look = style.line(index, linestyle="-" if model == SMALL else "", markersize=5)
        # A model without rules has no place on this axis.
        mean, folds = mean[mean["rules"] > 0], folds[folds["rules"] > 0]
        ax.plot(folds["rules"], folds[measure.name], ".", color=look["color"], alpha=0.25)
        entries.append((*ax.plot(mean["rules"], mean[measure.name], **look), model))
    level = scores[scores["model"] == BOOSTING][measure.name].mean()
    entries.append((ax.axhline(level, color=style.INK, linestyle="--", linewidth=1), BOOSTING))
    ax.set(xscale="log", xlabel="Rules", ylabel=measure.label, axisbelow=True)
    ax.set_xlim(0.8, max(30, 1.5 * scores["rules"].max()))
    ax.grid(axis="y", color=style.FAINT)
    style.plain_numbers(ax.xaxis)
    style.legend(ax, entries)  # type: ignore[arg-type]
    return figure
