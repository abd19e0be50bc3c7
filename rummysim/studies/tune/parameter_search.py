"""`tune` searches by CMA-ES, or by root finding when a single numeric parameter must give a target win rate."""

import dataclasses
import logging
import math
from collections.abc import Sequence

import numpy as np

from rummysim.common.errors import StrategyError
from rummysim.common.values import Setting
from rummysim.report.wording import wording_of
from rummysim.runs.plans.plan import Table, with_own_boards
from rummysim.runs.progress import Update, showing_progress
from rummysim.runs.results.figures import FIGURES, Figure
from rummysim.runs.results.totals import Totals
from rummysim.runs.runner import Runner
from rummysim.runs.tallies.total import Tallies
from rummysim.stats.dose_response import Response
from rummysim.stats.intervals import Floats, ratio
from rummysim.studies.tune.results import BEFORE, TuneSettings
from rummysim.studies.tune.search_log import Generation, Probe, read_search, write_search
from rummysim.studies.tune.search_space import Space

log = logging.getLogger("rummysim")

SEARCH_SHARE, PROBE_SHARE, CHECK_SHARE = 0.78, 0.08, 0.14
_FIRST_STEP = 0.2  # As a share of each parameter's range.
# Shares of the search's games: the first generation's, and the most for any generation.
_FIRST_GENERATION, _LARGEST_GENERATION = 1 / 150, 1 / 20
_GROWTH = 1.4
_TOO_NOISY = 0.35
_PROBE_BOARDS = 2**39
# Root finding: the values in the first scan, the steps that bracket the guess, and each step's share of the games left.
_GRID, _BRACKETS, _ROOT_SHARES = 7, 2, (0.12, 0.12, 0.12, 0.15, 0.2, 0.3, 0.5)
_LEAST_PROBE_BOARDS = 20


def _population(dimensions: int) -> int:
    """Returns the number of candidates in a generation: twice CMA-ES's usual size, to average out noise."""
    return 2 * (4 + int(3 * math.log(max(dimensions, 2))))


def least_games(dimensions: int, games_a_round: int, root_finding: bool) -> int:
    if root_finding:
        return games_a_round * 6 * _GRID
    return games_a_round * max(8 * _population(dimensions), math.ceil((2 * dimensions + 1) / PROBE_SHARE))


def _noise_share(totals: Floats, games: Floats) -> float:
    """Returns the share of the variance between candidates that is luck. The arrays are by candidate and group."""
    played = games[0] > 0
    rates = ratio(totals[:, played], games[:, played])
    rates -= rates.mean(axis=0)
    spread = rates.mean(axis=1).var()
    if not spread or played.sum() < 2:
        return 1.0
    return min(1.0, float(rates.var(axis=1, ddof=1).mean() / played.sum() / spread))


class Search:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._manifest = runner, runner.folder.manifest
        self._settings = settings = TuneSettings(**self._manifest.settings)
        self._budget, self._target, self._space = settings.budget, settings.target_rate, Space(settings.space)
        self._own = self._manifest.plan.strategies[BEFORE]
        self._lineups = [table.entrants for table in self._manifest.plan.tables if table.entrants[0] == BEFORE]
        self._round_games = self._manifest.plan.round_games // 2  # For one candidate.
        self._log, self._figure = read_search(runner.folder.path), FIGURES[self._manifest.objective]

    def _play(
        self, candidates: Sequence[dict[str, Setting]], first_board: int, rounds: int, show: Update, note: str
    ) -> Figure:
        """Plays each candidate against all opponents on the same boards. The candidates are the last entrants."""
        runner, check = self._runner, self._manifest.plan
        label = self._settings.label
        label += " (tuned)" * any(entrant.label == label for entrant in check.strategies)
        entrants = [
            dataclasses.replace(self._own, label=label, parameters=self._own.parameters | c) for c in candidates
        ]
        numbers = range(len(check.strategies), len(check.strategies) + len(candidates))
        lineups = (
            tuple(number if e == BEFORE else e for e in lineup) for number in numbers for lineup in self._lineups
        )
        tables = tuple(Table(lineup, 0, first_board) for lineup in lineups)
        if check.independent:
            tables = with_own_boards(tables, first_board if first_board == _PROBE_BOARDS else self._log.games)
        plan = dataclasses.replace(check, rounds=rounds, strategies=(*check.strategies, *entrants), tables=tables)
        tallies, done = Tallies(), self._log.games
        for outcome in runner.scheduler.play(runner.pool.job(plan), [(0, plan.games)], more=self._budget - done):
            runner.check(outcome, replayable=False)
            tallies.add(outcome.tallies)
            done += len(outcome.rows)
            show(done, note)
        if out := runner.scheduler.disqualifications.since:
            raise StrategyError(f"The search cannot go on: {min(out)} keeps hanging or crashing.")
        runner.forget_failures()
        return self._figure(Totals(plan, tallies))

    def _measure(self, candidates: list[dict[str, Setting]], rounds: int, show: Update) -> Generation:
        past, words = self._log.generations, wording_of(self._figure)
        note = f"generation {len(past) + 1}"
        note += f", {words.title} {np.mean(past[-1].rates) * words.unit.scale:.1f}{words.unit.suffix}" if past else ""
        figure = self._play(candidates, sum(generation.rounds for generation in past), rounds, show, note)
        entrants = range(len(figure.run.labels))[-len(candidates) :]
        totals, games = (np.array(part) for part in zip(*map(figure.sums, entrants), strict=True))
        rates = totals.sum(axis=1) / games.sum(axis=1)
        losses = -np.array(list(map(figure.merit, entrants))) if self._target is None else abs(rates - self._target)
        noise = _noise_share(totals, games)
        return Generation(rounds, figure.run.plan.games, candidates, rates.tolist(), losses.tolist(), noise, {})

    def _next_rounds(self, population: int) -> int:
        """Returns the number of rounds for the next generation, or 0 when the search's budget is spent."""
        past, affordable = (self._log.generations, SEARCH_SHARE * self._budget / (population * self._round_games))
        rounds = affordable * _FIRST_GENERATION
        if past:
            rounds = past[-1].rounds * (_GROWTH if past[-1].noise > _TOO_NOISY else 1)
        rounds = math.ceil(min(rounds, affordable * _LARGEST_GENERATION))
        return rounds if sum(generation.rounds for generation in past) + rounds <= affordable else 0

    def _save(self) -> None:
        with self._runner.folder.writing():
            write_search(self._runner.folder.path, self._log)

    def _evolve(self, show: Update) -> dict[str, Setting]:
        from cmaes import CMA

        start, population = self._space.point(self._own.parameters), _population(self._space.dimensions)
        seed = int(np.random.SeedSequence(self._manifest.plan.seed).generate_state(1)[0])
        optimiser = CMA(start, _FIRST_STEP, population_size=population, seed=seed)
        stored, self._log.generations = self._log.generations, []
        centres = []
        while rounds := stored[0].rounds if stored else self._next_rounds(population):
            points = [optimiser.ask() for _ in range(population)]
            candidates = [self._space.values(point) for point in points]
            if stored and stored[0].candidates != candidates:
                log.warning("The search takes another path on this machine, so it goes on from an earlier point.")
                stored = []
            generation = stored.pop(0) if stored else self._measure(candidates, rounds, show)
            # Points outside the cube play as its edge, so that a best value at the edge can be reached.
            strays = [float(((point - np.clip(point, 0, 1)) ** 2).sum()) for point in points]
            scale = float(np.std(generation.losses)) / max(float(np.mean(strays)), 0.02) + 1e-9
            optimiser.tell(
                [(p, loss + scale * stray) for p, loss, stray in zip(points, generation.losses, strays, strict=True)]
            )
            centres.append(optimiser.mean.copy())
            self._log.generations.append(dataclasses.replace(generation, centre=self._space.values(centres[-1])))
            if not stored:
                self._save()
        # The centre wanders with the noise, so its last few positions are averaged.
        return self._space.values(np.mean(centres[-max(1, len(centres) // 8) :], axis=0))

    def _find_root(self, show: Update) -> dict[str, Setting]:
        """Finds the value that gives the target rate: scans the range, narrows it, then mostly plays the guess."""
        space, target, log = self._space, self._target or 0.0, self._log
        stored, log.generations, guess = log.generations, [], 0.0
        places = np.linspace(0, 1, _GRID)
        rounds_left = int((SEARCH_SHARE + PROBE_SHARE - self._probe_share) * self._budget) // self._round_games
        while stored or rounds_left >= len(places):
            step = len(log.generations)
            share = _ROOT_SHARES[step] if step < len(_ROOT_SHARES) else 1.0
            candidates = list({str(c): c for c in (space.values(np.array([place])) for place in places)}.values())
            rounds = max(1, int(share * rounds_left / len(candidates)))
            log.generations.append(generation := stored.pop(0) if stored else self._measure(candidates, rounds, show))
            rounds_left -= generation.games // self._round_games
            tried = [
                (space.point(c)[0], r, g.rounds * self._round_games)
                for g in log.generations
                for c, r in zip(g.candidates, g.rates, strict=True)
            ]
            response = Response(*np.array(tried).T)
            guess = response.root(target)
            log.generations[-1] = dataclasses.replace(generation, centre=space.values(np.array([guess])))
            if not stored:
                self._save()
            places = np.array([guess, *(response.around(target) if step < _BRACKETS else ())])
        return space.values(np.array([guess]))

    @property
    def _probe_share(self) -> float:
        """Returns the probes' share of the budget. A single parameter needs few games, but enough boards."""
        least = 2 * _LEAST_PROBE_BOARDS * self._round_games / self._budget
        return min(max(0.02, least), 0.2) if self._settings.root_finding else PROBE_SHARE

    def _probe(self, found: dict[str, Setting], show: Update) -> None:
        """Measures which parameters matter: each is moved alone, reset alone, and set alone among the old values."""
        moved = list(self._space.neighbours(found))
        if self._settings.root_finding:  # The search has shown where its one parameter makes the most difference.
            tried = [pair for g in self._log.generations for pair in zip(g.candidates, g.rates, strict=True)]
            others = [(values, rate) for values, rate in tried if values != found] or tried
            moved = list(max(others, key=lambda pair: abs(pair[1] - (self._target or 0)))[0].items())
        old = {name: self._own.parameters[name] for name in found}
        changed = [name for name in found if found[name] != old[name] and len(found) > 1]
        candidates = [found, *(found | {name: value} for name, value in moved), *[old] * bool(changed)]
        candidates += [one | {name: other[name]} for name in changed for one, other in ((found, old), (old, found))]
        candidates = [values for place, values in enumerate(candidates) if values not in candidates[:place]]
        rounds = max(1, int(self._probe_share * self._budget) // (len(candidates) * self._round_games))
        figure = self._play(candidates, _PROBE_BOARDS, rounds, show, "which parameters matter")

        def entrant(values: dict[str, Setting]) -> int:
            return len(figure.run.labels) - len(candidates) + candidates.index(values)

        for name in dict(moved):
            tried_here = {value: entrant(found | {name: value}) for other, value in moved if other == name}
            value = max(tried_here, key=lambda one: abs(figure.lead(tried_here[one], entrant(found)).value))
            rate, change = figure.of(tried_here[value]), figure.lead(tried_here[value], entrant(found))
            # The largest of several changes is picked, partly by luck, so its interval is widened.
            change = change.widened(len(tried_here)).between(rate, figure.of(entrant(found)))
            rate = rate.widened(len(tried_here)).within(*figure.limits)
            self._log.probes[name] = Probe(
                value, change.value, change.low, change.high, list(dataclasses.astuple(rate))
            )
        for name in changed:
            with_it, without = (found, old | {name: found[name]}), (found | {name: old[name]}, old)
            gain = figure.difference(list(map(entrant, with_it)), list(map(entrant, without)))
            self._log.gains[name] = list(dataclasses.astuple(gain))
        self._log.probe_games = figure.run.plan.games
        self._save()

    def run(self) -> dict[str, Setting]:
        """Runs the search, and returns all of the strategy's parameters, the searched ones at their best values."""
        self._log.probes, self._log.gains, self._log.probe_games = {}, {}, 0
        total = int((SEARCH_SHARE + PROBE_SHARE) * self._budget)
        with showing_progress(self._runner.pool.options.progress, self._log.games, total) as show:
            found = self._find_root(show) if self._settings.root_finding else self._evolve(show)
            self._probe(found, show)
        return self._own.parameters | found
