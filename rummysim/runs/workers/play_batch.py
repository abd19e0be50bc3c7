"""This module plays a batch: it runs the engine's loop, and handles each event for which the loop returns to Python."""

import ctypes
import dataclasses
import functools
from array import array
from collections import Counter
from time import perf_counter
from typing import Any

import numpy as np

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.bots.failures import CRASH, HANG, LOAD, StrategyFailedError, describe_position
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.common.text import printable
from rummysim.engine import game_loop
from rummysim.engine.copies import clear_hand, history_bytes
from rummysim.engine.counters import Row
from rummysim.engine.scoring import sole_seat
from rummysim.engine.seating import ASKING, REFUSED
from rummysim.engine.state import MOST_SEATS, OVER, Seat
from rummysim.jit.decorators import pointer_to
from rummysim.records.packed_moves import pack_moves
from rummysim.runs.plans.batch import BEFORE_PLAY, ROW, Batch, BatchFailedError, Failure, Outcome
from rummysim.runs.plans.game_index import locate_games
from rummysim.runs.tallies import count
from rummysim.runs.workers.audit_and_takeover import Reruns
from rummysim.runs.workers.disqualification import with_disqualifications
from rummysim.runs.workers.engine_buffers import EngineBuffers
from rummysim.runs.workers.shared_state import PLAYING
from rummysim.runs.workers.worker import Worker

_SLICE_SECONDS = 0.02
_FAILURES_IN_FULL = 3


class BatchRunner:
    def __init__(self, worker: Worker, batch: Batch) -> None:
        absent = frozenset(label for label, game in batch.disqualified.items() if game <= batch.start)
        buffers = _buffers_for(worker, worker.jobs_taken, absent)
        buffers.clear(worker.job, batch.disqualified)
        self._worker, self._job, self.buffers, self._batch = worker, worker.job, buffers, batch
        self._play, self._shared = worker.shared.play, worker.shared
        self._rows = np.zeros(batch.stop - batch.start, ROW)
        self._again = Reruns(worker, buffers)
        self._unrecorded = False  # The game's moves are not stored, since its seed reproduces them.
        self._players: dict[int, Player] = {}
        self._moves = array("q")
        self._shown: Counter[str] = Counter()
        self._times = {entrant: [0, 0.0, 0.0] for entrant in buffers.by_python}
        self.outcome = Outcome(batch, recorded=bool(buffers.by_python))
        self._hand, self._seats_times = self._play.hand, [[0, 0.0, 0.0]] * MOST_SEATS
        self._set_up()

    def _set_up(self) -> None:
        play, plan, place = self._play, self._job.plan, self._job.plan.place(self._batch.start)
        play.game, play.stop, play.seed = self._batch.start, self._batch.stop, plan.seed
        self._tables = plan.stage(play.game).tables
        play.round, play.lineup, play.order = place.round, place.table - self._tables.start, place.seating
        play.stage = play.row_count = play.hands_until_pause = 0
        rows = pointer_to(self._rows, Row)
        pointers: Any = ctypes.pointer(self.buffers.lineups[self._tables.start]), self.buffers.entrants, rows
        play.lineups, play.entrants, play.rows = pointers
        rooms = np.zeros(0, np.int64) if self._batch.log_rooms is None else self._batch.log_rooms
        self._log = np.empty(rooms.sum(), np.int64), rooms.copy()
        play.log, play.log_ends = (pointer_to(words, ctypes.c_int64) for words in self._log)
        play.logging, play.log_size = len(rooms), 0
        play.lineup_count, play.noting_deficits = len(self._tables), bool(plan.deficits)
        play.memories[: plan.seats] = [memory.address for memory in self.buffers.memories]
        clear_hand(play.hand)  # The previous job may have been of another game type.
        play.hand.greedy = greedy_seat(plan.game)
        game_loop.list_seatings(play)
        self._shared.in_batch = True
        self._watch_next(play.game)

    def _watch_next(self, game: int) -> None:
        later = [i.game for i in self._batch.known_failures if i.game is not None and i.game >= game]
        self._play.watched_game = game if self._batch.replaying and not self._play.logging else min(later, default=-1)

    def run(self) -> Outcome:
        play, began = self._play, perf_counter()
        deadline, sliced, hands = began + self._batch.seconds, began, 1
        advance = game_loop.advance.of(self._job.plan.game)
        serve = {
            ASKING: self._ask,
            REFUSED: self._refused,
            game_loop.GAME_STARTED: self._game_started,
            game_loop.HAND_ENDED: self._hand_ended,
            game_loop.GAME_ENDED: self._game_ended,
        }
        with self._shared.doing(PLAYING):
            while (event := advance(play)) != game_loop.FINISHED:
                if event != game_loop.PAUSED:
                    serve[event]()
                    continue
                now = perf_counter()
                hands = hands * 2 if now - sliced < _SLICE_SECONDS else max(1, hands // 2)
                play.hands_until_pause, sliced = hands, now
                if now > deadline:
                    play.stop = min(play.stop, self._job.plan.cut_after(play.game))
        self.outcome.rows = self._rows[: play.row_count].copy()
        if play.logging:
            self.outcome.log = self._log[0][: play.log_size], self._log[1][: play.row_count]
        self.outcome.seconds = perf_counter() - began
        seated = self._job.plan.entrants_in(self._batch.start, play.game) if self._times else set()
        self.outcome.move_times = {e: (int(t[0]), t[1], t[2]) for e, t in self._times.items() if e in seated}
        self._explain_absences()
        return self.outcome

    def _explain_absences(self) -> None:
        """Gives a reason to each forfeit by a disqualified strategy, since the engine records none."""
        outcome, plan = self.outcome, self._job.plan
        if not self._batch.disqualified or not len(outcome.rows):
            return
        entrants = locate_games(plan, outcome.start, len(outcome.rows)).entrants
        for number, strategy in enumerate(plan.strategies):
            if (since := self._batch.disqualified.get(strategy.label)) is not None:
                games = outcome.start + np.flatnonzero((entrants == number).any(axis=1))
                for game in games[games >= since].tolist():
                    self._give_reason(game, f"{strategy.label} was disqualified")

    def _give_reason(self, game: int, reason: str) -> None:
        reasons = self.outcome.reasons
        reasons[game] = f"{reasons[game]}; {reason}" if game in reasons else reason

    def _label(self, seat: int) -> str:
        return self._job.plan.strategies[self._play.seated[seat]].label

    def _known_failure(self, seat: int) -> Failure | None:
        return next((i for i in self._batch.known_failures if (i.game, i.seat) == (self._play.game, seat)), None)

    def _game_started(self) -> None:
        play, plan = self._play, self._job.plan
        rules, players = plan.variants[plan.tables[self._tables[play.lineup]].variant], play.hand.rules.players
        self._players, self._moves, self._unrecorded = {}, array("q"), False
        self._seats_times = [self._times.get(entrant) or [0, 0.0, 0.0] for entrant in play.seated]
        for seat in range(players):
            bot, known_failure = self.buffers.bots[play.seated[seat]], self._known_failure(seat)
            if not bot or play.rows[play.row_count].forfeits >> seat & 1:
                continue
            if known_failure and known_failure.hand == BEFORE_PLAY:
                self._forfeit(known_failure)
            elif known_failure or not bot.compiled:
                play.seating.seats[seat] = Seat() if known_failure else bot.seat()
                self._players[seat] = bot.player(seat, players, rules, play.key)

    def _forfeits_here(self, seat: int) -> bool:
        """Forfeits the seat if it has reached a move at which it hung or crashed before. Returns whether it did."""
        hand, known = self._play.hand, self._known_failure(seat)
        if known and (hand.number, hand.now.move_count) >= (known.hand, known.move):
            self._forfeit(known)
            return True
        return False

    def _ask(self) -> None:
        hand = self._hand
        player = self._players[seat := hand.seat]
        if self._batch.known_failures and self._forfeits_here(seat):
            return
        times, began = self._seats_times[seat], perf_counter()
        try:
            player.move(hand)
            seconds = perf_counter() - began
            if player.has_started:
                player.has_started = False
                if not self._batch.known_failures and (own := player.seat()):
                    self._play.seating.seats[seat] = own
            else:
                times[0] += 1
                times[1] += seconds
                if seconds > times[2]:
                    times[2] = seconds
        except (StrategyFailedError, MiscompiledError) as error:
            self._seat_failed(seat, error)

    def _seat_failed(self, seat: int, error: StrategyFailedError | MiscompiledError) -> None:
        if isinstance(error, MiscompiledError):
            bot = self.buffers.bots[self._play.seated[seat]]
            assert bot
            raise bot.mark_miscompiled(error) from None
        self._fail(self._at_this_move(error))

    def _at_this_move(self, failed: StrategyFailedError) -> Failure:
        hand = self._play.hand
        where = describe_position(hand), self._play.game, hand.seat, hand.number, hand.now.move_count
        return Failure(self._label(hand.seat), failed.kind, failed.reason, failed.trace, *where)

    def _refused(self) -> None:
        seat = self._hand.seat
        if (bot := self.buffers.bots[self._play.seated[seat]]) and bot.compiled:
            return self._take_over()
        try:
            self._players[seat].take_refused(self._hand)
        except StrategyFailedError as error:
            self._seat_failed(seat, error)

    def _take_over(self) -> None:
        """Hands the seat to Python, after its machine code has raised, given up or broken a rule."""
        play, seat = self._play, self._play.hand.seat
        so_far = play.hand.history[: play.hand.now.move_count]
        if not play.watched:
            # A game that only machine code has played can be played again for its moves.
            earlier = self._again.moves(play.game, self._batch.disqualified)
            self._moves, self._unrecorded = array("q", earlier[: len(earlier) - len(so_far)]), True
            self._players, play.watched, self._seats_times = {}, True, [[0, 0.0, 0.0]] * MOST_SEATS
        play.seating.seats[seat] = Seat()
        try:
            self._players[seat] = self._again.caught_up(play.game, seat, [*self._moves, *so_far], play.hand)
        except StrategyFailedError as failed:
            self._fail(self._at_this_move(failed))
        else:
            if play.hand.phase != OVER:
                self._ask()

    def _fail(self, failure: Failure) -> None:
        if self._job.on_error == "stop":
            raise BatchFailedError(failure)
        if failure.kind in (HANG, CRASH, LOAD) and not self._batch.replaying:
            known = dataclasses.replace(self._batch, known_failures=(*self._batch.known_failures, failure))
            self.outcome.batch = self._batch = with_disqualifications(known)
            self.buffers.disqualify(self._job, self._batch.disqualified)
            self._shown[failure.strategy] = 0  # Every hang, crash and failed load is kept in full.
        self._forfeit(failure)

    def close_player(self, seat: int) -> None:
        if player := self._players.pop(seat, None):
            times, (moves, seconds, longest) = self._seats_times[seat], player.seat_times()
            times[:] = times[0] + moves, times[1] + seconds, max(times[2], longest)
            with self._shared.doing(PLAYING, self._play.seated[seat]):
                player.close()

    def _forfeit(self, failure: Failure) -> None:
        game_loop.forfeit(self._play, failure.seat)
        self.close_player(failure.seat)
        self._give_reason(self._play.game, printable(f"{failure.strategy} {failure.reason}"))
        self._shown[failure.strategy] += 1
        if self._shown[failure.strategy] <= _FAILURES_IN_FULL or self._batch.replaying:
            self.outcome.failures.append(failure)

    def _hand_ended(self) -> None:
        hand = self._play.hand
        self._moves.frombytes(history_bytes(hand))
        for seat, player in sorted(self._players.items()):
            try:
                if not self._forfeits_here(seat):
                    tell_hand_ended(player, hand, seat)
            except (StrategyFailedError, MiscompiledError) as error:
                self._seat_failed(seat, error)

    def _game_ended(self) -> None:
        play = self._play
        if not self._unrecorded:
            self.outcome.moves[play.game - 1] = pack_moves(self._moves)
        winners = play.rows[play.row_count - 1].winners
        for seat, player in list(self._players.items()):
            with self._shared.doing(PLAYING, play.seated[seat]):
                player.game_ended(play.hand, sole_seat(winners))
            self.close_player(seat)
        self._watch_next(play.game)


@functools.lru_cache(maxsize=2)
def _buffers_for(worker: Worker, jobs_taken: int, absent: frozenset[str]) -> EngineBuffers:
    return EngineBuffers(worker.job, worker, absent)


def get_ready(worker: Worker, disqualified: frozenset[str]) -> None:
    """Loads all that the job needs, so that loading slows no batch."""
    _buffers_for(worker, worker.jobs_taken, disqualified)


def play_batch(worker: Worker, batch: Batch) -> Outcome:
    runner = BatchRunner(worker, batch)
    try:
        outcome, counts = runner.run(), runner.buffers
    finally:
        for seat in range(MOST_SEATS):
            runner.close_player(seat)
    if batch.audit_seconds or not batch.replaying:
        outcome.audited = Reruns(worker, counts).audit(outcome)
    if not batch.replaying:
        outcome.tallies = count.tally(worker.job.plan, batch.start, outcome.rows, counts.habits(), counts.histograms)
    return outcome
