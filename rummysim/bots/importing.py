"""Runs a strategy's files as modules of its own.

Two bots may each have a `helpers.py`, and two seats must not share globals, so Python's one table of
modules will not do. Nor will its bytecode cache, which can miss an edit made within the second.
"""

import builtins
import functools
import itertools
import linecache
import sys
from collections.abc import Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rummysim.bots.sources import Source
from rummysim.files import decode

PACKAGE_PREFIX = "_rummysim_bot_"
_serial = itertools.count()


def remember_text(filename: str, lines: list[str]) -> None:
    """Tracebacks and the compiler then read this text, whatever becomes of the file."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


@functools.cache
def _code(filename: str, content: bytes) -> CodeType:
    text = decode(content)
    remember_text(filename, [line + "\n" for line in text.split("\n")])
    return compile(text, filename, "exec", dont_inherit=True)


class PrivateImporter:
    def __init__(self, source: Source, folder: Path) -> None:
        self._source, self._folder = source, folder
        self._prefix = f"{PACKAGE_PREFIX}{next(_serial)}"
        self._builtins = vars(builtins) | {"__import__": self._import, "exit": sys.exit, "quit": sys.exit}
        self._modules: dict[tuple[str, ...], ModuleType] = {(): ModuleType(self._prefix)}

    def main(self) -> ModuleType:
        return self._run((Path(self._source.main).stem,), self._source.main)

    def _run(self, parts: tuple[str, ...], file: str | None) -> ModuleType:
        module = self._modules[parts] = ModuleType(".".join((self._prefix, *parts)))
        if file:
            package = parts if file.endswith("__init__.py") else parts[:-1]
            vars(module).update(__file__=str(self._folder / file), __builtins__=self._builtins, _package=package)
            # Dataclasses look their module up while it runs.
            sys.modules[module.__name__] = module
            try:
                exec(_code(str(self._folder / file), self._source.files[file]), vars(module))
            finally:
                del sys.modules[module.__name__]
        setattr(self._modules[parts[:-1]], parts[-1], module)
        return module

    def _find(self, parts: tuple[str, ...]) -> ModuleType | None:
        if parts in self._modules:
            return self._modules[parts]
        if not self._find(parts[:-1]):
            return None
        path, files = "/".join(parts), self._source.files
        file = next((name for name in (f"{path}/__init__.py", f"{path}.py") if name in files), None)
        if file or any(name.startswith(f"{path}/") for name in files):
            return self._run(parts, file)
        return None

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> Any:
        package = globals["_package"][: len(globals["_package"]) + 1 - level] if level else ()
        parts = (*package, *filter(None, name.split(".")))
        # A class folder may hold a bot called random.py beside one that wants Python's `random`.
        foreign = not level and (parts[0] in sys.stdlib_module_names or parts[0] == "rummysim")
        if foreign or not (module := self._find(parts)):
            if level:
                raise ModuleNotFoundError(f"No module named {name!r} beside this file")
            return builtins.__import__(name, globals, locals, fromlist, level)
        for member in fromlist or ():
            if not hasattr(module, member):
                self._find((*parts, member))
        return module if fromlist else self._modules[parts[:1]]
