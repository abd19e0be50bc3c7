"""These helpers inspect Python objects. Loading a bot needs them too, so they import nothing of the compiler."""

import sysconfig
from pathlib import Path
from types import MemberDescriptorType
from typing import Any

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def is_library_file(file: Path) -> bool:
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    if installed:
        return "rummysim" not in file.parts
    return file.name.startswith("<frozen") or STANDARD_LIBRARY in file.parents


def attributes_of(thing: Any) -> dict[str, Any]:
    """Returns an object's attributes by name, including those in its slots."""
    members = (member for cls in type(thing).__mro__ for member in vars(cls).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType) and name != "__dict__"]
    return {name: getattr(thing, name) for name in slots if hasattr(thing, name)} | getattr(thing, "__dict__", {})
