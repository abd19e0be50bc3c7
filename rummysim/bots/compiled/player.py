"""A `CompiledPlayer` calls a strategy's machine code one decision at a time, and has Python take over if need be.

Machine code gives a move back when the bot raises, and when it cannot be sure of Python's result. Either way Python
makes that move, and the rest of the game's moves. So a bot fails only if its own Python fails.
"""

from collections.abc import Callable

from rummysim.bots.compiled.differences import compare
from rummysim.bots.compiled.machine_code import Compiled, SeatMemory
from rummysim.bots.players import Player
from rummysim.engine import seam
from rummysim.engine.copies import packed_hand, unpacked_hand
from rummysim.engine.game_type import game_of
from rummysim.engine.seating import tell_seat
from rummysim.engine.state import OVER, Hand
from rummysim.jit.compiler.products import Start
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import call


class CompiledPlayer(Player):
    def __init__(
        self, compiled: Compiled, start: Start, interpreted: Callable[[], Player], tick: Callable[[], None]
    ) -> None:
        """Sets up one seat for one game. `tick` is called after each move that Python replays, for the move's timer."""
        self._compiled, self._interpreted, self._tick = compiled, interpreted, tick
        self._memory = SeatMemory(start.size, start.image)
        self._seat = compiled.seat(self._memory.address)
        self._past: list[tuple[bytes, int]] = []  # Each position with its answer, from which Python rebuilds `me`.
        self._stand_in: Player | None = None
        self._given_back = False

    def answer(self, hand: Hand) -> int:
        return call(getattr(self._seat, game_of(hand).asked_in[hand.phase]), hand, self._memory.address)

    def why_it_gave_back(self) -> str:
        return self._compiled.facts.explain(self._memory.status)

    def move(self, hand: Hand) -> None:
        position, rng = packed_hand(hand) if self._compiled.facts.remembers else b"", hand.rng[hand.seat].state
        answer = FAILED if self._given_back else self.answer(hand)
        if answer == FAILED or seam.play_answer(hand, answer):
            hand.rng[hand.seat].state, python = rng, self._python()
            python.move(hand) if answer == FAILED else compare(python, hand, answer, illegal=True)
            answer = python.last_answer
        if position:
            self._past.append((position, answer))

    def hears(self, hand: Hand) -> bool:
        """Tells the machine code that the hand has ended. Returns False if the code gave that call back to Python."""
        return not tell_seat(hand, self._seat)

    def hand_ended(self, hand: Hand) -> None:
        if self._seat.hand_ended or self._seat.game_ended:
            position, rng = packed_hand(hand), hand.rng[hand.seat].state
            if self._given_back or not self.hears(hand):
                hand.rng[hand.seat].state = rng
                self._python().hand_ended(hand)
            self._past.append((position, 0))

    def _python(self) -> Player:
        """Returns the interpreted player, which is first made and led through the game so far if there is none."""
        if not self._stand_in:
            self._stand_in, self._given_back, hand = self._interpreted(), True, Hand()
            for position, answer in self._past:
                if unpacked_hand(position, hand).phase == OVER:
                    self._stand_in.hand_ended(hand)
                else:
                    compare(self._stand_in, hand, answer)
                self._tick()
        return self._stand_in

    def close(self) -> None:
        """Closes the interpreted player, if any. Play can still go on: a new one then replays the game so far."""
        stand_in, self._stand_in = self._stand_in, None
        if stand_in:
            stand_in.close()
