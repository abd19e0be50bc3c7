"""This state machine is the rules of Indian rummy. Every move is checked first, and a refused move changes nothing."""

from rummysim.engine.faults import DRAW_FIRST, DRAWN_ALREADY, HAND_OVER, LEGAL, NOT_NOW
from rummysim.engine.kernels import kernel
from rummysim.engine.list_moves import offer, offer_each_card
from rummysim.engine.masks import ANY_CARD, JOKER
from rummysim.engine.moves import (
    DECLARE,
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    DROP,
    WRONG_DECLARE,
    encode,
    is_declaration,
    is_draw,
    is_drop,
    is_lay,
    is_wrong_declaration,
    kind_of,
)
from rummysim.engine.multisets import without_card
from rummysim.engine.scoring import charge, score
from rummysim.engine.state import DISCARDING, DRAWING, DROPPING, FORCED, OVER, STOCK_ONLY, Hand, MoveList
from rummysim.engine.steps import (
    allowed_discards,
    cards_held,
    deal_cards,
    discard_fault,
    log_move,
    next_in_game,
    next_seat,
    put_on_pile,
    restock,
    take_from_pile,
    take_from_stock,
    top_card,
)
from rummysim.engine.wide_melds import wild_cards
from rummysim.games.indian import state
from rummysim.games.indian.rules import HAND_SIZE, IndianRules, own_rules
from rummysim.games.indian.solver import is_valid, least_points
from rummysim.games.indian.state import indian_of
from rummysim.jit.decorators import inline

_INDIAN = IndianRules.number


@inline
def game_number(hand: Hand) -> int:
    return _INDIAN


@inline
def drop_cost(hand: Hand) -> int:
    return int(own_rules(hand).middle_drop if indian_of(hand).draws[hand.seat] else own_rules(hand).first_drop)


@inline
def may_drop(hand: Hand) -> bool:
    return not hand.rules.penalty_scoring or hand.scores[hand.seat] + drop_cost(hand) < hand.rules.target


@inline
def may_take(hand: Hand) -> bool:
    return not top_card(hand) & (JOKER | hand.now.wild) or not hand.now.turn or own_rules(hand).take_jokers != 0


@inline
def ask_to_draw(hand: Hand) -> None:
    hand.phase = DRAWING if may_take(hand) else STOCK_ONLY


@inline
def begin_turn(hand: Hand) -> None:
    ask_to_draw(hand)
    hand.phase = DROPPING if may_drop(hand) else hand.phase


@inline
def after_draw(hand: Hand) -> None:
    held, more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    can_declare = cards_held(hand, hand.seat) > HAND_SIZE and is_valid(hand, held, more, allowed_discards(hand))
    hand.phase = FORCED if can_declare else DISCARDING


@kernel
def deal(hand: Hand, dealer: int) -> int:
    deal_cards(hand, dealer, 1)
    hand.now.wild = wild_cards(hand.now.cut)
    begin_turn(hand)
    return 0


@inline
def next_dealer(hand: Hand) -> int:
    return next_in_game(hand, hand.dealer)


@kernel
def end_hand(hand: Hand, winner: int) -> int:
    """Ends the hand with a winner. All others who are still in it pay for their cards."""
    now, won = hand.now, 0
    for seat in range(hand.rules.players):
        if seat != winner and not now.out >> seat & 1:
            points = min(least_points(hand, now.hands[seat], now.more.hands[seat]), hand.rules.cap)
            charge(hand, seat, points // 2 if own_rules(hand).deal_show and not indian_of(hand).draws[seat] else points)
        won += now.penalties[seat]
    hand.phase = OVER
    score(hand, winner, won)
    return 0


@inline
def _pass_the_turn(hand: Hand) -> None:
    following = next_seat(hand, hand.seat)
    if hand.now.out >> hand.seat & 1 and next_seat(hand, following) == following:
        hand.now.unshown |= 1 << following
        end_hand(hand, following)
    elif hand.now.turn == hand.rules.max_turns:
        hand.phase, hand.now.stalemate = OVER, 1
        hand.now.unshown |= (1 << hand.rules.players) - 1 & ~hand.now.out
    else:
        hand.seat, hand.now.barred = following, 0
        begin_turn(hand)


@kernel
def drop(hand: Hand) -> int:
    log_move(hand, DROP)
    charge(hand, hand.seat, drop_cost(hand))
    indian_of(hand).dropped |= 1 << hand.seat
    hand.now.out |= 1 << hand.seat
    hand.now.unshown |= 1 << hand.seat
    _pass_the_turn(hand)
    return 0


@inline
def draw(hand: Hand, kind: int) -> None:
    if kind == DRAW_DISCARD:
        take_from_pile(hand)
    else:
        if not hand.stock_size:
            restock(hand)
        take_from_stock(hand)
    indian_of(hand).draws[hand.seat] += 1
    after_draw(hand)


@inline
def discard(hand: Hand, card: int) -> None:
    put_on_pile(hand, card)
    log_move(hand, encode(DISCARD, card))
    hand.now.turn += 1
    _pass_the_turn(hand)


@inline
def _declare(hand: Hand, move: int) -> None:
    put_on_pile(hand, move & ANY_CARD)
    log_move(hand, (WRONG_DECLARE if is_wrong_declaration(move) else DECLARE) | move & ANY_CARD)
    hand.now.turn += 1
    if is_wrong_declaration(move):
        charge(hand, hand.seat, hand.rules.cap)
        hand.now.out |= 1 << hand.seat
        hand.now.unshown |= 1 << hand.seat
        _pass_the_turn(hand)
    else:
        indian_of(hand).declared = 1
        end_hand(hand, hand.seat)


@inline
def _declaration_fault(hand: Hand, move: int) -> int:
    held, more = without_card(hand.now.hands[hand.seat], hand.now.more.hands[hand.seat], move & ANY_CARD)
    if is_wrong_declaration(move):
        return LEGAL
    return LEGAL if hand.phase == FORCED and is_valid(hand, held, more, 0) else state.NOT_VALID


@kernel
def fault_of(hand: Hand, move: int) -> int:
    if hand.phase == OVER:
        return HAND_OVER
    if is_lay(move):
        return state.NOTHING_IS_LAID
    if hand.phase <= DRAWING:
        if is_drop(move):
            return LEGAL if may_drop(hand) else state.DROP_PUTS_OUT
        if kind_of(move) == DRAW_DISCARD:
            return LEGAL if may_take(hand) else state.JOKER_ON_TOP
        return LEGAL if kind_of(move) == DRAW_STOCK else DRAW_FIRST
    if is_draw(move) or is_drop(move):
        return DRAWN_ALREADY if is_draw(move) else state.TOO_LATE_TO_DROP
    if kind_of(move) != DISCARD and not is_declaration(move):
        return NOT_NOW
    fault = discard_fault(hand, move & ANY_CARD)
    return _declaration_fault(hand, move) if not fault and is_declaration(move) else fault


@kernel
def apply(hand: Hand, move: int) -> int:
    fault = fault_of(hand, move)
    if fault:
        return fault
    if is_drop(move):
        drop(hand)
    elif is_draw(move):
        draw(hand, kind_of(move))
    elif is_declaration(move):
        _declare(hand, move)
    else:
        discard(hand, move & ANY_CARD)
    return LEGAL


@kernel
def list_legal(hand: Hand, found: MoveList) -> int:
    found.count = 0
    offer(found, hand, encode(DRAW_STOCK, 0))
    offer(found, hand, encode(DRAW_DISCARD, 0))
    offer(found, hand, DROP)
    offer_each_card(found, hand, DECLARE)
    offer_each_card(found, hand, encode(DISCARD, 0))
    return found.count


@inline
def may_meld(hand: Hand) -> int:
    return 0


@inline
def may_lay_off(hand: Hand) -> int:
    return 0


@inline
def may_add_to(hand: Hand, owner: int) -> int:
    return 0
