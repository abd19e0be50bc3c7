"""What a seat may know, read-only. Compiled, it reads the real state; interpreted, a disguised copy."""

from typing import TYPE_CHECKING

from rummysim.engine import random_streams, seam
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.describe import as_html, as_text, describe
from rummysim.engine.moves import Move, as_move, as_seen_by
from rummysim.engine.rules import Rules
from rummysim.engine.state import OVER, SHARED_RULES, HouseRules, OfHand, own_rule_names
from rummysim.engine.steps import allowed_discards, known_to_mover, next_seat, unseen_by_mover
from rummysim.games import FIRST_GAME, GAMES, OwnViews
from rummysim.jit.decorators import Series, T, Wrapper, converter, python_form, with_plain_ints
from rummysim.jit.instructions import count_bits


class BySeat(OfHand, Series[T]):
    def __len__(self) -> int:
        return self._state.rules.players


class _ByMeld(OfHand, Series[T]):
    def __len__(self) -> int:
        return self._state.now.meld_count


class Scores(BySeat[int]):
    def _at(self, index: int) -> int:
        return self._state.scores[index]


class HandSizes(BySeat[int]):
    def _at(self, index: int) -> int:
        return count_bits(self._state.now.hands[index])


class HasLaid(BySeat[bool]):
    def _at(self, index: int) -> bool:
        return self._state.now.first_lay[index] != 0


class KnownBy(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.known[index])


class PassedBy(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.passed[index])


class ThrownBy(BySeat[Cards]):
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
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


def _rule_property(name: str, usual: int) -> property:
    """In a game that does not have the rule, it has its usual value."""
    kind, owners = type(usual), [game.rules for game in GAMES.values() if name in game.rules.usual_numbers()]
    if len(owners) == len(GAMES):
        return property(lambda self: kind(getattr(self._state, name)))
    games = sum(1 << rules.number for rules in owners)
    if name in SHARED_RULES:
        return property(lambda self: kind(getattr(self._state, name)) if games >> self._state.game & 1 else usual)
    (place,) = {own_rule_names(rules).index(name) for rules in owners}
    return property(lambda self: kind(self._state.own[place]) if games >> self._state.game & 1 else usual)


def _is_game(number: int) -> property:
    return property(lambda self: self._state.game == number)


for _game in reversed(GAMES.values()):
    for _name, _usual in _game.rules.usual_numbers().items():
        setattr(RulesInPlay, _name, _rule_property(_name, _usual))
    if _game.name != FIRST_GAME:
        setattr(RulesInPlay, _game.name, _is_game(_game.rules.number))


def rules_in_play(shown: RulesInPlay) -> Rules:
    return list(GAMES.values())[shown._state.game].rules.from_numbers(shown)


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


class View(OwnViews):
    """The game as the player to move sees it. It holds for one call of a strategy's function."""

    __slots__ = ()

    @property
    def hand(self) -> Cards:
        """Your cards."""
        return as_cards(self._state.now.hands[self._state.seat])

    @property
    def allowed(self) -> Cards:
        """The cards that you may discard."""
        return as_cards(allowed_discards(self._state))

    @property
    def top(self) -> Card:
        """The top discard. Raises IndexError once you have taken the pile's only card."""
        if not self._state.pile_size:
            raise IndexError("the discard pile is empty: its only card has just been taken")
        return as_card(1 << self._state.pile[self._state.pile_size - 1])

    @property
    def pile(self) -> Cards:
        """The discard pile as a set."""
        return as_cards(self._state.now.in_pile)

    @property
    def discards(self) -> Discards:
        """The discard pile as a list that ends with the top."""
        return _discards(self._state)

    @property
    def upcard(self) -> Card:
        """The card that began the pile."""
        return as_card(self._state.upcard)

    @property
    def stock(self) -> int:
        """How many cards the stock has."""
        return self._state.stock_size

    @property
    def restocks(self) -> int:
        """How often the stock was refilled in this hand."""
        return self._state.now.restocks

    @property
    def restocked(self) -> Cards:
        """The cards of the latest restock."""
        return as_cards(self._state.now.restocked)

    @property
    def table(self) -> Melds:
        """The melds, in the order in which they were laid."""
        return _melds(self._state)

    @property
    def laid_by(self) -> LaidBy:
        """The seat that laid each meld."""
        return _laid_by(self._state)

    @property
    def on_table(self) -> Cards:
        """The cards of all melds."""
        return as_cards(self._state.now.on_table)

    @property
    def layoffs(self) -> Cards:
        """The cards, wherever they are, that fit a meld on the table."""
        return as_cards(self._state.now.run_ends | self._state.now.fourths)

    @property
    def may_meld(self) -> bool:
        """Whether `one_meld_per_turn` allows you a new meld now. In gin rummy, whether someone has knocked."""
        return seam.may_meld(self._state) != 0

    @property
    def may_lay_off(self) -> bool:
        """Whether `layoff_needs_meld` allows you a lay-off now. In gin rummy, whether you defend, not against gin."""
        return seam.may_lay_off(self._state) != 0

    @property
    def known(self) -> Cards:
        """The cards that opponents took from the pile and still hold."""
        return as_cards(known_to_mover(self._state))

    @property
    def unseen(self) -> Cards:
        """The cards that are in the stock or hidden in other hands."""
        return as_cards(unseen_by_mover(self._state))

    @property
    def known_by(self) -> KnownBy:
        """By seat: the cards that it took from the pile and still holds."""
        return _known_by(self._state)

    @property
    def passed_by(self) -> PassedBy:
        """By seat: the cards that it left on the pile to draw from the stock."""
        return _passed_by(self._state)

    @property
    def thrown_by(self) -> ThrownBy:
        """By seat: the cards that it discarded in this hand."""
        return _thrown_by(self._state)

    @property
    def has_laid(self) -> HasLaid:
        """By seat: whether it has laid in this hand."""
        return _has_laid(self._state)

    @property
    def hand_sizes(self) -> HandSizes:
        """By seat: how many cards it holds."""
        return _hand_sizes(self._state)

    @property
    def scores(self) -> Scores:
        """By seat: its points in this game."""
        return _scores(self._state)

    @property
    def history(self) -> History:
        """This hand's moves."""
        return _history(self._state)

    @property
    def seat(self) -> int:
        """Your seat, from 0."""
        return self._state.seat

    @property
    def next_seat(self) -> int:
        """The seat that moves after you."""
        return next_seat(self._state, self._state.seat)

    @property
    def players(self) -> int:
        """How many play."""
        return self._state.rules.players

    @property
    def dealer(self) -> int:
        """The seat that dealt this hand."""
        return self._state.dealer

    @property
    def turn(self) -> int:
        """The finished turns of all players in this hand."""
        return self._state.now.turn

    @property
    def hand_number(self) -> int:
        """The finished hands of this game."""
        return self._state.number

    @property
    def rules(self) -> RulesInPlay:
        """The house rules."""
        return _rules(self._state.rules)

    def __repr__(self) -> str:
        return as_text(*describe(self._state, all_hands=self._state.phase == OVER))

    def _repr_html_(self) -> str:
        return as_html(*describe(self._state, all_hands=self._state.phase == OVER))

    def random(self) -> float:
        """A number from 0 up to 1, from your seat's own seeded stream."""
        return random_streams.fraction(self._state.rng[self._state.seat])

    @python_form(with_plain_ints)
    def random_below(self, bound: int) -> int:
        """A whole number from 0 to `bound - 1`, from the same stream."""
        if not 1 <= bound <= 1 << 31:
            raise ValueError("the bound of random_below must be from 1 to 2**31")
        return random_streams.below(self._state.rng[self._state.seat], bound)


as_view = converter(View)
