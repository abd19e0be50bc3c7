"""The replay loop plays known moves through the state machine, and writes a row for each hand and each move."""

from ctypes import POINTER, Structure, c_int32, c_int64, c_uint8
from typing import Annotated

from rummysim.engine import random_streams, seam
from rummysim.engine.counters import MOST_ENDING_FACTS
from rummysim.engine.game_loop import Schedule, deal_from_seed, seed_hand, tally_hand
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DRAW_DISCARD, ends_turn, kind_of
from rummysim.engine.multisets import without_card
from rummysim.engine.state import MOST_SEATS, OVER, Hand, PerSeat, history_length, words_at
from rummysim.engine.steps import all_known, needs_restock, restock
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes, lowest_bit

FULL, FINISHED, DIFFERS = range(3)
SEEDED = -1
NO_CARD = 63

_kernel = KernelsApart("the rows of hands and moves")
Small = Annotated[int, c_int32]


@record
class Script(Structure):
    """A `Script` holds all that is known of one game."""

    lineup: int  # The index of the line-up that has the game's rules.
    board: int
    first_card: int  # Where the game's decks and new stocks start in `ReplayState.cards`, or SEEDED.
    dealer: int
    first_move: int
    move_stop: int
    hands: int
    forfeits: int
    scores: PerSeat
    entrants: PerSeat  # For tallies.


@record
class HandRow(Structure):
    script: int
    number: int
    dealer: int
    over: int
    winner: int
    points: int
    stalemate: int
    unshown: int
    turns: int
    restocks: int
    upcard: int
    dealt: PerSeat
    dealt_more: PerSeat
    left: PerSeat
    left_more: PerSeat
    penalties: PerSeat
    scores: PerSeat
    ending: Annotated[list[int], c_int64 * MOST_ENDING_FACTS]


@record
class MoveRow(Structure):
    """A `MoveRow` holds one move and the position before the move."""

    move: int
    held: int
    held_more: int
    pile: int
    on_table: int
    known: int
    hand_row: Small
    turn: Small
    seat: Small
    stock: Small
    top: Small  # A bit position, as is `drawn`; or NO_CARD.
    drawn: Small


@record
class ReplayState(Structure):
    scripts: Annotated[list[Script], POINTER(Script)]
    count: int
    moves: Annotated[list[int], POINTER(c_int64)]
    cards: Annotated[list[int], POINTER(c_uint8)]
    tallying: int  # If set, the loop counts habits and fills `play.rows`, as a run does.
    hand_rows: Annotated[list[HandRow], POINTER(HandRow)]
    hand_room: int
    hand_count: int
    move_rows: Annotated[list[MoveRow], POINTER(MoveRow)]
    move_room: int  # 0 for no rows of moves.
    move_count: int
    script: int  # This field and the next three say how far the loop has got.
    number: int
    next_move: int
    next_card: int
    play: Schedule


@inline
def _take_cards(replay: ReplayState, hand: Hand, count: int) -> None:
    copy_bytes(
        address_of(hand.stock) + hand.rules.deck_size - count, address_of(replay.cards) + replay.next_card, count
    )
    replay.next_card += count


@inline
def deal_next(replay: ReplayState, script: Script) -> None:
    play, hand = replay.play, replay.play.hand
    if not replay.number:
        hand.rules, hand.dealer = play.lineups[script.lineup].rules, script.dealer
        play.lineup, play.row_count, play.key = (
            script.lineup,
            replay.script,
            random_streams.board_key(play.seed, script.board),
        )
        replay.next_move, replay.next_card = script.first_move, script.first_card
        for seat in range(MOST_SEATS):
            hand.scores[seat], play.seated[seat] = 0, script.entrants[seat]
    hand.number = replay.number
    dealer = seam.next_dealer(hand) if hand.number else hand.dealer
    if script.first_card == SEEDED:
        deal_from_seed(hand, play.key, dealer, 0)
    else:
        _take_cards(replay, hand, hand.rules.deck_size)
        seed_hand(hand, play.key, 0)
        seam.deal(hand, dealer)


@inline
def restock_as_given(replay: ReplayState, move: int) -> None:
    """Makes the new stock from the script's cards, if the move needs one."""
    hand = replay.play.hand
    if needs_restock(hand, move) and restock(hand):
        _take_cards(replay, hand, hand.stock_size)


@inline
def _note_position(row: MoveRow, hand: Hand) -> None:
    row.held, row.pile, row.on_table = hand.now.hands[hand.seat], hand.now.in_pile, hand.now.on_table
    row.known, row.turn, row.seat, row.stock = all_known(hand)[0], hand.now.turn, hand.seat, hand.stock_size
    row.held_more = hand.now.more.hands[hand.seat]
    row.top = hand.pile[hand.pile_size - 1] if hand.pile_size else NO_CARD


@inline
def _play_hand(replay: ReplayState, script: Script) -> bool:
    hand, drawn, unused = replay.play.hand, NO_CARD, MoveRow()
    while hand.phase != OVER and replay.next_move < script.move_stop:
        move, row = replay.moves[replay.next_move], replay.move_rows[replay.move_count] if replay.move_room else unused
        _note_position(row, hand)
        if script.first_card != SEEDED:
            restock_as_given(replay, move)
        if seam.apply(hand, move):
            return False
        move = hand.history[hand.now.move_count - 1]
        if kind_of(move) <= DRAW_DISCARD:
            drawn = lowest_bit(move & ANY_CARD) if move & ANY_CARD else NO_CARD
        row.move, row.drawn, row.hand_row = move, drawn, replay.hand_count
        drawn = NO_CARD if ends_turn(move) else drawn
        replay.next_move += 1
        replay.move_count += replay.move_room != 0
    return True


@inline
def _note_result(row: HandRow, hand: Hand) -> None:
    row.number, row.dealer, row.upcard, row.over = hand.number, hand.dealer, hand.upcard, hand.phase == OVER
    row.winner, row.points, row.stalemate = hand.winner, hand.now.points, hand.now.stalemate
    seam.note_ending(hand, row.ending)
    row.turns, row.restocks, row.unshown = hand.now.turn, hand.now.restocks, hand.now.unshown
    for seat in range(MOST_SEATS):
        row.left[seat], row.scores[seat] = hand.now.hands[seat], hand.scores[seat]
        row.left_more[seat], row.penalties[seat] = hand.now.more.hands[seat], hand.now.penalties[seat]


@inline
def _ends_as_stored(replay: ReplayState, script: Script) -> bool:
    same = replay.next_move == script.move_stop
    for seat in range(MOST_SEATS):
        same = same and replay.play.hand.scores[seat] == script.scores[seat]
    return same


@_kernel
def replay_scripts(replay: ReplayState) -> int:
    """Replays hands until the rows are FULL, all scripts are FINISHED, or a game DIFFERS from its script."""
    hand = replay.play.hand
    while replay.script < replay.count:
        script = replay.scripts[replay.script]
        if replay.number == script.hands:
            if script.hands and not _ends_as_stored(replay, script):
                return DIFFERS
            replay.script, replay.number = replay.script + 1, 0
            continue
        needed = history_length(replay.play.lineups[script.lineup].rules.max_turns)
        if replay.hand_count == replay.hand_room or 0 < replay.move_room < replay.move_count + needed:
            return FULL
        row = replay.hand_rows[replay.hand_count]
        deal_next(replay, script)
        row.script = replay.script
        for seat in range(MOST_SEATS):
            row.dealt[seat], row.dealt_more[seat] = hand.now.hands[seat], hand.now.more.hands[seat]
        if not _play_hand(replay, script):
            return DIFFERS
        _note_result(row, hand)
        if replay.tallying and hand.phase == OVER:
            tally_hand(replay.play)
        replay.hand_count += 1
        replay.number += 1
    return FINISHED


@_kernel
def write_names(masks: int, copies: int, count: int, names: int, text: int, ends: int) -> int:
    """Writes each set of cards as text. `names` has four bytes for each bit position: a card's name and two spaces."""
    size = 0
    for place in range(count):
        cards, more = words_at(masks).words[place], words_at(copies).words[place]
        start = size
        while cards:
            copy_bytes(text + size, names + 4 * lowest_bit(cards), 4)
            size += 3
            cards, more = without_card(cards, more, cards & -cards)
        size -= size > start
        words_at(ends).words[place] = size
    return size
