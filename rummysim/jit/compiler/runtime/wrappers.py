"""These are the methods that compiled code has in place of those of `Value` and `Series`."""

from typing import Any

from rummysim.jit import decorators
from rummysim.jit.compiler.runtime.hashing import hash_of_whole
from rummysim.jit.compiler.runtime.primitives import ADDITIONS, bits_of
from rummysim.jit.compiler.runtime.sequences import Sequence, position, span


class _ValueMethods:
    def __eq__(self, other: Any) -> Any:
        return bits_of(self) == bits_of(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash_of_whole(bits_of(self))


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
