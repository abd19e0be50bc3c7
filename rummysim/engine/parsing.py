"""This module parses the text of a move."""

import functools

from rummysim.common.errors import InputError, quoted
from rummysim.engine.cards import Card, parse_card_or_none, parse_cards, words_of
from rummysim.engine.game_type import GAME_TYPES, GameType
from rummysim.engine.memo import MOST_ENTRIES
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, MELD, PILE, STOCK, encode, layoff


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
            return encode(MELD, sum(parse_cards(cards)))
        case ["layoff", card, number] if number.isdecimal() and len(number) < 9 and "-" not in str(text)[4:]:
            return layoff(Card(card), int(number))._code
        case ["discard", card]:
            return encode(DISCARD, Card(card)._mask)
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
