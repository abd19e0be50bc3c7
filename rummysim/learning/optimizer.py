"""SOAP (Vyas and others, 2024) is Adam in the axes along which a layer's gradients are uncorrelated."""

import numpy as np

from rummysim.learning.networks import Floats

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_BETWEEN_TURNS = 20


class Optimizer:
    """An `Optimizer` runs SOAP for one layer. Its attributes are its whole state."""

    def __init__(self, layer: Floats) -> None:
        self.mean, self.square = np.zeros_like(layer), np.zeros_like(layer)
        self.row_axes, self.column_axes = (np.eye(size, dtype=np.float32) for size in layer.shape)
        self.row_spread, self.column_spread = np.zeros_like(self.row_axes), np.zeros_like(self.column_axes)

    def _turn_axes(self) -> None:
        rows, columns = (
            np.linalg.eigh(spread.astype(float))[1].astype(np.float32)
            for spread in (self.row_spread, self.column_spread)
        )
        self.square = (rows.T @ self.row_axes) ** 2 @ self.square @ (self.column_axes.T @ columns) ** 2
        self.row_axes, self.column_axes = rows, columns

    def direction(self, gradient: Floats, step: int) -> Floats:
        """Returns the uphill direction for `gradient`, with entries of about 1 at most. `step` counts from 1."""
        self.row_spread += (1 - _MEMORY) * (gradient @ gradient.T - self.row_spread)
        self.column_spread += (1 - _MEMORY) * (gradient.T @ gradient - self.column_spread)
        if step % _STEPS_BETWEEN_TURNS == 0:
            self._turn_axes()
        self.mean += (1 - _MOMENTUM) * (gradient - self.mean)
        self.square += (1 - _MEMORY) * ((self.row_axes.T @ gradient @ self.column_axes) ** 2 - self.square)
        # The floor keeps an input that has hardly been seen from taking full steps on rounding errors.
        floor = 1e-3 * np.sqrt(self.square.mean()) + 1e-12
        turned = self.row_axes.T @ self.mean @ self.column_axes / (np.sqrt(self.square) + floor)
        unbiased = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
        direction: Floats = np.float32(unbiased) * (self.row_axes @ turned @ self.column_axes.T)
        return direction
