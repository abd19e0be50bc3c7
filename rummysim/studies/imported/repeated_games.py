"""This module finds records of the same game, so that each game is imported once."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rummysim.engine.masks import DECK
from rummysim.engine.moves import DRAW_STOCK, kind_of
from rummysim.studies.imported.stored_games import ImportedGame

_TELLING_MOVES = 10  # Fewer moves might match another deal's, so without an id the dealt cards must agree too.


def _checksum(game: ImportedGame, moves: int) -> int:
    """Returns a checksum of a game's first `moves` moves as all players saw them, so that their logs agree."""
    made = np.array(game.moves[:moves], np.int64)
    made[kind_of(made) == DRAW_STOCK] &= ~DECK  # type: ignore[arg-type]
    content = repr((game.id, game.names, game.dealer, game.variant)).encode() + made.tobytes()
    content += game.cards[: game.dealt][-1 if moves >= _TELLING_MOVES or game.id else 0 :]
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def _opening(game: ImportedGame, moves: int) -> int:
    return _checksum(game, _TELLING_MOVES if moves >= _TELLING_MOVES else 0)


class Repeats:
    """`Repeats` picks one record of each game: the longest, and of equally long records the first."""

    def __init__(self) -> None:
        self._checksums, self._finished = array("q"), bytearray()
        self._stops: defaultdict[int, set[int]] = defaultdict(set)  # By opening, where unfinished records stop.

    def add(self, game: ImportedGame) -> None:
        self._checksums.append(_checksum(game, len(game.moves)))
        self._finished.append(game.winners > 0)
        if not game.winners:
            self._stops[_opening(game, len(game.moves))].add(len(game.moves))

    def kept(self, games: Iterable[ImportedGame]) -> np.ndarray:
        """Returns a mask of the games to keep. `games` must be the games that were added, in the same order."""
        checksums, finished, continued = np.array(self._checksums), np.array(self._finished, bool), set()
        for game in games if self._stops else ():
            stops = self._stops.get(_opening(game, 0), set()) | self._stops.get(_opening(game, len(game.moves)), set())
            continued |= {_checksum(game, stop) for stop in stops if stop < len(game.moves)}
        order, kept = np.argsort(~finished, kind="stable"), np.zeros(len(checksums), bool)
        kept[order[np.unique(checksums[order], return_index=True)[1]]] = True
        return np.asarray(kept & (finished | ~np.isin(checksums, list(continued))))
