"""The answer as a picture: who is best, by how much, and who can't be told from it."""

import collections
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from experiments.analysis.plots import over_seeds, style
from experiments.analysis.results.loading import Results
from experiments.analysis.tables import wording
from experiments.analysis.tables.answers import answer
from experiments.analysis.tables.standings import Row, Standing

# Of more than 16 configurations, this many get a row, and the rest share one.
_MOST_ROWS, _ROWS_OF_MANY = 16, 10
_MOST_DOTS = 200
_MOST_PANELS, _MOST_ROWS_IN_PANELS = 4, 32
_MOST_PROBLEMS, _MOST_COLUMNS = 60, 6
_NAME_CHARACTERS = 42
_AHEAD, _BEHIND = style.COLOURS[0], "#767676"
_FILLS = {"best mean": _AHEAD, "can't be told from it": "#CFE5F3", "shown to be worse": "#F3F3F3"}


def plot_final(results: Results, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """Each configuration's final mean with its 95% interval and its seeds, the best first.

    By default it shows what `answer` judges: the frozen policy.
    """
    standings = answer(results, measure).standings
    ax = style.axes(ax, (style.WIDE, 1.1 + _inches(standings)))
    style.legend(ax, _draw(ax, standings))
    return ax


def answer_figure(standings: Sequence[Standing]) -> tuple[Figure, str]:
    """The picture that suits so many problems, and its caption."""
    panels = collections.defaultdict(list)
    for one in standings:
        panels[one.problem.partition(", ")[0], one.measure].append(one)
    rows = sum(len(_named(one)) for one in standings)
    if len(panels) > _MOST_PANELS or rows > _MOST_ROWS_IN_PANELS:
        return _matrix(standings)
    heights = [_inches(some) for some in panels.values()]
    figure = style.figure((style.WIDE, 0.4 + sum(heights) + 0.6 * len(panels)))
    axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    entries: dict[str, Artist] = {}
    for ax, some in zip(axes, panels.values(), strict=True):
        drawn = _draw(style.axes(ax), some, has_headings=len(standings) > 1)
        # Each panel has an optimum of its own, so the legend of several gives no value.
        entries |= {
            name.rstrip("0123456789. ") if axes[1:].size else name: handle for handle, name in drawn
        }
    style.legend_above(figure, [(handle, name) for name, handle in entries.items()])
    unit = "folds" if len(standings[0].leader.sample.by_split) > 1 else "seeds"
    return figure, f"Each configuration's mean, with its 95% interval over {unit}."


def _named(standing: Standing) -> list[Row]:
    return standing.rows if len(standing.rows) <= _MOST_ROWS else standing.rows[:_ROWS_OF_MANY]


def _name(standing: Standing, row: Row) -> str:
    name = style.literal(row.label, _NAME_CHARACTERS)
    is_unsaid = len(standing.budgets) > 1 and f"{standing.unit}=" not in row.label
    is_longer = is_unsaid and row.group.budget > standing.budgets[0]
    return f"{name}\n({row.group.budget:,} {standing.unit})" if is_longer else name


def _inches(standings: Sequence[Standing]) -> float:
    lines = max(_name(one, row).count("\n") + 1 for one in standings for row in _named(one))
    rows = sum(min(len(one.rows), len(_named(one)) + 1) + 0.6 for one in standings)
    return rows * (0.12 + 0.12 * lines)


def _draw(ax: Axes, standings: Sequence[Standing], has_headings: bool = False) -> style.Entries:
    key: dict[str, Artist] = {}
    # Each line has a name on the left, a text on the right, and a look for both.
    lines: list[tuple[str, str, dict[str, Any]]] = []
    for one in standings:
        if has_headings or len(standings) > 1:
            lines.append((style.literal(one.problem, _NAME_CHARACTERS), "", {"weight": "bold"}))
        then = one.at_smallest_budget
        earlier = {r.group: r for r in then.rows} if then and then.measure == one.measure else {}
        for row in _named(one):
            key |= _draw_row(ax, len(lines), one, row)
            if row.group.budget > one.budgets[0] and row.group in earlier:
                look: dict[str, Any] = {"color": style.COLOURS[1], "markerfacecolor": "none"}
                (mark,) = ax.plot(earlier[row.group].value.value, len(lines), "D", **look)
                key[f"after {one.budgets[0]:,} {one.unit}"] = mark
            text = f"{wording.number(row.value.value, one.measure)}  {wording.of_row(one, row)}"
            lines.append((_name(one, row), text, {"color": _colour(row, "black")}))
        if rest := one.rows[len(_named(one)) :]:
            shown = rest[:: math.ceil(len(rest) / _MOST_DOTS)]
            means, colours = [row.value.value for row in shown], list(map(_colour, shown))
            ax.scatter(means, [len(lines)] * len(shown), 60, colours, marker="|", linewidths=0.7)
            still = sum(row.is_contender for row in rest)
            text = f"{still:,} may be best" if still else "none is best"
            lines.append((f"the means of the other {len(rest):,}", text, {"color": _BEHIND}))
    ax.set_yticks(range(len(lines)), [name for name, _, _ in lines])
    for place, (tick, (_, text, look)) in enumerate(zip(ax.get_yticklabels(), lines, strict=True)):
        tick.set(**look)
        ax.text(1.025, place, text, va="center", transform=ax.get_yaxis_transform(), **look)
    references = _frame(ax, standings)
    ax.set_ylim(len(lines) - 0.4, -0.6)
    return [(key[name], name) for name in sorted(key, key="a trial".__eq__)] + references


def _colour(row: Row, ahead: str = _AHEAD) -> str:
    return ahead if row.is_contender else _BEHIND


def _draw_row(ax: Axes, place: int, standing: Standing, row: Row) -> dict[str, Artist]:
    if not row.sample.by_seed:
        return {}
    value, low, high = row.value
    folds = [value for fold in row.sample.by_split.values() for value in fold.values()]
    trials = (folds or list(row.sample.by_seed.values()))[:_MOST_DOTS]
    spread = place + np.linspace(0.18, 0.36, len(trials))
    (dots,) = ax.plot(trials, spread, ".", color=_colour(row), markersize=4.5, alpha=0.55, mew=0)
    ax.plot([low, high], [place] * 2, color=_colour(row), linewidth=2, solid_capstyle="butt")
    (mean,) = ax.plot(value, place, "os"[not row.is_contender], color=_colour(row), ms=5.5)
    name = "best, or can't be told from it" if row.is_contender else "shown to be worse"
    is_judged = len(standing.rows) > 1 and standing.measure.lower_is_better is not None
    return {name if is_judged else "mean": mean, "a trial": dots}


def _frame(ax: Axes, standings: Sequence[Standing]) -> style.Entries:
    measure = standings[0].measure
    groups = [row.group for one in standings for row in _named(one)]
    titles = " / ".join(dict.fromkeys(one.measure.title for one in standings))
    if measure.unit == "target" and (target := groups[0].settings.get("env.target")):
        titles += f", in {target}"
    way = {None: "", True: " (lower is better)", False: " (higher is better)"}
    ax.set_xlabel(style.literal(titles + way[measure.lower_is_better]))
    if over_seeds.needs_log(measure.name, groups, *ax.dataLim.intervalx):
        ax.set_xscale("log")
    # A perfection that is far out of reach would only squeeze the results together.
    least, most = ax.dataLim.intervalx
    is_far = measure.perfection and measure.perfection.value - most > most - least
    entries = [] if is_far else over_seeds.draw_references(ax, measure.name, groups, upright=True)
    over_seeds.end_at_limits(ax, measure.name, groups, upright=True)
    style.plain_numbers(ax.xaxis)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0, pad=8)
    ax.grid(axis="x", color=style.FAINT)
    return entries


def _matrix(standings: Sequence[Standing]) -> tuple[Figure, str]:
    """A row for each problem, and a column for each of those that are most often among the best."""
    places = collections.defaultdict(list)
    for one in standings:
        for row in one.rows:
            places[row.label].append((-row.is_contender, row.place))
    labels = sorted(places, key=lambda label: tuple(np.sum(places[label], axis=0)))[:_MOST_COLUMNS]
    shown = standings[:_MOST_PROBLEMS]
    names = [style.literal(one.problem, 28) for one in shown]
    heads = [style.literal(label, 60 // len(labels)) for label in labels]
    row_lines, head_lines = (max(t.count("\n") + 1 for t in texts) for texts in (names, heads))
    height = 0.5 + 0.15 * head_lines + len(shown) * (0.13 + 0.14 * row_lines)
    width = max(style.WIDE, 2 + style.inches_for(names) + len(heads) * style.inches_for(heads))
    ax = (figure := style.figure((width, height))).add_subplot()
    best, near, worse = _FILLS.values()
    for down, one in enumerate(shown):
        equals = one.equals if one.measure.lower_is_better is not None and len(one.rows) > 1 else []
        for row in (row for row in one.rows if row.label in labels and row.sample.by_seed):
            fill = best if row in equals else near if row.is_contender else worse
            across = labels.index(row.label)
            ax.add_artist(Rectangle((across - 0.49, down - 0.46), 0.98, 0.92, color=fill, lw=0))
            look: dict[str, Any] = {"color": "white", "weight": "bold"} if fill == best else {}
            text = wording.number(row.value.value, one.measure)
            ax.text(across, down, text, ha="center", va="center", **look)
        arrow = {None: "", True: "↓ ", False: "↑ "}[one.measure.lower_is_better]
        title = style.literal(arrow + one.measure.title, 32)
        ax.text(len(labels) - 0.45, down, title, va="center", color=_BEHIND, size="small")
    ax.set(xlim=(-0.5, len(labels) - 0.5), ylim=(len(shown) - 0.5, -0.5), frame_on=False)
    ax.set_xticks(range(len(labels)), heads)
    ax.set_yticks(range(len(shown)), names)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    style.legend_above(figure, [(Patch(color=fill), name) for name, fill in _FILLS.items()])
    caption = "The mean in each problem. An arrow points the better way."
    if len(places) > len(labels):
        caption += f" Of {len(places):,} configurations, these are most often among the best."
    if len(standings) > len(shown):
        caption += f" These are the first {len(shown)} of {len(standings):,} problems."
    return figure, caption
