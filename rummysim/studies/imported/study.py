"""This module makes a run from game records for `import`, and replays that run's games."""

import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rummysim.common.errors import InputError
from rummysim.common.shell import command_line
from rummysim.common.text import listed
from rummysim.engine.state import MOST_SEATS
from rummysim.games.presets import rules_for
from rummysim.records.packed_moves import unpack_moves
from rummysim.records.referee import Referee
from rummysim.records.sources import RecordsGiven
from rummysim.records.write import add_resignation, record_of
from rummysim.runs.options import OBJECTIVES, PathName, RulesGiven, read_rules, rule_flags
from rummysim.runs.plans.batch import Failure
from rummysim.runs.plans.plan import Plan, Table
from rummysim.runs.replay import Replay, Replayer, shuffled
from rummysim.runs.store.batch_files import GAMES, TALLIES
from rummysim.runs.store.folder import RunFolder, check_vacant, locked, temporary_path
from rummysim.runs.store.manifest import Manifest
from rummysim.studies.imported.importer import store_records
from rummysim.studies.imported.report import ImportedReport
from rummysim.studies.imported.results import ImportedRun, ImportSettings
from rummysim.studies.imported.stored_games import SKIPPED
from rummysim.studies.imported.tallies import GROUPS
from rummysim.studies.study import Study, folder_for
from rummysim.tools.verify import check_records


def import_records(
    records: RecordsGiven,
    out: PathName | None = None,
    *,
    rules: RulesGiven = None,
    objective: str | None = None,
    keep_going: bool = False,
    progress: bool | None = None,
) -> ImportedRun:
    """Makes a run from game records: files, folders or dictionaries. `rules` apply to records that name no rules.

    >>> game = rummysim.Game(["Ann", "Bo"], rules={"target": 1}, seed=1)
    >>> while not game.over:
    ...     game.play(game.legal_moves[0])
    >>> rummysim.import_records([game.record()]).summary["games"].to_dict()
    {'Ann': 1, 'Bo': 1}
    """
    usual, path = read_rules(rules), None if out is None else Path(out).expanduser()
    given = records if isinstance(records, list | tuple) else [records]
    words: list[object] = [item for item in given[:20] if isinstance(item, str | os.PathLike)] or ["RECORDS"]
    words += ["..."] * (len(given) > 20 and words != ["RECORDS"]) + ["--keep-going"] * keep_going
    chosen = None if objective is None else OBJECTIVES.read("objective", objective)
    words += [*rule_flags(usual), *(["--objective", chosen] if chosen else [])]
    # A table without seats has one game a round. The seed only keeps the batches of two imports apart.
    plan = Plan(secrets.randbelow(2**62), 0, (), (rules_for(),), (Table(()),), GROUPS, independent=True, sixtieths=True)
    if path:
        check_vacant(path)
    was_there, folder = (
        path and path.exists(),
        folder_for(path, Manifest("imported", plan, {}, command_line("import", *words)), temporary_path()),
    )
    with locked(folder.path):
        check_vacant(folder.path)
        try:
            store_records(folder, check_records(records, partial=True, usual=usual), chosen, keep_going, progress)
        except BaseException:
            (folder.path / SKIPPED).unlink(missing_ok=True)
            for part in (GAMES, TALLIES) if was_there else ("",):
                shutil.rmtree(folder.path / part, ignore_errors=True)
            raise
    return STUDY.results_of(folder, temporary=path is None)


class _ImportedReplayer(Replayer):
    def _stored(self, game: int) -> dict[str, Any]:
        if not (row := self._row(game)):
            raise InputError(f"Game {game} is missing from this run. Import the records again.")
        return row

    def _seated(self, row: dict[str, Any]) -> list[str]:
        return [name for seat in range(MOST_SEATS) if (name := row.get(f"player_{seat}")) is not None]

    def seated(self, game: int) -> list[str]:
        return self._seated(self._stored(game))

    def referee(self, game: int) -> Referee:
        row = self._stored(game)
        rules = self._plan.variants[row["rules"]]
        return Referee(rules, len(self._seated(row)), 0, game, row["dealer"], row["cards"])

    def moves(self, game: int) -> tuple[list[int], int, list[Failure]]:
        row = self._stored(game)
        return unpack_moves(row["moves"]), row["forfeited_seats"], []

    def replay(self, game: int) -> Replay:
        row, (moves, forfeited, _) = self._stored(game), self.moves(game)
        names, source = self._seated(row), f"{row['file']}, line" if row["file"] else "record"
        record = record_of(referee := self.referee(game), names, moves, forfeited)
        record |= {"game": game, "source": f"{source} {row['line']}"}
        if row.get("resigned_seat") is not None:
            add_resignation(record, referee, row["resigned_seat"], row["winner_seat"])
        record["forfeits"] = [{"seat": seat} for seat in range(len(names)) if forfeited >> seat & 1]
        record |= {"id": row["id"]} if row["id"] is not None else {}
        notes = []
        if unseen := [seat for seat in range(len(names)) if row["unseen_seats"] >> seat & 1]:
            record["unseen_seats"] = unseen
            who = listed([names[seat] for seat in unseen])
            notes.append(
                f"The log of game {game} did not show all cards of {who}. They are filled in to fit the moves."
            )
        return Replay(record, [], notes=tuple(notes), sightings=row.get("sightings"))

    def candidates(self, entrants: list[int]) -> Iterator[tuple[int, int]]:
        """Yields shuffled (game, seat) pairs in which the player's cards were all seen: finished games, if any."""
        name, found = self._run.labels[entrants[0]], list[tuple[bool, int, int]]()
        for table in self._run.tables("game", self._run.span()):
            for row in table.to_pylist():
                if name in (names := self._seated(row)) and not row["unseen_seats"] >> names.index(name) & 1:
                    found.append((row["finished"], row["game"], names.index(name)))
        if not found:
            raise InputError(f"The logs never show all of {name}'s cards, so there is no decision to review.")
        best = max(found)[0]
        games = [(game, seat) for finished, game, seat in found if finished == best]
        return (games[place] for place in shuffled(len(games)))


class _Imported(Study[ImportedRun]):
    replayer = _ImportedReplayer

    def check_resumable(self, folder: RunFolder) -> None:
        raise InputError(
            f"{folder.path} holds imported games, so there is nothing to play. Import all the records anew."
        )


STUDY = _Imported(ImportedRun, ImportedReport, ImportSettings)
