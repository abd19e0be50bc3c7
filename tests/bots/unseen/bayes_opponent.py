# Opponent model using (sort of) Bayes rule
# belief[i] = P(opponent holds card i)
import numpy as np

from rummysim.bot import PILE, STOCK, deadwood, neighbours, outs, param, same_rank

np.set_printoptions(precision=2, suppress=True)


class Me:
    fear: float = param(6, 0, 20, "how much I care about feeding the opponent")
    took_lr = 2.5
    threw_lr = 0.4

    def __init__(self):
        self.belief = np.ones(52) / 52


def related(view, card):
    return [c.index for c in (same_rank(card) | neighbours(view, card)) - card]


def update_belief(view, me):
    opp = view.next_seat
    b = np.zeros(52)
    b[[c.index for c in view.unseen]] = 1.0
    for move in view.history:
        if move.seat != opp:
            continue
        if move.took_discard:
            b[related(view, move.card)] *= me.took_lr
        elif move.discarded:
            b[related(view, move.card)] *= me.threw_lr
    hidden = view.hand_sizes[opp] - len(view.known_by[opp])
    if b.sum() > 0:
        b = np.clip(b / b.sum() * hidden, 0, 1)
    for c in view.known_by[opp]:
        b[c.index] = 1
    me.belief = b


def danger(view, me, card):
    if card in view.layoffs:
        return 1.0
    grid = me.belief.reshape(4, 13)
    r, s = card.rank - 1, card.suit
    col = np.sort(np.delete(grid[:, r], s))
    p_safe = 1 - col[-1] * col[-2]
    row = np.pad(grid[s], 2)
    for a, b in [(0, 1), (1, 3), (3, 4)]:
        p_safe *= 1 - row[r + a] * row[r + b]
    return float(1 - p_safe)


def draw(view, me):
    if deadwood(view, view.hand | view.top) <= deadwood(view, view.hand):
        return PILE
    return STOCK


def discard(view, me):
    update_belief(view, me)
    cards = list(view.allowed)
    cost = []
    for c in cards:
        rest = view.hand - c
        n_outs = len(outs(view, rest) & view.unseen)
        cost.append(deadwood(view, rest) - 2 * n_outs + me.fear * danger(view, me, c))
    # print(me.belief.reshape(4, 13))
    return cards[int(np.argmin(cost))]
