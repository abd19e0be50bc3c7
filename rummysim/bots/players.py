"""A `Player` makes a seat's moves from Python. This module has the base class and the interpreted player."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rummysim.bot_api.endings import HOOKS, GameEnd, show_ending
from rummysim.bot_api.interpreted.cached_view import CachedViews
from rummysim.bot_api.interpreted.decisions import end_decision
from rummysim.bots.definition import Definition
from rummysim.bots.failures import ILLEGAL, StrategyFailedError, illegal, raise_as_failure, users_code
from rummysim.common.errors import quoted
from rummysim.common.values import Setting
from rummysim.engine import seam
from rummysim.engine.cards import Card
from rummysim.engine.game_type import GameType, Question
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DISCARD, KNOCK, PASS, Move, answer_of, encode
from rummysim.engine.scoring import game_over
from rummysim.engine.state import DISCARDING, Hand, Seat
from rummysim.jit.decorators import wrapped
from rummysim.jit.instructions import call


class Player:
    """A `Player` makes the moves of one seat in one game."""

    has_started = False  # The last move included starting a process, so its time is not counted.
    last_answer = 0  # A Python strategy's last answer: a card's mask from `discard`, or else a move's code.

    def move(self, hand: Hand) -> None:
        """Makes the decision that the hand waits for, or raises StrategyFailedError and leaves the hand as it was."""
        raise NotImplementedError

    def seat(self) -> Seat | None:
        """Returns a compiled `Seat` that asks this player for its moves from now on, or None if there is none."""
        return None

    def take_refused(self, hand: Hand) -> None:
        """Takes the place of `move` when the engine has refused an answer from the compiled `Seat`."""
        raise NotImplementedError

    def seat_times(self) -> tuple[int, float, float]:
        """Returns the number of moves made by the compiled `Seat`, their total seconds, and the longest's seconds."""
        return 0, 0.0, 0.0

    def take_back(self, move_count: int) -> None:
        """Forgets the hand's moves from `move_count` on, as those that the player saw or chose were not played."""

    def hand_ended(self, hand: Hand) -> None:
        """Tells the player, whose seat is `hand.seat`, that the hand is over. It may raise StrategyFailedError."""

    def game_ended(self, hand: Hand, winner: int | None) -> None:
        pass

    def close(self) -> None:
        """Releases all that the player holds for this game."""


def tell_hand_ended(player: Player, hand: Hand, seat: int) -> None:
    hand.seat = seat
    player.hand_ended(hand)


def _wrong_answer(asked: Question, answer: object) -> StrategyFailedError:
    with users_code():
        shown = quoted(answer)
    return StrategyFailedError(ILLEGAL, f"returned {shown} from {asked.function}, which must return {asked.expected}")


def refused(hand: Hand, answer: int, fault: int) -> StrategyFailedError:
    return illegal(hand, encode(DISCARD, answer) if hand.phase == DISCARDING else answer, fault)


def play_as_greedy(hand: Hand, game: GameType) -> int:
    """Makes a decision that a strategy leaves out, and returns the answer."""
    answer = call(getattr(hand.greedy, game.asked_in[hand.phase]), hand, 0)
    seam.play_answer(hand, answer)
    return answer


class ViewBuffer:
    """A `ViewBuffer` holds the disguised copy of a hand that an interpreted strategy sees, with its views."""

    def __init__(self, hand: Hand | None = None) -> None:
        self.hand = hand or Hand()
        self.views = CachedViews(self.hand)


class InterpretedPlayer(Player):
    def __init__(self, definition: Definition, values: Mapping[str, Setting], view_buffer: ViewBuffer) -> None:
        self._game = game = definition.game
        self._end_decision = end_decision.of(game)
        self._views, self._seen = view_buffer.views, view_buffer.hand
        self._hooks = {HOOKS[name]: hook for name, hook in definition.decisions.items() if name in HOOKS}
        decisions = {phase: definition.decisions.get(name) for phase, name in game.asked_in.items()}
        # Python calls a bound method more quickly than an object.
        self._decisions = {phase: decision.__call__ for phase, decision in decisions.items() if decision}
        self._answers = {phase: asked.answer for phase, asked in game.questions.items()}
        with users_code():
            self.me: Any = definition.new_memory(values)

    def answer(self, hand: Hand, phase: int) -> int:
        """Calls the strategy's decision for `phase`, which must exist, and returns a card's mask or a move's code."""
        view = self._views.begin(hand)
        try:
            answer = self._decisions[phase](view, self.me)
        except BaseException as error:
            raise_as_failure(error)
        if phase == DISCARDING and isinstance(answer, Card):
            return answer._mask & ANY_CARD
        if isinstance(answer, Move) and self._answers[phase] is Move:
            return answer_of(hand, answer._code)
        if isinstance(answer, bool | np.bool_) and self._answers[phase] is bool:
            return KNOCK if answer else PASS
        raise _wrong_answer(self._game.questions[phase], answer)

    def move(self, hand: Hand) -> None:
        if hand.phase not in self._decisions:
            self.last_answer = play_as_greedy(hand, self._game)
            return
        self.last_answer = self.answer(hand, hand.phase)
        if fault := self._views.end(self.last_answer, self._end_decision):
            raise refused(hand, self.last_answer, fault)

    def hand_ended(self, hand: Hand) -> None:
        seen = show_ending(self._seen, hand) if self._hooks and hand is not self._seen else hand
        for kind, hook in self._hooks.items():
            if kind is not GameEnd or game_over(hand):
                with users_code():
                    hook(wrapped(kind, seen), self.me)
