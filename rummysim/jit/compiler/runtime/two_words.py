"""A `Value` may wrap a number of two words. Its type then says so, and so values of one word pay nothing."""

from typing import Any

from rummysim.jit import instructions
from rummysim.jit.compiler.runtime.primitives import Inline, by_kind, replaces


class TwoWords(Inline):
    _low: int
    _high: int


@replaces(instructions.low_word)
@by_kind
def low_word(number: Any) -> Any:
    return number._low if isinstance(number, TwoWords) else number


@replaces(instructions.high_word)
@by_kind
def high_word(number: Any) -> Any:
    return number._high if isinstance(number, TwoWords) else 0


def are_identical(first: Any, second: Any) -> Any:
    return low_word(first) == low_word(second) and high_word(first) == high_word(second)
