"""This module finds the label of a run that a user means."""

from collections.abc import Sequence

from rummysim.common.errors import InputError, quoted, suggestion


def find_label(labels: Sequence[str], name: str) -> str | None:
    """Returns the label `name`, or else the only label that it matches as a file, a folder or a prefix, or None."""
    stem = name.replace("\\", "/").removesuffix(".py").removesuffix(".toml")
    tests = (
        lambda label: label == name,
        lambda label: label.lower() == stem.lower() or stem.endswith(f"/{label}"),
        lambda label: label.partition(":")[0] == stem,
        lambda label: label.endswith(f"/{stem}") or label.startswith(f"{stem}/"),
    )
    return next((found.pop() for test in tests if len(found := set(filter(test, labels))) == 1), None)


def entrants_called(labels: Sequence[str], name: str, run: object = "this run") -> list[int]:
    """Returns the places of the label that `name` means. A sweep has one at each point."""
    if (found := find_label(labels, name)) is None:
        raise InputError(f"No strategy in {run} is called {quoted(name)}. {suggestion(name, dict.fromkeys(labels))}")
    return [entrant for entrant, label in enumerate(labels) if label == found]
