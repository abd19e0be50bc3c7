"""Bots, programs and people at gin rummy."""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import DATA, ROOT, hand_to_move, load_here

import rummysim
from rummysim.bot import BEST, STOCK, Card, Cards, action_mask, deadwood, fits, imagine
from rummysim.bot_api.view import as_view
from rummysim.games.presets import rules_for

AWKWARD = {"game": "gin", "hand_size": 7, "big_gin_bonus": 31, "last_knock": True, "knock_limit": 2, "max_hands": 3}
CHOOSY = """
    GAMES = "gin"
    class Me:
        calls = 0
    def draw(view, me):
        me.calls += 1
        return PILE if view.must_knock or view.top in layable(view, view.hand | view.top) else STOCK
    def knock(view, me):
        me.calls += 1
        {in_knock}
        return me.calls % 5 == 0
    def show(view, me):
        me.calls += 1
        {in_show}
        if view.knocker == view.seat:
            return BEST
        melds = melds_in(view, view.hand)
        return meld(melds[me.calls % len(melds)]) if melds else best_of(view.hand - view.hand.highest)
    def hand_ended(view, me):
        me.calls += view.gin + 2 * view.undercut + view.knocker
"""


def choosy(write, name="bot.py", in_knock="pass", in_show="pass"):
    return write(name, CHOOSY.format(in_knock=in_knock, in_show=in_show))


def moves_of(lineup, games=30, **options):
    run = rummysim.simulate(lineup, games, **{"rules": AWKWARD, "seed": 1, "deals": "independent"} | options)
    assert not run.summary["forfeits"].any()
    return run.moves["move"].tolist(), run.to_dict()["strategies"][0]["compiled"]


def test_every_decision_is_the_same_compiled_interpreted_taken_over_and_served(write):
    expected, compiled = moves_of([choosy(write), "random"])
    assert compiled and "knock" in expected and any(move.startswith("layoff") for move in expected)
    assert moves_of(["bot.py", "random"], interpret=True) == (expected, False)
    # Machine code gives a move back when a number outgrows 64 bits.
    rarely = "me.calls += 0 * (2**62 * (1 + 4 * (me.calls % 11 == 3)))"
    assert moves_of([choosy(write, "huge.py", rarely, rarely), "random"]) == (expected, True)
    served = f"exec:{shlex.quote(sys.executable)} -m rummysim serve bot.py"
    assert moves_of([served, "random"], trust=True)[0] == expected


def test_a_bot_with_only_a_knock_is_found_in_a_folder_and_another_games_bot_is_disqualified(cli, write):
    write("class/waiter.py", 'GAMES = ["gin"]\ndef knock(view): return deadwood(view, view.hand) == 0')
    write(
        "class/both.py",
        'GAMES = ["basic", "gin"]\nclass Bot:\n    def discard(self, view): return view.allowed.highest',
    )
    write("class/old.py", "def discard(view): return view.allowed.lowest")
    result = cli("tournament class greedy --rules gin --games 60 --out run --json").json
    by_name = {entry["name"]: entry for entry in result["strategies"]}
    assert by_name["waiter"]["knocks"] == by_name["waiter"]["gins"] > 0 and by_name["both"]["games"]
    assert result["disqualified"] == {"old": "plays Basic Rummy, and not gin rummy"} and result["anchor"] == "greedy"
    added = cli("resume run --add greedy --add random --json").json["strategies"]
    assert [entry["name"] for entry in added] == [*by_name, "random"]
    assert 'GAMES = ["gin"]' in cli("simulate class/old.py greedy --rules gin", status=2).err
    assert "Use --rules gin" in cli("simulate class/waiter.py greedy", status=2).err
    assert cli("simulate class/both.py greedy --games 2 --json").json["complete"]


def test_a_bot_of_basic_rummy_may_have_helpers_called_knock_and_show(write):
    bot = """
        def show(cards, width, colour): return cards
        def knock(): return 1
        class Bot:
            def discard(self, view): return show(view.allowed, knock(), 5).highest
    """
    assert rummysim.simulate([write("old.py", bot), "greedy"], 20).summary["win_rate"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ("def knock(view): pass", "returned None from knock, which must return True or False"),
        ("def show(view): return NOTHING", "the knocker's melds must leave no more deadwood"),
    ],
)
def test_a_wrong_answer_is_the_bots_failure(cli, write, decision, message):
    write("bot.py", f"GAMES = ['gin']\n{decision}")
    command = "simulate bot.py greedy --rules gin --games 4 --seed 1"
    assert message in cli(command, status=1).err
    assert cli(f"{command} --on-error forfeit --json").json["strategies"][0]["forfeits"] == 4


def test_the_starter_passes_check_and_beats_greedy(cli):
    assert "--rules gin" in cli("new mine.py --rules gin").out
    (result,) = cli("check mine.py --rules oklahoma --json").json["strategies"]
    assert [finding["status"] for finding in result["findings"]] == ["ok"] * 4
    assert rummysim.simulate(["mine.py", "greedy"], 2000, rules="gin", seed=1).summary["ci_low"].iloc[0] > 0.5


def test_a_tuned_file_is_for_its_own_game(cli):
    cli("tune heuristic --param limit --rules gin --rule max_hands=1 --games 4000 --seed 1 --out tuned.toml")
    stored = tomllib.loads(Path("tuned.toml").read_text())
    assert (stored["strategy"], stored["games"]) == ("heuristic", ["gin"])
    run = rummysim.simulate(["tuned.toml:hope=2", "greedy"], 2, rules="oklahoma")
    assert run.plan.strategies[0].parameters == stored["parameters"] | {"hope": 2}
    assert "plays gin rummy" in cli("simulate tuned.toml greedy", status=2).err
    assert "plays Basic Rummy" in cli("simulate --rules gin greedy", [DATA / "format-1/tune/tuned.toml"], status=2).err


def test_a_stored_run_of_gin_opens_goes_on_and_is_reported_in_its_terms(cli):
    shutil.copytree(DATA / "format-1" / "gin", "run")
    before = rummysim.load("run")
    rows, stored = before.games, json.loads((DATA / "format-1" / "gin.json").read_text())
    assert before.summary["knocks"].tolist() == [entry["knocks"] for entry in stored["strategies"]]
    assert "differs" not in cli("replay run --game 0:4").err
    shown = cli("resume run --games 60 --report report.md").out + Path("report.md").read_text(encoding="utf-8")
    assert rummysim.load("run").games[: len(rows)].equals(rows)
    assert all(word in shown for word in ("knocks", "gins", "undercuts", "deadwood", "void hands"))
    assert not [word for word in ("talemate", "by rummy", "first lay", "restock", "aught") if word in shown]


def test_gins_counters_agree_with_its_hands():
    run = rummysim.simulate(["heuristic", "greedy"], 200, rules="gin", seed=1)
    hands = run.hands[run.hands["knocker"].notna()]
    knocker = hands["player_0"].astype(str).where(hands["knocker"] == 0, hands["player_1"].astype(str))
    for label, row in run.summary.iterrows():
        own, others = hands[knocker == label], hands[knocker != label]
        assert row[["knocks", "gins", "knocks_undercut", "undercuts"]].tolist() == [
            len(own),
            own["gin"].sum(),
            own["undercut"].sum(),
            others["undercut"].sum(),
        ]
        assert row["deadwood_per_knock"] == pytest.approx(own["knocker_deadwood"].mean())
        assert row["deadwood_per_defence"] == pytest.approx(others["defender_deadwood"].mean())
        assert row["knock_turn"] == pytest.approx(((own["turns"] + 1) // 2).mean())
    assert run.to_dict()["game"]["gin_rate"]["value"] == pytest.approx(run.hands["gin"].mean())


def test_positions_of_each_kind():
    held = "3s 4s 5s 9c 9d 9h Jc Qc Kc 2d"
    assert rummysim.ask("greedy", rummysim.position(held, "8h", rules="gin")) == ["pass"]
    assert rummysim.ask("greedy", rummysim.position(held, "7d 8h", rules="gin")) == ["draw stock"]
    view = rummysim.position(held, "7d", drawn="8h", rules="gin")
    assert rummysim.ask("greedy", view) == ["knock 8h", "meld Jc Qc Kc", "meld 3s 4s 5s", "meld 9c 9d 9h", "pass"]
    assert rummysim.ask("greedy", rummysim.position(held, "7d", drawn="8h", upcard="Ah", rules="oklahoma")) == [
        "discard 8h"
    ]
    view = rummysim.position(held, "7d", table=["3d 4d 5d", "6c 6h 6s", "Th Jh Qh"], rules="gin")
    assert view.knocker == 1 and rummysim.ask("greedy", view)[-2:] == ["layoff 2d 0", "pass"]
    view = rummysim.position(held, "7d", table=["3d 4d 5d", "6c 6h 6s", "Th Jh Qh Kh"], rules="gin")
    assert not view.layoffs and deadwood(view, view.hand) == 2


def test_a_position_can_be_at_the_knock_and_refuses_one_that_cannot_be():
    held = "3s 4s 5s 9c 9d 9h Jc Qc Kc 2d"
    view = rummysim.position(held, "7d", discarded="8h", rules="gin")
    assert rummysim.ask("greedy", view)[0] == "knock 8h" and imagine(view, 1).can_knock
    assert (view.hand, str(view.top), action_mask(view).nonzero()[0].tolist()) == (Cards(held), "8h", [54, 55])
    with pytest.raises(rummysim.InputError, match="the turn is over"):
        rummysim.position(held, "7d", discarded="8h", rules={"game": "gin", "knock_limit": 1})
    with pytest.raises(rummysim.InputError, match="cannot have knocked"):
        rummysim.position(held, "7d", table=["3d 4d 5d"], rules={"game": "gin", "knock_limit": 5})


def test_the_defender_knows_what_the_knock_allows():
    held, melds = "6s 7s 2c 2h 2d Kd Kh 4d 5h 8c", ["3s 4s 5s", "9c 9d 9h"]
    view, scores = rummysim.position(held, "7d 8h", table=melds, rules="gin"), set()
    assert view.may_lay_off and fits(view, Card("6s"), 0) and deadwood(view, view.hand) == 37
    for seed in range(60):
        (world := imagine(view, seed)).finish()
        scores.add(world.points)
    assert min(scores) == 27 and len(scores) > 3
    view = rummysim.position(held, "7d 8h", table=[*melds, "Tc Jc Qc Kc"], rules="gin")
    assert not (view.may_lay_off or fits(view, Card("6s"), 0)) and deadwood(view, view.hand) == 50


@pytest.mark.parametrize(
    "bot",
    [
        "GAMES = 'gin'\nclass Bot:\n    def draw(self, view): 1 / 0\ndef knock(view): return True",
        "class Bot:\n    GAMES = 'gin'\n    def draw(self, view): return STOCK\ndef knock(view): 1 / 0",
        "GAMES = 'gin rummy'\nclass Me:\n    def knock(self, view): 1 / 0\ndef draw(view): return STOCK",
    ],
)
def test_a_decision_in_the_wrong_place_is_pointed_out(write, bot):
    (remark,) = load_here(Path(write("bot.py", bot)), game="gin").near_misses
    assert "so rummysim does not call it" in remark


def test_a_snapshot_that_could_be_several_positions_is_refused():
    content = {
        "hand": list(map(str, Cards("3s 4s 5s 9c 9d 9h Jc Qc Kc 2d"))),
        "discards": ["Qh"],
        "hand_sizes": [10, 10],
    }
    with pytest.raises(rummysim.InputError, match="Send 'legal'"):
        hand_to_move(content, rules_for("gin"))
    content["discards"].append("Kh")
    assert as_view(hand_to_move(content, rules_for("gin"))).may_draw_stock
    with pytest.raises(rummysim.InputError, match="Send 'knock_limit'"):
        hand_to_move(content, rules_for("gin", oklahoma=True))


def test_a_log_that_stops_in_a_showdown(cli):
    record = json.loads((DATA / "gin_records.jsonl").read_text().splitlines()[0])
    hand = record["hands"][0] | {"moves": record["hands"][0]["moves"][:-1]}
    log = {"rules": "gin", "players": ["a", "b"], "hands": [hand]}
    with pytest.raises(rummysim.RecordError, match="seat 1 is to meld, lay off and pass"):
        rummysim.verify(log)
    del hand["winner"], hand["points"]
    Path("log.json").write_text(json.dumps(log))
    assert "No game was finished" in cli("import log.json --out run").out
    moves = rummysim.load("run").moves
    assert moves["drawn"][moves["move"].str.startswith("meld")].notna().tolist() == [True, True, False, False]
    log["hands"] = [{"dealer": 0, "upcard": hand["deck"][20], "moves": [*hand["moves"][:4], "draw stock", "knock Kc"]}]
    with pytest.raises(rummysim.RecordError, match="list those of seat 0 under 'left'"):
        rummysim.verify(log | {"rules": {"game": "gin", "knock_limit": 0}}, partial=True)


def test_a_world_follows_a_bots_decisions():
    view = rummysim.position("3s 4s 5s 9c 9d 9h Jc Qc Kc 2d", "8h", rules="gin")
    world = imagine(view, 1)
    world.draw(STOCK)
    world.draw(STOCK)
    assert not world.must_draw and len(world.mover_view.hand) == 11
    world.discard((world.mover_view.hand - view.hand).highest)
    assert world.can_knock and world.mover_view.hand == view.hand
    world.knock(True)
    world.lay(BEST)
    assert world.mover_view.on_table == view.hand - Cards("2d")
    with pytest.raises(ValueError, match="can_knock"):
        world.knock(True)


def test_a_log_of_one_seats_cards_is_imported_and_the_games_are_kept_apart(cli):
    record = json.loads((DATA / "gin_records.jsonl").read_text().splitlines()[0])
    first = record["hands"][0]
    hand = {"dealer": 0, "upcard": first["deck"][20], "moves": first["moves"], "points": first["points"]}
    log = {"rules": "gin", "players": ["a", "b"], "hands": [hand]}
    with pytest.raises(rummysim.RecordError, match="list them under 'left'"):
        rummysim.import_records([log])
    row = rummysim.import_records([record]).hands.iloc[0]
    hand["left"] = [row["left_0"], row["left_1"]]
    assert rummysim.import_records([log]).hands["points"].tolist() == [first["points"]]
    with pytest.raises(rummysim.InputError, match="Import each game into a run of its own"):
        rummysim.import_records([record, rummysim.Game().record()])


def test_a_person_plays_by_the_hints(cli, monkeypatch, capsys):
    """Without a hint to follow, they take what is offered, knock when they can and show their best."""
    cards = iter(rank + suit for _ in range(999) for rank in "KQJT98765432A" for suit in "cdhs")
    asked = iter(range(10**6))

    def answer(prompt):
        if next(asked) % 7 == 0:
            return "hint"
        return (
            "b"
            if "Show" in prompt
            else "k"
            if "nock" in prompt
            else "p"
            if "ass" in prompt
            else "s"
            if "Draw" in prompt
            else next(cards)
        )

    monkeypatch.setattr("builtins.input", answer)
    out = cli("play greedy --rules gin --rule target=30 --seed 1").out
    assert all(text in out for text in ("player passes", "Here, champion", "knocks with", "a knock needs 10", "wins."))


@pytest.mark.skipif(not shutil.which("javac"), reason="needs Java")
def test_the_eaai_bridge_tells_a_player_all_that_happens(cli):
    """The player checks each report against its own count of the cards, and throws if one does not fit."""
    subprocess.run(
        ["javac", "-d", "classes", ROOT / "tests/bots/Bookkeeper.java", ROOT / "examples/EaaiBridge.java"], check=True
    )
    bot = ["exec:java -cp classes EaaiBridge Bookkeeper"]
    keeper, _ = cli("simulate", bot, "random --rules gin --games 30 --seed 1 --workers 1 --json").json["strategies"]
    assert keeper["knocks"] > 0 and keeper["games"] == 30
    assert cli("simulate", bot, "greedy --rules gin --games 10 --seed 1 --json").json["complete"]
    assert "oklahoma=false" in cli("simulate", bot, "greedy --rules oklahoma --games 2", status=1).err


def test_a_sloppy_bot_takes_the_card_that_makes_gin():
    views = (rummysim.position("3s 4s 5s 9c 9d 9h Jc Qc Kc Ad", "7d 2s", rules="gin", seed=seed) for seed in range(12))
    assert all(rummysim.ask("medium:sloppiness=1", view) == ["draw discard"] for view in views)
