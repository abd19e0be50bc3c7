"""A compiled strategy that Python calls one decision at a time, and takes over from where it has to.

Machine code gives a move back when the bot raises, and when it cannot be sure of Python's result. Either way Python
makes that move, and the rest of the game's. So a failure is only ever one that the bot's own Python has.
"""

from collections.abc import Callable

from rummysim.bots.compiler.translation import Start
from rummysim.bots.differences import compare
from rummysim.bots.machine_code import Compiled, SeatMemory
from rummysim.bots.players import InterpretedPlayer, Player
from rummysim.engine import seam
from rummysim.engine.game_type import game_of
from rummysim.engine.seating import tell_seat
from rummysim.engine.state import OVER, Hand
from rummysim.engine.worlds import packed_hand, unpacked_hand
from rummysim.native.decorators import FAILED
from rummysim.native.instructions import call


class CompiledPlayer(Player):
    def __init__(
        self, compiled: Compiled, start: Start, interpreted: Callable[[], InterpretedPlayer], tick: Callable[[], None]
    ) -> None:
        """`tick` tells whoever times the moves that one has been made."""
        self._compiled, self._interpreted, self._tick = compiled, interpreted, tick
        self._memory = SeatMemory(start.size, start.image)
        self._seat = compiled.seat(self._memory.address)
        self._past: list[tuple[bytes, int]] = []  # Each position with its answer, from which Python rebuilds `me`.
        self._stand_in: InterpretedPlayer | None = None

    def answer(self, hand: Hand) -> int:
        return call(getattr(self._seat, game_of(hand).asked_in[hand.phase]), hand, self._memory.address)

    def why_it_gave_back(self) -> str:
        return self._compiled.translation.explain(self._memory.status)

    def move(self, hand: Hand) -> None:
        if self._stand_in:
            self._stand_in.move(hand)
            return
        position, rng = packed_hand(hand) if self._compiled.translation.remembers else b"", hand.rng[hand.seat].state
        answer = self.answer(hand)
        if answer != FAILED and not seam.play_answer(hand, answer):
            if position:
                self._past.append((position, answer))
            return
        hand.rng[hand.seat].state = rng
        self._stand_in = self._caught_up()
        if answer == FAILED:
            self._stand_in.move(hand)
        else:
            compare(self._stand_in, hand, answer, illegal=True)

    def hears(self, hand: Hand) -> bool:
        """Tells machine code that the hand has ended. False if it gave that back."""
        return not tell_seat(hand, self._seat)

    def hand_ended(self, hand: Hand) -> None:
        if not self._stand_in and (self._seat.hand_ended or self._seat.game_ended):
            position, rng = packed_hand(hand), hand.rng[hand.seat].state
            if self.hears(hand):
                self._past.append((position, 0))
                return
            hand.rng[hand.seat].state = rng
            self._stand_in = self._caught_up()
        if self._stand_in:
            self._stand_in.hand_ended(hand)

    def _caught_up(self) -> InterpretedPlayer:
        player, hand = self._interpreted(), Hand()
        for position, answer in self._past:
            if unpacked_hand(position, hand).phase == OVER:
                player.hand_ended(hand)
            else:
                compare(player, hand, answer)
            self._tick()
        return player
