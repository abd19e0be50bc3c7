"""Sets of strings, whose order is that of PYTHONHASHSEED=0."""

import enum

FACES = {"J", "Q", "K", "ace", ("T", 10)}
WORTH = {"A": 1, "K": 10, ("K", "s"): 11}


class Style(enum.Enum):
    SAFE, BOLD, WILD = range(3)


def hashes(view):
    texts = [str(view.hand)[: view.turn * 3], "é" * view.turn, "♠a" * view.turn, "🂡" * view.turn, "12345678"]
    return [hash(text) for text in texts], hash((str(view.top), 1))


def loops_over_sets(view):
    names = {str(card) for card in view.hand}
    others = set(str(view.unseen).split())
    return names, names | others, others - {"As"}, {name[0] for name in names}.pop(), {(n, 1) for n in names}


def sets_made_beforehand(view):
    return FACES, FACES & {str(card)[0] for card in view.hand}, [suit for suit in {"c", "d", "h", "s"}]


def sets_and_dictionaries(view):
    ranks = {str(card)[0] for card in view.hand}
    return ranks.difference(WORTH), WORTH.keys() - ranks, WORTH.get((str(view.top)[0], "s")), set(WORTH)


def sets_of_enums(view):
    return {Style(card.rank % 3) for card in view.hand}
