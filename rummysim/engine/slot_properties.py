"""This module lets Python work out a value's properties once and keep them in slots, which are quickest to read."""

from typing import Any, ClassVar, TypeVar

from rummysim.jit.decorators import Value, compiled_members, instead_of

S = TypeVar("S", bound=type["Stored"])


class Stored(Value):
    """A `Stored` value's main slot is set once, by a constructor or a pickle, and setting it fills the other slots."""

    __slots__ = ()
    _stored: ClassVar[dict[str, tuple[Any, Any]]]  # By name: the property, and the slot that replaces it.

    def __setattr__(self, name: str, value: object) -> None:
        if name != self._slot:
            if name in self._stored:
                self._stored[name][0].__set__(self, value)  # Raises the property's error for a missing setter.
            object.__setattr__(self, name, value)
        elif not hasattr(self, name):
            object.__setattr__(self, name, value)
            for plain, slot in self._stored.values():
                slot.__set__(self, plain.fget(self))
        elif value != getattr(self, name):
            raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        if name == self._slot:
            raise AttributeError(f"a {type(self).__name__} cannot be changed")
        if name in self._stored:
            self._stored[name][0].__delete__(self)
        object.__delattr__(self, name)


def stored_properties(cls: S) -> S:
    """Replaces each property `name` of a class with the slot `_name`. The slots are filled in `__slots__` order."""
    members, cls._stored = compiled_members(cls), {}
    slots: tuple[str, ...] = cls.__slots__
    for slot in slots[1:]:
        name = slot.removeprefix("_")
        cls._stored[name] = members[name], members[slot]
        setattr(cls, name, instead_of(members[name])(members[slot]))
        delattr(cls, slot)
    return cls
