"""Rows of totals, which a spreadsheet has below its data, and sometimes above or among them."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from xcs.data.cells import Cells, listed
from xcs.data.numerals import Numerals

_TOTAL = r"(?i)^\s*((sub[ -]?)?totals?\b.*|.*\btotals?:?)\s*$"
_SUMMARY = (
    r"(?i)^\s*((grand |sub[ -]?)?(totals?|sums?)|overall|average|avg|mean|median|summe|gesamt"
    r"|totale|totaal|somme|suma|合计|合計|итого)\s*:?\s*$"
)
_FEWEST_ADDENDS = 5
_MOST_BELOW = 4


def without(cells: Cells) -> Cells:
    rows, size = _labelled_sums(cells), len(cells.numbers)
    if size > _FEWEST_ADDENDS:
        named = _named_summaries(cells)
        end = next(n for n in range(size, 0, -1) if n - 1 not in named | rows or n == 1)
        rows |= {row for row in named if row >= end and _is_summary(cells, row, slice(end))}
        if 0 in named and _is_summary(cells, 0, slice(1, end)):
            rows.add(0)
        if not rows and _are_sums(cells, size - 1, slice(size - 1)):
            rows.add(size - 1)
    if rows:
        places = listed([cells.place(row) for row in sorted(rows)], str)
        cells.notes.append(f"what sums up other rows is left out: {places}")
        is_kept = ~np.isin(np.arange(len(cells.numbers)), list(rows))
        cells.left_out += cells.numbers[~is_kept].tolist()
        cells.columns = [column.filter(is_kept) for column in cells.columns]
        cells.numbers = cells.numbers[is_kept]
    return cells


def _named_summaries(cells: Cells) -> set[int]:
    """The rows at either end that are called a total, a mean or the like."""
    ends = np.array([0, *range(len(cells.numbers) - _MOST_BELOW, len(cells.numbers))])
    found = (pc.match_substring_regex(one.take(ends), _SUMMARY).to_numpy() for one in cells.columns)
    return {row for is_named in found for row in ends[is_named].tolist()}


def _is_summary(cells: Cells, row: int, others: slice) -> bool:
    """Whether a row's numbers bear out its name, since "average" may be a category too."""
    are_means = []
    for values in _numbers(cells):
        rest = values[others][~np.isnan(values[others])]
        if len(rest) and not np.isnan(value := values[row]):
            # A sum may be out of date, or take in rows that aren't in the file.
            if value and (_is_near(value, rest.sum()) or abs(value) > 2 * abs(rest).max()):
                return True
            are_means.append(np.isclose(value, [rest.mean(), np.median(rest)], rtol=0.01).any())
    return bool(are_means) and all(are_means)


def _labelled_sums(cells: Cells) -> set[int]:
    """Rows that are called totals, if each sums up those since the last one, or else all above."""
    is_labelled = np.zeros(len(cells.numbers), bool)
    for place, column in enumerate(cells.columns):
        # To search every cell would cost a large file seconds.
        if not place or pc.any(pc.match_substring_regex(column[:1000], r"\pL")).as_py():
            is_labelled |= pc.match_substring_regex(column, _TOTAL).to_numpy()
    rows = np.flatnonzero(is_labelled)
    for values in _numbers(cells) if len(rows) else ():
        above = np.nancumsum(np.where(is_labelled, 0, values))[rows]
        fits = _is_near(values[rows], np.diff(above, prepend=0)) | _is_near(values[rows], above)
        if fits.all() and above[-1]:
            return set(rows.tolist())
    return set()


def _are_sums(cells: Cells, row: int, others: slice) -> bool:
    """Whether a row has numbers, and each is the sum of many others in its column."""
    has_sum = False
    for values in _numbers(cells):
        if not np.isnan(values[row]):
            addends = np.nan_to_num(values[others])
            if not _is_near(values[row], addends.sum()):
                return False
            are_many = np.count_nonzero(addends) >= _FEWEST_ADDENDS
            has_sum |= bool(are_many and values[row] > addends.max())
    return has_sum


def _is_near(written: NDArray[np.float64], sums: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cells may be shown with fewer digits than were summed."""
    return np.isclose(written, sums, rtol=1e-3, atol=0)


def _numbers(cells: Cells) -> Iterator[NDArray[np.float64]]:
    """The columns of numbers, with NaN for any other cell. Each is read once it is asked for."""
    for column in cells.columns:
        numerals = Numerals("", pc.utf8_trim_whitespace(column.combine_chunks()))
        mark = max(numerals.fits, key=lambda mark: numerals.fits[mark].sum())
        if 2 * numerals.fits[mark].sum() > len(column):
            yield numerals.parsed(mark)
