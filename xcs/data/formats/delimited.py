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
    rows = _rows(itertools.islice(text, above, None), separator, above)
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
    columns, numbers = gathered(rows if is_numbered else _once(rows, names, notes), len(names))
    names = list(map(composed, names))
    return Cells(names, columns, "line", numbers, separator, notes, is_numbered)


def _rows(lines: Iterator[str], separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """The rows that aren't empty, each with its first line's number."""
    padded = re.compile(rf'" +(?=[{separator}\r\n]|$)')
    lines = (tidied(line, separator) for line in lines)
    tidy = (padded.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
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
    rows: Iterator[tuple[int, list[str]]], names: list[str], notes: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows without the further headers of files that were joined."""
    for number, cells in rows:
        if cells[0].strip() == names[0] and [cell.strip() for cell in cells] == names:
            notes.append(f"line {number} repeats the header, and is left out")
        else:
            yield number, cells
