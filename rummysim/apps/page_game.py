"""These kernels host a game between a person in seat 0 and compiled bots, for `report/play.js`.

Each that changes the game returns the address of a report in JSON: the position, and what has just happened.
"""

from collections.abc import Sequence
from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.apps.program import Program
from rummysim.apps.seated_bot import SeatedBot, decide, start_game, tell_ending
from rummysim.bot_api.view import as_view
from rummysim.bots.compiled.machine_code import Portable
from rummysim.engine import random_streams, seam
from rummysim.engine.clues import Traits
from rummysim.engine.copies import copy_hand
from rummysim.engine.game_loop import deal_from_seed, first_dealer
from rummysim.engine.game_type import game_for
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.list_moves import most_moves
from rummysim.engine.masks import ANY_CARD, DECK, first_card
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAY_BEST,
    LAY_OUT,
    PASS,
    as_seen_by,
    encode,
    is_draw,
)
from rummysim.engine.multisets import MOST_JOKERS
from rummysim.engine.rules import Rules
from rummysim.engine.scoring import game_over, leaders
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import MOST_SEATS, NOBODY, OVER, SHOWING, Hand, MoveList, house_rules
from rummysim.engine.steps import is_choosing
from rummysim.engine.table_view import put_hand, put_numbers, put_outcome, put_position
from rummysim.engine.text import Text, ended, put_card, say
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import count_bits, lowest_bit

_kernel = KernelsApart("the game of the page", 2)
PERSON = 0  # The bot that gives hints sits there too.


@record
class PageGame(Structure):
    out: Text
    traits: Traits
    bots: Annotated[list[SeatedBot], SeatedBot * MOST_SEATS]
    key: int
    legal: MoveList
    more_legal: Annotated[list[int], c_int64 * most_moves(MOST_JOKERS)]  # Room for `legal` to run on into.
    hand: Hand
    before: Hand  # The hand before the latest step.
    spare: Hand


@subroutine
def _put_moves(out: Text, hand: Hand, start: int, seat: int) -> None:
    """Writes each move's text, and the card that a draw shows to `seat`."""
    say(out, '"moves":[')
    for place in range(start, hand.now.move_count):
        move = as_seen_by(hand.history[place], seat)
        say(out, ',["%m","%c"]' if place > start else '["%m","%c"]', move, move & ANY_CARD if is_draw(move) else 0)
    say(out, "]")


@subroutine
def _put_ending(game: PageGame) -> None:
    out, hand, winners = game.out, game.hand, leaders(game.hand, 0)
    say(out, ',"ending":{"outcome":"')
    put_outcome(out, hand)
    say(out, '","winner":%d,"points":%d,"isLast":%d', hand.winner, hand.now.points, int(game_over(hand)))
    say(out, ',"leader":%d', lowest_bit(winners) if count_bits(winners) == 1 else NOBODY)
    if hand.rules.penalty_scoring or hand.rules.zero_sum:
        put_numbers(out, "penalties", hand.now.penalties, (1 << hand.rules.players) - 1)
    say(out, "}")


@subroutine
def _put_faults(game: PageGame) -> None:
    """Writes why the person may not draw from the stock, take the discard, or discard the card that is barred."""
    hand, texts = game.hand, game.traits.faults
    stock, pile = seam.fault_of(hand, encode(DRAW_STOCK, 0)), seam.fault_of(hand, encode(DRAW_DISCARD, 0))
    card = seam.fault_of(
        hand, encode(DISCARD, first_card(hand.now.barred & hand.now.hands[PERSON] or hand.now.hands[PERSON]))
    )
    say(game.out, '"faults":{"stock":"%s","pile":"%s","card":"%s"},', texts[stock], texts[pile], texts[card])


@subroutine
def _report(game: PageGame, shuffled: int) -> int:
    """`shuffled` is the size of the deck or the stock that has just been made, or 0."""
    out, hand, view, told = game.out, game.hand, as_view(game.hand), game.hand.seat
    for seat in range(1, hand.rules.players if hand.phase == OVER else 0):
        hand.seat = seat
        tell_ending(game.bots[seat], hand, out)
    hand.seat, out.size, game.legal.count = told, 0, 0
    if hand.seat == PERSON and hand.phase != OVER and hand.phase != SHOWING:
        seam.list_legal(hand, game.legal)
        game.legal.count *= game.legal.count > 1 or game.legal.moves[0] != PASS
    say(out, '{"mover":%d,"dealer":%d,"choices":%d,', hand.seat, hand.dealer, game.legal.count)
    if game.legal.count:
        _put_faults(game)
    say(out, '"knockLimit":%d,"dropCost":%d,"shuffled":"', view.knock_limit, view.drop_cost)
    for place in range(hand.rules.deck_size - shuffled, hand.rules.deck_size):
        put_card(out, 1 << hand.stock[place])
    say(out, '",')
    _put_moves(out, hand, min(game.before.now.move_count, hand.now.move_count), PERSON)
    say(out, ",")
    put_position(out, hand, game.spare)
    if hand.phase == OVER:
        _put_ending(game)
    say(out, "}")
    return ended(out)


@subroutine
def _report_moves(game: PageGame) -> int:
    return _report(game, game.hand.stock_size + 1 if game.hand.now.restocks > game.before.now.restocks else 0)


@subroutine
def _choose(game: PageGame, hand: Hand, before: Hand) -> None:
    while is_choosing(hand, before) and seam.play_hand(hand, Seating()) == ASKING:
        decide(game.bots[hand.seat], hand, game.traits, game.out)


@_kernel
def start(game: PageGame, high: int, low: int) -> int:
    """Begins a game, with the deals that the terminal's game has for the seed with these halves."""
    hand, game.key = game.hand, random_streams.board_key(high << 32 | low, 0)
    hand.number = -1
    for seat in range(hand.rules.players):
        hand.scores[seat] = 0
        start_game(game.bots[seat])
    return 0


@_kernel
def deal_next(game: PageGame) -> int:
    hand = game.hand
    dealer = seam.next_dealer(hand) if hand.number >= 0 else first_dealer(game.key, hand.rules.players)
    hand.number += 1
    deal_from_seed(hand, game.key, dealer, 0)
    return _report(game, hand.rules.deck_size)


@_kernel
def choice(game: PageGame, number: int) -> int:
    """Returns one of the person's legal moves as JSON, with what its hand would then count unless the move draws."""
    move, game.out.size = game.legal.moves[number], 0
    copy_hand(game.before, game.hand)
    if not is_draw(move):
        seam.apply(game.before, move)
    points = put_hand(game.out, game.before, PERSON, game.spare)
    game.out.size = 0
    say(game.out, '{"text":"%m","points":%d}', move, points)
    return ended(game.out)


@_kernel
def play_choice(game: PageGame, number: int) -> int:
    copy_hand(game.before, game.hand)
    seam.apply(game.hand, game.legal.moves[number])
    return _report_moves(game)


@_kernel
def lay_all(game: PageGame) -> int:
    """Lays what the person can, and goes out if that is possible. The person may then lay more."""
    hand, phase = game.hand, game.hand.phase
    copy_hand(game.before, hand)
    for move in (encode(LAY_OUT, 0), encode(LAY_BEST, DECK)):
        if hand.now.move_count == game.before.now.move_count:
            seam.lay(hand, move)
            hand.phase = OVER if hand.phase == OVER else phase
    return _report_moves(game)


@_kernel
def go_on(game: PageGame) -> int:
    """Makes a bot's draw or the rest of its turn, or else those moves of the person that need no thought."""
    hand = game.hand
    copy_hand(game.before, hand)
    if hand.seat != PERSON:
        _choose(game, hand, game.before)
    elif hand.phase == SHOWING:
        seam.lay(hand, encode(LAY_BEST, DECK))
    else:
        seam.apply(hand, PASS)
    return _report_moves(game)


@_kernel
def hint(game: PageGame) -> int:
    """Returns the moves that the bot in the person's seat would make, with a new `me`."""
    copy_hand(game.spare, game.hand)
    start_game(game.bots[PERSON])
    _choose(game, game.spare, game.hand)
    game.out.size = 0
    say(game.out, "{")
    _put_moves(game.out, game.spare, game.hand.now.move_count, NOBODY)
    say(game.out, "}")
    return ended(game.out)


def page_module(rules: Rules, bots: Sequence[Portable]) -> bytes:
    """Returns the WebAssembly of a page. The first of the bots gives hints."""
    program = Program(game_for(rules), _kernel, game := PageGame())
    game.hand.rules, game.hand.greedy = house_rules(rules, len(bots)), program.greedy
    game.traits = game_for(rules).traits(program.memory.text)
    game.bots[: len(bots)] = list(map(program.seat, bots))
    program.export_numbers({"error": program.address_of(game.out.letters)})
    for kernel in (start, deal_next, choice, play_choice, lay_all, go_on, hint):
        program.export(kernel)
    return program.module()
