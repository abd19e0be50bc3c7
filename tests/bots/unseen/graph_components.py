# Model the hand as a graph: vertices = cards, edge if two cards could be in the same meld.
# Throw from the smallest connected component (BFS).
import functools
from collections import deque

from rummysim.bot import PILE, STOCK, layable

calls = {}


def counted(func):
    @functools.wraps(func)
    def wrapper(*args, **kwargs):
        calls[func.__name__] = calls.get(func.__name__, 0) + 1
        return func(*args, **kwargs)

    return wrapper


@counted
def build_graph(cards):
    graph = {}
    for u in cards:
        graph.setdefault(u, [])
        for v in cards:
            if u != v and (u.rank == v.rank or u.suit == v.suit and abs(u.rank - v.rank) <= 2):
                graph[u].append(v)
    return graph


@counted
def components(graph):
    visited = set()
    result = []
    for start in graph.keys():
        if start in visited:
            continue
        comp = []
        queue = deque([start])
        visited.add(start)
        while queue:
            u = queue.popleft()
            comp.append(u)
            for v in graph[u]:
                if v not in visited:
                    visited.add(v)
                    queue.append(v)
        result.append(comp)
    return result


def draw(view):
    bigger = view.hand | view.top
    if view.top in layable(view, bigger):
        return PILE
    graph = build_graph(bigger)
    has_isolated = any(len(edges) == 0 for edges in graph.values())
    if len(graph[view.top]) >= 3 and has_isolated:
        return PILE
    return STOCK


def discard(view):
    graph = build_graph(view.hand)
    size = {card: len(comp) for comp in components(graph) for card in comp}
    return min(view.allowed, key=lambda c: (size[c], len(graph[c]), -c.rank))


def game_ended(view):
    print("function calls:", calls)
