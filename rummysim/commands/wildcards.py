"""Expands `bots/*.py` on Windows, whose shells leave that to the program."""

import glob
import os

_TAKE_TEXT = ("--note", "--title")


def expanded(arguments: list[str]) -> list[str]:
    """As in a Unix shell, a pattern that matches nothing stays as it is."""
    found: list[str] = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_pattern = ("*" in word or "?" in word) and before.lower() not in _TAKE_TEXT
        matches = glob.glob(os.path.expanduser(word).replace("[", "[[]")) if is_pattern else []
        found += sorted(matches) or [word]
    return found
