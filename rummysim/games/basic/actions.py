"""Actions are Basic Rummy's moves as the numbers that a learning algorithm chooses. docs/environments.md fixes them.

An action is `52 * kind + card.index`, and the two draws follow. A longer meld is a meld of three plus lay-offs.
With jokers or two decks there are three more actions, and jokers are laid and swapped by the last two.
"""

from rummysim.engine.cards import NATURAL_NAMES
from rummysim.engine.masks import ACES, DECK, JOKER, card_at, first_card, in_sets, same_rank
from rummysim.engine.melds import is_set, run_starts, runs_from
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAY_BEST,
    LAY_OUT,
    LAYOFF,
    MELD,
    encode,
    kind_of,
    onto,
)
from rummysim.engine.multisets import in_one_word
from rummysim.engine.seam import Masks
from rummysim.engine.state import DRAWING, LAYING, MOST_MELDS, OVER, Hand
from rummysim.engine.steps import allowed_discards, could_lay
from rummysim.engine.width import is_wide
from rummysim.games.basic import state_machine
from rummysim.games.basic.hand_loop import lay
from rummysim.games.basic.wide import laying
from rummysim.jit.decorators import inline

THROW, RUN_FROM, SET_WITHOUT, ONTO_SET, ABOVE_RUN, BELOW_RUN, DRAW = range(7)
_KINDS = (
    *("discard {}", "meld the run of three from {}", "meld the set of three without {}"),
    *("lay off {} on a set", "lay off {} above a run", "lay off {} below a run"),
)
ACTIONS = (*(kind.format(card) for kind in _KINDS for card in NATURAL_NAMES), "draw stock", "draw discard")
WIDE_ACTIONS = (*ACTIONS, "discard Jk", "lay the best", "go out")
_ACTION_COUNT, _WIDE_COUNT = len(ACTIONS), len(WIDE_ACTIONS)


@inline
def action_count(hand: Hand) -> int:
    return _WIDE_COUNT if is_wide(hand) else _ACTION_COUNT


@inline
def _meld_for(hand: Hand, kind: int, card: int) -> int:
    """Returns the number of the meld that a lay-off of this kind goes on, or MOST_MELDS if there is no such meld."""
    lower = card << 12 if card & ACES else card >> 1
    for number in range(hand.now.meld_count):
        meld = hand.melds[number] & DECK | hand.declared[number]
        if card & hand.fits[number] and kind == (
            ONTO_SET if is_set(meld) else ABOVE_RUN if meld & lower else BELOW_RUN
        ):
            return number
    return MOST_MELDS


@inline
def _move(hand: Hand, kind: int, card: int) -> int:
    if kind == THROW:
        return encode(DISCARD, card)
    if kind == DRAW and card > 2:
        return encode(DISCARD, JOKER) if card == 4 else encode(LAY_BEST, DECK) if card == 8 else encode(LAY_OUT, 0)
    if kind == DRAW:
        return encode(DRAW_STOCK if card == 1 else DRAW_DISCARD, 0)
    if kind == RUN_FROM:
        return encode(MELD, runs_from(card))
    if kind == SET_WITHOUT:
        return encode(MELD, same_rank(card) ^ card)
    return encode(LAYOFF, card) | onto(_meld_for(hand, kind, card))


@inline
def answer_for(hand: Hand, action: int) -> int:
    return _move(hand, action // 52, card_at(action % 52))


@inline
def play_action(hand: Hand, action: int) -> int:
    move = answer_for(hand, action)
    return lay(hand, move) if is_wide(hand) and kind_of(move) >= LAY_BEST else state_machine.apply(hand, move)


@inline
def _legal_lays(hand: Hand, kind: int, cards: int) -> int:
    legal = 0
    while cards:
        card = first_card(cards)
        cards ^= card
        legal |= 0 if state_machine.fault_of(hand, _move(hand, kind, card)) else card
    return legal


@inline
def fill_legal(hand: Hand, out: Masks) -> None:
    """Writes the masks of the legal actions to `out`. A mover who has chosen to lay no more can only discard."""
    for kind in range(DRAW + 1):
        out[kind] = 0
    if hand.phase == DRAWING:
        out[DRAW] = 3
    elif hand.phase != OVER:
        allowed = 0 if state_machine.owes_a_joker(hand) else allowed_discards(hand)
        out[THROW], out[DRAW] = allowed & DECK, 4 if allowed & JOKER else 0
    if hand.phase == LAYING and could_lay(hand):
        held = hand.now.hands[hand.seat] & DECK
        if is_wide(hand):
            once, more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
            out[DRAW] |= 8 * (laying.left_of(hand, once, more) != in_one_word(once, more, more))
            out[DRAW] |= 16 * laying.goes_out_with(hand, once, more)
        out[RUN_FROM] = _legal_lays(hand, RUN_FROM, run_starts(hand.rules, held) & DECK)
        out[SET_WITHOUT] = _legal_lays(hand, SET_WITHOUT, same_rank(in_sets(held)))
        out[ONTO_SET] = _legal_lays(hand, ONTO_SET, held & hand.now.fourths)
        out[ABOVE_RUN] = _legal_lays(hand, ABOVE_RUN, held & hand.now.run_ends)
        out[BELOW_RUN] = _legal_lays(hand, BELOW_RUN, held & hand.now.run_ends)
