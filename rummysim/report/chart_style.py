"""All charts share their size, their style, and one colour for each strategy."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from rummysim.report.document import one_line
from rummysim.report.line_breaks import wrapped

WIDE, NARROW = 7.2, 3.5  # Inches: for a page, and for a phone.
LINE = 0.16  # The height of a line of text, in inches.
INK, GREY = "#222222", "#8a8a8a"
# Okabe and Ito's colours, then Paul Tol's muted ones. Both sets stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933", "#44AA99"]
DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))]  # For print in black and white.

_STYLE: Any = {
    "font.size": 9.5,
    "font.family": "sans-serif",
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rummysim",
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(100 * value, 6) + 0:g}%"))


def as_counts(axis: Any) -> None:
    def short(value: float, _: object) -> str:
        unit, size = next((u, s) for u, s in (("B", 1e9), ("M", 1e6), ("k", 1e3), ("", 1)) if abs(value) >= s or s == 1)
        return f"{value / size:g}{unit}"

    axis.set_major_formatter(FuncFormatter(short))


def make_room(figure: Figure, *texts: str) -> None:
    """Makes a figure taller by the lines that wrapping has added to these texts."""
    figure.set_figheight(figure.get_figheight() + LINE * sum(text.count("\n") for text in texts))


class _Chart(Figure):
    def _repr_png_(self) -> bytes:
        """Returns a PNG for a notebook, which shows a plain `Figure` only once pyplot has been set up."""
        return image_of(self, "png", 100)


class Canvas:
    def __init__(self, strategies: Sequence[str], width: float = WIDE) -> None:
        self._places = {label: place for place, label in enumerate(dict.fromkeys(strategies))}
        self.width, self.narrow = width, width < WIDE

    def colour(self, label: str | None) -> str:
        """Returns the colour of the strategy `label`, or the text colour for None."""
        return INK if label is None else COLOURS[self._places.setdefault(label, len(self._places)) % len(COLOURS)]

    def text(self, label: str, longest: int | None = None) -> str:
        """Returns a whole label, wrapped to leave room for the data, and escaped so that it is not read as mathtext."""
        return wrapped(one_line(label), longest or (18 if self.narrow else 34)).replace("$", r"\$")

    def figure(self, height: float = 3.0, panels: int = 1, columns: int = 1) -> tuple[Figure, list[Any]]:
        """Returns a new figure and its panels. `height` is the height of one row of panels, in inches."""
        rows = -(-panels // columns)
        figure = _Chart((self.width, height * rows), layout="constrained")
        return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]

    def legend(self, figure: Figure, handles: dict[str, Any], title: str | None = None) -> None:
        # A leading underscore would hide a label.
        labels = [" " + self.text(label, 30).replace("\n", "\n ") for label in handles]
        longest = max(len(line) for label in labels for line in label.split("\n"))
        columns = max(1, min(len(labels), int(self.width * 11 // (longest + 7))))
        rows = -(-len(labels) // columns)
        figure.set_figheight(figure.get_figheight() + 0.22 * (rows + bool(title)))
        make_room(figure, *sorted(labels, key=lambda label: -label.count("\n"))[:rows], title or "")
        figure.legend(list(handles.values()), labels, loc="outside upper center", ncols=columns, title=title)


def final_svg_of(figure: Figure) -> bytes:
    """Returns a figure as SVG and freezes its layout. With a layout still to do, saving would draw it twice."""
    with styled(), matplotlib.rc_context({"text.hinting": "none"}):  # SVG's text has no hinting.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
    return image_of(figure, "svg")


def image_of(figure: Figure, form: str, dpi: int = 130) -> bytes:
    content = io.BytesIO()
    with styled():
        figure.savefig(content, format=form, dpi=dpi, metadata={"Date": None} if form == "svg" else None)
    return content.getvalue()
