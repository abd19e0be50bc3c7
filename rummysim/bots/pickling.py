"""A strategy without a file, pickled by value with the text of its functions.

What is stored is a pickle of three things: the search path, the lines of each code file, and the strategy's own pickle.
"""

import ast
import inspect
import io
import linecache
import pickle
import sys
import warnings
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from rummysim.bots.compiler.syntax_trees import code_objects
from rummysim.bots.find_class import DECLARATION, decisions_of, declared_games
from rummysim.engine.endings import HOOKS
from rummysim.errors import InputError

# What cloudpickle calls every code file, from version 3.1.3 on.
_NAMELESS = "<dynamic-code>"


def remember_text(filename: str, lines: list[str]) -> None:
    """Tracebacks and the compiler then read this text, whatever becomes of the file."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


def _by_value(shipped: Any) -> tuple[dict[str, list[str]], bytes]:
    import cloudpickle

    texts: dict[str, list[str]] = {}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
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
    return texts, stream.getvalue()


def pickle_strategy(strategy: Any) -> bytes:
    """Takes a class, an instance or a module."""
    import cloudpickle

    home: ModuleType | None
    if isinstance(strategy, ModuleType):
        home = strategy
        games = declared_games(strategy)
        shipped = {name: getattr(strategy, name, None) for name in (*decisions_of(games), "Me", "__doc__")}
        shipped |= {DECLARATION: games} if games else {}
        shipped |= {name: getattr(strategy, name) for name in HOOKS if hasattr(strategy, name)}
    else:
        cls = strategy if inspect.isclass(strategy) else type(strategy)
        home, shipped = sys.modules.get(cls.__module__), strategy
    by_value = home is not None and sys.modules.get(home.__name__) is home
    try:
        if by_value:
            cloudpickle.register_pickle_by_value(home)
        return pickle.dumps((sys.path, *_by_value(shipped)))
    except Exception as error:
        raise InputError(f"This strategy cannot be sent to the workers: {error}. Put it in a file.") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(home)


def _code_in(filename: str, lines: list[str]) -> list[CodeType]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole = compile("".join(lines), filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return list(code_objects(whole))[1:]  # Without the module's own.
    return []


def _outline(code: CodeType) -> tuple[Any, ...]:
    """Not the bytecode, which differs a little when a notebook compiles a cell one statement at a time."""
    constants = [_outline(value) if isinstance(value, CodeType) else value for value in code.co_consts]
    return code.co_qualname, code.co_firstlineno, code.co_names, code.co_varnames, constants


def _renamed(code: CodeType, filename: str) -> CodeType:
    constants = tuple(_renamed(value, filename) if isinstance(value, CodeType) else value for value in code.co_consts)
    return code.replace(co_filename=filename, co_consts=constants)


class _Unpickler(pickle.Unpickler):
    """Some stored pickles do not name their code's files. Each function is then looked for in the stored texts."""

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

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if self._known and module.startswith("cloudpickle") and name == "_make_function":
            return lambda code, *rest: found(self._with_its_file(code), *rest)
        if module.startswith("cloudpickle") and name in ("_make_skeleton_class", "_make_skeleton_enum"):
            # With its tracking id, every load would return and overwrite one class, which all seats would then share.
            return lambda *arguments: found(*arguments[:-2], None, arguments[-1])
        return found


def unpickle_strategy(content: bytes) -> Any:
    search_path, texts, pickled = pickle.loads(content)
    sys.path += [folder for folder in search_path if folder not in sys.path]
    for filename, lines in texts.items():
        remember_text(filename, lines)
    holder = _Unpickler(pickled, texts).load()
    return SimpleNamespace(**holder) if isinstance(holder, dict) else holder
