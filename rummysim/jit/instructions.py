"""These functions compile to machine instructions. Their Python bodies do the same on 64-bit signed integers."""

import ctypes
import functools

_WORD = (1 << 64) - 1
_SIGN = 1 << 63
_DECISION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)


def count_bits(word: int) -> int:
    return (word & _WORD).bit_count()


def lowest_bit(word: int) -> int:
    """Returns the position of the lowest set bit of a word that is not 0."""
    return (word & -word).bit_length() - 1


def highest_bit(word: int) -> int:
    """Returns the position of the highest set bit of a positive word."""
    return word.bit_length() - 1


def wrapping_add(left: int, right: int) -> int:
    return ((left + right + _SIGN) & _WORD) - _SIGN


def wrapping_multiply(left: int, right: int) -> int:
    return ((left * right + _SIGN) & _WORD) - _SIGN


def unsigned_shift(word: int, places: int) -> int:
    return (word & _WORD) >> places


def address_of(block: object) -> int:
    """Returns the address of a record, or of an array within a record."""
    return ctypes.addressof(block)  # type: ignore[arg-type]


@functools.cache
def _constant(text: str) -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(text.encode("ascii"))


def address_of_text(text: str) -> int:
    """Returns the address of a constant's ASCII letters, which end in a 0. Kernels can do nothing else with a `str`."""
    return ctypes.addressof(_constant(text))


def load_float(address: int, size: int) -> float:
    return (ctypes.c_float if size == 4 else ctypes.c_double).from_address(address).value


def store_float(address: int, size: int, number: float) -> int:
    (ctypes.c_float if size == 4 else ctypes.c_double).from_address(address).value = number
    return address


def copy_bytes(target: int, source: int, size: int) -> int:
    ctypes.memmove(target, source, size)
    return size


def spread_bits(address: int, word: int) -> int:
    """Writes the word's lowest 32 bits to `address`, each bit as a byte."""
    ctypes.memmove(address, bytes(word >> place & 1 for place in range(32)), 32)
    return address


def prefetch(address: int) -> int:
    """Tells the CPU that the memory at `address` will soon be written. The address need not be valid."""
    return address


def call(function: int, block: ctypes.Structure, address: int) -> int:
    """Calls the compiled function at the address `function` with a pointer to `block`, and the word `address`."""
    return int(_DECISION(function)(ctypes.addressof(block), address))


def call_c(function: int, first: int, second: int, third: int) -> int:
    """Calls the C library's function at the address `function` with three words. The function may take fewer."""
    return int(ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)(function)(first, second, third))


def is_one_word(number: int) -> bool:
    """Returns whether a `Value`'s number fits a word. A bot's machine code says so only if its type is sure to.

    So it may only choose the faster of two ways to one result. To choose between results, ask `high_word`.
    """
    return number <= _WORD


def low_word(number: int) -> int:
    return number if number <= _WORD else number & _WORD


def high_word(number: int) -> int:
    return 0 if number <= _WORD else number >> 64


def two_words(low: int, high: int) -> int:
    """Returns a number for a `Value` to wrap, from two words that are not negative. Kernels have no such numbers."""
    return low | high << 64
