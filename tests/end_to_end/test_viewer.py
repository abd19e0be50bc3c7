"""Games to watch, in Chromium. What is on the screen is compared with the game's record."""

import json
import re
from pathlib import Path

import pytest

import rummysim
from rummysim.common import limits

NAMES = ["</script><b>x", "Ah 7s & $1"]
CARDS = "cards => cards.map(card => card.dataset.card)"


def cards_of(page, seat):
    return sorted(page.locator(".seat").nth(seat).locator("[data-card]").evaluate_all(CARDS))


def step_of(page):
    return int(page.locator("input[type=range]").input_value())


@pytest.fixture
def watched(cli):
    def write_page(rules="classic"):
        lineup = [f"{NAMES[0]}=greedy", f"{NAMES[1]}=heuristic"]
        cli("simulate", lineup, f"--rules {rules} --rule max_hands=2 --games 2 --seed 3 --out run")
        cli("replay run --out game.html")
        return cli("replay run --json").json

    return write_page


@pytest.mark.parametrize("rules", ["classic", "gin"])
def test_a_game_is_stepped_by_key_tap_and_slider(watched, show, rules):
    record, page = watched(rules), show("game.html", 320)
    assert [cards_of(page, seat) for seat in range(2)] == dealt(record)
    assert page.locator(".name").all_inner_texts() == record["players"] and page.locator("b").count() == 0
    for key, step in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("Home", 0), ("ArrowLeft", 0)):
        page.keyboard.press(key)
        assert step_of(page) == step
    for x, step in ((280, 1), (280, 2), (20, 1)):
        page.locator(".felt").tap(position={"x": x, "y": 20})
        assert step_of(page) == step
    page.keyboard.press("PageDown")
    assert page.inner_text(".place") == "Hand 2" and [cards_of(page, seat) for seat in range(2)] == dealt(record, 1)
    slider = page.locator("input[type=range]")
    slider.fill(slider.get_attribute("max"))
    assert [int(text.split()[0]) for text in page.locator(".score").all_inner_texts()] == record["scores"]
    assert record["players"][record["winner"]] in page.inner_text(".outcome")


def dealt(record, number=0):
    """Ten cards each, one at a time from the dealer's left."""
    hand = record["hands"][number]
    return [sorted(hand["deck"][(seat + hand["dealer"] + 1) % 2 : 20 : 2]) for seat in range(2)]


def test_one_seats_view_shows_nothing_that_it_could_not_know(watched, show):
    record, page = watched(), show("game.html")
    page.select_option("select", "1")
    page.locator("select").focus()
    seen = set(dealt(record)[1])
    assert cards_of(page, 0) == [] and cards_of(page, 1) == dealt(record)[1]
    while not page.locator(".outcome").count():
        seen |= {*page.locator(".middle [data-card]").evaluate_all(CARDS), *cards_of(page, 1)}
        named = re.findall(r"(10|[2-9JQKA])([♣♦♥♠])", page.inner_text(".caption p >> nth=0"))
        assert {rank.replace("10", "T") + "cdhs"["♣♦♥♠".index(suit)] for rank, suit in named} <= seen
        assert set(cards_of(page, 0)) <= seen and "to win" not in page.locator(".score").first.inner_text()
        page.keyboard.press("ArrowRight")
    assert step_of(page) > 10 and page.input_value("select") == "1"


def test_no_card_ever_covers_anothers_rank(watched, show):
    watched()
    covered = show("game.html", 360).evaluate("""() => {
        const slider = document.querySelector("input"), covered = [];
        for (let step = 0; step <= slider.max; step++) {
            slider.value = step;
            slider.dispatchEvent(new Event("input"));
            for (const card of document.querySelectorAll("[data-card]")) {
                const box = card.querySelector("text").getBoundingClientRect();
                if (!card.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))
                    covered.push([step, card.dataset.card]);
            }
        }
        return covered;
    }""")
    assert covered == []


def test_a_forfeited_game_says_so_and_has_no_chances(cli, write, show):
    bot = write("bad.py", "def discard(view): return 1 / 0")
    cli("simulate greedy --games 2 --seed 1 --rule max_hands=1 --on-error forfeit --interpret --out run", bot)
    cli("replay run --out game.html")
    (page := show("game.html")).keyboard.press("End")
    assert "bad forfeited" in page.inner_text(".warning") and "forfeited cannot" in page.inner_text(".outcome")
    assert page.locator(".graph").is_hidden() and "to win" not in page.inner_text(".felt")


def test_the_costly_moves_are_those_of_review(watched, show, cli):
    watched()
    review = cli("review run", [NAMES[0]], "--games 1 --examples 1 --json").json
    worst = review["worst"][0]
    cli(f"replay run --game {worst['game']} --out worst.html")
    page = show("worst.html")
    page.select_option("select", label=f"{NAMES[0]}'s view")
    costs = page.locator(".dot").evaluate_all("dots => dots.map(dot => parseFloat(dot.title.split(' ')[2]))")
    assert max(costs) == pytest.approx(100 * worst["cost"], abs=0.06) and min(costs) >= 2
    page.get_by_label("Next costly move").click()
    assert step_of(page) == int(page.locator(".dot").first.get_attribute("data-step"))
    assert "Better:" in page.inner_text(".advice")


def test_a_reports_losses_open_as_games_within_a_bound(show, monkeypatch):
    run = rummysim.simulate(
        dict(zip(NAMES, ["miser", "heuristic"], strict=True)), 40, seed=1, rules={"target": 30}, out="run"
    )
    page = show(rummysim.write_report(run, "report.html", replays=2), 360)
    headings = page.locator("details summary").all_inner_texts()
    game = int(headings[0].rpartition(" ")[2])
    page.locator("details summary").first.click()
    page.locator(".felt").wait_for()
    page.keyboard.press("End")
    scores = [int(text.split()[0]) for text in page.locator(".score").all_inner_texts()]
    assert len(headings) == 2 and scores == list(run.games.loc[game, ["score_0", "score_1"]])
    assert f"{NAMES[0]} loses by {max(scores) - min(scores)} points" in headings[0]
    steps = [json.loads(text)["steps"] for text in page.locator("details script").all_text_contents()]
    assert len(json.dumps(steps, separators=",:")) < 250 * sum(map(len, steps))
    monkeypatch.setattr(limits, "REPORT_GAME_MOVES", 3)
    text = rummysim.write_report(run, "short.html", replays=2).read_text()
    assert "<script" not in text and "too long for a report" in text and f"replay run --game {game}" in text


def test_a_page_refuses_too_much(cli, monkeypatch):
    cli("simulate greedy random --games 30 --rule target=1 --out run")
    assert "holds up to 20" in cli("replay run --game 0:21 --out games.html", status=2).err
    monkeypatch.setattr(limits, "PAGE_MOVES", 3)
    assert "the limit for a page is 3" in cli("replay run --out games.html", status=2).err
    assert not Path("games.html").exists()
