"""A network with two hidden layers, its gradient, and Adam: all that the champion's training needs."""

from typing import Any

import numpy as np


class Network:
    def __init__(self, inputs: int, wide: int, narrow: int, chance: np.random.Generator) -> None:
        shapes = [(inputs, wide), (wide + 1, narrow), (narrow,)]
        scales = [inputs**-0.5, (2 / wide) ** 0.5, 0.05]
        self.weights = [
            chance.normal(0, scale, shape).astype(np.float32) for shape, scale in zip(shapes, scales, strict=True)
        ]
        self._means = [np.zeros_like(layer) for layer in self.weights]
        self._squares = [np.zeros_like(layer) for layer in self.weights]
        self._steps = 0

    def rate(self, inputs: Any) -> Any:
        first, second, last = self.weights
        self._inputs, self._wide = inputs, np.maximum(inputs @ first, 0)
        self._narrow = np.maximum(self._wide @ second[:-1] + second[-1], 0)
        return self._narrow @ last

    def improve(self, slopes: Any, learning_rate: float) -> None:
        """One step uphill. `slopes` says how much each of the latest ratings should rise."""
        _, second, last = self.weights
        slopes = slopes.astype(np.float32)
        at_narrow = np.outer(slopes, last) * (self._narrow > 0)
        at_wide = (at_narrow @ second[:-1].T) * (self._wide > 0)
        gradients = [
            self._inputs.T @ at_wide,
            np.vstack([self._wide.T @ at_narrow, at_narrow.sum(axis=0)]),
            slopes @ self._narrow,
        ]
        self._steps += 1
        learning_rate *= (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, gradient, mean, square in zip(self.weights, gradients, self._means, self._squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer += learning_rate * mean / (np.sqrt(square) + 1e-5)
