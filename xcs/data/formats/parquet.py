"""The cells of a Parquet file, whose columns keep their types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from xcs.data.cells import Cells, Kind, check_size, composed, refusal


def cells(data: bytes) -> Cells:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        check_size(file.metadata.num_columns, file.metadata.num_rows * file.metadata.num_columns)
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise refusal(f"is no sound Parquet file: {error}") from None
    found = Cells([], [], "row", np.arange(1, len(table) + 1))
    for written, column in zip(table.column_names, table.columns, strict=True):
        if written.startswith("__index_level_"):  # pandas' unnamed index
            continue
        name = composed(written)
        try:
            found.columns.append(_values(column))
        except pa.ArrowException:
            raise refusal(f"column {name!r} holds {column.type}, not plain values") from None
        found.names.append(name)
        found.kinds[name] = _kind(column.type)
    return found


def _values(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers and finite doubles as they are stored, and all else as text.

    By way of its text a 32-bit 1.1 stays 1.1, where widening it would give 1.100000024.
    """
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    is_double = pa.types.is_float64(column.type) and not pc.any(pc.is_inf(column)).as_py()
    return column if is_double or pa.types.is_integer(column.type) else column.cast(pa.string())


def _kind(stored: pa.DataType) -> Kind:
    if pa.types.is_integer(stored) or pa.types.is_floating(stored) or pa.types.is_decimal(stored):
        return "number"
    return "date" if pa.types.is_date(stored) or pa.types.is_timestamp(stored) else "category"
