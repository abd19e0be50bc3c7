"""This module runs a strategy's file in its host, as a module that can import the helpers beside it."""

import importlib
import linecache
import sys
from importlib import machinery, util
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rummysim.common.files import decode

_PACKAGE = "_strategy"


def remember_text(filename: str, lines: list[str]) -> None:
    """Puts a file's lines in `linecache`, from which tracebacks and the compiler read them."""
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)


class _Loader(machinery.SourceFileLoader):
    """This loader reads UTF-8, UTF-16 or UTF-32 source, and never cached bytecode, which may not match the source."""

    def get_code(self, name: str) -> CodeType:
        text = decode(Path(self.path).read_bytes(), "replace")
        remember_text(self.path, [line + "\n" for line in text.split("\n")])
        return compile(text, self.path, "exec", dont_inherit=True)


def run_file(path: Path, root: str) -> ModuleType:
    """Runs a strategy's file, with helpers under `root`. Standard modules come first, as a bot may be random.py."""

    def finder(folder: str) -> Any:
        if not folder.startswith(root):
            raise ImportError
        compiled = machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
        return machinery.FileFinder(folder, (_Loader, [".py"]), compiled)

    is_taken = "." in path.stem or path.stem in sys.modules or path.stem in sys.stdlib_module_names
    sys.path_hooks.insert(0, finder)
    packages = (place for place, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(packages, len(sys.path)), str(path.parent))
    importlib.invalidate_caches()
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__, sys.argv = [str(path.parent)], [path.name]
    name = f"{_PACKAGE}.{path.stem.replace('.', '_')}"
    spec = util.spec_from_file_location(name, path, loader=_Loader(name, str(path)))
    assert spec and spec.loader
    # A pickle that a script has written finds that script's classes in `__main__`.
    module = sys.modules[name] = sys.modules["__main__"] = util.module_from_spec(spec)
    if not is_taken:
        sys.modules[path.stem] = module
    spec.loader.exec_module(module)
    return module
