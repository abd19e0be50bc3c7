"""How often `import` calls honest deals suspect, and how often it finds rigged ones. Greedy bots play single hands."""

import argparse
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import rummysim
from benchmarks.tools import print_table
from rummysim.bot import Card, deadwood
from rummysim.bot_api.view import as_view, cards_of
from rummysim.bots.players import play_as_greedy
from rummysim.engine import seam
from rummysim.engine.cards import CARD_NAMES, card_names
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DRAW_STOCK, kind_of, move_text, seat_of
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import DRAWING, Hand
from rummysim.records.referee import Referee
from rummysim.runs.options import RulesGiven, read_rules

Record = dict[str, Any]
HOUSE = "House"


def _deadwood(hand: Hand, seat: int, more: int = 0) -> int:
    held = cards_of(hand, hand.now.hands[seat], hand.now.more.hands[seat])
    return deadwood(as_view(hand), held | Card(CARD_NAMES[more]) if more else held)


def _deal(referee: Referee, chance: random.Random, house: int, rig: dict[str, float]) -> None:
    referee.start_game(chance.randrange(2**60), 0)
    referee.deal()
    deck, hand = referee.deck, referee.hand
    if chance.random() < rig.get("ace", 0):  # A shuffle that lets one card rise to the upcard.
        place, ace = hand.rules.players * hand.rules.hand_size, deck.index(1)
        deck[place], deck[ace] = deck[ace], deck[place]
    if chance.random() < rig.get("hands", 0) and _deadwood(hand, house) > _deadwood(hand, 1 - house):
        dealt = 2 * hand.rules.hand_size
        deck[:dealt:2], deck[1:dealt:2] = deck[1:dealt:2], deck[:dealt:2]
    hand.number = -1
    referee.deal(deck)


def _better_of_two(hand: Hand) -> None:
    top = hand.rules.deck_size - hand.stock_size
    hand.stock[top : top + 2] = sorted(hand.stock[top : top + 2], key=lambda bit: _deadwood(hand, hand.seat, 1 << bit))


def logs(rules: RulesGiven, players: int, seed: int, customers: int = 1, **rig: float) -> Iterator[Record]:
    """Yields records with every card that was dealt or drawn. `rig` has the shares of rigged deals or draws."""
    chosen, chance = read_rules(rules).changed({"max_hands": 1}), random.Random(seed)
    referee, values = Referee(chosen, players), chosen.unusual()
    hand, rigs_draws = referee.hand, rig.get("draws", 0)
    referee.install_greedy_seat()
    for number in itertools.count():
        _deal(referee, chance, house := chance.randrange(players), rig)
        dealt = [card_names(hand.now.hands[seat], hand.now.more.hands[seat]) for seat in range(players)]
        while rigs_draws and seam.play_hand(hand, Seating()) == ASKING:
            if hand.seat == house and hand.phase == DRAWING and hand.stock_size > 1 and chance.random() < rigs_draws:
                _better_of_two(hand)
            play_as_greedy(hand, referee.game)
        if not referee.hand_over:
            seam.finish(hand)
        moves = hand.history[: hand.now.move_count]
        drawn = [CARD_NAMES.get(move & ANY_CARD) if kind_of(move) == DRAW_STOCK else None for move in moves]
        texts = [f"draw stock {card}" if card else move_text(move) for move, card in zip(moves, drawn, strict=True)]
        logged = {
            "dealer": hand.dealer, "dealt": dealt, "upcard": CARD_NAMES[hand.upcard], "moves": texts,
            "seats": list(map(seat_of, moves)),
            "left": [card_names(hand.now.hands[seat], hand.now.more.hands[seat]) for seat in range(players)],
        } | ({"cut": CARD_NAMES[hand.now.cut]} if hand.now.cut else {})  # fmt: skip
        names = [HOUSE if seat == house else f"{seat - house} {chance.randrange(customers)}" for seat in range(players)]
        names = [name.lstrip("-") if players == 2 else name for name in names]
        yield {"id": number, "players": names, "rules": values, "hands": [logged], "scorer": hand.winner}


def _hiding(record: Record, hides: Callable[[int, str], bool]) -> Record:
    (hand,) = record["hands"]
    dealt = [["?" if hides(seat, card) else card for card in cards] for seat, cards in enumerate(hand["dealt"])]
    moves = [
        "draw stock" if text.startswith("draw stock ") and hides(seat, text[-2:]) else text
        for seat, text in zip(hand["seats"], hand["moves"], strict=True)
    ]
    return record | {"hands": [hand | {"dealt": dealt, "moves": moves}]}


def _never_played(record: Record) -> Record:
    left = record["hands"][0]["left"]
    return _hiding(record, lambda seat, card: card in left[seat])


def _twice(records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        yield from (record, record | {"players": record["players"][::-1]})


SHOWN: dict[str, Callable[[Iterator[Record]], Iterator[Record]]] = {
    "all cards": iter,
    "the house's side": lambda all_: (_hiding(r, lambda seat, _, r=r: r["players"][seat] != HOUSE) for r in all_),  # type: ignore[misc]
    "the winner's side": lambda all_: (_hiding(r, lambda seat, _, r=r: seat != r["scorer"]) for r in all_),  # type: ignore[misc]
    "the cards that were played": lambda all_: map(_never_played, all_),
    "each deal twice": _twice,
    "each deal ten times": lambda all_: (r | {"id": f"{r['id']} {n}"} for r in all_ for n in range(10)),
}


def fairness_of(records: Iterable[Record], deals: int) -> dict[str, Any]:
    return rummysim.import_records(list(itertools.islice(records, deals)), progress=False).fairness or {}


def suspect_rate(records: Iterator[Record], deals: int, trials: int) -> str:
    return f"{sum(fairness_of(records, deals)['suspect'] for _ in range(trials))} of {trials}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=150)
    trials, rows = parser.parse_args().trials, []
    tables = [("gin", 2, 1), ("gin", 2, 100), ("classic", 3, 1), ("points", 2, 1)]
    for seed, (rules, players, customers) in enumerate(tables):
        records = list(itertools.islice(logs(rules, players, seed, customers), 300 * trials))
        for shown in [*SHOWN][: 2 if seed else None]:
            sizes = (20, trials), (300, trials), (300 * trials, 1)
            rates = [suspect_rate(SHOWN[shown](iter(records)), *size) for size in sizes]
            rows.append([f"{rules}, {players} seats" + f", {customers} customers" * (customers > 1), shown, *rates])
    print_table("Honest logs called suspect", ["game", "the log shows", "20 deals", "300", "all in one"], rows)
    rigs: dict[str, dict[str, float]] = {
        "the better first hand in 62% of deals": {"hands": 0.24},
        "the better of two cards in 30% of draws": {"draws": 0.3},
        "the better of two cards in all draws": {"draws": 1},
        "one card turned up in 4% more deals": {"ace": 0.04},
    }
    rows = [
        [
            name,
            *(suspect_rate(SHOWN[shown](logs("gin", 2, 99, 1, **rig)), 1000, trials // 7) for shown in [*SHOWN][:2]),
        ]
        for name, rig in rigs.items()
    ]
    print_table("Rigged logs of 1,000 deals of gin rummy called suspect", ["the rigging", *[*SHOWN][:2]], rows)


if __name__ == "__main__":
    main()
