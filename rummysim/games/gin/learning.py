"""docs/environments.md fixes these actions and observations of gin rummy, so a change needs a new version.

The actions are a bot's answers to `draw`, `discard` and `knock`.
"""

from rummysim.engine import melds, solver
from rummysim.engine.arrays import capped
from rummysim.engine.cards import NATURAL_NAMES
from rummysim.engine.masks import card_at
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, KNOCK, PASS, encode
from rummysim.engine.seam import Masks, Small
from rummysim.engine.state import DISCARDING, DRAWING, KNOCKING, KNOCKING_BIG, OVER, Hand
from rummysim.engine.steps import allowed_discards, top_card, unseen_by_mover
from rummysim.games.gin.deadwood import knocking_cards
from rummysim.games.gin.hand_loop import choose
from rummysim.games.gin.rules import own_rules
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits

ACTIONS = (
    *(f"discard {card}" for card in NATURAL_NAMES),
    "draw stock or pass",
    "draw discard",
    "knock",
    "play on",
)
PLANES = (
    "hand",
    "loose",
    "outs",
    "knocks",
    "top",
    "pile",
    "unseen",
    "shown",
    "thrown",
    "known_1",
    "thrown_1",
    "passed_1",
)
NUMBERS = (
    *("must_draw", "may_draw_stock", "must_knock", "deadwood", "knock_limit", "stock", "turns_left", "hands_left"),
    *("deals", "score_0", "score_1", "target", "hand_size", "ace_high", "ace_around", "ace_points", "rediscard"),
    *("oklahoma", "gin_bonus", "undercut_bonus", "undercut_on_tie", "big_gin_bonus", "last_knock"),
    *("winner_deals", "loser_deals"),
)
_ACTION_COUNT, _PLANE_COUNT, _NUMBER_COUNT = len(ACTIONS), len(PLANES), len(NUMBERS)


@inline
def action_count(hand: Hand) -> int:
    return _ACTION_COUNT


@inline
def plane_count(hand: Hand) -> int:
    return _PLANE_COUNT


@inline
def number_count(hand: Hand) -> int:
    return _NUMBER_COUNT


@inline
def answer_for(hand: Hand, action: int) -> int:
    if action < 52:
        return encode(DISCARD, card_at(action))
    if action < 54:
        return encode(DRAW_STOCK if action == 52 else DRAW_DISCARD, 0)
    return KNOCK if action == 54 else PASS


@inline
def play_action(hand: Hand, action: int) -> int:
    return choose(hand, answer_for(hand, action))


@inline
def fill_legal(hand: Hand, out: Masks) -> None:
    out[0] = allowed_discards(hand) if hand.phase == DISCARDING else 0
    out[1] = 0b0011 if hand.phase == DRAWING else 0b1100 if hand.phase == KNOCKING or hand.phase == KNOCKING_BIG else 0


@inline
def fill_planes(hand: Hand, out: Masks) -> None:
    now, held, other = hand.now, hand.now.hands[hand.seat], 1 - hand.seat
    out[0], out[1], out[2] = held, solver.left_after_laying(hand, held), melds.completing(hand.rules, held)
    out[3] = knocking_cards(hand, held, allowed_discards(hand)) if count_bits(held) > hand.rules.hand_size else 0
    out[4], out[5], out[6] = top_card(hand) if hand.pile_size else 0, now.in_pile, unseen_by_mover(hand)
    out[7], out[8] = now.known[hand.seat], now.thrown[hand.seat]
    out[9], out[10], out[11] = now.known[other], now.thrown[other], now.passed[other]


@inline
def fill_numbers(hand: Hand, out: Small) -> None:
    rules, gin = hand.rules, gin_of(hand)
    out[0], out[1], out[2] = int(hand.phase == DRAWING), 1 - gin.stock_closed, gin.must_knock
    out[3] = capped(melds.points(rules, solver.left_after_laying(hand, hand.now.hands[hand.seat])))
    out[4], out[5], out[6] = gin.knock_limit, hand.stock_size, capped(rules.max_turns - hand.now.turn)
    out[7], out[8] = capped(rules.max_hands - hand.number - (hand.phase == OVER)), int(hand.seat == hand.dealer)
    out[9] = capped(int(100 * hand.scores[hand.seat] / rules.target))
    out[10] = capped(int(100 * hand.scores[1 - hand.seat] / rules.target))
    out[11], out[12], out[13], out[14] = (
        capped((rules.target + 9) // 10),
        rules.hand_size,
        rules.ace_high,
        rules.ace_around,
    )
    out[15], out[16], out[17], out[18] = (
        rules.ace_points,
        rules.rediscard,
        own_rules(hand).oklahoma,
        own_rules(hand).gin_bonus,
    )
    out[19], out[20], out[21] = (
        own_rules(hand).undercut_bonus,
        own_rules(hand).undercut_on_tie,
        own_rules(hand).big_gin_bonus,
    )
    out[22], out[23], out[24] = own_rules(hand).last_knock, own_rules(hand).winner_deals, own_rules(hand).loser_deals
