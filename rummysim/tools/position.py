"""`position` builds a view from a description of the cards, and `ask` says what a bot would play in a view."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import closing
from typing import Any, TypeVar, Unpack

from rummysim.bot_api.view import View, as_view, rules_in_play
from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.bots.parameters import checked_values
from rummysim.common.errors import InputError, quoted
from rummysim.common.values import Range, Setting
from rummysim.engine import seam
from rummysim.engine.cards import RANKS, SUITS, Card, Cards, check_copies, parse_card, parse_cards, words_of
from rummysim.engine.clues import Clues
from rummysim.engine.copies import copy_hand, disguise
from rummysim.engine.game_type import game_for, game_of
from rummysim.engine.masks import JOKER
from rummysim.engine.moves import (
    DISCARD,
    DRAW_STOCK,
    by_seat,
    cards_in,
    encode,
    move_text,
    names_on_table,
)
from rummysim.engine.multisets import MOST_JOKERS, multiset_of, size_of
from rummysim.engine.parsing import parse_meld
from rummysim.engine.rules import Rules
from rummysim.engine.snapshot import complete_snapshot
from rummysim.engine.state import MOST_MELDS, MOST_SEATS, OVER, Hand, house_rules
from rummysim.engine.text import Text
from rummysim.records.hidden_cards import seats_in_turn
from rummysim.records.referee import would_play
from rummysim.runs.naming import for_game, name_strategy
from rummysim.runs.options import PLAYERS, SEEDS, RulesGiven, read_rules
from rummysim.runs.plans.plan import Entrant, Job, Plan
from rummysim.runs.workers.worker import Worker
from rummysim.runs.wrong_game import check_game
from rummysim.sandbox.rights import RightsOptions, read_rights
from rummysim.tools.bots_here import blaming

T = TypeVar("T")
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


def _meld(cards: Any) -> int:
    try:
        return parse_meld(
            words_of(cards) if isinstance(cards, str) else list(cards) if isinstance(cards, Iterable) else [cards]
        )
    except InputError as error:
        raise InputError(f"In the table, {error}") from None


def cut_for(rules: Rules, wild: object, in_sight: Sequence[int]) -> int:
    """Returns the cut card: `wild` itself if that is a card, or else one of that rank which is not in sight."""
    if bool(game_for(rules).cards_cut) != (wild is not None):
        if wild is None:
            raise InputError(f'{rules.title} needs the wild rank, as in wild="7" or --wild 7.')
        raise InputError(f"{rules.title} has no wild rank. Leave it out, or choose a game that has one with the rules.")
    rank = {"1": "A", "10": "T", "11": "J", "12": "Q", "13": "K"}.get(text := str(wild).strip().upper(), text)
    if wild is None or (len(rank) > 1 and not rank.isdigit()):
        return sum(_cards("wild", wild)[:1])
    if rank not in RANKS or len(rank) != 1:
        raise InputError(f"wild cannot be {quoted(wild)}. Give a rank of {RANKS}, or the cut card.")
    cards = [parse_card(rank + suit) for suit in SUITS] * rules.decks + [JOKER] * rules.jokers * (rank == "A")
    if not (left := list((Counter(cards) - Counter(in_sight)).elements())):
        raise InputError(f"Every {rank} is in sight, so none can be the cut card that makes them wild.")
    return left[0]


def _groups(name: str, given: Any) -> list[Any]:
    """Returns each group of cards in a list, or in text that is split by `;`, `/` or `|`."""
    _check_order(name, given)
    if isinstance(given, str):
        given = given.replace("/", ";").replace("|", ";").split(";") if given.strip() else []
    if not isinstance(given, Iterable) or ((given := list(given)) and all(isinstance(card, Card) for card in given)):
        given = [] if given is None else [given]
    return list(given)


def _numbers(name: str, given: Any, highest: int, lowest: int = 0) -> list[int]:
    _check_order(name, given)
    listed = words_of(given) if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    return [] if given is None else [Range(int, lowest, highest).read(name, number) for number in listed]


def _by_seat(name: str, values: list[T], players: int, own: T) -> list[T]:
    if len(values) not in (players - 1, players):
        raise InputError(
            f"{name} needs one entry for each of the {players} seats, or for each opponent, not {len(values)}."
        )
    return [own, *values][-players:]


def _layers(meld_sizes: Sequence[int], shortfalls: list[int]) -> list[int]:
    """Guesses who laid each meld: the seat that lacks the most cards, but never seat 0 if its hand is full."""
    seats = []
    for size in meld_sizes:
        seats.append(max(reversed(range(shortfalls[0] <= 0, len(shortfalls))), key=lambda seat: shortfalls[seat]))
        shortfalls[seats[-1]] -= size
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
    seats = seats_in_turn(hand.rules.players, hand.seat - 1, now.out)
    for back in range(1, min(len(pile), now.turn + 1 - has_taken)):
        seat = seats[(-back - has_taken) % len(seats)]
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
    wild: str | int | Card | None = None,
    dropped: Numbers = None,
) -> View:
    """Returns the view of seat 0, which holds `hand`. The seat is to draw, unless it has `drawn` or `taken` a card.

    >>> view = rummysim.position("7h 8h 9h Kd 2c", discards="3s Qd", table=["4s 5s 6s"])
    >>> view.top, deadwood(view, view.hand)
    (Qd, 12)
    """
    if isinstance(discards, Cards) and len(discards) > 1:
        raise InputError("The discards have an order, with the top card last, so give a list or text.")
    _check_order("the discards", discards)
    house, pile, melds = (
        read_rules(rules),
        _cards("the discards", discards),
        list(map(_meld, _groups("the table", table))),
    )
    fresh = _cards("drawn", drawn) + _cards("taken", taken)
    if len(fresh) > 1:
        raise InputError("A turn has one draw. Give one card: `drawn` from the stock, or `taken` from the discards.")
    thrown = sum(_cards("discarded", discarded))
    held = _cards("the hand", hand)
    one_short = house.is_wide and not melds and len(held) == house.cards_dealt(2)
    for card in dict.fromkeys(filter(None, (*fresh, thrown))):
        # The hand may list the card or not. Before any meld, its length says whether this is a second copy.
        held += [card] * (card not in held or one_short)
    sizes, points = _numbers("hand_sizes", hand_sizes, 52), _numbers("scores", scores, 10**9, -(10**9))
    shown, layers = (
        [_cards("known", cards) for cards in _groups("known", known)],
        _numbers("laid_by", laid_by, MOST_SEATS - 1),
    )
    seats = max(2, len(points), len(sizes), len(shown)) if players is None else PLAYERS.read("players", players)
    dealt, showdown = house.cards_dealt(seats), game_for(house).has_showdown and bool(melds)
    has_drawn = bool(fresh or thrown) or (not showdown and (len(held) == dealt + 1 or not pile))
    shown = _by_seat("known", shown or [[]] * seats, seats, [])
    if players is None and seats < MOST_SEATS and not set(shown[0]) <= set(held):
        raise InputError(
            f"known has {seats} entries, so the first is taken as yours, but your hand lacks those cards. "
            f"If all are opponents', set players to {seats + 1}."
        )
    if points and len(points) != seats:
        raise InputError(f"scores needs one number for each of the {seats} seats, with your own first.")
    meld_sizes, gone = [size_of(*cards_in(meld)) for meld in melds], _numbers("dropped", dropped, seats - 1)
    if gone and not game_for(house).cards_cut:
        raise InputError(f"Nobody drops in {house.title}.")
    own_shortfall = dealt + has_drawn - len(held)
    if layers and (len(layers) != len(melds) or max(layers) >= seats):
        raise InputError(f"laid_by needs a seat from 0 to {seats - 1} for each meld on the table.")
    if sizes:
        sizes = _by_seat("hand_sizes", sizes, seats, len(held))
    shortfalls = [own_shortfall, *(dealt - size for size in sizes[1:] or [dealt] * (seats - 1))]
    layers = layers or _layers(meld_sizes, list(shortfalls))
    laid = [sum(size for size, s in zip(meld_sizes, layers, strict=True) if s == seat) for seat in range(seats)]
    fewest, out = (
        int(not showdown),
        [s for s, score in enumerate(points) if house.penalty_scoring and score >= house.target],
    )
    sizes = sizes or [
        len(held),
        *(max(dealt - laid[s], len(shown[s]), fewest) * (s not in out) for s in range(1, seats)),
    ]
    has_laid = [bool(melds) and (laid[seat] > 0 or (laid_by is None and shortfalls[seat] > 0)) for seat in range(seats)]
    usual_turn = min(max(len(pile) - 1 + (taken is not None), seats * bool(melds), 0), house.max_turns - 1)
    turns = usual_turn if turn is None else Range(int, 0, 10**9).read("turn", turn)
    check_copies(held, 2, MOST_JOKERS)
    state = Hand(rules=house_rules(house, seats), dealer=(-turns - 1) % seats, pile_size=len(pile))
    state.upcard, state.scores[: len(points)], state.now.turn = sum(_cards("upcard", upcard)[:1]), points, turns
    state.now.cut = cut_for(house, wild, [*held, *pile, *itertools.chain(*shown[1:])])
    state.pile[: len(pile)] = [card.bit_length() - 1 for card in pile]
    state.now.hands[0], state.now.more.hands[0] = multiset_of(held)
    for seat, cards in enumerate(shown):
        state.now.known[seat], state.now.more.known[seat] = multiset_of(cards)
    clues = Clues(
        tuple(sizes), len(melds), tuple(melds[:MOST_MELDS]), tuple(layers[:MOST_MELDS]),
        has_laid=sum(has << seat for seat, has in enumerate(has_laid)), dropped=sum({1 << seat for seat in gone}),
        has_drawn=has_drawn, drawn=sum(fresh), taken=taken is not None, knock_limit=-1, may_guess=True,
    )  # fmt: skip
    complete_snapshot(state, clues, game_for(house).traits(), Text())
    _guess_past(state, taken is not None)
    if thrown:
        _discard(state, thrown)
    return view_of(state, SEEDS.read("seed", seed))


def arguments_for(hand: Hand) -> dict[str, Any]:
    """Returns the arguments with which `position` rebuilds the mover's view, apart from its rules and history."""
    view, players = as_view(hand), hand.rules.players
    seats, latest = [(hand.seat + step) % players for step in range(players)], list(view.history)[-1:]
    left = hand.now.out & ~hand.now.not_dealt
    draws = {"taken" if m.took_discard else "drawn": str(m.cards) for m in latest if (m.took_discard or m.drew_stock)}
    return {
        "hand": str(view.hand),
        "discards": " ".join(map(str, view.discards)),
        **draws,
        "table": [" ".join(names_on_table(hand, number)) for number in range(len(view.table))],
        "laid_by": [seats.index(seat) for seat in view.laid_by],
        "hand_sizes": [view.hand_sizes[seat] for seat in seats],
        "scores": [view.scores[seat] for seat in seats],
        "known": [str(view.known_by[seat]) for seat in seats],
        "turn": view.turn,
        "upcard": str(view.upcard),
        **({"wild": str(view.cut), "dropped": [seats.index(s) for s in seats if left >> s & 1]} if view.wild else {}),
    }


def ask(strategy: Any, view: View, **options: Unpack[RightsOptions]) -> list[str]:
    """Returns the moves that a Python strategy with a new `me` would play: its draw, or else the rest of its turn.

    >>> rummysim.ask("greedy", rummysim.position("7h 8h 9h Kd 2c", discards="3s Qd", drawn="2c"))
    ['meld 7h 8h 9h', 'discard Kd']
    """
    if not isinstance(view, View):
        raise InputError(f"{quoted(view)} is not a view. Give `game.view`, or make one with `position`.")
    game, rules = game_of(view._state).name, rules_in_play(view.rules)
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
        plan = Plan(0, 0, (Entrant(spec.label, spec.source.digest, values),), (rules,), ())
        worker.take(Job(plan, {spec.source.digest: spec.source}, interpret=frozenset([spec.label]), rights=rights))

    with blaming(spec.label, trial), closing(worker):
        take({})
        described = worker.inspect(0, compile=False)
        check_game(spec, described.games, game)
        take(checked_values(spec.label.partition(":")[0], described.parameters, spec.parameters))
        with closing(worker.bot(0).player(hand.seat, hand.rules.players, rules, 0)) as player:
            return list(map(move_text, would_play(player, hand, trial)))
