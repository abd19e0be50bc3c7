"""`Game`, `position` and `ask`."""

import copy
import pickle
import random

import oracle
import pytest
from helpers import random_rules

import rummysim
from rummysim import Card, Cards, Game, InputError, ask, bot, position
from rummysim.bundled import greedy
from rummysim.engine.state import DISCARDING
from rummysim.games import GAMES


def step(game, chance):
    moves = game.legal_moves
    game.play(moves[0] if chance.random() < 0.6 else chance.choice(moves))


@pytest.mark.parametrize("seed", range(25))
def test_a_game_agrees_with_the_oracle(seed):
    chance = random.Random(seed)
    rules, players = random_rules(chance), chance.choice([2, 3, 4])
    game, offered = Game(players, rules.values(), seed), []
    while not game.over:
        offered.append((game.seat, set(map(oracle.parse, game.legal_moves))))
        step(game, chance)
    scores, turns = [0] * players, iter(offered)
    for listed in game.record()["hands"]:
        hand = oracle.Hand(rules, players, listed["dealer"], listed["deck"])
        for text in listed["moves"]:
            assert next(turns) == (hand.seat, oracle.parsed_legal(hand))
            hand.play(text, [*listed["restocks"], None][hand.restocks])
        assert hand.over
        scores[hand.winner or 0] += hand.points
    assert game.scores == scores and game.legal_moves == []
    assert game.winner == (scores.index(max(scores)) if scores.count(max(scores)) == 1 else None)


def test_a_game_between_bots_is_the_first_game_of_a_run(cli):
    game = Game(["greedy", "greedy#2"], seed=5)
    while not game.over:
        game.play(greedy.draw(game.view))
        game.play(bot.BEST)
        if "draw stock" not in game.legal_moves and not game.over:
            game.play(greedy.discard(game.view))
    cli("simulate greedy greedy --games 2 --seed 5 --out run")
    assert game.record().items() <= cli("replay run --json").json.items()
    assert game.last_hand.points == game.record()["hands"][-1]["points"] and game.view.winner == game.winner


@pytest.mark.parametrize("twin_of", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_goes_its_own_way_with_the_same_cards(twin_of):
    game, chance = Game(3, {"max_hands": 3}, seed=2), random.Random(1)
    for _ in range(50):
        step(game, chance)
    twin, before, view = twin_of(game), game.record(), game.view
    held = view.hand
    for played in (twin, game):
        assert game.record() == before
        chance = random.Random(2)
        while not played.over:
            step(played, chance)
    assert twin.record() == game.record() != before and view.hand == held


def test_undo_and_records_lead_back_to_each_position():
    game, chance, seen = Game(rules={"hand_size": 13, "max_hands": 2, "max_turns": 70}, seed=3), random.Random(3), []
    while not game.over:
        seen.append((repr(game), game.record()))
        game.play(chance.choice([m for m in game.legal_moves if m.startswith(("draw stock", "discard"))]))
    assert game.record()["hands"][0]["restocks"]
    for shown, record in reversed(seen):
        game.undo()
        assert repr(game) == shown == repr(Game.from_record(record))
    with pytest.raises(InputError, match="none to take back"):
        game.undo()


@pytest.mark.parametrize(
    ("move", "named"),
    [
        ("discard As", "starts with a draw"),
        (bot.BEST, "starts with a draw"),
        ("fold", "not a move"),
        (7, "not a move"),
    ],
)
def test_a_refused_move_names_its_rule_and_changes_nothing(move, named):
    game = Game(seed=1)
    before = game.record()
    with pytest.raises(InputError, match=named):
        game.play(move)
    assert game.record() == before


def test_one_undo_takes_back_one_play_of_any_kind():
    game, chance, seen = Game(rules={"max_hands": 2}, seed=8), random.Random(8), []
    while not game.over:
        seen.append((game.record(), game.legal_moves))
        ended_laying = game.view._state.phase == DISCARDING
        assert not ended_laying or all(move.startswith("discard") for move in game.legal_moves)
        whole = [] if ended_laying or "draw stock" in game.legal_moves else [bot.BEST, bot.NOTHING]
        game.play(chance.choice([game.legal_moves[0], *whole]))
    for before in reversed(seen):
        game.undo()
        assert (game.record(), game.legal_moves) == before


def test_a_seat_that_forfeited_cannot_win():
    game = Game(rules={"target": 1}, seed=1)
    while not game.over:
        game.play(game.legal_moves[0])
    record = game.record() | {"forfeits": [{"seat": game.winner}], "winner": 1 - game.winner}
    assert Game.from_record(record).record() == record


@pytest.mark.parametrize("game", ["basic", "gin"])
def test_a_game_can_take_the_rules_of_a_view(game):
    for change in GAMES[game].rules.single_changes():
        first = Game(rules={"game": game} | change, seed=1)
        assert Game(rules=first.view.rules, seed=1).record() == first.record()


def test_only_who_laid_loses_the_rummy():
    given = {"hand": "7h 8h 9h Kd", "discards": "2c", "drawn": "Kd", "table": "4s 5s 6s"}
    assert position(**given, laid_by=[1]).rummy_possible and position(**given, laid_by=[0], turn=0).rummy_possible
    assert not position(**given, laid_by=[0]).rummy_possible


def test_names_stay_text_in_a_notebook_and_a_view_hides_the_other_hand():
    game = Game(["<b>Ann", "Bo\x1b[2J"], seed=1)
    assert "<b>" not in game._repr_html_() and "\x1b" not in repr(game) and "♠" in game._repr_html_()
    shown = set(repr(game.view).split())
    assert shown >= set(map(str, game.view.hand)) and not shown & set(map(str, game.view.unseen))


def test_a_position_has_what_was_given_and_the_toolkit_works():
    view = position(
        "7h 8h 9h Kd 2c", "3s Qd", table="4s 5s 6s; Jc Jd Jh", hand_sizes=[6, 4, 7], scores=[10, 20, 0],
        known=["Ac", ""], taken="7s", rules={"ace_points": 15},
    )  # fmt: skip
    assert (view.hand, view.top, view.players) == (Cards("7h 8h 9h Kd 2c 7s"), Card("Qd"), 3)
    assert view.allowed == view.hand - Card("7s") and view.known_by[1] == view.known == Cards("Ac")
    assert view.stock == 52 - 6 - 2 - 6 - 11 and len(view.unseen) == view.stock + 10
    assert bot.loose(view, view.hand) == Cards("Kd 2c") and not view.rummy_possible
    world = bot.imagine(view, 1)
    world.finish()
    assert world.over


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"hand": "7h 7h"}, "7h is in the hand twice"),
        ({"discards": "Kd"}, "Kd is both in the hand and among the discards"),
        ({"table": ["2s 3s 4s", "4s 4d 4h"]}, "4s is on the table twice"),
        ({"table": ["Qs Ks As"]}, "ace=low"),
        ({"known": "Kd"}, "Kd is both"),
        ({"known": "Ks Kc; Ah"}, "set players to 3"),
        ({"known": "2s 4s", "hand_sizes": [3, 1]}, "cannot be known to hold"),
        ({"hand_sizes": [3, 11]}, "hand_size is 10"),
        ({"hand_sizes": [4, 10]}, "its hand has 3"),
        ({"hand_sizes": [3, 0]}, "gone out"),
        ({"scores": [0, 100]}, "target is 100"),
        ({"scores": [1, 2, 3], "players": 2}, "each of the 2 seats"),
        ({"scores": {0: 5, 1: 50}}, "Give a list"),
        ({"discards": Cards("2c 3c")}, "have an order"),
        ({"hand": "7x"}, "'7x' is not a card"),
        ({"drawn": "2s", "taken": "3s"}, "one draw"),
        ({"discards": [r + s for r in "A2345689TJQ" for s in "cdhs"]}, "needs 57 cards"),
    ],
)
def test_an_impossible_position_names_the_card_or_the_rule(given, named):
    with pytest.raises(InputError, match=named):
        position(**{"hand": "7h 7s Kd", "discards": "Qc"} | given)


def test_ask_gives_a_draw_or_the_rest_of_the_turn_with_parameters():
    class Picky:
        low: bool = bot.param(False)

        def discard(self, view):
            return view.allowed.lowest if self.low else view.allowed.highest

    picky = Picky()
    picky.low = True
    assert ask("greedy", position("7h 8h Kd", "9h")) == ["draw discard"]
    assert ask(picky, position("7h 8h Kd 2c", "3s", taken="9h")) == ["meld 7h 8h 9h", "discard 2c"]

    class Broken:
        def discard(self, view):
            return Card("As")

    with pytest.raises(rummysim.StrategyError, match="own hand"):
        ask(Broken, position("7h Kd", "3s", drawn="2c"))
