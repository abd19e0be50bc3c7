"""`import` finds rigged deals, clears honest ones whatever the log hides, and rates the players."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, deck_of

import rummysim
from benchmarks.fairness import HOUSE, SHOWN, fairness_of, logs
from rummysim.runs.options import read_rules
from rummysim.studies.imported.luck_loop import ONE


def first(count, records):
    return list(itertools.islice(records, count))


def luck(records, name):
    """By test and seat."""
    return rummysim.import_records(records).tallies.array(f"luck_{name}", scope=8, who=6)[4:7] / ONE


@pytest.fixture(scope="module")
def honest():
    return first(600, logs("gin", 2, 1))


def test_a_house_with_better_first_hands_is_named_also_from_its_own_side(cli):
    records = first(1000, logs("gin", 2, 3, customers=30, hands=0.24))
    Path("app.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert cli("import app.jsonl --out run").out.startswith("The deals are suspect. House's first hands beat 6")
    worst = rummysim.load("run").to_dict()["fairness"]["findings"][0]
    assert (worst["who"], worst["test"]) == (HOUSE, "first hands against the table") and worst["p"] < 1e-6
    assert 0.55 < worst["findable"] < 0.58
    (found,) = fairness_of(SHOWN["the house's side"](records), 1000)["findings"]
    assert (found["who"], found["test"]) == (HOUSE, "first hands")


@pytest.mark.parametrize(
    ("rig", "who", "test"), [({"draws": 1}, HOUSE, "draws"), ({"ace": 0.1}, "the upcard", "cards by position")]
)
def test_better_draws_and_a_bad_shuffle_are_found(rig, who, test):
    found = fairness_of(logs("gin", 2, 1, **rig), 300)["findings"][0]
    assert (found["who"], found["test"]) == (who, test) and found["observed"] > found["expected"]


@pytest.mark.parametrize("shown", SHOWN)
def test_honest_logs_are_cleared_whatever_they_show(honest, shown):
    found = fairness_of(SHOWN[shown](honest), 600)
    assert not found["suspect"] and bool(found["repeated_deals"]) == shown.startswith("each deal")
    assert (found["tests"] > 12) == (shown == "all cards" or shown.startswith("each deal"))


def test_a_stacked_deck_is_found(honest):
    def house_deadwood(record):
        return rummysim.deadwood(" ".join(record["hands"][0]["dealt"][record["players"].index(HOUSE)]), rules="gin")

    stacked = min(honest[:20], key=house_deadwood)
    run = rummysim.import_records([*honest[:200], *(stacked | {"id": -1 - number} for number in range(100))])
    assert (HOUSE, "repeated deals") in [(one["who"], one["test"]) for one in run.fairness["findings"]]
    assert "of the 300 deals had been dealt before" in run._repr_html_()


def test_the_sums_are_those_of_a_naive_count(honest):
    rules, wanted = read_rules("gin"), np.zeros((3, 6))
    for record in honest[:12]:
        (hand,) = record["hands"]
        held, pile = [list(cards) for cards in hand["dealt"]], [hand["upcard"]]
        stock = set(deck_of(rules)).difference(*held, pile)
        points = [rummysim.deadwood(" ".join(cards), rules="gin") for cards in held]
        wanted[0, :2] += np.sign(np.subtract(points[::-1], points)) / 2
        for seat, text in zip(hand["seats"], hand["moves"], strict=True):
            if text.startswith("draw stock"):
                now = rummysim.deadwood(" ".join(held[seat]), rules="gin")
                helps = {card for card in stock if rummysim.deadwood(" ".join([*held[seat], card]), rules="gin") <= now}
                wanted[2, seat] += (text[-2:] in helps) - len(helps) / len(stock)
                stock.remove(text[-2:])
            if text.startswith("draw"):
                held[seat].append(pile.pop() if text == "draw discard" else text[-2:])
            elif text.startswith("discard"):
                held[seat].remove(text[-2:])
                pile.append(text[-2:])
    for name in ("least", "most"):
        assert luck(honest[:12], name)[::2] == pytest.approx(wanted[::2], abs=1e-3)


@pytest.mark.parametrize(("rules", "players"), [("gin", 2), ({"hand_size": 13}, 3), ("points", 3)])
def test_whatever_is_hidden_the_bounds_hold_the_luck_of_the_whole_log(rules, players):
    for record in first(3, logs(rules, players, 2)):
        whole = luck([record], "least")[::2]
        for shown in ("the house's side", "the cards that were played"):
            part = list(SHOWN[shown]([record]))
            assert (luck(part, "least")[::2] <= whole + 1e-3).all() and (whole <= luck(part, "most")[::2]).all()


def test_cards_that_an_import_filled_in_are_no_evidence(cli, honest):
    for shown, tested in (("all cards", True), ("the house's side", False)):
        rummysim.import_records(first(280, SHOWN[shown](honest)), shown)
        Path("again.jsonl").write_text(cli("replay", [shown], "--game 0:280 --json").out)
        found = rummysim.import_records("again.jsonl").fairness
        assert not found["suspect"] and bool(found["tests"]) == tested


def test_a_deal_that_was_given_up_at_once_counts(honest):
    (hand,) = honest[0]["hands"]
    gave_up = {key: hand[key] for key in ("dealer", "dealt", "upcard")} | {"moves": ["resign"]}
    assert (luck([honest[0] | {"hands": [gave_up]}], "least")[:2] == luck(honest[:1], "least")[:2]).all()


def test_ratings_allow_for_whom_a_player_met(cli, honest):
    """Each wins three games in four against the next, so the middle two both win half of theirs."""
    names, records = ["Ann", "Bo", "Cy", "Di"], []
    for number, record in enumerate(record for record in honest[:250] if record["scorer"] >= 0):
        pair = names[number % 3 : number % 3 + 2][:: 1 if number % 12 < 9 else -1]
        records.append(record | {"players": pair[:: -1 if record["scorer"] else 1]})
    run = rummysim.import_records(records)
    assert run.summary["win_rate"][["Bo", "Cy"]].tolist() == pytest.approx([0.5, 0.5], abs=0.02)
    for strategy in run.to_dict()["strategies"]:
        truth, (low, high) = 191 * (1.5 - names.index(strategy["name"])), strategy["elo_ci95"]
        assert low < truth < high and strategy["elo"] == pytest.approx(truth, abs=35)


def test_an_older_import_gets_ratings_and_says_that_its_deals_are_untested(no_drawing):
    run = rummysim.load(DATA / "format-1" / "imported")
    assert run.to_dict()["fairness"] is None and run.summary["elo"].notna().any()
    assert "Import the records again" in Path(rummysim.write_report(run, "old.md", replays=0)).read_text()
