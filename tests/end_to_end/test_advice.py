"""`advise`, the hint, and what `review` says that moves cost."""

import copy
import io
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import DECK, deal_closely, fair_move, random_referee

import rummysim
from benchmarks import intervals
from rummysim.bot import ALL_CARDS, Card, Cards
from rummysim.bot_api.view import as_view
from rummysim.bots.sources.source import BUNDLED
from rummysim.bundled._features import SITUATION
from rummysim.engine import seam
from rummysim.engine.cards import parse_cards
from rummysim.engine.copies import disguise, small_hand
from rummysim.engine.moves import PASS, choice_at, move_text, starts_a_choice
from rummysim.engine.multisets import multiset_of
from rummysim.games import GAMES, game_type
from rummysim.learning.advice import Advice
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.move_costs import Costs
from rummysim.learning.patterns import pattern_of
from rummysim.learning.trained_bots import champion_with, weights_of
from rummysim.learning.weights import CRITIC, EQUITY, OUTLOOK
from rummysim.learning.worth import Worth
from rummysim.report.costs import cost_a_game
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import read_options
from rummysim.runs.replay import Replayer
from rummysim.runs.worker_pool import WorkerPool
from rummysim.tools.advise import adviser_for

HAND = "7h 8h 9h Kd 2c 2d 5s Js Qs 4c"


def fair_hands(game, count):
    """A referee about to deal, and the moves of a hand, under random rules."""
    chance = random.Random(7)
    for seed in range(count):
        referee = random_referee(chance, game, seed, max_turns=24)
        deal_closely(referee, chance)
        start, moves = copy.copy(referee), []
        while not referee.hand_over:
            moves.append(fair_move(chance, referee.hand))
            assert referee.play(moves[-1]) == 0
        yield start, moves


def choices(game, count):
    for referee, moves in fair_hands(game, count):
        for index, move in enumerate(moves):
            if starts_a_choice(moves, index, index):
                yield referee, choice_at(moves, index)
            referee.play(move)


@pytest.mark.parametrize("game", GAMES)
def test_options_are_legal_and_in_order_and_any_move_has_a_cost(game):
    adviser, costly = adviser_for(None, game_type(game)), 0
    for referee, played in choices(game, 5):
        lines = Advice(adviser, referee.hand).lines()
        chances = [line.chance for line in lines]
        assert chances == sorted(chances, reverse=True) and 0 <= chances[-1] <= chances[0] <= 1
        assert len({tuple(line.moves) for line in lines}) == len(lines)
        for line in lines[:3]:
            trial = copy.copy(referee)
            assert not any(map(trial.play, line.moves))
        advice = Advice(adviser, referee.hand)
        assert sum(cost for _, cost in advice.costs(lines[0].moves)) == pytest.approx(0, abs=1e-6)
        cost = sum(cost for _, cost in advice.costs(played))
        assert 0 <= cost <= chances[0]
        for line in lines:
            if list(map(move_text, line.moves)) == list(map(move_text, played)):
                assert cost == pytest.approx(max(advice.chances()[0] - line.chance, 0), abs=0.005)
        costly += cost > 0
    assert costly > 10


@pytest.mark.parametrize("game", GAMES)
def test_the_advice_is_the_champions_move_and_owes_nothing_to_hidden_cards(game):
    adviser = adviser_for(None, game_type(game))
    for number, (referee, _) in enumerate(choices(game, 3)):
        if number % 5 == 0:
            lines = Advice(adviser, referee.hand).lines()
            own = Advice(adviser, referee.hand).own
            assert list(map(move_text, own)) == rummysim.ask("champion", as_view(referee.hand))
            disguise(other := small_hand(referee.hand.rules), referee.hand, number)
            assert Advice(adviser, other).lines() == lines


@pytest.mark.parametrize(("game", "scale"), [("basic", 0), ("basic", 1e-7), ("gin", 1e-7), ("indian", 0)])
def test_the_advice_breaks_ties_as_the_bot_does(game, scale):
    weights = weights_of(name_strategy("champion"), game)
    for first, _, _ in weights[:CRITIC]:
        first[SITUATION:] *= scale
    bot, files = champion_with(weights, game)
    for name, content in files.items():
        Path(name).write_bytes(content)
    views = [as_view(copy.copy(referee).hand) for referee, _ in choices(game, 3)][::12]
    assert len(views) > 5
    for view in views:
        assert list(map(move_text, Advice(adviser_for(bot, game_type(game)), view._state).own)) == rummysim.ask(
            bot, view
        )


@pytest.mark.parametrize("rules", ["classic", "gin"])
def test_the_advice_is_the_champions_move_in_a_position_that_was_set_up(rules):
    chance = random.Random(1)
    for _ in range(25):
        cards = chance.sample(DECK, 20)
        view = rummysim.position(cards[:10], cards[11:], drawn=cards[10], rules=rules)
        assert rummysim.advise(view)["moves"][0] == rummysim.ask("champion", view)


def test_a_hopeless_indian_hand_is_dropped_for_its_cost_and_playing_on_costs_more():
    view = rummysim.position("2c 5c 9c Kc 3d 8d Qd 4h 6h Jh As 5s Ts", "Kh", rules="points", wild="7")
    best, *others = rummysim.advise(view).itertuples()
    assert (best.moves, best.points) == (["drop"], pytest.approx(-20)) and max(o.points for o in others) < -22


def test_a_card_that_fits_a_set_and_a_lay_off_is_not_counted_twice():
    view = rummysim.position(
        "Jk 2s 6c 6s 7h 9c Tc Td Ts Qd Qh Qs Kc Kd", "4c 4d", drawn="Ts", hand_sizes=[14, 5, 7],
        table="6c 6d 6d 6h 6h; Td Th Ts; Qc Qc Qh; Kc Kd Kh; 9d 9h Jk",
        rules={"decks": 2, "jokers": 4, "hand_size": 13, "set_duplicates": True},
    )  # fmt: skip
    assert rummysim.ask("champion", view)[-1].startswith("discard")


def test_the_score_and_the_cards_both_move_the_chance():
    def chance(hand=HAND, **more):
        return rummysim.advise(rummysim.position(hand, "3s Qd", **more))["chance"][0]

    assert chance(scores=[0, 90]) < 1 / 3 and 0.4 < chance() < 0.6 and chance(scores=[90, 0]) > 2 / 3
    assert chance("7h 8h 9h 2c 2d 2h 5s 6s 7s Qc", scores=[90, 90]) > chance(scores=[90, 90]) + 0.15
    assert chance(players=4, hand="7h 8h Kd 2c 5s Js 4c") < 0.3


LAST_TURN = {"hand": HAND, "discards": "3s Qd", "drawn": "Th", "turn": 199, "rules": {"max_hands": 1}}
NEAR_GIN = {"hand": "3s 4s 5s 9c 9d 9h Jc Qc Kc 2d", "discards": "7d 8d", "rules": "gin", "scores": [90, 90]}


@pytest.mark.parametrize(
    ("position", "certain"),
    [
        (LAST_TURN | {"scores": [10, 0]}, 1),
        (LAST_TURN | {"scores": [0, 10]}, 0),
        (LAST_TURN, 0.5),
        (
            LAST_TURN
            | {"turn": 197, "hand": "Ah 5h 9c Qs 3d 7s Kd 2h 6d 8s", "known": "2c 7c Jc 4d 8d 7h Jh 6s Ts 2s"},
            0.5,
        ),
        ({"hand": "7h 8h 9h", "discards": "3s Th", "hand_sizes": [3, 1], "table": "4s 5s 6s", "scores": [99, 99]}, 1),
    ],
)
def test_where_every_option_decides_the_game_alike_none_has_a_cost(position, certain):
    assert set(rummysim.advise(rummysim.position(**position))["chance"]) == {certain}


def test_gin_that_reaches_the_target_is_certain_and_a_knock_beside_it_keeps_its_worth():
    def chances(drawn):
        return {line.split(",")[0]: p for line, p in chances_in(rummysim.position(**NEAR_GIN, drawn=drawn)).items()}

    beside_gin = chances("2s")
    assert beside_gin["knock 2d"] == 1 and beside_gin["knock 2s"] == pytest.approx(chances("8h")["knock 8h"], abs=0.02)


def chances_in(view):
    advice = rummysim.advise(view)
    return {", ".join(moves): chance for moves, chance in zip(advice["moves"], advice["chance"], strict=True)}


@pytest.mark.parametrize(("last", "certain"), [("9s", 1), ("Kd", 0)])
def test_a_showdown_that_decides_the_game_is_certain_and_so_is_the_cost_of_showing_nothing(last, certain):
    """The knocker's one card is an ace, since every other card that is cheap enough can be seen."""
    table, rules = "3s 4s 5s;9c 9d 9h;Jc Qc Kc", {"game": "gin", "target": 5, "knock_limit": 2}
    view = rummysim.position(f"6s 7s 2c 2h 2d Tc 4h 4d 4c {last}", "7d 2s", table=table, laid_by="1,1,1", rules=rules)
    assert set(chances_in(view).values()) == {certain}
    assert Advice(adviser_for(None, game_type("gin")), view._state).costs([PASS]) == [("show", certain)]


@pytest.mark.parametrize("sizes", [[4, 3], [4, 3, 3]])
def test_before_a_stalemate_the_chance_follows_the_points_that_are_kept(sizes):
    rules = {"stalemate": "lowest", "max_hands": 1, "max_turns": 10}
    place = {"discards": "3s 9h", "table": "4s 5s 6s;7c 7d 7h", "turn": 9, "rules": rules}
    chances = chances_in(rummysim.position("Ac 2d 2h", drawn="Kd", hand_sizes=sizes, **place))
    assert chances["discard Kd"] > 0.95 and chances["discard Ac"] < chances["discard 2d"] < 0.75
    chances = chances_in(rummysim.position("Ac 2d 2h", hand_sizes=[3, *sizes[1:]], **place))
    assert chances["draw stock"] > 0.9 and chances["draw discard"] < 0.75


@pytest.mark.parametrize("players", [2, 6])
def test_an_expected_score_is_never_worse_than_the_cap(players):
    hand = "2c 5c 9c Kc 3d 8d Qd 4h Th Kh As 6s Js"
    view = rummysim.position(hand, "Qs 4c", drawn="9h", wild="7", rules="points", players=players, turn=5 * players)
    points = rummysim.advise(view)["points"]
    assert -80 <= points.min() <= points.max() < -20


def test_passing_up_a_certain_win_is_worth_what_follows():
    place = {"table": "4s 5s 6s", "scores": [99, 99]}
    before = rummysim.position("7h 8h", "3s 9h", hand_sizes=[2, 7], **place)
    after = [rummysim.position("7h 8h", "3s 9h", drawn=card, hand_sizes=[3, 7], **place) for card in before.unseen]
    mean = np.mean([max(chances_in(view).values()) for view in after])
    assert mean < 0.8 and chances_in(before) == {"draw discard": 1, "draw stock": pytest.approx(mean, abs=0.05)}
    chances = chances_in(rummysim.position("7h 8h", "3s", taken="9h", hand_sizes=[3, 7], **place))
    assert chances.pop("meld 7h 8h 9h") == 1 and all(0.3 < chance < 0.8 for chance in chances.values())


def test_under_must_discard_a_hand_that_goes_out_on_any_draw_is_worth_most_of_a_win():
    place = {"drawn": "6h", "table": "4s 5s 6s;9c 9d 9h", "laid_by": "0,0", "scores": [95, 90]}
    chances = chances_in(rummysim.position("7h 8h Kd", "3c", rules={"must_discard": True}, **place))
    assert chances["discard Kd"] > 0.95 > chances["discard 8h"]


def test_a_good_last_knock_is_rated_above_a_void_hand():
    hand, rules = Cards("3s 4s 5s 9c 9d 9h Jc Qc Kc 8h"), {"game": "gin", "last_knock": True, "max_hands": 1}
    pile = random.Random(1).sample(list(ALL_CARDS - hand - Card("Ah")), 29)
    before = chances_in(rummysim.position(hand, [*pile, "Ah"], rules=rules))
    assert before["pass"] == 0.5 and before["draw discard"] > 0.6


KNOWN_RIVAL = {"discards": "7d 2h Kh", "drawn": "Kd", "known": ["", "Ks Qs Qh Jh Jd Td Th 8s 7c 6h"], "turn": 24}


@pytest.mark.parametrize(
    ("last", "rules", "scores"), [("8d", {}, [99, 0]), ("Ad", {}, [99, 99]), ("8d", {"max_hands": 1}, [0, 0])]
)
def test_a_knock_that_wins_against_known_cards_is_certain_and_the_champion_makes_it(last, rules, scores):
    hand, rules = f"3s 4s 5s 9c 9d 9h Jc Qc Kc {last}", rules | {"game": "gin"}
    view = rummysim.position(hand, rules=rules, scores=scores, **KNOWN_RIVAL)
    best = rummysim.advise(view).iloc[0]
    assert (best["moves"][0], best["chance"]) == ("knock Kd", 1) and rummysim.ask("champion", view) == best["moves"]


def test_a_knock_that_known_cards_undercut_is_a_certain_loss():
    known = KNOWN_RIVAL | {"known": ["", "Ks Qs Js 6c 6d 6h 4c 4d 4h Ac"]}
    view = rummysim.position("3s 4s 5s 9c 9d 9h Jc Qc Kc 8d", rules={"game": "gin", "max_hands": 1}, **known)
    assert {p for line, p in chances_in(view).items() if line.startswith("knock")} == {0}


@pytest.mark.parametrize("turn", [{"drawn": "Tc", "hand_sizes": [4, 1]}, {"hand_sizes": [3, 1]}])
def test_an_opponent_that_goes_out_on_any_draw_makes_the_loss_certain(turn):
    table = ["4s 5s 6s", "2c 2d 2h", "7c 7d 7h", "8c 8d 8h"]
    view = rummysim.position("Kd Qs Jh", "3s Ad 9c", table=table, known=["", "7s"], scores=[95, 95], turn=20, **turn)
    assert max(chances_in(view).values()) < 0.001


def test_a_discard_that_lets_the_opponent_go_out_is_a_certain_loss_and_the_others_are_not():
    place = {"table": "4s 5s 6s", "hand_sizes": [4, 2], "known": ["", "Jc Qc"], "scores": [95, 95], "turn": 20}
    chances = chances_in(rummysim.position("Kc 2d 9h", "3h 8d", drawn="Ah", **place))
    assert chances.pop("discard Kc") == 0 and min(chances.values()) > 0.02


@pytest.mark.parametrize("game", ["basic", "gin"])
def test_the_chance_of_a_move_that_ends_the_hand_is_near_what_follows(game):
    adviser, misses = adviser_for(None, game_type(game)), []
    run = rummysim.simulate(["champion", "champion"], 20, rules={"game": game}, seed=3)
    with WorkerPool(read_options({})) as pool:
        for _, referee, _, moves in Replayer(pool, run).own_games("champion", 20):
            for index, _ in enumerate(referee.replay(moves)):
                if starts_a_choice(moves, index, referee.hand.now.move_count) and len(choice_at(moves, index)) > 1:
                    played, after = choice_at(moves, index), copy.copy(referee)
                    any(map(after.play, played))
                    if after.hand_over or as_view(after.hand).knocker >= 0:
                        after.install_greedy_seat()
                        seam.finish(after.hand)
                        standing = standing_of(after.hand, after.next_dealer, after.hand.number + 1)
                        real = equity_at(adviser.weights[EQUITY], [standing]).chances[0, referee.hand.seat]
                        misses.append(Advice(adviser, referee.hand).chances(played)[1] - real)
    assert len(misses) > 50 and abs(np.mean(misses)) < 0.02 and np.mean(np.abs(misses)) < 0.08


def test_an_edited_judge_is_read_anew():
    weights = weights_of(name_strategy("champion"), "basic")
    view, chances = rummysim.position(HAND, "3s Qd"), []
    for _ in range(2):
        bot, files = champion_with(weights, "basic")
        for name, content in files.items():
            Path(name).write_bytes(content)
        chances.append(rummysim.advise(view, bot)["chance"][0])
        weights[OUTLOOK][2] *= 3
    assert chances[0] == rummysim.advise(view)["chance"][0] != chances[1]


def test_the_command_shows_options_and_prints_them_as_json(cli):
    position = ["--hand", HAND, "--discards", "3s Qd", "--drawn", "Th"]
    options = cli("advise --json", position).json["options"]
    assert options == rummysim.advise(rummysim.position(HAND, "3s Qd", drawn="Th")).to_dict("records")
    chances = {option["moves"][-1]: option["chance"] for option in options if len(option["moves"]) == 1}
    assert len(chances) == 11 and chances["discard 8h"] < chances["discard Kd"] - 0.01
    shown = cli("advise --count 3", position).out
    assert f"{options[0]['chance']:.1%}" in shown and f"there are {len(options)} options" in shown


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "Give a position"),
        (["--hand", "7h 7h 8h", "--discards", "2c"], "7h"),
        (["--hand", HAND, "--discards", "3s", "--judge", "greedy"], "not a trained bot"),
        (["--hand", HAND, "--discards", "3s", "--judge", "champion:sloppiness=0.5"], "takes no parameters"),
        (["--hand", HAND, "--record", "game.json"], "leave out --hand"),
        (["--hand", HAND], "Give the discard pile"),
    ],
)
def test_a_position_that_cannot_be_judged_is_refused(cli, words, complaint):
    assert complaint in cli("advise", words, status=2).err


def test_a_hand_that_no_deal_leads_to_gets_a_warning(cli):
    short = ["--hand", "7h 8h 9h Kd 2c 2d 5s", "--discards", "3s Qd"]
    assert "has 7 cards and nothing is laid" in cli("advise --rules gin", short).err
    assert not cli("advise --rules gin --rule hand_size=7", short).err and not cli("advise --players 3", short).err


def test_rules_that_contradict_the_record_are_refused(cli):
    game = rummysim.Game(seed=1, rules={"target": 50})
    game.play("draw stock")
    Path("game.json").write_text(json.dumps(game.record()))
    assert cli("advise --record game.json --rule target=50").out
    for options in ("--rule TARGET=100", "--rules gin", "--rules block"):
        assert "edit the record" in cli("advise --record game.json", options, status=2).err


def test_a_judge_with_damaged_or_lost_weights_is_refused(cli):
    shutil.copytree(BUNDLED, "mine")
    weights, command = Path("mine/champion.npz"), ["--hand", HAND, "--discards", "3s", "--judge", "mine/champion.py"]
    for content in (weights.read_bytes()[:1000], b"", b"text"):
        weights.write_bytes(content)
        assert "damaged" in cli("advise", command, status=2).err
    weights.unlink()
    assert "lost its weights" in cli("advise", command, status=2).err


def test_the_hint_gives_chances(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
    assert len(re.findall(r"\d\d\.\d%  (?:draws|takes)", cli("play greedy --seed 1").out)) == 2


def game_with_a_blunder(rules):
    """Ann follows the advice, but once throws the card that it likes least. Gives the record, and that move's place."""
    game, place = rummysim.Game(["Ann", "Bo"], rules=rules, seed=3), None
    while not game.over:
        advice = rummysim.advise(game.view)
        moves, gap = advice["moves"].iloc[0], advice["chance"].iloc[0] - advice["chance"].iloc[-1]
        if place is None and game.seat == 0 and len(advice) > 2 and gap > 0.08:
            hands = game.record()["hands"]
            moves, place = advice["moves"].iloc[-1], (len(hands) - 1, len(hands[-1]["moves"]))
        for move in moves:
            game.play(move)
    return game.record(), place


@pytest.mark.parametrize("game", ["basic", "gin"])
def test_a_planted_blunder_in_a_log_tops_the_list_and_can_be_looked_at(cli, game):
    record, place = game_with_a_blunder({"game": game, "target": 10})
    rummysim.import_records([record], "app")
    review = cli("review app Ann --json").json
    worst = review["worst"][0]
    assert (worst["hand"], worst["move"]) == place and worst["cost"] > 0.08
    assert review["cost"]["value"] == pytest.approx(worst["cost"], abs=1e-4)
    assert review["cost"]["value"] == pytest.approx(sum(kind["cost"] for kind in review["by_decision"].values()))
    assert review["cost"]["value"] == pytest.approx(sum(pattern["cost"] for pattern in review["patterns"]), abs=1e-4)
    assert review["patterns"][0]["example"] == worst and review["patterns"][0]["times"] == 1
    assert cli("review app Bo --json").json["cost"]["value"] == pytest.approx(0, abs=1e-4)
    assert f"{100 * worst['cost']:.1f} points lost in game 0" in cli("review app Ann").out

    Path("position.json").write_text(json.dumps(worst["record"]))
    options = cli("advise --record position.json --json").json["options"]
    assert options[0] == {"moves": worst["best"], "chance": pytest.approx(worst["chance"])}
    assert options[-1] == {"moves": worst["played"], "chance": pytest.approx(worst["chance"] - worst["cost"])}
    assert rummysim.position(**worst["position"]).hand == rummysim.Game.from_record(worst["record"]).view.hand


@pytest.mark.parametrize(
    ("decision", "top", "chosen", "better", "pattern"),
    [
        ("draw", "Qc", "Qc", "", "takes the discard without melding it"),
        ("draw", "2h", "", "2h", "leaves a discard that would meld"),
        ("lay", "Qc", "7h 8h 9h", "", "lays melds too soon"),
        ("lay", "Qc", "", "7h 8h 9h", "holds melds back too long"),
        ("discard", "Qc", "7h", "Kd", "throws a card that it could meld"),
        ("discard", "Qc", "2c", "Kd", "breaks up cards that could become a meld"),
        ("discard", "Qc", "5s", "Kd", "keeps a high card, and throws a lower one"),
        ("discard", "Qc", "Js", "Kd", "throws a card that the next player can use"),
    ],
)
def test_a_costly_decision_gets_its_pattern(decision, top, chosen, better, pattern):
    view = rummysim.position("7h 8h 9h Kd 2c 2d 5s Js", top, known="Jh", rules={"hand_size": 8})
    options = (multiset_of(parse_cards(cards.split())) for cards in (chosen, better))
    assert pattern_of(view._state, decision, *options) == pattern


def test_costs_put_bots_in_the_order_of_their_strength(cli):
    names = ["champion", "heuristic", "medium", "random"]
    rummysim.tournament(names, 40, gauntlet="champion", rules={"max_hands": 2}, seed=1, out="run")
    reviews = [cli("review run --games 20 --examples 0 --json", name).json for name in names]
    costs = [review["cost"]["value"] for review in reviews]
    times = [{pattern["pattern"]: pattern["times"] for pattern in review["patterns"]} for review in reviews]
    takes = [own.get("takes the discard without melding it", 0) for own in times]
    assert takes[0] == 0 and takes[3] > max(30, 2 * takes[1])
    assert costs[0] < 1e-4 and costs == sorted(costs)


def test_a_review_spreads_over_boards_and_opponents_and_counts_each_board_once():
    field = ["heuristic", *(f"s{n}=greedy" for n in range(12))]
    run = rummysim.tournament(field, 60, gauntlet="heuristic", rules={"max_hands": 1}, seed=1)
    with WorkerPool(read_options({})) as pool:
        replayer = Replayer(pool, run)
        few, many = (run.games.iloc[[own[0] for own in replayer.own_games("heuristic", n)]] for n in (25, 60))
    assert few["board"].nunique() == 25 and few["table"].nunique() > 8 and set(few["seating"]) == {0, 1}
    assert set(many["board"].value_counts()) == {2}
    costs = [{"draw": cost} for cost in np.repeat([0.1, 0.5, 0.2, 0.9], 10)]
    shared, apart = (
        cost_a_game(Costs(costs, list(boards)), Worth(0)) for boards in (np.repeat(range(4), 10), range(40))
    )
    assert shared.value == pytest.approx(apart.value) and shared.high - shared.value > 4 * (apart.high - apart.value)


def test_the_interval_of_the_cost_covers_the_truth():
    """Costs a game are skewed: most are small, and a few blunders are large. The games of a board go together."""
    chance = np.random.default_rng(1)
    for boards, each, shape in ((5, 1, 2), (20, 1, 2), (50, 1, 0.5), (2, 2, 2), (25, 2, 2)):
        costs = chance.gamma(shape, 0.1 / shape, (3000, 1)) * chance.uniform(0.5, 1.5, (3000, 2))
        assert intervals.cost_coverage(costs, boards, each, 600) >= 0.94, (boards, shape)


@pytest.mark.parametrize("one_meld", [False, True])
def test_under_must_discard_the_champion_thinks_of_laying_its_only_meld(one_meld):
    view = rummysim.position(HAND, "3s Qd", drawn="Ah", rules={"must_discard": True, "one_meld_per_turn": one_meld})
    assert "meld 7h 8h 9h" in {moves[0] for moves in rummysim.advise(view)["moves"]}
