"""This module finds the files that a strategy's source names, without running any of it."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rummysim.common.files import decode

SCRIPT_SUFFIXES = frozenset({
    ".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".java", ".jar", ".kts", ".scala", ".sh", ".bat", ".cmd", ".ps1",
    ".rb", ".pl", ".lua", ".php", ".r", ".jl", ".go", ".dll", ".exe", ".wasm", ".hs", ".ml", ".rkt", ".clj", ".dart",
})  # fmt: skip
CODE_SUFFIXES = SCRIPT_SUFFIXES | {".class", ".pm", ".so", ".node"}
# Matches a module's name in a pickle of protocol 4 or later, or earlier. NumPy, joblib and PyTorch embed plain pickles.
_PICKLED_NAME = re.compile(rb"\x8c.([\w.]{1,200}+)\x94|c([\w.]{1,200}+)\n[\w.]{1,200}+\n", re.DOTALL)
_DOTTED_NAME = re.compile(r"(\.{0,9})(\w+(?:\.\w+)*)")
_GAP = re.compile(r"\{[^{}]*\}|%\d*[ds]|[*?]+|^(?=\.\w+$)")  # What a program fills in to make a file's name.
_SHELL = re.compile(rb"#!.*sh\b")  # In a shell script, any word may be a path.


def syntax_tree(content: bytes) -> ast.Module | None:
    """Returns the syntax tree of Python source, or None if it does not parse. Loading the file reports the reason."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(decode(content, "replace"))
    return None


def _opens_to_write(call: ast.Call) -> bool:
    modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    is_open = isinstance(call.func, ast.Name) and call.func.id == "open"
    return is_open and any(isinstance(mode, ast.Constant) and mode.value in ("w", "a", "wb", "ab") for mode in modes)


def _strings(tree: ast.Module) -> Iterator[str]:
    """Yields the strings that may be paths to read, but not keys or compared words, which name folders by chance."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        inside = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call) and _opens_to_write(node):
            continue
        if isinstance(node, ast.JoinedStr):
            yield "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values)
        for child in inside:
            text = child.value if isinstance(child, ast.Constant) else None
            is_a_word = isinstance(node, ast.Dict | ast.Subscript | ast.Compare | ast.MatchValue | ast.Expr)
            if isinstance(text, str) and not (is_a_word and text.isidentifier()):
                yield text
        waiting += inside


def paths_in(texts: Iterable[str]) -> Iterator[str]:
    """Yields the texts that may be paths, made relative, with a star for each part that code fills in."""
    for text in texts:
        if 0 < len(text) < 200 and text.isprintable() and not text.endswith((".log", ".py")):
            pattern = _GAP.sub("*", text.lstrip("/") if text.count("/") == 1 else text.removeprefix("*/"))
            if "*" not in pattern or re.search(r"\.\w+$", pattern):
                yield pattern


def _files_of(modules: Iterable[Path]) -> Iterator[str]:
    for module in modules:
        for level in [module, *module.parents][:-1]:
            yield from (f"{level}.py", f"{level}/__init__.py")


def _module_path(package: Path, level: int, name: str) -> Path:
    base = Path(*package.parts[: len(package.parts) + 1 - level]) if level else Path()
    return base.joinpath(*name.split("."))


def _by_python(package: Path, content: bytes) -> Iterator[str]:
    if not (tree := syntax_tree(content)):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from _files_of(_module_path(package, 0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = _module_path(package, node.level, node.module or "")
            yield from _files_of([base, *(base / alias.name for alias in node.names)])
    imports_by_name = b"import_module" in content or b"__import__" in content
    for text in paths_in(_strings(tree)):
        yield from (str(package / text), text)
        if imports_by_name and (dotted := _DOTTED_NAME.fullmatch(text)):
            yield from _files_of([_module_path(package, len(dotted[1]), dotted[2])])


def by_other_code(content: bytes, folder: Path) -> Iterator[str]:
    """Yields the paths written in code of any language, and the code in `folder` that is named without a suffix."""
    words = {os.fsdecode(word) for word in re.findall(rb"[\w./-]{1,200}", content)}
    yield from paths_in(words if _SHELL.match(content) else (word for word in words if not word.isalnum()))
    yield from paths_in(map(os.fsdecode, re.findall(rb"[\"'`]([^\"'`\n]{1,200})[\"'`]", content)))
    stems = {"node_modules", "package.json"} if re.search(rb"\b(require|import)\b", content) else set()
    stems |= {part for word in words for part in (word, *re.split("[./]", word))}
    with suppress(OSError):
        for path in folder.iterdir():
            is_code = path.suffix.lower() in CODE_SUFFIXES and path.stem.partition("$")[0] in stems
            is_package = path.is_dir() and any(f"/{path.name}/" in f"/{word}" for word in words)
            if is_code or is_package or (path.name in stems and not path.name.isalnum()):
                yield path.name


def mentioned(name: str, content: bytes, folder: Path, is_code: bool) -> Iterator[str]:
    """Yields the files and folders that a file in `folder` may need, as relative paths and patterns."""
    place = Path(name)
    if place.suffix.lower() == ".py":
        yield from _by_python(place.parent, content)
    elif is_code:
        yield from (str(place.parent / found) for found in by_other_code(content, folder / place.parent))
    elif not name.endswith((".json", ".csv")):
        names = {(found[1] or found[2]).decode() for found in _PICKLED_NAME.finditer(content)}
        yield from _files_of(Path(*module.split(".")) for module in names)
