"""This state machine is the rules of Basic Rummy. Every move is checked first, and a refused move changes nothing."""

from rummysim.engine.faults import (
    DOES_NOT_FIT,
    DRAW_FIRST,
    DRAWN_ALREADY,
    HAND_OVER,
    LEGAL,
    NO_SUCH_MELD,
    NOT_A_MELD,
    NOT_HELD,
    NOT_NOW,
)
from rummysim.engine.kernels import kernel
from rummysim.engine.list_moves import offer, offer_each_card, offer_lays
from rummysim.engine.masks import ANY_CARD, DECK
from rummysim.engine.melds import is_meld
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAYOFF,
    MELD,
    encode,
    is_lay,
    kind_of,
    meld_of,
)
from rummysim.engine.scoring import charge, score
from rummysim.engine.solver import may_lay_off, may_meld
from rummysim.engine.state import DRAWING, LAYING, NOBODY, OVER, Hand, MoveList
from rummysim.engine.steps import (
    deal_cards,
    discard_fault,
    log_move,
    new_meld,
    next_in_game,
    next_seat,
    points_held,
    put_on_pile,
    put_on_table,
    restock,
    take_from_pile,
    take_from_stock,
)
from rummysim.engine.width import is_wide
from rummysim.games.basic.rules import BasicRules, own_rules
from rummysim.games.basic.state import JOKER_OWED, LAST_CARD, NOT_OPENED, SECOND_MELD, basic_of
from rummysim.games.basic.wide import laying
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits

_BASIC = BasicRules.number


@inline
def game_number(hand: Hand) -> int:
    return _BASIC


@inline
def owes_a_joker(hand: Hand) -> bool:
    return is_wide(hand) and basic_of(hand).owed != 0


@kernel
def deal(hand: Hand, dealer: int) -> int:
    deal_cards(hand, dealer, 0)
    return 0


@inline
def next_dealer(hand: Hand) -> int:
    return next_in_game(hand, hand.dealer)


@kernel
def go_out(hand: Hand) -> int:
    hand.now.turn += 1
    hand.phase = OVER
    rummy = hand.now.first_lay[hand.seat] == hand.now.turn
    factor, won = own_rules(hand).rummy_multiplier if rummy else 1, 0
    for seat in range(hand.rules.players):
        charge(hand, seat, factor * points_held(hand, seat))
        won += hand.now.penalties[seat]
    score(hand, hand.seat, won)
    return 0


@inline
def went_rummy(hand: Hand) -> bool:
    """Returns whether the hand is over, and the winner laid all its cards in its last turn."""
    return hand.winner != NOBODY and not hand.now.stalemate and hand.now.first_lay[hand.winner] == hand.now.turn


@inline
def may_add_to(hand: Hand, owner: int) -> int:
    return 1


@kernel
def end_in_stalemate(hand: Hand) -> int:
    hand.phase, hand.now.stalemate = OVER, 1
    if own_rules(hand).stalemate_to_lowest:
        fewest, holder, won = 1 << 20, NOBODY, 0
        for seat in range(hand.rules.players):
            held = points_held(hand, seat)
            if held <= fewest and not hand.now.out >> seat & 1:
                fewest, holder = held, seat if held < fewest else NOBODY
        if holder != NOBODY:
            for seat in range(hand.rules.players):
                charge(hand, seat, max(points_held(hand, seat) - fewest, 0))
                won += hand.now.penalties[seat]
            score(hand, holder, won)
    return 0


@inline
def draw_stock(hand: Hand) -> None:
    if not hand.stock_size and not restock(hand):
        log_move(hand, encode(DRAW_STOCK, 0))
        end_in_stalemate(hand)
        return
    take_from_stock(hand)
    hand.phase = LAYING


@inline
def draw_discard(hand: Hand) -> None:
    take_from_pile(hand)
    hand.phase = LAYING


@inline
def discard(hand: Hand, card: int) -> None:
    now, seat = hand.now, hand.seat
    left = put_on_pile(hand, card)
    log_move(hand, encode(DISCARD, card))
    if not left:
        go_out(hand)
        return
    now.turn += 1
    now.melds_this_turn = now.barred = 0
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
def _lay(hand: Hand, kind: int, cards: int, meld: int) -> None:
    put_on_table(hand, kind, cards, meld)
    if not hand.now.hands[hand.seat]:
        go_out(hand)


@inline
def try_meld(hand: Hand, cards: int) -> int:
    fault = meld_fault(hand, cards)
    if fault:
        return fault
    hand.now.melds_this_turn += 1
    hand.now.opened |= 1 << hand.seat
    _lay(hand, MELD, cards, new_meld(hand))
    return LEGAL


@inline
def try_layoff(hand: Hand, card: int, meld: int) -> int:
    fault = layoff_fault(hand, card, meld)
    if fault:
        return fault
    _lay(hand, LAYOFF, card, meld)
    return LEGAL


@kernel
def fault_of(hand: Hand, move: int) -> int:
    kind, cards = kind_of(move), move & DECK
    if hand.phase == OVER:
        return HAND_OVER
    if kind <= DRAW_DISCARD:
        return LEGAL if hand.phase == DRAWING else DRAWN_ALREADY
    if hand.phase == DRAWING:
        return DRAW_FIRST
    if is_wide(hand) and is_lay(move):
        return laying.lay_fault(hand, move)
    if kind == MELD:
        return meld_fault(hand, cards)
    if kind == LAYOFF:
        return layoff_fault(hand, cards, meld_of(move))
    if kind != DISCARD:
        return NOT_NOW
    return JOKER_OWED if owes_a_joker(hand) else discard_fault(hand, move & ANY_CARD)


@kernel
def apply(hand: Hand, move: int) -> int:
    fault = fault_of(hand, move)
    if fault:
        return fault
    kind, cards = kind_of(move), move & DECK
    if is_wide(hand) and is_lay(move):
        laying.make_lay(hand, move)
        return LEGAL if hand.now.hands[hand.seat] else go_out(hand)
    if kind == MELD:
        return try_meld(hand, cards)
    if kind == LAYOFF:
        return try_layoff(hand, cards, meld_of(move))
    if kind == DRAW_STOCK:
        draw_stock(hand)
    elif kind == DRAW_DISCARD:
        draw_discard(hand)
    else:
        discard(hand, move & ANY_CARD)
    return LEGAL


@kernel
def list_legal(hand: Hand, found: MoveList) -> int:
    found.count = 0
    if hand.phase == DRAWING:
        offer(found, hand, encode(DRAW_STOCK, 0))
        offer(found, hand, encode(DRAW_DISCARD, 0))
        return found.count
    if is_wide(hand):
        laying.list_lays(hand, found)
    else:
        offer_lays(found, hand)
    offer_each_card(found, hand, encode(DISCARD, 0))
    return found.count
