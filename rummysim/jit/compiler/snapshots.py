"""Snapshots give types to a bot's globals and to `me`, and images lay them out as the bytes that code starts from."""

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from rummysim.jit.compiler import layout
from rummysim.jit.compiler.builder import Builder, word_of
from rummysim.jit.compiler.classes import MISSING
from rummysim.jit.compiler.conversions import Group, Items, Method, Object, Within, Word, converted, layout_of
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.numpy_loops import LoopPart
from rummysim.jit.compiler.runtime import arrays
from rummysim.jit.compiler.runtime.primitives import Buffer
from rummysim.jit.compiler.types import (
    Constant,
    Kind,
    Literal,
    Reference,
    Scalar,
    Site,
    Struct,
    Type,
    TypeTable,
    Value,
    width,
)

_PLAIN = (bool, int, float, str)
MOST_EXTERNALS = 64


@dataclass(frozen=True)
class Address:
    image: "Image"
    offset: int


def _variant(cls: type, kinds: dict[Any, Kind]) -> Any:
    names = kinds if cls is MethodType else getattr(cls, "_distinct", ())
    return tuple(kinds[name].family for name in names) or None


class Snapshot:
    """A `Snapshot` gives kinds and sites to existing objects. Each is converted once, so aliases stay aliases."""

    def __init__(self, table: TypeTable, flag: str) -> None:
        self.table, self._flag = table, flag
        self._forms: dict[int, tuple[Any, Any]] = {}  # By id. The object is held so that its id is not reused.
        self._memories: dict[int, tuple[Any, Items]] = {}
        self._sites: dict[Object | Items, Site] = {}

    def form(self, thing: Any) -> Any:
        if type(thing) in _PLAIN or isinstance(thing, Group | Items | Method | Object | Within | Word | np.generic):
            return thing
        if id(thing) not in self._forms:
            self._forms[id(thing)] = thing, converted(thing) or Constant(thing)
        return self._forms[id(thing)][1]

    def memory_of(self, array: Any) -> Items:
        if id(array) not in self._memories:
            self._memories[id(array)] = array, Items(array.ravel(order="K"), np.dtype(array.dtype.name).type)
        return self._memories[id(array)][1]

    def kind_of(self, thing: Any, key: Hashable) -> Kind:
        """Returns the kind of an object. Objects under one key share a site."""
        form = self.form(thing)
        if type(form) in _PLAIN:
            return Literal(form)
        if isinstance(form, Word):
            return Scalar(int)
        if isinstance(form, np.generic):
            return Scalar(np.dtype(form.dtype.name).type) if arrays.is_supported(type(form)) else Constant(form)
        if isinstance(form, Group):
            kinds = {name: self.kind_of(part, (key, name)) for name, part in form.fields.items()}
            return Struct(form.cls, tuple(kinds), tuple((kind,) for kind in kinds.values()), _variant(form.cls, kinds))
        if isinstance(form, Constant):
            return form
        if isinstance(form, Method):
            return Constant(form.function)
        site = self._site_of(self.memory_of(form.owner) if isinstance(form, Within) else form, key)
        self._note_read_only(form, site)
        return Reference(site)

    def _note_read_only(self, form: Any, site: Site) -> None:
        if isinstance(form, Within) and form.original is not None and self._flag == "global":
            self.table.flag(site, "read-only")
            self.table.flag(self._site_of(self.memory_of(form.original), ("original", site.number)), "read-only")

    def _site_of(self, form: Object | Items, key: Hashable) -> Site:
        if form in self._sites:
            return self._sites[form]
        try:
            return self._new_site(form, key)
        except UnsupportedError:
            self._sites.pop(form, None)  # The next pass must meet the obstacle too.
            raise

    def _new_site(self, form: Object | Items, key: Hashable) -> Site:
        table = self.table
        site = table.site(key, Buffer, form.dtype) if isinstance(form, Items) else table.site(key, form.cls)
        self._sites[form], number = site, table.site_number(key)
        fresh = self._flag not in site.flags
        table.flag(site, self._flag)
        if isinstance(form, Object):
            if not fresh and site.fields.keys() != form.fields.keys():
                table.flag(site, "partial")
            for name, part in form.fields.items():
                table.grow(site, name, (self.kind_of(part, (number, name)),))
        elif not form.dtype:
            for part in {layout_of(part): part for part in form.items if part is not MISSING}.values():
                table.grow(site, "item", (self.kind_of(part, (number, "item")),))
        return site

    def site_of(self, form: Object | Items) -> Site:
        return self._sites[form].find()


class Image:
    """An `Image` is the bytes of a snapshot, with a list of the words that hold offsets and must become addresses."""

    def __init__(self, snapshot: Snapshot, reserved: int) -> None:
        self._snapshot = snapshot
        self.data = bytearray(reserved)
        self.relocations: list[int] = []
        self.foreign: list[tuple[int, int]] = []  # Words that point among the constants, and where.
        self._placed: dict[Any, int] = {}

    def _reserve(self, size: int, alignment: int = 8) -> int:
        self.data += bytes(-len(self.data) % alignment)
        start = len(self.data)
        self.data += bytes(size + 8 + -size % 8)
        return start

    def write(self, start: int, words: list[Any]) -> None:
        for place, word in enumerate(words):
            if isinstance(word, Address):
                if word.image.data is self.data:
                    self.relocations.append(start // 8 + place)
                else:
                    self.foreign.append((start // 8 + place, word.offset))
                words[place] = word.offset
        self.data[start : start + 8 * len(words)] = np.array(words, np.int64).tobytes()

    def place(self, form: Object | Items) -> Address:
        if form in self._placed:
            return Address(self, self._placed[form])
        site = self._snapshot.site_of(form)
        if isinstance(form, Object):
            start = self._placed[form] = self._reserve(8 * layout.offset_of(site))
            bits = sum(1 << place for place, name in enumerate(site.fields) if name in form.fields)
            self.data[start : start + 8 * layout.flag_words(site)] = (bits * bool(layout.flag_words(site))).to_bytes(
                8 * layout.flag_words(site), "little"
            )
            for name, part in form.fields.items():
                self.write(start + 8 * layout.offset_of(site, name), self._words(part, site.fields[name]))
        elif form.dtype:
            start = self._placed[form] = self._reserve(form.items.nbytes, 64)
            self.data[start : start + form.items.nbytes] = form.items.tobytes()
        else:
            type_ = site.fields.get("item", ())
            start = self._placed[form] = self._reserve(8 * width(type_) * len(form.items))
            blank, words_of = [0] * width(type_), self._converter(type_)
            self.write(start, [word for part in form.items for word in (blank if part is MISSING else words_of(part))])
        return Address(self, start)

    def _converter(self, type_: Type) -> Callable[[Any], Iterable[Any]]:
        """Returns a function from an item to its words. Tuples of numbers, a large table's usual keys, go faster."""
        kind = type_[0] if len(type_) == 1 else None
        flat = isinstance(kind, Struct) and all(len(part) == 1 and isinstance(part[0], Scalar) for part in kind.types)
        if flat and kind and kind.cls is tuple:
            return functools.partial(map, word_of)
        return functools.partial(self._words, type_=type_)

    def _words(self, thing: Any, type_: Type) -> list[Any]:
        kind = type_[0]
        if len(type_) > 1:
            family = self._snapshot.kind_of(thing, None).family
            kind = next(kind for kind in type_ if kind.family == family)
            words = [self._snapshot.table.tag(kind), *self._words(thing, (kind,))]
            return words + [0] * (width(type_) - len(words))
        if not kind.width:
            return []
        form = self._snapshot.form(thing)
        if isinstance(kind, Scalar):
            return [form.bits if isinstance(form, Word) else word_of(form)]
        if isinstance(form, str):
            if form not in self._placed:
                self._placed[form] = self._reserve(8 * len(form))
                self.write(self._placed[form], list(map(ord, form)))
            return [Address(self, self._placed[form]), len(form)]
        if isinstance(kind, Struct):
            return [
                w
                for part, inner in zip(form.fields.values(), kind.types, strict=True)
                for w in self._words(part, inner)
            ]
        if isinstance(form, Within):
            whole = self._address(self._snapshot.memory_of(form.owner))
            return [Address(whole.image, whole.offset + form.offset)]
        return [self._address(form)]

    def _address(self, form: Object | Items) -> Address:
        return self.place(form)


class Constants(Snapshot):
    """`Constants` are the globals that compiled code uses. Each seat has its own copy of those that change."""

    def __init__(self, table: TypeTable) -> None:
        super().__init__(table, "global")
        self.roots: dict[tuple[Object | Items, int], int] = {}
        self.externals: dict[LoopPart, None] = {}  # Their addresses are filled in on loading.

    def root(self, form: Object | Items, offset: int = 0) -> Reference:
        site = self._site_of(form, ("root", self.roots.get((form, offset), len(self.roots))))
        self.roots.setdefault((form, offset), len(self.roots))
        return Reference(site)

    def value_of(self, builder: Builder, thing: Any) -> Value:
        """Returns an existing object as a value."""
        form = self.form(thing)
        if isinstance(form, Group):
            parts = [self.value_of(builder, part) for part in form.fields.values()]
            variant = _variant(form.cls, {name: part.kind for name, part in zip(form.fields, parts, strict=True)})
            kind: Any = Struct(form.cls, tuple(form.fields), tuple(part.type for part in parts), variant)
            return Value((kind,), tuple(word for part in parts for word in part.words))
        if isinstance(form, Object | Items | Within):
            root = (self.memory_of(form.owner), form.offset) if isinstance(form, Within) else (form, 0)
            kind = self.root(*root)
            self._note_read_only(form, kind.site)
            return Value((kind,), (self._root_address(builder, kind.site, self.roots[root]),))
        plain = self.kind_of(thing, None)
        return Value((plain,), (str(form.bits if isinstance(form, Word) else word_of(form)),) if plain.width else ())

    @staticmethod
    def _root_address(builder: Builder, site: Site, number: int) -> str:
        if "changing" not in builder.read(site).flags:
            return builder.emit(f"load i64, ptr @root.{number}")
        builder.block.uses_state = True
        return builder.load(builder.address(layout.read_header(builder, layout.ROOTS), 8 * number), "roots")

    def changes(self, form: Object | Items) -> bool:
        return "changing" in self.site_of(form).flags

    def spread_changes(self) -> None:
        """Flags what a changing global holds as lasting, and each global that holds a changing one as changing too."""
        table = self.table
        if not (changing := table.flagged("changing")):
            return
        for site in table.reachable([(Reference(site),) for site in changing]):
            table.flag(site, "lasting")
        for site in table.flagged("global"):
            table.flag(site, "free to change")
            if any("changing" in inner.flags for inner in table.reachable(site.fields.values())):
                table.flag(site, "changing")

    def external(self, part: LoopPart) -> int:
        """Returns the offset of the word among the constants that will hold the address of `part`."""
        self.externals[part] = None
        if len(self.externals) > MOST_EXTERNALS:
            raise UnsupportedError("it uses too many different NumPy functions; use fewer")
        return 8 * list(self.externals).index(part)

    def image(self) -> tuple[Image, list[int]]:
        """Returns the image of the globals that all seats share, and the offset of each root."""
        image = Image(self, 8 * MOST_EXTERNALS)
        return image, [0 if self.changes(form) else image.place(form).offset + offset for form, offset in self.roots]


def _objects_in(snapshot: Snapshot, thing: Any, seen: set[int]) -> Iterator[Any]:
    waiting = [thing]
    while waiting:
        form = snapshot.form(thing := waiting.pop())
        if isinstance(form, Within):
            yield form.owner
        elif isinstance(form, Group | Object | Items | Constant) and id(form) not in seen:
            seen.add(id(form))
            yield thing
            if isinstance(form, Items):
                waiting += () if form.dtype else [part for part in form.items if type(part) not in _PLAIN]
            elif not isinstance(form, Constant):
                waiting += form.fields.values()


class Memory(Snapshot):
    """A `Memory` is the snapshot of `me` at the start of a game. What `me` shares with a second `me` stays a global."""

    def __init__(self, constants: Constants, functions: dict[Hashable, Any], me: Any, second: Any) -> None:
        super().__init__(constants.table, "in me")
        self._constants, self._functions, self.me = constants, functions, me
        self._shared = {id(thing): thing for thing in _objects_in(Snapshot(self.table, ""), second, set())}
        self.global_forms: set[Object | Items] = set()
        self.kind = self.kind_of(me, "me")

    def form(self, thing: Any) -> Any:
        if id(thing) in self._shared:
            form = self._constants.form(thing)
            self.global_forms |= {form} if isinstance(form, Object) else set()
            return form
        if isinstance(thing, FunctionType):
            if thing.__closure__ or thing.__defaults__ or thing.__kwdefaults__:
                raise UnsupportedError("Me holds an inner function that uses outer variables; make it a method")
            thing = self._functions.setdefault((thing.__code__, id(thing.__globals__)), thing)
        return super().form(thing)

    def memory_of(self, array: Any) -> Items:
        if id(array) not in self._shared:
            return super().memory_of(array)
        self.global_forms.add(form := self._constants.memory_of(array))
        return form

    def _site_of(self, form: Object | Items, key: Hashable) -> Site:
        return self._constants.root(form).site if form in self.global_forms else super()._site_of(form, key)


class SeatImage(Image):
    """A `SeatImage` is a seat's memory at the start of a game: the header, `me`, and the globals that change."""

    def __init__(self, constants: Constants, shared: Image, memory: Memory | None) -> None:
        super().__init__(constants, 8 * layout.HEADER_WORDS)
        self._constants, self._shared = constants, shared
        self.me = MemoryImage(memory, self) if memory else None
        if any(constants.changes(form) for form, _ in constants.roots):
            table = self._reserve(8 * len(constants.roots))
            self.write(8 * layout.ROOTS, [Address(self, table)])
            for (form, offset), number in constants.roots.items():
                if constants.changes(form):
                    self.write(table + 8 * number, [Address(self, self.place(form).offset + offset)])

    def _address(self, form: Object | Items) -> Address:
        return self.place(form) if self._constants.changes(form) else self._shared.place(form)


class MemoryImage(Image):
    """A `MemoryImage` is the part of a seat's image that holds `me`."""

    def __init__(self, memory: Memory, seat: SeatImage) -> None:
        super().__init__(memory, 0)
        self.data, self.relocations, self.foreign = seat.data, seat.relocations, seat.foreign
        self._memory, self._seat = memory, seat
        self.place(memory.form(memory.me))

    def offset_of(self, name: str) -> int:
        """Returns the offset in bytes of the number `me.<name>`, or of its items if it is an array."""
        me = self._memory.form(self._memory.me)
        if isinstance(me.fields[name], np.ndarray):
            return self.place(self._memory.memory_of(me.fields[name])).offset
        return self.place(me).offset + 8 * layout.offset_of(self._memory.site_of(me), name)

    def _address(self, form: Object | Items) -> Address:
        return self._seat._address(form) if form in self._memory.global_forms else self.place(form)
