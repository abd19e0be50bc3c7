"""A timeline is a game as a series of positions, each with the judge's rating of the moves that led to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rummysim.bot_api.view import as_view
from rummysim.engine.moves import choice_at, starts_a_choice
from rummysim.engine.state import Hand
from rummysim.engine.table_view import Position, outcome_of, position_of
from rummysim.learning.advice import Advice, Adviser
from rummysim.learning.move_costs import MISTAKE
from rummysim.records.referee import Referee
from rummysim.records.verify import checked


@dataclass(frozen=True)
class Rating:
    chance: float  # The mover's chance of winning the game, with this move.
    cost: float
    better: list[int]  # The judge's moves, given only after a costly move.


@dataclass(frozen=True)
class Step:
    """A `Step` is a deal, a draw, or the rest of a turn. The `seat` of a deal is the dealer's."""

    seat: int
    position: Position
    moves: list[int] = field(default_factory=list)
    restocked: bool = False
    rating: Rating | None = None
    outcome: str = ""  # Empty until the hand has ended.
    about_upcard: str = ""
    knock_limit: int = -1  # Given with the deal, in a game with knocks.


def _rating(adviser: Adviser, hand: Hand, played: Sequence[int]) -> Rating:
    advice = Advice(adviser, hand)
    own, chance = advice.chances(played)
    return Rating(chance, max(own - chance, 0.0), advice.own if own - chance >= MISTAKE else [])


def steps_of(record: dict[str, Any], adviser: Adviser) -> Iterator[Step]:
    """Yields a record's steps. Seats with filled-in cards get no ratings, and no seat does if a forfeit decides."""
    game = checked(record, "the game")
    rules, labels, moves = game.referee.rules, game.labels, list(game.moves)
    referee = Referee(rules, len(labels), dealer=game.first_dealer, cards=bytes(game.cards))
    hand, unrated = referee.hand, range(len(labels)) if record.get("forfeits") else record.get("unseen_seats", ())
    index = 0
    while index < len(moves):
        if referee.hand_over:
            referee.deal()
            about, limit = referee.game.about_upcard(hand), as_view(hand).knock_limit
            yield Step(hand.dealer, position_of(hand), about_upcard=about, knock_limit=limit)
        assert starts_a_choice(moves, index, hand.now.move_count)
        seat, played, restocks, start = hand.seat, choice_at(moves, index), hand.now.restocks, hand.now.move_count
        rating = None if seat in unrated else _rating(adviser, hand, played)
        for move in played:
            if not referee.hand_over:
                referee.play(move)
                index += 1
        outcome = outcome_of(hand, labels) if referee.hand_over else ""
        made = hand.history[start : hand.now.move_count]
        yield Step(seat, position_of(hand), made, hand.now.restocks > restocks, rating, outcome)
