"""A table of a function's results. Looking one up is about twice as quick as with `functools.lru_cache`."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
MOST_ENTRIES = 8192
# A dictionary places an int by its lowest bits, which in a mask are mostly 0. Times this, masks seldom collide.
SPREAD = 0x1E37_79B9_7F4A_7C15


class Memo(dict[int, T]):
    """`memo[key]` is `function(key)`. A full table is emptied, and fills again with what is in use."""

    __slots__ = ("_function",)

    def __init__(self, function: Callable[[int], T]) -> None:
        self._function = function

    def __missing__(self, key: int) -> T:
        if len(self) >= MOST_ENTRIES:
            self.clear()
        function = self._function
        value = self[key] = function(key)
        return value
