"""This module renders a report, games to watch or a game to play as one HTML file that fetches nothing."""

import base64
import hashlib
import html
import importlib.resources
from collections.abc import Sequence
from typing import Any

import jinja2

from rummysim.common.text import printable
from rummysim.report.contents import Contents
from rummysim.report.document import Document, Grid, Listing, Paragraph, Picture, Position, Terms, Watchable, one_line
from rummysim.report.line_breaks import pieces

_TABLE = ("cards.js", "table.js", "table.css")
_VIEWER = (*_TABLE, "graph.js", "viewer.js", "viewer.css")
_PLAY = (*_TABLE, "page_game.js", "motion.js", "play_menu.js", "play.js", "play.css")


class _Breakable:
    """Jinja takes `__html__` as markup: here the escaped text, with the places where its lines may end."""

    def __init__(self, text: str) -> None:
        self._text = one_line(text)

    def __html__(self) -> str:
        return "<wbr>".join(map(html.escape, pieces(self._text))).replace(" <wbr>", " ")


def _joined(files: Sequence[str], suffix: str) -> str:
    folder = importlib.resources.files(__package__)
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in files if name.endswith(suffix))


def _render(template: str, files: Sequence[str] = (), **content: Any) -> str:
    """Renders a template with the scripts and styles in `files`. Its content security policy lets no other run."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rummysim.report", ""), autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"one_line": one_line, "printable": printable, "breakable": _Breakable}
    for kind in (Paragraph, Position, Listing, Grid, Watchable, Terms):
        environment.tests[kind.__name__.lower()] = lambda block, kind=kind: isinstance(block, kind)
    script = _joined(files, ".js")
    style = _joined(files, ".css")
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(script=script, checksum=checksum, style=style, **content)


def page_of(document: Document) -> str:
    from rummysim.report import charts
    from rummysim.report.chart_style import NARROW, WIDE, Canvas, final_svg_of

    canvases = {False: Canvas(document.strategies, WIDE), True: Canvas(document.strategies, NARROW)}

    def image(picture: Picture, narrow: bool) -> str:
        drawing = final_svg_of(charts.draw(picture, canvases[narrow]))
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"

    has_games = any(isinstance(block, Watchable) for block in document.blocks())
    content = {"title": document.title, "document": document, "contents": Contents(document), "image": image}
    return _render("report.html.jinja", _VIEWER if has_games else (), **content)


def page_of_games(games: Sequence[dict[str, Any]]) -> str:
    title = games[0]["title"] if len(games) == 1 else f"{len(games)} games"
    return _render("games.html.jinja", _VIEWER, title=title, games=games)


def page_to_play(title: str, setup: dict[str, Any]) -> str:
    return _render("play.html.jinja", _PLAY, title=title, setup=setup)


def cell_of(document: Document, closing: str) -> str:
    blocks = [*document.in_brief(), Paragraph(closing)]
    return _render("cell.html.jinja", verdict=document.verdict, blocks=blocks)
