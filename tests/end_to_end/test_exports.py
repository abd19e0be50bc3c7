"""Rows of hands and moves, held against the oracle."""

import random
import shutil
from collections import Counter
from pathlib import Path

import indian_oracle
import oracle
import pandas as pd
import pytest
from helpers import DATA, DECK, SAMPLED_KINDS, random_rules

import rummysim
from rummysim.games.presets import rules_for


def oracles_rows(record):
    rules, players, scores = rules_for(**record["rules"]), len(record["players"]), None
    for number, listed in enumerate(record["hands"]):
        naive = indian_oracle if rules.game == "indian" else oracle
        hand, drawn = naive.Hand(rules, players, listed["dealer"], listed["deck"], scores), None
        for text in listed["moves"]:
            seat, held = hand.seat, Counter(hand.hands[hand.seat])
            before = (
                hand.turns,
                seat,
                record["players"][seat],
                held,
                hand.pile[-1] if hand.pile else None,
                len(hand.stock),
            )
            hand.play(text, [*listed["restocks"], None][hand.restocks])
            drawn = next(iter(Counter(hand.hands[seat]) - held), None) if text.startswith("dr") else drawn
            yield record["game"], number, *before, drawn, text, listed["winner"], listed["points"], record["winner"]
        scores = hand.scores


def assert_rows_are_those_of_the_records(cli, folder):
    run = rummysim.load(folder)
    records, moves = cli("replay --json --game 0:", folder).lines, run.moves.astype(object)
    assert [[c for place, c in enumerate([*DECK, "Jk"]) if bits >> place & 1] for bits in moves["held_bits"]] == [
        list(dict.fromkeys(text.split())) for text in moves["held"]
    ]
    moves["held"] = [Counter(text.split()) for text in moves["held"]]
    columns = "game hand turn seat player held top stock drawn move hand_winner_seat hand_points game_winner_seat"
    found = moves[columns.split()].where(moves.notna(), None).itertuples(index=False, name=None)
    assert list(found) == [row for record in records for row in oracles_rows(record)]
    hands = [(r["game"], hand["dealer"], hand["points"]) for r in records for hand in r["hands"]]
    assert list(run.hands[["game", "dealer", "points"]].itertuples(index=False, name=None)) == hands
    assert run.hands.groupby("game")["turns"].sum().tolist() == run.games["turns"].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_rows_under_random_rules(cli, seed):
    chance = random.Random(seed)
    lineup, deals = chance.sample(["greedy", "random", "hoarder", "heuristic"], 2 + seed % 3), ["boards", "independent"]
    rummysim.simulate(lineup, 12, rules=random_rules(chance), seed=seed, deals=deals[seed % 2], out="run")
    assert_rows_are_those_of_the_records(cli, "run")


@pytest.mark.parametrize(("game", "seed"), [(game, seed) for game in ("basic_wide", "indian") for seed in range(2)])
def test_rows_with_jokers(cli, game, seed):
    rules, mine = random_rules(random.Random(seed), game), "mindist" if game == "indian" else "random"
    rummysim.simulate([mine, "greedy", "greedy"], 6, rules=rules, seed=seed, out="run")
    assert_rows_are_those_of_the_records(cli, "run")


def test_rows_of_a_field_with_stored_moves_and_forfeits_need_no_program(cli, program, write):
    write("odd.py", "def discard(view):\n    assert view.turn != 9\n    return view.allowed.lowest")
    cli("tournament greedy odd.py miser", program(), "--games 4 --seed 1 --rule max_hands=2 --out run")
    Path("bot.py").unlink()
    assert_rows_are_those_of_the_records(cli, "run")
    assert rummysim.load("run").moves["forfeited"].any()


@pytest.mark.parametrize("kind", SAMPLED_KINDS)
def test_runs_of_format_1_have_rows(kind):
    run = rummysim.load(shutil.copytree(DATA / "format-1" / kind, "run"))
    assert run.hands.groupby("game").size().tolist() == run.games["hands"].tolist()
    assert kind != "sweep" or set(run.values[0]) <= set(run.rows("move", 1))


@pytest.mark.parametrize("per", ["game", "hand", "move"])
def test_files_hold_the_same_rows_in_any_chunks(cli, monkeypatch, per):
    run = rummysim.simulate(["heuristic", "greedy"], 200, seed=1, out="run")
    whole = run.rows(per)
    wanted = whole[whole["game"].between(3, 149)].reset_index(drop=True)
    monkeypatch.setattr("rummysim.records.scripts._MOVES_AT_ONCE", 1000)
    monkeypatch.setattr("rummysim.records.scripts._HANDS_AT_ONCE", 50)
    monkeypatch.setattr("rummysim.runs.results.game_scripts._MOVES_AT_ONCE", 9000)
    assert f"Wrote {len(wanted):,} {per}s" in cli("export run --game 3:150 --out rows.parquet --per", per).out
    pd.testing.assert_frame_equal(pd.read_parquet("rows.parquet"), wanted, check_categorical=False, check_dtype=False)
    assert pd.read_csv(rummysim.export("run", "rows.csv", per=per, game=range(3, 150))).shape == wanted.shape


def test_a_huge_export_is_announced_or_refused(cli, monkeypatch):
    run = rummysim.simulate(["greedy", "greedy"], 100, seed=1, out="run")
    assert run.rows_in("move", run.span()) == pytest.approx(len(run.moves), rel=0.1)
    monkeypatch.setattr("rummysim.studies.export._HUGE_ROWS", 1000)
    assert "huge" in cli("export run --per move --out moves.csv").err
    monkeypatch.setattr(type(run), "rows_in", lambda *_: 1e15)
    assert "--game" in cli("export run --per move --out more.csv", status=2).err and not Path("more.csv").exists()
    with pytest.raises(rummysim.InputError, match="GB of memory"):
        run.rows("move")


def test_a_game_that_comes_out_otherwise_is_refused(cli, write):
    mood = str(Path(write("mood.txt", "0")).absolute())
    write("moody.py", f"LOW = int(open({mood!r}).read())\ndef discard(view): return sorted(view.allowed)[LOW - 1]")
    cli("simulate moody.py greedy --games 4 --seed 1 --out run --allow mood.txt")
    write("mood.txt", "1")
    assert "comes out otherwise" in cli("export run --per move --out moves.csv --allow mood.txt", status=1).err
    assert not Path("moves.csv").exists()
