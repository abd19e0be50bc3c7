"""Puts machine code in the place of the Python functions that interpreted strategies call most."""

import functools
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any

from rummysim.bot_api import toolkit, worlds
from rummysim.bot_api.interpreted import decisions, native_cards
from rummysim.bot_api.view import as_view
from rummysim.engine import game_loop, seam
from rummysim.engine.cards import Card, Cards, as_cards
from rummysim.engine.game_type import GameType
from rummysim.engine.kernels import load_engine
from rummysim.engine.masks import ACES
from rummysim.engine.rules import FIRST_GAME, GAMES
from rummysim.engine.state import Hand
from rummysim.jit import decorators, extension
from rummysim.jit.extension import Native

log = logging.getLogger("rummysim")
_lock = threading.Lock()
_MOST_NATIVES = 100  # In one group.

_ITSELF = "%result = add i64 %a, 0"
_OF_RANK = f"""
  %shift = sub i64 %b, 1
  %exists = icmp ult i64 %shift, 13
  %rank = shl i64 {ACES}, %shift
  %part = and i64 %a, %rank
  %result = select i1 %exists, i64 %part, i64 0"""


def _test(comparison: str) -> str:
    return f"%holds = icmp {comparison}\n%result = zext i1 %holds to i64"


def list_natives() -> Iterator[Native]:
    """Their methods are those that the classes have at the time."""

    def method(owner: type, name: str, takes: str, gives: str, body: str) -> Native:
        return Native(getattr(owner, name), takes.split(), gives, body, owner)

    for owner, kind in ((Card, "card"), (Cards, "cards")):
        yield method(owner, "__hash__", kind, "own_mask" if owner is Card else "int", _ITSELF)
        yield method(owner, "__eq__", f"{kind} {kind}", "bool", _test("eq i64 %a, %b"))
        yield method(owner, "__ne__", f"{kind} {kind}", "bool", _test("ne i64 %a, %b"))
        yield method(owner, "__or__", f"{kind} either", "cards", "%result = or i64 %a, %b")
    yield method(Card, "__lt__", "order order", "bool", _test("slt i64 %a, %b"))
    yield method(Card, "__gt__", "order order", "bool", _test("sgt i64 %a, %b"))
    yield method(Card, "__repr__", "card", "name", _ITSELF)
    yield method(Cards, "__init__", "blank listed", "filled", "%result = add i64 %b, 0")
    yield method(Cards, "__and__", "cards either", "cards", "%result = and i64 %a, %b")
    yield method(Cards, "__xor__", "cards either", "cards", "%result = xor i64 %a, %b")
    yield method(Cards, "__sub__", "cards either", "cards", "%rest = xor i64 %b, -1\n%result = and i64 %a, %rest")
    yield method(Cards, "__contains__", "cards card", "bool", "%result = and i64 %a, %b")
    yield method(Cards, "__len__", "cards", "int", "%result = call i64 @llvm.ctpop.i64(i64 %a)")
    yield method(Cards, "__bool__", "cards", "bool", _ITSELF)
    yield method(Cards, "__iter__", "cards", "iterator", _ITSELF)
    yield Native(Cards.of_rank, ["cards", "int"], "cards", _OF_RANK)
    yield Native(as_cards, ["int"], "cards", _ITSELF)
    yield Native(toolkit.same_rank, ["either"], "cards", toolkit.same_rank_mask)
    for tool, gives, kernel in (
        (toolkit.points, "int", toolkit.held_points),
        (toolkit.loose, "cards", toolkit.loose_mask),
        (toolkit.melded, "cards", toolkit.melded_mask),
        (toolkit.deadwood, "int", toolkit.deadwood_points),
        (toolkit.layable, "cards", toolkit.layable_mask),
        (toolkit.can_go_out, "bool", toolkit.can_go_out_flag),
        (toolkit.outs, "cards", toolkit.outs_mask),
        (toolkit.neighbours, "cards", toolkit.neighbours_mask),
        (toolkit.is_meld, "bool", toolkit.is_meld_flag),
    ):
        yield Native(tool, ["view", "either"], gives, kernel)
    yield _bare(decisions.begin_decision)
    yield _bare(worlds.disguise)


def _bare(kernel: Callable[..., int], releases_gil: bool = False) -> Native:
    takes = ["int" if kind is int else kind for kind in decorators.argument_types(kernel)]
    return Native(kernel, takes, "int", kernel, releases_gil=releases_gil)


def _natives_of(game: GameType) -> Iterator[Native]:
    yield from map(_bare, (decisions.end_decision.of(game.name), game.functions[seam.apply], game.functions[seam.lay]))
    # The loops call compiled strategies, which may take long.
    for loop in (game_loop.advance.of(game.name), game.functions[seam.finish]):
        yield _bare(loop, releases_gil=True)


def _trial(native: Native, function: Callable[..., Any]) -> str:
    """What one usual call gives, and leaves in its sets of cards. Bare kernels are left out, as they need a game."""
    card, cards, view = Card("5s"), Cards("3s 4s 5s Kd"), as_view(Hand())
    samples = {"card": card, "order": card, "either": Cards("5s 6s 7s"), "int": 5, "listed": [card], "view": view}
    if native.python is native.body:
        return ""
    result = function(*(samples.get(str(kind), cards) for kind in native.takes))
    return repr(([*result] if native.gives == "iterator" else result, cards))


@functools.cache
def _install(game: GameType | None = None) -> bool:
    """Without a game, those that all share."""
    if not extension.is_supported():
        return False
    load_engine(game.name if game else FIRST_GAME)
    natives = list(_natives_of(game) if game else list_natives())
    first = _MOST_NATIVES * (list(GAMES).index(game.name) + 1) if game else 0
    try:
        builtins = extension.make_builtins(natives, native_cards.kinds(), native_cards.OBJECTS, first)
        for native, builtin in zip(natives, builtins, strict=True):
            if _trial(native, builtin) != _trial(native, native.python):
                raise RuntimeError(f"the native form of {native.python.__qualname__} differs from Python's")
    except Exception:
        log.debug("Interpreted strategies will run without native forms.", exc_info=True)
        return False
    for native, builtin in zip(natives, builtins, strict=True):
        if native.owner:
            setattr(native.owner, builtin.__name__, decorators.instead_of(native.python)(builtin))
        else:
            decorators.replace(native.python, builtin)
    return True


def install_native_forms(game: GameType) -> bool:
    """Returns whether they are in place. Where they are not, the Python forms do the same more slowly."""
    with _lock:
        return _install() and _install(game)
