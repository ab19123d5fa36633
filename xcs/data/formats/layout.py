"""How a table lies in a text file: what separates its cells, and at which line it begins.

`csv` splits the lines. Its `Sniffer` can't tell where a table begins below a title, nor decimal
commas from those between cells, so each separator is tried here against the target's name.
"""

import csv
import itertools
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from xcs.data.cells import composed, loosely, refusal
from xcs.settings.declare import SettingError, suggestion

BLANKS = " "  # any run of spaces and tabs
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", BLANKS: "spaces"}
HEADER_WITHIN = 50  # lines
_NUMBER = r"[+-]?(\d+([.,]\d+)?|\d+\.|\.\d+)([eE][+-]?\d+)?"
_QUOTED_OR_NUMBER = re.compile(rf'"[^"]*"|(?<!\S){_NUMBER}(?!\S)')
# Unlike the thousands in 1 234 567.
_SEVERAL_NUMBERS = re.compile(rf"(?![+-]?\d{{1,3}}( \d{{3}})+([.,]\d+)?$){_NUMBER}( +{_NUMBER})+")


class Wanted(NamedTuple):
    """What is known of a table before it is read."""

    # The header must name one of these.
    columns: Sequence[str]
    # None is true, unless that line looks like a row.
    header: bool | None
    # Whether a single column, which shows no separator, will do.
    may_be_one_column: bool = False
    # Those of the training file, if this is a further one.
    categories: Collection[str] = ()

    def named_in(self, cells: Iterable[str]) -> list[str]:
        names = set(map(loosely, self.columns))
        return [cell for cell in cells if loosely(cell) in names]


class Layout(NamedTuple):
    separator: str
    above: int  # the lines above the header, or above the first row if there is none


def layout(text: Iterable[str], wanted: Wanted) -> Layout:
    lines = list(itertools.islice(text, HEADER_WITHIN))
    separators = [separator for separator in SEPARATORS if separator != BLANKS]
    found = _best(lines, separators, wanted)
    if _has_only_blanks(lines):
        separators = [BLANKS] if found is None else separators
        if found is None or _is_better_with_blanks(text, found, wanted):
            found = _best(lines, [BLANKS], wanted) or found
    if found is None and wanted.may_be_one_column:
        found = _one_column(lines, wanted)
    if found is None:
        raise _not_found(lines, separators, next(iter(wanted.columns), None))
    if wanted.header is None:
        _check_header([_split(line, found.separator) for line in lines[found.above :]], wanted)
    return found


def tidied(line: str, separator: str) -> str:
    """The line as the `csv` module can split it."""
    return " ".join(line.split()) + "\n" if separator == BLANKS else line


def _split(line: str, separator: str) -> list[str]:
    try:
        reader = csv.reader([tidied(line, separator)], delimiter=separator, skipinitialspace=True)
        return [composed(cell) for cell in next(reader, [])]
    except csv.Error:
        return []


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = [len(cells) for cells in rows if len(cells) > 1]
    usual = max(widths, key=widths.count, default=0)
    return usual, widths.count(usual)


def _best(lines: list[str], separators: list[str], wanted: Wanted) -> Layout | None:
    found = []
    for separator in separators:
        rows = [_split(line, separator) for line in lines]
        if wanted.header is False:  # A title has few cells, or has only empty ones beside it.
            rows = [cells if any(cells[1:]) else [] for cells in rows]
            usual, count = _usual_width(rows)
            begins = [len(cells) >= max(usual - 1, 2) for cells in rows]
        else:
            rows = list(map(_filled, rows))
            usual, count = _usual_width(rows)
            begins = [
                len(cells) >= max(usual / 2, 2) and any(wanted.named_in(cells)) for cells in rows
            ]
        if any(begins):
            # Decimal commas split a line into more cells than its true separator does.
            found.append(((count, separator != ","), Layout(separator, begins.index(True))))
    return max(found)[1] if found else None


def _has_only_blanks(lines: list[str]) -> bool:
    """Whether most lines have blanks between their cells, and no other separator."""
    written = [line for line in lines if line.strip()]
    plain = (line for line in written if not re.search("[,;|]", _QUOTED_OR_NUMBER.sub("", line)))
    return 2 * sum(len(line.split()) > 1 for line in plain) > len(written)


def _is_better_with_blanks(text: Iterable[str], found: Layout, wanted: Wanted) -> bool:
    """Whether the commas that were found are decimal ones, or the tabs only line the cells up."""
    if found.separator != "\t":
        return wanted.header is False

    def rows() -> Iterable[str]:
        return (line for line in itertools.islice(text, found.above, None) if line.strip())

    first = (cell for line in itertools.islice(rows(), 2) for cell in _split(line, "\t"))
    tabs = {line.rstrip().count("\t") for line in rows()}
    if len(tabs) == 1 and not any(map(_SEVERAL_NUMBERS.fullmatch, first)):
        return False
    widths = (len(_split(line, BLANKS)) if '"' in line else len(line.split()) for line in rows())
    return all(one == other for one, other in itertools.pairwise(widths))


def _one_column(lines: list[str], wanted: Wanted) -> Layout | None:
    for above, line in enumerate(lines):
        cells = _split(line, "\t")
        if (len(cells) == 1 and wanted.named_in(cells)) or (cells and wanted.header is False):
            return Layout("\t", above)
    return None


def _not_found(lines: list[str], separators: list[str], column: str | None) -> SettingError:
    widest: list[str] = []
    for separator in separators:
        widest = max([widest, *(_filled(_split(line, separator)) for line in lines)], key=len)
    if len(widest) < 2:
        *some, last = SEPARATORS.values()
        return refusal(f"holds no table with {', '.join(some)} or {last} between its cells")
    listed = ", ".join(map(repr, widest[:20])) + (", ..." if len(widest) > 20 else "")
    if column is None:
        return SettingError("target", f"is needed to say which column to predict: {listed}")
    hint = "" if column.isdecimal() else suggestion(column, widest)
    hint = hint or ". Without a header, set `header` to false"
    return SettingError("target", f"there is no column {column!r} among {listed}{hint}")


def _check_header(rows: list[list[str]], wanted: Wanted) -> None:
    """Refuse a header that may be a row, in which some cell happens to be the wanted name."""
    names, *below = rows
    if all(map(str.isdecimal, names)) and all(
        int(one) + 1 == int(other) for one, other in itertools.pairwise(names)
    ):
        return  # as pandas names columns, or years
    are_values = []
    for place, name in enumerate(names):
        cells = [row[place] for row in below if place < len(row) and row[place]]
        has_numbers = 2 * sum(map(_is_number, cells)) > len(cells)
        are_values.append(name in ("", "?", "NA", *cells) or (has_numbers and _is_number(name)))
        if has_numbers and not are_values[-1]:
            return
    found = wanted.named_in(names)[0]
    if all(are_values) or found in [str(n + 1) for n in range(len(names))]:
        raise SettingError(
            "header",
            f"the line that has {found!r} looks like a row, and not like a header: "
            f"{', '.join(names[:20])}. Set `header` to false, or to true if it is one",
        )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(_NUMBER, cell))
