"""This module names the differences between two ways to play a turn, in the terms that all games share."""

from rummysim.engine.masks import DECK
from rummysim.engine.moves import DRAW_DISCARD, is_lay, kind_of

DRAWS = dict.fromkeys(("took the discard", "left the discard"), "draw")
DISCARDS = dict.fromkeys(("discarded a higher card", "discarded a lower card", "discarded another suit"), "discard")


def laid_in(moves: list[int]) -> int:
    return sum(move & DECK for move in moves if is_lay(move))


def other_draw(played: int, instead: int) -> str | None:
    took, would_take = (kind_of(move) == DRAW_DISCARD for move in (played, instead))
    return None if took == would_take else "took the discard" if took else "left the discard"


def other_discard(played: int, instead: int) -> str | None:
    if played & DECK == instead & DECK:
        return None
    ours, theirs = ((move & DECK).bit_length() - 1 & 15 for move in (played, instead))
    return "discarded another suit" if ours == theirs else f"discarded a {'higher' if ours > theirs else 'lower'} card"
