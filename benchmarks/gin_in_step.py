"""Plays hands of gin rummy here and in OpenSpiel at once, and compares the legal moves and the scores."""

import argparse
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import rummysim
from benchmarks.tools import print_table
from examples.open_spiel_bridge import CARDS, FIRST_MELD, KNOCK, MELDS, PASS, PHASE, STOCK, TAKE, UTILS, Mirror
from rummysim.bot import loose

Move = tuple[str, frozenset[str]]
LONG_RUN = "explained: OpenSpiel has no meld of six cards or more, and lays it as two"
CHAIN = "explained: OpenSpiel misses a lay-off that chains on an earlier one"
ELEVEN = "explained: OpenSpiel misses a knock, though its own count of the ten cards kept allows it"
CIRCLES = "explained: OpenSpiel gives up a hand in which the upcard goes back and forth"
UNEXPLAINED = "UNEXPLAINED"


def _key(move: str) -> Move:
    kind, *words = move.split()
    return kind, frozenset(words[:1] if kind == "layoff" else words)


def _their_moves(mirror: Mirror) -> set[Move]:
    state, moves = mirror.state, set()
    of_a_card = "layoff" if mirror.is_in(PHASE.LAYOFF) else "knock" if mirror.is_in(PHASE.KNOCK) else "discard"
    for action in state.legal_actions():
        if action < TAKE:
            moves.add(_key(f"{of_a_card} {CARDS[action]}"))
        elif action >= FIRST_MELD:
            moves.add(("meld", MELDS[action]))
        elif action == KNOCK and not mirror.is_in(PHASE.WALL):
            moves |= {_key(f"knock {CARDS[card]}") for card in state.child(KNOCK).legal_actions()}
        else:
            moves.add(_key({STOCK: "draw stock", PASS: "pass"}.get(action, "draw discard")))
    if mirror.laying_off:
        moves |= {("meld", MELDS[action]) for action in state.child(PASS).legal_actions() if action >= FIRST_MELD}
    return moves


def _why_they_lack(move: Move, mirror: Mirror, view: Any) -> str:
    (kind, cards), state = move, mirror.state
    if kind == "meld" and len(cards) > 5:
        return LONG_RUN
    if kind == "layoff":
        (card,), laid_off = map(CARDS.index, cards), state.layoffs()
        return CHAIN if any(abs(card - other) == 1 and card // 13 == other // 13 for other in laid_off) else UNEXPLAINED
    held = {CARDS.index(str(card)) for card in (view.hand | view.top if kind == "draw" else view.hand)}
    options = held if kind == "draw" else set(map(CARDS.index, cards))
    allowed = any(UTILS.min_deadwood(sorted(held - {card})) <= state.knock_card() for card in options)
    return ELEVEN if kind in ("knock", "draw") and allowed else UNEXPLAINED


def _choose(chance: random.Random, moves: list[str], view: Any, skill: float, eagerness: float) -> str:
    """Between sound and random play, so that hands end in every way."""
    if knocks := [move for move in moves if move.startswith("knock")]:
        moves = knocks if len(knocks) == len(moves) or chance.random() < eagerness else moves[len(knocks) :]
    if chance.random() > skill:
        return chance.choice(moves)
    if "draw discard" in moves:
        return (
            "draw discard"
            if view.top not in loose(view, view.hand | view.top) or view.must_knock
            else next(m for m in moves if m != "draw discard")
        )
    spare = loose(view, view.hand)
    wanted = [move for move in moves if spare and move.endswith(f" {spare.highest}") and not move.startswith("meld")]
    return chance.choice(wanted or [move for move in moves if move != "pass"] or moves)


def _onto_runs_first(moves: list[str], view: Any) -> list[str]:
    """OpenSpiel does not say which meld a card joins, and lets a run go on from it."""
    on_runs = {
        m.split()[1] for m in moves if m.startswith("layoff") and len({c.suit for c in view.table[int(m[-1])]}) == 1
    }
    return [
        m
        for m in moves
        if not m.startswith("layoff")
        or m.split()[1] not in on_runs
        or len({c.suit for c in view.table[int(m[-1])]}) == 1
    ]


def play_hand(seed: int) -> Counter[str]:
    chance, counts = random.Random(seed), Counter[str]()
    rules = {"game": "gin", "rediscard": True, "undercut_on_tie": False, "last_knock": True, "max_hands": 1}
    rules |= {"oklahoma": chance.random() < 0.3, "knock_limit": chance.choice([10, 10, 5, 0])}
    rules |= {"gin_bonus": chance.choice([25, 20]), "undercut_bonus": chance.choice([25, 10])}
    game, skill, eagerness = (
        rummysim.Game(rules=rules, seed=seed),
        chance.choice([0.7, 0.95]),
        chance.choice([0.05, 0.5, 1]),
    )
    record = game.record()
    mirror, dealer = Mirror(record["rules"], record["hands"][0]["deck"]), record["hands"][0]["dealer"]
    while not game.over:
        if mirror.state.is_terminal():
            counts[CIRCLES if not any(mirror.state.returns()) and game.view.knocker < 0 else UNEXPLAINED] += 1
            return counts
        view, theirs, moves = game.view, _their_moves(mirror), game.legal_moves
        if mirror.state.finished_layoffs():  # Its defender cannot lay off after a meld.
            moves = [move for move in moves if not move.startswith("layoff")]
        ours = set(map(_key, moves))
        counts["positions compared"] += 1
        counts.update(
            {_why_they_lack(move, mirror, view) for move in ours - theirs} | ({UNEXPLAINED} if theirs - ours else set())
        )
        if UNEXPLAINED in counts:
            print(f"Hand {seed}: only here {ours - theirs}, only there {theirs - ours}\n{game}", file=sys.stderr)
            return counts
        move = _choose(
            chance, _onto_runs_first([move for move in moves if _key(move) in theirs], view), view, skill, eagerness
        )
        game.play(move)
        mirror.play(move)
    end, lead = game.last_hand, game.scores[1 - dealer] - game.scores[dealer]
    assert end
    how = "void hand" if end.stalemate else "gin" if end.gin else "undercut" if end.undercut else "knock"
    same = mirror.state.is_terminal() and mirror.state.returns()[0] == lead
    counts[f"same score: {how}" if same else UNEXPLAINED] += 1
    if not same:
        print(f"Hand {seed}: the scores differ\n{game}\n{mirror.state}", file=sys.stderr)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=100_000)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    with ProcessPoolExecutor(given.workers) as pool:
        counts = sum(pool.map(play_hand, range(given.hands), chunksize=100), Counter[str]())
    rows = [[name, f"{counts[name]:,}"] for name in sorted({*counts, UNEXPLAINED}, key=str.lower)]
    print_table(f"{given.hands:,} hands in step with OpenSpiel", ["", "count"], rows)
    sys.exit(counts[UNEXPLAINED] > 0)


if __name__ == "__main__":
    main()
