"""This module names the differences between two ways to play a turn, in the terms that all games share."""

from rummysim.engine.masks import ANY_CARD, DECK, JOKER, ranks_of
from rummysim.engine.moves import DRAW_DISCARD, cards_in, is_drop, is_lay, is_swap, kind_of
from rummysim.engine.multisets import Multiset, cards_listed, jokers_in, multiset_of, with_jokers
from rummysim.engine.state import DROPPING, Hand

DRAWS = dict.fromkeys(("took the discard", "left the discard"), "draw")
DISCARDS = dict.fromkeys(("discarded a higher card", "discarded a lower card", "discarded another suit"), "discard")


def laid_in(moves: list[int]) -> Multiset:
    """Returns the cards that leave a hand for the table. A joker that a swap has just brought is not among them."""
    once, more = multiset_of(
        card for move in moves if is_lay(move) for card in cards_listed(*cards_in(move)) if card != JOKER
    )
    jokers = sum(jokers_in(*cards_in(move)) - is_swap(move) for move in moves if is_lay(move))
    return with_jokers(once, more, jokers)


def other_draw(hand: Hand, played: int, instead: int) -> tuple[list[str], str | None]:
    """Compares two ways to begin a turn. Returns the decisions that both faced, and the first difference."""
    faced = ["drop"] * (hand.phase == DROPPING)
    if is_drop(played) or is_drop(instead):
        return faced, None if is_drop(played) == is_drop(instead) else "dropped" if is_drop(played) else "played on"
    took, would_take = (kind_of(move) == DRAW_DISCARD for move in (played, instead))
    return [*faced, "draw"], None if took == would_take else "took the discard" if took else "left the discard"


def other_discard(played: int, instead: int) -> str | None:
    if played & ANY_CARD == instead & ANY_CARD:
        return None
    ours, theirs = (ranks_of(move & DECK) for move in (played, instead))
    return "discarded another suit" if ours == theirs else f"discarded a {'higher' if ours > theirs else 'lower'} card"
