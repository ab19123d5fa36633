"""The cells of a text file in which commas, semicolons, tabs, bars or spaces separate them."""

import csv
import itertools
import math
import re
from collections.abc import Iterator

from xcs.data.cells import Cells, check_size, composed, gathered, refusal
from xcs.data.formats.decoding import Text
from xcs.data.formats.layout import BLANKS, SEPARATORS, Wanted, layout, tidied


def cells(text: Text, wanted: Wanted) -> Cells:
    separator, above = layout(text, wanted)
    bare: list[int] = []
    blank: list[int] = []
    rows = _rows(itertools.islice(text, above, None), separator, above, bare, blank)
    _, first = head = next(rows)
    notes = [f"the table begins at line {above + 1}"] if above else []
    if is_numbered := wanted.header is False:
        names, rows = [str(n + 1) for n in range(len(first))], itertools.chain([head], rows)
    else:
        names = [" ".join(cell.split()) for cell in first]
    # Counting separators refuses a huge file before it is split. Half of them may be in quotes.
    n_separators = 0 if separator == BLANKS else text.data.count(separator.encode())
    check_size(len(names), math.ceil(n_separators / 2))
    rows = _even(rows, names, separator, notes)
    rows = rows if is_numbered else _once(rows, names, notes, bare)
    columns, numbers = gathered(rows, len(names))
    names = list(map(composed, names))
    # In a single column, a line with nothing on it is an empty cell.
    left_out = bare + blank if len(names) == 1 else bare
    return Cells(names, columns, "line", numbers, separator, notes, is_numbered, left_out)


def _rows(
    lines: Iterator[str], separator: str, above: int, bare: list[int], blank: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The rows that aren't empty, each with its first line's number.

    The others' numbers go to `bare` if they have separators, and else to `blank`.
    """
    padded = re.compile(rf'" +(?=[{separator}\r\n]|$)')
    lines = (tidied(line, separator) for line in lines)
    tidy = (padded.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            else:
                (bare if len(cells) > 1 else blank).append(number)
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise refusal(f"line {number} has a stray or unclosed quote ({error})") from None


def _even(
    rows: Iterator[tuple[int, list[str]]], names: list[str], separator: str, notes: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows with one cell for each name, without the remarks below."""
    width = len(names)
    named = max(place for place, name in enumerate(names, 1) if name)
    remark = None
    for number, cells in rows:
        if len(cells) == 1 < named:
            remark = remark or (number, cells)
            continue
        if remark or len(cells) < named or any(map(str.strip, cells[width:])):
            number, cells = remark or (number, cells)
            raise refusal(
                f"line {number} has {len(cells)} cells between {SEPARATORS[separator]}, "
                f"and the table has {named} columns"
            )
        yield number, cells if len(cells) == width else (cells + [""] * width)[:width]
    if remark:
        notes.append(f"the table ends before line {remark[0]}")


def _once(
    rows: Iterator[tuple[int, list[str]]], names: list[str], notes: list[str], left_out: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The rows without the further headers of files that were joined."""
    for number, cells in rows:
        if cells[0].strip() == names[0] and [cell.strip() for cell in cells] == names:
            notes.append(f"line {number} repeats the header, and is left out")
            left_out.append(number)
        else:
            yield number, cells
