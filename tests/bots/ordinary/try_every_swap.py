"""Tries swapping the top card with every card in hand and takes it if that saves enough points."""

from rummysim.bot import PILE, STOCK, Cards, deadwood

ENOUGH = 8


def draw(view):
    hand = []
    for card in view.hand:
        hand.append(card)
    now = deadwood(view, Cards(hand))
    best = float("inf")
    for i in range(len(hand)):
        new_hand = hand.copy()
        new_hand[i] = view.top
        score = deadwood(view, Cards(new_hand))
        if score < best:
            best = score
    if now - best > ENOUGH or view.top in view.layoffs:
        return PILE
    else:
        return STOCK


def discard(view):
    hand = []
    for card in view.hand:
        hand.append(card)
    results = []
    for i in range(len(hand)):
        if hand[i] not in view.allowed:
            continue
        new_hand = hand[:i] + hand[i + 1 :]
        score = deadwood(view, Cards(new_hand))
        # pairs are worth a bit too
        for j in range(len(new_hand)):
            for k in range(j + 1, len(new_hand)):
                if new_hand[j].rank == new_hand[k].rank:
                    score -= 4
        results.append([score, i])
    results.sort()
    return hand[results[0][1]]
