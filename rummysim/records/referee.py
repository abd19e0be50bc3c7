"""A `Referee` steps one game from Python, move by move, on the engine's state machine."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.bots.players import Player
from rummysim.engine import game_loop, random_streams, scoring, seam, steps
from rummysim.engine.copies import copy_hand, packed_hand, small_hand, unpacked_hand
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import MOST_SEATS, OVER, Hand, Seat, house_rules

_house_rules = functools.lru_cache(64)(house_rules)


class Referee:
    """A `Referee` deals and shuffles from a seed and a board as a run does, once any given `cards` are used up.

    `cards` holds bit positions: each deck, and each new stock, in the order in which the game needs them.
    """

    _sealed = 0  # A bit for each sealed seat.

    def __init__(
        self, rules: Rules, players: int, seed: int = 0, board: int = 0, dealer: int | None = None, cards: bytes = b""
    ) -> None:
        self.rules, self.players, self._dealer, self._given = rules, players, dealer, cards
        self.hand = small_hand(_house_rules(rules, players))
        self.game, self.deck = game_for(rules), list[int]()
        self.start_game(seed, board)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"hand": packed_hand(self.hand)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.hand = unpacked_hand(state["hand"], small_hand(_house_rules(self.rules, self.players)))
        self.hand.greedy = Seat()  # The pickled addresses may be those of another process.

    def _take_given(self, count: int) -> list[int]:
        cards, self._given = self._given[:count], self._given[count:]
        return [1 << bit for bit in cards]

    @property
    def has_given_cards(self) -> bool:
        return bool(self._given)

    def seal(self, seats: Iterable[bool]) -> None:
        """Sets, for each seat, whether its random numbers must not give the deal away, from the next deal on."""
        self._sealed = sum(sealed << seat for seat, sealed in enumerate(seats))

    def start_game(self, seed: int, board: int) -> None:
        self.key = random_streams.board_key(seed, board)
        self.hand.number, self.hand.phase, self.hand.scores[:] = -1, OVER, [0] * MOST_SEATS

    @property
    def scores(self) -> list[int]:
        return self.hand.scores[: self.players]

    @property
    def hand_over(self) -> bool:
        return self.hand.phase == OVER

    @property
    def game_over(self) -> bool:
        return self.hand.number >= 0 and self.hand_over and scoring.game_over(self.hand)

    def winner(self, forfeited: int = 0) -> int | None:
        return scoring.sole_seat(scoring.leaders(self.hand, forfeited)) if self.game_over else None

    @property
    def next_dealer(self) -> int:
        if self.hand.number < 0:
            return game_loop.first_dealer(self.key, self.players) if self._dealer is None else self._dealer
        return seam.next_dealer(self.hand)

    def deal(self, deck: Sequence[int] | None = None, dealer: int | None = None) -> None:
        """Deals the next hand. `deck`, if given, holds card masks, top first."""
        hand, dealer = self.hand, self.next_dealer if dealer is None else dealer
        hand.number += 1
        size = self.rules.deck_size
        if not (deck := deck or self._take_given(size)):
            shuffled = game_loop.Deck()
            game_loop.shuffle_deck(shuffled, size, self.key, hand.number)
            deck = [1 << bit for bit in shuffled.cards[:size]]
        self.deck = list(deck)
        self.stack(deck)
        game_loop.seed_hand(hand, self.key, self._sealed)
        seam.deal(hand, dealer)

    @property
    def stock(self) -> list[int]:
        return [1 << bit for bit in self.stock_bytes(self.hand.stock_size)]

    def stock_bytes(self, count: int) -> bytes:
        """Returns the bit positions of the last cards of the deck or the stock."""
        return bytes(self.hand.stock)[self.rules.deck_size - count : self.rules.deck_size]

    def stack(self, cards: Sequence[int]) -> None:
        """Puts the stock in this order."""
        self.hand.stock[self.rules.deck_size - len(cards) : self.rules.deck_size] = [
            card.bit_length() - 1 for card in cards
        ]

    def restock_for(self, move: int) -> bool:
        """Restocks now if the move would, so that the caller can see or set the new stock. Returns whether it did."""
        if not (steps.needs_restock(self.hand, move) and steps.restock(self.hand)):
            return False
        self.stack(self._take_given(self.hand.stock_size))
        return True

    def play(self, move: int) -> int:
        """Plays the move and returns 0, or returns the rule that the move would break."""
        if self._given:
            self.restock_for(move)
        return int(self.game.functions[seam.apply](self.hand, move))

    def install_greedy_seat(self) -> None:
        seat_greedy(self.hand)

    def replay(self, moves: Sequence[int], hand_ended: Callable[[], None] | None = None) -> Iterator[int]:
        """Deals as needed, and yields each move just before it is made."""
        for move in moves:
            if self.hand_over:
                if hand_ended and self.hand.number >= 0:
                    hand_ended()
                self.deal()
            yield move
            if fault := self.play(move):
                raise ValueError(f"a stored move is not legal: {self.game.faults[fault]}")


def ask(player: Player, hand: Hand) -> None:
    """Has a player make the next decision. The player is asked to lay only if there is something to lay."""
    if seam.play_hand(hand, Seating()) == ASKING:
        player.move(hand)


def would_play(player: Player, hand: Hand, trial: Hand) -> list[int]:
    """Returns the player's draw, or else the rest of its turn, as played on `trial`, a copy of the hand."""
    copy_hand(trial, hand)
    while steps.is_choosing(trial, hand):
        ask(player, trial)
    hand.rng[hand.seat] = trial.rng[hand.seat]
    player.take_back(hand.now.move_count)
    return trial.history[hand.now.move_count : trial.now.move_count]
