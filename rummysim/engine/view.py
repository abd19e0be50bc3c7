"""What a seat may know, read-only. Compiled, it reads the real state; interpreted, a disguised copy."""

from rummysim.engine import random_streams
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.masks import DECK
from rummysim.engine.moves import Move, as_move, as_seen_by
from rummysim.engine.solver import may_lay_off, may_meld
from rummysim.engine.state import Hand, HouseRules
from rummysim.engine.state_machine import allowed_discards, next_seat
from rummysim.native.decorators import Series, T, Wrapper, converter, inline, python_form, with_plain_ints
from rummysim.native.instructions import count_bits


class OfHand(Wrapper):
    __slots__ = ("_state",)
    _slot = "_state"
    _holds = Hand
    _state: Hand


class _BySeat(OfHand, Series[T]):
    def __len__(self) -> int:
        return self._state.rules.players


class _ByMeld(OfHand, Series[T]):
    def __len__(self) -> int:
        return self._state.now.meld_count


class Scores(_BySeat[int]):
    def _at(self, index: int) -> int:
        return self._state.scores[index]


class HandSizes(_BySeat[int]):
    def _at(self, index: int) -> int:
        return count_bits(self._state.now.hands[index])


class HasLaid(_BySeat[bool]):
    def _at(self, index: int) -> bool:
        return self._state.now.first_lay[index] != 0


class KnownBy(_BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.known[index])


class PassedBy(_BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.passed[index])


class ThrownBy(_BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.thrown[index])


class Melds(_ByMeld[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.melds[index])


class LaidBy(_ByMeld[int]):
    def _at(self, index: int) -> int:
        return self._state.laid_by[index]


class Discards(OfHand, Series[Card]):
    def __len__(self) -> int:
        return self._state.pile_size

    def _at(self, index: int) -> Card:
        return as_card(1 << self._state.pile[index])


class History(OfHand, Series[Move]):
    def __len__(self) -> int:
        return self._state.now.move_count

    def _at(self, index: int) -> Move:
        return as_move(as_seen_by(self._state.history[index], self._state.seat))


class RulesInPlay(Wrapper):
    """The house rules by name. Those that take a word are here as questions."""

    __slots__ = ("_state",)
    _slot = "_state"
    _holds = HouseRules
    _state: HouseRules

    target = property(lambda self: self._state.target)
    hand_size = property(lambda self: self._state.hand_size)
    ace_high = property(lambda self: self._state.high_aces != 0)
    ace_around = property(lambda self: self._state.round_aces != 0)
    ace_points = property(lambda self: self._state.ace_points)
    one_meld_per_turn = property(lambda self: self._state.one_meld_per_turn != 0)
    layoff_needs_meld = property(lambda self: self._state.layoff_needs_meld != 0)
    must_discard = property(lambda self: self._state.must_discard != 0)
    rediscard = property(lambda self: self._state.rediscard != 0)
    rummy_multiplier = property(lambda self: self._state.rummy_multiplier)
    restock_turns_over = property(lambda self: self._state.turn_over != 0)
    max_restocks = property(lambda self: self._state.max_restocks)
    stalemate_to_lowest = property(lambda self: self._state.lowest_wins != 0)
    max_turns = property(lambda self: self._state.max_turns)
    max_hands = property(lambda self: self._state.max_hands)


_rules = converter(RulesInPlay)
_scores = converter(Scores)
_hand_sizes = converter(HandSizes)
_has_laid = converter(HasLaid)
_known_by = converter(KnownBy)
_passed_by = converter(PassedBy)
_thrown_by = converter(ThrownBy)
_melds = converter(Melds)
_laid_by = converter(LaidBy)
_discards = converter(Discards)
_history = converter(History)


@inline
def known_to_mover(hand: Hand) -> int:
    known = hand.now.known
    return (known[0] | known[1] | known[2] | known[3]) & ~known[hand.seat]


@inline
def unseen_by_mover(hand: Hand) -> int:
    return DECK & ~(hand.now.hands[hand.seat] | hand.now.on_table | hand.now.in_pile | known_to_mover(hand))


class View(OfHand):
    """The game as the player to move sees it. It holds for one call of a strategy's function."""

    __slots__ = ()

    @property
    def hand(self) -> Cards:
        return as_cards(self._state.now.hands[self._state.seat])

    @property
    def allowed(self) -> Cards:
        return as_cards(allowed_discards(self._state))

    @property
    def top(self) -> Card:
        if not self._state.pile_size:
            raise IndexError("the discard pile is empty: its only card has just been taken")
        return as_card(1 << self._state.pile[self._state.pile_size - 1])

    @property
    def pile(self) -> Cards:
        return as_cards(self._state.now.in_pile)

    @property
    def discards(self) -> Discards:
        return _discards(self._state)

    @property
    def upcard(self) -> Card:
        return as_card(self._state.upcard)

    @property
    def stock(self) -> int:
        return self._state.stock_size

    @property
    def restocks(self) -> int:
        return self._state.now.restocks

    @property
    def restocked(self) -> Cards:
        return as_cards(self._state.now.restocked)

    @property
    def table(self) -> Melds:
        return _melds(self._state)

    @property
    def laid_by(self) -> LaidBy:
        return _laid_by(self._state)

    @property
    def on_table(self) -> Cards:
        return as_cards(self._state.now.on_table)

    @property
    def layoffs(self) -> Cards:
        return as_cards(self._state.now.run_ends | self._state.now.fourths)

    @property
    def may_meld(self) -> bool:
        return may_meld(self._state)

    @property
    def may_lay_off(self) -> bool:
        return may_lay_off(self._state)

    @property
    def rummy_possible(self) -> bool:
        first = self._state.now.first_lay[self._state.seat]
        return first == 0 or first > self._state.now.turn

    @property
    def known(self) -> Cards:
        return as_cards(known_to_mover(self._state))

    @property
    def unseen(self) -> Cards:
        return as_cards(unseen_by_mover(self._state))

    @property
    def known_by(self) -> KnownBy:
        return _known_by(self._state)

    @property
    def passed_by(self) -> PassedBy:
        return _passed_by(self._state)

    @property
    def thrown_by(self) -> ThrownBy:
        return _thrown_by(self._state)

    @property
    def has_laid(self) -> HasLaid:
        return _has_laid(self._state)

    @property
    def hand_sizes(self) -> HandSizes:
        return _hand_sizes(self._state)

    @property
    def scores(self) -> Scores:
        return _scores(self._state)

    @property
    def history(self) -> History:
        return _history(self._state)

    @property
    def seat(self) -> int:
        return self._state.seat

    @property
    def next_seat(self) -> int:
        return next_seat(self._state, self._state.seat)

    @property
    def players(self) -> int:
        return self._state.rules.players

    @property
    def dealer(self) -> int:
        return self._state.dealer

    @property
    def turn(self) -> int:
        return self._state.now.turn

    @property
    def hand_number(self) -> int:
        return self._state.number

    @property
    def rules(self) -> RulesInPlay:
        return _rules(self._state.rules)

    def random(self) -> float:
        return random_streams.fraction(self._state.rng[self._state.seat])

    @python_form(with_plain_ints)
    def random_below(self, bound: int) -> int:
        if not 1 <= bound <= 1 << 31:
            raise ValueError("the bound of random_below must be from 1 to 2**31")
        return random_streams.below(self._state.rng[self._state.seat], bound)


as_view = converter(View)
