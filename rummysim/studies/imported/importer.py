"""The importer stores checked records in a run folder, a batch at a time."""

import dataclasses
import itertools
import json
import logging
import pickle
import time
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from rummysim.common import limits
from rummysim.common.errors import InputError, RecordError
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules
from rummysim.engine.state import MOST_SEATS
from rummysim.games import game_type
from rummysim.records.scripts import SCRIPT, Scripts
from rummysim.records.verify import RecordChecker
from rummysim.runs.progress import showing_progress
from rummysim.runs.store.batch_files import StoredBatch, encode_tables, write_batch
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import RUN_FORMAT
from rummysim.studies.imported.luck_tallies import LuckCounter
from rummysim.studies.imported.player_names import Player, Roster, as_text, player_in
from rummysim.studies.imported.repeated_games import Repeats
from rummysim.studies.imported.results import ImportSettings, Variant
from rummysim.studies.imported.stored_games import SKIPPED, ImportedGame, imported_table
from rummysim.studies.imported.tallies import count_hands, tally_games
from rummysim.tools.verify import Checked

log = logging.getLogger("rummysim")
_BATCH_GAMES, _BATCH_MOVES = 1000, 2**20


class _Importer:
    """An `_Importer` stores games in batches. It holds only the current batch, the players' names and the rules."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._batch, self._roster = folder, list[ImportedGame](), Roster()
        self._players: dict[str, int] = {}
        self._luck = LuckCounter()
        self._variants: dict[tuple[Rules, int], int] = {}
        self.stored = self.skipped = self._moves = 0

    def skip(self, found: Checked) -> None:
        log.warning("Skipped: %s", found.in_full())
        self.skipped += 1
        entry = {"file": found.file, "line": found.line, "error": str(found.error)}
        self._folder.append(SKIPPED, json.dumps(entry).encode() + b"\n", capped=False)

    def _number(self, known: dict[Any, int], key: Any, limit: int, what: str) -> int:
        if known.setdefault(key, len(known)) >= limit:
            raise InputError(f"The records have more {what} than the limit of {limit:,}. Import them in parts.")
        return known[key]

    def with_players(self, found: Checked) -> tuple[Checked, list[Player]]:
        """Returns a checked record and its players, or an error if it lacks names or is of another game type."""
        first = next((rules.game for rules, _ in self._variants), None)
        try:
            if found.checker and first and (game := found.checker.referee.game).name != first:
                raise InputError(
                    f"this is {game.title}, and the records before it are {game_type(first).title}. "
                    "Import each game into a run of its own."
                )
            return found, list(map(player_in, found.checker.labels if found.checker else ()))
        except InputError as error:
            return dataclasses.replace(found, checker=None, error=InputError(f"{found.place}: {error}")), []

    def game_of(self, found: Checked, checker: RecordChecker, players: list[Player]) -> ImportedGame:
        referee, names, own_id = checker.referee, self._roster.labels_of(players), checker.record.get("id")
        for name in names:
            self._number(self._players, name, limits.IMPORTED_PLAYERS, "players")
        rules = referee.rules.with_defaults(len(names))
        variant = self._number(self._variants, (rules, len(names)), limits.IMPORTED_RULES, "sets of rules")
        return ImportedGame(
            names, variant, checker.first_dealer, referee.scores, checker.hands, checker.turns, checker.winners,
            checker.forfeited, checker.guessed_seats, checker.resigned, found.file and as_text(found.file), found.line,
            None if own_id is None else as_text(own_id), checker.moves, bytes(checker.cards), bytes(checker.sureness),
            checker.sightings, len(names) * referee.hand.rules.hand_size + 1 + referee.game.cards_cut,
        )  # fmt: skip

    def add(self, game: ImportedGame) -> None:
        self._batch.append(game)
        self._moves += len(game.moves)
        if len(self._batch) == _BATCH_GAMES or self._moves > _BATCH_MOVES:
            self.store()

    def _scripts(self) -> Scripts:
        games, scripts = self._batch, np.zeros(len(self._batch), SCRIPT)
        for column, name in {"lineup": "variant", "dealer": "dealer", "hands": "hands", "forfeits": "forfeits"}.items():
            scripts[column] = [getattr(game, name) for game in games]
        scripts["scores"] = [(*game.scores, *[0] * MOST_SEATS)[:MOST_SEATS] for game in games]
        edges = np.cumsum([0, *(len(game.moves) for game in games)])
        scripts["first_move"], scripts["move_stop"] = edges[:-1], edges[1:]
        scripts["first_card"] = np.cumsum([0, *(len(game.cards) for game in games[:-1])])
        moves = np.concatenate([np.array(game.moves, np.int64) for game in games])
        lineups = list(self._variants)
        return Scripts(
            scripts,
            game_for(*(rules for rules, _ in lineups)),
            lineups,
            moves,
            np.frombuffer(b"".join(g.cards for g in games), np.uint8),
        )

    def store(self) -> None:
        if not (games := self._batch):
            return
        players = np.array(
            [[*map(self._players.__getitem__, game.names), *[-1] * MOST_SEATS][:MOST_SEATS] for game in games]
        )
        counts, tallies = count_hands(scripts := self._scripts(), players)
        winners = np.array([game.winners for game in games])
        tallies += tally_games(self._folder.manifest.plan.whole_win, self.stored, scripts, players, winners, counts)
        tallies += self._luck.tallies(
            scripts, np.frombuffer(b"".join(game.sureness for game in games), np.uint8), players
        )
        span, table = (self.stored, self.stored + len(games)), imported_table(games, self.stored, counts["stalemates"])
        about = StoredBatch(RUN_FORMAT, self._folder.manifest.plan.fingerprint, *span, None, 0.0, {}, {}, [])
        with self._folder.writing():
            write_batch(self._folder.path, encode_tables(about, table, np.concatenate(tallies)))
        self.stored, self._batch, self._moves = span[1], [], 0

    @property
    def usual_objective(self) -> str:
        return "points" if all(rules.objective == "points" for rules, _ in self._variants) else "wins"

    def settings(self, repeats: int) -> dict[str, Any]:
        variants, names = [Variant(rules.unusual(), players) for rules, players in self._variants], list(self._players)
        return dataclasses.asdict(ImportSettings(names, variants, self.skipped, 0, repeats, self._roster.other_names))


def _set_aside(file: IO[bytes], count: int) -> Iterator[ImportedGame]:
    file.seek(0)
    for _ in range(count):
        yield pickle.load(file)


def store_records(
    folder: RunFolder, records: Iterator[Checked], objective: str | None, keep_going: bool, progress: bool | None
) -> None:
    """Stores the records' games in `folder`. All are read first, since a later record may continue an earlier one."""
    importer, began, repeats, sound = _Importer(folder), time.perf_counter(), Repeats(), 0
    with (
        showing_progress(progress, 0, None) as show_progress,
        folder.writing(),
        TemporaryFile(dir=folder.path) as aside,
    ):
        for count, (found, players) in enumerate(map(importer.with_players, records), 1):
            if found.checker:
                repeats.add(game := importer.game_of(found, found.checker, players))
                pickle.dump(game, aside)
                sound += 1
            elif keep_going:
                importer.skip(found)
            else:
                found.raise_error("\nNothing was imported. --keep-going passes over bad records, and lists them.")
            show_progress(count, "")
        kept = repeats.kept(_set_aside(aside, sound))
        for game in itertools.compress(_set_aside(aside, sound), kept):
            importer.add(game)
    importer.store()
    if not importer.stored:
        raise RecordError("Nothing was imported, since no record was sound.")
    plan = dataclasses.replace(folder.manifest.plan, rounds=importer.stored)
    settings, seconds = importer.settings(sound - importer.stored), time.perf_counter() - began
    folder.update(plan=plan, settings=settings, objective=objective or importer.usual_objective, seconds=seconds)
