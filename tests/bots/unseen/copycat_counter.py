import random
from collections import Counter, deque

from rummysim.bot import BEST, PILE, STOCK, layable

# what does the opponent like? throw the other stuff
SUIT_NAMES = ["clubs", "diamonds", "hearts", "spades"]
likes = Counter()
recent = deque(maxlen=4)
seen_moves = 0
last_hand = None


def watch(view):
    global seen_moves, last_hand
    if view.hand_number != last_hand:
        last_hand = view.hand_number
        seen_moves = 0
        likes.clear()
        recent.clear()
    for move in view.history[seen_moves:]:
        if move.seat == view.seat:
            continue
        try:
            card = move.card
        except ValueError:
            continue  # stock draws and melds have no card
        if move.took_discard:
            likes["rank" + str(card.rank)] += 3
            likes[SUIT_NAMES[card.suit]] += 1
        if move.discarded:
            likes["rank" + str(card.rank)] -= 2
            likes[SUIT_NAMES[card.suit]] -= 0.5
            recent.append(card.rank)
    seen_moves = len(view.history)


def draw(view):
    watch(view)
    if view.top in layable(view, view.hand | view.top):
        return PILE
    return STOCK


def lay(view):
    return BEST


def discard(view):
    watch(view)
    my_ranks = Counter(c.rank for c in view.hand)
    my_suits = Counter(c.suit for c in view.hand)
    favourite = my_suits.most_common(1)[0][0]

    cards = list(filter(lambda c: my_ranks[c.rank] == 1, view.allowed))
    if cards == []:
        cards = list(view.allowed)

    copies = [c for c in cards if c.rank in recent and c.suit != favourite]
    if copies:
        return max(copies)

    cards.sort(
        key=lambda c: (
            likes["rank" + str(c.rank)] + likes[SUIT_NAMES[c.suit]] + 2 * (c.suit == favourite) - c.points * 0.3
        )
    )
    top3 = cards[:3]
    return random.choices(top3, weights=[10, 2, 1][: len(top3)])[0]
