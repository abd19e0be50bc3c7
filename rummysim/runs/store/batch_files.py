"""A batch is stored as one Parquet file of its games and another of its tallies, with the checksums of both."""

import dataclasses
import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rummysim.common.files import write_atomically
from rummysim.engine.state import MOST_SEATS
from rummysim.runs.plans.batch import Failure, Outcome
from rummysim.runs.plans.game_index import locate_games
from rummysim.runs.plans.plan import Plan
from rummysim.runs.store.arrow_columns import bytes_array, number_array, word_array
from rummysim.runs.store.manifest import RUN_FORMAT
from rummysim.runs.tallies.count import METRICS

GAMES, TALLIES = "games", "tallies"
TALLY_COLUMNS = ["metric", "scope", "who", "key", "value"]
_NAME = re.compile(r"\d+-\d+-([0-9a-f]{16})\.parquet")
_SOLE_SEAT = np.array(
    [seats.bit_length() - 1 if seats.bit_count() == 1 else -1 for seats in range(1 << MOST_SEATS)], np.int8
)


class DamagedError(Exception):
    """This error means that a batch's files are missing or are not as they were written."""


@dataclass(frozen=True)
class StoredBatch:
    """A `StoredBatch` is the metadata of a tallies file. Its field names are part of the format."""

    format: int
    plan: str
    start: int
    stop: int
    games_checksum: str | None
    seconds: float
    barred: dict[str, int]  # From which game on each label was disqualified.
    strikes: dict[str, int]  # The hangs and crashes in this batch.
    failures: list[dict[str, Any]]
    move_times: dict[str, list[float]] | None = None  # By the number of each entrant that was not compiled.
    unrepeatable: dict[str, str] = field(default_factory=dict)  # Warnings that version 1.1.0 stored, by label.

    @property
    def name(self) -> str:
        return f"{self.start:011d}-{self.stop:011d}"

    def games_path(self, folder: Path) -> Path:
        return folder / GAMES / f"{self.name}.parquet"

    def all_failures(self) -> list[Failure]:
        return [Failure(**failure) for failure in self.failures]


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _sparse(values: dict[int, bytes], outcome: Outcome, kind: Any) -> Any:
    if not values:
        return pa.nulls(len(outcome.rows), kind)
    return bytes_array([values.get(game) for game in range(outcome.start, outcome.stop)], kind)


def games_table(plan: Plan, outcome: Outcome) -> Any:
    rows, games = outcome.rows, locate_games(plan, outcome.start, len(outcome.rows))
    labels, label_of = np.unique([strategy.label for strategy in plan.strategies], return_inverse=True)

    def named(entrants: Any, absent: Any) -> Any:
        return word_array(label_of.astype(np.int16)[entrants], labels.tolist(), absent)

    seat = _SOLE_SEAT[rows["winners"]]
    columns = {"game": games.number, "table": games.table, "board": games.board}
    columns |= {"seating": games.seating, "dealer": rows["dealer"].astype(np.int8)}
    for s in range(plan.seats):
        columns[f"player_{s}"] = named(games.entrants[:, s], games.players <= s)
    for s in range(plan.seats):
        columns[f"score_{s}"] = number_array(rows["scores"][:, s].astype(np.int32), games.players <= s)
    columns["winner"] = named(games.entrants[np.arange(len(rows)), seat], seat < 0)
    columns["winner_seat"] = number_array(seat, seat < 0)
    columns |= {name: rows[name].astype(np.int32) for name in ("hands", "turns", "stalemates")}
    columns |= {"winning_seats": rows["winners"].astype(np.int8), "forfeited_seats": rows["forfeits"].astype(np.int8)}
    columns["failure"] = _sparse({game: why.encode() for game, why in outcome.reasons.items()}, outcome, pa.string())
    columns["moves"] = _sparse(outcome.moves, outcome, pa.binary())
    return pa.Table.from_pydict(
        {name: number_array(c) if isinstance(c, np.ndarray) else c for name, c in columns.items()}
    )


def _tallies_table(tallies: Any) -> Any:
    metric = word_array(tallies[:, 0].astype(np.int8), METRICS)
    return pa.Table.from_arrays([metric, *map(number_array, tallies[:, 1:].T)], TALLY_COLUMNS)


def _parquet(table: Any, rising: tuple[str, ...] = ()) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        compression="zstd",
        use_dictionary=[name for name in table.column_names if name not in (*rising, "moves", "cards", "sightings")],
        column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED") or None,
        write_statistics=list(rising),
    )
    return bytes(sink.getvalue())


Encoded = tuple[StoredBatch, bytes, bytes]


def encode_tables(about: StoredBatch, games: Any, tallies: Any) -> Encoded:
    """Returns `about` with the games' checksum, and the bytes of both Parquet files. `games` may be None."""
    content = b"" if games is None else _parquet(games, tuple(n for n in ("game", "board") if n in games.column_names))
    stored = dataclasses.replace(about, games_checksum=_checksum(content) if content else None)
    metadata = {"rummysim": json.dumps(dataclasses.asdict(stored))}
    return stored, content, _parquet(_tallies_table(tallies).replace_schema_metadata(metadata))


def encode_batch(plan: Plan, outcome: Outcome, seconds: float, keep_games: bool) -> Encoded:
    about = StoredBatch(
        RUN_FORMAT,
        plan.fingerprint,
        outcome.start,
        outcome.stop,
        None,
        seconds,
        outcome.batch.disqualified,
        dict(Counter(failure.strategy for failure in outcome.batch.known_failures)),
        [dataclasses.asdict(failure) for failure in outcome.failures],
        {str(entrant): list(times) for entrant, times in outcome.move_times.items()},
    )
    return encode_tables(about, games_table(plan, outcome) if keep_games else None, outcome.tallies)


def write_batch(folder: Path, encoded: Encoded) -> StoredBatch:
    """Writes a batch's files. The tallies go last, since a batch counts only once they are there."""
    stored, games, tallies = encoded
    for part in (GAMES, TALLIES) if games else (TALLIES,):
        (folder / part).mkdir(exist_ok=True)
    if games:
        write_atomically(stored.games_path(folder), games)
    write_atomically(folder / TALLIES / f"{stored.name}-{_checksum(tallies)}.parquet", tallies)
    return stored


def _table(content: bytes, columns: list[str] | None = None) -> Any:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)


def read_tallies(path: Path) -> tuple[dict[str, Any], Any]:
    """Returns a tallies file's metadata and its table. Raises DamagedError if the checksum does not match."""
    named = _NAME.fullmatch(path.name)
    try:
        content = path.read_bytes()
        if not named or named[1] != _checksum(content):
            raise DamagedError(f"{TALLIES}/{path.name} is truncated or altered")
        table = _table(content)
        return json.loads(table.schema.metadata[b"rummysim"]), table
    except FileNotFoundError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{TALLIES}/{path.name} cannot be read ({error})") from None


def games_content(folder: Path, stored: StoredBatch) -> bytes:
    path = stored.games_path(folder)
    try:
        content = path.read_bytes()
    except OSError:
        raise DamagedError(f"{GAMES}/{path.name} is missing") from None
    if _checksum(content) != stored.games_checksum:
        raise DamagedError(f"{GAMES}/{path.name} is truncated or altered")
    return content


def read_games(folder: Path, stored: StoredBatch) -> Any:
    return _table(games_content(folder, stored))
