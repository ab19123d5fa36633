"""One table as CSV, LaTeX and plain text. Whatever a user named stays text in each.

A table is a DataFrame whose cells are text, numbers or estimates with their intervals.
"""

import functools
import io
import json
import math
import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import latex
from experiments.text import aligned
from tracking import write_csv

if TYPE_CHECKING:
    import pandas as pd

_P_VALUES = ("p", "p_corrected", "p_holm", "p_equivalent")
_HEADINGS = {
    "iqm": "IQM",
    "p": "p",
    "p_corrected": "p (corrected)",
    "p_holm": "p (Holm)",
    "p_equivalent": "p (equivalent)",
    **{f"n_{side}": f"n {side.upper()}" for side in "ab"},
    **{f"unsolved_{side}": f"Unsolved {side.upper()}" for side in "ab"},
    **{f"mean_{side}": f"Mean {side.upper()}" for side in "ab"},
}
_AS_WRITTEN = "as written"


def as_written(table: "pd.DataFrame", columns: Iterable[str]) -> "pd.DataFrame":
    """Mark the columns whose names hold a user's text, so that no heading rewords them."""
    table.attrs[_AS_WRITTEN] = set(columns)
    return table


def headings(table: "pd.DataFrame") -> list[str]:
    """The columns' names for people."""
    return [
        name if name in table.attrs.get(_AS_WRITTEN, ()) else _heading(name)
        for name in table.columns
    ]


def _heading(column: str) -> str:
    words = column.replace("_", " ")
    return _HEADINGS.get(column, words[:1].upper() + words[1:])


def is_text(column: "pd.Series[Any]") -> bool:
    """Whether a column is set to the left."""
    return any(isinstance(cell, str) for cell in column.tolist())


def formatted(table: "pd.DataFrame") -> list[list[str]]:
    """The rows for people. A column's numbers all have the same decimals."""
    columns = []
    for name, column in table.items():
        cells = column.tolist()
        decimals = _decimals(cells)
        is_p = name in _P_VALUES and name not in table.attrs.get(_AS_WRITTEN, ())
        columns.append([p_value(cell) if is_p else _cell(cell, decimals) for cell in cells])
    return [list(row) for row in zip(*columns, strict=True)]


def flat(table: "pd.DataFrame") -> "pd.DataFrame":
    """Plain columns: an estimate `x` becomes `x`, `x_low` and `x_high`."""
    import pandas as pd

    return pd.DataFrame(_flat_columns(table))


def _flat_columns(table: "pd.DataFrame") -> dict[str, list[Any]]:
    columns: dict[str, Any] = {}
    for name, series in table.items():
        column = series.tolist()
        if any(isinstance(cell, Estimate) for cell in column):
            cells = [cell if isinstance(cell, Estimate) else Estimate(math.nan) for cell in column]
            for suffix, values in zip(("", "_low", "_high"), zip(*cells, strict=True), strict=True):
                columns[f"{name}{suffix}"] = list(values)
        else:
            columns[str(name)] = column
    return columns


def as_csv(table: "pd.DataFrame") -> str:
    """Every digit, for programs and spreadsheets."""
    columns = _flat_columns(table)
    text = io.StringIO()
    write_csv(text, [columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def records(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    """Each row as plain data. What has no finite value is None."""
    return [
        {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
        for row in flat(table).to_dict("records")
    ]


def as_json(table: "pd.DataFrame") -> str:
    """A list with an object for each row."""
    return json.dumps(records(table), indent=1) + "\n"


def as_latex(table: "pd.DataFrame", rows: list[list[str]] | None = None) -> str:
    """A file that fits a paper. `rows` saves time if the table has been `formatted` already."""
    left = [is_text(column) for _, column in table.items()]
    return latex.table(headings(table), formatted(table) if rows is None else rows, left)


def as_text(table: "pd.DataFrame") -> str:
    """Aligned columns for a terminal."""
    rows = [headings(table), *formatted(table)]
    return aligned(rows, [is_text(column) for _, column in table.items()])


def as_rows(table: "pd.DataFrame") -> list[dict[str, str]]:
    """Each row's cells for people, under their headings."""
    return [dict(zip(headings(table), row, strict=True)) for row in formatted(table)]


def number(value: float) -> str:
    """One number, with about four digits."""
    return _cell(float(value), _decimals([value]))


def _decimals(column: list[Any]) -> int:
    """About four digits of the largest number, and none after whole ones."""
    values = [cell.value if isinstance(cell, Estimate) else cell for cell in column]
    # A difference near 0, or a median of ∞, has its size in its interval.
    values += [cell.low for cell in column if isinstance(cell, Estimate)]
    reals = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value)]
    largest = max(reals, default=1) or 1
    digits = math.floor(math.log10(largest))
    return max(0, 3 - digits) if digits >= 0 else min(6, 2 - digits)


def _cell(cell: Any, decimals: int) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Estimate):
        value, low, high = (_real(part, decimals) for part in cell)
        return value if math.isnan(cell.low) else f"{value} [{low}, {high}]"
    if isinstance(cell, int | numbers.Integral):
        return f"{cell:,}"
    import pandas as pd

    return "–" if pd.isna(cell) else _real(cell, decimals)


@functools.lru_cache(maxsize=4096)
def _real(value: float, decimals: int) -> str:
    if math.isnan(value):
        return "–"
    return f"{round(float(value), 12):z,.{decimals}f}".replace("inf", "∞").replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else _cell(p, 3)
