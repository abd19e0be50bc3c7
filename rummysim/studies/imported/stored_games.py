"""An imported game is stored as one row. No seed deals the game, so the row keeps its cards as well as its moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from rummysim.engine.scoring import sole_seat
from rummysim.engine.state import MOST_SEATS
from rummysim.records.packed_moves import pack_moves

SKIPPED = "skipped.jsonl"
_NAME = pa.dictionary(pa.int32(), pa.string())
_SCHEMA = pa.schema(
    {"game": pa.int64(), "dealer": pa.int8()}
    | {f"player_{seat}": _NAME for seat in range(MOST_SEATS)}
    | {f"score_{seat}": pa.int32() for seat in range(MOST_SEATS)}
    | {"winner": _NAME, "winner_seat": pa.int8(), "hands": pa.int32(), "turns": pa.int32(), "stalemates": pa.int32()}
    | {"winning_seats": pa.int8(), "forfeited_seats": pa.int8(), "unseen_seats": pa.int8(), "finished": pa.bool_()}
    | {"resigned_seat": pa.int8()}
    | {"rules": pa.int16(), "file": _NAME, "line": pa.int64(), "failure": pa.string(), "id": pa.string()}
    | {"moves": pa.binary(), "cards": pa.binary(), "sightings": pa.binary()}
)


@dataclass(frozen=True)
class ImportedGame:
    names: list[str]
    variant: int
    dealer: int
    scores: list[int]
    hands: int
    turns: int
    winners: int  # A bit for each seat, as are the next two. 0 if the game was not finished.
    forfeits: int
    unseen: int
    resigned: int | None  # The seat.
    file: str | None
    line: int
    id: str | None
    moves: Sequence[int]
    cards: bytes
    sureness: bytes  # For each of `cards`. It is tallied, and not stored.
    sightings: bytes | None  # For each of `cards`, if a seat's were not all seen.
    dealt: int  # How many of `cards` make the first deal, with its upcard.


def _row(game: ImportedGame, number: int, stalemates: int) -> list[Any]:
    empty, winner = [None] * (MOST_SEATS - len(game.names)), sole_seat(game.winners)
    return [
        *(number, game.dealer, *game.names, *empty, *game.scores, *empty),
        *(None if winner is None else game.names[winner], winner, game.hands, game.turns, stalemates),
        *(game.winners, game.forfeits, game.unseen, game.winners > 0, game.resigned),
        *(game.variant, game.file, game.line, None, game.id),
        *(pack_moves(game.moves), game.cards, game.sightings),
    ]


def imported_table(games: Sequence[ImportedGame] = (), start: int = 0, stalemates: Any = ()) -> Any:
    rows = [_row(game, start + place, int(stalemates[place])) for place, game in enumerate(games)]
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=_SCHEMA) if rows else _SCHEMA.empty_table()
