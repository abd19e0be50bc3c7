"""A timeline is a game as a series of positions, each with the judge's rating of the moves that led to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rummysim.bot_api.view import as_view
from rummysim.engine.game_type import game_of
from rummysim.engine.moves import choice_at, is_draw, names_on_table, starts_a_choice
from rummysim.engine.multisets import cards_listed, multiset_of
from rummysim.engine.state import OVER, Hand
from rummysim.engine.steps import wide_points
from rummysim.learning.advice import Advice, Adviser
from rummysim.learning.move_costs import MISTAKE
from rummysim.records.referee import Referee
from rummysim.records.verify import checked


def _points(hand: Hand, groups: list[list[int]]) -> int:
    """Returns what the loose cards count. Once a hand is over, so do melds that should have been laid."""
    counted = groups if hand.phase == OVER and game_of(hand).has_table else groups[-1:]
    points = wide_points(hand, *multiset_of([card for group in counted for card in group]))
    return min(points, hand.rules.cap or points)


@dataclass(frozen=True)
class Position:
    """A `Position` is the state of a hand after one step. Its cards are masks, and its melds are names."""

    hand_number: int
    turn: int
    hands: list[list[list[int]]]  # By seat, in groups.
    known: list[list[int]]  # By seat, the held cards that all players have seen.
    out: list[str]  # By seat: why it is no longer in the hand, or "".
    unshown: list[int]  # The seats whose cards the others do not see when the hand is over.
    melds: list[list[str]]
    pile: list[int]  # From the bottom.
    cut: int
    wild: int
    stock: int
    scores: list[int]
    points: list[int]  # By seat, what its hand would count now.

    @classmethod
    def of(cls, hand: Hand) -> "Position":
        now, seats = hand.now, range(hand.rules.players)
        hands = [game_of(hand).groups(hand, seat) for seat in seats]
        return cls(
            hand.number,
            sum(map(is_draw, hand.history[: now.move_count])),
            hands,
            [cards_listed(now.known[seat], now.more.known[seat]) for seat in seats],
            [f"out of the {'game' if now.not_dealt >> s & 1 else 'hand'}" * (now.out >> s & 1) for s in seats],
            [seat for seat in seats if now.unshown >> seat & 1],
            [names_on_table(hand, number) for number in range(now.meld_count)],
            [1 << bit for bit in hand.pile[: hand.pile_size]],
            now.cut,
            now.wild,
            hand.stock_size,
            hand.scores[: len(seats)],
            [_points(hand, groups) for groups in hands],
        )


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
            yield Step(hand.dealer, Position.of(hand), about_upcard=about, knock_limit=limit)
        assert starts_a_choice(moves, index, hand.now.move_count)
        seat, played, restocks, start = hand.seat, choice_at(moves, index), hand.now.restocks, hand.now.move_count
        rating = None if seat in unrated else _rating(adviser, hand, played)
        for move in played:
            if not referee.hand_over:
                referee.play(move)
                index += 1
        outcome = referee.game.outcome(hand, labels) if referee.hand_over else ""
        made = hand.history[start : hand.now.move_count]
        yield Step(seat, Position.of(hand), made, hand.now.restocks > restocks, rating, outcome)
