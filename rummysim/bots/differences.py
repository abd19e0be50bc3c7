"""Holds an answer of machine code against Python's, and says where they part."""

import sys
from pathlib import Path
from types import FrameType
from typing import Any

from rummysim.bots.failures import StrategyFailedError, describe_position, is_ours
from rummysim.bots.players import InterpretedPlayer
from rummysim.engine.moves import DISCARD, encode, move_text
from rummysim.engine.state import DISCARDING, Hand
from rummysim.engine.worlds import packed_hand, unpacked_hand
from rummysim.errors import RummysimError


class MiscompiledError(RummysimError):
    """Compiled code has not done what Python does. It is never the strategy's fault."""

    def __init__(self, reason: str, source: str = "") -> None:
        """`source` is the digest of the strategy's files, where that is known."""
        super().__init__(reason, source)
        self.reason, self.source = reason, source

    def __str__(self) -> str:
        return f"A compiled strategy must run interpreted: {self.reason}\nRun it again, or add --interpret."


def _line_of_answer(player: InterpretedPlayer, hand: Hand) -> str:
    """The last `return` of the bot's own code, when it is asked once more."""
    lines = [""]

    def note(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and not is_ours(frame.f_code.co_filename):
            lines[0] = f" at {Path(frame.f_code.co_filename).name}, line {frame.f_lineno}"

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        player.move(hand)
    except KeyboardInterrupt:
        raise
    except BaseException:  # Not even the end of a time limit may hide the difference.
        pass
    finally:
        sys.setprofile(before)
    return lines[0]


def compare(player: InterpretedPlayer, hand: Hand, answer: int, *, illegal: bool = False) -> None:
    """Has Python make the move. If compiled code's answer was `illegal`, Python's failure is the strategy's own."""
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
        instead = f"it answers {text(player.last_answer)}{_line_of_answer(player, unpacked_hand(position, Hand()))}"
    where = describe_position(unpacked_hand(position, Hand()))
    raise MiscompiledError(
        f"its machine code answered {text(answer)}, but in Python {instead}. The fault is rummysim's.\n{where}"
    )
