"""This module makes rules from a preset's name, or from a table as people write it."""

from collections.abc import Iterable, Mapping
from typing import Any

from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import canonical, unique_keys
from rummysim.engine.rules import Rules, game_range
from rummysim.games import FIRST_GAME, GAMES

PRESETS = {name: game.rules().changed(rules) for game in GAMES.values() for name, rules in game.rules.presets.items()}
RULE_NAMES = frozenset(name for game in GAMES.values() for name in game.rules.ranges())


def rules_for(game: str = FIRST_GAME, **changes: Any) -> Rules:
    return GAMES[game].rules(**changes)


def preset(name: object) -> Rules:
    if (rules := PRESETS.get(canonical(str(name)))) is None:
        hint = suggestion(name, PRESETS)
        raise InputError(f"There is no preset {quoted(name)}. {hint} A file of rules ends in .toml.")
    return rules


def rules_from(table: Mapping[str, object] | Iterable[tuple[str, object]]) -> Rules:
    """Reads a table of house rules, which may name a `preset` to start from."""
    changes = unique_keys(table)
    return (preset(changes.pop("preset")) if "preset" in changes else rules_for()).changed(changes)


def filling_in(usual: Rules, given: Mapping[str, object]) -> Rules:
    """Reads the rules of a record or a message. `usual` fills in the rest, unless a preset or another game is named."""
    keys = unique_keys(given)
    same_game = game_range().read("game", keys.get("game", usual.game)) == usual.game
    return usual.changed(keys) if same_game and "preset" not in keys else rules_from(keys)
