"""The glossary explains each term of a report just after the term first appears."""

import dataclasses
import re
from collections.abc import Iterable

from rummysim.report.document import Block, Document, Grid, Paragraph, Picture, Section, Terms

# By term: how to find it, and what it means.
_TERMS = {
    "Par": (r"\b[Pp]ar\b", "the share of games, or the points, that a player would get if all were equally good."),
    "95% interval": (
        r"95% interval",
        "the range in which the true figure very likely lies, given the luck of the cards. More games narrow it.",
    ),
    "Within the noise": (r"(within|inside) the noise", "small enough to be the luck of the cards."),
    "Board": (
        r"\b[Bb]oards?\b",
        "one set of shuffled decks. It is played again with the players in each other's seats, which evens out luck.",
    ),
    "Points a game": (
        r"\b[Pp]oints? a game\b",
        "what a player nets: its score less the mean of the others' at its table. Higher is better.",
    ),
    "Normalised Elo": (
        r"normalised Elo",
        "a gain measured against the luck of the cards. A gain of 5 is 2% of a board's standard deviation.",
    ),
    "Elo": (
        r"(?<!normalised )\bElo\b",
        "a rating, as in chess. Between two players, a lead of 10 wins 51% of games, 100 wins 64% and 400 wins 91%.",
    ),
    "Rank range": (r"rank range", "the best and the worst place that the results leave plausible."),
    "LLR": (
        r"\bLLR\b",
        "the log-likelihood ratio, a running score of the evidence. It rises while the results favour a gain.",
    ),
    "Points of win rate": (r"points of win rate", "percentage points: from 50% to 53% is 3 points."),
    "Generation": (r"\bgenerations?\b", "one round of the search, in which several settings are tried."),
    "Cycle": (r"\bcycle\b", "a ring of players that each beat the next, as in rock, paper, scissors."),
    "Nash mixture": (
        r"Nash mixture",
        "how often to field each entrant so that no single entrant beats you on average.",
    ),
    "Holm's correction": (
        r"Holm's correction",
        "a stricter test for many comparisons at once, since among many some would look clear by luck alone.",
    ),
    "Checksum": (r"\bchecksum\b", "it changes with any edit to a strategy's files, which the run keeps in sources/."),
    "Forfeit": (r"\bforfeits?\b", "a game lost because the bot failed: it crashed, hung or broke a rule."),
    "A rummy": (r"\b((a|by) rummy|[Rr]ummies)\b", "going out in one turn, without having laid a card before."),
    "Stalemate": (r"\b[Ss]talemates?\b", "a hand that ends before anyone goes out."),
    "Knock": (r"\b[Kk]nocks\b", "ending a hand by showing it, with few points left outside melds."),
    "A gin": (r"\b[Gg]ins\b", "a knock with every card in a meld."),
    "Undercut": (r"\b[Uu]ndercuts\b", "winning a hand against the player who knocked."),
    "Declaration": (r"\b[Dd]eclar(es|ations?)\b", "ending a hand by showing that all of one's cards are in melds."),
    "Drop": (r"\b(drops (at once|later)|a drop)\b", "giving up a hand for a fixed number of points."),
    "Void hand": (r"\b[Vv]oid hands?\b", "one that nobody wins, since the stock or the turns ran out."),
}


def _words_of(block: Block) -> Iterable[str]:
    if isinstance(block, Grid):  # A first column without a heading names the rows.
        return [*block.headers, *(row[0] for row in block.rows if not block.headers[0])]
    return [block.text] if isinstance(block, Paragraph) else [block.caption] if isinstance(block, Picture) else []


def _take_terms(texts: Iterable[str], left: dict[str, tuple[str, str]]) -> list[Terms]:
    text = "\n".join(texts)
    found = sorted((at.start(), term) for term, (pattern, _) in left.items() if (at := re.search(pattern, text)))
    return [Terms([(term, left.pop(term)[1]) for _, term in found])] if found else []


def _explained(document: Document, left: dict[str, tuple[str, str]]) -> Document:
    def explain(section: Section) -> Section:
        blocks = [part for block in section.blocks for part in (block, *_take_terms(_words_of(block), left))]
        return dataclasses.replace(section, blocks=blocks)

    terms = _take_terms(document.verdict, left)
    sections = list(map(explain, document.sections))
    parts = [_explained(part, left) for part in document.parts]
    return dataclasses.replace(document, verdict_terms=terms, sections=sections, parts=parts)


def explained(document: Document) -> Document:
    return _explained(document, dict(_TERMS))
