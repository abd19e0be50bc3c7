"""A `GameType` is what a game supplies to Python: its decisions, its move text, its counters and its words.

With the functions of `seam.py`, this is all that the rest of the package knows of a game.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rummysim.common.text import counted
from rummysim.engine.clues import Traits
from rummysim.engine.rules import Rules
from rummysim.engine.state import FORCED, STOCK_ONLY, Hand
from rummysim.jit.instructions import address_of_text

GAME_TYPES: dict[tuple[int, bool], "GameType"] = {}  # By `Rules.number` and width. Each `GameType` adds itself.


@dataclass(frozen=True)
class Ratio:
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
    """A `Question` is what a bot is asked in one phase: the function to call, and the answer that is expected."""

    function: str
    answer: type  # Move, Card or bool.
    expected: str


class GameType:
    """A game with both plain and wide cards has a `GameType` for each, since each has machine code of its own.

    The wide one plays the plain rules too, with the same games, so a run with both needs only that one.
    """

    rules: type[Rules]
    is_wide = False
    engine: str  # Names its machine code: the game's folder, or the folder within it that has the wide kernels.
    functions: Mapping[Callable[..., Any], Callable[..., Any]]  # By function of the seam: the game's own.
    faults: Mapping[int, str]
    questions: Mapping[int, Question]  # By phase.
    forced_move: Callable[..., int] | None = None  # In a game with the phase FORCED: a kernel that answers there.
    cards_cut = 0  # Set aside between the hands and the first upcard.
    has_table = True  # Whether melds are ever laid.
    has_showdown: bool  # If so, melds on the table go with hands of any size, and with any number of turns.
    bundled_prefix: str  # Starts the file names of the game's bundled bots.
    sample_rules: Sequence[Rules]  # Short games, in which machine code is tested against Python.
    awkward_rules: Mapping[str, object]  # The house rules that are hardest to obey together.
    balance_turns: int  # About how many turns the bots of `balance` play in a minute on two cores.

    # The game's counters, beyond those that every game has.
    habits: Sequence[str]  # The fields of the game's record in `Habits.own`.
    listed_habits: Sequence[str]  # The habits that a run's summary lists.
    averages: Sequence[Mapping[str, Ratio]]  # Ratios of habits. Each mapping makes one table of a report.
    habits_key: str
    histogram: Histogram
    game_counts: Sequence[str]  # The names of `Row.own`.
    measures: Mapping[str, Ratio]
    ending: Mapping[str, type]  # The names of what `note_ending` gives. A number below 0 stands for none.
    differences: Mapping[str, str]  # How two turns can differ, and in which decision.

    # For learning.
    actions: Sequence[str]
    planes: Sequence[str]  # The most that it has. The seam says how many of the first the rules in play have.
    numbers: Sequence[str]
    learner_prefix = ""  # Starts the names of the bundled `_learner` and `_consultant`, after the underscore.
    environment: str
    not_learned: Sequence[str] = ()  # The fields of a learner's `Seat` that are greedy's.

    # The game's words for reports and people.
    move_hint: str
    in_titles = ""  # Ends the title of a report.
    dealing: str  # How the deal passes.
    stalemates: str  # Starts a sentence that goes on with the share of stalemates.
    play_help: str
    primer: str  # How the game goes, for someone who has never played it.

    def __init__(self) -> None:
        self.name, self.title, self.players = self.rules.game, self.rules.title, self.rules.players
        GAME_TYPES[self.rules.number, self.is_wide] = self

    @functools.cached_property
    def decisions(self) -> tuple[str, ...]:
        """Returns the names of the decision functions that a bot may define."""
        return tuple(dict.fromkeys(question.function for question in self.questions.values()))

    def __reduce__(self) -> str:
        return "GAME"

    @functools.cached_property
    def asked_in(self) -> dict[int, str]:
        """Returns, by phase, the name of the field of a `Seat` that the loop calls."""
        asked = {phase: question.function for phase, question in self.questions.items()}
        return asked | ({STOCK_ONLY: "forced", FORCED: "forced"} if self.forced_move else {})

    def traits(self, address_of: Callable[[str], int] = address_of_text) -> Traits:
        traits = Traits(self.cards_cut, self.has_table, self.has_showdown)
        for fault, text in {0: "", **self.faults}.items():
            traits.faults[fault] = address_of(text)
        return traits

    def own_move(self, words: list[str]) -> int | None:
        """Returns the move that `words` name if only this game has such a move, and otherwise None."""
        return None

    def goal(self, rules: Rules) -> str:
        """Returns a sentence that says how a game is won."""
        points = counted(rules.target, "point")
        if rules.penalty_scoring:
            return f"A player is out at {points}, and the last one left wins a game"
        return f"The first to {points} wins a game"

    def typed_move(self, text: str, hand: Hand) -> int | None:
        """Returns the move that a person means by one of this game's own commands, or None for any other text."""
        raise NotImplementedError

    def task(self, hand: Hand) -> str:
        """Returns what the mover has to do, as a phrase such as "lay or discard"."""
        raise NotImplementedError

    def prompt(self, hand: Hand) -> str:
        raise NotImplementedError

    def remarks(self, hand: Hand) -> list[tuple[str, str]]:
        """Returns this game's further lines for the description of a position, each as a heading and a text."""
        return []

    def about_upcard(self, hand: Hand) -> str:
        """Returns what the first upcard decides, as the end of a sentence that names the upcard."""
        return ""

    def scored_by_cards(self, hand: Hand) -> bool:
        """Returns whether the result of a finished hand depends on the cards that are left."""
        raise NotImplementedError

    def compare(self, hand: Hand, played: list[int], instead: list[int]) -> tuple[list[str], str | None]:
        """Compares two ways to go on after a draw. Returns the decisions that both faced, and the first difference."""
        raise NotImplementedError


def game_of(hand: Hand) -> GameType:
    return GAME_TYPES[hand.rules.game, hand.rules.tags != 0]


def game_for(*variants: Rules) -> GameType:
    """Returns the type that plays all these rules, which must be of one game."""
    return GAME_TYPES[variants[0].number, any(rules.is_wide for rules in variants)]
