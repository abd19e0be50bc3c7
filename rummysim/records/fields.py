"""This module reads the fields of a record, in the forms in which people and programs write them."""

from array import array
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from rummysim.common.errors import InputError, RecordError, quoted
from rummysim.common.values import Range, canonical, show, unique_keys
from rummysim.engine.cards import check_copies, parse_card_or_none, parse_cards, words_of
from rummysim.engine.game_type import GameType
from rummysim.engine.moves import LAY_OUT, encode
from rummysim.engine.parsing import parse_move, parsed
from rummysim.engine.rules import Rules
from rummysim.games.presets import PRESETS, RULE_NAMES, filling_in, preset

_ANY_WHOLE = Range(int, -(10**12), 10**12)
_NO_MOVE = encode(LAY_OUT, 0)  # The state machine always refuses this move.
_RULES_BY_LETTERS = {name.replace("_", ""): name for name in RULE_NAMES}
_rules_by_text: dict[str, Rules] = {}


def in_one_spelling(holder: Any) -> Any:
    return unique_keys(holder) if isinstance(holder, Mapping) else holder


def part(holder: object, key: str, kinds: tuple[type, ...], default: Any = None) -> Any:
    if not isinstance(holder, Mapping):
        raise InputError(f"{quoted(holder)} should be a JSON object with {key!r}.")
    value = default if holder.get(key) is None else holder[key]
    if not isinstance(value, kinds):
        problem = "is missing" if value is None else f"cannot be {quoted(value)}"
        raise InputError(f"{key!r} {problem}. A record needs players, and hands with dealer, deck and moves.")
    return value


def whole(name: str, value: object) -> int | None:
    return value if value is None or (type(value) is int and abs(value) < 10**12) else _ANY_WHOLE.read(name, value)


def confirm(given: Mapping[str, Any], actual: Mapping[str, Any]) -> None:
    for key, truth in actual.items():
        if key in given:
            value = given[key]
            claimed = [whole(key, item) for item in value] if isinstance(value, list) else whole(key, value)
            if claimed != truth:
                raise RecordError(
                    f"it gives {key} as {quoted(claimed)}, but the moves make it {truth}".replace("None", "null")
                )


def _sets_other_rules(key: str, value: Any, in_force: Mapping[str, Any]) -> bool:
    if isinstance(value, Mapping):
        return any(
            _sets_other_rules(name, part, in_force) or ("rule" in key and name not in in_force)
            for name, part in unique_keys(value).items()
            if not isinstance(part, Mapping)
        )
    if isinstance(value, str) and (key in ("game", "preset", "variant") or "rule" in key):
        named = PRESETS.get(canonical(value))
        return bool(named and not (named.unusual() | {"game": named.game}).items() <= in_force.items())
    key = _RULES_BY_LETTERS.get(key.replace("_", ""), "")  # An app may write mustDiscard.
    return bool(key) and value is not None and canonical(show(value)) != show(in_force.get(key))


def refuse_stray_rules(message: Mapping[str, Any], rules: Rules, players: int) -> None:
    """Raises InputError if a key outside `rules` seems to set other rules, since an app's own keys are ignored."""
    in_force = rules.for_players(players)
    for key, value in message.items():
        if key not in ("rules", "parameters") and _sets_other_rules(key, value, in_force):
            raise InputError(f"{key!r} seems to set the rules, which are only read from 'rules'. Move it there.")


def rules_of(record: Any, usual: Rules) -> Rules:
    given = part(record, "rules", (dict, str), {})
    if (text := repr((usual, given))) not in _rules_by_text:
        if len(_rules_by_text) > 256:
            _rules_by_text.clear()
        _rules_by_text[text] = preset(given) if isinstance(given, str) else filling_in(usual, given)
    return _rules_by_text[text]


def cards_in(names: object, what: str, rules: Rules, *, partial: bool = False) -> list[int]:
    if not isinstance(names, list | str):
        raise InputError(f"{what} should be a list of cards, not {quoted(names)}.")
    try:
        cards = None
        with suppress(*[InputError] * partial):
            cards = parse_cards(names)
        cards = cards or list(map(parse_card_or_none, words_of(names) if isinstance(names, str) else names))
        check_copies(cards, rules.decks, rules.jokers)
        return cards
    except InputError as error:
        raise RecordError(f"in {what}, {error}") from None


def codes_of(game: GameType, texts: list[Any], partial: bool) -> "array[int]":
    """Returns the codes of the moves, up to the first text that is not a move, which becomes an illegal code."""
    with suppress(InputError, TypeError):
        return array("q", map(parsed(game, drawn_cards=partial).__getitem__, texts))
    codes = array("q")
    with suppress(InputError):
        for text in texts:
            codes.append(parse_move(game, text, drawn_cards=partial))
    return codes + array("q", [_NO_MOVE])
