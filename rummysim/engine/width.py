"""Cards are wide in a game with two decks, jokers or wild cards. Machine code for a plain deck leaves that out."""

from rummysim.engine.state import Hand
from rummysim.jit.decorators import inline, late_bound


@late_bound
def may_be_wide(hand: Hand) -> int:
    """Returns whether this code is made for wide cards. In a game's machine code that is a constant."""
    return hand.rules.tags


@inline
def is_wide(hand: Hand) -> bool:
    return may_be_wide(hand) != 0 and hand.rules.tags != 0


def never(hand: Hand) -> int:
    return 0


def always(hand: Hand) -> int:
    return 1
