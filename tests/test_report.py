import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import rummysim
from rummysim.report.chart_style import image_of
from rummysim.results.pooled import pool_runs
from rummysim.stats.intervals import Rate

NASTY = ["<b>x", "$a_$", "[red]", "a|b", "@SUM(1)", "_a very long name " + "W" * 60]
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def runs():
    bots = list(zip(NASTY, ["heuristic", "greedy", "miser", "hoarder", "random", "blocker"], strict=True))
    crowd = [(f"student {number} with a long name", f"heuristic:mistakes={number / 60}") for number in range(30)]
    return {
        "simulate": rummysim.simulate(bots[:4], 480, seed=1),
        "tournament": rummysim.tournament(bots, 200, seed=1),
        "crowd": rummysim.tournament(crowd, 20, seed=1),
        "compare": rummysim.compare(bots[0], bots[5], seed=1),
        "sweep": rummysim.sweep(bots[:2], {"ace": ["low", "around"], "alarm": [2, 3, 4]}, 100, seed=1),
        "grid": rummysim.sweep(bots[:2], {"target": "10:60:10", "alarm": "0:5:1"}, 20, seed=1),
        "tune": rummysim.tune(bots[0], bots[1:2], 10_000, seed=1),
        "one board": rummysim.tournament(bots[:2], 2, seed=1),
    }


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        assert not os.environ.get("RUMMYSIM_NEEDS_BROWSER")
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.mark.parametrize(
    "kinds", ["simulate", "tournament", "crowd", "compare", "sweep", "grid", "tune", "one board", "simulate,compare"]
)
@pytest.mark.sampled(3)
def test_a_report_in_chromium(runs, browser, kinds):
    address = rummysim.write_report([runs[kind] for kind in kinds.split(",")], "report.html").absolute().as_uri()
    for width in (1200, 620, 320):
        page, broken = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("console", lambda message, broken=broken: broken.append(message.text))
        page.on(
            "request",
            lambda request, broken=broken: (
                request.url == address or request.url.startswith("data:") or broken.append(request.url)
            ),
        )
        page.goto(address)
        assert broken == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(
            "document.images.length > 2 && [...document.images].every(i => i.naturalWidth && i.alt.length > 20)"
        )
        text = page.inner_text("main")
        assert not re.search(r"\b(nan|inf|None)\b", text) and page.locator("b").count() == 0
        assert kinds == "crowd" or "<b>x" in text
        page.close()


def test_labels_stay_text_in_markdown_figures_and_csv(runs):
    run = runs["tournament"]
    text = rummysim.write_report(run, "my report.md").read_text()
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


def test_a_strategy_has_one_colour_throughout(runs):
    drawn = rummysim.figures(runs["simulate"])
    dots = [line.get_color() for line in drawn["win-rates"].axes[0].lines if line.get_marker() == "o"]
    assert dots == [line.get_color() for line in drawn["running-estimate"].axes[0].lines[:4]]
    assert len(set(dots)) == 4


def test_a_report_opens_with_the_verdict_and_ends_with_its_making(cli):
    cli("simulate heuristic greedy --games 200 --seed 7 --rule target=50 --report report.md --out run")
    text = Path("report.md").read_text()
    assert text.split("\n\n")[1].startswith("**heuristic beats greedy")
    assert "rummysim replay run --game" in text
    assert (
        "rummysim simulate heuristic greedy --games 200 --seed 7 --rule target=50"
        in text.partition("## How this was made")[2]
    )


def test_verdicts_admit_noise_and_identity(cli):
    assert re.match(
        r"Too close to call.*\n.*games would settle it", cli("simulate miser greedy --games 40 --seed 1").out
    )
    assert "identical" in cli("sweep greedy greedy --vary players=2,3 --games 60").out
    assert "par, 33.3%, by construction" in cli("simulate greedy greedy greedy --games 60").out


@pytest.mark.thorough
def test_only_like_runs_on_different_boards_are_pooled():
    def text(*runs):
        return rummysim.write_report(runs, "report.md").read_text()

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
    rate, games = pool_runs(runs)[0].rates[0]
    wins, played = np.concatenate([run.wins_and_games(0) for run in runs], axis=1)
    assert games == 80 and rate == Rate.of_groups(wins, played).estimate(40)
    assert rate.low > max(run.win_rate(0).low for run in runs)
