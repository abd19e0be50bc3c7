"""This module sets up positions of Indian rummy from a message or a record."""

from rummysim.engine.clues import Clues, bit_of
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DROP, WRONG_DECLARE, is_declaration
from rummysim.engine.state import DRAWING, DROPPING, Hand
from rummysim.engine.steps import next_seat
from rummysim.engine.text import Text, refuse
from rummysim.engine.wide_melds import wild_cards
from rummysim.games.indian import state_machine
from rummysim.games.indian.rules import own_rules, usual_deals
from rummysim.games.indian.state import NOT_VALID, indian_of
from rummysim.jit.instructions import count_bits


def fill_in_rules(hand: Hand) -> int:
    rules = hand.rules
    rules.zero_sum = not rules.penalty_scoring
    rules.max_hands = 1 if own_rules(hand).points_match else rules.max_hands or usual_deals(rules.penalty_scoring != 0)
    return 0


def as_recorded(hand: Hand, move: int) -> int:
    is_wrong = is_declaration(move) and state_machine.fault_of(hand, move) == NOT_VALID
    return WRONG_DECLARE | move & ANY_CARD if is_wrong else move


def note_scores(hand: Hand) -> int:
    if hand.phase <= DRAWING:
        state_machine.begin_turn(hand)
    return 0


def set_up(hand: Hand, clues: Clues, error: Text) -> int:
    if clues.showing:
        refuse(error, "Indian rummy has no showdown. Are the rules those of gin?")
    if not hand.stock_size and hand.pile_size + clues.has_drawn < 2:
        refuse(error, "This leaves no card to draw, in the stock or under the top discard.")
    hand.now.wild, seat = wild_cards(hand.now.cut), hand.seat
    # A drop is no turn. So the mover has drawn before exactly if there have been as many turns as seats are left.
    playing = hand.rules.players - count_bits(hand.now.out)
    for places in range(playing):
        indian_of(hand).draws[seat] = (hand.now.turn + places) // playing + (clues.has_drawn != 0 and not places)
        seat = next_seat(hand, seat)
    indian_of(hand).dropped = hand.now.unshown = hand.now.out & ~hand.now.not_dealt
    state_machine.after_draw(hand) if clues.has_drawn else state_machine.begin_turn(hand)
    if clues.legal and hand.phase == DROPPING and not clues.legal & bit_of(DROP):
        state_machine.ask_to_draw(hand)
    return 0
