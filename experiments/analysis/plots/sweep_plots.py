"""What the swept parameters do: lines for one, a heat map for two, and their effects for more."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.analysis.plots import style
from experiments.analysis.plots.over_seeds import (
    Entries,
    draw_references,
    end_at_limits,
    measure_title,
    needs_log,
)
from experiments.analysis.results import targets
from experiments.analysis.results.design import Design, level
from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import shown
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.intervals import Estimate, Statistic, estimates
from experiments.analysis.statistics.means import Floats
from experiments.analysis.tables.summaries import final_estimates, final_mean
from experiments.errors import Refused
from xcs.environments import MEASURES
from xcs.measures import Best

Optima = dict[str, list[tuple[float, Best]]]

_MOST_TICKS = 15
_MOST_WRITTEN = 10


def plot_sweep(results: Results, measure: str = "performance", ax: Axes | None = None) -> Axes:
    """A final mean against the swept parameters, as lines, a heat map or their effects.

    Lines show the median of a measure whose mean a few lost seeds would swamp.
    """
    targets.check_known(measure, results.groups)
    design = Design(results)
    if not design.keys:
        raise Refused("These configurations differ in no parameter.")
    return plot_design(design, measure, ax)


def plot_design(design: Design, measure: str, ax: Axes | None = None) -> Axes:
    """`plot_sweep` for a design that has keys."""
    draw = {"line": _line, "heat map": _heat_map, "effects": _effects}[sweep_kind(design)]
    draw(design, measure, ax := style.axes(ax, sweep_size(design)))
    return ax


def sweep_kind(design: Design) -> str:
    """Which picture suits. Random samples of two parameters would leave a heat map empty."""
    keys = design.keys
    points = {tuple(level(group, key) for key in keys) for group in design.groups}
    if len(points) < len(design.groups) or len(keys) > 2:
        return "effects"
    if len(keys) == 1 or _line_key(design):
        return "line"
    cells = math.prod(len(design.levels(key)) for key in keys)
    return "heat map" if cells <= 3 * len(points) else "effects"


def sweep_size(design: Design) -> tuple[float, float]:
    """Inches that give each row of the effects its room."""
    if sweep_kind(design) != "effects":
        return style.SIZE
    rows = sum(len(design.bins(key, design.contrasts(key))) + 1.5 for key in design.keys)
    return style.SIZE[0], max(2.5, 0.8 + 0.15 * rows)


def _is_numeric(levels: Sequence[Any]) -> bool:
    return not any(isinstance(one, str) for one in levels)


def _line_key(design: Design) -> str | None:
    """Of two swept keys, one of a few names, such as `algorithm`, where the other is a number."""
    names = [key for key in design.keys if not _is_numeric(design.levels(key))]
    is_one_of_each = (len(design.keys), len(names)) == (2, 1)
    few = is_one_of_each and len(design.levels(names[0])) <= style.MOST_LINES
    return names[0] if few else None


def line_statistic(measure: str) -> Statistic:
    return MEASURES[measure].statistic


def _ticks(levels: Sequence[Any]) -> tuple[range, list[str]]:
    places = range(0, len(levels), math.ceil(len(levels) / _MOST_TICKS))
    return places, [style.literal(shown(levels[place]), 18) for place in places]


def _label_x(ax: Axes, levels: Sequence[Any]) -> None:
    places, labels = _ticks(levels)
    crowded = (max(map(len, labels)) + 1) * len(labels) > 50
    ax.set_xticks(places, labels)
    if crowded:
        ax.set_xticklabels(labels, rotation=40, ha="right", rotation_mode="anchor")


def _line(design: Design, measure: str, ax: Axes) -> None:
    line_key, statistic = _line_key(design), line_statistic(measure)
    (key,) = set(design.keys) - {line_key}
    levels = design.levels(key)
    places = dict(zip(levels, levels if _is_numeric(levels) else range(len(levels)), strict=True))
    what = f"{statistic}, with its 95% interval"
    entries: Entries = []
    optima: Optima = {}
    lines = design.bins(line_key) if line_key else {what: design.groups}
    for index, (name, groups) in enumerate(lines.items()):
        at = {group: places[level(group, key)] for group in groups}
        at = dict(sorted(at.items(), key=lambda item: item[1]))
        value, low, high = np.array(final_estimates(list(at), measure, statistic)).T
        look = style.line(index) if _is_numeric(levels) else style.line(index, linestyle="")
        entries.append((ax.plot(list(at.values()), value, **look)[0], name))
        ax.vlines(list(at.values()), low, high, color=look["color"], linewidth=1.0, alpha=0.7)
        optima[name] = [(x, best) for g, x in at.items() if (best := targets.reference(measure, g))]
    _scale_x(ax, [design.shown(one) if isinstance(one, str) else one for one in levels])
    title = measure_title(measure, design.groups)
    ax.set(
        xlabel=style.literal(design.title(key)),
        ylabel=f"{title} ({statistic})" if line_key else title,
    )
    if needs_log(measure, design.groups, *ax.dataLim.intervaly):
        ax.set_yscale("log")
    if _is_numeric(levels) and any(len({best for _, best in one}) > 1 for one in optima.values()):
        entries += _draw_changing(ax, optima)
    else:
        entries += draw_references(ax, measure, design.groups)
    end_at_limits(ax, measure, design.groups)
    style.plain_numbers(ax.yaxis)
    style.legend(ax, entries)


def _draw_changing(ax: Axes, optima: Optima) -> Entries:
    """An optimum that depends on the swept number, as it does on the register's size.

    It is drawn once if all lines share it. A value that isn't a proved optimum has a hollow mark.
    """
    entries: Entries = []
    shared = len(set(map(tuple, optima.values()))) == 1
    for index, (name, points) in enumerate(list(optima.items())[: 1 if shared else None]):
        colour = style.INK if shared else style.line(index)["color"]
        look: dict[str, Any] = {"color": colour, "linewidth": 0.7, "zorder": 1.5}
        places, values = [x for x, _ in points], [best.value for _, best in points]
        (line,) = ax.plot(places, values, linestyle=(0, (6, 3)), **look)
        entries.append((line, "optimum" if shared else f"optimum of {name}"))
        if bounds := [(x, best.value) for x, best in points if not best.is_attained]:
            (marks,) = ax.plot(*np.transpose(bounds), "o", markerfacecolor="white", **look)
            entries.append((marks, "only a lower bound"))
    return list({label: (handle, label) for handle, label in entries}.values())


def _scale_x(ax: Axes, levels: Sequence[Any]) -> None:
    if not _is_numeric(levels):
        _label_x(ax, levels)
        ax.set_xlim(-0.5, len(levels) - 0.5)
        return
    if levels[0] > 0 and len(levels) > 2 and _unevenness(np.log(levels)) < _unevenness(levels):
        ax.set_xscale("log")
    style.plain_numbers(ax.xaxis)
    gaps = np.diff(ax.xaxis.get_transform().transform(levels))
    if gaps.min() > gaps.sum() / _MOST_WRITTEN:  # room to name each value
        ax.set_xticks(levels, list(map(shown, levels)))


def _unevenness(places: Any) -> float:
    gaps = np.diff(places)
    return float(gaps.max() / gaps.sum())


def _heat_map(design: Design, measure: str, ax: Axes) -> None:
    down, across = sorted(design.keys, key=lambda key: len(design.levels(key)))
    rows, columns = design.levels(down), design.levels(across)
    means = np.full((len(rows), len(columns)), np.nan)
    for group in design.groups:
        cell = rows.index(level(group, down)), columns.index(level(group, across))
        means[cell] = final_mean(group, measure)
    # Viridis rises evenly in lightness. Light is better, or higher where neither way is better.
    colours = "viridis_r" if design.groups[0].about(measure).lower_is_better else "viridis"
    edges = [np.arange(len(levels) + 1) - 0.5 for levels in (columns, rows)]
    mesh = ax.pcolormesh(*edges, means, cmap=colours)
    bar = ax.figure.colorbar(mesh, ax=ax, label=measure_title(measure, design.groups))
    style.plain_numbers(bar.ax.yaxis)
    if len(columns) <= _MOST_WRITTEN:
        size = "small" if len(columns) <= 6 else "xx-small"
        for (row, column), mean in np.ndenumerate(means):
            dark = not np.isnan(mean) and mesh.cmap(mesh.norm(mean))[1] < 0.6
            text = "–" if np.isnan(mean) else f"{mean:,.0f}" if abs(mean) >= 100 else f"{mean:#.3g}"
            colour = "white" if dark else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)
    _label_x(ax, list(map(design.shown, columns)))
    ax.set_yticks(*_ticks(list(map(design.shown, rows))))
    ax.set(xlabel=style.literal(design.title(across)), ylabel=style.literal(design.title(down)))


def _marginals(sets: Sequence[list[Group]], measure: str) -> list[Estimate]:
    """For each set, the mean of its configurations' means.

    A seed that several configurations share is one piece of evidence.
    """
    every = dict.fromkeys(group for groups in sets for group in groups)
    centres = {g: mean for g in every if not math.isnan(mean := final_mean(g, measure))}
    deviations = {group: group.values(measure) - centre for group, centre in centres.items()}
    sets = [[group for group in groups if group in centres] for groups in sets]

    def by_seed(groups: list[Group]) -> Floats:
        seeds = np.array([seed for group in groups for seed in group.seeds], np.uint64)
        values = pd.Series(np.concatenate([[], *map(deviations.__getitem__, groups)]))
        return values.groupby(seeds).mean().to_numpy()

    found = []
    for groups, scatter in zip(sets, estimates(map(by_seed, sets)), strict=True):
        if groups:
            centre = np.mean([centres[group] for group in groups])
            moved = Estimate(*centre + np.subtract(scatter, scatter.value))
            scatter = moved.within(*groups[0].about(measure).limits)
        found.append(scatter)
    return found


def _effects(design: Design, measure: str, ax: Axes) -> None:
    bins = {key: design.bins(key, design.contrasts(key)) for key in design.keys}
    sets = [design.groups, *(groups for named in bins.values() for groups in named.values())]
    marginals = iter(_marginals(sets, measure))
    of_all = next(marginals)
    effects = {key: {name: next(marginals) for name in named} for key, named in bins.items()}

    def reach(key: str) -> float:
        values = [each.value for each in effects[key].values() if not math.isnan(each.value)]
        return max(values, default=0) - min(values, default=0)

    ticks: dict[float, str] = {}
    headings = set()
    top = 0.0
    for key in sorted(effects, key=reach, reverse=True):
        places = top + 1 + np.arange(len(effects[key]))
        value, low, high = np.array(list(effects[key].values())).T
        ordered = _is_numeric(design.levels(key))
        ax.plot(value, places, **style.line(0, linewidth=0.6 if ordered else 0))
        ax.hlines(places, low, high, color=style.COLOURS[0], linewidth=1.3)
        ticks |= {
            top: design.title(key, short=True),
            **dict(zip(places, effects[key], strict=True)),
        }
        headings.add(top)
        top = places[-1] + 1.5
    ax.set_yticks(list(ticks), [style.literal(name, 40) for name in ticks.values()], size="small")
    for place, label in zip(ticks, ax.get_yticklabels(), strict=True):
        label.set_fontweight("bold" if place in headings else "normal")
    ax.tick_params(axis="y", length=0)
    overall = ax.axvline(of_all.value, color="#888888", linewidth=0.7)
    ax.set(ylim=(top - 0.7, -0.7), xlabel=measure_title(measure, design.groups))
    ax.set_ylabel("Parameter and value")
    end_at_limits(ax, measure, design.groups, upright=True)
    style.plain_numbers(ax.xaxis)
    style.legend(ax, [(overall, "mean of all configurations")])
