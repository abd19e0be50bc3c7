"""This module says what a hand of Basic Rummy counts, and how it was scored."""

from rummysim.engine import seam
from rummysim.engine.masks import DECK
from rummysim.engine.moves import LAY_BEST, encode
from rummysim.engine.state import LAYING, NOBODY, OVER, Hand
from rummysim.engine.steps import points_held
from rummysim.engine.text import Text, say
from rummysim.games.basic.rules import own_rules
from rummysim.games.basic.state_machine import went_rummy


def lay_out(hand: Hand) -> int:
    if hand.phase != OVER:
        hand.phase = LAYING
        seam.lay(hand, encode(LAY_BEST, DECK))
    return points_held(hand, 0)


def tell_outcome(hand: Hand, out: Text) -> int:
    if hand.winner == NOBODY:
        say(out, "Stalemate. Nobody scores.")
        return 0
    if hand.now.stalemate:
        say(out, "Stalemate. @%d holds least", hand.winner)
    else:
        say(out, "@%d goes rummy" if went_rummy(hand) else "@%d goes out", hand.winner)
    say(out, " and the others are charged %p" if hand.rules.penalty_scoring else " and scores %p", hand.now.points)
    term = ": %d held by @%d"
    for seat in range(hand.rules.players):
        if seat != hand.winner and not hand.now.out >> seat & 1:
            say(out, term, points_held(hand, seat), seat)
            term = " + %d held by @%d"
    if hand.now.stalemate:
        say(
            out,
            ", each less the winner's %d" if hand.rules.players > 2 else ", less the winner's %d",
            points_held(hand, hand.winner),
        )
    elif went_rummy(hand) and own_rules(hand).rummy_multiplier > 1:
        say(out, ", and that times %d for laying all in one turn", own_rules(hand).rummy_multiplier)
    say(out, ".")
    return 0
