"""Read a maze's map as people and other tools save it."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from xcs.mazes.facts import distances
from xcs.mazes.grid import BLANK, FOODS, OBSTACLES, Grid
from xcs.mazes.published import PUBLISHED
from xcs.settings.declare import SettingError

MOST_CELLS = 100_000
_MOST_BYTES = 30 * MOST_CELLS

# `*` is a blank to some tools, and the animat on a blank to Wilson.
_LETTERS = {".": ".", "*": ".", "T": "O", "#": "O", "O": "O", "Q": "Q", "F": "F", "G": "G"}
_DIGITS = {"0": ".", "1": "O", "9": "F"}
_LEGEND = (
    "a map has . or * for a blank, T, #, O or Q for an obstacle and F or G for food, "
    "or else only 0, 1 and 9"
)


class _Line(NamedTuple):
    number: int
    cells: list[str]


def read_maze(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """The rows of the map in this file, the same however it was saved."""
    from bs4 import UnicodeDammit

    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise ValueError(f"is too large for a map of at most {MOST_CELLS:,} cells")
        text = UnicodeDammit(data, user_encodings=["utf-8", "latin-1"]).unicode_markup
        return parse_maze(text or "")
    except OSError as error:
        raise SettingError("path", f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise SettingError("path", f"{path}: {error}") from None


def parse_maze(text: str) -> tuple[str, ...]:
    """The rows of a map. A ValueError says where it is wrong, counting from 1."""
    numbered = enumerate(re.split(r"\r*\n|\r", text), 1)
    lines = [_Line(number, cells) for number, line in numbered if (cells := _cells(line))]
    seen = Counter(cell.upper() for line in lines for cell in line.cells)
    symbols = max(_LETTERS, _DIGITS, key=lambda known: sum(seen[symbol] for symbol in known))
    lines = _without_captions(lines, symbols)
    if not lines:
        raise ValueError(f"holds no map; {_LEGEND}")
    _check_symbols(lines, symbols)
    rows = _simplest(tuple("".join(symbols[c.upper()] for c in line.cells) for line in lines))
    _check_playable(rows, lines)
    rows = _walled(rows)
    return next((known for known in PUBLISHED.values() if _walled(known) == rows), rows)


def _cells(line: str) -> list[str]:
    line = re.sub(r"""["'\[\]]""", "", line).strip().strip(",; \t")
    words = re.split(r"\s*[,;]\s*|\s+", line)
    if len(words) > 1 and all(re.fullmatch(r"\d(\.0+)?([eE]\+00)?", word) for word in words):
        return [word[0] for word in words]  # as NumPy and pandas write whole numbers
    if line and sum(len(word) <= 1 for word in words) > len(words) / 2:
        return words
    return list(line)


def _usual_width(lines: list[_Line]) -> int:
    return Counter(len(line.cells) for line in lines).most_common(1)[0][0]


def _without_captions(lines: list[_Line], symbols: dict[str, str]) -> list[_Line]:
    """Drop words above and below the map, but keep an outer row that merely has a mistake."""
    clean = [line for line in lines if all(cell.upper() in symbols for cell in line.cells)]
    width = _usual_width(clean) if clean else 0

    def is_row(line: _Line) -> bool:
        cells = [cell for cell in line.cells if cell.strip(" \t,;")]
        strange = [cell for cell in cells if cell.upper() not in symbols]
        if width and len(line.cells) != width:
            return not strange or (len(strange) < len(cells) / 4 and " " not in line.cells)
        return len(strange) < len(cells) / 2 or len(set(strange)) <= 1

    rows = [index for index, line in enumerate(lines) if is_row(line)]
    return lines[rows[0] : rows[-1] + 1] if rows else []


def _place(lines: list[_Line], row: int, column: int) -> str:
    line = "" if lines[row].number == row + 1 else f" (line {lines[row].number})"
    return f"row {row + 1}, column {column + 1}{line}"


def _check_symbols(lines: list[_Line], symbols: dict[str, str]) -> None:
    width = _usual_width(lines)
    if width * len(lines) > MOST_CELLS:
        raise ValueError(f"has {width * len(lines):,} cells, and the most is {MOST_CELLS:,}")
    for row, (_, cells) in enumerate(lines):
        for column, cell in enumerate(cells):
            if cell.upper() not in symbols:
                what = f"has the unknown symbol {cell!r}" if cell.strip() else "is empty"
                raise ValueError(f"{_place(lines, row, column)} {what}; {_LEGEND}")
        if len(cells) != width:
            place = _place(lines, row, min(len(cells), width))
            raise ValueError(f"{place}: this row has {len(cells)} cells, and others have {width}")


def _check_playable(rows: tuple[str, ...], lines: list[_Line]) -> None:
    grid = Grid(rows)
    size = f"{len(rows)} rows and {len(rows[0])} columns"
    if not set(FOODS) & set("".join(rows)):
        raise ValueError(f"has no food in its {size}; {_LEGEND}")
    if not grid.blanks:
        raise ValueError(f"has no blank in its {size}; {_LEGEND}")
    reached = distances(grid)
    for cell, (row, column) in enumerate(grid.blanks):
        if cell not in reached:
            raise ValueError(f"the blank at {_place(lines, row, column)} can't reach food")


def _simplest(rows: tuple[str, ...]) -> tuple[str, ...]:
    """If a map has just one kind of obstacle and one of food, write them as T and F."""
    used = set("".join(rows))
    if len(used & set(OBSTACLES)) > 1 or len(used & set(FOODS)) > 1:
        return rows
    return tuple(row.translate(str.maketrans("OQG", "TTF")) for row in rows)


def _walled(rows: tuple[str, ...]) -> tuple[str, ...]:
    """Edges wrap, so a top wall is also a bottom wall. Draw it, which changes nothing else."""
    open_cells = set(BLANK + FOODS)
    if open_cells & set(rows[-1]) and not open_cells & set(rows[0]):
        return (*rows, rows[0])
    return rows
