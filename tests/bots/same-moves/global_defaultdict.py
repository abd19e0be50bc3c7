from collections import defaultdict

BONUS = defaultdict(int, {13: 5})


def discard(view):
    return max(view.allowed, key=lambda card: card.rank + BONUS[card.rank])
