"""House rules: their names, ranges and presets."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.text import listed
from rummysim.common.values import Range, canonical, unique_keys

LONGEST_HAND = 10_000


@dataclass(frozen=True)
class Limits:
    title: str
    players: tuple[int, ...]
    hand_sizes: tuple[int, int]
    dealt: str


# Each has a folder of its name beside this file. The order is part of no format.
GAMES = {
    "basic": Limits("Basic Rummy", (2, 3, 4), (3, 13), "Cards dealt: 10 for two players, else 7; at most 12 for four"),
    "gin": Limits("gin rummy", (2,), (7, 10), "Cards dealt"),
}
FIRST_GAME = "basic"


def _rule(default: Any, about: str, *allowed: Any, of: str = "", **questions: tuple[str, ...]) -> Any:
    """`allowed` is a range or a list of words. Compiled code has no words, so such a rule answers `questions`.

    `of` names the one game that has it.
    """
    if isinstance(default, bool):
        values = Range(bool)
    else:
        values = Range(str, choices=allowed) if isinstance(default, str) else Range(int, *allowed)
    metadata = {"about": about, "range": values, "questions": questions, "of": of}
    return dataclasses.field(default=default, metadata=metadata)


_basic, _gin = functools.partial(_rule, of="basic"), functools.partial(_rule, of="gin")


@dataclass(frozen=True)
class Rules:
    """The one declaration of each house rule. The engine's record, `view.rules` and `check` follow from it."""

    game: str = _rule(FIRST_GAME, "Which game is played", *GAMES, gin=("gin",))
    target: int = _rule(100, "Points that win the game", 1, 10_000)
    hand_size: int | None = _rule(None, GAMES[FIRST_GAME].dealt, *GAMES[FIRST_GAME].hand_sizes)
    ace: str = _rule(
        "low", "either: Q-K-A is a run too. around: so is K-A-2", "low", "either", "around",
        ace_high=("either", "around"), ace_around=("around",),
    )  # fmt: skip
    ace_points: int = _rule(1, "What an ace left in hand counts", 1, 25)
    one_meld_per_turn: bool = _basic(False, "At most one new meld a turn; lay-offs stay unlimited")
    layoff_needs_meld: bool = _basic(False, "Lay off only after a meld of your own in this hand")
    must_discard: bool = _basic(False, "A meld or lay-off may not empty the hand")
    rediscard: bool = _rule(False, "The card just taken from the discard pile may go back")
    rummy_multiplier: int = _basic(2, "Multiplies the score for going out in one turn", 1, 10)
    restock: str = _basic(
        "shuffle", "How the discard pile becomes a new stock", "shuffle", "turn_over", restock_turns_over=("turn_over",)
    )
    max_restocks: int = _basic(1000, "Restocks allowed in a hand", 0, 1000)
    stalemate: str = _basic(
        "void", "lowest: the lowest hand scores the others' excess", "void", "lowest", stalemate_to_lowest=("lowest",)
    )
    max_turns: int = _rule(200, "Turns, of all players together, after which a hand is given up", 1, LONGEST_HAND)
    max_hands: int = _rule(500, "Hands after which the highest score wins", 1, 100_000)
    knock_limit: int = _gin(10, "The most deadwood with which a player may knock", 0, 10)
    oklahoma: bool = _gin(False, "The first upcard's points are the limit instead, and an ace makes it 0")
    gin_bonus: int = _gin(25, "For a knock with no deadwood", 0, 100)
    undercut_bonus: int = _gin(25, "For a defender with no more deadwood than the knocker", 0, 100)
    undercut_on_tie: bool = _gin(True, "false: with equal deadwood the hand is void")
    big_gin_bonus: int = _gin(0, "For melding all cards without a discard; 0 allows no such move", 0, 100)
    last_knock: bool = _gin(False, "At the wall the next player may still take the discard and knock")
    next_dealer: str = _gin(
        "alternate", "Who deals after a hand that scored", "alternate", "winner", "loser",
        winner_deals=("winner",), loser_deals=("loser",),
    )  # fmt: skip

    def cards_dealt(self, players: int) -> int:
        limits = GAMES[self.game]
        if players not in limits.players:
            sizes = listed(list(map(str, limits.players))).replace(" and ", " or ")
            raise InputError(f"{limits.title[0].upper()}{limits.title[1:]} is for {sizes} players, not {players}.")
        if players == 4 and self.hand_size == 13:
            raise InputError("hand_size 13 leaves no stock with four players. Use 12 or fewer.")
        return self.hand_size or (10 if players == 2 else 7)

    def changed(self, changes: Mapping[str, object]) -> "Rules":
        """These rules with some set anew, from values as people write them."""
        given = self.unusual() | unique_keys(changes)
        game = RANGES["game"].read("game", given.get("game", FIRST_GAME))
        values: dict[str, Any] = {}
        for key, value in given.items():
            allowed = range_of(key, game)
            values[key] = None if key == "hand_size" and value is None else allowed.read(key, value)
        return dataclasses.replace(self, **values)

    def filling_in(self, given: Mapping[str, object]) -> "Rules":
        """The rules that a record or a message gives. These serve for the rest, unless it names others."""
        keys = unique_keys(given)
        same_game = RANGES["game"].read("game", keys.get("game", self.game)) == self.game
        return self.changed(keys) if same_game and "preset" not in keys else rules_from(keys)

    def values(self) -> dict[str, Any]:
        """Those that its game has."""
        return {key: getattr(self, key) for key in ranges_of(self.game)}

    def unusual(self) -> dict[str, Any]:
        """The rules that differ from the defaults."""
        return {key: value for key, value in vars(self).items() if value != getattr(Rules, key)}

    def for_players(self, players: int) -> dict[str, Any]:
        return self.values() | {"hand_size": self.cards_dealt(players)}

    def as_numbers(self, players: int) -> dict[str, int]:
        """The rules as the engine and `view.rules` have them, with questions in the place of words."""
        values = vars(self) | self.for_players(players)
        numbers: dict[str, int] = {}
        for rule in dataclasses.fields(self):
            value, questions = values[rule.name], rule.metadata["questions"]
            numbers |= {name: value in words for name, words in questions.items()} or {rule.name: value}
        return numbers

    @classmethod
    def from_numbers(cls, numbers: object) -> "Rules":
        """From anything with the attributes that `as_numbers` names."""
        values: dict[str, Any] = {}
        for rule in dataclasses.fields(cls):
            if questions := rule.metadata["questions"]:
                values[rule.name] = next(
                    word
                    for word in rule.metadata["range"].choices
                    if all(getattr(numbers, name) == (word in words) for name, words in questions.items())
                )
            else:
                values[rule.name] = getattr(numbers, rule.name)
        return cls(**values)


RANGES: dict[str, Range] = {field.name: field.metadata["range"] for field in dataclasses.fields(Rules)}
_GAME_OF = {field.name: field.metadata["of"] for field in dataclasses.fields(Rules)}
PRESETS = {
    "classic": Rules(),
    "block": Rules(max_restocks=0, stalemate="lowest"),
    "gin": Rules(game="gin"),
    "oklahoma": Rules(game="gin", oklahoma=True),
}


@functools.cache
def ranges_of(game: str) -> dict[str, Range]:
    own = {key: allowed for key, allowed in RANGES.items() if _GAME_OF[key] in ("", game)}
    return own | {"hand_size": Range(int, *GAMES[game].hand_sizes)}


def about_rules(game: str) -> dict[str, str]:
    return {field.name: field.metadata["about"] for field in dataclasses.fields(Rules)} | {
        "hand_size": GAMES[game].dealt
    }


def range_of(key: str, game: str) -> Range:
    if key in ranges_of(game):
        return ranges_of(game)[key]
    if other := _GAME_OF.get(key):
        raise InputError(
            f"{key} is a rule of {GAMES[other].title}, and {GAMES[game].title} does not have it. "
            f'Leave it out, or choose that game with --rules {preset_of(other)} or game = "{other}".'
        )
    raise InputError(f"There is no house rule {quoted(key)}. {suggestion(key, ranges_of(game))}")


def preset_of(game: str) -> str:
    """The name of a game's defaults."""
    return next(name for name, rules in PRESETS.items() if rules == Rules(game))


def single_changes(game: str = FIRST_GAME) -> Iterator[dict[str, Any]]:
    """Each of a game's rules away from its default: to each other word or setting, or to an end of its range."""
    for name, allowed in list(ranges_of(game).items())[1:]:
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
