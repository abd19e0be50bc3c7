"""This module yields a run's moves, a few thousand games at a time. Moves that are not stored come from the seed."""

import dataclasses
import itertools
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.common.errors import RummysimError, StrategyError
from rummysim.engine.replay_loop import SEEDED
from rummysim.engine.state import MOST_SEATS, history_length
from rummysim.records.packed_moves import unpack_array
from rummysim.records.scripts import SCRIPT, Scripts
from rummysim.runs.plans.batch import Batch
from rummysim.runs.plans.game_index import locate_games
from rummysim.runs.plans.plan import Job
from rummysim.runs.store.arrow_columns import column, present
from rummysim.runs.store.batch_files import StoredBatch
from rummysim.runs.store.folder import Contents, RunFolder
from rummysim.runs.workers.local_executor import LocalExecutor

_MOVES_AT_ONCE = 2**20


def _most_moves(games: Any) -> NDArray[np.int64]:
    return 2 * column(games, "turns") + (history_length(0) + 1) * column(games, "hands")


def stored_games(folder: RunFolder, contents: Contents, span: range) -> Iterator[tuple[StoredBatch, Any]]:
    """Yields the rows of the games in `span` with their batch, in parts whose moves fit in little memory."""
    for batch in contents.batches:
        first, stop = max(batch.start, span.start), min(batch.stop, span.stop)
        if first < stop:
            games = folder.games(batch).slice(first - batch.start, stop - first)
            cuts = np.flatnonzero(np.diff(np.cumsum(_most_moves(games)) // _MOVES_AT_ONCE)) + 1
            for start, end in itertools.pairwise([0, *cuts.tolist(), len(games)]):
                yield batch, games.slice(start, end - start)


def new_scripts(games: Any, parts: list[NDArray[np.int64]]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Returns scripts filled from the games' rows, and one array of the moves in `parts` and then the stored moves."""
    scripts, packed = np.zeros(len(games), SCRIPT), games["moves"].combine_chunks()
    for name, source in (("dealer", "dealer"), ("hands", "hands"), ("forfeits", "forfeited_seats")):
        scripts[name] = column(games, source)
    scripts["scores"] = np.column_stack([column(games, f"score_{seat}") for seat in range(MOST_SEATS)])
    stored, where = list(map(unpack_array, packed.drop_null().to_pylist())), present(packed)
    ends = np.cumsum([sum(map(len, parts)), *map(len, stored)])
    scripts["first_move"][where], scripts["move_stop"][where] = ends[:-1], ends[1:]
    return scripts, np.concatenate([np.zeros(0, np.int64), *parts, *stored])


class _Player:
    """A `_Player` plays a run's games again. It loads the run's code only once a game needs it."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._plan, self._executor = folder, folder.manifest.plan, LocalExecutor(1)
        self._job: Job | None = None

    def close(self) -> None:
        self._executor.close(gently=False)

    def _play(self, batch: Batch) -> tuple[NDArray[np.int64], ...]:
        manifest = self._folder.manifest
        if not self._job:
            sources, rights = self._folder.sources(), self._folder.rights
            for entrant in self._plan.strategies:
                if entrant.command or not sources[entrant.source].is_bundled:
                    rights = rights.on_this_system(entrant.label * sources[entrant.source].foreign)
            job = Job(self._plan, sources, "forfeit", manifest.move_timeout, rights=rights)
            self._job = dataclasses.replace(job, load_timeout=manifest.load_timeout or job.load_timeout)
        try:
            outcome = self._executor.submit(self._job, batch).result()
        except MiscompiledError as error:
            raise RummysimError(f"Game {batch.start} cannot be played again: {error.reason}") from None
        if failure := next((failure for failure in outcome.failures if failure.game is None), None):
            raise StrategyError(f"These games have to be played again from the seed, but {failure.in_full()}")
        return outcome.log

    def scripts(self, batch: StoredBatch, games: Any) -> Scripts:
        plan, first, room = self._plan, games["game"][0].as_py(), _most_moves(games)
        located, stored = locate_games(plan, first, len(games)), present(games["moves"].combine_chunks())
        # Greedy stands in for the entrants whose games are all stored, as they may be slow or missing.
        needed = np.isin(np.arange(len(plan.strategies) + 1), located.entrants[~stored])
        needed[-1] = True  # An empty seat.
        absent = {strategy.label for strategy in plan.strategies} - {
            plan.strategies[n].label for n in np.flatnonzero(needed[:-1])
        }
        disqualified = batch.barred | dict.fromkeys([*absent, *self._folder.manifest.excluded], 0)
        # A bot may have hung in a stored game between needed entrants, so no batch includes such a game.
        stops = [*np.flatnonzero(stored & needed[located.entrants].all(axis=1)).tolist(), len(games)]
        parts: list[NDArray[np.int64]] = []
        starts, ends, start = np.zeros(len(games), np.int64), np.zeros(len(games), np.int64), 0
        for stop in stops:
            while not stored[start:stop].all():
                start += int(stored[start:stop].argmin())
                rooms = room[start:stop] * ~stored[start:stop]
                log, log_ends = self._play(
                    Batch(first + start, first + stop, disqualified=disqualified, replaying=True, log_rooms=rooms)
                )
                edges, end = sum(map(len, parts)) + np.append(0, log_ends), start + len(log_ends)
                starts[start:end], ends[start:end], start = edges[:-1], edges[1:], end
                parts.append(log)
            start = stop + 1
        scripts, moves = new_scripts(games, parts)
        scripts["first_move"][~stored], scripts["move_stop"][~stored] = starts[~stored], ends[~stored]
        kinds, scripts["lineup"] = np.unique(
            located.variant.astype(np.int64) * 8 + located.players, return_inverse=True
        )
        scripts["board"], scripts["first_card"] = located.board, SEEDED
        return Scripts(
            scripts, plan.game, [(plan.variants[kind // 8], kind % 8) for kind in kinds.tolist()], moves, seed=plan.seed
        )


def played_scripts(folder: RunFolder, contents: Contents, span: range) -> Iterator[tuple[Any, Scripts]]:
    """Yields the rows of the games in `span` in parts, each part with its scripts."""
    with closing(_Player(folder)) as player:
        for batch, games in stored_games(folder, contents, span):
            yield games, player.scripts(batch, games)
