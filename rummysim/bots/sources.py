"""A snapshot of the files that make a strategy. It goes to the workers and into the run folder."""

import ast
import functools
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummysim import bundled, limits
from rummysim.bots.pickling import pickle_strategy
from rummysim.files import decode, read_bytes, write_atomically
from rummysim.native.cache_files import cache_folder, mark_as_used
from rummysim.native.object_cache import digest

BUNDLED = Path(bundled.__path__[0])
PICKLE = "strategy.pickle"
# A module's name in a pickle, from protocol 4 on and before it. NumPy, joblib and PyTorch embed pickles as they are.
_PICKLED_NAME = re.compile(rb"\x8c.([\w.]{1,200}+)\x94|c([\w.]{1,200}+)\n[\w.]{1,200}+\n", re.DOTALL)
_DOTTED_NAME = re.compile(r"(\.{0,9})(\w+(?:\.\w+)*)")


@dataclass(frozen=True)
class Source:
    origin: str  # The folder that the files came from.
    main: str
    files: dict[str, bytes]  # By their path in that folder.

    def __reduce__(self) -> tuple[Any, ...]:
        # What is cached below is true of this machine only.
        return Source, (self.origin, self.main, self.files)

    @functools.cached_property
    def digest(self) -> str:
        pairs = ((name.encode(errors="replace"), content) for name, content in sorted(self.files.items()))
        return digest([self.main.encode(errors="replace"), *(part for pair in pairs for part in pair)])

    @functools.cached_property
    def is_bundled(self) -> bool:
        return self.main.endswith(".py") and self.found_in(BUNDLED)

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
        return frozenset(text for tree in trees if tree for text in _data_names(tree) if not Path(text).anchor)

    def found_in(self, folder: Path) -> bool:
        try:
            return all((folder / name).read_bytes() == content for name, content in self.files.items())
        except OSError:
            return False

    def write_to(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, content, durable=True)

    @functools.cached_property
    def folder(self) -> Path:
        """A folder with exactly these files: their own, unless they were edited or are on another machine."""
        if self.found_in(Path(self.origin)):
            return Path(self.origin)
        copy = cache_folder() / "sources" / self.digest
        if not self.found_in(copy):
            self.write_to(copy)
            for name in self.files:
                (copy / name).chmod(0o700)
        mark_as_used(copy)
        return copy


def syntax_tree(content: bytes) -> ast.Module | None:
    """None for a file that is not Python: loading it will say why."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(decode(content))
    return None


def _opens_to_write(call: ast.Call) -> bool:
    modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    is_open = isinstance(call.func, ast.Name) and call.func.id == "open"
    return is_open and any(isinstance(mode, ast.Constant) and mode.value in ("w", "a", "wb", "ab") for mode in modes)


def _data_names(tree: ast.Module) -> Iterator[str]:
    nodes = list(ast.walk(tree))
    written = {node.args[0] for node in nodes if isinstance(node, ast.Call) and node.args and _opens_to_write(node)}
    for node in nodes:
        text = node.value if isinstance(node, ast.Constant) and node not in written else None
        if isinstance(text, str) and 0 < len(text) < 200 and not text.endswith((".log", ".py")):
            yield text


def _files_of(modules: Iterable[Path]) -> Iterator[Path]:
    for module in modules:
        for level in [module, *module.parents][:-1]:
            yield level.with_name(level.name + ".py")
            yield level / "__init__.py"


def _module_path(package: Path, level: int, name: str) -> Path:
    base = Path(*package.parts[: len(package.parts) + 1 - level]) if level else Path()
    return base.joinpath(*name.split("."))


def _mentioned(name: str, content: bytes) -> Iterator[Path]:
    """Relative paths that a module may need: what it imports, and any file that it names in a string."""
    package, tree = Path(name).parent, syntax_tree(content)
    if not tree:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from _files_of(_module_path(package, 0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = _module_path(package, node.level, node.module or "")
            yield from _files_of([base, *(base / alias.name for alias in node.names)])
    imports_by_name = b"import_module" in content or b"__import__" in content
    for text in _data_names(tree):
        yield from (package / text, Path(text))
        if imports_by_name and (dotted := _DOTTED_NAME.fullmatch(text)):
            yield from _files_of([_module_path(package, len(dotted[1]), dotted[2])])


def _pickled_modules(name: str, content: bytes, folder: Path) -> Iterator[Path]:
    """The files of the modules in the folder that a data file names, if it holds a pickle."""
    if name.endswith((".json", ".csv")):
        return
    names = {(found[1] or found[2]).decode() for found in _PICKLED_NAME.finditer(content)}
    with suppress(OSError):
        beside = {entry.removesuffix(".py") for entry in os.listdir(folder)}
        yield from _files_of(Path(*module.split(".")) for module in sorted(names) if module.split(".")[0] in beside)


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
        for wanted in _mentioned(name, files[name]) if is_code else _pickled_modules(name, files[name], folder):
            key = wanted.as_posix()
            if key not in files and not wanted.anchor and ".." not in wanted.parts and is_file(folder / key):
                files[key] = read_bytes(folder / key, limits.STRATEGY_FILE_MB)
                unread.append(key)
    return Source(str(folder), path.name, files)


def program_source(command: tuple[str, ...], folder: Path) -> Source:
    """The last file that a command names, usually its script, with those that it names beside it."""
    named = [(folder / word).absolute() for word in command if is_file(folder / word)]
    named = [path for path in named if path.stat().st_size <= limits.STRATEGY_FILE_MB * 2**20]
    home = named[-1].parent if named else folder
    files = {path.name: read_bytes(path, limits.STRATEGY_FILE_MB) for path in named if path.parent == home}
    return Source(str(home), "", files)


def object_source(strategy: Any) -> Source:
    """A class, an instance or a module without a file."""
    return Source(str(BUNDLED), PICKLE, {PICKLE: pickle_strategy(strategy)})
