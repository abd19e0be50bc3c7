"""This module packs a game's moves into bytes, for games that their seed cannot reproduce."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DRAW_STOCK, kind_of


def as_stored(move: int) -> int:
    return move & ~ANY_CARD if kind_of(move) == DRAW_STOCK else move


def pack_moves(moves: Sequence[int]) -> bytes:
    """Returns the moves as compressed little-endian words, without the cards of stock draws, which the seed gives."""
    words = np.array(moves, "<i8")
    words[kind_of(words) == DRAW_STOCK] &= ~ANY_CARD  # type: ignore[arg-type]
    return zlib.compress(words.tobytes(), 1)


def unpack_array(packed: bytes) -> NDArray[np.int64]:
    return np.frombuffer(zlib.decompress(packed), "<i8")


def unpack_moves(packed: bytes) -> list[int]:
    return list(map(int, unpack_array(packed)))
