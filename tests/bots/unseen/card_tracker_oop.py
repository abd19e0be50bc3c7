import logging
from enum import Enum, auto

from rummysim.bot import ALL_CARDS, BEST, PILE, STOCK, card_of, layable

logger = logging.getLogger(__name__)


class Location(Enum):
    UNKNOWN = auto()
    MINE = auto()
    OPPONENT = auto()
    PILE = auto()
    TABLE = auto()


class CardTracker:
    """Keeps track of where every card in the deck is."""

    def __init__(self):
        self._locations = {}
        self.reset()

    def reset(self):
        self._locations = {card: Location.UNKNOWN for card in ALL_CARDS}

    def set_location(self, cards, location):
        for card in cards:
            self._locations[card] = location

    def get_location(self, card):
        return self._locations.get(card, Location.UNKNOWN)

    def update(self, view):
        self.reset()
        self.set_location(view.hand, Location.MINE)
        self.set_location(view.known, Location.OPPONENT)
        self.set_location(view.pile, Location.PILE)
        self.set_location(view.on_table, Location.TABLE)

    @property
    def unknown_count(self):
        return list(self._locations.values()).count(Location.UNKNOWN)

    def __repr__(self):
        return f"CardTracker({self.unknown_count} unknown)"


class TrackerBot:
    """Keeps the cards that can still become part of a meld."""

    WEIGHTS = {Location.MINE: 1.0, Location.UNKNOWN: 0.2}

    def __init__(self):
        self.tracker = CardTracker()

    @staticmethod
    def _partner_pairs(card):
        """Yields every pair of cards that makes a meld with this card."""
        others = [card_of(card.rank, s) for s in range(4) if s != card.suit]
        for i in range(3):
            for j in range(i + 1, 3):
                yield others[i], others[j]
        for a, b in ((-2, -1), (-1, 1), (1, 2)):
            if card.rank + a >= 1 and card.rank + b <= 13:
                yield card_of(card.rank + a, card.suit), card_of(card.rank + b, card.suit)

    def _potential(self, card):
        total = 0
        for first, second in self._partner_pairs(card):
            w1 = self.WEIGHTS.get(self.tracker.get_location(first), 0)
            w2 = self.WEIGHTS.get(self.tracker.get_location(second), 0)
            total += w1 * w2
        return total

    def draw(self, view):
        self.tracker.update(view)
        logger.debug("Turn %d: %r", view.turn, self.tracker)
        if view.top in layable(view, view.hand | view.top):
            logger.info(f"Taking {view.top}")
            return PILE
        return STOCK

    def lay(self, view):
        return BEST

    def discard(self, view):
        self.tracker.update(view)
        ranked = sorted(view.allowed, key=lambda c: self._potential(c) - c.points / 50)
        logger.debug("Discard order: %s", ranked)
        return ranked[0]
