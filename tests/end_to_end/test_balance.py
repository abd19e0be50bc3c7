"""`balance` finds what was planted in the rules, and its figures agree with the games' own rows."""

import random
from pathlib import Path

import numpy as np
import pytest
from helpers import ENGINES, random_rules

import rummysim
from rummysim.bots.sources.source import BUNDLED
from rummysim.engine.game_type import game_for

# The lowest hand scores after one turn, so the cards decide, and the player who has that turn gains.
LOTTERY = "--rule max_hands=1 --rule max_turns=1 --rule stalemate=lowest --rule hand_size=3"


def test_it_tells_skill_from_luck_and_sets_two_games_side_by_side(cli, show):
    skill = cli("balance --games 300 --seed 1 --out skill --json").json
    luck = cli("balance", LOTTERY, "--games 1500 --seed 1 --out luck --json").json
    assert skill["skill"]["elo_spread_ci95"][0] > 600 and luck["skill"]["elo_spread_ci95"][1] < 150
    assert skill["skill"]["games_to_tell"] == 1 and luck["skill"]["games_to_tell_ci95"][0] > 200
    assert skill["skill"]["deal_share_ci95"][1] < 0.2 and luck["skill"]["deal_share_ci95"][0] > 0.7
    assert luck["seats"][0]["ci95"][0] > 0.55 and luck["comebacks"] == []
    assert luck["lengths"]["stalemate_rate"]["value"] > 0.9 and luck["lengths"]["turns_per_hand"]["median"] == 1
    moves = [{one["name"]: one["finding"] for one in result["restricted"]} for result in (skill, luck)]
    assert moves[0]["no_holding"] == "essential" and moves[1]["no_holding"] == "negligible"
    assert skill["games"] == 13 * 300 and skill["strategies"][1]["elo"] == 0
    cli("report skill luck --out both.html")
    page = show("both.html", 390)
    assert "The rules clearly differ" in page.inner_text(".verdict") and "Luck nearly decides" in page.inner_text(
        ".verdict"
    )


def test_win_rates_at_par_do_not_differ_between_table_sizes(no_drawing):
    runs = [rummysim.balance(240, players=players, rules={"max_hands": 1}, seed=1) for players in (2, 4)]
    lines = Path(rummysim.write_report(runs, "both.md")).read_text().partition("\n## Run 1")[0].splitlines()
    rows = {cells[1].strip(): cells[-2].strip() for line in lines if len(cells := line.split("|")) == 6}
    assert rows["win rate if it may never lay before it can go out"] == "" and rows["turns a hand"] == "yes"


@pytest.mark.parametrize("rules", [{"target": 60}, {"target": 40, "scoring": "penalty"}])
def test_seats_comebacks_and_the_games_to_tell_follow_from_the_rows(rules):
    run = rummysim.balance(90, players=3, rules=rules | {"max_turns": 40, "stalemate": "lowest"}, seed=2)
    games, scores = run.games, ["score_0", "score_1", "score_2"]
    own, sign = games[games["table"] == games["table"].max()].set_index("game"), -1 if "scoring" in rules else 1

    def won(game, seat):
        winners = int(own["winning_seats"][game])
        return (winners >> seat & 1) / winners.bit_count()

    for place in range(3):
        wins = [won(game, (dealer + 1 + place) % 3) for game, dealer in own["dealer"].items()]
        assert run.by_seat["win_rate"][place] == pytest.approx(sum(wins) / 90)
    trailing = []
    for game, hands in run.hands[run.hands["game"].isin(own.index)].groupby("game"):
        between = hands[scores].to_numpy()[:-1].tolist()
        for seat in range(3):
            gaps = [max(sign * s for s in row) - sign * row[seat] for row in between if row[seat] < rules["target"]]
            trailing.append((max(gaps, default=0), won(game, seat)))
    assert len(run.comebacks) > 4
    for deficit, row in run.comebacks.iterrows():
        results = [share for behind, share in trailing if behind >= deficit]
        assert (row["cases"], row["win_rate"]) == (len(results), pytest.approx(sum(results) / len(results)))
    rate = run.summary["win_rate"]["heuristic"]
    leads = np.random.default_rng(1).choice([1, -1, 0], (20_000, 200), p=[rate, (1 - rate) / 2, (1 - rate) / 2])
    needed = 1 + np.argmax((leads.cumsum(axis=1) > 0).mean(axis=0) >= 0.95)
    assert run.skill["games_to_tell"].value == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize(
    ("rules", "dead", "alive"),
    [
        ("gin --rule knock_limit=0 --rule max_hands=2", "no_knocking", "no_taking"),
        ("points --rule first_drop=80 --rule middle_drop=80 --objective wins", "no_first_drop", "no_taking"),
    ],
)
def test_a_dead_rule_is_found_in_every_game(cli, rules, dead, alive):
    cli("balance --games 160 --seed 1 --out run --rules", rules)
    found = rummysim.load("run").restricted["finding"]
    assert found[dead] == "negligible" and found[alive] in ("useful", "essential")


def test_the_usual_size_goes_by_the_rules_and_not_by_the_clock(cli, monkeypatch):
    monkeypatch.setattr(type(game_for(random_rules(random.Random(0)))), "balance_turns", 100_000)
    sizes = [cli("balance --json --rule", rule).json["games"] for rule in ("max_hands=1", "max_hands=1", "target=300")]
    assert sizes[0] == sizes[1] > 3 * sizes[2]


def test_an_unfinished_run_has_a_report(cli, no_drawing):
    rummysim.balance(2, rules={"max_hands": 2}, objective="points", seed=1, out="run")
    assert "too few" in Path(rummysim.write_report("run", "few.md")).read_text()
    for path in Path("run/tallies").iterdir():
        path.unlink()
    assert rummysim.load("run").to_dict()["skill"]["elo_spread"] is None
    assert "No games have been played" in Path(rummysim.write_report("run", "none.md")).read_text()


@pytest.mark.parametrize("engine", ENGINES)
def test_restricted_bots_obey_any_rules_and_go_without_their_move(engine):
    chance = random.Random(3)
    for _ in range(4):
        game = game_for(rules := random_rules(chance, engine).changed({"max_hands": 2, "max_turns": 60}))
        path = BUNDLED / f"_{game.bundled_prefix}restricted.py"
        names = [line.split(":")[0].strip() for line in path.read_text().splitlines() if line.startswith("    no_")]
        run = rummysim.tournament({name: f"{path}:{name}=true" for name in names}, 2, rules=rules, on_error="stop")
        moves = run.moves.groupby("player", observed=True)["move"].agg(" ".join)
        assert "draw discard" not in moves["no_taking"] and "layoff" not in moves.get("no_laying_off", "")
