"""This module replays a game's moves with one player deciding, to rebuild that player's memory or to test it."""

from collections.abc import Callable, Sequence

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.failures import describe_position
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.engine import seam
from rummysim.engine.moves import move_text
from rummysim.engine.seating import ENDED, Seating
from rummysim.engine.state import OVER, Hand
from rummysim.records.packed_moves import as_stored
from rummysim.records.referee import Referee


def moves_of(referee: Referee, seating: Seating) -> list[int]:
    """Plays a game between compiled seats, and returns its moves up to its end or the first refused answer."""
    hand, moves = referee.hand, []
    while not referee.game_over:
        referee.deal()
        ending = seam.play_hand(hand, seating)
        moves += hand.history[: hand.now.move_count]
        if ending != ENDED:
            break
    return moves


def follow(
    referee: Referee,
    moves: Sequence[int],
    seat: int,
    player: Player,
    tick: Callable[[], None],
    until: Hand | None = None,
) -> None:
    """Replays `moves`, and raises unless `player` repeats the seat's own.

    With `until`, the replay stops at the decision that this hand is waiting for.
    """
    hand, place, nobody = referee.hand, 0, Seating()
    while True:
        if hand.phase == OVER and (place < len(moves) or (until and hand.number < until.number)):
            if hand.number >= 0:
                tell_hand_ended(player, hand, seat)
            referee.deal()
        seam.play_hand(hand, nobody)
        if place == len(moves) and not (until and hand.phase < until.phase):
            return
        count = hand.now.move_count
        if hand.seat == seat:
            player.move(hand)
            tick()
        else:
            referee.play(moves[place])
        made = hand.history[count : hand.now.move_count]
        if list(map(as_stored, made)) != list(map(as_stored, moves[place : place + len(made)])):
            raise MiscompiledError(
                f'its machine code does not play "{move_text(moves[min(place, len(moves) - 1)])}" again when the game '
                f"is repeated. The fault is rummysim's.\n{describe_position(hand)}"
            )
        place += len(made)
