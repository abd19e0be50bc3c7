import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import rummysim
from rummysim.report.chart_style import image_of
from rummysim.runs.results.pooled import pool_runs
from rummysim.stats.intervals import Rate

NASTY = ["<b>x", "$a_$", "[red]", "a|b", "@SUM(1)", "_a very long name " + "W" * 60]


def run_of(kind):
    bots = list(zip(NASTY, ["heuristic", "greedy", "miser", "hoarder", "random", "blocker"], strict=True))
    crowd = [(f"student {number} with a long name", f"heuristic:sloppiness={number / 60}") for number in range(30)]
    return {
        "simulate": lambda: rummysim.simulate(bots[:4], 480, seed=1),
        "tournament": lambda: rummysim.tournament(bots, 200, seed=1),
        "crowd": lambda: rummysim.tournament(crowd, 20, seed=1),
        "compare": lambda: rummysim.compare(bots[0], bots[5], seed=1),
        "sweep": lambda: rummysim.sweep(bots[:2], {"ace": ["low", "around"], "alarm": [2, 3, 4]}, 100, seed=1),
        "grid": lambda: rummysim.sweep(bots[:2], {"target": "10:60:10", "alarm": "0:5:1"}, 20, seed=1),
        "tune": lambda: rummysim.tune(bots[0], bots[1:2], 10_000, seed=1),
        "one board": lambda: rummysim.tournament(bots[:2], 2, seed=1),
    }[kind]()


@pytest.mark.parametrize("kinds", ["tournament", "crowd", "sweep", "grid", "tune", "one board", "simulate,compare"])
def test_a_report_in_chromium(show, kinds):
    path = rummysim.write_report(list(map(run_of, kinds.split(","))), "report.html", replays=0)
    for width in (1200, 320):
        page = show(path, width)
        assert page.evaluate(
            "document.images.length > 2 && [...document.images].every(i => i.naturalWidth && i.alt.length > 20)"
        )
        text = page.inner_text("main")
        assert not re.search(r"\b(nan|inf|None)\b", text) and page.locator("b").count() == 0
        assert kinds == "crowd" or "<b>x" in text


def test_labels_stay_text_in_markdown_figures_and_csv():
    run = run_of("tournament")
    text = rummysim.write_report(run, "my report.md", replays=0).read_text()
    assert all(f"| {escaped} |" in text for escaped in ("&lt;b&gt;x", r"\$a\_\$", r"\[red\]", r"a\|b", r"\@SUM(1)"))
    links = re.findall(r"\]\((my%20report-figures/.*?)\)", text)
    assert len(links) == 6 and all(Path(link.replace("%20", " ")).read_bytes().startswith(b"\x89PNG") for link in links)
    figure = rummysim.figures(run)["ratings"]
    assert ">$a_$<" in image_of(figure, "svg").decode() and "[red]" in {
        part.get_text() for part in figure.findobj(Text)
    }
    assert "'@SUM(1)" in set(pd.read_csv(rummysim.export(run, "games.csv"))["player_0"])
    assert "'@SUM(1)" in set(pd.read_csv(run.folder.path / "standings.csv")["strategy"])


def test_labels_stay_text_in_the_terminal(cli):
    out = cli("simulate [red]=greedy [/b]=random --games 10 --out run").out + cli("replay run").out
    assert out.count("[red]") > 10 and out.count("[/b]") > 10


def test_a_strategy_has_one_colour_throughout():
    drawn = rummysim.figures(run_of("simulate"))
    dots = [line.get_color() for line in drawn["win-rates"].axes[0].lines if line.get_marker() == "o"]
    assert dots == [line.get_color() for line in drawn["running-estimate"].axes[0].lines[:4]]
    assert len(set(dots)) == 4


def test_a_report_opens_with_the_verdict_and_ends_with_its_making(cli):
    cli("simulate heuristic greedy --games 200 --seed 7 --rule target=50 --report report.md --out run")
    text = Path("report.md").read_text()
    assert text.split("\n\n")[1].startswith("**heuristic beats greedy")
    games = re.findall(r"loses by .*\]\((report-figures/game-\d+.html)\)", text)
    assert len(games) == 6 and all(Path(game).is_file() for game in games)
    assert (
        "rummysim simulate heuristic greedy --games 200 --seed 7 --rule target=50"
        in text.partition("## How this was made")[2]
    )


def test_verdicts_admit_noise_and_identity(cli):
    assert re.match(
        r"Too close to call.*\n.*games would settle it", cli("simulate miser greedy --games 40 --seed 1").out
    )
    assert cli("tournament a=miser b=miser random --games 40 --seed 1").out.startswith("Too close to call between")
    assert "as well at alarm=" in cli("sweep heuristic greedy --vary alarm=0,3,4 --games 200 --seed 1").out
    assert "identical" in cli("sweep greedy greedy --vary players=2,3 --games 60").out
    assert "any difference from par, 33.3%, is luck" in cli("simulate greedy greedy greedy --games 60").out


def test_only_like_runs_on_different_boards_are_pooled():
    def text(*runs):
        return rummysim.write_report(runs, "report.md", replays=0).read_text()

    first, swapped = (
        rummysim.simulate(["miser", "greedy"], 200, seed=1),
        rummysim.simulate(["greedy", "miser"], 600, seed=2),
    )
    wins = first.summary["wins"]["miser"] + swapped.summary["wins"]["miser"]
    assert re.search(rf"Runs 1 and 2, pooled[^#]*\| miser \| {100 * wins / 800:.0f}.*\| 800 \|", text(first, swapped))
    unlike = [
        rummysim.simulate(["miser", "greedy"], 100, seed=1),
        rummysim.simulate(["miser", "greedy"], 100, seed=3, rules="block"),
    ]
    assert "These runs are not pooled" in text(first, *unlike)


def test_pooled_sampled_tournaments_count_the_boards_of_all_an_entrants_tables():
    field = {name: "greedy" if name == "a" else "random" for name in "abc"}
    runs = [rummysim.tournament(field, total_games=60, seed=seed) for seed in (1, 2)]
    assert len({table.first_board for table in runs[0].plan.tables}) == 30
    (rate,), games = pool_runs(runs)[0].results[0]
    wins, played = np.concatenate([run.wins_and_games(0) for run in runs], axis=1)
    assert games == 80 and rate == Rate.of_groups(wins, played).estimate(40)
    assert rate.low > max(run.win_rate(0).low for run in runs)


def test_the_first_screen_says_what_was_played_by_whom_and_what_is_odd(cli, write):
    code = '"""Throws <its> highest card.\n\nMore."""\ndef discard(view): return view.allowed.highest\n'
    write("mine.py", code + "def darw(view): pass", api=False)
    cli("simulate mine.py hoarder heuristic heuristic --games 480 --seed 1 --out run")
    cli("report run --out report.md --replays 0 --note", ["For *Monday*.\r\n\r\nSecond."])
    text, single = Path("report.md").read_text(), (rummysim.load("run").games["hands"] == 1).mean()
    opening = text.partition("## Who wins")[0]
    assert f"{single:.0%} of games end after one hand" in opening and "Basic Rummy for 4 players" in opening
    assert "| mine | Throws &lt;its&gt; highest card. Warning: " in opening and "For \\*Monday\\*.\n" in opening
    assert "equally good" in opening and text.count("equally good") == 1
    assert "rummysim replay run --game" in text


def test_a_tournament_explains_the_winner_by_the_runner_up_and_keeps_statistics_for_later():
    run = rummysim.tournament(["random", "heuristic", "greedy", "miser"], 400, seed=1)
    text, (first, second, *_) = rummysim.write_report(run, "r.md", replays=0).read_text(), run.summary.index
    assert f"{first} gets ahead of {second} by" in text
    assert text.index("Elo") < text.index("as in chess") < text.index("## Why") < min(map(text.index, ("Nash", "Holm")))
    columns = rummysim.figures(run)["head-to-head"].axes[0].get_xticklabels()
    assert [label.get_text() for label in columns] == list(run.summary.index)


def test_a_tournament_names_entrants_with_the_same_code_data_and_parameters(write):
    code = "class Me:\n    sign: int = param(1, -1, 1)\nW = int(open('w.txt').read())\n"
    code += "def discard(view, me):\n    return max(view.allowed, key=lambda card: W * me.sign * card.points)"
    for path, weight in {"a/first.py": 1, "b/second.py": 1, "c/third.py": -1}.items():
        write(path, code)
        write(str(Path(path).with_name("w.txt")), str(weight), api=False)
    run = rummysim.tournament(["a/first.py", "b/second.py", "c/third.py", "a/first.py:sign=-1"], 4, seed=1, workers=1)
    lines = rummysim.write_report(run, "r.md", replays=0).read_text().splitlines()
    (said,) = (line for line in lines if "have the same code" in line)
    assert set(said.split()[:4]) == {"first", "and", "second", "have"}


def test_a_report_says_that_its_command_lacks_a_bot_without_a_file():
    class Mine:
        def discard(self, view):
            return view.allowed.highest

    for bot, said in ((Mine, True), ("heuristic", False)):
        run = rummysim.simulate([bot, "greedy"], 2, seed=1, workers=1)
        text = rummysim.write_report(run, f"{said}.md", replays=0).read_text()
        assert ("came from Python without a file" in text) == said
