"""A strategy's declared parameters."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rummysim.errors import InputError, quoted, suggestion
from rummysim.values import Range, Setting, canonical


@dataclass(frozen=True)
class Parameter:
    default: Setting
    range: Range
    about: str
    tuned: bool

    def annotated(self, annotation: object) -> "Parameter":
        """`weight: float = param(1, 0, 5)` is a real number, though it is written with whole ones."""
        if annotation not in (float, "float") or self.range.kind is not int:
            return self
        real = dataclasses.replace(self.range, kind=float)
        return dataclasses.replace(self, default=float(self.default), range=real)


def param(
    default: Setting, low: float | None = None, high: float | None = None, about: str = "", *, tuned: bool = True
) -> Any:
    """Declares a number with its range, or a switch. `tune` leaves it alone, unless asked, if not `tuned`.

    >>> class Me:
    ...     caution: float = param(0.5, 0, 3, "How much it wants to be rid of each point")
    """
    if isinstance(default, bool):
        return Parameter(default, Range(bool), about, tuned)
    if low is None or high is None:
        raise TypeError("a number needs a range, as in param(0.4, 0, 1)")
    if not (-(2**62) < low <= default <= high < math.inf and low < high < 2**62):
        raise ValueError(f"param({default}, {low}, {high}) must have its default in a finite, rising range")
    kind = int if all(isinstance(number, int) for number in (default, low, high)) else float
    return Parameter(kind(default), Range(kind, low, high), about, tuned)


def find_parameter(owner: str, declared: Mapping[str, Parameter], name: str) -> str:
    """The declared spelling of a parameter's name."""
    spellings = {canonical(known): known for known in declared}
    if found := name if name in declared else spellings.get(canonical(name)):
        return found
    hint = suggestion(name, declared) if declared else "It declares none."
    raise InputError(f"{owner} has no parameter {quoted(name)}. {hint}")


def settle(owner: str, declared: Mapping[str, Parameter], given: Mapping[str, object]) -> dict[str, Setting]:
    """A checked value for every declared parameter."""
    values = {name: parameter.default for name, parameter in declared.items()}
    for written, value in given.items():
        name = find_parameter(owner, declared, written)
        values[name] = declared[name].range.read(f"{owner}'s {name}", value)
    return values
