"""These are the types that inference works with.

A type is a union of kinds, at most one of each family. A value is a row of 64-bit words: a union has a tag, then
room for its widest kind. Objects that can change live on the heap, and are typed by the site that makes them.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.runtime.primitives import Buffer
from rummysim.jit.compiler.runtime.text import Text

_DEEPEST_NESTING, _WIDEST = 24, 300


class Kind:
    cls: Any
    family: Hashable
    width = 1
    depth = 0
    _key: Hashable

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kind) and type(other) is type(self) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


Type = tuple[Kind, ...]


class Scalar(Kind):
    """A `Scalar` is the kind of a bool, an int, a float, or one of NumPy's numbers. Floats are held as their bits."""

    def __init__(self, cls: type) -> None:
        self.cls = self.family = self._key = cls


class Literal(Kind):
    """A `Literal` is the kind of one number or string that is known while compiling."""

    width = 0

    def __init__(self, value: Any) -> None:
        self.value, self.cls = value, type(value)
        self.family = (Text, None, Text._fields) if self.cls is str else self.cls
        self._key = self.cls, value.hex() if self.cls is float else value


class Constant(Kind):
    """A `Constant` is the kind of one particular object: None, a function, a class, a module or a member of an enum."""

    width = 0

    def __init__(self, value: Any) -> None:
        self.value, self.cls = value, type(value)
        self.family = self._key = id(value)


class Struct(Kind):
    """A `Struct` is the kind of an immutable tuple, card or closure, held in place. `variant` separates kinds."""

    def __init__(self, cls: type, names: tuple[Any, ...], types: tuple[Type, ...], variant: Any = None) -> None:
        self.cls, self.names, self.types, self.variant = cls, names, types, variant
        self.family = cls, variant, names
        self._key = self.family, types
        self._hash = hash(self._key)
        self.width = sum(map(width, types))
        self.depth = 1 + max((kind.depth for type_ in types for kind in type_), default=0)
        if self.depth > _DEEPEST_NESTING or self.width > _WIDEST:
            raise UnsupportedError("tuples or generators nest too deep here; use a list")

    def __hash__(self) -> int:
        return self._hash

    def with_types(self, types: Iterable[Type]) -> "Struct":
        return Struct(self.cls, self.names, tuple(types), self.variant)


class Pointer(Kind):
    """A `Pointer` is the kind of the address of an engine record, or of the first item of an array in a record."""

    def __init__(self, ctype: Any, indexed: bool = False) -> None:
        self.cls, self.indexed = ctype, indexed
        self.family = self._key = ctype, indexed


class Site:
    """A `Site` stands for the objects made at one place. Sites that meet in a variable merge, and share a layout."""

    def __init__(self, number: int, cls: Any, dtype: Any = None) -> None:
        self.number, self.cls, self.dtype = number, cls, dtype
        self.fields: dict[str, Type] = {"item": (Scalar(dtype),)} if dtype else {}
        # "made" by compiled code, "global" among the constants, "lasting" in `me`, "partial" with unset fields.
        # A global may be "changing", so that each seat has its own, "free to change" or "read-only".
        self.flags: set[str] = set()
        self.version = 0
        self.merged_into: Site | None = None

    def find(self) -> "Site":
        site = self
        while site.merged_into:
            site = site.merged_into
        return site


class Reference(Kind):
    def __init__(self, site: Site) -> None:
        self.site, self.cls = site, site.cls
        self.family = site.cls, site.dtype

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self.site.find() is other.site.find()

    def __hash__(self) -> int:
        return hash(self.family)


@dataclass(frozen=True, slots=True)
class Value:
    type: Type
    words: tuple[str, ...] = ()

    @property
    def kind(self) -> Any:
        """Returns the value's only kind, or None for a union."""
        return self.type[0] if len(self.type) == 1 else None

    @property
    def known(self) -> bool:
        return isinstance(self.kind, Literal | Constant)


def width(type_: Type) -> int:
    if len(type_) == 1:
        return type_[0].width
    return max((kind.width for kind in type_), default=0) + (len(type_) > 1)


def literal(value: Any) -> Value:
    return Value((Literal(value),))


def constant(value: Any) -> Value:
    return Value((Constant(value),))


def scalar(cls: type, word: str) -> Value:
    return Value((Scalar(cls),), (word,))


def struct(cls: type, fields: dict[Any, Value], variant: Any = None) -> Value:
    kind = Struct(cls, tuple(fields), tuple(value.type for value in fields.values()), variant)
    return Value((kind,), tuple(word for value in fields.values() for word in value.words))


def fixed_tuple(items: Iterable[Value]) -> Value:
    return struct(tuple, dict(enumerate(items)))


def fields_of(value: Value) -> dict[Any, Value]:
    found, start = {}, 0
    for name, type_ in zip(value.kind.names, value.kind.types, strict=True):
        found[name] = Value(type_, value.words[start : start + width(type_)])
        start += width(type_)
    return found


def items_of(value: Value) -> list[Value]:
    return list(fields_of(value).values())


def is_fixed_tuple(kind: Kind | None) -> bool:
    return isinstance(kind, Struct) and issubclass(kind.cls, tuple)


def pointers_in(type_: Type) -> Iterator[Reference | Pointer]:
    for kind in type_:
        if isinstance(kind, Struct):
            for inner in kind.types:
                yield from pointers_in(inner)
        elif isinstance(kind, Reference | Pointer):
            yield kind


def outline(type_: Type) -> Hashable:
    """Returns a type without the identity of its sites. Types with one outline have one layout."""
    return tuple(
        (kind.family, *map(outline, kind.types))
        if isinstance(kind, Struct)
        else kind.family
        if isinstance(kind, Reference)
        else kind
        for kind in type_
    )


NONE = constant(None)
NOT_IMPLEMENTED = constant(NotImplemented)
UNBOUND = constant(object())
UNKNOWN = constant(object())  # This stands for the result of an obstacle, so that the search for others can go on.


class TypeTable:
    """A `TypeTable` holds the sites and tags of one bot. Types only ever grow, so inference comes to an end."""

    def __init__(self) -> None:
        self.clock = 0  # Counts the changes to sites.
        self._tags: dict[Hashable, int] = {}
        self._sites: dict[Hashable, Site] = {}
        self._keys: dict[Hashable, int] = {}
        self.text = Struct(Text, Text._fields, ((Reference(self.site("text", Buffer, int)),), (Scalar(int),)))

    def site(self, key: Hashable, cls: Any = None, dtype: Any = None) -> Site:
        key = key, cls, dtype
        if key not in self._sites:
            self._sites[key] = Site(len(self._sites), cls, dtype)
        return self._sites[key].find()

    def site_number(self, key: Hashable) -> int:
        """Returns a number for a key, which merging sites does not change."""
        return self._keys.setdefault(key, len(self._keys))

    def tag(self, kind: Kind) -> int:
        return self._tags.setdefault(kind.family, len(self._tags))

    def touch(self, site: Site) -> None:
        site.version += 1
        self.clock += 1

    def flag(self, site: Site, name: str) -> None:
        site = site.find()
        if name not in site.flags:
            site.flags.add(name)
            self.touch(site)

    def general(self, kind: Kind) -> Kind:
        if isinstance(kind, Literal):
            return self.text if kind.cls is str else Scalar(kind.cls)
        return kind

    def widen(self, type_: Type) -> Type:
        """Returns a type without its literals. Arrays, ranges and closures keep theirs, which makes them fast."""
        return tuple(
            kind.with_types(map(self.widen, kind.types))
            if isinstance(kind, Struct) and is_fixed_tuple(kind)
            else self.general(kind)
            for kind in type_
        )

    def join(self, first: Type, second: Type) -> Type:
        if first == second or not second:
            return first
        if not first:
            return second
        if UNKNOWN.type in (first, second):
            return UNKNOWN.type
        members = {kind.family: kind for kind in first}
        for kind in second:
            members[kind.family] = self._join_kinds(members.get(kind.family, kind), kind)
        kinds = list(members.values())
        return tuple(kinds if len(kinds) == 1 else sorted(map(self.general, kinds), key=self.tag))

    def _join_kinds(self, first: Kind, second: Kind) -> Kind:
        if first == second:
            return first
        first, second = self.general(first), self.general(second)
        if isinstance(first, Struct) and isinstance(second, Struct):
            return first.with_types(map(self.join, first.types, second.types))
        if isinstance(first, Reference) and isinstance(second, Reference):
            self.merge(first.site, second.site)
        return first

    def merge(self, first: Site, second: Site) -> None:
        kept, gone = sorted((first.find(), second.find()), key=lambda site: site.number)
        if kept is gone:
            return
        gone.merged_into = kept
        self.touch(gone)
        if kept.fields.keys() != gone.fields.keys():
            self.flag(kept, "partial")
        for name in sorted(gone.flags):
            self.flag(kept, name)
        for name, type_ in gone.fields.items():
            self.grow(kept, name, type_)

    def grow(self, site: Site, name: str, type_: Type) -> None:
        """Widens the type of a site's field so that the field can hold values of `type_`."""
        type_ = self.widen(type_)
        while True:
            # Joining may merge this very site, so it is looked up again.
            before = site.find().fields.get(name, ())
            after = self.join(before, type_)
            current = site.find()
            if current.fields.get(name, ()) == before:
                break
        if after != before:
            current.fields[name] = after
            self.touch(current)

    def flagged(self, name: str) -> list[Site]:
        return [site for site in self._sites.values() if name in site.flags and not site.merged_into]

    def reachable(self, types: Iterable[Type]) -> list[Site]:
        found: dict[Site, None] = {}
        waiting = list(types)
        while waiting:
            for kind in pointers_in(waiting.pop()):
                if isinstance(kind, Reference) and (site := kind.site.find()) not in found:
                    found[site] = None
                    waiting += site.fields.values()
        return list(found)
