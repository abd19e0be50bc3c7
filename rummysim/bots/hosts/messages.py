"""This module packs the messages between a worker and a host. Each request gets one reply, of plain data only."""

import io
import pickle
import struct
from ctypes import Structure
from typing import Any, NoReturn

from rummysim.bot_api.interpreted.host_channel import DATA, Header
from rummysim.engine.state import Hand

HEADER = struct.Struct("qqq")


class HandMessage(Structure):
    _fields_ = (("header", Header), ("hand", Hand))


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("only plain data may leave a host")


def packed(*content: Any) -> bytes:
    pickled = pickle.dumps(content)
    return HEADER.pack(DATA, len(pickled), 0) + pickled


def unpacked(pickled: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(pickled)).load()


def read_exactly(pipe: io.FileIO, size: int) -> bytes:
    """Reads `size` bytes from the pipe. Raises EOFError if the other end closes first."""
    parts = []
    while size > 0:
        parts.append(part := pipe.read(min(size, 1 << 16)))
        if not part:
            raise EOFError
        size -= len(part)
    return b"".join(parts)
