"""A Gymnasium policy as a map over the two inputs that matter most."""

import math
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from experiments.analysis.plots import style
from experiments.analysis.rules.play import Play
from experiments.analysis.statistics.means import Floats

_MOST_CELLS, _NEIGHBOURS, _MOST_DOTS, _MOST_NUMBERED = 48, 9, 1_500, 100
_MARGIN, _PALE = 0.1, 0.3
_RETURN, _LEAD = "Predicted discounted return", "Lead over the next best action"
_EPISODE: dict[str, Any] = {"color": style.INK, "linewidth": 0.4, "alpha": 0.45}
_COLOURS = [colour for colour in style.COLOURS if colour != "#000000"]


class _Scale(NamedTuple):
    """One axis: where each decision lies on it, and its cells. Whole numbers get a cell each."""

    name: str
    values: Floats
    edges: Floats
    labels: list[str] | None = None

    @property
    def centres(self) -> Floats:
        return (self.edges[1:] + self.edges[:-1]) / 2

    @property
    def cells(self) -> Any:
        return self.edges[1:-1].searchsorted(self.values, "right")


def _whole(name: str, values: Floats, low: float, high: float) -> _Scale:
    numbers = range(int(low), int(high) + 1)
    return _Scale(name, values, np.arange(low, high + 2) - 0.5, list(map(str, numbers)))


def _scale(play: Play, at: int) -> _Scale:
    """It spans the states that were visited. Its cells are the input's bins, if it has any."""
    (name, kind, *_), values = play.inputs[at], play.states[:, at]
    least, most = values.min(), values.max()
    if kind == "register":
        bits = play.learner.parameters.memory_bits
        labels = [f"{value:0{bits}b}"[::-1] for value in range(int(most) + 1)]
        return _whole(name, values, 0, most)._replace(labels=labels)
    if kind != "real" and most - least < _MOST_CELLS:
        return _whole(name, values, least, most)
    margin = 0 if kind == "category" else _MARGIN * (most - least or abs(most) or 1)
    least, most = least - margin, most + margin
    binned = (one for one in play.env.encoder.features if one.name == name)
    cuts = getattr(next(binned, None), "cuts", None) or np.linspace(least, most, _MOST_CELLS)
    return _Scale(name, values, np.array([least, *(c for c in cuts if least < c < most), most]))


class PolicyMap:
    """Each cell has the action that was most often taken there.

    In a cell that wasn't visited the policy is asked, with the other inputs as they were in the
    nearest visited states. Where actions are masked it isn't, as the mask there is unknown, nor
    if it recalls earlier steps.
    """

    def __init__(self, play: Play) -> None:
        self.play, seen = play, play.seen
        _, kind, low, high = play.inputs[0]
        self.chosen = sorted(np.argsort(-play.importance, kind="stable")[:2].tolist())
        self.is_numbered = len(play.inputs) == 1 and kind == "category" and high - low < 10_000
        self.x, self.y = self._numbered(low, high) if self.is_numbered else self._scales()
        centres = np.stack(np.meshgrid(self.x.centres, self.y.centres), axis=-1).reshape(-1, 2)
        states = self._states(centres)
        self.numbers = states[:, 0, 0]
        exists = self.numbers <= high if self.is_numbered else np.full(len(states), True)
        asked = states[exists].reshape(-1, len(play.inputs))
        self.cells = self.y.cells * len(self.x.centres) + self.x.cells
        self.visits = np.bincount(self.cells, minlength=len(centres))
        # The last column counts the states in which no rule matches.
        votes = np.zeros((len(centres), play.env.n_actions + 1))
        np.add.at(votes, (np.flatnonzero(exists).repeat(states.shape[1]), play.actions(asked)), 1)
        votes[self.visits > 0] = 0
        np.add.at(votes, (self.cells, seen.actions), 1)
        self.is_asked = not (seen.is_masked.any() or play.env.recall)
        is_known = exists if self.is_asked else self.visits > 0
        self.actions = np.where(is_known, votes.argmax(axis=1), play.env.n_actions)
        self.values = np.full(len(centres), np.nan)
        if not (play.learner.parameters.memory_bits or play.env.recall):
            values = play.values(asked).reshape(-1, states.shape[1])
            self.values[exists] = values.mean(axis=1).filled(np.nan)
            self.values[~is_known] = np.nan

    def _numbered(self, low: int, high: int) -> tuple[_Scale, _Scale]:
        """States in rows. A square number of them is most likely a square map."""
        count, side = high - low + 1, math.isqrt(high - low + 1)
        width = side if side**2 == count else min(count, 10 * max(side // 10, 1))
        rows, columns = np.divmod(self.play.states[:, 0] - low, width)
        firsts = list(map(str, range(low, high + 1, width)))
        name = self.play.inputs[0][0]
        y = _whole(f"{name} at the row's start", rows, 0, len(firsts) - 1)._replace(labels=firsts)
        return _whole("Place in the row", columns, 0, width - 1), y

    def _scales(self) -> list[_Scale]:
        scales = [_scale(self.play, at) for at in self.chosen]
        steps = self.play.seen.steps.astype(float)
        return [*scales, _Scale("Step of the episode", steps, np.r_[-0.5, steps.max() + 0.5])][:2]

    def _states(self, centres: Floats) -> Floats:
        """For each cell, some states that lie in it."""
        play = self.play
        if self.is_numbered:
            return np.array(play.inputs[0][2] + np.arange(len(centres)), float).reshape(-1, 1, 1)
        from scipy.spatial import KDTree  # Every report imports this file.

        spans = [np.ptp(one.edges) for one in (self.x, self.y)]
        visited = KDTree(np.column_stack([self.x.values, self.y.values]) / spans)
        count = _NEIGHBOURS if len(play.inputs) > 2 else 1
        states: Floats = play.states[visited.query(centres / spans, range(1, count + 1))[1]]
        for at, values in zip(self.chosen, centres.T, strict=False):
            states[:, :, at] = (values if play.inputs[at][1] == "real" else values.round())[:, None]
        return states

    @property
    def is_discrete(self) -> bool:
        return bool(self.x.labels and self.y.labels)

    def caption(self) -> str:
        play, seen = self.play, self.play.seen
        text = f"The action that it mostly takes in each {'state' if self.is_numbered else 'cell'}"
        if len(play.inputs) > 2:
            share = np.mean(self.actions[self.cells] == seen.actions)
            text += (
                f" of the two inputs that matter most. These colours agree with {share:.0%} of its "
                "decisions, and the rest depend on other inputs"
            )
        dots = "A dot's area is the visits" if self.is_discrete else "The dots are some decisions"
        text += f". {dots} in {len(seen.steps):,} steps of test episodes"
        text += "." if self.is_discrete else ", and the line is the first episode."
        if play.env.recall:
            text += " It also goes by what it recalls, which its rules show."
        if not self.is_asked:
            return f"{text} Cells that it didn't visit are blank."
        return text + (" Where no rule matches, a cell is blank." if self._has_gaps() else "")

    def _has_gaps(self) -> bool:
        exists = self.numbers <= self.play.inputs[0][3] if self.is_numbered else True
        return bool((exists & (self.actions == self.play.env.n_actions)).any())

    def figure(self) -> Figure:
        """Beside the actions it has the values, unless memory decides those too."""
        env, has_values = self.play.env, np.isfinite(self.values).any()
        height = 1.3 + min(0.5 * len(self.y.centres), 2.4) if self.is_discrete else 3.7
        figure = style.figure((style.WIDE if has_values else style.SIZE[0], height))
        axes = figure.subplots(1, 2 if has_values else 1, sharey=True, squeeze=False)[0]
        colours = _colours(env.n_actions)
        pale = np.vstack([1 - _PALE * (1 - colours), [1, 1, 1]])
        self._mesh(axes[0], pale[self.actions])
        self._visits(axes[0], colours)
        if has_values:
            mesh, least = self._mesh(axes[1], self.values), np.nanmin(self.values)
            # Differences that are only rounding aren't blown up.
            mesh.set_clim(least, max(np.nanmax(self.values), least + env.payoff_range / 1000))
            figure.colorbar(mesh, label=_LEAD if self.play.has_advantages else _RETURN, format="%g")
        for ax in axes:
            _label(ax.xaxis, self.x)
        _label(axes[0].yaxis, self.y)
        axes[0].yaxis.set_inverted(self.is_numbered)
        used = np.unique([*self.actions[self.actions < env.n_actions], *self.play.seen.actions])
        entries: style.Entries = [
            (Patch(color=colours[one]), f"action {env.action_text(one + env.first_action)}")
            for one in used.tolist()[:20]
        ]
        if not self.is_discrete:
            entries.append((Line2D([], [], **_EPISODE), "first episode"))
        style.legend_above(figure, entries)
        return figure

    def _mesh(self, ax: Axes, cells: Floats) -> Any:
        grid = cells.reshape(len(self.y.centres), len(self.x.centres), *cells.shape[1:])
        return ax.pcolormesh(self.x.edges, self.y.edges, grid, rasterized=True)

    def _visits(self, ax: Axes, colours: Floats) -> None:
        x, y, seen = self.x, self.y, self.play.seen
        if not self.is_discrete:
            some = np.random.default_rng(0).permutation(len(seen.steps))[:_MOST_DOTS]
            look: dict[str, Any] = {"linewidths": 0, "rasterized": True, "zorder": 3}
            ax.scatter(x.values[some], y.values[some], 4, colours[seen.actions[some]], **look)
            first = np.cumsum(seen.steps == 0) == 1
            ax.plot(x.values[first], y.values[first], **_EPISODE)
            return
        rows, columns = np.divmod(np.arange(len(self.visits)), len(x.centres))
        places, visited = np.array([x.centres[columns], y.centres[rows]]), self.visits > 0
        widest = min(22, 150 / max(len(x.centres), len(y.centres)))
        areas = np.maximum(widest**2 * self.visits / self.visits.max(), 3)
        left, top = places[:, visited]
        ax.scatter(left, top, areas[visited], colours[self.actions[visited]], linewidths=0)
        if self.is_numbered and len(self.numbers) <= _MOST_NUMBERED:
            for number, left, top in zip(self.numbers, *places - 0.46, strict=True):
                if number <= self.play.inputs[0][3]:
                    ax.text(left, top, f"{number:.0f}", size="xx-small", va="top", color=style.INK)


def _colours(count: int) -> Floats:
    if count <= len(_COLOURS):
        return mpl.colors.to_rgba_array(_COLOURS[:count])[:, :3]
    return mpl.colormaps["turbo"](np.linspace(0.05, 0.95, count))[:, :3]


def _label(axis: Axis, scale: _Scale) -> None:
    axis.set_label_text(style.literal(scale.name, 40))
    if scale.labels:
        every = math.ceil(len(scale.labels) / 10)
        axis.set_ticks(scale.centres[::every], scale.labels[::every])
