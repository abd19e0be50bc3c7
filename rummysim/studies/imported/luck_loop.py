"""This loop replays imported games, and measures the luck of each seat's first hand and of its draws."""

from ctypes import POINTER, Structure, c_uint8
from typing import Annotated

from rummysim.engine import random_streams, seam
from rummysim.engine.game_loop import Deck, shuffle_deck
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import JOKER, first_card
from rummysim.engine.melds import completing, points
from rummysim.engine.moves import DRAW_STOCK, kind_of
from rummysim.engine.multisets import from_one_word, with_card
from rummysim.engine.replay_loop import ReplayState, deal_next, restock_as_given
from rummysim.engine.solver import left_after_laying
from rummysim.engine.state import OVER, Hand, PerSeat, Stream
from rummysim.engine.steps import next_in_game, wide_points
from rummysim.engine.wide_melds import wide_outs
from rummysim.engine.width import may_be_wide
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits
from rummysim.jit.splitmix import derive
from rummysim.records.hidden_cards import GUESSED

ONE = 1 << 20  # Chances are whole numbers, in this unit.
RANDOM_HANDS = 15

_kernel = KernelsApart("the tests of deals")


@record
class Luck(Structure):
    """`Luck` describes one hand. A draw's luck is 1 if the card helps, less the chance that a fair draw would."""

    script: int
    first_card: int
    key: int  # Equal for equal deals, or 0 if no seat's cards were all seen.
    not_dealt: int  # A bit for each seat, as is `hidden`.
    hidden: int
    deadwood: PerSeat
    beaten: PerSeat  # Of RANDOM_HANDS, twice those with more deadwood and once those with as much.
    draws: PerSeat
    least: PerSeat  # The sums of the draws' luck that the hidden cards allow.
    most: PerSeat
    variance: PerSeat
    usual: PerSeat  # The sum of the draws' chances.


@record
class LuckState(Structure):
    sureness: Annotated[list[int], POINTER(c_uint8)]
    card_count: int
    rows: Annotated[list[Luck], POINTER(Luck)]
    row_count: int


@inline
def _deadwood(hand: Hand, once: int, more: int) -> int:
    if may_be_wide(hand):
        left, left_more = from_one_word(seam.left_of(hand, once, more), more)
        return wide_points(hand, left, left_more)
    return points(hand.rules, left_after_laying(hand, once))


@inline
def _helpful(hand: Hand) -> int:
    """Returns the jokers, and the cards that the mover could meld or lay off with no more deadwood than now."""
    once, more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    found, before = JOKER | hand.now.wild, _deadwood(hand, once, more)
    outs = wide_outs(hand, once, more) if may_be_wide(hand) else completing(hand.rules, once)
    outs = (outs | hand.now.run_ends | hand.now.fourths) & ~once & ~found
    while outs:
        card = first_card(outs)
        outs ^= card
        found |= card if _deadwood(hand, once | card, more) <= before else 0
    return found


@inline
def _rank_first_hands(hand: Hand, row: Luck) -> None:
    deck, rng, size = Deck(), Stream(), hand.rules.deck_size
    shuffle_deck(deck, size, 0, 0)
    for place in range(size if hand.now.cut else 0):
        if 1 << deck.cards[place] == hand.now.cut:  # No hand can have this copy.
            size -= 1
            deck.cards[place] = deck.cards[size]
            break
    rng.state = row.key
    for _ in range(RANDOM_HANDS):
        once = more = 0
        for place in range(hand.rules.hand_size):
            other = place + random_streams.below(rng, size - place)
            deck.cards[place], deck.cards[other] = deck.cards[other], deck.cards[place]
            once, more = with_card(once, more, 1 << deck.cards[place])
        theirs = _deadwood(hand, once, more)
        for seat in range(hand.rules.players):
            row.beaten[seat] += int(row.deadwood[seat] < theirs) + int(row.deadwood[seat] <= theirs)


@inline
def _note_deal(hand: Hand, state: LuckState, row: Luck) -> None:
    row.not_dealt, seat = hand.now.not_dealt, hand.dealer
    for place in range(hand.rules.hand_size * (hand.rules.players - count_bits(row.not_dealt))):
        seat = next_in_game(hand, seat)
        row.hidden |= int(state.sureness[row.first_card + place] == GUESSED) << seat
    for seat in range(hand.rules.players):
        if not (row.hidden | row.not_dealt) >> seat & 1:
            once, more = hand.now.hands[seat], hand.now.more.hands[seat]
            row.deadwood[seat] = _deadwood(hand, once, more)
            row.key ^= derive(derive(derive(hand.upcard, hand.now.cut), once), more)
    _rank_first_hands(hand, row)


@inline
def _note_draw(replay: ReplayState, state: LuckState, row: Luck, first: int, is_hidden: int) -> None:
    """Adds the draw that is about to be made from the stock that begins at `first`.

    Taking all unseen cards as equally likely would be wrong, since an opponent keeps some and throws others.
    """
    hand, seat = replay.play.hand, replay.play.hand.seat
    helpful, top = _helpful(hand), replay.next_card - hand.stock_size
    guessed = guessed_helpful = guessed_left = sure_helpful = 0
    for place in range(first, replay.next_card):
        helps = helpful >> replay.cards[place] & 1
        if state.sureness[place] == GUESSED:
            guessed, guessed_helpful, guessed_left = guessed + 1, guessed_helpful + helps, guessed_left + (place >= top)
        elif place >= top:
            sure_helpful += helps
    low = ONE * (sure_helpful + max(0, guessed_left - guessed + guessed_helpful)) // hand.stock_size
    high = (ONE * (sure_helpful + min(guessed_left, guessed_helpful)) + hand.stock_size - 1) // hand.stock_size
    got, widest = ONE * (helpful >> replay.cards[top] & 1), ONE // 2 if is_hidden else min(max(ONE // 2, low), high)
    row.draws[seat] += 1
    row.least[seat] += -ONE if is_hidden else got - high
    row.most[seat] += ONE if is_hidden else got - low
    row.variance[seat] += widest * (ONE - widest) // ONE
    row.usual[seat] += (low + high) // 2


@_kernel
def measure_luck(replay: ReplayState, state: LuckState) -> int:
    """Fills a row for every deal, even one that a player gave up without a move."""
    hand = replay.play.hand
    for number in range(replay.count):
        script = replay.scripts[number]
        stop = replay.scripts[number + 1].first_card if number + 1 < replay.count else state.card_count
        replay.number, replay.next_card = 0, script.first_card
        while replay.next_card < stop:
            row, first = state.rows[state.row_count], replay.next_card
            row.script, row.first_card = number, first
            deal_next(replay, script)
            _note_deal(hand, state, row)
            hidden = row.hidden
            while hand.phase != OVER and replay.next_move < script.move_stop:
                move, before = replay.moves[replay.next_move], replay.next_card
                restock_as_given(replay, move)
                first = first if replay.next_card == before else before
                if kind_of(move) == DRAW_STOCK and hand.stock_size:
                    hidden |= int(state.sureness[replay.next_card - hand.stock_size] == GUESSED) << hand.seat
                    if not (hand.now.restocks and hand.rules.restock_turns_over):  # Such a stock is not shuffled.
                        _note_draw(replay, state, row, first, hidden >> hand.seat & 1)
                seam.apply(hand, move)
                replay.next_move += 1
            state.row_count += 1
            replay.number += 1
    return 0
