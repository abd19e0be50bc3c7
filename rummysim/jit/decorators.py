"""These decorators and base classes tell the compilers how plain Python maps to machine code.

Marked code stays ordinary Python, and runs as such for interpreted bots. Where that is too slow, a function has a
second form for Python only, and `compiled_form` returns the plain form. Nothing here imports Numba.
"""

import ctypes
import functools
import operator
import typing
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Generic, TypeVar

from rummysim.jit.instructions import high_word, low_word

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R", bound=ctypes.Structure)

# What a compiled function returns when it raises.
FAILED = -1

INLINED: list[Callable[..., Any]] = []
SUBROUTINES: list[Callable[..., Any]] = []
RECORDS: list[type[ctypes.Structure]] = []
WRAPPERS: list[type["Wrapper"]] = []
CONVERTERS: dict[Callable[..., Any], type] = {}
KERNELS: dict[Callable[..., Any], Callable[..., Any]] = {}
LATE_BOUND: list[Callable[..., Any]] = []
# This maps each faster form that Python runs to the plain function or property from which machine code is made.
PLAIN_FORMS: dict[Any, Any] = {}

_NO_END = (1 << 63) - 1


def inline(function: F) -> F:
    """Marks a function that compiled code may call. Each caller gets a copy of the body."""
    INLINED.append(function)
    return function


def subroutine(function: F) -> F:
    """Marks a function that compiled code may call, where size matters more than speed. It may take a `str`."""
    SUBROUTINES.append(function)
    return function


def instead_of(plain: Any) -> Callable[[T], T]:
    """Returns a decorator that marks what Python runs in place of the function or property `plain`. They must agree."""

    def mark(faster: T) -> T:
        PLAIN_FORMS[faster] = compiled_form(plain)
        return faster

    return mark


def python_form(derive: Callable[[Any], Callable[..., Any]]) -> Callable[[F], F]:
    """Returns a decorator that has Python run `derive(body)`, while machine code is still made from the body."""

    def mark(plain: F) -> F:
        return typing.cast(F, instead_of(plain)(functools.wraps(plain)(derive(plain))))

    return mark


def compiled_form(function: Any) -> Any:
    """Returns the form of a function or property from which machine code is made: itself, or its plain form."""
    if isinstance(function, property) and function.fget in PLAIN_FORMS:
        return property(PLAIN_FORMS[function.fget])
    try:
        return PLAIN_FORMS.get(function, function)
    except TypeError:  # What cannot be hashed has no second form.
        return function


def compiled_members(cls: type) -> dict[str, Any]:
    """Returns a wrapper's methods and properties by name, in the forms from which machine code is made."""
    return {name: compiled_form(member) for base in reversed(cls.__mro__) for name, member in vars(base).items()}


def with_plain_ints(plain: Callable[..., T]) -> Callable[..., T]:
    """Returns a form of `plain`, for `python_form`, that turns the last argument (say a NumPy integer) into an int."""
    last = plain.__code__.co_argcount - 1
    name = plain.__code__.co_varnames[last]

    def converting(*arguments: Any, **named: Any) -> T:
        if len(arguments) == last + 1:
            return plain(*arguments[:last], operator.index(arguments[last]), **named)
        if name in named:
            named[name] = operator.index(named[name])
        return plain(*arguments, **named)

    return converting


def kernel_symbol(kernel: Any) -> str:
    return str(kernel.symbol)


def as_kernel(body: F, symbol: str, address_of: Callable[[str], int]) -> F:
    """Returns a kernel: `body` compiled once and called by symbol, from Python too. It maps ints and records to int."""

    @functools.cache
    def compiled() -> Callable[..., int]:
        arguments = [ctypes.c_int64 if t is int else ctypes.POINTER(t) for t in argument_types(body)]
        return ctypes.CFUNCTYPE(ctypes.c_int64, *arguments)(address_of(symbol))

    @functools.wraps(body)
    def call(*arguments: Any) -> int:
        try:
            return compiled()(*arguments)
        except ctypes.ArgumentError:
            for argument, kind in zip(arguments, argument_types(body), strict=False):
                if kind is int:
                    operator.index(argument)  # Raises the TypeError that Python has for a float.
            raise

    vars(call)["symbol"], KERNELS[call] = symbol, body
    return typing.cast(F, call)


def recursive(function: F) -> F:
    """Marks a kernel that only compiled code calls, itself included. It must be exported under its own name."""
    vars(function)["symbol"], KERNELS[function] = function.__name__, function
    return function


def late_bound(function: F) -> F:
    """Marks a function that compiled code calls by name. Each compile binds another function to the name, inlined."""
    vars(function)["symbol"] = f"late_{function.__name__}"
    LATE_BOUND.append(function)
    return function


def argument_types(function: Callable[..., Any]) -> list[Any]:
    """Returns the type of each of a function's arguments: `int`, a record, or the ctypes type in an `Annotated`."""
    hints = typing.get_type_hints(function, include_extras=True)
    return [getattr(hint, "__metadata__", [hint])[0] for name, hint in hints.items() if name != "return"]


def record(cls: type[R], more: Iterable[str] = ()) -> type[R]:
    """Lays out a structure from its annotations: an int, a record, or `Annotated[..., a ctypes type]`.

    Compiled code holds a record by its address. Calling the class there puts a zeroed one on the stack.
    `more` names further fields of int.
    """
    cls._fields_ = [
        (name, ctypes.c_int64 if hint is int else getattr(hint, "__metadata__", [hint])[0])
        for name, hint in typing.get_type_hints(cls, include_extras=True).items()
        if not name.startswith("_")
    ] + [(name, ctypes.c_int64) for name in more]
    RECORDS.append(cls)
    return cls


def pointer_to(array: Any, item: Any) -> Any:
    """Returns a ctypes pointer to a NumPy array's items, to be stored in a record's field."""
    return array.ctypes.data_as(ctypes.POINTER(item))


class Wrapper:
    """A `Wrapper` is a class with one slot. Compiled code holds only that slot's value, and inlines the methods."""

    __slots__ = ()
    _slot: ClassVar[str]
    _holds: ClassVar[type]

    def __init_subclass__(cls, compiled: bool = True) -> None:
        super().__init_subclass__()
        if compiled and hasattr(cls, "_slot"):
            WRAPPERS.append(cls)


class Value(Wrapper):
    """A `Value` wraps an int of one word or two, and equals another object of its class that wraps the same int."""

    __slots__ = ()
    _holds = int
    _tags: ClassVar[int] = 0  # The bits of a high word that equal values need not share.
    _unique: ClassVar[bool] = False  # Whether Python has one object for each value, and `<` orders them all.

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return not (getattr(self, self._slot) ^ getattr(other, self._slot)) & ~(self._tags << 64)

    def __hash__(self) -> int:
        number = getattr(self, self._slot)
        return hash(low_word(number) ^ high_word(number) & ~self._tags)


class Series(Wrapper, Generic[T]):
    """A `Series` is a read-only sequence. Subclasses define `__len__` and `_at`."""

    __slots__ = ()

    def __len__(self) -> int:
        raise NotImplementedError

    def _at(self, index: int) -> T:
        raise NotImplementedError

    @typing.overload
    def __getitem__(self, index: int) -> T: ...
    @typing.overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self._at(place) for place in range(len(self))[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError("index out of range")
        return self._at(operator.index(index) % len(self))

    def __iter__(self) -> Iterator[T]:
        return (self._at(index) for index in range(len(self)))

    def index(self, wanted: T, start: int = 0, stop: int = _NO_END) -> int:
        if wanted not in self[start:stop]:
            raise ValueError("that item is not in the list")
        return list(self).index(wanted, start, stop)

    def count(self, wanted: T) -> int:
        return list(self).count(wanted)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | Series) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __bool__(self) -> bool:
        return len(self) > 0

    def __repr__(self) -> str:
        return repr(list(self))


def is_unique(cls: type) -> bool:
    return issubclass(cls, Value) and cls._unique


def wraps_a_record(cls: type) -> bool:
    return issubclass(cls, Wrapper) and not issubclass(cls, Value)


def wrapped(cls: type[T], raw: Any) -> T:
    """Returns a new wrapper of `raw`, made without calling the constructor of `cls`."""
    made = object.__new__(cls)
    setattr(made, cls._slot, raw)  # type: ignore[attr-defined]
    return made


def converter(cls: type[T], in_python: Callable[[Any], T] | None = None) -> Callable[[Any], T]:
    """Returns a function that wraps a raw value as `cls`, or finds the record `cls` at an address or in an array."""

    def wrap(raw: Any) -> T:
        return wrapped(cls, raw)

    def locate(place: Any) -> T:
        return typing.cast(T, cls.from_address(place) if isinstance(place, int) else cls.from_buffer(place))  # type: ignore[attr-defined]

    convert = in_python or (wrap if issubclass(cls, Wrapper) else locate)
    CONVERTERS[convert] = cls
    return convert
