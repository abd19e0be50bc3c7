"""The compiler against Python: a table of constructs, random bots, and what it has to refuse."""

import inspect

import pytest
from constructs import arithmetic, arrays, functions, inputs, objects, refused, sequences, tables

from benchmarks.compiler.both_modes import compare, compare_random_bot
from benchmarks.compiler.generator import random_bot
from rummysim.bots.compiler.errors import NotCompilableError
from rummysim.bots.compiler.runtime.primitives import REPLACEMENTS

CONSTRUCTS = [
    pytest.param(function, id=f"{module.__name__.partition('.')[2]}.{name}")
    for module in (arithmetic, sequences, tables, functions, objects, arrays)
    for name, function in vars(module).items()
    if inspect.isfunction(function) and function.__module__ == module.__name__ and not name.startswith("_")
]


@pytest.mark.parametrize("function", CONSTRUCTS)
@pytest.mark.sampled(6)
def test_a_construct_means_what_it_does_in_python(function):
    found = compare(function)
    assert not found.differences
    assert found.agreed + found.given_back.total() > 0
    assert function.__name__.startswith("inexact_") or not found.given_back


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.sampled(4)
def test_a_random_bot_means_what_it_does_in_python(seed):
    found = compare_random_bot(seed)
    assert not found.differences, random_bot(seed)
    assert found.agreed + found.raised > found.given_back.total()


def test_the_comparison_sees_the_last_bit_and_the_type(monkeypatch):
    for wrong in (inputs.nearly_real, inputs.real_of_numpy):
        monkeypatch.setitem(REPLACEMENTS, id(inputs.real), wrong)
        assert not compare(arithmetic.division_of_floats).agreed


@pytest.mark.parametrize("function", refused.CURES, ids=lambda function: function.__name__)
def test_what_cannot_be_exact_is_refused_with_its_line_and_a_cure(function):
    with pytest.raises(NotCompilableError) as refusal:
        compare(function)
    line = function.__code__.co_firstlineno + 2
    assert str(refusal.value).startswith(f"refused.py, line {line}: ")
    assert refused.CURES[function] in str(refusal.value)
