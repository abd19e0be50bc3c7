"""The seam at which Python makes a seat's moves: for interpreted strategies, and for compiled ones in slow motion."""

import ctypes
from collections.abc import Mapping
from typing import Any

from rummysim.bots import memory
from rummysim.bots.compiled import Compiled
from rummysim.bots.definition import Definition
from rummysim.bots.failures import EXCEPTION, ILLEGAL, FoulError, illegal, raise_as_foul, users_code
from rummysim.engine.cached_view import CachedViews
from rummysim.engine.cards import Card
from rummysim.engine.decisions import play_answer
from rummysim.engine.moves import DISCARD, Move, encode
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, Hand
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


def _refused(phase: int, answer: int, fault: int) -> FoulError:
    return illegal(encode(DISCARD, answer) if phase == DISCARDING else answer, fault)


def _carry_out(hand: Hand, answer: int) -> None:
    """Applies what a function answered: a card's mask from `discard`, else a move."""
    phase = hand.phase
    if fault := play_answer(hand, answer):
        raise _refused(phase, answer, fault)


class Mirror:
    """Room for the disguised copy of a hand that an interpreted strategy sees, and for its imagined worlds."""

    def __init__(self) -> None:
        self.hand, self.spare = Hand(), Hand()
        self.views = CachedViews(self.hand, self.spare)


class InterpretedPlayer(Player):
    def __init__(self, definition: Definition, values: Mapping[str, Setting], mirror: Mirror) -> None:
        self._views = mirror.views
        decisions = {phase: definition.decisions.get(name) for phase, name in _DECISION_IN.items()}
        self._functions = {phase: (d.function, d.arguments) for phase, d in decisions.items() if d}
        with users_code():
            self.me: Any = definition.new_memory(values)

    def move(self, hand: Hand) -> None:
        phase = hand.phase
        if phase not in self._functions:
            _carry_out(hand, call(getattr(hand.greedy, _DECISION_IN[phase]), hand, 0))
            return
        function, arguments = self._functions[phase]
        view = self._views.begin(hand)
        try:
            if len(arguments) == 1:
                answer = function(view)
            else:
                answer = function(view, self.me) if arguments[0] == "view" else function(self.me, view)
        except BaseException as error:
            raise_as_foul(error)
        if not isinstance(answer, Card if phase == DISCARDING else Move):
            raise _wrong_answer(_DECISION_IN[phase], answer)
        code = answer._mask if isinstance(answer, Card) else answer._code
        if fault := self._views.end(code):
            raise _refused(phase, code, fault)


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
