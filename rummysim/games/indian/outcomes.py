"""This module says what a hand of Indian rummy counts, and how it was scored."""

from rummysim.engine.multisets import from_one_word
from rummysim.engine.state import NOBODY, Hand
from rummysim.engine.steps import new_meld, release
from rummysim.engine.text import Text, say
from rummysim.games.indian import solver
from rummysim.games.indian.groups import pure_starts
from rummysim.games.indian.state import indian_of
from rummysim.jit.decorators import subroutine


def lay_out(hand: Hand) -> int:
    once, more = hand.now.hands[0], hand.now.more.hands[0]
    word = solver.group_of(hand, once, more, 0)
    while word:
        number = new_meld(hand)
        hand.melds[number], hand.melds_more[number] = from_one_word(word, more)
        release(hand, hand.melds[number], hand.melds_more[number])
        word = solver.group_of(hand, once, more, number + 1)
    return min(solver.least_points(hand, once, more), hand.rules.cap)


@subroutine
def _tell_payment(hand: Hand, seat: int, out: Text) -> None:
    paid, has_drawn = hand.now.penalties[seat], indian_of(hand).draws[seat] != 0
    say(out, " @%d pays %d", seat, paid)
    if indian_of(hand).dropped >> seat & 1:
        say(out, " for a middle drop." if has_drawn else " for a first drop.")
    elif hand.now.out >> seat & 1:
        say(out, " for a wrong declaration.")
    else:
        counted = solver.least_points(hand, hand.now.hands[seat], hand.now.more.hands[seat])
        say(out, " for its deadwood" if counted == paid else ": its deadwood is %d", counted)
        say(out, "" if pure_starts(hand.now.hands[seat]) else " without a pure sequence")
        say(out, ", the cap is %d" if counted > hand.rules.cap else "", hand.rules.cap)
        say(out, ", and it pays half, having had no turn." if paid < min(counted, hand.rules.cap) else ".")


def tell_outcome(hand: Hand, out: Text) -> int:
    if hand.winner == NOBODY:
        say(out, "The turns have run out, so the hand is void.")
    else:
        say(out, "@%d declares." if indian_of(hand).declared else "@%d is the last one in the hand.", hand.winner)
    said = out.size
    for seat in range(hand.rules.players):
        if hand.now.penalties[seat]:
            _tell_payment(hand, seat, out)
    say(out, " Nobody pays." if out.size == said else "")
    if hand.rules.zero_sum and hand.winner != NOBODY:
        say(out, " @%d scores %p.", hand.winner, hand.now.points)
    return 0
