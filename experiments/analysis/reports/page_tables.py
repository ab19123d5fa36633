"""A table on a page, laid out so that no row or column is hidden, and no value is broken."""

import re
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup, escape

from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import formats, wording
from xcs.measures import Measure

# A browser takes most of a minute to lay out tables of ten times as many.
MOST_ROWS = 1000
_MOST_OPEN_ROWS, _ROWS_OF_MANY = 20, 10
# How many characters fit across a printed page, and how many the gap between two columns takes.
_WIDTH, _GAP = 103, 2
_LONGEST_WORD, _LONGEST_PHRASE = 40, 12
# A line may end at a space, but not within an interval, beside a comparison, or after a sign.
_BREAK = re.compile(r"(?<![<=>])(?<! [-+]) (?![<=>]|[−\d.,∞–e+]+\])")
_INTERVAL = re.compile(r"(\[[−\d.,∞e+]+, [−\d.,∞e+]+\])")
_IS_NUMBER = re.compile(r"[\d.,/]+%?")
_IS_BITS = re.compile(r"[01# ]{2,}|#")


class Layout(NamedTuple):
    """`parts` are lists of columns. Rows after the first `n_open` are folded."""

    headings: list[str]
    classes: list[str]
    rows: list[list[str]]
    parts: list[list[int]]
    n_open: int


def cells(table: pd.DataFrame, measure: Measure | None) -> list[list[str]]:
    """The rows for people. Estimates are of the measure, if one is given, and have its digits."""
    if measure:
        table = table.map(
            lambda one: (
                wording.with_interval(one, measure) or "–" if isinstance(one, Estimate) else one
            )
        )
    return formats.formatted(table)


def laid_out(table: pd.DataFrame, rows: list[list[str]], whole: bool) -> Layout:
    """A table that is too wide comes in parts, each of which repeats the first column."""
    headings, rows = formats.headings(table), rows[:MOST_ROWS]
    widths = [
        _GAP + _width(heading, {row[at] for row in rows}) for at, heading in enumerate(headings)
    ]
    parts = [[0]]
    for at, width in enumerate(widths[1:], 1):
        if len(parts[-1]) > 1 and sum(widths[each] for each in parts[-1]) + width > _WIDTH:
            parts.append([0])
        parts[-1].append(at)
    classes = [_class(column.head(MOST_ROWS)) for _, column in table.items()]
    n_open = len(rows) if whole or len(rows) <= _MOST_OPEN_ROWS else _ROWS_OF_MANY
    return Layout(headings, classes, rows, parts, n_open)


def _width(heading: str, texts: set[str]) -> int:
    """The fewest characters that a column needs."""
    words = [word for text in (heading, *texts) for word in _BREAK.split(text)]
    phrases = [text for text in texts if len(text) <= _LONGEST_PHRASE]
    return min(_LONGEST_WORD, max(map(len, words + phrases)))


def unbroken(text: str) -> Markup:
    """Text whose lines end only between values. Only a word too long for any column may break."""
    return Markup(" ").join(map(_word, _BREAK.split(text)))


def cell(text: str) -> Markup:
    """A short phrase stays on one line."""
    return _word(text) if len(text) <= _LONGEST_PHRASE else unbroken(text)


def with_whole_intervals(text: str) -> Markup:
    """Prose whose lines don't end within an interval."""
    parts = _INTERVAL.split(text)
    return Markup().join(_word(one) if at % 2 else escape(one) for at, one in enumerate(parts))


def _word(word: str) -> Markup:
    if len(word) > _LONGEST_WORD:
        return Markup('<span class="long">{}</span>').format(word)
    return Markup("<span>{}</span>").format(word) if re.search("[- /–]", word) else escape(word)


def _class(column: "pd.Series[str]") -> str:
    if not formats.is_text(column):
        return ""
    texts = column.dropna().astype(str)
    if texts.str.fullmatch(_IS_BITS).all():
        return "left bits"
    return "" if texts.str.fullmatch(_IS_NUMBER).all() else "left"
