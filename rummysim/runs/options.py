"""This module reads and checks the options of everything that plays games, before any heavy library loads."""

import logging
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from rummysim.common import limits
from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.tomlfiles import read_toml
from rummysim.common.values import Range, show
from rummysim.engine.rules import Rules
from rummysim.engine.state import MOST_SEATS
from rummysim.games.presets import preset, rules_for, rules_from
from rummysim.sandbox.rights import Rights, RightsOptions, read_rights

PathName = str | os.PathLike[str]
RulesGiven = Rules | Mapping[str, object] | PathName | None
Objective = Literal["wins", "points"]

GAME_COUNT = Range(int, 1, limits.GAMES)
PLAYERS = Range(int, 2, MOST_SEATS)
REPLAYS = Range(int, 0, limits.REPORT_GAMES)
SEEDS = Range(int, 0, 2**63 - 1)
OBJECTIVES = Range(str, choices=get_args(Objective))
TIMEOUTS = Range(float, 0.001, 10**6)


class PlayOptions(RightsOptions, total=False):
    seed: int | str | None
    workers: int | str | None
    rules: RulesGiven
    objective: str | None
    out: PathName | None
    cluster: str | None
    on_error: str | None
    move_timeout: float | str | None
    load_timeout: float | str | None
    deals: str | None
    restart_programs: bool
    log_protocol: bool
    interpret: bool
    tallies_only: bool
    progress: bool | None


def fresh_seed() -> int:
    """Returns a random seed that is too large for a bot to search for, but still exact as a JavaScript number."""
    return 2**52 + secrets.randbelow(2**52)


def read_rules(given: RulesGiven) -> Rules:
    """Returns the rules given by a preset's name, a TOML file, a dictionary of house rules, or `view.rules`."""
    if given is None or isinstance(given, Rules):
        return given or rules_for()
    if isinstance(given, Mapping):
        return rules_from(given)
    if not isinstance(given, str | os.PathLike):
        from rummysim.bot_api.view import RulesInPlay, rules_in_play

        if isinstance(given, RulesInPlay):
            return rules_in_play(given)
        raise InputError(f"rules cannot be {quoted(given)}. Give a preset's name, a .toml file or a dictionary.")
    if not os.fspath(given).lower().endswith(".toml") and not os.path.isfile(given):
        return preset(given)
    path = Path(given).expanduser()
    table = read_toml(path)
    if not table:
        logging.getLogger("rummysim").warning("%s sets no rule, so the defaults apply.", path)
    try:
        if str(table.pop("format", 1)) != "1":
            raise InputError("it is in a newer format. Upgrade rummysim to read it.")
        section = table.pop("rules", {})
        if not isinstance(section, dict):
            raise InputError('write the rules as `key = value`, or start from a preset with `preset = "block"`.')
        return rules_from([*table.items(), *section.items()])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def rule_flags(rules: Rules) -> list[str]:
    changes = rules.unusual()
    game = ["--rules", rules.usual_preset()] if changes.pop("game", None) else []
    return game + [word for key, value in changes.items() for word in ("--rule", f"{key}={show(value)}")]


@dataclass(frozen=True)
class Options:
    seed: int
    workers: int | None
    rules: Rules
    objective: Objective | None
    out: Path | None
    cluster: str | None
    on_error: Literal["stop", "forfeit"] | None
    move_timeout: float | None
    load_timeout: float | None
    deals: Literal["boards", "independent"] | None
    restart_programs: bool
    log_protocol: bool
    interpret: bool
    tallies_only: bool
    progress: bool | None
    rights: Rights

    def flags(self) -> list[str]:
        """Returns the command-line flags for the options that decide results."""
        words = ["--seed", str(self.seed), *rule_flags(self.rules)]
        words += ["--objective", self.objective] if self.objective else []
        words += ["--on-error", self.on_error] if self.on_error else []
        words += ["--move-timeout", show(self.move_timeout)] if self.move_timeout else []
        words += ["--load-timeout", show(self.load_timeout)] if self.load_timeout else []
        words += ["--deals", self.deals] if self.deals else []
        return words + ["--restart-programs"] * self.restart_programs + self.rights.flags()


def read_options(given: Mapping[str, Any]) -> Options:
    if unknown := [key for key in given if key not in PlayOptions.__annotations__]:
        raise InputError(
            f"There is no option {quoted(unknown[0])}. {suggestion(unknown[0], PlayOptions.__annotations__)}"
        )

    def optional(key: str, allowed: Range) -> Any:
        return None if given.get(key) is None else allowed.read(key.replace("_", "-"), given[key])

    seed = optional("seed", SEEDS)
    return Options(
        fresh_seed() if seed is None else seed,
        optional("workers", Range(int, 1, limits.WORKERS)),
        read_rules(given.get("rules")),
        optional("objective", OBJECTIVES),
        None if given.get("out") is None else Path(given["out"]).expanduser(),
        given.get("cluster"),
        optional("on_error", Range(str, choices=("stop", "forfeit"))),
        optional("move_timeout", TIMEOUTS),
        optional("load_timeout", TIMEOUTS),
        optional("deals", Range(str, choices=("boards", "independent"))),
        bool(given.get("restart_programs")),
        bool(given.get("log_protocol")),
        bool(given.get("interpret")),
        bool(given.get("tallies_only")),
        given.get("progress"),
        read_rights({key: given.get(key) for key in RightsOptions.__annotations__}),
    )
