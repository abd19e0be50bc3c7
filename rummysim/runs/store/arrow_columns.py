"""Arrow's columns as NumPy arrays. Its own `to_numpy` imports pandas, which takes longer than a small export."""

from typing import Any

import numpy as np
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
    """`missing` stands for a null, and for a column that is not there."""
    if name not in table.column_names:
        return np.full(len(table), missing)
    return whole_numbers(table[name].combine_chunks(), missing)
