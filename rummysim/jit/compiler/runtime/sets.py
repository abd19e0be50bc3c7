"""This module implements sets. The table, the probing and the resizing are CPython's, so loops go in the same order."""

from collections.abc import Iterator
from typing import Any

from rummysim.jit.compiler.runtime.hashing import hash_of, same
from rummysim.jit.compiler.runtime.primitives import (
    EXACT_HASH,
    Managed,
    Unrolled,
    bail,
    bits_of,
    buffer_like,
    by_kind,
    has_trait,
    new_buffer,
    refuse,
    replaces,
    spreads,
    unchecked,
)
from rummysim.jit.instructions import unsigned_shift

UNUSED, ACTIVE, DUMMY = range(3)
_SMALLEST, _LINEAR_PROBES, _LARGE = 8, 9, 50_000


@unchecked
def _probes(number: int, mask: int) -> Iterator[int]:
    start, perturbation = number & mask, number
    while True:
        yield from range(start, start + 1 + (_LINEAR_PROBES if start + _LINEAR_PROBES <= mask else 0))
        perturbation = unsigned_shift(perturbation, 5)
        start = start * 5 + 1 + perturbation & mask


@unchecked
def _shuffled(number: int) -> int:
    return (number ^ 89869747 ^ number << 16) * 3644798167


class _AnySet(Managed):
    def __init__(self) -> None:
        self._keys = new_buffer(_SMALLEST)
        self._hashes = new_buffer(_SMALLEST, int)
        self._states = new_buffer(_SMALLEST, int)
        self._finger = self._changes = 0
        self._empty(_SMALLEST)

    @unchecked
    def _empty(self, size: int) -> None:
        self._fill, self._used, self._mask = 0, 0, size - 1
        self._changes += 1
        for slot in range(size):
            self._states[slot] = UNUSED

    @unchecked
    def _active(self) -> Iterator[int]:
        changes = self._changes
        for slot in range(self._mask + 1):
            if self._states[slot] == ACTIVE:
                yield slot
                if changes != self._changes:
                    bail()

    @unchecked
    def _put(self, slot: int, key: Any, number: int) -> None:
        self._fill += self._states[slot] == UNUSED
        self._used += 1
        self._changes += 1
        self._keys[slot], self._hashes[slot], self._states[slot] = key, number, ACTIVE

    def _put_new(self, key: Any, number: int) -> None:
        for slot in _probes(number, self._mask):
            if self._states[slot] == UNUSED:
                self._put(slot, key, number)
                return

    @unchecked
    def _resize(self, room: int) -> None:
        size = _SMALLEST
        while size <= room:
            size *= 2
        if size == _SMALLEST == self._mask + 1 and self._fill == self._used:
            return
        keys, hashes, states, slots = self._keys, self._hashes, self._states, self._mask + 1
        self._keys, self._hashes = buffer_like(keys, size), buffer_like(hashes, size)
        self._states = buffer_like(states, size)
        self._empty(size)
        for slot in range(slots):
            if states[slot] == ACTIVE:
                self._put_new(keys[slot], hashes[slot])

    def _resize_for_use(self) -> None:
        self._resize(self._used * (2 if self._used > _LARGE else 4))

    def _find(self, key: Any, number: int) -> int:
        for slot in _probes(number, self._mask):
            if self._states[slot] == UNUSED:
                break
            if self._states[slot] == ACTIVE and self._hashes[slot] == number and same(self._keys[slot], key):
                return slot
        return -1

    @unchecked
    def _add(self, key: Any, number: int) -> None:
        free = -1
        for slot in _probes(number, self._mask):
            if self._states[slot] == UNUSED:
                self._put(slot if free < 0 else free, key, number)
                if free < 0 and self._fill * 5 >= self._mask * 3:
                    self._resize_for_use()
                return
            if self._states[slot] == DUMMY:
                free = slot
            elif self._hashes[slot] == number and same(self._keys[slot], key):
                return

    def _drop(self, slot: int) -> bool:
        if slot >= 0:
            self._states[slot] = DUMMY
            self._used -= 1
            self._changes += 1
        return slot >= 0

    def _make_room(self, more: int) -> None:
        if (self._fill + more) * 5 >= self._mask * 3:
            self._resize((self._used + more) * 2)

    def _merge(self, other: Any) -> None:
        if not other or _is_same_set(self, other):
            return
        self._make_room(len(other))
        fresh = not self._fill
        in_place = fresh and self._mask == other._mask and other._fill == other._used
        for slot in other._active():
            if in_place:
                self._put(slot, other._keys[slot], other._hashes[slot])
            elif fresh:
                self._put_new(other._keys[slot], other._hashes[slot])
            else:
                self._add(other._keys[slot], other._hashes[slot])

    @by_kind
    def _update(self, other: Any) -> None:
        if isinstance(other, _AnySet):
            self._merge(other)
            return
        if type(other) is dict:
            self._make_room(len(other))
        for key in other:
            self._add(key, hash_of(key))

    def _new(self) -> Any:
        return Set() if isinstance(self, Set) else FrozenSet()

    def _copy(self) -> Any:
        made = self._new()
        made._merge(self)
        return made

    def _filtered(self, other: Any, wanted: bool, made: Any) -> Any:
        for slot in self._active():
            key, number = self._keys[slot], self._hashes[slot]
            if (other._find(key, number) >= 0 if isinstance(other, _AnySet) else key in other) == wanted:
                made._add(key, number)
        return made

    @by_kind
    def _intersection(self, other: Any) -> Any:
        made = self._new()
        if not isinstance(other, _AnySet):
            for key in other:
                if key in self:
                    made._add(key, hash_of(key))
                    if len(made) >= len(self):
                        break
        elif _is_same_set(self, other):
            made._merge(self)
        elif len(other) > len(self):
            self._filtered(other, True, made)
        else:
            other._filtered(self, True, made)
        return made

    @by_kind
    def _remove_all(self, other: Any) -> None:
        if _is_same_set(self, other):
            self._empty(_SMALLEST)
            return
        for key in in_any_order(other):
            self._drop(self._find(key, hash_of(key)))
        if self._fill - self._used > self._mask // 4:
            self._resize_for_use()

    @by_kind
    def _difference(self, other: Any) -> Any:
        if (isinstance(other, _AnySet) or type(other) is dict) and len(self) >> 2 <= len(other):
            return self._filtered(other, False, self._new())
        made = self._copy()
        made._remove_all(other)
        return made

    def _toggle_all(self, other: Any) -> None:
        for slot in other._active():
            key, number = other._keys[slot], other._hashes[slot]
            if not self._drop(self._find(key, number)):
                self._add(key, number)

    def __len__(self) -> int:
        return self._used

    def __contains__(self, key: Any) -> bool:
        return self._find(key, hash_of(key)) >= 0

    def __iter__(self) -> Iterator[Any]:
        self._check_order()
        for slot in self._active():
            yield self._keys[slot]

    def _check_order(self) -> None:
        if not has_trait(self._keys, EXACT_HASH):
            refuse("the order of a set of objects is not fixed; keep them in a list or a dictionary")

    def copy(self) -> Any:
        return self._copy() if isinstance(self, Set) else self

    def union(self, *others: Any) -> Any:
        made = self._copy()
        for place in Unrolled(len(others)):
            if not _is_same_set(self, others[place]):
                made._update(others[place])
        return made

    def intersection(self, other: Any, /, *others: Any) -> Any:
        made = self._intersection(other)
        return made.intersection(*others) if len(others) else made

    def difference(self, other: Any, /, *others: Any) -> Any:
        made = self._difference(other)
        for place in Unrolled(len(others)):
            made._remove_all(others[place])
        return made

    def symmetric_difference(self, other: Any, /) -> Any:
        made = self._new()
        made._update(other)
        made._toggle_all(self)
        return made

    @by_kind
    def issubset(self, other: Any, /) -> bool:
        whole = other if isinstance(other, _AnySet) else make_set(other)
        if len(self) > len(whole):
            return False
        for slot in self._active():  # noqa: SIM110
            if whole._find(self._keys[slot], self._hashes[slot]) < 0:
                return False
        return True

    def issuperset(self, other: Any, /) -> bool:
        return all(key in self for key in in_any_order(other))

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(key in self for key in in_any_order(other))

    def __or__(self, other: Any) -> Any:
        return self.union(other) if isinstance(other, _AnySet) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self._intersection(other) if isinstance(other, _AnySet) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self._difference(other) if isinstance(other, _AnySet) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, _AnySet) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self.issubset(other) if isinstance(other, _AnySet) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if isinstance(other, _AnySet) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self.issubset(other) if isinstance(other, _AnySet) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return other <= self if isinstance(other, _AnySet) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return other < self if isinstance(other, _AnySet) else NotImplemented


@spreads(_AnySet.union)
def _union_of_all(first: Any, others: Any, /) -> Any:
    made = first._copy()
    for other in [*others]:
        if not _is_same_set(first, other):
            made._update(other)
    return made


@spreads(set.union)
def _union_of_sets(given: Any, /) -> Any:
    first, *others = [*given] or bail()
    if not isinstance(first, Set):
        bail()
    return _union_of_all(first, others)


def _is_same_set(first: Any, second: Any) -> bool:
    return isinstance(second, _AnySet) and bits_of(first) == bits_of(second)


def in_any_order(items: Any) -> Iterator[Any]:
    if isinstance(items, _AnySet):
        for slot in items._active():
            yield items._keys[slot]
    else:
        yield from items


class FrozenSet(_AnySet):
    _stands_for = frozenset

    @unchecked
    def __hash__(self) -> int:
        number = 0
        for slot in self._active():
            number ^= _shuffled(self._hashes[slot])
        number ^= (self._used + 1) * 1927868237
        number ^= unsigned_shift(number, 11) ^ unsigned_shift(number, 25)
        number = number * 69069 + 907133923
        return 590923713 if number == -1 else number


class Set(_AnySet):
    _stands_for = set
    __hash__ = None  # type: ignore[assignment]

    def add(self, key: Any, /) -> None:
        self._add(key, hash_of(key))

    def discard(self, key: Any, /) -> None:
        self._drop(self._find(key, hash_of(key)))

    def remove(self, key: Any, /) -> None:
        if not self._drop(self._find(key, hash_of(key))):
            raise KeyError

    def pop(self) -> Any:
        self._check_order()
        if not self:
            raise KeyError
        slot = self._finger & self._mask
        while self._states[slot] != ACTIVE:
            slot = slot + 1 & self._mask
        self._drop(slot)
        self._finger = slot + 1
        return self._keys[slot]

    def clear(self) -> None:
        self._empty(_SMALLEST)

    def update(self, *others: Any) -> None:
        for place in Unrolled(len(others)):
            self._update(others[place])

    def difference_update(self, other: Any, /) -> None:
        self._remove_all(other)

    def intersection_update(self, other: Any, /) -> None:
        made = self._intersection(other)
        self._keys, self._hashes, self._states = made._keys, made._hashes, made._states
        self._fill, self._used, self._mask = made._fill, made._used, made._mask
        self._changes += 1

    def __ior__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self._merge(other)
        return self

    def __isub__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self._remove_all(other)
        return self

    def __iand__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __ixor__(self, other: Any) -> Any:
        if not isinstance(other, _AnySet):
            return NotImplemented
        if _is_same_set(self, other):
            self.clear()
        else:
            self._toggle_all(other)
        return self


@replaces(set)
def make_set(items: Any = (), /) -> Set:
    made = Set()
    made._update(items)
    return made


@replaces(frozenset)
@by_kind
def make_frozenset(items: Any = (), /) -> Any:
    if isinstance(items, FrozenSet):
        return items
    made = FrozenSet()
    made._update(items)
    return made
