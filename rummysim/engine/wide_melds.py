"""This module says which cards go together when some are jokers, in the terms that all games share."""

from rummysim.engine.masks import ACES, DECK, JOKER, ranks_held_twice, ranks_of, same_rank
from rummysim.engine.melds import completing
from rummysim.engine.multisets import jokers_in
from rummysim.engine.state import Hand, HouseRules
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits


@inline
def wild_cards(cut: int) -> int:
    """Returns the natural cards that a cut card makes wild."""
    return ACES if cut == JOKER else same_rank(cut)


@inline
def naturals_in(hand: Hand, cards: int) -> int:
    return cards & DECK & ~hand.now.wild


@inline
def all_jokers_in(hand: Hand, once: int, more: int) -> int:
    """Returns how many of the cards are jokers, printed or wild."""
    return jokers_in(once, more) + count_bits(once & hand.now.wild) + count_bits(more & hand.now.wild)


@inline
def window(rules: HouseRules, start: int, length: int) -> int:
    """Returns the clubs of the run of up to 13 cards from the rank `start`, or 0 if the rule for aces forbids it."""
    row = (1 << length) - 1 << start
    if row >> 13 and not (rules.round_aces or (rules.high_aces and row >> 13 == 1)):
        return 0
    return (row | row >> 13) & 0x1FFF


@inline
def within_reach(rules: HouseRules, cards: int, steps: int) -> int:
    """Returns the cards that are 1 to `steps` ranks from one of `cards` in its suit, if a run can span both."""
    up = down = cards
    found = 0
    for step in range(steps):
        passing = DECK if rules.round_aces or not step else DECK & ~ACES  # A run ends at an ace.
        up, down = up & passing, down & passing
        up = up << 1 & DECK | up >> 12 & rules.high_aces
        down = down >> 1 & DECK | (down & rules.high_aces) << 12
        found |= up | down
    return found


@inline
def paired(rules: HouseRules, once: int, twice: int, jokers: int) -> int:
    """Returns those of the natural cards that could make a meld with another of them and these jokers."""
    ranks = ranks_held_twice(once) | (ranks_of(twice) if rules.set_duplicates else 0)
    return once & (within_reach(rules, once, jokers + 1) | ranks * ACES)


@inline
def wide_outs(hand: Hand, once: int, more: int) -> int:
    """Returns the mask of the cards that make a meld with two of these. Of those held, it has only the jokers."""
    rules, naturals, twice = hand.rules, naturals_in(hand, once), naturals_in(hand, more)
    found = completing(rules, once & DECK) | (same_rank(twice) if rules.set_duplicates else 0)
    if all_jokers_in(hand, once, more):
        found |= within_reach(rules, naturals, 2) | same_rank(naturals)
    return found & ~naturals | (JOKER | hand.now.wild if paired(rules, naturals, twice, 1) else 0)
