"""This state machine is the rules of gin rummy. Every move is checked first, and a refused move changes nothing."""

from rummysim.engine.faults import DRAW_FIRST, DRAWN_ALREADY, HAND_OVER, LEGAL, NOT_NOW
from rummysim.engine.kernels import kernel
from rummysim.engine.list_moves import offer, offer_each_card, offer_lays
from rummysim.engine.masks import ACES, ANY_CARD, DECK, pips
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    KNOCK,
    PASS,
    encode,
    is_draw,
    is_knock,
    is_lay,
    is_pass,
    kind_of,
)
from rummysim.engine.state import (
    DISCARDING,
    DRAWING,
    FORCED,
    KNOCKING,
    KNOCKING_BIG,
    NOBODY,
    OVER,
    Hand,
    MoveList,
)
from rummysim.engine.steps import (
    allowed_discards,
    deal_cards,
    discard_fault,
    log_move,
    put_on_pile,
    take_from_pile,
    take_from_stock,
    top_card,
)
from rummysim.games.gin import faults
from rummysim.games.gin.deadwood import is_big_gin, knocking_cards, melds_down_to
from rummysim.games.gin.rules import GinRules, own_rules
from rummysim.games.gin.showdown import ask_to_show, make_showing_move, showing_fault
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import inline

WALL = 2  # The cards of the stock that are never drawn.


_GIN = GinRules.number


@inline
def game_number(hand: Hand) -> int:
    return _GIN


@inline
def limit_of(hand: Hand) -> int:
    return pips(hand.upcard & ~ACES) if own_rules(hand).oklahoma else own_rules(hand).knock_limit


@kernel
def deal(hand: Hand, dealer: int) -> int:
    deal_cards(hand, dealer, 0)
    gin_of(hand).knock_limit, gin_of(hand).stock_closed = limit_of(hand), 1
    return 0


@inline
def next_dealer(hand: Hand) -> int:
    if hand.winner == NOBODY:
        return hand.dealer
    if own_rules(hand).winner_deals:
        return hand.winner
    return 1 - (hand.winner if own_rules(hand).loser_deals else hand.dealer)


@inline
def _void(hand: Hand) -> None:
    hand.phase, hand.now.stalemate = OVER, 1


@kernel
def may_take_at_wall(hand: Hand) -> int:
    held = hand.now.hands[hand.seat]
    with_top = held | top_card(hand)
    return int(
        is_big_gin(hand, with_top) or knocking_cards(hand, with_top, with_top if hand.rules.rediscard else held) != 0
    )


@inline
def reach_wall(hand: Hand) -> None:
    gin_of(hand).stock_closed = gin_of(hand).must_knock = 1
    hand.phase = DRAWING if may_take_at_wall(hand) else FORCED


@inline
def draw_fault(hand: Hand, move: int) -> int:
    gin = gin_of(hand)
    if is_pass(move):
        return LEGAL if gin.stock_closed else DRAW_FIRST
    if kind_of(move) == DRAW_STOCK:
        return LEGAL if not gin.stock_closed else faults.AT_THE_WALL if gin.must_knock else faults.OFFER_OPEN
    if kind_of(move) != DRAW_DISCARD:
        return faults.OFFER_OPEN if gin.stock_closed and not gin.must_knock else DRAW_FIRST
    if hand.phase == FORCED:
        return faults.NO_LAST_KNOCK if gin.must_knock else faults.BOTH_PASSED
    return LEGAL


@inline
def after_draw(hand: Hand) -> None:
    held = hand.now.hands[hand.seat]
    gin_of(hand).stock_closed = 0
    if gin_of(hand).must_knock:
        hand.now.barred = held & ~knocking_cards(hand, held, allowed_discards(hand))
    hand.phase = KNOCKING_BIG if is_big_gin(hand, held) else DISCARDING


@inline
def make_draw(hand: Hand, move: int) -> None:
    """Makes a draw, or a pass in place of a draw. The move must be legal."""
    if kind_of(move) == DRAW_STOCK:
        take_from_stock(hand)
    elif kind_of(move) == DRAW_DISCARD:
        take_from_pile(hand)
    else:
        log_move(hand, PASS)
        hand.now.passed[hand.seat] |= top_card(hand)
        if gin_of(hand).must_knock:
            _void(hand)
        else:
            gin_of(hand).passes += 1
            hand.seat, gin_of(hand).stock_closed = 1 - hand.seat, gin_of(hand).passes < 2
            hand.phase = DRAWING if gin_of(hand).stock_closed else FORCED
        return
    after_draw(hand)


@inline
def end_turn(hand: Hand, card: int) -> None:
    """Logs the discard of `card` and ends the turn. The card must be on the pile already, as for `knock`."""
    log_move(hand, encode(DISCARD, card))
    hand.now.turn += 1
    hand.seat, hand.phase, hand.now.barred = 1 - hand.seat, DRAWING, 0
    if hand.now.turn == hand.rules.max_turns or (hand.stock_size <= WALL and not own_rules(hand).last_knock):
        _void(hand)
    elif hand.stock_size <= WALL:
        reach_wall(hand)


@inline
def knock(hand: Hand, card: int) -> None:
    log_move(hand, KNOCK | card)
    hand.now.turn += 1
    gin_of(hand).knocked, gin_of(hand).big_gin, gin_of(hand).must_knock, hand.now.barred = hand.seat + 1, not card, 0, 0
    ask_to_show(hand)


@inline
def _knock_fault(hand: Hand, card: int) -> int:
    held = hand.now.hands[hand.seat]
    if not card:
        return (
            LEGAL
            if is_big_gin(hand, held)
            else faults.NOT_ALL_MELDED
            if own_rules(hand).big_gin_bonus
            else faults.NO_BIG_GIN
        )
    if not card & card - 1 and card & held and not melds_down_to(hand, held ^ card, gin_of(hand).knock_limit):
        return faults.OVER_THE_LIMIT
    # At the wall all cards are barred if only big gin is possible.
    return discard_fault(hand, card) or (faults.MUST_KNOCK if card & hand.now.barred else LEGAL)


@kernel
def fault_of(hand: Hand, move: int) -> int:
    kind, cards = kind_of(move), move & ANY_CARD
    if hand.phase == OVER:
        return HAND_OVER
    if gin_of(hand).knocked:
        return showing_fault(hand, move)
    if hand.phase == DRAWING or hand.phase == FORCED:
        return draw_fault(hand, move)
    if is_draw(move):
        return DRAWN_ALREADY
    if is_lay(move):
        return faults.NOTHING_IS_LAID
    if kind != DISCARD and not is_knock(move):
        return faults.TURN_UNFINISHED
    if hand.phase == KNOCKING:  # A bot has chosen its card.
        return LEGAL if cards == top_card(hand) else NOT_NOW
    if kind == DISCARD:
        return faults.MUST_KNOCK if gin_of(hand).must_knock else discard_fault(hand, cards)
    return _knock_fault(hand, cards)


@kernel
def apply(hand: Hand, move: int) -> int:
    fault, card = fault_of(hand, move), move & DECK
    if fault:
        return fault
    if gin_of(hand).knocked:
        make_showing_move(hand, move)
    elif hand.phase == DRAWING or hand.phase == FORCED:
        make_draw(hand, move)
    else:
        if card and hand.phase != KNOCKING:
            put_on_pile(hand, card)
        if is_knock(move):
            knock(hand, card)
        else:
            end_turn(hand, card)
    return LEGAL


@kernel
def list_legal(hand: Hand, found: MoveList) -> int:
    found.count = 0
    if gin_of(hand).knocked:
        offer_lays(found, hand)
    elif hand.phase == DRAWING or hand.phase == FORCED:
        offer(found, hand, encode(DRAW_STOCK, 0))
        offer(found, hand, encode(DRAW_DISCARD, 0))
    else:
        offer(found, hand, KNOCK)
        offer_each_card(found, hand, KNOCK)
        offer_each_card(found, hand, encode(DISCARD, 0))
    offer(found, hand, PASS)
    return found.count
