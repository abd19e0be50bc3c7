"""A bot's `random` and `numpy.random` are seeded by the game, so no two games draw alike and one seed repeats them all.

A generator that would take the system's entropy gets a number instead, and is seeded from that and the game's seed.
Machine code does the same, in `compiler/runtime/twister.py`.
"""

import contextlib
import functools
import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummysim.jit.splitmix import derive

# Generators are numbered from these starts: while the bot's file loads, while `me` is made, and during moves.
_IN_LOADING, _IN_ME, IN_MOVES = 2, 1 << 32, 2 << 32
_FOR_NUMPY = 3 << 32  # NumPy is counted apart, since it also asks for entropy that it never uses.
_LOADING_SEED = 0x5EED_0F_F11E
TWISTER_WORDS = 624

PYTHON, LEGACY, MODERN = "Random", "RandomState", "Generator"
_GLOBAL: tuple[Any, ...] = random._inst, np.random.mtrand._rand
_seed_python = random.Random.seed
numpys_state, numpys_seed, numpys_default_rng = np.random.RandomState, np.random.seed, np.random.default_rng


@dataclass
class _Game:
    seed: int
    next_number: int
    next_for_numpy: int = _FOR_NUMPY
    made: list[tuple[Any, int]] = field(default_factory=list)  # The generators made with `me`, and their numbers.


_game = _Game(_LOADING_SEED, _IN_LOADING)
_numbered = {id(generator): (generator, number) for number, generator in enumerate(_GLOBAL)}


def key_of(seed: int, number: int) -> int:
    return derive(seed, number) & 2**63 - 1


def _sow(generator: Any, number: int) -> Any:
    key = key_of(_game.seed, number)
    if isinstance(generator, random.Random):
        _seed_python(generator, key)
    elif isinstance(generator, numpys_state):
        numpys_state.seed(generator, [key & 0xFFFF_FFFF, key >> 32])  # A single number may have only 32 bits.
    else:
        generator.bit_generator.state = np.random.PCG64(key).state
    return generator


def _take_number() -> int:
    _game.next_number += 1
    return _game.next_number - 1


def _entropy(bits: int) -> int:
    _game.next_for_numpy += 1
    return key_of(_game.seed, _game.next_for_numpy - 1)


def _note(generator: Any, number: int | None) -> None:
    """Records that a generator has been seeded: from its `number`, or by the bot if `number` is None."""
    if _game.next_number < _IN_ME and generator not in _GLOBAL:
        _numbered.pop(id(generator), None)
        if number is not None:
            _numbered[id(generator)] = generator, number
    elif _IN_ME <= _game.next_number < IN_MOVES and number is not None:
        _game.made.append((generator, number))


def _unseeded(generator: Any) -> Any:
    _note(generator, number := _take_number())
    return _sow(generator, number)


@functools.wraps(_seed_python)
def _seed_random(self: Any, a: Any = None, version: int = 2) -> None:
    if a is None:
        _unseeded(self)
    else:
        _seed_python(self, a, version)
        _note(self, None)


class _LikeNumpys(type):
    def __instancecheck__(cls, thing: Any) -> bool:
        return isinstance(thing, numpys_state) if cls is RandomState else super().__instancecheck__(thing)


class RandomState(np.random.RandomState, metaclass=_LikeNumpys):
    """This subclass is seeded by the game when given no seed. It exists because NumPy's own class cannot be patched."""

    def __init__(self, seed: Any = None) -> None:
        super().__init__(0 if seed is None else seed)
        if seed is None:
            _unseeded(self)

    def seed(self, seed: Any = None) -> None:
        if seed is None:
            _unseeded(self)
        else:
            super().seed(seed)
            _note(self, None)


def seed(seed: Any = None) -> None:
    if seed is None:
        _unseeded(_GLOBAL[1])
    else:
        numpys_seed(seed)


def default_rng(seed: Any = None) -> Any:
    return _unseeded(numpys_default_rng(0)) if seed is None else numpys_default_rng(seed)


# This maps what `install` puts in `numpy.random` to the original that it replaces.
STAND_INS: dict[Any, Any] = {RandomState: numpys_state, seed: numpys_seed, default_rng: numpys_default_rng}


def install() -> None:
    """Patches `random` and `numpy.random` to take their seeds from the game. Call it once, before the bot loads."""
    random.Random.seed = _seed_random  # type: ignore[method-assign]
    random.seed = _GLOBAL[0].seed
    for stand_in in STAND_INS:
        setattr(np.random, stand_in.__name__, stand_in)
    # All other ways to make one of NumPy's generators come here for entropy.
    vars(np.random.bit_generator)["randbits"] = _entropy
    for number, generator in enumerate(_GLOBAL):
        _sow(generator, number)


def start_game(seed: int) -> None:
    """Seeds the global generators, and those made while the bot loaded, for a new game. Call it before `me` is made."""
    vars(_game).update(vars(_Game(seed, _IN_ME)))
    for generator, number in _numbered.values():
        _sow(generator, number)


def start_moves() -> None:
    """Restarts the numbering of generators once `me` is made, since machine code cannot know how many `me` took."""
    _game.next_number = IN_MOVES


def kind_of(thing: Any) -> str | None:
    """Returns PYTHON, LEGACY or MODERN for a generator that `describe` can take, and None for anything else."""
    if type(thing) is random.Random:
        return PYTHON
    if type(thing) in (numpys_state, RandomState) and type(thing._bit_generator) is np.random.MT19937:
        return LEGACY
    return MODERN if type(thing) is np.random.Generator and type(thing.bit_generator) is np.random.PCG64 else None


def _state_of(generator: Any) -> tuple[Any, ...]:
    if isinstance(generator, random.Random):
        _, words, spare = random.Random.getstate(generator)
        return words[:-1], words[-1], spare
    if isinstance(generator, numpys_state):
        state: Any = generator.get_state()
        return tuple(state[1].tolist()), int(state[2]), float(state[4]) if state[3] else None
    state = generator.bit_generator.state
    return state["state"]["state"], state["state"]["inc"], state["uinteger"] if state["has_uint32"] else None


def _blank(kind: str) -> Any:
    return {PYTHON: random.Random, LEGACY: numpys_state, MODERN: numpys_default_rng}[kind](0)


def _is_fresh(generator: Any, number: int) -> bool:
    kind = kind_of(generator)
    return kind is not None and _state_of(generator) == _state_of(_sow(_blank(kind), number))


def is_untouched() -> bool:
    """Returns whether making `me` has left each generator that depends on the game as it was seeded."""
    used = [pair for pair in (*_numbered.values(), *_game.made) if kind_of(pair[0]) and not _is_fresh(*pair)]
    # To copy a generator, Python makes an unseeded one and gives it the other's state.
    return all(id(one) not in _numbered and _number_of(one) is not None for one, _ in used)


def _number_of(generator: Any) -> int | None:
    if id(generator) in _numbered:
        return _numbered[id(generator)][1]
    if not _IN_ME <= _game.next_number < IN_MOVES:
        return None
    # The generator is recognised by its state, since `me` may hold a copy.
    numbers = [*(number for _, number in _numbered.values()), *range(_IN_ME, _game.next_number)]
    numbers += range(_FOR_NUMPY, _game.next_for_numpy) if kind_of(generator) == MODERN else ()
    return next((number for number in numbers if _is_fresh(generator, number)), None)


def describe(generator: Any) -> tuple[str, str, Any]:
    """Returns (kind, "global" or "numbered", number) or (kind, "fixed", state). Call it before `start_moves`."""
    if not (kind := kind_of(generator)):
        raise ValueError(f"a {type(generator).__name__} of this kind cannot be described")
    if (number := _number_of(generator)) is None:
        return kind, "fixed", _state_of(generator)
    return kind, "global" if generator in _GLOBAL else "numbered", number


def _is_below(number: Any, limit: int) -> bool:
    return type(number) is int and 0 <= number < limit


def _with_state(kind: str, state: Any) -> Any:
    generator, (first, second, spare) = _blank(kind), state
    if kind == MODERN:
        if not (_is_below(first, 2**128) and _is_below(second, 2**128) and second % 2):
            raise ValueError
        if spare is not None and not _is_below(spare, 2**32):
            raise ValueError
        extra = {"has_uint32": int(spare is not None), "uinteger": spare or 0}
        generator.bit_generator.state = {"bit_generator": "PCG64", "state": {"state": first, "inc": second}} | extra
        return generator
    if len(first) != TWISTER_WORDS or not all(_is_below(word, 2**32) for word in first):
        raise ValueError
    if not _is_below(second, TWISTER_WORDS + 1) or not (spare is None or type(spare) is float):
        raise ValueError
    if kind == PYTHON:
        generator.setstate((3, (*first, second), spare))
    else:
        generator.set_state(("MT19937", list(first), second, spare is not None, 0.0 if spare is None else spare))
    return generator


def rebuild(plain: Any) -> Any:
    """Returns a generator for which `describe` returns `plain`. Raises ValueError if there is no such generator."""
    with contextlib.suppress(KeyError, TypeError, ValueError):
        kind, how, detail = plain
        if how == "fixed":
            return _with_state(kind, detail)
        if how == "global" and _is_below(detail, len(_GLOBAL)) and kind == kind_of(_GLOBAL[detail]):
            return _GLOBAL[detail]
        if how == "numbered" and _is_below(detail, 2 * _FOR_NUMPY):
            generator = _blank(kind)
            _numbered[id(generator)] = generator, detail
            return generator
    raise ValueError("that describes no generator of random numbers")
