"""This module completes a hand whose log lists only the cards that were seen.

A card that nobody saw dealt or drawn shows up when it is played, or at the end. It is then taken to be the earliest
unknown card that its holder received from a stock that had it. Whether the moves are legal is left to the state
machine.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from rummysim.common.errors import RecordError
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.game_type import game_for
from rummysim.engine.masks import ANY_CARD, JOKER
from rummysim.engine.melds import points
from rummysim.engine.moves import (
    DRAW_DISCARD,
    DRAW_STOCK,
    cards_in,
    ends_turn,
    goes_on_pile,
    is_declaration,
    is_drop,
    is_knock,
    is_swap,
    kind_of,
)
from rummysim.engine.multisets import cards_listed
from rummysim.engine.rules import Rules
from rummysim.engine.state import house_rules

_MOST_TRIES = 20_000
# How sure a card of a deck is: the log puts it there; it is among the undrawn cards, in some order; or it is a guess.
PLACED, UNDRAWN, GUESSED = range(3)
# When a log shows a card of a deck: in its place; only when it is played or left; or never.
AT_ONCE, LATER, NEVER = range(3)


def seats_in_turn(players: int, dealer: int, out: int) -> list[int]:
    """Returns the seats without a bit in `out`, from the dealer's left."""
    return [seat % players for seat in range(dealer + 1, dealer + 1 + players) if not out >> seat % players & 1]


class _Stock:
    """A `_Stock` is the deck or a new stock, in order. 0 stands for a card that is not known yet."""

    def __init__(self, cards: Sequence[int], listed: Sequence[int]) -> None:
        self.cards = [*listed, *[0] * (len(cards) - len(listed))]
        self.unplaced, self.drawn = Counter(cards), 0
        self.is_placed = list(map(bool, self.cards))
        self.unplaced.subtract(listed)

    def place(self, card: int, place: int) -> None:
        """Puts a card, or 0, in a place."""
        self.unplaced[self.cards[place]] += 1
        self.unplaced[card] -= 1
        self.cards[place] = card

    def spare_cards(self) -> list[int]:
        return sorted(card for card in self.unplaced.elements() if card)

    def completed(self, chance: random.Random | None) -> list[int]:
        cards = self.spare_cards()
        spare = iter(chance.sample(cards, len(cards)) if chance else cards)
        return [card or next(spare, 0) for card in self.cards]


_Slot = tuple[_Stock, int]  # The place in a stock of a card that a seat received unseen.


class HiddenCards:
    """`HiddenCards` follows one hand's moves. `deck` and `restocks` may stop short, and hold 0 for an unseen card.

    `out` has a bit for each seat that is out of the game.
    """

    def __init__(
        self, rules: Rules, players: int, dealer: int, deck: Sequence[int], restocks: Sequence[Sequence[int]], out: int
    ) -> None:
        self._rules, self._restocks = house_rules(rules, players), restocks
        self._stocks = [_Stock(cards_listed(self._rules.deck_once, self._rules.deck_more), deck)]
        self._held: list[list[int]] = [[] for _ in range(players)]
        self._slots: list[list[_Slot]] = [[] for _ in range(players)]
        self._guesses: list[tuple[int, list[_Slot]]] = []  # Each card that has shown up, and where it may be from.
        self._seats = seats_in_turn(players, dealer, out)  # The first is to move.
        self._knocker: int | None = None
        self.declarers: list[int] = []
        self.guessed_seats = 0  # A bit for each seat that has held a card which was not seen.
        for seat in self._seats * rules.cards_dealt(players):
            self._draw_stock(seat, 0)
        stock = self._stocks[0]
        for name in [*["cut card"] * game_for(rules).cards_cut, "first card of the discard pile"]:
            if not stock.cards[stock.drawn]:
                raise RecordError(
                    f"the {name} is not given; with a hand_size of {rules.cards_dealt(players)}, "
                    f"it is card {stock.drawn + 1} of the deck"
                )
            self._pile = [stock.cards[stock.drawn]]
            stock.drawn += 1

    def _restock(self) -> None:
        cards, number = self._pile[:-1], len(self._stocks) - 1
        known = cards if self._rules.restock_turns_over or len(cards) == 1 else []
        listed = self._restocks[number] if number < len(self._restocks) else []
        merged = [card or other for card, other in zip(listed, known, strict=False)]
        self._stocks.append(_Stock(cards, [*merged, *listed[len(merged) :], *known[len(merged) :]]))
        del self._pile[:-1]

    def _draw_stock(self, seat: int, named: int) -> None:
        stock = self._stocks[-1]
        if stock.drawn == len(stock.cards):
            if len(self._pile) < 2 or len(self._stocks) > self._rules.max_restocks:
                if named:
                    raise RecordError("the stock is empty and may not be restocked, so this draw gets no card")
                return
            self._restock()
            stock = self._stocks[-1]
        card = stock.cards[stock.drawn]
        if named and card != named:
            if card or not self._place(named, [(stock, stock.drawn)]):
                instead = f"its top card is {CARD_NAMES[card]}" if card else "it is elsewhere"
                raise RecordError(f"{CARD_NAMES[named]} cannot come from the stock: {instead}")
            card, stock.is_placed[stock.drawn] = named, True
        if card:
            self._held[seat].append(card)
        else:
            self._slots[seat].append((stock, stock.drawn))
            self.guessed_seats |= 1 << seat
        stock.drawn += 1

    def _free_slots(self, card: int, slots: Sequence[_Slot]) -> list[_Slot]:
        """Returns the earliest free slot in each stock that still has the card, the latest stock first."""
        free = {stock: place for stock, place in reversed(slots) if not stock.cards[place] and stock.unplaced[card] > 0}
        return list(free.items())

    def _place_all(self, guesses: list[tuple[int, list[_Slot]]]) -> bool:
        self._tries_left -= 1
        if not guesses or self._tries_left < 0:
            return not guesses
        options = [self._free_slots(*guess) for guess in guesses]
        hardest = min(range(len(guesses)), key=lambda number: len(options[number]))
        card, slots = guesses[hardest]
        for stock, _ in options[hardest]:
            # The latest slot, since a card that showed up sooner may need an earlier one.
            place = max(place for one, place in slots if one is stock and not stock.cards[place])
            stock.place(card, place)
            if self._place_all(guesses[:hardest] + guesses[hardest + 1 :]):
                return True
            stock.place(0, place)
        return False

    def _place(self, card: int, slots: list[_Slot]) -> bool:
        """Puts a card in one of the slots, and returns whether it could. With copies, earlier guesses may move."""
        if free := self._free_slots(card, slots):
            free[0][0].place(card, free[0][1])
        elif self._rules.tags and len(self._stocks) > 1:
            before = {(stock, place): stock.cards[place] for _, own in self._guesses for stock, place in own}
            for stock, place in before:
                stock.place(0, place)
            self._tries_left = _MOST_TRIES
            if not self._place_all([*self._guesses, (card, slots)]):
                for (stock, place), earlier in before.items():
                    stock.place(earlier, place)
                return False
        else:
            return False
        self._guesses.append((card, slots))
        return True

    def show(self, seat: int, cards: Iterable[int]) -> None:
        """Notes that the seat holds these cards, and puts each in the place of an unknown card that it received."""
        unmatched = self._held[seat].copy()
        for card in filter(None, cards):
            if card in unmatched:
                unmatched.remove(card)
            elif self._place(card, self._slots[seat].copy()):
                self._held[seat].append(card)

    def follow(self, move: int) -> None:
        kind, card, seat = kind_of(move), move & ANY_CARD, self._seats[0]
        held = self._held[seat]
        if kind == DRAW_STOCK:
            self._draw_stock(seat, card)
        elif kind == DRAW_DISCARD:
            top = self._pile.pop() if self._pile else card
            if card and card != top:
                raise RecordError(f"the top discard is {CARD_NAMES[top]}, not {CARD_NAMES[card]}")
            held.append(top)
        else:
            self.show(seat, cards := cards_listed(*cards_in(move)))
            for played in cards:
                if played in held:
                    held.remove(played)
            held += [JOKER] * is_swap(move)
            if goes_on_pile(move):
                self._pile.append(card)
            self.declarers += [seat] * is_declaration(move)
            if is_knock(move):
                self._knocker = seat
            if ends_turn(move):
                # If play goes on after a declaration, that was wrong, and its maker is out.
                self._seats = self._seats[1:] + [seat] * (
                    len(self._seats) == 1 or not (is_drop(move) or is_declaration(move))
                )

    @property
    def unknown_seats(self) -> list[int]:
        """Returns the seats that hold a card which has never been seen."""
        return [seat for seat, slots in enumerate(self._slots) if not all(stock.cards[place] for stock, place in slots)]

    def sureness(self) -> bytes:
        """Returns PLACED, UNDRAWN or GUESSED for each card of `stocks`."""
        is_open = self.unknown_seats or (self.guessed_seats and len(self._stocks) > 1)
        return bytes(
            PLACED if is_placed else GUESSED if is_open or place < stock.drawn else UNDRAWN
            for stock in self._stocks
            for place, is_placed in enumerate(stock.is_placed)
        )

    def sightings(self) -> bytes:
        """Returns AT_ONCE, LATER or NEVER for each card of `stocks`."""
        return bytes(
            AT_ONCE if is_placed else LATER if card else NEVER
            for stock in self._stocks
            for card, is_placed in zip(stock.cards, stock.is_placed, strict=True)
        )

    def stocks(self, chance: random.Random | None = None) -> list[list[int]]:
        """Returns the deck and each new stock, with the cards that were never seen in the places that are left."""
        deck, slots = self._stocks[0], [] if self._knocker is None else self._slots[self._knocker]
        unknown = [place for stock, place in slots if stock is deck and not deck.cards[place]]
        # A knocker gets the cheapest cards, since these make its knock legal if any cards do.
        for place, card in zip(unknown, sorted(deck.spare_cards(), key=lambda c: points(self._rules, c)), strict=False):
            deck.place(card, place)
        completed = [stock.completed(chance) for stock in self._stocks]
        for place in unknown:
            deck.place(0, place)
        return completed
