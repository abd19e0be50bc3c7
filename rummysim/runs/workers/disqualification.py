"""This module decides who is disqualified, and from which game. Games count by number, not by when they were played."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterable, Mapping

from rummysim.runs.plans.batch import Batch, Outcome
from rummysim.runs.plans.plan import Plan

log = logging.getLogger("rummysim")
FAILURES_TO_DISQUALIFY = 3


def with_disqualifications(batch: Batch) -> Batch:
    """Returns the batch with the disqualifications that its own hangs and crashes bring about."""
    counts, since = Counter(batch.failure_counts), dict(batch.disqualified)
    for game, label in sorted((failure.game or 0, failure.strategy) for failure in batch.known_failures):
        counts[label] += 1
        if counts[label] >= FAILURES_TO_DISQUALIFY:
            since[label] = min(since.get(label, game + 1), game + 1)
    return dataclasses.replace(batch, disqualified=since)


class Disqualifications:
    def __init__(self, excluded: Iterable[str] = ()) -> None:
        self.since = dict.fromkeys(excluded, 0)
        self._strikes: list[tuple[int, Mapping[str, int]]] = []  # Each batch's first game, and its hangs and crashes.

    def record(self, start: int, strikes: Mapping[str, int], since: Mapping[str, int]) -> None:
        self._strikes += [(start, strikes)] if strikes else []
        for label, game in since.items():
            self.since[label] = min(self.since.get(label, max(game, start)), max(game, start))

    def informed(self, batch: Batch) -> Batch:
        """Returns the batch with the failure counts and disqualifications that are known from earlier games."""
        counts: Counter[str] = sum((Counter(found) for start, found in self._strikes if start < batch.start), Counter())
        since = {label: batch.start for label, count in counts.items() if count >= FAILURES_TO_DISQUALIFY}
        since |= {label: game for label, game in self.since.items() if game <= batch.stop}
        return dataclasses.replace(batch, disqualified=since, failure_counts=dict(counts))

    def accept(self, outcome: Outcome, plan: Plan) -> bool:
        """Records the next outcome in order. Returns False if one of its players turns out to be disqualified."""
        played, stop = outcome.batch, outcome.stop
        due = with_disqualifications(self.informed(played)).disqualified
        late = {
            label
            for label, game in due.items()
            if max(game, played.start) < min(played.disqualified.get(label, stop), stop)
        }
        if late and any(plan.strategies[entrant].label in late for entrant in plan.entrants_in(played.start, stop)):
            return False
        for label, game in played.disqualified.items():
            due[label] = min(due.get(label, game), game)
        outcome.batch = dataclasses.replace(
            played, disqualified={who: game for who, game in due.items() if game <= stop}
        )
        for label in sorted(outcome.batch.disqualified.keys() - self.since.keys()):
            log.warning("%s is disqualified: it cannot load, or it keeps hanging or crashing.", label)
        self.record(played.start, Counter(f.strategy for f in played.known_failures), outcome.batch.disqualified)
        return True
