"""The `advise` command ranks the moves in a position that options or a record describe."""

from typing import Annotated, Any

from rummysim.cli.options import AsJson, Judge, RuleList, RulesName, chosen_options, option
from rummysim.cli.output import print_json
from rummysim.common.errors import InputError
from rummysim.common.values import Range, canonical, show


def _text(name: str, metavar: str, help: str) -> Any:
    return option(f"--{name}", metavar=metavar, help=help)


def _recorded_view(file: str, rules: Any, changes: list[str]) -> Any:
    from rummysim.tools.game import Game
    from rummysim.tools.verify import check_records

    records = check_records(file, partial=True, usual=rules)
    (found := next(records)).raise_error()
    if next(records, None):
        raise InputError(f"{file} holds several records. Give a file with one, which stops at the position.")
    assert found.checker
    own, asked = found.checker.referee.rules.values(), rules.values()
    for key in (*rules.unusual(), *(canonical(text.partition("=")[0].strip()) for text in changes)):
        if own.get(key) != asked.get(key):
            raise InputError(
                f"{file} has {key}={show(own.get(key))}, and the options say {show(asked.get(key))}. "
                "They only give the rules that a record leaves out, so edit the record."
            )
    game = Game.from_record({**found.record, "rules": own}, seed=0)
    if game.over:
        raise InputError(f"The game in {file} is over. Cut the record short at the move to advise on.")
    if found.checker.referee.hand_over:
        raise InputError(f"The record in {file} stops between hands, so the next cards are not known.")
    if found.checker.guessed_seats >> game.seat & 1:
        raise InputError(f"Seat {game.seat} is to move in {file}, but the record does not show all its cards.")
    return game.view


def advise(
    hand: Annotated[str | None, _text("hand", "CARDS", 'Your cards, as in "7h 8h Kd".')] = None,
    discards: Annotated[str | None, _text("discards", "CARDS", "The discard pile, with its top card last.")] = None,
    drawn: Annotated[str | None, _text("drawn", "CARD", "The card that you have just drawn from the stock.")] = None,
    taken: Annotated[str | None, _text("taken", "CARD", "The card that you have just taken from the pile.")] = None,
    table: Annotated[str | None, _text("table", "MELDS", 'The melds, as in "4s 5s 6s; 9c 9d 9h".')] = None,
    laid_by: Annotated[str | None, _text("laid-by", "SEATS", "The seat that laid each meld. Yours is 0.")] = None,
    hand_sizes: Annotated[str | None, _text("hand-sizes", "N,N", "Cards held, from you round the table.")] = None,
    scores: Annotated[str | None, _text("scores", "N,N", "Points, from you round the table.")] = None,
    known: Annotated[str | None, _text("known", "CARDS", "What opponents took and hold, with ; between them.")] = None,
    players: Annotated[str | None, _text("players", "2..6", "Seats, if nothing else says.  [default: 2]")] = None,
    turn: Annotated[str | None, _text("turn", "N", "Turns so far, of all players.  [default: from the pile]")] = None,
    upcard: Annotated[str | None, _text("upcard", "CARD", "The card that began the pile.")] = None,
    wild: Annotated[str | None, _text("wild", "RANK", "In Indian rummy: the wild rank, or the cut card.")] = None,
    dropped: Annotated[str | None, _text("dropped", "SEATS", "In Indian rummy: the seats that have dropped.")] = None,
    record: Annotated[str | None, _text("record", "FILE", "Instead: the position where this record stops.")] = None,
    count: Annotated[str | None, _text("count", "N", "How many options to show.  [default: 10; in JSON, all]")] = None,
    judge: Judge = None,
    rules: RulesName = None,
    rule: RuleList = None,
    as_json: AsJson = False,
) -> None:
    """Rank the options in a position by their chance of winning."""
    given: dict[str, Any] = {
        "hand": hand, "discards": discards, "drawn": drawn, "taken": taken, "table": table, "laid_by": laid_by,
        "hand_sizes": hand_sizes, "scores": scores, "known": known, "players": players, "turn": turn, "upcard": upcard,
        "wild": wild, "dropped": dropped,
    }  # fmt: skip
    named = [f"--{name.replace('_', '-')}" for name, value in given.items() if value is not None]
    if record is not None and named:
        raise InputError(f"--record gives the whole position, so leave out {named[0]}.")
    if record is None and hand is None:
        raise InputError('Give a position, as in --hand "7h 8h Kd ..." --discards "2s 9c", or --record FILE.')
    if record is None and discards is None and taken is None:
        raise InputError('Give the discard pile too, with its top card last, as in --discards "2s 9c".')
    house, most = chosen_options(rules, rule).rules, None if count is None else Range(int, 1, 1000).read("count", count)
    from rummysim.report import advice, terminal
    from rummysim.tools.advise import lines_for, rows_of
    from rummysim.tools.position import position

    view = position(**given, rules=house) if record is None else _recorded_view(record, house, rule or [])
    lines = lines_for(view, judge)
    if as_json:
        print_json({"options": rows_of(view, lines[:most])})
    else:
        terminal.show_in_brief(terminal.console(), advice.document_of(view, lines, most or 10))
