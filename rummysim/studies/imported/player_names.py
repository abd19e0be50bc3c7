"""This module identifies players from the names and ids in records."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError, quoted

Player = tuple[str, str]  # The id, or "" if there is none, and the name.


def as_text(value: object) -> str:
    return unicodedata.normalize("NFC", str(value).strip().encode(errors="replace").decode())


def player_in(given: Any) -> Player:
    """Returns the player that a record gives as a name, a number, or an object with a `name`, an `id` or both."""
    own_id = given.get("id") if isinstance(given, Mapping) else None
    value = given.get("name", own_id) if isinstance(given, Mapping) else given
    if type(value) not in (str, int) or not 0 < len(name := as_text(value)) <= limits.LABEL_LENGTH:
        raise InputError(f"a player needs a name of 1 to {limits.LABEL_LENGTH} characters, not {quoted(given)}.")
    return "" if own_id is None else as_text(own_id)[: limits.LABEL_LENGTH], name


class Roster:
    """A `Roster` labels each id with its first name. A name without an id belongs to the first id that had it."""

    def __init__(self) -> None:
        self._labels: dict[Player, str] = {}  # By (id, "") or ("", name).
        self._owners: dict[str, str] = {}  # By name, the first id that had it.
        self.other_names: dict[str, list[str]] = {}  # By label.

    def _label(self, own_id: str, name: str) -> str:
        if not own_id:
            return self._labels.setdefault(("", name), name)
        if (own_id, "") not in self._labels:
            self._labels[own_id, ""] = name if self._owners.setdefault(name, own_id) == own_id else f"{name} ({own_id})"
        label = self._labels[own_id, ""]
        if self._owners.setdefault(name, own_id) == own_id:
            self._labels.setdefault(("", name), label)
        if label not in (name, f"{name} ({own_id})") and name not in self.other_names.setdefault(label, []):
            self.other_names[label].append(name)
        return label

    def labels_of(self, players: Sequence[Player]) -> list[str]:
        """Returns a label for each seat. A player with several seats is numbered, as copies of a strategy are."""
        labels: list[str] = []
        for label in (self._label(*player) for player in players):
            labels.append(next(n for n in (label, *(f"{label}#{copy}" for copy in range(2, 6))) if n not in labels))
        return labels
