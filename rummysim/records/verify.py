"""This module checks a game record against the rules."""

import random
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rummysim.bot_api.view import as_view
from rummysim.common.errors import InputError, RecordError, quoted
from rummysim.common.text import counted
from rummysim.engine import seam
from rummysim.engine.cards import CARD_NAMES, card_names
from rummysim.engine.copies import history_bytes
from rummysim.engine.known_moves import apply_all
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DRAW_DISCARD, STOCK, is_knock, is_wrong_declaration, kind_of, seat_of
from rummysim.engine.multisets import minus, multiset_of
from rummysim.engine.parsing import parse_move
from rummysim.engine.rules import Rules
from rummysim.engine.scoring import eliminated, leaders, sole_seat
from rummysim.games.presets import rules_for
from rummysim.records.fields import (
    cards_in,
    codes_of,
    confirm,
    in_one_spelling,
    part,
    refuse_stray_rules,
    rules_of,
    whole,
)
from rummysim.records.hidden_cards import AT_ONCE, GUESSED, PLACED, UNDRAWN, PartialHand, seats_in_turn
from rummysim.records.referee import Referee
from rummysim.records.write import RECORD_FORMAT, RESIGN, hand_result

_RESIGNATION = re.compile(rf"\s*{RESIGN}s?(?:\s+([0-9]))?\s*", re.IGNORECASE)


def _names(stocks: list[list[int]]) -> list[list[str | None]]:
    return [[CARD_NAMES.get(card) for card in stock] for stock in stocks]


def _place(hand: str, count: int, text: object) -> str:
    return f"{hand}, move {count + 1} ({quoted(text)})"


@dataclass(frozen=True)
class Step:
    """A `Step` is what has just happened in a record: a move, or a deal if `move` is None."""

    move: int | None
    restocked: bool = False


class RecordChecker:
    """A `RecordChecker` walks through one record. `where` always names the place that it has reached.

    With `partial`, the record may list only the cards that were seen, and a `seed` then shuffles the others. `usual`
    gives the rules that the record leaves out.
    """

    def __init__(
        self, record: Any, *, partial: bool = False, usual: Rules | None = None, seed: int | None = None
    ) -> None:
        self.where, self._partial, self._chance = "", partial, None if seed is None else random.Random(seed)
        self.record = record = in_one_spelling(record)
        self.labels = list(map(in_one_spelling, part(record, "players", (list,))))
        if whole("format", record.get("format")) not in (None, RECORD_FORMAT):
            raise InputError(f"this record has format {quoted(record['format'])}. Upgrade rummysim to read it.")
        self.referee = Referee(rules_of(record, usual or rules_for()), len(self.labels))
        refuse_stray_rules(record, self.referee.rules, self.referee.players)
        # These hold the game so far, in the form that a `Referee` takes. A hand counts from its first move.
        self.first_dealer, self.cards, self.moves = 0, bytearray(), array("q")
        self.hands = self.turns = 0
        self.sureness, self._sightings = bytearray(), bytearray()  # For each of `cards`, as in `hidden_cards.py`.
        self.resigned: int | None = None  # The seat that resigned.
        # The replay of a partial record has cards filled in, and `unseen_seats` says whose they are.
        unseen = part(record, "unseen_seats", (list,), []) if partial else []
        self.guessed_seats = sum(1 << seat for seat in range(len(self.labels)) if seat in unseen)
        self._is_filled_in = bool(self.guessed_seats)

    def _cards(self, names: object, what: str, partial: bool) -> list[int]:
        return cards_in(names, what, self.referee.rules, partial=partial)

    def _by_seat(self, hand: Any, key: str) -> list[list[int]]:
        listed = part(hand, key, (list,), [None] * self.referee.players)
        if len(listed) != self.referee.players:
            raise InputError(f"{key!r} needs a list of cards, or null, for each of the {self.referee.players} seats.")
        return [self._cards(cards or [], f"{key!r} of seat {seat}", True) for seat, cards in enumerate(listed)]

    def _deck_as_dealt(self, hand: Any, dealer: int) -> list[int]:
        players, dealt = self.referee.players, self._by_seat(hand, "dealt")
        size = self.referee.rules.cards_dealt(players)
        if wrong := [seat for seat, cards in enumerate(dealt) if cards and len(cards) != size]:
            count = len(dealt[wrong[0]])
            cures = [f"set that rule to {count}"] * ("hand_size" in self.referee.rules.ranges())
            cures += ["write ? for each card that was not seen"] * (count < size)
            cure = f". {', or '.join(cures).capitalize()}" * bool(cures)
            raise RecordError(f"seat {wrong[0]} is dealt {counted(count, 'card')}, but hand_size is {size}{cure}")
        seats = seats_in_turn(players, dealer, eliminated(self.referee.hand))
        if out := [seat for seat, cards in enumerate(dealt) if cards and seat not in seats]:
            raise RecordError(f"seat {out[0]} is out of the game, so it is dealt no cards. Write null for it")
        if self.referee.game.cards_cut and "cut" not in hand:
            raise InputError("'cut' is missing. Beside 'dealt' it takes the card that makes its rank wild.")
        deck = [(dealt[seat] + [0] * size)[place] for place in range(size) for seat in seats]
        cut = [part(hand, "cut", (str,))] if self.referee.game.cards_cut else []
        names = [CARD_NAMES.get(card) for card in deck]
        return self._cards([*names, *cut, part(hand, "upcard", (str,))], "the deal", True)

    def _check_dealer(self, dealer: int) -> None:
        referee = self.referee
        if dealer not in range(referee.players):
            raise RecordError(f"there is no seat {dealer} to deal; seats count from 0")
        if referee.hand.number >= 0 and dealer != referee.next_dealer:
            raise RecordError(f"{referee.game.dealing}, so seat {referee.next_dealer} must deal")

    def _listed_deal(self, hand: Any) -> tuple[int, list[int]]:
        referee = self.referee
        dealer = whole("dealer", part(hand, "dealer", (int, float, str)))
        assert dealer is not None
        if self._partial and hand.get("deck") is None and "upcard" in hand:
            deck = self._deck_as_dealt(hand, dealer)
        else:
            deck = self._cards(part(hand, "deck", (list, str)), "the deck", self._partial)
        if not referee.hand_over or self.winners:
            raise RecordError("the game is already over" if self.winners else "the hand before is not over")
        rules = referee.hand.rules
        if len(deck) > rules.deck_size:
            raise RecordError(f"the deck has {len(deck)} cards, and not {rules.deck_size}")
        if len(deck) < rules.deck_size and not self._partial:
            raise RecordError(
                f"the deck lacks {' '.join(card_names(*minus(rules.deck_once, rules.deck_more, *multiset_of(deck))))}"
            )
        self._check_dealer(dealer)
        return dealer, deck

    def _has_gaps(self, hand: Any, deck: list[int], codes: "array[int]") -> bool:
        """Returns whether the hand may have hidden cards to fill in or to check, which is the slowest step."""
        if not self._partial or len(deck) < self.referee.rules.deck_size or not all(deck) or "left" in hand:
            return self._partial
        rules = self.referee.hand.rules
        restocks = (
            codes.count(STOCK._code)
            > rules.deck_size - 1 - self.referee.game.cards_cut - rules.players * rules.hand_size
        )
        return restocks or any(move & ANY_CARD for move in set(codes) if kind_of(move) <= DRAW_DISCARD)

    def _hidden_cards(self, hand: Any, dealer: int, deck: list[int], codes: "array[int]") -> PartialHand:
        referee, where, listed = self.referee, self.where, part(hand, "restocks", (list,), [])
        restocks = [self._cards(cards, f"restock {number}", True) for number, cards in enumerate(listed, 1)]
        hidden = PartialHand(referee.hand, dealer, [deck, *restocks])
        for count, move in enumerate(codes):
            try:
                hidden.follow(move)
            except RecordError as error:
                # An earlier move may be the real fault.
                self._deal(dealer, hidden.stocks()[0])
                for _ in self._play(hand["moves"][:count], codes, _names(hidden.stocks()[1:]), False):
                    pass
                self.where = _place(where, count, hand["moves"][count])
                raise RecordError(referee.game.faults.get(seam.fault_of(referee.hand, move), str(error))) from None
        for seat, cards in enumerate(self._by_seat(hand, "left") if "left" in hand else []):
            hidden.show(seat, cards)
        if unknown := [seat for seat in hidden.unknown_seats if hidden.declarers >> seat & 1]:
            raise RecordError(f"a declaration is checked by its cards, so list those of seat {unknown[0]} under 'left'")
        self.guessed_seats |= hidden.guessed_seats
        return hidden

    def _confirm_left(self, hand: Any, hidden: PartialHand) -> None:
        state = self.referee.hand
        for seat, cards in enumerate(self._by_seat(hand, "left") if "left" in hand else []):
            if strays := minus(*multiset_of(cards), state.now.hands[seat], state.now.more.hands[seat])[0]:
                why = ", as `left` has no cards that were laid" * bool(strays & state.now.on_table)
                raise RecordError(f"seat {seat} cannot be left with {' '.join(card_names(strays))}{why}")
        scored = self.referee.hand_over and self.referee.game.scored_by_cards(state)
        if scored and (unknown := [seat for seat in hidden.unknown_seats if not state.now.unshown >> seat & 1]):
            raise RecordError(f"the score needs the cards that seat {unknown[0]} was left with; list them under 'left'")

    def _deal(self, dealer: int, deck: list[int]) -> None:
        self.first_dealer = dealer if self.referee.hand.number < 0 else self.first_dealer
        self.referee.deal(deck, dealer)
        self.cards += self.referee.stock_bytes(len(deck))

    def _restock(self, listed: list[Any]) -> None:
        referee = self.referee
        number, shuffled = referee.hand.now.restocks, not referee.hand.rules.restock_turns_over
        if number > len(listed):
            if shuffled and len(referee.stock) > 1:
                raise RecordError("this draw restocks, but 'restocks' does not list the new stock")
            return
        cards = self._cards(listed[number - 1], f"restock {number}", self._partial)
        if sorted(cards) != sorted(referee.stock):
            raise RecordError(f"restock {number} must be the discard pile less its top card")
        if not shuffled and cards != referee.stock:
            raise RecordError(
                f"under turn_over, restock {number} must start with the oldest discard and keep its order"
            )
        referee.stack(cards)

    def _play(self, texts: list[Any], codes: "array[int]", restocks: list[Any], each_move: bool) -> Iterator[Step]:
        referee, where, count = self.referee, self.where, 0
        while True:
            if not each_move:
                count = apply_all.of(referee.game)(
                    referee.hand, codes.buffer_info()[0], count, min(len(codes), len(texts))
                )
            if count == len(texts):
                break
            self.where = _place(where, count, texts[count])
            if _RESIGNATION.fullmatch(str(texts[count])):
                raise RecordError("it ends the game, so no move can follow it")
            try:
                move = parse_move(referee.game, texts[count], drawn_cards=self._partial)
            except InputError as error:
                raise RecordError(str(error)) from None
            if restocked := referee.restock_for(move):
                self._restock(restocks)
                self.cards += referee.stock_bytes(referee.hand.stock_size)
            if fault := referee.play(move := seam.as_recorded(referee.hand, move)):
                raise RecordError(referee.game.faults[fault])
            yield Step(move, restocked)
            count += 1
        self.where = where

    @contextmanager
    def _asking_for_hidden_cards(self, hidden: PartialHand | None, codes: "array[int]") -> Iterator[None]:
        """Rewords an error to ask for a knocker's unseen cards, since the cards that were filled in may not meld."""
        try:
            yield
        except RecordError as error:
            view = as_view(self.referee.hand)
            if not (hidden and view.seat in hidden.unknown_seats and (view.must_knock or any(map(is_knock, codes)))):
                raise
            raise RecordError(
                f"a knock is checked by its cards, so list those of seat {view.seat} under 'left'. "
                f"With those that the log shows, {error}"
            ) from None

    def _confirm(self, given: Any, actual: dict[str, Any]) -> None:
        try:
            confirm(given, actual)
        except RecordError as error:
            referee, hand = self.referee, self.referee.hand
            if wrong := [move for move in hand.history[: hand.now.move_count] if is_wrong_declaration(move)]:
                raise RecordError(f"{error}. The declaration of seat {seat_of(wrong[-1])} is not valid") from None
            if referee.hand_over:
                raise
            task = referee.game.task(hand)
            raise RecordError(f"{error}, since the hand is not over: seat {hand.seat} is to {task}") from None

    def _note_sureness(self, hidden: PartialHand | None) -> None:
        """Says how sure the hand's cards are. An import's replay has a `source`, and lists more than was logged."""
        count = len(self.cards) - len(self.sureness)
        self._sightings += hidden.sightings() if hidden else bytes([AT_ONCE]) * count
        if self._is_filled_in or hidden:
            self.sureness += hidden.sureness() if hidden and not self._is_filled_in else bytes([GUESSED]) * count
        else:
            undrawn = self.referee.hand.stock_size if "source" in self.record else 0
            self.sureness += bytes([PLACED]) * (count - undrawn) + bytes([UNDRAWN]) * undrawn

    def _resign(self, named: str | None) -> None:
        referee = self.referee
        if referee.game_over:
            raise RecordError("the game is already over, so nobody can resign")
        if referee.rules.zero_sum:
            raise RecordError("in a match for points it would cost nothing. Write drop for a player who leaves")
        if not named and referee.hand_over:
            raise RecordError(f'between hands nobody is to move, so name the seat, as in "{RESIGN} 1"')
        self.resigned = int(named or referee.hand.seat)
        if self.resigned >= referee.players:
            raise RecordError(f"there is no seat {self.resigned} to resign; seats count from 0")

    def steps(self, *, each_move: bool = True) -> Iterator[Step]:
        """Checks the record, and yields each step. Without `each_move`, most moves run compiled and are not yielded."""
        referee = self.referee
        for number, hand in enumerate(map(in_one_spelling, part(self.record, "hands", (list,))), 1):
            self.where = f"hand {number}"
            dealer, deck = self._listed_deal(hand)
            restocks, texts = part(hand, "restocks", (list,), []), part(hand, "moves", (list,))
            resigns = texts and isinstance(texts[-1], str) and _RESIGNATION.fullmatch(texts[-1])
            texts = texts[:-1] if resigns else texts
            codes, restocks_listed = codes_of(referee.game, texts, self._partial), len(restocks)
            if hidden := self._has_gaps(hand, deck, codes) and self._hidden_cards(hand, dealer, deck, codes):
                deck, *stocks = hidden.stocks(self._chance)
                restocks = _names(stocks)
            self._deal(dealer, deck)
            yield Step(None)
            with self._asking_for_hidden_cards(hidden or None, codes):
                yield from self._play(texts, codes, restocks, each_move)
            if referee.hand_over and restocks_listed > referee.hand.now.restocks:
                raise RecordError("'restocks' lists more restocks than the hand had")
            if hidden:
                self._confirm_left(hand, hidden)
            if resigns:
                self._resign(resigns[1])
            if referee.hand_over or not resigns:  # An app may name the other player as the winner of this hand.
                self._confirm(hand, hand_result(referee))
            self._note_sureness(hidden or None)
            self.moves.frombytes(history_bytes(referee.hand))
            self.hands, self.turns = self.hands + bool(texts), self.turns + referee.hand.now.turn
        self.where = ""
        self._confirm(self.record, self.result())

    @property
    def sightings(self) -> bytes | None:
        """Returns when the log shows each of `cards`, or None if no seat's are hidden or they came filled in."""
        return bytes(self._sightings) if self.guessed_seats and not self._is_filled_in else None

    @property
    def forfeited(self) -> int:
        seats = {whole("seat", part(f, "seat", (int, str))) for f in part(self.record, "forfeits", (list,), [])}
        return sum(1 << seat for seat in range(self.referee.players) if seat in seats)

    @property
    def winners(self) -> int:
        """Returns a bit for each winner, or 0 until the game ends. After a resignation, the others' scores decide."""
        if self.resigned is None:
            return leaders(self.referee.hand, self.forfeited) if self.referee.game_over else 0
        return leaders(self.referee.hand, self.forfeited | 1 << self.resigned)

    def result(self) -> dict[str, Any]:
        return {"scores": self.referee.scores, "winner": sole_seat(self.winners)}


def checked(
    record: Any, place: str, *, partial: bool = False, usual: Rules | None = None, seed: int | None = None
) -> RecordChecker:
    """Checks a whole record and returns its checker. Raises RecordError for a fault, or InputError for damage."""
    checker = None
    try:
        checker = RecordChecker(record, partial=partial, usual=usual, seed=seed)
        for _ in checker.steps(each_move=False):
            pass
        return checker
    except (RecordError, InputError) as error:
        where = f", {checker.where}" if checker and checker.where else ""
        stop = "" if str(error).endswith((".", "?")) else "."
        raise type(error)(f"{place}{where}: {error}{stop}") from None
