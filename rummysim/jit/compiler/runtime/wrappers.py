"""These are the methods that compiled code has in place of those of `Value` and `Series`."""

from typing import Any

from rummysim.jit import decorators
from rummysim.jit.compiler.runtime.hashing import hash_of_whole
from rummysim.jit.compiler.runtime.primitives import ADDITIONS, number_in
from rummysim.jit.compiler.runtime.sequences import Sequence, position, span
from rummysim.jit.instructions import high_word, is_one_word, low_word


class _ValueMethods:
    def __eq__(self: Any, other: Any) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        ours, theirs = number_in(self), number_in(other)
        if is_one_word(ours) and is_one_word(theirs):
            return ours == theirs
        return not (low_word(ours) ^ low_word(theirs) or (high_word(ours) ^ high_word(theirs)) & ~type(self)._tags)

    def __hash__(self: Any) -> int:
        number = number_in(self)
        if is_one_word(number):
            return hash_of_whole(number)
        return hash_of_whole(low_word(number) ^ high_word(number) & ~type(self)._tags)


class _SeriesMethods:
    def __getitem__(self: Any, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._at(place) for place in span(key, len(self))]
        return self._at(position(key, len(self)))

    def __eq__(self: Any, other: Any) -> Any:
        return [*self] == [*other] if isinstance(other, list | decorators.Series) else NotImplemented

    __reversed__, __contains__ = Sequence.__reversed__, Sequence.__contains__
    index, count = Sequence.index, Sequence.count


ADDITIONS.update({decorators.Value: _ValueMethods, decorators.Series: _SeriesMethods})
