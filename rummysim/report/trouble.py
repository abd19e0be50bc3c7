"""These sections say which strategies failed, and how. They show no paths of the machine that played the run."""

import re
from collections import Counter

from rummysim.report.document import Block, Grid, Listing, Section
from rummysim.runs.results.run import Run

_FRAME = re.compile(r'^(\s*File ")([^"<][^"]*)(?=", line)', re.MULTILINE)
_IN_A_LIBRARY = re.compile(r".*/(?:(?:site|dist)-packages|lib(?:64)?/python3[\d.t]*|Lib)/(.*)")


def forfeits_by_label(run: Run) -> dict[str, int]:
    counts = Counter[str]()
    for label, count in zip(run.labels, run.habits["forfeits"], strict=True):
        counts[label] += int(count)
    return +counts


def with_short_paths(run: Run, label: str, text: str) -> str:
    """Returns a failure's text with the strategy's files named from its folder, and libraries' from their package."""
    entrants = (*run.plan.strategies, *run.manifest.unloaded.values())
    source = next((run.manifest.sources[entrant.source] for entrant in entrants if entrant.label == label), None)
    own = sorted(source.files if source else (), key=len, reverse=True)

    def short(frame: re.Match[str]) -> str:
        path = frame[2].replace("\\", "/")
        if library := _IN_A_LIBRARY.match(path):
            return frame[1] + library[1]
        # Its own file is known by the end of the path, since a copy of it may have been played.
        names = (name for name in own if path.endswith("/" + name.rpartition("../")[2]))
        return frame[1] + next(names, path.rpartition("/")[2])

    text = _FRAME.sub(short, text)
    home = source.origin.rstrip("/\\") if source else ""
    return re.sub(rf"(?<![\w./]){re.escape(home)}[/\\]", "", text) if home else text


def sections(run: Run) -> tuple[list[Section], list[Section]]:
    """Returns the table of those who failed, which belongs beside the results, and their first failures in full."""
    forfeits = forfeits_by_label(run)
    first = {failure.strategy: failure for failure in reversed(run.contents.failures)}
    rows, listings = [], list[Block]()
    for label in dict.fromkeys([*run.disqualified, *forfeits]):
        reason = run.disqualified.get(label) or (first[label].reason if label in first else "")
        since = run.contents.disqualified.get(label)
        result = (
            "plays on"
            if label not in run.disqualified
            else "disqualified" + f" after game {(since or 1) - 1}" * bool(since)
        )
        rows.append([label, f"{forfeits.get(label, 0):,}", result, with_short_paths(run, label, reason)])
        listings += [Listing(with_short_paths(run, label, first[label].in_full()))] if label in first else []
    table = Section("Trouble", [Grid(["strategy", "forfeits", "result", "reason"], rows, (0, 2, 3))], brief=1)
    return [table] * bool(rows), [Section("The failures in full", listings)] * bool(listings)
