"""Each chart is a function that takes a canvas and plain numbers, and returns a matplotlib figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from rummysim.common.values import show
from rummysim.report.chart_style import (
    COLOURS,
    DASHES,
    GREY,
    INK,
    LINE,
    Canvas,
    as_counts,
    as_percent,
    make_room,
    styled,
)
from rummysim.report.document import Picture
from rummysim.stats.intervals import Estimate, quantile_of
from rummysim.stats.sequential import Test

_GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
_CURVES = [INK, COLOURS[5], COLOURS[7], COLOURS[4], GREY]  # For settings, so unlike the first strategies' colours.
_BAND: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}
_MOST_NAMED_ROWS = 60


def draw(picture: Picture, canvas: Canvas) -> Figure:
    with styled():
        figure: Figure = globals()[picture.chart](canvas, **picture.content())
    return figure


def _row_heights(names: Sequence[str], least: float) -> Any:
    """Returns the inches that each row needs for its wrapped name."""
    return np.array([max(least, LINE * (name.count("\n") + 1.25 + 0.25 * ("\n" in name))) for name in names])


def intervals(
    canvas: Canvas,
    labels: Sequence[str],
    estimates: Sequence[Estimate],
    axis: str,
    line: float | None,
    share: bool = False,
    owners: Sequence[str | None] | None = None,
    off_scale: Mapping[int, str] | None = None,
) -> Figure:
    """Draws estimates. The axis leaves out the rows in `off_scale`, which get their text at its edge."""
    names, axis = list(map(canvas.text, labels)), canvas.text(axis, 24 if canvas.narrow else 60)
    heights = _row_heights(names, 0.32 if len(labels) < 12 else 0.2)
    figure, (plot,) = canvas.figure(0.75 + heights.sum())
    make_room(figure, axis)
    rows = heights.cumsum() - heights / 2
    off_scale, colours = off_scale or {}, list(map(canvas.colour, owners or labels))
    drawn = {place: estimate for place, estimate in enumerate(estimates) if place not in off_scale}
    ends = [end for estimate in drawn.values() for end in vars(estimate).values() if end is not None and end == end]
    arrow = 0.08 * (np.ptp(ends or [0]) or 1)
    for place, text in off_scale.items():
        edge, side, words = (
            (0.01, "left", f"← {text}") if estimates[place].value < min(ends) else (0.99, "right", f"{text} →")
        )
        style = {"ha": side, "va": "center", "bbox": {"color": "white", "pad": 0}, "in_layout": False}
        plot.text(edge, rows[place], words, transform=plot.get_yaxis_transform(), **style)
    for place, estimate in drawn.items():
        row, colour = rows[place], colours[place]
        for end, sign, tip in ((estimate.low, -1, "<"), (estimate.high, 1, ">")):
            reach = [estimate.value, estimate.value + sign * arrow if end is None else end]
            plot.plot(reach, [row, row], color=colour, linewidth=2, marker=tip if end is None else "|", markevery=[1])
        plot.plot(estimate.value, row, "o", color=colour)
    if line is not None:
        plot.axvline(line, **_GUIDE)
    plot.set_yticks(rows, names)
    plot.set(ylim=(heights.sum(), 0), xlabel=axis)
    plot.xaxis.set_major_locator(MaxNLocator(3 if canvas.narrow else 7, steps=[1, 2, 2.5, 5, 10]))
    if share:
        as_percent(plot.xaxis)
    return figure


def running(canvas: Canvas, series: dict[str, tuple[Any, ...]], par: float, title: str, share: bool) -> Figure:
    figure, (plot,) = canvas.figure(2.6)
    handles = {}
    for (label, (games, rate, low, high)), dashes in zip(series.items(), DASHES, strict=False):
        colour = canvas.colour(label)
        (handles[label],) = plot.plot(games, rate, color=colour, linestyle=dashes, marker="o", markevery=[-1])
        plot.fill_between(games, low, high, color=colour, **_BAND)
    plot.axhline(par, **_GUIDE)
    plot.set(xscale="log", xlabel="games played", ylabel=f"{title} so far")
    as_counts(plot.xaxis)
    plot.xaxis.set_minor_formatter(NullFormatter())
    if share:
        as_percent(plot.yaxis)
    canvas.legend(figure, handles)
    return figure


def likelihood(canvas: Canvas, games: Any, llr: Any, test: Test, unit: str) -> Figure:
    figure, (plot,) = canvas.figure(2.8)
    plot.plot([0, *games], [0, *llr], color=INK, marker="o", markevery=[-1])
    for bound, name, elo, side in ((test.upper, "H1", test.elo1, "bottom"), (test.lower, "H0", test.elo0, "top")):
        plot.axhline(bound, **_GUIDE)
        offset, frame = (4, 3 if side == "bottom" else -4), plot.get_yaxis_transform()
        plot.annotate(f"{name}: {show(elo)} {unit}", (0, bound), offset, frame, "offset points", va=side)
    plot.set(xlabel="games played", ylabel="LLR", ymargin=0.15)
    as_counts(plot.xaxis)
    return figure


def _ticks(count: int, most: int) -> range:
    return range(0, count, -(-count // most))


def head_to_head(canvas: Canvas, labels: Sequence[str], results: Any, clear: Any, share: bool) -> Figure:
    """Draws shares, of which a half is level, or else leads."""
    count = len(labels)
    level, reach = (0.5, 0.5) if share else (0, np.nanmax(np.abs(results)) or 1)
    names = [canvas.text(label, 18 if canvas.narrow else 28) for label in labels]
    by_name = count <= (9 if canvas.narrow else 26) and not any("\n" in name for name in names)
    if count > _MOST_NAMED_ROWS:
        names, heights = [str(row + 1) for row in range(count)], np.full(count, 10 / count)
    else:
        names = [name + f" · {row + 1}" * (not by_name) for row, name in enumerate(names)]
        heights = _row_heights(names, 0.36 if count < 12 else 0.2)
    figure, (plot,) = canvas.figure(1.4 + heights.sum())
    middles = heights.cumsum() - heights / 2
    shades = colormaps["PuOr"].with_extremes(bad="#dddddd")
    # An image is far smaller than a mesh, but its rows are all alike, so a taller row takes more of them.
    strips = np.repeat(results, 1 if np.ptp(heights) == 0 else np.rint(heights / 0.04).astype(int), axis=0)
    scale = {"vmin": level - reach, "vmax": level + reach, "extent": (-0.5, count - 0.5, heights.sum(), 0)}
    cells = plot.imshow(strips, shades, aspect="auto", interpolation="none", **scale)
    written = count <= (5 if canvas.narrow else 12)
    rows, columns = np.nonzero(~np.isnan(results) & (written | ~clear))
    inks = np.where(np.abs(results[rows, columns] - level) > 0.56 * reach, "white", INK)
    if written:
        for row, column, ink in zip(rows, columns, inks, strict=True):
            number = f"{100 * results[row, column]:.0f}" if share else f"{results[row, column]:+.{int(reach < 20)}f}"
            text = number if clear[row, column] else f"({number})"
            plot.text(column, middles[row], text, ha="center", va="center", color=ink, in_layout=False)
    else:
        plot.scatter(
            columns, middles[rows], min(8, 25 * canvas.width / count), inks, linewidths=0, rasterized=count > 40
        )
    named, numbered = _ticks(count, _MOST_NAMED_ROWS), _ticks(count, 6 if canvas.narrow else 15)
    if by_name:
        longest, room = max(map(len, names)), canvas.width * 10.5 / count  # In letters.
        flat = longest + 1 <= room * (1 - longest / (canvas.width * 13))
        plot.set_xticks(range(count), names, **({} if flat else {"rotation": 90}))
        figure.set_figheight(figure.get_figheight() + (0 if flat else 0.075 * longest))
    else:
        plot.set_xticks(numbered, [str(column + 1) for column in numbered])
    plot.set_yticks(middles[named], [names[row] for row in named])
    plot.set_xlabel("opponent" if by_name else "opponent, by rank")
    plot.grid(False)
    bar = figure.colorbar(cells, location="top", aspect=35, ticks=[0, 0.5, 1] if share else None, pad=0.01)
    if share:
        as_percent(bar.ax.xaxis)
    return figure


def hands_and_points(
    canvas: Canvas, labels: Sequence[str], hands: list[float], points: list[float], numbered: bool
) -> Figure:
    figure, (plot,) = canvas.figure(3.2)
    few, handles = not numbered, {}
    most_hands, most_points = (np.nan_to_num(values).max() for values in (hands, points))  # NaN if no hand was won.
    for place, (label, x, y) in enumerate(zip(labels, hands, points, strict=True)):
        (handles[label],) = plot.plot(
            x, y, "osD^vPX*"[place if few else 0], color=canvas.colour(label), markersize=8 if few else 6
        )
        # A number is left out where it would cover the number of a higher rank.
        crowded = any(
            abs(x - hands[p]) <= 0.3 / canvas.width * most_hands and abs(y - points[p]) <= 0.05 * most_points
            for p in range(place)
        )
        if not few and not crowded:
            plot.annotate(str(place + 1), (x, y), (4, 4), textcoords="offset points")
    right, top = min(1.02, 1.2 * most_hands or 1), 1.2 * most_points or 1
    along = np.linspace(right / 50, right, 100)
    for level in (0.05, 0.15, 0.3, 0.5, 0.75):
        plot.plot(along, level * right * top / along, color="#cfcfcf", linewidth=0.8, zorder=0)
    plot.set(xlim=(0, right), ylim=(0, top), xlabel="hands won", ylabel="points a won hand")
    plot.grid(False)
    as_percent(plot.xaxis)
    if few:
        canvas.legend(figure, handles)
    return figure


def _binned(counts: Any, first: int, last: int) -> tuple[Any, Any]:
    """Returns the share of `counts` in each of at most 40 bins, and the bins' edges."""
    width = -(-(last - first + 1) // 40)
    width += width % 2 if width > 1 else 0  # A rummy's points are even, so bins of odd width would alternate in height.
    edges = np.arange(first, last + width + 1, width)
    below = np.concatenate([[0], np.cumsum(counts)])[np.minimum(edges, len(counts))]
    return np.diff(below) / max(counts[first:].sum(), 1), edges - 0.5


def distributions(canvas: Canvas, counts: dict[str, Any], axis: str) -> Figure:
    """Draws a histogram for each strategy. It leaves out bucket 0, the hands without the counted event."""
    figure, (plot,) = canvas.figure(2.6)
    last, handles = 1 + max(quantile_of(histogram[1:], 0.995) for histogram in counts.values()), {}
    for (label, histogram), dashes in zip(counts.items(), DASHES, strict=False):
        handles[label] = plot.stairs(
            *_binned(histogram, 1, last), color=canvas.colour(label), linestyle=dashes, linewidth=1.6
        )
    plot.set(xlabel=axis, ylabel="share of those hands")
    plot.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    as_percent(plot.yaxis)
    canvas.legend(figure, handles)
    return figure


def lengths(canvas: Canvas, counts: dict[str, Any]) -> Figure:
    figure, plots = canvas.figure(2.3, len(counts), 1 if canvas.narrow else 2)
    for plot, (title, histogram) in zip(plots, counts.items(), strict=True):
        plot.stairs(*_binned(histogram, 0, quantile_of(histogram, 0.998)), fill=True, color="#b5b5b5")
        for share, dashes in ((0.5, "-"), (0.9, "--")):
            plot.axvline(quantile_of(histogram, share), color=INK, linestyle=dashes, linewidth=1.2)
        plot.set_xlabel(title)
        plot.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        as_percent(plot.yaxis)
    return figure


def _as_table(axes: dict[str, list[Any]], estimates: Sequence[Estimate]) -> Any:
    """Returns the estimates as an array indexed by first setting, second setting, and (value, low, high)."""
    numbers = np.array([[e.value, e.low, e.high] for e in estimates], float)
    return numbers.reshape(len(next(iter(axes.values()))), -1, 3)


def sweep_curves(
    canvas: Canvas,
    axes: dict[str, list[Any]],
    estimates: Sequence[Estimate],
    title: str,
    share: bool,
    owner: str | None,
) -> Figure:
    """Draws a sweep with the setting of more values on the x axis, and a curve for each value of the other."""
    figure, (plot,) = canvas.figure(2.6)
    table, settings = _as_table(axes, estimates), list(axes.items())
    if table.shape[1] > table.shape[0]:
        table, settings = table.transpose(1, 0, 2), settings[::-1]
    (along, values), (across, curves) = [*settings, ("", [None])][:2]
    numeric = not isinstance(values[0], str | bool)
    order = np.argsort(values) if numeric else np.arange(len(values))
    places, handles = np.array(values)[order] if numeric else order, {}
    for number, curve in enumerate(curves):
        middle, low, high = table[order, number].T
        colour, marker = _CURVES[number] if across else canvas.colour(owner), "osD^v"[number]
        if numeric:
            plot.fill_between(places, low, high, color=colour, **_BAND)
            style = {"linestyle": DASHES[number], "marker": marker if len(values) <= 30 else "", "markersize": 4}
            (handles[show(curve)],) = plot.plot(places, middle, color=colour, **style)
        else:
            shifted = places + 0.1 * (number - (len(curves) - 1) / 2)
            handles[show(curve)] = plot.errorbar(
                shifted, middle, np.abs([middle - low, high - middle]), fmt=marker, color=colour, capsize=4
            )
    if not numeric:
        plot.set_xticks(places, [canvas.text(show(value), 14) for value in values])
        plot.set_xlim(-0.5, len(values) - 0.5)
    elif 0 < 100 * min(values) <= max(values) and np.median(values) < max(values) / 8:
        plot.set_xscale("log")
    elif isinstance(values[0], int):
        plot.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    plot.set_xlabel(canvas.text(along))
    plot.set_title(canvas.text(title, 34 if canvas.narrow else 70), loc="left")
    make_room(figure, plot.get_title("left"), plot.get_xlabel())
    if share:
        as_percent(plot.yaxis)
    if across:
        canvas.legend(figure, handles, canvas.text(across))
    return figure


def sweep_grid(
    canvas: Canvas,
    axes: dict[str, list[Any]],
    estimates: Sequence[Estimate],
    title: str,
    share: bool,
    owner: str | None,
) -> Figure:
    figure, (plot,) = canvas.figure(4)
    cells = plot.imshow(
        _as_table(axes, estimates)[:, :, 0], "viridis", aspect="auto", origin="lower", interpolation="none"
    )
    for axis, (name, values) in zip((plot.yaxis, plot.xaxis), axes.items(), strict=True):
        shown = _ticks(len(values), 5 if canvas.narrow else 10)
        axis.set_ticks(shown, [canvas.text(show(values[place]), 14) for place in shown])
        axis.set_label_text(canvas.text(name))
    plot.set_title(canvas.text(title, 30 if canvas.narrow else 70), loc="left")
    make_room(figure, plot.get_title("left"), plot.get_xlabel())
    plot.grid(False)
    bar = figure.colorbar(cells)
    if share:
        as_percent(bar.ax.yaxis)
    return figure


def search_progress(
    canvas: Canvas,
    games: Any,
    rates: Any,
    band: tuple[Any, Any],
    target: float | None,
    title: str = "win rate",
    share: bool = True,
) -> Figure:
    figure, (plot,) = canvas.figure(2.6)
    plot.plot(games, rates, color=INK)
    plot.fill_between(games, *band, color=INK, **_BAND)
    if target is not None:
        plot.axhline(target, **_GUIDE)
    plot.set(xlabel="games played", ylabel=title)
    as_counts(plot.xaxis)
    if share:
        as_percent(plot.yaxis)
    return figure


def parameter_paths(
    canvas: Canvas, games: Any, paths: dict[str, list[Any]], ranges: dict[str, dict[str, Any]]
) -> Figure:
    shown = list(paths)[:24]
    height = (1.5 if len(shown) > 2 else 2) + LINE * max(canvas.text(name, 16).count("\n") for name in shown)
    figure, plots = canvas.figure(height, len(shown), min(len(shown), 2 if canvas.narrow else 4))
    for plot, name in zip(plots, shown, strict=True):
        choices, scale = ranges[name].get("choices"), np.log if ranges[name].get("log") else np.asarray
        marks = choices or [ranges[name]["low"], ranges[name]["high"]]
        ticks, path = (
            scale(np.array(list(map(choices.index, values)) if choices else values, float))
            for values in (marks, paths[name])
        )
        plot.plot(games, path, color=INK, linewidth=1.2)
        plot.set(title=canvas.text(name, 16), ylim=(ticks[0] - 0.05 * np.ptp(ticks), ticks[-1] + 0.05 * np.ptp(ticks)))
        plot.set_yticks(ticks, [canvas.text(show(mark), 10) for mark in marks])
        plot.xaxis.set_major_locator(MaxNLocator(2))
        as_counts(plot.xaxis)
    figure.supxlabel("games played", fontsize="medium")
    return figure
