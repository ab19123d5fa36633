"""The cells of an Excel workbook. A sheet is read as the CSV file that it could be saved as."""

import csv
import datetime
import io
import warnings
import zipfile
from typing import Any

import openpyxl

from xcs.data.cells import Cells, check_size, listed, refusal
from xcs.data.formats import delimited
from xcs.data.formats.decoding import Text
from xcs.data.formats.layout import Wanted, layout
from xcs.settings.declare import SettingError


def cells(data: bytes, wanted: Wanted, most_bytes: int) -> Cells:
    """Those of the first visible sheet that has the wanted table."""
    sheets, fitting, refusals = _sheets(data, most_bytes), [], []
    for name, text in sheets.items():
        try:
            layout(text, wanted)
            fitting.append(name)
        except SettingError as error:
            refusals.append((len(text.data), error))
    if not fitting:
        raise max(refusals, key=lambda one: one[0], default=(0, refusal("has no sheet")))[1]
    found = delimited.cells(sheets[fitting[0]], wanted)
    if len(fitting) > 1:
        found.notes.append(f"the sheet {fitting[0]!r} is read, and not {listed(fitting[1:])}")
    return found


def _sheets(data: bytes, most_bytes: int) -> dict[str, Text]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist) > most_bytes:
            raise refusal(f"unpacks to over {most_bytes // 10**6} MB, the most that is read")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like that it drops
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {
                one.title: _text(one) for one in book.worksheets if one.sheet_state == "visible"
            }
    except SettingError:
        raise
    except Exception as error:  # a damaged archive raises a dozen kinds
        raise refusal(f"is an archive, but no sound .xlsx workbook: {error}") from None


def _text(sheet: Any) -> Text:
    sheet.reset_dimensions()  # which some programs state wrongly
    rows, width = [], 1
    for row in sheet.iter_rows():
        rows.append(texts := list(map(_written, row)))
        while texts and not texts[-1]:
            texts.pop()
        width = max(width, len(texts))
        check_size(width, width * len(rows))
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
