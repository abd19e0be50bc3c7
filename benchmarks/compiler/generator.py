"""Writes small random bots from a seed. They mix types, share lists and rebind names, as careless code does."""

import random
import re
import textwrap

_HEADER = """\
import enum
import itertools
import math
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass

import numpy as np

from rummysim.bot import *

Pair = namedtuple("Pair", "low high")
TABLE = {0: 1, 1: 0.5, 2: -3, 7: True}
WEIGHTS = np.array([0.3, -1.25, 2.0, 0.1])


class Level(enum.IntEnum):
    LOW = -1
    HIGH = 3


@dataclass(order=True)
class Box:
    size: float
    count: int = 1


class Me:
    total = 0
    seen = []
    worth = [0] * 4

    def __init__(self):
        self.counts = {}
        self.kept = set()
        self.weights = np.zeros(4)
"""

# By type, the forms of an expression. <type> stands for another expression, and $type for a variable.
# In [[type|text]], the text may use `it`, a new variable of that type.
_LEAVES = {
    "int": "0; 1; 2; 3; -1; -7; 13; view.turn; view.stock; len(view.hand); view.random_below(9); view.top.rank; True",
    "num": "0; 2; 0.5; -1.5; 0.1; 2.675; view.random(); view.turn; view.top.points; me.total; Level.HIGH; False",
    "bool": "True; view.rummy_possible; view.turn % 2 == 0; view.random() < 0.5",
    "card": "view.top; view.hand.highest; view.hand.lowest; Card('7h'); pick(view, view.hand)",
    "cards": "view.hand; view.pile; view.on_table; loose(view, view.hand); Cards('As 2s 7h')",
    "list": "[1, 2, 3]; [0] * 5; [0.5, 2]; me.seen; me.worth; [c.rank for c in view.hand]; list(view.hand_sizes)",
    "dict": "{1: 2}; {}; me.counts; dict(TABLE); Counter(c.suit for c in view.hand); defaultdict(int)",
    "set": "set(); {1, 9, 17}; me.kept; {c.index for c in view.hand}",
    "array": "np.zeros(4); np.arange(4); WEIGHTS.copy(); me.weights; np.ones(4, np.float32); np.arange(4) > 1",
    "box": "Box(1); Box(0.5, 2)",
    "function": "abs; float; math.floor",
}
_FORMS = {
    "int": """
        (<int> + <int>); (<int> - <int>); (<int> * <int>); (<int> // <int>); (<int> % 5); (<int> % -3); (-<int>)
        (<int> & <int>); (<int> | <int>); (<int> ^ <int>); (~int(<int>)); (<int> << <int> % 70); (<int> >> 1)
        int(<num>); round(<num>); math.floor(<num>); abs(<int>); len(<list>); len(<set>); len(<dict>); len(<cards>)
        <card>.rank; <card>.index; <cards>.points; deadwood(view, view.hand | <card>); <list>.count(<num>); <bool>
        int(np.argmax(<array>)); max(<int>, <int>); (<int> if <bool> else <int>); divmod(<int>, 4)[<int> % 2]
    """,
    "num": """
        <int>; <int>; (<num> + <num>); (<num> - <num>); (<num> * <num>); (<num> / <num>); (<num> / 3); (<num> // 2)
        (<num> % 1.5); (<num> ** 2); (2 ** (<int> % 5 - 2)); (abs(<num>) ** 0.5); (-<num>); round(<num>, 2)
        min(<num>, <num>); max(<num>, <num>, <num>); (<num> or <num>); (<num> and <num>); float(<num>)
        (<num> if <bool> else <num>); math.sqrt(abs(<num>)); math.log(<num>); math.exp(-abs(<num>)); sum(<list>)
        max(<list>, default=<num>); <list>[<int> % 3]; <list>[-1]; <dict>.get(<num>, <num>); <dict>[<int> % 3]
        [[num|min(<list>, key=lambda it: <num>, default=0)]]; [[card|sum(<num> for it in ?cards)]]
        [[num|next((it for it in ?list if <bool>), -1)]]; sum(<dict>.values()); TABLE.get(<int>, 0); <box>.size
        <array>[<int> % 4]; <array>.sum(); <array>.mean(); <array>.max(); (<array> @ WEIGHTS); <function>(<num>)
        Pair(<num>, <num>).high; (<num>, <num>)[<int> % 2]; helper(<num>, <list>); min(<set>, default=1.5)
    """,
    "bool": """
        (<num> < <num>); (<num> == <num>); (<num> <= <num> < <num>); (<int> != <int>); (not <num>); bool(<list>)
        (<bool> and <bool>); (<bool> or <bool>); (<num> in <list>); (<num> in <set>); (<num> not in <dict>)
        (<card> in <cards>); (<card> < <card>); (<card> is <card>); (<list> == <list>); (<list> < <list>)
        (<list> is <list>); (<set> <= <set>); ((<num>, <int>) < (<num>, <int>)); (<box> < <box>); (<box> == <box>)
        [[num|any(<bool> for it in ?list)]]; [[card|all(<bool> for it in ?cards)]]; isinstance(<num>, int)
    """,
    "card": """
        [[card|max(view.hand, key=lambda it: <num>)]]; [[card|min(view.hand, key=lambda it: (<bool>, <num>))]]
        [[card|sorted(view.hand, key=lambda it: <num>, reverse=True)[0] ]]; card_of(<int> % 13 + 1, <int> % 4)
        (<card> if <bool> else <card>); list(set(<cards> | <card>))[0]; <cards>.highest
    """,
    "cards": """
        (<cards> | <card>); (<cards> - <cards>); (<cards> & <cards>); (<cards> or <cards>); outs(view, <cards>)
        same_rank(<card>); neighbours(view, <cards>); <cards>.of_suit(<int>)
        [[card|Cards(it for it in ?cards if <bool>)]]
    """,
    "list": """
        [<num>, <num>, <num>]; [[num|[<num> for it in ?list] ]]; [[card|[<num> for it in ?cards if <bool>] ]]
        (<list> + <list>); ([<num>] * (<int> % 4)); <list>[<int>:]; <list>[:<int>]; <list>[::-1]; sorted(<list>)
        [[num|sorted(?list, key=lambda it: <num>, reverse=True)]]; list(<set>); list(<dict>); list(<dict>.values())
        [a * b for a, b in zip(<list>, <list>)]; [i - v for i, v in enumerate(<list>)]; [*<list>, <num>]
        [a - b for a, b in itertools.combinations(<list>[:4], 2)]; list(itertools.accumulate(<list>))
        list(map(<function>, <list>)); <array>.tolist(); list(<array>); (<list> if <bool> else <list>)
        [key for key, _ in Counter(<list>).most_common(2)]; list(range(<int> % 5, 9, 2)); (<list> or <list>)
    """,
    "dict": """
        {<num>: <num>, <num>: <num>}; [[num|{<num>: <num> for it in ?list}]]; Counter(<list>); <dict>.copy()
        dict(zip(<list>, <list>)); {**<dict>, <int>: <num>}; defaultdict(float); (<dict> if <bool> else <dict>)
    """,
    "set": """
        set(<list>); {<num>, <int>, view.stock}; [[card|{<int> for it in ?cards}]]; (<set> | <set>); (<set> & <set>)
        (<set> - <set>); (<set> ^ <set>); set(<dict>); <set>.copy(); set(range(0, 90, 7 + <int> % 9))
    """,
    "array": """
        (<array> + <array>); (<array> * <num>); (<num> - <array> * 1); (<array> / 3); (<array> > <num>); <array>[::-1]
        np.array([<num>, <num>, <num>, 0.5]); np.where(<array> > 0, <array>, <num>); np.tanh(<array> * 0.5)
        np.exp(-abs(<array> * 1.0)); np.cumsum(<array>); np.maximum(<array>, 1); <array>.astype(int); np.sort(<array>)
        (np.outer(<array>, WEIGHTS) @ <array>); <array>[[3, 0, 0, 1]]; <array>.copy(); np.roll(<array>, <int>)
    """,
    "box": "Box(<num>); Box(<num>, count=<int>); max(<box>, <box>)",
    "function": "[[num|(lambda it: <num>)]]; [[num|(lambda it, k=?num: k + <num>)]]; (<function> if <bool> else abs)",
}
# Indented blocks are marked with {.
_STATEMENTS = """
    $num += <num>; $num *= <num>; $int -= <int>; $num, $num = <num>, $num; me.total += <num>; $box.size += <num>
    $list.append(<num>); $list[<int> % 3] += <num>; $list[-1] = <num>; $list += <list>[:3]; $list.sort(); $list.pop()
    $list.insert(<int>, <num>); del $list[:1]; $list.reverse(); $list[1:2] = [<num>, <num>]; $num, *$list = <list>
    me.seen.append(<num>); me.worth[<int> % 4] += <num>; me.seen = <list>[:5]; me.worth = $list
    $dict[<num>] = <num>; $dict[<int> % 3] += <num>; $dict.pop(<int>, None); $dict.setdefault(<int>, <num>)
    $dict.update(<dict>); $set.add(<num>); $set.discard(<int>); $set |= <set>; $set -= <set>; $set &= <set>
    $array[<int> % 4] += <num>; $array *= 2; $array[1:3] = <num>; $array[$array > 1] = 0; me.weights += <array>
    $cards |= <card>; $cards -= <card>
"""
_BLOCKS = """
    if <bool>:{; if <num>:{|else:{; if <bool>:{|elif <bool>:{; if ($num := <num>) > 1:{; for $int in range(<int> % 4):{
    for $card in view.hand:{; for $num in <list>[:4]:{|else:{; for $num, $num in list(<dict>.items())[:3]:{
    for $num in sorted(<set>)[:3]:{; try:{|except (ZeroDivisionError, IndexError):{; try:{|except KeyError:{
"""
_HOLE = re.compile(r"\[\[(\w+)\|(.*?)\]\](?!\])|([<?$])(" + "|".join(_LEAVES) + r")\b>?")


def _choices(text: str) -> list[str]:
    return [form.strip() for form in re.split(r"[;\n]", text) if form.strip()]


class _Writer:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._variables: dict[str, list[str]] = {kind: [] for kind in _LEAVES}
        self._count = 0
        self._has_helper = False

    def _new_name(self, kind: str) -> str:
        self._count += 1
        return f"{kind}{self._count}"

    def _pick(self, text: str) -> str:
        """A form whose variables exist."""
        forms = [form for form in _choices(text) if self._has_helper or "helper" not in form]
        return self._chance.choice([f for f in forms if all(self._variables[k] for k in re.findall(r"\$(\w+)", f))])

    def _filled(self, form: str, depth: int, outer: dict[str, list[str]] | None = None) -> str:
        """?type is an expression that stands outside the scope of `it`."""

        def fill(hole: re.Match[str]) -> str:
            bound, body, sign, kind = hole.groups()
            before = self._variables
            if sign == "$":
                return self._chance.choice(before[kind])
            if bound:
                name = self._new_name(bound)
                self._variables = before | {bound: [*before[bound], name, name, name]}
                text = self._filled(re.sub(r"\bit\b", name, body.strip()), depth, before)
            else:
                self._variables = outer if sign == "?" and outer else before
                text = self._expression(kind, depth - 1)
            self._variables = before
            return text

        return _HOLE.sub(fill, form)

    def _expression(self, kind: str, depth: int) -> str:
        if depth > 0 and self._chance.random() < 0.75:
            return self._filled(self._pick(_FORMS[kind]), depth)
        if self._variables[kind] and self._chance.random() < 0.6:
            return self._chance.choice(self._variables[kind])
        return f"({leaf})" if (leaf := self._pick(_LEAVES[kind]))[0] == "-" or " " in leaf else leaf

    def _assignment(self, *, fresh: bool) -> str:
        kind = self._chance.choice([*_LEAVES, "num", "num", "list", "list", "int"])
        value, known = self._expression(kind, self._chance.randint(0, 2)), self._variables[kind]
        if fresh or not known:  # Within a block, this leaves it unset on other paths.
            known.append(self._new_name(kind))
            return f"{known[-1]} = {value}"
        return f"{self._chance.choice(known)} = {value}"

    def _statement(self, depth: int, in_loop: bool) -> str:
        roll = self._chance.random()
        if roll < 0.3 and depth:
            form = self._pick(_BLOCKS)
            heads = [self._filled(head, 2) for head in form.removesuffix("{").split("{|")]
            loops = [in_loop or (form.startswith("for") and not place) for place in range(len(heads))]
            return "\n".join(f"{head}\n{self._block(2, depth - 1, loops[n])}" for n, head in enumerate(heads))
        if roll < 0.38 and in_loop:
            return self._filled(f"if <bool>: {self._chance.choice(['break', 'continue'])}", 2)
        if roll < 0.75:
            return self._filled(self._pick(_STATEMENTS), 2)
        kept = {kind: list(names) for kind, names in self._variables.items()}
        line = self._assignment(fresh=False)
        if self._chance.random() < 0.8:
            self._variables = kept
        return line

    def _block(self, most: int, depth: int, in_loop: bool = False) -> str:
        lines = [self._statement(depth, in_loop) for _ in range(self._chance.randint(1, most))]
        return textwrap.indent("\n".join(lines), "    ")

    def _helper(self) -> str:
        """An inner function, which changes its argument and a variable of `think`."""
        outer, self._variables = self._variables, {kind: list(names) for kind, names in self._variables.items()}
        self._variables["num"].append("number")
        self._variables["list"].append("items")
        shared = ", ".join(name for names in outer.values() for name in names)
        body = f"    nonlocal {shared}\n{self._block(2, 0)}\n    return {self._expression('num', 2)}"
        self._variables, self._has_helper = outer, True
        return f"def helper(number, items):\n{body}"

    def bot(self) -> str:
        lines = [self._assignment(fresh=True) for _ in range(self._chance.randint(3, 5))]
        lines += [self._helper()] if self._chance.random() < 0.3 else []
        lines += [self._statement(2, False) for _ in range(self._chance.randint(2, 4))]
        shown = {"box": "{}.size", "function": "{}(1.5)"}
        results = [shown.get(kind, "{}").format(name) for kind, names in self._variables.items() for name in names]
        used = dict.fromkeys(re.findall(r"\bme\.\w+", "\n".join(lines)))
        lines.append(f"return {', '.join([*results, *used])}")
        return f"{_HEADER}\n\ndef think(view, me):\n{textwrap.indent(chr(10).join(lines), '    ')}\n"


def random_bot(seed: int) -> str:
    """The text of a module with a class `Me` and a function `think(view, me)` that returns all its variables."""
    return _Writer(seed).bot()
