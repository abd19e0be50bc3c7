import sys
from functools import lru_cache

from rummysim.bot import *

sys.setrecursionlimit(10000)
INF = 10**9
M = []
for s in range(4):
    for r in range(11):
        M.append(7 << (13 * s + r))
for r in range(13):
    f = sum(1 << (13 * s + r) for s in range(4))
    M += [f ^ (1 << (13 * s + r)) for s in range(4)]
G = [[m for m in M if m >> i & 1] for i in range(52)]
P = [min(i % 13 + 1, 10) for i in range(52)]


def mk(cs):
    x = 0
    for c in cs:
        x |= 1 << c.index
    return x


@lru_cache(maxsize=None)
def dp(x):
    # min cost to cover x by triples, pairs (discounted) and singles
    if not x:
        return 0
    i = (x & -x).bit_length() - 1
    res = 20 + P[i] + dp(x ^ 1 << i)
    for m in G[i]:
        k = bin(x & m).count("1")
        if k == 3:
            res = min(res, dp(x & ~m))
        elif k == 2:
            res = min(res, 22 + P[i] + dp(x & ~m))
    return res


def draw(v):
    x, t = mk(v.hand), 1 << v.top.index
    if v.top in v.layoffs:
        return PILE
    b = min(dp((x | t) ^ 1 << c.index) for c in v.hand)
    return [STOCK, PILE][b + 20 < dp(x)]


def discard(v):
    x = mk(v.hand)
    ans = (INF, 0, None)
    for c in v.allowed:
        ans = min(ans, (dp(x ^ 1 << c.index), -c.index, c))
    return ans[2]
