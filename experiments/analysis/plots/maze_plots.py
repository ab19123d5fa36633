"""Pictures of a maze, and of what a learner predicts and does in it."""

import collections
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

import xcs
from experiments.analysis.plots import style
from experiments.analysis.plots.maze_map import alone, draw_map, legend_key, panels
from experiments.analysis.plots.style import Entries
from experiments.analysis.rules.walks import Walks, as_maze
from experiments.errors import Refused
from xcs.mazes.grid import DIRECTIONS, FOOD, Grid

if TYPE_CHECKING:
    from xcs import Learner


_UNITS = np.array([(right, down) for down, right in DIRECTIONS], float)
_UNITS /= np.linalg.norm(_UNITS, axis=1, keepdims=True)
_BLUE, _RED, _UNUSED = style.COLOURS[0], style.COLOURS[1], "#A8A8A8"
# A larger register has too many values to show all, and its digits must shrink to fit a cell.
_FEW_BITS, _LABEL_POINTS = 2, 28


def plot_maze(maze: str | xcs.Environment, ax: Axes | None = None) -> Axes:
    """A maze's map. Blanks with one number give one sensation, and `!` marks a conflict."""
    grid = as_maze(xcs.environment(maze) if isinstance(maze, str) else maze).grid
    return alone(ax, grid, lambda ax: draw_map(ax, grid, numbered=True))


def plot_policy(learner: "Learner", register: str | None = None, ax: Axes | None = None) -> Axes:
    """The greedy move in each cell with this value in the register, and what it writes there."""
    grid, held = as_maze(learner.environment).grid, _register(learner, register)
    return alone(ax, grid, lambda ax: _policy(ax, Walks(learner), held))


def plot_predictions(
    learner: "Learner", register: str | None = None, ax: Axes | None = None
) -> Axes:
    """Wilson's map: a stroke for each move, of half a cell's side for a prediction of 1000."""
    grid, held = as_maze(learner.environment).grid, _register(learner, register)
    return alone(ax, grid, lambda ax: _predictions(ax, learner, held))


def maze_figure(rows: tuple[str, ...]) -> Figure:
    """The map alone, at a size that suits it."""
    grid = Grid(rows)
    return panels(grid, [""], lambda ax, _: draw_map(ax, grid, numbered=True))


def policy_figure(learner: "Learner") -> Figure:
    """The policy, with a panel for each register value."""
    grid, walks = as_maze(learner.environment).grid, Walks(learner)
    return panels(grid, _shown(walks), lambda ax, held: _policy(ax, walks, held))


def predictions_figure(learner: "Learner") -> Figure:
    """The map of predictions, with a panel for each register value."""
    grid = as_maze(learner.environment).grid
    return panels(grid, _shown(Walks(learner)), lambda ax, held: _predictions(ax, learner, held))


def _register(learner: "Learner", register: str | None) -> str:
    bits = learner.parameters.memory_bits
    if register is not None and (len(register) != bits or set(register) - set("01")):
        raise Refused(f"The register holds {bits} bits, so it can't be {register!r}.")
    return register or "0" * bits


def _shown(walks: Walks) -> list[str]:
    """Of a large register, just the values that the policy holds, those of most cells first."""
    cells = collections.Counter(register for _, register in walks.visited)
    held = sorted(cells, key=lambda register: (-cells[register], register))
    return walks.registers if len(walks.registers) <= 2**_FEW_BITS else held


def _policy(ax: Axes, walks: Walks, register: str) -> Entries:
    grid = walks.maze.grid
    key = {label: handle for handle, label in draw_map(ax, grid, register=register)}
    for cell, (row, column) in enumerate(grid.blanks):
        state = cell, register
        action, (to, written) = walks.steps[state]
        visited = state in walks.visited
        colour = "black" if visited else _UNUSED
        if action < 0:
            ax.text(column, row, "?", color=colour, ha="center", va="center")
            key["no rule matches"] = legend_key("$?$", "black")
        elif action == len(DIRECTIONS):
            ax.plot(column, row, "o", color=colour, markersize=4)
            key["stays (null action)"] = legend_key("o", "black")
        else:
            right, down = 0.52 * _UNITS[action]
            shape = {"width": 0.035, "head_width": 0.2, "head_length": 0.2, "linewidth": 0}
            tail = column - right / 2, row - down / 2
            ax.arrow(*tail, right, down, color=colour, length_includes_head=True, **shape)
            key["greedy move" if visited else "not reached"] = legend_key(r"$\rightarrow$", colour)
        if written != register and to != FOOD and (visited or len(written) <= _FEW_BITS):
            side = "left" if action in (1, 5) else "right"  # a corner that the arrow leaves free
            x = column + (0.45 if side == "right" else -0.45)
            ink = _BLUE if visited else _UNUSED
            size = min(7, _LABEL_POINTS / len(written))
            ax.text(x, row - 0.45, written, color=ink, ha=side, va="top", size=size, weight="bold")
            key["new register value"] = legend_key(r"$\mathbf{1}$", _BLUE)
        if visited and not walks.arrives[state]:
            frame = Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, fill=False)
            ax.add_patch(frame).set(edgecolor=_RED, linewidth=1.5, zorder=3)
            key["loops or is stuck"] = Patch(fill=False, edgecolor=_RED, linewidth=1.5)
    return [(handle, label) for label, handle in key.items()]


def _predictions(ax: Axes, learner: "Learner", register: str) -> Entries:
    maze = as_maze(learner.environment)
    entries = draw_map(ax, maze.grid, register=register)
    best: list[list[tuple[float, float]]] = []
    others: list[list[tuple[float, float]]] = []
    for (row, column), sensation in zip(maze.grid.blanks, maze.grid.sensations, strict=True):
        array = learner.prediction_array(sensation.ljust(maze.n_bits, "0"), register or None)
        top = array["prediction"].max(initial=0)
        for move in set(array["action"]) & set(range(len(DIRECTIONS))):
            prediction = array["prediction"][array["action"] == move].max()
            reach = 0.5 * max(0, prediction) / maze.payoff_range * _UNITS[move]
            stroke = [(column, row), (column + reach[0], row + reach[1])]
            (best if prediction == top else others).append(stroke)
    looks: dict[str, dict[str, Any]] = {
        "prediction": {"color": "black", "linewidth": 0.6},
        "the highest": {"color": _BLUE, "linewidth": 1.6},
    }
    for strokes, (label, look) in zip((others, best), looks.items(), strict=True):
        ax.add_collection(LineCollection(strokes, zorder=3, **look), autolim=False)
        entries.append((Line2D([], [], **look), label))
    return entries
