"""Games to watch, in Chromium. What is on the screen is compared with the game's record."""

import json
import re
from pathlib import Path

import pytest

import rummysim
from rummysim.common import limits

NAMES = ["</script><b>x", "Ah 7s & $1"]
LINEUP = [f"{NAMES[0]}=greedy", f"{NAMES[1]}=heuristic"]
# One call goes through a whole game, since each call to the browser is slow.
EVERY_STEP = """() => {
    const one = (selector) => document.querySelector(selector), slider = one("input"), steps = [];
    const all = (selector) => [...document.querySelectorAll(selector)];
    const names = (selector) => all(`${selector} .card:not(.back)`).map((card) => card.dataset.card).sort();
    const isCovered = (part) => {
        const box = part.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
        return !(part.closest(".card") ?? part).contains(document.elementFromPoint(x, y));
    };
    const shownBefore = (card) => card.getBoundingClientRect().x - card.previousSibling.getBoundingClientRect().x;
    for (let step = 0; step <= slider.max; step++) {
        slider.value = step;
        slider.dispatchEvent(new Event("input"));
        steps.push({
            hands: all(".seat").map((_, seat) => names(`[data-seat="${seat}"]`)),
            middle: names(".middle"),
            said: all(".caption p").map((line) => line.textContent),
            ended: !!one(".outcome"),
            drawnTo: Math.max(0, ...all("polyline").flatMap((line) => [...line.points].map((point) => point.x))),
            covered: all(".card text, .name, .caption p, .buttons").filter(isCovered).map((part) => part.textContent),
            controls: one(".buttons").getBoundingClientRect().y,
            narrowest: Math.min(99, ...all(".near .card + .card").map(shownBefore)),
        });
    }
    return steps;
}"""


def cards_in(page, selector):
    cards = page.locator(f"{selector} .card:not(.back)")
    return sorted(cards.evaluate_all("cards => cards.map(card => card.dataset.card)"))


def hands_of(page):
    return [cards_in(page, f"[data-seat='{seat}']") for seat in range(2)]


def scores_of(page):
    return [int(page.inner_text(f"[data-seat='{seat}'] .score").split()[0]) for seat in range(2)]


def step_of(page):
    return int(page.input_value("input"))


def dealt(record, number=0):
    """Ten cards each, one at a time from the dealer's left."""
    hand = record["hands"][number]
    return [sorted(hand["deck"][(seat + hand["dealer"] + 1) % 2 : 20 : 2]) for seat in range(2)]


def named_in(text):
    found = re.findall(r"(10|[2-9JQKA])([♣♦♥♠])", text)
    return {rank.replace("10", "T") + "cdhs"["♣♦♥♠".index(suit)] for rank, suit in found}


def test_a_game_is_stepped_by_key_tap_and_slider_and_tells_its_rules(show, cli):
    cli("simulate", LINEUP, "--rules oklahoma --rule max_hands=2 --games 2 --seed 3 --out run")
    cli("replay run --game 0:2 --out game.html")
    record, page = cli("replay run --json").json, show("game.html", 320)
    assert hands_of(page) == dealt(record) and page.locator("b").count() == 0
    assert page.locator(".name").all_inner_texts() == record["players"][::-1]
    rules = page.inner_text(".rules")
    assert "first to 100 points" in rules and "upcard's points are the knock limit" in rules
    assert rules in " ".join(cli("replay run").out.split())
    assert page.inner_text(".limit").split()[-1] == re.search(r"knock limit is (\d+)", page.inner_text(".caption"))[1]
    for key, step in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("Home", 0), ("ArrowLeft", 0)):
        page.keyboard.press(key)
        assert step_of(page) == step
    for x, step in ((280, 1), (280, 2), (20, 1)):
        page.touchscreen.tap(x, 300)
        assert step_of(page) == step
    page.select_option("select", "1")
    page.press("select", "PageDown")
    assert page.inner_text(".place") == "Hand 2" and hands_of(page) == [[], dealt(record, 1)[1]]
    loose, rest = cards_in(page, ".near .loose"), cards_in(page, ".near .melded")
    assert page.locator(".deadwood").all_inner_texts() == [f"deadwood {rummysim.deadwood(loose + rest)}"]
    assert sum(min("A23456789TJQK".index(card[0]) + 1, 10) for card in loose) == rummysim.deadwood(loose + rest)
    page.wait_for_url(f"**#at=0,{step_of(page)},1")
    # In a long page, an open folder toggles before the script is there to hear it.
    page.add_init_script("addEventListener('toggle', event => event.stopPropagation(), true)")
    page.reload()
    assert page.inner_text(".place") == "Hand 2" and page.input_value("select") == "1"
    page.fill("input", page.get_attribute("input", "max"))
    assert scores_of(page) == record["scores"] and record["players"][record["winner"]] in page.inner_text(".outcome")


def test_the_costliest_moves_are_those_of_review_and_a_seat_sees_only_what_it_could_know(show, cli):
    cli("simulate", LINEUP, "--rule max_hands=1 --games 2 --seed 3 --out run")
    worst = cli("review run", [NAMES[0]], "--games 1 --examples 1 --json").json["worst"][0]
    cli(f"replay run --game {worst['game']} --out game.html")
    record, page = cli(f"replay run --game {worst['game']} --json").json, show("game.html", 1280)
    page.select_option("select", str(seat := record["players"].index(NAMES[0])))
    costs = list(map(float, page.locator(".ranking .cost").all_inner_texts()))
    assert costs == sorted(costs, reverse=True) and costs[-1] >= 2
    assert costs[0] == pytest.approx(100 * worst["cost"], abs=0.06)
    page.click(".ranking button")
    assert f"It costs {costs[0]} percentage points. Better:" in page.inner_text(".advice")
    page.keyboard.press("Home")
    page.keyboard.press("c")
    assert step_of(page) == int(page.get_attribute(".dot", "data-step"))
    steps, seen = page.evaluate(EVERY_STEP), set()
    for at, step in enumerate(steps):
        seen |= {*step["middle"], *step["hands"][seat]}
        assert named_in(step["said"][0]) <= seen and step["drawnTo"] <= 100 * at / (len(steps) - 1) + 0.01
        assert step["ended"] or set(step["hands"][1 - seat]) <= seen
        assert step["said"][0].endswith("to win") <= (step["said"][0].startswith(NAMES[0]) and not step["ended"])
        assert step["narrowest"] > 70, "there is room for whole cards"
    advice = [line for step in steps for line in step["said"] if "Better:" in line]
    assert advice and all(named_in(line) or "from the stock" in line for line in advice)


def test_four_players_are_all_in_sight_on_a_phone_and_the_controls_stay_put(cli, show):
    lineup = [f"heuristic:outs=0.5,patience={number}" for number in (2, 5)]
    cli("simulate", lineup, "greedy greedy --rule max_hands=1 --games 4 --seed 3 --out run")
    cli("replay run --worst greedy --count 1 --out game.html")
    page = show("game.html", 360)
    assert re.match(r"greedy loses by \d+ points", page.inner_text("h1"))
    steps = page.evaluate(EVERY_STEP)
    assert not any(step["covered"] for step in steps) and len({step["controls"] for step in steps}) == 1
    assert min(step["narrowest"] for step in steps) >= 30
    assert page.locator(".name").evaluate_all("names => names.every(name => name.scrollWidth <= name.clientWidth)")
    page.get_by_label("List the costliest moves").tap()
    assert page.locator(".ranking").evaluate("list => list.getBoundingClientRect().bottom <= innerHeight")
    advice = [line for step in steps for line in step["said"] if "Better:" in line]
    assert not [line for line in advice if re.search(r"the discard(?! pile)|lay off \S+(,| \()", line)]


def test_an_imported_log_shows_all_that_it_knew_and_no_guess(cli, show):
    name = "علی\u200cرضا"
    first = {"dealer": 1, "dealt": ["As 2s ?", None], "upcard": "Kd", "left": [None, "4c 9h Qd"]}
    first["moves"] = ["draw stock 8d", "discard 8d", "draw stock", "discard 7c", "draw stock 4s", "meld As 2s 3s 4s"]
    second = {"dealer": 0, "dealt": ["5h 9c ?", None], "upcard": "Jd", "moves": ["draw discard", "discard 2c"]}
    players = [name, "b\u202e\x07"]
    log = {"players": players, "rules": {"hand_size": 3}, "hands": [first, second]}
    rummysim.import_records([log], "app")
    cli("replay app --out game.html")
    page = show("game.html")
    assert page.locator(".name").all_inner_texts() == ["b??", name]
    steps, left = page.evaluate(EVERY_STEP), ["4c", "9h", "Qd"]
    assert steps[0]["hands"] == [["2s", "3s", "As"], []] and steps[6]["hands"] == [[], left]
    assert steps[3]["said"] == ["b?? draws from the stock. "] and steps[4]["hands"][1] == left
    assert steps[7]["hands"] == [["5h", "9c"], ["2c"]] and steps[9]["hands"] == [["5h", "9c"], ["Jd"]]


def test_a_forfeited_game_says_so_and_has_no_chances(cli, write, show):
    bot = write("bad.py", "def discard(view): return 1 / 0")
    cli("simulate greedy --games 2 --seed 1 --rule max_hands=1 --on-error forfeit --interpret --out run", bot)
    cli("replay run --out game.html")
    (page := show("game.html")).keyboard.press("End")
    assert "bad forfeited" in page.inner_text(".warning") and "forfeited cannot" in page.inner_text(".outcome")
    assert not page.locator(".graph, .ranking").count()


def test_a_reports_losses_open_as_games_within_a_bound(show, monkeypatch):
    monkeypatch.setattr("rummysim.report.charts.draw", lambda picture, canvas: None)  # Most of a report's time.
    monkeypatch.setattr("rummysim.report.chart_style.final_svg_of", lambda figure: b"<svg/>")
    run = rummysim.simulate(
        dict(zip(NAMES, ["miser", "heuristic"], strict=True)), 40, seed=1, rules={"target": 30}, out="run"
    )
    page = show(rummysim.write_report(run, "report.html", replays=2), 360)
    headings = page.locator("details summary").all_inner_texts()
    game = int(headings[0].rpartition(" ")[2])
    page.locator("details summary").first.click()
    page.locator(".felt").wait_for()
    page.keyboard.press("End")
    scores = scores_of(page)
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
