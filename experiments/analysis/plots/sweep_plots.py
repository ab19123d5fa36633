"""What the swept parameters do: lines for one, a heat map for two, and their effects for more."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from experiments.analysis.plots import style
from experiments.analysis.plots.over_seeds import (
    draw_references,
    end_at_limits,
    measure_title,
    needs_log,
)
from experiments.analysis.plots.style import Entries
from experiments.analysis.results import targets
from experiments.analysis.results.design import Design, level
from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import shown
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.intervals import Statistic
from experiments.analysis.tables import effects, wording
from experiments.analysis.tables.answers import answer
from experiments.analysis.tables.summaries import final_estimates, final_mean
from experiments.errors import Refused
from xcs.environments import MEASURES
from xcs.measures import Best

Optima = dict[str, list[tuple[float, Best]]]

_MOST_TICKS = 15
_MOST_WRITTEN = 10


def plot_sweep(results: Results, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """A final mean against the swept parameters, as lines, a heat map or their effects.

    By default it shows what `answer` judges: the frozen policy. Lines show the median of a measure
    whose mean a few lost seeds would swamp.
    """
    found = answer(results, measure)
    design = Design(found.results)
    if not design.keys:
        raise Refused("These configurations differ in no parameter.")
    ahead = [row.group for one in found.standings if len(one.rows) > 1 for row in one.contenders]
    return plot_design(design, found.standings[0].measure.name, ahead, ax)


def plot_design(
    design: Design, measure: str, ahead: Collection[Group] = (), ax: Axes | None = None
) -> Axes:
    """`plot_sweep` for a design that has keys. A heat map frames those that are `ahead`."""
    ax, kind = style.axes(ax, sweep_size(design)), sweep_kind(design)
    if kind == "heat map":
        _heat_map(design, measure, ahead, ax)
    else:
        (_line if kind == "line" else _effects)(design, measure, ax)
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
    if (kind := sweep_kind(design)) == "line":
        return style.WIDE, style.SIZE[1]
    if kind == "heat map":
        down = min(len(design.levels(key)) for key in design.keys)
        return style.WIDE, min(1.0 + 0.55 * down, 5.5)
    rows = sum(len(design.bins(key, design.contrasts(key))) + 1.5 for key in design.keys)
    return style.WIDE, max(2.5, 0.8 + 0.15 * rows)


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


def _heat_map(design: Design, measure: str, ahead: Collection[Group], ax: Axes) -> None:
    down, across = sorted(design.keys, key=lambda key: len(design.levels(key)))
    rows, columns = design.levels(down), design.levels(across)
    means = np.full((len(rows), len(columns)), np.nan)
    cells = {
        group: (rows.index(level(group, down)), columns.index(level(group, across)))
        for group in design.groups
    }
    for group, cell in cells.items():
        means[cell] = final_mean(group, measure)
    # Darker is better, or higher where neither way is better.
    about = design.groups[0].about(measure)
    colours = "Blues_r" if about.lower_is_better else "Blues"
    edges = [np.arange(len(levels) + 1) - 0.5 for levels in (columns, rows)]
    mesh = ax.pcolormesh(*edges, means, cmap=colours)
    bar = ax.figure.colorbar(mesh, ax=ax, label=style.literal(about.title, 24))
    style.plain_numbers(bar.ax.yaxis)
    for row, column in (cells[group] for group in ahead if group in cells):
        frame = Rectangle((column - 0.47, row - 0.47), 0.94, 0.94, fill=False)
        ax.add_artist(frame).set(edgecolor=style.COLOURS[4], linewidth=2)
    if len(columns) <= _MOST_WRITTEN:
        values = final_estimates(design.groups, measure)
        for (row, column), value in zip(cells.values(), values, strict=True):
            _, green, _, _ = mesh.to_rgba(np.array([value.value]))[0]
            is_dark = not np.isnan(value.value) and green < 0.55
            text = wording.with_interval(value, about).replace(" [", "\n[") or "–"
            text = text if len(columns) <= 5 else text.replace(", ", ",\n")
            look: dict[str, Any] = {"color": "white" if is_dark else "black", "in_layout": False}
            ax.text(column, row, text, ha="center", va="center", size="small", **look)
    _label_x(ax, list(map(design.shown, columns)))
    ax.set_yticks(*_ticks(list(map(design.shown, rows))))
    ax.set(xlabel=style.literal(design.title(across)), ylabel=style.literal(design.title(down)))


def _effects(design: Design, measure: str, ax: Axes) -> None:
    ticks: dict[float, str] = {}
    headings = set()
    top = 0.0
    for key, means, _ in effects.of(design, measure):
        places = top + 1 + np.arange(len(means))
        value, low, high = np.array(list(means.values())).T
        ordered = _is_numeric(design.levels(key))
        ax.plot(value, places, **style.line(0, linewidth=0.6 if ordered else 0))
        ax.hlines(places, low, high, color=style.COLOURS[0], linewidth=1.3)
        ticks |= {
            top: design.title(key, short=True),
            **dict(zip(places, means, strict=True)),
        }
        headings.add(top)
        top = places[-1] + 1.5
    ax.set_yticks(list(ticks), [style.literal(name, 40) for name in ticks.values()], size="small")
    for place, label in zip(ticks, ax.get_yticklabels(), strict=True):
        label.set_fontweight("bold" if place in headings else "normal")
    ax.tick_params(axis="y", length=0)
    of_all = np.nanmean([final_mean(group, measure) for group in design.groups])
    overall = ax.axvline(float(of_all), color="#888888", linewidth=0.7)
    ax.set(ylim=(top - 0.7, -0.7), xlabel=measure_title(measure, design.groups))
    ax.set_ylabel("Parameter and value")
    end_at_limits(ax, measure, design.groups, upright=True)
    style.plain_numbers(ax.xaxis)
    style.legend(ax, [(overall, "mean of all configurations")])
