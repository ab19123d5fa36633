"""The cells of an Excel workbook. A sheet is read as the CSV file that it could be saved as."""

import csv
import datetime
import io
import itertools
import warnings
import zipfile
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell

from xcs.data.cells import Cells, check_size, listed, refusal
from xcs.data.formats import delimited
from xcs.data.formats.decoding import Text
from xcs.data.formats.layout import Wanted, layout
from xcs.settings.declare import SettingError


def cells(data: bytes, wanted: Wanted, most_bytes: int) -> Cells:
    """Those of the visible sheet that has the wanted table."""
    sheets, sizes, refusals = _sheets(data, most_bytes), {}, []
    for name, text in sheets.items():
        try:
            layout(text, wanted)
            sizes[name] = text.data.count(b"\n")
        except SettingError as error:
            refusals.append((len(text.data), error))
    if not sizes:
        raise max(refusals, key=lambda one: one[0], default=(0, refusal("has no sheet")))[1]
    # A summary or a list of the columns may name the target too.
    chosen, *rivals = (name for name, size in sizes.items() if 5 * size > max(sizes.values()))
    if rivals:
        raise refusal(
            f"has such a table in each of the sheets {listed([chosen, *rivals])}: "
            "hide all but one, or save that one as CSV"
        )
    found = delimited.cells(sheets[chosen], wanted)
    if others := [name for name in sizes if name != chosen]:
        found.notes.append(f"the sheet {chosen!r} is read, and not {listed(others)}")
    return found


def _sheets(data: bytes, most_bytes: int) -> dict[str, Text]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist) > most_bytes:
            raise refusal(f"unpacks to over {most_bytes // 10**6} MB, the most that is read")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like that it drops
            results, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            visible = (one for one in results.worksheets if one.sheet_state == "visible")
            return {one.title: _text(one, formulas[one.title]) for one in visible}
    except SettingError:
        raise
    except Exception as error:  # a damaged archive raises a dozen kinds
        raise refusal(f"is an archive, but no sound .xlsx workbook: {error}") from None


def _text(sheet: Any, with_formulas: Any) -> Text:
    sheet.reset_dimensions()  # which some programs state wrongly
    rows, width, blanks = [], 1, set[str]()
    for row in sheet.iter_rows():
        rows.append(texts := list(map(_written, row)))
        stored = (one for one in row if isinstance(one, ReadOnlyCell) and one.data_type == "n")
        blanks.update(one.coordinate for one in stored if one.value is None)
        while texts and not texts[-1]:
            texts.pop()
        width = max(width, len(texts))
        check_size(width, width * len(rows))
    with_formulas.reset_dimensions()
    for cell in itertools.chain.from_iterable(with_formulas.iter_rows()) if blanks else ():
        if cell.data_type == "f" and cell.coordinate in blanks:
            raise refusal(
                f"cell {cell.coordinate} of the sheet {sheet.title!r} has a formula without a "
                "stored result: open the file in a spreadsheet, and save it"
            )
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerows(texts + [""] * (width - len(texts)) for texts in rows)
    return Text(stream.getvalue().encode(), "utf-8")


def _written(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if type(value) in (int, float) and "%" in cell.number_format:
        return f"{value * 100:.15g}%"
    return "" if value is None else " ".join(str(value).split())
