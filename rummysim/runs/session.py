"""Plays a batch: sets the engine's loop going, and serves it whenever it needs Python."""

import ctypes
import functools
import time
from array import array
from collections import Counter
from typing import Any

import numpy as np

from rummysim.bots.compiled import greedy_seat
from rummysim.bots.failures import LOAD, FoulError, describe_position, illegal
from rummysim.bots.players import Player, only_when_compiled
from rummysim.bots.programs import ProgramPlayer
from rummysim.engine import games, machine, turns
from rummysim.engine.games import Row
from rummysim.engine.state import NOBODY, Seat
from rummysim.native.marks import FAILED
from rummysim.runs import tallying
from rummysim.runs.batches import BEFORE_PLAY, ROW, Batch, Failure, Outcome, TroubleError
from rummysim.runs.desk import IDLE, LOADING, PLAYING, Desk
from rummysim.runs.packing import pack_moves
from rummysim.runs.stage import Stage
from rummysim.runs.workshop import Workshop

_SLICE_SECONDS = 0.02
_FAILURES_IN_FULL = 3


class Session:
    """One batch in play."""

    _slow_seat = NOBODY  # A compiled seat that Python calls, one decision at a time.

    def __init__(self, workshop: Workshop, batch: Batch, desk: Desk, purpose: str = "play") -> None:
        assert workshop.job
        absent = frozenset(label for label, game in batch.barred.items() if game <= batch.start)
        stage = _stage_for(workshop, workshop.job.token, absent, purpose)
        stage.clear(workshop.job, batch.barred)
        self._workshop, self._job, self.stage, self._batch = workshop, workshop.job, stage, batch
        self._play, self._desk = desk.play, desk
        self._rows = np.zeros(batch.stop - batch.start, ROW)
        self._memories = np.zeros((4, stage.memory_words), np.int64)
        self._players: dict[int, Player] = {}
        self._moves = array("q")
        self._shown: Counter[str] = Counter()
        self.outcome = Outcome(batch, recorded=bool(stage.by_python))
        self._set_up()

    def _set_up(self) -> None:
        play, plan, place = self._play, self._job.plan, self._job.plan.place(self._batch.start)
        play.game, play.stop, play.seed = self._batch.start, self._batch.stop, plan.seed
        play.round, play.lineup, play.order = place.round, place.table, place.seating
        play.stage = play.row_count = play.decks_known = play.hands_until_pause = 0
        pointers: Any = self.stage.lineups, self.stage.entrants, self._rows.ctypes.data_as(ctypes.POINTER(Row))
        play.lineups, play.entrants, play.rows = pointers
        play.lineup_count = len(plan.tables)
        play.memories[:] = [memory.ctypes.data for memory in self._memories]
        play.hand.greedy, play.hand.spare = greedy_seat(), self._workshop.spare_address
        games.list_seatings(play)
        self._desk.seated = True
        self._watch_next(play.game)

    def _watch_next(self, game: int) -> None:
        later = [i.game for i in self._batch.incidents if i.game is not None and i.game >= game]
        self._play.watched_game = game if self._batch.replaying else min(later, default=-1)

    def run(self) -> Outcome:
        play, began = self._play, time.perf_counter()
        deadline, sliced, hands = began + self._batch.seconds, began, 1
        serve = {
            turns.ASKING: self._ask,
            turns.REFUSED: self._refused,
            games.GAME_STARTED: self._game_started,
            games.HAND_ENDED: self._hand_ended,
            games.GAME_ENDED: self._game_ended,
        }
        with self._desk.doing(PLAYING):
            while (event := games.advance(play)) != games.FINISHED:
                if event != games.PAUSED:
                    serve[event]()
                    continue
                now = time.perf_counter()
                hands = hands * 2 if now - sliced < _SLICE_SECONDS else max(1, hands // 2)
                play.hands_until_pause, sliced = hands, now
                if now > deadline:
                    play.stop = min(play.stop, self._job.plan.cut_after(play.game))
        self.outcome.rows = self._rows[: play.row_count].copy()
        self.outcome.seconds = time.perf_counter() - began
        return self.outcome

    def _label(self, seat: int) -> str:
        return self._job.plan.strategies[self._play.seated[seat]].label

    def _incident(self, seat: int) -> Failure | None:
        return next((i for i in self._batch.incidents if (i.game, i.seat) == (self._play.game, seat)), None)

    def _game_started(self) -> None:
        play, plan = self._play, self._job.plan
        rules, players = plan.variants[plan.tables[play.lineup].variant], play.hand.rules.players
        self._players, self._moves = {}, array("q")
        for seat in range(players):
            bot, incident = self.stage.bots[play.seated[seat]], self._incident(seat)
            if not bot or play.rows[play.row_count].forfeits >> seat & 1:
                continue
            if incident and incident.hand == BEFORE_PLAY:
                self._forfeit(incident)
            elif incident or seat == self._slow_seat or self._goes_slowly(seat):
                play.seating.seats[seat] = Seat() if bot.compiled or incident else bot.seat()
                try:
                    with self._desk.doing(LOADING, play.seated[seat]):
                        mirror = self._workshop.mirrors[seat]
                        self._players[seat] = bot.player(seat, players, rules, play.key, mirror)
                except FoulError as foul:
                    self._fail(
                        Failure(self._label(seat), foul.kind, foul.reason, foul.trace, game=play.game, seat=seat)
                    )

    def _goes_slowly(self, seat: int) -> bool:
        """A game with a program or an interpreted seat cannot be played again to find a user's failing line."""
        entrant = self._play.seated[seat]
        mixed = self.stage.lineups[self._play.lineup].watched
        return bool(mixed) and not (
            entrant not in self.stage.by_python and self._job.trusts(self._job.plan.strategies[entrant])
        )

    def _ask(self) -> None:
        hand = self._play.hand
        player = self._players[hand.seat]
        incident = self._incident(hand.seat) if self._batch.incidents else None
        if incident and (hand.number, hand.now.move_count) >= (incident.hand, incident.move):
            self._forfeit(incident)
            return
        try:
            if isinstance(player, ProgramPlayer) and not player.program.warm:
                with self._desk.doing(LOADING):
                    player.move(hand)
            else:
                player.move(hand)
        except FoulError as foul:
            self._fail(self._at_this_move(foul))

    def _at_this_move(self, foul: FoulError) -> Failure:
        hand = self._play.hand
        where = describe_position(hand), self._play.game, hand.seat, hand.number, hand.now.move_count
        return Failure(self._label(hand.seat), foul.kind, foul.reason, foul.trace, *where)

    def _refused(self) -> None:
        move = self._play.seating.refused
        if move == FAILED:
            self._fail(self._diagnosed() or self._at_this_move(only_when_compiled()))
        else:
            self._fail(self._at_this_move(illegal(move, self._play.seating.fault)))

    def _diagnosed(self) -> Failure | None:
        """Machine code tells no line, so the game is played again on the side, in slow motion."""
        game, seat = self._play.game, self._play.hand.seat
        batch = Batch(game, game + 1, barred=self._batch.barred, incidents=self._batch.incidents, replaying=True)
        with self._desk.doing(IDLE):
            return _Diagnosis(self._workshop, batch, seat).failure()

    def _fail(self, failure: Failure) -> None:
        if self._job.on_error == "stop" or failure.kind == LOAD:
            raise TroubleError(failure)
        self._forfeit(failure)

    def _forfeit(self, failure: Failure) -> None:
        games.forfeit(self._play, failure.seat)
        self._players.pop(failure.seat, None)
        reasons, line = self.outcome.reasons, f"{failure.strategy} {failure.reason}"
        reasons[self._play.game] = f"{reasons[self._play.game]}; {line}" if self._play.game in reasons else line
        self._shown[failure.strategy] += 1
        if self._shown[failure.strategy] <= _FAILURES_IN_FULL or self._batch.replaying:
            self.outcome.failures.append(failure)

    def _hand_ended(self) -> None:
        hand = self._play.hand
        self._moves.extend(hand.history[: hand.now.move_count])
        for player in self._players.values():
            player.hand_ended(hand)

    def _game_ended(self) -> None:
        play = self._play
        self.outcome.moves[play.game - 1] = pack_moves(self._moves.tolist())
        winners = play.rows[play.row_count - 1].winners
        for seat, player in self._players.items():
            with self._desk.doing(PLAYING, play.seated[seat]):
                player.game_ended(play.hand, machine.sole_seat(winners))
        self._watch_next(play.game)


class _Diagnosis(Session):
    def __init__(self, workshop: Workshop, batch: Batch, seat: int) -> None:
        super().__init__(workshop, batch, Desk(), "diagnosis")
        self._slow_seat = seat

    def _diagnosed(self) -> None:
        return None

    def _fail(self, failure: Failure) -> None:
        if failure.seat == self._slow_seat:
            raise TroubleError(failure)
        self._forfeit(failure)

    def failure(self) -> Failure | None:
        try:
            self.run()
        except TroubleError as trouble:
            return trouble.failure
        return None


@functools.lru_cache(maxsize=2)
def _stage_for(workshop: Workshop, token: str, absent: frozenset[str], purpose: str) -> Stage:
    assert workshop.job
    return Stage(workshop.job, workshop, absent)


def get_ready(workshop: Workshop, barred: frozenset[str]) -> None:
    """Loads all that the job needs, so that no batch is slowed by it."""
    assert workshop.job
    _stage_for(workshop, workshop.job.token, barred, "play")


def play_batch(workshop: Workshop, batch: Batch) -> Outcome:
    assert workshop.job
    session = Session(workshop, batch, workshop.desk)
    outcome = session.run()
    if not batch.replaying:
        stage = session.stage
        outcome.tallies = tallying.tally(workshop.job.plan, batch.start, outcome.rows, stage.habits(), stage.histograms)
    return outcome
