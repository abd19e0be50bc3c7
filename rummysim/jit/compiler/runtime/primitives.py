"""The runtime is built from these primitives. The compiler's `intrinsics` writes the machine code for each."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NoReturn, TypeVar, dataclass_transform

F = TypeVar("F", bound=Callable[..., Any])

REPLACEMENTS: dict[int, Any] = {}  # By the id of what they replace.
SPREAD_FORMS: dict[int, Any] = {}
ADDITIONS: dict[type, type] = {}  # By class of wrapper, a class whose methods it gains in compiled code.
_replaced: list[object] = []
ABSENT: Any = object()  # An argument that was not given.
EXACT_HASH, TOTAL_ORDER, IMMUTABLE = "exact hash", "total order", "immutable"


def replaces(*originals: object) -> Callable[[F], F]:
    def register(function: F) -> F:
        _replaced.extend(originals)
        REPLACEMENTS.update(dict.fromkeys(map(id, originals), function))
        return function

    return register


def spreads(original: object) -> Callable[[F], F]:
    """Registers a function to stand for the call `original(*items)`. The function takes `items` as one iterable."""

    def register(function: F) -> F:
        SPREAD_FORMS[id(original)] = function
        return function

    return register


def _mark(name: str) -> Callable[[F], F]:
    def mark(function: F) -> F:
        setattr(function, name, True)
        return function

    return mark


unchecked = _mark("unchecked")  # The function's ints wrap round: they are hashes, or too small to overflow.
rarely_called = _mark("rarely_called")
by_kind = _mark("by_kind")  # The function is compiled for each kind of an argument that is a union.


class Managed:
    """`Managed` is the base of a class on the heap whose fields are always set before they are read."""


@dataclass_transform(eq_default=False)
class Inline:
    """`Inline` is the base of an immutable class that is held in place. The constructor takes the fields in order."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _distinct: ClassVar[tuple[str, ...]] = ()  # Values whose kinds differ in these fields are of different kinds.

    def __init_subclass__(cls) -> None:
        cls._fields += tuple(name for name in inspect.get_annotations(cls) if name not in vars(cls))


class Buffer:
    """A `Buffer` is the address of items of one type. Nothing checks an index."""


class Slice(Inline):
    _stands_for = slice
    start: Any
    stop: Any
    step: Any


class Unrolled(Inline):
    """`Unrolled(count)` is like `range(count)`, but the loop is written out, and each index is a literal."""

    count: int

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.count))


def _primitive() -> Any:
    return object()


bail: Callable[..., NoReturn] = _primitive()  # (status): Python makes this move.
refuse: Callable[..., NoReturn] = _primitive()  # (reason, a value to name at {}): the bot does not compile.
static = _primitive()  # (function, *arguments): calls the function at compile time.
is_known = _primitive()  # (value): whether the value is known at compile time, so that `static` can take it.
is_fixed = _primitive()  # (value): whether it is a tuple of known length.
has_trait = _primitive()  # (value or buffer, trait)
convert = _primitive()  # (number, class)
bits_of = _primitive()  # (float or object): its 64 bits, or its address.
number_in = _primitive()  # (a `Value`): the number that it wraps.
leading_zeros = _primitive()  # (int)
c_math = _primitive()  # (name, *floats): a function of the C library.
numpy_loop = _primitive()  # (ufunc, buffers, sizes, steps): NumPy's own inner loop, so every bit is the same.
scratch = _primitive()  # (bytes): the address of memory that lasts for the move.
new_buffer = _primitive()  # (count, dtype)
buffer_like = _primitive()  # (buffer, count): a new buffer of the same allocation site, and so the same item type.
new_letters = _primitive()  # (count): the buffer of a string.
advanced = _primitive()  # (buffer, count): its address, moved on.
item_classes = _primitive()  # (buffer): the classes that its items can have.
item_values = _primitive()  # (buffer): the constants that its items can be.
special = _primitive()  # (value, name, *arguments): calls a method, or gives NotImplemented.
compared_fields = _primitive()  # (dataclass): a tuple of the fields that comparisons use.
with_fields = _primitive()  # (named tuple, keywords)
keyword_items = _primitive()  # (keywords): a tuple of (name, value).
value_of_member = _primitive()  # (value): the number or string for which a member of an enum stands, or the value.
memo = _primitive()  # (number, make): an object that lasts for the move.
game_seed = _primitive()  # (): the state of the seat's stream at its first call in this game.
has_own = _primitive()  # (value, name): whether the bot has written that method for its class.
rebuilt = _primitive()  # (tuple or a bot's object, function): a copy, with the function's result for each part.
