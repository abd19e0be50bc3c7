"""Plays a batch: sets the engine's loop going, and serves it whenever it needs Python."""

import ctypes
import functools
import time
from array import array
from collections import Counter
from typing import Any

import numpy as np

from rummysim.bots.compiled import greedy_seat
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import LOAD, FoulError, describe_position
from rummysim.bots.players import Player
from rummysim.bots.programs import ProgramPlayer
from rummysim.engine import games, machine, turns
from rummysim.engine.games import Row
from rummysim.engine.state import Seat
from rummysim.runs import tallying
from rummysim.runs.batches import BEFORE_PLAY, ROW, Batch, Failure, Outcome, TroubleError
from rummysim.runs.desk import LOADING, PLAYING
from rummysim.runs.packing import pack_moves
from rummysim.runs.reruns import Reruns
from rummysim.runs.stage import Stage
from rummysim.runs.workshop import Workshop

_SLICE_SECONDS = 0.02
_FAILURES_IN_FULL = 3


class Session:
    """One batch in play."""

    def __init__(self, workshop: Workshop, batch: Batch) -> None:
        assert workshop.job
        absent = frozenset(label for label, game in batch.barred.items() if game <= batch.start)
        stage = _stage_for(workshop, workshop.job.token, absent)
        stage.clear(workshop.job, batch.barred)
        self._workshop, self._job, self.stage, self._batch = workshop, workshop.job, stage, batch
        self._play, self._desk = workshop.desk.play, workshop.desk
        self._rows = np.zeros(batch.stop - batch.start, ROW)
        self._again = Reruns(workshop, stage)
        self._unrecorded = False  # The game's moves are followed, but its seed brings it back.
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
        play.memories[: plan.seats] = [memory.address for memory in self.stage.memories]
        play.hand.greedy = greedy_seat()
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
        self._players, self._moves, self._unrecorded = {}, array("q"), False
        for seat in range(players):
            bot, incident = self.stage.bots[play.seated[seat]], self._incident(seat)
            if not bot or play.rows[play.row_count].forfeits >> seat & 1:
                continue
            if incident and incident.hand == BEFORE_PLAY:
                self._forfeit(incident)
            elif incident or not bot.compiled:
                play.seating.seats[seat] = Seat() if incident else bot.seat()
                try:
                    with self._desk.doing(LOADING, play.seated[seat]):
                        mirror = self._workshop.mirrors[seat]
                        self._players[seat] = bot.player(seat, players, rules, play.key, mirror)
                except FoulError as foul:
                    self._fail(
                        Failure(self._label(seat), foul.kind, foul.reason, foul.trace, game=play.game, seat=seat)
                    )

    def _ask(self) -> None:
        hand = self._play.hand
        player = self._players[seat := hand.seat]
        incident = self._incident(seat) if self._batch.incidents else None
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
        except MiscompiledError as error:
            bot = self.stage.bots[self._play.seated[seat]]
            assert bot
            raise bot.distrust(error) from None

    def _at_this_move(self, foul: FoulError) -> Failure:
        hand = self._play.hand
        where = describe_position(hand), self._play.game, hand.seat, hand.number, hand.now.move_count
        return Failure(self._label(hand.seat), foul.kind, foul.reason, foul.trace, *where)

    def _refused(self) -> None:
        """Machine code raised, gave up, or broke a rule. Python is to decide, so it takes the seat over."""
        play, seat = self._play, self._play.hand.seat
        so_far = play.hand.history[: play.hand.now.move_count]
        if not play.watched:
            # A game that only machine code has played can be played again for its moves.
            earlier = self._again.moves(play.game, self._batch.barred)
            self._moves, self._unrecorded = array("q", earlier[: len(earlier) - len(so_far)]), True
            self._players, play.watched = {}, True
        play.seating.seats[seat] = Seat()
        try:
            self._players[seat] = self._again.caught_up(play.game, seat, [*self._moves, *so_far], play.hand)
        except FoulError as foul:
            self._fail(self._at_this_move(foul))
        else:
            self._ask()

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
        self._moves.frombytes(ctypes.string_at(ctypes.addressof(hand.history), 8 * hand.now.move_count))  # type: ignore[arg-type]
        for player in self._players.values():
            player.hand_ended(hand)

    def _game_ended(self) -> None:
        play = self._play
        if not self._unrecorded:
            self.outcome.moves[play.game - 1] = pack_moves(self._moves)
        winners = play.rows[play.row_count - 1].winners
        for seat, player in self._players.items():
            with self._desk.doing(PLAYING, play.seated[seat]):
                player.game_ended(play.hand, machine.sole_seat(winners))
        self._watch_next(play.game)


@functools.lru_cache(maxsize=2)
def _stage_for(workshop: Workshop, token: str, absent: frozenset[str]) -> Stage:
    assert workshop.job
    return Stage(workshop.job, workshop, absent)


def get_ready(workshop: Workshop, barred: frozenset[str]) -> None:
    """Loads all that the job needs, so that no batch is slowed by it."""
    assert workshop.job
    _stage_for(workshop, workshop.job.token, barred)


def play_batch(workshop: Workshop, batch: Batch) -> Outcome:
    assert workshop.job
    session = Session(workshop, batch)
    outcome = session.run()
    if batch.audit_seconds or not batch.replaying:
        outcome.audited = Reruns(workshop, session.stage).audit(outcome)
    if not batch.replaying:
        stage = session.stage
        outcome.tallies = tallying.tally(workshop.job.plan, batch.start, outcome.rows, stage.habits(), stage.histograms)
    return outcome
