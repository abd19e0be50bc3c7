"""`EngineBuffers` lays out a job's tables and entrants as the engine reads them, with the counts that it writes."""

import ctypes

import numpy as np
from numpy.typing import NDArray

from rummysim.bots.compiled.machine_code import SeatMemory, greedy_seat
from rummysim.engine.counters import BUCKETS, EntrantState, Habits
from rummysim.engine.game_loop import Lineup
from rummysim.engine.state import house_rules
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.worker import Worker

_NEVER = 2**62
# A sweep of thousands of points would spend its time and memory on histograms that nobody reads.
_MOST_VARIANTS_WITH_HISTOGRAMS = 64
_COUNTS = ctypes.POINTER(ctypes.c_int64)


class EngineBuffers:
    def __init__(self, job: Job, worker: Worker, disqualified: frozenset[str]) -> None:
        plan = job.plan
        self.bots = [None if s.label in disqualified else worker.bot(i) for i, s in enumerate(plan.strategies)]
        detailed = len(plan.variants) <= _MOST_VARIANTS_WITH_HISTOGRAMS
        own = plan.game.histogram.metric
        counts = {"hand_points": len(self.bots), own: len(self.bots), "hand_turns": len(plan.variants)}
        self.histograms = {name: np.zeros((count * detailed, BUCKETS), np.int64) for name, count in counts.items()}
        self._unread = np.zeros(BUCKETS, np.int64)
        self._starts = [ctypes.create_string_buffer(bot.start.image if bot else b"") for bot in self.bots]
        self.entrants = (EntrantState * len(self.bots))()
        for index, (entrant, bot) in enumerate(zip(self.entrants, self.bots, strict=True)):
            entrant.seat = bot.seat() if bot else greedy_seat(plan.game)
            entrant.seat.memory = ctypes.addressof(self._starts[index])
            entrant.memory_size = len(bot.start.image) if bot else 0
            entrant.sealed = plan.strategies[index].sealed
            entrant.hand_points = self._histogram("hand_points", index)
            entrant.own_histogram = self._histogram(own, index)
        self.memories = [
            SeatMemory(max((bot.start.size for bot in self.bots if bot), default=0)) for _ in range(plan.seats)
        ]
        self.lineups = (Lineup * len(plan.tables))()
        rules = {(t.variant, len(t.entrants)) for t in plan.tables}
        compiled_rules = {key: house_rules(plan.variants[key[0]], key[1]) for key in rules}
        turn_counts = [self._histogram("hand_turns", variant) for variant in range(len(plan.variants))]
        self.by_python = by_python = {index for index, bot in enumerate(self.bots) if bot and not bot.compiled}
        for number, (lineup, table) in enumerate(zip(self.lineups, plan.tables, strict=True)):
            lineup.rules = compiled_rules[table.variant, len(table.entrants)]
            lineup.entrants[: len(table.entrants)] = table.entrants
            lineup.seatings = table.games
            lineup.first_board = table.first_board * plan.deals_a_board
            lineup.board_step = table.board_step * plan.deals_a_board
            lineup.deals[: table.games], lineup.deal_step = plan.deals_at(number), plan.deal_step
            lineup.watched = not by_python.isdisjoint(table.entrants)
            lineup.hand_turns = turn_counts[table.variant]

    def _histogram(self, name: str, index: int) -> object:
        kept = self.histograms[name]
        return (kept[index] if len(kept) else self._unread).ctypes.data_as(_COUNTS)

    def disqualify(self, job: Job, since: dict[str, int]) -> None:
        for entrant, strategy in zip(self.entrants, job.plan.strategies, strict=True):
            entrant.disqualified_from = since.get(strategy.label, _NEVER)

    def clear(self, job: Job, disqualified: dict[str, int]) -> None:
        """Resets the counts for a new batch."""
        self.disqualify(job, disqualified)
        for entrant in self.entrants:
            entrant.habits = Habits()
        for histogram in self.histograms.values():
            histogram.fill(0)

    def habits(self) -> NDArray[np.int64]:
        return np.array([np.frombuffer(bytes(entrant.habits), np.int64) for entrant in self.entrants])
