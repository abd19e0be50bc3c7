"""This module makes the page on which a person plays against bots."""

import base64
import hashlib
from collections.abc import Sequence

from rummysim.apps.page_game import page_module
from rummysim.common.text import counted, listed
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules
from rummysim.records.write import RECORD_FORMAT
from rummysim.report.document import one_line
from rummysim.report.html import page_to_play
from rummysim.report.rule_sentences import rule_sentences
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import Options
from rummysim.tools.bots_here import portable_bots


def _goal(rules: Rules) -> str:
    if rules.zero_sum:
        return counted(rules.most_hands, "deal")
    return f"{'out at' if rules.penalty_scoring else 'first to'} {rules.target}"


def play_page(options: Options, opponents: Sequence[StrategySpec], adviser: StrategySpec, seed: int | None) -> str:
    """Returns the page. Its first game has the deals of `seed`, if there is one."""
    rules, players, labels = options.rules, len(opponents) + 1, [one_line(spec.label) for spec in opponents]
    worker, bots = portable_bots(options, [adviser, *opponents])
    worker.close()
    module = page_module(rules, bots)
    setup = {
        "opponents": labels,
        "hint": one_line(adviser.label),
        "rules": rules.for_players(players),
        "sentences": rule_sentences(rules, players),
        "primer": game_for(rules).primer,
        "goal": _goal(rules),
        "format": RECORD_FORMAT,
        "seed": None if seed is None else str(seed),
        # A kept game fits only the same rules and bots.
        "key": f"rummysim-{hashlib.sha256(module + repr((labels, seed)).encode()).hexdigest()[:16]}",
        "module": base64.b64encode(module).decode(),
    }
    return page_to_play(f"{rules.title[0].upper()}{rules.title[1:]} against {listed(labels)}", setup)
