"""These are the errors that rummysim raises on purpose. Each message names a cause and, if there is one, the cure."""

import difflib
from collections.abc import Iterable


class RummysimError(Exception):
    """`RummysimError` is the base of rummysim's errors. It is raised itself when a run cannot go on."""

    exit_status = 1


class InputError(RummysimError, ValueError):
    """An argument or a file cannot be used as it is."""

    exit_status = 2


class StrategyError(RummysimError):
    """A strategy failed: an illegal move, an exception, an exit or a hang."""


class RecordError(RummysimError):
    """A game record is damaged or breaks the rules."""


def quoted(value: object) -> str:
    """Returns the `repr` of a user's value, made safe and short enough to put in a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "a value too large to show"
    return text if len(text) <= 80 else text[:77] + "..."


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Returns a sentence that offers the choice nearest to `word`, or else all of the choices."""
    names = list(choices)
    near = difflib.get_close_matches(str(word)[:100].lower(), names, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(names)}."
