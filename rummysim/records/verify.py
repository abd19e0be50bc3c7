"""Checks a game record against the rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rummysim.engine import state_machine
from rummysim.engine.cards import CARD_NAMES, parse_cards
from rummysim.engine.moves import parse_move
from rummysim.engine.rules import preset, rules_from
from rummysim.errors import InputError, RecordError, quoted
from rummysim.records.referee import Referee
from rummysim.records.write import RECORD_FORMAT, hand_result
from rummysim.values import Range

_ANY_WHOLE = Range(int, -(10**12), 10**12)


def _part(holder: object, key: str, kinds: tuple[type, ...], default: Any = None) -> Any:
    if not isinstance(holder, Mapping):
        raise InputError(f"{quoted(holder)} should be a JSON object with {key!r}.")
    value = default if holder.get(key) is None else holder[key]
    if not isinstance(value, kinds):
        problem = "is missing" if value is None else f"cannot be {quoted(value)}"
        raise InputError(f"{key!r} {problem}. A record needs players, and hands with dealer, deck and moves.")
    return value


def _whole(name: str, value: object) -> int | None:
    return None if value is None else _ANY_WHOLE.read(name, value)


def _confirm(given: Mapping[str, Any], actual: Mapping[str, Any]) -> None:
    for key, truth in actual.items():
        if key in given:
            value = given[key]
            claimed = [_whole(key, part) for part in value] if isinstance(value, list) else _whole(key, value)
            if claimed != truth:
                raise RecordError(
                    f"it gives {key} as {quoted(claimed)}, but the moves make it {truth}".replace("None", "null")
                )


@dataclass(frozen=True)
class Step:
    """What has just happened in a record: a move, or with None a deal."""

    move: int | None
    restocked: bool = False


class RecordChecker:
    """Walks through one record. `where` always names the place reached."""

    def __init__(self, record: Any) -> None:
        self.where = ""
        self._record, self.labels = record, _part(record, "players", (list,))
        if _whole("format", record.get("format")) not in (None, RECORD_FORMAT):
            raise InputError(f"this record has format {quoted(record['format'])}. Upgrade rummysim to read it.")
        rules = _part(record, "rules", (dict, str), {})
        self.referee = Referee(preset(rules) if isinstance(rules, str) else rules_from(rules), len(self.labels))

    def _cards(self, names: object, what: str) -> list[int]:
        if not isinstance(names, list | str):
            raise InputError(f"{what} should be a list of cards, not {quoted(names)}.")
        try:
            return parse_cards(names)
        except InputError as error:
            raise RecordError(f"in {what}, {error}") from None

    def _deal(self, hand: Any) -> None:
        referee = self.referee
        dealer = _whole("dealer", _part(hand, "dealer", (int, float, str)))
        deck = self._cards(_part(hand, "deck", (list, str)), "the deck")
        if not referee.hand_over or referee.game_over:
            raise RecordError("the game is already over" if referee.game_over else "the hand before is not over")
        if len(deck) != 52:
            raise RecordError(
                f"the deck lacks {' '.join(name for card, name in CARD_NAMES.items() if card not in deck)}"
            )
        if dealer not in range(referee.players):
            raise RecordError(f"there is no seat {dealer} to deal; seats count from 0")
        if referee.hand.number >= 0 and dealer != referee.next_dealer:
            raise RecordError(f"the deal passes to the left, so seat {referee.next_dealer} must deal")
        referee.deal(deck, dealer)

    def _restock(self, listed: list[Any]) -> None:
        referee = self.referee
        number, shuffled = referee.hand.now.restocks, referee.rules.restock == "shuffle"
        if number > len(listed):
            if shuffled and len(referee.stock) > 1:
                raise RecordError("this draw restocks, but 'restocks' does not list the new stock")
            return
        cards = self._cards(listed[number - 1], f"restock {number}")
        if sum(cards) != sum(referee.stock):
            raise RecordError(f"restock {number} must be the discard pile less its top card")
        if not shuffled and cards != referee.stock:
            raise RecordError(
                f"under turn_over, restock {number} must start with the oldest discard and keep its order"
            )
        referee.stack(cards)

    def steps(self) -> Iterator[Step]:
        referee = self.referee
        for number, hand in enumerate(_part(self._record, "hands", (list,)), 1):
            self.where = f"hand {number}"
            self._deal(hand)
            yield Step(None)
            restocks = _part(hand, "restocks", (list,), [])
            for count, text in enumerate(_part(hand, "moves", (list,)), 1):
                self.where = f"hand {number}, move {count} ({quoted(text)})"
                try:
                    move = parse_move(text)
                except InputError as error:
                    raise RecordError(str(error)) from None
                if restocked := referee.restock_for(move):
                    self._restock(restocks)
                if fault := referee.play(move):
                    raise RecordError(state_machine.FAULTS[fault])
                yield Step(move, restocked)
            self.where = f"hand {number}"
            if referee.hand_over and len(restocks) > referee.hand.now.restocks:
                raise RecordError("'restocks' lists more restocks than the hand had")
            _confirm(hand, hand_result(referee))
        self.where = ""
        _confirm(self._record, self.result())

    def result(self) -> dict[str, Any]:
        seats = {_whole("seat", _part(f, "seat", (int, str))) for f in _part(self._record, "forfeits", (list,), [])}
        forfeited = sum(1 << seat for seat in range(self.referee.players) if seat in seats)
        return {"scores": self.referee.scores, "winner": self.referee.winner(forfeited)}


def verify_record(record: Any, line: int = 1) -> dict[str, Any]:
    """The record's scores and winner. Raises RecordError for a fault, and InputError for a damaged record."""
    checker = None
    try:
        checker = RecordChecker(record)
        for _ in checker.steps():
            pass
        return checker.result()
    except (RecordError, InputError) as error:
        where = f", {checker.where}" if checker and checker.where else ""
        stop = "" if str(error).endswith((".", "?")) else "."
        raise type(error)(f"line {line}{where}: {error}{stop}") from None
