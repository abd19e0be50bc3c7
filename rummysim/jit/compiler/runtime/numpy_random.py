"""This module implements `numpy.random`: the draws that RandomState and Generator make from their random bits."""

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from rummysim.jit import seeding
from rummysim.jit.compiler.runtime import arrays
from rummysim.jit.compiler.runtime.arithmetic import NUMBERS, real
from rummysim.jit.compiler.runtime.array_tools import ROUNDS_EACH_STEP
from rummysim.jit.compiler.runtime.pcg import Pcg
from rummysim.jit.compiler.runtime.primitives import (
    Inline,
    bail,
    by_kind,
    convert,
    item_classes,
    refuse,
    replaces,
    static,
)
from rummysim.jit.compiler.runtime.text import Text
from rummysim.jit.compiler.runtime.twister import LOW_HALF, Twister, take_number
from rummysim.jit.decorators import Value

_GLOBAL = np.random.mtrand._rand


@by_kind
def _drawn(size: Any, dtype: Any, draw: Any) -> Any:
    """Returns one result of `draw` if `size` is None, and otherwise an array of results."""
    if size is None:
        return draw()
    made = np.empty(size, dtype)
    for place in range(made.size):
        made._data[place] = convert(draw(), dtype)  # type: ignore[attr-defined]
    return made


def _require_plain_rounding() -> None:
    if not ROUNDS_EACH_STEP:
        refuse("NumPy's uniform, normal and beta numbers do not compile on this kind of CPU; use those of `random`")


def _are_objects(*classes: type) -> bool:
    """Returns whether NumPy would keep values of these classes as objects, as it does cards, at compile time."""
    return bool(classes) and all(issubclass(cls, Value) and not hasattr(cls, "__len__") for cls in classes)


class _Objects(Inline):
    """`_Objects` stands for an array of cards, moves or strings, and can only be read."""

    _stands_for = np.ndarray
    _items: Any

    def _refuse(self, *others: Any) -> Any:
        refuse("an array of cards, moves or strings compiles only to be read; make a list of it")

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        yield from self._items

    def __getitem__(self, key: Any) -> Any:
        return _Objects(self._items[key]) if isinstance(key, slice) else self._items[key]

    def tolist(self) -> Any:
        return [*self._items]

    __bool__ = __eq__ = __hash__ = _refuse


@by_kind
def _population(given: Any) -> Any:
    if isinstance(given, int | np.integer):
        return range(given)
    if isinstance(given, list | tuple):
        items: Any = [*given]
        if static(_are_objects, *item_classes(items._items)):
            return items
    array = arrays.as_array(given)
    if array.ndim != 1:
        refuse("NumPy's draws among the rows of an array do not compile; draw the rows' numbers")
    return array


class _Word(Text):
    _stands_for = np.str_


def _are_words(given: Any) -> Any:
    items: Any = [*given] if isinstance(given, list | tuple) else [0]
    return static(operator.eq, item_classes(items._items), (str,))


def _words(given: Any) -> Any:
    if any(word.endswith("\0") for word in given):  # NumPy would cut off a final NUL.
        bail()
    return [_Word(word._letters, len(word)) for word in given]


def _chances(given: Any, size: int) -> Any:
    """Returns the probabilities as floats. Bails if their sum is nearly so far from 1 that NumPy would raise."""
    chances = [real(chance) for chance in given]
    is_single = isinstance(given, np.ndarray) and given._dtype is np.float32  # type: ignore[attr-defined]
    if len(chances) != size or not abs(sum(chances) - 1) < (3.4e-4 if is_single else 1.48e-8) or min(chances) < 0:
        bail()
    return chances


def _bounds(chances: Any) -> Any:
    total, sums = 0.0, []
    for chance in chances:
        total += chance
        sums.append(total)
    return [part / total for part in sums]


class _Draws:
    """`_Draws` has the methods that RandomState and Generator share."""

    def _masked(self: Any, most: int) -> Any:
        if most > LOW_HALF:
            bail()
        mask, number = (1 << most.bit_length()) - 1, 0
        while most and (number := self._half() & mask) > most:
            pass
        return number

    def _wholes(self: Any, low: Any, high: Any, size: Any, past: int) -> Any:
        first = 0 if high is None else operator.index(low)
        most = operator.index(low if high is None else high) - past - first
        if most < 0:
            bail()
        return _drawn(size, np.int64, lambda: first + self._up_to(most))

    def random(self: Any, size: Any = None) -> Any:
        return _drawn(size, np.float64, self._fraction)

    def uniform(self: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        _require_plain_rounding()
        start, width = real(low), real(high) - real(low)
        if not 0 <= width < math.inf:
            bail()
        return _drawn(size, np.float64, lambda: start + width * self._fraction())

    def standard_normal(self: Any, size: Any = None) -> Any:
        _require_plain_rounding()
        return _drawn(size, np.float64, self._normal)

    def normal(self: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        _require_plain_rounding()
        middle, spread = real(loc), real(scale)
        if math.copysign(1, spread) < 0:
            bail()
        return _drawn(size, np.float64, lambda: middle + spread * self._normal())

    @by_kind
    def shuffle(self: Any, x: Any) -> None:
        if not (isinstance(x, list) or (isinstance(x, np.ndarray) and x.ndim == 1)):
            refuse("NumPy's shuffle compiles only for a list, or an array with one axis; shuffle the places")
        for place in range(len(x) - 1, 0, -1):
            other = self._masked(place)
            x[place], x[other] = x[other], x[place]

    @by_kind
    def permutation(self: Any, x: Any) -> Any:
        items = _population(x)
        made = items if isinstance(items, list) else np.arange(len(items)) if isinstance(items, range) else items.copy()
        self.shuffle(made)
        return _Objects(made) if isinstance(made, list) else made

    def _by_chance(self: Any, bounds: Any) -> int:
        drawn = self._fraction()
        return sum(bound <= drawn for bound in bounds)

    def _distinct_by_chance(self, chances: Any, count: int) -> Any:
        """Draws `count` different places by `chances`. Each round draws all that are missing, and keeps the new."""
        if sum(chance > 0 for chance in chances) < count:
            bail()
        places: list[int] = []
        while len(places) < count:
            bounds = _bounds(chances)
            for _ in range(count - len(places)):
                if chances[place := self._by_chance(bounds)]:
                    places.append(place)
                    chances[place] = 0.0
        return places

    def _places(self: Any, size: int, count: int, replace: Any, p: Any) -> Any:
        if not size or count < 0 or (count > size and not replace):
            bail()
        if p is None:
            return [self._up_to(size - 1) for _ in range(count)] if replace else self._distinct(size, count)
        if not replace:
            return self._distinct_by_chance(_chances(p, size), count)
        bounds = _bounds(_chances(p, size))
        return [self._by_chance(bounds) for _ in range(count)]

    @by_kind
    def choice(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        items = _words(a) if _are_words(a) else _population(a)
        places = self._places(len(items), 1 if size is None else operator.index(size), replace, p)
        if size is None:
            return items[places[0]]
        if isinstance(items, list):
            return _Objects([items[place] for place in places])
        chosen = arrays.as_array(places, np.int64)
        return chosen if isinstance(items, range) else items[chosen]


def _seed_of(given: Any, limit: int) -> int:
    if not isinstance(given, NUMBERS):
        refuse("a seed of {} does not compile; use a whole number", given)
    if not 0 <= (number := operator.index(given)) <= limit:  # type: ignore[arg-type]
        bail()
    return number


class RandomState(_Draws, Twister):
    _stands_for = seeding.numpys_state

    def _sow(self, key: int) -> None:
        self._start_from_halves(key, 2)

    @by_kind
    def seed(self, seed: Any = None) -> None:
        self._unseed(take_number() if seed is None else 0)
        if seed is not None:
            self._start_from(_seed_of(seed, LOW_HALF))

    def _normal(self) -> Any:
        """Draws a standard normal number by Marsaglia's polar method."""
        self._has_spare = not self._has_spare
        if not self._has_spare:
            return self._spare
        while True:
            x, y = 2.0 * self._fraction() - 1.0, 2.0 * self._fraction() - 1.0
            if 0.0 < (square := x * x + y * y) < 1.0:
                factor = math.sqrt(-2.0 * math.log(square) / square)
                self._spare = factor * x
                return factor * y

    def _exponential(self) -> Any:
        return -math.log(1.0 - self._fraction())

    def _gamma(self, shape: float) -> Any:
        """Draws from a gamma distribution with a shape above 1, by Marsaglia and Tsang's method."""
        middle = shape - 1.0 / 3.0
        spread = 1.0 / math.sqrt(9 * middle)
        while True:
            normal = self._normal()
            if (root := 1.0 + spread * normal) > 0.0:
                cube, square, drawn = root * root * root, normal * normal, self._fraction()
                if drawn < 1.0 - 0.0331 * square * square:
                    return middle * cube
                if math.log(drawn) < 0.5 * normal * normal + middle * (1.0 - cube + math.log(cube)):
                    return middle * cube

    def _any_gamma(self, shape: float) -> Any:
        if shape >= 1.0:
            return self._gamma(shape) if shape > 1.0 else self._exponential()
        while True:
            drawn, bound = self._fraction(), self._exponential()
            extra = 0.0 if drawn <= 1.0 - shape else -math.log((1 - drawn) / shape)
            number = (drawn if drawn <= 1.0 - shape else 1.0 - shape + shape * extra) ** (1.0 / shape)
            if number <= bound + extra:
                return number

    def _beta(self, a: float, b: float) -> Any:
        """Draws from a beta distribution by Johnk's method, or as a ratio of gammas."""
        while a <= 1.0 and b <= 1.0:
            part, rest = self._fraction() ** (1.0 / a), self._fraction() ** (1.0 / b)
            if not part + rest:
                bail()
            if part + rest <= 1.0:
                return part / (part + rest)
        part = self._any_gamma(a)
        return part / (part + self._any_gamma(b))

    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        _require_plain_rounding()
        if not (0 < real(a) < math.inf and 0 < real(b) < math.inf):
            bail()
        return _drawn(size, np.float64, lambda: self._beta(real(a), real(b)))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        if math.copysign(1, real(scale)) < 0:
            bail()
        return _drawn(size, np.float64, lambda: real(scale) * self._exponential())

    def _distinct(self, size: int, count: int) -> Any:
        places = [*range(size)]
        self.shuffle(places)
        return places[:count]

    def rand(self, *shape: Any) -> Any:
        return self.random(shape if len(shape) else None)

    def randn(self, *shape: Any) -> Any:
        return self.standard_normal(shape if len(shape) else None)

    def randint(self, low: Any, high: Any = None, size: Any = None) -> Any:
        return self._wholes(low, high, size, 1)

    _up_to, random_sample = _Draws._masked, _Draws.random


class Generator(_Draws, Pcg):
    _stands_for = np.random.Generator

    def _distinct(self, size: int, count: int) -> Any:
        """Returns `count` different places below `size`, drawn by Floyd's method and then shuffled."""
        if size > 10_000:
            bail()
        places: list[int] = []
        for last in range(size - count, size):
            place = self._up_to(last)
            places.append(last if place in places else place)
        for place in range(count - 1, 0, -1):
            other = self._up_to(place)
            places[place], places[other] = places[other], places[place]
        return places

    def integers(self, low: Any, high: Any = None, size: Any = None, *, endpoint: Any = False) -> Any:
        drawn = self._wholes(low, high, size, 0 if endpoint else 1)
        return np.int64(drawn) if isinstance(drawn, int) else drawn


@replaces(seeding.numpys_state, seeding.RandomState)
def make_random_state(seed: Any = None) -> RandomState:
    made = RandomState()
    made.seed(seed)
    return made


@replaces(seeding.numpys_seed, seeding.seed)
def seed_globally(seed: Any = None) -> None:
    _GLOBAL.seed(seed)


@replaces(seeding.numpys_default_rng, seeding.default_rng)
@by_kind
def make_generator(seed: Any = None) -> Generator:
    made = Generator(take_number() if seed is None else 0)
    if seed is not None:
        made._sow(_seed_of(seed, 2**63 - 1))
    return made
