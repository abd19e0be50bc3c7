"""A review shows where one strategy would have played differently from another."""

import dataclasses
from typing import Any

from rummysim.common.text import counted
from rummysim.engine.game_type import GameType
from rummysim.report.document import Block, Document, Grid, Listing, Section
from rummysim.runs.workers.review_game import Review


def as_dict(game: GameType, label: str, critic: str, review: Review) -> dict[str, Any]:
    return {
        "strategy": label,
        "with": critic,
        "games": review.games,
        "decisions": {step: review.decisions[step] for step in game.differences.values()},
        "differences": {kind: review.differences[kind] for kind in game.differences},
        "examples": [dataclasses.asdict(example) for example in review.examples],
    }


def document_of(game: GameType, label: str, critic: str, review: Review) -> Document:
    differing, decisions = review.differences.total(), review.decisions.total()
    verdict = (
        f"{critic} would have played otherwise at {differing:,} of {label}'s {counted(decisions, 'decision')} "
        f"({differing / max(decisions, 1):.0%}), in {counted(review.games, 'game')}."
    )
    shares = {kind: count / review.decisions[game.differences[kind]] for kind, count in review.differences.items()}
    kinds = sorted(shares, key=lambda kind: -shares[kind])
    rows = [
        [kind, f"{review.differences[kind]:,}", f"{shares[kind]:.1%} of its {game.differences[kind]} decisions"]
        for kind in kinds
    ]
    blocks: list[Block] = [Grid([label, "times", "how often"], rows)] if rows else []
    for example in sorted(review.examples, key=lambda example: kinds.index(example.kind)):
        moves = f"  {label}: {example.played}\n  {critic}: {example.instead}"
        blocks.append(Listing(f"It {example.kind}, in game {example.game}. {example.position}\n{moves}"))
    return Document("Review", [verdict], [Section("Differences", blocks, len(blocks))], [label, critic])
