"""This module caches the lists of an interpreted bot's view. Each list is read whole, at most once for a decision."""

from collections.abc import Callable, Iterator
from typing import Any

from rummysim.bot_api import view
from rummysim.engine.cards import as_cards
from rummysim.engine.moves import Move, as_move
from rummysim.engine.state import Hand
from rummysim.jit.decorators import wrapped


def words_of(block: Any) -> memoryview:
    """Returns a record or an array as 64-bit integers, which are far quicker to read than ctypes fields."""
    return memoryview(block).cast("B").cast("q")


class Lists(dict[type, list[Any]]):
    """`Lists` caches the items of each class of series. The hand is disguised, so its history needs no hiding."""

    def __init__(self, hand: Hand) -> None:
        now, rules = hand.now, hand.rules

        def first(count: Callable[[], int], array: Any, element: Callable[[int], Any]) -> Callable[[], list[Any]]:
            words = words_of(array)
            return lambda: [*map(element, words[: count()])]

        def players() -> int:
            return rules.players

        self._hand = hand
        self._readers: dict[type, Callable[[], list[Any]]] = {
            view.HandSizes: first(players, now.hands, int.bit_count),
            view.KnownBy: first(players, now.known, as_cards),
            view.PassedBy: first(players, now.passed, as_cards),
            view.ThrownBy: first(players, now.thrown, as_cards),
            view.Melds: first(lambda: now.meld_count, hand.melds, as_cards),
            view.History: self._history,
        }
        self._now, self._codes = now, words_of(hand.history)
        self._last_bytes = b""
        self._last_moves: list[Move] = []

    def _history(self) -> list[Move]:
        """Returns the hand's moves. The last decision's list is reused if, as is usual, the history only extends it."""
        codes = self._codes[: self._now.move_count]
        as_bytes = codes.tobytes()
        known = self._last_moves if as_bytes.startswith(self._last_bytes) else []
        moves = [*known, *map(as_move, codes[len(known) :])]
        self._last_bytes, self._last_moves = as_bytes, moves
        return moves

    def move_count(self) -> int:
        return self._now.move_count

    def moves_in(self, span: slice) -> list[Move]:
        return [*map(as_move, self._codes[: self._now.move_count][span])]

    def __missing__(self, plain: type) -> list[Any]:
        items = self[plain] = self._readers[plain]() if plain in self._readers else list(wrapped(plain, self._hand))
        return items


def cached_series(plain: Any) -> Callable[[Hand, Lists], Any]:
    """Makes the function that returns a series of the class `plain`, with its items taken from `Lists`."""

    class Cached(plain, compiled=False):  # type: ignore[misc, call-arg]
        __slots__ = ("_lists",)
        _lists: Lists

        def __len__(self) -> int:
            return len(self._lists[plain])

        def __iter__(self) -> Iterator[Any]:
            return iter(self._lists[plain])

        def __getitem__(self, index: Any) -> Any:
            try:
                return self._lists[plain][index]
            except (IndexError, TypeError):
                pass
            return super().__getitem__(index)  # Raises the series' own error.

        def __reduce__(self) -> tuple[Any, ...]:
            return wrapped, (plain, self._state)

    class CachedHistory(Cached, compiled=False):  # type: ignore[call-arg]
        """`CachedHistory` reads only the slice asked for, since the history is long and many bots want just its end."""

        __slots__ = ()

        def __len__(self) -> int:
            return self._lists.move_count()

        def __getitem__(self, index: Any) -> Any:
            return self._lists.moves_in(index) if type(index) is slice else Cached.__getitem__(self, index)

    cls = CachedHistory if plain is view.History else Cached

    def make(hand: Hand, lists: Lists) -> Any:
        series = cls()
        series._state, series._lists = hand, lists
        return series

    cls.__name__ = cls.__qualname__ = plain.__name__  # For Python's own messages.
    return make
