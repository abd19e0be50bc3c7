"""What a release promised: what it stored opens in every later one."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import DATA, SAMPLED_KINDS

import rummysim
from rummysim.games.presets import rules_for
from rummysim.runs.options import read_rules

FORMAT_1 = DATA / "format-1"


def assert_holds(now, then):
    """Later releases may add keys, and mend intervals: those of ratings, lengths and a stopped test's gain.

    Equal entrants now share a rank, and the first release ignored par in a sweep's changes.
    """
    if isinstance(then, dict):
        corrected = ["elo_ci95", "rank", "rank_range"] if "rank" in then else []
        corrected += ["differences"] if then.get("values", {}).get("players", 2) != 2 else []
        corrected += ["elo_ci95"] * ("llr" in then)
        for key in then.keys() - {"run", "seconds", *corrected}:
            is_length = key in ("hands_per_game", "turns_per_hand")
            assert_holds(now[key], {"value": then[key]["value"]} if is_length else then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(then, abs=1e-6)


@pytest.mark.parametrize("kind", SAMPLED_KINDS)
def test_a_run_of_format_1_opens_replays_and_goes_on(cli, kind):
    shutil.copytree(FORMAT_1 / kind, "run")
    run = rummysim.load("run")
    assert_holds(run.to_dict(), json.loads((FORMAT_1 / f"{kind}.json").read_text()))
    # `resume --games` must count as the command does.
    assert f"games {run.study.size(run.manifest)} " in run.manifest.command
    assert len(run.games) == run.contents.games > 0
    assert "differs" not in cli("replay run --game 0:2").err
    cli("report run --out report.md")
    assert cli("resume run --games 6000 --json").json["complete"]


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param("script", marks=pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="pickled by 3.11")),
        pytest.param("program", marks=pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")),
    ],
)
def test_a_pickled_class_and_a_program_of_format_1_play_the_games_that_they_played(cli, sample):
    shutil.copytree(FORMAT_1 / sample, "run")
    stored = rummysim.load("run")
    assert_holds(stored.to_dict(), json.loads((FORMAT_1 / f"{sample}.json").read_text()))
    rows = stored.games
    assert "differs" not in cli("replay run --game 0:2").err
    for part in ("games", "tallies"):
        shutil.rmtree(Path("run", part))
    assert cli("resume run --games 40 --json").json["complete"]
    pd.testing.assert_frame_equal(rummysim.load("run").games[: len(rows)], rows, check_dtype=False)


@pytest.mark.parametrize("version", ["1.1", "2.0"])
def test_a_class_with_helpers_random_numbers_and_copies_plays_the_games_that_it_played(cli, version):
    shutil.unpack_archive(FORMAT_1 / f"class-{version}.tar.xz")
    stored = rummysim.load(run := f"class-{version}")
    then = json.loads(Path(f"{run}.json").read_text())
    if version == "2.0":  # Its copies now share their wins.
        sums = [{key: one[key] for key in ("name", "games", "hands_won")} for one in then["strategies"]]
        then = {key: then[key] for key in ("seed", "games", "turns", "rules", "game")} | {"strategies": sums}
    assert_holds(stored.to_dict(), then)
    rows, moves = stored.games, stored.moves
    for part in ("games", "tallies"):
        shutil.rmtree(Path(run, part))
    assert cli("resume", run, "--json").json["confined"] == (version == "2.0")
    assert rummysim.load(run).games.equals(rows) and rummysim.load(run).moves.equals(moves)


@pytest.mark.parametrize("sample", ["indian", "wide"])
def test_a_run_with_jokers_opens_replays_and_goes_on(cli, sample):
    shutil.unpack_archive(FORMAT_1 / "wide.tar.xz")
    assert_holds(rummysim.load(sample).to_dict(), json.loads(Path(f"{sample}.json").read_text()))
    assert "differs" not in cli("replay", sample, "--game 0:4").err
    assert cli("resume", sample, "--games 60 --json").json["complete"]


def test_a_training_run_and_its_bot_of_format_1_open_advise_and_go_on(cli):
    shutil.unpack_archive(FORMAT_1 / "train.tar.xz")
    assert_holds(rummysim.load("run").to_dict(), json.loads(Path("train.json").read_text()))
    view = rummysim.position("7h 8h 9h Kd 2c 2d 5s Js Qs 4c", "3s Qd", drawn="6d")
    best = rummysim.advise(view, "run/trained.toml").iloc[0]
    assert best["moves"] == rummysim.ask("run/trained.toml", view) == ["discard Kd"]
    assert best["chance"] == pytest.approx(0.503, abs=1e-3)
    assert cli("resume run --games 800 --json").json["training_games"] > 700


def test_games_that_the_first_release_miscompiled_open_but_are_not_added_to(cli):
    shutil.copytree(FORMAT_1 / "miscompiled", "run")
    assert "compiled some bots wrongly" in cli("resume run --games 100", status=2).err
    assert len(rummysim.load("run").games) == 20


def test_files_of_format_1_open(cli):
    record = json.loads((FORMAT_1 / "record.jsonl").read_text())
    assert cli("verify --json", [FORMAT_1 / "record.jsonl"]).lines == [
        {"scores": record["scores"], "winner": record["winner"]}
    ]
    assert read_rules(FORMAT_1 / "rules.toml") == rules_for(target=50, max_restocks=0, stalemate="lowest")
    assert rummysim.simulate([FORMAT_1 / "tune" / "tuned.toml", "greedy"], 2).plan.strategies[0].parameters.keys() == {
        "low"
    }


@pytest.mark.parametrize(("game", "turns"), [("basic", 68793), ("gin", 20267)])
def test_a_file_that_was_tuned_by_mistakes_plays_the_games_that_it_played(game, turns):
    run = rummysim.simulate([FORMAT_1 / f"mistakes-{game}.toml", "greedy"], 200, rules={"game": game}, seed=1)
    assert run.games["turns"].sum() == turns


def test_a_report_shows_the_games_of_a_bundled_bot_that_has_changed_since():
    assert not all(source.is_bundled for source in rummysim.load(FORMAT_1 / "simulate").folder.sources().values())
    assert "Open a game to watch it" in rummysim.write_report(FORMAT_1 / "simulate", "a.md").read_text("utf-8")


def test_a_newer_format_asks_for_an_upgrade(cli):
    shutil.copytree(FORMAT_1 / "simulate", "run")
    manifest = Path("run/manifest.json")
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    assert "Upgrade rummysim" in cli("report run", status=2).err
