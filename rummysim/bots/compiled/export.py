"""An export describes a loaded bot as plain data, from which `stand_ins` builds what the compiler reads.

The data is a list of nodes, each a tag and the arguments of the method `_make_<tag>` in `stand_ins`. Within a node,
`[n]` stands for node n. Numbers, strings, None and short tuples of those stand for themselves.
"""

import abc
import builtins
import collections
import dataclasses
import dis
import enum
import functools
import inspect
import itertools
import logging
import marshal
import operator
import struct
import sys
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import BuiltinMethodType, CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from types import SimpleNamespace as Namespace
from typing import Any

import numpy as np

from rummysim import bot
from rummysim.bots.definition import Definition
from rummysim.common.values import Setting
from rummysim.jit import seeding
from rummysim.jit.compiler import classes, conversions, syntax_trees
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import NotCompilableError, UnsupportedError
from rummysim.jit.compiler.inspecting import attributes_of, is_library_file
from rummysim.jit.compiler.runtime import output

Node = tuple[Any, ...]
ATOMS = frozenset({type(None), bool, int, float, str})
DTYPES = tuple("?bBhHiIlLqQfd")
TABLES = {cls.__name__: cls for cls in (dict, collections.Counter, collections.defaultdict, collections.OrderedDict)}
ENUMS = (enum.Enum, enum.ReprEnum, enum.IntEnum, enum.StrEnum, enum.Flag, enum.IntFlag)
BASES = (object, abc.ABC, Namespace, *ENUMS)
MIXINS = (int, float, str)
# A class gets these names from how it is made, or they would make the compiler take it for one of the runtime's.
RESERVED = frozenset({
    "__abstractmethods__", "__bases__", "__class__", "__dataclass_fields__", "__dict__", "__doc__", "__module__",
    "__name__", "__qualname__", "__slotnames__", "__weakref__", "_abc_impl", "_stands_for",
})  # fmt: skip
SINGLETONS = (type(None), NotImplemented, ..., getattr(functools, "Placeholder", ...))
_BUILTINS = dict(vars(builtins))
_NAMES = {id(getattr(bot, name)): name for name in bot.__all__}
_NAMES |= {id(thing): repr(thing) for thing in SINGLETONS}
_NAMES |= {id(one): f"numpy.random.{one.__name__}" for pair in seeding.STAND_INS.items() for one in pair}
_LOGGERS = (logging.Logger, logging.RootLogger)
_CACHE = type(functools.cache(len))
_TYPING: tuple[Any, ...] = (typing.Generic, typing.Protocol)
_OF_NAMED_TUPLES = frozenset(vars(collections.namedtuple("Empty", "")))
_IMPORT = dis.opmap["IMPORT_NAME"]
_LONGEST_INLINE = 8  # The compiler lays a longer tuple out once, so its identity counts.


def library_name(thing: Any) -> str | None:
    """Returns the dotted name under which a library's object is found, or None, as for a wrapper that copies a name."""
    if id(thing) in _NAMES:
        return _NAMES[id(thing)]
    owner = getattr(thing, "__objclass__", thing)
    module = "numpy" if isinstance(thing, np.ufunc) else getattr(owner, "__module__", None)
    name = getattr(thing, "__qualname__", getattr(thing, "__name__", None))
    if not isinstance(module, str) or not isinstance(name, str):
        return None
    found = functools.reduce(lambda outer, part: getattr(outer, part, None), name.split("."), sys.modules.get(module))
    return f"{module}.{name}" if found is thing else None


def is_enum_machinery(name: str) -> bool:
    return name in ("__new__", "__new_member__", "__objclass__") or (
        name[:1] == name[-1:] == "_" and name[:2] != "__" and name not in ("_missing_", "_value_")
    )


def _is_own(thing: Any) -> bool:
    return type(thing) is FunctionType and classes.origin_of(thing) is Origin.BOT


def _is_library(namespace: dict[str, Any]) -> bool:
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if name.partition(".")[0] == "rummysim":
        return not name.startswith("rummysim.bundled")
    return is_library_file(Path(file)) if file else name in sys.builtin_module_names


def _has_usual_bases(cls: type) -> bool:
    known: tuple[type, ...]
    if type(cls) is enum.EnumType:
        known = (*BASES, *MIXINS) if vars(cls)["_member_type_"] in (object, *MIXINS) else ()
    elif type(cls) is type or (type(cls) in (abc.ABCMeta, type(typing.Protocol)) and not _has_virtual_heirs(cls)):
        known = (*BASES, *_TYPING, *[tuple] * ("_fields" in vars(cls)))
    else:
        return False
    return "_stands_for" not in vars(cls) and all(
        base in known or is_exception(base) if classes.is_library_class(base) else _has_usual_bases(base)
        for base in cls.__bases__
    )


def _is_plain(cls: type) -> bool:
    return cls in (object, Namespace) or (classes.is_plain(cls) and _has_usual_bases(cls))


def _has_virtual_heirs(cls: type) -> bool:
    return bool(abc._get_dump(cls)[0])  # type: ignore[attr-defined]


def is_exception(cls: type) -> bool:
    return issubclass(cls, BaseException) and _BUILTINS.get(cls.__name__) is cls


def _place_in_set(key: Any) -> tuple[int, str]:
    """Returns a sort key for a set's member that depends neither on addresses nor on the salt of hashes."""
    parts = [part for part in attributes_of(key).values() if type(part) in ATOMS]
    return conversions.compiled_hash(key), repr((getattr(key, "__qualname__", type(key).__name__), parts))


@dataclasses.dataclass
class _Part:
    """A `_Part` holds a node that stands for no object of the bot's, such as a file's text or a refusal."""

    node: Node


@dataclasses.dataclass
class _Globals:
    """A `_Globals` stands both for a module and for the globals of its functions, which are one dictionary."""

    names: dict[str, Any]
    entries: dict[str, Any] = dataclasses.field(default_factory=dict)


class _Graph:
    def __init__(self, earlier: "_Graph | None" = None) -> None:
        self._things: list[Any] = list(earlier._things) if earlier else []  # Held, so that no id is reused.
        self._numbers: dict[int, int] = dict(earlier._numbers) if earlier else {}
        self._mentioned: set[str] = set(earlier._mentioned) if earlier else set()
        self._texts: dict[str, _Part] = dict(earlier._texts) if earlier else {}
        self._first = len(self._things)
        self._is_plain: Any = functools.cache(_is_plain)
        self._modules: list[_Globals] = []

    def ref(self, thing: Any) -> Any:
        cls = type(thing)
        if cls in ATOMS and thing == thing:
            return thing
        if cls is tuple and len(thing) <= _LONGEST_INLINE and all(type(x) in ATOMS and x == x for x in thing):
            return thing
        if cls is dict and "__builtins__" in thing:  # A copy of globals() would not follow the variables.
            return self.ref(_Part(("refused", "it uses globals(); name each variable")))
        return self._number(vars(thing), _Globals(vars(thing))) if cls is ModuleType else self._number(thing, thing)

    def _number(self, identity: Any, thing: Any) -> list[int]:
        if id(identity) not in self._numbers:
            self._numbers[id(identity)] = len(self._things)
            self._things.append(thing)
        return [self._numbers[id(identity)]]

    def _refs(self, things: Iterable[Any]) -> list[Any]:
        return list(map(self.ref, things))

    def _named(self, things: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.ref(thing) for name, thing in things.items() if type(name) is str}

    def nodes(self) -> list[Node]:
        """Returns the nodes of all that is referred to. A function found late may mention more names of any module."""
        nodes: list[Node] = []
        while self._first + len(nodes) < len(self._things):
            while self._first + len(nodes) < len(self._things):
                try:
                    nodes.append(self._node(self._things[self._first + len(nodes)]))
                except UnsupportedError as error:
                    nodes.append(("refused", error.reason))
            for module in self._modules:
                self._add_mentioned(module.names, module.entries)
        return nodes

    def _add_mentioned(self, namespace: dict[str, Any], entries: dict[str, Any]) -> None:
        library = _is_library(namespace)
        patched = {name: v for name, v in vars(builtins).items() if not library and _BUILTINS.get(name) is not v}
        # A missing global would let the builtin of its name through.
        shadows = {name for name in _BUILTINS if not library and name[0] != "_"}
        known = patched | namespace
        for name in sorted((self._mentioned | shadows) & known.keys() - entries.keys() - {"__name__"}):
            varies = name == "__file__" or (library and type(known[name]) in (list, set, *TABLES.values()))
            entries[name] = self.ref(_Part(self._opaque(known[name])) if varies else known[name])

    def _node(self, thing: Any) -> Node:
        cls = type(thing)
        if cls is _Part:
            return thing.node  # type: ignore[no-any-return]
        if cls is _Globals:
            self._modules.append(thing)
            return "module", str(thing.names.get("__name__")), thing.entries, _is_library(thing.names)
        if seeding.kind_of(thing):
            return "generator", seeding.describe(thing)
        if self._is_plain(cls):
            return "instance", self.ref(cls), self._named(attributes_of(thing))
        return self._data(thing) or self._code(thing) or self._object(thing) or self._opaque(thing)

    def _data(self, thing: Any) -> Node | None:
        cls = type(thing)
        if cls is float:
            return "nan", struct.pack("d", thing)
        if cls in (tuple, list):
            return cls.__name__, self._refs(thing)
        if cls is collections.deque:
            return "deque", self._refs(thing), thing.maxlen
        if cls in TABLES.values():
            factory = self.ref(getattr(thing, "default_factory", None))
            return "table", cls.__name__, self._refs(thing), self._refs(thing.values()), factory
        if cls in (set, frozenset):
            exact = all(conversions.compiled_hash(key) == hash(key) for key in thing)
            table = conversions._set_fields(thing if exact else sorted(thing, key=_place_in_set))
            keys = [key for key in table["_keys"].items if key is not classes.MISSING]
            return "set", cls is frozenset, self._refs(keys), bytes(table["_states"].items.tolist()), table["_finger"]
        if cls is range:
            return "range", thing.start, thing.stop, thing.step
        if cls in (bot.Card, bot.Cards, bot.Move):
            return cls.__name__.lower(), int(getattr(thing, cls._slot))
        if cls is np.ndarray:
            return self._array(thing)
        if isinstance(thing, np.generic) and thing.dtype.char in DTYPES and cls is thing.dtype.type:
            return "scalar", thing.dtype.char, thing.tobytes()
        if isinstance(thing, np.dtype) and thing.char in DTYPES and thing.isnative:
            return "dtype", thing.char
        return None

    def _array(self, array: Any) -> Node:
        conversions.converted(array)  # This raises for an array that does not compile.
        owner = array
        while type(owner.base) is np.ndarray:
            owner = owner.base
        if owner is array:
            order: Any = "C" if array.flags.c_contiguous else "F"
            return "array", array.dtype.char, array.tobytes(order), array.shape, order == "F", array.flags.writeable
        offset = array.ctypes.data - owner.ctypes.data if array.size else 0
        return "view", self.ref(owner), offset, array.shape, array.strides, array.flags.writeable

    def _code(self, thing: Any) -> Node | None:
        cls = type(thing)
        if _is_own(thing):
            return self._function(thing)
        if isinstance(thing, type) and not classes.is_library_class(thing):
            return self._class(thing)
        if cls is CellType:
            return "cell", self._refs([thing.cell_contents] if thing != CellType() else [])
        if cls in (staticmethod, classmethod):
            return cls.__name__, self.ref(thing.__func__)
        if cls is property:
            return "property", self._refs((thing.fget, thing.fset, thing.fdel))
        if cls is _CACHE:
            return "cache", self.ref(thing.__wrapped__), *thing.cache_parameters().values()
        if cls is functools.partial:
            return "partial", self.ref(thing.func), self._refs(thing.args), self._named(thing.keywords)
        if cls in (operator.attrgetter, operator.itemgetter):
            return "getter", cls is operator.attrgetter, self._refs(thing.__reduce__()[1])
        if cls is MethodType and type(thing.__self__) in (bot.Card, bot.Cards, bot.Move):
            return "method", self.ref(thing.__func__), self.ref(thing.__self__)
        if cls in (MethodType, BuiltinMethodType) and seeding.kind_of(thing.__self__) and conversions.converted(thing):
            return "draw", self.ref(thing.__self__), thing.__name__
        if cls is MethodType and (
            _is_own(thing.__func__) or type(thing.__func__) is _CACHE or type(thing.__self__) in _LOGGERS
        ):
            return "method", self.ref(thing.__func__), self.ref(thing.__self__)
        return None

    def _function(self, function: FunctionType) -> Node:
        code, sets, imports = function.__code__, [], {}
        for inner in syntax_trees.code_objects(code):
            self._mentioned.update(inner.co_names, (c for c in inner.co_consts if type(c) is str))
            wanted = frozenset in map(type, inner.co_consts) or _IMPORT in inner.co_code[::2]
            for step, after in itertools.pairwise(dis.get_instructions(inner) if wanted else ()):
                if step.opcode == _IMPORT and type(sys.modules.get(step.argval)) is ModuleType:
                    imports[step.argval] = self.ref(sys.modules[step.argval])
                if type(step.argval) is frozenset and step.positions:
                    sets.append((*step.positions[::2], after.opname == "SET_UPDATE", self.ref(step.argval)))
        try:
            column, text = (
                syntax_trees.definition_of(function, trusted=False).col_offset,
                syntax_trees.text_of(function),
            )
        except UnsupportedError:
            column, text = 0, ""
        stars = bool(code.co_flags & inspect.CO_VARARGS), bool(code.co_flags & inspect.CO_VARKEYWORDS)
        counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount, *stars
        source = self.ref(self._texts.setdefault(text, _Part(("text", text))))
        return (
            "function",
            (function.__name__, function.__qualname__, str(function.__module__), code.co_qualname),
            (Path(code.co_filename).name, code.co_firstlineno, column, source, sets),
            (code.co_varnames[: sum(counts[1:])], counts),
            self._number(function.__globals__, _Globals(function.__globals__)),
            dict(zip(code.co_freevars, self._refs(function.__closure__ or ()), strict=True)),
            self._refs(function.__defaults__ or ()),
            self._named(function.__kwdefaults__ or {}),
            self._named(vars(function)),
            imports,
        )

    def _class(self, cls: Any) -> Node:
        if not _has_usual_bases(cls):
            raise UnsupportedError(
                f"{cls.__name__} has a base class or a special method that does not compile; make it a plain class"
            )
        slots = [name for name, v in vars(cls).items() if type(v) is MemberDescriptorType and v.__objclass__ is cls]
        members = {name: v for name, v in vars(cls).items() if name not in RESERVED and name not in slots}
        if classes.is_generated(written := getattr(members.get("__repr__"), "__wrapped__", None)):
            members["__repr__"] = written  # Without the library's guard against recursion.
        if not members.get("__annotations__"):  # Python adds it when it is first read.
            members.pop("__annotations__", None)
        if not set(_TYPING).isdisjoint(cls.__bases__):
            members.setdefault("__class_getitem__", None)  # The compiler checks only that this name exists.
        if members.get("_is_protocol") is False and not _is_own(getattr(cls.__subclasshook__, "__func__", None)):
            members["__subclasshook__"] = vars(object)["__subclasshook__"]
        if isinstance(cls, enum.EnumType):
            members = {n: v for n, v in members.items() if n not in cls.__members__ and not is_enum_machinery(n)}
            shape: Node = "enum", list(itertools.starmap(self._member, cls.__members__.items()))
        elif tuple in cls.__bases__:
            members = {n: v for n, v in members.items() if _is_own(v) or n not in {*_OF_NAMED_TUPLES, *cls._fields}}
            shape = "named_tuple", cls._fields, self._named(cls._field_defaults)
        else:
            slots += ["__dict__"] * ("__dict__" in vars(cls))
            abstract = sorted(cls.__abstractmethods__) if isinstance(cls, abc.ABCMeta) else None
            shape = "plain", slots if "__slots__" in vars(cls) else None, abstract
        lenders = [base for base in cls.__mro__ if base in (*BASES, *MIXINS)]
        borrowed = {n: base for base in lenders for n, v in members.items() if vars(base).get(n, classes.MISSING) is v}
        fields = list(map(self._field, dataclasses.fields(cls))) if "__dataclass_fields__" in vars(cls) else None
        bases = self._refs(base for base in cls.__bases__ if base not in (*_TYPING, tuple))
        own = self._named({name: member for name, member in members.items() if name not in borrowed})
        names = cls.__name__, cls.__qualname__, str(cls.__module__)
        return "class", names, bases, shape, own, self._named(borrowed), fields

    def _field(self, field: dataclasses.Field[Any]) -> Node:
        given = [[] if v is dataclasses.MISSING else [self.ref(v)] for v in (field.default, field.default_factory)]
        return field.name, bool(field.init), bool(field.compare), bool(field.repr), *given

    def _member(self, name: str, member: Any) -> Node:
        """Returns the node of an enum's member, with a value that suffices to make it and tell it from the others."""
        makers = {int: int.__int__, float: float.__float__, str: str.__str__}
        maker: Any = makers.get(type(member)._member_type_)
        place = member._value_ if isinstance(member, enum.Flag) else list(type(member).__members__).index(member._name_)
        attributes = {key: value for key, value in vars(member).items() if not is_enum_machinery(key)}
        return name, maker(member) if maker else place, self._named(attributes)

    def _object(self, thing: Any) -> Node | None:
        cls = type(thing)
        if cls in _LOGGERS:
            return "logger", thing.name
        if output.is_console(thing):
            return ("console",)
        if classes.is_library_class(cls) or not _has_usual_bases(cls):
            return None
        if isinstance(thing, enum.Enum):
            return ("member", self.ref(cls), thing._name_) if thing._name_ in cls.__members__ else None
        return ("record", self.ref(cls), self._refs(tuple.__iter__(thing))) if classes.is_named_tuple(cls) else None

    def _opaque(self, thing: Any) -> Node:
        """Returns the node of any other object: its name, which the compiler may know, and words for a refusal."""
        cls = type(thing)
        thing = thing if classes.is_library_class(cls) else None  # Reading an attribute might run the bot's code.
        title = getattr(thing, "__qualname__", getattr(thing, "__name__", None))
        module = getattr(thing, "__module__", None) or type(getattr(thing, "__self__", None)).__module__
        traits = [name for name in ("__call__", "__get__") if any(name in vars(base) for base in cls.__mro__)]
        plain = getattr(thing, "py_func", None)
        return (
            "library",
            library_name(thing),
            (cls.__name__, str(cls.__module__), *traits),
            (title if type(title) is str else None, "numpy" if cls is np.ufunc else str(module)),
            issubclass(cls, type),
            self.ref(plain) if _is_own(plain) else None,
        )


def _code_of(definition: Definition) -> tuple[dict[str, Any], _Graph]:
    graph = _Graph()
    decisions = {name: (graph.ref(d.function), d.arguments) for name, d in definition.decisions.items()}
    # A strategy that was given as an object may hold functions that nothing else leads to.
    for root in (definition.memory_class, *attributes_of(getattr(definition, "_instance", None)).values()):
        graph.ref(root)
    return {"decisions": decisions, "nodes": graph.nodes()}, graph


def _memory_of(me: Any, code: _Graph) -> dict[str, Any]:
    graph = _Graph(code)
    return {"me": graph.ref(me), "nodes": graph.nodes()}


def _exactly(data: Any) -> bytes:
    """Returns bytes that, unlike `==`, tell 0 from 0.0 and False. Later marshal versions would tell identities too."""
    return marshal.dumps(data, 2)


def _refusal(definition: Definition, words: str) -> NotCompilableError:
    functions: list[Any] = [definition.memory_class.__init__, *(d.function for d in definition.decisions.values())]
    files = (Path(f.__code__.co_filename).name for f in functions if _is_own(f) and not classes.is_generated(f))
    return NotCompilableError(f"{next(files, 'the bot')}, in {words}")


def export(definition: Definition, values: Mapping[str, Setting]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the bot's code with all that it reaches, and `me` at the start of a game. Raises NotCompilableError."""
    seeding.start_game(0)
    before = _exactly(_code_of(definition)[0])
    me = definition.new_memory(values)
    code, graph = _code_of(definition)
    if _exactly(code) != before or not seeding.is_untouched():
        cure = "keep values in self, and choose at random in the first move"
        raise _refusal(definition, f"__init__: it changes a global or draws random numbers; {cure}")
    memory = _memory_of(me, graph)
    # Machine code starts every game from this one `me`, so a second must be like it.
    seeding.start_game(1)
    if _exactly(memory) != _exactly(_memory_of(definition.new_memory(values), graph)):
        cure = "set what varies in the first move"
        raise _refusal(definition, f"Me or a global: Me starts otherwise in each game; {cure}")
    return code, memory
