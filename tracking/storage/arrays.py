"""Arrow's arrays, made from their bytes. `pa.array` imports pandas, at 40 MB for each worker."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_PLAIN = {bool: np.bool_, int: np.int64, float: np.float64, np.float64: np.float64}


def alike(values: Sequence[Any]) -> pa.Array:
    """Values that all have the same type."""
    kind = type(values[0])
    if kind in _PLAIN:
        return numbers(np.array(values, _PLAIN[kind]))
    if kind is str:
        return texts(values)
    return pa.nulls(len(values)) if values[0] is None else pa.array(values)


def numbers(values: NDArray[Any]) -> pa.Array:
    """A flat, contiguous array of numbers or Booleans."""
    content = _bits(values) if values.dtype == bool else pa.py_buffer(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, content])


def texts(values: Sequence[str | None], *, is_large: bool = False) -> pa.Array:
    """Only a large array holds over 2 GB."""
    encoded = [(text or "").encode() for text in values]
    kind, offset = (pa.large_string(), np.int64) if is_large else (pa.string(), np.int32)
    ends = np.array([0, *itertools.accumulate(map(len, encoded))], offset)
    known = _bits(np.array([text is not None for text in values], bool))
    buffers = [known, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
