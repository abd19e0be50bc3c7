"""This module makes hidden hands that were dealt uniformly more like those of players who choose their cards.

The numbers were fitted to games of the champions against themselves.
"""

from rummysim.bot_api.view import as_view
from rummysim.engine import random_streams, seam
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, first_card, pips, same_rank
from rummysim.engine.melds import completing, layable, next_to, points
from rummysim.engine.moves import DISCARD, kind_of, seat_of
from rummysim.engine.solver import left_after_laying
from rummysim.engine.state import Hand
from rummysim.engine.width import is_wide
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, lowest_bit

_SWAPS_A_TURN, _MORE_FOR_EACH_POINT, _FEWER_FOR_A_TAKEN_CARD = 0.7, 0.2, 0.5
_SLOW_PACE = 0.55  # For a game without knocks, where cheap cards matter less, and for the few that a knocker has left.
_TAKEN_TO_MELD, _KNOCKS_WHEN_IT_CAN = 0.5, 0.5


@inline
def _swap(world: Hand, seat: int, place: int, kept: int, floor: int) -> None:
    """Trades the seat's worst card but `kept` for the stock's card at `place`, if its points stay above `floor`."""
    worst, least = 1 << world.stock[place], 1 << 20
    held = world.now.hands[seat] | worst
    options = held & ~kept
    while options:
        card = first_card(options)
        options ^= card
        left = held ^ card if as_view(world).knocker == seat else left_after_laying(world, held ^ card)
        if floor < points(world.rules, left) < least:
            worst, least = card, points(world.rules, left)
    world.now.hands[seat], world.stock[place] = held ^ worst, lowest_bit(worst)


@inline
def _partners(world: Hand, seat: int, card: int) -> int:
    """Returns two cards that make a meld with `card` and that the seat could hold, or 0 if none are found."""
    possible = world.now.hands[seat]
    for place in range(52 - world.stock_size, 52):
        possible |= 1 << world.stock[place]
    near = (same_rank(card) | next_to(world.rules, card)) & possible & ~card
    for _ in range(4 if near else 0):
        second = random_streams.any_card(near, world.restock_rng)
        thirds = completing(world.rules, card | second) & possible
        if thirds:
            return second | random_streams.any_card(thirds, world.restock_rng)
    return 0


@inline
def _meld_taken_cards(world: Hand, seat: int) -> None:
    now = world.now
    kept = taken = now.known[seat]
    while taken and count_bits(now.hands[seat] & ~kept) > 2:
        card = first_card(taken)
        taken ^= card
        is_loose = not card & layable(world.rules, kept, now.run_ends, now.fourths)
        if is_loose and random_streams.fraction(world.restock_rng) < _TAKEN_TO_MELD:
            kept |= _partners(world, seat, card)
            for place in range(52 - world.stock_size, 52):
                if kept >> world.stock[place] & 1:
                    _swap(world, seat, place, kept, 0)


@inline
def _cheapness(world: Hand, seat: int) -> float:
    """Returns how far the seat's latest discards fall short of ten points. Low discards imply no high cards left."""
    short = 0.0
    for place in range(world.now.move_count):
        move = world.history[place]
        if kind_of(move) == DISCARD and seat_of(move) == seat:
            short += 0.3 * (10 - pips(move & DECK) - short)
    return short


@kernel
def improve_plain_hands(world: Hand) -> int:
    """Lets each opponent trade with the stock about once for each past turn. After a restock no card can move there."""
    now, rng, view = world.now, world.restock_rng, as_view(world)
    for seat in range(world.rules.players if world.stock_size and not now.restocks else 0):
        if seat == world.seat or now.out >> seat & 1:
            continue
        floor = 0
        if view.knocker != seat:
            _meld_taken_cards(world, seat)
            floor = max(view.knock_limit, 0) if random_streams.fraction(rng) < _KNOCKS_WHEN_IT_CAN else 0
        swaps = (now.turn + 1) // world.rules.players * (_SWAPS_A_TURN + _MORE_FOR_EACH_POINT * _cheapness(world, seat))
        swaps *= 1 if view.knock_limit >= 0 and view.knocker != seat else _SLOW_PACE
        swaps += random_streams.fraction(rng) - _FEWER_FOR_A_TAKEN_CARD * count_bits(now.known[seat])
        # The limit is there because more trades would leave only the worst cards in a short stock.
        for _ in range(min(int(swaps), (world.stock_size - 1) // (world.rules.players - 1))):
            _swap(world, seat, 51 - random_streams.below(rng, world.stock_size), now.known[seat], floor)
    return 0


@inline
def improve_hidden_hands(world: Hand) -> None:
    seam.improve_hands(world) if is_wide(world) else improve_plain_hands(world)
