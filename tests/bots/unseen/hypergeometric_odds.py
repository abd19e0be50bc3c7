# Uses the hypergeometric distribution from STAT 230:
# P(at least one out in n draws) = 1 - C(N-K, n) / C(N, n)
from collections import namedtuple
from itertools import combinations
from math import comb
from operator import attrgetter

from rummysim.bot import PILE, STOCK, Cards, melded, outs

Row = namedtuple("Row", ["card", "prob", "expected_loss"])


def p_hit(N, K, n):
    n = min(n, N)
    try:
        return 1 - comb(N - K, n) / comb(N, n)
    except (ValueError, ZeroDivisionError):
        return 0.0


def draws_left(view):
    # rough guess
    return max(1, min(view.hand_sizes[view.next_seat], view.stock // view.players))


def make_table(view):
    helpers = {card: set() for card in view.hand}
    for a, b in combinations(view.hand, 2):
        live = set(outs(view, Cards([a, b])) & view.unseen)
        helpers[a] |= live
        helpers[b].update(live)

    rows = []
    for card in view.allowed:
        p = p_hit(len(view.unseen), len(helpers[card]), draws_left(view))
        rows.append(Row(card, p, (1 - p) * (card.points + 20)))
    return rows


def print_table(rows):
    print("-" * 24)
    for card, p, loss in rows:
        print(f"{str(card):<4}{p:>8.1%}{loss:>10.2f}")


def draw(view):
    return PILE if view.top in melded(view, view.hand | view.top) else STOCK


def discard(view):
    rows = make_table(view)
    if view.turn < 2 and view.hand_number == 0:
        print_table(rows)
    return max(rows, key=attrgetter("expected_loss")).card
