"""Pages and charts break a long name at the same places: after its separators, and not inside a number."""

import re

_LONGEST = 20
# A comma between digits groups thousands.
_AFTER_SEPARATORS = re.compile(r"(?<= )|(?<=[:/])(?! )|(?<=,)(?![\d ])")
_NUMBER_OR_LETTER = re.compile(r"[-+]?\d[\d.,]*|.")


def _filled(parts: list[str], width: int) -> list[str]:
    """Joins as many of the parts as fit into each line."""
    lines = [""]
    for part in parts:
        if lines[-1] and len((lines[-1] + part).rstrip()) > width:
            lines.append("")
        lines[-1] += part
    return lines


def pieces(text: str, longest: int = _LONGEST) -> list[str]:
    """Cuts text where a line may end. Only a piece that is too long is cut further, at the best places left."""
    found = _AFTER_SEPARATORS.split(text)
    for cut in (re.compile(r"(?<=[=_])").split, _NUMBER_OR_LETTER.findall, list):
        found = [
            part
            for piece in found
            for part in (_filled(cut(piece), longest // 2) if len(piece.rstrip()) > longest else [piece])
        ]
    return found


def wrapped(text: str, width: int) -> str:
    return "\n".join(line.rstrip() for line in _filled(pieces(text, width), width))
