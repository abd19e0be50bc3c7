"""An observation is what a seat may know. docs/environments.md fixes its numbers, so a change needs a new version.

Jokers, two decks, more than four seats and penalty scoring each bring the further planes and numbers.
"""

from rummysim.engine import melds, solver
from rummysim.engine.arrays import capped
from rummysim.engine.masks import DECK, JOKER
from rummysim.engine.multisets import jokers_in
from rummysim.engine.seam import Masks, Small
from rummysim.engine.state import DRAWING, OVER, Hand
from rummysim.engine.steps import all_unseen, cards_held, top_card, unseen_by_mover
from rummysim.engine.wide_melds import wide_outs
from rummysim.engine.width import is_wide
from rummysim.games.basic.rules import own_rules
from rummysim.games.basic.wide import laying
from rummysim.jit.decorators import inline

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
ALL_PLANES = (
    *PLANES,
    *(f"{name}_{place}" for place in (4, 5) for name in ("known", "thrown", "passed")),
    *("hand_twice", "unseen_twice", "pile_twice", "swaps"),
)
ALL_NUMBERS = (
    *NUMBERS,
    *(f"{name}_{place}" for place in (4, 5) for name in ("cards", "score", "laid", "opened")),
    *("jokers", "unseen_jokers", "top_is_joker", "decks", "jokers_in_deck", "wild_limit", "joker_swap", "joker_points"),
    *("set_duplicates", "penalty_scoring"),
)
_ALL_PLANES, _ALL_NUMBERS = len(ALL_PLANES), len(ALL_NUMBERS)


@inline
def _has_all(hand: Hand) -> bool:
    return is_wide(hand) or hand.rules.players > 4 or hand.rules.penalty_scoring != 0


@inline
def plane_count(hand: Hand) -> int:
    return _ALL_PLANES if _has_all(hand) else _PLANE_COUNT


@inline
def number_count(hand: Hand) -> int:
    return _ALL_NUMBERS if _has_all(hand) else _NUMBER_COUNT


@inline
def _seat_after(hand: Hand, places: int) -> int:
    seat = hand.seat + places
    return seat if seat < hand.rules.players else seat - hand.rules.players


@inline
def fill_planes(hand: Hand, out: Masks) -> None:
    now, held = hand.now, hand.now.hands[hand.seat]
    if is_wide(hand):
        more, (unseen, unseen_more) = now.more.hands[hand.seat], all_unseen(hand)
        out[1], out[2], out[7] = laying.left_of(hand, held, more), wide_outs(hand, held, more), unseen
        out[25], out[26], out[27] = more, unseen_more, now.more.in_pile
        for number in range(now.meld_count):
            out[28] |= laying.swappable_in(hand, number)
    else:
        out[1], out[2], out[7] = (
            solver.left_after_laying(hand, held),
            melds.completing(hand.rules, held),
            unseen_by_mover(hand),
        )
    out[3] = 1 << hand.pile[hand.pile_size - 1] if hand.pile_size else 0
    out[4], out[5], out[6] = now.in_pile, now.on_table, now.run_ends | now.fourths
    out[0], out[8], out[9] = held, now.restocked, now.known[hand.seat]
    for places in range(1, hand.rules.players):
        seat, first = _seat_after(hand, places), 7 + 3 * places
        out[first], out[first + 1], out[first + 2] = now.known[seat], now.thrown[seat], now.passed[seat]
    for plane in range(_ALL_PLANES if is_wide(hand) else 0):
        out[plane] &= DECK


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
        out[first], out[first + 1] = cards_held(hand, seat), capped(int(100 * hand.scores[seat] / rules.target))
        out[first + 2], out[first + 3] = int(0 < now.first_lay[seat] <= now.turn), now.opened >> seat & 1
    if _has_all(hand):
        unseen, unseen_more = all_unseen(hand)
        out[44], out[45] = jokers_in(now.hands[hand.seat], now.more.hands[hand.seat]), jokers_in(unseen, unseen_more)
        out[46], out[47], out[48] = int(hand.pile_size > 0 and top_card(hand) == JOKER), rules.decks, rules.jokers
        out[49], out[50], out[51] = own_rules(hand).wild_limit, own_rules(hand).joker_swap, rules.joker_points
        out[52], out[53] = rules.set_duplicates, rules.penalty_scoring
