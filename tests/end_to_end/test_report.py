import dataclasses
import json
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from matplotlib.text import Text

import rummysim
from rummysim.report import charts
from rummysim.report.chart_style import NARROW, Canvas, image_of
from rummysim.report.columns import columns_of
from rummysim.report.document import Grid
from rummysim.report.html import page_of
from rummysim.report.latex import tabular_of
from rummysim.report.line_breaks import pieces
from rummysim.report.one_run import report_of
from rummysim.report.trouble import with_short_paths
from rummysim.runs.results.pooled import pool_runs
from rummysim.stats.intervals import Rate

NASTY = ["<b>x", "$a_$", "[red]", "a|b", "@SUM(1)", "_a very long name " + "W" * 60]
LINKS_LEAD_TO_THEIR_HEADINGS = """() => {
    const links = [...document.querySelectorAll("nav a")];
    return links.length == document.querySelectorAll("section, article").length
        && links.every(a => document.getElementById(a.getAttribute("href").slice(1)).textContent == a.textContent);
}"""
NO_PIECE_OF_A_NAME_IS_BROKEN = """() => [...document.querySelectorAll("td.lead")].flatMap(cell => [...cell.childNodes])
    .filter(node => node.nodeType == Node.TEXT_NODE && !node.data.includes(" ")).every(node => {
        const range = new Range();
        range.selectNode(node);
        return range.getClientRects().length == 1;
    })"""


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
        assert page.evaluate(LINKS_LEAD_TO_THEIR_HEADINGS)
    for media, paper, inverted in (("screen", "rgb(26, 26, 26)", True), ("print", "rgb(255, 255, 255)", False)):
        page.emulate_media(media=media, color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
        assert ("invert" in page.evaluate("getComputedStyle(document.images[0]).filter")) == inverted
    page.emulate_media(media="screen")


def test_long_names_stay_whole_and_break_at_their_separators(show):
    names = [f"heuristic:sloppiness=0.{n}25,alarm=3,patience=5" for n in range(3)]
    run = rummysim.tournament([*names, "greedy"], 4, seed=1)
    document = report_of(run).document()
    for picture in document.pictures()[:3]:
        texts = charts.draw(picture, Canvas(names, NARROW)).findobj(Text)
        assert set(names) <= {re.sub(r"\s|·.*", "", text.get_text()) for text in texts}
    assert pieces(f"class/{names[0]}") == ["class/", "heuristic:", "sloppiness=0.025,", "alarm=3,", "patience=5"]
    assert pieces("-1,805") == ["-1,805"] and pieces("a" * 17 + "0.125") == ["a" * 10, "a" * 7, "0.125"]
    tables = [dataclasses.replace(s, blocks=[b for b in s.blocks if isinstance(b, Grid)]) for s in document.sections]
    Path("tables.html").write_text(page_of(dataclasses.replace(document, sections=tables)), "utf-8")
    page = show("tables.html", 720)
    assert page.locator("td wbr").count() and page.evaluate(NO_PIECE_OF_A_NAME_IS_BROKEN)


def test_labels_stay_text_in_markdown_figures_and_csv():
    run = run_of("tournament")
    text = rummysim.write_report(run, "my report.md", replays=0, tables="paper/tables").read_text()
    assert all(f"| {escaped} |" in text for escaped in ("&lt;b&gt;x", r"\$a\_\$", r"\[red\]", r"a\|b", r"\@SUM(1)"))
    links = re.findall(r"\]\((my%20report-figures/.*?)\)", text)
    assert len(links) == 6 and all(Path(link.replace("%20", " ")).read_bytes().startswith(b"\x89PNG") for link in links)
    figure = rummysim.figures(run)["ratings"]
    assert ">$a_$<" in image_of(figure, "svg").decode() and "[red]" in {
        part.get_text() for part in figure.findobj(Text)
    }
    assert "'@SUM(1)" in set(pd.read_csv(rummysim.export(run, "games.csv"))["player_0"])
    assert "'@SUM(1)" in set(pd.read_csv(run.folder.path / "standings.csv")["strategy"])
    assert {"'@SUM(1)", "<b>x"} <= set(pd.read_csv("paper/tables/who-wins.csv")["strategy"])
    latex = Path("paper/tables/who-wins.tex").read_text()
    assert all(
        f"& {name} &" in latex for name in (r"\textless{}b\textgreater{}x", r"\$a\_\$", "{[}red]", r"a\textbar{}b")
    )
    assert tabular_of(Grid(["50%", "Elo"], [[r"\input{a}--&", "-5 to 1e-05"]])).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"50\% & Elo \\",
        r"\midrule",
        r"\textbackslash{}input\{a\}-{}-\& & $-$5 to 1e-05 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_big_tournament_gives_its_checksums_and_its_tables_as_numbers(cli, no_drawing):
    field = {f"bot{number}": f"heuristic:sloppiness={number / 50}" for number in range(9)}
    run = rummysim.tournament(field, 126, seed=1, rules={"max_hands": 1}, out="run")
    assert cli("report run --out r.md --replays 0 --tables paper").out == "Wrote r.md, and its tables to paper\n"
    names = [
        "how-this-was-made",
        "how-this-was-made-2",
        "pair-by-pair",
        "the-game",
        "what-was-played",
        "who-wins",
        "why",
    ]
    assert {file.name for file in Path("paper").iterdir()} == {name + end for name in names for end in (".csv", ".tex")}
    standings, why, made = (
        pd.read_csv(f"paper/{name}.csv", index_col="strategy") for name in ("who-wins", "why", names[1])
    )
    same = {
        "Elo": "elo",
        "Elo low": "elo_low",
        "Elo high": "elo_high",
        "rank range high": "rank_worst",
        "win rate": "win_rate",
    }
    for ours, theirs in same.items():
        assert standings[ours].tolist() == pytest.approx(run.summary[theirs].tolist())
    assert why["hands won"].tolist() == pytest.approx(run.summary["hand_win_rate"].tolist())
    assert why["number"].tolist() == list(range(1, 10))  # The scatter plot cites them.
    assert (
        set(made["checksum"]) == {run.plan.strategies[0].source[:12]}
        and "sloppiness=0.16" in made["parameters"]["bot8"]
    )
    assert columns_of(Grid(["a", "games", "par"], [["007", "1,008", "33.3%"], ["-1", "n/a", ""]])) == [
        ("a", ["007", "-1"]),
        ("games", [1008, None]),
        ("par", [Decimal("0.333"), None]),
    ]
    text = Path("r.md").read_text()
    assert "[Who wins](#who-wins) · [Why](#why)" in text.partition("\n## ")[0] and "**A rummy:**" in text
    assert "Cannot write tables to r.md" in cli("report run --out other.md --tables r.md", status=2).err


def test_a_sweep_explains_its_settings_and_a_page_has_all_its_points(cli, no_drawing):
    vary = "--vary target=1:31:1 --vary b.low=1,2"
    out = cli("sweep greedy miser", vary, "--games 2 --rule max_hands=1 --seed 1 --out run").out
    assert out.count("the first 60 of 62 rows") == 2 and not re.search("^31 ", out, re.MULTILINE)
    text = rummysim.write_report("run", "r.md", tables="paper").read_text()
    about = json.loads(Path("run/manifest.json").read_text())["settings"]["about"]["b.low"]
    assert about and f"| b.low | a parameter of miser | {about} | 1 and 2 |" in text and "| low=varied" in text
    assert "| target | a house rule | Points that win the game |" in text and text.count("\n| 31 | 2 |") == 3
    table, points = pd.read_csv("paper/who-wins.csv"), rummysim.load("run").points
    assert table["target"].tolist() == points["target"].tolist()
    for end in ("", " low", " high"):
        theirs = points["win_rate_change" + end.replace(" ", "_")]
        assert table[f"change in win rate{end}"][1:].tolist() == pytest.approx(
            theirs[1:].astype(float).tolist(), nan_ok=True
        )
    old = rummysim.write_report(ROOT / "tests/data/format-1/sweep", "old.md").read_text()
    assert "| a parameter of miser | The run holds no description of it |" in old


def test_a_failing_entrant_shows_in_the_standings_but_not_in_the_scale_or_by_its_folder(cli, write, no_drawing):
    write("class/lib/helper.py", "import json\ndef fail(): json.loads('{')", api=False)
    write("class/bad.py", "from lib import helper\ndef draw(view): helper.fail()")
    write("class/typo.py", "def discard(view) return 1")
    field = "greedy miser blocker magpie class/bad.py class/typo.py"
    cli("tournament", field, "--games 8 --seed 1 --rule max_hands=1 --interpret --out run --report r.md")
    text, run = Path("r.md").read_text(), rummysim.load("run")
    standings = text.partition("## Who wins")[2].partition("## Trouble")[0]
    assert (
        re.search(r"\| bad \|.*\| 32 \|  \|\n\|  \| typo \|.*\| 0 \| disqualified \|", standings)
        and "## " not in standings
    )
    files = re.findall('File "(.*)"', text)
    assert files[:3] == ["bad.py", "lib/helper.py", "json/__init__.py"] and str(Path.cwd()) not in text
    for stored, shown in {
        'File "/tmp/rummysim-bots-x/0a1b/lib/helper.py", line 2': 'File "lib/helper.py", line 2',
        r'File "C:\Users\ann\venv\Lib\site-packages\numpy\bad.py", line 2': 'File "numpy/bad.py", line 2',
        f"No such file: '{Path.cwd() / 'class' / 'w.txt'}'": "No such file: 'w.txt'",
    }.items():
        assert with_short_paths(run, "bad", stored) == shown
    (ratings,) = (picture for picture in report_of(run).document().pictures() if picture.name == "ratings")
    plot = charts.intervals(Canvas([]), **ratings.content()).axes[0]
    lowest = run.summary["elo"]["bad"]
    assert lowest < plot.get_xlim()[0] and [text.get_text() for text in plot.texts] == [f"← {lowest:,.0f}"]


def test_labels_stay_text_in_the_terminal(cli):
    out = cli("simulate [red]=greedy [/b]=random --games 10 --out run").out + cli("replay run").out
    assert out.count("[red]") > 10 and out.count("[/b]") > 10


def test_a_strategy_has_one_colour_throughout():
    drawn = rummysim.figures(run_of("simulate"))
    dots = [line.get_color() for line in drawn["win-rates"].axes[0].lines if line.get_marker() == "o"]
    assert dots == [line.get_color() for line in drawn["running-estimate"].axes[0].lines[:4]]
    assert len(set(dots)) == 4


def test_a_report_opens_with_the_verdict_and_ends_with_its_making(cli, no_drawing):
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


def test_only_like_runs_on_different_boards_are_pooled(no_drawing):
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


def test_the_first_screen_says_what_was_played_by_whom_and_what_is_odd(cli, write, no_drawing):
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


def test_twins_go_by_moves_and_not_by_code(write, no_drawing, with_twins):
    code = "class Me:\n    sign: int = param(1, -1, 1)\nW = int(open('w.txt').read())\n"
    code += "def discard(view, me):\n    return max(view.allowed, key=lambda card: W * me.sign * card.points)"
    for path, weight in {"a/first.py": 1, "b/second.py": 1, "c/third.py": -1}.items():
        write(path, code)
        write(str(Path(path).with_name("w.txt")), str(weight), api=False)
    run = rummysim.tournament(
        ["a/first.py", "b/second.py", "c/third.py", "a/first.py:sign=-1"], 4, seed=1, interpret=True
    )
    lines = rummysim.write_report(run, "r.md", replays=0).read_text().splitlines()
    said = [line.partition(" made the same move")[0] for line in lines if "made the same move" in line]
    assert said == ["first and second", "third and first:sign=-1"]


def test_a_report_says_that_its_command_lacks_a_bot_without_a_file(no_drawing):
    class Mine:
        def discard(self, view):
            return view.allowed.highest

    for bot, said in ((Mine, True), ("heuristic", False)):
        run = rummysim.simulate([bot, "greedy"], 2, seed=1, workers=1)
        text = rummysim.write_report(run, f"{said}.md", replays=0).read_text()
        assert ("came from Python without a file" in text) == said
