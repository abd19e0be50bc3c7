"""`import`, logs that list only the cards seen, and going on past bad records."""

import bz2
import copy
import gzip
import json
import lzma
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import indian_oracle
import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import DATA, random_rules
from scipy import stats

import rummysim
from rummysim.games.presets import rules_from
from rummysim.report.one_run import report_of
from rummysim.stats.intervals import BinomialRate


def finished_record(seed, names=("a", "b"), rules=None):
    game, chance = rummysim.Game(list(names), rules or {"max_hands": 2}, seed), random.Random(seed)
    while not game.over:
        moves = [move for move in game.legal_moves if move != "drop" or chance.random() < 0.05]
        game.play(moves[0] if chance.random() < 0.7 else chance.choice(moves))
    return game.record()


def save(name, records):
    Path(name).write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records), encoding="utf-8")
    return name


def as_seen(record, seats, style):
    """The record as a log has it that sees only the cards of these seats, and all hands at the end."""
    record, players, rules, scores = copy.deepcopy(record), len(record["players"]), rules_from(record["rules"]), None
    for listed in record["hands"]:
        naive = indian_oracle if rules.game == "indian" else oracle
        hand = naive.Hand(rules, players, listed["dealer"], listed["deck"], scores)
        dealt, upcard = [sorted(h) if s in seats else None for s, h in enumerate(hand.hands)], hand.pile[0]
        cut, moves = {"cut": hand.cut} if rules.game == "indian" else {}, []
        order = [
            seat % players for seat in range(hand.dealer + 1, hand.dealer + 1 + players) if hand.hands[seat % players]
        ]
        stocks = [[seat in seats for seat in order] * len(hand.hands[order[0]]) + [True] * (1 + len(cut))]
        for text in listed["moves"]:
            seat, before = hand.seat, Counter(hand.hands[hand.seat])
            hand.play(text, [*listed["restocks"], None][hand.restocks])
            stocks += [[] for _ in range(hand.restocks + 1 - len(stocks))]
            drawn = Counter(hand.hands[seat]) - before if text.startswith("draw") else ()
            stocks[-1] += [seat in seats] * (text == "draw stock" and bool(drawn))
            moves.append(" ".join([text, *(drawn if seat in seats else ())]))
        if style == "deck":
            piles = [
                [card if seen else "?" for card, seen in zip(cards, shown, strict=False)]
                for cards, shown in zip([listed["deck"], *listed["restocks"]], stocks, strict=True)
            ]
            listed["deck"], *listed["restocks"] = (" ".join(cards).rstrip(" ?").split() for cards in piles)
        else:
            del listed["deck"], listed["restocks"]
            listed |= {"dealt": dealt, "upcard": upcard, "moves": moves, **cut}
        listed |= {"left": list(map(sorted, hand.hands))} if len(seats) < players else {}
        scores = hand.scores
    return record


def test_a_runs_own_records_give_its_figures_and_its_rows(cli):
    run = rummysim.simulate(["heuristic", "greedy", "random"], 60, seed=1, rules={"max_hands": 3}, out="run")
    records = cli("replay run --game 0: --json").lines
    done = cli("import", save("games.jsonl", records), "--out app --report app.html")
    assert "not paired" in done.out
    assert "not paired" in Path("app.html").read_text(encoding="utf-8")
    imported = rummysim.load("app")
    own = run.summary.drop(columns=["ci_low", "ci_high", "points_low", "points_high"])
    pd.testing.assert_frame_equal(imported.summary.loc[own.index, own.columns], own, check_dtype=False)
    for name, figure in run.to_dict()["game"].items():
        assert imported.to_dict()["game"][name]["value"] == pytest.approx(figure["value"])
    for per in ("hand", "move"):
        assert imported.rows(per).drop(columns="id").to_csv() == run.rows(per).to_csv()
    assert [r["hands"] for r in cli("replay app --game 0: --json").lines] == [r["hands"] for r in records]
    assert cli("replay app --worst greedy --json").lines[0]["game"] == run.worst_losses(1)[0][0]
    assert "games.jsonl, line 4" in cli("replay app --game 3").out
    review = cli("review app greedy --with greedy --json").json
    assert review["games"] == 50 and review["decisions"]["draw"] > 500 and not any(review["differences"].values())
    assert "nothing to play" in cli("resume app", status=2).err
    cli("report run app --out both.md")


@pytest.mark.parametrize("style", ["deck", "dealt"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", ["basic", "basic_wide", "indian"])
def test_a_log_may_list_only_the_cards_that_were_seen(game, seed, style):
    chance = random.Random(seed)
    rules = random_rules(chance, game).changed({"max_turns": 120} | ({} if game == "indian" else {"max_restocks": 3}))
    players = chance.choice([count for count in rules.players if rules.suits(count)])
    whole = finished_record(seed, "abcdef"[:players], rules)
    logs = [whole, as_seen(whole, range(players), style), as_seen(whole, [1], style)]
    assert rummysim.verify(logs, partial=True)["scores"].tolist() == [whole["scores"]] * 3
    full, dealers, one_seat = (
        rows.drop(columns=["game", "id"]).reset_index(drop=True)
        for _, rows in rummysim.import_records(log | {"id": n} for n, log in enumerate(logs)).moves.groupby("game")
    )
    hidden, private = full["seat"] != 1, ["held", "drawn", "held_bits"]
    assert full.equals(dealers) and full[~hidden].equals(one_seat[~hidden])
    assert one_seat.loc[hidden, private].isna().all(axis=None)
    assert full.drop(columns=private).equals(one_seat.drop(columns=private))


HAND = {
    "dealer": 1,
    "dealt": ["3s 4s 5s", None],
    "upcard": "Kd",
    "moves": ["draw stock 9h", "discard 9h", "draw stock"],
}
OUT = [*HAND["moves"], "discard Qc", "draw discard", "meld 3s 4s 5s", "discard Qc"]


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"moves": ["draw stock 3s"]}, "move 1 .*3s cannot come from the stock"),
        ({"moves": ["draw discard Qd"]}, "top discard is Kd"),
        ({"moves": ["discard 3s", "draw stock 3s"]}, "move 1 .*starts with a draw"),
        ({"moves": [*HAND["moves"], "discard 3s"]}, "move 4 .*own hand"),
        ({"moves": [*HAND["moves"], "meld 7c 7d 7h", "meld 8c 8d 8h"]}, "move 5 .*own hand"),
        ({"moves": OUT}, "seat 1 was left with; list them under 'left'"),
        ({"moves": OUT, "left": [[], "Ac 2c 9h"]}, "cannot be left with 9h"),
        ({"moves": OUT, "left": [[], "Ac 2c 3d"], "points": 6}, "make it 12"),
        ({"upcard": "3s"}, "3s is there twice"),
        ({"upcard": "?"}, "first card of the discard pile"),
    ],
)
def test_a_fault_in_such_a_log_is_named(changes, named):
    with pytest.raises(rummysim.RecordError, match=named):
        rummysim.verify({"players": ["a", "b"], "rules": {"hand_size": 3}, "hands": [HAND | changes]}, partial=True)


def test_bad_records_are_listed_by_line_and_the_default_is_as_it_was(cli):
    good = [finished_record(seed) for seed in range(3)]
    illegal, short = copy.deepcopy(good[0]), as_seen(good[0], [0, 1], "deck") | {"hands": [{"dealer": 0, "deck": "As"}]}
    illegal["hands"][0]["moves"][2:] = ["pass"]
    save(
        "log.jsonl", [good[0], json.dumps(good[1])[:700], illegal, "", "oops", good[1], short, {"players": 2}, good[2]]
    )
    assert cli("verify log.jsonl", status=2).out.count("legal") == 1
    listed = cli("verify log.jsonl --keep-going --json", status=1).lines
    assert [(entry["line"], "error" in entry) for entry in listed] == [
        (n, n not in (1, 6, 9)) for n in (1, 2, 3, 5, 6, 7, 8, 9)
    ]
    assert "Nothing was imported" in cli("import log.jsonl --out app", status=2).err and not Path("app").exists()
    done = cli("import log.jsonl --out app --keep-going --json")
    assert done.json["games"] == 3 and [entry["line"] for entry in done.json["skipped"]] == [2, 3, 5, 7, 8]
    assert "line 3, hand 1, move 3" in done.err and rummysim.load("app").games["line"].tolist() == [1, 6, 9]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_long_list_is_streamed_and_its_items_have_lines(monkeypatch, encoding):
    monkeypatch.setattr("rummysim.records.read._CHUNK", 100)
    monkeypatch.setattr("rummysim.records.read._LONGEST", 30_000)
    text = json.dumps([finished_record(seed) for seed in range(20)], indent=1)
    Path("all.json").write_text(text, encoding=encoding, newline="\r\n")
    starts = [number for number, line in enumerate(text.splitlines(), 1) if line == " {"]
    assert len(text) > 30_000 and rummysim.import_records("all.json").games["line"].tolist() == starts


def test_guessed_cards_stay_guesses_in_a_replayed_record(cli):
    cli("import --out first", save("side.jsonl", [as_seen(finished_record(1), [1], "dealt")]))
    moves = rummysim.import_records(cli("replay first --json").lines).moves
    assert moves["held"].isna().tolist() == (moves["seat"] == 0).tolist()
    assert "never show all of a's cards" in cli("review first a", status=2).err


def test_a_log_that_starts_within_a_record_loses_only_that():
    records = [finished_record(seed) for seed in range(3)]
    tail = json.dumps(records[0]).partition('"hands": ')[2]
    assert rummysim.import_records(save("log.jsonl", [tail, *records]), keep_going=True).games["line"].tolist() == [
        2,
        3,
        4,
    ]


def test_namesakes_go_by_their_ids_and_joiners_stay_in_a_csv_file():
    tables = [[{"name": "Sam", "id": number}, "a\u200cb\u202e"] for number in (1, 2, 1)]
    run = rummysim.import_records(finished_record(n) | {"players": players} for n, players in enumerate(tables))
    games = pd.read_csv(rummysim.export(run, "games.csv"))
    assert games["player_0"].tolist() == ["Sam", "Sam (2)", "Sam"] and set(games["player_1"]) == {"a\u200cb?"}


def test_text_that_is_not_unicode_costs_only_its_record_and_is_not_guessed(cli):
    records = [finished_record(seed, ["Zoë", "Zoé"] if seed == 1 else "ab") for seed in range(3)]
    Path("log.json").write_text("\n".join(json.dumps(r, ensure_ascii=False) for r in records), encoding="cp1252")
    assert "line 2: the record has text that is not Unicode" in cli("import log.json", status=2).err
    assert rummysim.import_records("log.json", keep_going=True).games["line"].tolist() == [1, 3]


def test_one_id_is_one_player(cli):
    seats = [{"id": 1, "name": "Ann"}, {"ID": "1", "Name": "Annie"}, "Annie", {"id": 2, "name": "Ann"}]
    save("log.jsonl", [finished_record(n) | {"players": [one, "Bo"]} for n, one in enumerate(seats)])
    assert "Ann (also Annie)" in cli("import log.jsonl --out app").out
    assert rummysim.load("app").summary["games"].to_dict() == {"Ann": 3, "Bo": 4, "Ann (2)": 1}


def cut_short(record, moves, last=()):
    """It stops after so many moves of its first hand."""
    hand = {key: record["hands"][0][key] for key in ("dealer", "deck", "restocks")}
    hand["moves"] = [*record["hands"][0]["moves"][:moves], *last]
    return {"players": record["players"], "rules": record["rules"], "hands": [hand]}


def test_a_game_counts_once_from_either_side_and_however_far_each_record_goes():
    one, other = finished_record(1), finished_record(2)
    same = [cut_short(one, 0), cut_short(one, 14), as_seen(one, [0], "dealt"), as_seen(one, [1], "deck"), one]
    run = rummysim.import_records([*same, cut_short(other, 0), one | {"id": "again"}, one | {"players": ["b", "a"]}])
    assert run.games["line"].tolist() == [3, 6, 7, 8] and run.to_dict()["repeats"] == 4
    starts = [as_seen(cut_short(one, moves), [seat], "dealt") for moves, seat in ((0, 0), (2, 1))]
    assert len(rummysim.import_records(record | {"id": 1} for record in [*starts, one]).games) == 1


def test_a_folders_rotated_and_packed_logs_are_read_and_the_rest_is_named(cli):
    texts = [json.dumps(finished_record(seed)).encode() for seed in range(7)]
    files = {"app.jsonl": texts[0] + texts[1], "app.jsonl.1": texts[2], "app.jsonl.2.gz": gzip.compress(texts[3])}
    files |= {"app.log": texts[4], "old/app.log-2026.xz": lzma.compress(texts[5]), "a.json.bz2": bz2.compress(texts[6])}
    others = {"server.log": b"[10:00] started", "logs.zip": b"PK\x03\x04\xff", "new.jsonl": b""}
    Path("logs/old").mkdir(parents=True)
    for name, content in (files | others).items():
        Path("logs", name).write_bytes(content)
    done = cli("import logs --json")
    assert done.json["games"] == 7 and all(name in done.err for name in others)
    Path("cut.jsonl.gz").write_bytes(gzip.compress(b"\n".join(texts))[:-60])
    done = cli("import cut.jsonl.gz --keep-going --json")
    assert done.json["games"] == 6 and "cannot be unpacked" in done.err


def test_a_player_who_quits_when_behind_is_not_shown_to_be_better(cli):
    records = [finished_record(seed, rules={"max_hands": 1}) for seed in range(40)]
    lost = [record["winner"] == 1 for record in records]
    save("quits.jsonl", [cut_short(r, 4) if gone else r for r, gone in zip(records, lost, strict=True)])
    save("resigns.jsonl", [cut_short(r, 4, ["resign 0"]) if gone else r for r, gone in zip(records, lost, strict=True)])
    done, truth = cli("import quits.jsonl --out quits"), rummysim.import_records(records).summary
    quits, columns = rummysim.load("quits").summary, ["games", "wins", "ci_low", "ci_high"]
    assert "Too close to call" in done.out and "unfinished" in done.out and set(quits["unfinished"]) == {sum(lost)}
    assert quits.loc["a", "win_rate"] > 0.8 and quits.loc["a", "ci_low"] == pytest.approx(truth.loc["a", "ci_low"])
    assert rummysim.import_records("resigns.jsonl").summary[columns].equals(truth[columns])


@pytest.mark.parametrize(("moves", "text", "seat"), [(0, "resign", None), (1, "Resigns", None), (1, "resign 1", 1)])
def test_a_resignation_ends_the_game_and_is_replayed(cli, moves, text, seat):
    record = cut_short(finished_record(3), moves, [text])
    seat = 1 - record["hands"][0]["dealer"] if seat is None else seat
    assert cli("verify --json", save("log.jsonl", [record])).json["winner"] == 1 - seat
    cli("import log.jsonl --out app")
    assert f"{'ab'[seat]} resigns. {'ba'[seat]} wins the game." in cli("replay app").out
    assert rummysim.import_records(cli("replay app --json").lines).games["resigned_seat"].tolist() == [seat]
    record["hands"][0]["moves"].append("draw stock")
    with pytest.raises(rummysim.RecordError, match="no move can follow"):
        rummysim.verify(record)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({}, "dealt 3 cards, but hand_size is 10"),
        ({"house_rules": {"hand_size": 3}}, "'house_rules' seems to set the rules"),
        ({"rules": {"hand_size": 3}, "rule": {"jokers": 2}}, "'rule' seems"),
        ({"rules": {"hand_size": 3}, "settings": {"Target": 40}}, "'settings' seems"),
        ({"rules": {"hand_size": 3}, "target": 40}, "'target' seems"),
        ({"rules": {"hand_size": 3}, "game": "Gin"}, "'game' seems"),
    ],
)
def test_rules_are_never_made_up(changes, named):
    record = {"players": ["a", "b"], "hands": [HAND]}
    with pytest.raises(rummysim.RummysimError, match=named):
        rummysim.verify(record | changes, partial=True)
    spelled = {"Players": ["a", "b"], "Rules": {"Hand Size": 3}, "HANDS": [{k.title(): v for k, v in HAND.items()}]}
    assert len(rummysim.verify(spelled | {"target": 100, "game": 7, "app": {"os": "ios"}}, partial=True)) == 1


def test_the_cards_that_a_record_hides_are_dealt_by_the_seed():
    record = {"players": ["a", "b"], "rules": {"hand_size": 3}, "hands": [HAND]}
    decks = [rummysim.Game.from_record(record, seed).record()["hands"][0]["deck"] for seed in (*range(300), 0)]
    assert decks[0] == decks[-1] and {(*deck[0:6:2], *deck[6:8]) for deck in decks} == {("3s", "4s", "5s", "Kd", "9h")}
    assert len({deck[1] for deck in decks}) > 44


def test_whoever_the_verdict_names_is_shown_and_a_report_has_everyone(cli):
    won = next(record for seed in range(9) if (record := finished_record(seed))["winner"] == 0)
    pairs = [("star", f"p{n}") for n in range(12)] + [(f"p{n}", f"p{(n + 1) % 22}") for n in range(22)] * 7
    save("log.jsonl", [won | {"players": pair, "id": number} for number, pair in enumerate(pairs)])
    done = cli("import log.jsonl --out app")
    assert "star wins more often than par" in done.out and re.search(r"^star +100%", done.out, re.MULTILINE)
    (everyone,) = (part for part in report_of(rummysim.load("app")).document().sections if part.title == "All players")
    assert len(everyone.blocks[0].rows) == 23


@pytest.mark.parametrize("games", [1, 3, 10, 40, 300])
@pytest.mark.parametrize("chances", [[0.02], [0.5], [0.25, 0.33, 0.5], [0.05, 0.97]])
def test_a_players_interval_holds_against_any_mix_of_opponents(games, chances):
    each = np.resize(chances, games)
    wins = (np.random.default_rng(games).random((4000, games)) < each).sum(axis=1)
    low, high = BinomialRate.of_games(wins, np.full(len(wins), games)).bounds()
    assert np.mean((low <= each.mean()) & (each.mean() <= high)) >= 0.94
    assert (low[0], high[0]) == pytest.approx(stats.binomtest(int(wins[0]), games).proportion_ci())


def test_any_mix_of_players_rules_and_endings(cli, monkeypatch):
    monkeypatch.setattr("rummysim.studies.imported.importer._BATCH_GAMES", 7)
    chance, people = random.Random(1), ["=1+1", "<i>Zoë", *(f"p{n}" for n in range(25))]
    records = [
        finished_record(n, chance.sample(people, 2 + n % 3), {"max_hands": 1 + n % 2, "max_turns": 40})
        for n in range(60)
    ]
    cut = {
        "players": ["p1", "p1"],
        "id": 77,
        "hands": [records[0]["hands"][0] | {"moves": ["draw stock"], "winner": None, "points": 0}],
    }
    done = cli("import", save("log.jsonl", [*records, cut, records[0]]), "--out app --report app.html")
    assert "1 unfinished game" in done.out and "1 record of a game that another has too" in done.out
    run = rummysim.load("app")
    for name in people:
        own = [r for r in records if name in r["players"]]
        shares = [
            (r["scores"][r["players"].index(name)] == max(r["scores"])) / r["scores"].count(max(r["scores"]))
            for r in own
        ]
        expected = [len(own), sum(shares), np.mean([1 / len(r["players"]) for r in own])]
        assert run.summary.loc[name, ["games", "wins", "par"]].tolist() == pytest.approx(expected)
    assert run.games.loc[60, ["player_1", "finished", "id"]].tolist() == ["p1#2", False, "77"]
    assert run.rows("move", 60)[["won", "hand_points"]].isna().all(axis=None)
    assert "<i>" not in Path("app.html").read_text(encoding="utf-8")
    assert '"=1+1' not in rummysim.export(run, "moves.csv", per="move").read_text(encoding="utf-8")


def test_the_first_imported_run_opens(cli):
    run = rummysim.load(shutil.copytree(DATA / "format-1" / "imported", "run"))
    then = json.loads((DATA / "format-1" / "imported.json").read_text())
    assert [s["wins"] for s in run.to_dict()["strategies"]] == [s["wins"] for s in then["strategies"]]
    assert run.hands.groupby("game").size().tolist() == run.games["hands"].tolist()
    assert len(cli("replay run --game 0: --json").lines) == then["games"]


def test_points_rummy_at_tables_of_two_sizes_is_judged_and_reviewed_by_points(cli):
    records = []
    for seats in (2, 3):
        rummysim.simulate(["greedy", "random", "mindist"][:seats], 6, rules="points", seed=1, out=f"run{seats}")
        records += cli(f"replay run{seats} --game 0: --json").lines
    out = cli("import", save("games.jsonl", records), "--out app --report app.md").out
    assert "more points than par" in out and "points a game" in out
    assert cli("import games.jsonl --objective wins --json").json["objective"] == "wins"
    two, three, both = (cli("review", run, "greedy --games 500 --json").json for run in ("run2", "run3", "app"))
    assert both["cost"]["value"] == pytest.approx((two["cost"]["value"] + three["cost"]["value"]) / 2)
    worst = max(two["worst"] + three["worst"], key=lambda move: move["cost"])
    assert [both["worst"][0][key] for key in ("cost", "points")] == pytest.approx([worst["cost"], worst["points"]])
