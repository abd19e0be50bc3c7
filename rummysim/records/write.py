"""This module makes the record of a game from its moves."""

from collections.abc import Sequence
from typing import Any

from rummysim.common.errors import RecordError
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.moves import TEXTS
from rummysim.engine.scoring import penalties_of
from rummysim.engine.state import NOBODY
from rummysim.records.referee import Referee

RECORD_FORMAT = 1
RESIGN = "resign"


def _names(cards: Sequence[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]


def hand_dealt(referee: Referee) -> dict[str, Any]:
    return {"dealer": referee.hand.dealer, "deck": _names(referee.deck), "restocks": [], "moves": []}


def hand_result(referee: Referee) -> dict[str, Any]:
    hand = referee.hand
    result = {"winner": None if hand.winner == NOBODY else hand.winner, "points": hand.now.points}
    return result | penalties_of(hand)


def record_of(referee: Referee, labels: Sequence[str], moves: Sequence[int], forfeited: int = 0) -> dict[str, Any]:
    """Plays the moves on a new referee, and returns the record of the game."""
    hands: list[dict[str, Any]] = []
    for move in moves:
        if referee.hand_over:
            referee.deal()
            hands.append(hand_dealt(referee))
        if referee.restock_for(move):
            hands[-1]["restocks"].append(_names(referee.stock))
        if fault := referee.play(move):
            raise RecordError(f"A stored move is not legal: {referee.game.faults[fault]}.")
        hands[-1]["moves"].append(TEXTS[move])
        if referee.hand_over:
            hands[-1] |= hand_result(referee)
    return {
        "format": RECORD_FORMAT,
        "rules": referee.rules.for_players(referee.players),
        "players": list(labels),
        "scores": referee.scores,
        "winner": referee.winner(forfeited),
        "hands": hands,
    }


def add_resignation(record: dict[str, Any], referee: Referee, seat: int, winner: int | None) -> None:
    """Adds a seat's resignation to the end of a record that `record_of` has made with this referee."""
    if not record["hands"] or (referee.hand_over and referee.has_given_cards):
        referee.deal()
        record["hands"].append(hand_dealt(referee))
    record["hands"][-1]["moves"].append(
        RESIGN if seat == referee.hand.seat and not referee.hand_over else f"{RESIGN} {seat}"
    )
    record["winner"] = winner
