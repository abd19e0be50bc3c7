"""A hand's distance is the fewest cards that it must change to be a valid declaration.

The measure is the MinDist of arXiv 2601.00024. Here it is found from the other side, as the most cards that can stay:
13 places take a pure sequence and up to three more groups, each with some of its natural cards, and jokers fill the
gaps of all but the first.
"""

from ctypes import Structure, c_int64, c_uint8
from typing import Annotated

from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, JOKER, SUIT, first_card, same_rank
from rummysim.engine.multisets import minus
from rummysim.engine.state import Hand
from rummysim.engine.wide_melds import all_jokers_in, naturals_in
from rummysim.games.indian.groups import ROWS, from_rows, in_rows, span_of
from rummysim.games.indian.rules import HAND_SIZE
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits, highest_bit, lowest_bit

_LONGEST = 5  # A longer sequence is two.
_MOST_OF_A_SIZE = 96  # Sixteen cards have at most 78 parts of groups with one number of cards.
Small = Annotated[int, c_uint8]


@record
class _Part(Structure):
    """A `_Part` is some natural cards of a group."""

    cards: int
    places: Small  # Those of the shortest group that has the cards.
    is_sequence: Small
    room: Small  # One more than the most places that a best choice with this part has left over, or 0.


@record
class _Parts(Structure):
    counts: Annotated[list[int], c_int64 * (_LONGEST + 1)]  # By size.
    parts: Annotated[list[_Part], _Part * (_MOST_OF_A_SIZE * (_LONGEST + 1))]


@record
class _Choice(Structure):
    pure: int  # Where the parts chosen so far are in their lists.
    path: Annotated[list[int], c_int64 * 3]
    pure_size: int
    places: int  # Those outside the pure sequence.
    jokers: int
    kept: int  # The most cards that can stay.
    with_ties: int
    joker_helps: int
    any_card_helps: int
    pures: _Parts
    others: _Parts


@inline
def _add(found: _Parts, cards: int, places: int, is_sequence: int) -> None:
    size = count_bits(cards)
    part = found.parts[size * _MOST_OF_A_SIZE + found.counts[size]]
    part.cards, part.places, part.is_sequence, part.room = cards, max(places, 3), is_sequence, 0
    found.counts[size] += 1


@inline
def _list_sequences(found: _Parts, cards: int) -> None:
    for size in range(_LONGEST + 1):
        found.counts[size] = 0
    rows = in_rows(cards)
    while cards:
        first = first_card(cards)
        cards ^= first
        near = others = rows & 30 * first & ROWS & 0xFFFF << (lowest_bit(first) & 48)
        while True:
            _add(found, from_rows(first | others), highest_bit(first | others) - lowest_bit(first) + 1, 1)
            if not others:
                break
            others = others - 1 & near


@inline
def _list_sets(found: _Parts, cards: int) -> None:
    while cards:
        first = first_card(cards)
        cards ^= first
        alike = others = cards & same_rank(first)
        _add(found, first, 1, 0)
        while others:
            _add(found, first | others, count_bits(others) + 1, 0)
            others = others - 1 & alike


@inline
def _forget(found: _Parts) -> None:
    for size in range(1, _LONGEST + 1):
        for place in range(found.counts[size]):
            found.parts[size * _MOST_OF_A_SIZE + place].room = 0


@inline
def _note(choice: _Choice, naturals: int, left: int, depth: int) -> None:
    """Notes a choice with so many natural cards outside the pure sequence, and so many places in no group."""
    kept, lacking = (
        choice.pure_size + min(naturals + choice.jokers, choice.places),
        choice.places - naturals - choice.jokers,
    )
    if kept > choice.kept and choice.with_ties:
        _forget(choice.pures)
        _forget(choice.others)
        choice.joker_helps = choice.any_card_helps = 0
    choice.kept = max(choice.kept, kept)
    if kept == choice.kept and choice.with_ties:
        # The pure sequence may only grow into places that no joker needs.
        pure = choice.pures.parts[choice.pure]
        pure.room = max(pure.room, 1 + min(left, max(lacking, 0)))
        choice.joker_helps |= lacking > 0
        choice.any_card_helps |= lacking > 0 and left >= 3
        for step in range(depth if lacking > 0 else 0):
            part = choice.others.parts[choice.path[step]]
            part.room = max(part.room, 1 + left)


@kernel
def choose_parts(
    choice: _Choice, once: int, twice: int, first: int, naturals: int, left: int, depth: int, sequences: int
) -> int:
    """Adds parts from the one at `first` on, the largest first, while they could keep as many cards as the best."""
    if sequences:
        _note(choice, naturals, left, depth)
    place = first % _MOST_OF_A_SIZE
    for size in range(first // _MOST_OF_A_SIZE if left >= 3 else 0, 0, -1):
        most = min(naturals + min(left // 3 * size, left) + choice.jokers, choice.places) + choice.pure_size
        while place < choice.others.counts[size]:
            if most + choice.with_ties <= choice.kept:
                return 0
            at = size * _MOST_OF_A_SIZE + place
            part = choice.others.parts[at]
            if (
                not part.cards & ~once
                and part.places <= left
                and (sequences or part.is_sequence or left - part.places >= 3)
            ):
                choice.path[depth] = at
                rest, rest_twice = once & ~(part.cards & ~twice), twice & ~part.cards
                choose_parts(
                    choice,
                    rest,
                    rest_twice,
                    at,
                    naturals + size,
                    left - part.places,
                    depth + 1,
                    sequences | part.is_sequence,
                )
            place += 1
        place = 0
    return 0


@inline
def _choose(choice: _Choice, hand: Hand, once: int, more: int, with_ties: int) -> None:
    choice.kept, choice.with_ties, choice.joker_helps, choice.any_card_helps = 0, with_ties, 0, 0
    _list_sequences(choice.pures, once & DECK)
    _list_sequences(choice.others, naturals_in(hand, once))
    _list_sets(choice.others, naturals_in(hand, once))
    largest = _LONGEST
    while largest and not choice.others.counts[largest]:
        largest -= 1
    for size in range(_LONGEST, 0, -1):
        for place in range(choice.pures.counts[size]):
            choice.pure, choice.pure_size = size * _MOST_OF_A_SIZE + place, size
            pure = choice.pures.parts[choice.pure]
            rest, rest_more = minus(once, more, pure.cards, 0)
            choice.places, choice.jokers = HAND_SIZE - pure.places, all_jokers_in(hand, rest, rest_more)
            naturals, twice = naturals_in(hand, rest), naturals_in(hand, rest_more)
            if not naturals:  # The second sequence then needs a natural card that is still to come.
                choice.jokers = min(choice.jokers, choice.places - 1)
            choose_parts(choice, naturals, twice, largest * _MOST_OF_A_SIZE, 0, choice.places, 0, int(not naturals))


@inline
def _joining(part: _Part) -> int:
    """Returns the cards that could join a part of a best choice, within the places that it has and that are left."""
    cards, places = part.cards, part.places + part.room - 1
    found = same_rank(cards) if not part.is_sequence and count_bits(cards) < places else 0
    options = SUIT << (lowest_bit(cards) & 48) if part.is_sequence else 0
    while options:
        found |= first_card(options) if span_of(cards | first_card(options)) <= places else 0
        options &= options - 1
    return found & ~cards


@inline
def _all_joining(found: _Parts) -> int:
    cards = 0
    for size in range(1, _LONGEST + 1):
        for place in range(found.counts[size]):
            part = found.parts[size * _MOST_OF_A_SIZE + place]
            if part.room:
                cards |= _joining(part)
    return cards


@kernel
def distance_of(hand: Hand, once: int, more: int) -> int:
    choice = _Choice()
    _choose(choice, hand, once, more, 0)
    return HAND_SIZE - choice.kept


@kernel
def improving_cards(hand: Hand, once: int, more: int) -> int:
    """Returns the mask of the cards with one more of which the distance would be less."""
    choice = _Choice()
    _choose(choice, hand, once, more, 1)
    jokers = JOKER | hand.now.wild if choice.joker_helps else 0
    others = DECK if choice.any_card_helps else _all_joining(choice.others)
    return 0 if choice.kept == HAND_SIZE else jokers | naturals_in(hand, others) | _all_joining(choice.pures)
