import ctypes
import importlib.util
import json
import random
import sys
import uuid
from pathlib import Path

from rummysim.apps import kernels
from rummysim.bot import PILE, loose, points
from rummysim.bot_api.view import as_view
from rummysim.bots.compiled.machine_code import Compiled
from rummysim.bots.definition import definition_in
from rummysim.common.errors import InputError
from rummysim.engine import parsing
from rummysim.engine.cards import CARD_NAMES, as_cards, parse_cards
from rummysim.engine.game_type import GAME_TYPES, game_for
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DROP, cards_in, is_declaration, is_knock, is_lay, move_text
from rummysim.engine.rules import Rules
from rummysim.engine.tagged_masks import mask_of
from rummysim.games import game_type
from rummysim.games.presets import rules_for
from rummysim.jit.decorators import FAILED
from rummysim.records.referee import Referee
from rummysim.studies import KINDS
from rummysim.tools.serve import turns_for

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
DECK = [rank + suit for suit in "cdhs" for rank in "A23456789TJQK"]


# The samples of the other two kinds have tests of their own.
SAMPLED_KINDS = [kind for kind in KINDS if kind not in ("train", "imported")]


def parse_move(text, game="basic"):
    return parsing.parse_move(game_type(game), text)


_CHOICES = {
    "target": [1, 30, 100],
    "hand_size": [None, 3, 5, 9, 12],
    "ace_points": [1, 11, 25],
    "rummy_multiplier": [1, 2, 5],
    "max_restocks": [0, 1, 1000],
    "max_turns": [7, 60, 200],
    "max_hands": [1, 3],
    "knock_limit": [10, 10, 4, 0],
    "oklahoma": [False, False, True],
    "gin_bonus": [0, 20, 25],
    "undercut_bonus": [0, 10, 25],
    "big_gin_bonus": [0, 31],
}
_CHOICES_IN = {
    "basic": {"scoring": ["winner"]},
    "basic_wide": {"jokers": [1, 2, 2, 4], "hand_size": [None, 3, 5, 7], "joker_swap": [True, True, False]},
    "gin": {"hand_size": [None, 7, 8, 9], "ace_points": [1, 1, 11]},
    "indian": {"decks": [1, 2, 2], "jokers": [0, 2, 4], "target": [30, 101], "cap": [31, 80], "first_drop": [5, 20]},
}
ENGINES = [game.engine for game in GAME_TYPES.values()]


def random_rules(chance: random.Random, game="basic") -> Rules:
    """`game` may be the wide engine of Basic Rummy."""
    choices, usual = _CHOICES | _CHOICES_IN[game], game_type(game).rules()
    values = {  # A rule without a list takes its words, or the ends of its range.
        key: chance.choice(
            choices.get(key) or allowed.choices or [allowed.kind(allowed.low), allowed.kind(allowed.high)]
        )
        for key, allowed in usual.ranges().items()
        if game_type(game).is_wide or key not in usual.for_wide_cards
    }
    if game == "basic_wide" and values["decks"] == 2 and chance.random() < 0.3:
        values["jokers"] = 0
    return usual.changed(values)


def random_referee(chance, game, seed=0, **changes):
    rules = random_rules(chance, game).changed(changes)
    if game == "basic" and chance.random() < 0.3:
        rules = rules.changed({"scoring": "penalty"})
    return Referee(rules, chance.choice([count for count in rules.players if rules.suits(count)]), seed)


def deck_of(rules):
    return DECK * rules.decks + ["Jk"] * rules.jokers


def deal_closely(referee, chance):
    """Half the time the first cards are of few ranks, which makes for many melds and lay-offs, ties and big gins."""
    first, cards = chance.randrange(13), chance.sample(deck := deck_of(referee.rules), len(deck))
    close = sorted(cards, key=lambda card: card != "Jk" and (DECK.index(card) - first) % 13 >= 6)
    referee.deal(parse_cards(close if chance.random() < 0.5 else cards))


def fair_move(chance, hand, eagerness=0.5):
    """A legal move, mostly a sound one, so that hands end in every way. `eagerness` is for laying and knocking."""
    view, legal = as_view(hand), legal_moves(hand)
    if DROP in legal and chance.random() < 0.04:
        return DROP
    bold = [move for move in legal if is_knock(move) or is_lay(move) or is_declaration(move)]
    if bold and (chance.random() < max(eagerness, 0.8 * (view.knocker >= 0)) or len(bold) == len(legal)):
        return bold[0] if chance.random() < 0.5 else chance.choice(bold)
    legal = [move for move in legal if move not in bold and move != DROP]
    if chance.random() < 0.1 or len(legal) == 1:
        return chance.choice(legal)
    if PILE._code in legal:
        with_top = view.hand | view.top
        wanted = view.must_knock or len(loose(view, with_top)) <= len(loose(view, view.hand))
        return next(move for move in legal if (move == PILE._code) == wanted)
    return min(legal, key=lambda move: points(view, loose(view, view.hand - as_cards(mask_of(*cards_in(move))))))


def dealt(hands, rest="", **rules):
    """A referee who has dealt these hands, with seat 0 to move. `rest` is the upcard and the top of the stock."""
    hands = [hand.split() for hand in hands]
    top = [card for cards in zip(*hands, strict=True) for card in cards] + rest.split()
    referee = Referee(rules_for(hand_size=len(hands[0]), **rules), len(hands))
    referee.deal(parse_cards(top + [card for card in DECK if card not in top]), len(hands) - 1)
    return referee


def play(referee, *moves):
    for move in moves:
        assert referee.play(parse_move(move, referee.rules.game)) == 0, move


def names(masks):
    return [CARD_NAMES[mask] for mask in masks]


def play_on_both(referee, naive, move):
    referee.restock_for(move)
    naive.play(move_text(move), names(referee.stock))
    assert referee.play(move) == 0


def load_here(path, game="basic"):
    """A bot's definition in this process, and so not confined."""
    spec = importlib.util.spec_from_file_location(f"bot_{uuid.uuid4().hex}", Path(path).absolute())
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(Path(path).read_text("utf-8"), spec.origin, "exec"), vars(module))
    return definition_in(module, game, str(Path(spec.origin).parent))


def compiled_here(path):
    definition = load_here(path)
    return Compiled(definition.game, "bot", uuid.uuid4().hex, lambda: (definition, object))


def hand_to_move(message, rules):
    """The hand that a `move` message describes."""
    turns, line = turns_for(rules, 0, 0, 0), json.dumps(message).encode()
    ctypes.memmove(turns.message.reader.letters, line, len(line))
    if kernels.begin_move.of(game_for(rules))(turns, len(line)) == FAILED:
        raise InputError(str(turns.message.reader.error))
    return turns.message.hand
