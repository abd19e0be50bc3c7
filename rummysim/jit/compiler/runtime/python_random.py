"""This module implements Python's `random`, whose functions are the methods of one global generator."""

import bisect
import itertools
import math
import operator
import random
from typing import Any

from rummysim.jit.compiler.errors import OVERFLOW
from rummysim.jit.compiler.runtime.primitives import ABSENT, bail, by_kind, refuse, replaces
from rummysim.jit.compiler.runtime.twister import Twister, take_number

_NORMAL_BOUND = 4 * math.exp(-0.5) / math.sqrt(2.0)
_LOG_4, _GAMMA_BOUND = math.log(4.0), 1.0 + math.log(4.5)


class Random(Twister):
    _stands_for = random.Random

    def _sow(self, key: int) -> None:
        self._start_from_halves(key, 2 if key >> 32 else 1)

    @by_kind
    def seed(self, a: Any = None) -> None:
        self._unseed(take_number() if a is None else 0)
        if isinstance(a, int | float):
            self._sow(abs(int(a)) if isinstance(a, int) else _natural(hash(a)))
        elif a is not None:
            refuse("a seed of {} does not compile; use a whole number", a)

    def random(self) -> Any:
        return self._fraction()

    def getrandbits(self, k: Any, /) -> Any:
        if not 0 <= (count := operator.index(k)) < 64:
            bail(OVERFLOW)
        if count <= 32:
            return self._half() >> 32 - count if count else 0
        return self._half() | self._half() >> 64 - count << 32

    def _below(self, bound: int) -> Any:
        while (number := self.getrandbits(bound.bit_length())) >= bound:
            pass
        return number

    def randrange(self, start: Any, stop: Any = None, step: Any = ABSENT) -> Any:
        if stop is None and step is not ABSENT:
            bail()
        numbers = range(start) if stop is None else range(start, stop, 1 if step is ABSENT else step)
        if not numbers:
            raise ValueError
        return numbers.start + numbers.step * self._below(len(numbers))

    def randint(self, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    @by_kind
    def choice(self, seq: Any) -> Any:
        if not len(seq):
            raise IndexError
        return seq[self._below(len(seq))]

    def shuffle(self, x: Any) -> None:
        for place in range(len(x) - 1, 0, -1):
            other = self._below(place + 1)
            x[place], x[other] = x[other], x[place]

    @by_kind
    def sample(self, population: Any, k: Any) -> Any:
        if not isinstance(population, list | tuple | range | str):
            refuse("random.sample is given {}; make a list of it", population)
        size, count = len(population), operator.index(k)
        if not 0 <= count <= size:
            raise ValueError
        # Python draws from a shrinking list, unless a set of the places drawn would take less memory.
        table = 1
        while table < 3 * count:
            table *= 4
        if size > 21 + (table if count > 5 else 0):
            places: list[int] = []
            while len(places) < count:
                if (place := self._below(size)) not in places:
                    places.append(place)
            return [population[place] for place in places]
        pool, chosen = [*population], []
        for left in range(size, size - count, -1):
            place = self._below(left)
            chosen.append(pool[place])
            pool[place] = pool[left - 1]
        return chosen

    @by_kind
    def choices(self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
        size = len(population)
        if weights is None and cum_weights is None:
            return [population[math.floor(self._fraction() * size)] for _ in range(k)]
        if weights is not None and cum_weights is not None:
            bail()
        bounds = cum_weights if weights is None else [*itertools.accumulate(weights)]
        if len(bounds) != size:
            raise ValueError
        total = bounds[-1] + 0.0
        if total <= 0.0 or not math.isfinite(total):
            raise ValueError
        return [population[bisect.bisect(bounds, self._fraction() * total, 0, size - 1)] for _ in range(k)]

    def uniform(self, a: Any, b: Any) -> Any:
        return a + (b - a) * self._fraction()

    def triangular(self, low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
        drawn = self._fraction()
        if mode is not None and high == low:
            bail()
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if drawn > peak:
            return high + (low - high) * math.sqrt((1.0 - drawn) * (1.0 - peak))
        return low + (high - low) * math.sqrt(drawn * peak)

    def expovariate(self, lambd: Any) -> Any:
        return -math.log(1.0 - self._fraction()) / lambd

    def gauss(self, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        self._has_spare = not self._has_spare
        if not self._has_spare:
            return mu + self._spare * sigma
        angle = self._fraction() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - self._fraction()))
        self._spare = math.sin(angle) * radius
        return mu + math.cos(angle) * radius * sigma

    def normalvariate(self, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        """Draws a normal number by Kinderman and Monahan's ratio of uniform numbers."""
        while True:
            above, below = self._fraction(), 1.0 - self._fraction()
            ratio = _NORMAL_BOUND * (above - 0.5) / below
            if ratio * ratio / 4.0 <= -math.log(below):
                return mu + ratio * sigma

    def gammavariate(self, alpha: Any, beta: Any) -> Any:
        if alpha <= 0.0 or beta <= 0.0:
            raise ValueError
        if alpha == 1.0:
            return -math.log(1.0 - self._fraction()) * beta
        return (self._large_gamma(alpha) if alpha > 1.0 else self._small_gamma(alpha)) * beta

    def _large_gamma(self, shape: Any) -> Any:
        """Draws from a gamma distribution with a shape above 1, by Cheng's method."""
        root = math.sqrt(2.0 * shape - 1.0)
        while True:
            if 1e-7 < (first := self._fraction()) < 0.9999999:
                product = first * first * (1.0 - self._fraction())
                logit = math.log(first / (1.0 - first)) / root
                number = shape * math.exp(logit)
                bound = shape - _LOG_4 + (shape + root) * logit - number
                if bound + _GAMMA_BOUND - 4.5 * product >= 0.0 or bound >= math.log(product):
                    return number

    def _small_gamma(self, shape: Any) -> Any:
        """Draws from a gamma distribution with a shape below 1, by Ahrens and Dieter's method."""
        span = (math.e + shape) / math.e
        while True:
            point = span * self._fraction()
            number = point ** (1.0 / shape) if point <= 1.0 else -math.log((span - point) / shape)
            if self._fraction() <= (math.exp(-number) if point <= 1.0 else number ** (shape - 1.0)):
                return number

    def betavariate(self, alpha: Any, beta: Any) -> Any:
        part = self.gammavariate(alpha, 1.0)
        return part / (part + self.gammavariate(beta, 1.0)) if part else 0.0


def _natural(number: int) -> int:
    if number < 0:
        bail(OVERFLOW)
    return number


@replaces(random.Random)
def make_random(x: Any = None) -> Random:
    made = Random()
    made.seed(x)
    return made
