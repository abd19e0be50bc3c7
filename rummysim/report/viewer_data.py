"""This module makes the data of a game for `viewer.js`. The script only draws: all figures are worked out here."""

from collections.abc import Iterable, Sequence
from typing import Any

from rummysim.bots.naming import name_strategy
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.engine.cards import as_cards, card_names
from rummysim.engine.game_type import game_for
from rummysim.engine.masks import DECK
from rummysim.engine.moves import DRAW_STOCK, as_all_see, is_knock, is_lay, kind_of, meld_names, move_text
from rummysim.learning.trained_bots import CHAMPION
from rummysim.records.verify import checked
from rummysim.report import transcript
from rummysim.report.document import one_line
from rummysim.report.timeline import Position, Step, steps_of
from rummysim.runs.replay import Replay
from rummysim.tools.advise import adviser_for

_DRAWS = {"draw stock": "draw from the stock", "draw discard": "take the discard"}


def _by_rank(cards: int) -> str:
    return "".join(map(str, sorted(as_cards(cards), key=lambda card: (card.rank, card.suit))))


def _position(position: Position) -> dict[str, Any]:
    """Returns a position for the viewer. A card is two characters, and a space separates groups of cards."""
    hands = (("".join(card_names(runs)), _by_rank(sets), _by_rank(loose)) for runs, sets, loose in position.hands)
    return {
        "hand": position.hand_number + 1,
        "turn": position.turn,
        **{f"cards{seat}": " ".join(filter(None, groups)) for seat, groups in enumerate(hands)},
        "known": "".join(card_names(position.known)),
        "melds": " ".join("".join(meld_names(meld)) for meld in position.melds),
        "pile": "".join(name for card in position.pile for name in card_names(card)),
        "stock": position.stock,
        "scores": position.scores,
    }


def _cards_in(moves: Iterable[int]) -> str:
    return "".join(name for move in moves for name in card_names(move & DECK))


def _left_undone(played: Sequence[int], better: Sequence[int]) -> str:
    for test, words in ((is_knock, ", without knocking"), (is_lay, ", without laying")):
        if any(map(test, played)) and not any(map(test, better)):
            return words
    return ""


def _event(step: Step) -> dict[str, Any]:
    if not step.moves:
        did = f"deals, and turns up {_cards_in(step.position.pile)}{step.about_upcard}"
        return {"seat": step.seat, "did": did, "deal": True}
    restock = "restocks and " * step.restocked
    event = {"seat": step.seat, "did": restock + transcript.in_words(step.moves), "moved": _cards_in(step.moves)}
    if kind_of(step.moves[0]) == DRAW_STOCK and event["moved"]:
        event["seen"] = restock + transcript.in_words(as_all_see(step.moves))
    if rating := step.rating:
        event["chance"] = round(100 * rating.chance, 1)
        if rating.better:
            texts = (_DRAWS.get(text, text) for text in map(move_text, rating.better))
            texts = (f"lay off {text[7:9]}" if text.startswith("layoff") else text for text in texts)
            event |= {
                "cost": round(100 * rating.cost, 1),
                "better": ", ".join(texts) + _left_undone(step.moves, rating.better),
            }
            event["marked"] = _cards_in(move for move in rating.better if move not in step.moves and not is_lay(move))
    return event | ({"outcome": one_line(step.outcome)} if step.outcome else {})


def _steps(steps: Iterable[Step]) -> list[dict[str, Any]]:
    """Returns the steps for the viewer. Each step holds only the parts of the position that have changed."""
    found, before = [], dict[str, Any]()
    for step in steps:
        now = _position(step.position)
        found.append(_event(step) | {"changes": {key: now[key] for key in now if now[key] != before.get(key)}})
        before = now
    return found


def _game(replay: Replay, steps: Iterable[Step], judge: str) -> dict[str, Any]:
    record = replay.record
    labels = list(map(one_line, record["players"]))
    return {
        "title": f"Game {record['game']}: {' v '.join(labels)}",
        "origin": transcript.origin_of(record),
        "players": labels,
        "unseen": record.get("unseen_seats", []),
        "winner": record["winner"],
        "result": transcript.result_in_words(checked(record, "the game")),
        "notes": [*transcript.forfeits_in_words(record), *(one_line(line) for line in replay.headlines())],
        "judge": one_line(judge),
        "steps": _steps(steps),
    }


def games_of(replays: Sequence[Replay], judge: Any = None) -> list[dict[str, Any]]:
    if not replays:
        return []
    if (moves := sum(len(hand["moves"]) for replay in replays for hand in replay.record["hands"])) > limits.PAGE_MOVES:
        cure = "Choose fewer games" if len(replays) > 1 else "Leave --out out, to read this game as text"
        raise InputError(f"That is {moves:,} moves, and the limit for a page is {limits.PAGE_MOVES:,}. {cure}.")
    adviser = adviser_for(judge, game_for(*(checked(replay.record, "the game").referee.rules for replay in replays)))
    label = CHAMPION if judge is None else name_strategy(judge).label
    return [_game(replay, steps_of(replay.record, adviser), label) for replay in replays]
