"""Stand-ins are objects, built from what `export` wrote, that the compiler reads as it would the bot's own.

The data is untrusted, so no stand-in can be called to any effect: functions have no body, and what would bind a
library's function to arguments, or hash a key, is only a description for `conversions` to read.
"""

import abc
import ast
import builtins
import collections
import copy
import dataclasses
import enum
import functools
import logging
import math
import numbers
import operator
import random
import struct
import sys
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_VARARGS, CO_VARKEYWORDS
from pathlib import Path
from types import CellType, CodeType, FunctionType, GeneratorType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rummysim import bot
from rummysim.bots.compiled import interface  # noqa: F401 (It fills the registers that `_allowed` reads.)
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.multisets import cards_listed, multiset_of
from rummysim.engine.tagged_masks import more_of, tags_of
from rummysim.jit import seeding
from rummysim.jit.instructions import high_word, low_word

# isort: split
from rummysim.bot_api.endings import HOOKS
from rummysim.bots.compiled import export
from rummysim.engine import moves
from rummysim.engine.cards import as_card, as_cards
from rummysim.engine.game_type import GameType
from rummysim.engine.masks import DECK
from rummysim.jit.compiler import boundary, classes, conversions, intrinsics, syntax_trees
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import NotCompilableError, UnsupportedError
from rummysim.jit.compiler.runtime import primitives, sets

_UNMADE: Any = object()
_MOST_ITEMS_IN_A_VIEW = 1 << 28


@functools.cache
def _allowed() -> dict[str | None, Any]:
    """Returns, by name, all the objects of libraries and of the bot API that exported data may refer to."""
    api = [getattr(bot, name) for name in bot.__all__]
    modules = builtins, copy, dataclasses, logging, operator, random
    scanned = [v for module in modules for v in vars(module).values() if callable(v)]
    known = [*primitives._replaced, *filter(intrinsics.emitter_of, scanned), *export.BASES, np.ndarray, np.dtype]
    for module in (builtins, collections.abc, numbers, np):
        public = [v for name, v in vars(module).items() if isinstance(v, type) and name[0] != "_"]
        known += [cls for cls in public if module is not np or issubclass(cls, np.generic)]
    known = [thing for thing in known if not str(export.library_name(thing)).startswith("rummysim")]
    for cls in (*(c for c in api if isinstance(c, type)), str, int, float, tuple, list, dict, set, frozenset):
        known += [getattr(cls, name) for name in dir(cls) if name[0] != "_"]
    named = {export.library_name(thing): thing for thing in (*known, *api, *export.SINGLETONS)}
    return {name: thing for name, thing in named.items() if name}


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _typed(value: Any, *wanted: type) -> Any:
    _require(type(value) in wanted)
    return value


def _all(values: Any, *wanted: type) -> tuple[Any, ...]:
    _require(set(wanted).issuperset(map(type, _typed(values, tuple, list, dict))))
    return tuple(values)


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise NotCompilableError("its objects cannot be rebuilt for the compiler; use plainer ones") from error


class _CalledError(UnsupportedError):
    def __init__(self) -> None:
        super().__init__("the compiler would have to run a special method of the bot's; call a plain function")


def _inert(*arguments: Any, **keywords: Any) -> NoReturn:
    raise _CalledError


@functools.lru_cache(maxsize=64)
def _empty_body(cells: int) -> CodeType:
    """Returns code with `cells` free variables that only raises its constant `...`. The data chooses only the count."""
    names = "".join(f"cell{number}, " for number in range(cells))
    module = compile(f"def outer({names}):\n def inner():\n  raise ...\n  [{names}]", "", "exec", dont_inherit=True)
    return list(syntax_trees.code_objects(module))[-1]


def _set_display(members: Any, line: int, column: int, copied: bool) -> CodeType:
    """Returns bytecode in which `expressions` finds a set of constants, as it would in the bot's own bytecode."""
    at: Any = {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}
    node: ast.expr = ast.Constant(..., **at)
    if copied:
        node = ast.Set([ast.Starred(node, ast.Load(), **at)], **at)
    return compile(ast.Expression(node), "", "eval").replace(co_consts=(members,))


class _ModuleName(str):
    """A `_ModuleName` matches no key of `sys.modules`, where reading a module's attribute can start an import."""

    __hash__ = object.__hash__


class _OpaqueType(type):
    @property
    def _stands_for(cls) -> NoReturn:
        """Raises UnsupportedError to stop `type` and `isinstance`, which would get the wrong answer."""
        raise UnsupportedError(f"the compiler does not know a {cls.__name__} object; {classes.CURE}")


class _Opaque(metaclass=_OpaqueType):
    """An `_Opaque` is an object that a move may pass around, but not look into."""

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise classes.refusal_for(self)

    __repr__ = __format__ = __index__ = __float__ = __subclasscheck__ = _refuse


@functools.lru_cache(maxsize=1024)
def _opaque_class(name: str, module: str, *traits: str) -> Any:
    _require({"__call__", "__get__"}.issuperset(traits))
    return _OpaqueType(name, (_Opaque,), dict.fromkeys(traits, _Opaque._refuse) | {"__module__": _ModuleName(module)})


class _Form:
    """A `_Form` stands in for an object of `cls`, with only the attributes that `conversions` reads."""

    def __init__(self, cls: type, **attributes: Any) -> None:
        self.cls = cls
        vars(self).update(attributes)


class _Table(_Form):
    """A `_Table` stands in for a dictionary. Its keys are never hashed, since that would call their methods."""

    pairs: list[tuple[Any, Any]]

    def __iter__(self) -> Iterator[Any]:
        return map(operator.itemgetter(0), self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def values(self) -> Iterator[Any]:
        return map(operator.itemgetter(1), self.pairs)


class _Set(frozenset[Any]):
    """A `_Set` stands in for a set, as its hash table. It derives from frozenset so that `compiled_hash` knows it."""

    frozen: bool
    keys: list[Any]
    states: bytes
    finger: int
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys)

    def converted(self) -> conversions.Object:
        rest = iter(self.keys)
        keys = [next(rest) if state == sets.ACTIVE else classes.MISSING for state in self.states]
        hashes = [
            conversions.compiled_hash(key) if state == sets.ACTIVE else -(state == sets.DUMMY)
            for key, state in zip(keys, self.states, strict=True)
        ]
        words = [conversions.Items(np.array(list(row), np.int64), int) for row in (hashes, self.states)]
        fields = {"_keys": conversions.Items(keys), "_hashes": words[0], "_states": words[1]}
        counts = {"_fill": len(keys) - self.states.count(sets.UNUSED), "_used": len(self.keys), "_mask": len(keys) - 1}
        cls = sets.FrozenSet if self.frozen else sets.Set
        return conversions.Object(cls, fields | counts | {"_finger": self.finger, "_changes": 0})


class _Refused(_Opaque):
    """A `_Refused` stands in for an object that a move may not even mention."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def converted(self) -> NoReturn:
        raise UnsupportedError(self.reason)

    py_func = property(converted)  # The compiler reads this attribute of everything that a bot calls.


conversions._CONVERSIONS |= {_Set: _Set.converted, _Refused: _Refused.converted}
conversions._CONVERSIONS |= dict.fromkeys((_Form, _Table), lambda form: conversions._CONVERSIONS[form.cls](form))


def _harmless(hook: Any) -> Any:
    """Returns `hook`, or `_inert` if it could do anything, since Python may call it with arguments from the data."""
    inner = hook
    while type(inner) in (staticmethod, classmethod):
        inner = inner.__func__
    is_inert = type(inner) is FunctionType and syntax_trees.EXPORTED in inner.__code__.co_consts
    return hook if is_inert or isinstance(inner, _Opaque) or not callable(inner) else _inert


def _set_attributes(thing: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        slot = next((vars(cls)[name] for cls in type(thing).__mro__[:-1] if name in vars(cls)), None)
        if type(slot) is MemberDescriptorType:
            slot.__set__(thing, value)
        else:
            vars(thing)[name] = value


class _Builder:
    """A `_Builder` has a method for each tag. A method that yields its object fills it in last, so cycles can close."""

    def __init__(self, nodes: Any, earlier: "_Builder | None" = None) -> None:
        self._made: list[Any] = list(earlier._made) if earlier else []
        self._classes: set[type] = set(earlier._classes) if earlier else set()
        self._singletons: dict[Any, Any] = earlier._singletons if earlier else {}  # The same in each `me`.
        self._nodes, self._first = _all(nodes, tuple), len(self._made)
        self._made += [_UNMADE] * len(nodes)
        self._unfilled: list[Iterator[Any]] = []
        for number in range(self._first, len(self._made)):
            self.get([number])
        for steps in self._unfilled:
            next(steps, None)

    def get(self, ref: Any) -> Any:
        if type(ref) is not list:
            _require(type(ref) in export.ATOMS or export.ATOMS.issuperset(map(type, _typed(ref, tuple))))
            return ref
        (number,) = ref
        _require(type(number) is int and number >= 0)
        if self._made[number] is _UNMADE:
            tag, *parts = self._nodes[number - self._first]
            made = getattr(self, "_make_" + tag)(*parts)
            if type(made) is GeneratorType:
                self._unfilled.append(made)
                made = next(made)
            self._made[number] = made
        return self._made[number]

    def _list(self, refs: Any) -> list[Any]:
        return list(map(self.get, _typed(refs, list)))

    def _named(self, refs: Any) -> dict[str, Any]:
        return {name: self.get(refs[name]) for name in _all(refs, str)}

    def _attributes(self, refs: Any) -> dict[str, Any]:
        named = self._named(refs)
        return {name: _harmless(v) if name[:2] == name[-2:] == "__" else v for name, v in named.items()}

    def _own_class(self, ref: Any, *others: type) -> Any:
        cls = self.get(ref)
        _require(isinstance(cls, type) and (cls in self._classes or cls in others))
        return cls

    def _make_generator(self, description: Any) -> Any:
        return seeding.rebuild(description)

    def _make_draw(self, generator: Any, name: Any) -> Any:
        _require(seeding.kind_of(owner := self.get(generator)))
        _require(conversions.converted(method := getattr(owner, name)) and method.__self__ is owner)
        return method

    def _make_text(self, text: Any) -> Any:
        return _typed(text, str)

    def _make_nan(self, data: Any) -> Any:
        return struct.unpack("d", data)[0]

    def _make_tuple(self, items: Any) -> Any:
        return tuple(self._list(items))

    def _make_list(self, items: Any) -> Iterator[Any]:
        made: list[Any] = []
        yield made
        made += self._list(items)

    def _make_deque(self, items: Any, limit: Any) -> Iterator[Any]:
        made: collections.deque[Any] = collections.deque(maxlen=limit)
        yield made
        made += self._list(items)

    def _make_table(self, name: Any, keys: Any, values: Any, factory: Any) -> Iterator[Any]:
        yield (made := _Table(export.TABLES[name]))
        made.pairs = list(zip(self._list(keys), self._list(values), strict=True))
        vars(made)["default_factory"] = self.get(factory)

    def _make_set(self, frozen: Any, keys: Any, states: Any, finger: Any) -> Iterator[Any]:
        size = len(_typed(states, bytes))
        _require(size >= 8 and size.bit_count() == 1 and 0 <= _typed(finger, int) < 1 << 40)
        # A search ends only at an unused slot.
        _require(max(states) <= sets.DUMMY and sets.UNUSED in states and states.count(sets.ACTIVE) == len(keys))
        yield (made := _Set())
        made.frozen, made.keys, made.states, made.finger = bool(frozen), self._list(keys), states, finger

    def _make_range(self, *bounds: Any) -> Any:
        return range(*_all(bounds, int))

    def _make_card(self, mask: Any) -> Any:
        return as_card(_typed(mask, int))

    def _make_cards(self, mask: Any) -> Any:
        once, more, tags = low_word(_typed(mask, int)), more_of(mask), tags_of(mask)
        is_multiset = 0 <= once == once & ANY_CARD and multiset_of(cards_listed(once, more)) == (once, more)
        _require(is_multiset and (tags or mask == once & DECK))
        return as_cards(mask)

    def _make_move(self, code: Any) -> Any:
        _require(0 <= _typed(code, int) < 2**127 and (code < 2**63 or high_word(code)) and low_word(code) < 2**63)
        return moves.as_move(code)

    def _make_dtype(self, letter: Any) -> Any:
        _require(letter in export.DTYPES)
        return np.dtype(letter)

    def _numbers(self, letter: Any, data: Any) -> Any:
        _require(letter != "?" or not data.strip(b"\0\1"))
        return np.frombuffer(_typed(data, bytes), self._make_dtype(letter))

    def _make_scalar(self, letter: Any, data: Any) -> Any:
        (number,) = self._numbers(letter, data)
        return number

    def _make_array(self, letter: Any, data: Any, shape: Any, fortran: Any, writeable: Any) -> Iterator[Any]:
        order = "F" if fortran else "C"
        yield (made := self._numbers(letter, data).reshape(_all(shape, int), order=order).copy(order))
        made.flags.writeable = bool(writeable)

    def _make_view(self, base: Any, offset: Any, shape: Any, strides: Any, writeable: Any) -> Any:
        owner = _typed(self.get(base), np.ndarray)
        _require(owner.base is None and not any(step % owner.itemsize for step in _all((offset, *strides), int)))
        _require(min(_all(shape, int)) >= 0 and math.prod(shape) <= max(owner.size, _MOST_ITEMS_IN_A_VIEW))
        reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
        low, high = (offset + sum(end(reach, 0) for reach in reaches) for end in (min, max))
        _require(low >= 0 and high < owner.nbytes if all(shape) else offset == 0)
        made = np.ndarray(shape, owner.dtype, owner, offset, strides)
        made.flags.writeable = made.flags.writeable and bool(writeable)
        _require(made.base is owner)
        return made

    def _make_module(self, name: Any, entries: Any, of_a_library: Any) -> Iterator[Any]:
        cls = classes.LibraryModule if of_a_library else ModuleType
        # The compiler trusts code by the name of its module.
        yield (made := cls(f"_{name}" if _typed(name, str).startswith("rummysim") else name))
        _require("__name__" not in entries)
        vars(made).update(self._attributes(entries))

    def _make_cell(self, contents: Any) -> Iterator[Any]:
        yield (made := CellType())
        for value in self._list(contents):
            made.cell_contents = value

    def _make_function(self, names: Any, place: Any, signature: Any, module: Any, cells: Any, *rest: Any) -> Any:
        name, qualified, module_name, of_code = _all(names, str)
        file, line, column, text, displays = place
        parameters, (only, positional, keyword, star, stars) = _all(signature[0], str), _all(signature[1], int, bool)
        _require(0 <= only <= positional and keyword >= 0 and {star, stars} <= {0, 1})
        _require(len(parameters) == positional + keyword + star + stars == len({*parameters, *cells}) - len(cells))
        body = _empty_body(len(cells))
        constants = [_CalledError if constant is ... else constant for constant in body.co_consts]
        constants += [_set_display(_typed(self.get(members), _Set), *at) for *at, members in displays]
        code = body.replace(
            co_name=name, co_qualname=of_code, co_filename=file, co_firstlineno=line, co_freevars=_all(cells, str),
            co_varnames=parameters, co_nlocals=len(parameters), co_posonlyargcount=only, co_argcount=positional,
            co_kwonlyargcount=keyword, co_flags=body.co_flags | star * CO_VARARGS | stars * CO_VARKEYWORDS,
            co_consts=(*constants, syntax_trees.EXPORTED, _typed(self.get(text), str), _typed(column, int)),
        )  # fmt: skip
        namespace = vars(_typed(self.get(module), ModuleType))
        made = FunctionType(code, namespace, name, None, tuple(self._named(cells).values()))
        made.__qualname__, made.__module__ = qualified, module_name
        _require(Path(file).name == file and classes.origin_of(made) is Origin.BOT)
        yield made
        defaults, keywords, attributes, imports = rest
        made.__defaults__, made.__kwdefaults__ = tuple(self._list(defaults)) or None, self._named(keywords) or None
        vars(made).update(self._attributes(attributes))
        namespace.update({f"import {path}": module for path, module in self._named(imports).items()})

    def _make_staticmethod(self, function: Any) -> Any:
        return staticmethod(self.get(function))

    def _make_classmethod(self, function: Any) -> Any:
        return classmethod(self.get(function))

    def _make_property(self, functions: Any) -> Any:
        return property(*map(_harmless, self._list(functions)))

    def _make_cache(self, function: Any, size: Any, typed: Any) -> Any:
        made = functools.lru_cache(_typed(size, int, type(None)), bool(typed))(_inert)
        wrapped = self.get(function)
        return functools.update_wrapper(made, wrapped, ("__module__", "__name__", "__qualname__"), ())

    def _make_partial(self, function: Any, arguments: Any, keywords: Any) -> Any:
        parts = {"func": self.get(function), "args": self._make_tuple(arguments), "keywords": self._named(keywords)}
        return _Form(functools.partial, **parts)

    def _make_getter(self, of_attributes: Any, names: Any) -> Any:
        cls, given = operator.attrgetter if of_attributes else operator.itemgetter, self._make_tuple(names)
        return _Form(cls, __reduce__=lambda: (cls, given))

    def _make_method(self, function: Any, owner: Any) -> Any:
        return _Form(types.MethodType, __func__=self.get(function), __self__=self.get(owner))

    def _make_class(self, names: Any, bases: Any, shape: Any, members: Any, borrowed: Any, fields: Any) -> Any:
        name, qualified, module = _all(names, str)
        lenders = (*export.BASES, *export.MIXINS * (shape[0] == "enum"))
        parents = tuple(self._list(bases))
        _require(all(p in self._classes or p in lenders or export.is_exception(p) for p in parents))
        steps = getattr(self, "_shape_" + shape[0])(name, parents, *shape[1:])
        made = next(steps)
        self._classes.add(made)
        yield made
        next(steps, None)
        own = self._attributes(members)
        _require(export.RESERVED.isdisjoint([*own, *borrowed]))
        _require(not isinstance(made, enum.EnumType) or not any(map(export.is_enum_machinery, own)))
        own |= {key: vars(self._own_class(borrowed[key], *lenders))[key] for key in _all(borrowed, str)}
        own |= {"__qualname__": qualified, "__module__": _ModuleName(module)}
        own |= {"__doc__": _Refused("it reads the docstring of a class; use a constant")}
        own |= {} if fields is None else {"__dataclass_fields__": self._fields(fields)}
        for key, value in own.items():
            type.__setattr__(made, key, value)

    def _fields(self, fields: Any) -> Any:
        """Returns a dataclass's fields. `dataclass` writes no methods here, since they were exported as functions."""
        listed = [(f[0], Any, dataclasses.field(init=bool(f[1]), compare=bool(f[2]), repr=bool(f[3]))) for f in fields]
        holder: Any = dataclasses.make_dataclass("Fields", listed, init=False, repr=False, eq=False)
        for field, (*_, default, factory) in zip(dataclasses.fields(holder), fields, strict=True):
            field.default, field.default_factory = (
                [*self._list(v), dataclasses.MISSING][0] for v in (default, factory)
            )
        return holder.__dataclass_fields__

    def _shape_plain(self, name: str, bases: Any, slots: Any, abstract: Any) -> Iterator[Any]:
        _require(slots is None or export.RESERVED.isdisjoint(set(slots) - {"__dict__"}))
        maker: Any = type if abstract is None else abc.ABCMeta
        yield (made := maker(name, bases, {} if slots is None else {"__slots__": _all(slots, str)}))
        if abstract is not None:
            made.__abstractmethods__ = frozenset(_all(abstract, str))

    def _shape_named_tuple(self, name: str, bases: Any, fields: Any, defaults: Any) -> Iterator[Any]:
        made: Any = collections.namedtuple(name, _all(fields, str), rename=True)  # type: ignore[misc]
        _require(made._fields == fields and not bases)
        yield made
        made._field_defaults = self._named(defaults)
        made.__new__.__defaults__ = tuple(made._field_defaults.values())

    def _shape_enum(self, name: str, bases: Any, members: Any) -> Iterator[Any]:
        values = {_typed(key, str): _typed(value, *export.MIXINS) for key, value, _ in members}
        _require(export.RESERVED.isdisjoint(values))
        made: Any = types.new_class(name, bases, exec_body=lambda namespace: namespace.update(values))
        _require(type(made) is enum.EnumType and list(made.__members__) == list(values))
        yield made
        for key, _, attributes in members:
            _require(not any(map(export.is_enum_machinery, attributes)))
            vars(made.__members__[key]).update(self._attributes(attributes))
        made._value2member_map_ = _Table(dict, pairs=[(member._value_, member) for member in made])

    def _make_member(self, cls: Any, name: Any) -> Any:
        member = _typed(self._own_class(cls), enum.EnumType).__members__[name]
        _require(member._name_ == name)
        return member

    def _make_record(self, cls: Any, items: Any) -> Any:
        return tuple.__new__(self._own_class(cls), self._list(items))

    def _make_instance(self, ref: Any, attributes: Any) -> Iterator[Any]:
        cls = self._own_class(ref, object, SimpleNamespace)
        _require(not isinstance(cls, enum.EnumType))
        yield (made := (SimpleNamespace if issubclass(cls, SimpleNamespace) else object).__new__(cls))
        _set_attributes(made, self._attributes(attributes))

    def _make_logger(self, name: Any) -> Any:
        return self._singletons.setdefault((name,), logging.Logger(_typed(name, str)))

    def _make_console(self) -> Any:
        return sys.__stderr__

    def _make_library(self, name: Any, cls: Any, titles: Any, is_class: Any, plain: Any) -> Any:
        if _typed(name, str, type(None)) in _allowed():
            return _allowed()[name]
        if boundary.is_ours(titles[1]):
            return _Refused(boundary.refusal(_typed(titles[0] or cls[0], str)).reason)
        made = _opaque_class(*_all(cls, str))()
        made.__qualname__, made.__module__ = _all(titles, str, type(None))
        if plain is not None:
            made.py_func = _typed(self.get(plain), FunctionType)
        # A placeholder for a class would give a wrong answer to `type(x) is cls`.
        made = _Refused(classes.refusal_for(made).reason) if is_class else made
        return self._singletons.setdefault(name, made) if name else made

    def _make_refused(self, reason: Any) -> Any:
        return _Refused(_typed(reason, str))


class Decision(NamedTuple):
    function: Any
    arguments: tuple[str, ...]


class StandIn:
    """A `StandIn` replaces a `Definition` for the compiler. Making one raises NotCompilableError for malformed data."""

    def __init__(self, game: GameType, code: Any) -> None:
        self.game = game
        self.decisions: dict[str, Decision] = {}
        with _checked():
            self._code = _Builder(code["nodes"])
            for name, (function, arguments) in code["decisions"].items():
                _require(name in (*game.decisions, *HOOKS))
                _require(arguments in (("view",), ("view", "me"), ("me", "view")))
                self.decisions[name] = Decision(self._code.get(function), arguments)

    def me_maker(self, memory: Any) -> Callable[[], Any]:
        """Returns a function that builds a fresh `me` at each call. Every `me` shares the same globals."""

        def new_me() -> Any:
            with _checked():
                return _Builder(memory["nodes"], self._code).get(memory["me"])

        new_me()
        return new_me
