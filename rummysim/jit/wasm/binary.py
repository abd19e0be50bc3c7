"""This module turns one object file and its data into a WebAssembly module.

An object file is a module already, laid out as if nothing else were linked. It only lacks what it imports: a memory,
a table of functions and a stack pointer. So those are defined in the place of the imports, and no address changes.
"""

import io
import re
from collections.abc import Mapping, Sequence

_IMPORTS, _TABLE, _MEMORY, _GLOBALS, _EXPORTS, _ELEMENTS, _CODE, _DATA = 2, 4, 5, 6, 7, 9, 10, 11
_TYPES, _FUNCTIONS = 1, 3
_HEADER_BYTES, _PAGE_BYTES = 8, 2**16
_OF_FUNCTION, _OF_MEMORY = b"\0", b"\2"
_I32, _I32_CONST, _FUNCREF, _END = b"\x7f", b"\x41", b"\x70", b"\x0b"
_STACK_TOP = 4 * 2**20  # LLVM's own data lies from 0 upwards, and the stack grows down towards it.
_NOT_ZEROS = re.compile(rb"[^\0]+(?:\0{1,12}[^\0]+)*+")


def _number(number: int) -> bytes:
    """Returns a number that is not negative in LEB128, in a form that is right both signed and unsigned."""
    return bytes([number]) if number < 64 else bytes([number & 127 | 128]) + _number(number >> 7)


def _read_number(source: io.BytesIO) -> int:
    (byte,) = source.read(1)
    return byte if byte < 128 else byte - 128 + (_read_number(source) << 7)


def _sized(content: bytes) -> bytes:
    return _number(len(content)) + content


def _vector(items: Sequence[bytes], before: bytes = b"\0") -> bytes:
    """Returns a vector with the items of the vector `before`, and then these."""
    count = _read_number(source := io.BytesIO(before))
    return _number(count + len(items)) + source.read() + b"".join(items)


def _constant(number: int) -> bytes:
    return _I32_CONST + _number(number) + _END


class Memory:
    """A `Memory` lays out a module's data, above its stack."""

    def __init__(self) -> None:
        self.size = _STACK_TOP
        self.contents: dict[int, bytes] = {}
        self._texts: dict[str, int] = {}

    def reserve(self, size: int) -> int:
        address = self.size
        self.size += size + -size % 64
        return address

    def add(self, content: bytes) -> int:
        self.contents[address := self.reserve(len(content))] = content
        return address

    def text(self, text: str) -> int:
        """Returns the address of a text in UTF-8, which ends in a 0."""
        if text not in self._texts:
            self._texts[text] = self.add(text.encode(errors="replace") + b"\0")
        return self._texts[text]


def completed(object_file: bytes, memory: Memory, table: Sequence[str], exports: Mapping[str, str]) -> bytes:
    """Returns the module. The functions in `table` get the addresses from 1 on. `exports` has a symbol by name."""
    source, sections = io.BytesIO(object_file), {}
    header = source.read(_HEADER_BYTES)
    while kind := source.read(1):
        sections[kind[0]] = source.read(_read_number(source))
    names = re.findall(rb"\x03env.(\w+)", sections[_IMPORTS], re.DOTALL)
    if _ELEMENTS in sections or not all(name.startswith((b"__linear", b"__stack", b"__indirect")) for name in names):
        raise RuntimeError(f"the object file takes the address of a function, or lacks one of {names}")
    source, indices = io.BytesIO(sections[_EXPORTS]), {}
    for _ in range(_read_number(source)):
        name, _kind = source.read(_read_number(source)).decode(), source.read(1)
        indices[name] = _number(_read_number(source))
    exported = [_sized(name.encode()) + _OF_FUNCTION + indices[symbol] for name, symbol in exports.items()]
    data = [
        b"\0" + _constant(address + found.start()) + _sized(found[0])
        for address, content in memory.contents.items()
        for found in _NOT_ZEROS.finditer(content)
    ]
    parts = {
        _TYPES: sections[_TYPES],
        _FUNCTIONS: sections[_FUNCTIONS],
        _TABLE: _vector([_FUNCREF + b"\0" + _number(1 + len(table))]),
        _MEMORY: _vector([b"\1" + 2 * _number(-(-memory.size // _PAGE_BYTES))]),
        _GLOBALS: _vector([_I32 + b"\1" + _constant(_STACK_TOP)]),
        _EXPORTS: _vector([_sized(b"memory") + _OF_MEMORY + b"\0", *exported]),
        _ELEMENTS: _vector([b"\0" + _constant(1) + _vector([indices[name] for name in table])]),
        _CODE: sections[_CODE],
        _DATA: _vector(data, sections[_DATA]),
    }
    return header + b"".join(bytes([kind]) + _sized(content) for kind, content in parts.items())
