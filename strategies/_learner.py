"""The champion as `train` seats it: it explores, and writes down each decision and the options that had a chance."""

import math

import numpy as np

from rummysim.bot import Cards, View

from ._features import OPTION, SITUATION
from ._judge import MOST_OPTIONS, Judge, Options, discard, draw, empty_layers, knock, lay, show

__all__ = ["Me", "discard", "draw", "knock", "lay", "show"]

GAMES = ["basic", "gin"]
MOST_DECISIONS = 10_000
KIND, SEAT, ROWS, CHOSEN, BEST_ROW, STRAYED = range(6)  # What is noted of a decision.
_STRAYING = 0.005  # The share of its moves that are random, from which it learns what a blunder costs.
_LEAST_CHANCE = 0.01  # Beside that of the best option.


class Me(Judge):
    first, second, last = empty_layers()
    temperature = 1.0
    straying = False
    decided = 0
    written = 0
    decisions = np.zeros((MOST_DECISIONS, 6), np.int16)
    situations = np.zeros((MOST_DECISIONS, SITUATION), np.float32)
    rows = np.zeros((6 * MOST_DECISIONS, OPTION), np.float32)
    chances = np.zeros(6 * MOST_DECISIONS, np.float32)
    weights = np.zeros(MOST_OPTIONS)

    def discards_worth_a_thought(self, view: View) -> Cards:
        self.straying = view.random() < _STRAYING
        return view.allowed if self.straying else self.shortlist(view, view.hand, view.allowed)

    def heat(self, options: Options) -> float:
        return self.temperature

    def weigh_chances(self, options: Options) -> float:
        best, total = options.best(), 0.0
        for option in range(options.count):
            weight = math.exp(min(options.ratings[option] - options.ratings[best], 0.0) / self.heat(options))
            self.weights[option] = weight if option == best or (options.finish < 0 and weight > _LEAST_CHANCE) else 0.0
            total += self.weights[option]
        return total

    def choose(self, view: View, options: Options) -> int:
        total, best = self.weigh_chances(options), options.best()
        straying = self.straying if options is self.discards else view.random() < _STRAYING
        chosen, mark = best, total * view.random()
        for option in range(options.count):
            if 0 <= mark < self.weights[option]:
                chosen = option
            mark -= self.weights[option]
        if straying:
            chosen = view.random_below(options.count)
        self.write(view, options, chosen, best, total)
        return chosen

    def write(self, view: View, options: Options, chosen: int, best: int, total: float) -> None:
        notes, number, first = self.decisions, self.decided, self.written
        notes[number, KIND], notes[number, SEAT], notes[number, STRAYED] = (
            options.kind,
            view.seat,
            not self.weights[chosen],
        )
        for place in range(SITUATION):
            self.situations[number, place] = self.situation.values[place]
        for option in range(options.count):
            if option == chosen:
                notes[number, CHOSEN] = self.written - first
            if option == best:
                notes[number, BEST_ROW] = self.written - first
            if self.weights[option] or option == chosen:
                row = self.written
                for place in range(OPTION):
                    self.rows[row, place] = options.inputs.values[option * OPTION + place]
                self.chances[row] = self.weights[option] / total
                self.written += 1
        notes[number, ROWS] = self.written - first
        self.decided += 1
