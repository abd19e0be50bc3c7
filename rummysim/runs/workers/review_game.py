"""This module asks a second strategy, the critic, what it would have done at each turn of a game that was played."""

from collections import Counter
from dataclasses import dataclass, field

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.players import tell_hand_ended
from rummysim.engine.comparing import other_draw
from rummysim.engine.moves import choice_at, move_text, starts_a_choice
from rummysim.engine.state import DRAWING, Hand
from rummysim.records.referee import Referee, would_play
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.workers.shared_state import PLAYING
from rummysim.runs.workers.worker import Worker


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


def review_game(worker: Worker, game: int, referee: Referee, seat: int, moves: list[int]) -> Review:
    """Shows the job's only entrant each position that `seat` faced, in order, and returns where it differs."""
    plan, shared, review, trial = worker.job.plan, worker.shared, Review(games=1), Hand()
    referee.install_greedy_seat()
    critic = 0
    referee.seal([plan.strategies[critic].sealed] * referee.players)
    hand, bot, shared.in_batch = referee.hand, worker.bot(critic), False

    def hand_ended() -> None:
        with shared.doing(PLAYING, critic):
            tell_hand_ended(player, hand, seat)

    player = bot.player(seat, referee.players, referee.rules, referee.key)
    try:
        for index, _ in enumerate(referee.replay(moves, hand_ended)):
            if hand.seat != seat or not starts_a_choice(moves, index, hand.now.move_count):
                continue
            with shared.doing(PLAYING, critic):
                played, instead = choice_at(moves, index), would_play(player, hand, trial)
            if hand.phase <= DRAWING:
                faced, kind = other_draw(hand, played[0], instead[0])
            else:
                faced, kind = referee.game.compare(hand, played, instead)
            review.decisions.update(faced)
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
    finally:
        with shared.doing(PLAYING, critic):
            player.close()
    return review
