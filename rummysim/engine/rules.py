"""House rules: their names, ranges and presets."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rummysim.errors import InputError, quoted, suggestion
from rummysim.values import Range, canonical, unique_keys

LONGEST_HAND = 10_000


@dataclass(frozen=True)
class Limits:
    title: str
    players: tuple[int, ...]


# Each has a folder of its name beside this file. The order is part of no format.
GAMES = {"basic": Limits("Basic Rummy", (2, 3, 4))}
FIRST_GAME = "basic"


def _rule(default: Any, about: str, *allowed: Any, **questions: tuple[str, ...]) -> Any:
    """`allowed` is a range or a list of words. Compiled code has no words, so such a rule answers `questions`."""
    if isinstance(default, bool):
        values = Range(bool)
    else:
        values = Range(str, choices=allowed) if isinstance(default, str) else Range(int, *allowed)
    return dataclasses.field(default=default, metadata={"about": about, "range": values, "questions": questions})


@dataclass(frozen=True)
class Rules:
    """The one declaration of each house rule. The engine's record, `view.rules` and `check` follow from it."""

    target: int = _rule(100, "Points that win the game", 1, 10_000)
    hand_size: int | None = _rule(None, "Cards dealt: 10 for two players, else 7; at most 12 for four", 3, 13)
    ace: str = _rule(
        "low", "either: Q-K-A is a run too. around: so is K-A-2", "low", "either", "around",
        ace_high=("either", "around"), ace_around=("around",),
    )  # fmt: skip
    ace_points: int = _rule(1, "What an ace left in hand counts", 1, 25)
    one_meld_per_turn: bool = _rule(False, "At most one new meld a turn; lay-offs stay unlimited")
    layoff_needs_meld: bool = _rule(False, "Lay off only after a meld of your own in this hand")
    must_discard: bool = _rule(False, "A meld or lay-off may not empty the hand")
    rediscard: bool = _rule(False, "The card just taken from the discard pile may go back")
    rummy_multiplier: int = _rule(2, "Multiplies the score for going out in one turn", 1, 10)
    restock: str = _rule(
        "shuffle", "How the discard pile becomes a new stock", "shuffle", "turn_over", restock_turns_over=("turn_over",)
    )
    max_restocks: int = _rule(1000, "Restocks allowed in a hand", 0, 1000)
    stalemate: str = _rule(
        "void", "lowest: the lowest hand scores the others' excess", "void", "lowest", stalemate_to_lowest=("lowest",)
    )
    max_turns: int = _rule(200, "Turns, of all players together, until a stalemate", 1, LONGEST_HAND)
    max_hands: int = _rule(500, "Hands after which the highest score wins", 1, 100_000)

    @property
    def game(self) -> str:
        return FIRST_GAME

    def cards_dealt(self, players: int) -> int:
        if not 2 <= players <= 4:
            raise InputError(f"Rummy is for 2, 3 or 4 players, not {players}.")
        if players == 4 and self.hand_size == 13:
            raise InputError("hand_size 13 leaves no stock with four players. Use 12 or fewer.")
        return self.hand_size or (10 if players == 2 else 7)

    def changed(self, changes: Mapping[str, object]) -> "Rules":
        """These rules with some set anew, from values as people write them."""
        values: dict[str, Any] = {}
        for key, value in unique_keys(changes).items():
            if key not in RANGES:
                raise InputError(f"There is no house rule {quoted(key)}. {suggestion(key, RANGES)}")
            values[key] = None if key == "hand_size" and value is None else RANGES[key].read(key, value)
        return dataclasses.replace(self, **values)

    def unusual(self) -> dict[str, Any]:
        """The rules that differ from the defaults."""
        return {key: value for key, value in vars(self).items() if value != getattr(Rules, key)}

    def for_players(self, players: int) -> dict[str, Any]:
        return vars(self) | {"hand_size": self.cards_dealt(players)}

    def as_numbers(self, players: int) -> dict[str, int]:
        """The rules as the engine and `view.rules` have them, with questions in the place of words."""
        values = self.for_players(players)
        numbers: dict[str, int] = {}
        for rule in dataclasses.fields(self):
            value, questions = values[rule.name], rule.metadata["questions"]
            numbers |= {name: value in words for name, words in questions.items()} or {rule.name: value}
        return numbers


RANGES: dict[str, Range] = {field.name: field.metadata["range"] for field in dataclasses.fields(Rules)}
ABOUT: dict[str, str] = {field.name: field.metadata["about"] for field in dataclasses.fields(Rules)}
PRESETS = {"classic": Rules(), "block": Rules(max_restocks=0, stalemate="lowest")}


def single_changes() -> Iterator[dict[str, Any]]:
    """Each rule away from its default: to each other word or setting, or to an end of its range."""
    for name, allowed in RANGES.items():
        default = getattr(Rules, name)
        others = [v for v in allowed.choices or map(allowed.kind, (allowed.low, allowed.high)) if v != default]
        yield from ({name: value} for value in (others[:1] if type(default) is int else others))


def preset(name: object) -> Rules:
    if (rules := PRESETS.get(canonical(str(name)))) is None:
        hint = suggestion(name, PRESETS)
        raise InputError(f"There is no preset {quoted(name)}. {hint} A file of rules ends in .toml.")
    return rules


def rules_from(table: Mapping[str, object] | Iterable[tuple[str, object]]) -> Rules:
    """Rules from a table of house rules, which may name a `preset` to start from."""
    changes = unique_keys(table)
    return preset(changes.pop("preset", "classic")).changed(changes)
