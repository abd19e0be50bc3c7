"""This module pools runs that measure the same thing on different boards."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from rummysim.runs.results.run import Run
from rummysim.stats.intervals import Estimate


@dataclass(frozen=True)
class PooledRuns:
    members: list[int]  # Indices into the list of runs.
    # For each entrant of the first member: the figures that `Run.shown` lists, and its games.
    results: list[tuple[list[Estimate], int]]


def _entrant_keys(run: Run) -> list[tuple[str, int]]:
    """Returns a key for each entrant that is the same across runs, whatever its label and place in the line-up."""
    sources = run.manifest.sources
    strategies = [replace(s, sealed=False) for s in run.plan.strategies]  # Sealing does not make a different bot.
    identities = [s.identity + repr(sorted(sources[s.source].opened.items())) for s in strategies]
    seen: dict[str, int] = {}
    keys = []
    for identity in identities:
        seen[identity] = seen.get(identity, 0) + 1
        keys.append((identity, seen[identity]))
    return keys


def _design(run: Run) -> Hashable:
    keys, plan = _entrant_keys(run), run.plan
    rules = [repr(plan.variants[table.variant].for_players(len(table.entrants))) for table in plan.tables]
    tables = sorted(
        (rule, sorted(keys[e] for e in table.entrants)) for rule, table in zip(rules, plan.tables, strict=True)
    )
    return repr(tables), plan.independent, run.objective


def _pool(runs: Sequence[Run], members: list[int]) -> PooledRuns:
    places = [{key: entrant for entrant, key in enumerate(_entrant_keys(runs[index]))} for index in members]
    results = []
    for key in places[0]:
        entrants = [(runs[index], place[key]) for index, place in zip(members, places, strict=True)]
        games = sum(run.wins_and_games(entrant)[1].sum() for run, entrant in entrants)
        results.append(([figure.pooled(entrants) for figure in runs[members[0]].shown], round(games)))
    return PooledRuns(members, results)


def pool_runs(runs: Sequence[Run]) -> list[PooledRuns]:
    """Pools each set of runs with the same design. Runs with one seed share boards, so only the longest counts."""
    alike: dict[Hashable, dict[int, int]] = {}
    for index in sorted(range(len(runs)), key=lambda index: runs[index].contents.games):
        if runs[index].fixed_in_advance and runs[index].contents.games and not runs[index].contents.disqualified:
            alike.setdefault(_design(runs[index]), {})[runs[index].plan.seed] = index
    return [_pool(runs, sorted(by_seed.values())) for by_seed in alike.values() if len(by_seed) > 1]
