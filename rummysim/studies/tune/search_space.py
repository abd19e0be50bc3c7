"""The search space maps a strategy's parameters to the unit cube and back."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rummysim.bots.parameters import Parameter
from rummysim.common.values import Setting
from rummysim.stats.intervals import Floats

Axis = dict[str, Any]  # A parameter's kind, with its low, high and log, or its choices. The manifest stores it.


def axis_of(parameter: Parameter) -> Axis:
    allowed = parameter.range
    if allowed.choices:
        return {"kind": allowed.kind.__name__, "choices": list(allowed.choices)}
    return {"kind": allowed.kind.__name__, "low": allowed.low, "high": allowed.high} | (
        {"log": True} if parameter.log else {}
    )


def _ends(axis: Axis) -> tuple[float, float]:
    """Returns an axis's ends, on its log scale if it has one. Each integer or boolean gets a slice of width 1."""
    margin = 0 if axis["kind"] == "float" else 0.5
    low, high = axis["low"] - margin, axis["high"] + margin
    return (math.log(low), math.log(high)) if axis.get("log") else (low, high)


def _place(axis: Axis, value: Any) -> float:
    low, high = _ends(axis)
    return float(((math.log(value) if axis.get("log") else value) - low) / (high - low))


def _value(axis: Axis, place: float) -> Setting:
    (start, end), low, high = _ends(axis), axis["low"], axis["high"]
    exact = math.exp(start + place * (end - start)) if axis.get("log") else start + place * (end - start)
    if axis["kind"] == "float":
        digits = 4 - math.floor(math.log10(exact if axis.get("log") else high - low))
        return float(min(max(round(exact, digits), low), high))
    whole = int(min(max(math.floor(exact + 0.5), low), high))
    return bool(whole) if axis["kind"] == "bool" else whole


class Space:
    """A `Space` is the unit cube of a search. Choices have no order, so each gets a dimension; the highest wins."""

    def __init__(self, axes: dict[str, Axis]) -> None:
        self.axes = axes
        self.dimensions = sum(len(axis.get("choices", [0])) for axis in axes.values())

    @property
    def is_a_line(self) -> bool:
        return self.dimensions == 1 and next(iter(self.axes.values()))["kind"] != "bool"

    def point(self, values: dict[str, Setting]) -> Floats:
        places = []
        for name, axis in self.axes.items():
            if "choices" in axis:
                places += [0.5 + 0.1 * (choice == values[name]) for choice in axis["choices"]]
            else:
                places.append(_place(axis, values[name]))
        # CMA-ES needs two dimensions.
        return np.array(places + [0.5] * (2 - len(places)))

    def values(self, point: Floats) -> dict[str, Setting]:
        values, places = {}, point.tolist()
        for name, axis in self.axes.items():
            own, places = places[: (count := len(axis.get("choices", [0])))], places[count:]
            values[name] = (
                axis["choices"][np.argmax(own)] if "choices" in axis else _value(axis, min(max(own[0], 0), 1))
            )
        return values

    def neighbours(self, values: dict[str, Setting]) -> Iterator[tuple[str, Setting]]:
        """Yields (name, value) for each parameter moved a quarter of its range either way, or to another choice."""
        for name, axis in self.axes.items():
            ends = axis.get("choices")
            if not ends:
                step = 0.25 if axis["kind"] == "float" else max(0.25, 1 / (axis["high"] - axis["low"] + 1))
                ends = sorted(
                    {_value(axis, min(max(_place(axis, values[name]) + sign * step, 0), 1)) for sign in (-1, 1)}
                )
            yield from ((name, value) for value in ends if value != values[name])
