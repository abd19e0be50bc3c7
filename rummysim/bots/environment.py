"""While a bot's code runs, the process is as if the bot had been started from its own folder. Then it is put back."""

import contextvars
import importlib
import os
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from sys import getrecursionlimit
from types import ModuleType
from typing import Any, TypeVar

from rummysim.bots.importing import PrivateImporter
from rummysim.bots.opened_files import FileAccess, listener, start_listening
from rummysim.bots.sources import Source, is_file

T = TypeVar("T")


def _set_variables(values: Mapping[str, str | None]) -> dict[str, str | None]:
    """Returns the old values."""
    before = {name: os.environ.get(name) for name in values}
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return before


class Environment:
    """That of a strategy without files. `access` collects the files that it opens, and is None outside a worker.

    Bots share a worker, so each has its own filters of warnings, recursion limit and variables of the environment,
    and its own context, in which NumPy and `decimal` keep their settings.
    """

    importer: PrivateImporter | None = None

    def __init__(self, access: FileAccess | None = None, working_folder: str | None = None) -> None:
        self._access, self._working_folder, self._context = access, working_folder, contextvars.copy_context()
        self._filters: Any = list(warnings.filters) if access else None
        self._depth = 0
        self.variables: dict[str, str | None] = {}
        if access:
            start_listening()

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """It runs for every decision, so it is one function, and most of it is skipped."""
        importer, filters, depth, before = self.importer, warnings.filters, getrecursionlimit(), None
        if self._working_folder and (before := _current_folder()) and before != self._working_folder:
            os.chdir(self._working_folder)
        if self._depth:
            sys.setrecursionlimit(self._depth)
        if self.variables:
            listener.variables = _set_variables(self.variables)
        if importer:
            importer.show()
        if self._access:
            warnings.filters, listener.access = self._filters, self._access
        try:
            return self._context.run(function, *arguments)
        except (FileNotFoundError, AttributeError, ImportError) as error:
            self._explain(error)
            raise
        finally:
            if self._access:
                listener.access, self._filters, warnings.filters = None, warnings.filters, filters
            if importer:
                importer.hide()
            if getrecursionlimit() != depth and self._access:
                self._depth = getrecursionlimit()
                sys.setrecursionlimit(depth)
            if listener.variables:
                changed, listener.variables = listener.variables, {}
                self.variables.update(_set_variables(changed))
            if before or listener.left_folder:
                os.chdir(listener.left_folder or before or "")
                listener.left_folder = None

    def _explain(self, error: Exception) -> None:
        pass


class FileEnvironment(Environment):
    importer: PrivateImporter

    def __init__(self, source: Source, working_folder: str | None, access: FileAccess | None) -> None:
        """With no working folder, the bot stays in that of the process."""
        super().__init__(access, working_folder)
        self._source, self.importer = source, PrivateImporter(source, source.folder)

    def load(self) -> ModuleType:
        arguments, sys.argv = sys.argv, sys.argv if self._source.is_bundled else [self._source.main]
        try:
            return self.run(self._load)
        finally:
            sys.argv = arguments

    def _load(self) -> ModuleType:
        module = self.importer.main()
        # Changing folders would slow every move, so it is done only for a bot that visibly needs it.
        if any(b"chdir" in content for name, content in self._source.files.items() if name.endswith(".py")):
            self._working_folder = _current_folder()
        elif not self._source.has_data:
            if self._access:
                self._access.own_folder = self._working_folder
            self._working_folder = None
        return module

    def _explain(self, error: Exception) -> None:
        if isinstance(error, FileNotFoundError):
            _name_the_cure(error)
        elif isinstance(error, AttributeError | ImportError):
            _name_the_shadow(error, self._source.folder)


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:  # It was deleted, so there would be no way back to it.
        return None


def _name_the_cure(error: FileNotFoundError) -> None:
    cure = "keep the file beside the bot, and open Path(__file__).parent / its name"
    if error.filename is None and len(error.args) == 1:
        error.args = (f"{error.args[0]} ({cure})",)
    elif isinstance(error.filename, str | os.PathLike) and not os.path.isabs(error.filename):
        error.strerror = f"{error.strerror} ({cure})"


def _name_the_shadow(error: AttributeError | ImportError, folder: Path) -> None:
    name = error.name if isinstance(error, ImportError) else getattr(error.obj, "__name__", None)
    if name in sys.stdlib_module_names and is_file(folder / f"{name}.py"):
        error.args = (f"{error} (Python's own {name} comes first; give {name}.py another name)",)
        if isinstance(error, ImportError):
            error.msg = error.args[0]


def _own_folder(source: Source) -> str | None:
    """None for a bot that names a file by its path from the folder where rummysim was started."""
    if source.is_bundled:
        return None
    origin = Path(source.origin)
    if any(is_file(Path(text)) and not is_file(origin / text) for text in source.data_names - source.files.keys()):
        return None
    return str(source.folder)


def load_files(source: Source, access: FileAccess | None) -> tuple[ModuleType, FileEnvironment]:
    folder = _own_folder(source)
    environment = FileEnvironment(source, folder, access)
    try:
        return environment.load(), environment
    except (FileNotFoundError, ModuleNotFoundError):
        if folder not in (None, _current_folder()):
            # It may work out a path from the folder where rummysim was started.
            importlib.invalidate_caches()
            with suppress(FileNotFoundError, ModuleNotFoundError):
                environment = FileEnvironment(source, None, access)
                return environment.load(), environment
        raise
