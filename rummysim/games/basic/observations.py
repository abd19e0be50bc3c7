"""An observation is what a seat may know. docs/environments.md fixes its numbers, so a change needs a new version."""

from rummysim.engine import melds, solver
from rummysim.engine.arrays import capped
from rummysim.engine.seam import Masks, Small
from rummysim.engine.state import DRAWING, OVER, Hand
from rummysim.engine.steps import unseen_by_mover
from rummysim.games.basic.rules import own_rules
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits

_OPPONENTS = (1, 2, 3)
# Each plane has a 1 or a 0 for every card.
PLANES = (
    *("hand", "loose", "outs", "top", "pile", "on_table", "layoffs", "unseen", "restocked", "shown"),
    *(f"{name}_{place}" for place in _OPPONENTS for name in ("known", "thrown", "passed")),
)
NUMBERS = (
    *("must_draw", "players", "stock", "turns_left", "restocks_left", "hands_left", "may_meld", "may_lay_off"),
    *("ace_high", "ace_around", "ace_points", "one_meld_per_turn", "layoff_needs_meld", "must_discard", "rediscard"),
    *("rummy_multiplier", "restock_turns_over", "stalemate_to_lowest", "hand_size", "target"),
    *(f"{name}_{place}" for place in (0, *_OPPONENTS) for name in ("cards", "score", "laid", "opened")),
)
_PLANE_COUNT, _NUMBER_COUNT = len(PLANES), len(NUMBERS)


@inline
def plane_count(hand: Hand) -> int:
    return _PLANE_COUNT


@inline
def number_count(hand: Hand) -> int:
    return _NUMBER_COUNT


@inline
def _seat_after(hand: Hand, places: int) -> int:
    seat = hand.seat + places
    return seat if seat < hand.rules.players else seat - hand.rules.players


@inline
def fill_planes(hand: Hand, out: Masks) -> None:
    now, held = hand.now, hand.now.hands[hand.seat]
    out[0], out[1], out[2] = held, solver.left_after_laying(hand, held), melds.completing(hand.rules, held)
    out[3] = 1 << hand.pile[hand.pile_size - 1] if hand.pile_size else 0
    out[4], out[5], out[6] = now.in_pile, now.on_table, now.run_ends | now.fourths
    out[7], out[8], out[9] = unseen_by_mover(hand), now.restocked, now.known[hand.seat]
    for places in range(1, hand.rules.players):
        seat, first = _seat_after(hand, places), 7 + 3 * places
        out[first], out[first + 1], out[first + 2] = now.known[seat], now.thrown[seat], now.passed[seat]


@inline
def fill_numbers(hand: Hand, out: Small) -> None:
    now, rules = hand.now, hand.rules
    out[0], out[1], out[2] = int(hand.phase == DRAWING), rules.players, hand.stock_size
    out[3], out[4] = capped(rules.max_turns - now.turn), capped(rules.max_restocks - now.restocks)
    out[5] = capped(rules.max_hands - hand.number - (hand.phase == OVER))
    out[6], out[7] = int(solver.may_meld(hand)), int(solver.may_lay_off(hand))
    out[8], out[9], out[10], out[11] = rules.ace_high, rules.ace_around, rules.ace_points, rules.one_meld_per_turn
    out[12], out[13], out[14] = rules.layoff_needs_meld, rules.must_discard, rules.rediscard
    out[15], out[16], out[17] = (
        own_rules(hand).rummy_multiplier,
        rules.restock_turns_over,
        own_rules(hand).stalemate_to_lowest,
    )
    out[18], out[19] = rules.hand_size, capped((rules.target + 9) // 10)
    for places in range(rules.players):
        seat, first = _seat_after(hand, places), 20 + 4 * places
        out[first], out[first + 1] = count_bits(now.hands[seat]), capped(int(100 * hand.scores[seat] / rules.target))
        out[first + 2], out[first + 3] = int(0 < now.first_lay[seat] <= now.turn), now.opened >> seat & 1
