"""Smooths a 4x13 board of the hand with a run kernel and rank totals, and drops the coldest cell."""

import numpy as np

from rummysim.bot import PILE, STOCK, card_of

KERNEL = np.array([0.5, 1.0, 0.0, 1.0, 0.5])
PIPS = np.minimum(np.arange(1, 14), 10)


def to_board(cards):
    board = np.zeros((4, 13))
    for c in cards:
        board[c.suit, c.rank - 1] = 1
    return board


def heat(board):
    runs = np.array([np.convolve(row, KERNEL, mode="same") for row in board])
    sets = board.sum(axis=0, keepdims=True) - board
    return runs**2 + sets**2


def draw(view):
    h = heat(to_board(view.hand))
    hot = h[view.top.suit, view.top.rank - 1] >= 2.25
    return PILE if hot or view.top in view.layoffs else STOCK


def discard(view):
    score = heat(to_board(view.hand)) - 0.07 * PIPS
    score = np.where(to_board(view.allowed) > 0, score, np.inf)
    suit, col = np.unravel_index(np.argmin(score), score.shape)
    return card_of(int(col) + 1, int(suit))
