"""Tables and prose that fit the text of LaTeX's `article`. Whatever a user named stays text.

A table is never scaled down. Its long cells wrap, and if that isn't enough it is split into parts,
each of which repeats the columns that name the rows. Widths are in ems of Computer Modern.
"""

import functools
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pylatexenc.latexencode import unicode_to_latex

from experiments.text import printable

# Of `article`, in small type, at 12 points. At 10 and 11 points there is more room.
_TEXT_WIDTH = 35.5
_GAP = 1.0
_WIDEST_WORD, _WIDEST_KEYS = 12, 21
# A cell may wrap once it is wider than this. The second is taken if it saves a part.
_WRAP_FROM = (12, 7)
_MOST_LINES_OF_A_CELL = 4
_MOST_ROWS_ON_A_PAGE, _MOST_LINES_ON_A_PAGE = 30, 34
# No character is wider than is said here, or than `_WIDEST_CHARACTER`.
_WIDEST_CHARACTER = 1.05
_WIDTHS = {
    character: width
    for width, characters in {
        0.28: ".,:;!'`[]il|",
        0.34: " \xa0-fj",
        0.4: "_()rstI",
        0.45: "cez",
        0.5: "0123456789ago/*$–↑↓",
        0.56: "bdhknpquvxyJS?",
        0.79: "wABCDEFGHKLNOPQRTUVXYZ=+<>−≤≥&@",
        0.84: "m%#",
    }.items()
    for character in characters
}
_ESCAPES = {
    # Braces keep these from forming a ligature, or an argument of the line break before them.
    **{plain: "{" + plain + "}" for plain in "[]*-`'"},
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}
_SUBSCRIPTS = {"θGA": r"$\theta_\mathrm{GA}$", "ε0": r"$\varepsilon_0$", "P#": r"$P_\#$"}
# The rest of what pylatexenc knows would need further packages or fonts.
_NOT_IN_STANDARD_FONTS = re.compile("[«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų]|[^ -ſΑ-ω–—‘’“”…€↑↓−∞≤≥]")
_WITHIN_AN_INTERVAL = re.compile(r"(?<=[\d∞],) (?=−?[\d∞][\d.,]*\])")
_AFTER_A_JOINT = re.compile(r"(?<=[_=/:-])|(?<=[,.])(?=\D)")
_ALONE = r"""% This compiles by itself. To \input it into a paper, that needs {needs}.
\ifdefined\section\else\documentclass{{article}}\usepackage{{booktabs,longtable}}
\def\xcslabend{{\end{{document}}}}\begin{{document}}\fi
{{\frenchspacing{body}
\par}}\csname xcslabend\endcsname
"""
# A report's tables repeat their labels, and many of their numbers.
_remembered = functools.lru_cache(maxsize=2**15)


class _Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    is_text: bool
    widest_cell: float
    widest_word: float

    @classmethod
    def of(cls, heading: str, cells: Iterable[str], is_text: bool) -> "_Column":
        heading, *cells = map(_plain, [heading, *cells])
        distinct = set(cells)
        words = {word for cell in (heading, *distinct) for word in cell.split(" ")}
        widest = (max(map(_width, texts), default=0) for texts in (distinct, words))
        return cls(heading, cells, is_text, *widest)

    @property
    def unwrapped(self) -> float:
        return max(self.widest_cell, _width(self.heading))

    def least(self, wrap_from: float) -> float:
        """The narrowest that it can be and still read well."""
        few_lines = self.unwrapped / _MOST_LINES_OF_A_CELL
        wanted = max(min(self.widest_cell, wrap_from), self.widest_word, few_lines)
        return min(wanted, _WIDEST_WORD)


def escaped(text: str) -> str:
    """Text that pdfLaTeX sets as it is written, or else by its code point."""
    return _set(_plain(text))


def prose(paragraphs: Iterable[str]) -> str:
    """A file of these paragraphs. The field's symbols get their subscripts."""
    filled = []
    for paragraph in paragraphs:
        words = _plain(paragraph).split(" ")
        text = " ".join(_SUBSCRIPTS.get(word) or _breakable(word, _WIDEST_WORD) for word in words)
        text = text.replace(" = ", "~=~")
        filled.append(textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False))
    body = "\\emergencystretch=\\linewidth\n" + "\n\n".join(filled)
    return _ALONE.format(needs="no package", body=body)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[bool]) -> str:
    """A file with a `tabular` for each part, or a `longtable` where that won't fit a page."""
    columns = [
        _Column.of(heading, (row[place] for row in rows), is_text)
        for place, (heading, is_text) in enumerate(zip(headings, left, strict=True))
    ]
    keys, others = _keys(columns)
    layouts = ((_parts(columns, keys, others, limit), limit) for limit in _WRAP_FROM)
    parts, wrap_from = min(layouts, key=lambda layout: len(layout[0]))
    sized = [list(zip(part, _widths(part, wrap_from), strict=True)) for part in parts]
    is_long = len(rows) > _MOST_ROWS_ON_A_PAGE or max(map(_lines, sized)) > _MOST_LINES_ON_A_PAGE
    body = rf"\small\setlength{{\tabcolsep}}{{{_GAP / 2}em}}" + "\n"
    body += "\n\\par\\bigskip\n".join(_tabular(part, is_long) for part in sized)
    return _ALONE.format(needs="booktabs and longtable" if is_long else "booktabs", body=body)


def _keys(columns: list[_Column]) -> tuple[list[_Column], list[_Column]]:
    """The first columns, which name the rows, and the rest. Failing that the rows get numbers."""
    n_rows = len(columns[0].cells)
    for count in range(1, len(columns)):
        keys, others = columns[:count], columns[count:]
        if _total(keys, _WRAP_FROM[0]) > _WIDEST_KEYS:
            break
        name_follows = others[0].is_text and not keys[-1].is_text  # as after a place or a number
        if not name_follows and len(set(zip(*(key.cells for key in keys), strict=True))) == n_rows:
            return keys, others
    return [_Column.of("Row", map(str, range(1, n_rows + 1)), False)], columns


def _parts(
    columns: list[_Column], keys: list[_Column], others: list[_Column], wrap_from: float
) -> list[list[_Column]]:
    if _total(columns, wrap_from) <= _TEXT_WIDTH:
        return [columns]
    parts = [list(keys)]
    for column in others:
        if _total([*parts[-1], column], wrap_from) > _TEXT_WIDTH:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _total(columns: list[_Column], wrap_from: float) -> float:
    return sum(column.least(wrap_from) + _GAP for column in columns) - _GAP


def _widths(part: list[_Column], wrap_from: float) -> list[float]:
    """Spare room goes first to the cells that are nearest to needing no wrap, then to headings."""
    widths = [column.least(wrap_from) for column in part]
    spare = _TEXT_WIDTH - _total(part, wrap_from)
    for wanted in ([one.widest_cell for one in part], [one.unwrapped for one in part]):
        lacks = sorted((w - widths[at], at) for at, w in enumerate(wanted) if w > widths[at])
        for served, (lack, place) in enumerate(lacks):
            given = min(lack, spare / (len(lacks) - served))
            widths[place] += given
            spare -= given
    return [width + 1e-6 for width in widths]  # so that rounding wraps nothing


def _lines(part: list[tuple[_Column, float]]) -> int:
    """At most. A line that wraps may be half empty."""
    shares = ([_width(c) / width for c in (one.heading, *one.cells)] for one, width in part)
    return sum(1 if s <= 1 else math.ceil(2 * s) - 1 for s in map(max, zip(*shares, strict=True)))


def _tabular(part: list[tuple[_Column, float]], is_long: bool) -> str:
    columns = []
    for column, width in part:
        cells = {cell: _cell(cell, width, column.is_text, "t") for cell in set(column.cells)}
        # A longtable whose heading isn't its widest row would need a second run to line up.
        heading = (_box if is_long else _cell)(column.heading, width, column.is_text, "b")
        columns.append([heading, *map(cells.__getitem__, column.cells)])
    head, *body = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
    if any(column.widest_cell > width for column, width in part):  # to tell wrapped rows apart
        body[:-1] = [rf"{row} \addlinespace[2pt]" for row in body[:-1]]
    alignment = "@{}" + "".join("l" if column.is_text else "r" for column, _ in part) + "@{}"
    if is_long:
        begin, end = rf"\begin{{longtable}}[l]{{{alignment}}}", r"\end{longtable}"
    else:
        begin, end = rf"\noindent\begin{{tabular}}{{{alignment}}}", r"\end{tabular}"
    rule = r"\midrule \endhead" if is_long else r"\midrule"
    return "\n".join([begin, r"\toprule", head, rule, *body, r"\bottomrule", end])


def _cell(text: str, width: float, is_text: bool, edge: str) -> str:
    return _set(text) if _width(text) <= width else _box(text, width, is_text, edge)


def _box(text: str, width: float, is_text: bool, edge: str) -> str:
    words = " ".join(_breakable(word, width) for word in text.split(" "))
    ragged = r"\raggedright" if is_text else r"\raggedleft"
    return rf"\parbox[{edge}]{{{width + 0.005:.2f}em}}{{{ragged}\strut {words}\strut}}"


def _breakable(word: str, width: float) -> str:
    """One that is too wide may break at its joints, and where it has none, anywhere."""
    if _width(word) <= width:
        return _set(word)
    pieces: list[str] = []
    for piece in filter(None, _AFTER_A_JOINT.split(word)):
        pieces += [piece] if _width(piece) <= width else list(piece)
    return r"\allowbreak{}".join(map(_set, pieces))


@_remembered
def _plain(text: str) -> str:
    """In characters that the standard fonts have, and with no break inside an interval."""
    text = unicodedata.normalize("NFC", text if text.isprintable() else printable(text))
    text = _NOT_IN_STANDARD_FONTS.sub(lambda found: f"(U+{ord(found[0]):04X})", text)
    return _WITHIN_AN_INTERVAL.sub("\xa0", text)


@_remembered
def _width(plain: str) -> float:
    return sum([_WIDTHS.get(character, _WIDEST_CHARACTER) for character in plain])


@_remembered
def _set(plain: str) -> str:
    return "".join(map(_character, plain))


@functools.cache
def _character(character: str) -> str:
    return _ESCAPES.get(character) or str(
        unicode_to_latex(character, unknown_char_policy="unihex", unknown_char_warning=False)
    )
