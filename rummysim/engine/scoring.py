"""This module keeps the score, and says when a game is over and who has won it.

A game is scored in one of three ways. A hand's winner scores, and the first to the target wins. Under
`penalty_scoring` the losers are charged, and are out at the target. Under `zero_sum` the losers pay the winner.
"""

from rummysim.engine.state import NOBODY, Hand
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, lowest_bit


@inline
def charge(hand: Hand, seat: int, points: int) -> None:
    """Charges a loser. Unless the hand's winner scores, that changes the loser's score at once."""
    hand.now.penalties[seat] += points
    hand.scores[seat] += points * (hand.rules.penalty_scoring - hand.rules.zero_sum)


@inline
def score(hand: Hand, winner: int, won: int) -> None:
    hand.winner, hand.now.points = winner, won
    hand.scores[winner] += 0 if hand.rules.penalty_scoring else won


@inline
def conceded(hand: Hand, seat: int) -> int:
    """Returns what a finished hand cost a seat: its penalty or, where only winners score, what another seat scored."""
    if hand.rules.penalty_scoring | hand.rules.zero_sum:
        return hand.now.penalties[seat]
    return 0 if hand.winner == seat else hand.now.points


@inline
def reward(hand: Hand, seat: int) -> int:
    """Returns a seat's gain from a finished hand, times the number of its opponents so that it is a whole number."""
    others = hand.rules.players - 1
    if hand.winner == seat:
        return others * hand.now.points
    return -conceded(hand, seat) * (others if hand.rules.penalty_scoring | hand.rules.zero_sum else 1)


@inline
def forfeit_cost(hand: Hand) -> int:
    """Returns what a forfeit costs, in the unit of `reward`: as much as a game that is lost in one hand."""
    rules = hand.rules
    return rules.stake * (rules.players - 1 if rules.penalty_scoring | rules.zero_sum else 1)


@inline
def eliminated(hand: Hand) -> int:
    """Returns a bit for each seat that is out of the game."""
    seats = 0
    for seat in range(hand.rules.players if hand.rules.penalty_scoring else 0):
        seats |= (hand.scores[seat] >= hand.rules.target) << seat
    return seats


@inline
def game_over(hand: Hand) -> bool:
    """Returns whether the hand that has just ended was the game's last."""
    rules = hand.rules
    if rules.penalty_scoring:
        reached = count_bits(eliminated(hand)) + 1 >= rules.players
    else:
        reached = not rules.zero_sum and hand.winner != NOBODY and hand.scores[hand.winner] >= rules.target
    return reached or hand.number + 1 >= rules.max_hands


@inline
def standing_of(hand: Hand, seat: int) -> int:
    """Returns a seat's score with the sign that makes higher better."""
    return -hand.scores[seat] if hand.rules.penalty_scoring else hand.scores[seat]


@inline
def leaders(hand: Hand, forfeited: int) -> int:
    """Returns a bit for each seat with the best score, among the seats without a bit in `forfeited`."""
    seats = best = 0
    for seat in range(hand.rules.players):
        standing = standing_of(hand, seat)
        if not forfeited >> seat & 1 and (standing >= best or not seats):
            seats = (seats if standing == best else 0) | 1 << seat
            best = standing
    return seats


def sole_seat(seats: int) -> int | None:
    return lowest_bit(seats) if count_bits(seats) == 1 else None


def penalties_of(hand: Hand) -> dict[str, list[int]]:
    """Returns the key `penalties` for a record or a message, unless only winners score."""
    pays = hand.rules.penalty_scoring or hand.rules.zero_sum
    return {"penalties": hand.now.penalties[: hand.rules.players]} if pays else {}
