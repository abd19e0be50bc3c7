"""This module makes hidden hands of wide cards more like those of players who choose what they keep."""

from rummysim.engine import random_streams, seam
from rummysim.engine.masks import first_card
from rummysim.engine.multisets import from_one_word, minus, with_card, without_card
from rummysim.engine.state import Hand
from rummysim.engine.steps import wide_points
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import lowest_bit


@inline
def _trade(world: Hand, seat: int, place: int) -> None:
    """Gives the seat the stock's card at `place` for the card that leaves it the fewest points, unless all saw that."""
    now, worst, least = world.now, 0, 1 << 20
    once, more = with_card(now.hands[seat], now.more.hands[seat], 1 << world.stock[place])
    options = minus(once, more, now.known[seat], now.more.known[seat])[0]
    while options:
        kept, kept_more = without_card(once, more, first_card(options))
        left, left_more = from_one_word(seam.left_of(world, kept, kept_more), kept_more)
        if 0 < wide_points(world, left, left_more) < least:
            worst, least = first_card(options), wide_points(world, left, left_more)
        options &= options - 1
    if worst:
        now.hands[seat], now.more.hands[seat] = without_card(once, more, worst)
        world.stock[place] = lowest_bit(worst)


@inline
def trade_with_stock(world: Hand) -> None:
    """Lets each opponent trade about once for each past turn. After a restock no card can move to the stock."""
    others = world.rules.players - 1
    for seat in range(world.rules.players if world.stock_size and not world.now.restocks else 0):
        trades = min((world.now.turn + 1) // (others + 1), (world.stock_size - 1) // others)
        for _ in range(0 if seat == world.seat or world.now.out >> seat & 1 else trades):
            _trade(world, seat, world.rules.deck_size - 1 - random_streams.below(world.restock_rng, world.stock_size))
