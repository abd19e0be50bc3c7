"""This module analyses who beats whom, as a directed graph and as a zero-sum game."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from rummysim.stats.intervals import Floats

Edges = NDArray[np.bool_]


def reachable(edges: Edges) -> Edges:
    """Returns, for each pair of nodes, whether a path leads from the first to the second. A path may be empty."""
    paths = edges | np.eye(len(edges), dtype=bool)
    for via in range(len(edges)):
        paths |= paths[:, via, None] & paths[via]
    return paths


def _shortest_cycle(edges: Edges, start: int) -> tuple[int, ...]:
    paths: deque[tuple[int, ...]] = deque([(start,)])
    seen = {start}
    while paths:
        path = paths.popleft()
        if edges[path[-1], start]:
            first = path.index(min(path))
            return path[first:] + path[:first]
        for node in map(int, np.flatnonzero(edges[path[-1]])):
            if node not in seen:
                seen.add(node)
                paths.append((*path, node))
    return ()


def cycles(edges: Edges) -> list[tuple[int, ...]]:
    """Returns the shortest cycle through each node that lies on a cycle."""
    found = {_shortest_cycle(edges, node) for node in range(len(edges))}
    return sorted(found - {()}, key=lambda cycle: (len(cycle), cycle))


def nash_mixture(results: Floats) -> Floats:
    """Returns how often to field each entrant, so that no single entrant beats the mixture. `results` is by pair."""
    from scipy.optimize import linprog

    count = len(results)
    solved = linprog(np.zeros(count), (results - results.T) / 2, np.zeros(count), np.ones((1, count)), [1])
    weights: Floats = np.maximum(solved.x, 0)
    return weights / weights.sum()  # type: ignore[no-any-return]
