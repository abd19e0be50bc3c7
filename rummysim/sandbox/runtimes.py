"""This module lists what a confined process needs in order to run: folders to read, and environment variables."""

import functools
import os
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rummysim import bundled

# An installation's own folders. The rest of its prefix may be someone's home or project.
_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "conf", "ssl", "release", "pyvenv.cfg")
_MARKS = ("pyvenv.cfg", "conda-meta", "lib/python3*", "lib/jvm.cfg", "include/node")
_SYSTEM = (
    "/usr/share", "/usr/local/share", "/usr/include", "/nix/store", "/etc/ld.so.cache", "/etc/alternatives",
    "/etc/fonts", "/etc/localtime", "/etc/os-release", "/etc/ssl/openssl.cnf", "/etc/crypto-policies", "/dev/zero",
    "/dev/random", "/dev/urandom", "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
)  # fmt: skip
_SETTINGS = ("java*", "python3*", "perl", "R")  # Debian keeps these parts of runtimes under /etc.
_PASSED_ON = (
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME", "PYENV_VERSION", "PYTHONHOME",
    "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
)  # fmt: skip
# Each worker has one core. And a thread that a library starts would not survive a fork.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ORT_INTRA_OP_NUM_THREADS"), "1"
)


def _is_installation(prefix: Path) -> bool:
    return any(next(prefix.glob(mark), None) for mark in _MARKS)


def _parts_of(prefix: Path) -> Iterator[Path]:
    """Yields an installation's folders, except links out of it, since a submission may bring its own environment."""
    prefix = Path(os.path.realpath(prefix))
    yield from (prefix / name for name in _PARTS if Path(os.path.realpath(prefix / name)).is_relative_to(prefix))


def _installations_of(program: Path) -> Iterator[Path]:
    """Yields the installed parts of a program, of its link's target, and of its virtual environment's base Python."""
    prefixes = [program.parent.parent, Path(os.path.realpath(program)).parent.parent]
    with suppress(OSError, ValueError):
        settings = (line.partition("=") for line in (prefixes[0] / "pyvenv.cfg").read_text().splitlines())
        prefixes += [Path(value.strip()).parent for key, _, value in settings if key.strip() == "home"]
    for prefix in filter(_is_installation, prefixes):
        yield from _parts_of(prefix)


def installations_named(words: Iterable[str], folder: Path) -> list[Path]:
    """Returns the parts of each installation that a word names, either by its folder or by a program in its `bin`."""
    paths = [Path(os.path.abspath(folder / word)) for word in words if os.path.exists(folder / word)]
    programs = [path / "bin" / "_" if path.is_dir() else path for path in paths]
    return [part for program in programs if program.parent.name == "bin" for part in _installations_of(program)]


@functools.cache
def python_paths() -> list[Path]:
    """Returns the folders of this Python, its packages and rummysim."""
    packages = [Path(entry) for entry in sys.path if {"site-packages", "dist-packages"} & set(Path(entry).parts)]
    own = [Path(__file__).parents[1], Path(bundled.__path__[0]), Path(site.getusersitepackages())]
    return [*_parts_of(Path(sys.prefix)), *_parts_of(Path(sys.base_prefix)), *packages, *own]


def is_runtime(path: Path, program: str = "") -> bool:
    return any(map(Path(os.path.realpath(path)).is_relative_to, readable_paths(program)))


def readable_paths(program: str = "") -> list[Path]:
    """Returns the paths that any strategy may read: the system, this Python, the PATH, and `program`'s installation."""
    return _readable_paths(program, os.environ.get("PATH", ""), os.environ.get("JAVA_HOME", ""))


@functools.cache
def _readable_paths(program: str, search_path: str, java: str) -> list[Path]:
    found = [*map(Path, _SYSTEM), *(path for name in _SETTINGS for path in Path("/etc").glob(name)), *python_paths()]
    found += [path for prefix in ("/", "/usr", "/usr/local") for path in _parts_of(Path(prefix))]
    for folder in map(Path, filter(os.path.isabs, search_path.split(os.pathsep))):
        if folder.name == "shims":  # pyenv and the like keep their versions beside the shims.
            found.append(folder.parent)
        elif folder.name in ("bin", "sbin"):
            found += [folder, *_installations_of(folder / "_")]
    for named in filter(None, (program, java and os.path.join(java, "bin", "java"))):
        found += _installations_of(Path(named))
    return list(dict.fromkeys(found))


def environment(scratch: Path | None = None, memory: int = 0) -> dict[str, str]:
    """Returns the variables of a process confined to `scratch`. Without `scratch`, they include all the user's."""
    fixed = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    if not scratch:
        return ONE_THREAD | dict(os.environ) | fixed
    # Java ignores HOME, TMPDIR and the memory limit, so it is told them as options.
    java = f'-XX:MaxRAM={memory} -XX:-UsePerfData "-Djava.io.tmpdir={scratch}" "-Duser.home={scratch}"'
    own = {"HOME": str(scratch), "TMPDIR": str(scratch), "USER": "bot", "JAVA_TOOL_OPTIONS": java}
    passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return ONE_THREAD | passed | fixed | own | {"PYTHONUSERBASE": site.getuserbase()}
