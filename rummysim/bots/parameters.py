"""This module declares a strategy's parameters and checks their values."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import Range, Setting, canonical, read_number, unique_keys

_WIDE = 1000  # A range whose ends are this many times apart gets a log scale, unless it is told otherwise.
_UNBOUNDED = 2**53


@dataclass(frozen=True)
class Parameter:
    default: Setting
    range: Range
    about: str
    tuned: bool
    log: bool = False  # A search goes by factors, not by steps.

    def annotated(self, annotation: object) -> "Parameter":
        """Returns the parameter as a real number if it is annotated so, as in `weight: float = param(1, 0, 5)`."""
        if annotation not in (float, "float") or self.range.kind is not int or self.range.choices:
            return self
        real = dataclasses.replace(self.range, kind=float)
        return dataclasses.replace(self, default=float(self.default), range=real)


def _one_of(default: Setting, choices: Sequence[Setting]) -> Range:
    kinds = {type(choice) for choice in choices}
    if isinstance(choices, str) or not (kinds == {str} or kinds <= {int, float}):
        raise TypeError('choices must be a list of words, or else of numbers, as in choices=["bold", "safe"]')
    if len(set(choices)) < max(len(choices), 2) or default not in choices:
        raise ValueError(f"choices must be two or more different values, with the default {quoted(default)} among them")
    kind = float if float in kinds else kinds.pop()
    return Range(kind, choices=tuple(map(kind, choices)))


def param(
    default: Setting,
    low: float | None = None,
    high: float | None = None,
    about: str = "",
    *,
    tuned: bool = True,
    log: bool | None = None,
    choices: Sequence[Setting] | None = None,
) -> Any:
    """Declares a number with its range, a switch, or one of some choices. `tune` leaves it alone if not `tuned`.

    >>> class Me:
    ...     caution: float = param(0.5, 0, 3, "How much it wants to be rid of each point")
    ...     noise: float = param(0.01, 0.001, 0.5, log=True)
    ...     style: str = param("safe", choices=["safe", "bold"])
    """
    if choices is not None:
        if low is not None or high is not None or log:
            raise TypeError("a parameter has either choices or a range")
        allowed = _one_of(default, choices)
        return Parameter(allowed.kind(default), allowed, about, tuned)
    if isinstance(default, bool):
        return Parameter(default, Range(bool), about, tuned)
    if isinstance(default, str):
        raise TypeError('a word needs choices, as in param("safe", choices=["safe", "bold"])')
    if low is None or high is None:
        raise TypeError("a number needs a range, as in param(0.4, 0, 1)")
    if not (-(2**62) < low <= default <= high < math.inf and low < high < 2**62):
        raise ValueError(f"param({default}, {low}, {high}) must have its default in a finite, rising range")
    if log and low <= 0:
        raise ValueError("a log scale needs a range that starts above 0")
    kind = int if all(isinstance(number, int) for number in (default, low, high)) else float
    return Parameter(
        kind(default), Range(kind, low, high), about, tuned, 0 < low * _WIDE <= high if log is None else log
    )


def declare(name: str, given: object) -> Parameter:
    """Returns the parameter for a table of `param`'s arguments or a bare value, as in a program's TOML file."""
    if isinstance(given, bool | str | int | float):
        if not isinstance(given, str) and not abs(given) <= _UNBOUNDED:
            raise InputError(f"{name} is past the limit of {_UNBOUNDED:,}. Put it in quotes to send it as text.")
        allowed = Range(bool) if type(given) is bool else Range(type(given), -_UNBOUNDED, _UNBOUNDED)
        return Parameter(given, allowed, "", False)
    known = ["default", "low", "high", "about", "tuned", "log", "choices"]
    if not isinstance(given, dict) or "default" not in (given := unique_keys(given)):
        raise InputError(f"{name} needs a value, or a table like {{ default = 0.5, low = 0, high = 1 }}.")
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{name} has an unknown key {quoted(unknown[0])}. {suggestion(unknown[0], known)}")
    numbers = [key for key in ("default", "low", "high") if isinstance(given.get(key), str) and "choices" not in given]
    for key in numbers:
        if (number := read_number(given[key])) is not None:
            given[key] = int(number) if given[key].strip().lstrip("+-").isdecimal() else float(number)
    given |= {key: Range(bool).read(f"{name}'s {key}", given[key]) for key in ("tuned", "log") if key in given}
    given["about"] = str(given.get("about", ""))
    try:
        declared: Parameter = param(**given)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be declared so: {error}.") from None
    return declared


def declaration(parameter: Parameter) -> object:
    """Returns the parameter as the table or the bare value that `declare` reads."""
    allowed, value = parameter.range, parameter.default
    if not has_range(parameter):
        return value
    limits = {"low": allowed.low, "high": allowed.high, "log": parameter.log} if allowed.kind is not bool else {}
    scale = {"choices": list(allowed.choices)} if allowed.choices else limits
    return {"default": value, **scale, "about": parameter.about, "tuned": parameter.tuned}


def has_range(parameter: Parameter) -> bool:
    """Returns whether the parameter has a range to search. A program's bare number or text has none."""
    return (parameter.range.low, parameter.range.high) != (-_UNBOUNDED, _UNBOUNDED)


def find_parameter(owner: str, declared: Mapping[str, Parameter], name: str) -> str:
    """Returns the declared spelling of a parameter's name."""
    spellings = {canonical(known): known for known in declared}
    if found := name if name in declared else spellings.get(canonical(name)):
        return found
    hint = suggestion(name, declared) if declared else "It declares none."
    raise InputError(f"{owner} has no parameter {quoted(name)}. {hint}")


def checked_values(owner: str, declared: Mapping[str, Parameter], given: Mapping[str, object]) -> dict[str, Setting]:
    """Returns a value for every declared parameter: the given one, checked, or else the default."""
    values = {name: parameter.default for name, parameter in declared.items()}
    for written, value in given.items():
        name = find_parameter(owner, declared, written)
        values[name] = declared[name].range.read(f"{owner}'s {name}", value)
    return values
