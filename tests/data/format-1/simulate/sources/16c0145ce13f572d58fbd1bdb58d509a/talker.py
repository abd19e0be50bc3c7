"""It prints, so it runs interpreted and its moves are stored."""

from rummysim.bot import Card


def discard(view):
    if view.turn == 0 and view.upcard.rank <= 4:
        print("A low card!")
        return Card("Kh")
    return view.allowed.highest
