"""docs/environments.md fixes these actions and observations of Indian rummy, so a change needs a new version.

The actions are a bot's answers to `drop`, `draw` and `discard`.
"""

from rummysim.engine.arrays import capped
from rummysim.engine.cards import NATURAL_NAMES
from rummysim.engine.masks import DECK, JOKER, card_at
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, KNOCK, PASS, encode
from rummysim.engine.multisets import jokers_in
from rummysim.engine.seam import Masks, Small
from rummysim.engine.state import DISCARDING, DRAWING, DROPPING, OVER, Hand
from rummysim.engine.steps import all_unseen, allowed_discards, top_card
from rummysim.games.indian.distance import distance_of, improving_cards
from rummysim.games.indian.groups import pure_starts
from rummysim.games.indian.hand_loop import choose
from rummysim.games.indian.rules import own_rules
from rummysim.games.indian.solver import least_points, left_of
from rummysim.games.indian.state import indian_of
from rummysim.games.indian.state_machine import drop_cost
from rummysim.jit.decorators import inline

_OPPONENTS = (1, 2, 3, 4, 5)
ACTIONS = (
    *(f"discard {card}" for card in NATURAL_NAMES),
    "draw stock",
    "draw discard",
    "discard Jk",
    "drop",
    "play on",
)
PLANES = (
    *(
        "hand",
        "hand_twice",
        "wild",
        "loose",
        "improving",
        "top",
        "pile",
        "pile_twice",
        "unseen",
        "unseen_twice",
        "shown",
    ),
    *(f"{name}_{place}" for place in _OPPONENTS for name in ("known", "thrown")),
)
NUMBERS = (
    *("may_drop", "must_draw", "jokers", "unseen_jokers", "top_is_joker", "deadwood", "distance", "has_pure"),
    *("drop_cost", "players", "stock", "turns_left", "hands_left", "pool", "target", "decks", "take_jokers"),
    *("rediscard", "lone_pure_exempt", "cap", "deal_show", "first_drop", "middle_drop"),
    *(f"{name}_{place}" for place in (0, *_OPPONENTS) for name in ("playing", "draws", "score")),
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
    if action < 52 or action == 54:
        return encode(DISCARD, card_at(action) if action < 52 else JOKER)
    if action < 54:
        return encode(DRAW_STOCK if action == 52 else DRAW_DISCARD, 0)
    return KNOCK if action == 55 else PASS


@inline
def play_action(hand: Hand, action: int) -> int:
    return choose(hand, answer_for(hand, action))


@inline
def fill_legal(hand: Hand, out: Masks) -> None:
    allowed = allowed_discards(hand) if hand.phase == DISCARDING else 0
    out[0] = allowed & DECK
    out[1] = 0b11000 if hand.phase == DROPPING else 0b11 if hand.phase == DRAWING else 0b100 if allowed & JOKER else 0


@inline
def fill_planes(hand: Hand, out: Masks) -> None:
    now = hand.now
    held, more = now.hands[hand.seat], now.more.hands[hand.seat]
    unseen, unseen_more = all_unseen(hand)
    out[0], out[1], out[2] = held & DECK, more & DECK, now.wild
    out[3], out[4] = left_of(hand, held, more) & DECK, improving_cards(hand, held, more) & DECK
    out[5], out[6], out[7] = top_card(hand) & DECK if hand.pile_size else 0, now.in_pile & DECK, now.more.in_pile & DECK
    out[8], out[9], out[10] = unseen & DECK, unseen_more & DECK, now.known[hand.seat] & DECK
    for places in range(1, hand.rules.players):
        seat = (hand.seat + places) % hand.rules.players
        out[9 + 2 * places], out[10 + 2 * places] = now.known[seat] & DECK, now.thrown[seat] & DECK


@inline
def fill_numbers(hand: Hand, out: Small) -> None:
    now, rules, own = hand.now, hand.rules, own_rules(hand)
    held, more = now.hands[hand.seat], now.more.hands[hand.seat]
    unseen, unseen_more = all_unseen(hand)
    out[0], out[1], out[2] = int(hand.phase == DROPPING), int(hand.phase == DRAWING), jokers_in(held, more)
    out[3], out[4] = jokers_in(unseen, unseen_more), int(hand.pile_size > 0 and top_card(hand) == JOKER)
    out[5], out[6], out[7] = (
        capped(least_points(hand, held, more)),
        distance_of(hand, held, more),
        int(pure_starts(held) != 0),
    )
    out[8], out[9], out[10] = capped(drop_cost(hand)), rules.players, hand.stock_size
    out[11], out[12] = capped(rules.max_turns - now.turn), capped(rules.max_hands - hand.number - (hand.phase == OVER))
    out[13], out[14], out[15], out[16] = (
        rules.penalty_scoring,
        capped((rules.target + 9) // 10),
        rules.decks,
        own.take_jokers,
    )
    out[17], out[18], out[19], out[20] = rules.rediscard, own.lone_pure_exempt, capped(rules.cap), own.deal_show
    out[21], out[22] = capped(own.first_drop), capped(own.middle_drop)
    for places in range(rules.players):
        seat, first = (hand.seat + places) % rules.players, 23 + 3 * places
        score = int(100 * hand.scores[seat] / rules.target) if rules.penalty_scoring else 64 + (hand.scores[seat] >> 3)
        out[first], out[first + 1], out[first + 2] = (
            1 - (now.out >> seat & 1),
            capped(indian_of(hand).draws[seat]),
            capped(score),
        )
