"""Stores checked records in a run folder, a batch at a time."""

import dataclasses
import hashlib
import json
import logging
import time
import unicodedata
from array import array
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rummysim import limits
from rummysim.engine.game_type import game_type
from rummysim.engine.rules import Rules
from rummysim.engine.state import MOST_SEATS
from rummysim.engine.steps import leaders
from rummysim.errors import InputError, RecordError, quoted
from rummysim.records.scripts import SCRIPT, Scripts
from rummysim.records.verify import RecordChecker
from rummysim.results.kinds.imported import ImportSettings, Variant
from rummysim.store.batch_files import StoredBatch, encode_tables, write_batch
from rummysim.store.folder import RunFolder
from rummysim.store.imported_games import SKIPPED, ImportedGame, imported_table
from rummysim.store.manifest import RUN_FORMAT
from rummysim.studies.progress import showing_progress
from rummysim.studies.verify import Checked
from rummysim.tallies.imported import count_hands, tally_games

log = logging.getLogger("rummysim")
_BATCH_GAMES, _BATCH_MOVES = 1000, 2**20


def _text(value: object) -> str:
    return unicodedata.normalize("NFC", str(value).strip().encode(errors="replace").decode())


def _names(found: Checked, checker: RecordChecker, ids: dict[str, str]) -> list[str]:
    """A name that sits twice is numbered, as a strategy's label is. `ids` has the first id seen with each name."""
    names: list[str] = []
    for given in checker.labels:
        value = given.get("name", given.get("id")) if isinstance(given, Mapping) else given
        if type(value) not in (str, int) or not 0 < len(name := _text(value)) <= limits.LABEL_LENGTH:
            raise InputError(
                f"{found.place}: a player needs a name of 1 to {limits.LABEL_LENGTH} characters, not {quoted(given)}."
            )
        if isinstance(given, Mapping) and "id" in given and ids.setdefault(name, own := _text(given["id"])) != own:
            name = f"{name} ({own[: limits.LABEL_LENGTH]})"
        names.append(next(n for n in (name, *(f"{name}#{copy}" for copy in range(2, 6))) if n not in names))
    return names


class _Importer:
    """Holds one batch of games, and beyond that only the names, the rules and a checksum of each game."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._batch = folder, list[ImportedGame]()
        self._players: dict[str, int] = {}
        self._variants: dict[tuple[Rules, int], int] = {}
        self._checksums = array("q")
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

    def check_game(self, found: Checked) -> None:
        first = next((rules.game for rules, _ in self._variants), None)
        if found.checker and first and (game := found.checker.referee.game).name != first:
            raise InputError(
                f"{found.place}: this is {game.title}, and the records before it are {game_type(first).title}. "
                "Import each game into a run of its own."
            )

    def add(self, found: Checked, checker: RecordChecker, names: list[str]) -> None:
        referee, cards, own_id = checker.referee, bytes(checker.cards), found.record.get("id")
        for name in names:
            self._number(self._players, name, limits.IMPORTED_PLAYERS, "players")
        rules = dataclasses.replace(referee.rules, hand_size=None)
        rules = rules if rules.cards_dealt(len(names)) == referee.rules.hand_size else referee.rules
        variant = self._number(self._variants, (rules, len(names)), limits.IMPORTED_RULES, "sets of rules")
        winners = leaders(referee.hand, checker.forfeited) if referee.game_over else 0
        game = ImportedGame(
            names, variant, checker.first_dealer, referee.scores, checker.hands, checker.turns, winners,
            checker.forfeited, checker.guessed_seats, found.file and _text(found.file), found.line,
            None if own_id is None else _text(own_id), checker.moves, cards,
        )  # fmt: skip
        content = repr(names).encode() + cards + checker.moves.tobytes()
        self._checksums.frombytes(hashlib.blake2b(content, digest_size=8).digest())
        self._batch.append(game)
        self._moves += len(game.moves)
        if len(self._batch) == _BATCH_GAMES or self._moves > _BATCH_MOVES:
            self.store()

    def _scripts(self) -> Scripts:
        games, scripts = self._batch, np.zeros(len(self._batch), SCRIPT)
        for column, name in {"lineup": "variant", "dealer": "dealer", "hands": "hands", "forfeits": "forfeits"}.items():
            scripts[column] = [getattr(game, name) for game in games]
        scripts["scores"] = [(*game.scores, 0, 0)[:MOST_SEATS] for game in games]
        edges = np.cumsum([0, *(len(game.moves) for game in games)])
        scripts["first_move"], scripts["move_stop"] = edges[:-1], edges[1:]
        scripts["first_card"] = np.cumsum([0, *(len(game.cards) for game in games[:-1])])
        moves = np.concatenate([np.array(game.moves, np.int64) for game in games])
        lineups = list(self._variants)
        return Scripts(
            scripts,
            game_type(lineups[0][0].game),
            lineups,
            moves,
            np.frombuffer(b"".join(g.cards for g in games), np.uint8),
        )

    def store(self) -> None:
        if not (games := self._batch):
            return
        players = np.array([[*map(self._players.__getitem__, game.names), -1, -1][:MOST_SEATS] for game in games])
        counts, tallies = count_hands(scripts := self._scripts(), players)
        tallies += tally_games(self.stored, scripts, players, np.array([game.winners for game in games]), counts)
        span, table = (self.stored, self.stored + len(games)), imported_table(games, self.stored, counts["stalemates"])
        about = StoredBatch(RUN_FORMAT, self._folder.manifest.plan.fingerprint, *span, None, 0.0, {}, {}, [])
        with self._folder.writing():
            write_batch(self._folder.path, encode_tables(about, table, np.concatenate(tallies)))
        self.stored, self._batch, self._moves = span[1], [], 0

    def settings(self) -> dict[str, Any]:
        variants = [Variant(rules.unusual(), players) for rules, players in self._variants]
        repeats = len(self._checksums) - len(np.unique(np.array(self._checksums)))
        return dataclasses.asdict(ImportSettings(list(self._players), variants, self.skipped, repeats))


def store_records(folder: RunFolder, records: Iterator[Checked], keep_going: bool, progress: bool | None) -> None:
    importer, began, ids = _Importer(folder), time.perf_counter(), dict[str, str]()
    with showing_progress(progress, 0, None) as show_progress:
        for count, found in enumerate(records, 1):
            try:
                names = _names(found, found.checker, ids) if found.checker else []
                importer.check_game(found)
            except InputError as error:
                found = dataclasses.replace(found, checker=None, error=error)
            if found.checker:
                importer.add(found, found.checker, names)
            elif keep_going:
                importer.skip(found)
            else:
                found.raise_error("\nNothing was imported. --keep-going passes over bad records, and lists them.")
            show_progress(count, "")
    importer.store()
    if not importer.stored:
        raise RecordError("Nothing was imported, since no record was sound.")
    plan = dataclasses.replace(folder.manifest.plan, rounds=importer.stored)
    folder.update(plan=plan, settings=importer.settings(), seconds=time.perf_counter() - began)
