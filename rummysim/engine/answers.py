"""The toolkit's forms for Python: they keep answers for as long as those hold, and get new ones from kernels."""

import itertools
from collections.abc import Callable
from typing import Any

from rummysim.engine.cached_view import CachedView
from rummysim.engine.memo import MOST_ENTRIES, SPREAD
from rummysim.native.marks import FAILED, as_word, unchecked

Tool = Callable[[Any, Any], Any]
# The tools share their tables: each adds its own number to the spread mask.
_TAGS = itertools.count()


def memo_for_decision(kernel: Callable[..., int], wrap: Callable[[int], Any]) -> Callable[[Tool], Tool]:
    """For a tool of (view, cards). `kernel` does the same for (hand, mask), and `wrap` makes its result the answer."""

    def derive(plain: Tool) -> Tool:
        tag = next(_TAGS)

        def tool(view: Any, cards: Any) -> Any:
            if type(view) is not CachedView:
                return plain(view, cards)
            cache, mask = view._cache, cards._mask
            known, key = cache.for_decision, mask * SPREAD + tag
            if key in known:
                return known[key]
            if len(known) >= MOST_ENTRIES:
                known.clear()
            raw = unchecked(kernel)(cache.reference, as_word(mask))
            # Machine code cannot say what it raised, but the plain body can.
            answer = known[key] = plain(view, cards) if raw == FAILED else wrap(raw)
            return answer

        return tool

    return derive


def memo_for_rules(plain: Tool) -> Tool:
    """For a tool of (view, cards) that reads nothing of the view but its rules."""
    tag = next(_TAGS)

    def tool(view: Any, cards: Any) -> Any:
        if type(view) is not CachedView:
            return plain(view, cards)
        known, key = view._cache.for_rules, cards._mask * SPREAD + tag
        if (answer := known.get(key)) is None:
            if len(known) >= MOST_ENTRIES:
                known.clear()
            answer = known[key] = plain(view, cards)
        return answer

    return tool
