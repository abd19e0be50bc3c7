"""This module rebuilds a run's games from their stored moves or from the seed."""

import bisect
import dataclasses
import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.records.packed_moves import unpack_moves
from rummysim.records.referee import Referee
from rummysim.records.write import record_of
from rummysim.runs.plans.batch import Batch, Failure
from rummysim.runs.plans.plan import Job, Place
from rummysim.runs.results.run import Run
from rummysim.runs.store.batch_files import StoredBatch
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.audit_and_takeover import referee_for

OwnGame = tuple[int, Referee, int, list[int]]  # The game's number, a referee before the deal, the seat, the moves.


@dataclass(frozen=True)
class Replay:
    record: dict[str, Any]
    failures: list[Failure]
    differs: bool = False  # The replay differs from the stored result.
    stored: bool = True  # The run has a row to compare the replay with.
    stopped: bool = False  # The run ended at this game's failure, and so does the record.
    notes: tuple[str, ...] = ()
    sightings: bytes | None = None  # When an imported log showed each card, as in `hidden_cards.py`.

    def remarks(self) -> list[str]:
        return [*(failure.in_full() for failure in self.failures), *self._about_the_game()]

    def headlines(self) -> list[str]:
        """Returns one line for each remark that the record's forfeits do not already make."""
        return [f"{failure.headline()}." for failure in self.failures if self.stopped] + self._about_the_game()

    def _about_the_game(self) -> list[str]:
        lines = list(self.notes)
        if self.differs:
            lines.append(
                f"Warning: game {self.record['game']} differs from the stored result. Is a strategy not repeatable?"
            )
        elif not (self.stored or self.stopped):
            lines.append(
                f"Game {self.record['game']} was played again from its seed; the run has no row to check it against."
            )
        return lines


def shuffled(count: int) -> Iterator[int]:
    """Yields the numbers below `count` in a fixed random order, without listing them, as they may be too many."""
    moved, chance = dict[int, int](), random.Random(0)
    for left in range(count, 0, -1):
        place = chance.randrange(left)
        yield moved.get(place, place)
        moved[place] = moved.get(left - 1, left - 1)


class Replayer:
    def __init__(self, pool: WorkerPool, run: Run) -> None:
        self._pool, self._run, self._plan = pool, run, run.plan
        self._starts = [batch.start for batch in run.contents.batches]
        self._latest: tuple[int, Any] = (-1, None)
        self.kept: dict[int, list[int]] = {}  # By game, the moves that are stored outside the rows.

    def _batch(self, game: int) -> StoredBatch | None:
        index = bisect.bisect_right(self._starts, game) - 1
        batches = self._run.contents.batches
        return batches[index] if index >= 0 and game < batches[index].stop else None

    def _row(self, game: int) -> dict[str, Any] | None:
        batch = self._batch(game)
        if not batch or not batch.games_checksum:
            return None
        if self._latest[0] != batch.start:
            self._latest = batch.start, self._run.folder.games(batch)
        row: dict[str, Any] = self._latest[1].slice(game - batch.start, 1).to_pylist()[0]
        return row

    @functools.cached_property
    def _job(self) -> Job:
        """Loads the run's code and returns its job. This is lazy, since a game with stored moves needs no code."""
        self._pool.adopt(self._run.folder)
        return dataclasses.replace(self._pool.job(self._plan), on_error="forfeit")

    def play_again(self, game: int) -> tuple[list[int], int, list[Failure]]:
        batch, seated = self._batch(game), {s.label for s in self._plan.seated(self._plan.place(game))}
        absent = set(self._run.labels) - seated | set(self._run.manifest.excluded)
        disqualified = (batch.barred if batch else {}) | dict.fromkeys(absent, 0)
        alone = Batch(game, game + 1, disqualified=disqualified, replaying=True)
        try:
            outcome = self._pool.local.submit(self._job, alone).result()
        except MiscompiledError as error:
            self._pool.interpret_instead(error, self._plan)
            del self._job
            return self.play_again(game)
        return unpack_moves(outcome.moves[game]), int(outcome.rows["forfeits"][0]), outcome.failures

    def moves(self, game: int) -> tuple[list[int], int, list[Failure]]:
        """Returns the game's moves, a bit for each seat that forfeited, and the failures if it was played again."""
        row = self._row(game)
        if row and row["moves"] and not self._pool.options.interpret:
            return unpack_moves(row["moves"]), row["forfeited_seats"], []
        return (self.kept[game], 0, []) if game in self.kept else self.play_again(game)

    @functools.cached_property
    def _all_bundled(self) -> bool:
        programs = any(entrant.command for entrant in self._plan.strategies)
        return not programs and all(source.was_bundled for source in self._run.folder.sources().values())

    def needs_users_code(self, game: int) -> bool:
        """Returns whether `moves` might have to run a strategy that is not bundled to get this game."""
        return not (game in self.kept or ((row := self._row(game)) and row["moves"]) or self._all_bundled)

    def referee(self, game: int) -> Referee:
        return referee_for(self._plan, game)

    def _differs(self, row: dict[str, Any], record: dict[str, Any], forfeited: int) -> bool:
        scores = [row[f"score_{seat}"] for seat in range(len(record["players"]))]
        texts = (text for hand in record["hands"] for text in hand["moves"])
        draws = sum(text.startswith("draw") for text in texts)
        # A draw from an exhausted stock ends a hand, and is no turn.
        turns = draws - sum(hand["moves"][-1].startswith("draw") for hand in record["hands"])
        stored = scores, row["hands"], row["turns"], row["forfeited_seats"]
        return stored != (record["scores"], len(record["hands"]), turns, forfeited)

    def replay(self, game: int) -> Replay:
        plan, labels, row = self._plan, self.seated(game), self._row(game)
        moves, forfeited, failures = self.moves(game)

        def recorded(moves: list[int], forfeited: int) -> dict[str, Any]:
            return record_of(self.referee(game), labels, moves, forfeited) | {"seed": plan.seed, "game": game}

        record = recorded(moves, forfeited)
        if failures and not self._batch(game) and self._run.manifest.on_error == "stop":
            first = failures[0]
            count = sum(len(hand["moves"]) for hand in record["hands"][: max(first.hand, 0)]) + first.move
            return Replay(recorded(moves[:count], 0), [first], stored=False, stopped=True)
        reasons = {failure.strategy: f"{failure.strategy} {failure.reason}" for failure in failures}
        otherwise = (row and row["failure"]) or "it was disqualified"
        record["forfeits"] = [
            {"seat": seat, "reason": reasons.get(label, otherwise)}
            for seat, label in enumerate(labels)
            if forfeited >> seat & 1
        ]
        differs = bool(row and self._differs(row, record, forfeited))
        if differs:
            record["differs_from_run"] = True
        return Replay(record, failures, differs, row is not None)

    def drift(self, game: int) -> tuple[list[Failure], bool]:
        """Replays a game, and returns its new failures and whether it differs. A change must occur twice to count."""
        if not (row := self._row(game)) or row["forfeited_seats"]:
            return [], False
        moves, _, failures = self.play_again(game)
        record = record_of(self.referee(game), self.seated(game), moves, 0)
        differs = moves != unpack_moves(row["moves"]) if row["moves"] else self._differs(row, record, 0)
        if (failures or differs) and self.play_again(game)[0] == moves:
            return failures, differs and not failures
        return [], False

    def candidates(self, entrants: list[int]) -> Iterator[tuple[int, int]]:
        """Yields (game, seat) for the entrants' games in random order, but one of each board before any second."""
        plan, label = self._plan, self._run.labels[entrants[0]]
        tables = sorted({table for entrant in entrants for table in self._run.tables_of(entrant)})
        places = [(table, seating) for table in tables for seating in range(plan.tables[table].games)]
        last = self._run.contents.batches[-1].stop if self._run.contents.batches else 0
        rounds = plan.rounds if plan.additions else min(plan.rounds, -(-last // plan.round_games))
        seen, later = Counter[int](), []
        for number in shuffled(rounds * len(places)):
            place = Place(number // len(places), *places[number % len(places)])
            if self._batch(game := plan.game_at(place)):
                seen[board := plan.board(place)] += 1
                if seen[board] == 1:
                    yield game, self.seated(game).index(label)
                else:
                    later.append((seen[board], game))
        yield from ((game, self.seated(game).index(label)) for _, game in sorted(later, key=lambda one: one[0]))

    def own_games(self, name: str, count: int) -> list[OwnGame]:
        """Returns a repeatable sample of a strategy's games, without the games that it forfeited."""
        played = []
        for game, seat in itertools.islice(self.candidates(self._run.find_entrants(name)), count):
            moves, forfeited, _ = self.moves(game)
            if not forfeited >> seat & 1:
                played.append((game, self.referee(game), seat, moves))
        return sorted(played, key=lambda own: own[0])

    def seated(self, game: int) -> list[str]:
        return [strategy.label for strategy in self._plan.seated(self._plan.place(game))]
