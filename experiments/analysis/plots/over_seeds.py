"""Plots over seeds. Each takes the results and perhaps axes, and returns the axes."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from experiments.analysis.plots import style, svg
from experiments.analysis.plots.style import Entries
from experiments.analysis.results import solving, targets
from experiments.analysis.results.groups import Curves, Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.means import Floats, mean_band
from experiments.analysis.tables import wording
from experiments.analysis.tables.summaries import ranked
from experiments.errors import Refused

# So many lines can be told apart. Of more, the best few are named and the rest are grey.
MOST_NAMED, _HIGHLIGHTED = 24, 5
_MOST_REFERENCES = 3
_NUMBER = re.compile(r"[\d.]+$")
_MARKERS = 5
_FAINT: dict[str, Any] = {"color": "#C8C8C8", "linewidth": 0.6, "zorder": 0.5}
# A PDF holds grey lines with more points than this as an image, so that it still opens quickly.
_MOST_VECTOR_POINTS = 100_000
_LINES_JOINED = 200


def plot_curves(results: Results, measure: str = "performance", ax: Axes | None = None) -> Axes:
    """Learning curves: the mean over seeds with its 95% interval, and the optimum."""
    if not any(group.curves(measure).has_values for group in results.groups):
        raise Refused(f"No finished trial has a curve of {measure!r}.")
    ax, named = style.axes(ax), highlighted(results)
    lines = draw_curves(ax, results, measure, {group: at for at, group in enumerate(named)})
    rest = (group.curves(measure) for group in results.groups if group not in named)
    others = [np.array([c.moments, finite_mean(c.values)]).T for c in rest if c.has_values]
    entries = _named_entries(results, lines, named) + _draw_others(ax, others)
    entries += frame_curves([ax], measure, results.groups)
    ax.set(xlabel=time_title(results.groups), ylabel=measure_title(measure, results.groups))
    style.legend(ax, entries)
    return ax


def draw_curves(
    ax: Axes, results: Results, measure: str, looks: Mapping[Group, int], points: int | None = None
) -> dict[Group, Artist]:
    """The mean and the band of each of these configurations, in the look with that number."""
    every = {group: group.curves(measure) for group in looks}
    drawn = {
        group: smoothed(curves, points, group.switch_at)
        for group, curves in every.items()
        if curves.has_values
    }
    bands = _bands({group: curves.values for group, curves in drawn.items()})
    lines: dict[Group, Artist] = {}
    for group, (problems, _, _) in drawn.items():
        mean, low, high = bands[group]
        look = _look(looks[group], max(looks.values()) + 1, mean)
        band = np.clip([low, high], *group.about(measure).limits)
        ax.fill_between(problems, *band, color=look["color"], alpha=0.15, linewidth=0)
        (lines[group],) = ax.plot(problems, mean, **look)
        svg.name(lines[group], results.label(group))
    return lines


def smoothed(curves: Curves, points: int | None, switch_at: int = 0) -> Curves:
    """With about so many points, each the mean of neighbours on the same side of any switch."""
    if not points or len(curves.moments) <= points:
        return curves
    starts = np.linspace(0, len(curves.moments), points, endpoint=False).astype(int)
    starts = np.union1d(starts, curves.moments[:-1].searchsorted(switch_at, "right"))

    def means(values: Floats) -> Floats:
        known = np.isfinite(values)
        counts = np.add.reduceat(known, starts, axis=-1, dtype=float)
        sums = np.add.reduceat(np.where(known, values, 0), starts, axis=-1)
        return np.asarray(sums / np.where(counts, counts, np.nan))

    return Curves(means(curves.moments), curves.seeds, means(curves.values))


def frame_curves(axes: Sequence[Axes], measure: str, groups: Sequence[Group]) -> Entries:
    """Give panels of curves one scale and the optimum, and return the legend's entries for that."""
    means = np.concatenate([np.asarray(line.get_ydata()) for ax in axes for line in ax.lines])
    least, most = np.nanmin(means), np.nanmax(means)
    if needs_log(measure, groups, least, most):
        axes[0].set_yscale("log")
        axes[0].set_ylim(0.8 * _lowest(measure, groups, least), 1.25 * most)
    steady = [group for group in groups if not group.switch_at]
    entries = [
        draw_references(ax, measure, steady) + _draw_switches(ax, measure, groups) for ax in axes
    ]
    for ax in axes:
        end_at_limits(ax, measure, groups)
        _over_problems(ax, groups, 6 if len(axes) == 1 else 3)
    return entries[0]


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
        problems = np.unique([0, *times[np.isfinite(times)], group.horizon(group.to_solve)])
        shares = np.searchsorted(np.sort(times), problems, side="right") / len(times)
        if group in named:
            look = style.line(named.index(group), markevery=[-1])
            (lines[group],) = ax.step(problems, shares, where="post", **look)
            svg.name(lines[group], results.label(group))
        else:
            others.append(np.array([problems.repeat(2)[1:], shares.repeat(2)[:-1]]).T)
    entries = _named_entries(results, lines, named) + _draw_others(ax, others)
    ax.set_ylim(-0.03, 1)
    style.keep_ends_whole(ax)
    _over_problems(ax, results.groups)
    ax.set(xlabel=time_title(results.groups), ylabel="Share of trials once solved")
    if all(group.switch_at for group in results.groups):
        ax.set_xlim(0, max(group.horizon(group.to_solve) for group in results.groups))
        ax.set(xlabel="Problems since the switch", ylabel="Share of trials that recovered")
    style.legend(ax, entries)
    return ax


def highlighted(results: Results) -> list[Group]:
    """The configurations that get a line of their own: all, or the best of many."""
    if len(results.groups) <= MOST_NAMED:
        return results.groups
    test = results.groups[0].declared.of_policy[0]
    is_tested = any(test in group.measures for group in results.groups)
    return ranked(results, test if is_tested else "performance")[:_HIGHLIGHTED]


def measure_title(measure: str, groups: Iterable[Group]) -> str:
    """An axis's label, with a warning if the configurations measure different things."""
    titles = dict.fromkeys(group.about(measure).title for group in groups)
    if len(titles) > 1:
        warnings.warn(
            f"This axis mixes unlike measures: {', '.join(titles)}. Draw each kind of problem "
            'apart, with results.select("env=...") or results.by_problem().',
            stacklevel=3,
        )
    return style.literal(" / ".join(titles))


def time_title(groups: Iterable[Group]) -> str:
    """The label of the axis along which learning goes."""
    units = " / ".join(dict.fromkeys(group.unit for group in groups))
    return f"{units.capitalize()} (explore and exploit)"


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
    found = {
        (best.value, _NUMBER.sub(wording.number(best.value, group.about(measure)), best.name))
        for group in groups
        if (best := targets.reference(measure, group))
    }
    if len(found) > _MOST_REFERENCES:
        return []
    draw = ax.axvline if upright else ax.axhline
    dashes = [(0, (6, 3)), (0, (1, 2)), (0, (6, 2, 1, 2))]
    return [
        (draw(value, color=style.INK, linewidth=0.7, linestyle=dash, zorder=1.5), name)
        for (value, name), dash in zip(sorted(found, reverse=True), dashes, strict=False)
    ]


def _draw_switches(ax: Axes, measure: str, groups: Sequence[Group]) -> Entries:
    """Mark where the task changes, and draw the optimum of the task that is in force."""
    groups = [group for group in groups if group.switch_at]
    look: dict[str, Any] = {"color": style.INK, "linewidth": 0.7, "zorder": 1.5}
    lines = [ax.axvline(at, linestyle=":", **look) for at in {group.switch_at for group in groups}]
    entries: Entries = [(line, "the task changes") for line in lines[:1]]
    end = max((group.budget for group in groups), default=0)
    found = {(group.switch_at, tuple(targets.references(measure, group))) for group in groups}
    known = sorted((at, bests) for at, bests in found if len(bests) == 2)
    for at, (before, after) in known if len(known) <= _MOST_REFERENCES else ():
        values = np.repeat([before.value, after.value], 2)
        (line,) = ax.plot([0, at, at, end], values, linestyle=(0, (6, 3)), **look)
        entries.append((line, ", then ".join(dict.fromkeys([before.name, after.name]))))
    return entries


def needs_log(measure: str, groups: Iterable[Group], least: float, most: float) -> bool:
    """Whether the steps of lost animats would flatten all the rest."""
    abouts = [group.about(measure) for group in groups]
    return all(one.is_main and one.unit == "steps" for one in abouts) and most > 5 * least > 0


def _lowest(measure: str, groups: Iterable[Group], least: float) -> float:
    return min([least, *(best.value for g in groups for best in targets.references(measure, g))])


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


def finite_mean(values: Floats) -> Floats:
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


def _over_problems(ax: Axes, groups: Iterable[Group], ticks: int = 6) -> None:
    ax.set_xlim(0, max(1, *(group.budget for group in groups)))
    style.plain_numbers(ax.xaxis, ticks)
    style.plain_numbers(ax.yaxis)
    ax.grid(axis="y", color=style.FAINT)
    ax.set_axisbelow(True)
