"""The view that an interpreted strategy gets. Its hand stands still during a decision, so each field is read once."""

import ctypes
from collections.abc import Callable
from typing import Any

from rummysim.engine.cached_series import Lists, cached_series, words_of
from rummysim.engine.cards import as_card, as_cards
from rummysim.engine.decisions import Request, begin_decision, end_decision
from rummysim.engine.state import Hand
from rummysim.engine.view import View
from rummysim.native.marks import Series, compiled_members, unchecked, wrapped

_PROPERTIES = {name: member for name, member in compiled_members(View).items() if isinstance(member, property)}
_PLACES = {field[0]: place for place, field in enumerate(Request._fields_)}
_REAL, _HAND, _TOP, _ANSWER = (_PLACES[name] for name in ("real", "hand", "top", "answer"))


class CachedView(View, compiled=False):
    """All its attributes are in a dictionary that it shares with the earlier views of its hand."""

    _cache: "CachedViews"

    def __setattr__(self, name: str, value: object) -> None:
        if name in _PROPERTIES:
            _PROPERTIES[name].__set__(self, value)  # It has no setter, and says so.
        raise AttributeError(f"'View' object has no attribute {name!r}")

    def __delattr__(self, name: str) -> None:
        if name in _PROPERTIES:
            _PROPERTIES[name].__delete__(self)
        raise AttributeError(f"'View' object has no attribute {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return wrapped, (View, self._state)


def _read_once(name: str, read: Callable[[Any], Any]) -> object:
    """A descriptor that leaves its value in the view's dictionary, where Python looks first from then on."""

    class ReadOnce:
        def __get__(self, view: Any, owner: type | None = None) -> Any:
            if view is None:
                return self
            value = view.__dict__[name] = read(view)
            return value

    return ReadOnce()


def _reader(name: str, plain: Any) -> Callable[[Any], Any]:
    kind = plain.__annotations__["return"]
    if issubclass(kind, Series):
        return cached_series(kind)
    if name in _PLACES and name != "top":
        place = _PLACES[name]
        return lambda view: as_cards(view._cache.words[place])
    return plain  # type: ignore[no-any-return]


for _name, _property in _PROPERTIES.items():
    setattr(CachedView, _name, _read_once(_name, _reader(_name, _property.fget)))
CachedView._state = _read_once("_state", lambda view: view._cache.seen)  # type: ignore[assignment]
CachedView.__name__ = CachedView.__qualname__ = View.__name__  # For Python's own messages.
_set_dictionary = vars(CachedView)["__dict__"].__set__


class CachedViews:
    """Makes the views of one disguised copy, and holds what has been read of it."""

    def __init__(self, seen: Hand) -> None:
        self.seen, self.reference = seen, ctypes.byref(seen)
        request = Request(seen=ctypes.addressof(seen))
        self._request, self.words = ctypes.byref(request), words_of(request)
        self.lists = Lists(seen)
        # The toolkit's answers: those that hold for this decision, and those that hold under these rules.
        self.for_decision: dict[int, Any] = {}
        self.for_rules: dict[int, Any] = {}
        self._rules, self._last_rules = words_of(seen.rules), b""
        self._fields: dict[str, Any] = {}

    def begin(self, real: Hand) -> View:
        """Disguises a hand for its mover, and forgets what was read of the one before."""
        words = self.words
        words[_REAL] = ctypes.addressof(real)
        unchecked(begin_decision)(self._request)
        if (rules := self._rules.tobytes()) != self._last_rules:
            self._last_rules = rules
            self.for_rules.clear()
        if self.for_decision:
            self.for_decision.clear()
        if self.lists:
            self.lists.clear()
        fields = self._fields
        fields.clear()
        fields["_cache"] = self
        # Nearly every decision reads these two.
        fields["hand"] = as_cards(words[_HAND])
        if top := words[_TOP]:
            fields["top"] = as_card(top)
        # A new object, or a strategy's own cache with a view in its key would give old answers.
        view = CachedView()
        _set_dictionary(view, fields)
        return view

    def end(self, answer: int) -> int:
        """Plays the answer on the hand that `begin` was given. Returns the rule that it breaks, or 0."""
        self.words[_ANSWER] = answer
        return unchecked(end_decision)(self._request)
