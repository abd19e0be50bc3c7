"""A person plays on the page of `play --out`, in Chromium."""

import json
from pathlib import Path

import pytest

import rummysim

NAME, OWN_NAME = "</script><b>Ah @0", "<i>Ann @1"
SHORT = {"classic": "--rule target=1", "gin": "--rule target=1", "indian": "--rule target=40 --rule max_hands=2"}
READY = ".outcome, .prompt:not(:empty)"
HELD = "cards => cards.map(card => card.dataset.card)"


@pytest.fixture
def opened(cli, show):
    def open_page(rules="classic", width=390, more=""):
        cli("play", [f"{NAME}=heuristic"], f"--hint heuristic --rules {rules} {more} --seed 3 --out game.html")
        page = show("game.html", width)
        page.get_by_role("button", name="Menu").click()
        page.select_option("select", "at once")
        page.get_by_label("Your name").fill(OWN_NAME)
        page.get_by_text("Back to the game").click()
        page.wait_for_selector(READY)
        return page

    return open_page


def held(page):
    return page.locator(".near .card").evaluate_all(HELD)


def turns_until(page, ending):
    for _ in range(300):
        if page.wait_for_selector(READY) and page.locator(ending).count():
            return
        yield
    pytest.fail("The game does not end.")


def saved(page):
    with page.expect_download() as download:
        page.get_by_text("Save the record").click()
    download.value.save_as("record.json")
    return json.loads(Path("record.json").read_text())


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("rules", SHORT)
def test_a_whole_game_gives_a_record_that_verifies(opened, cli, rules, width):
    page = opened(rules, width, SHORT[rules])
    hint, primary = (page.locator(button).bounding_box() for button in (".bar button >> nth=0", ".actions"))
    for _ in turns_until(page, ".result"):
        if width < 500:
            page.touchscreen.tap(hint["x"] + 9, hint["y"] + 9)
            page.touchscreen.tap(page.evaluate("document.querySelector('.primary').offsetLeft") + 40, primary["y"] + 20)
        else:
            page.keyboard.press("h")
            page.keyboard.press("Enter")
    record = saved(page)
    scores = [int(page.inner_text(f"[data-seat='{seat}'] .score").split()[0]) for seat in range(2)]
    assert rummysim.verify("record.json")["scores"][0] == scores and record["winner"] is not None
    assert record["players"] == [OWN_NAME, NAME] == page.locator(".name").all_inner_texts()[::-1]
    assert page.locator("b, i").count() == 0 and page.evaluate("document.documentElement.scrollHeight") <= 800
    # The hints and the opponent are both heuristic, so this is its game against itself.
    run = rummysim.simulate(["heuristic"] * 2, 1, seed=3, rules=record["rules"], out="run")
    assert [move for hand in record["hands"] for move in hand["moves"]] == run.moves["move"][
        run.moves["game"] == 0
    ].tolist()
    told = cli("import record.json --out app") and cli("replay app").out
    assert "".join(page.inner_text(".outcome").split()) in "".join(told.split())


def test_cards_are_played_by_tap_drag_and_key_and_a_reload_keeps_the_game(opened, cli):
    page = opened()
    offers, card = page.locator(".actions button"), lambda name: page.locator(f".near [data-card='{name}']")
    card(held(page)[0]).tap()
    assert not page.locator(".selected").count() and page.locator(".far [data-card='']").count() == 10
    top = page.locator(".pile .card").last.get_attribute("data-card")
    page.locator(".pile").tap()
    card(top).tap()  # It may not go back.
    assert top in held(page) and not page.locator(".selected").count() and "may not go back" in page.inner_text(".hint")
    thrown = next(name for name in held(page) if name != top)
    card(thrown).drag_to(page.locator(".pile"))
    page.wait_for_selector(READY)
    assert thrown not in held(page)
    page.keyboard.press("s")
    before = held(page), page.inner_text(".felt")
    page.reload()
    page.wait_for_selector(READY)
    assert (held(page), page.inner_text(".felt")) == before
    for key in ("ArrowLeft", "d"):
        page.keyboard.press(key)
    assert sorted(held(page)) == sorted(before[0][:-1])
    for _ in turns_until(page, ".outcome"):
        if melds := page.locator("[data-choice='lay all']").count() and page.locator(".near .melded").count():
            for one in page.locator(".near .melded").first.locator(".card").all():
                one.click(position={"x": 8, "y": 30})
            assert offers.first.inner_text() == "Meld"
            if len(before := held(page)) > 5:
                for key in ("Enter", "u"):
                    page.keyboard.press(key)
                assert held(page) == before
        page.keyboard.press("a" if melds else "h")
        melds or page.keyboard.press("Enter")
    page.keyboard.press("n")
    page.get_by_role("button", name="Menu").click()
    record = saved(page)
    assert (
        len(record["hands"]) == 1 and record["winner"] is None and any("meld" in m for m in record["hands"][0]["moves"])
    )
    assert cli("review record.json", [OWN_NAME], "--with greedy --json").json["decisions"]["draw"] > 2


def test_no_page_is_written_for_a_bot_that_fails(cli, write, monkeypatch):
    monkeypatch.setattr("rummysim.report.play_page.page_module", lambda rules, bots: b"")
    bot = write("late.py", "def draw(view):\n    return [STOCK][view.hand_number == 1 and view.turn > 2]")
    assert "IndexError" in cli("play --hint greedy --out game.html", bot, status=1).err
    assert not Path("game.html").exists()
