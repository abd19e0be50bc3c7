"""This module compares an answer of machine code with Python's answer, and reports where they differ."""

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.players import Player
from rummysim.common.errors import RummysimError
from rummysim.engine.copies import packed_hand, unpacked_hand
from rummysim.engine.moves import DISCARD, encode, move_text
from rummysim.engine.state import DISCARDING, Hand


class MiscompiledError(RummysimError):
    """This error says that compiled code has not done what Python does, which is never the strategy's fault."""

    def __init__(self, reason: str, source: str = "") -> None:
        """Keeps the reason, and as `source` the digest of the strategy's files if that is known."""
        super().__init__(reason, source)
        self.reason, self.source = reason, source

    def __str__(self) -> str:
        return f"A compiled strategy must run interpreted: {self.reason}\nRun it again, or add --interpret."


def compare(player: Player, hand: Hand, answer: int, *, illegal: bool = False) -> None:
    """Has Python make the move, and raises unless it gives `answer`. If `illegal`, a failure is the strategy's own."""
    position, phase = packed_hand(hand), hand.phase

    def text(code: int) -> str:
        return f'"{move_text(encode(DISCARD, code) if phase == DISCARDING else code)}"'

    try:
        player.move(hand)
    except StrategyFailedError as failed:
        if illegal:
            raise
        instead = f"it {failed.reason}"
    else:
        if player.last_answer == answer:
            return
        instead = f"it answers {text(player.last_answer)}"
    where = describe_position(unpacked_hand(position, Hand()))
    raise MiscompiledError(
        f"its machine code answered {text(answer)}, but in Python {instead}. The fault is rummysim's.\n{where}"
    )
