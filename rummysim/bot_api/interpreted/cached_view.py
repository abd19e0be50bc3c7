"""An interpreted bot gets a `CachedView`. The hand cannot change during a decision, so fields are read in advance."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from rummysim.bot_api.interpreted.cached_series import Lists, cached_series, words_of
from rummysim.bot_api.interpreted.decisions import Fields, Request, begin_decision
from rummysim.bot_api.view import View
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.memo import Memo
from rummysim.engine.state import Hand, HouseRules, OfHand
from rummysim.jit.decorators import Series, compiled_members, wrapped

_PROPERTIES = {name: member for name, member in compiled_members(View).items() if isinstance(member, property)}
_KINDS = {name: member.fget.__annotations__["return"] for name, member in _PROPERTIES.items()}
_SERIES = {name: cached_series(kind) for name, kind in _KINDS.items() if issubclass(kind, Series)}
_REAL, _ANSWER, _TAKEN, _FIELDS = (getattr(Request, name).offset // 8 for name in ("real", "answer", "taken", "fields"))
_TAGS = HouseRules.tags.offset // 8  # type: ignore[attr-defined]
_TOP = _FIELDS + Fields.top.offset // 8  # type: ignore[attr-defined]


def _changes(changed: int) -> list[tuple[str, int, Callable[[int], Any]]]:
    """Returns, for each field with a bit in `changed`, its name, its word in the request, and its value's converter."""
    makers = {Cards: as_cards, Card: as_card, int: operator.index, bool: operator.truth}
    names = {place: field[0] for place, field in enumerate(Fields._fields_) if changed >> place & 1}
    return [(name, _FIELDS + place, makers[_KINDS[name]]) for place, name in names.items() if name != "top"]


_CHANGES = Memo(_changes)


class CachedView(View, compiled=False):
    """A `CachedView` keeps its fields in a dictionary, which it shares with the earlier views of its hand."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in _PROPERTIES:
            _PROPERTIES[name].__set__(self, value)  # Raises the property's error for a missing setter.
        raise AttributeError(f"'View' object has no attribute {name!r}")

    def __delattr__(self, name: str) -> None:
        if name in _PROPERTIES:
            _PROPERTIES[name].__delete__(self)
        raise AttributeError(f"'View' object has no attribute {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return wrapped, (View, self._state)


class _OnDemand:
    """`_OnDemand` is a descriptor that computes a field, and runs only while the view's dictionary lacks that field."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None:
            return self
        value = view.__dict__[self._name] = _PROPERTIES[self._name].__get__(view)
        return value


# With no descriptor in the way, Python reads the dictionary more quickly. But `top` may have to raise, and `rules`
# must be a new object for each decision, like the view, in case a bot uses it as the key of a cache.
for _name in (*_SERIES, *(field[0] for field in Fields._fields_), "rules"):
    setattr(CachedView, _name, _OnDemand(_name) if _name in ("top", "rules") else None)
CachedView.__name__ = CachedView.__qualname__ = View.__name__  # For Python's own messages.
_set_dictionary = vars(CachedView)["__dict__"].__set__
_set_state = vars(OfHand)["_state"].__set__


class CachedViews:
    """`CachedViews` makes the views of one disguised copy, and holds what has been read from the copy."""

    def __init__(self, seen: Hand) -> None:
        self._seen, self._lists = seen, Lists(seen)
        self._rules, self._request = words_of(seen.rules), Request(seen=ctypes.addressof(seen))
        self._words, self._real = words_of(self._request), seen
        self._words[_REAL] = ctypes.addressof(seen)
        # The series hold no values themselves, so the same objects serve every decision.
        self._fields = {name: make(seen, self._lists) for name, make in _SERIES.items()}

    def begin(self, real: Hand) -> View:
        """Disguises a hand for its mover, brings the fields up to date, and returns a new view."""
        words, fields = self._words, self._fields
        if real is not self._real:  # `addressof` is an event for audit hooks, which makes it slow.
            self._real, words[_REAL] = real, ctypes.addressof(real)
        changed = begin_decision(self._request)
        if self._rules[
            _TAGS
        ]:  # The fields have no room for wide cards, so those are read from the copy when asked for.
            return wrapped(View, self._seen)
        for name, place, wrap in _CHANGES[changed]:
            fields[name] = wrap(words[place])
        words[_TAKEN] = 1
        if top := words[_TOP]:
            fields["top"] = as_card(top)
        else:
            fields.pop("top", None)
        if "rules" in fields:
            del fields["rules"]
        if self._lists:
            self._lists.clear()
        # A new object, or a strategy's own cache with a view in its key would give old answers.
        view = CachedView()
        _set_dictionary(view, fields)
        _set_state(view, self._seen)
        return view

    def end(self, answer: int, end_decision: Callable[[Request], int]) -> int:
        """Plays the answer on the hand that `begin` was given. Returns the rule that the answer breaks, or 0."""
        self._words[_ANSWER] = answer
        return end_decision(self._request)
