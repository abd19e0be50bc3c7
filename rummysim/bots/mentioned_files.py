"""The files that a bot's source names. Only these are known before it runs, and they decide its digest."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rummysim.files import decode

# A module's name in a pickle, from protocol 4 on and before it. NumPy, joblib and PyTorch embed pickles as they are.
_PICKLED_NAME = re.compile(rb"\x8c.([\w.]{1,200}+)\x94|c([\w.]{1,200}+)\n[\w.]{1,200}+\n", re.DOTALL)
_DOTTED_NAME = re.compile(r"(\.{0,9})(\w+(?:\.\w+)*)")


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


def data_names(tree: ast.Module) -> Iterator[str]:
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


def mentioned(name: str, content: bytes) -> Iterator[Path]:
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
    for text in data_names(tree):
        yield from (package / text, Path(text))
        if imports_by_name and (dotted := _DOTTED_NAME.fullmatch(text)):
            yield from _files_of([_module_path(package, len(dotted[1]), dotted[2])])


def pickled_modules(name: str, content: bytes, folder: Path) -> Iterator[Path]:
    """The files of the modules in the folder that a data file names, if it holds a pickle."""
    if name.endswith((".json", ".csv")):
        return
    names = {(found[1] or found[2]).decode() for found in _PICKLED_NAME.finditer(content)}
    with suppress(OSError):
        beside = {entry.removesuffix(".py") for entry in os.listdir(folder)}
        yield from _files_of(Path(*module.split(".")) for module in sorted(names) if module.split(".")[0] in beside)
