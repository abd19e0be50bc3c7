"""Walks a behaviour tree to dump points in danger, bait for a wanted rank early on, or throw junk."""

from rummysim.bot import PILE, STOCK, Cards, layable, neighbours, outs, same_rank


class Selector:
    def __init__(self, *children):
        self.children = children

    def tick(self, view, me):
        for child in self.children:
            result = child.tick(view, me)
            if result is not None:
                return result
        return None


class Leaf:
    def __init__(self, options, when=lambda view, me: True):
        self.options, self.when = options, when

    def tick(self, view, me):
        if not self.when(view, me):
            return None
        cards = self.options(view) & view.allowed
        return cards.highest if cards else None


class Me:
    baited_in = -1


def junk(view):
    return Cards([c for c in view.hand if len(view.hand.of_rank(c.rank)) == 1]) - neighbours(view, view.hand)


def bait(view):
    # throwing a card of the rank that we need makes that rank look safe
    return junk(view) & same_rank(outs(view, view.hand) & view.unseen)


def in_danger(view, me):
    return view.hand_sizes[view.next_seat] <= 2


TREE = Selector(
    Leaf(lambda view: view.hand, when=in_danger),
    Leaf(bait, when=lambda view, me: view.turn < 8 and me.baited_in != view.hand_number),
    Selector(Leaf(lambda view: junk(view) - same_rank(view.known)), Leaf(junk)),
    Leaf(lambda view: view.hand),
)


def draw(view):
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def discard(view, me):
    card = TREE.tick(view, me)
    if card in bait(view):
        me.baited_in = view.hand_number
    return card
