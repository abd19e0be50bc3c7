"""This module sets up positions of Basic Rummy that come without their earlier moves."""

from rummysim.engine.clues import Clues
from rummysim.engine.multisets import jokers_in
from rummysim.engine.rules import usual_hand_size
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, Hand
from rummysim.engine.text import Text, refuse
from rummysim.games.basic.hand_loop import can_lay
from rummysim.games.basic.state import basic_of
from rummysim.jit.decorators import subroutine


def fill_in_rules(hand: Hand) -> int:
    hand.rules.hand_size = hand.rules.hand_size or usual_hand_size(hand.rules.players, hand.rules.decks)
    return 0


@subroutine
def skip_idle_phase(hand: Hand) -> int:
    if hand.phase == LAYING and not can_lay(hand):
        hand.phase = DISCARDING
    return 0


def set_up(hand: Hand, clues: Clues, error: Text) -> int:
    if clues.showing:
        refuse(error, "Basic Rummy has no showdown. Are the rules those of gin?")
    hand.phase = LAYING if clues.has_drawn else DRAWING
    basic_of(hand).owed = min(clues.jokers_owed, jokers_in(hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]))
    return skip_idle_phase(hand)
