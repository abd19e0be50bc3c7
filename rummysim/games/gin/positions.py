"""This module sets up positions of gin rummy whose hidden cards or earlier moves have to be made up."""

from rummysim.engine import random_streams
from rummysim.engine.clues import Clues, bit_of
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import first_card
from rummysim.engine.melds import points
from rummysim.engine.moves import DISCARD, DRAW_STOCK, PASS
from rummysim.engine.rules import usual_hand_size
from rummysim.engine.state import DRAWING, FORCED, Hand
from rummysim.engine.text import Text, refuse
from rummysim.games.gin.rules import own_rules
from rummysim.games.gin.showdown import ask_to_show
from rummysim.games.gin.state import gin_of
from rummysim.games.gin.state_machine import WALL, after_draw, limit_of, reach_wall
from rummysim.jit.decorators import inline, subroutine
from rummysim.jit.instructions import count_bits, lowest_bit

_SWAPS = 300


@inline
def _swap(hand: Hand, seat: int, card: int, place: int, most: int) -> int:
    """Trades `card` for the stock's card at `place` if that leaves at most `most` points. Returns the card now held."""
    other = 1 << hand.stock[place]
    held = hand.now.hands[seat] ^ card | other
    if points(hand.rules, held) > most:
        return card
    hand.now.hands[seat], hand.stock[place] = held, lowest_bit(card)
    return other


@kernel
def fit_world(hand: Hand) -> int:
    """Redeals the knocker's hidden cards to be within the knock limit, as the defender knows that they are."""
    knocker, rng = gin_of(hand).knocked - 1, hand.restock_rng
    if knocker < 0 or knocker == hand.seat:
        return 0
    top, hidden = 52 - hand.stock_size, hand.now.hands[knocker] & ~hand.now.known[knocker]
    count = count_bits(hidden)
    while hidden:  # First the cheapest cards, and then a random walk among all that are allowed.
        card = first_card(hidden)
        hidden ^= card
        for place in range(top, 52):
            card = _swap(hand, knocker, card, place, points(hand.rules, hand.now.hands[knocker]) - 1)
    for _ in range(_SWAPS if count else 0):
        card = random_streams.any_card(hand.now.hands[knocker] & ~hand.now.known[knocker], rng)
        _swap(hand, knocker, card, top + random_streams.below(rng, 52 - top), gin_of(hand).knock_limit)
    random_streams.shuffle(rng, hand.stock, top, 52)
    return 0


def fill_in_rules(hand: Hand) -> int:
    hand.rules.hand_size = hand.rules.hand_size or usual_hand_size(2, 1)
    return 0


@subroutine
def _showdown(hand: Hand, error: Text) -> None:
    gin, knocker = gin_of(hand), hand.laid_by[0] if hand.now.meld_count else hand.seat
    cards = hand.now.hands[knocker]
    for meld in range(hand.now.meld_count):
        cards |= hand.melds[meld] if hand.laid_by[meld] == knocker else 0
    gin.knocked, gin.gin = knocker + 1, knocker != hand.seat and not hand.now.hands[knocker]
    gin.big_gin = (
        own_rules(hand).big_gin_bonus > 0 and knocker == hand.seat and count_bits(cards) > hand.rules.hand_size
    )
    fit_world(hand)
    if knocker != hand.seat and points(hand.rules, hand.now.hands[knocker]) > gin.knock_limit:
        template = "Seat %d cannot have knocked: with %d cards outside these melds, it has more deadwood than %d."
        refuse(error, template, knocker, count_bits(hand.now.hands[knocker]), gin.knock_limit)
    ask_to_show(hand)


@subroutine
def _before_the_first_draw(hand: Hand, clues: Clues, error: Text) -> None:
    """Tells apart the upcard's offer, the draw after two passes and a later turn. All can show just one discard."""
    gin = gin_of(hand)
    if clues.legal == 1 << DRAW_STOCK:
        gin.passes, hand.phase = 2, FORCED
    elif clues.legal & bit_of(PASS) or not (clues.legal or hand.now.turn or hand.pile_size > 1):
        if not (clues.legal or clues.may_guess):
            refuse(error, "With one discard, the upcard may or may not be on offer. Send 'legal' or 'moves'.")
        gin.stock_closed, gin.passes = 1, hand.seat == hand.dealer


def set_up(hand: Hand, clues: Clues, error: Text) -> int:
    """Sets the phase of a position without earlier moves. If the table has melds, whoever laid the first knocked."""
    gin, at_the_wall = gin_of(hand), hand.stock_size <= WALL
    if own_rules(hand).oklahoma and clues.knock_limit < 0 and not (clues.has_upcard or clues.may_guess):
        refuse(error, "Under oklahoma the limit depends on the first upcard. Send 'knock_limit' or 'upcard'.")
    gin.knock_limit, hand.phase = limit_of(hand) if clues.knock_limit < 0 else clues.knock_limit, DRAWING
    if hand.stock_size < WALL:
        refuse(error, "This leaves %d in the stock, and in gin rummy its last two cards stay.", hand.stock_size)
    if hand.now.meld_count and clues.has_drawn:
        refuse(error, "In gin rummy the table has melds only after a knock, and then nobody draws.")
    if hand.now.meld_count or clues.showing:
        _showdown(hand, error)
    elif clues.has_drawn:
        took = hand.now.move_count > 0 and hand.history[0] & hand.now.known[hand.seat] != 0
        gin.must_knock = at_the_wall and (not clues.legal >> DISCARD & 1 if clues.legal else took)
        if gin.must_knock and not own_rules(hand).last_knock:
            refuse(error, "With two cards left in the stock, the hand was void before this draw.")
        after_draw(hand)
    elif not at_the_wall:
        _before_the_first_draw(hand, clues, error)
    elif own_rules(hand).last_knock:
        reach_wall(hand)
    else:
        refuse(error, "With two cards left in the stock, the hand is void, so there is no move to make.")
    return 0
