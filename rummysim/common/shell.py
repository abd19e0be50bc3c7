"""This module writes shell commands for people to copy."""

import os
import re
import shlex


def command_line(*words: object) -> str:
    """Returns a rummysim command, quoted so that this system's shell takes each word as one literal argument."""
    texts = ["rummysim", *map(str, words)]
    if os.name == "nt":
        return " ".join(text if re.fullmatch(r"[\w.:=/\\-]+", text) else f'"{text}"' for text in texts)
    return shlex.join(texts)
