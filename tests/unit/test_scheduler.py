"""The scheduler, with an executor that plays nothing and ends its batches as the test decides."""

import dataclasses
import random
import threading
from concurrent.futures import Future

import numpy as np
import pytest

from rummysim.games.presets import rules_for
from rummysim.runs.plans.batch import ROW, Failure, Outcome
from rummysim.runs.plans.plan import Entrant, Job, Plan, Table
from rummysim.runs.workers import scheduler
from rummysim.runs.workers.disqualification import with_disqualifications
from rummysim.runs.workers.scheduler import Scheduler

PLAN = Plan(1, 10**6, tuple(Entrant(label, label) for label in "abc"), (rules_for(),), (Table((0, 1, 2)),))
JOB = Job(PLAN, {}, uncompiled=frozenset("abc"))
BOARD = 6


class FakeExecutor:
    """It cuts batches short at random, as a time limit does, and ends them out of order."""

    def __init__(self, slots, games_a_second=3000, change=lambda outcome: None):
        self._slots, self._rate, self._change, self._rng = slots, games_a_second, change, random.Random(1)
        self.batches, self._futures, self.most_at_once = [], [], 0

    def slots(self, job):
        return self._slots

    def prepare(self, job, disqualified, seconds):
        pass

    def submit(self, job, batch):
        boards = (batch.stop - batch.start) // BOARD
        games = BOARD * (self._rng.randint(1, boards) if self._rng.random() < 0.3 else boards)
        outcome, future = Outcome(batch, np.zeros(games, ROW), seconds=games / self._rate), Future()
        self._change(outcome)
        self.batches.append(batch)
        self._futures.append(future)
        self.most_at_once = max(self.most_at_once, sum(not future.done() for future in self._futures))
        threading.Timer(self._rng.random() / 200, future.set_result, [outcome]).start()
        return future


def games_of(outcomes):
    return [game for outcome in outcomes for game in range(outcome.start, outcome.stop)]


@pytest.mark.parametrize("slots", [1, 2, 7])
def test_every_missing_game_is_played_once_in_whole_boards(slots):
    executor, spans = FakeExecutor(slots), [(9000, 30_000), (0, 600), (600, 1200), (50, 50)]
    outcomes = list(Scheduler(executor).play(JOB, spans))
    assert sorted(games_of(outcomes)) == [*range(1200), *range(9000, 30_000)]
    assert all(batch.start % BOARD == batch.stop % BOARD == 0 for batch in executor.batches)
    assert min(slots, 2) <= executor.most_at_once <= slots


def test_outcomes_come_in_order_when_asked_and_little_is_played_ahead():
    executor = FakeExecutor(4)
    assert games_of(Scheduler(executor).play(JOB, [(0, 30_000)], in_order=True)) == list(range(30_000))
    assert all(batch.stop - batch.start <= max(200, batch.start) + BOARD for batch in executor.batches)


@pytest.mark.parametrize(("rate", "size"), [(1200, 600), (10**9, scheduler.MOST_GAMES)])
def test_a_batch_is_sized_by_the_speed_seen_up_to_a_limit(rate, size):
    executor = FakeExecutor(1, rate)
    list(Scheduler(executor).play(JOB, [(0, 30 * size // BOARD * BOARD)]))
    assert max(batch.stop - batch.start for batch in executor.batches[1:]) == pytest.approx(size, abs=BOARD)


def test_a_fatal_outcome_is_the_last():
    def fail_at_3000(outcome):
        if outcome.start <= 3000 < outcome.stop:
            outcome.fatal = Failure("a", "exception", "raised")

    outcomes = list(Scheduler(FakeExecutor(3, change=fail_at_3000)).play(JOB, [(0, 600_000)]))
    assert [bool(outcome.fatal) for outcome in outcomes] == [False] * (len(outcomes) - 1) + [True]


@pytest.mark.parametrize("slots", [1, 3, 7])
def test_the_third_hang_in_the_order_of_the_games_disqualifies(caplog, slots):
    def hang(outcome):
        games = [game for game in range(1000, outcome.stop, 2500) if game >= outcome.start]
        games = [game for game in games if game < outcome.batch.disqualified.get("b", outcome.stop)]
        known = tuple(
            Failure("b", "hang", "", game=game) for game in games[: 3 - outcome.batch.failure_counts.get("b", 0)]
        )
        outcome.batch = with_disqualifications(dataclasses.replace(outcome.batch, known_failures=known))

    job = dataclasses.replace(JOB, on_error="forfeit")
    outcomes = list(Scheduler(FakeExecutor(slots, change=hang)).play(job, [(0, 30_000)]))
    assert games_of(outcomes) == list(range(30_000))
    assert [failure.game for outcome in outcomes for failure in outcome.batch.known_failures] == [1000, 3500, 6000]
    assert all(outcome.batch.disqualified == ({"b": 6001} if outcome.stop > 6000 else {}) for outcome in outcomes)
    assert caplog.text.count("b is disqualified") == 1
