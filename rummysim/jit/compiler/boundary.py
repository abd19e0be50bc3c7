"""These checks limit what a bot may read, since machine code runs on the real game and the runtime trusts its indices.

A bot may read only its own private names, and rummysim only rummysim's, so no object leads a bot to the internals.
`bots.compiled.stand_ins` ensures that a bot holds nothing of rummysim's that `rummysim.bot` does not offer.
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
    """Returns whether a module's name belongs to rummysim. The bundled bots do not count: they are ordinary bots."""
    parts = str(module).split(".")
    return parts[0] == "rummysim" and parts[1:2] != ["bundled"]
