"""This module converts between NumPy and Arrow. Arrow's own ways import pandas, which takes longer than a short run."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def present(values: Any) -> NDArray[np.bool_]:
    if values.null_count in (0, len(values)):
        return np.full(len(values), not values.null_count)
    bits = np.unpackbits(np.frombuffer(values.buffers()[0], np.uint8), bitorder="little")
    return bits[values.offset : values.offset + len(values)].astype(bool)


def whole_numbers(values: Any, missing: int = 0) -> NDArray[np.int64]:
    kind = np.dtype(str(values.type))
    numbers = np.frombuffer(values.buffers()[1] or b"", kind, len(values), values.offset * kind.itemsize)
    return np.where(present(values), numbers.astype(np.int64), missing)


def column(table: Any, name: str, missing: int = 0) -> NDArray[np.int64]:
    """Returns a column as integers, with `missing` for each null, or throughout if the column is absent."""
    if name not in table.column_names:
        return np.full(len(table), missing)
    return whole_numbers(table[name].combine_chunks(), missing)


def validity(absent: NDArray[np.bool_] | None) -> Any:
    return pa.py_buffer(np.packbits(~absent, bitorder="little")) if absent is not None and absent.any() else None


def number_array(numbers: NDArray[Any], absent: NDArray[np.bool_] | None = None) -> Any:
    data = np.packbits(numbers, bitorder="little") if numbers.dtype == bool else np.ascontiguousarray(numbers)
    buffers = [validity(absent), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def bytes_array(values: Sequence[bytes | None], kind: Any) -> Any:
    """Returns the values as an Arrow array of the type `kind`, which is binary or string."""
    ends = np.array([0, *itertools.accumulate(len(value or b"") for value in values)], np.int32)
    absent, content = np.array([value is None for value in values], bool), b"".join(filter(None, values))
    return pa.Array.from_buffers(kind, len(values), [validity(absent), pa.py_buffer(ends), pa.py_buffer(content)])


def word_array(indices: NDArray[Any], words: Sequence[str], absent: NDArray[np.bool_] | None = None) -> Any:
    dictionary = bytes_array([word.encode() for word in words], pa.string())
    return pa.DictionaryArray.from_arrays(number_array(indices, absent), dictionary)
