"""Commands for people to copy."""

import os
import re
import shlex


def command_line(*words: object) -> str:
    """A rummysim command in which every word stays one word, and text, in this system's shell."""
    texts = ["rummysim", *map(str, words)]
    if os.name == "nt":
        return " ".join(text if re.fullmatch(r"[\w.:=/\\-]+", text) else f'"{text}"' for text in texts)
    return shlex.join(texts)
