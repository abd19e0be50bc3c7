"""This module makes the files of a shipped bot."""

import importlib.resources
import json
from collections.abc import Mapping

from rummysim.apps.house_rules import rule_book
from rummysim.apps.kernels import KERNELS, Shipped, answer
from rummysim.apps.program import Program
from rummysim.apps.reader import MOST_BYTES
from rummysim.bots.compiled.machine_code import Portable
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules

MODULE, SIGNATURE = "bot.wasm", b"// Written by `rummysim ship`."
# TypeScript looks for the types of a .mjs file in a .d.mts file.
SCRIPTS = {"bot.mjs": "bot.mjs", "bot.d.ts": "bot.d.ts", "bot.d.mts": "bot.d.ts"}


def module_of(bot: Portable, rules: Rules) -> bytes:
    program = Program(game_for(rules), KERNELS, shipped := Shipped())
    shipped.bot, shipped.book = program.seat(bot), rule_book(rules, program.memory.text)
    shipped.turns.greedy, shipped.turns.message.traits = program.greedy, game_for(rules).traits(program.memory.text)
    reader = shipped.turns.message.reader
    addresses = {"input": program.address_of(reader.letters), "error": program.address_of(reader.error.letters)}
    program.export_numbers(addresses | {"input_size": MOST_BYTES})
    program.export(answer)
    return program.module()


def scripts(about: Mapping[str, object]) -> dict[str, bytes]:
    folder = importlib.resources.files(__package__)
    return {
        name: folder.joinpath(source).read_text("utf-8").replace("ABOUT", json.dumps(about)).encode()
        for name, source in SCRIPTS.items()
    }
