"""Each game's state machine is made of these steps. The steps move cards and keep score, and check nothing."""

from rummysim.engine import random_streams
from rummysim.engine.faults import JUST_TAKEN, LEGAL, NOT_HELD
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK
from rummysim.engine.melds import accepted_by, is_set, layable, points
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, by_seat, encode, kind_of, onto
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import DRAWING, NOBODY, Hand, Layout
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, lowest_bit


@inline
def _seat_after(hand: Hand, seat: int, skipped: int) -> int:
    seat = 0 if seat + 1 == hand.rules.players else seat + 1
    while skipped >> seat & 1:
        seat = 0 if seat + 1 == hand.rules.players else seat + 1
    return seat


@inline
def next_seat(hand: Hand, seat: int) -> int:
    """Returns the seat that moves after `seat`, among those that are still in the hand."""
    return _seat_after(hand, seat, hand.now.out)


@inline
def next_in_game(hand: Hand, seat: int) -> int:
    return _seat_after(hand, seat, eliminated(hand))


@inline
def first_mover(hand: Hand) -> int:
    return _seat_after(hand, hand.dealer, hand.now.not_dealt)


@inline
def deal_cards(hand: Hand, dealer: int) -> None:
    hand.now = Layout()
    hand.now.out = hand.now.not_dealt = eliminated(hand)
    players = hand.rules.players - count_bits(hand.now.out)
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


@inline
def log_move(hand: Hand, move: int) -> None:
    hand.history[hand.now.move_count] = move | by_seat(hand.seat)
    hand.now.move_count += 1


@inline
def top_card(hand: Hand) -> int:
    return 1 << hand.pile[hand.pile_size - 1]


@inline
def take_from_stock(hand: Hand) -> None:
    now, seat = hand.now, hand.seat
    card = 1 << hand.stock[52 - hand.stock_size]
    now.passed[seat] |= top_card(hand)
    now.hands[seat] |= card
    hand.stock_size -= 1
    now.barred = 0
    log_move(hand, encode(DRAW_STOCK, card))


@inline
def take_from_pile(hand: Hand) -> None:
    now, seat = hand.now, hand.seat
    hand.pile_size -= 1
    card = 1 << hand.pile[hand.pile_size]
    now.in_pile ^= card
    now.hands[seat] |= card
    now.known[seat] |= card
    now.discards_taken[seat] += 1
    now.barred = card & hand.rules.rediscard - 1
    log_move(hand, encode(DRAW_DISCARD, card))


@inline
def needs_restock(hand: Hand, move: int) -> bool:
    return hand.phase == DRAWING and kind_of(move) == DRAW_STOCK and not hand.stock_size


@kernel
def restock(hand: Hand) -> int:
    """Makes the discard pile, less its top card, the stock, if the rules allow a restock. Returns whether they do."""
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
def allowed_discards(hand: Hand) -> int:
    held = hand.now.hands[hand.seat]
    others = held & ~hand.now.barred
    return others if others else held


@inline
def discard_fault(hand: Hand, card: int) -> int:
    if card & card - 1 or not card & hand.now.hands[hand.seat]:
        return NOT_HELD
    return LEGAL if card & allowed_discards(hand) else JUST_TAKEN


@inline
def put_on_pile(hand: Hand, card: int) -> int:
    """Moves a card from the mover's hand to the discard pile, and returns the cards left. The caller logs the move."""
    now, seat = hand.now, hand.seat
    left = now.hands[seat] ^ card
    now.hands[seat] = left
    now.known[seat] &= left
    now.thrown[seat] |= card
    now.in_pile |= card
    size = hand.pile_size
    hand.pile[size] = lowest_bit(card)
    hand.pile_size = size + 1
    return left


@inline
def of_all_seats(cards: list[int]) -> int:
    return cards[0] | cards[1] | cards[2] | cards[3] | cards[4] | cards[5]


@inline
def known_to_mover(hand: Hand) -> int:
    return of_all_seats(hand.now.known) & ~hand.now.known[hand.seat]


@inline
def unseen_by_mover(hand: Hand) -> int:
    return DECK & ~(hand.now.hands[hand.seat] | hand.now.on_table | hand.now.in_pile | known_to_mover(hand))


@inline
def points_held(hand: Hand, seat: int) -> int:
    return points(hand.rules, hand.now.hands[seat])


@inline
def could_lay(hand: Hand) -> bool:
    return layable(hand.rules, hand.now.hands[hand.seat], hand.now.run_ends, hand.now.fourths) != 0


@inline
def new_meld(hand: Hand) -> int:
    """Adds an empty meld of the mover's to the table, and returns the meld's number."""
    meld = hand.now.meld_count
    hand.now.meld_count += 1
    hand.melds[meld], hand.laid_by[meld] = 0, hand.seat
    return meld


@inline
def put_on_table(hand: Hand, kind: int, cards: int, meld: int) -> None:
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
    log_move(hand, encode(kind, cards) | onto(meld))
