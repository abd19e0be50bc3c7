"""A snapshot of the files that make a strategy. It goes to the workers and into the run folder."""

import ast
import functools
import inspect
import linecache
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from rummysim import bundled, limits
from rummysim.errors import InputError
from rummysim.files import decode, read_bytes, write_atomically
from rummysim.native.cache import cache_folder
from rummysim.native.library import digest

BUNDLED = Path(bundled.__path__[0])
PICKLE = "strategy.pickle"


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
        return self.is_bundled and b"imagine(" not in self.files[self.main]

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
        return copy


def syntax_tree(content: bytes) -> ast.Module | None:
    """None for a file that is not Python: loading it will say why."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(decode(content))
    return None


def _may_name_data(text: str) -> bool:
    return 0 < len(text) < 200 and not text.endswith((".log", ".py"))


def _mentioned(name: str, tree: ast.Module) -> Iterator[Path]:
    """Relative paths that a module may need: what it imports, and any file that it names in a string."""
    package = Path(name).parent
    for node in ast.walk(tree):
        modules: list[Path] = []
        if isinstance(node, ast.Import):
            modules = [Path(*alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = Path(*package.parts[: len(package.parts) + 1 - node.level]) if node.level else Path()
            base = base.joinpath(*(node.module or "").split("."))
            modules = [base, *(base / alias.name for alias in node.names)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _may_name_data(node.value):
            yield package / node.value
        for module in modules:
            for level in [module, *module.parents][:-1]:
                yield level.with_name(level.name + ".py")
                yield level / "__init__.py"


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
        tree = syntax_tree(files[name]) if name == path.name or name.endswith(".py") else None
        for wanted in _mentioned(name, tree) if tree else ():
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
    """A class, an instance or a module without a file, pickled by value with the text of its functions."""
    import cloudpickle

    home: ModuleType | None
    if isinstance(strategy, ModuleType):
        members = {name: getattr(strategy, name, None) for name in ("draw", "lay", "discard", "Me", "__doc__")}
        home, shipped = strategy, members
    else:
        cls = strategy if inspect.isclass(strategy) else type(strategy)
        members, home, shipped = dict(inspect.getmembers(cls)), sys.modules.get(cls.__module__), strategy
    texts = {}
    for member in [*members.values(), *(vars(home).values() if home else ())]:
        if inspect.isfunction(member) and member.__globals__.get("__name__") == getattr(home, "__name__", ""):
            name = member.__code__.co_filename
            linecache.checkcache(name)
            texts[name] = linecache.getlines(name, member.__globals__)
    by_value = home is not None and sys.modules.get(home.__name__) is home
    try:
        if by_value:
            cloudpickle.register_pickle_by_value(home)
        content = pickle.dumps((sys.path, texts, cloudpickle.dumps(shipped)))
    except Exception as error:
        raise InputError(f"This strategy cannot be sent to the workers: {error}. Put it in a file.") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(home)
    return Source(str(BUNDLED), PICKLE, {PICKLE: content})
