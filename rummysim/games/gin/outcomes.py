"""This module says what a hand of gin rummy counts, and how it was scored."""

from rummysim.engine.masks import DECK
from rummysim.engine.state import NOBODY, Hand
from rummysim.engine.steps import points_held
from rummysim.engine.text import Text, say
from rummysim.games.gin.rules import own_rules
from rummysim.games.gin.showdown import show_best
from rummysim.games.gin.state import gin_of


def lay_out(hand: Hand) -> int:
    if not gin_of(hand).knocked:
        gin_of(hand).knocked = 2  # A defender may show whatever it has.
        show_best(hand, DECK)
    return points_held(hand, 0)


def tell_outcome(hand: Hand, out: Text) -> int:
    gin, rules, won = gin_of(hand), own_rules(hand), hand.now.points
    if not gin.knocked:
        say(out, "Nobody has knocked, so the hand is void.")
        return 0
    knocker = gin.knocked - 1
    ours, theirs = points_held(hand, knocker), points_held(hand, 1 - knocker)
    if gin.gin:
        say(out, "@%d goes big gin" if gin.big_gin else "@%d goes gin", knocker)
        bonus = rules.big_gin_bonus if gin.big_gin else rules.gin_bonus
        say(out, " against %d deadwood, and scores %p: %d + a bonus of %d.", theirs, won, theirs, bonus)
        return 0
    say(out, "@%d knocks with %d deadwood against %d", knocker, ours, theirs)
    if hand.winner == NOBODY:
        say(out, ", so the hand is void.")
    elif gin.undercut:
        say(out, ". @%d undercuts and scores %p: %d - %d", 1 - knocker, won, ours, theirs)
        say(out, " + a bonus of %d.", rules.undercut_bonus)
    else:
        say(out, ", and scores %p: %d - %d.", won, theirs, ours)
    return 0
