"""What a teacher gets from a tournament: the twins, and a page for each entrant."""

import json
import shutil
from pathlib import Path

import rummysim

DICE = """
    import random, time
    def discard(view):
        time.time()  # So it is not compiled.
        return random.choice(sorted(view.allowed)[-{among}:])
"""
RENAMED = """
    from random import choice
    from time import time
    def one_of(cards): return choice(cards[-2:]) if time() else None
    def discard(position): return one_of(sorted(position.allowed))
"""
FAILING = """
    \"\"\"SECRET_IDEA\"\"\"
    def discard(view):
        return view.hand[SECRET_NAME] if view.turn > {turn} else view.allowed.lowest
"""


def test_twins_are_named_and_each_entrant_gets_a_page_of_its_own(cli, write, show, monkeypatch, with_twins):
    monkeypatch.setattr("rummysim.studies.write_entrant_pages._GAMES", 2)
    write("class/ann/bot.py", DICE.format(among=2))
    write("class/Ann-bot.py", DICE.format(among=3))
    write("class/<b>cy.py", RENAMED)
    write("class/di.py", FAILING.format(turn=-1))
    write("class/ed.py", FAILING.format(turn=-2))  # Both fail at once, and a stand-in then plays the same moves.
    write("class/flo.py", "def draw(view) pass")
    cli("new class/gus.py")
    shown = cli("tournament class --games 2 --rule max_hands=2 --seed 1 --interpret --out run").out
    assert "<b>cy and ann/bot made the same move in each of" in shown and "not proof" in shown
    assert "gus plays as the unchanged starter" in shown
    result = rummysim.load("run").to_dict()
    assert result["twins"] == [["<b>cy", "ann/bot"]]
    assert {one["name"]: one["plays_as"] for one in result["strategies"] if one["plays_as"]} == {"gus": "starter"}

    shutil.rmtree("class")
    cli("report run --per-entrant --out pages --note Well-done")
    pages = {path.stem: path.read_text("utf-8").replace("<wbr>", "") for path in Path("pages").iterdir()}
    assert len({name.casefold() for name in pages}) == 7 and all("Well-done" in page for page in pages.values())
    assert {name for name, page in pages.items() if "SECRET" in page} == {"di", "ed"}
    assert "di.py&#34;, line 4" in pages["di"] and "ed.py" not in pages["di"] and str(Path.cwd()) not in pages["di"]
    assert "flo is disqualified" in pages["flo"] and "flo.py, line 2" in pages["flo"]
    assert not any("starter" in page or "same move" in page for page in pages.values())
    page = show("pages/b-cy.html", 390)
    assert page.inner_text("h1") == "How <b>cy did" and "has rank" in page.inner_text(".verdict")
    assert {"Whom it beats", "Its habits", "Its costliest moves"} <= set(page.locator("h2").all_inner_texts())
    assert "better" in page.inner_text(".position")


def test_twins_are_looked_for_anew_when_the_field_changes(cli, with_twins):
    result = cli("tournament greedy miser other=miser --games 2 --seed 1 --out run --json").json
    assert result["twins"] == [["miser", "other"]]
    added = ["--add", "same=heuristic:risk=100,patience=0", "--add", "heuristic:patience=0"]  # Both lay at once.
    assert cli("resume run --json", added).json["twins"] == [["miser", "other"], ["same", "heuristic:patience=0"]]
    Path("run/twins.json").write_text(json.dumps([]))
    assert rummysim.load("run").twins is None and len(rummysim.resume("run").twins) == 2


def test_pages_need_one_tournament_and_a_folder(cli):
    cli("simulate greedy miser --games 2 --out duel")
    assert "Only a tournament" in cli("report duel --per-entrant --out pages", status=2).err
    assert "give a folder" in cli("report duel --per-entrant", status=2).err
    assert "Give one run" in cli("report duel duel --per-entrant --out pages", status=2).err
    assert not Path("pages").exists()
