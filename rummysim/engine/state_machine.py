"""The rules as a state machine. Every move is checked first, and a refused move changes nothing."""

from rummysim.engine import random_streams
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK
from rummysim.engine.melds import accepted_by, is_meld, is_set, points
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAYOFF,
    MELD,
    by_seat,
    encode,
    kind_of,
    meld_of,
    onto,
)
from rummysim.engine.solver import may_lay_off, may_meld
from rummysim.engine.state import DRAWING, LAYING, NOBODY, OVER, Hand, Layout, words_at
from rummysim.native.decorators import inline
from rummysim.native.instructions import count_bits, lowest_bit

(
    LEGAL,
    HAND_OVER,
    DRAW_FIRST,
    DRAWN_ALREADY,
    NOT_HELD,
    NOT_A_MELD,
    NO_SUCH_MELD,
    DOES_NOT_FIT,
    SECOND_MELD,
    NOT_OPENED,
    LAST_CARD,
    JUST_TAKEN,
    NOT_NOW,
) = range(13)

FAULTS = {
    HAND_OVER: "the hand is over",
    DRAW_FIRST: "a turn starts with a draw",
    DRAWN_ALREADY: "a turn has only one draw",
    NOT_HELD: "a player can only play cards from their own hand",
    NOT_A_MELD: "a meld is three or more cards of one rank, or of one suit in sequence",
    NO_SUCH_MELD: "there is no such meld on the table (they count from 0)",
    DOES_NOT_FIT: "a lay-off must leave the meld a set or a run",
    SECOND_MELD: "one_meld_per_turn allows no second meld",
    NOT_OPENED: "layoff_needs_meld allows a lay-off only after a meld of one's own",
    LAST_CARD: "must_discard forbids laying the last card",
    JUST_TAKEN: "the card just taken from the discard pile may not go back",
    NOT_NOW: "that kind of move cannot be made at this point of the turn",
}


@inline
def next_seat(hand: Hand, seat: int) -> int:
    return 0 if seat + 1 == hand.rules.players else seat + 1


@kernel
def deal(hand: Hand, dealer: int) -> int:
    """Starts a hand from the 52 cards in `hand.stock`, top card first."""
    hand.now = Layout()
    players = hand.rules.players
    dealt = players * hand.rules.hand_size
    seat = hand.dealer = dealer
    for first in range(players):
        seat = next_seat(hand, seat)
        cards, place = 0, first
        while place < dealt:
            cards |= 1 << hand.stock[place]
            place += players
        hand.now.hands[seat] = cards
    hand.pile[0] = hand.stock[dealt]
    hand.upcard = hand.now.in_pile = 1 << hand.pile[0]
    hand.pile_size, hand.stock_size = 1, 51 - dealt
    hand.seat, hand.phase, hand.winner = next_seat(hand, dealer), DRAWING, NOBODY
    return 0


@inline
def _log(hand: Hand, move: int) -> None:
    hand.history[hand.now.move_count] = move | by_seat(hand.seat)
    hand.now.move_count += 1


@inline
def _score(hand: Hand, winner: int, won: int) -> None:
    hand.winner, hand.now.points = winner, won
    hand.scores[winner] += won


@kernel
def go_out(hand: Hand) -> int:
    hand.now.turn += 1
    hand.phase = OVER
    hand.now.rummy = hand.now.first_lay[hand.seat] == hand.now.turn
    held = hand.now.hands[0] | hand.now.hands[1] | hand.now.hands[2] | hand.now.hands[3]
    _score(hand, hand.seat, points(hand.rules, held) * (hand.rules.rummy_multiplier if hand.now.rummy else 1))
    return 0


@kernel
def end_in_stalemate(hand: Hand) -> int:
    hand.phase, hand.now.stalemate = OVER, 1
    if hand.rules.stalemate_to_lowest:
        total, fewest, holder = 0, 1 << 20, NOBODY
        for seat in range(hand.rules.players):
            held = points(hand.rules, hand.now.hands[seat])
            total += held
            if held <= fewest:
                fewest, holder = held, seat if held < fewest else NOBODY
        if holder != NOBODY:
            _score(hand, holder, total - hand.rules.players * fewest)
    return 0


@kernel
def restock(hand: Hand) -> int:
    """Makes the discard pile, less its top card, the stock. Returns whether the rules allow it."""
    size = hand.pile_size - 1
    if hand.now.restocks >= hand.rules.max_restocks or not size:
        return 0
    for place in range(size):
        hand.stock[52 - size + place] = hand.pile[place]
    if not hand.rules.restock_turns_over:
        random_streams.shuffle(hand.restock_rng, hand.stock, 52 - size, 52)
    hand.pile[0] = hand.pile[size]
    hand.now.restocked = hand.now.in_pile & ~(1 << hand.pile[0])
    hand.now.in_pile = 1 << hand.pile[0]
    hand.pile_size, hand.stock_size = 1, size
    hand.now.restocks += 1
    return 1


@inline
def draw_stock(hand: Hand) -> None:
    if not hand.stock_size and not restock(hand):
        _log(hand, encode(DRAW_STOCK, 0))
        end_in_stalemate(hand)
        return
    now, seat = hand.now, hand.seat
    card = 1 << hand.stock[52 - hand.stock_size]
    now.passed[seat] |= 1 << hand.pile[hand.pile_size - 1]
    now.hands[seat] |= card
    hand.stock_size -= 1
    now.just_taken, hand.phase = 0, LAYING
    _log(hand, encode(DRAW_STOCK, card))


@inline
def draw_discard(hand: Hand) -> None:
    now, seat = hand.now, hand.seat
    hand.pile_size -= 1
    card = 1 << hand.pile[hand.pile_size]
    now.in_pile ^= card
    now.hands[seat] |= card
    now.known[seat] |= card
    now.discards_taken[seat] += 1
    now.just_taken, hand.phase = card, LAYING
    _log(hand, encode(DRAW_DISCARD, card))


@inline
def allowed_discards(hand: Hand) -> int:
    held = hand.now.hands[hand.seat]
    others = held & ~hand.now.just_taken
    return held if hand.rules.rediscard or not others else others


@inline
def discard_fault(hand: Hand, card: int) -> int:
    if card & card - 1 or not card & hand.now.hands[hand.seat]:
        return NOT_HELD
    return LEGAL if card & allowed_discards(hand) else JUST_TAKEN


@inline
def discard(hand: Hand, card: int) -> None:
    now, seat = hand.now, hand.seat
    left = now.hands[seat] ^ card
    now.hands[seat] = left
    now.known[seat] &= left
    now.thrown[seat] |= card
    now.in_pile |= card
    _log(hand, encode(DISCARD, card))
    size = hand.pile_size
    hand.pile[size] = lowest_bit(card)
    hand.pile_size = size + 1
    if not left:
        go_out(hand)
        return
    now.turn += 1
    now.melds_this_turn = now.just_taken = 0
    hand.seat, hand.phase = next_seat(hand, seat), DRAWING
    if now.turn == hand.rules.max_turns:
        end_in_stalemate(hand)


@inline
def _laying_fault(hand: Hand, cards: int) -> int:
    held = hand.now.hands[hand.seat]
    if cards & ~held:
        return NOT_HELD
    return LAST_CARD if hand.rules.must_discard and cards == held else LEGAL


@inline
def meld_fault(hand: Hand, cards: int) -> int:
    if not is_meld(hand.rules, cards):
        return NOT_A_MELD
    return _laying_fault(hand, cards) if may_meld(hand) else SECOND_MELD


@inline
def layoff_fault(hand: Hand, card: int, meld: int) -> int:
    if meld >= hand.now.meld_count:
        return NO_SUCH_MELD
    if count_bits(card) != 1 or not card & hand.fits[meld]:
        return DOES_NOT_FIT
    return _laying_fault(hand, card) if may_lay_off(hand) else NOT_OPENED


@inline
def _put_on_table(hand: Hand, kind: int, cards: int, meld: int) -> None:
    now, seat = hand.now, hand.seat
    whole = hand.melds[meld] | cards
    fits = accepted_by(hand.rules, whole)
    hand.melds[meld], hand.fits[meld] = whole, fits
    now.on_table |= cards
    now.fourths = (now.fourths | (fits if is_set(whole) else 0)) & ~now.on_table
    now.run_ends = (now.run_ends | (0 if is_set(whole) else fits)) & ~now.on_table
    now.hands[seat] ^= cards
    now.known[seat] &= ~cards
    now.first_lay[seat] = now.first_lay[seat] if now.first_lay[seat] else now.turn + 1
    _log(hand, encode(kind, cards) | onto(meld))
    if not now.hands[seat]:
        go_out(hand)


@inline
def try_meld(hand: Hand, cards: int) -> int:
    fault = meld_fault(hand, cards)
    if fault:
        return fault
    meld = hand.now.meld_count
    hand.now.meld_count += 1
    hand.now.melds_this_turn += 1
    hand.now.opened |= 1 << hand.seat
    hand.melds[meld], hand.laid_by[meld] = 0, hand.seat
    _put_on_table(hand, MELD, cards, meld)
    return LEGAL


@inline
def try_layoff(hand: Hand, card: int, meld: int) -> int:
    fault = layoff_fault(hand, card, meld)
    if fault:
        return fault
    _put_on_table(hand, LAYOFF, card, meld)
    return LEGAL


@kernel
def fault_of(hand: Hand, move: int) -> int:
    """The rule that a move would break, or LEGAL."""
    kind, cards = kind_of(move), move & DECK
    if hand.phase == OVER:
        return HAND_OVER
    if kind <= DRAW_DISCARD:
        return LEGAL if hand.phase == DRAWING else DRAWN_ALREADY
    if hand.phase == DRAWING:
        return DRAW_FIRST
    if kind == MELD:
        return meld_fault(hand, cards)
    if kind == LAYOFF:
        return layoff_fault(hand, cards, meld_of(move))
    return discard_fault(hand, cards) if kind == DISCARD else NOT_NOW


@kernel
def apply(hand: Hand, move: int) -> int:
    """Makes a move, or returns the rule that it breaks."""
    fault = fault_of(hand, move)
    if fault:
        return fault
    kind, cards = kind_of(move), move & DECK
    if kind == MELD:
        return try_meld(hand, cards)
    if kind == LAYOFF:
        return try_layoff(hand, cards, meld_of(move))
    if kind == DRAW_STOCK:
        draw_stock(hand)
    elif kind == DRAW_DISCARD:
        draw_discard(hand)
    else:
        discard(hand, cards)
    return LEGAL


@inline
def needs_restock(hand: Hand, move: int) -> bool:
    return hand.phase == DRAWING and kind_of(move) == DRAW_STOCK and not hand.stock_size


@kernel
def apply_all(hand: Hand, moves: int, first: int, stop: int) -> int:
    """Makes the moves at an address, until one is refused or would restock. Returns the place of that one."""
    listed = words_at(moves).words
    while first < stop and not needs_restock(hand, listed[first]) and not apply(hand, listed[first]):
        first += 1
    return first


@inline
def game_over(hand: Hand) -> bool:
    """Whether the hand that has just ended was the game's last."""
    reached = hand.winner != NOBODY and hand.scores[hand.winner] >= hand.rules.target
    return reached or hand.number + 1 >= hand.rules.max_hands


@inline
def leaders(hand: Hand, forfeited: int) -> int:
    """A bit for each seat with the highest score, among the seats without a bit in `forfeited`."""
    seats, highest = 0, -1
    for seat in range(hand.rules.players):
        if not forfeited >> seat & 1 and hand.scores[seat] >= highest:
            seats = (seats if hand.scores[seat] == highest else 0) | 1 << seat
            highest = hand.scores[seat]
    return seats


def sole_seat(seats: int) -> int | None:
    """The seat of a set of seats with just one."""
    return lowest_bit(seats) if count_bits(seats) == 1 else None
