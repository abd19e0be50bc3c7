"""This module rebuilds the state of a hand from one message of the protocol."""

from collections.abc import Mapping
from typing import Any

from rummysim.common.errors import InputError, RecordError, quoted
from rummysim.common.text import counted
from rummysim.common.values import Range
from rummysim.engine.cards import CARD_NAMES, card_names, check_copies, parse_card, parse_cards, words_of
from rummysim.engine.game_type import Clues, game_for, game_of
from rummysim.engine.moves import TEXTS, cards_in
from rummysim.engine.multisets import minus, multiset_of
from rummysim.engine.parsing import parse_meld, parse_move
from rummysim.engine.rules import Rules
from rummysim.engine.state import OVER, Hand
from rummysim.engine.steps import cards_held
from rummysim.records.fields import parse_moves
from rummysim.records.hidden_cards import HiddenCards
from rummysim.records.referee import Referee
from rummysim.records.snapshot import Snapshot


class Message:
    """A `Message` reads the keys of a protocol message. Its errors name the key that is wrong."""

    def __init__(self, content: Mapping[str, Any], rules: Rules, players: int, seat: int) -> None:
        self._content, self.rules = content, rules
        self.players = len(content["hand_sizes"]) if isinstance(content.get("hand_sizes"), list) else players
        rules.cards_dealt(self.players)
        self.seat = self.number("seat", self.players - 1, seat)

    def __contains__(self, key: str) -> bool:
        return self._content.get(key) is not None

    def listed(self, key: str, default: list[Any] | None = None, length: int | None = None) -> list[Any]:
        value = self._content[key] if key in self else default
        if not isinstance(value, list) or length not in (None, len(value)):
            problem = "is missing" if value is None else f"cannot be {quoted(value)}"
            raise InputError(f"{key!r} {problem}. It takes a list{f' of {length}' * bool(length)}.")
        return value

    def number(self, key: str, highest: int, default: int = 0) -> int:
        return int(Range(int, 0, highest).read(key, self._content[key])) if key in self else default

    def scores(self) -> list[int]:
        lowest = -(10**9) * self.rules.zero_sum
        return [
            Range(int, lowest, 10**9).read("scores", n) for n in self.listed("scores", [0] * self.players, self.players)
        ]

    def card(self, key: str) -> int:
        return parse_card(self._content[key]) if key in self else 0

    def cut(self) -> int:
        if game_for(self.rules).cards_cut and "cut" not in self:
            raise InputError("'cut' is missing. It takes the card that makes its rank wild.")
        return self.card("cut")

    def melds(self) -> list[int]:
        """Returns the move that lays each meld of the table."""
        return [
            parse_meld(words_of(meld) if isinstance(meld, str) else meld) for meld in self._lists("table", [], None)
        ]

    def numbers(self, key: str, highest: int, length: int, default: int | None = None) -> list[int]:
        listed = self.listed(key, None if default is None else [default] * length, length)
        return [Range(int, 0, highest).read(key, number) for number in listed]

    def cards(self, key: str, default: list[Any] | None = None) -> list[int]:
        return parse_cards(self.listed(key, default))

    def _lists(self, key: str, default: list[Any] | None, length: int | None) -> list[Any]:
        groups = self.listed(key, default, length)
        if not all(isinstance(group, list | str) for group in groups):
            raise InputError(f"{key!r} cannot be {quoted(groups)}. It takes lists of cards.")
        return groups

    def groups(self, key: str, default: list[Any] | None = None, length: int | None = None) -> list[list[int]]:
        return list(map(parse_cards, self._lists(key, default, length)))

    def text(self, key: str) -> Any:
        return self._content.get(key)


def _replayed(message: Message, shown: Mapping[int, list[int]]) -> Hand:
    """Deals cards that fit the moves and what is `shown` of some seats, and has the state machine play the moves."""
    rules, players, given = message.rules, message.players, message.text("moves")
    texts = message.listed("moves") if not isinstance(given, str) else given.split(";") if given.strip() else []
    if "dealer" not in message:
        raise InputError("'moves' needs 'dealer' and 'upcard' beside it.")
    dealer, game, before = message.number("dealer", players - 1), game_for(rules), _scores_at_the_deal(message)
    out = sum(1 << seat for seat in range(players) if rules.penalty_scoring and before[seat] >= rules.target)
    if out.bit_count() > players - 2:
        raise RecordError(f"With these scores the game is over, since target is {rules.target}.")
    deck = [0] * (players - out.bit_count()) * rules.cards_dealt(players)
    deck += [*[message.cut()] * game.cards_cut, parse_card(message.text("upcard"))]
    check_copies(deck, rules.decks, rules.jokers)
    moves, hidden = parse_moves(game, texts), HiddenCards(rules, players, dealer, deck, [], out)
    for move in moves:
        hidden.follow(move)
    for seat, cards in shown.items():
        hidden.show(seat, cards)
    cards_given = bytes(card.bit_length() - 1 for stock in hidden.stocks() for card in stock if card)
    referee = Referee(rules, players, dealer=dealer, cards=cards_given)
    referee.hand.scores[:players] = [rules.target * (out >> seat & 1) for seat in range(players)]
    referee.deal()
    for text, move in zip(texts, moves, strict=True):
        if fault := referee.play(game.in_a_record(referee.hand, move)):
            raise RecordError(f"In 'moves', {quoted(text.strip())} is not legal: {referee.game.faults[fault]}.")
    hand = referee.hand
    for seat, cards in shown.items():
        if len(cards) != (count := cards_held(hand, seat)) and (cards or not hand.now.unshown >> seat & 1):
            raise RecordError(f"The moves leave seat {seat} with {counted(count, 'card')}, not {len(cards)}.")
        if odd := minus(*multiset_of(cards), hand.now.hands[seat], hand.now.more.hands[seat])[0]:
            raise RecordError(f"After these moves seat {seat} cannot hold {' '.join(card_names(odd))}.")
    hand.number, hand.scores[:players] = _hand_number(message), message.scores()
    game.note_scores(hand)
    return hand


def _scores_at_the_deal(message: Message) -> list[int]:
    """Returns the scores less this hand's `penalties`, which matters only where they can put a player out."""
    paid = message.numbers("penalties", 10**9, message.players, 0)
    return [score - points for score, points in zip(message.scores(), paid, strict=True)]


def _hand_number(message: Message) -> int:
    return message.number("hand_number", message.rules.most_hands - 1)


def _clues(message: Message) -> Clues:
    game = game_for(message.rules)
    legal = [TEXTS[parse_move(game, text)] for text in message.listed("legal", [])]
    unnamed = "play" if "drawn" in message else "draw"
    phase = Range(str, choices=("draw", "play", "show")).read("phase", message.text("phase") or unnamed)
    limit = message.number("knock_limit", 10) if "knock_limit" in message else None
    return Clues(
        phase == "play", phase == "show", legal, limit, "upcard" in message, message.number("jokers_owed", 4), False
    )


def _snapshot(message: Message) -> Snapshot:
    players, seat, held = message.players, message.seat, message.cards("hand")
    table, dealt, clues = message.melds(), message.rules.cards_dealt(players), _clues(message)
    has_drawn, legal = clues.has_drawn, clues.legal
    if game_for(message.rules).has_showdown and table and len(held) < dealt:
        message.listed("laid_by")  # The key is required here, as nothing else says who has knocked.
    sizes, known = message.numbers("hand_sizes", 52, players), message.groups("known", [[]] * players, players)
    drawn = parse_card(message.text("drawn")) if "drawn" in message else 0
    if message.number("restocks", 10**9) and "restocked" not in message:
        raise InputError("'restocks' needs 'restocked', the cards of the latest restock. Send both, or neither.")
    if message.cut() and "turn" not in message:
        raise InputError("'turn' is missing. It counts the turns so far, on which the cost of a drop depends.")
    kept = [
        card
        for card in CARD_NAMES
        if card in held
        and legal
        and has_drawn
        and not clues.jokers_owed
        and not any(str(move).endswith((f"discard {CARD_NAMES[card]}", f"knock {CARD_NAMES[card]}")) for move in legal)
    ]
    drawn = drawn or (kept[0] if kept else 0)
    taken = bool(kept or (drawn in known[seat] and not (legal and message.rules.is_wide)))
    playing = message.listed("playing", [True] * players, players)
    return Snapshot(
        message.rules, seat, held, message.cards("discards"), table,
        message.numbers("laid_by", players - 1, len(table), (seat + 1) % players), sizes,
        message.scores(), known,
        [size < dealt + (other == seat and has_drawn) for other, size in enumerate(sizes)], clues, drawn,
        taken=taken, turn=message.number("turn", 10**9, players * bool(table)),
        dealer=message.number("dealer", players - 1), number=_hand_number(message),
        restocks=message.number("restocks", 10**9), restocked=message.cards("restocked", []),
        melds_this_turn=int(bool(legal) and not any(str(move).startswith("meld") for move in legal)),
        upcard=message.card("upcard"), cut=message.cut(),
        dropped=sum(1 << other for other in range(players) if not playing[other]),
    )  # fmt: skip


def _confirm(message: Message, hand: Hand) -> None:
    if hand.seat != message.seat:
        raise RecordError(f"After these moves it is the turn of seat {hand.seat}, but the bot is seat {message.seat}.")
    found = {
        "discards": (message.cards("discards", []), [1 << bit for bit in hand.pile[: hand.pile_size]]),
        "table": (
            list(map(cards_in, message.melds())),
            [(hand.melds[number], hand.melds_more[number]) for number in range(hand.now.meld_count)],
        ),
        "stock": (message.number("stock", hand.rules.deck_size), hand.stock_size),
        "hand_sizes": (
            message.numbers("hand_sizes", 52, message.players, 0),
            [cards_held(hand, seat) for seat in range(message.players)],
        ),
    }
    for key, (given, actual) in found.items():
        if key in message and given != actual:
            raise RecordError(f"{key!r} does not fit the rest of the message, or the rules of the game message.")


def hand_to_move(message: Message) -> Hand:
    """Returns the hand that a `move` message describes. If the message lacks `moves`, the hand has no history."""
    hand = (
        _replayed(message, {message.seat: message.cards("hand")}) if "moves" in message else _snapshot(message).state()
    )
    if hand.phase == OVER:
        raise RecordError("After these moves the hand is over, so there is no move to make.")
    _confirm(message, hand)
    game_of(hand).skip_idle_phase(hand)
    return hand


def hand_that_ended(message: Message) -> Hand:
    """Returns the hand that a `hand_end` message describes."""
    hand = _replayed(message, dict(enumerate(message.groups("hands", None, message.players))))
    if hand.phase != OVER:
        raise RecordError("After these moves the hand is not over.")
    return hand
