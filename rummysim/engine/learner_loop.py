"""The learner loop steps many games, each from one decision of a learner to the next. Bots play the other seats."""

from ctypes import POINTER, Structure, c_int64
from typing import Annotated

from rummysim.engine import random_streams, seam
from rummysim.engine.arrays import MOST_KINDS_OF_ACTION, observation_size, write_mask, write_observation
from rummysim.engine.game_loop import deal_from_seed, first_dealer
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import card_at
from rummysim.engine.scoring import forfeit_cost, game_over, leaders, reward
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import MOST_SEATS, Hand, PerSeat, Seat, Stream
from rummysim.jit.decorators import converter, inline, record
from rummysim.jit.instructions import copy_bytes, prefetch
from rummysim.jit.splitmix import derive

# Where a game stands. From DECIDING on it waits for the learner, and from NEEDS_MOVE on for Python.
STARTING, PLAYING, CLOSING_HAND, DECIDING, ENDING, ENDED, NEEDS_MOVE, NEEDS_TELLING = range(8)
LEARNER = 0  # The learner's place among the players. The opponents follow.

_kernel = KernelsApart("the learning environment")


@record
class Status(Structure):
    """A `Status` is the part of a game that Python reads at every step, as a row of an array."""

    stage: int
    seat: int  # The learner's.
    decisions: int  # How many the learner has made in this game.
    points: int  # The sum of `reward` since the learner's last decision.
    winners: int  # Once the game has ended: a bit for each seat.
    legal: Annotated[list[int], c_int64 * MOST_KINDS_OF_ACTION]


@record
class Slot(Structure):
    seed: int
    board: int
    key: int
    sealed: int  # A bit for each seat.
    by_python: int  # Python makes the opponents' moves.
    players: PerSeat  # Who sits in each seat.
    memories: PerSeat  # By player.
    seating: Seating
    hand: Hand  # Its history has only the room that the rules need.


slot_at = converter(Slot)
_BUSY_BYTES = Slot.hand.offset + Hand.history.offset + 384  # type: ignore[attr-defined]


@record
class Games(Structure):
    count: int
    slots: int
    slot_size: int
    forfeiting: int  # An illegal action loses its game, and is not refused.
    opponents: Annotated[list[Seat], Seat * MOST_SEATS]  # By player. Every game starts from a copy of `memory`.
    memory_sizes: PerSeat
    sealed: PerSeat
    statuses: Annotated[list[Status], POINTER(Status)]
    actions: Annotated[list[int], POINTER(c_int64)]
    observations: int
    masks: int


@inline
def _start(games: Games, slot: Slot, status: Status) -> None:
    hand, rng = slot.hand, Stream()
    slot.key = random_streams.board_key(slot.seed, slot.board)
    rng.state = derive(derive(slot.key, 0), random_streams.SEATING)
    for seat in range(MOST_SEATS):
        slot.players[seat], hand.scores[seat] = seat, 0
    random_streams.shuffle(rng, slot.players, 0, hand.rules.players)
    slot.sealed = 0
    for seat in range(hand.rules.players):
        player = slot.players[seat]
        slot.sealed |= games.sealed[player] << seat
        slot.seating.seats[seat] = Seat() if slot.by_python and player != LEARNER else games.opponents[player]
        slot.seating.seats[seat].memory = slot.memories[player]
        copy_bytes(slot.memories[player], games.opponents[player].memory, games.memory_sizes[player])
        status.seat = seat if player == LEARNER else status.seat
    hand.number = hand.forfeits = slot.seating.told = 0
    status.decisions = status.points = status.winners = 0
    deal_from_seed(hand, slot.key, first_dealer(slot.key, hand.rules.players), slot.sealed)


@inline
def _is_legal(hand: Hand, status: Status, action: int) -> bool:
    return 0 <= action < seam.action_count(hand) and status.legal[action // 52] & card_at(action % 52) != 0


@inline
def _act(slot: Slot, status: Status, action: int) -> int:
    if status.decisions:  # What was scored before a game's first decision counts towards that decision's reward.
        status.points = 0
    status.decisions += 1
    if _is_legal(slot.hand, status, action) and not seam.play_action(slot.hand, action):
        return PLAYING
    slot.hand.forfeits = 1 << status.seat
    status.winners = leaders(slot.hand, 1 << status.seat)
    status.points -= forfeit_cost(slot.hand)
    return ENDED


@inline
def _play(slot: Slot, status: Status) -> int:
    hand = slot.hand
    reason = seam.play_hand(hand, slot.seating)
    if reason:
        return DECIDING if reason == ASKING and hand.seat == status.seat else NEEDS_MOVE
    return NEEDS_TELLING if slot.by_python else CLOSING_HAND


@inline
def _close_hand(slot: Slot, status: Status) -> int:
    hand = slot.hand
    status.points += reward(hand, status.seat)
    if not game_over(hand):
        hand.number += 1
        deal_from_seed(hand, slot.key, seam.next_dealer(hand), slot.sealed)
        return PLAYING
    status.winners = leaders(hand, 0)
    # An episode has at least one step, even if the game is over before the learner's first move.
    return ENDED if status.decisions else ENDING


@inline
def _move_on(games: Games, slot: Slot) -> int:
    slot.board += games.count
    slot.by_python = 0
    return STARTING


@inline
def _advance(games: Games, number: int) -> int:
    slot, status = slot_at(games.slots + number * games.slot_size), games.statuses[number]
    stage = status.stage
    if stage == DECIDING:
        stage = _act(slot, status, games.actions[number])
    elif stage == ENDING:
        stage, status.decisions = ENDED, 1
    elif stage == ENDED:
        stage = _move_on(games, slot)
    while stage <= CLOSING_HAND:
        if stage == STARTING:
            _start(games, slot, status)
        stage = _close_hand(slot, status) if stage == CLOSING_HAND else _play(slot, status)
    status.stage = stage
    if stage >= NEEDS_MOVE:
        return 1
    slot.hand.seat = status.seat
    write_observation(slot.hand, games.observations + number * observation_size(slot.hand))
    seam.fill_legal(slot.hand, status.legal)
    if stage != DECIDING:  # One action is allowed, and ignored, so that a policy never has to choose from none.
        for kind in range(MOST_KINDS_OF_ACTION):
            status.legal[kind] = kind == seam.action_count(slot.hand) // 52
    write_mask(slot.hand, status.legal, games.masks + number * seam.action_count(slot.hand))
    return 0


@_kernel
def step_games(games: Games, first: int, stop: int) -> int:
    """Steps the games from `first` up to `stop`, and returns how many of them wait for Python.

    If an action is refused, no game moves, and the result is -1 minus the number of that action's game.
    """
    for number in range(first, first if games.forfeiting else stop):
        status = games.statuses[number]
        if status.stage == DECIDING and not _is_legal(slot_at(games.slots).hand, status, games.actions[number]):
            return -1 - number
    waiting = 0
    for number in range(first, stop):
        # Thousands of games do not fit the cache, so the next game is fetched while this game is played.
        for offset in range(0, _BUSY_BYTES, 64):
            prefetch(games.slots + (number + 1) * games.slot_size + offset)
        waiting += _advance(games, number)
    return waiting
