"""A snapshot of the files that make a strategy. It goes to the workers and into the run folder."""

import ast
import dataclasses
import functools
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummysim import bundled, limits
from rummysim.bots.mentioned_files import data_names, mentioned, pickled_modules, syntax_tree
from rummysim.bots.opened_files import is_library
from rummysim.bots.pickling import pickle_strategy
from rummysim.bots.working_copy import WorkingCopy, holds
from rummysim.files import read_bytes
from rummysim.native.object_cache import digest

BUNDLED = Path(bundled.__path__[0])
PICKLE = "strategy.pickle"
SCRIPT_SUFFIXES = frozenset({
    ".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".java", ".jar", ".kts", ".scala", ".sh", ".bat", ".cmd", ".ps1",
    ".rb", ".pl", ".lua", ".php", ".r", ".jl", ".go", ".dll", ".exe", ".wasm", ".hs", ".ml", ".rkt", ".clj", ".dart",
})  # fmt: skip


@dataclass(frozen=True)
class Opened:
    """The other files that a strategy was seen to use. One that cannot be copied goes by its absolute path."""

    checksums: dict[str, str] = field(default_factory=dict)  # Of those that it read.
    copies: dict[str, bytes] = field(default_factory=dict)
    written: frozenset[str] = frozenset()  # It changes these itself, so no copy is kept.
    loaded: bool = False  # All that it reads while it loads is here.

    def contradicts(self, other: "Opened") -> bool:
        shared = (self.checksums.keys() & other.checksums.keys()) - self.written - other.written
        return any(self.checksums[name] != other.checksums[name] for name in shared)

    def __or__(self, later: "Opened") -> "Opened":
        written = self.written | later.written
        checksums = {name: value for name, value in (later.checksums | self.checksums).items() if name not in written}
        copies = {name: content for name, content in (later.copies | self.copies).items() if name in checksums}
        return Opened(checksums, copies, written, self.loaded or later.loaded)

    def beyond(self, known: "Opened") -> "Opened":
        checksums = dict(self.checksums.items() - known.checksums.items())
        copies = {name: content for name, content in self.copies.items() if name in checksums}
        return Opened(checksums, copies, self.written - known.written)


@dataclass(frozen=True)
class Source:
    origin: str  # The folder that the files came from.
    main: str
    files: dict[str, bytes]  # Those that its source or its command names, by their path in that folder.
    twin: int = 0  # Tells apart strategies with the same `files`, since what they open may differ.
    opened: Opened = field(default_factory=Opened)

    def __reduce__(self) -> tuple[Any, ...]:
        # What is cached below is true of this machine only.
        return Source, (self.origin, self.main, self.files, self.twin, self.opened)

    @functools.cached_property
    def files_digest(self) -> str:
        pairs = ((name.encode(errors="replace"), content) for name, content in sorted(self.files.items()))
        return digest([self.main.encode(errors="replace"), *(part for pair in pairs for part in pair)])

    @functools.cached_property
    def digest(self) -> str:
        return digest([self.files_digest.encode(), b"%d" % self.twin]) if self.twin else self.files_digest

    def with_opened(self, opened: Opened) -> "Source":
        merged = self.opened | opened
        return self if merged == self.opened else dataclasses.replace(self, opened=merged)

    @functools.cached_property
    def is_bundled(self) -> bool:
        return self.main.endswith(".py") and not _differing(self.files, BUNDLED)

    @functools.cached_property
    def is_trusted(self) -> bool:
        """It may run outside a watched worker. A bot with rollouts may not: nothing bounds the time of its moves."""
        trees = (syntax_tree(content) for name, content in self.files.items() if name.endswith(".py"))
        nodes = (node for tree in trees if tree for node in ast.walk(tree))
        return self.is_bundled and not any(isinstance(node, ast.alias) and node.name == "imagine" for node in nodes)

    @functools.cached_property
    def modules(self) -> dict[tuple[str, ...], str]:
        """By the parts of its dotted name, each module's file, or the folder of a package that has none."""
        paths = [Path(name) for name in self.files if name.endswith(".py")]
        found = {folder.parts: folder.as_posix() for path in paths for folder in path.parents[:-1]}
        found |= {(*path.parent.parts, path.stem): path.as_posix() for path in paths}
        return found | {path.parent.parts: path.as_posix() for path in paths if path.match("*/__init__.py")}

    @functools.cached_property
    def has_data(self) -> bool:
        return any(name != self.main and not name.endswith(".py") for name in self.files)

    @functools.cached_property
    def data_names(self) -> frozenset[str]:
        """The strings in its code that may be relative paths of files that it reads."""
        trees = (syntax_tree(content) for name, content in self.files.items() if name.endswith(".py"))
        return frozenset(text for tree in trees if tree for text in data_names(tree) if not Path(text).anchor)

    @functools.cached_property
    def home(self) -> Path:
        return Path(os.path.abspath(self.origin))

    @functools.cached_property
    def inputs(self) -> dict[str, bytes]:
        """All the files that must stay as they are, and of which there is a copy."""
        if self.main == PICKLE:
            return {}
        return {name: c for name, c in (self.opened.copies | self.files).items() if name not in self.opened.written}

    def changed(self) -> list[str]:
        """The inputs whose originals are altered or gone."""
        return _differing(self.inputs, self.home)

    @functools.cached_property
    def copy(self) -> WorkingCopy | None:
        """None while the originals serve."""
        if not self.changed():
            return None
        copy = WorkingCopy(self.home, self.inputs)
        copy.write()
        return copy

    @property
    def folder(self) -> Path:
        """Where it plays from."""
        return self.copy.place_of(self.home) if self.copy else self.home


def _differing(files: Mapping[str, bytes], folder: Path) -> list[str]:
    return [name for name, content in files.items() if not holds(Path(os.path.normpath(folder / name)), content)]


def is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file()
    return False


def python_source(path: Path) -> Source:
    """The file with the helpers and data files beside it that it uses. Nothing is run."""
    folder = path.absolute().parent
    files = {path.name: read_bytes(path, limits.STRATEGY_FILE_MB)}
    unread = [path.name]
    while unread:
        name = unread.pop()
        is_code = name == path.name or name.endswith(".py")
        for wanted in mentioned(name, files[name]) if is_code else pickled_modules(name, files[name], folder):
            key = wanted.as_posix()
            if key not in files and not wanted.anchor and ".." not in wanted.parts and is_file(folder / key):
                files[key] = read_bytes(folder / key, limits.STRATEGY_FILE_MB)
                unread.append(key)
    return Source(str(folder), path.name, files)


def program_source(command: tuple[str, ...], folder: Path) -> Source:
    """The script that a command runs, or else its executable. Its other files show when it is started."""
    named = [Path(os.path.abspath(folder / word)) for word in command if is_file(folder / word)]
    scripts = [path for path in named if path.suffix.lower() in SCRIPT_SUFFIXES]
    runnable = [path for path in named if os.access(path, os.X_OK) and not is_library(path)]
    main = next(iter([*scripts[-1:], *runnable[:1], *(path for path in named if not is_library(path))]), None)
    if main is None:
        return Source(os.path.abspath(folder), "", {})
    fits = main.stat().st_size <= limits.STRATEGY_FILE_MB * 2**20
    return Source(str(main.parent), "", {main.name: read_bytes(main, limits.STRATEGY_FILE_MB)} if fits else {})


def object_source(strategy: Any) -> Source:
    """A class, an instance or a module without a file."""
    return Source(str(BUNDLED), PICKLE, {PICKLE: pickle_strategy(strategy)})
