"""Plots over seeds. Each takes the results and perhaps axes, and returns the axes."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from experiments.analysis.plots import style
from experiments.analysis.results import solving, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.means import Floats, mean_band
from experiments.analysis.tables.summaries import final_estimates, ranked
from experiments.errors import Refused

Entries = list[tuple[Artist, str]]

# Of many configurations this many are named, and the rest are drawn in grey.
HIGHLIGHTED = 5
MOST_NAMED_ROWS = 24
_MOST_REFERENCES = 3
_MARKERS = 5
_MOST_DOTS = 200
_FAINT: dict[str, Any] = {"color": "#C8C8C8", "linewidth": 0.6, "zorder": 0.5}
# A PDF holds grey lines with more points than this as an image, so that it still opens quickly.
_MOST_VECTOR_POINTS = 100_000
_LINES_JOINED = 200
_MOST_INTERVALS_APART, _PALE = 100, "#A6CEE4"


def plot_curves(results: Results, measure: str = "performance", ax: Axes | None = None) -> Axes:
    """Learning curves: the mean over seeds with its 95% interval, and the optimum."""
    drawn = {g: curves for g in results.groups if (curves := g.curves(measure)).has_values}
    if not drawn:
        raise Refused(f"No finished trial has a curve of {measure!r}.")
    ax = style.axes(ax)
    named = highlighted(results)
    lines: dict[Group, Artist] = {}
    means, others = [], []
    bands = _bands({group: drawn[group].values for group in named if group in drawn})
    for group, (problems, _, values) in drawn.items():
        if group in named:
            mean, low, high = bands[group]
            look = _look(named.index(group), len(named), mean)
            band = np.clip([low, high], *group.about(measure).limits)
            ax.fill_between(problems, *band, color=look["color"], alpha=0.18, linewidth=0)
            (lines[group],) = ax.plot(problems, mean, **look)
        else:
            others.append(np.array([problems, mean := _finite_mean(values)]).T)
        means.append(mean)
    entries = _named_entries(results, lines, named) + _draw_others(ax, others)
    least, most = np.nanmin(every := np.concatenate(means)), np.nanmax(every)
    if needs_log(measure, drawn, least, most):
        ax.set_yscale("log")
        ax.set_ylim(0.8 * _lowest(measure, drawn, least), 1.25 * most)
    entries += draw_references(ax, measure, drawn)
    end_at_limits(ax, measure, drawn)
    return _over_problems(ax, drawn, measure_title(measure, drawn), entries)


def plot_target(results: Results, target: float | None = None, ax: Axes | None = None) -> Axes:
    """The share of seeds that are solved, as learning goes on.

    With a `target`, that means holding this performance, in place of the run's own goal.
    """
    ax = style.axes(ax)
    named = highlighted(results)
    lines: dict[Group, Artist] = {}
    others = []
    for group in results.groups:
        if not (group.tried and (found := solving.times(group, target))):
            continue
        times = found.values
        problems = np.unique([0, *times[np.isfinite(times)], group.budget])
        shares = np.searchsorted(np.sort(times), problems, side="right") / len(times)
        if group in named:
            look = style.line(named.index(group), markevery=[-1])
            (lines[group],) = ax.step(problems, shares, where="post", **look)
        else:
            others.append(np.array([problems.repeat(2)[1:], shares.repeat(2)[:-1]]).T)
    entries = _named_entries(results, lines, named) + _draw_others(ax, others)
    ax.set_ylim(-0.03, 1)
    style.keep_ends_whole(ax)
    return _over_problems(ax, results.groups, "Share of seeds solved", entries)


def plot_final(results: Results, measure: str = "performance", ax: Axes | None = None) -> Axes:
    """Each configuration's final mean with its 95% interval, and its seeds as dots.

    Many configurations stand in the order of their means, by rank and without the dots.
    """
    targets.check_known(measure, results.groups)
    ax = style.axes(ax, final_size(results))
    many = len(results.groups) > MOST_NAMED_ROWS
    groups = ranked(results, measure) if many else results.groups
    value, low, high = np.array(final_estimates(groups, measure)).T
    places = np.arange(1, len(groups) + 1)
    entries: Entries = []
    if many:
        (means,) = ax.plot(places, value, **style.line(0, linestyle="", markersize=2.5))
        # Where the intervals merge into a band, only a paler colour lets the means show.
        colour = style.COLOURS[0] if len(groups) <= _MOST_INTERVALS_APART else _PALE
        intervals = np.array([[places, low], [places, high]]).transpose(2, 0, 1)
        _draw_joined(ax, intervals, color=colour, linewidth=0.8, solid_capstyle="butt", zorder=1.9)
        ax.xaxis.set_major_formatter("{x:,.10g}")
        ax.set(xlabel="Configurations, best first", ylabel=measure_title(measure, groups))
    else:
        for place, group in zip(places, groups, strict=True):
            seeds = group.values(measure)[:_MOST_DOTS]
            spread = np.linspace(0.14, 0.36, len(seeds))
            (dots,) = ax.plot(seeds, place + spread, ".", color="#888888", markersize=3)
            entries = [(dots, "a seed")]
        ax.hlines(places, low, high, color=style.COLOURS[0], linewidth=1.5)
        (means,) = ax.plot(value, places, **style.line(0, linestyle="", markersize=5, zorder=3))
        ax.set_yticks(places, [style.literal(results.label(group), 36) for group in groups])
        ax.set(ylim=(len(groups) + 0.6, 0.5), xlabel=measure_title(measure, groups))
        ax.set_ylabel("Configuration")
    if needs_log(measure, groups, *(ax.dataLim.intervaly if many else ax.dataLim.intervalx)):
        ax.set(**{"yscale" if many else "xscale": "log"})
    entries = [(means, "mean"), *entries, *draw_references(ax, measure, groups, upright=not many)]
    end_at_limits(ax, measure, groups, upright=not many)
    style.plain_numbers(ax.yaxis if many else ax.xaxis)
    style.legend(ax, entries)
    return ax


def final_size(results: Results) -> tuple[float, float]:
    """Inches that give each configuration's name its room."""
    if len(results.groups) > MOST_NAMED_ROWS:
        return style.SIZE
    lines = max(style.literal(results.label(g), 36).count("\n") + 1 for g in results.groups)
    return style.SIZE[0], max(2.0, 1.0 + len(results.groups) * (0.15 + 0.14 * lines))


def highlighted(results: Results) -> list[Group]:
    """The configurations that get a line of their own: all, or the best of many."""
    if len(results.groups) <= style.MOST_LINES:
        return results.groups
    return ranked(results)[:HIGHLIGHTED]


def measure_title(measure: str, groups: Iterable[Group]) -> str:
    """An axis's label, with a warning if the configurations measure different things."""
    titles = dict.fromkeys(group.about(measure).label for group in groups)
    if len(titles) > 1:
        warnings.warn(
            f"This axis mixes unlike measures: {', '.join(titles)}. Draw each kind of problem "
            'apart, with results.select("env=...") or results.by_problem().',
            stacklevel=3,
        )
    return style.literal(" / ".join(titles))


def end_at_limits(ax: Axes, measure: str, groups: Iterable[Group], upright: bool = False) -> None:
    """Keep the axis of a share between 0 and 1. What is drawn on its ends stays whole."""
    if all(group.about(measure).limits == (0, 1) for group in groups):
        ends = np.clip(ax.get_xlim() if upright else ax.get_ylim(), 0, 1)
        ax.set(**{"xlim" if upright else "ylim": ends})
        style.keep_ends_whole(ax)


def draw_references(
    ax: Axes, measure: str, groups: Iterable[Group], upright: bool = False
) -> Entries:
    """Draw the optimum, or the few that there are, and give their entries for the legend."""
    found = {best for group in groups if (best := targets.reference(measure, group))}
    if len(found) > _MOST_REFERENCES:
        return []
    draw = ax.axvline if upright else ax.axhline
    dashes = [(0, (6, 3)), (0, (1, 2)), (0, (6, 2, 1, 2))]
    return [
        (draw(value, color=style.INK, linewidth=0.7, linestyle=dash, zorder=1.5), name)
        for (value, name, _), dash in zip(sorted(found, reverse=True), dashes, strict=False)
    ]


def needs_log(measure: str, groups: Iterable[Group], least: float, most: float) -> bool:
    """Whether the steps of lost animats would flatten all the rest."""
    abouts = [group.about(measure) for group in groups]
    return all(one.is_main and one.unit == "steps" for one in abouts) and most > 5 * least > 0


def _lowest(measure: str, groups: Iterable[Group], least: float) -> float:
    return min([least, *(best.value for g in groups if (best := targets.reference(measure, g)))])


def _look(index: int, count: int, curve: Floats) -> dict[str, Any]:
    """Markers are few, and staggered so that those of lines that coincide all show."""
    points = np.flatnonzero(~np.isnan(curve))
    shares = (np.arange(_MARKERS) + (index + 0.5) / count) / _MARKERS
    return style.line(index, markevery=points[(shares * len(points)).astype(int)].tolist())


def _bands(curves: dict[Group, Floats]) -> dict[Group, Floats]:
    """Each group's `mean_band`. Those with as many seeds share the cost of resampling."""
    found: dict[Group, Floats] = {}
    for seeds in set(map(len, curves.values())):
        alike = {group: values for group, values in curves.items() if len(values) == seeds}
        ends = np.cumsum([values.shape[1] for values in alike.values()])
        together = np.array(mean_band(np.hstack(list(alike.values()))))
        found.update(zip(alike, np.hsplit(together, ends[:-1]), strict=True))
    return found


def _finite_mean(values: Floats) -> Floats:
    """The mean of the seeds that have a value, at each point."""
    known = np.isfinite(values)
    counts = known.sum(axis=0)
    return np.asarray(values.sum(axis=0, where=known) / np.where(counts, counts, np.nan))


def _named_entries(results: Results, lines: dict[Group, Artist], named: list[Group]) -> Entries:
    return [(lines[group], results.label(group)) for group in named if group in lines]


def _draw_others(ax: Axes, lines: list[Floats]) -> Entries:
    """Draw the grey lines, and give their entry for the legend."""
    if not lines:
        return []
    distinct = list({line.tobytes(): line for line in lines}.values())
    as_image = sum(map(len, distinct)) > _MOST_VECTOR_POINTS
    drawn = _draw_joined(ax, distinct, rasterized=as_image, **_FAINT)
    return [(drawn, f"the other {len(lines):,}")]


def _draw_joined(ax: Axes, lines: Sequence[Floats] | Floats, **look: Any) -> Artist:
    """Many lines as a few with gaps in them: thousands of artists would take minutes to draw."""
    gap = np.full((1, 2), np.nan)
    for start in range(0, len(lines), _LINES_JOINED):
        parts = [part for line in lines[start : start + _LINES_JOINED] for part in (line, gap)]
        (drawn,) = ax.plot(*np.concatenate(parts).T, **look)
    return drawn


def _over_problems(ax: Axes, groups: Iterable[Group], title: str, entries: Entries) -> Axes:
    ax.set(xlim=(0, max(1, *(group.budget for group in groups))), ylabel=title)
    ax.set_xlabel("Problems (explore and exploit)")
    style.plain_numbers(ax.xaxis)
    style.plain_numbers(ax.yaxis)
    style.legend(ax, entries)
    return ax
