"""This module pickles a strategy that has no file by value, with the source of its functions.

The result is a pickle of three things: the search path, the lines of each code file, and the strategy's own pickle.
"""

import ast
import importlib
import io
import linecache
import os
import pickle
import pickletools
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from rummysim.bot_api.endings import HOOKS
from rummysim.bots.find_class import DECLARATION, decisions_of, declared_games
from rummysim.bots.hosts.importing import remember_text
from rummysim.common.errors import InputError
from rummysim.jit.compiler.syntax_trees import code_objects
from rummysim.sandbox.runtimes import is_runtime

# From version 3.1.3 on, cloudpickle gives every code object this file name.
_NAMELESS = "<dynamic-code>"
_OLD_MODULES = (
    "values", "errors", "engine.view", "engine.toolkit", "engine.worlds", "engine.endings", "engine.policy_tools",
    "studies.advise", "studies.deadwood", "studies.game", "studies.position",
)  # fmt: skip
_NEW_MODULES = ("rummysim.bot", "rummysim.common.values", "rummysim")


def _placed(name: bytes, is_text: bool) -> str | Path:
    path = os.path.abspath(os.fsdecode(name))
    return path if is_text else Path(path)


def _by_value(shipped: Any, relative: Callable[[Any], bytes | None]) -> tuple[dict[Any, list[str]], bytes]:
    import cloudpickle

    texts: dict[str, list[str]] = {}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, value: Any) -> Any:
            name = relative(value) if type(value) is str or isinstance(value, Path) else None
            return name and (name, type(value) is str)

        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, CodeType):
                make, fields = self.dispatch_table[CodeType](value)
                return make, tuple(value.co_filename if field == _NAMELESS else field for field in fields)
            reduced = super().reducer_override(value)
            if isinstance(value, FunctionType) and reduced is not NotImplemented:
                name = value.__code__.co_filename
                if name not in texts:
                    linecache.checkcache(name)
                    texts[name] = linecache.getlines(name, value.__globals__)
            return reduced

    stream = io.BytesIO()
    Pickler(stream).dump(shipped)
    return {relative(name) or name: lines for name, lines in texts.items()}, stream.getvalue()


def pickle_strategy(strategy: Any, folders: Collection[Path]) -> tuple[bytes, set[Path]]:
    """Pickles a class, an instance or a module. Returns the pickle, and the paths within `folders` that it holds.

    Those paths are stored relative to the working folder, so that in a host they lead to the run's copy.
    """
    import cloudpickle

    held: set[Path] = set()

    def relative(path: str | Path) -> bytes | None:
        if not (os.path.isabs(path) and os.path.exists(path) and any(map(Path(path).is_relative_to, folders))):
            return None
        held.add(Path(path))
        return None if is_runtime(Path(path)) else os.fsencode(os.path.relpath(path))

    shipped = strategy
    if isinstance(strategy, ModuleType):
        games = declared_games(strategy)
        shipped = {name: getattr(strategy, name, None) for name in (*decisions_of(games), "Me", "__doc__")}
        shipped |= {DECLARATION: games} if games else {}
        shipped |= {name: getattr(strategy, name) for name in HOOKS if hasattr(strategy, name)}
    home = sys.modules.get(strategy.__name__ if isinstance(strategy, ModuleType) else strategy.__module__)
    # A host can import only libraries, so the user's own modules go with the strategy.
    own = {module for name, module in list(sys.modules.items()) if module is home or _is_the_users(name, module)}
    own = {module for module in own if module.__name__ not in cloudpickle.list_registry_pickle_by_value()}
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        return pickle.dumps((sys.path, *_by_value(shipped, relative))), held
    except Exception as error:
        raise InputError(f"This strategy cannot be sent to the workers: {error}. Put it in a file.") from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_the_users(name: str, module: Any) -> bool:
    file = vars(module).get("__file__") if type(module) is ModuleType and module.__name__ == name else None
    return isinstance(file, str) and os.path.isabs(file) and "-packages" not in file and not is_runtime(Path(file))


def strings_in(content: bytes) -> Iterator[str]:
    """Yields the strings in a pickled strategy's code and data. `content` is unpickled, so it must be our own."""
    yield from (value for _, value, _ in pickletools.genops(pickle.loads(content)[2]) if isinstance(value, str))


def _code_in(filename: str, lines: list[str]) -> list[CodeType]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole = compile("".join(lines), filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return list(code_objects(whole))[1:]  # Without the module's own.
    return []


def _outline(code: CodeType) -> tuple[Any, ...]:
    """Returns a key to match code by, without the bytecode, which differs when a notebook compiles by statement."""
    constants = [_outline(value) if isinstance(value, CodeType) else value for value in code.co_consts]
    return code.co_qualname, code.co_firstlineno, code.co_names, code.co_varnames, constants


def _renamed(code: CodeType, filename: str) -> CodeType:
    constants = tuple(_renamed(value, filename) if isinstance(value, CodeType) else value for value in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)


class _Unpickler(pickle.Unpickler):
    """This unpickler restores the file names that some pickles lack, by finding each function in the stored source."""

    def __init__(self, pickled: bytes, texts: dict[str, list[str]]) -> None:
        super().__init__(io.BytesIO(pickled))
        lacks_names = _NAMELESS.encode() in pickled
        self._known = [code for name, lines in texts.items() for code in _code_in(name, lines)] if lacks_names else []

    def _with_its_file(self, code: CodeType) -> CodeType:
        if code.co_filename != _NAMELESS:
            return code
        alike = [known for known in self._known if known.co_name == code.co_name and _outline(known) == _outline(code)]
        if len({known.co_filename for known in alike}) > 1:
            alike = [known for known in alike if known.co_code == code.co_code]
        return _renamed(code, alike[0].co_filename) if alike else code

    def persistent_load(self, given: Any) -> str | Path:
        return _placed(*given)

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if self._known and module.startswith("cloudpickle") and name == "_make_function":
            return lambda code, *rest: found(self._with_its_file(code), *rest)
        return found


def open_old_pickles() -> None:
    """Registers rummysim's former module names, so that stored pickles still find our classes and functions."""
    for name in _OLD_MODULES:
        module = sys.modules.setdefault(f"rummysim.{name}", ModuleType(f"rummysim.{name}"))
        vars(module)["__getattr__"] = _by_name


def _by_name(name: str) -> Any:
    for home in () if name.startswith("_") else _NEW_MODULES:
        if hasattr(module := importlib.import_module(home), name):
            return getattr(module, name)
    raise AttributeError(name)


def unpickle_strategy(content: bytes) -> Any:
    search_path, texts, pickled = pickle.loads(content)
    sys.path += [folder for folder in search_path if folder not in sys.path]
    texts = {str(_placed(name, True)) if type(name) is bytes else name: lines for name, lines in texts.items()}
    for filename, lines in texts.items():
        remember_text(filename, lines)
    holder = _Unpickler(pickled, texts).load()
    return SimpleNamespace(**holder) if isinstance(holder, dict) else holder
