import functools
import logging
import operator

from constructs.inputs import real, whole, wholes

LIMIT = 5
DEBUG = False
LOG = logging.getLogger("constructs")
LOG.setLevel(logging.INFO)


def _scaled(value, /, by=2, *more, offset=0.5):
    return value * by + sum(more) + offset


def arguments(view):
    x = whole(view)
    return _scaled(x), _scaled(x, by=0.5), _scaled(x, 1, 2, 3, offset=x), _scaled(*(x, 3))


def _gap(first, second):
    return first - second


def spreading_a_list(view):
    items = wholes(view, 3)
    return max(*items, key=abs) if len(items) > 2 else _gap(*items)


def each_branch_has_its_lambda(view):
    if view.turn % 2:
        key = lambda card: card.rank
    else:
        key = lambda card: -card.rank / 2
    return key(view.top), max(view.hand, key=key)


def closures_see_later_values(view):
    scale = 1
    scaled = lambda x: x * scale
    before = scaled(3)
    scale = real(view)
    late, early = [lambda: n for n in range(3)], [lambda n=n: n for n in range(3)]
    return before, scaled(3), [f() for f in late], [f() for f in early]


def a_generator_sees_later_values(view):
    least = 3
    high = (card for card in view.hand if card.rank > least)
    least = 10
    return list(high)


def closures_change_variables(view):
    total = 0

    def add(amount):
        nonlocal total
        total += amount
        return total

    return add(1), total + add(real(view)), total


def _counter(start):
    counts = [start]

    def step():
        counts[0] += 1
        return counts[0]

    return step


def closures_outlive_their_maker(view):
    first, second = _counter(view.turn), _counter(0.5)
    return first(), first(), second()


def names_are_shadowed(view):
    card, LIMIT, len = view.top, 2, abs
    ranks = [card.rank for card in view.hand]
    return card, ranks, LIMIT, len(-view.turn)


def loop_variables_outlive_the_loop(view):
    for item in wholes(view, 2):
        last = item
    return item, last


def unset_variables_raise(view):
    if view.random() < 0.5:
        best = 1
    return best


def assignment_expressions(view):
    kept = [last := card.rank for card in view.hand if (suit := card.suit) > 0]
    return kept, suit, last, (n := len(kept)) + n


def loops_with_else(view):
    for card in view.hand:
        if card.rank == 13:
            break
        if card.suit:
            continue
    else:
        card = None
    n = view.stock
    while n > 25:
        n -= 4
        if n % 7 == 0:
            break
    else:
        n = -0.5
    return card, n


def _lowest_sum(items, count):
    if not count or not items:
        return 0
    return min(items[0] / 2 + _lowest_sum(items[1:], count - 1), _lowest_sum(items[1:], count))


def recursion(view):
    def depth(n):
        return 0 if n < 2 else 1 + depth(n // 2)

    return _lowest_sum(wholes(view, 7), 3), depth(view.stock)


def _down(n):
    return n and 1 + _down(n - 1)


def inexact_deep_recursion(view):
    return _down(view.random_below(1500))


def _pairs(cards):
    for first in cards:
        yield from ((first, other) for other in cards.of_rank(first.rank) if other > first)
        if first.rank == 13:
            return
    yield None


def generator_functions(view):
    return list(_pairs(view.hand))


@functools.lru_cache(maxsize=None)
def _ways(n):
    return 1 if n < 2 else _ways(n - 1) + _ways(n - 2)


def cached_functions(view):
    return _ways(view.stock), _ways(3), hash((3, 4))


def _doubled(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return 2 * function(*arguments, **keywords)

    return wrapper


@_doubled
def _half(value, by=2):
    return value / by


def decorators_and_partials(view):
    third = functools.partial(_half, by=3)
    return _half(view.turn), third(view.stock), max(view.hand, key=operator.attrgetter("points", "suit"))


RULES = {"low": lambda card: -card.rank, "suit": lambda card: card.suit / 2}


def tables_of_functions(view):
    return [rule(view.top) for rule in RULES.values()], RULES["low"](view.top)


def arguments_are_worked_out_in_order(view):
    log = []

    def noted(value):
        log.append(value)
        return value

    table = {noted(1): noted(2)}
    table[noted(3)] = noted(4)
    _scaled(noted(5), offset=noted(6), by=noted(7))
    table[noted(1)] += noted(8)
    return noted(9) < noted(0) < noted(10), log


def exceptions_are_caught(view):
    log = []
    for item in wholes(view, 9, 3):
        try:
            log.append(6 // item)
            log.append([1, 2][item] + {1: 1}[item])
            if view.random() < 0.5:
                raise ValueError("no")
        except ZeroDivisionError:
            continue
        except LookupError:
            log.append(None)
        except Exception:
            break
        else:
            log.append(0.5)
    return log


def exceptions_with_messages_are_caught(view):
    try:
        assert view.turn % 3, "turn"
        return view.table[0], view.hand.of_rank(1).highest
    except (AssertionError, IndexError, ValueError) as error:
        return None


def inexact_other_exceptions(view):
    try:
        return (view.top if view.turn % 2 else None).rank
    except AttributeError:
        return 0


def none_until_found(view):
    best, best_score = None, None
    for card in view.hand:
        if card.suit and (best_score is None or card.rank / 2 > best_score):
            best, best_score = card, card.rank / 2
    return best, best_score, best is not None and best.rank


def matching(view):
    match view.top.suit, view.turn % 3:
        case 0, _:
            return "clubs"
        case ((1 | 2), turn) if turn:
            return turn
        case _, 2:
            match view.top.rank:
                case 1 | 2 | 3 as low:
                    return low
        case _:
            return None


def dead_code_is_no_obstacle(view):
    if DEBUG:
        print(view.hand)
    LOG.debug("%s at %.2f", view.hand, view.random())
    return LIMIT, view.random()


def _finally_on_each_way_out(view, steps):
    for card in view.hand:
        try:
            try:
                if card.rank == 1:
                    continue
                if card.rank == 2:
                    break
                if card.rank == 3:
                    return len(steps)
                steps.append(1 // (card.rank - 4))
            finally:
                steps.append(card)
            steps.append([0][card.rank == 5])
        except ZeroDivisionError:
            steps.append(None)
        else:
            steps.append(0.5)
        finally:
            steps.append(view.random())


def finally_parts(view):
    steps = []
    try:
        return _finally_on_each_way_out(view, steps), steps
    except IndexError:
        return steps


def _swallowed(view):
    try:
        return 1 // (view.turn - 1) + 2 ** (view.turn * 10)
    finally:
        if view.turn:
            return -1


def inexact_finally_does_not_hide_an_overflow(view):
    return _swallowed(view)
