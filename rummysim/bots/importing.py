"""Runs a strategy's files as modules of its own.

Two bots may each have a `helpers.py`, and two seats must not share globals, so Python's one table of
modules will not do. Nor will its bytecode cache, which can miss an edit made within the second.
But `pickle`, `importlib` and `typing` look in that table, so a bot's modules are put there while its code runs.
"""

import builtins
import functools
import itertools
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rummysim.bots.opened_files import LIBRARY_FOLDERS, is_library
from rummysim.bots.pickling import remember_text
from rummysim.bots.sources import Source, is_file
from rummysim.files import decode

PACKAGE_PREFIX = "_rummysim_bot_"
_serial = itertools.count()

Parts = tuple[str, ...]  # A module's dotted name.


@functools.cache
def _code(filename: str, content: bytes) -> CodeType:
    text = decode(content)
    remember_text(filename, [line + "\n" for line in text.split("\n")])
    return compile(text, filename, "exec", dont_inherit=True)


def _is_reserved(name: str) -> bool:
    """A class folder may hold a bot called random.py beside one that wants Python's `random`."""
    return name in sys.stdlib_module_names or name in ("rummysim", "__main__")


@functools.cache
def _is_installed(name: str) -> bool:
    libraries = [folder for folder in sys.path if LIBRARY_FOLDERS & set(Path(folder).parts)]
    return PathFinder.find_spec(name, libraries) is not None


class _Finder:
    """Lets Python's own import system find the modules of the bot whose code is running."""

    importer: "PrivateImporter | None" = None

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return self.importer.spec_for(name) if self.importer else None


_finder = _Finder()


class _Loader(SourceFileLoader):
    def __init__(self, importer: "PrivateImporter", parts: Parts, name: str, path: Path) -> None:
        super().__init__(name, str(path))
        self._importer, self._parts = importer, parts

    def exec_module(self, module: ModuleType) -> None:
        self._importer.fill(module, self._parts, Path(self.path))


class PrivateImporter:
    """Between `show` and `hide`, its modules are in `sys.modules` under their plain names, and no others of those."""

    def __init__(self, source: Source, folder: Path) -> None:
        self._source, self._folder = source, folder
        self._prefix = f"{PACKAGE_PREFIX}{next(_serial)}"
        self._builtins = vars(builtins) | {"__import__": self._import, "exit": sys.exit, "quit": sys.exit}
        self._modules: dict[Parts, ModuleType] = {(): ModuleType(self._prefix)}
        self._main = (Path(source.main).stem,)
        # Bundled bots load in the user's process, beside other threads, so they leave its names alone.
        self._shares_names = not source.is_bundled
        self._by_name: dict[str, ModuleType] = {}
        self._names = {self._name_of(parts) for parts in source.modules}
        self._displaced: dict[str, ModuleType] = {}
        self._shown = False
        self._path_before, self._own_path = sys.path, list(sys.path)  # What it adds to the search path is its own too.

    def show(self) -> None:
        """It runs for every decision, and to overwrite a name is quicker than to remove it and add it again."""
        modules, own = sys.modules, self._by_name
        for name in self._names:
            if name in modules:
                self._displaced[name] = modules[name] if name in own else modules.pop(name)
        modules |= own
        self._shown = True
        if self._shares_names:
            _finder.importer = self
            self._path_before, sys.path = sys.path, self._own_path

    def hide(self) -> None:
        modules, displaced = sys.modules, self._displaced
        for name in self._by_name:
            if name not in displaced:
                modules.pop(name, None)
        modules |= displaced
        displaced.clear()
        self._shown = False
        if _finder.importer is self:
            _finder.importer = None
            self._own_path, sys.path = sys.path, self._path_before

    def main(self) -> ModuleType:
        """Runs the strategy's own file."""
        if self._shares_names and _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
        before = set(sys.modules)
        try:
            return self._run(self._main, self._folder / self._source.main)
        finally:
            # `sys.modules["old_name"] = model` is how a pickle is read after its module was renamed.
            for name in sys.modules.keys() - before:
                module = sys.modules.get(name)
                if module and any(module is own for own in self._modules.values()):
                    self._by_name[name] = module
                    self._names.add(name)

    def has_module(self, name: str) -> bool:
        return name in self._by_name

    def _name_of(self, parts: Parts) -> str:
        taken = _is_reserved(parts[0]) or (parts == self._main and ("." in parts[0] or _is_installed(parts[0])))
        return ".".join(parts if self._shares_names and not taken else (self._prefix, *parts))

    def _list(self, name: str, module: ModuleType) -> None:
        if self._shown:
            if name not in self._names and sys.modules.get(name, module) is not module:
                self._displaced[name] = sys.modules[name]
            sys.modules[name] = module
        self._by_name[name] = module
        self._names.add(name)

    def _spec(self, parts: Parts, path: Path) -> ModuleSpec:
        name = self._name_of(parts)
        spec = ModuleSpec(name, _Loader(self, parts, name, path), origin=str(path))
        if parts != self._main and path.suffix != ".py":
            spec.submodule_search_locations = [str(path)]
        elif path.name == "__init__.py":
            spec.submodule_search_locations = [str(path.parent)]
        return spec

    def spec_for(self, name: str) -> ModuleSpec | None:
        parts = tuple(name.split("."))
        path = self._locate(parts) if self._name_of(parts) == name else None
        return self._spec(parts, path) if path else None

    def _locate(self, parts: Parts) -> Path | None:
        """A module's file, or the folder of a package that has none."""
        if parts in self._source.modules:
            return self._folder / self._source.modules[parts]
        if not all(map(str.isidentifier, parts)) or _is_reserved(parts[0]):
            return None
        # No snapshot can tell a name that is worked out at run time, or a folder that the bot adds to the search path.
        if len(parts) > 1:
            roots = list(map(Path, getattr(self._modules.get(parts[:-1]), "__path__", ())))
        else:
            roots = [] if _is_installed(parts[0]) else [self._folder, *self._added_folders()]
        names = (f"{parts[-1]}/__init__.py", f"{parts[-1]}.py")
        files = (root / name for root in roots for name in names)
        found = next((path for path in files if self._copy_of(path) is not None or is_file(path)), None)
        if not found and len(parts) == 1 and self._source.copy:
            # Python's own import would find the original of a module on the usual search path.
            others = (Path(os.path.abspath(entry), name) for entry in sys.path for name in names)
            return next((path for path in others if self._copy_of(path) is not None), None)
        return found

    def _copy_of(self, path: Path) -> bytes | None:
        copy = self._source.copy
        with suppress(ValueError):  # On another drive.
            name = os.path.relpath((copy and copy.original_of(path)) or path, self._source.home)
            return self._source.inputs.get(Path(name).as_posix())
        return None

    def _added_folders(self) -> list[Path]:
        entries = [entry for entry in sys.path if entry not in self._path_before]
        added = (Path(os.path.abspath(base / entry)) for entry in entries for base in (self._folder, Path()))
        return [path for path in added if not is_library(path)]

    def fill(self, module: ModuleType, parts: Parts, path: Path) -> None:
        """Makes a new module one of the bot's, and runs its file."""
        self._modules[parts] = module
        self._list(module.__name__, module)
        if module.__name__.startswith(self._prefix):
            self._list(self._prefix, self._modules[()])
        if parts == self._main and self._shares_names:
            # A pickle that a script has written finds that script's classes here.
            self._list("__main__", module)
        if parts == self._main or path.suffix == ".py":
            package = parts if path.name == "__init__.py" else parts[:-1]
            vars(module).update(__file__=str(path), __builtins__=self._builtins, _package=package)
            try:
                content = self._copy_of(path)
                exec(_code(str(path), path.read_bytes() if content is None else content), vars(module))
            except BaseException:
                del self._modules[parts], self._by_name[module.__name__]
                if sys.modules.get(module.__name__) is module:
                    del sys.modules[module.__name__]
                raise
        setattr(self._modules[parts[:-1]], parts[-1], module)

    def _run(self, parts: Parts, path: Path) -> ModuleType:
        spec = self._spec(parts, path)
        module = ModuleType(spec.name)
        vars(module).update(__spec__=spec, __loader__=spec.loader, __package__=spec.parent)
        if spec.submodule_search_locations:
            module.__path__ = spec.submodule_search_locations
        self.fill(module, parts, path)
        return module

    def _find(self, parts: Parts) -> ModuleType | None:
        if parts not in self._modules and not self._find(parts[:-1]):
            return None
        if parts in self._modules:  # Its package may just have imported it.
            return self._modules[parts]
        path = self._locate(parts)
        return self._run(parts, path) if path else None

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> Any:
        package = globals["_package"][: len(globals["_package"]) + 1 - level] if level else ()
        parts = (*package, *filter(None, name.split(".")))
        if (not level and (not parts or _is_reserved(parts[0]))) or not (module := self._find(parts)):
            if level:
                raise ModuleNotFoundError(f"No module named {name!r} beside this file")
            return builtins.__import__(name, globals, locals, fromlist, level)
        for member in fromlist or ():
            if not hasattr(module, member):
                self._find((*parts, member))
        return module if fromlist else self._modules[parts[:1]]
