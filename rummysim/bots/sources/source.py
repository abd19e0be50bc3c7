"""A `Source` is a copy of a strategy's files, for the workers and the run folder. Only the copy is played."""

import ast
import functools
import inspect
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummysim import bundled, games
from rummysim.bots.sources.mentioned_files import SCRIPT_SUFFIXES, by_other_code, paths_in, syntax_tree
from rummysim.bots.sources.own_files import Bounds, OwnFiles, is_file, real
from rummysim.bots.sources.pickling import pickle_strategy, strings_in
from rummysim.jit.object_cache import digest
from rummysim.sandbox.runtimes import is_runtime

BUNDLED = Path(bundled.__path__[0])
PICKLE = "strategy.pickle"
ALONE = Bounds()
# These are the checksums of bundled files that were released and have changed since. Stored runs hold copies of them.
_RELEASED = frozenset({
    "0494042047ba", "0ccb1589f426", "16b0230d3b33", "1eda799e52f1", "1fbf0c50e1e8", "21f2b01d700b", "28ef873b67f3",
    "2e83b7a59476", "3a46eda35800", "5debd71c80ef", "5f4708dff883", "6d0ec6f7ec8d", "8b9459774d0a", "93940379f309",
    "bf7078090876", "e51af2e57cb6", "e7730b85175f", "ea6b2c004c96",
})  # fmt: skip


def digest_of(main: str, files: Mapping[str, bytes], twin: int = 0) -> str:
    pairs = ((name.encode(errors="replace"), content) for name, content in sorted(files.items()))
    of_files = digest([main.encode(errors="replace"), *(part for pair in pairs for part in pair)])
    return digest([of_files.encode(), b"%d" % twin]) if twin else of_files


def checksum_of(content: bytes) -> str:
    """Returns a short checksum of a file's content, which Windows line ends do not change."""
    return digest([content.replace(b"\r\n", b"\n")])[:12]


def holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False


@dataclass(frozen=True)
class Source:
    origin: str  # The folder that the files came from.
    main: str  # Empty for a program.
    files: dict[str, bytes]  # By their path from that folder.
    foreign: bool = False  # It is a submission, or came in someone else's run.
    stored_as: str = ""  # Its digest in a run folder.
    twin: int = 0  # Tells apart sources that have the same files, when their folders matter.

    @functools.cached_property
    def digest(self) -> str:
        return self.stored_as or digest_of(self.main, self.files, self.twin)

    @functools.cached_property
    def is_bundled(self) -> bool:
        """Returns whether the files are those of a bundled strategy, judging by content and never by a manifest."""
        is_listed = self.main.endswith(".py") and self.main in self.files.keys() & set(os.listdir(BUNDLED))
        return is_listed and all(holds(BUNDLED / name, content) for name, content in self.files.items())

    @functools.cached_property
    def was_bundled(self) -> bool:
        """Returns whether each file has shipped in some release, so that the source holds no user's code."""
        names = set(os.listdir(BUNDLED))
        return self.main in self.files and all(
            name in names and (checksum_of(content) in _RELEASED or holds(BUNDLED / name, content))
            for name, content in self.files.items()
        )

    @functools.cached_property
    def imports(self) -> frozenset[str]:
        """Returns the modules and the names that the Python files import."""
        trees = (syntax_tree(content) for name, content in self.files.items() if name.endswith(".py"))
        nodes = [node for tree in trees if tree for node in ast.walk(tree)]
        modules = {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
        return frozenset(modules | {node.name for node in nodes if isinstance(node, ast.alias)})

    @property
    def needs_watching(self) -> bool:
        """Returns whether the strategy must run in a worker, as users' strategies and the unbounded `search` must."""
        return not self.is_bundled or self.main == "search.py"

    @functools.cached_property
    def home(self) -> Path:
        return Path(os.path.abspath(self.origin))

    def changed(self) -> list[str]:
        """Returns the files whose originals have been altered or removed."""
        return [name for name, content in self.files.items() if name != PICKLE and not holds(self.home / name, content)]


def python_source(path: Path, bounds: Bounds = ALONE) -> Source:
    """Returns the source of a Python file, with its helpers and its data. Nothing is run."""
    bounds.check(path)
    own = OwnFiles(main := real(path.parent) / path.name, bounds)
    own.follow(own.add(main))
    own.take_surroundings()
    return Source(str(own.folder), path.name, own.files, bool(bounds.submission))


def starter_source(game: str) -> Source:
    """Returns the bot that `rummysim new` writes."""
    folder = Path(games.__path__[0], game)
    return Source(str(folder), "starter.py", {"starter.py": (folder / "starter.txt").read_bytes()})


def program_source(command: tuple[str, ...], folder: Path, bounds: Bounds = ALONE, *, typed: bool = False) -> Source:
    """Returns a program's source, its script or executable first. Only a `typed` command adds files from anywhere."""
    named = [Path(os.path.abspath(folder / word)) for word in command if is_file(folder / word)]
    named = [path for path in named if not (is_runtime(path, str(named[0])) or real(path) in bounds.rivals)]
    scripts = [path for path in named if path.suffix.lower() in SCRIPT_SUFFIXES]
    working = Path(os.path.abspath(folder))
    main = next(iter([*scripts[-1:], *(path for path in named if os.access(path, os.X_OK))]), None)
    for path in (working, *([main] if main else ())):
        bounds.check(path)
    own = OwnFiles(main or working / "_", bounds, working)
    for path in [*([main] if main else ()), *named * typed]:
        own.follow(own.add(path, is_code=path == main))
    own.follow(named)
    parts = [part for word in command[1:] for part in (word, *re.split("[:;=]", word))]  # As in a class path.
    own.follow_names([*paths_in(parts), *by_other_code(os.fsencode(" ".join(command[1:])), working)])
    own.take_surroundings()
    return Source(str(own.folder), "", own.files, bool(bounds.submission))


def object_source(strategy: Any) -> Source:
    """Returns the source of an object without a file: its pickle, and data that it names here or beside its script."""
    script = getattr(inspect.getmodule(strategy), "__file__", None)
    folders = Path.cwd(), Path(os.path.abspath(script or "_")).parent
    (pickled, held), own = pickle_strategy(strategy, folders), OwnFiles(folders[0] / PICKLE, ALONE, folders[1])
    own.follow(path for path in sorted(held) if path not in folders and path.suffix != ".py")
    own.follow_names(text for text in paths_in(strings_in(pickled)) if not text.isidentifier() and "*" not in text)
    return Source(str(own.folder), PICKLE, own.files | {PICKLE: pickled})
