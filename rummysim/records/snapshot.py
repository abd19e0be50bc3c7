"""This module builds a hand's state from what one player sees at one moment, without the moves that led there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rummysim.common.errors import InputError
from rummysim.common.text import counted
from rummysim.engine import melds, seam
from rummysim.engine.cards import CARD_NAMES, check_copies
from rummysim.engine.game_type import Clues, game_for, game_of
from rummysim.engine.masks import DECK, JOKER
from rummysim.engine.moves import DRAW_DISCARD, DRAW_STOCK, by_seat, cards_in, encode, names_in
from rummysim.engine.multisets import cards_listed, multiset_of
from rummysim.engine.rules import Rules
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import MOST_MELDS, NOBODY, Hand, house_rules
from rummysim.engine.steps import new_meld


def _names(cards: Iterable[int]) -> str:
    return " ".join(map(CARD_NAMES.__getitem__, sorted(cards)))


def put_meld(hand: Hand, move: int, seat: int) -> bool:
    """Puts a seat's meld on the table of a position that is being set up, if the move lays a meld."""
    if hand.rules.tags:
        return bool(seam.put_meld(hand, move, seat))
    now, meld = hand.now, move & DECK
    if not melds.is_meld(hand.rules, meld):
        return False
    number, fits = new_meld(hand), melds.accepted_by(hand.rules, meld)
    hand.melds[number], hand.fits[number], hand.laid_by[number] = meld, fits, seat
    now.on_table |= meld
    now.fourths = (now.fourths | fits * melds.is_set(meld)) & ~now.on_table
    now.run_ends = (now.run_ends | fits * (not melds.is_set(meld))) & ~now.on_table
    return True


@dataclass(frozen=True)
class Snapshot:
    """A `Snapshot` is one player's position. Cards are lists of masks, by seat except for table and pile."""

    rules: Rules
    seat: int
    held: Sequence[int]
    discards: Sequence[int]
    table: Sequence[int]  # The move that lays each meld.
    laid_by: Sequence[int]
    hand_sizes: Sequence[int]
    scores: Sequence[int]
    known: Sequence[Sequence[int]]
    has_laid: Sequence[bool]  # On an earlier turn.
    clues: Clues
    drawn: int = 0  # The card drawn this turn, if it is known.
    taken: bool = False  # The drawn card came from the discard pile.
    turn: int = 0
    dealer: int = 0
    number: int = 0
    restocks: int = 0
    restocked: Sequence[int] = ()
    melds_this_turn: int = 0
    upcard: int = 0
    cut: int = 0
    dropped: int = 0  # A bit for each seat.

    @property
    def _is_showdown(self) -> bool:
        return game_for(self.rules).has_showdown and (self.clues.showing or bool(self.table))

    def _is_out(self, seat: int) -> bool:
        return self.rules.penalty_scoring and self.scores[seat] >= self.rules.target

    def _in_sight(self) -> list[int]:
        places = [
            ("in the hand", self.held),
            ("among the discards", self.discards),
            ("the cut", [self.cut] * bool(self.cut)),
        ]
        places += [("on the table", cards_listed(*cards_in(meld))) for meld in self.table]
        places += [(f"known in seat {s}'s hand", cards) for s, cards in enumerate(self.known) if s != self.seat]
        seen = [card for _, cards in places for card in cards]
        for card, count in Counter(seen).items() if self.rules.decks == 1 else ():
            if count > 1 and card != JOKER:
                first, place = [name for name, cards in places for one in cards if one == card][:2]
                where = f"{place} twice" if first == place else f"both {first} and {place}"
                raise InputError(f"{CARD_NAMES[card]} is {where}, and the deck has only one.")
        try:
            check_copies(seen, self.rules.decks, self.rules.jokers)
        except InputError as error:
            raise InputError(f"Among the cards in sight, {error}") from None
        return seen

    def _check_seat(self, seat: int) -> None:
        size, known, dealt = self.hand_sizes[seat], self.known[seat], self.rules.cards_dealt(len(self.scores))
        if size > dealt + (self._is_showdown or (seat == self.seat and self.clues.has_drawn)):
            raise InputError(
                f"Seat {seat} cannot hold {size} cards: hand_size is {dealt}, with one more only after a draw."
            )
        if self._is_out(seat):
            if seat == self.seat or size or sum(not self._is_out(other) for other in range(len(self.scores))) < 2:
                raise InputError(
                    f"With {self.scores[seat]} points seat {seat} is out, since target is {self.rules.target}."
                )
        elif size < 1 and not self._is_showdown:
            raise InputError(f"Seat {seat} has no cards, so it has gone out and the hand is over.")
        elif self.scores[seat] >= self.rules.target and not self.rules.zero_sum:
            raise InputError(f"With {self.scores[seat]} points the game is over, since target is {self.rules.target}.")
        if self.scores[seat] < 0 and not self.rules.zero_sum:
            raise InputError(f"A score cannot be {self.scores[seat]} under these rules.")
        if len(known) > size:
            raise InputError(
                f"Seat {seat} holds {counted(size, 'card')}, so it cannot be known to hold {_names(known)}."
            )

    def _check(self) -> None:
        for seat in range(len(self.scores)):
            self._check_seat(seat)
        if self.hand_sizes[self.seat] != len(self.held):
            raise InputError(
                f"hand_sizes gives seat {self.seat} {counted(self.hand_sizes[self.seat], 'card')}, "
                f"but its hand has {len(self.held)}."
            )
        playing = [s for s in range(len(self.scores)) if not (self._is_out(s) or self.dropped >> s & 1)]
        if self.seat not in playing or len(playing) < 2:
            raise InputError("The seat to move and at least one other must still be in the hand.")
        if len(self.table) > MOST_MELDS - len(self.held) // 3:
            raise InputError(f"No table has {len(self.table)} melds while a player still holds cards.")
        if self.table and not game_for(self.rules).has_table:
            raise InputError(f"Nothing is laid in {self.rules.title}, so there is no table.")
        if strays := list((Counter(self.known[self.seat]) - Counter(self.held)).elements()):
            raise InputError(f"Seat {self.seat} is known to hold {_names(strays)}, but its hand does not have that.")
        if not (self.discards or self.clues.has_drawn or self._is_showdown):
            raise InputError("A player who is to draw always has a discard to take. Give the discards.")
        if self.turn >= self.rules.max_turns + self._is_showdown:
            raise InputError(f"After {self.turn} turns the hand is over, since max_turns is {self.rules.max_turns}.")

    def _lay_table(self, hand: Hand) -> None:
        for move, seat in zip(self.table, self.laid_by, strict=True):
            if not put_meld(hand, move, seat):
                cards = " ".join(names_in(move)) or "An empty meld"
                raise InputError(f"{cards} is not a set or a run, with ace={self.rules.ace}.")
            hand.now.opened |= 1 << seat

    def _place_hidden(self, hand: Hand, in_sight: list[int]) -> None:
        """Places the hidden cards in any way that fits, as a view shows them only after `imagine` redeals them."""
        rules, now = hand.rules, hand.now
        hidden = Counter(cards_listed(rules.deck_once, rules.deck_more)) - Counter(in_sight)
        lacking = [size - len(known) for size, known in zip(self.hand_sizes, self.known, strict=True)]
        lacking[self.seat], restocked = 0, hidden & Counter(self.restocked)
        if (stock := hidden.total() - sum(lacking)) < 0:
            size = rules.deck_size
            raise InputError(f"The position needs {size - stock} cards, and the deck has {size}. Check hand_sizes.")
        if self.restocks and stock > restocked.total():
            raise InputError(f"The stock has {counted(stock, 'card')}, which is more than is left of the restock.")
        cards = [*(hidden - restocked).elements(), *restocked.elements()]
        for seat, count in enumerate(lacking):
            held = self.held if seat == self.seat else [*self.known[seat], *(cards.pop(0) for _ in range(count))]
            now.hands[seat], now.more.hands[seat] = multiset_of(held)
            now.known[seat], now.more.known[seat] = multiset_of(self.known[seat])
        hand.stock_size = stock
        hand.stock[rules.deck_size - stock : rules.deck_size] = [card.bit_length() - 1 for card in cards]

    def state(self) -> Hand:
        """Returns the position as a `Hand`. Raises InputError if the position is impossible."""
        players, in_sight = len(self.scores), self._in_sight()
        hand = Hand(rules=house_rules(self.rules, players), seat=self.seat, dealer=self.dealer, winner=NOBODY)
        self._check()
        self._lay_table(hand)
        self._place_hidden(hand, in_sight)
        now = hand.now
        hand.number, hand.scores[:players], now.cut = self.number, self.scores, self.cut
        now.not_dealt = eliminated(hand)
        now.out = now.not_dealt | self.dropped
        hand.pile_size = len(self.discards)
        hand.pile[: hand.pile_size] = [card.bit_length() - 1 for card in self.discards]
        hand.upcard = self.upcard or (self.discards[0] if self.discards else self.drawn or min(self.held, default=0))
        now.turn, now.restocks = self.turn, self.restocks
        now.in_pile, now.more.in_pile = multiset_of(self.discards)
        now.restocked, now.more.restocked = multiset_of(self.restocked)
        now.first_lay[:players] = [max(self.turn, 1) * laid for laid in self.has_laid]
        if self.clues.has_drawn and self.has_laid[self.seat] and self.turn < players:  # This is its first turn.
            now.first_lay[self.seat] = self.turn + 1
        now.melds_this_turn, now.barred = self.melds_this_turn, self.drawn * self.taken * (not self.rules.rediscard)
        now.known[self.seat] |= self.drawn * self.taken & now.hands[self.seat]
        if self.drawn:
            hand.history[0] = encode(DRAW_DISCARD if self.taken else DRAW_STOCK, self.drawn) | by_seat(self.seat)
            now.move_count = 1
        game_of(hand).set_up(hand, self.clues)
        return hand
