"""Never feeds the next player, if it has any other card to throw."""

from rummysim.bot import Card, View, neighbours, same_rank


def discard(view: View) -> Card:
    taken = view.known_by[view.next_seat]
    useful = view.layoffs | same_rank(taken) | neighbours(view, taken)
    return (view.allowed - useful or view.allowed).highest
