"""The champion's forward pass. Plain loops over 32-bit numbers vectorise, and give the same bits on every machine."""

from typing import Any

import numpy as np

from ._features import OPTION, SITUATION

WIDE, NARROW = 128, 32  # The units of the two hidden layers.
_ZERO = np.float32(0)


class Network:
    """Each pass over a layer adds four inputs, since it is loading and storing the sums that takes the time."""

    def __init__(self) -> None:
        self.context, self.wide = np.zeros(WIDE, np.float32), np.zeros(WIDE, np.float32)
        self.narrow = np.zeros(NARROW, np.float32)
        self.rows, self.signals = np.zeros(SITUATION + 4, np.int64), np.zeros(SITUATION + 4, np.float32)

    def gather(self, inputs: Any, start: int, size: int, first_row: int) -> int:
        """Lists the inputs that are not 0, which are about half, and returns their number."""
        count, rows, signals = 0, self.rows, self.signals
        for place in range(size):
            signal = inputs[start + place]
            rows[count], signals[count] = first_row + place, signal
            count += int(signal != 0)
        for place in range(count, count + 3):
            signals[place] = 0
        return count

    def add_gathered(self, sums: Any, weights: Any, kind: int, count: int) -> None:
        rows, signals = self.rows, self.signals
        for n in range(0, count, 4):
            a, b, c, d = rows[n], rows[n + 1], rows[n + 2], rows[n + 3]
            p, q, r, s = signals[n], signals[n + 1], signals[n + 2], signals[n + 3]
            for unit in range(WIDE):
                half = sums[unit] + p * weights[kind, a, unit] + q * weights[kind, b, unit]
                sums[unit] = half + r * weights[kind, c, unit] + s * weights[kind, d, unit]

    def see_situation(self, weights: Any, kind: int, inputs: Any) -> None:
        for unit in range(WIDE):
            self.context[unit] = _ZERO
        self.add_gathered(self.context, weights, kind, self.gather(inputs, 0, SITUATION, 0))

    def see_option(self, weights: Any, kind: int, inputs: Any, start: int) -> None:
        wide = self.wide
        for unit in range(WIDE):
            wide[unit] = self.context[unit]
        self.add_gathered(wide, weights, kind, self.gather(inputs, start, OPTION, SITUATION))
        for unit in range(WIDE):
            wide[unit] = max(wide[unit], _ZERO)

    def rating(self, weights: Any, last: Any, kind: int) -> Any:
        wide, narrow = self.wide, self.narrow
        for unit in range(NARROW):
            narrow[unit] = weights[kind, WIDE, unit]
        for four in range(WIDE // 4):
            n = 4 * four
            p, q, r, s = wide[n], wide[n + 1], wide[n + 2], wide[n + 3]
            for unit in range(NARROW):
                half = narrow[unit] + p * weights[kind, n, unit] + q * weights[kind, n + 1, unit]
                narrow[unit] = half + r * weights[kind, n + 2, unit] + s * weights[kind, n + 3, unit]
        total = _ZERO
        for unit in range(NARROW):
            total += max(narrow[unit], _ZERO) * last[kind, unit]
        return total
