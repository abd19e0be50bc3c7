"""What standings, tunings and reports say at their edges."""

import re
from pathlib import Path

import pandas as pd
import pytest

import rummysim
from rummysim.report import several_runs
from rummysim.report.document import Grid, Paragraph
from rummysim.report.one_run import report_of

ONE_HAND = {"max_hands": 1}
BOT = "def discard(view): return view.allowed.highest\n"


def test_no_interval_leaves_its_range():
    run = rummysim.sweep(["greedy", "random"], {"target": [50, 100]}, 6, rules=ONE_HAND | {"max_turns": 9}, seed=1)
    for point in run.to_dict()["points"]:
        assert point["game"]["hands_per_game"]["ci95"] == [1, 1] and point["game"]["turns_per_hand"]["ci95"][1] <= 9
        assert point["differences"]["hands_per_game"]["ci95"] == [0, 0]
        assert all(-1 <= end <= 1 for end in point["differences"]["win_rate"]["ci95"])


@pytest.mark.parametrize("players", [2, 3])
def test_equal_entrants_share_a_rank(cli, players):
    done = cli(
        "tournament heuristic ann=greedy bo=greedy cy=greedy random --games 60 --seed 1 --out run --players", [players]
    )
    ranks = pd.read_csv("run/standings.csv").set_index("strategy")["rank"]
    assert ranks.to_dict() == {"heuristic": 1, "ann": 2, "bo": 2, "cy": 2, "random": 5}
    assert len(re.findall(r"^ *2 +(ann|bo|cy)", done.out, re.MULTILINE)) == 3


def test_the_nash_mixture_goes_by_weight(monkeypatch):
    run = rummysim.tournament(["heuristic", "greedy", "miser", "random"], 20, seed=1)
    monkeypatch.setattr("rummysim.stats.graphs.nash_mixture", lambda rates: [0.002, 0.3, 0.1, 0.598])
    (section,) = report_of(run).details()
    assert "is random 60%, greedy 30%, miser 10% and 1 other with less." in section.blocks[0].text


def test_a_class_has_only_its_students_bots_and_each_row_names_its_folder(cli, write):
    for name in ("ann/main.py", "ann/build/lib/main.py", "bo/src/bot.py", "dist/bot.py", "dist/env/lib/sketch.py"):
        write(f"class/{name}", BOT)
    for name in ("ann/setup.py", "bo/conftest.py", "bo/tests/helpers.py", "dist/env/conda-meta/history"):
        write(f"class/{name}", "import nothing_of_this_name")
    cli("tournament class --games 2 --rule max_hands=1 --interpret --out run")
    standings = pd.read_csv("run/standings.csv").set_index("strategy")["entered_as"]
    assert standings.to_dict() == {
        name: str(Path(f"class/{name}.py")) for name in ("ann/main", "bo/src/bot", "dist/bot")
    }
    assert [rummysim.load("run").find_entrants(name) for name in ("main", "bo")] == [[0], [1]]


def test_a_strategy_file_that_was_edited_joins_as_a_new_entrant(write):
    write("tuned.toml", 'strategy = "heuristic"\n[parameters]\nalarm = 9\nrisk = 0\n')
    rummysim.tournament(["greedy", "tuned.toml"], 4, seed=1, out="run")
    assert len(rummysim.resume("run", add="tuned.toml").labels) == 2
    write("tuned.toml", 'strategy = "heuristic"\n[parameters]\nrisk = 0\n')
    assert rummysim.resume("run", add="tuned.toml").labels == ["greedy", "tuned", "tuned#2"]


def test_a_teams_strategy_file_is_added_once_and_a_typo_in_one_is_named(write):
    write("class/eve/bot.toml", 'strategy = "heuristic"')
    write("class/dan/bot.toml", 'stratgy = "heuristic"')
    run = rummysim.tournament(["class", "greedy"], 4, out="run")
    assert "Did you mean strategy?" in run.disqualified["dan/bot.toml"]
    assert rummysim.resume("run", add="class").labels == ["eve/bot", "greedy"]


def test_a_tuned_file_says_when_its_code_has_changed(cli, write):
    bot = """
        class Me:
            low: bool = param(True)
        def discard(view, me): return view.allowed.lowest if me.low else view.allowed.highest
    """
    cli("tune", write("bot.py", bot), "--games 400 --rule max_hands=1 --seed 1 --out t.toml")
    Path("bot.py").write_bytes(Path("bot.py").read_bytes().replace(b"\n", b"\r\n"))
    assert "changed" not in cli("simulate t.toml greedy --games 2 --interpret").err
    write("bot.py", bot.replace("me.low else", "not me.low else"))
    assert "bot.py changed since" in cli("simulate t.toml greedy --games 2 --interpret --out run").err
    assert "bot.py changed since" in report_of(rummysim.load("run")).descriptions()["t"]


@pytest.fixture(scope="module")
def tuning(tmp_path_factory):
    out = tmp_path_factory.mktemp("tuning") / "better.toml"
    params = ["outs", "patience", "points"]
    return rummysim.tune("heuristic:outs=0.5,patience=2", ["greedy", "miser"], 20_000, params=params, seed=1, out=out)


def test_a_tuning_gives_each_parameters_part_of_the_gain_and_the_values_to_use(tuning):
    parts = tuning.importance["gain"]
    assert parts.index[0] == "patience" and parts["patience"] > 0.7 * tuning.gain.value
    assert tuning.importance["gain_low"].sum() < tuning.gain.value < tuning.importance["gain_high"].sum()
    verdict = " ".join(report_of(tuning).verdict())
    assert (
        "outs=0.5" not in verdict
        and f"patience={tuning.parameters['patience']}" in verdict
        and "better.toml" in verdict
    )
    assert all(0 <= end <= 1 for probe in tuning.search.probes.values() for end in probe.rate)


def test_several_runs_are_told_apart_and_their_troubles_are_in_the_summary(cli, write, tuning):
    for day, card in (("monday", "highest"), ("tuesday", "nothing")):
        write("mine.py", f"def discard(view): return view.allowed.{card}")
        cli("simulate mine.py random --games 4 --rule max_hands=1 --interpret --on-error forfeit --out", f"{day}/run")
    document = several_runs.document_of([rummysim.load("monday/run"), rummysim.load("tuesday/run"), tuning], 0)
    (line,) = (line for line in document.verdict if line.startswith("Run 2 (tuesday/run)"))
    assert "4 forfeits: 4 by mine" in line
    runs, rates = (block for block in document.sections[0].blocks if isinstance(block, Grid))
    assert runs.rows[2][-1] == f"{report_of(tuning).games_played():,}"
    assert [row[0] for row in rates.rows[:3]] == ["mine (as in run 1)", "random", "mine (as in run 2)"]


def test_the_hands_after_a_forfeit_count_for_nobody(write):
    bot = write("late.py", "def discard(view): return view.allowed.highest if view.hand_number < 2 else None")
    run = rummysim.simulate([bot, "greedy"], 20, seed=1, on_error="forfeit", interpret=True)
    hands, won = run.summary["hands"], run.summary["hands_won"]
    assert hands["late"] == hands["greedy"] < run.to_dict()["hands"] and won.sum() <= hands["late"]
    texts = [block.text for block in report_of(run).document().blocks() if isinstance(block, Paragraph)]
    assert any("Hands after a forfeit are left out" in text for text in texts)


def test_a_replay_of_oklahoma_names_the_knock_limit(cli):
    run = rummysim.simulate(["greedy", "greedy"], 2, rules="oklahoma", seed=1, out="run")
    limits = re.findall(r"the knock limit is (\d+)", " ".join(cli("replay run --game 0:").out.split()))
    assert list(map(int, limits)) == run.hands["knock_limit"].tolist()
