"""Rows of totals, which a spreadsheet has below its data, and sometimes above or among them."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xcs.data.cells import Cells
from xcs.data.numerals import Numerals

_TOTAL = r"(?i)^\s*((sub[ -]?)?totals?\b.*|.*\btotals?:?)\s*$"
_SUMMARY = (
    r"(?i)^\s*((grand |sub[ -]?)?(totals?|sums?)|overall|average|avg|mean|median|summe|gesamt"
    r"|totale|totaal|somme|suma|合计|合計"
    r"|итого|sd|std|stdev|min|max|minimum|maximum)\s*:?\s*$"
)
_FEWEST_ADDENDS = 5
_MOST_BELOW = 6
_MOST_SEARCHED = 5000


def without(cells: Cells) -> Cells:
    rows, size = _labelled_sums(cells), len(cells.numbers)
    if size > _FEWEST_ADDENDS:
        named = _named_summaries(cells)
        end = next(n for n in range(size, 0, -1) if n - 1 not in named | rows or n == 1)
        rows |= {row for row in named if row >= end and _is_summary(cells, row, slice(end))}
        if 0 in named and _is_summary(cells, 0, slice(1, end)):
            rows.add(0)
        rows |= _unlabelled_sums(cells, np.setdiff1d(np.arange(size), list(rows)))
    if rows:
        cells.leave_out(sorted(rows), "what sums up other rows")
    return cells


def _named_summaries(cells: Cells) -> set[int]:
    """The rows at either end that are called a total, a mean or the like."""
    ends = np.array([0, *range(len(cells.numbers))[-_MOST_BELOW:]])
    return {
        row
        for column in cells.columns
        for row in ends[pc.match_substring_regex(column.take(ends), _SUMMARY).to_numpy()].tolist()
        if pc.sum(pc.equal(column, column[row])).as_py() == 1  # or else it is a category
    }


def _is_summary(cells: Cells, row: int, others: slice) -> bool:
    """Whether a row's numbers bear out its name, since "average" may be a category too."""
    are_means = []
    for values in _numbers(cells.columns):
        rest = values[others][~np.isnan(values[others])]
        if len(rest) and not np.isnan(value := values[row]):
            # A sum may be out of date, or take in rows that aren't in the file.
            if value and (_is_near(value, rest.sum()) or abs(value) > 2 * abs(rest).max()):
                return True
            summaries = [rest.mean(), rest.std(), *np.quantile(rest, [0, 0.5, 1])]
            summaries += [rest.std(ddof=1)] if len(rest) > 1 else []
            are_means.append(np.isclose(value, summaries, rtol=0.01).any())
    return bool(are_means) and all(are_means)


def _labelled_sums(cells: Cells) -> set[int]:
    """Rows that are called totals, if each sums up those since the last one, or else all above."""
    is_labelled = np.zeros(len(cells.numbers), bool)
    for place, column in enumerate(cells.columns):
        # To search every cell would cost a large file seconds.
        if not place or pc.any(pc.match_substring_regex(column[:1000], r"\pL")).as_py():
            is_labelled |= pc.match_substring_regex(column, _TOTAL).to_numpy()
    rows = np.flatnonzero(is_labelled)
    for values in _numbers(cells.columns) if len(rows) else ():
        above = np.nancumsum(np.where(is_labelled, 0, values))[rows]
        fits = _is_near(values[rows], np.diff(above, prepend=0)) | _is_near(values[rows], above)
        if fits.all() and above[-1]:
            return set(rows.tolist())
    return set()


def _unlabelled_sums(cells: Cells, rows: NDArray[np.int64]) -> set[int]:
    """Of these rows, those that a column's numbers show to be totals, whatever they are called."""
    for values in _numbers(filter(_may_have_total, cells.columns)):
        values = np.nan_to_num(values[rows])
        if np.count_nonzero(values) > max(_FEWEST_ADDENDS, len(values) / 2) and values.min() >= 0:
            (total,) = np.nonzero(_is_near(values, values.sum() - values))
            found = (rows[_sums_below(values)], rows[::-1][_sums_below(values[::-1])], rows[total])
            if sums := next((one.tolist() for one in found if len(one)), None):
                return set(sums)
    return set()


def _may_have_total(column: pa.ChunkedArray) -> bool:
    """To search all of a large file would double the time that it takes to read."""
    if len(column) <= _MOST_SEARCHED:
        return True
    return any(np.nanargmax(one) == len(one) - 1 for one in _numbers([column[-1000:]]))


def _sums_below(values: NDArray[np.float64]) -> list[int]:
    """The totals, if all other numbers lie in runs that each have theirs below them."""
    found, start, addends = list[int](), 0, 0.0
    while start < len(values):
        rest = values[start:]
        if len(rest) == 1 and _is_near(rest, np.array(addends)):
            return [*found, start]
        above = np.cumsum(rest) - rest
        is_sum = _is_near(rest, above) & (np.cumsum(rest > 0) > 2)
        if not is_sum.any():
            return []
        found.append(start + int(is_sum.argmax()))
        start, addends = found[-1] + 1, addends + above[is_sum.argmax()]
    return found


def _is_near(written: NDArray[np.float64], sums: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cells may be shown with fewer digits than were summed."""
    return np.isclose(written, sums, rtol=1e-3, atol=0)


def _numbers(columns: Iterable[pa.ChunkedArray]) -> Iterator[NDArray[np.float64]]:
    """The columns of numbers, with NaN for any other cell. Each is read once it is asked for."""
    for column in columns:
        numerals = Numerals("", pc.utf8_trim_whitespace(column.combine_chunks()))
        mark = max(numerals.fits, key=lambda mark: numerals.fits[mark].sum())
        if 2 * numerals.fits[mark].sum() > len(column):
            yield numerals.parsed(mark)
