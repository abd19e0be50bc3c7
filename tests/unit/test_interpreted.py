"""The forms that Python runs for speed agree with the plain ones that machine code is made from."""

import copy
import inspect
import operator
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from helpers import dealt, load_here, play, random_rules

import rummysim
from rummysim import bot
from rummysim.bot import ALL_CARDS, BEST, STOCK, Card, Cards, Move, View, card_of, fits, imagine, layoff
from rummysim.bot_api.interpreted.decisions import end_decision
from rummysim.bot_api.view import as_view
from rummysim.bots.compiled.interface import interface_of
from rummysim.bots.players import ViewBuffer
from rummysim.engine import copies, memo
from rummysim.engine.cards import CARD_NAMES, as_card, as_cards
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import as_move
from rummysim.engine.state import Hand
from rummysim.engine.tagged_masks import mask_of
from rummysim.games.basic import hand_loop, state_machine
from rummysim.jit import decorators
from rummysim.jit.compiler.translation import Translation
from rummysim.jit.decorators import Series, compiled_form, compiled_members
from rummysim.records.referee import Referee

TOOLS = ["points", "loose", "melded", "deadwood", "layable", "can_go_out", "outs", "neighbours", "is_meld"]
OPERATORS = [f"__{name}__" for name in ("eq", "ne", "lt", "gt", "or", "and", "xor", "sub", "contains")]
FIELDS = [name for name, member in compiled_members(View).items() if isinstance(member, property) and name != "rules"]
# `[Card("Td"), Cards("As 2s"), STOCK]`, as the first release pickled it.
OLD_PICKLE = (
    b"\x80\x02](crummysim.engine.cards\nCard\n)\x81N}X\x05\x00\x00\x00_maskJ\x00\x00\x00\x02s\x86b"
    b"crummysim.engine.cards\nCards\n)\x81N}X\x05\x00\x00\x00_mask\x8a\x07\x00\x00\x00\x00\x00\x00\x03s\x86b"
    b"crummysim.engine.moves\nMove\n)\x81N}X\x05\x00\x00\x00_codeK\x00s\x86be."
)


def outcome(function, *arguments):
    """What a call gives or raises, with its types."""
    try:
        result = function(*arguments)
    except RecursionError:  # Its words depend on where the stack ends.
        return RecursionError, ""
    except Exception as error:
        return type(error), str(error)
    if isinstance(result, Series) or hasattr(result, "__next__"):
        return [(type(item), item) for item in result]
    return type(result), result


def assert_members_agree(value, **arguments):
    """Compares each member that has two forms. `arguments` has those of the methods that take some."""
    cls = type(value)
    for name, plain in compiled_members(cls).items():
        if plain is inspect.getattr_static(cls, name) or name == "__init__":
            continue
        if isinstance(plain, property):
            assert outcome(getattr, value, name) == outcome(plain.fget, value), name
        else:
            given = [arguments[name]] if name in arguments else []
            assert outcome(getattr(value, name), *given) == outcome(plain, value, *given), name


def some_cards(chance):
    """Often from a few neighbouring ranks, so that there are melds."""
    low = chance.randrange(13)
    pool = [card for card in ALL_CARDS if (card.rank - low) % 13 < 5] if chance.random() < 0.7 else list(ALL_CARDS)
    return Cards(chance.sample(pool, chance.choice([0, 1, 3, 3, 4, 7, 11, 18])))


@pytest.fixture
def position():
    referee = dealt(["3s 4s 5s 6s Kd", "2h 6c Kh 9d 7s"], "Jc Td")
    play(referee, "draw stock", "meld 3s 4s 5s", "discard Kd")
    referee.install_greedy_seat()
    return referee


@pytest.fixture(params=["cached", "live"])
def view(request, position):
    return ViewBuffer().views.begin(position.hand) if request.param == "cached" else as_view(position.hand)


def test_every_second_form_is_one_that_this_file_compares():
    names = {getattr(plain, "fget", plain).__qualname__.split(".")[0] for plain in decorators.PLAIN_FORMS.values()}
    classes = {"Card", "Cards", "Move", "Value", "View"}
    # The second form of `refuse` calls the first, and only adds its text to the error.
    assert names - {"object", "refuse"} == {"card_of", *classes}


@pytest.mark.parametrize("seed", range(4))
def test_cards_agree_with_their_plain_forms(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(memo, "MOST_ENTRIES", [3, 8192][seed % 2])
    for card in ALL_CARDS:
        other = chance.choice([card, Card("9h"), Cards(card), None])
        assert_members_agree(card, **dict.fromkeys(OPERATORS, other))
        assert hash(card) == hash(card._mask)
    for _ in range(300):
        cards, rank, suit = some_cards(chance), chance.randint(-1, 15), chance.randint(-1, 5)
        other = chance.choice([Cards(cards), some_cards(chance), cards._mask])
        for _ in range(2):
            assert_members_agree(cards, **dict.fromkeys(OPERATORS, other), of_rank=rank, of_suit=suit)
        assert hash(cards) == hash(cards._mask)
        assert outcome(card_of, rank, suit) == outcome(compiled_form(card_of), rank, suit)
        assert bot.same_rank(cards) == compiled_form(bot.same_rank)(cards)
        given = chance.choice([list, tuple, set])([*cards, *chance.choice([[], ["As"], [Card("As")], [7]])])
        plain = as_cards(0)
        refusal = outcome(compiled_form(Cards.__init__), plain, given)
        assert outcome(Cards, given) == (refusal if issubclass(refusal[0], Exception) else (Cards, plain))


@pytest.mark.parametrize("seed", range(6))
def test_the_view_and_the_toolkit_agree_with_their_plain_forms(seed):
    chance, view_buffer = random.Random(seed), ViewBuffer()
    recurring = [some_cards(chance) for _ in range(3)] + [Cards("Qs Ks As"), Cards("Ks As 2s"), Card("Ah")]
    for _ in range(4):
        referee = Referee(random_rules(chance), chance.choice([2, 3, 4]), chance.randrange(100))
        referee.deal()
        while not referee.hand_over and referee.hand.now.turn < 50:
            cached, live = view_buffer.views.begin(referee.hand), as_view(referee.hand)
            for name in FIELDS + chance.sample(FIELDS, 10):
                assert outcome(getattr, cached, name) == outcome(getattr, live, name), name
                if name not in ("top", "cut") and isinstance(series := getattr(live, name), Series):
                    place = chance.choice([chance.randint(-5, 5), slice(chance.randint(-5, 5), None)])
                    assert outcome(operator.getitem, getattr(cached, name), place) == outcome(series.__getitem__, place)
            for cards in [live.hand, some_cards(chance), chance.choice(recurring)] * 2:
                for tool in (getattr(bot, name) for name in TOOLS):
                    assert outcome(tool, cached, cards) == outcome(compiled_form(tool), live, cards), tool.__name__
            for move in live.history[-2:]:
                assert_members_agree(move)
            moves = legal_moves(referee.hand)
            referee.play(chance.choice(moves[:2] if chance.random() < 0.5 else moves))


def test_an_answer_draws_on_the_seats_own_stream(position):
    views, before = ViewBuffer().views, copy.deepcopy(as_view(position.hand))
    assert views.begin(position.hand).random_below(1000) == compiled_form(View.random_below)(before, 1000)
    assert views.end(STOCK._code, end_decision.of(position.game)) == 0
    assert as_view(position.hand).random() == before.random()


def test_each_decision_has_a_new_view_and_a_world_s_view_follows_the_turn(position):
    view_buffer = ViewBuffer()
    first = view_buffer.views.begin(position.hand)
    world = imagine(first, 1)
    mover = world.mover_view
    assert (mover.seat, mover.hand, len(mover.history)) == (1, first.hand, 3)
    world.draw(STOCK)
    world.discard(Card("2h"))
    assert (mover.seat, mover.top, len(mover.history), first.top) == (0, Card("2h"), 5, Card("Kd"))
    rules = first.rules
    assert view_buffer.views.begin(position.hand) != first and first.rules != rules


def test_a_decision_that_is_interrupted_leaves_no_old_field(position, monkeypatch):
    views = ViewBuffer().views
    views.begin(position.hand)
    play(position, "draw stock")
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr("rummysim.bot_api.interpreted.cached_view._CHANGES", {})
        views.begin(position.hand)
    assert views.begin(position.hand).hand == as_view(position.hand).hand


def test_there_is_one_object_for_each_card(view):
    card = Card("Kd")
    others = [Card("k♦"), card_of(13, 1), view.top, view.discards[-1], view.history[-1].card, view.pile.highest]
    others += [*Cards("Kd"), copy.copy(card), copy.deepcopy([card])[0], pickle.loads(pickle.dumps(card))]
    assert all(other is card for other in others)
    assert [str(as_card(mask_of(mask, 0))) for mask in CARD_NAMES] == list(CARD_NAMES.values())


def test_pickles_old_and_new_give_equal_values(view):
    values = [Card("Td"), Cards("As 2s"), STOCK]
    for card, cards, move in (pickle.loads(OLD_PICKLE), pickle.loads(pickle.dumps(values)), copy.deepcopy(values)):
        assert [card, cards, move] == values and {card, cards, move} == set(values)
        assert (card.rank, card.suit, card.points, card.index) == (10, 1, 10, 22)
        assert list(cards) == [Card("As"), Card("2s")] and move.drew_stock
    assert copy.deepcopy(view).hand == view.hand and pickle.loads(pickle.dumps(view.table)) == view.table


def test_nothing_can_be_written(view):
    for owner, name in [(Card("As"), "rank"), (Card("As"), "mine"), (BEST, "seat"), (view, "hand"), (view, "mine")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)
        with pytest.raises(AttributeError):
            delattr(owner, name)
    with pytest.raises(AttributeError, match="cannot be changed"):
        Card("As").__init__("2s")
    with pytest.raises(TypeError):
        Card()
    view.table[:].clear()
    assert len(view.table) == 1 and isinstance(as_move(0), Move)


CALLS = {
    "card_of": lambda view, n: card_of(n(13), n(3))._mask,
    "of_rank": lambda view, n: view.hand.of_rank(n(7))._mask,
    "of_suit": lambda view, n: view.hand.of_suit(suit=n(3))._mask,
    "layoff": lambda view, n: layoff(Card("6s"), n(16))._code,
    "fits": lambda view, n: int(fits(view, Card("6s"), n(0))),
    "random_below": lambda view, n: copy.deepcopy(view).random_below(n(100)),
    "scores": lambda view, n: view.scores[n(1)],
    "history": lambda view, n: view.history[n(1)]._code,
    "slice": lambda view, n: view.hand_sizes[n(1) :][0],
    "imagine": lambda view, n: imagine(view, n(5)).mover_view.hand._mask,
}


@pytest.mark.parametrize("name", CALLS)
def test_numpy_integers_do_for_ints_and_floats_do_not(view, name):
    for kind in (np.uint8, np.int32, np.int64, np.uint64):
        assert outcome(CALLS[name], view, kind) == (int, CALLS[name](view, int))
    for kind in (float, np.float64):
        with pytest.raises(TypeError):
            CALLS[name](view, kind)


def test_the_views_lists_search_and_compare_as_lists_do(view):
    assert view.hand_sizes == [2, 5] == view.hand_sizes and view.hand_sizes != [2, 5, 0] and view.hand_sizes != (2, 5)
    assert view.scores == view.scores and view.scores != view.hand_sizes and view.laid_by != []
    assert view.table == [Cards("3s 4s 5s")] and view.discards.index(Card("Kd")) == 1
    assert (view.scores.count(0), view.scores.index(0, 1), view.scores.index(0, -1), view.scores.count(1)) == (
        2,
        1,
        1,
        0,
    )
    assert hash(view.scores) == hash(view.scores)
    with pytest.raises(ValueError, match="not in the list"):
        view.hand_sizes.index(5, 0, 1)


def test_a_cache_of_the_strategys_own_with_the_view_in_its_key_stays_right(write):
    text = """
        import functools
        @functools.cache
        def highest(view):
            return view.allowed.highest
        def discard(view):
            assert highest(view) is view.allowed.highest
            return highest(view)
    """
    assert rummysim.simulate([write("caching.py", text), "greedy"], 2, seed=1, interpret=True).complete


class OwnCard(Card):
    pass


class OwnCards(Cards):
    pass


def test_calls_by_keyword_and_subclasses_work(view):
    cards = Cards(cards=[Card("As"), Card("Kd")])
    assert bot.deadwood(cards=cards, view=view) == 11 and cards.of_rank(rank=1) == cards.__and__(other=Card("As"))
    assert type(OwnCards([Card("As")]) | cards) is Cards and OwnCards(cards) != cards
    with pytest.raises(TypeError, match=r"outs\(\) missing 1 required positional argument: 'cards'"):
        bot.outs(view)
    assert pickle.loads(pickle.dumps([bot.outs, Cards.of_rank])) == [bot.outs, Cards.of_rank]


def test_kernels_take_any_integer_and_only_their_own_records(position):
    def disguised(seed):
        copies.disguise(world := Hand(), position.hand, seed)
        return copies.packed_hand(world)

    assert disguised(5) == disguised(np.int64(5)) == disguised(2**64 + 5) != disguised(-5) == disguised(2**64 - 5)
    for kernel in (state_machine.apply, hand_loop.lay):
        assert "ArgumentError" in outcome(kernel, position.hand.now, 0)[0].__name__


def test_a_bound_method_of_cards_in_a_global_compiles(write):
    text = """
        wanted = Cards("As 2s").__contains__
        def draw(view):
            return PILE if wanted(view.top) else STOCK
    """
    definition = load_here(Path(write("bound.py", text)))
    assert Translation(interface_of(definition), lambda: definition.new_memory({})).text
