"""It prints, so it runs interpreted and its moves are stored."""

from rummysim.bot import Card


def discard(view):
    if view.turn == 0 and view.top.rank == 1:
        print("An ace!")
        return Card("As")
    return view.allowed.highest
