"""A bot may rebind names during a game: its globals, and the attributes of its modules, classes and functions.

Each name is a constant until an assignment to it is compiled. From then on it is a cell among the globals that change.
"""

from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any

from rummysim.jit.compiler import classes, heap
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.conversions import Object
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.types import Value


class Cell:
    """A `Cell` holds a variable that is shared with a closure, or that outlives the move."""


def _key(owner: Any, name: str) -> tuple[int, str]:
    """Returns the key of a name's cell. A module's attributes and its functions' globals share their keys."""
    return id(vars(owner) if isinstance(owner, ModuleType) else owner), name


def load(frame: Frame, owner: Any, name: str, unset: Value | None = None) -> Value | None:
    """Returns the value of a rebound name, or None if nothing assigns to it. `owner` may be a function's globals."""
    frame.builder.read(frame.table.site("cells"))
    if not (cell := frame.module.cells.get(_key(owner, name))):
        return None
    held = frame.module.constants.value_of(frame.builder, cell)
    return heap.get_field(frame, held, "value", lambda: unset or frame.fail())


def load_inherited(frame: Frame, cls: type, name: str, after: type | None = None) -> Value | None:
    order = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    owner = next((base for base in order if name in vars(base)), None)
    return load(frame, owner, name) if owner and classes.is_plain(owner) else None


def store(frame: Frame, owner: Any, name: str, value: Value) -> None:
    cells, key = frame.module.cells, _key(owner, name)
    if key not in cells:
        names: Mapping[str, Any] = owner if isinstance(owner, dict) else vars(owner)
        cells[key] = Object(Cell, {"value": names[name]} if name in names else {})
        frame.table.touch(frame.table.site("cells"))
    heap.set_field(frame, frame.module.constants.value_of(frame.builder, cells[key]), "value", value)


def is_namespace(thing: Any) -> bool:
    """Returns whether `thing` is a module or a function of the bot's own."""
    if isinstance(thing, FunctionType):
        return classes.origin_of(thing) is Origin.BOT
    return isinstance(thing, ModuleType) and not classes.is_library_module(thing)


def store_attribute(frame: Frame, owner: Any, name: str, value: Value) -> None:
    is_class = isinstance(owner, type) and classes.is_plain(owner)
    if name.endswith("__") or not (is_class or is_namespace(owner)):
        raise UnsupportedError(f"it changes .{name} of {classes.title(owner)}; keep state in Me")
    if is_class and name not in vars(owner):
        raise UnsupportedError(f"it adds .{name} to the class {owner.__name__}; give it a value in the class body")
    if is_class and any(hasattr(cls, "__get__") for cls in (type(vars(owner)[name]), *(k.cls for k in value.type))):
        raise UnsupportedError(f"it changes a method of the class {owner.__name__}; keep the function in Me")
    store(frame, owner, name, value)
