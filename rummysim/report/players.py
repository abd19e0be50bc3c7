"""These sections tell a reader which game was played, and by whom."""

import ast
from collections.abc import Container
from contextlib import suppress

from rummysim.bots.definition import first_sentence
from rummysim.bots.sources.mentioned_files import syntax_tree
from rummysim.common.errors import RummysimError
from rummysim.common.values import show_settings
from rummysim.report.document import Block, Grid, Paragraph, Section
from rummysim.runs.results.run import Run

_ON_THE_FIRST_SCREEN, _LONGEST, _CHECKSUM_DIGITS = 8, 240, 12
_UNDESCRIBED = "It gives no description of itself."


def _docstrings(run: Run) -> dict[str, str]:
    """Returns the first sentence of each strategy's docstring, by label, for a run that stores no descriptions."""
    by_source = {}
    with suppress(RummysimError):
        for digest, source in run.folder.sources().items():
            if source.main.endswith(".py") and (tree := syntax_tree(source.files[source.main])):
                by_source[digest] = first_sentence(ast.get_docstring(tree))
    return {entrant.label: by_source.get(entrant.source, "") for entrant in run.plan.strategies}


def descriptions(run: Run) -> dict[str, str]:
    stored, found = run.manifest.about or _docstrings(run), {}
    for entrant in run.plan.strategies:
        text = stored.get(entrant.label) or ("A program." if entrant.command else _UNDESCRIBED)
        found[entrant.label] = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
    return found


def checksums(run: Run) -> Grid:
    """Returns what exactly played under each label: the digest of its files, and its parameters."""
    found: dict[tuple[str, str], dict[str, object]] = {}
    for entrant in (*run.plan.strategies, *run.manifest.unloaded.values()):
        values = found.setdefault((entrant.label, entrant.source[:_CHECKSUM_DIGITS]), dict(entrant.parameters))
        values |= {name: "varied" for name, value in entrant.parameters.items() if values.get(name) != value}
    rows = [[label, checksum, show_settings(values)] for (label, checksum), values in found.items()]
    return Grid(["strategy", "checksum", "parameters"], rows, (0, 1, 2))


def game_in_words(run: Run, varied: Container[str] = (), variant: int = 0) -> str:
    rules = run.plan.variants[variant]
    words = run.plan.game.title + f" for {run.players_under(variant)} players" * ("players" not in varied)
    changes = {key: value for key, value in rules.unusual().items() if key != "game" and key not in varied}
    if not any(key in varied for key in ("target", "scoring", "match")) and "max_hands" not in changes:
        words += f". {run.plan.game.goal(rules)}"
        changes.pop("target", None)
    return f"{words}." + f" House rules: {show_settings(changes)}." * bool(changes)


def sections(played: str, described: dict[str, str]) -> tuple[list[Section], list[Section]]:
    """Returns the sections for the first screen, and the later sections for any players that do not fit there."""
    rows = [[label, text] for label, text in described.items()]
    count = _ON_THE_FIRST_SCREEN if len(rows) > _ON_THE_FIRST_SCREEN + 1 else len(rows)
    first, rest = (Grid(["", ""], part, (0, 1)) for part in (rows[:count], rows[count:]))
    blocks: list[Block] = [Paragraph(played), *[first] * bool(rows)]
    if not rest.rows:
        return [Section("What was played", blocks)], []
    blocks.append(Paragraph(f"The other {len(rest.rows):,} are described near the end."))
    return [Section("What was played", blocks)], [Section("The other players", [rest])]
