"""This module implements lists, tuples, ranges and deques."""

import collections
import operator
from collections.abc import Iterator
from typing import Any

from rummysim.jit.compiler.runtime import sorting
from rummysim.jit.compiler.runtime.hashing import hash_of_tuple, same
from rummysim.jit.compiler.runtime.primitives import (
    Inline,
    Managed,
    Slice,
    Unrolled,
    advanced,
    bail,
    buffer_like,
    by_kind,
    is_fixed,
    new_buffer,
    rarely_called,
    refuse,
    replaces,
    unchecked,
    with_fields,
)

_FIRST_CAPACITY = 16  # Room for any hand.


@unchecked
def position(key: Any, size: int) -> int:
    place = operator.index(key)
    if place < 0:
        place += size
    if place < 0 or place >= size:
        raise IndexError
    return place


def _bound(given: Any, size: int, low: int, default: int) -> int:
    if given is None:
        return default
    place = operator.index(given)
    return max(place + size, low) if place < 0 else min(place, size + low)


def span(key: Any, size: int) -> Any:
    """Returns the range of places that a slice takes from a sequence of this size."""
    step = 1 if key.step is None else operator.index(key.step)
    if step > 0:
        return Range(_bound(key.start, size, 0, 0), _bound(key.stop, size, 0, size), step)
    if not step:
        raise ValueError
    return Range(_bound(key.start, size, -1, size - 1), _bound(key.stop, size, -1, -1), step)


def _places(first: Any, second: Any) -> Any:
    if is_fixed(first) and is_fixed(second):
        return Unrolled(min(len(first), len(second)))
    if is_fixed(first) or is_fixed(second):
        return Unrolled(len(first) if is_fixed(first) else len(second))
    return range(len(first))


def _equal(first: Any, second: Any) -> bool:
    if len(first) != len(second):
        return False
    for place in _places(first, second):  # noqa: SIM110
        if not same(first[place], second[place]):
            return False
    return True


def _ordered(holds: Any, first: Any, second: Any) -> Any:
    for place in _places(first, second):
        if place >= len(first) or place >= len(second):
            break
        if not same(first[place], second[place]):
            return holds(first[place], second[place])
    return holds(len(first), len(second))


class Sequence:
    """`Sequence` has the methods that follow from `len` and from indexing by number."""

    def _is_like(self, other: Any) -> bool:
        return isinstance(other, type(self))

    def __iter__(self: Any) -> Iterator[Any]:
        for place in range(len(self)):
            yield self[place]

    def __reversed__(self: Any) -> Iterator[Any]:
        for place in range(len(self) - 1, -1, -1):
            if place >= len(self):
                return
            yield self[place]

    def __contains__(self, wanted: Any) -> bool:
        for item in self:  # noqa: SIM110
            if same(item, wanted):
                return True
        return False

    def index(self: Any, wanted: Any, start: Any = 0, /) -> int:
        for place in span(Slice(operator.index(start), None, None), len(self)):
            if same(self[place], wanted):
                return place  # type: ignore[no-any-return]
        raise ValueError

    def count(self, wanted: Any, /) -> int:
        found = 0
        for item in self:
            found += same(item, wanted)
        return found

    def __eq__(self, other: Any) -> Any:
        return _equal(self, other) if self._is_like(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return _ordered(operator.lt, self, other) if self._is_like(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return _ordered(operator.le, self, other) if self._is_like(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return _ordered(operator.gt, self, other) if self._is_like(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return _ordered(operator.ge, self, other) if self._is_like(other) else NotImplemented


class _AnyTuple(Sequence):
    def _is_like(self, other: Any) -> bool:
        return isinstance(other, tuple)

    def __hash__(self) -> int:
        return hash_of_tuple(self)

    def __add__(self, other: Any) -> Any:
        return tuple_of_list([*self, *other]) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, times: Any) -> Any:
        return tuple_of_list([*self] * operator.index(times))

    def __rmul__(self, times: Any) -> Any:
        return self * times if isinstance(times, int) else NotImplemented


class FixedTuple(_AnyTuple):
    """`FixedTuple` has the methods of a tuple whose length is known at compile time, including a named tuple."""

    def __len__(self) -> int:
        return len(self)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return tuple_of_list([*self])[key]
        if not len(self):
            raise IndexError
        place = position(key, len(self))
        for each in Unrolled(len(self) - 1):
            if place == each:
                return self[each]
        return self[-1]

    def _replace(self, /, **changes: Any) -> Any:
        return with_fields(self, changes)


class Tuple(_AnyTuple, Inline):
    """A `Tuple` is a tuple whose length is not known at compile time."""

    _stands_for = tuple
    _items: Any
    _size: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self._items[position(key, self._size)]
        places = span(key, self._size)
        if key.step is None:
            return Tuple(advanced(self._items, places.start), len(places))
        return tuple_of_list([self._items[place] for place in places])


def tuple_of_list(items: Any) -> Tuple:
    """Returns a tuple that takes over a list's buffer. The list must not be used again."""
    return Tuple(items._items, items._size)


@replaces(tuple)
@by_kind
def make_tuple(items: Any = (), /) -> Any:
    return items if type(items) is tuple else tuple_of_list([*items])


class _Growing(Sequence, Managed):
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, capacity: int) -> None:
        self._items, self._size, self._capacity = new_buffer(capacity), 0, capacity

    def __len__(self) -> int:
        return self._size

    @unchecked
    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < self._size:
            yield self._items[place]
            place += 1

    @rarely_called
    @unchecked
    def _grow(self) -> None:
        self._capacity = 2 * self._capacity + _FIRST_CAPACITY
        items = buffer_like(self._items, self._capacity)
        for place in range(self._size):
            items[place] = self._items[place]
        self._items = items

    @unchecked
    def _push(self, item: Any) -> None:
        if self._size == self._capacity:
            self._grow()
        self._items[self._size] = item
        self._size += 1

    @unchecked
    def _insert(self, place: int, item: Any) -> None:
        self._push(item)
        for later in range(self._size - 1, place, -1):
            self._items[later] = self._items[later - 1]
        self._items[place] = item

    @unchecked
    def _cut(self, start: int, count: int) -> None:
        self._size -= count
        for place in range(start, self._size):
            self._items[place] = self._items[place + count]

    def _take(self, key: Any) -> Any:
        place = position(key, self._size)
        item = self._items[place]
        self._cut(place, 1)
        return item

    def remove(self, wanted: Any, /) -> None:
        self._cut(self.index(wanted), 1)

    def clear(self) -> None:
        self._size = 0

    def reverse(self) -> None:
        items = self._items
        for low in range(self._size // 2):
            high = self._size - 1 - low
            items[low], items[high] = items[high], items[low]


class List(_Growing):
    _stands_for = list

    def append(self, item: Any, /) -> None:
        self._push(item)

    @by_kind
    def extend(self, items: Any, /) -> None:
        if isinstance(items, list):  # `items` may be this very list.
            for place in range(len(items)):
                self._push(items._items[place])  # type: ignore[attr-defined]
        else:
            for item in items:
                self._push(item)

    def insert(self, place: Any, item: Any, /) -> None:
        self._insert(_bound(operator.index(place), self._size, 0, 0), item)

    def pop(self, key: Any = -1, /) -> Any:
        return self._take(key)

    def copy(self) -> Any:
        return [*self]

    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        sorting.sort(self, key, reverse)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._items[place] for place in span(key, self._size)]
        return self._items[position(key, self._size)]

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(key, slice):
            self._items[position(key, self._size)] = value
            return
        items = [*value]
        places = span(key, self._size)
        if places.step == 1:
            self._cut(places.start, len(places))
            for offset, item in enumerate(items):
                self._insert(places.start + offset, item)
        elif len(items) != len(places):
            raise ValueError
        else:
            for offset, item in enumerate(items):
                self._items[places[offset]] = item

    def __delitem__(self, key: Any) -> None:
        if not isinstance(key, slice):
            self._cut(position(key, self._size), 1)
        elif key.step is not None:
            refuse("`del` of a slice with a step does not compile; build a new list")
        else:
            places = span(key, self._size)
            self._cut(places.start, len(places))

    def __add__(self, other: Any) -> Any:
        return [*self, *other] if isinstance(other, list) else NotImplemented

    def __iadd__(self, other: Any) -> Any:
        if type(other).__name__ == "ndarray":
            refuse("+= of a list and an array does not compile; use extend")
        self.extend(other)
        return self

    def __mul__(self, times: Any) -> Any:
        if type(times).__name__ == "ndarray":
            return NotImplemented
        made = List(max(operator.index(times), 0) * self._size)
        for _ in range(times):
            made.extend(self)
        return made

    def __rmul__(self, times: Any) -> Any:
        return self * times if isinstance(times, int) else NotImplemented

    def __imul__(self, times: Any) -> Any:
        self[:] = self * operator.index(times)
        return self


def empty_list() -> List:
    return List(_FIRST_CAPACITY)


@replaces(list)
def make_list(items: Any = (), /) -> Any:
    return [*items]


class Deque(_Growing):
    _stands_for = collections.deque
    _limit: Any

    def __iter__(self) -> Iterator[Any]:
        before = [self._items[place] for place in range(self._size)]
        for item in before:
            yield item
            _check_unchanged(self, before)

    def __getitem__(self, key: Any) -> Any:
        return self._items[position(key, self._size)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._items[position(key, self._size)] = value

    @property
    def maxlen(self) -> Any:
        return self._limit

    def append(self, item: Any, /) -> None:
        self._push(item)
        if self._limit is not None and self._size > self._limit:
            self._cut(0, 1)

    def appendleft(self, item: Any, /) -> None:
        self._insert(0, item)
        if self._limit is not None and self._size > self._limit:
            self._size -= 1

    def extend(self, items: Any, /) -> None:
        for item in [*items]:
            self.append(item)

    def pop(self) -> Any:
        return self._take(-1)

    def rotate(self, steps: Any = 1, /) -> None:
        for _ in range(operator.index(steps) % max(self._size, 1)):
            self._insert(0, self._take(-1))

    def copy(self) -> Any:
        return make_deque(self, self._limit)

    def popleft(self) -> Any:
        return self._take(0)


def _check_unchanged(queue: Any, before: Any) -> None:
    if not _equal(queue, before):
        bail()


@replaces(collections.deque)
def make_deque(iterable: Any = (), maxlen: Any = None) -> Deque:
    if maxlen is not None and maxlen < 0:
        raise ValueError
    made = Deque(_FIRST_CAPACITY)
    made._limit = None if maxlen is None else operator.index(maxlen)
    made.extend(iterable)
    return made


class Range(Sequence, Inline):
    _stands_for = range
    start: int
    stop: int
    step: int

    def __len__(self) -> int:
        ahead = self.stop - self.start if self.step > 0 else self.start - self.stop
        return (ahead - 1) // abs(self.step) + 1 if ahead > 0 else 0

    @unchecked
    def __iter__(self) -> Iterator[int]:
        number = self.start
        while number < self.stop if self.step > 0 else number > self.stop:
            yield number
            number += self.step

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self.start + position(key, len(self)) * self.step
        places = span(key, len(self))
        return Range(
            self.start + places.start * self.step, self.start + places.stop * self.step, places.step * self.step
        )

    def __contains__(self, wanted: Any) -> bool:
        if isinstance(wanted, int) and self.step == 1:
            return self.start <= wanted < self.stop
        return Sequence.__contains__(self, wanted)

    def __hash__(self) -> int:
        refuse("a range is used as a key; use a tuple")

    def __lt__(self, other: Any) -> Any:
        return NotImplemented

    __le__ = __gt__ = __ge__ = __lt__


@replaces(range)
def make_range(first: Any, stop: Any = None, step: Any = 1, /) -> Range:
    if stop is None:
        return Range(0, operator.index(first), 1)
    if not step:
        raise ValueError
    return Range(operator.index(first), operator.index(stop), operator.index(step))


@replaces(slice)
def make_slice(start: Any, stop: Any, step: Any = None, /) -> Slice:
    return Slice(start, stop, step)


def _fixed(items: Any, start: int, count: int) -> Any:
    made: Any = ()
    for offset in Unrolled(count):
        made = (*made, items[start + offset])
    return made


def unpack(given: Any, count: int) -> Any:
    items = given if isinstance(given, list | tuple) else [*given]
    if len(items) != count:
        raise ValueError
    return _fixed(items, 0, count)


def exactly(given: Any, count: int) -> Any:
    """Returns the arguments that `*given` supplies to a function that takes exactly `count`, or bails."""
    items = [*given]
    if len(items) != count:
        bail()
    return _fixed(items, 0, count)


def unpack_around(given: Any, before: int, after: int) -> Any:
    items = [*given]
    end = len(items) - after
    if end < before:
        raise ValueError
    return (*_fixed(items, 0, before), items[before:end], *_fixed(items, end, after))
