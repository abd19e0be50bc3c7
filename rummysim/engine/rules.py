"""A game declares its house rules as a subclass of `Rules`. The rules that several games have are declared here."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import Range, unique_keys
from rummysim.jit.decorators import inline

LONGEST_HAND = 10_000
_BY_GAME: dict[str, type["Rules"]] = {}


def rule(default: Any, about: str, *allowed: Any, **questions: tuple[str, ...]) -> Any:
    """Declares a house rule. `allowed` is the two ends of the rule's range, or a list of words.

    Compiled code has no words, so it sees a rule with words as `questions`: flags, each true for the words listed.
    """
    if isinstance(default, bool):
        values = Range(bool)
    else:
        values = Range(str, choices=allowed) if isinstance(default, str) else Range(int, *allowed)
    return dataclasses.field(default=default, metadata={"about": about, "range": values, "questions": questions})


TARGET = rule(100, "Points that win the game", 1, 10_000)
ACE = rule(
    "low", "either: Q-K-A is a run too. around: so is K-A-2", "low", "either", "around",
    ace_high=("either", "around"), ace_around=("around",),
)  # fmt: skip
ACE_POINTS = rule(1, "What an ace left in hand counts", 1, 25)
REDISCARD = rule(False, "The card just taken from the discard pile may go back")
MAX_TURNS = rule(200, "Turns, of all players together, after which a hand is given up", 1, LONGEST_HAND)
MAX_HANDS = rule(500, "Hands after which the highest score wins", 1, 100_000)


@inline
def usual_hand_size(players: int, decks: int) -> int:
    return 10 if players == 2 or decks == 2 else 7 if players < 5 else 6


@dataclass(frozen=True)
class Rules:
    """A `Rules` subclass has a field for each house rule. Options, `HouseRules`, `view.rules` and `check` follow."""

    game: ClassVar[str]
    number: ClassVar[int]  # Compiled code knows the game by this. The game with 0 is the default.
    title: ClassVar[str]
    players: ClassVar[tuple[int, ...]]
    constants: ClassVar[Mapping[str, int]] = {}  # What is a house rule in other games, but fixed in this one.
    for_wide_cards: ClassVar[tuple[str, ...]] = ()  # The rules that bring jokers or two decks, or need them.
    presets: ClassVar[Mapping[str, Mapping[str, object]]]  # The first preset is the game's defaults.

    if not TYPE_CHECKING:
        decks, jokers = 1, 0
    else:  # Every game has these, as house rules or as constants.
        decks: int = 1
        jokers: int = 0
        target: int = TARGET
        hand_size: int | None = None
        ace: str = ACE
        ace_points: int = ACE_POINTS
        rediscard: bool = REDISCARD
        max_turns: int = MAX_TURNS
        max_hands: int = MAX_HANDS

    def __init_subclass__(cls) -> None:
        _BY_GAME[cls.game] = cls

    @classmethod
    @functools.cache
    def ranges(cls) -> dict[str, Range]:
        return {field.name: field.metadata["range"] for field in dataclasses.fields(cls)}

    @classmethod
    def usual_preset(cls) -> str:
        return next(iter(cls.presets))

    @classmethod
    def range_of(cls, key: str) -> Range:
        if key in cls.ranges():
            return cls.ranges()[key]
        if other := next((rules for rules in _BY_GAME.values() if key in rules.ranges()), None):
            raise InputError(
                f"{key} is a rule of {other.title}, and {cls.title} does not have it. "
                f'Leave it out, or choose that game with --rules {other.usual_preset()} or game = "{other.game}".'
            )
        raise InputError(f"There is no house rule {quoted(key)}. {suggestion(key, ['game', *cls.ranges()])}")

    @classmethod
    def single_changes(cls) -> Iterator[dict[str, Any]]:
        """Yields changes of one rule from its default: to each other word or setting, or to an end of its range."""
        for name, allowed in cls.ranges().items():
            default = getattr(cls, name)
            others = [v for v in allowed.choices or map(allowed.kind, (allowed.low, allowed.high)) if v != default]
            yield from ({name: value} for value in (others[:1] if type(default) is int else others))

    def check_seats(self, players: int) -> None:
        if players not in self.players:
            sizes = " to ".join(dict.fromkeys(map(str, (self.players[0], self.players[-1]))))
            raise InputError(f"{self.title[0].upper()}{self.title[1:]} is for {sizes} players, not {players}.")

    def cards_dealt(self, players: int) -> int:
        """Returns how many cards each player is dealt. Raises InputError if the rules do not suit so many players."""
        self.check_seats(players)
        usual = usual_hand_size(players, self.decks)
        if (most := (self.deck_size - 2) // players) < (size := self.hand_size or usual):  # An upcard and a stock.
            cure = f"Use {most} or fewer" + ", or decks=2" * (self.decks == 1)
            raise InputError(f"hand_size {size} leaves too few cards for {players} players. {cure}.")
        return size

    def suits(self, players: int) -> bool:
        """Returns whether so many players can be dealt their cards."""
        with suppress(InputError):
            return bool(self.cards_dealt(players))
        return False

    @property
    def deck_size(self) -> int:
        return 52 * self.decks + self.jokers

    @property
    def is_wide(self) -> bool:
        """Returns whether the cards need more than a mask, as there are two decks, jokers or wild cards."""
        return self.deck_size > 52

    @property
    def most_hands(self) -> int:
        return self.max_hands

    @property
    def penalty_scoring(self) -> bool:
        """Returns whether scores are penalties, so that the lowest is best."""
        return False

    @property
    def zero_sum(self) -> bool:
        """Returns whether a hand's losers pay its winner."""
        return False

    @property
    def stake(self) -> int:
        """Returns about how many points a game is played for."""
        return self.target

    @property
    def objective(self) -> str:
        """Returns what verdicts go by, unless the user says: "wins" or "points"."""
        return "wins"

    def idle_rules(self) -> list[str]:
        """Returns a warning for each rule that is set, but that another rule overrides."""
        return []

    def changed(self, changes: Mapping[str, object]) -> "Rules":
        """Returns these rules with `changes` applied. Values are as people write them, and one key may be `game`."""
        given = self.unusual() | unique_keys(changes)
        cls = _BY_GAME[game_range().read("game", given.pop("game", self.game))]
        values = {
            k: None if v is None and getattr(cls, k, 0) is None and k in cls.ranges() else cls.range_of(k).read(k, v)
            for k, v in given.items()
        }
        return cls(**values)  # type: ignore[arg-type]

    def values(self) -> dict[str, Any]:
        return {"game": self.game, **vars(self)}

    def unusual(self) -> dict[str, Any]:
        """Returns the rules that differ from the defaults."""
        own = {key: value for key, value in vars(self).items() if value != getattr(type(self), key)}
        return {"game": self.game, **own} if self.number else own

    def for_players(self, players: int) -> dict[str, Any]:
        resolved = {"hand_size": self.cards_dealt(players), "max_hands": self.most_hands}
        return {name: resolved.get(name, value) for name, value in self.values().items()}

    def with_defaults(self, players: int) -> "Rules":
        """Undoes `for_players`: a rule whose default depends on the others is left open if it has that value."""
        rules = self
        for field in dataclasses.fields(self):
            usual = dataclasses.replace(rules, **{field.name: None}) if field.default is None else rules  # type: ignore[arg-type]
            rules = usual if usual.suits(players) and usual.for_players(players) == self.for_players(players) else rules
        return rules

    def as_numbers(self, players: int) -> dict[str, int]:
        """Returns the rules as the engine and `view.rules` have them, with questions in the place of words."""
        values, numbers = self.for_players(players), dict[str, int]()
        for field in dataclasses.fields(self):
            value, questions = values[field.name], field.metadata["questions"]
            numbers |= {name: value in words for name, words in questions.items()} or {field.name: value}
        return {**self.constants, **numbers}

    @classmethod
    def usual_numbers(cls) -> dict[str, int]:
        return cls().as_numbers(cls.players[0])

    @classmethod
    def from_numbers(cls, numbers: object) -> "Rules":
        """Returns the rules that `numbers` holds, in attributes with the names that `as_numbers` uses."""
        values: dict[str, Any] = {}
        for field in dataclasses.fields(cls):
            if questions := field.metadata["questions"]:
                values[field.name] = next(
                    word
                    for word in field.metadata["range"].choices
                    if all(getattr(numbers, name) == (word in words) for name, words in questions.items())
                )
            else:
                values[field.name] = getattr(numbers, field.name)
        return cls(**values)


def game_range() -> Range:
    return Range(str, choices=tuple(_BY_GAME))
