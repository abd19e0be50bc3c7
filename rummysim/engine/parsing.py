"""This module parses the text of a move."""

import functools
from collections.abc import Sequence

from rummysim.common.errors import InputError, quoted
from rummysim.engine.cards import parse_card, parse_card_or_none, parse_cards, words_of
from rummysim.engine.game_type import GAME_TYPES, GameType
from rummysim.engine.masks import JOKER
from rummysim.engine.memo import MOST_ENTRIES
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, LAYOFF, MELD, PILE, STOCK, encode, onto_any
from rummysim.engine.multisets import multiset_of
from rummysim.engine.packed_lays import packed, packed_swap


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 9


def _with_declared(words: Sequence[object]) -> tuple[list[int], int]:
    """Returns the cards of words such as `5h` and `Jk=6h`, and the mask of the cards that their jokers stand for."""
    parts = [word.partition("=") if isinstance(word, str) else (word, "", "") for word in words]
    cards, declared = parse_cards([card for card, _, _ in parts]), 0
    for card, (_, equals, name) in zip(cards, parts, strict=True):
        if equals and (card != JOKER or parse_card(name) & (declared | JOKER)):
            raise InputError("Only a joker stands for a card, and each for another one, as in meld 5h Jk=6h 7h.")
        declared |= parse_card(name) if equals else 0
    return cards, declared


def _by_order(cards: list[int]) -> int:
    """Returns the cards that the jokers stand for if the cards are a run as written, from low to high, or else 0."""
    starts = {card.bit_length() - 1 - place for place, card in enumerate(cards) if card != JOKER}
    if (
        len(starts) != 1
        or len(cards) - cards.count(JOKER) < 2
        or not 0 <= (start := starts.pop()) % 16 <= 13 - len(cards)
    ):
        return 0
    return sum(1 << start + place for place, card in enumerate(cards) if card == JOKER)


def parse_meld(words: Sequence[object]) -> int:
    """Returns the move that lays the named cards as a meld."""
    cards, declared = _with_declared(words)
    return encode(MELD, packed(*multiset_of(cards), declared or _by_order(cards)))


def parse_move(game: GameType, text: object, *, drawn_cards: bool = False) -> int:
    """Returns the move that `text` names, or raises InputError. With `drawn_cards`, a draw may name its card."""
    words = words_of(text.lower().replace("-", " ").replace("_", " ")) if isinstance(text, str) else []
    if words[:2] == ["lay", "off"]:
        words[:2] = ["layoff"]
    match words:
        case ["draw", "stock"]:
            return STOCK._code
        case ["draw", "discard"]:
            return PILE._code
        case ["draw", "stock" | "discard" as source, card] if drawn_cards:
            return encode(DRAW_STOCK if source == "stock" else DRAW_DISCARD, parse_card_or_none(card))
        case ["meld", *cards] if cards:
            return parse_meld(cards)
        case ["layoff" | "swap" as verb, card, number] if _is_number(number) and "-" not in str(text)[4:]:
            (laid,), declared = _with_declared([card])
            return encode(LAYOFF, packed_swap(laid) if verb == "swap" else packed(laid, 0, declared)) | onto_any(
                int(number)
            )
        case ["discard", card]:
            return encode(DISCARD, parse_card(card))
    if (move := game.own_move(words)) is not None:
        return move
    if ";" in str(text).strip("; "):
        raise InputError(f"{quoted(text)} is not a move. Give one move at a time.")
    for other in GAME_TYPES.values():
        if other.own_move(words) is not None:
            raise InputError(f'{quoted(text)} is a move of {other.title}, but the rules have game = "{game.name}".')
    raise InputError(f"{quoted(text)} is not a move. Write {game.move_hint}.")


class _Parsed(dict[str, int]):
    """`_Parsed` caches moves by their text, because logs repeat the same few texts."""

    def __init__(self, game: GameType, drawn_cards: bool) -> None:
        self._game, self._drawn_cards = game, drawn_cards

    def __missing__(self, text: str) -> int:
        move = parse_move(self._game, text, drawn_cards=self._drawn_cards)
        if len(self) < MOST_ENTRIES and len(text) < 64:
            self[text] = move
        return move


@functools.cache
def parsed(game: GameType, *, drawn_cards: bool = False) -> dict[str, int]:
    return _Parsed(game, drawn_cards)
