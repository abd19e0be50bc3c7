"""Each game's state machine is made of these steps. The steps move cards and keep score, and check nothing."""

from rummysim.engine import random_streams, seam
from rummysim.engine.faults import JUST_TAKEN, LEGAL, NOT_HELD
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK
from rummysim.engine.melds import accepted_by, is_set, layable, points
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, by_seat, encode, is_draw, kind_of, onto
from rummysim.engine.multisets import Multiset, jokers_in, minus, plus, size_of, with_card, without_card
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import DRAWING, NOBODY, OVER, Hand, Layout
from rummysim.engine.width import is_wide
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
def give(hand: Hand, seat: int, card: int) -> None:
    now = hand.now
    if is_wide(hand):
        now.hands[seat], now.more.hands[seat] = with_card(now.hands[seat], now.more.hands[seat], card)
    else:
        now.hands[seat] |= card


@inline
def deal_cards(hand: Hand, dealer: int, cut: int) -> None:
    """Deals to each seat that is still in the game, sets `cut` cards aside, and turns up the next."""
    hand.now = Layout()
    hand.now.out = hand.now.not_dealt = eliminated(hand)
    players = hand.rules.players - count_bits(hand.now.out)
    dealt = players * hand.rules.hand_size
    seat = hand.dealer = dealer
    for first in range(players):
        seat = next_seat(hand, seat)
        once, more, place = 0, 0, first
        while place < dealt:
            card = 1 << hand.stock[place]
            once, more = with_card(once, more, card) if is_wide(hand) else (once | card, 0)
            place += players
        hand.now.hands[seat], hand.now.more.hands[seat] = once, more
    hand.now.cut, hand.pile[0] = cut << hand.stock[dealt], hand.stock[dealt + cut]
    hand.upcard = hand.now.in_pile = 1 << hand.pile[0]
    hand.pile_size, hand.stock_size = 1, hand.rules.deck_size - 1 - dealt - cut
    hand.seat, hand.phase, hand.winner = next_seat(hand, dealer), DRAWING, NOBODY


@inline
def log_move(hand: Hand, move: int) -> None:
    hand.history[hand.now.move_count] = move | by_seat(hand.seat)
    hand.now.move_count += 1


@inline
def is_choosing(trial: Hand, hand: Hand) -> bool:
    """Returns whether the mover of `hand` has yet to finish its draw, or the rest of its turn, in the copy `trial`."""
    has_drawn = trial.now.move_count > hand.now.move_count and is_draw(trial.history[hand.now.move_count])
    return trial.seat == hand.seat and trial.phase != OVER and not has_drawn


@inline
def top_card(hand: Hand) -> int:
    return 1 << hand.pile[hand.pile_size - 1]


@inline
def take_from_stock(hand: Hand) -> None:
    now, seat = hand.now, hand.seat
    card = 1 << hand.stock[hand.rules.deck_size - hand.stock_size]
    now.passed[seat] |= top_card(hand)
    give(hand, seat, card)
    hand.stock_size -= 1
    now.barred = 0
    log_move(hand, encode(DRAW_STOCK, card))


@inline
def take_from_pile(hand: Hand) -> None:
    now, seat = hand.now, hand.seat
    hand.pile_size -= 1
    card = 1 << hand.pile[hand.pile_size]
    if is_wide(hand):
        now.in_pile, now.more.in_pile = without_card(now.in_pile, now.more.in_pile, card)
        now.known[seat], now.more.known[seat] = with_card(now.known[seat], now.more.known[seat], card)
    else:
        now.in_pile ^= card
        now.known[seat] |= card
    give(hand, seat, card)
    now.discards_taken[seat] += 1
    now.barred = card & hand.rules.rediscard - 1
    log_move(hand, encode(DRAW_DISCARD, card))


@inline
def needs_restock(hand: Hand, move: int) -> bool:
    return hand.phase <= DRAWING and kind_of(move) == DRAW_STOCK and not hand.stock_size


@kernel
def restock(hand: Hand) -> int:
    """Makes the discard pile, less its top card, the stock, if the rules allow a restock. Returns whether they do."""
    size = hand.pile_size - 1
    if hand.now.restocks >= hand.rules.max_restocks or not size:
        return 0
    now, end = hand.now, hand.rules.deck_size
    for place in range(size):
        hand.stock[end - size + place] = hand.pile[place]
    if not hand.rules.restock_turns_over:
        random_streams.shuffle(hand.restock_rng, hand.stock, end - size, end)
    hand.pile[0] = hand.pile[size]
    now.restocked, now.more.restocked = without_card(now.in_pile, now.more.in_pile, 1 << hand.pile[0])
    now.in_pile, now.more.in_pile = 1 << hand.pile[0], 0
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
def release(hand: Hand, once: int, more: int) -> int:
    """Takes wide cards from the mover, and returns the mask of those left. A copy that all knew of goes first."""
    now, seat = hand.now, hand.seat
    now.hands[seat], now.more.hands[seat] = minus(now.hands[seat], now.more.hands[seat], once, more)
    now.known[seat], now.more.known[seat] = minus(now.known[seat], now.more.known[seat], once, more)
    return now.hands[seat]


@inline
def put_on_pile(hand: Hand, card: int) -> int:
    """Moves a card from the mover's hand to the discard pile, and returns the cards left. The caller logs the move."""
    now, seat = hand.now, hand.seat
    if is_wide(hand):
        left = release(hand, card, 0)
        now.in_pile, now.more.in_pile = with_card(now.in_pile, now.more.in_pile, card)
    else:
        left = now.hands[seat] ^ card
        now.hands[seat] = left
        now.known[seat] &= left
        now.in_pile |= card
    now.thrown[seat] |= card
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
def all_known(hand: Hand) -> Multiset:
    """Returns the cards that the mover's opponents are known to hold, with their further copies."""
    if not is_wide(hand):
        return known_to_mover(hand), 0
    once = more = 0
    for seat in range(hand.rules.players):
        if seat != hand.seat:
            once, more = plus(once, more, hand.now.known[seat], hand.now.more.known[seat])
    return once, more


@inline
def all_unseen(hand: Hand) -> Multiset:
    """Returns the cards that the mover cannot see, with their further copies."""
    if not is_wide(hand):
        return unseen_by_mover(hand), 0
    now = hand.now
    once, more = all_known(hand)
    once, more = plus(once, more, now.hands[hand.seat], now.more.hands[hand.seat])
    once, more = plus(once, more, now.on_table, now.more.on_table)
    once, more = plus(once, more, now.in_pile, now.more.in_pile)
    once, more = plus(once, more, now.cut, 0)
    return minus(hand.rules.deck_once, hand.rules.deck_more, once, more)


@inline
def wide_points(hand: Hand, once: int, more: int) -> int:
    counted = DECK & ~hand.now.wild
    naturals = points(hand.rules, once & counted) + points(hand.rules, more & counted)
    return naturals + hand.rules.joker_points * jokers_in(once, more)


@inline
def points_held(hand: Hand, seat: int) -> int:
    if is_wide(hand):
        return wide_points(hand, hand.now.hands[seat], hand.now.more.hands[seat])
    return points(hand.rules, hand.now.hands[seat])


@inline
def cards_held(hand: Hand, seat: int) -> int:
    return (
        size_of(hand.now.hands[seat], hand.now.more.hands[seat]) if is_wide(hand) else count_bits(hand.now.hands[seat])
    )


@inline
def could_lay(hand: Hand) -> bool:
    if is_wide(hand):
        return seam.layable_of(hand, hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]) != 0
    return layable(hand.rules, hand.now.hands[hand.seat], hand.now.run_ends, hand.now.fourths) != 0


@inline
def new_meld(hand: Hand) -> int:
    """Adds an empty meld of the mover's to the table, and returns the meld's number."""
    meld = hand.now.meld_count
    hand.now.meld_count += 1
    hand.melds[meld] = hand.melds_more[meld] = hand.declared[meld] = 0
    hand.laid_by[meld] = hand.seat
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
