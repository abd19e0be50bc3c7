"""This module finds NumPy's own inner loops, which machine code calls so that every bit of a result is NumPy's."""

import ctypes
from typing import Any, NamedTuple


class _Ufunc(ctypes.Structure):
    """A `_Ufunc` is the start of PyUFuncObject, from NumPy's C API."""

    _fields_ = (
        ("header", ctypes.c_byte * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("functions", ctypes.POINTER(ctypes.c_size_t)),
        ("data", ctypes.POINTER(ctypes.c_size_t)),
    )


class LoopPart(NamedTuple):
    """A `LoopPart` names an inner loop's function or data, whose address differs from one process to the next."""

    ufunc: Any
    table: str  # "functions" or "data".
    place: int

    def address(self) -> int:
        table = getattr(_Ufunc.from_address(id(self.ufunc)), self.table)
        return int(table[self.place]) if table else 0
