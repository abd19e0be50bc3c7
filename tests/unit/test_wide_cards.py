"""Second decks, jokers and six seats: what the conformance test does not show."""

import itertools
import random
from collections import Counter

import pytest
from helpers import DECK, fair_move, names

import rummysim
from rummysim import InputError
from rummysim.bot import JOKER, Card, Cards
from rummysim.engine.board_seatings import seatings
from rummysim.engine.cards import parse_cards
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import move_text
from rummysim.games.presets import rules_for
from rummysim.records.referee import Referee


@pytest.mark.parametrize("players", range(2, 7))
def test_on_a_board_everyone_has_each_seat_and_follows_each_other_equally_often(players):
    board = seatings(players)
    seats = Counter(pair for seating in board for pair in enumerate(seating))
    follows = Counter(pair for seating in board for pair in itertools.pairwise(seating + seating[:1]))
    assert len(seats) == players**2 and len(follows) == players * (players - 1) and len(set(board)) == len(board)
    assert len(set(seats.values())) == len(set(follows.values())) == 1


def counts(cards):
    return Counter(map(str, cards))


@pytest.mark.parametrize("seed", range(4))
def test_cards_from_two_decks_behave_as_a_counter_does(seed):
    chance, deck = random.Random(seed), Counter(DECK[:9] * 2 + ["Jk"] * 4)
    nothing = rummysim.position("7h 7s Kd", "Qc", rules={"decks": 2, "jokers": 4}).hand & Cards()
    for _ in range(200):
        a, b = (Counter(chance.sample([*deck.elements()], chance.randrange(12))) for _ in range(2))
        first, second = (nothing | Cards(list(cards.elements())) for cards in (a, b))
        assert (counts(first), len(first), bool(first)) == (a, a.total(), bool(a))
        assert (counts(first | second), counts(first - second)) == (a + b & deck, a - b)
        assert (counts(first & second), counts(first ^ second)) == (a & b, (a - b) + (b - a))
        assert (first <= second, first == second, JOKER in first) == (a <= b, a == b, "Jk" in a)
        assert hash(first) == hash(Cards(list(a.elements())))


def test_with_one_deck_a_card_is_never_there_twice():
    for rules in ({}, {"jokers": 2}):
        hand = rummysim.position("7h 7s Kd", "Qc", rules=rules).hand
        assert hand | Card("7h") == hand == hand | hand


@pytest.mark.parametrize("seed", range(10))
def test_a_deck_whose_jokers_never_come_up_plays_as_a_plain_one(seed):
    chance = random.Random(seed)
    deck, plain = chance.sample(DECK, 52), Referee(rules_for(max_turns=25), 2)
    wide = Referee(plain.rules.changed({"jokers": 2}), 2)
    plain.deal(parse_cards(deck), 0)
    wide.deal(parse_cards([*deck, "Jk", "Jk"]), 0)
    while not plain.hand_over:
        offered = {move_text(move): move for move in legal_moves(wide.hand)}
        assert offered.keys() == set(map(move_text, legal_moves(plain.hand)))
        move = fair_move(chance, plain.hand)
        assert plain.play(move) == wide.play(offered[move_text(move)]) == 0
    assert wide.hand_over and wide.scores == plain.scores and names(wide.stock)[:-2] == names(plain.stock)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate greedy greedy greedy greedy --rules indian --rule decks=1", "Set decks=2"),
        ("simulate greedy greedy greedy greedy greedy greedy --rule hand_size=9", "decks=2"),
        ("simulate greedy greedy greedy greedy --rule hand_size=13 --rule jokers=1", "12 or fewer"),
        ("simulate greedy greedy greedy greedy greedy greedy greedy", "not 7"),
        ("rules --rules gin --rule jokers=2", "jokers is a rule of"),
        ("rules --rules indian --rule hand_size=10", "hand_size is a rule of"),
        ("rules --rule first_drop=10", "first_drop is a rule of Indian rummy"),
        ("rules --rule jokers=5", "0 to 4"),
        ("simulate hoarder greedy --rules indian", "not Indian rummy"),
    ],
)
def test_what_cannot_be_dealt_or_played_is_refused_with_the_cause(cli, command, message):
    assert message in cli(command, status=2).err


def test_a_sweep_fills_six_seats():
    assert rummysim.sweep(["miser", "greedy"], {"players": [2, 5, 6]}, 60, seed=1).points["games"].tolist() == [60] * 3


def test_check_asks_a_bot_to_know_of_jokers_and_six_seats_only_under_such_rules(cli, write):
    bot = write("old.py", "def discard(view): return max(view.allowed, key=lambda card: [1, 2, 3, 4][view.seat])")
    assert "2 to 4 players" in cli("check", bot).out
    assert "IndexError" in cli("check --rule jokers=2", bot, status=1).out


@pytest.mark.parametrize(
    ("hand", "rules", "named"),
    [
        ("7h Jk 2c", {}, "jokers is 0"),
        ("7h 7h 7h", {"decks": 2}, "7h"),
        ("Jk Jk 2c", {"jokers": 1}, "jokers is 1"),
    ],
)
def test_a_position_cannot_have_more_copies_than_the_deck(hand, rules, named):
    with pytest.raises(InputError, match=named):
        rummysim.position(hand, "Qc", rules=rules)
