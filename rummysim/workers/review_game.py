"""Asks a second strategy what it would have done at each turn of a game that was played."""

from collections import Counter
from dataclasses import dataclass, field

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.players import tell_hand_ended
from rummysim.engine import hand_loop
from rummysim.engine.masks import DECK
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, kind_of, move_text
from rummysim.engine.state import DRAWING, Hand
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.records.referee import Referee, would_play
from rummysim.workers.shared_state import LOADING, PLAYING
from rummysim.workers.worker import Worker

KINDS = {
    "took the discard": "draw",
    "left the discard": "draw",
    "held cards back": "lay",
    "laid sooner": "lay",
    "laid other cards": "lay",
    "discarded a higher card": "discard",
    "discarded a lower card": "discard",
    "discarded another suit": "discard",
}


@dataclass(frozen=True)
class Difference:
    kind: str
    game: int
    position: str
    played: str
    instead: str


@dataclass
class Review:
    games: int = 0
    decisions: Counter[str] = field(default_factory=Counter)
    differences: Counter[str] = field(default_factory=Counter)
    examples: list[Difference] = field(default_factory=list)

    def add(self, other: "Review", examples: int) -> None:
        self.games += other.games
        self.decisions += other.decisions
        self.differences += other.differences
        for example in other.examples:
            if sum(known.kind == example.kind for known in self.examples) < examples:
                self.examples.append(example)


def _laid(moves: list[int]) -> int:
    return sum(move & DECK for move in moves if kind_of(move) != DISCARD)


def _rank(move: int) -> int:
    return (move & DECK).bit_length() - 1 & 15


def _kind_of_difference(played: list[int], instead: list[int], drawing: bool) -> str | None:
    if drawing:
        took, would_take = (kind_of(moves[0]) == DRAW_DISCARD for moves in (played, instead))
        return None if took == would_take else "took the discard" if took else "left the discard"
    ours, theirs = _laid(played), _laid(instead)
    if ours != theirs:
        return "held cards back" if not ours & ~theirs else "laid sooner" if not theirs & ~ours else "laid other cards"
    if played[-1] & DECK == instead[-1] & DECK or kind_of(played[-1]) != DISCARD:
        return None
    lead = _rank(played[-1]) - _rank(instead[-1])
    return "discarded another suit" if not lead else f"discarded a {'higher' if lead > 0 else 'lower'} card"


def review_game(worker: Worker, game: int, referee: Referee, seat: int, moves: list[int]) -> Review:
    """The critic is the job's only entrant. It is shown every position that `seat` faced, in order."""
    plan, shared, review, trial = worker.job.plan, worker.shared, Review(games=1), Hand()
    referee.install_greedy_seat()
    critic = 0
    hand, bot, shared.in_batch = referee.hand, worker.bot(critic), False

    def hand_ended() -> None:
        with shared.doing(PLAYING, critic):
            tell_hand_ended(player, hand, seat)

    try:
        with shared.doing(LOADING, critic):
            player = bot.player(seat, referee.players, referee.rules, referee.key, worker.view_buffers[seat])
        for index, _ in enumerate(referee.replay(moves, hand_ended)):
            drawing = hand.phase == DRAWING
            if hand.seat != seat or not (drawing or kind_of(moves[index - 1]) <= DRAW_DISCARD):
                continue
            count = 1
            while not drawing and index + count < len(moves) and kind_of(moves[index + count]) > DRAW_DISCARD:
                count += 1
            with shared.doing(PLAYING, critic):
                played, instead = moves[index : index + count], would_play(player, hand, trial)
            kind = _kind_of_difference(played, instead, drawing)
            if drawing:
                review.decisions["draw"] += 1
            else:
                review.decisions["lay"] += hand_loop.could_lay(hand)
                review.decisions["discard"] += KINDS.get(kind or "") != "lay" and kind_of(played[-1]) == DISCARD
            if kind:
                review.differences[kind] += 1
                if review.differences[kind] == 1:
                    texts = (", ".join(map(move_text, chosen)) for chosen in (played, instead))
                    review.examples.append(Difference(kind, game, describe_position(hand), *texts))
        if referee.game_over:
            hand_ended()
    except StrategyFailedError as failed:
        label = plan.strategies[critic].label
        raise BatchFailedError(
            Failure(label, failed.kind, failed.reason, failed.trace, describe_position(hand), game)
        ) from None
    return review
