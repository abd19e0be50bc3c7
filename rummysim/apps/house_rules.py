"""This module reads the rules of a `game` message in a shipped bot, from a table that is made from `Rules`."""

import dataclasses
from collections.abc import Callable, Iterator
from ctypes import Structure, c_int32
from typing import Annotated

from rummysim.apps.messages import Message
from rummysim.apps.reader import (
    Reader,
    enter,
    enter_message,
    find,
    find_member,
    is_object,
    next_item,
    one_number,
    piece_is,
    refuse_piece,
)
from rummysim.common.values import SWITCHES
from rummysim.engine import seam
from rummysim.engine.rules import Rules
from rummysim.engine.state import (
    MOST_SEATS,
    SHARED_RULES,
    HouseRules,
    house_rules,
    note_cards,
    own_rule_names,
    words_at,
)
from rummysim.engine.text import refuse
from rummysim.engine.width import may_be_wide
from rummysim.games.presets import PRESETS
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of, address_of_text

_QUOTE = ord('"')
Small = Annotated[int, c_int32]


@record
class _Setting(Structure):
    """A `_Setting` puts `low` in a word of `HouseRules` if a rule is given as `word`, or else the given number."""

    name: Small  # This and `word` are addresses of texts.
    word: Small
    place: Small
    low: Small
    high: Small


@record
class _Preset(Structure):
    name: int
    rules: HouseRules


@record
class RuleBook(Structure):
    usual: HouseRules  # With 0 for each rule that is left open.
    most_players: int
    setting_count: int
    settings: Annotated[list[_Setting], _Setting * 128]
    preset_count: int
    presets: Annotated[list[_Preset], _Preset * 16]


def _left_open(rules: Rules) -> HouseRules:
    made = house_rules(rules, 2)
    for name in (name for name, value in rules.values().items() if value is None):
        setattr(made, name, 0)
    return made


def _settings(rules: Rules, text: Callable[[str], int]) -> Iterator[_Setting]:
    def place(number: str) -> int:
        offset: int = getattr(HouseRules, number if number in SHARED_RULES else "own").offset
        return offset // 8 + (0 if number in SHARED_RULES else own_rule_names(type(rules)).index(number))

    yield _Setting(text("game"), text(rules.game), place("game"), rules.number)
    for field in dataclasses.fields(rules):
        allowed, name = field.metadata["range"], text(field.name)
        for question, words in field.metadata["questions"].items():
            yield from (_Setting(name, text(word), place(question), word in words) for word in allowed.choices)
        if not allowed.choices:
            named = SWITCHES if allowed.kind is bool else {"null": 0} if field.default is None else {}
            yield from (_Setting(name, text(word), place(field.name), value) for word, value in named.items())
            yield _Setting(name, 0, place(field.name), int(allowed.low), int(allowed.high))


def rule_book(rules: Rules, text: Callable[[str], int]) -> RuleBook:
    """Returns the table of the game of `rules`. `text` gives the address of a text."""
    settings = tuple(_settings(rules, text))
    presets = tuple(_Preset(text(name), _left_open(preset)) for name, preset in PRESETS.items())
    return RuleBook(_left_open(rules), rules.players[-1], len(settings), settings, len(presets), presets)


@record
class _Chosen(Structure):
    rules: HouseRules


@subroutine
def _preset_named(reader: Reader, book: RuleBook) -> int:
    for number in range(book.preset_count):
        if piece_is(reader, book.presets[number].name):
            return number
    return -1


@subroutine
def _take_preset(reader: Reader, book: RuleBook, chosen: _Chosen) -> None:
    number = _preset_named(reader, book)
    if number < 0 or book.presets[number].rules.game != book.usual.game:
        refuse_piece(reader, "%q is no preset of the game that this bot was shipped for.")
    chosen.rules = book.presets[number].rules


@subroutine
def _rule_named(reader: Reader, book: RuleBook) -> int:
    for number in range(book.setting_count):
        if piece_is(reader, book.settings[number].name):
            return book.settings[number].name
    return 0


@subroutine
def _take_rule(reader: Reader, book: RuleBook, name: int, chosen: _Chosen) -> None:
    words, is_set, reader.key = words_at(address_of(chosen.rules)).words, False, name
    for number in range(book.setting_count):
        setting = book.settings[number]
        if setting.name == name and (piece_is(reader, setting.word) if setting.word else not is_set):
            words[setting.place] = setting.low if setting.word else one_number(reader, setting.low, setting.high)
            is_set = True
    if not is_set and name == book.settings[0].name:
        refuse_piece(reader, "%q is not the game that this bot was shipped for, which is %s.", book.settings[0].word)
    if not is_set:
        refuse_piece(reader, "%q is no value of the rule %s.", name)


@subroutine
def _take_table(reader: Reader, book: RuleBook, chosen: _Chosen) -> None:
    enter(reader)
    if find_member(reader, "preset"):
        _take_preset(reader, book, chosen)
    find(reader, "rules")
    enter(reader)
    while next_item(reader):
        name = _rule_named(reader, book)
        if not (name or piece_is(reader, address_of_text("preset"))):
            refuse_piece(reader, "%q is no house rule of the game that this bot was shipped for.")
        if next_item(reader) and name:
            _take_rule(reader, book, name, chosen)


@subroutine
def _refuse_stray(reader: Reader, book: RuleBook) -> None:
    """Refuses the key that is the piece if it seems to set a rule. Otherwise goes on to its value."""
    name, game = _rule_named(reader, book), book.settings[0]
    is_stray = name != 0 and name != game.name
    for key in ("rule", "rules", "house_rules", "ruleset", "preset", "variant"):
        is_stray |= piece_is(reader, address_of_text(key))
    if not is_stray and next_item(reader) and name:  # An app's own `game` may be an id.
        is_stray = _preset_named(reader, book) >= 0 and not piece_is(reader, game.word)
    if is_stray:
        refuse_piece(reader, "%q seems to set the rules, which are only read from 'rules'. Move it there.")


@subroutine
def _refuse_strays(reader: Reader, book: RuleBook) -> None:
    """Looks for rules among an app's own keys, which are ignored, and among those of its objects."""
    enter_message(reader)
    while next_item(reader):
        if piece_is(reader, address_of_text("rules")) or piece_is(reader, address_of_text("parameters")):
            next_item(reader)
            continue
        _refuse_stray(reader, book)
        if is_object(reader):
            rest, stop = reader.rest, reader.stop
            enter(reader)
            while next_item(reader):
                _refuse_stray(reader, book)
            reader.rest, reader.stop = rest, stop


@subroutine
def read_rules(message: Message, book: RuleBook) -> None:
    """Sets the rules for each number of players, from those of a `game` message and the book's usual ones."""
    reader, hand, chosen = message.reader, message.hand, _Chosen()
    chosen.rules = book.usual
    _refuse_strays(reader, book)
    if find(reader, "rules"):
        if reader.letters[reader.start] == _QUOTE:
            _take_preset(reader, book, chosen)
        else:
            _take_table(reader, book, chosen)
    note_cards(chosen.rules, message.traits.cards_cut != 0)
    for players in range(2, MOST_SEATS + 1):
        hand.rules = chosen.rules
        hand.rules.players = players
        seam.fill_in_rules(hand)
        needed = players * hand.rules.hand_size + message.traits.cards_cut + 2  # An upcard and a stock.
        hand.rules.players *= players <= book.most_players and needed <= hand.rules.deck_size
        message.rules[players] = hand.rules
    if hand.rules.tags and not may_be_wide(hand):
        refuse(reader.error, "This bot was shipped for one deck without jokers. Ship it with --rule jokers=2.")
