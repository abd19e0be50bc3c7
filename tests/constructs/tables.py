from collections import Counter, OrderedDict, defaultdict

from constructs.inputs import real, whole, wholes
from rummysim.bot import ALL_CARDS, Card

WORTH = {(card.rank, card.suit): card.index / 7 for card in ALL_CARDS}
BY_NAME = {"early": {"keep": 1, "throw": 0.5}, "late": {"keep": -2, "throw": 3}}
FACES = {11, 12, 13, 1, 40, 8}
RED_ACES = frozenset({Card("Ad"), Card("Ah")})


def global_tables(view):
    weights = BY_NAME["early" if view.turn < 4 else "late"]
    return WORTH[view.top.rank, view.top.suit], weights["keep"], list(weights.items()), view.top in RED_ACES, FACES


def a_missing_key_raises(view):
    return WORTH[view.random_below(20), 0]


def entries_keep_their_order(view):
    table = {}
    for _ in range(120):
        key = whole(view, 25)
        if view.random() < 0.4:
            table.pop(key, None)
        else:
            table[key] = table.get(key, 0) + 0.5
    return table, list(table), list(table.values()), table.popitem()


def equal_keys_are_one(view):
    table = {1: "int", 2.0: "float"}
    table[True], table[2], table[whole(view, 3) / 1] = "bool", "int", "last"
    return table


def dictionary_methods(view):
    a, b = dict.fromkeys(wholes(view), 1), {key: real(view) for key in wholes(view)}
    a.update(b)
    a.setdefault(3, None)
    del a[3]
    return a, {**b, **a}, a | b, a == b, a.copy(), max(b, key=b.get, default=0), dict(zip("abc", b))


def dictionaries_by_keyword(view):
    table = dict(draw=view.turn, lay=0.5)
    table.update(discard=2)
    return table


def a_dictionary_changes_during_a_loop(view):
    table = dict.fromkeys(wholes(view, 3), 0)
    for key in table:
        table[key * (key > 0)] = 1
    return table


def key_views(view):
    a, b = dict.fromkeys(wholes(view, 9, 4)), dict.fromkeys(wholes(view, 9, 4))
    return a.keys() - b.keys(), 1 in a.keys(), len(a.items()), list(reversed(a))


def groups_of_cards(view):
    groups, sizes = defaultdict(list), defaultdict(lambda: defaultdict(int))
    for card in view.hand:
        groups[card.suit].append(card)
        sizes[card.suit][card.points] += 1
    return len(groups[0]), groups, sizes, groups.get(9)


def counters(view):
    a, b = Counter(wholes(view, 20, 3)), Counter(card.suit for card in view.hand)
    a[9] += 0
    return a, a[77], a.most_common(), a.most_common(2), a + b, a - b, a.total(), list(b.elements()), a & b, a | b


def counters_change(view):
    a = Counter(wholes(view, 20, 3))
    a.update(wholes(view, 5, 3))
    a.subtract(wholes(view, 9, 3))
    before = dict(a)
    a += Counter([1])
    return before, a


def sets_loop_in_pythons_order(view):
    items = set()
    for _ in range(view.random_below(200)):
        if view.random() < 0.3:
            items.discard(whole(view, 60))
        else:
            items.add(whole(view, 60))
    return items, items.copy(), items.pop(), items.pop(), set(list(items))


def sets_of_other_things(view):
    return set(view.hand), {(c.rank, c.suit) for c in view.hand}, {c.rank / 3 for c in view.hand}, set(view.table)


def set_displays(view):
    return {40, 8, 16, 0}, {view.stock, 8, 16}, [n for n in {40, 8, 16, 0, 24}], {*view.hand, view.top}


def loops_over_set_displays(view):
    seen = []
    for n in {40, 8, 16, 0, 24}:
        seen += [m for m in {8, 0}] + [m for _ in "a" for m in {40, 8, 16, -n, 24}] + [m for m in {32 + 8, 8, 16, 0}]
    for n in {8, 0}:
        seen.append(n)
    return seen, list(n for n in {40, 8, 16, 0, 24})


def set_operators(view):
    a, b = set(wholes(view, 40, 30)), set(wholes(view, 12, 30))
    return a | b, a & b, a - b, b - a, a ^ b, b <= a, b < a | b, a == b, a.isdisjoint(b)


def set_methods(view):
    a, b = set(wholes(view, 40, 30)), wholes(view, 30, 30)
    return a.union(b), a.intersection(b), a.difference(b), a.symmetric_difference(b), a.issuperset(b), a.issubset(b)


def unions_of_many(view):
    return set().union(*[wholes(view) for _ in view.hand])


def sets_change(view):
    a = set(wholes(view, 40, 30))
    shown = []
    for _ in range(3):
        a |= set(wholes(view, 20, 30))
        a -= set(wholes(view, 30, 30))
        shown.append(list(a))
        a ^= set(wholes(view, 9, 30))
        a.update(wholes(view))
        shown.append(list(a))
        a &= set(wholes(view, 90, 30))
    return shown, a


def frozensets_as_keys(view):
    table = {frozenset(wholes(view, 2, 1)): n for n in range(6)}
    return table, set(table), frozenset([1]) in table


def sets_of_strings(view):
    names = {str(card)[0] for card in view.hand}
    return "A" in names, len(names), sorted(names)


def operators_of_keys(view):
    ours, theirs = {card.index * 8: 1 for card in view.hand}, {card.index * 8: 1 for card in view.hand | view.pile}
    few, many = set(list(ours)[::-2]), set(theirs)
    common = ours.keys() & few, ours.keys() & many, many & ours.keys(), ours.keys() & theirs.keys()
    return common, theirs.keys() & ours.keys(), ours.keys() | many, many - ours.keys(), ours.keys() & [0, 8, 16]


def ordered_dictionaries(view):
    table = OrderedDict((card, card.rank) for card in view.hand)
    before = table.copy()
    table.move_to_end(view.hand.lowest)
    equal = table == before, table == dict(before)
    table.move_to_end(view.hand.highest, last=False)
    return equal, table.popitem(last=False), table.popitem(), table


def several_sets_at_once(view):
    sets = [{card.index * 8 for card in view.hand | view.pile if card.suit != suit} for suit in range(3)]
    return set.union(*sets), sets[0].intersection(sets[1], list(sets[2])), sets[0].difference([0, 8], sets[1])
