"""Printing and logging. What they write is dropped, but not what they do or raise."""

import enum
import logging
import random
import sys
from collections import Counter, deque, namedtuple
from dataclasses import dataclass, field

import numpy as np

from constructs.inputs import real

log = logging.getLogger("constructs")
log.propagate = False
log.addHandler(logging.NullHandler())
log.setLevel(logging.INFO)
warn = log.warning
Pair = namedtuple("Pair", "low high")


class Mood(enum.Enum):
    CALM = 1


@dataclass
class Note:
    worth: float
    cards: list = field(default_factory=list)


class Ticket:
    def __init__(self):
        self.shown = 0

    def __repr__(self):
        self.shown += 1
        return f"ticket {self.shown:03d}"


def printing_anything(view):
    hand = list(view.hand)
    print()
    print("hand", hand, view.hand, view.top, {card: real(view) for card in hand}, set(hand), sep=", ", end="")
    print(view, view.history, view.rules, None, Mood.CALM, Note(0.5, hand), Pair(1, "a"), file=sys.stderr, flush=True)
    print(np.ones(2), np.float32(2), Counter(hand), deque(hand), range(3), {1: 2}.items(), tuple(hand), len)
    print(*hand)
    print("cards:", *hand, sep="|")
    return view.random()


def formats(view):
    worth, name = real(view), str(view.top)
    print(f"{view.turn:3d} {worth:+.2f} {name:>4} {view.top!s:<3} {view.hand!r} {worth=} {worth:.0%} {[worth]}")
    print("%5.1f%% of %-3s %d %r" % (worth, view.top, worth, name), "%s" % [worth], "%s and %s" % (worth, name))
    print("{:.2f} {!r:>9}".format(worth, view.top), "{0} {1:5} {0} {x}".format(name, 2, x=worth), format(worth, "e"))
    print("worth " + str(round(worth, 2)) + repr(name), ", ".join(f"{c}={c.rank / 2:.1f}" for c in view.hand))
    return name.ljust(4) + name.rjust(3) + str(np.int64(view.turn))


def _say(message, level=1):
    if level > 0:
        print("bot: " + message.strip())


def text_passed_on(view):
    lines = ["start", f"{real(view):.1f}"]
    _say("\n".join(lines))
    _say(lines[view.turn % 2])
    return len(lines)


def logging_at_any_level(view):
    log.debug("%s of %d", view.top, view.turn)
    log.info(f"{real(view):.2f} {list(view.hand)}")
    warn("%d", "not a number, which logging does not mind")
    log.log(logging.ERROR, "%s", Note(1), exc_info=False)
    logging.getLogger("constructs").critical("so")
    logging.debug("%s", random.random())
    return view.random(), random.random()


def effects_remain(view):
    ticket, cards = Ticket(), list(view.hand)
    print(ticket, [ticket], cards.pop(), f"{ticket} {random.random():.1f} {ticket!r:9}", "%s" % ticket, Note(ticket))
    return ticket.shown, cards, random.random()


def text_is_made_in_order(view):
    ticket = Ticket()
    kept = f"{ticket} {print(ticket.shown and view.random())}"
    return view.random(), kept is None


def errors_remain(view):
    turn = view.turn
    if turn == 1:
        print(f"{view.top:>3}")
    if turn == 2:
        print(f"{real(view):d}")
    if turn == 3:
        print("%3d" % view.top if view.stock % 2 else "%d %d" % (1,))  # noqa: F507
    if turn == 4:
        print("%3d" % (real(view) * float("inf")))
    if turn == 5:
        print(f"{1 / (turn - 5):.2f}")
    if turn == 6:
        print(f"{None if view.stock else 1.5:.2f}")
    return turn


def printing_an_exception(view):
    try:
        return [1, 2, 3][view.turn]
    except IndexError as error:
        print("failed:", error, f"{error} {error!r}", "so " + str(error))
        log.exception("%s", error)
        return 0


def writing_to_the_console(view):
    sys.stderr.write(f"{real(view):.1f}".center(9, "-").replace("-", "=").strip("=").title() + "\n")
    sys.stdout.flush()
    return view.random()
