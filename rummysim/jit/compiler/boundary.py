"""What a bot may read. Machine code runs on the real game, and the runtime checks no index of its own.

Private names are read only by the side that they belong to, so a bot cannot reach our insides through what it holds.
`stand_ins` sees to it that it holds nothing of ours that `rummysim.bot` does not offer.
"""

from typing import Any

from rummysim.jit.compiler.errors import UnsupportedError

_OPERATORS = "getitem contains len eq ne lt le gt ge or and xor add sub mul str"
_HARMLESS = frozenset({"__name__", "_replace", *(f"__{name}__" for name in _OPERATORS.split())})


def refusal(name: str) -> UnsupportedError:
    return UnsupportedError(f"{name} is not part of the bot API; use the names that it documents")


def is_private(name: str) -> bool:
    return name.startswith("_") and name not in _HARMLESS


def is_ours(module: Any) -> bool:
    """By its name. The bundled bots are bots like any other."""
    parts = str(module).split(".")
    return parts[0] == "rummysim" and parts[1:2] != ["bundled"]
