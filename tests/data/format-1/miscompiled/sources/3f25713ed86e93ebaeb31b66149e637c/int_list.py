def discard(view):
    worth = [0] * 14
    for card in view.hand:
        worth[card.rank] += 0.6  # compiled: stays 0
    return max(view.allowed, key=lambda c: c.points - 5 * worth[c.rank])
