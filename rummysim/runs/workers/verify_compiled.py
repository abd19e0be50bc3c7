"""This module tests a bot's machine code against its Python: on sample games before first use, and during runs."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rummysim.bots.compiled.differences import MiscompiledError, compare
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.bots.compiled.player import CompiledPlayer
from rummysim.bots.failures import StrategyFailedError
from rummysim.bots.hosts.hosted import Hosts
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.engine import seam
from rummysim.engine.copies import copy_hand
from rummysim.engine.faults import LEGAL
from rummysim.engine.game_type import GameType
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import Hand
from rummysim.jit.decorators import FAILED
from rummysim.records.referee import Referee
from rummysim.sandbox.process_tree import kill_tree

_SAMPLE_SECONDS, _SAMPLE_SEED = 1.0, 20_261
_LAST_GAME_SECONDS = 0.1


@contextmanager
def time_limit(hosts: Hosts, seconds: float) -> Iterator[threading.Event]:
    """Yields an event that is set once time is up. A move that runs on after that is ended by killing its host."""
    expired, done = threading.Event(), threading.Event()

    def watch() -> None:
        if not done.wait(seconds):
            expired.set()
        while not done.wait(_LAST_GAME_SECONDS):
            if pid := hosts.supervisor.waiting[0]:
                killed.append(pid)
                kill_tree(pid)

    killed: list[int] = []
    hosts.warm_up()
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield expired
    except (StrategyFailedError, MiscompiledError):
        if not killed:
            raise
    finally:
        done.set()
        watcher.join()


class GaveBackError(Exception):
    """This error means that machine code gave a move back to Python, so the game has no more machine code to test."""


class ComparingPlayer(Player):
    """A `ComparingPlayer` asks machine code and Python, and raises if their answers or random numbers differ."""

    def __init__(self, compiled: CompiledPlayer, interpreted: Player) -> None:
        self._compiled, self._interpreted, self._trial = compiled, interpreted, Hand()
        self.decisions = 0

    def move(self, hand: Hand) -> None:
        trial, seat = self._trial, hand.seat
        copy_hand(trial, hand)
        answer = self._compiled.answer(trial)
        if answer == FAILED:
            self._interpreted.move(hand)
            raise GaveBackError(self._compiled.why_it_gave_back())
        compare(self._interpreted, hand, answer, illegal=seam.play_answer(trial, answer) != LEGAL)
        if trial.rng[seat].state != hand.rng[seat].state:
            raise MiscompiledError("its machine code draws other random numbers than Python. The fault is rummysim's.")
        self.decisions += 1

    def hand_ended(self, hand: Hand) -> None:
        self._interpreted.hand_ended(hand)
        if not self._compiled.hears(hand):
            raise GaveBackError(self._compiled.why_it_gave_back())

    def close(self) -> None:
        self._interpreted.close()


def _play_sample(game: GameType, comparing: ComparingPlayer, number: int, tick: Callable[[], None]) -> None:
    rules = game.sample_rules[number % len(game.sample_rules)]
    sizes = [size for size in (2, 3, 2, 4, 2) if rules.suits(size)]
    players = sizes[number % len(sizes)]
    referee = Referee(rules, players, _SAMPLE_SEED, number)
    seating = Seating()
    referee.install_greedy_seat()
    for seat in range(players):
        if seat != number % players:
            seating.seats[seat] = greedy_seat(game)
    while not referee.game_over:
        referee.deal()
        while seam.play_hand(referee.hand, seating) == ASKING:
            comparing.move(referee.hand)
            tick()
        tell_hand_ended(comparing, referee.hand, number % players)


def verify_on_sample(
    hosts: Hosts, new_player: Callable[[], ComparingPlayer], most: int, tick: Callable[[], None]
) -> str:
    """Tests machine code on sample games, and returns why it must not be used, or an empty string."""
    given_back: Counter[str] = Counter()
    games = 0
    try:
        with time_limit(hosts, _SAMPLE_SECONDS) as expired:
            while games < most and not expired.is_set():
                games += 1
                try:
                    with closing(new_player()) as player:
                        _play_sample(hosts.game, player, games - 1, tick)
                except StrategyFailedError:
                    pass  # The failure is the strategy's own, so the run itself will report it.
                except GaveBackError as reason:
                    given_back[str(reason)] += 1
    except MiscompiledError as error:
        return error.reason
    if given_back.total() > games / 2:
        return f"{given_back.most_common(1)[0][0]} (Python had to take over in most games)"
    return ""
