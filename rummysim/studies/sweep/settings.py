"""A sweep's setting is a house rule, the number of players, or one strategy's parameter."""

from collections.abc import Iterable, Sequence


def parameter_keys(
    labels: Sequence[str], declared: Sequence[Iterable[str]], rules: Iterable[str]
) -> dict[str, tuple[int, str]]:
    """Maps each way to write a parameter to (strategy's place, name). A bare name means the first that has it."""
    keys: dict[str, tuple[int, str]] = {}
    for prefixes in (
        [f"{letter}." for letter in "abcd"],
        [f"{label.partition(':')[0]}." for label in labels],
        [""] * 4,
    ):
        for place, (prefix, parameters) in enumerate(zip(prefixes, declared, strict=False)):
            keys = {prefix + name: (place, name) for name in parameters} | keys
    return {key: found for key, found in keys.items() if key not in (*rules, "players")}
