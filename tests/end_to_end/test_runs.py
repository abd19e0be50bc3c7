"""simulate, and what can be done with its folder."""

import json
import shutil
import struct
import zlib
from pathlib import Path

import oracle
import pandas as pd
import pyarrow as pa
import pytest

import rummysim
from rummysim.games.presets import rules_for
from rummysim.runs.plans.plan import Job, Plan
from rummysim.runs.store import batch_files
from rummysim.runs.workers.local_executor import call_here


def test_json_has_the_promised_keys_and_whole_boards(cli):
    done = cli("simulate heuristic greedy greedy --games 1k --seed 1 --json")
    assert {"run", "seed", "games", "hands", "turns", "stalemates", "seconds", "strategies"} <= set(done.json)
    assert done.json["games"] == 1002 and "1,002 games, not 1,000" in done.err
    assert [strategy["name"] for strategy in done.json["strategies"]] == ["heuristic", "greedy", "greedy#2"]
    assert sum(strategy["wins"] for strategy in done.json["strategies"]) == pytest.approx(1002)
    assert rummysim.load(done.json["run"]).to_dict() == done.json


@pytest.mark.parametrize("lineup", ["heuristic random", "heuristic greedy hoarder", "heuristic greedy miser random"])
def test_tallies_equal_what_the_games_themselves_show(cli, lineup):
    cli("simulate", lineup, "--games 48 --seed 3 --rule max_hands=3 --rule max_turns=40 --out run")
    run, records = rummysim.load("run"), cli("replay run --game 0:48 --json").lines
    counted = pd.DataFrame(
        0.0,
        run.labels,
        ["wins", "hands_won", "points_won", "points_conceded", "rummies", "points_caught", "discards_taken"],
    )
    leader_hands, losses = 0, {label: [] for label in run.labels}
    for record in records:
        labels, best = record["players"], max(record["scores"])
        for label, score in zip(labels, record["scores"], strict=True):
            counted.loc[label, "wins"] += (score == best) / record["scores"].count(best)
            losses[label] += [(record["game"], best - score)] * (score < best)
        for played in record["hands"]:
            hand = oracle.Hand(rules_for(max_turns=40), len(labels), played["dealer"], played["deck"])
            for move in played["moves"]:
                counted.loc[labels[hand.seat], "discards_taken"] += move == "draw discard"
                hand.play(move, (played["restocks"] + [None])[hand.restocks])
            if hand.winner is not None:
                leader_hands += hand.winner == (played["dealer"] + 1) % len(labels)
                counted.loc[labels[hand.winner], ["hands_won", "points_won", "rummies"]] += [
                    1,
                    hand.points,
                    hand.winner not in hand.laid_before,
                ]
                for seat in set(range(len(labels))) - {hand.winner}:
                    counted.loc[labels[seat], ["points_conceded", "points_caught"]] += [
                        hand.points,
                        oracle.points(hand.hands[seat], rules_for()),
                    ]
    assert run.summary[counted.columns].to_numpy() == pytest.approx(counted.to_numpy())
    assert run.measure("first_mover_hand_rate").value == leader_hands / counted["hands_won"].sum()
    for entrant, label in enumerate(run.labels):
        assert run.worst_losses(entrant) == sorted(losses[label], key=lambda loss: -loss[1])[:10]
    assert run.games["hands"].tolist() == [len(record["hands"]) for record in records]


def test_replayed_records_verify_and_a_changed_one_does_not(cli):
    cli("simulate greedy random greedy --games 12 --seed 1 --out run")
    Path("games.jsonl").write_text(cli("replay run --game 2:5 --json").out)
    scores = rummysim.load("run").games.loc[2:4, ["score_0", "score_1", "score_2"]].values.tolist()
    assert [result["scores"] for result in cli("verify games.jsonl --json").lines] == scores
    record = json.loads(Path("games.jsonl").read_text().splitlines()[0])
    record["hands"][1]["moves"][1] = "draw stock"
    Path("bad.json").write_text("\n" + json.dumps(record))
    assert "line 2, hand 2, move 2 ('draw stock'): a turn has only one draw" in cli("verify bad.json", status=1).err


def test_replay_reads_well_and_finds_the_worst_losses(cli):
    cli("simulate heuristic greedy --games 200 --seed 1 --out run")
    text = cli("replay run --game 3").out
    assert "Game 3, seed 1: greedy v heuristic" in text and "♠" in text and "wins the game" in text
    games = rummysim.load("run").games
    heaviest = (games["score_0"] - games["score_1"]).abs()[games["winner"] == "greedy"].idxmax()
    assert cli("replay run --worst heuristic --json").lines[0]["game"] == heaviest
    assert "0 to 199" in cli("replay run --game 200", status=2).err


def test_replay_says_so_when_a_game_comes_out_otherwise(cli, write):
    bot = write("wild.py", "import os\ndef draw(view): return PILE if os.urandom(1)[0] % 2 else STOCK")
    cli("simulate greedy --games 2 --out run", bot)
    assert "differs from the stored result" not in cli("replay run --game 0").err  # Its moves are stored.
    assert "differs from the stored result" in cli("replay run --game 0 --interpret").err


def test_review_counts_differences_by_kind(cli):
    cli("simulate greedy heuristic --games 20 --seed 1 --out run")
    assert not any(cli("review run greedy --with greedy --json").json["differences"].values())
    found = cli("review run greedy --with hoarder --json").json
    assert found["differences"]["laid sooner"] > 0 == found["differences"]["held cards back"]
    assert "It laid sooner, in game" in cli("review run greedy --with hoarder").out


def test_export_writes_every_row(cli):
    cli("simulate greedy random --games 300 --seed 1 --out run")
    cli("export run --out games.csv")
    cli("export run --out games.parquet")
    games = rummysim.load("run").games
    assert pd.read_parquet("games.parquet").equals(games)
    assert (
        pd.read_csv("games.csv")[["game", "turns", "score_1"]].values.tolist()
        == games[["game", "turns", "score_1"]].values.tolist()
    )


def test_tallies_only_keeps_the_summary_and_no_rows(cli):
    full = cli("simulate greedy random --games 100 --seed 1 --json").json
    assert (
        cli("simulate greedy random --games 100 --seed 1 --json --tallies-only --out run").json["strategies"]
        == full["strategies"]
    )
    assert not Path("run/games").exists()
    assert "--tallies-only" in cli("export run --out games.csv", status=2).err


def test_an_existing_run_is_never_overwritten(cli):
    cli("simulate greedy random --games 2 --out run")
    before = Path("run/manifest.json").read_bytes()
    assert "already holds a run" in cli("simulate greedy greedy --out run", status=2).err
    assert Path("run/manifest.json").read_bytes() == before


def test_a_moved_run_opens_and_reports_without_running_its_code(cli, write):
    bot = write(
        "spy.py", f"open({str(Path.cwd() / 'ran')!r}, 'w').close()\ndef discard(view): return view.allowed.highest"
    )
    cli("simulate greedy --games 4 --seed 1 --rule target=10 --out run --trust", bot)
    shutil.move("run", "déjà vu")
    Path("ran").unlink()
    Path(bot).unlink()
    cli("report", ["déjà vu"], "--out report.md")
    assert len(rummysim.load("déjà vu").games) == 4 and list(Path("report-figures").glob("game-*.html"))
    Path("déjà vu/losses.json").write_text("{")
    cli("report", ["déjà vu"], "--out report.md")
    assert "has not kept their moves" in Path("report.md").read_text() and not Path("ran").exists()
    assert cli("resume", ["déjà vu"], "--games 8 --json --trust").json["games"] == 8


def test_a_dry_run_plays_into_no_folder(cli):
    cost = cli("tournament greedy random heuristic --games 1M --dry-run --json").json
    assert (cost["games"], cost["tables"]) == (3_000_000, 3) and cost["seconds"] > 0 and cost["bytes"] > 3_000_000
    assert not Path("runs").exists()


def test_a_small_job_of_bundled_bots_starts_no_process(monkeypatch):
    monkeypatch.setattr("rummysim.runs.workers.process._Subprocess", None)
    assert len(rummysim.simulate(["greedy", "random"], 1000, workers=4).games) == 1000


def test_the_interval_of_a_rare_event_narrows_with_the_boards():
    stalemates = rummysim.simulate(["heuristic", "greedy"], 20_000, seed=1).measure("stalemate_rate")
    assert 0 < stalemates.high - stalemates.low < 0.25 * stalemates.value


def test_a_tally_that_an_old_batch_lacks_is_unknown_and_not_zero(cli, monkeypatch):
    def without_rummies(outcome):
        table = write_tallies(outcome).to_pandas().query("metric != 'own_rummies'")
        table["metric"] = table["metric"].cat.remove_categories("own_rummies")
        return pa.Table.from_pandas(table, preserve_index=False)

    write_tallies = batch_files._tallies_table
    with monkeypatch.context() as patch:
        patch.setattr(batch_files, "_tallies_table", without_rummies)
        cli("simulate heuristic greedy --games 100 --seed 1 --out run")
    first = cli("resume run --games 200 --json").json["strategies"][0]
    assert (first["rummies"], first["rummy_rate"], first["forfeits"]) == (None, None, 0) and first["hands_won"] > 0
    cli("report run --out report.md")
    assert "| unknown |" in Path("report.md").read_text(encoding="utf-8")


def test_stored_moves_have_the_bits_that_the_formats_page_gives(cli, write):
    def text_of(word):
        bits = [bit for bit in range(64) if word >> bit & 1 and bit % 16 < 13]
        cards = " ".join("A23456789TJQK"[bit % 16] + "cdhs"[bit // 16] for bit in bits)
        meld = (word >> 45 & 7) + 8 * (word >> 61 & 3)
        texts = ["draw stock", "draw discard", f"meld {cards}", f"layoff {cards} {meld}", f"discard {cards}"]
        return texts[word >> 13 & 7]

    bot = write("bot.py", "def draw(view): return PILE if view.turn % 5 == 0 else STOCK")
    cli("simulate greedy greedy --games 6 --seed 1 --interpret --out run", bot)
    stored = zlib.decompress(pd.read_parquet(next(Path("run/games").iterdir()))["moves"][0])
    words, (record,) = struct.unpack(f"<{len(stored) // 8}q", stored), cli("replay run --json").lines
    assert list(map(text_of, words)) == [move for hand in record["hands"] for move in hand["moves"]]
    assert words[0] >> 29 & 3 == (record["hands"][0]["dealer"] + 1) % 3


def test_calls_in_this_process_share_one_worker_and_so_load_a_bot_once():
    job = Job(Plan(0, 0, (), (rules_for(),), ()), {})
    assert call_here(job, lambda worker: worker) is call_here(job, lambda worker: worker)
