"""This module implements `dict`, `defaultdict`, `OrderedDict` and `Counter`."""

import collections
import operator
from collections.abc import Iterator
from typing import Any

from rummysim.jit.compiler.runtime import sets
from rummysim.jit.compiler.runtime.hashing import quick_hash_of, same
from rummysim.jit.compiler.runtime.primitives import (
    ABSENT,
    Inline,
    Managed,
    bail,
    buffer_like,
    by_kind,
    keyword_items,
    new_buffer,
    rarely_called,
    refuse,
    replaces,
    unchecked,
)

LEAST_CAPACITY = 16
_DELETED = -1  # No hash is -1.
_SPREAD = 0x9E3779B97F4A7C15 - 2**64


@unchecked
def first_slot(number: int, capacity: int) -> int:
    return (number ^ number >> 29) * _SPREAD >> 32 & 2 * capacity - 1


class Dict(Managed):
    """A `Dict` keeps its entries in insertion order. A slot of its hash table holds an entry's number plus 1, or 0."""

    _stands_for: type = dict
    __hash__ = None  # type: ignore[assignment]

    def __init__(self) -> None:
        self._keys = new_buffer(LEAST_CAPACITY)
        self._values = new_buffer(LEAST_CAPACITY)
        self._hashes = new_buffer(LEAST_CAPACITY, int)
        self._slots = new_buffer(2 * LEAST_CAPACITY, int)
        self._capacity, self._changes = LEAST_CAPACITY, 0
        self._empty()

    @unchecked
    def _empty(self) -> None:
        self._end = self._size = 0
        for slot in range(2 * self._capacity):
            self._slots[slot] = 0

    @unchecked
    def _find(self, key: Any, number: int) -> int:
        slot = first_slot(number, self._capacity)
        while entry := self._slots[slot]:
            if self._hashes[entry - 1] == number and same(self._keys[entry - 1], key):
                return entry - 1  # type: ignore[no-any-return]
            slot = slot + 1 & 2 * self._capacity - 1
        return -1

    @unchecked
    def _append(self, key: Any, value: Any, number: int) -> None:
        slot = first_slot(number, self._capacity)
        while self._slots[slot]:
            slot = slot + 1 & 2 * self._capacity - 1
        self._keys[self._end], self._values[self._end], self._hashes[self._end] = key, value, number
        self._end += 1
        self._size += 1
        self._slots[slot] = self._end

    @rarely_called
    @unchecked
    def _make_room(self) -> None:
        keys, values, hashes, end = self._keys, self._values, self._hashes, self._end
        if 2 * self._size > self._capacity:
            self._capacity *= 4
            self._keys, self._values = buffer_like(keys, self._capacity), buffer_like(values, self._capacity)
            self._hashes = buffer_like(hashes, self._capacity)
            self._slots = buffer_like(self._slots, 2 * self._capacity)
        self._empty()
        for entry in range(end):
            if hashes[entry] != _DELETED:
                self._append(keys[entry], values[entry], hashes[entry])

    @unchecked
    def _delete(self, entry: int) -> Any:
        self._hashes[entry] = _DELETED
        self._size -= 1
        self._changes += 1
        return self._values[entry]

    @unchecked
    def _entries(self) -> Iterator[int]:
        changes = self._changes
        for entry in range(self._end):
            if self._hashes[entry] != _DELETED:
                yield entry
                if changes != self._changes:
                    bail()

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        for entry in self._entries():
            yield self._keys[entry]

    def __reversed__(self) -> Iterator[Any]:
        changes = self._changes
        for key in [*self][::-1]:
            yield key
            if changes != self._changes:
                bail()

    def __contains__(self, key: Any) -> bool:
        return self._find(key, quick_hash_of(key)) >= 0

    def __getitem__(self, key: Any) -> Any:
        entry = self._find(key, quick_hash_of(key))
        return self._missing(key) if entry < 0 else self._values[entry]

    @unchecked
    def __setitem__(self, key: Any, value: Any) -> None:
        number = quick_hash_of(key)
        entry = self._find(key, number)
        if entry >= 0:
            self._values[entry] = value
            return
        if self._end == self._capacity:
            self._make_room()
        self._append(key, value, number)
        self._changes += 1

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if isinstance(self, Counter) and isinstance(other, Counter):
            return all(self[key] == other[key] for key in [*self, *other])
        return len(self) == len(other) and all(key in other and same(value, other[key]) for key, value in self.items())

    def __or__(self: Any, other: Any) -> Any:
        if type(self) is not dict or type(other) is not dict:
            refuse("| compiles only between plain dictionaries; use a loop")
        return {**self, **other}

    def __ior__(self, other: Any) -> Any:
        if isinstance(self, Counter):
            refuse("|= does not compile for a Counter; use a loop")
        self.update(other)
        return self

    def get(self, key: Any, default: Any = None, /) -> Any:
        entry = self._find(key, quick_hash_of(key))
        return default if entry < 0 else self._values[entry]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = ABSENT, /) -> Any:
        entry = self._find(key, quick_hash_of(key))
        if entry >= 0:
            return self._delete(entry)
        if default is ABSENT:
            raise KeyError
        return default

    def popitem(self) -> Any:
        for entry in range(self._end - 1, -1, -1):
            if self._hashes[entry] != _DELETED:
                return self._keys[entry], self._delete(entry)
        raise KeyError

    def clear(self) -> None:
        self._empty()
        self._changes += 1

    def update(self, other: Any = (), /, **named: Any) -> None:
        self._update(other)
        self._update(keyword_items(named))

    @by_kind
    def _update(self, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value

    def copy(self) -> Any:
        return {**self}

    def keys(self) -> Any:
        return Keys(self)

    def values(self) -> Any:
        return Values(self)

    def items(self) -> Any:
        return Items(self)


class _View(Inline):
    _owner: Any
    __hash__ = None  # type: ignore[assignment]

    def __len__(self) -> int:
        return len(self._owner)


class Keys(_View):
    _stands_for: type = type({}.keys())

    def __iter__(self) -> Iterator[Any]:
        yield from self._owner

    def __contains__(self, key: Any) -> bool:
        return key in self._owner

    def __sub__(self, other: Any) -> Any:
        made = sets.make_set(self._owner)
        made.difference_update(other)
        return made

    def __rsub__(self, other: Any) -> Any:
        made = sets.make_set(other)
        made.difference_update(self)
        return made

    def __or__(self, other: Any) -> Any:
        made = sets.make_set(self._owner)
        made.update(other)
        return made

    def __and__(self, other: Any) -> Any:
        """Returns the intersection. As in Python, the loop is over the smaller of two views, or of a view and a set."""
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, Keys) and len(other) > len(self):
            return {key for key in self if key in other}
        return {key for key in other if key in self}

    __rand__ = __and__


class Values(_View):
    _stands_for: type = type({}.values())

    def __iter__(self) -> Iterator[Any]:
        for entry in self._owner._entries():
            yield self._owner._values[entry]


class Items(_View):
    _stands_for: type = type({}.items())

    def __iter__(self) -> Iterator[Any]:
        for entry in self._owner._entries():
            yield self._owner._keys[entry], self._owner._values[entry]


@by_kind
def merge_into(target: Any, other: Any) -> None:
    if not isinstance(other, dict):
        bail()
    Dict.update(target, other)


@replaces(dict)
def make_dict(items: Any = (), /, **named: Any) -> Dict:
    made = Dict()
    made.update(items, **named)
    return made


def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420


class DefaultDict(Dict):
    _stands_for = collections.defaultdict
    _factory: Any

    def _missing(self, key: Any) -> Any:
        if self._factory is None:
            raise KeyError
        value = self[key] = self._factory()
        return value

    def copy(self) -> Any:
        return make_defaultdict(self._factory, self)


@replaces(collections.defaultdict)
def make_defaultdict(factory: Any = None, items: Any = (), /) -> DefaultDict:
    if factory is not None and not callable(factory):
        bail()
    made = DefaultDict()
    made._factory = factory
    made.update(items)
    return made


class OrderedDict(Dict):
    _stands_for = collections.OrderedDict

    def __eq__(self, other: Any) -> Any:
        equal = Dict.__eq__(self, other)
        return equal and [*self] == [*other] if isinstance(other, OrderedDict) else equal

    def move_to_end(self, key: Any, last: Any = True) -> None:
        entry = self._find(key, quick_hash_of(key))
        if entry < 0:
            raise KeyError
        own = self._keys[entry]
        self[own] = self._delete(entry)
        if not last:
            for other in [*self][:-1]:
                self[other] = self.pop(other)

    def popitem(self, last: Any = True) -> Any:
        if last or not self:
            return Dict.popitem(self)
        key = next(iter(self))
        return key, self.pop(key)

    def copy(self) -> Any:
        return make_ordered(self)


@replaces(collections.OrderedDict)
def make_ordered(items: Any = (), /, **named: Any) -> OrderedDict:
    made = OrderedDict()
    made.update(items, **named)
    return made


class Counter(Dict):
    _stands_for = collections.Counter

    def _missing(self, key: Any) -> Any:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    @by_kind
    def update(self, other: Any = (), /) -> None:  # type: ignore[override]
        if not isinstance(other, dict):
            for key in other:
                self[key] = self[key] + 1
        elif self:
            for key, count in other.items():
                self[key] = count + self[key]
        else:
            Dict.update(self, other)

    @by_kind
    def subtract(self, other: Any, /) -> None:
        for key, count in other.items() if isinstance(other, dict) else ((key, 1) for key in other):
            self[key] = self[key] - count

    def copy(self) -> Any:
        return make_counter(self)

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def most_common(self, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=operator.itemgetter(1), reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def _combined(self, other: Any, combine: Any) -> Any:
        if not isinstance(other, Counter):
            refuse("a Counter is combined with {}; make that a Counter too", other)
        made = Counter()
        for key in [*self, *(key for key in other if key not in self)]:
            if (count := combine(self[key], other[key])) > 0:
                made[key] = count
        return made

    def __add__(self, other: Any) -> Any:
        return self._combined(other, operator.add)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, operator.sub)

    def __or__(self, other: Any) -> Any:
        return self._combined(other, lambda ours, theirs: theirs if ours < theirs else ours)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, lambda ours, theirs: ours if ours < theirs else theirs)

    def _keep_positive(self) -> Any:
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def __iadd__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        for key, count in other.items():
            self[key] -= count
        return self._keep_positive()


@replaces(collections.Counter)
def make_counter(items: Any = (), /) -> Counter:
    made = Counter()
    made.update(items)
    return made
