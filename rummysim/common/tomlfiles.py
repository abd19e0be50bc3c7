"""This module reads the TOML of rules and strategy files."""

import re
import tomllib
from pathlib import Path
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import read_text
from rummysim.common.values import unique_keys

_QUOTED_OR_COMMENT = re.compile(r'"[^"\n]*"|\'[^\'\n]*\'|#[^\n]*')
_SYNTAX = 'Write one `key = value` a line, with words in straight quotes and switches in lower case: "low", true.'


def _too_deep(text: str) -> bool:
    depth = dots = 0
    for sign in re.findall(r"[\[\]{}.,\n]", _QUOTED_OR_COMMENT.sub("", text)):
        depth += (sign in "[{") - (sign in "]}")
        dots = dots + 1 if sign == "." else 0
        if max(depth, dots) > limits.NESTING:
            return True
    return False


def read_toml(path: Path) -> dict[str, Any]:
    """Returns a TOML file's table, with its top-level keys in their canonical spelling."""
    text = read_text(path, limits.TOML_MB)
    if _too_deep(text):
        raise InputError(f"{path} is nested deeper than the limit of {limits.NESTING} levels.")
    try:
        return unique_keys(tomllib.loads(text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_SYNTAX}") from None
