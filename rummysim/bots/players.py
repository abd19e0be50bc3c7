"""The seam at which Python makes a seat's moves: for interpreted strategies, and for compiled ones in slow motion."""

import ctypes
from collections.abc import Mapping
from typing import Any

from rummysim.bots import memory
from rummysim.bots.compiled import Compiled
from rummysim.bots.definition import Definition
from rummysim.bots.failures import EXCEPTION, ILLEGAL, FoulError, illegal, users_code
from rummysim.engine import machine, turns
from rummysim.engine.cards import Card
from rummysim.engine.moves import DISCARD, PILE, STOCK, Move, encode
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, Hand
from rummysim.engine.view import as_view
from rummysim.engine.worlds import disguise
from rummysim.errors import quoted
from rummysim.native.machine import call
from rummysim.native.marks import FAILED
from rummysim.values import Setting

_DECISION_IN = {DRAWING: "draw", LAYING: "lay", DISCARDING: "discard"}
_EXPECTED = {
    "draw": "STOCK or PILE",
    "lay": "BEST, NOTHING, GO_OUT, best_of(...), meld(...) or layoff(...)",
    "discard": "one Card",
}


class Player:
    """One seat in one game."""

    def move(self, hand: Hand) -> None:
        """Makes the decision that the hand waits for, or raises FoulError and leaves the hand as it was."""
        raise NotImplementedError

    def take_back(self, move_count: int) -> None:
        """The hand's moves from this one on are not those that it was shown or that it chose."""

    def hand_ended(self, hand: Hand) -> None:
        pass

    def game_ended(self, hand: Hand, winner: int | None) -> None:
        pass


def _wrong_answer(decision: str, answer: object) -> FoulError:
    with users_code():
        shown = quoted(answer)
    return FoulError(ILLEGAL, f"returned {shown} from {decision}, which must return {_EXPECTED[decision]}")


def _carry_out(hand: Hand, answer: int) -> None:
    """Applies what a function answered: a card's mask from `discard`, else a move."""
    if hand.phase == DRAWING and answer not in (STOCK._code, PILE._code):
        raise illegal(answer, machine.DRAW_FIRST)
    move = encode(DISCARD, answer) if hand.phase == DISCARDING else answer
    if fault := turns.lay(hand, move) if hand.phase == LAYING else machine.apply(hand, move):
        raise illegal(move, fault)


class Mirror:
    """Room for the disguised copy of a hand that an interpreted strategy sees, and for its imagined worlds."""

    def __init__(self) -> None:
        self.hand, self.spare = Hand(), Hand()


class InterpretedPlayer(Player):
    def __init__(self, definition: Definition, values: Mapping[str, Setting], mirror: Mirror) -> None:
        self._definition, self._mirror = definition, mirror
        with users_code():
            self.me: Any = definition.new_memory(values)

    def move(self, hand: Hand) -> None:
        name = _DECISION_IN[hand.phase]
        if name not in self._definition.decisions:
            _carry_out(hand, call(getattr(hand.greedy, name), hand, 0))
            return
        seen, seat = self._mirror.hand, hand.seat
        disguise(seen, hand, 0)
        seen.luck[seat], seen.spare = hand.luck[seat], ctypes.addressof(self._mirror.spare)
        with users_code():
            answer = self._definition.decisions[name](as_view(seen), self.me)
        if not isinstance(answer, Card if name == "discard" else Move):
            raise _wrong_answer(name, answer)
        hand.luck[seat] = seen.luck[seat]
        _carry_out(hand, answer._mask if isinstance(answer, Card) else answer._code)


class CompiledPlayer(Player):
    """Calls machine code one decision at a time. If it raises, the same decision, interpreted, shows where."""

    def __init__(
        self, definition: Definition, compiled: Compiled, values: Mapping[str, Setting], start: bytes, mirror: Mirror
    ) -> None:
        self._definition, self._compiled, self._values, self._mirror = definition, compiled, values, mirror
        self._seat = compiled.seat()
        self._memory = ctypes.create_string_buffer(start, len(start) + 8)

    def move(self, hand: Hand) -> None:
        before, luck = self._memory.raw, hand.luck[hand.seat].state
        answer = call(getattr(self._seat, _DECISION_IN[hand.phase]), hand, ctypes.addressof(self._memory))
        if answer != FAILED:
            _carry_out(hand, answer)
            return
        hand.luck[hand.seat].state = luck
        twin = InterpretedPlayer(self._definition, self._values, self._mirror)
        memory.unpack(self._compiled.fields, before, twin.me)
        trial = Hand.from_buffer_copy(hand)
        twin.move(trial)
        raise only_when_compiled()


def only_when_compiled() -> FoulError:
    return FoulError(EXCEPTION, "raised an exception in compiled code that did not recur; try `rummysim check`")
