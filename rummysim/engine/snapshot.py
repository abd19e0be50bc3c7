"""This module completes a hand from what one player sees at one moment, without the moves that led there."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.common.errors import InputError
from rummysim.engine import melds, seam
from rummysim.engine.clues import Clues, Traits
from rummysim.engine.masks import DECK, JOKER, first_card
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, by_seat, cards_in, encode
from rummysim.engine.multisets import minus, size_of, with_card, without_card
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import MOST_MELDS, NOBODY, Hand
from rummysim.engine.steps import cards_held, give, new_meld
from rummysim.engine.text import Text, refuse
from rummysim.engine.width import is_wide
from rummysim.jit.decorators import FAILED, record, subroutine
from rummysim.jit.instructions import address_of_text, count_bits, lowest_bit


@record
class _Hidden(Structure):
    once: int
    more: int
    places: Annotated[list[int], c_int64 * 64]  # By bit position: the text that says where the card was seen.


@subroutine
def put_meld(hand: Hand, move: int, seat: int) -> bool:
    """Puts a seat's meld on the table of a position that is being set up, if the move lays a meld."""
    if is_wide(hand):
        return seam.put_meld(hand, move, seat) != 0
    now, meld = hand.now, move & DECK
    if not melds.is_meld(hand.rules, meld):
        return False
    number, fits = new_meld(hand), melds.accepted_by(hand.rules, meld)
    hand.melds[number], hand.fits[number], hand.laid_by[number] = meld, fits, seat
    now.on_table |= meld
    now.fourths = (now.fourths | fits * melds.is_set(meld)) & ~now.on_table
    now.run_ends = (now.run_ends | fits * (not melds.is_set(meld))) & ~now.on_table
    return True


@subroutine
def _see(hidden: _Hidden, hand: Hand, once: int, more: int, where: str, error: Text) -> None:
    while once:
        card = first_card(once)
        first, place = hidden.places[lowest_bit(card)], address_of_text(where)
        if not card & hidden.once:
            if card == JOKER:
                refuse(error, "More jokers are in sight than there are: the rule jokers is %d.", hand.rules.jokers)
            if hand.rules.decks == 2:
                refuse(error, "%c is in sight 3 times, and two decks have only two.", card)
            if first == place:
                refuse(error, "%c is %s twice, and the deck has only one.", card, place)
            refuse(error, "%c is both %s and %s, and the deck has only one.", card, first, place)
        hidden.places[lowest_bit(card)] = place
        hidden.once, hidden.more = without_card(hidden.once, hidden.more, card)
        once, more = without_card(once, more, card)


@subroutine
def _find_hidden(hidden: _Hidden, hand: Hand, clues: Clues, error: Text) -> None:
    now, hidden.once, hidden.more = hand.now, hand.rules.deck_once, hand.rules.deck_more
    _see(hidden, hand, now.hands[hand.seat], now.more.hands[hand.seat], "in the hand", error)
    for place in range(hand.pile_size):
        _see(hidden, hand, 1 << hand.pile[place], 0, "among the discards", error)
        now.in_pile, now.more.in_pile = with_card(now.in_pile, now.more.in_pile, 1 << hand.pile[place])
    _see(hidden, hand, now.cut, 0, "the cut", error)
    for number in range(min(clues.meld_count, MOST_MELDS)):
        once, more = cards_in(clues.melds[number])
        _see(hidden, hand, once, more, "on the table", error)
    for seat in range(hand.rules.players):
        if seat != hand.seat:
            _see(hidden, hand, now.known[seat], now.more.known[seat], "known in an opponent's hand", error)


@subroutine
def _check_seat(hand: Hand, clues: Clues, seat: int, is_showdown: bool, error: Text) -> None:
    rules, size, score, out = hand.rules, clues.hand_sizes[seat], hand.scores[seat], eliminated(hand)
    if size > rules.hand_size + (is_showdown or (seat == hand.seat and clues.has_drawn != 0)):
        template = "Seat %d cannot hold %d cards: hand_size is %d, with one more only after a draw."
        refuse(error, template, seat, size, rules.hand_size)
    if out >> seat & 1:
        if seat == hand.seat or size or rules.players - count_bits(out) < 2:
            refuse(error, "With %d points seat %d is out, since target is %d.", score, seat, rules.target)
    elif size < 1 and not is_showdown:
        refuse(error, "Seat %d has no cards, so it has gone out and the hand is over.", seat)
    elif score >= rules.target and not rules.zero_sum:
        refuse(error, "With %d points the game is over, since target is %d.", score, rules.target)
    if score < 0 and not rules.zero_sum:
        refuse(error, "A score cannot be %d under these rules.", score)
    known, more = hand.now.known[seat], hand.now.more.known[seat]
    if size_of(known, more) > size:
        refuse(error, "Seat %d holds %n, so it cannot be known to hold %h.", seat, size, known, more)


@subroutine
def _check(hand: Hand, clues: Clues, traits: Traits, error: Text) -> None:
    now, mover, held = hand.now, hand.seat, cards_held(hand, hand.seat)
    is_showdown = traits.has_showdown != 0 and clues.showing + clues.meld_count > 0
    for seat in range(hand.rules.players):
        _check_seat(hand, clues, seat, is_showdown, error)
    if clues.hand_sizes[mover] != held:
        refuse(error, "hand_sizes gives seat %d %n, but its hand has %d.", mover, clues.hand_sizes[mover], held)
    if now.out >> mover & 1 or hand.rules.players - count_bits(now.out) < 2:
        refuse(error, "The seat to move and at least one other must still be in the hand.")
    if clues.meld_count > MOST_MELDS - held // 3:
        refuse(error, "No table has %d melds while a player still holds cards.", clues.meld_count)
    if clues.meld_count and not traits.has_table:
        refuse(error, "Nothing is laid in this game, so there is no table.")
    once, more = minus(now.known[mover], now.more.known[mover], now.hands[mover], now.more.hands[mover])
    if once:
        refuse(error, "Seat %d is known to hold %h, but its hand does not have that.", mover, once, more)
    if not (hand.pile_size or clues.has_drawn or is_showdown):
        refuse(error, "A player who is to draw always has a discard to take. Give the discards.")
    if now.turn >= hand.rules.max_turns + is_showdown:
        refuse(error, "After %d turns the hand is over, since max_turns is %d.", now.turn, hand.rules.max_turns)


@subroutine
def _lay_table(hand: Hand, clues: Clues, error: Text) -> None:
    ace = address_of_text("around" if hand.rules.ace_around else "either" if hand.rules.ace_high else "low")
    for number in range(clues.meld_count):
        if not put_meld(hand, clues.melds[number], clues.laid_by[number]):
            once, more = cards_in(clues.melds[number])
            if not once:
                refuse(error, "An empty meld is not a set or a run.")
            refuse(error, "%h is not a set or a run, with ace=%s.", once, more, ace)
        hand.now.opened |= 1 << clues.laid_by[number]


@subroutine
def _take_hidden(hidden: _Hidden, hand: Hand) -> int:
    """Takes a hidden card, and leaves those of the latest restock to the last."""
    card = first_card(minus(hidden.once, hidden.more, hand.now.restocked, hand.now.more.restocked)[0] or hidden.once)
    hidden.once, hidden.more = without_card(hidden.once, hidden.more, card)
    return card


@subroutine
def _place_hidden(hidden: _Hidden, hand: Hand, clues: Clues, error: Text) -> None:
    """Places the hidden cards in any way that fits, as a view shows them only after `imagine` redeals them."""
    now, deck, stock = hand.now, hand.rules.deck_size, size_of(hidden.once, hidden.more)
    once, more = minus(hidden.once, hidden.more, now.restocked, now.more.restocked)
    restocked = stock - size_of(once, more)
    for seat in range(hand.rules.players):
        if seat != hand.seat:
            now.hands[seat], now.more.hands[seat] = now.known[seat], now.more.known[seat]
        for _ in range(clues.hand_sizes[seat] - cards_held(hand, seat)):
            give(hand, seat, _take_hidden(hidden, hand))
            stock -= 1
    if stock < 0:
        refuse(error, "The position needs %d cards, and the deck has %d. Check hand_sizes.", deck - stock, deck)
    if now.restocks and stock > restocked:
        refuse(error, "The stock has %n, which is more than is left of the restock.", stock)
    hand.stock_size = stock
    for place in range(deck - stock, deck):
        hand.stock[place] = lowest_bit(_take_hidden(hidden, hand))


@subroutine
def _note_turn(hand: Hand, clues: Clues) -> None:
    now, mover = hand.now, hand.seat
    for seat in range(hand.rules.players):
        is_first_turn = seat == mover and clues.has_drawn != 0 and now.turn < hand.rules.players
        now.first_lay[seat] = (now.turn + 1 if is_first_turn else max(now.turn, 1)) * (clues.has_laid >> seat & 1)
    now.barred = clues.drawn * clues.taken * (not hand.rules.rediscard)
    now.known[mover] |= clues.drawn * clues.taken & now.hands[mover]
    if clues.drawn:
        hand.history[0] = encode(DRAW_DISCARD if clues.taken else DRAW_STOCK, clues.drawn) | by_seat(mover)
        now.move_count = 1


@subroutine
def complete_snapshot(hand: Hand, clues: Clues, traits: Traits, error: Text) -> None:
    """Completes a hand, or refuses an impossible one.

    The hand must have its rules, seat, dealer, scores and pile, the mover's cards, and the cards that all know of.
    """
    now, hidden, hand.winner = hand.now, _Hidden(), NOBODY
    now.not_dealt = eliminated(hand)
    now.out = now.not_dealt | clues.dropped
    _find_hidden(hidden, hand, clues, error)
    _check(hand, clues, traits, error)
    _lay_table(hand, clues, error)
    _place_hidden(hidden, hand, clues, error)
    if not hand.upcard:
        hand.upcard = 1 << hand.pile[0] if hand.pile_size else clues.drawn or first_card(now.hands[hand.seat])
    _note_turn(hand, clues)
    if seam.set_up(hand, clues, error) == FAILED:
        raise InputError
