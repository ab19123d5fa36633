"""What the register means: the values that the animat holds in each cell on its way to food."""

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.analysis.plots import style
from experiments.analysis.plots.maze_map import (
    alone,
    draw_map,
    fitting,
    legend_key,
    panels,
)
from experiments.analysis.plots.style import Entries
from experiments.analysis.rules.walks import Walks, as_maze
from experiments.errors import Refused
from xcs.mazes import facts

if TYPE_CHECKING:
    from xcs import Learner

# The eight moves from north clockwise, the null action, and at -1 "no rule matches".
_MOVES = "↑↗→↘↓↙←↖•?"
_MOST_LINES = 4
_MOST_TOLD = 2
_POINTS = 9
_LOOKS = {
    "value on arrival": {"color": "black", "weight": "bold"},
    "value only at a start": {"color": "#777777"},
    "never reaches food": {"color": style.COLOURS[1], "style": "italic"},
}


def plot_registers(learner: "Learner", ax: Axes | None = None) -> Axes:
    """Each register value that the frozen policy holds in each cell, with the move that it makes.

    Cells that look alike have one number in their corner. The register tells them apart where
    the animat comes into them with different values.
    """
    walks = _walks(learner)
    return alone(ax, walks.maze.grid, lambda ax: _draw(ax, walks), _cell_inches(walks))


def registers_figure(learner: "Learner") -> Figure:
    """The same picture, at a size that suits it."""
    walks = _walks(learner)
    return panels(walks.maze.grid, [""], lambda ax, _: _draw(ax, walks), _cell_inches(walks))


def caption(learner: "Learner") -> str:
    """What the picture shows, and what the register holds in cells that it must tell apart."""
    walks = _walks(learner)
    text = "Each cell has the register's values there, each with the move that follows."
    marks = [item for item in facts.marks(walks.maze.grid).items() if item[0].conflicting]
    for alias, mark in marks[:_MOST_TOLD]:
        held = ([value for value, comes in walks.held(c).items() if comes] for c in alias.cells)
        values = ["/".join(some) for some in held if some]
        if 1 < len(values) <= _MOST_LINES:
            text += (
                f" The cells marked {mark} look alike but need different moves, and it comes into "
                f"them with {' and '.join(values)}."
            )
    return text


def _walks(learner: "Learner") -> Walks:
    as_maze(learner.environment)
    if not learner.parameters.memory_bits:
        raise Refused("This picture is of a register, and this learner has memory_bits=0.")
    return Walks(learner)


def _cell_inches(walks: Walks) -> float:
    """Room for the longest line, and for the most lines, of any cell."""
    lines = max(len(walks.held(cell)) for cell in range(len(walks.maze.grid.blanks)))
    return max(0.3 + 0.08 * len(walks.registers[0]), 0.25 + 0.15 * min(lines, _MOST_LINES))


def _draw(ax: Axes, walks: Walks) -> Entries:
    grid, wanted = walks.maze.grid, _cell_inches(walks)
    entries = draw_map(ax, grid)
    size = _POINTS * fitting(wanted, grid) / wanted
    for alias, mark in facts.marks(grid).items():
        for row, column in (grid.blanks[cell] for cell in alias.cells):
            ax.text(column - 0.46, row - 0.46, mark, size=0.7 * size, va="top", color=style.INK)
    used = set()
    for cell, (row, column) in enumerate(grid.blanks):
        lines = _lines(walks, cell)
        for place, (text, kind) in enumerate(lines):
            down = row + 0.05 + (place - (len(lines) - 1) / 2) * 0.15 / wanted
            look: dict[str, Any] = {"size": size, "family": "monospace", **_LOOKS[kind]}
            ax.text(column, down, text, ha="center", va="center", in_layout=False, **look)
            used.add(kind)
    keys = ((legend_key("$0$", look["color"]), kind) for kind, look in _LOOKS.items())
    return entries + [(key, kind) for key, kind in keys if kind in used]


def _lines(walks: Walks, cell: int) -> list[tuple[str, str]]:
    """A cell's lines of text, each with its kind. Those that the animat comes in with lead."""
    entered, started, lost = _LOOKS
    lines = []
    for register, comes_in in sorted(walks.held(cell).items(), key=lambda item: not item[1]):
        kind = (entered if comes_in else started) if walks.arrives[cell, register] else lost
        lines.append((register + _MOVES[walks.steps[cell, register].action], kind))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [(f"+{len(lines) - _MOST_LINES + 1}", entered)]
    return lines
