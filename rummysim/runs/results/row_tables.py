"""This module builds Arrow tables with a row for each hand or each move. docs/reports.md lists their columns."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rummysim.common.errors import RummysimError
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.game_type import GameType
from rummysim.engine.masks import ANY_CARD, JOKER, SUIT
from rummysim.engine.moves import DRAW_DISCARD, MELD, TEXTS, by_seat, kind_of, onto
from rummysim.engine.replay_loop import NO_CARD, write_names
from rummysim.records.scripts import DiffersError, Scripts, rows
from rummysim.runs.store.arrow_columns import bytes_array, column, number_array, validity, whole_numbers

_NAME_BYTES = np.frombuffer("".join(CARD_NAMES.get(1 << bit, "").ljust(4) for bit in range(64)).encode(), np.uint8)
_INDEX_AT = np.array([bit - 3 * (bit >> 4) if 1 << bit & ANY_CARD else 0 for bit in range(64)], np.int8)


def _array(values: NDArray[Any], kind: Any, missing: Any = None) -> Any:
    """Copies the values, since the engine writes the next rows over them."""
    return number_array(np.array(values, kind), missing)


def _strings(texts: Iterable[str]) -> Any:
    return bytes_array([text.encode() for text in texts], pa.string())


def _cards_text(game: GameType, masks: NDArray[Any], more: NDArray[Any], missing: Any = None) -> Any:
    more = np.ascontiguousarray(more, np.int64)
    masks, ends = np.ascontiguousarray(masks, np.int64), np.zeros(len(masks) + 1, np.int64)
    text = np.empty(3 * int(np.bitwise_count(masks).sum() + np.bitwise_count(more).sum()) + 4, np.uint8)
    write_names.of(game)(
        masks.ctypes.data, more.ctypes.data, len(masks), _NAME_BYTES.ctypes.data, text.ctypes.data, ends.ctypes.data + 8
    )
    buffers = [validity(missing), pa.py_buffer(ends.astype(np.int32)), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(masks), buffers)


def _cards_bits(masks: NDArray[Any], missing: Any = None) -> Any:
    """Returns the card masks as an Arrow array in which bit `card.index` stands for each card."""
    masks = np.ascontiguousarray(masks)
    return _array(
        sum((masks >> 3 * suit & SUIT << 13 * suit for suit in range(4)), (masks & JOKER) >> 9), np.int64, missing
    )


def _card(bits: NDArray[Any], missing: Any = False) -> Any:
    indices = _array(_INDEX_AT[bits], np.int8, (bits == NO_CARD) | missing)
    return pa.DictionaryArray.from_arrays(indices, _strings(CARD_NAMES.values()), safe=False)


def _move_text(moves: NDArray[Any]) -> Any:
    kinds: Any = kind_of(moves)  # type: ignore[arg-type]
    plain = moves & ~by_seat(7) & ~(ANY_CARD * (kinds <= DRAW_DISCARD)) & ~(onto(31) * (kinds == MELD))
    coded = _array(plain, np.int64).dictionary_encode()
    texts = _strings(map(TEXTS.__getitem__, coded.dictionary.to_pylist()))
    return pa.DictionaryArray.from_arrays(coded.indices, texts, safe=False)


class _Games:
    """`_Games` holds the columns of some games' rows that the rows of their hands and moves repeat."""

    def __init__(self, game: GameType, games: Any, varied: Any) -> None:
        self._game, self.cards_text = game, functools.partial(_cards_text, game)
        self.seats = range(sum(name.startswith("player_") for name in games.column_names))
        players = pa.chunked_array(
            [games[f"player_{seat}"].combine_chunks() for seat in self.seats]
        ).unify_dictionaries()
        self._labels = players.chunk(0).dictionary
        self.players = np.column_stack([whole_numbers(chunk.indices, -1) for chunk in players.chunks])
        self.number, self.winners = column(games, "game"), column(games, "winning_seats")
        self.winner, self.forfeits = column(games, "winner_seat", -1), column(games, "forfeited_seats")
        self.guessed, self._varied = column(games, "unseen_seats"), varied

    def player(self, script: Any, seat: Any) -> Any:
        indices = np.where(np.less(seat, 0), -1, self.players[script, seat])
        return pa.DictionaryArray.from_arrays(_array(indices, np.int32, indices < 0), self._labels, safe=False)

    def endings(self, hands: NDArray[Any], rows: Any = slice(None)) -> dict[str, Any]:
        """Returns the columns that say how the hands ended, in the terms of their game type."""
        columns = {}
        for place, (name, kind) in enumerate(self._game.ending.items()):
            facts, stored = hands["ending"][:, place], bool if kind is bool else np.int32
            columns[name] = _array(facts.astype(stored)[rows], stored, ((facts < 0) | (hands["over"] == 0))[rows])
        return columns

    def table(self, script: Any, columns: dict[str, Any]) -> Any:
        """Returns an Arrow table of the game's number, then `columns`, and last a sweep's varied settings."""
        taken = {name: self._varied[name].take(_array(script, np.int64)) for name in self._varied.column_names}
        columns |= {f"{name}_" if name in columns else name: values for name, values in taken.items()}
        return pa.Table.from_arrays([_array(self.number[script], np.int64), *columns.values()], ["game", *columns])


def _seat(seats: NDArray[Any]) -> Any:
    return _array(seats, np.int8, seats < 0)


def _hand_table(games: _Games, hands: NDArray[Any]) -> Any:
    script, going = hands["script"], hands["over"] == 0
    empty = [games.players[script, seat] < 0 for seat in games.seats]
    unseen = [empty[seat] | (games.guessed[script] >> seat & 1 == 1) for seat in games.seats]
    no_end = [
        empty[seat] | going | (unseen[seat] & (hands["stalemate"] | hands["unshown"] >> seat & 1 == 1))
        for seat in games.seats
    ]
    columns = {
        "hand": _array(hands["number"], np.int32),
        "dealer": _array(hands["dealer"], np.int8),
        **{f"player_{seat}": games.player(script, seat) for seat in games.seats},
        **{
            f"dealt_{seat}": games.cards_text(hands["dealt"][:, seat], hands["dealt_more"][:, seat], unseen[seat])
            for seat in games.seats
        },
        "upcard": _card(np.bitwise_count(hands["upcard"] - 1)),
        **{
            f"left_{seat}": games.cards_text(hands["left"][:, seat], hands["left_more"][:, seat], no_end[seat])
            for seat in games.seats
        },
        **{name: _array(hands[name], np.int32) for name in ("turns", "restocks")},
        "winner": games.player(script, hands["winner"]),
        "winner_seat": _seat(hands["winner"]),
        "points": _array(hands["points"], np.int32, going),
        **games.endings(hands),
        **{f"score_{seat}": _array(hands["scores"][:, seat], np.int32, empty[seat]) for seat in games.seats},
        "game_winner_seat": _seat(games.winner[script]),
        **{
            f"penalty_{seat}": _array(hands["penalties"][:, seat], np.int32, empty[seat] | going)
            for seat in games.seats
        },
    }
    return games.table(script, columns)


def _move_table(games: _Games, hands: NDArray[Any], moves: NDArray[Any]) -> Any:
    row, seat = moves["hand_row"].astype(np.intp), moves["seat"].astype(np.int8)

    def of_hand(name: str, kind: Any) -> Any:
        return hands[name].astype(kind)[row]

    script, going = of_hand("script", np.intp), ~of_hand("over", bool)
    unseen, winners = games.guessed.astype(np.int8)[script] >> seat & 1 == 1, games.winners.astype(np.int8)[script]
    columns = {
        "hand": _array(of_hand("number", np.int32), np.int32),
        "turn": _array(moves["turn"], np.int32),
        "seat": _array(seat, np.int8),
        "player": games.player(script, seat),
        "held": games.cards_text(moves["held"], moves["held_more"], unseen),
        "drawn": _card(moves["drawn"], unseen),
        "move": _move_text(np.ascontiguousarray(moves["move"])),
        "top": _card(moves["top"]),
        "stock": _array(moves["stock"], np.int8),
        "held_bits": _cards_bits(moves["held"], unseen),
        **{f"{name}_bits": _cards_bits(moves[name]) for name in ("pile", "on_table", "known")},
        "hand_winner_seat": _seat(of_hand("winner", np.int8)),
        "hand_points": _array(of_hand("points", np.int32), np.int32, going),
        **games.endings(hands, row),
        "game_winner_seat": _seat(games.winner.astype(np.int8)[script]),
        "won": _array(
            (winners >> seat & 1) / np.maximum(np.bitwise_count(winners), 1, dtype=np.float64), np.float64, winners == 0
        ),
        "forfeited": _array(games.forfeits.astype(np.int8)[script] >> seat & 1, bool),
    }
    return games.table(script, columns)


def row_tables(games: Any, varied: Any, scripts: Scripts, per: str) -> Iterator[Any]:
    """Yields Arrow tables with a row for each hand or move of the games. `varied` holds more columns by game."""
    shared = _Games(scripts.game, games, varied)
    try:
        for hands, moves in rows(scripts.game, scripts.replay(), moves=per == "move"):
            yield _move_table(shared, hands, moves) if per == "move" else _hand_table(shared, hands)
    except DiffersError as error:
        raise RummysimError(
            f"Game {shared.number[error.args[0]]} comes out otherwise than it is stored, so its rows would be wrong. "
            "Has a file changed that a strategy reads? Choose other games with --game, or play the run anew."
        ) from None
