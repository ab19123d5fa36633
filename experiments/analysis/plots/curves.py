"""One picture of a problem's learning curves, in panels by parameter, with each curve named."""

import collections
import math
from collections.abc import Mapping

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.analysis.plots import over_seeds, style, svg
from experiments.analysis.results.design import Design, level
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.errors import Refused

# Each panel's title, and the names of its curves.
Panels = dict[str, dict[Group, str]]

_MOST_TOGETHER = 4
_MOST_IN_A_PANEL = 6
_MOST_PANELS = 12
_MOST_THIN_LINES = 150
# The points of a curve, in one panel and in several. More would only be a tangle of noise.
_POINTS = (75, 30)
_PANEL_INCHES, _LEGEND_ROW_INCHES = 2.2, 0.17


def curves_figure(
    results: Results, measure: str = "performance", design: Design | None = None
) -> Figure:
    """Each configuration's mean curve, in panels that share their axes.

    Of very many configurations, each panel sorts all by the values of one parameter.
    """
    design = design or Design(results)
    if panels := _panels(results, design):
        return _each_apart(results, measure, panels)
    return _by_values(results, measure, design)


def caption(results: Results, measure: str, design: Design) -> str:
    """What `curves_figure` shows."""
    title = results.groups[0].about(measure).title
    seeds = sorted({group.counts.done for group in results.groups} - {0})
    if not _panels(results, design):
        text = f"{title}. A thick line is the mean of the configurations that have those values."
        if len(results.groups) > _MOST_THIN_LINES:
            return text
        return f"{text} Each thin line is one configuration, and every panel has all of them."
    if seeds == [1]:
        return f"{title}: one seed."
    span = f"{seeds[0]:,}" + (f" to {seeds[-1]:,}" if len(seeds) > 1 else "")
    return f"{title}: the mean of {span} seeds, with its 95% interval at each point."


def _panels(results: Results, design: Design) -> Panels | None:
    """In a grid, one parameter's values are the curves, and the others' are the panels."""
    labels = {group: results.label(group) for group in results.groups}
    if len(labels) <= (_MOST_TOGETHER if len(design.keys) > 1 else style.MOST_LINES):
        return {"": labels}
    few = [key for key in design.keys if len(design.levels(key)) <= style.MOST_LINES]
    if few and len(design.keys) > 1:
        key = max(few, key=lambda key: (key in ("algorithm", "variant"), len(design.levels(key))))
        panels: Panels = collections.defaultdict(dict)
        for group in labels:
            others = (other for other in design.keys if other != key)
            title = ", ".join(design.part(other, level(group, other)) for other in others)
            panels[title][group] = design.part(key, level(group, key))
        is_apart = all(len(set(one.values())) == len(one) for one in panels.values())
        if is_apart and len(panels) <= min(_MOST_PANELS, len(labels) / 2):
            return panels
    if len(labels) > over_seeds.MOST_NAMED and design.keys:
        return None
    items, size = list(labels.items()), _MOST_IN_A_PANEL
    return {
        f"Configurations {start + 1} to {min(start + size, len(items))}": dict(
            items[start : start + size]
        )
        for start in range(0, min(len(items), size * _MOST_PANELS), size)
    }


def _frame(count: int, across: int, legend_rows: int) -> tuple[Figure, list[Axes]]:
    down = math.ceil(count / across)
    height = 0.7 + down * (_PANEL_INCHES + _LEGEND_ROW_INCHES * legend_rows)
    figure = style.figure((style.WIDE, height))
    axes = list(figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).flat)
    for place, ax in enumerate(axes[count:], count):
        axes[place - across].tick_params(labelbottom=True)
        ax.remove()
    return figure, [style.axes(ax) for ax in axes[:count]]


def _each_apart(results: Results, measure: str, panels: Panels) -> Figure:
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel.values()))
    is_shared = len(names) <= style.MOST_LINES
    is_narrow = is_shared and all(len(word) <= 28 for title in panels for word in title.split())
    across = min(len(panels), 3 if is_narrow and len(panels) != 4 else 2)
    figure, axes = _frame(len(panels), across, 0 if is_shared else _MOST_IN_A_PANEL)
    shared: dict[str, Artist] = {}
    for ax, (title, panel) in zip(axes, panels.items(), strict=True):
        order = names if is_shared else list(panel.values())
        looks = {group: order.index(name) for group, name in panel.items()}
        lines = over_seeds.draw_curves(ax, results, measure, looks, _POINTS[len(panels) > 1])
        if is_shared:
            shared |= {panel[group]: line for group, line in lines.items()}
            ax.set_title(style.literal(title, 84 // across))
        else:
            style.legend(ax, [(line, panel[group]) for group, line in lines.items()], 48)
    entries = [(shared[name], name) for name in names if name in shared]
    return _finished(figure, axes, results, measure, entries)


def _by_values(results: Results, measure: str, design: Design) -> Figure:
    curves = {
        g: over_seeds.smoothed(g.curves(measure), _POINTS[1], g.switch_at) for g in results.groups
    }
    means = {g: (c.moments, over_seeds.finite_mean(c.values)) for g, c in curves.items() if c.seeds}
    keys = design.keys[:_MOST_PANELS]
    figure, axes = _frame(len(keys), len(keys) if len(keys) < 4 else 2 if len(keys) == 4 else 3, 4)
    for ax, key in zip(axes, keys, strict=True):
        bins = design.bins(key, list(means))
        colours = mpl.colormaps["viridis"](np.linspace(0, 0.88, len(bins)))
        entries: style.Entries = []
        for index, (name, groups) in enumerate(bins.items()):
            for group in groups if len(results.groups) <= _MOST_THIN_LINES else []:
                (thin,) = ax.plot(*means[group], color=colours[index], linewidth=0.5, alpha=0.35)
                svg.name(thin, results.label(group))
            look = style.line(index, color=colours[index], marker="", linewidth=2, zorder=3)
            (line,) = ax.plot(_mean_curve({group: means[group] for group in groups}), **look)
            svg.name(line, f"mean of {design.title(key, short=True)} {name}")
            entries.append((line, name))
        style.legend(ax, entries, 24, design.title(key, short=True))
    return _finished(figure, axes, results, measure, [])


def _mean_curve(means: Mapping[Group, tuple[np.ndarray, np.ndarray]]) -> "pd.Series[float]":
    """It ends with the shortest, so that each point is the mean of the same configurations."""
    problems = min((problems for problems, _ in means.values()), key=lambda points: points[-1])
    values = np.array([np.interp(problems, *curve) for curve in means.values()])
    return pd.Series(over_seeds.finite_mean(values), problems)


def _finished(
    figure: Figure, axes: list[Axes], results: Results, measure: str, entries: style.Entries
) -> Figure:
    if not any(ax.lines for ax in axes):
        raise Refused(f"No finished trial has a curve of {measure!r}.")
    entries += over_seeds.frame_curves(axes, measure, results.groups)
    figure.supxlabel(over_seeds.time_title(results.groups), size="medium")
    for ax in axes:
        if (place := ax.get_subplotspec()) and place.is_first_col():
            ax.set_ylabel(style.literal(results.groups[0].about(measure).title, 30))
    style.legend_above(figure, entries)
    return figure
