"""The errors that rummysim raises on purpose. Each names a cause and, where there is one, the cure."""

import difflib
from collections.abc import Iterable


class RummysimError(Exception):
    """The base of all of rummysim's errors, and what a run that cannot go on raises."""

    exit_status = 1


class InputError(RummysimError, ValueError):
    """An argument or a file cannot be used as it is."""

    exit_status = 2


class StrategyError(RummysimError):
    """A strategy failed: an illegal move, an exception, an exit or a hang."""


class RecordError(RummysimError):
    """A game record is damaged or breaks the rules."""


def quoted(value: object) -> str:
    """A user's value, safe and short enough to put in a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "a value too large to show"
    return text if len(text) <= 80 else text[:77] + "..."


def suggestion(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or else all of them."""
    names = list(choices)
    near = difflib.get_close_matches(str(word)[:100].lower(), names, n=1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(names)}."
