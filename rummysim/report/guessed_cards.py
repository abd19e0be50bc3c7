"""An import fills in the cards that its log hid. This module tells those guesses from the cards that the log knew."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DRAW_STOCK, kind_of
from rummysim.engine.table_view import cards_named
from rummysim.records.hidden_cards import AT_ONCE, LATER, NEVER, seats_in_turn
from rummysim.report.timeline import Step

_Received = tuple[int, str, int]  # The seat, the card and when the log shows it.


class Guesses(NamedTuple):
    held: dict[int, Counter[str]]  # By seat, for those that hold any.
    drawn: bool  # Whether the log leaves open which card this step drew.


def _received(steps: Sequence[Step], cards: bytes, sightings: bytes | None) -> Iterator[list[_Received]]:
    """Yields the cards that each step takes from the deck or the stock."""
    end = 0  # Of the current stock, in `cards`.
    for step in steps:
        now, places = step.position, []
        if not step.moves:
            seats = [seat for seat in seats_in_turn(len(now["scores"]), step.seat, 0) if seat not in now["out"]]
            places = list(enumerate(seats * len(cards_named(now[f"cards{seats[0]}"])), end))
            end += len(places) + len(cards_named(now["cut"] + now["pile"])) + now["stock"]
        elif kind_of(step.moves[0]) == DRAW_STOCK and step.moves[0] & ANY_CARD:
            end += (now["stock"] + 1) * step.restocked
            places = [(end - now["stock"] - 1, step.seat)]
        yield [(seat, CARD_NAMES[1 << cards[at]], sightings[at] if sightings else NEVER) for at, seat in places]


def guessed_cards(
    steps: Sequence[Step], cards: bytes, sightings: bytes | None, seats: Collection[int]
) -> Iterator[Guesses]:
    """Yields the guesses of each step. Without `sightings`, they are all that `seats` were dealt or drew unseen.

    A card that shows up later is sure to be held once its seat has had the last unseen card of that hand.
    """
    hidden = [
        [(seat, card, when) for seat, card, when in own if seat in seats and when != AT_ONCE]
        for own in _received(steps, cards, sightings)
    ]
    last = {(steps[at].position["hand"], seat): at for at, own in enumerate(hidden) for seat, _, _ in own}
    guesses: dict[tuple[int, int], Counter[str]] = {}
    for at, step in enumerate(steps):
        if not step.moves:
            guesses = {(seat, when): Counter() for seat in seats for when in (LATER, NEVER)}
        for seat, card, when in hidden[at]:
            guesses[seat, when][card] += 1
        found = {}
        for seat in seats:
            held = Counter(cards_named(step.position[f"cards{seat}"]))
            guesses[seat, NEVER] &= held
            guesses[seat, LATER] &= held - guesses[seat, NEVER]
            is_settled = at >= last.get((step.position["hand"], seat), 0)
            if own := guesses[seat, NEVER] + (Counter() if is_settled else guesses[seat, LATER]):
                found[seat] = own
        yield Guesses(found, bool(hidden[at]))
