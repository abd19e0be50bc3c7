"""While a bot's code runs, the process is as if the bot had been started from its own folder. Then it is put back."""

import importlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from rummysim.bots.importing import PrivateImporter
from rummysim.bots.opened_files import FileAccess, listener, start_listening
from rummysim.bots.sources import Source, is_file

T = TypeVar("T")


class Environment:
    """That of a strategy without files. `access` collects the files that it opens."""

    def __init__(self, access: FileAccess | None = None) -> None:
        self._access = access
        if access:
            start_listening()

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        listener.access = self._access
        try:
            return function(*arguments)
        finally:
            listener.access = None


class FileEnvironment(Environment):
    def __init__(self, source: Source, working_folder: str | None, access: FileAccess | None) -> None:
        """With no working folder, the bot stays in that of the process."""
        super().__init__(access)
        self._source, self._working_folder = source, working_folder
        self.importer = PrivateImporter(source, source.folder)

    def load(self) -> ModuleType:
        return self.run(self._load)

    def _load(self) -> ModuleType:
        module = self.importer.main()
        # Changing folders would slow every move, so it is done only for a bot that visibly needs it.
        if any(b"chdir" in content for name, content in self._source.files.items() if name.endswith(".py")):
            self._working_folder = _current_folder()
        elif not self._source.has_data:
            self._working_folder = None
        return module

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        folder = self._working_folder
        before = folder and _current_folder()
        if folder and before and before != folder:
            os.chdir(folder)
        self.importer.show()
        listener.access = self._access
        try:
            return function(*arguments)
        except FileNotFoundError as error:
            _name_the_cure(error)
            raise
        finally:
            listener.access = None
            self.importer.hide()
            if before:
                os.chdir(before)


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
