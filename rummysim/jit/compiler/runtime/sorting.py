"""This module implements sorting, heaps and bisection. Ties keep the order that CPython gives them."""

import bisect
import heapq
import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import sets
from rummysim.jit.compiler.runtime.primitives import TOTAL_ORDER, bail, by_kind, has_trait, replaces, unchecked

_SHORT = 24


@by_kind
def _before(first: Any, second: Any) -> bool:
    if isinstance(first, float | np.floating) and first != first:
        bail()
    if isinstance(second, float | np.floating) and second != second:
        bail()
    return bool(first < second)


@unchecked
def _insertion_sort(keys: Any, order: Any, start: int, stop: int) -> None:
    for end in range(start + 1, stop):
        moved, place = order[end], end
        while place > start and _before(keys[moved], keys[order[place - 1]]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = moved


@unchecked
def _merge_runs(keys: Any, order: Any) -> None:
    size, run = len(order), _SHORT
    while run < size:
        source = [*order]
        for start in range(0, size, 2 * run):
            left, middle = start, min(start + run, size)
            right, stop = middle, min(start + 2 * run, size)
            for place in range(start, stop):
                if left < middle and not (right < stop and _before(keys[source[right]], keys[source[left]])):
                    order[place], left = source[left], left + 1
                else:
                    order[place], right = source[right], right + 1
        run *= 2


def _check_consistent(keys: Any, order: Any) -> None:
    """Bails unless `<` orders the keys, as stable sorts agree only then. A set's or a bot's own `<` may not."""
    levels = [0]
    for place in range(1, len(order)):
        levels.append(levels[-1] + _before(keys[order[place - 1]], keys[order[place]]))
    for first in range(len(order)):
        for second in range(len(order)):
            if first != second and _before(keys[order[first]], keys[order[second]]) != (levels[first] < levels[second]):
                bail()


def sorted_places(keys: Any) -> Any:
    order: Any = [*range(len(keys))]
    for start in range(0, len(keys), _SHORT):
        _insertion_sort(keys._items, order._items, start, min(start + _SHORT, len(keys)))
    _merge_runs(keys._items, order)
    if not has_trait(keys._items, TOTAL_ORDER):
        _check_consistent(keys, order)
    return order


def sort(items: Any, key: Any, reverse: Any) -> None:
    # As in CPython, the list is empty while keys are worked out.
    given = [*items]
    items.clear()
    try:
        keys = given if key is None else [key(item) for item in given]
    except Exception:
        bail()
    if items:
        bail()
    if reverse:
        given.reverse()
        if key is not None:
            keys.reverse()
    for place in sorted_places(keys):
        items.append(given[place])
    if reverse:
        items.reverse()


@replaces(sorted)
def sorted_list(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if key is None and isinstance(items, set | frozenset) and has_trait(items._keys, TOTAL_ORDER):  # type: ignore[union-attr]
        made = [*sets.in_any_order(items)]
    else:
        made = [*items]
    sort(made, key, reverse)
    return made


@replaces(heapq.nsmallest)
def smallest(n: Any, iterable: Any, key: Any = None) -> Any:
    if n <= 0:
        bail()
    return sorted(iterable, key=key)[:n]


@replaces(heapq.nlargest)
def largest(n: Any, iterable: Any, key: Any = None) -> Any:
    if n <= 0:
        bail()
    return sorted(iterable, key=key, reverse=True)[:n]


def _rise(heap: Any, top: int, place: int) -> None:
    while place > top and heap[place] < heap[(parent := place - 1 >> 1)]:
        heap[place], heap[parent] = heap[parent], heap[place]
        place = parent


def _sink(heap: Any, top: int) -> None:
    """Sifts the item at `top` down to a leaf and then up again, as CPython does."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], heap[child] = heap[child], heap[place]
        place = child
    _rise(heap, top, place)


@replaces(heapq.heappush)
def push(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@replaces(heapq.heappop)
def pop(heap: Any, /) -> Any:
    last = heap.pop()
    if not heap:
        return last
    first, heap[0] = heap[0], last
    _sink(heap, 0)
    return first


@replaces(heapq.heapreplace)
def replace_first(heap: Any, item: Any, /) -> Any:
    first, heap[0] = heap[0], item
    _sink(heap, 0)
    return first


@replaces(heapq.heappushpop)
def push_and_pop(heap: Any, item: Any, /) -> Any:
    return replace_first(heap, item) if heap and heap[0] < item else item


@replaces(heapq.heapify)
def heapify(heap: Any, /) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top)


def _bisect(items: Any, wanted: Any, right: bool, lo: Any = 0, hi: Any = None) -> int:
    low, high = operator.index(lo), len(items) if hi is None else operator.index(hi)
    if low < 0 or high < 0:
        bail()
    while low < high:
        middle = (low + high) // 2
        if not wanted < items[middle] if right else items[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.bisect_left)
def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None) -> int:
    return _bisect(a, x, False, lo, hi)


@replaces(bisect.bisect_right)
def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None) -> int:
    return _bisect(a, x, True, lo, hi)


@replaces(bisect.insort_right)
def insert_in_order(a: Any, x: Any) -> None:
    a.insert(operator.index(_bisect(a, x, True)), x)
