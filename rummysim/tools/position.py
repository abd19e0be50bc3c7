"""`position` builds a view from a description of the cards, and `ask` says what a bot would play in a view."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import closing
from typing import Any, Unpack

from rummysim.bot_api.view import View, as_view
from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.bots.naming import for_game, name_strategy
from rummysim.bots.parameters import checked_values
from rummysim.bots.wrong_game import check_game
from rummysim.common.errors import InputError, quoted
from rummysim.common.values import Range, Setting
from rummysim.engine import seam
from rummysim.engine.cards import Card, Cards, parse_cards, words_of
from rummysim.engine.copies import copy_hand, disguise
from rummysim.engine.game_type import Clues, game_of
from rummysim.engine.moves import DISCARD, DRAW_STOCK, by_seat, encode, is_draw, meld_names, move_text
from rummysim.engine.state import MOST_SEATS, OVER, Hand
from rummysim.games import game_type
from rummysim.games.presets import rules_for
from rummysim.records.referee import would_play
from rummysim.records.snapshot import Snapshot
from rummysim.runs.options import PLAYERS, SEEDS, RulesGiven, read_rules
from rummysim.runs.plans.plan import Entrant, Job, Plan
from rummysim.runs.workers.worker import Worker
from rummysim.sandbox.rights import RightsOptions, read_rights
from rummysim.tools.bots_here import blaming

CardsGiven = str | Card | Iterable[str | Card] | None
Numbers = str | int | Iterable[int | str] | None


def _cards(name: str, given: Any) -> list[int]:
    if not isinstance(given, Card | Iterable | None):
        raise InputError(f'{name} cannot be {quoted(given)}. Write cards like "7h 8h Kd".')
    try:
        return parse_cards([given] if isinstance(given, Card) else () if given is None else given)
    except InputError as error:
        raise InputError(f"In {name}, {error}") from None


def _check_order(name: str, given: Any) -> None:
    if isinstance(given, Mapping | Set):
        raise InputError(f"{name} cannot be a dictionary or a set. Give a list, in order.")


def _groups(name: str, given: Any) -> list[int]:
    """Returns a mask for each group of cards in a list, or in text that is split by `;`, `/` or `|`."""
    _check_order(name, given)
    if isinstance(given, str):
        given = given.replace("/", ";").replace("|", ";").split(";") if given.strip() else []
    if not isinstance(given, Iterable) or ((given := list(given)) and all(isinstance(card, Card) for card in given)):
        given = [] if given is None else [given]
    return [sum(_cards(name, cards)) for cards in given]


def _numbers(name: str, given: Any, highest: int) -> list[int]:
    _check_order(name, given)
    listed = words_of(given) if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    return [] if given is None else [Range(int, 0, highest).read(name, number) for number in listed]


def _by_seat(name: str, values: list[int], players: int, own: int) -> list[int]:
    if len(values) not in (players - 1, players):
        raise InputError(
            f"{name} needs one entry for each of the {players} seats, or for each opponent, not {len(values)}."
        )
    return [own, *values][-players:]


def _layers(table: Sequence[int], shortfalls: list[int]) -> list[int]:
    """Guesses who laid each meld: the seat that lacks the most cards, but never seat 0 if its hand is full."""
    seats = []
    for meld in table:
        seats.append(max(reversed(range(shortfalls[0] <= 0, len(shortfalls))), key=lambda seat: shortfalls[seat]))
        shortfalls[seats[-1]] -= meld.bit_count()
    return seats


def _discard(hand: Hand, card: int) -> None:
    if fault := seam.choose(hand, encode(DISCARD, card)):
        raise InputError(f"That discard is not legal: {game_of(hand).faults[fault]}.")
    if hand.seat or hand.phase == OVER:
        raise InputError("After this discard the turn is over. `discarded` is for cards that allow a knock in gin.")


def _guess_past(hand: Hand, has_taken: bool) -> None:
    """Invents a history in which the seats discarded the pile in turn. A pile without one would mislead a bot."""
    now, pile = hand.now, [1 << bit for bit in hand.pile[: hand.pile_size]]
    moves = hand.history[: now.move_count]
    for back in range(1, min(len(pile), now.turn + 1 - has_taken)):
        seat = (hand.seat - back - has_taken) % hand.rules.players
        now.thrown[seat] |= pile[-back]
        now.passed[seat] |= pile[-back - 1]
        moves[:0] = encode(DRAW_STOCK, 0) | by_seat(seat), encode(DISCARD, pile[-back]) | by_seat(seat)
    now.move_count = len(moves)
    hand.history[: now.move_count] = moves


def view_of(hand: Hand, seed: int) -> View:
    """Returns a view of a copy of the hand, in which the hidden cards are dealt anew."""
    seen = Hand()
    disguise(seen, hand, seed)
    seat_greedy(seen)
    return as_view(seen)


def position(
    hand: CardsGiven,
    discards: CardsGiven = None,
    *,
    table: str | Iterable[CardsGiven] | None = None,
    hand_sizes: Numbers = None,
    scores: Numbers = None,
    known: str | Iterable[CardsGiven] | None = None,
    drawn: str | Card | None = None,
    taken: str | Card | None = None,
    laid_by: Numbers = None,
    players: int | None = None,
    turn: int | None = None,
    rules: RulesGiven = None,
    seed: int = 0,
    upcard: str | Card | None = None,
    discarded: str | Card | None = None,
) -> View:
    """Returns the view of seat 0, which holds `hand`. The seat is to draw, unless it has `drawn` or `taken` a card.

    >>> view = rummysim.position("7h 8h 9h Kd 2c", discards="3s Qd", table=["4s 5s 6s"])
    >>> view.top, deadwood(view, view.hand)
    (Qd, 12)
    """
    if isinstance(discards, Cards) and len(discards) > 1:
        raise InputError("The discards have an order, with the top card last, so give a list or text.")
    _check_order("the discards", discards)
    house, pile, melds = read_rules(rules), _cards("the discards", discards), _groups("the table", table)
    fresh = _cards("drawn", drawn) + _cards("taken", taken)
    if len(fresh) > 1:
        raise InputError("A turn has one draw. Give one card: `drawn` from the stock, or `taken` from the discards.")
    thrown = sum(_cards("discarded", discarded))
    held = sum(_cards("the hand", hand)) | sum(fresh) | thrown
    sizes, points = _numbers("hand_sizes", hand_sizes, 52), _numbers("scores", scores, 10**9)
    shown, layers = _groups("known", known), _numbers("laid_by", laid_by, MOST_SEATS - 1)
    seats = max(2, len(points), len(sizes), len(shown)) if players is None else PLAYERS.read("players", players)
    dealt, showdown = house.cards_dealt(seats), game_type(house.game).has_showdown and bool(melds)
    has_drawn = bool(fresh or thrown) or (not showdown and (held.bit_count() == dealt + 1 or not pile))
    shown = _by_seat("known", shown or [0] * seats, seats, 0)
    if players is None and seats < MOST_SEATS and shown[0] & ~held:
        raise InputError(
            f"known has {seats} entries, so the first is taken as yours, but your hand lacks those cards. "
            f"If all are opponents', set players to {seats + 1}."
        )
    if points and len(points) != seats:
        raise InputError(f"scores needs one number for each of the {seats} seats, with your own first.")
    own_shortfall = dealt + has_drawn - held.bit_count()
    if layers and (len(layers) != len(melds) or max(layers) >= seats):
        raise InputError(f"laid_by needs a seat from 0 to {seats - 1} for each meld on the table.")
    if sizes:
        sizes = _by_seat("hand_sizes", sizes, seats, held.bit_count())
    shortfalls = [own_shortfall, *(dealt - size for size in sizes[1:] or [dealt] * (seats - 1))]
    layers = layers or _layers(melds, list(shortfalls))
    laid = [sum(m.bit_count() for m, s in zip(melds, layers, strict=True) if s == seat) for seat in range(seats)]
    fewest = 0 if showdown else 1
    sizes = sizes or [held.bit_count(), *(max(dealt - laid[s], shown[s].bit_count(), fewest) for s in range(1, seats))]
    has_laid = [bool(melds) and (laid[seat] > 0 or (laid_by is None and shortfalls[seat] > 0)) for seat in range(seats)]
    usual_turn = min(max(len(pile) - 1 + (taken is not None), seats * bool(melds), 0), house.max_turns - 1)
    turns = usual_turn if turn is None else Range(int, 0, 10**9).read("turn", turn)
    snapshot = Snapshot(
        house, 0, held, pile, melds, layers, sizes, points or [0] * seats, shown, has_laid, Clues(has_drawn),
        drawn=sum(fresh), taken=taken is not None, turn=turns, dealer=(-turns - 1) % seats,
        upcard=sum(_cards("upcard", upcard)[:1]),
    )  # fmt: skip
    state = snapshot.state()
    _guess_past(state, taken is not None)
    if thrown:
        _discard(state, thrown)
    return view_of(state, SEEDS.read("seed", seed))


def arguments_for(hand: Hand) -> dict[str, Any]:
    """Returns the arguments with which `position` rebuilds the mover's view, apart from its rules and history."""
    view, players = as_view(hand), hand.rules.players
    seats, latest = [(hand.seat + step) % players for step in range(players)], list(view.history)[-1:]
    draws = {"taken" if m.took_discard else "drawn": str(m.cards) for m in latest if is_draw(m._code)}
    return {
        "hand": str(view.hand),
        "discards": " ".join(map(str, view.discards)),
        **draws,
        "table": [" ".join(meld_names(meld._mask)) for meld in view.table],
        "laid_by": [seats.index(seat) for seat in view.laid_by],
        "hand_sizes": [view.hand_sizes[seat] for seat in seats],
        "scores": [view.scores[seat] for seat in seats],
        "known": [str(view.known_by[seat]) for seat in seats],
        "turn": view.turn,
        "upcard": str(view.upcard),
    }


def ask(strategy: Any, view: View, **options: Unpack[RightsOptions]) -> list[str]:
    """Returns the moves that a Python strategy with a new `me` would play: its draw, or else the rest of its turn.

    >>> rummysim.ask("greedy", rummysim.position("7h 8h 9h Kd 2c", discards="3s Qd", drawn="2c"))
    ['meld 7h 8h 9h', 'discard Kd']
    """
    if not isinstance(view, View):
        raise InputError(f"{quoted(view)} is not a view. Give `game.view`, or make one with `position`.")
    game = game_of(view._state).name
    spec, hand = for_game(name_strategy(strategy), game), Hand()
    if spec.command:
        raise InputError("`ask` is for Python strategies. Send a program the messages of the protocol yourself.")
    if view._state.phase == OVER:
        raise InputError("This hand is over, so there is no move to make.")
    copy_hand(hand, view._state)
    seat_greedy(hand)
    copy_hand(trial := Hand(), hand)
    rights, worker = read_rights(options), Worker()
    rights = rights if spec.source.is_bundled else rights.on_this_system()

    def take(values: dict[str, Setting]) -> None:
        plan = Plan(0, 0, (Entrant(spec.label, spec.source.digest, values),), (rules_for(game),), ())
        worker.take(Job(plan, {spec.source.digest: spec.source}, interpret=frozenset([spec.label]), rights=rights))

    with blaming(spec.label, trial), closing(worker):
        take({})
        described = worker.inspect(0, compile=False)
        check_game(spec, described.games, game)
        take(checked_values(spec.label.partition(":")[0], described.parameters, spec.parameters))
        with closing(worker.bot(0).player(hand.seat, hand.rules.players, rules_for(game), 0)) as player:
            return list(map(move_text, would_play(player, hand, trial)))
