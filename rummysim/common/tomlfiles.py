"""Reads rules and strategy files, forgiving the slips that have only one meaning."""

import re
import tomllib
from pathlib import Path
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import read_text
from rummysim.common.values import unique_keys

_QUOTED_OR_COMMENT = re.compile(r'"[^"\n]*"|\'[^\'\n]*\'|#[^\n]*')
_BARE_SETTING = re.compile(r"([\w -]+)=([^\"'\[{#=]+)(#.*)?")
_TYPOGRAPHY = str.maketrans("“”„‘’\u00a0", '"""\'\' ')


def _too_deep(text: str) -> bool:
    depth = dots = 0
    for sign in re.findall(r"[\[\]{}.,\n]", _QUOTED_OR_COMMENT.sub("", text)):
        depth += (sign in "[{") - (sign in "]}")
        dots = dots + 1 if sign == "." else 0
        if max(depth, dots) > limits.NESTING:
            return True
    return False


def _with_quotes(line: str) -> str:
    """`Ace = Around` and `rediscard = TRUE` are not TOML, but they are clear."""
    found = _BARE_SETTING.fullmatch(line.strip())
    return f"'{found[1].strip()}' = '{found[2].strip()}'" if found else line


def read_toml(path: Path) -> dict[str, Any]:
    """The file's table, with its top-level keys in one spelling."""
    text = read_text(path, limits.TOML_MB)
    if _too_deep(text):
        raise InputError(f"{path} is nested deeper than the limit of {limits.NESTING} levels.")
    try:
        try:
            table = tomllib.loads(text)
        except ValueError:
            table = tomllib.loads("\n".join(map(_with_quotes, text.translate(_TYPOGRAPHY).split("\n"))))
        return unique_keys(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Write one `key = value` a line.") from None
