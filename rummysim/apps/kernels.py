"""These kernels answer the messages of the protocol: a step at a time for `serve`, and whole in a shipped bot."""

from ctypes import Structure

from rummysim.apps import turns
from rummysim.apps.house_rules import RuleBook, read_rules
from rummysim.apps.reader import enter, find, load, next_item, piece_is, read_number
from rummysim.apps.seated_bot import SeatedBot, decide, start_game, tell_ending
from rummysim.apps.turns import Turns
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.seating import ASKING
from rummysim.engine.state import MOST_SEATS
from rummysim.engine.text import ended, refuse
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of_text

KERNELS = KernelsApart("the answers to messages", 1)
_MOST_SEED = 2**63 - 1


@KERNELS
def begin_move(state: Turns, size: int) -> int:
    load(state.message.reader, size)
    return turns.begin_move(state)


@KERNELS
def go_on(state: Turns) -> int:
    return turns.go_on(state)


@KERNELS
def begin_ending(state: Turns, size: int, is_wanted: int) -> int:
    load(state.message.reader, size)
    return turns.begin_ending(state, is_wanted != 0)


@record
class Shipped(Structure):
    turns: Turns
    bot: SeatedBot
    book: RuleBook
    games: int  # How many have begun.
    is_refused: int  # The latest `game` message was.


@subroutine
def _begin_game(shipped: Shipped, seed: int) -> None:
    state, message, reader = shipped.turns, shipped.turns.message, shipped.turns.message.reader
    shipped.games, shipped.is_refused, state.stop, state.decisions = shipped.games + 1, 1, 0, 0
    read_rules(message, shipped.book)
    message.players = read_number(reader, "players", MOST_SEATS, 0)
    if find(reader, "players") and not message.rules[message.players].players:
        refuse(reader.error, "These rules are not for a table of %d.", message.players)
    message.seat = read_number(reader, "seat", MOST_SEATS - 1, 0)
    state.seed = read_number(reader, "seed", _MOST_SEED, seed)
    if find(reader, "parameters"):
        enter(reader)
        if next_item(reader):
            refuse(reader.error, "A shipped bot has its parameters built in. Ship it again, as BOT:key=value.")
    start_game(shipped.bot)
    shipped.is_refused = 0


@KERNELS
def answer(shipped: Shipped, size: int, seed: int) -> int:
    """Returns the address of the answer, which is empty unless a move is asked. `seed` is for a game without one."""
    state, bot, reader = shipped.turns, shipped.bot, shipped.turns.message.reader
    if not shipped.games:
        load(reader, 0)
        _begin_game(shipped, seed)
    load(reader, size)
    if not find(reader, "type"):
        refuse(reader.error, 'That is not a message. Send a JSON object with a "type".')
    is_move, is_ending = piece_is(reader, address_of_text("move")), piece_is(reader, address_of_text("hand_end"))
    state.answer.size = 0
    if piece_is(reader, address_of_text("game")):
        _begin_game(shipped, seed)
    elif shipped.is_refused and (is_move or is_ending):
        refuse(reader.error, "The game message before this one was refused.")
    elif is_ending and turns.begin_ending(state, bot.seat.hand_ended | bot.seat.game_ended != 0) == ASKING:
        tell_ending(bot, state.trial, reader.error)
    elif is_move:
        step = turns.begin_move(state)
        while step == ASKING:
            decide(bot, state.trial, state.message.traits, reader.error)
            step = turns.go_on(state)
    return ended(state.answer)
