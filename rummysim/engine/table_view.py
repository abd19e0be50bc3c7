"""This module describes a position for a page, as the members of a JSON object. A page that plays compiles it.

A card is two letters, and a space separates groups of cards. In a meld, `=` before a card makes it a joker that stands
for that card. The last group of a hand is its loose cards.
"""

import json
import re
from collections.abc import Sequence
from ctypes import Structure
from typing import Any

from rummysim.engine import seam
from rummysim.engine.copies import clear_hand, small_hand
from rummysim.engine.masks import ACES, DECK, JOKER, first_card, lowest_card, ranks_of
from rummysim.engine.melds import is_meld
from rummysim.engine.moves import is_draw
from rummysim.engine.multisets import copies_of, without_card
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import OVER, Hand, PerSeat
from rummysim.engine.text import Text, put_card, put_meld, say
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of_text, count_bits, lowest_bit

Position = dict[str, Any]


@record
class _BySeat(Structure):
    seat: PerSeat
    points: PerSeat


@subroutine
def _put_loose(out: Text, once: int, more: int, wild: int) -> None:
    """Writes cards by rank or, where sequences come first, by suit. Jokers and wild cards come last."""
    while once:
        naturals = once & DECK & ~wild
        card = lowest_card(naturals) if naturals and not wild else first_card(naturals or once)
        put_card(out, card)
        once, more = without_card(once, more, card)


@subroutine
def _put_with_wild_cards(out: Text, once: int, more: int, wild: int) -> None:
    """Writes a group with its wild cards and jokers in the gaps of a sequence, and any others last."""
    naturals, jokers, jokers_more = once & ~wild, once & wild, more & copies_of(wild)
    high_ace = naturals & ACES if ranks_of(naturals) >> 8 and count_bits(ranks_of(naturals)) > 1 else 0
    expected = 0  # The card after the one before.
    while naturals:
        card = first_card(naturals & ~high_ace or naturals)
        place = card << 13 if card == high_ace else card
        if jokers and 0 < expected < place and lowest_bit(expected) >> 4 == lowest_bit(place) >> 4:
            card, place = first_card(jokers), expected
            jokers, jokers_more = without_card(jokers, jokers_more, card)
        put_card(out, card)
        naturals, expected = naturals & ~card, place << 1
    _put_loose(out, jokers, jokers_more, wild)


@subroutine
def put_hand(out: Text, hand: Hand, seat: int, spare: Hand) -> int:
    """Writes a seat's cards in their best melds, and returns what the cards count."""
    clear_hand(spare)
    spare.rules, spare.phase, spare.now.wild = hand.rules, hand.phase, hand.now.wild
    if hand.phase == OVER:
        spare.now.own = hand.now.own
    spare.rules.one_meld_per_turn = spare.rules.layoff_needs_meld = spare.rules.must_discard = 0
    spare.now.hands[0], spare.now.more.hands[0] = hand.now.hands[seat], hand.now.more.hands[seat]
    counted = seam.lay_out(spare) if hand.now.hands[seat] else 0
    for number in range(spare.now.meld_count):
        once, more = spare.melds[number], spare.melds_more[number]
        if hand.now.wild and (once & JOKER or more or not is_meld(hand.rules, once)):
            _put_with_wild_cards(out, once, more, hand.now.wild | JOKER)
        else:
            put_meld(out, once, more, spare.declared[number], "", "")
        say(out, " ")
    _put_loose(out, spare.now.hands[0], spare.now.more.hands[0], hand.now.wild)
    return counted


@subroutine
def put_numbers(out: Text, key: str, numbers: list[int], places: int) -> None:
    """Writes a list with the numbers of those places that have a bit in `places`."""
    say(out, ',"%s":[', address_of_text(key))
    while places:
        say(out, "%d," if places & places - 1 else "%d", numbers[lowest_bit(places)])
        places &= places - 1
    say(out, "]")


@subroutine
def _put_seats(out: Text, hand: Hand, spare: Hand) -> None:
    now, each, everyone = hand.now, _BySeat(), (1 << hand.rules.players) - 1
    for seat in range(hand.rules.players):
        say(out, ',"cards%d":"', seat)
        each.seat[seat], each.points[seat] = seat, put_hand(out, hand, seat, spare)
        say(out, '","known%d":"', seat)
        _put_loose(out, now.known[seat], now.more.known[seat], 0)
        say(out, '"')
    put_numbers(out, "points", each.points, everyone)
    put_numbers(out, "scores", hand.scores, everyone)
    put_numbers(out, "unshown", each.seat, now.unshown)
    put_numbers(out, "out", each.seat, now.out)
    put_numbers(out, "eliminated", each.seat, eliminated(hand))
    put_numbers(out, "laidBy", hand.laid_by, (1 << now.meld_count) - 1)


@subroutine
def put_position(out: Text, hand: Hand, spare: Hand) -> None:
    turn = 0
    for place in range(hand.now.move_count):
        turn += is_draw(hand.history[place])
    say(out, '"hand":%d,"turn":%d,"stock":%d,"cut":"%c","wild":"', hand.number + 1, turn, hand.stock_size, hand.now.cut)
    put_card(out, first_card(hand.now.wild))
    out.size -= hand.now.wild != 0  # Only its rank.
    say(out, '","pile":"')
    for place in range(hand.pile_size):
        put_card(out, 1 << hand.pile[place])
    say(out, '","melds":"')
    for number in range(hand.now.meld_count):
        say(out, " " if number else "")
        put_meld(out, hand.melds[number], hand.melds_more[number], hand.declared[number], "", "=")
    say(out, '"')
    _put_seats(out, hand, spare)


@subroutine
def put_outcome(out: Text, hand: Hand) -> None:
    """Says how a hand ended, and whom it put out. `@` and a seat's number stand for its name."""
    seam.tell_outcome(hand, out)
    for seat in range(hand.rules.players):
        if (eliminated(hand) & ~hand.now.not_dealt) >> seat & 1:
            say(out, " @%d is out of the game, with %p.", seat, hand.scores[seat])


def position_of(hand: Hand) -> Position:
    put_position(out := Text(), hand, small_hand(hand.rules))
    return dict(json.loads(f"{{{out}}}"))


def cards_named(text: str) -> list[str]:
    return re.findall(r"\S\S", text)


def outcome_of(hand: Hand, labels: Sequence[str]) -> str:
    """Returns a few sentences on how a finished hand ended, with the sum of each score."""
    put_outcome(out := Text(), hand)
    return re.sub(r"@(\d)", lambda seat: labels[int(seat[1])], str(out))
