"""From a path to its bytes, and from those to cells, in whichever format they are."""

import gzip
import zlib
from pathlib import Path

from xcs.data import captions, totals
from xcs.data.cells import Cells, refusal
from xcs.data.formats import arff, delimited, parquet
from xcs.data.formats.decoding import Text
from xcs.data.formats.layout import Wanted

MOST_BYTES = 500 * 10**6
_ZIP, _OLD_WORKBOOK, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def contents(path: str) -> bytes:
    file = Path(path).expanduser()
    try:
        if (size := file.stat().st_size) <= MOST_BYTES:
            is_packed = file.suffix.lower() == ".gz"
            with gzip.open(file) if is_packed else file.open("rb") as stream:
                data = stream.read(size if size and not is_packed else MOST_BYTES + 1)
            if len(data) <= MOST_BYTES:
                return data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise refusal(f"is no sound gzip file: {error}") from None
    except OSError as error:
        raise refusal(str(error.strerror)) from None
    raise refusal(f"is larger than {MOST_BYTES // 10**6} MB, the most that is read")


def cells_of(data: bytes, wanted: Wanted, encoding: str | None) -> Cells:
    if data.startswith(b"PAR1") and not data[4:5].isalnum():
        return parquet.cells(data)
    if data.startswith(_ZIP):
        from xcs.data.formats import workbook

        return _only_data(workbook.cells(data, wanted, MOST_BYTES), wanted)
    if data.startswith(_OLD_WORKBOOK):
        raise refusal("is a workbook that is old or has a password: save it as .xlsx or as CSV")
    if data.startswith(_GZIP):
        raise refusal("is gzipped, so its name must end in .gz")
    text = Text(data, encoding)
    above = arff.start(text)
    if above is None:
        cells = _only_data(delimited.cells(text, wanted), wanted)
    else:
        cells = arff.cells(text, above)
    if not (encoding or text.encoding.startswith("utf")):
        cells.notes.insert(0, f"it isn't UTF-8, and was read as {text.encoding} (see `encoding`)")
    return cells


def _only_data(cells: Cells, wanted: Wanted) -> Cells:
    return totals.without(captions.without(cells, wanted.categories))
