"""What a game supplies to Python: its decisions, its move text, its counters and its words.

With the functions of `seam.py`, this is all that the rest of the package knows of a game.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rummysim.engine.rules import Rules
from rummysim.engine.state import FORCED, Hand

GAME_TYPES: dict[int, "GameType"] = {}  # Each enters itself, by its number.


@dataclass(frozen=True)
class Ratio:
    """A figure that is one counter over another."""

    top: str
    bottom: str
    title: str
    is_share: bool = False
    note: str = ""


@dataclass(frozen=True)
class Histogram:
    metric: str
    axis: str
    caption: str


@dataclass(frozen=True)
class Question:
    """What a bot is asked in one phase."""

    function: str
    answer: type  # Move, Card or bool.
    expected: str


@dataclass(frozen=True)
class Clues:
    """What is known of the point that a position without a past has reached."""

    has_drawn: bool
    showing: bool = False
    legal: Sequence[str] = ()
    knock_limit: int | None = None
    has_upcard: bool = False
    may_guess: bool = True  # Else what is not certain is refused.


class GameType:
    rules: type[Rules]
    functions: Mapping[Callable[..., Any], Callable[..., Any]]  # By function of the seam, its own.
    faults: Mapping[int, str]
    questions: Mapping[int, Question]  # By phase.
    forced_move: Callable[..., int] | None = None  # A kernel like a bot's function, if it has the phase FORCED.
    has_showdown: bool  # Then hands of any size, and any number of turns, go with melds on the table.
    bundled_prefix: str  # Of its bots' files.
    sample_rules: Sequence[Rules]  # Short games, in which machine code is tested against Python.
    awkward_rules: Mapping[str, object]  # Those that are hardest to obey together.

    # Its counters, beyond those that every game has.
    habits: Sequence[str]  # The fields of its record in `Habits.own`.
    listed_habits: Sequence[str]  # All that a run's summary lists.
    averages: Sequence[Mapping[str, Ratio]]  # Of habits, for one table each.
    habits_key: str
    histogram: Histogram
    game_counts: Sequence[str]  # The names of `Row.own`.
    measures: Mapping[str, Ratio]
    ending: Mapping[str, type]  # The names of what `note_ending` gives. A number below 0 stands for none.
    differences: Mapping[str, str]  # How two turns can differ, and in which decision.

    # For learning.
    actions: Sequence[str]
    planes: Sequence[str]
    numbers: Sequence[str]
    environment: str
    not_learned: Sequence[str] = ()  # The fields of a learner's `Seat` that are greedy's.

    # Its words.
    move_hint: str
    in_titles = ""  # Ends the title of a report.
    dealing: str  # How the deal passes.
    stalemates: str  # Starts a sentence that goes on with their share.
    play_help: str

    def __init__(self) -> None:
        self.name, self.title, self.players = self.rules.game, self.rules.title, self.rules.players
        GAME_TYPES[self.rules.number] = self

    @functools.cached_property
    def decisions(self) -> tuple[str, ...]:
        """The functions that a bot may define."""
        return tuple(dict.fromkeys(question.function for question in self.questions.values()))

    def __reduce__(self) -> str:
        return "GAME"

    @functools.cached_property
    def asked_in(self) -> dict[int, str]:
        """By phase, the field of a `Seat` that the loop calls."""
        asked = {phase: question.function for phase, question in self.questions.items()}
        return asked | ({FORCED: "forced"} if self.forced_move else {})

    def own_move(self, words: list[str]) -> int | None:
        """The move that these words name, if it is one that only this game has."""
        return None

    def typed_move(self, text: str, hand: Hand) -> int | None:
        """What a person means by one of this game's own words."""
        raise NotImplementedError

    def task(self, hand: Hand) -> str:
        """What the mover is to do."""
        raise NotImplementedError

    def prompt(self, hand: Hand) -> str:
        raise NotImplementedError

    def remarks(self, hand: Hand) -> list[tuple[str, str]]:
        """Further lines for the description of a position: each a heading and a text."""
        return []

    def about_upcard(self, hand: Hand) -> str:
        """What the first upcard decides, as the end of a sentence that names it."""
        return ""

    def outcome(self, hand: Hand, labels: Sequence[str]) -> str:
        """How a hand has ended, in a sentence or two."""
        raise NotImplementedError

    def scored_by_cards(self, hand: Hand) -> bool:
        """Whether the result of a finished hand depends on the cards that are left."""
        raise NotImplementedError

    def skip_idle_phase(self, hand: Hand) -> None:
        """Moves on to the phase in which a bot would be asked. It makes no move."""

    def set_up(self, hand: Hand, clues: Clues) -> None:
        """Gives a position without a past its phase. Raises InputError if this game cannot reach it."""
        raise NotImplementedError

    def compare(self, hand: Hand, played: list[int], instead: list[int]) -> tuple[list[str], str | None]:
        """For two ways to go on after the draw: the decisions that both faced, and the first difference."""
        raise NotImplementedError


def game_of(hand: Hand) -> GameType:
    return GAME_TYPES[hand.rules.game]
