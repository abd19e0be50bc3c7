"""This module evaluates networks with two hidden layers and one output, and computes their gradients."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Layers = list[Floats]  # The first layer's bias is an input, and the second's is its last row.


def new_layers(inputs: int, wide: int, narrow: int, chance: np.random.Generator) -> Layers:
    shapes, scales = [(inputs, wide), (wide + 1, narrow), (narrow, 1)], [inputs**-0.5, (2 / wide) ** 0.5, 0.02]
    return [chance.normal(0, scale, shape).astype(np.float32) for shape, scale in zip(shapes, scales, strict=True)]


class Pass:
    """A `Pass` is a forward pass over rows of inputs. It keeps the outputs and what their gradient needs."""

    def __init__(self, layers: Layers, inputs: Any) -> None:
        first, second, last = self._layers = layers
        self._inputs = np.asarray(inputs, np.float32)
        self._wide = np.maximum(self._inputs @ first, 0)
        self._narrow = np.maximum(self._wide @ second[:-1] + second[-1], 0)
        self.outputs: Floats = self._narrow @ last[:, 0]

    def gradient(self, slopes: Any) -> Layers:
        """Returns the gradient of each layer. `slopes` says how much each output should rise."""
        _, second, last = self._layers
        column = np.asarray(slopes, np.float32)[:, None]
        at_narrow = column * last.T
        at_narrow *= self._narrow > 0
        at_wide = at_narrow @ second[:-1].T
        at_wide *= self._wide > 0
        at_second = np.vstack([self._wide.T @ at_narrow, at_narrow.sum(axis=0)])
        return [self._inputs.T @ at_wide, at_second, self._narrow.T @ column]
