"""A `View` shows what a seat may know. Compiled, it reads the real state; interpreted, it reads a disguised copy."""

from typing import TYPE_CHECKING

from rummysim.engine import random_streams, seam
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.describe import as_html, as_text, describe
from rummysim.engine.masks import JOKER
from rummysim.engine.moves import Move, as_move, as_seen_by
from rummysim.engine.multisets import copies_of
from rummysim.engine.rules import Rules
from rummysim.engine.state import OVER, SHARED_RULES, Hand, HouseRules, OfHand, own_rule_names
from rummysim.engine.steps import (
    all_known,
    all_unseen,
    allowed_discards,
    cards_held,
    next_seat,
)
from rummysim.engine.tagged_masks import tagged
from rummysim.engine.width import may_be_wide
from rummysim.games import FIRST_GAME, GAMES, OwnViews
from rummysim.jit.decorators import Series, T, Wrapper, converter, python_form, with_plain_ints


def cards_of(hand: Hand, once: int, more: int) -> Cards:
    """Returns some cards of a hand for a bot. `more` has their further copies."""
    return as_cards(tagged(once, more, hand.rules.tags)) if may_be_wide(hand) else as_cards(once)


def all_copies(hand: Hand, cards: int) -> Cards:
    """Returns all that the deck has of the cards in a mask."""
    if may_be_wide(hand):
        return cards_of(hand, cards & hand.rules.deck_once, copies_of(cards) & hand.rules.deck_more)
    return as_cards(cards)


def card_in(hand: Hand, card: int) -> Card:
    return as_card(tagged(card, 0, hand.rules.tags)) if may_be_wide(hand) else as_card(card)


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
        return cards_held(self._state, index)


class HasLaid(BySeat[bool]):
    def _at(self, index: int) -> bool:
        return self._state.now.first_lay[index] != 0


class Playing(BySeat[bool]):
    def _at(self, index: int) -> bool:
        return self._state.now.out >> index & 1 == 0


class KnownBy(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return cards_of(self._state, self._state.now.known[index], self._state.now.more.known[index])


class PassedBy(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return cards_of(self._state, self._state.now.passed[index], 0)


class ThrownBy(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return cards_of(self._state, self._state.now.thrown[index], 0)


class Melds(_ByMeld[Cards]):
    def _at(self, index: int) -> Cards:
        return cards_of(self._state, self._state.melds[index], self._state.melds_more[index])


class LaidBy(_ByMeld[int]):
    def _at(self, index: int) -> int:
        return self._state.laid_by[index]


class Discards(OfHand, Series[Card]):
    def __len__(self) -> int:
        return self._state.pile_size

    def _at(self, index: int) -> Card:
        return card_in(self._state, 1 << self._state.pile[index])


class History(OfHand, Series[Move]):
    def __len__(self) -> int:
        return self._state.now.move_count

    def _at(self, index: int) -> Move:
        move = as_seen_by(self._state.history[index], self._state.seat)
        return as_move(tagged(move, 0, self._state.rules.tags)) if may_be_wide(self._state) else as_move(move)


class RulesInPlay(Wrapper):
    """`RulesInPlay` has each house rule as an attribute. A rule that takes a word appears as flags, like `ace_high`."""

    __slots__ = ("_state",)
    _slot = "_state"
    _holds = HouseRules
    _state: HouseRules
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


def _rule_property(name: str, usual: int) -> property:
    """Returns the property that reads one house rule. In a game without that rule, the property returns `usual`."""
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
_playing = converter(Playing)
_known_by = converter(KnownBy)
_passed_by = converter(PassedBy)
_thrown_by = converter(ThrownBy)
_melds = converter(Melds)
_laid_by = converter(LaidBy)
_discards = converter(Discards)
_history = converter(History)


class View(OwnViews):
    """A `View` is the game as the player to move sees it. A view is read-only, and valid for one call of a bot."""

    __slots__ = ()

    @property
    def hand(self) -> Cards:
        """Returns the cards that you hold."""
        hand = self._state
        return cards_of(hand, hand.now.hands[hand.seat], hand.now.more.hands[hand.seat])

    @property
    def allowed(self) -> Cards:
        """Returns the cards that you may discard. Without `rediscard`, a card just taken from the pile is barred."""
        hand, allowed = self._state, allowed_discards(self._state)
        return cards_of(hand, allowed, hand.now.more.hands[hand.seat] & copies_of(allowed))

    @property
    def top(self) -> Card:
        """Returns the top card of the discard pile. Raises IndexError once you have taken the pile's only card."""
        if not self._state.pile_size:
            raise IndexError("the discard pile is empty: its only card has just been taken")
        return card_in(self._state, 1 << self._state.pile[self._state.pile_size - 1])

    @property
    def pile(self) -> Cards:
        """Returns the cards of the discard pile as a set. `discards` has them in order."""
        return cards_of(self._state, self._state.now.in_pile, self._state.now.more.in_pile)

    @property
    def discards(self) -> Discards:
        """Returns the discard pile as a list that ends with the top card."""
        return _discards(self._state)

    @property
    def upcard(self) -> Card:
        """Returns the card that was turned up at the deal to start the discard pile."""
        return card_in(self._state, self._state.upcard)

    @property
    def stock(self) -> int:
        """Returns how many cards are left in the stock."""
        return self._state.stock_size

    @property
    def restocks(self) -> int:
        """Returns how often the stock was refilled from the discard pile in this hand."""
        return self._state.now.restocks

    @property
    def restocked(self) -> Cards:
        """Returns the cards that went into the stock at the latest restock. The set is empty before any restock."""
        return cards_of(self._state, self._state.now.restocked, self._state.now.more.restocked)

    @property
    def table(self) -> Melds:
        """Returns the melds on the table as a list of `Cards`, in the order in which they were laid."""
        return _melds(self._state)

    @property
    def laid_by(self) -> LaidBy:
        """Returns, for each meld of `table`, the seat that laid the meld."""
        return _laid_by(self._state)

    @property
    def on_table(self) -> Cards:
        """Returns the cards of all melds on the table, as one set."""
        return cards_of(self._state, self._state.now.on_table, self._state.now.more.on_table)

    @property
    def layoffs(self) -> Cards:
        """Returns the natural cards that fit a meld on the table, wherever those cards are."""
        return all_copies(self._state, self._state.now.run_ends | self._state.now.fourths)

    @property
    def may_meld(self) -> bool:
        """Returns whether `one_meld_per_turn` allows you a new meld now. In gin rummy, it is true after a knock."""
        return seam.may_meld(self._state) != 0

    @property
    def may_lay_off(self) -> bool:
        """Returns whether `layoff_needs_meld` allows you a lay-off now, or in gin rummy, you defend a non-gin knock."""
        return seam.may_lay_off(self._state) != 0

    @property
    def known(self) -> Cards:
        """Returns the cards that opponents took from the discard pile and still hold."""
        once, more = all_known(self._state)
        return cards_of(self._state, once, more)

    @property
    def unseen(self) -> Cards:
        """Returns the cards that are in the stock or hidden in other hands."""
        once, more = all_unseen(self._state)
        return cards_of(self._state, once, more)

    @property
    def deck(self) -> Cards:
        """Returns all the cards of the game, with their copies and the jokers."""
        return cards_of(self._state, self._state.rules.deck_once, self._state.rules.deck_more)

    @property
    def jokers(self) -> Cards:
        """Returns all the cards of the deck that are jokers in this hand, printed or wild."""
        return all_copies(self._state, self._state.rules.deck_once & JOKER | self._state.now.wild)

    @property
    def playing(self) -> Playing:
        """Returns, by seat, whether each player is still in this hand: not dropped, and not out of the game."""
        return _playing(self._state)

    @property
    def known_by(self) -> KnownBy:
        """Returns, by seat, the cards that each player took from the discard pile and still holds."""
        return _known_by(self._state)

    @property
    def passed_by(self) -> PassedBy:
        """Returns, by seat, the cards that each player left on the discard pile instead of taking, in this hand."""
        return _passed_by(self._state)

    @property
    def thrown_by(self) -> ThrownBy:
        """Returns, by seat, the cards that each player discarded in this hand."""
        return _thrown_by(self._state)

    @property
    def has_laid(self) -> HasLaid:
        """Returns, by seat, whether each player has melded or laid off in this hand."""
        return _has_laid(self._state)

    @property
    def hand_sizes(self) -> HandSizes:
        """Returns, by seat, how many cards each player holds."""
        return _hand_sizes(self._state)

    @property
    def scores(self) -> Scores:
        """Returns, by seat, each player's points in this game."""
        return _scores(self._state)

    @property
    def history(self) -> History:
        """Returns this hand's moves as a list of `Move`, oldest first. Others' draws from the stock show no card."""
        return _history(self._state)

    @property
    def seat(self) -> int:
        """Returns the number of your seat. Seats count from 0."""
        return self._state.seat

    @property
    def next_seat(self) -> int:
        """Returns the seat that moves after you."""
        return next_seat(self._state, self._state.seat)

    @property
    def players(self) -> int:
        """Returns the number of players."""
        return self._state.rules.players

    @property
    def dealer(self) -> int:
        """Returns the seat that dealt this hand."""
        return self._state.dealer

    @property
    def turn(self) -> int:
        """Returns how many turns all players together have finished in this hand."""
        return self._state.now.turn

    @property
    def hand_number(self) -> int:
        """Returns how many hands of this game came before this hand."""
        return self._state.number

    @property
    def rules(self) -> RulesInPlay:
        """Returns the house rules, each as an attribute, as in `view.rules.target`."""
        return _rules(self._state.rules)

    def __repr__(self) -> str:
        return as_text(*describe(self._state, all_hands=self._state.phase == OVER))

    def _repr_html_(self) -> str:
        return as_html(*describe(self._state, all_hands=self._state.phase == OVER))

    def random(self) -> float:
        """Returns a random number that is at least 0 and below 1, from your seat's own seeded stream."""
        return random_streams.fraction(self._state.rng[self._state.seat])

    @python_form(with_plain_ints)
    def random_below(self, bound: int) -> int:
        """Returns a random whole number from 0 to `bound - 1`, from your seat's own seeded stream."""
        if not 1 <= bound <= 1 << 31:
            raise ValueError("the bound of random_below must be from 1 to 2**31")
        return random_streams.below(self._state.rng[self._state.seat], bound)


as_view = converter(View)
