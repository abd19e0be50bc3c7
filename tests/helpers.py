import random
from pathlib import Path

from rummysim.engine import parsing
from rummysim.engine.cards import parse_cards
from rummysim.engine.game_type import game_type
from rummysim.engine.rules import Rules
from rummysim.records.referee import Referee

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
DECK = [rank + suit for suit in "cdhs" for rank in "A23456789TJQK"]


def parse_move(text, game="basic"):
    return parsing.parse_move(game_type(game), text)


def random_rules(chance: random.Random) -> Rules:
    choices = {
        "target": [1, 30, 100],
        "hand_size": [None, 3, 5, 9, 12],
        "ace": ["low", "either", "around"],
        "ace_points": [1, 11, 25],
        "one_meld_per_turn": [False, True],
        "layoff_needs_meld": [False, True],
        "must_discard": [False, True],
        "rediscard": [False, True],
        "rummy_multiplier": [1, 2, 5],
        "restock": ["shuffle", "turn_over"],
        "max_restocks": [0, 1, 1000],
        "stalemate": ["void", "lowest"],
        "max_turns": [7, 60, 200],
        "max_hands": [1, 3],
    }
    return Rules(**{key: chance.choice(values) for key, values in choices.items()})


def dealt(hands, rest="", **rules):
    """A referee who has dealt these hands, with seat 0 to move. `rest` is the upcard and the top of the stock."""
    hands = [hand.split() for hand in hands]
    top = [card for cards in zip(*hands, strict=True) for card in cards] + rest.split()
    referee = Referee(Rules(hand_size=len(hands[0]), **rules), len(hands))
    referee.deal(parse_cards(top + [card for card in DECK if card not in top]), len(hands) - 1)
    return referee


def play(referee, *moves):
    for move in moves:
        assert referee.play(parse_move(move, referee.rules.game)) == 0, move
