"""This module reads and shows names, numbers and switches as people write them."""

import functools
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from rummysim.common.errors import InputError, quoted, suggestion

T = TypeVar("T")
Setting = bool | int | float | str

SWITCHES = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,' \u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?")
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?)\s*([kmbg]?)")


@functools.lru_cache(256)
def canonical(name: str) -> str:
    """Returns a name's canonical spelling, in which `Max-Turns` and `max turns` are both `max_turns`."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", name).strip().lower())


def unique_keys(table: Mapping[Any, T] | Iterable[tuple[Any, T]]) -> dict[str, T]:
    """Returns the table with canonical keys. Raises InputError if a key is then there twice."""
    result: dict[str, T] = {}
    for key, value in table.items() if isinstance(table, Mapping) else table:
        if (name := canonical(str(key))) in result:
            raise InputError(f"{quoted(name)} is given twice. Keep one.")
        result[name] = value
    return result


def split_setting(text: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(f"{quoted(text)} is not KEY=VALUE. Write it like {example}.")
    return key.strip(), value.strip().strip("\"'")


def read_number(value: object) -> Decimal | None:
    """Returns the finite number in a value such as `0.4`, `"1e6"`, `"250k"`, `"1_000"` or `"1,000"`, or None."""
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(max(min(int(value), 10**100), -(10**100)))
    if not isinstance(value, str | numbers.Real):
        return None
    text = str(value).strip().lower().replace("_", "").replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    found = _NUMBER.fullmatch(text) if len(text) <= 100 else None
    return Decimal(found[1]) * _SUFFIXES[found[2]] if found else None


def show(value: object) -> str:
    """Returns a value as a user would type it."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def show_settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={show(value)}" for key, value in values.items())


@dataclass(frozen=True)
class Range:
    """A `Range` is the set of values that a rule, a parameter or an option may take."""

    kind: type
    low: float = 0
    high: float = 1
    choices: tuple[Any, ...] = ()  # If there are choices, the value must be one of them.

    def __str__(self) -> str:
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return ", ".join(map(show, self.choices[:-1])) + " or " + show(self.choices[-1])
        if self.kind is str:
            return "any text"
        return f"{int(self.low):,} to {int(self.high):,}" if self.kind is int else f"{self.low:g} to {self.high:g}"

    def read(self, name: str, value: object) -> Any:
        if self.kind is str and (not self.choices or (isinstance(value, str) and value in self.choices)):
            return show(value)
        if self.kind is bool or self.kind is str:
            word = canonical(value) if isinstance(value, str) else quoted(value).lower().removeprefix("np.").strip("_")
            allowed: Mapping[str, object] = SWITCHES if self.kind is bool else {canonical(c): c for c in self.choices}
            if word in allowed:
                return allowed[word]
            hint = suggestion(word, self.choices) if self.choices else f"Use {self}."
            raise InputError(f"{name} cannot be {quoted(value)}. {hint}")
        number = read_number(value)
        if self.choices:
            if number is not None and float(number) in self.choices:
                return self.kind(number)
            raise InputError(f"{name} cannot be {quoted(value)}. Use {self}.")
        # In much of Europe 1.000 is a thousand.
        if self.kind is int and isinstance(value, str) and re.fullmatch(r"\s*[1-9]\d{0,2}\.000\s*", value):
            raise InputError(f"{name} {quoted(value)} is ambiguous. Write it without the point.")
        if number is None or (self.kind is int and number != number.to_integral_value()):
            noun = "whole number" if self.kind is int else "number"
            raise InputError(f"{name} cannot be {quoted(value)}. Use a {noun} from {self}.")
        if not self.low <= self.kind(number) <= self.high:
            raise InputError(f"{name} cannot be {quoted(value)}: the limit is {self}.")
        return self.kind(number)
