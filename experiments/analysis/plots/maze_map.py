"""A maze's map, and the frame that every picture of a maze is drawn in."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from experiments.analysis.plots import style
from experiments.analysis.plots.style import Entries
from xcs.mazes import facts
from xcs.mazes.grid import FOODS, OBSTACLES, Grid

MOST_PANELS = 16
_CELL_INCHES = 0.42
_LEGEND_ROW_INCHES = 0.2
_MOST_INCHES = 12.0
_MOST_LETTERED = 2_500
_FILLS: dict[str, dict[str, Any]] = {
    "obstacle": {"facecolor": "#5A5A5A"},
    "food": {"facecolor": "#009E73"},
    "aliased": {"facecolor": "#DCEBF7"},
    "aliased, in conflict": {"facecolor": "#F0C860"},
}


def alone(
    ax: Axes | None, grid: Grid, draw: Callable[[Axes], Entries], cell: float = _CELL_INCHES
) -> Axes:
    """One picture with its legend, on the given axes or on new ones with cells of these inches."""
    width, height = _inches(grid, 1, cell)
    ax = style.axes(ax, (max(width, style.SIZE[0]), height + 0.8))
    handles, labels = zip(*draw(ax), strict=True)
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=7)
    return ax


def fitting(cell: float, grid: Grid, across: int = 1) -> float:
    """A cell's side in inches: the one wanted, or less where the picture would get too large."""
    return min(cell, _MOST_INCHES / max(len(grid.rows), len(grid.rows[0]) * across))


def _inches(grid: Grid, across: int, cell: float) -> tuple[float, float]:
    cell = fitting(cell, grid, across)
    return cell * len(grid.rows[0]) + 0.55, cell * len(grid.rows) + 0.7


def panels(
    grid: Grid,
    registers: Sequence[str],
    draw: Callable[[Axes, str], Entries],
    cell: float = _CELL_INCHES,
) -> Figure:
    """A figure with a panel for each register value, and one legend."""
    shown = registers[:MOST_PANELS]
    across = min(len(shown), 4 if len(grid.rows[0]) <= len(grid.rows) or len(shown) > 4 else 2)
    down = math.ceil(len(shown) / across)
    width, height = _inches(grid, across, cell)
    width = max(4.4, width * across)
    figure = style.figure((width, height * down))
    figure.set_layout_engine("compressed")
    entries: dict[str, Artist] = {}
    for place, register in enumerate(shown, 1):
        drawn = draw(figure.add_subplot(down, across, place), register)
        entries |= {label: handle for handle, label in drawn}
    if len(registers) > len(shown):
        figure.suptitle(f"The {len(shown)} commonest of {len(registers)} register values in use")
    columns = min(len(entries), int(width // 1.5))
    look: dict[str, Any] = {"ncols": columns, "frameon": False, "fontsize": 8}
    figure.legend(entries.values(), entries, loc="outside lower center", **look)
    # With too little height for the legend's rows, the layout pushes the titles off the top.
    figure.set_figheight(
        height * down + 0.3 + _LEGEND_ROW_INCHES * math.ceil(len(entries) / columns)
    )
    return figure


def draw_map(ax: Axes, grid: Grid, numbered: bool = False, register: str = "") -> Entries:
    """Obstacles, food and aliased cells. `numbered` gives cells that look alike one number."""
    height, width = len(grid.rows), len(grid.rows[0])
    cells: dict[str, list[tuple[int, int]]] = {name: [] for name in _FILLS}
    texts = {}
    for place, symbol in np.ndenumerate(np.array([list(row) for row in grid.rows])):
        if symbol in OBSTACLES + FOODS:
            cells["food" if symbol in FOODS else "obstacle"].append((place[0], place[1]))
            texts[place] = (symbol.replace("T", ""), "white")
    for alias, mark in facts.marks(grid).items():
        places = [grid.blanks[cell] for cell in alias.cells]
        cells["aliased, in conflict" if alias.conflicting else "aliased"] += places
        texts |= dict.fromkeys(places if numbered else [], (mark, "black"))
    for name, places in cells.items():
        squares = [Rectangle((column - 0.5, row - 0.5), 1, 1) for row, column in places]
        ax.add_collection(PatchCollection(squares, linewidth=0, **_FILLS[name]))
    if height * width <= _MOST_LETTERED:
        ax.hlines(np.arange(height) - 0.5, -0.5, width - 0.5, color="#BBBBBB", linewidth=0.4)
        ax.vlines(np.arange(width) - 0.5, -0.5, height - 0.5, color="#BBBBBB", linewidth=0.4)
        for (row, column), (text, colour) in texts.items():
            ax.text(column, row, text, color=colour, ha="center", va="center", in_layout=False)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5), xlabel="Column", ylabel="Row")
    ax.set(aspect="equal", title=f"Register {register}" if register else "")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(15, integer=True, steps=[1, 2, 5, 10]))
    ax.tick_params(length=0, labelsize="small")
    ax.spines[:].set(visible=True, color="#BBBBBB")
    return [
        (Patch(edgecolor="#BBBBBB", linewidth=0.4, **_FILLS[name]), name)
        for name, places in cells.items()
        if places
    ]


def legend_key(marker: str, colour: str) -> Line2D:
    size = 10 if marker.startswith("$") else 6
    look: dict[str, Any] = {"markersize": size, "markeredgewidth": 0 if size == 10 else 1}
    return Line2D([], [], marker=marker, color=colour, linestyle="", **look)
