"""This module implements the builtins that loop, and `itertools`."""

import itertools
import operator
import sys
from collections.abc import Iterator as Iterates
from types import GeneratorType
from typing import Any

from rummysim.jit.compiler.errors import RESUMED
from rummysim.jit.compiler.runtime.hashing import same
from rummysim.jit.compiler.runtime.primitives import (
    ABSENT,
    Managed,
    Unrolled,
    bail,
    by_kind,
    is_fixed,
    is_known,
    refuse,
    replaces,
    special,
    spreads,
)
from rummysim.jit.decorators import Value

_FRESH, _STARTED, _SPENT = range(3)
_LONGEST_FIXED = 6
# From 3.12, `sum` carries the rounding error of floats along. From 3.14, that of ints among them too.
_COMPENSATES, _COMPENSATES_INTS = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


class Iterator(Managed):
    """An `Iterator` is a generator that a bot keeps. Its code is inlined where it is used, so it cannot be resumed."""

    _stands_for = GeneratorType

    def __init__(self, generator: Any) -> None:
        self._generator, self._state = generator, _FRESH

    def __iter__(self) -> Iterates[Any]:
        if self._state == _STARTED:
            bail(RESUMED)
        if self._state == _FRESH:
            self._state = _STARTED
            yield from self._generator
            self._state = _SPENT


def search(items: Any, wanted: Any) -> bool:
    return any(same(item, wanted) for item in items)


class Cursor(Managed):
    """A `Cursor` is an iterator over a sequence. It keeps its place, so it can be resumed."""

    _stands_for = GeneratorType

    def __init__(self, items: Any) -> None:
        self._items, self._place = items, 0

    def __iter__(self) -> Iterates[Any]:
        while 0 <= self._place < len(self._items):
            self._place += 1
            yield self._items[self._place - 1]
        self._place = -1


def _each(items: Any) -> Iterates[Any]:
    yield from items


@replaces(iter)
@by_kind
def iterator_of(items: Any, /) -> Any:
    if isinstance(items, list | tuple | range | str):
        return Cursor(items)
    if isinstance(items, Value):
        return Cursor([*items])  # type: ignore[misc]
    return items if isinstance(items, Iterator | Cursor) else _each(items)


@replaces(next)
def first_of(items: Any, default: Any = ABSENT, /) -> Any:
    if not isinstance(items, GeneratorType):
        refuse("next() is applied to {}; keep a list, and a place in it in Me", items)
    for item in items:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


@replaces(any)
def any_holds(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def all_hold(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _settled(total: Any, error: float) -> Any:
    return total + error if isinstance(total, float) and error and error - error == 0 else total


def _compensated_sum(items: Any, total: Any) -> Any:
    error, simple = 0.0, type(total) is int or type(total) is float
    for item in items:
        is_plain = type(item) is float or type(item) is int or type(item) is bool
        if simple and not is_plain:
            total, error, simple = _settled(total, error), 0.0, False
        after = total + item
        if simple and isinstance(total, float) and (isinstance(item, float) or (_COMPENSATES_INTS and is_plain)):
            error += float((total - after) + item if abs(total) >= abs(item) else (item - after) + total)
        total = after
    return _settled(total, error)


@replaces(sum)
def sum_of(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        bail()
    if _COMPENSATES and isinstance(start, int | float):
        return _compensated_sum(items, start)
    for item in items:
        start = start + item
    return start


def _extreme(beats: Any, given: Any, key: Any, default: Any) -> Any:
    if len(given) > 1 and default is not ABSENT:
        bail()
    if len(given) == 2 and key is None:
        return given[1] if beats(given[1], given[0]) else given[0]
    best = None
    for item in given[0] if len(given) == 1 else given:
        worth = item if key is None else key(item)
        if best is None or beats(worth, best[1]):
            best = item, worth
    if best is not None:
        return best[0]
    if default is ABSENT:
        raise ValueError
    return default


@replaces(max)
def largest(*given: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.gt, given, key, default)


@replaces(min)
def smallest(*given: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.lt, given, key, default)


def _several(given: Any) -> Any:
    items = [*given]
    if len(items) < 2:
        bail()
    return items


spreads(max)(lambda given, /, *, key=None: max(_several(given), key=key))
spreads(min)(lambda given, /, *, key=None: min(_several(given), key=key))


@replaces(enumerate)
def numbered(iterable: Any, start: Any = 0) -> Iterates[Any]:
    number = operator.index(start)
    for item in iterable:
        yield number, item
        number += 1


@replaces(reversed)
@by_kind
def backwards(items: Any, /) -> Any:
    found = special(items, "__reversed__")
    if found is NotImplemented:
        refuse("the compiler cannot reverse {}; make a list of it first", items)
    return found


@by_kind
def _indexable(items: Any) -> Any:
    if isinstance(items, GeneratorType):
        refuse("zip and map take only one generator; make lists of the others")
    return items if isinstance(items, list | tuple | range | str) else [*items]


def _each_indexable(iterables: Any) -> Any:
    columns: Any = ()
    for column in Unrolled(len(iterables)):
        columns = (*columns, _indexable(iterables[column]))
    return columns


def _row_at(columns: Any, place: int) -> Any:
    """Returns a tuple of each column's item at `place`, or None past the end of the shortest column."""
    row: Any = ()
    for column in Unrolled(len(columns)):
        if place >= len(columns[column]):
            return None
        row = (*row, columns[column][place])
    return row


def _zipped_around(before: Any, leader: Any, after: Any, strict: Any) -> Iterates[Any]:
    """Zips columns in a loop over `leader`. As in Python, `leader` is not advanced once an earlier column has ended."""
    if strict and len(before):
        refuse("a strict zip takes a generator only as its first iterable; make a list of it")
    place, start = 0, _row_at(before, 0)
    if start is None:
        return
    for item in leader:
        end = _row_at(after, place)
        if end is None:
            if strict:
                raise ValueError
            return
        yield (*start, item, *end)
        place += 1
        start = _row_at(before, place)
        if start is None:
            return
    for column in Unrolled(len(after)):
        if strict and place < len(after[column]):
            raise ValueError


@replaces(zip)
def zipped(*iterables: Any, strict: Any = False) -> Any:
    leader = 0
    for column in Unrolled(len(iterables)):
        if isinstance(iterables[column], GeneratorType):
            leader = column
    if not is_known(leader) or not len(iterables):
        refuse("zip is given a generator or a list, as the case may be; make a list of it")
    before, after = _each_indexable(iterables[:leader]), _each_indexable(iterables[leader + 1 :])
    return _zipped_around(before, iterables[leader], after, strict)


@spreads(zip)
def transposed(rows: Any, /) -> Any:
    kept = [_indexable(row) for row in rows]
    size = min((len(row) for row in kept), default=0)
    return (tuple(row[place] for row in kept) for place in range(size))


@replaces(map)
def mapped(function: Any, /, *iterables: Any) -> Iterates[Any]:
    for row in zipped(*iterables):
        yield function(*row)


@replaces(filter)
def filtered(function: Any, items: Any, /) -> Iterates[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


@replaces(itertools.filterfalse)
def rejected(function: Any, items: Any, /) -> Iterates[Any]:
    for item in items:
        if not (item if function is None else function(item)):
            yield item


def _chosen(pool: Any, places: Any, count: Any) -> Any:
    if not is_known(count) or count > _LONGEST_FIXED:
        return tuple(pool[places[each]] for each in range(count))
    row: Any = ()
    for each in Unrolled(count):
        row = (*row, pool[places[each]])
    return row


def _combinations(pool: Any, count: Any, gap: int) -> Iterates[Any]:
    """Yields the combinations of `count` items. `gap` is the least step from one chosen place to the next."""
    places = [each * gap for each in range(count)]
    while not places or places[-1] < len(pool):
        yield _chosen(pool, places, count)
        moved = count - 1
        while moved >= 0 and places[moved] == len(pool) - 1 - gap * (count - 1 - moved):
            moved -= 1
        if moved < 0:
            return
        places[moved] += 1
        for later in range(moved + 1, count):
            places[later] = places[later - 1] + gap


def _count_of(given: Any) -> Any:
    if given < 0:
        raise ValueError
    return operator.index(given)


@replaces(itertools.combinations)
def combinations(iterable: Any, r: Any) -> Any:
    return _combinations([*iterable], _count_of(r), 1)


@replaces(itertools.combinations_with_replacement)
def combinations_with_replacement(iterable: Any, r: Any) -> Any:
    return _combinations([*iterable], _count_of(r), 0)


def _permutations(pool: Any, count: Any) -> Iterates[Any]:
    places = [*range(len(pool))]
    while count <= len(pool):
        yield _chosen(pool, places, count)
        # Once the unused places are in falling order, the next permutation of all places starts with the next choice.
        places[count:] = places[count:][::-1]
        moved = len(places) - 2
        while moved >= 0 and places[moved] > places[moved + 1]:
            moved -= 1
        if moved < 0:
            return
        other = len(places) - 1
        while places[other] < places[moved]:
            other -= 1
        places[moved], places[other] = places[other], places[moved]
        places[moved + 1 :] = places[:moved:-1]


@replaces(itertools.permutations)
def permutations(iterable: Any, r: Any = None) -> Any:
    pool = [*iterable]
    return _permutations(pool, len(pool) if r is None else _count_of(r))


def _product(pool_runs: Any) -> Iterates[Any]:
    if not len(pool_runs):
        yield ()
        return
    for item in pool_runs[0]:
        for rest in _product(pool_runs[1:]):
            yield (item, *rest)


@replaces(itertools.product)
def product(*iterables: Any, repeat: Any = 1) -> Any:
    if not is_known(repeat):
        refuse("`repeat` must be known before the game; write it as a constant")
    pool_runs: Any = ()
    for place in Unrolled(len(iterables)):
        pool_runs = (*pool_runs, [*iterables[place]])
    repeated: Any = ()
    for _ in Unrolled(_count_of(repeat)):
        repeated = (*repeated, *pool_runs)
    return _product(repeated)


@replaces(itertools.chain)
def chained(*iterables: Any) -> Any:
    return flattened(iterables)


@spreads(itertools.chain)
def chained_all(iterables: Any, /) -> Any:
    return flattened([*iterables])


def flattened(iterables: Any, /) -> Iterates[Any]:
    if is_fixed(iterables):
        for place in Unrolled(len(iterables)):
            yield from iterables[place]
    else:
        for items in iterables:
            yield from items


@replaces(itertools.islice)
def sliced(items: Any, first: Any, stop: Any = ABSENT, /) -> Iterates[Any]:
    start, end = (0, first) if stop is ABSENT else (0 if first is None else first, stop)
    if operator.index(start) < 0 or (end is not None and operator.index(end) <= start):
        if end == 0 == start:
            return
        bail()
    for place, item in enumerate(items):
        if place >= start:
            yield item
        if place + 1 == end:
            return


@replaces(itertools.starmap)
def mapped_over_rows(function: Any, rows: Any, /) -> Iterates[Any]:
    for row in rows:
        yield function(*row)


@replaces(itertools.compress)
def selected(data: Any, selectors: Any) -> Any:
    return (item for item, wanted in zip(data, selectors) if wanted)  # noqa: B905


@replaces(itertools.pairwise)
def pairs(items: Any, /) -> Iterates[Any]:
    last = None
    for item in items:
        if last is not None:
            yield last[0], item
        last = (item,)


@replaces(itertools.accumulate)
def running(iterable: Any, func: Any = None) -> Iterates[Any]:
    total = None
    for item in iterable:
        total = (item,) if total is None else (total[0] + item if func is None else func(total[0], item),)
        yield total[0]


@replaces(itertools.takewhile)
def while_true(predicate: Any, items: Any, /) -> Iterates[Any]:
    for item in items:
        if not predicate(item):
            return
        yield item


@replaces(itertools.dropwhile)
def once_false(predicate: Any, items: Any, /) -> Iterates[Any]:
    dropping = True
    for item in items:
        dropping = dropping and bool(predicate(item))
        if not dropping:
            yield item


@replaces(itertools.count)
def counting(start: Any = 0, step: Any = 1) -> Iterates[Any]:
    while True:
        yield start
        start = start + step


@replaces(itertools.repeat)
def repeated_item(item: Any, /, times: Any) -> Iterates[Any]:
    for _ in range(times):
        yield item


@replaces(itertools.groupby)
def grouped(iterable: Any, key: Any = None) -> Iterates[Any]:
    """Yields each key with its group, which is collected first. As in Python, a group is empty once the next begins."""
    if isinstance(iterable, GeneratorType):
        refuse("groupby takes no generator; make a list of it")
    items, start = [*iterable], 0
    keys = items if key is None else [key(item) for item in items]
    while start < len(items):
        end = start + 1
        while end < len(items) and same(keys[start], keys[end]):
            end += 1
        group = Iterator(_each(items[start:end]))
        yield keys[start], group
        group._state, start = _SPENT, end
