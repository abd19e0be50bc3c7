import bisect
import copy
import heapq
import itertools
import operator
from collections import deque
from functools import reduce

from constructs.inputs import real, whole, wholes
from rummysim.bot import Cards

POINTS = [0, *(min(rank, 10) for rank in range(1, 14))]
GRID = ((1, 2.5), (3, 4))


def a_list_of_ints_takes_floats(view):
    worth = [0] * 14
    for card in view.hand:
        worth[card.rank] += 0.6
    return worth


def lists_are_not_arrays(view):
    a, b = wholes(view, 3), wholes(view, 3)
    return a + b, a * 2, 2 * b, a == b, a < b, a * -1


def lists_are_shared(view):
    a = wholes(view)
    b, c = a, a[:]
    b += [1]
    c = c + [2]
    return a, b, c, a is b, a is c


def rows_are_shared(view):
    shared, apart = [[0] * 2] * 3, [[0] * 2 for _ in range(3)]
    for grid in (shared, apart):
        grid[view.random_below(3)][1] += 1
    return shared, apart


def indexes(view):
    return wholes(view)[whole(view, 8)], POINTS[view.top.rank], GRID[view.turn % 2][view.stock % 2]


def slices(view):
    a, i, j = wholes(view), whole(view, 14), whole(view, 14)
    return a[i:j], a[i:], a[:j], a[i : j : whole(view, 3)], tuple(a)[i:j], list(range(20)[i:j])


def slices_change(view):
    a = wholes(view)
    a[whole(view, 9) : whole(view, 9)] = wholes(view, 3)
    del a[whole(view, 9) : whole(view, 9)]
    a[::2] = [0.5] * len(a[::2])
    return a


def list_methods(view):
    a = wholes(view, 30, 3)
    a.insert(whole(view), 9)
    a.extend(a)
    a.remove(1)
    a.reverse()
    return a.pop(), a.pop(whole(view, 5)), a.index(2), a.count(0), a.copy()


def a_list_grows_during_a_loop(view):
    a = wholes(view)
    for item in a:
        if item > 5:
            a.append(item - 6)
        elif item < -9:
            a.remove(item)
    return a


def mixed_lists(view):
    return [view.top, None, 1, 2.0, "text", (1, view.hand)][view.random_below(6)]


def ties_keep_their_order(view):
    cards = list(view.unseen)
    by_points = sorted(cards, key=lambda card: card.points)
    cards.sort(key=lambda card: card.suit % 2, reverse=True)
    return by_points, cards, max(cards, key=lambda c: c.points), min(cards, key=lambda c: -c.points)


def tuples_compare(view):
    rows = [(whole(view, 1), real(view) > 0, card) for card in view.hand]
    return sorted(rows), max(rows), rows[0] <= rows[1], (1, 2) < (1, 2, view.turn)


def inexact_sorting_by_subsets(view):
    return sorted(set(wholes(view, 3, 1)) for _ in range(3))


def inexact_sorting_with_nan(view):
    return sorted([real(view), float("nan") if view.turn % 2 else 0.0, real(view)])


def unpacking(view):
    first, *middle, last = wholes(view, 6)
    (a, b), c = (first, last), middle
    a, b = b, a + b
    return a, b, c, [*middle, *view.hand], (*middle, 1)


def unpacking_counts(view):
    a, b = wholes(view, 3)
    return a, b


def tuples_of_any_length(view):
    a = tuple(wholes(view, 4))
    return a + (1,), a * 2, len(a), a == (), 3 in a, a[::-1], tuple(sorted(view.hand))


def ranges(view):
    steps = range(whole(view), whole(view), whole(view, 3))
    return list(steps), len(steps), 4 in steps, list(reversed(steps))


def comprehensions(view):
    cards = list(view.hand)
    return [(a, b) for i, a in enumerate(cards) for b in cards[i + 1 :] if a.suit == b.suit if a.rank > 3]


def generators_as_arguments(view):
    hand = view.hand
    return (
        sum(card.points for card in hand),
        any(card.rank > 12 for card in hand),
        all(card.rank > 1 for card in hand),
        max((card for card in hand if card.suit == 0), default=None),
        next((card for card in hand if card.rank == 7), None),
        Cards(card for card in hand if card.suit),
    )


def an_empty_maximum_raises(view):
    return max(wholes(view, 2))


def a_generator_is_used_up(view):
    ranks = (card.rank for card in view.hand)
    return sum(ranks), sum(ranks)


def an_iterator_goes_on(view):
    items, cards = wholes(view, 4), iter(view.hand)
    rest = iter(items)
    first = next(rest)
    items.append(9)
    return first, list(rest), items.append(1), list(rest), next(cards), [*zip(range(2), cards)], list(iter(cards))


def inexact_a_generator_goes_on(view):
    ranks = (rank for rank in wholes(view, 3))
    return next(ranks, None), next(ranks, None)


def zips_and_maps(view):
    a, b = wholes(view), wholes(view)
    return list(zip(a, b, view.hand)), list(map(abs, a)), list(filter(None, b)), list(enumerate(a, start=1))


def zips_of_generators(view):
    return list(zip(view.hand, (card.rank for card in view.pile))), list(zip(view.hand, reversed(wholes(view))))


def a_zip_asks_for_no_more_than_python_does(view):
    rows = list(zip(wholes(view, 4), (view.random() for _ in range(3)), wholes(view, 4)))
    return rows, view.random(), list(zip(view.hand, itertools.count())), list(zip(*rows[:1]))


def strict_zips(view):
    return list(zip(wholes(view, 1), wholes(view, 1), strict=True))


def transposing(view):
    cards, scores = zip(*[(card, card.rank / 2) for card in view.hand])
    return cards, scores, [sum(column) for column in zip(*[wholes(view, 3) for _ in range(view.players)])]


def combinations(view):
    a, count = wholes(view, 5), view.random_below(4)
    return (
        list(itertools.combinations(a, 2)),
        list(itertools.combinations(a, count)),
        list(itertools.permutations(a, count)),
        list(itertools.combinations_with_replacement(a, 2)),
        list(itertools.product(a, "ab")),
        list(itertools.product(a, repeat=2)),
    )


def chains(view):
    a = wholes(view)
    return (
        list(itertools.chain(a, view.hand)),
        list(itertools.chain.from_iterable(view.table)),
        list(itertools.chain(*view.table)),
        list(itertools.accumulate(a, max)),
        list(itertools.pairwise(a)),
        list(itertools.islice(itertools.count(3), 2, 6)),
        list(itertools.takewhile(lambda n: n < 9, a)),
        list(itertools.dropwhile(lambda n: n < 9, a)),
    )


def groups(view):
    return [(rank, list(cards)) for rank, cards in itertools.groupby(sorted(view.hand), key=lambda card: card.rank)]


def reducing(view):
    return reduce(operator.or_, view.table, Cards()), reduce(lambda a, b: a * 0.5 + b, wholes(view))


def heaps(view):
    heap = [(whole(view, 2), card) for card in view.hand]
    heapq.heapify(heap)
    heapq.heappush(heap, (0, view.top))
    heapq.heapreplace(heap, heapq.heappushpop(heap, (whole(view, 2), view.upcard)))
    return heapq.heappop(heap), heap, heapq.nlargest(3, view.hand, key=lambda c: c.points), heapq.nsmallest(2, heap)


def bisection(view):
    a, x = sorted(wholes(view, 9, 3)), whole(view, 3)
    bisect.insort(a, 0.5)
    return a, bisect.bisect_left(a, x), bisect.bisect(a, x)


def deques(view):
    recent = deque(wholes(view), maxlen=4)
    recent.append(1)
    recent.appendleft(2)
    recent.rotate(whole(view))
    return recent.popleft(), recent.pop(), list(recent), len(recent), 1 in recent


def copies(view):
    a = [wholes(view, 2), wholes(view, 2)]
    b = copy.copy(a)
    b[0].append(1)
    b.pop()
    return a, b


def strings(view):
    text = " ".join(str(card) for card in view.hand)
    return text, text.split(), text[::-2], text.count("s"), text.find("K"), text.upper(), text.replace("T", "10")


def formatted_strings(view):
    name = f"{view.top}/{view.turn - 3}/{view.rummy_possible}"
    return name, name < "5", name.startswith(("A", "2")), "h" in name, "A23456789TJQK".index(name[0]), repr(view.top)


def older_formats(view):
    n = whole(view)
    return "%s-%d!" % (view.top, n / 2), "%s" % n, "{}{} ".format(n, view.top), bin(n), bin(view.stock).count("1")


def more_string_methods(view):
    text = f" {view.hand} "
    return text.strip(), text.lstrip(), text.rstrip(), text[1].isalpha(), int(text[1]) if text[1].isdigit() else 0


def padding_and_cases(view):
    text = str(view.hand)[: view.turn]
    padded = [(text.center(width, "*"), text.ljust(width), text.rjust(width, "0")) for width in (4, 5)]
    return padded, text.title(), text.capitalize(), text.isupper(), text[1:].islower(), text.strip("A2c "), 2 * text


def sorting_pairs_that_never_tie(view):
    return sorted((card, {card.rank: 1}) for card in view.hand)


def the_text_of_lists_and_tuples(view):
    ranks, name = sorted(card.rank for card in view.hand), str(view.top)
    state = view.turn, view.stock > 20, None, name, (view.top,), ()
    return str(ranks), f"{state}", repr([ranks[:0], [name]]), str(whole(view)).zfill(4), name[0].isnumeric()


def rows_and_selections(view):
    pairs = [(card.rank, card.suit) for card in view.hand]
    return list(itertools.starmap(max, pairs)), list(itertools.compress(view.hand, [1, 0, 1]))
