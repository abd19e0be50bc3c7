"""A trait is a property of all the values of a type, and decides whether the runtime can match Python."""

import enum
import sys
from typing import Any

from rummysim.jit import decorators
from rummysim.jit.compiler import classes
from rummysim.jit.compiler.builder import Builder
from rummysim.jit.compiler.runtime import sequences, sets
from rummysim.jit.compiler.runtime.primitives import EXACT_HASH, IMMUTABLE, TOTAL_ORDER, Buffer
from rummysim.jit.compiler.runtime.text import Text
from rummysim.jit.compiler.types import Constant, Kind, Literal, Reference, Scalar, Struct, Type, is_fixed_tuple

_METHODS = {EXACT_HASH: ("__hash__",), TOTAL_ORDER: ("__lt__", "__eq__"), IMMUTABLE: ("__setattr__",)}
_STRINGS_HASH_EXACTLY = (sys.hash_info.algorithm, sys.hash_info.cutoff) == ("siphash13", 0)


def _parts(builder: Builder, kind: Any, trait: str) -> list[Type] | None:
    """Returns the types that must have a trait for `kind` to have it, or None if `kind` itself lacks the trait."""
    if isinstance(kind, Struct):
        if is_fixed_tuple(kind):
            ours = all(
                classes.member_of(kind, n) is getattr(sequences.FixedTuple, n, classes.MISSING)
                for n in ("__lt__", "__eq__", "__hash__")
            )
            return list(kind.types) if ours else None
        return [kind.types[0]] if kind.cls is sequences.Tuple else None
    if not isinstance(kind, Reference):
        return None
    fields = builder.read(kind.site).fields
    if kind.cls is Buffer:
        return list(fields.values())
    if kind.cls is (sequences.List if trait == TOTAL_ORDER else sets.FrozenSet):
        return [type_ for name, type_ in fields.items() if name in ("_items", "_keys")]
    if all(classes.is_generated(getattr(kind.cls, name, None)) for name in _METHODS[trait]):
        names = fields if trait == IMMUTABLE else classes.compared_fields(kind.cls)
        return [fields.get(name, ()) for name in names]
    return None


def _kind_holds(builder: Builder, kind: Kind, trait: str, seen: set[Kind]) -> bool:
    if kind.cls in (str, Text):
        return trait != EXACT_HASH or _STRINGS_HASH_EXACTLY
    if isinstance(kind, Scalar | Literal):
        return True
    if isinstance(kind, Constant):
        hashed_by = next(base for base in kind.cls.__mro__ if "__hash__" in vars(base))
        if trait == EXACT_HASH and isinstance(kind.value, enum.Enum) and hashed_by is enum.Enum:
            return not isinstance(kind.value, int | float | str) and _STRINGS_HASH_EXACTLY
        return trait == IMMUTABLE or (isinstance(kind.value, enum.IntEnum) and hashed_by is int)
    if issubclass(kind.cls, decorators.Value):
        return trait != TOTAL_ORDER or decorators.is_unique(kind.cls)
    if kind in seen:
        return True
    seen.add(kind)
    parts = _parts(builder, kind, trait)
    return parts is not None and all(_kind_holds(builder, inner, trait, seen) for type_ in parts for inner in type_)


def holds(builder: Builder, type_: Type, trait: str) -> bool:
    return all(_kind_holds(builder, kind, trait, set()) for kind in type_)
