"""This module completes a hand whose log lists only the cards that were seen.

A card that nobody saw dealt or drawn shows up when it is played, or at the end. It is then taken to be the earliest
unknown card that its holder received. Whether the moves are legal is left to the state machine.
"""

import copy
import random
from collections.abc import Sequence

from rummysim.common.errors import RecordError
from rummysim.engine.cards import ACE, CARD_NAMES, as_cards
from rummysim.engine.masks import DECK
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, ends_turn, goes_on_pile, is_knock, kind_of
from rummysim.engine.rules import Rules
from rummysim.engine.state import house_rules


class _Stock:
    """A `_Stock` is the deck or a new stock, in order. 0 stands for a card that is not known yet."""

    def __init__(self, cards: int, listed: Sequence[int]) -> None:
        self.cards = [*listed, *[0] * (cards.bit_count() - len(listed))]
        self.unplaced, self.drawn = cards & ~sum(listed), 0

    def place(self, card: int, place: int) -> None:
        self.cards[place] = card
        self.unplaced &= ~card

    def completed(self, chance: random.Random | None) -> list[int]:
        cards = [card._mask for card in as_cards(self.unplaced)]
        spare = iter(chance.sample(cards, len(cards)) if chance else cards)
        return [card or next(spare, 0) for card in self.cards]


class HiddenCards:
    """`HiddenCards` follows one hand's moves. `deck` and `restocks` may stop short, and hold 0 for an unseen card."""

    def __init__(
        self, rules: Rules, players: int, dealer: int, deck: Sequence[int], restocks: Sequence[Sequence[int]]
    ) -> None:
        self._rules, self._players, self._restocks = house_rules(rules, players), players, restocks
        self._stocks, self._held = [_Stock(DECK, deck)], [0] * players
        self._open: list[list[tuple[_Stock, int]]] = [[] for _ in range(players)]
        self._origin: dict[int, _Stock] = {}  # The latest stock of each card that has been restocked.
        self._seat = (dealer + 1) % players
        self._knocker: int | None = None
        self.guessed_seats = 0  # A bit for each seat that has held a card which was not seen.
        for count in range(players * rules.cards_dealt(players)):
            self._draw_stock((self._seat + count) % players, 0)
        stock = self._stocks[0]
        if not stock.cards[stock.drawn]:
            raise RecordError(
                f"the first card of the discard pile is not given; with a hand_size of {rules.cards_dealt(players)}, "
                f"it is card {stock.drawn + 1} of the deck"
            )
        self._pile = [stock.cards[stock.drawn]]
        stock.drawn += 1

    def _restock(self) -> None:
        cards, number = self._pile[:-1], len(self._stocks) - 1
        known = cards if self._rules.restock_turns_over or len(cards) == 1 else []
        listed = self._restocks[number] if number < len(self._restocks) else []
        merged = [card or other for card, other in zip(listed, known, strict=False)]
        self._stocks.append(_Stock(sum(set(cards)), [*merged, *listed[len(merged) :], *known[len(merged) :]]))
        self._origin |= dict.fromkeys(cards, self._stocks[-1])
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
            if card or not named & stock.unplaced:
                instead = f"its top card is {CARD_NAMES[card]}" if card else "it is elsewhere"
                raise RecordError(f"{CARD_NAMES[named]} cannot come from the stock: {instead}")
            stock.place(card := named, stock.drawn)
        if not card:
            self._open[seat].append((stock, stock.drawn))
            self.guessed_seats |= 1 << seat
        self._held[seat] |= card
        stock.drawn += 1

    def show(self, seat: int, cards: int) -> None:
        """Notes that the seat holds these cards, and puts each in the place of an unknown card that it received."""
        cards &= ~self._held[seat]
        while cards:
            card = cards & -cards
            cards ^= card
            stock = self._origin.get(card, self._stocks[0])
            slot = next((slot for slot in self._open[seat] if slot[0] is stock), None)
            if slot and card & stock.unplaced:
                self._open[seat].remove(slot)
                stock.place(card, slot[1])
                self._held[seat] |= card

    def follow(self, move: int) -> None:
        kind, cards, seat = kind_of(move), move & DECK, self._seat
        if kind == DRAW_STOCK:
            self._draw_stock(seat, cards)
        elif kind == DRAW_DISCARD:
            top = self._pile.pop() if self._pile else cards
            if cards and cards != top:
                raise RecordError(f"the top discard is {CARD_NAMES[top]}, not {CARD_NAMES[cards]}")
            self._held[seat] |= top
        else:
            self.show(seat, cards)
            self._held[seat] &= ~cards
            if goes_on_pile(move):
                self._pile.append(cards)
            if is_knock(move):
                self._knocker = seat
            if ends_turn(move):
                self._seat = (seat + 1) % self._players

    @property
    def unknown_seats(self) -> list[int]:
        """Returns the seats that hold a card which has never been seen."""
        return [seat for seat, places in enumerate(self._open) if places]

    def stocks(self, chance: random.Random | None = None) -> list[list[int]]:
        """Returns the deck and each new stock, with the cards that were never seen in the places that are left."""
        stocks = copy.deepcopy(self._stocks) if self._knocker is not None else self._stocks
        # A knocker gets the cheapest cards, since these make its knock legal if any cards do.
        for _, place in self._open[self._knocker] if self._knocker is not None else ():
            unplaced = as_cards(stocks[0].unplaced)
            cheapest = min(unplaced, key=lambda card: self._rules.ace_points if card.rank == ACE else card.points)
            stocks[0].place(cheapest._mask, place)
        return [stock.completed(chance) for stock in stocks]
