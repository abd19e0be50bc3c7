"""This module implements strings. Methods that depend on a letter's kind or case bail on all but ASCII."""

import operator
import re
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from rummysim.jit.compiler.runtime import output
from rummysim.jit.compiler.runtime.hashing import hash_of_letters
from rummysim.jit.compiler.runtime.primitives import (
    Inline,
    Unrolled,
    advanced,
    bail,
    by_kind,
    convert,
    is_fixed,
    is_known,
    new_letters,
    refuse,
    replaces,
    special,
    static,
    unchecked,
)
from rummysim.jit.compiler.runtime.sequences import position, span


def _text(value: Any) -> Any:
    if not isinstance(value, str):
        refuse("a string is needed here, not {}; apply str() first", value)
    return value


def _require_template(text: Any) -> None:
    if not is_known(text):
        refuse("the text before % or .format is not a constant; use an f-string where that text is written")


def _is_space(code: int) -> bool:
    return 9 <= code <= 13 or 28 <= code <= 32


def _from_codes(codes: Any) -> Any:
    letters = new_letters(len(codes))
    for place, code in enumerate(codes):
        letters[place] = code
    return Text(letters, len(codes))


class Text(Inline):
    _stands_for: ClassVar[type] = str
    _letters: Any
    _size: int

    def __len__(self) -> int:
        return self._size

    def _codes(self) -> Iterator[int]:
        for place in range(self._size):
            yield self._letters[place]

    def _ascii(self) -> Iterator[int]:
        for code in self._codes():
            if code > 127:
                bail()
            yield code

    def _part(self, start: int, size: int) -> Any:
        return Text(advanced(self._letters, start), size)

    @unchecked
    def _has_at(self, other: Any, start: int) -> bool:
        if start < 0 or start + len(other) > len(self):
            return False
        for place in range(len(other)):  # noqa: SIM110
            if self._letters[start + place] != other._letters[place]:
                return False
        return True

    def __iter__(self) -> Iterator[Any]:
        for place in range(self._size):
            yield self._part(place, 1)

    def __reversed__(self) -> Iterator[Any]:
        yield from self[::-1]

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self._part(position(key, self._size), 1)
        places = span(key, self._size)
        if key.step is None:
            return self._part(places.start, len(places))
        return _from_codes([self._letters[place] for place in places])

    def __hash__(self) -> int:
        return hash_of_letters(self._letters, self._size)

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self._has_at(other, 0) if isinstance(other, str) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return [*self._codes()] < [*_text(other)._codes()]

    def __le__(self, other: Any) -> Any:
        return not _text(other) < self

    def __gt__(self, other: Any) -> Any:
        return _text(other) < self

    def __ge__(self, other: Any) -> Any:
        return not self < other

    @unchecked
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, str) or isinstance(other, output.Unwritten):
            return NotImplemented
        letters = new_letters(len(self) + len(other))
        for place in range(len(self)):
            letters[place] = self._letters[place]
        for place in range(len(other)):
            letters[len(self) + place] = other._letters[place]  # type: ignore[attr-defined]
        return Text(letters, len(self) + len(other))

    def __mul__(self, times: Any) -> Any:
        return _from_codes([*self._codes()] * operator.index(times))

    def __rmul__(self, times: Any) -> Any:
        return self * times if isinstance(times, int) else NotImplemented

    def __mod__(self, values: Any) -> Any:
        _require_template(self)
        given, pieces = values if isinstance(values, tuple) else (values,), static(_pieces, self, r"(%[sd])", "%")
        return output.with_percent(self, given) if pieces is None or not is_fixed(given) else _filled(pieces, given)

    def format(self, /, *values: Any, **named: Any) -> Any:
        _require_template(self)
        pieces = static(_pieces, self, r"(\{\})", "{}")
        return output.with_braces(self, values, named) if pieces is None else _filled(pieces, values)

    def __contains__(self, other: Any) -> bool:
        return self.find(other) >= 0

    def find(self, other: Any, /) -> int:
        for start in range(len(self) - len(_text(other)) + 1):
            if self._has_at(other, start):
                return start
        return -1

    def index(self, other: Any, /) -> int:
        if (start := self.find(other)) < 0:
            raise ValueError
        return start

    @by_kind
    def startswith(self, other: Any, /) -> bool:
        if isinstance(other, tuple):
            return any(self._has_at(_text(one), 0) for one in other)
        return self._has_at(_text(other), 0)

    @by_kind
    def endswith(self, other: Any, /) -> bool:
        if isinstance(other, tuple):
            return any(self._has_at(_text(one), len(self) - len(one)) for one in other)
        return self._has_at(_text(other), len(self) - len(other))

    def split(self, sep: Any = None) -> Any:
        if sep is None:
            spaced = _from_codes([32 if _is_space(code) else code for code in self._ascii()])
            return [word for word in spaced.split(" ") if word]
        if not _text(sep):
            bail()
        parts, rest = [], self._part(0, len(self))
        while (end := rest.find(sep)) >= 0:
            parts.append(rest[:end])
            rest = rest[end + len(sep) :]
        return [*parts, rest]

    def count(self, other: Any, /) -> int:
        return len(self.split(_text(other))) - 1

    def replace(self, old: Any, new: Any, /) -> Any:
        return _text(new).join(self.split(_text(old)))

    def join(self, items: Any, /) -> Any:
        codes: list[int] = []
        unwritten = False
        for place, item in enumerate([*items]):
            if place:
                codes.extend(self._codes())
            if isinstance(item, output.Unwritten):
                unwritten = True
            else:
                codes.extend(_text(item)._codes())
        return output.Unwritten() if unwritten else _from_codes(codes)

    def _padded(self, before: Any, width: Any, fill: Any) -> Any:
        if len(_text(fill)) != 1:
            bail()
        return fill * before + self + fill * (width - len(self) - before) if width > len(self) else self[:]

    def ljust(self, width: Any, fillchar: Any = " ", /) -> Any:
        return self._padded(0, operator.index(width), fillchar)

    def rjust(self, width: Any, fillchar: Any = " ", /) -> Any:
        return self._padded(operator.index(width) - len(self), width, fillchar)

    def center(self, width: Any, fillchar: Any = " ", /) -> Any:
        room = operator.index(width) - len(self)
        return self._padded(room // 2 + (room & width & 1), width, fillchar)

    def capitalize(self) -> Any:
        return self[:1].upper() + self[1:].lower()

    def title(self) -> Any:
        return "".join(one.lower() if at and self[at - 1].isalpha() else one.upper() for at, one in enumerate(self))

    def isupper(self) -> Any:
        return self == self.upper() and self != self.lower()

    def islower(self) -> Any:
        return self == self.lower() and self != self.upper()

    def upper(self) -> Any:
        return _from_codes([code - 32 if 97 <= code <= 122 else code for code in self._ascii()])

    def lower(self) -> Any:
        return _from_codes([code + 32 if 65 <= code <= 90 else code for code in self._ascii()])

    def lstrip(self, chars: Any = None, /) -> Any:
        if chars is not None:
            return self[next((place for place, one in enumerate(self) if one not in _text(chars)), len(self)) :]
        return self[next((place for place, code in enumerate(self._ascii()) if not _is_space(code)), len(self)) :]

    def rstrip(self, chars: Any = None, /) -> Any:
        return self[: len(self[::-1].lstrip(chars))]

    def strip(self, chars: Any = None, /) -> Any:
        return self.lstrip(chars).rstrip(chars)

    def isalpha(self) -> bool:
        return len(self) > 0 and all(97 <= code | 32 <= 122 for code in self._ascii())

    def zfill(self, width: Any, /) -> Any:
        signed = 1 if self.startswith(("+", "-")) else 0
        return self[:signed] + self[signed:].rjust(width - signed, "0")

    def isdigit(self) -> bool:
        return len(self) > 0 and all(48 <= code <= 57 for code in self._ascii())

    isnumeric = isdecimal = isdigit


def _digits(number: int, base: int = 10) -> Any:
    codes: list[int] = []
    rest = abs(number)
    while rest or not codes:
        codes.append(48 + rest % base)
        rest //= base
    return _from_codes(([45] if number < 0 else []) + codes[::-1])


@replaces(bin)
def binary_digits(number: Any, /) -> Any:
    return ("-0b" if number < 0 else "0b") + _digits(abs(operator.index(number)), 2)


@replaces(str)
@by_kind
def make_str(value: Any = "", /) -> Any:
    if isinstance(value, bool):
        return "True" if value else "False"
    if is_known(value) and (value is None or isinstance(value, str | int | float)):
        return static(str, value)
    if isinstance(value, np.str_):
        return Text(value._letters, len(value))  # type: ignore[attr-defined]
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) and (type(value) is list or type(value) is tuple):
        return repr(value)
    if isinstance(value, int):
        return _digits(value)
    if isinstance(value, np.integer):
        return _digits(convert(value, int))
    text = special(value, "__str__")
    if text is NotImplemented:
        output.check_text(value, "__str__", True)
        return output.Unwritten()
    if not isinstance(text, str):
        bail()
    return text


def joined(*texts: Any) -> Any:
    whole = ""
    for place in Unrolled(len(texts)):
        whole = whole + texts[place]
    return whole


def _pieces(template: str, placeholder: str, reserved: str) -> Any:
    """Splits a template into its texts and its placeholders, at compile time. Returns None if it has other codes."""
    parts = re.split(placeholder, template)
    return None if set(reserved) & set("".join(parts[::2])) else (tuple(parts[::2]), tuple(parts[1::2]))


def _filled(pieces: Any, values: Any) -> Any:
    texts, codes = pieces
    if len(codes) != len(values):
        bail()
    whole = texts[0]
    for place in Unrolled(len(values)):
        value = values[place]
        if codes[place] == "%d":
            whole = whole + _digits(convert(value, int))
        else:
            whole = whole + (str(value) if codes[place] == "%s" else text_in_braces(value))
        whole = whole + texts[place + 1]
    return whole


@by_kind
def text_in_braces(value: Any) -> Any:
    if is_known(value) and (value is None or isinstance(value, str | int | float)):
        return static(format, value)
    if special(value, "__format__", "") is not NotImplemented:
        refuse("__format__ does not compile; use str()")
    return str(value)


@replaces(format)
def with_format(value: Any, spec: Any = "", /) -> Any:
    if is_known(spec) and spec == "":
        return text_in_braces(value)
    output.check_format(value, "", _text(spec))
    return output.Unwritten()


@replaces(ord)
def code_of_letter(letter: Any, /) -> Any:
    if len(_text(letter)) != 1:
        bail()
    return static(ord, letter) if is_known(letter) else letter._letters[0]


@replaces(chr)
def letter_of_code(code: Any, /) -> Any:
    if not 0 <= operator.index(code) < 0x110000:
        raise ValueError
    return _from_codes([operator.index(code)])
