"""This module completes a hand of which only some cards were seen, as in a partial log or a message to a bot.

A card that nobody saw dealt or drawn shows up when it is played, or at the end. It is then taken to be the earliest
unknown card that its holder received from a stock that had it. Whether the moves are legal is left to the state
machine. The deck and each new stock lie end to end, and a place counts along all of them.
"""

from ctypes import POINTER, Structure, c_int64, c_uint8, c_uint16
from typing import Annotated

from rummysim.engine import random_streams
from rummysim.engine.masks import ANY_CARD, JOKER, first_card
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
from rummysim.engine.multisets import minus, with_card, without_card
from rummysim.engine.rules import LONGEST_HAND
from rummysim.engine.state import MOST_CARDS_IN_DECK, NOBODY, HouseRules, PerSeat, Stack, Stream
from rummysim.engine.text import refuse, text_at
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of_text, count_bits, lowest_bit

_MOST_TRIES = 20_000
_MOST_PLACES = LONGEST_HAND + 3 * MOST_CARDS_IN_DECK  # A card of a new stock was discarded, which takes a turn.
Small = Annotated[int, c_uint16]
ByPlace = Annotated[list[int], c_uint8 * _MOST_PLACES]


@record
class _Heap(Structure):
    cards: Stack


@record
class _Stock(Structure):
    once: int  # Its cards that have no place yet.
    more: int
    start: Small
    stop: Small
    drawn: Small  # The place of its top card.


@record
class _Guess(Structure):
    """A `_Guess` is a card that has shown up. It came from a place before `stop` that went to `holder`."""

    bit: Small
    holder: Small
    start: Small
    stop: Small
    stock: Small
    place: Small
    first_place: Small  # Where it was before a search.


@record
class HiddenCards(Structure):
    error: int  # The address of a `Text`.
    rules: HouseRules
    # What a log lists of the new stocks: for each its length, and then its cards.
    listed: Annotated[list[int], POINTER(c_int64)]
    listed_count: int
    listed_at: int
    mover: int
    out: int  # This and the next two have a bit for each seat.
    declarers: int
    guessed_seats: int  # Those that have held a card which was not seen.
    knocker: int
    held: PerSeat  # What each seat is known to hold.
    held_more: PerSeat
    pile_size: int
    pile: Stack
    stock_count: int
    guess_count: int
    stocks: Annotated[list[_Stock], _Stock * _MOST_PLACES]
    guesses: Annotated[list[_Guess], _Guess * _MOST_PLACES]
    order: Annotated[list[int], c_uint16 * _MOST_PLACES]  # The guesses that a search has placed.
    cards: ByPlace  # A bit position plus 1, or 0 if it is not known yet.
    holders: ByPlace  # The seat plus 1 that received the card unseen.
    is_placed: ByPlace  # Whether the card was named there, and is no guess.
    filled: ByPlace  # Bit positions, once `fill_in` has run.


@subroutine
def _card_at(hidden: HiddenCards, place: int) -> int:
    return 1 << hidden.cards[place] >> 1


@subroutine
def _put(hidden: HiddenCards, number: int, place: int, card: int) -> None:
    """Puts a card, or 0, in a place of the stock `number`."""
    stock = hidden.stocks[number]
    once, more = with_card(stock.once, stock.more, _card_at(hidden, place))
    stock.once, stock.more = without_card(once, more, card)
    hidden.cards[place] = lowest_bit(card) + 1 if card else 0


@subroutine
def name_card(hidden: HiddenCards, offset: int, card: int) -> None:
    """Notes the card, or 0, that lies so far down the latest stock."""
    place = hidden.stocks[hidden.stock_count - 1].start + offset
    _put(hidden, hidden.stock_count - 1, place, card)
    hidden.is_placed[place] = card != 0


@subroutine
def _add_stock(hidden: HiddenCards, once: int, more: int, size: int) -> None:
    stock = hidden.stocks[hidden.stock_count]
    stock.start = stock.drawn = hidden.stocks[hidden.stock_count - 1].stop if hidden.stock_count else 0
    stock.once, stock.more, stock.stop = once, more, stock.start + size
    if stock.stop >= _MOST_PLACES:
        refuse(text_at(hidden.error), "no hand is that long")
    hidden.stock_count += 1
    for place in range(stock.start, stock.stop):
        hidden.cards[place] = hidden.holders[place] = hidden.is_placed[place] = 0


@subroutine
def start_deck(hidden: HiddenCards, rules: HouseRules) -> None:
    hidden.rules, hidden.knocker = rules, NOBODY
    hidden.stock_count = hidden.guess_count = hidden.declarers = hidden.guessed_seats = 0
    _add_stock(hidden, rules.deck_once, rules.deck_more, rules.deck_size)


@subroutine
def _restock(hidden: HiddenCards) -> None:
    size, once, more, count = hidden.pile_size - 1, 0, 0, 0
    for place in range(size):
        once, more = with_card(once, more, 1 << hidden.pile[place])
    if hidden.listed_at < hidden.listed_count:
        count = hidden.listed[hidden.listed_at]
    _add_stock(hidden, once, more, max(size, count))
    for place in range(max(size, count)):
        is_known = place < size and (hidden.rules.restock_turns_over != 0 or size == 1)
        card = hidden.listed[hidden.listed_at + 1 + place] if place < count else 0
        name_card(hidden, place, card or is_known << hidden.pile[place])
    hidden.listed_at += 1 + count
    hidden.pile[0], hidden.pile_size = hidden.pile[size], 1


@subroutine
def _free_place(hidden: HiddenCards, guess: _Guess, number: int, latest: bool) -> int:
    """Returns the earliest or the latest place in a stock from which the card may have come, or -1."""
    stock, found = hidden.stocks[number], -1
    if stock.once >> guess.bit & 1:
        for place in range(max(stock.start, guess.start), min(stock.stop, guess.stop)):
            if hidden.holders[place] == guess.holder and not hidden.cards[place] and (latest or found < 0):
                found = place
    return found


@subroutine
def _place_earlier(hidden: HiddenCards, guess: _Guess, latest: bool) -> bool:
    """Puts the card in the latest stock before `guess.stock` that has room for it, and returns whether there is one."""
    while guess.stock:
        guess.stock -= 1
        place = _free_place(hidden, guess, guess.stock, latest)
        if place >= 0:
            guess.place = place
            _put(hidden, guess.stock, place, 1 << guess.bit)
            return True
    guess.stock = hidden.stock_count
    return False


@subroutine
def _hardest(hidden: HiddenCards) -> int:
    """Returns the guess without a place that the fewest stocks have room for."""
    hardest, fewest = 0, _MOST_PLACES
    for number in range(hidden.guess_count):
        if hidden.guesses[number].stock == hidden.stock_count:
            count = 0
            for stock in range(hidden.stock_count):
                count += _free_place(hidden, hidden.guesses[number], stock, False) >= 0
            hardest, fewest = (number, count) if count < fewest else (hardest, fewest)
    return hardest


@subroutine
def _search(hidden: HiddenCards) -> bool:
    """Places all guesses, each as late as it can be, since a card that showed up sooner may need an earlier place."""
    depth = 0
    for _ in range(_MOST_TRIES):
        if depth == hidden.guess_count:
            return True
        hidden.order[depth] = _hardest(hidden)
        while not _place_earlier(hidden, hidden.guesses[hidden.order[depth]], True):
            if not depth:
                return False
            depth -= 1
            _put(hidden, hidden.guesses[hidden.order[depth]].stock, hidden.guesses[hidden.order[depth]].place, 0)
        depth += 1
    return False


@subroutine
def _lift_guesses(hidden: HiddenCards) -> None:
    for number in range(hidden.guess_count):
        guess = hidden.guesses[number]
        if guess.stock < hidden.stock_count:
            _put(hidden, guess.stock, guess.place, 0)
        guess.stock = hidden.stock_count


@subroutine
def _place_anew(hidden: HiddenCards) -> bool:
    """Moves the earlier guesses to make room for the last, or else leaves them as they were."""
    for number in range(hidden.guess_count):
        hidden.guesses[number].first_place = hidden.guesses[number].place
    _lift_guesses(hidden)
    if _search(hidden):
        return True
    _lift_guesses(hidden)
    for number in range(hidden.guess_count - 1):
        guess = hidden.guesses[number]
        guess.place = guess.first_place
        while guess.stock == hidden.stock_count or hidden.stocks[guess.stock].start > guess.place:
            guess.stock -= 1
        _put(hidden, guess.stock, guess.place, 1 << guess.bit)
    return False


@subroutine
def _guess(hidden: HiddenCards, card: int, holder: int, start: int, stop: int) -> bool:
    """Finds a place for a card, and returns whether it could. With copies, earlier guesses may have to move."""
    guess = hidden.guesses[hidden.guess_count]
    guess.bit, guess.holder, guess.start, guess.stop = lowest_bit(card), holder, start, stop
    guess.stock = hidden.stock_count
    hidden.guess_count += 1
    found = _place_earlier(hidden, guess, False)
    found = found or (hidden.rules.tags != 0 and hidden.stock_count > 1 and _place_anew(hidden))
    hidden.guess_count -= not found
    return found


@subroutine
def _give(hidden: HiddenCards, seat: int, card: int) -> None:
    hidden.held[seat], hidden.held_more[seat] = with_card(hidden.held[seat], hidden.held_more[seat], card)


@subroutine
def _draw_stock(hidden: HiddenCards, named: int) -> None:
    if hidden.stocks[hidden.stock_count - 1].drawn == hidden.stocks[hidden.stock_count - 1].stop:
        if hidden.pile_size < 2 or hidden.stock_count > hidden.rules.max_restocks:
            if named:
                refuse(text_at(hidden.error), "the stock is empty and may not be restocked, so this draw gets no card")
            return
        _restock(hidden)
    stock = hidden.stocks[hidden.stock_count - 1]
    card = _card_at(hidden, stock.drawn)
    if named and card != named:
        if card:
            refuse(text_at(hidden.error), "%c cannot come from the stock: its top card is %c", named, card)
        if not _guess(hidden, named, 0, stock.drawn, stock.drawn + 1):
            refuse(text_at(hidden.error), "%c cannot come from the stock: it is elsewhere", named)
        card, hidden.is_placed[stock.drawn] = named, 1
    _give(hidden, hidden.mover, card)
    if not card:
        hidden.holders[stock.drawn] = hidden.mover + 1
        hidden.guessed_seats |= 1 << hidden.mover
    stock.drawn += 1


@subroutine
def _pass_the_turn(hidden: HiddenCards) -> None:
    hidden.mover = (hidden.mover + 1) % hidden.rules.players
    while hidden.out >> hidden.mover & 1:
        hidden.mover = (hidden.mover + 1) % hidden.rules.players


@subroutine
def deal_hidden(hidden: HiddenCards, dealer: int, out: int, cards_cut: int) -> None:
    """Deals from the deck, whose known cards have been named. `out` has a bit for each seat that is out of the game."""
    rules, deck, hidden.mover, hidden.out = hidden.rules, hidden.stocks[0], dealer, out
    for seat in range(rules.players):
        hidden.held[seat] = hidden.held_more[seat] = 0
    _pass_the_turn(hidden)
    for _ in range((rules.players - count_bits(out)) * rules.hand_size):
        _draw_stock(hidden, 0)
        _pass_the_turn(hidden)
    for cut in range(cards_cut, -1, -1):
        if not hidden.cards[deck.drawn]:
            name = address_of_text("cut card" if cut else "first card of the discard pile")
            template = "the %s is not given; with a hand_size of %d, it is card %d of the deck"
            refuse(text_at(hidden.error), template, name, rules.hand_size, deck.drawn + 1)
        hidden.pile[0], hidden.pile_size = hidden.cards[deck.drawn] - 1, 1
        deck.drawn += 1


@subroutine
def show_held(hidden: HiddenCards, seat: int, once: int, more: int) -> None:
    """Notes that the seat holds these cards, and puts each in the place of an unknown card that it received."""
    once, more = minus(once, more, hidden.held[seat], hidden.held_more[seat])
    while once:
        card = first_card(once)
        once, more = without_card(once, more, card)
        if _guess(hidden, card, seat + 1, 0, hidden.stocks[hidden.stock_count - 1].drawn):
            _give(hidden, seat, card)


@subroutine
def _follow_play(hidden: HiddenCards, move: int) -> None:
    seat = hidden.mover
    once, more = cards_in(move)
    show_held(hidden, seat, once, more)
    hidden.held[seat], hidden.held_more[seat] = minus(hidden.held[seat], hidden.held_more[seat], once, more)
    _give(hidden, seat, JOKER * is_swap(move))
    if goes_on_pile(move) and hidden.pile_size < MOST_CARDS_IN_DECK:
        hidden.pile[hidden.pile_size] = lowest_bit(once)
        hidden.pile_size += 1
    hidden.declarers |= is_declaration(move) << seat
    hidden.knocker = seat if is_knock(move) else hidden.knocker
    # If play goes on after a declaration, that was wrong, and its maker is out.
    if (is_drop(move) or is_declaration(move)) and count_bits(hidden.out) + 1 < hidden.rules.players:
        hidden.out |= 1 << seat
    if ends_turn(move):
        _pass_the_turn(hidden)


@subroutine
def follow_move(hidden: HiddenCards, move: int) -> None:
    card = move & ANY_CARD
    if kind_of(move) == DRAW_STOCK:
        _draw_stock(hidden, card)
    elif kind_of(move) != DRAW_DISCARD:
        _follow_play(hidden, move)
    elif hidden.pile_size:
        hidden.pile_size -= 1
        top = 1 << hidden.pile[hidden.pile_size]
        if card and card != top:
            refuse(text_at(hidden.error), "the top discard is %c, not %c", top, card)
        _give(hidden, hidden.mover, top)


@subroutine
def _cheapest(rules: HouseRules, cards: int) -> int:
    best = first_card(cards)
    while cards:
        best = first_card(cards) if points(rules, first_card(cards)) < points(rules, best) else best
        cards &= cards - 1
    return best


@subroutine
def _fill_stock(hidden: HiddenCards, stock: _Stock, rng: Stream) -> None:
    once, more, count, spare = stock.once, stock.more, 0, _Heap()
    for place in range(stock.start, stock.stop):
        hidden.filled[place] = hidden.cards[place] - 1 & 0xFF
        # A knocker gets the cheapest cards, since these make its knock legal if any cards do.
        if once and not hidden.cards[place] and hidden.holders[place] == hidden.knocker + 1 > 0:
            hidden.filled[place] = lowest_bit(_cheapest(hidden.rules, once))
            once, more = without_card(once, more, 1 << hidden.filled[place])
    while once:
        spare.cards[count] = lowest_bit(once)
        once, more = without_card(once, more, first_card(once))
        count += 1
    random_streams.shuffle(rng, spare.cards, 0, count if rng.state else 0)
    taken = 0
    for place in range(stock.start, stock.stop):
        if hidden.filled[place] == 0xFF:
            hidden.filled[place] = spare.cards[taken]
            taken += 1


@subroutine
def fill_in(hidden: HiddenCards, seed: int) -> None:
    """Sets `filled`, with the cards that were never seen in the places that are left. A seed but 0 shuffles those."""
    rng = Stream()
    rng.state = seed
    for number in range(hidden.stock_count):
        _fill_stock(hidden, hidden.stocks[number], rng)
