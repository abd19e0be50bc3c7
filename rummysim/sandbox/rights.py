"""`Rights` say what strategies may do in one command. Only the person who gives the command can grant them."""

import dataclasses
import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import Range
from rummysim.sandbox import linux

log = logging.getLogger("rummysim")
USUAL_MEMORY, _LEAST_MEMORY = 2 << 30, 128 << 20
CANNOT_CONFINE = "cannot confine strategies (that takes Linux 5.13 or later, with Landlock)"


class RightsOptions(TypedDict, total=False):
    trust: bool
    allow: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
    memory_limit: int | str | None


@dataclass(frozen=True)
class Rights:
    trusted: bool = False  # Strategies are not confined.
    allowed: tuple[str, ...] = ()  # Real paths that they may read besides their own files.
    memory: int | None = None  # In bytes, or None for USUAL_MEMORY.
    hidden: tuple[str, ...] = ()  # Run folders. They hold seeds, so they stay closed even within `allowed`.

    def flags(self) -> list[str]:
        words = ["--trust"] * self.trusted + [word for path in self.allowed for word in ("--allow", path)]
        return words + (["--memory-limit", f"{self.memory >> 20}MB"] if self.memory else [])

    def on_this_system(self, foreign: str = "") -> "Rights":
        """Returns the rights that apply here. Without Landlock, strategies are trusted, or refused if `foreign`."""
        if self.trusted or linux.landlock_version():
            return self
        if foreign:
            raise InputError(
                f"This system {CANNOT_CONFINE}, and {foreign} may be someone else's. It would run with your rights. "
                "If you trust it, add --trust."
            )
        log.warning("This system %s, so yours run with your rights.", CANNOT_CONFINE)
        return dataclasses.replace(self, trusted=True)


def _read_size(given: object) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *(?:([kmgt])i?)?b?", str(given).strip().lower())
    size = int(float(found[1]) * 1024 ** " kmgt".index(found[2] or " ")) if found else 0
    if not _LEAST_MEMORY <= size <= 2**50:
        raise InputError(f"memory-limit cannot be {quoted(given)}. Give 128MB or more, as in 500MB or 4GB.")
    return size


def _read_paths(given: Any) -> tuple[str, ...]:
    names = [given] if isinstance(given, str | os.PathLike) else list(given or ())
    for name in names:
        if not (isinstance(name, str | os.PathLike) and os.path.exists(os.path.expanduser(name))):
            raise InputError(f"There is no {quoted(str(name))} to allow. Give a file or a folder that exists.")
    return tuple(os.path.realpath(os.path.expanduser(name)) for name in names)


def read_rights(given: Mapping[str, Any]) -> Rights:
    for key in given.keys() - RightsOptions.__annotations__.keys():
        raise InputError(f"There is no option {quoted(key)}. {suggestion(key, RightsOptions.__annotations__)}")
    memory = None if given.get("memory_limit") is None else _read_size(given["memory_limit"])
    trusted = Range(bool).read("trust", given.get("trust") or False)
    if memory and trusted:
        raise InputError("--trust lifts the limit on memory too. Give either that or --memory-limit.")
    return Rights(trusted, _read_paths(given.get("allow")), memory)
