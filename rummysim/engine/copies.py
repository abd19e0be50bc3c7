"""This module copies a hand, exactly or with the cards that the mover cannot see dealt anew."""

from ctypes import Structure, addressof, c_char, c_uint16, memmove, string_at
from typing import Annotated

from rummysim.engine import random_streams
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, first_card
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, as_seen_by, kind_of
from rummysim.engine.multisets import size_of, without_card
from rummysim.engine.state import (
    MOST_SEATS,
    Hand,
    HouseRules,
    Stack,
    Stream,
    history_length,
)
from rummysim.engine.steps import all_unseen, cards_held, give, of_all_seats, unseen_by_mover
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes, count_bits, lowest_bit
from rummysim.jit.splitmix import derive

BEFORE_HISTORY: int = Hand.history.offset  # type: ignore[attr-defined]


@record
class _Heap(Structure):
    cards: Stack


@record
class _Origins(Structure):
    restock: Annotated[list[int], c_uint16 * 64]  # By bit position: the latest restock that held the card, or 0.


@record
class _Blank(Structure):
    zeros: Annotated[bytes, c_char * BEFORE_HISTORY]


@inline
def copy_hand(target: Hand, source: Hand) -> None:
    copy_bytes(address_of(target), address_of(source), BEFORE_HISTORY + 8 * source.now.move_count)


@inline
def clear_hand(hand: Hand) -> None:
    blank = _Blank()
    copy_bytes(address_of(hand), address_of(blank), BEFORE_HISTORY)


def packed_hand(hand: Hand) -> bytes:
    return string_at(addressof(hand), BEFORE_HISTORY + 8 * hand.now.move_count)


def history_bytes(hand: Hand) -> bytes:
    return string_at(addressof(hand) + BEFORE_HISTORY, 8 * hand.now.move_count)


def unpacked_hand(packed: bytes, room: Hand) -> Hand:
    memmove(addressof(room), packed, len(packed))
    return room


@inline
def _shuffled(heap: _Heap, cards: int, rng: Stream) -> None:
    size = count_bits(cards)
    for place in range(size):
        heap.cards[place] = lowest_bit(cards)
        cards ^= first_card(cards)
    random_streams.shuffle(rng, heap.cards, 0, size)


@inline
def _ever_in_pile(hand: Hand) -> int:
    return hand.upcard | of_all_seats(hand.now.thrown)


@inline
def _trace_origins(origins: _Origins, hand: Hand, cards: int) -> None:
    """Notes the latest restock that held each of `cards`, by following the pile through the moves that all saw."""
    stock = 51 - (hand.rules.players - count_bits(hand.now.not_dealt)) * hand.rules.hand_size
    pile = top = hand.upcard
    restocks = 0
    for place in range(hand.now.move_count):
        move = hand.history[place]
        if kind_of(move) == DISCARD:
            top = move & DECK
            pile |= top
        elif kind_of(move) == DRAW_DISCARD:
            pile &= ~move
        elif kind_of(move) == DRAW_STOCK:
            if not stock and restocks < hand.now.restocks:
                restocks += 1
                stock = count_bits(pile) - 1
                moved = pile & cards & ~top
                while moved:
                    origins.restock[lowest_bit(moved)] = restocks
                    moved &= moved - 1
                pile = top
            stock -= 1


@inline
def _of_first_origin(origins: _Origins, cards: int) -> int:
    """Returns the part of `cards` that came from the same stock as the first of them."""
    wanted, alike = origins.restock[lowest_bit(cards)], 0
    while cards:
        if origins.restock[lowest_bit(cards)] == wanted:
            alike |= first_card(cards)
        cards &= cards - 1
    return alike


@inline
def _deal_anew(world: Hand, real: Hand, cards: int, among: int, rng: Stream) -> None:
    """Deals `cards` at random in `world`, giving each opponent as many as it holds of `among` in `real`."""
    heap = _Heap()
    _shuffled(heap, cards, rng)
    dealt = 0
    for seat in range(real.rules.players):
        for _ in range(count_bits(real.now.hands[seat] & among)):
            world.now.hands[seat] |= 1 << heap.cards[dealt]
            dealt += 1


@inline
def _deal_by_origin(world: Hand, real: Hand, hidden: int, rng: Stream) -> None:
    """Deals the hidden cards anew, separately for the first stock and for each restock.

    All players see which stock a card is drawn from, and which stock a played card came from. So they know how many
    cards each seat holds from the deal and from each restock, but not which cards.
    """
    unseen, origins = unseen_by_mover(real), _Origins()
    _trace_origins(origins, real, unseen)
    while unseen:
        alike = _of_first_origin(origins, unseen)
        _deal_anew(world, real, hidden & alike, alike, rng)
        unseen ^= alike


@inline
def _all_shuffled(heap: _Heap, once: int, more: int, rng: Stream) -> None:
    size = size_of(once, more)
    for place in range(size):
        heap.cards[place] = lowest_bit(once)
        once, more = without_card(once, more, first_card(once))
    random_streams.shuffle(rng, heap.cards, 0, size)


@kernel
def deal_wide_anew(world: Hand, real: Hand, rng: Stream) -> int:
    """Deals the hidden cards of a game with two decks or jokers. After a restock, the stock has only cards of that."""
    now, heap, top = real.now, _Heap(), real.rules.deck_size - real.stock_size
    once, more = all_unseen(real)
    _all_shuffled(
        heap, once & now.restocked if now.restocks else once, more & now.more.restocked if now.restocks else more, rng
    )
    for place in range(real.rules.deck_size):
        if place < top:
            world.stock[place] = 0
        else:
            if not (now.restocks and real.rules.restock_turns_over):
                world.stock[place] = heap.cards[place - top]
            once, more = without_card(once, more, 1 << world.stock[place])
    _all_shuffled(heap, once, more, rng)
    dealt = 0
    for seat in range(real.rules.players):
        if seat != real.seat:
            world.now.hands[seat], world.now.more.hands[seat] = now.known[seat], now.more.known[seat]
            for _ in range(cards_held(real, seat) - size_of(now.known[seat], now.more.known[seat])):
                give(world, seat, 1 << heap.cards[dealt])
                dealt += 1
    return 0


@inline
def _deal_plain_anew(world: Hand, real: Hand, rng: Stream) -> None:
    hidden, heap = unseen_by_mover(real), _Heap()
    # After a restock the stock holds only old discards, and if it was turned over their order is known.
    _shuffled(heap, hidden & real.now.restocked if real.now.restocks else hidden, rng)
    top = 52 - real.stock_size
    for place in range(52):
        if place < top:
            world.stock[place] = 0
        else:
            if not (real.now.restocks and real.rules.restock_turns_over):
                world.stock[place] = heap.cards[place - top]
            hidden ^= 1 << world.stock[place]
    # Every draw from a stock that was turned over is a known card.
    followed = _ever_in_pile(real) if real.rules.restock_turns_over else 0
    for seat in range(real.rules.players):
        if seat != real.seat:
            world.now.hands[seat] &= real.now.known[seat] | followed
    if real.now.restocks and real.rules.players > 2 and not real.rules.restock_turns_over:
        _deal_by_origin(world, real, hidden, rng)
    else:
        _deal_anew(world, real, hidden & ~followed, unseen_by_mover(real) & ~followed, rng)


@kernel
def disguise(world: Hand, real: Hand, seed: int) -> int:
    """Fills `world` with a deal that fits all that the mover knows, and depends on nothing else."""
    copy_hand(world, real)
    key = derive(0, seed)
    rng = Stream()
    rng.state = derive(key, random_streams.DECK_ORDER)
    if real.rules.tags:
        deal_wide_anew(world, real, rng)
    else:
        _deal_plain_anew(world, real, rng)
    for seat in range(MOST_SEATS):
        world.rng[seat].state = derive(key, random_streams.of_seat(seat)) if seat < real.rules.players else 0
    for place in range(real.now.move_count):
        world.history[place] = as_seen_by(real.history[place], real.seat)
    world.restock_rng.state = derive(key, random_streams.RESTOCKS)
    return 0


def bytes_needed(hand: Hand) -> int:
    return BEFORE_HISTORY + 8 * history_length(hand.rules.max_turns)


def small_hand(rules: HouseRules) -> Hand:
    """Returns a hand with only the history space that `rules` need. Only `copy_hand` and `packed_hand` may copy it."""
    memory = bytearray(BEFORE_HISTORY + 8 * history_length(rules.max_turns))
    hand = Hand.from_address(addressof(start := c_char.from_buffer(memory)))
    hand.rules, vars(hand)["memory"] = rules, start
    return hand
