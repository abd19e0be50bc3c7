"""`Game` lets a user step through one game from Python."""

import copy
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from rummysim.bot_api.endings import GameEnd, HandEnd, show_ending
from rummysim.bot_api.view import View, as_view
from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.common.errors import InputError, quoted
from rummysim.engine import seam
from rummysim.engine.cards import Card
from rummysim.engine.copies import history_bytes, packed_hand, unpacked_hand
from rummysim.engine.describe import Lines, as_html, as_text, describe
from rummysim.engine.list_moves import legal_moves, move_list
from rummysim.engine.moves import DISCARD, LAY_BEST, LAY_OUT, PASS, STOCK, TEXTS, Move, answer_of, encode, kind_of
from rummysim.engine.parsing import parsed
from rummysim.engine.random_streams import VIEW, one_way
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, OVER, Hand
from rummysim.jit.decorators import wrapped
from rummysim.jit.instructions import low_word
from rummysim.records.referee import Referee
from rummysim.records.verify import checked
from rummysim.records.write import hand_dealt, record_of
from rummysim.runs.options import PLAYERS, SEEDS, RulesGiven, fresh_seed, read_rules
from rummysim.tools.position import view_of


class Game:
    """A `Game` is one game of rummy, played move by move. It deals each hand. `players` is a count or a list of names.

    >>> game = rummysim.Game(players=2, seed=1)
    >>> game.legal_moves
    ['draw stock', 'draw discard']
    >>> game.play("draw stock")
    >>> len(game.view.hand)
    11
    """

    def __init__(self, players: int | Sequence[str] = 2, rules: RulesGiven = None, seed: int | None = None) -> None:
        names = list(map(str, players)) if isinstance(players, list | tuple) else None
        count = PLAYERS.read("players", players if names is None else len(names))
        self._names = names or [f"seat {seat}" for seat in range(count)]
        self._seed = fresh_seed() if seed is None else SEEDS.read("seed", seed)
        self._start = Referee(read_rules(rules), count, self._seed)
        # For each `play` that ended the laying: how many moves the game had before it, and after.
        self._lay_downs: tuple[tuple[int, int], ...] = ()
        self._replay([])

    @classmethod
    def from_record(cls, record: Mapping[str, Any], seed: int | None = None) -> "Game":
        """Returns the game where a record stops. `seed` decides the cards that the record omits, and later deals."""
        seed = fresh_seed() if seed is None else SEEDS.read("seed", seed)
        found = checked(record, "The record", partial=True, seed=seed)
        if found.resigned is not None:
            raise InputError("The record ends with a resignation. Take that move away to play on from there.")
        game = cls(list(found.labels), found.referee.rules, seed)
        dealer = found.first_dealer if found.cards else None
        game._start = Referee(found.referee.rules, len(found.labels), game._seed, 0, dealer, bytes(found.cards))
        game._start.hand.forfeits = found.forfeited
        game._replay(found.moves)
        return game

    def _replay(self, moves: Sequence[int]) -> None:
        self._referee, self._found = copy.copy(self._start), move_list(self._start.hand)
        self._hand, self._earlier, self._ended = self._referee.hand, b"", b""
        self._referee.seal([True] * self._referee.players)  # A `HandEnd` exposes the seat's random stream.
        self._referee.deal()
        for move in moves:
            self._referee.play(move)
            if self._hand.phase == OVER:
                self._end_hand()

    def _end_hand(self) -> None:
        self._ended = packed_hand(self._hand)
        if not self._referee.game_over:
            self._earlier += history_bytes(self._hand)
            self._referee.deal()

    def _move_count(self) -> int:
        return len(self._earlier) // 8 + self._hand.now.move_count

    def _has_ended_laying(self) -> bool:
        return bool(self._lay_downs) and self._hand.phase == DISCARDING and self._lay_downs[-1][1] == self._move_count()

    def _moves(self) -> "array[int]":
        return array("q", self._earlier + history_bytes(self._hand))

    @property
    def over(self) -> bool:
        """Returns whether the game has ended."""
        return self._hand.phase == OVER

    @property
    def seat(self) -> int:
        """Returns the seat that is to move or, once the game is over, the seat that moved last."""
        return self._hand.seat

    @property
    def scores(self) -> list[int]:
        """Returns the points of each seat."""
        return self._referee.scores

    @property
    def winner(self) -> int | None:
        """Returns the seat that has won, or None if the game is not over or the win is shared."""
        return self._referee.winner(self._hand.forfeits)

    @property
    def seed(self) -> int:
        """Returns the seed that decides the deals."""
        return self._seed

    @property
    def legal_moves(self) -> list[str]:
        """Returns every move that the seat to move may make now, as text that `play` accepts."""
        moves = list(map(TEXTS.__getitem__, legal_moves(self._hand, self._found)))
        return [move for move in moves if move.startswith("discard")] if self._has_ended_laying() else moves

    @property
    def view(self) -> View:
        """Returns what the seat to move may know, or a `GameEnd` after the game. Later moves do not change the view."""
        hand = self._hand
        if self.over:
            return self._ending(GameEnd)
        view = view_of(hand, one_way(self._referee.key, hand.number << 32 | hand.now.move_count, VIEW))
        seam.skip_idle_phase(view._state)
        return view

    @property
    def last_hand(self) -> HandEnd | None:
        """Returns the latest finished hand as a bot's `hand_ended` sees it, or None before a hand has ended."""
        return self._ending(HandEnd) if self._ended else None

    def _ending(self, kind: type[HandEnd]) -> HandEnd:
        seen = show_ending(Hand(), unpacked_hand(self._ended, Hand()))
        seat_greedy(seen)
        return wrapped(kind, seen)

    def _lay(self, move: int) -> int:
        hand = self._hand
        if hand.phase <= DRAWING or hand.phase == OVER:
            return seam.fault_of(hand, move)
        before = self._move_count()
        if not (fault := seam.lay(hand, move)):
            self._lay_downs += ((before, self._move_count()),)
        return fault

    def play(self, move: str | Move | Card) -> None:
        """Makes a move, given as a record's text or a bot's answer. An illegal move raises, and changes nothing."""
        if isinstance(move, str):
            code = parsed(self._referee.game)[move]
        elif isinstance(move, Move | Card):
            code = (
                answer_of(self._hand, move._code) if isinstance(move, Move) else encode(DISCARD, low_word(move._mask))
            )
        else:
            raise InputError(f"{quoted(move)} is not a move. Give one of `legal_moves`, one at a time.")
        if self._has_ended_laying() and kind_of(code) != DISCARD:
            raise InputError(f'"{TEXTS[code]}" is not legal: the seat has ended its laying, and must discard.')
        if isinstance(move, Move) and code == STOCK._code and not as_view(self._hand).may_draw_stock:
            code = PASS
        if fault := self._lay(code) if kind_of(code) in (LAY_BEST, LAY_OUT) else self._referee.play(code):
            why = "the game is over" if self.over else self._referee.game.faults[fault]
            raise InputError(f'"{TEXTS[code]}" is not legal: {why}.')
        if self._hand.phase == OVER:
            self._end_hand()

    def undo(self) -> str:
        """Takes back the last call of `play`, and returns the moves of that call as text."""
        if not (moves := self._moves()):
            raise InputError("No move has been made, so there is none to take back.")
        kept = len(moves) - 1
        if self._lay_downs and self._lay_downs[-1][1] == len(moves):
            kept, self._lay_downs = self._lay_downs[-1][0], self._lay_downs[:-1]
        self._replay(moves[:kept])
        if self._lay_downs and self._lay_downs[-1][1] == kept and self._hand.phase == LAYING:
            self._hand.phase = DISCARDING
        return "; ".join(TEXTS[move] for move in moves[kept:])

    def copy(self) -> "Game":
        """Returns an independent copy of the game, with the same hidden cards."""
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__() | {"_referee": copy.copy(self._referee)})
        return twin

    def __copy__(self) -> "Game":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_hand", "_found")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hand, self._found = self._referee.hand, move_list(self._referee.hand)

    def record(self) -> dict[str, Any]:
        """Returns the record of the game so far, in the form that `verify` and `import_records` take."""
        record = record_of(copy.copy(self._start), self._names, self._moves(), self._hand.forfeits)
        if self._hand.forfeits:
            record["forfeits"] = [{"seat": seat} for seat in range(len(self._names)) if self._hand.forfeits >> seat & 1]
        if not self._hand.now.move_count:
            record["hands"].append(hand_dealt(self._referee))
        return record

    def _described(self) -> tuple[str, Lines]:
        headline, lines = describe(self._hand, self._names, all_hands=True)
        if self.over:
            won = "The win is shared" if self.winner is None else f"The game goes to {lines[self.winner][0]}"
            headline += f" {won}."
        return headline, lines

    def __repr__(self) -> str:
        return as_text(*self._described())

    def _repr_html_(self) -> str:
        return as_html(*self._described())
