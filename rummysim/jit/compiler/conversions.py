"""This module converts Python objects that exist before a game to the forms in which the runtime holds them."""

import collections
import ctypes
import enum
import functools
import operator
from dataclasses import dataclass
from types import BuiltinMethodType, MethodType
from typing import Any

import numpy as np

from rummysim.jit import decorators, seeding
from rummysim.jit.compiler import classes
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.inspecting import attributes_of
from rummysim.jit.compiler.runtime import (
    arrays,
    functional,
    hashing,
    mappings,
    numpy_random,
    python_random,
    sequences,
    sets,
    twister,
)
from rummysim.jit.compiler.runtime.two_words import TwoWords
from rummysim.jit.instructions import high_word, is_one_word, low_word

_LONGEST_FIXED, _LONGEST_MIXED = 8, 16
_NUMBERS = {bool, int, float}
GENERATORS: dict[str | None, type] = {
    seeding.PYTHON: python_random.Random,
    seeding.LEGACY: numpy_random.RandomState,
    seeding.MODERN: numpy_random.Generator,
}


@dataclass
class Group:
    """A `Group` is the form of an immutable value that is held in place, and not on the heap."""

    cls: type
    fields: dict[Any, Any]


@dataclass(eq=False)
class Object:
    cls: type
    fields: dict[str, Any]


@dataclass(eq=False)
class Items:
    """`Items` is the form of a buffer, which holds either Python objects or the memory of an array."""

    items: Any
    dtype: Any = None


@dataclass
class Within:
    """A `Within` is the form of an address within the memory of an array."""

    owner: Any
    offset: int
    original: Any = None  # If `owner` is the copy of a read-only array, this owns that array's memory.


@dataclass
class Method:
    """A `Method` holds the runtime's function for a bound method, which a bot can call only on the bound object."""

    function: Any


class _Hashed:
    def __init__(self, item: Any, number: int) -> None:
        self.item, self.number = item, number

    def __hash__(self) -> int:
        return self.number


@functools.lru_cache(maxsize=4096)
def _hash_of_text(text: str) -> int:
    return hashing.hash_of_letters([*map(ord, text)], len(text))


def _quick_hash(key: Any) -> int:
    """Returns the hash that the runtime's `quick_hash_of` gives for a key."""
    if isinstance(key, enum.Enum) and not isinstance(key, int | float | str):
        key = key.name
    if isinstance(key, str):
        return functools.reduce(hashing.with_letter, map(ord, str.__str__(key)), 0)
    return compiled_hash(key)


def compiled_hash(key: Any) -> int:
    """Returns the hash that the runtime's `hash_of` gives for a key."""
    if type(key) in _NUMBERS or (type(key) is tuple and _NUMBERS.issuperset(map(type, key))):
        return hash(key)
    if isinstance(key, str):
        return _hash_of_text(str.__str__(key))
    if isinstance(key, tuple | frozenset):
        return hash((tuple if isinstance(key, tuple) else frozenset)(_Hashed(k, compiled_hash(k)) for k in key))
    if isinstance(key, int | float | np.generic | decorators.Value):
        return hash(key)
    if isinstance(key, enum.Enum):
        return compiled_hash(key.name)
    if classes.is_generated(type(key).__hash__):
        return compiled_hash(tuple(getattr(key, name) for name in classes.compared_fields(type(key))))
    if classes.is_plain(type(key)) and type(key).__hash__ is not vars(object)["__hash__"]:
        raise UnsupportedError(f"a {type(key).__name__} is a key in a table made beforehand; use a tuple")
    return 0


def _words(numbers: Any) -> Items:
    return Items(np.array(numbers, np.int64), int)


def _set_fields(given: Any) -> dict[str, Any]:
    """Returns the fields of a runtime set. CPython's table is copied as it is, since it decides the order of a loop."""
    hashes = [compiled_hash(key) for key in given]
    real = given if hashes == list(map(hash, given)) else set(map(_Hashed, given, hashes))
    fill, used, mask, table = (ctypes.c_ssize_t * 4).from_address(id(real) + object.__basicsize__)
    entries = (ctypes.c_ssize_t * (2 * mask + 2)).from_address(table)[:]
    by_address = {id(key): key if real is given else key.item for key in real}
    states = [sets.ACTIVE if key in by_address else sets.DUMMY if key else sets.UNUSED for key in entries[::2]]
    keys = Items([by_address.get(key, classes.MISSING) for key in entries[::2]])
    fields = {"_keys": keys, "_hashes": _words(entries[1::2]), "_states": _words(states)}
    # `pop` goes on from where it last stopped.
    finger = ctypes.c_ssize_t.from_address(id(real) + object.__basicsize__ + 5 * ctypes.sizeof(ctypes.c_ssize_t)).value
    return fields | {"_fill": fill, "_used": used, "_mask": mask, "_finger": finger, "_changes": 0}


def _dict_fields(given: Any) -> dict[str, Any]:
    hashes = [_quick_hash(key) for key in given]
    capacity = max(mappings.LEAST_CAPACITY, 1 << len(given).bit_length())
    slots, spare = [0] * (2 * capacity), [classes.MISSING] * (capacity - len(given))
    for entry, number in enumerate(hashes):
        slot = mappings.first_slot(number, capacity)
        while slots[slot]:
            slot = slot + 1 & 2 * capacity - 1
        slots[slot] = entry + 1
    fields = {"_keys": Items([*given, *spare]), "_values": Items([*given.values(), *spare])}
    fields |= {"_hashes": _words(hashes + [0] * len(spare)), "_slots": _words(slots)}
    return fields | {"_end": len(given), "_size": len(given), "_capacity": capacity, "_changes": 0}


def _list_fields(given: Any) -> dict[str, Any]:
    return {"_items": Items(list(given)), "_size": len(given), "_capacity": len(given)}


def _array(given: Any) -> Group:
    """Returns the form of a NumPy array. Arrays that share memory in Python share it in compiled code too."""
    owner = given
    while type(owner.base) is np.ndarray:
        owner = owner.base
    simple = (owner.flags.c_contiguous or owner.flags.f_contiguous) and owner.dtype == given.dtype
    if not (simple and given.ndim and given.dtype.isnative and arrays.is_supported(given.dtype.type)):
        raise UnsupportedError(f"an array of {given.dtype} does not compile here; make a copy as float, int or bool")
    original = None
    if not given.flags.writeable:
        original, owner = owner, (given := given.copy(order="K"))
    data = Within(owner, given.ctypes.data - owner.ctypes.data, original)
    strides = tuple(stride // given.itemsize for stride in given.strides)
    return Group(arrays.Array, {"_data": data, "shape": given.shape, "_strides": strides, "_natural": True})


def layout_of(item: Any) -> Any:
    """Returns a key that is equal only for items of one type, so that a table needs one item typed for each key."""
    if type(item) is tuple and len(item) <= _LONGEST_FIXED and _NUMBERS.issuperset(map(type, item)):
        return tuple(map(type, item))
    return type(item) if type(item) in _NUMBERS or type(item) is str else id(item)


def _tuple(given: Any) -> Group:
    if len(given) <= _LONGEST_FIXED or (len(given) <= _LONGEST_MIXED and len(set(map(type, given))) > 2):
        return Group(tuple, dict(enumerate(given)))
    return Group(sequences.Tuple, {"_items": Items(list(given)), "_size": len(given)})


def _getter(given: Any) -> Any:
    maker, names = given.__reduce__()
    cls = functional.AttributeGetter if maker is operator.attrgetter else functional.ItemGetter
    return Group(cls, {"_names": names})


def _partial(given: Any) -> Any:
    keywords = Group(functional.NamedArguments, given.keywords)
    return Group(functional.Partial, {"func": given.func, "args": given.args, "_keywords": keywords})


def _generator(given: Any) -> Object:
    kind, how, detail = seeding.describe(given)
    fields: dict[str, Any] = {"_number": twister.SEEDED if how == "fixed" else detail}
    if kind == seeding.MODERN:
        state, step, spare = detail if how == "fixed" else (0, 0, None)
        words = {"_high": state >> 64, "_low": state, "_step_high": step >> 64, "_step_low": step}
        fields |= {name: ctypes.c_int64(word).value for name, word in words.items()}
        return Object(GENERATORS[kind], fields | {"_spare": -1 if spare is None else spare})
    state, place, spare = detail if how == "fixed" else ([0] * seeding.TWISTER_WORDS, seeding.TWISTER_WORDS, None)
    fields |= {"_words": _words(state), "_place": place, "_has_spare": spare is not None}
    return Object(GENERATORS[kind], fields | {"_spare": 0.0 if spare is None else spare})


def _method_of_generator(given: Any) -> Group | None:
    name, cls = given.__name__, GENERATORS[seeding.kind_of(given.__self__)]
    if name.startswith("_") or not hasattr(cls, name) or getattr(given.__self__, name, None) != given:
        return None
    return Group(MethodType, {"function": Method(getattr(cls, name)), "self": given.__self__})


_CONVERSIONS: dict[type, Any] = {
    tuple: _tuple,
    list: lambda given: Object(sequences.List, _list_fields(given)),
    collections.deque: lambda given: Object(sequences.Deque, _list_fields(given) | {"_limit": given.maxlen}),
    dict: lambda given: Object(mappings.Dict, _dict_fields(given)),
    collections.OrderedDict: lambda given: Object(mappings.OrderedDict, _dict_fields(given)),
    collections.Counter: lambda given: Object(mappings.Counter, _dict_fields(given)),
    collections.defaultdict: lambda given: Object(
        mappings.DefaultDict, _dict_fields(given) | {"_factory": given.default_factory}
    ),
    set: lambda given: Object(sets.Set, _set_fields(given)),
    frozenset: lambda given: Object(sets.FrozenSet, _set_fields(given)),
    range: lambda given: Group(sequences.Range, {"start": given.start, "stop": given.stop, "step": given.step}),
    np.ndarray: _array,
    functools.partial: _partial,
    operator.attrgetter: _getter,
    operator.itemgetter: _getter,
    MethodType: lambda given: Group(MethodType, {"function": given.__func__, "self": given.__self__}),
}


def converted(given: Any) -> Group | Object | None:
    """Returns the form in which the runtime holds an object, or None if the object can only be a constant."""
    cls = type(given)
    if cls is dict and "__builtins__" in given:
        raise UnsupportedError("it uses a module's variables as a dictionary; name them")
    if seeding.kind_of(given):
        return _generator(given)
    if cls in (MethodType, BuiltinMethodType) and seeding.kind_of(given.__self__):
        return _method_of_generator(given)
    if cls in _CONVERSIONS:
        return _CONVERSIONS[cls](given)  # type: ignore[no-any-return]
    if isinstance(given, decorators.Value):
        number = getattr(given, given._slot)
        halves = {"_low": Word(low_word(number)), "_high": Word(high_word(number))}
        return Group(cls, {given._slot: Word(number) if is_one_word(number) else Group(TwoWords, halves)})
    if classes.is_named_tuple(cls):
        return Group(cls, dict(zip(given._fields, given, strict=True)))
    if classes.is_plain(cls):
        return Object(cls, attributes_of(given))
    return None


@dataclass
class Word:
    """A `Word` holds the bits of a `decorators.Value`, such as a card. It is no literal, so all cards have one type."""

    bits: int
