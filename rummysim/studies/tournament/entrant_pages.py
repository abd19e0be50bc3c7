"""Each entrant of a tournament gets a page to hand back. Of its rivals it shows only names, results and habits."""

import math

from rummysim.common.text import counted, listed
from rummysim.report import costs, habits, players, who_wins
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, Section
from rummysim.report.trouble import with_short_paths
from rummysim.report.wording import wording_of
from rummysim.stats.intervals import Estimate
from rummysim.studies.tournament.results import Tournament
from rummysim.tools.review import Reviewed

_LEADERS, _MOST_GAPS, _LARGE_GAP, _MOST_NAMED = 3, 3, 0.2, 12
_RESULTS = ("hand_win_rate", "points_per_win")  # These say how it does, and not what it does.


def _standing(run: Tournament, label: str) -> list[str]:
    if label in run.disqualified:
        why = with_short_paths(run, label, run.disqualified[label]).rstrip(".")
        return [f"{label} is disqualified, and has no rank. It {why}."]
    if (entrant := run.labels.index(label)) not in run.rated:
        return [f"{label} has no rank, since none of its games counts."]
    place, words = run.rated.index(entrant), wording_of(run.judged)
    best, worst = run.ratings.best_rank[place], run.ratings.worst_rank[place]
    doubt = f" The results would also fit any rank from {best} to {worst}." * bool(best < worst)
    does = f"It {words.does(run.judged.of(entrant))}, where par is {who_wins.par_of(run, run.seats)}."
    forfeits = int(run.habits["forfeits"][entrant])
    lost = [f"It forfeited {counted(forfeits, 'game')} by failing. Mend that first."] * bool(forfeits)
    return [f"{label} has rank {run.ranks[place]} of {len(run.rated)}{words.basis}.{doubt}", does, *lost]


def _meetings(run: Tournament, place: int) -> Section:
    known, words, rows = run.head_to_head, wording_of(run.judged), []
    for other in (other for other in run.ranking if known.games[place, other]):
        ends = (float(end[place, other]) for end in (known.low, known.high))
        result = Estimate(float(known.result[place, other]), *(end if math.isfinite(end) else None for end in ends))
        finding = (
            "beats it" if known.beats[place, other] else "loses" if known.beats[other, place] else "too close to call"
        )
        rows.append([run.label_at(other), str(run.ranks[other]), words.unit.both(result), finding])
    column = "its share of their wins" if words.is_share else "its lead in points a game"
    return Section("Against each entrant", [Grid(["against", "rank", column, "result"], rows, (0, 3))])


def _whom_it_beats(run: Tournament, place: int) -> Section:
    known = run.head_to_head
    kinds = {
        "It clearly beats {}.": known.beats[place],
        "It clearly loses to {}.": known.beats[:, place],
        "Against {}, the games do not say who is better.": ~(known.beats | known.beats.T)[place]
        & (known.games[place] > 0),
    }
    named = {text: [run.label_at(other) for other in run.ranking if holds[other]] for text, holds in kinds.items()}
    return Section(
        "Whom it beats", [Paragraph(t.format(listed(names, _MOST_NAMED))) for t, names in named.items() if names]
    )


def _habits(run: Tournament, entrant: int) -> list[Section]:
    leaders = [run.rated[place] for place in run.ranking if run.rated[place] != entrant][:_LEADERS]
    if not run.habits["hands"][entrant] > 0:
        return []
    names = [run.labels[one] for one in (entrant, *leaders)]
    rows = [[of.title, *(habits.cell(run, e, name) for e in (entrant, *leaders))] for name, of in run.averages.items()]
    gaps = {}
    for name in run.averages.keys() - _RESULTS:
        own, theirs = run.columns[name][entrant], run.columns[name][leaders]
        nearest = min(max(own, theirs.min()), theirs.max())
        if (gap := abs(own - nearest) / (max(own, nearest) or 1)) >= _LARGE_GAP:
            gaps[f'"{run.averages[name].title}" is {"higher" if own > nearest else "lower"}'] = gap
    largest = sorted(gaps, key=lambda words: (-gaps[words], words))[:_MOST_GAPS]
    text = f"Beside the best of the others, {listed(largest)}." if gaps else "No habit is far from those of the best."
    blocks: list[Block] = [Paragraph(text), Grid(["", *names], rows), Paragraph(run.plan.game.habits_key)]
    return [Section("Its habits", blocks)]


def _failures(run: Tournament, label: str) -> list[Section]:
    firsts = {failure.reason: failure for failure in reversed(run.contents.failures) if failure.strategy == label}
    texts = [failure.in_full() for failure in reversed(firsts.values())]
    return [Section("Its failures", [Listing(with_short_paths(run, label, text)) for text in texts])] if texts else []


def page_of(run: Tournament, label: str, reviewed: Reviewed | None) -> Document:
    sections, entrant = _failures(run, label), run.labels.index(label) if label in run.labels else -1
    places = [run.rated.index(entrant)] if entrant in run.rated else []
    sections += [part for place in places for part in (_whom_it_beats(run, place), *_habits(run, run.rated[place]))]
    if reviewed:
        blocks = [Paragraph(" ".join(costs.verdict(label, "champion", reviewed))), *costs.blocks_of(reviewed)]
        sections.append(Section("Its costliest moves", blocks))
    elif places:
        sections.append(
            Section("Its costliest moves", [Paragraph("It failed in all the games that were picked to review.")])
        )
    played = f"{counted(len(run.settings.entrants), 'entrant')} played {players.game_in_words(run)}"
    sections += [*(_meetings(run, place) for place in places), Section("What was played", [Paragraph(played)])]
    return Document(f"How {label} did", _standing(run, label), sections, [label])
