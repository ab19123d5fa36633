"""Draw a maze, and compute what can be known of it without learning.

The optimum is the fewest mean steps that any deterministic policy with a register can reach.

  xcslab maze woods102
  xcslab maze my_maze.txt --bits 0,1,2,3 --picture my_maze.pdf
  xcslab maze random_maze env.maze_seed=7
"""

import argparse
import json
import textwrap
from pathlib import Path
from typing import Any

import xcs
from experiments.errors import Refused
from experiments.text import counted
from xcs.environments.maze import RandomMaze
from xcs.mazes import facts
from xcs.mazes.grid import Grid
from xcs.mazes.optimum import Optimum, optimum
from xcs.mazes.published import PUBLISHED
from xcs.mazes.reading import read_maze
from xcs.parameters import MOST_MEMORY_BITS
from xcs.settings.declare import suggestion

_MOST_LISTED = 30
# docs/reference/mazes.md has the runs that show this.
_UNEVEN = (
    "Warning: one prediction must serve for these different distances. So XCS and Q-learning "
    "often miss the optimum, and may go in circles{}."
)
_GENERATED = "random_maze"
_NAMES = (*PUBLISHED, _GENERATED)
_OPTIONS = ("env.maze_seed", "env.height", "env.width")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("maze", metavar="NAME|FILE", help=f"{', '.join(_NAMES)}, or a map's file")
    parser.add_argument(
        "options", nargs="*", metavar="KEY=VALUE", help=f"for {_GENERATED}: {', '.join(_OPTIONS)}"
    )
    parser.add_argument(
        "--bits", type=_sizes, default=[0, 1, 2], help="the registers' sizes (default: 0,1,2)"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=15.0,
        help="the longest search for each size, after which a bound is given (default: 15)",
    )
    parser.add_argument("--picture", metavar="FILE", help="also draw it as PDF, PNG or SVG")
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")


def main(arguments: argparse.Namespace) -> int:
    if not arguments.seconds >= 0:
        raise Refused(f"--seconds must be 0 or more, not {arguments.seconds}.")
    grid = Grid(_rows(arguments.maze, arguments.options))
    if arguments.picture:
        from experiments.analysis.plots import maze_plots, style

        with style.for_paper():
            style.save(maze_plots.maze_figure(grid.rows), arguments.picture)
    optima = _optima(grid, arguments.bits, arguments.seconds)
    print(json.dumps(_data(grid, optima)) if arguments.json else _text(grid, optima))
    return 0


def _sizes(text: str) -> list[int]:
    allowed = [str(bits) for bits in range(MOST_MEMORY_BITS + 1)]
    if not set(text.split(",")) <= set(allowed):
        raise argparse.ArgumentTypeError(f"{text!r} is no list of sizes from 0 to {allowed[-1]}")
    return sorted(set(map(int, text.split(","))))


def _generated(words: list[str]) -> tuple[str, ...]:
    options: dict[str, int] = {}
    for key, _, value in (word.partition("=") for word in words):
        if key not in _OPTIONS:
            raise Refused(f"{key}: {_GENERATED} takes only {', '.join(_OPTIONS)}")
        if key in options or not value.isdecimal():
            raise Refused(f"{key}: takes one whole number")
        options[key] = int(value)
    return RandomMaze.create(**{k.removeprefix("env."): v for k, v in options.items()}).rows


def _rows(name: str, options: list[str]) -> tuple[str, ...]:
    if name == _GENERATED:
        return _generated(options)
    if options:
        raise Refused(f"{options[0]!r}: name one maze; only {_GENERATED} has options.")
    if name in PUBLISHED:
        return PUBLISHED[name]
    if not Path(name).exists():
        if name.rstrip("0123456789") == "tmaze":
            raise Refused(f"{name} has no map to search. Learn it with: xcslab run env={name}")
        raise Refused(f"{name!r} is neither a maze nor a file{suggestion(name, _NAMES)}")
    try:
        return read_maze(name)
    except xcs.SettingError as error:
        raise Refused(error.problem) from None


def _optima(grid: Grid, sizes: list[int], seconds: float) -> dict[int, Optimum]:
    """A policy that was found for a smaller register serves a larger one too."""
    optima = {}
    found: list[float] = []
    for bits in sizes:
        best = optimum(grid.rows, bits, seconds)
        found += [] if best.found is None else [best.found]
        optima[bits] = best._replace(found=min(found, default=None))
    return optima


def _data(grid: Grid, optima: dict[int, Optimum]) -> dict[str, Any]:
    return {
        "rows": grid.rows,
        "free_cells": len(grid.blanks),
        "sensations": len(facts.lookalikes(grid)),
        "aliased": [
            {"cells": [grid.blanks[cell] for cell in cells], "conflicting": conflicting}
            for cells, conflicting in facts.aliases(grid)
        ],
        "uneven": [[grid.blanks[cell] for cell in alias.cells] for alias in facts.uneven(grid)],
        "shortest_steps": facts.shortest_steps(grid),
        "random_walk_steps": facts.random_walk_steps(grid),
        "optimum": {bits: best.steps for bits, best in optima.items()},
        "proved": {bits: best.proved for bits, best in optima.items()},
        "best_found": {bits: best.found for bits, best in optima.items()},
    }


def _text(grid: Grid, optima: dict[int, Optimum]) -> str:
    aliases = facts.aliases(grid)
    conflicting = [alias for alias in aliases if alias.conflicting]
    blanks = len(grid.blanks)

    def fraction(mean: float) -> str:
        return f"{mean:.3f} = {round(mean * blanks)}/{blanks}"

    def verdict(best: Optimum) -> str:
        if best.steps is None:
            return "none: no policy reaches food from every start"
        if best.proved:
            return f"{fraction(best.steps)}, proved"
        found = "no policy found" if best.found is None else f"best found {fraction(best.found)}"
        return f"at least {fraction(best.steps)}, a bound, as time ran out; {found}"

    lines = {
        "blanks": blanks,
        "sensations": len(facts.lookalikes(grid)),
        "aliased cells": sum(len(alias.cells) for alias in aliases),
        "conflicting": sum(len(alias.cells) for alias in conflicting),
        "shortest path": fraction(facts.shortest_steps(grid)),
        "random walk": f"{facts.random_walk_steps(grid):.2f}",
        **{f"optimum, {counted(n, 'bit')}": verdict(best) for n, best in optima.items()},
    }
    parts = [_drawing(grid), "\n".join(f"{name:<16} {value}" for name, value in lines.items())]
    if conflicting:
        heading = "Cells that look alike but need different moves, as (row,column) from 0:"
        parts.append(_listing(grid, heading, conflicting))
    if uneven := facts.uneven(grid):
        heading = "Cells that look alike and share a best move, but not their distance to food:"
        parts.append(_listing(grid, heading, uneven))
        although = "" if conflicting else ", although the best policy here needs no memory"
        parts.append(textwrap.fill(_UNEVEN.format(although), 90))
    return "\n\n".join(parts)


def _listing(grid: Grid, heading: str, aliases: list[facts.Alias]) -> str:
    marks, lines = facts.marks(grid), [heading]
    for alias in aliases[:_MOST_LISTED]:
        places = " ".join("({},{})".format(*grid.blanks[cell]) for cell in alias.cells)
        lines.append(f"  {marks[alias]}  {textwrap.shorten(places, 90, placeholder=' ...')}")
    if len(aliases) > _MOST_LISTED:
        lines.append("  and more, which --json lists")
    return "\n".join(lines)


def _drawing(grid: Grid) -> str:
    cells = [list(row) for row in grid.rows]
    marks = facts.marks(grid)
    for alias, mark in marks.items():
        for row, column in (grid.blanks[cell] for cell in alias.cells):
            cells[row][column] = mark
    width = max(len(cell) for row in cells for cell in row)
    lines = [" ".join(cell.ljust(width) for cell in row).rstrip() for row in cells]
    key = "Blanks with one number give one sensation; ! marks those that conflict."
    return "\n".join([*lines, "", key] if marks else lines)
