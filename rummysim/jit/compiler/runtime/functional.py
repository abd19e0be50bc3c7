"""This module implements parts of `functools` and `operator`."""

import functools
import operator
from typing import Any

from rummysim.jit.compiler.runtime.primitives import (
    ABSENT,
    IMMUTABLE,
    Inline,
    Unrolled,
    bail,
    has_trait,
    memo,
    refuse,
    replaces,
)

_PLACEHOLDER = getattr(functools, "Placeholder", object())  # From Python 3.14.


class NamedArguments:
    """`NamedArguments` is the type of a `**keywords` parameter, which can only be passed on."""


class Partial(Inline):
    _stands_for = functools.partial
    _distinct = ("func",)
    func: Any
    args: Any
    _keywords: Any

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        for place in Unrolled(len(self.args)):
            if self.args[place] is _PLACEHOLDER:
                refuse("functools.Placeholder does not compile; use a lambda")
        return self.func(*self.args, *arguments, **self._keywords, **keywords)


@replaces(functools.partial)
def make_partial(function: Any, /, *arguments: Any, **keywords: Any) -> Partial:
    return Partial(function, arguments, keywords)


def _each(get: Any, owner: Any, names: Any) -> Any:
    found: Any = ()
    for place in Unrolled(len(names)):
        found = (*found, get(owner, names[place]))
    return found[0] if len(found) == 1 else found


class AttributeGetter(Inline):
    _stands_for = operator.attrgetter
    _names: Any

    def __call__(self, owner: Any, /) -> Any:
        return _each(getattr, owner, self._names)


class ItemGetter(Inline):
    _stands_for = operator.itemgetter
    _names: Any

    def __call__(self, owner: Any, /) -> Any:
        return _each(operator.getitem, owner, self._names)


@replaces(operator.attrgetter)
def make_attrgetter(*names: Any) -> AttributeGetter:
    return AttributeGetter(names)


@replaces(operator.itemgetter)
def make_itemgetter(*names: Any) -> ItemGetter:
    return ItemGetter(names)


@replaces(functools.reduce)
def reduce(function: Any, items: Any, initial: Any = ABSENT, /) -> Any:
    result = None if initial is ABSENT else (initial,)
    for item in items:
        result = (item,) if result is None else (function(result[0], item),)
    if result is None:
        bail()
    return result[0]


def _remembered(table: Any, function: Any, arguments: Any) -> Any:
    if arguments in table:
        return table[arguments]
    result = table[arguments] = function(*arguments)
    return result


def call_with_memo(number: int, function: Any, /, *arguments: Any) -> Any:
    """Calls a module's cached function. The cache lasts only a move, which changes no result for immutable values."""
    if not has_trait(arguments, IMMUTABLE):
        refuse("a cached function takes the view or something that can change; take the cache off")
    result = _remembered(memo(number, dict), function, arguments)
    if not has_trait(result, IMMUTABLE):
        refuse("a cached function returns something that can change; return a tuple, or take the cache off")
    return result


@replaces(functools.cache)
def cached(function: Any, /) -> Any:
    table: dict[Any, Any] = {}
    return lambda *arguments: _remembered(table, function, arguments)


@replaces(functools.lru_cache)
def cached_within_limit(maxsize: Any = 128) -> Any:
    if maxsize is not None:
        refuse("a cache of limited size within a function does not compile; use maxsize=None")
    return cached


replaces(operator.add)(lambda a, b, /: a + b)
replaces(operator.sub)(lambda a, b, /: a - b)
replaces(operator.mul)(lambda a, b, /: a * b)
replaces(operator.truediv)(lambda a, b, /: a / b)
replaces(operator.floordiv)(lambda a, b, /: a // b)
replaces(operator.mod)(lambda a, b, /: a % b)
replaces(operator.and_)(lambda a, b, /: a & b)
replaces(operator.or_)(lambda a, b, /: a | b)
replaces(operator.xor)(lambda a, b, /: a ^ b)
replaces(operator.eq)(lambda a, b, /: a == b)
replaces(operator.ne)(lambda a, b, /: a != b)
replaces(operator.lt)(lambda a, b, /: a < b)
replaces(operator.le)(lambda a, b, /: a <= b)
replaces(operator.gt)(lambda a, b, /: a > b)
replaces(operator.ge)(lambda a, b, /: a >= b)
replaces(operator.getitem)(lambda a, b, /: a[b])
replaces(operator.contains)(lambda a, b, /: b in a)
replaces(operator.neg)(lambda a, /: -a)
replaces(operator.invert)(lambda a, /: ~a)
replaces(operator.not_)(lambda a, /: not a)
