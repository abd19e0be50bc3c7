"""The compiler against Python: a table of constructs, random bots, and what it has to refuse."""

import inspect
import itertools
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import unoptimised
from constructs import (
    arithmetic,
    arrays,
    chance,
    copies,
    functions,
    inputs,
    objects,
    output,
    refused,
    sequences,
    state,
    string_sets,
    tables,
)

from benchmarks.compiler.both_modes import compare, compare_loaded, compare_random_bot
from benchmarks.compiler.generator import random_bot
from benchmarks.compiler.hosted import compare_hosted, start_afresh
from rummysim.jit import seeding
from rummysim.jit.compiler.errors import NotCompilableError


def constructs_in(*modules):
    return [
        pytest.param(function, id=f"{module.__name__.partition('.')[2]}.{name}")
        for module in modules
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == module.__name__ and not name.startswith("_")
    ]


def assert_agrees(function, found):
    assert not found.differences
    assert found.agreed + found.given_back.total() > 0
    assert function.__name__.startswith("inexact_") or not found.given_back


@pytest.fixture(scope="module")
def host():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONHASHSEED", "0")
            pool.submit(int).result()
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def hosted(host, function):
    return host(unoptimised.call, compare_hosted, function.__module__, function.__name__)


@pytest.mark.parametrize("function", constructs_in(arithmetic, sequences, tables, functions, objects, arrays, copies))
def test_a_construct_means_what_it_does_in_python(function):
    assert_agrees(function, unoptimised.call(compare, function))


@pytest.mark.parametrize("function", constructs_in(state, chance, output, string_sets))
def test_a_construct_means_what_it_does_in_a_bots_host(function, host):
    assert_agrees(function, hosted(host, function))


def test_only_a_bot_with_state_remembers(host):
    assert all(
        hosted(host, one).remembers for one in (state.rebound_globals, state.default_arguments, chance.fractions)
    )
    assert not compare(objects.inheritance).remembers


@pytest.mark.parametrize("seed", range(6))
def test_a_random_bot_means_what_it_does_in_python(seed):
    found = compare_random_bot(seed)
    assert not found.differences, random_bot(seed)
    assert found.agreed + found.raised > found.given_back.total()


def test_the_comparison_sees_the_last_bit_and_the_type():
    for wrong in (inputs.nearly_real, inputs.real_of_numpy):
        versions = itertools.chain([wrong], itertools.repeat(inputs.real))  # The first is the one that is compiled.
        assert not compare_loaded(lambda versions=versions: (next(versions), None)).agreed


@pytest.mark.parametrize("function", refused.CURES, ids=lambda function: function.__name__)
def test_what_cannot_be_exact_is_refused_with_its_line_and_a_cure(function):
    with pytest.raises(NotCompilableError) as refusal:
        compare(function)
    line = function.__code__.co_firstlineno + 2
    assert str(refusal.value).startswith(f"refused.py, line {line}: ")
    assert refused.CURES[function] in str(refusal.value)


def test_a_cached_function_may_not_read_what_changes():
    with pytest.raises(NotCompilableError, match="take the cache off"):
        compare(refused.a_cache_of_random_numbers)


def first_draws(*seeds):
    start_afresh()
    random.seed(42)
    free = [random, np.random, random.Random(), np.random.RandomState(), np.random.default_rng()]
    rows = []
    for seed in seeds:
        seeding.start_game(seed)
        late = [random.Random(), np.random.RandomState(), np.random.Generator(np.random.PCG64())]
        assert seeding.is_untouched()
        seeding.start_moves()
        rows.append([one.random() for one in (*free, *late, random.Random(), np.random.default_rng())])
        assert not seeding.is_untouched()
    return rows


def test_each_game_and_generator_has_its_own_numbers_and_a_seed_repeats_them(host):
    first, second, again = host(first_draws, -5, 2**63 - 1, -5)
    assert first == again
    assert len({*first, *second}) == 2 * len(first)


def descriptions():
    start_afresh()
    return [seeding.describe(one) for one in (random._inst, np.random.mtrand._rand, np.random.default_rng())]


def test_a_generator_is_rebuilt_as_it_was_described(host):
    for plain in host(descriptions):
        assert seeding.describe(seeding.rebuild(plain)) == plain
    python, old, new = random.Random(1), np.random.RandomState(1), np.random.default_rng(1)
    for source, draw in ((python, "gauss"), (old, "normal"), (new, "integers")):
        getattr(source, draw)(0, 9)
        twin = seeding.rebuild(seeding.describe(source))
        assert [getattr(twin, draw)(0, 9) for _ in range(3)] == [getattr(source, draw)(0, 9) for _ in range(3)]


@pytest.mark.parametrize(
    "plain",
    [
        None,
        ("Random", "global", 1),
        ("Random", "numbered", -1),
        ("Other", "numbered", 2),
        ("Random", "fixed", ([1] * 623, 0, None)),
        ("Random", "fixed", ([1] * 624, 0, "1")),
        ("RandomState", "fixed", ([1] * 624, 625, None)),
        ("RandomState", "fixed", ([2**32] * 624, 0, None)),
        ("Generator", "fixed", (2**128, 1, None)),
        ("Generator", "fixed", (1, 1, -1)),
    ],
)
def test_a_false_description_of_a_generator_is_refused(plain):
    with pytest.raises(ValueError, match="describes no generator"):
        seeding.rebuild(plain)
