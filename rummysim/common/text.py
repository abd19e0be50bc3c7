"""This module makes users' text safe to show, and words counts and lists."""

import re
from collections.abc import Sequence

_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_UNUSUAL = re.compile(r"[^\t\n -~]+")
_JOINERS = "\u200c\u200d"  # Persian, the Indic scripts and emoji are spelled with these.


def is_printable(letter: str) -> bool:
    return letter.isprintable() or letter in _JOINERS


def printable(text: str) -> str:
    """Replaces unprintable characters, which could move a terminal's cursor or reverse a line. Line feeds stay."""
    return "".join(
        letter if is_printable(letter) or letter == "\n" else " " if letter.isspace() else "?" for letter in text
    )


def for_log(output: bytes) -> bytes:
    """Returns a strategy's output without colours, cursor movements and unprintable characters."""
    text = _ESCAPE.sub("", output.decode(errors="replace")).replace("\r\n", "\n").replace("\r", "\n")
    return _UNUSUAL.sub(lambda found: printable(found[0]), text).encode()


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} others"
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
