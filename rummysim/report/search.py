"""A search for parameters: what it found, its way there, and which parameters matter."""

from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import POINTS
from rummysim.results.kinds.tune import Tuning
from rummysim.stats.intervals import Estimate
from rummysim.text import counted, listed
from rummysim.values import show


def section(run: Tuning) -> Section:
    probes = {name: Estimate(p.change, p.low, p.high) for name, p in run.search.probes.items()}
    names = sorted(run.searched, key=lambda name: -abs(probes[name].value) if name in probes else 0)
    rows = []
    for name in names:
        effect = f"{POINTS.both(probes[name])} at {show(run.search.probes[name].value)}" if name in probes else ""
        matters = (
            ""
            if name not in probes
            else "yes"
            if probes[name].widened(2 * len(probes)).differs_from(0)
            else "not shown"
        )
        rows.append([name, show(run.start[name]), show(run.parameters[name]), matters, effect])
    generations = run.search.generations
    key = (
        f"The search played {counted(run.search.games, 'game')} in {counted(len(generations), 'generation')}. "
        "The last column is the change in win rate, in points, from moving one parameter by a quarter of its range."
    )
    blocks: list[Block] = [Grid(["parameter", "before", "after", "matters", "if moved"], rows, (0, 3)), Paragraph(key)]
    if generations:
        history = run.history
        progress = {"history": history, "target": run.target_rate}
        paths = {"games": history["games"], "ranges": run.searched}
        paths["paths"] = {name: [generation.centre[name] for generation in generations] for name in names}
        rates = f"{history['mean_rate'].iloc[0]:.0%} to {history['mean_rate'].iloc[-1]:.0%}"
        caption = "The candidates' mean win rate in each generation, and the range from the worst to the best."
        blocks.append(
            Picture("progress", caption, f"The mean win rate going from {rates}.", "search_progress", lambda: progress)
        )
        caption = "Each parameter's path within its range. One that wanders makes little difference."
        blocks.append(Picture("paths", caption, f"The paths of {listed(names)}.", "parameter_paths", lambda: paths))
    if probed := [name for name in names if name in probes]:
        effects = {"labels": probed, "estimates": [probes[name] for name in probed], "owners": [None] * len(probed)}
        content = effects | {"axis": "change in win rate when moved", "share": True, "line": 0}
        alt = f"Parameters from the one that matters most: {listed(probed)}."
        blocks.append(
            Picture("importance", "Which parameters matter, with 95% intervals.", alt, "intervals", lambda: content)
        )
    return Section("The search", blocks, brief=2)
