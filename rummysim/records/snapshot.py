"""This module builds a hand's state from what one player sees at one moment, without the moves that led there."""

from collections.abc import Sequence
from dataclasses import dataclass

from rummysim.common.errors import InputError
from rummysim.common.text import counted
from rummysim.engine import melds
from rummysim.engine.cards import CARD_NAMES, card_names
from rummysim.engine.game_type import Clues, game_of
from rummysim.engine.masks import DECK
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, by_seat, encode
from rummysim.engine.rules import Rules
from rummysim.engine.state import NOBODY, Hand, house_rules
from rummysim.games import game_type


def _names(cards: int) -> str:
    return " ".join(card_names(cards))


@dataclass(frozen=True)
class Snapshot:
    """A `Snapshot` is one player's position. Cards are masks. Lists go by seat, except the table's and the pile's."""

    rules: Rules
    seat: int
    held: int
    discards: Sequence[int]
    table: Sequence[int]
    laid_by: Sequence[int]
    hand_sizes: Sequence[int]
    scores: Sequence[int]
    known: Sequence[int]
    has_laid: Sequence[bool]  # On an earlier turn.
    clues: Clues
    drawn: int = 0  # The card drawn this turn, if it is known.
    taken: bool = False  # The drawn card came from the discard pile.
    turn: int = 0
    dealer: int = 0
    number: int = 0
    restocks: int = 0
    restocked: int = 0
    melds_this_turn: int = 0
    upcard: int = 0

    @property
    def _is_showdown(self) -> bool:
        return game_type(self.rules.game).has_showdown and (self.clues.showing or bool(self.table))

    def _in_sight(self) -> int:
        places = [("in the hand", self.held), *(("among the discards", card) for card in self.discards)]
        places += [("on the table", meld) for meld in self.table]
        places += [(f"known in seat {s}'s hand", cards) for s, cards in enumerate(self.known) if s != self.seat]
        seen = 0
        for place, cards in places:
            if twice := seen & cards & -(seen & cards):
                first = next(name for name, others in places if others & twice)
                where = f"{place} twice" if first == place else f"both {first} and {place}"
                raise InputError(f"{CARD_NAMES[twice]} is {where}, and the deck has only one.")
            seen |= cards
        return seen

    def _check_seat(self, seat: int) -> None:
        size, known, dealt = self.hand_sizes[seat], self.known[seat], self.rules.cards_dealt(len(self.scores))
        if size > dealt + (self._is_showdown or (seat == self.seat and self.clues.has_drawn)):
            raise InputError(
                f"Seat {seat} cannot hold {size} cards: hand_size is {dealt}, with one more only after a draw."
            )
        if size < 1 and not self._is_showdown:
            raise InputError(f"Seat {seat} has no cards, so it has gone out and the hand is over.")
        if known.bit_count() > size:
            raise InputError(
                f"Seat {seat} holds {counted(size, 'card')}, so it cannot be known to hold {_names(known)}."
            )
        if self.scores[seat] >= self.rules.target:
            raise InputError(f"With {self.scores[seat]} points the game is over, since target is {self.rules.target}.")

    def _check(self) -> None:
        for seat in range(len(self.scores)):
            self._check_seat(seat)
        if self.hand_sizes[self.seat] != self.held.bit_count():
            raise InputError(
                f"hand_sizes gives seat {self.seat} {counted(self.hand_sizes[self.seat], 'card')}, "
                f"but its hand has {self.held.bit_count()}."
            )
        if strays := self.known[self.seat] & ~self.held:
            raise InputError(f"Seat {self.seat} is known to hold {_names(strays)}, but its hand does not have that.")
        if not (self.discards or self.clues.has_drawn or self._is_showdown):
            raise InputError("A player who is to draw always has a discard to take. Give the discards.")
        if self.turn >= self.rules.max_turns + self._is_showdown:
            raise InputError(f"After {self.turn} turns the hand is over, since max_turns is {self.rules.max_turns}.")

    def _lay_table(self, hand: Hand) -> None:
        now = hand.now
        for number, (meld, seat) in enumerate(zip(self.table, self.laid_by, strict=True)):
            if not melds.is_meld(hand.rules, meld):
                raise InputError(f"{_names(meld) or 'An empty meld'} is not a set or a run, with ace={self.rules.ace}.")
            fits = melds.accepted_by(hand.rules, meld)
            hand.melds[number], hand.fits[number], hand.laid_by[number] = meld, fits, seat
            now.fourths |= fits * melds.is_set(meld)
            now.run_ends |= fits * (not melds.is_set(meld))
            now.opened |= 1 << seat
        now.meld_count, now.on_table = len(self.table), sum(self.table)
        now.fourths &= ~now.on_table
        now.run_ends &= ~now.on_table

    def _place_hidden(self, hand: Hand, hidden: int) -> None:
        """Places the hidden cards in any way that fits, as a view shows them only after `imagine` redeals them."""
        lacking = [size - known.bit_count() for size, known in zip(self.hand_sizes, self.known, strict=True)]
        lacking[self.seat] = 0
        if (stock := hidden.bit_count() - sum(lacking)) < 0:
            raise InputError(f"The position needs {52 - stock} cards, and the deck has 52. Check hand_sizes.")
        if self.restocks and stock > (hidden & self.restocked).bit_count():
            raise InputError(f"The stock has {counted(stock, 'card')}, which is more than is left of the restock.")
        cards = sorted((card for card in CARD_NAMES if card & hidden), key=lambda card: bool(card & self.restocked))
        for seat, count in enumerate(lacking):
            hand.now.hands[seat] = self.known[seat] | sum(cards.pop(0) for _ in range(count))
        hand.now.hands[self.seat] = self.held
        hand.stock_size, hand.stock[52 - stock : 52] = stock, [card.bit_length() - 1 for card in cards]

    def state(self) -> Hand:
        """Returns the position as a `Hand`. Raises InputError if the position is impossible."""
        players, in_sight = len(self.scores), self._in_sight()
        hand = Hand(rules=house_rules(self.rules, players), seat=self.seat, dealer=self.dealer, winner=NOBODY)
        self._check()
        self._lay_table(hand)
        self._place_hidden(hand, DECK & ~in_sight)
        now = hand.now
        hand.number, hand.scores[:players], now.known[:players] = self.number, self.scores, self.known
        hand.pile_size = len(self.discards)
        hand.pile[: hand.pile_size] = [card.bit_length() - 1 for card in self.discards]
        hand.upcard = self.upcard or (self.discards[0] if self.discards else self.drawn or self.held & -self.held)
        now.in_pile, now.turn, now.restocks, now.restocked = (
            sum(self.discards),
            self.turn,
            self.restocks,
            self.restocked,
        )
        now.first_lay[:players] = [max(self.turn, 1) * laid for laid in self.has_laid]
        if self.clues.has_drawn and self.has_laid[self.seat] and self.turn < players:  # This is its first turn.
            now.first_lay[self.seat] = self.turn + 1
        now.melds_this_turn, now.barred = self.melds_this_turn, self.drawn * self.taken * (not self.rules.rediscard)
        now.known[self.seat] |= self.drawn * self.taken & self.held
        if self.drawn:
            hand.history[0] = encode(DRAW_DISCARD if self.taken else DRAW_STOCK, self.drawn) | by_seat(self.seat)
            now.move_count = 1
        game_of(hand).set_up(hand, self.clues)
        return hand
