# couldn't get imagine() to do what I wanted so this is my own simulator.
# it ignores the opponent and just draws a few cards from a shuffled deck
import copy
import heapq
import random
import sys
import traceback

from rummysim.bot import BEST, PILE, STOCK, Cards, deadwood, loose

SAMPLES = 10
DEPTH = 3


class FakeGame:
    def __init__(self, hand, deck):
        self.hand = hand
        self.deck = deck
        self.log = []

    def step(self, view):
        if len(self.deck) == 0:
            return False
        self.hand.append(self.deck.pop())
        extra = list(loose(view, Cards(self.hand)))
        if len(extra) <= 1:
            self.hand = []
            return False
        worst = None
        worst_score = 999
        for c in extra:
            score = -c.points
            for d in extra:
                if d is not c and (d.rank == c.rank or (d.suit == c.suit and abs(d.rank - c.rank) < 3)):
                    score += 6
            if score < worst_score:
                worst, worst_score = c, score
        self.hand.remove(worst)
        self.log.append("threw %s" % worst)
        return True


def evaluate(view, hand, decks):
    total = 0
    for deck in decks:
        game = FakeGame(list(hand), copy.deepcopy(deck))
        n = 0
        while n < DEPTH and game.step(view):
            n += 1
        total += deadwood(view, Cards(game.hand)) + 2 * n
    return total / len(decks)


def draw(view):
    if len(loose(view, view.hand | view.top)) <= len(loose(view, view.hand)):
        return PILE
    return STOCK


def lay(view):
    return BEST


def discard(view):
    try:
        unseen = list(view.unseen)
        decks = [random.sample(unseen, min(DEPTH, len(unseen))) for i in range(SAMPLES)]
        heap = []
        for card in view.allowed:
            heapq.heappush(heap, (evaluate(view, view.hand - card, decks), -card.points, card))
        return heapq.heappop(heap)[2]
    except Exception:
        print("SOMETHING BROKE", file=sys.stderr)
        traceback.print_exc()
        return view.allowed.highest
