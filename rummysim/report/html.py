"""A report as one HTML file, with no script and nothing to fetch."""

import base64

import jinja2

from rummysim.report import charts
from rummysim.report.chart_style import NARROW, WIDE, Canvas, image_of
from rummysim.report.document import Document, Grid, Listing, Paragraph, Picture, one_line
from rummysim.text import printable


def page_of(document: Document) -> str:
    canvases = {False: Canvas(document.strategies, WIDE), True: Canvas(document.strategies, NARROW)}

    def image(picture: Picture, narrow: bool) -> str:
        drawing = image_of(charts.draw(picture, canvases[narrow]), "svg")
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rummysim.report", ""), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"one_line": one_line, "printable": printable}
    for kind in (Paragraph, Listing, Grid):
        environment.tests[kind.__name__.lower()] = lambda block, kind=kind: isinstance(block, kind)
    return environment.get_template("page.html.jinja").render(document=document, image=image)
