"""Lists the legal moves, by asking the state machine about each candidate."""

from rummysim.engine import machine
from rummysim.engine.moves import DISCARD, PILE, STOCK, encode, layoff, meld
from rummysim.engine.state import DRAWING, Hand
from rummysim.engine.toolkit import melds_in
from rummysim.engine.turns import could_lay
from rummysim.engine.view import as_view


def legal_moves(hand: Hand) -> list[int]:
    view, candidates = as_view(hand), [STOCK._code, PILE._code]
    if hand.phase != DRAWING:
        if could_lay(hand):
            candidates += [meld(cards)._code for cards in melds_in(view, view.hand)]
            fitting = view.hand & view.layoffs
            candidates += [layoff(card, number)._code for card in fitting for number in range(len(view.table))]
        candidates += [encode(DISCARD, card._mask) for card in view.hand]
    return [move for move in candidates if not machine.fault_of(hand, move)]
