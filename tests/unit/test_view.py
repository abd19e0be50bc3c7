import hashlib
import operator
import random

import pytest
from helpers import dealt, play, random_rules

import rummysim
from rummysim.bot import ALL_CARDS, Card, Cards, View
from rummysim.bot_api.view import RulesInPlay, as_view
from rummysim.engine.cards import as_cards
from rummysim.engine.copies import disguise
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.state import Hand
from rummysim.games.presets import rules_for
from rummysim.records.referee import Referee


def everything_in(holder, cls=View):
    names = [name for name, member in vars(cls).items() if isinstance(member, property)]
    known = {name: getattr(holder, name) for name in names if name != "top" or holder.discards}
    return {
        name: everything_in(value, RulesInPlay) if name == "rules" else repr(value) for name, value in known.items()
    }


def test_swapping_hidden_cards_changes_nothing_in_the_view():
    first = dealt(["As 5d 9c", "2h 6c Kd"], "Jc Td 4h 8s")
    second = dealt(["As 5d 9c", "8s 4h Kd"], "Jc Td 2h 6c")
    for referee in (first, second):
        play(referee, "draw stock", "discard Td", "draw stock", "discard Kd")
    assert everything_in(as_view(first.hand)) == everything_in(as_view(second.hand))
    assert [len(move.cards) for move in as_view(first.hand).history] == [1, 1, 0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_an_imagined_world_fits_the_view_and_depends_on_nothing_else(seed):
    chance = random.Random(seed)
    referee, world, again, direct = (
        Referee(random_rules(chance), chance.choice([2, 3, 4]), seed),
        Hand(),
        Hand(),
        Hand(),
    )
    referee.deal()
    while not referee.hand_over:
        disguise(world, referee.hand, chance.randrange(1000))
        assert everything_in(as_view(world)) == everything_in(as_view(referee.hand))
        stock = [1 << bit for bit in world.stock[52 - world.stock_size : 52]]
        assert sum([*world.now.hands, *stock, world.now.in_pile, world.now.on_table]) == ALL_CARDS._mask
        disguise(again, world, 5)
        disguise(direct, referee.hand, 5)
        assert bytes(again) == bytes(direct)
        referee.play(chance.choice(legal_moves(referee.hand)))


def test_the_view_shows_what_was_taken_passed_and_thrown():
    referee = dealt(["As 5d 9c", "2h 6c Kd"], "Jc Td 4h")
    play(referee, "draw discard", "discard 9c", "draw stock", "discard Kd", "draw stock", "discard As")
    view = as_view(referee.hand)
    assert (view.seat, view.turn, view.top, view.known, view.stock) == (1, 3, Card("As"), Cards("Jc"), 43)
    assert (view.passed_by[0], view.thrown_by[0]) == (Cards("Kd"), Cards("9c As"))
    assert view.unseen == ALL_CARDS - Cards("2h 6c Td Jc 9c Kd As")
    with pytest.raises(AttributeError):
        view.hand = Cards()


@pytest.mark.parametrize("state", ["me.calls", "CALLS[0]"])
def test_two_seats_share_no_state_and_each_game_starts_afresh(write, state):
    bot = f"""
        CALLS = [0]
        class Me:
            calls = 0
        def discard(view, me):
            {state} += 1
            assert {state} == view.turn // 2 + 1
            return view.allowed.highest
        def lay(view):
            return NOTHING
    """
    path = write("counting.py", bot)
    run = rummysim.simulate([path, path], 6, seed=1, rules={"max_hands": 1, "max_turns": 9})
    assert run.games["turns"].tolist() == [9] * 6


def test_the_history_and_the_rules_answer_their_questions():
    referee = dealt(["3s 4s 5s 6s Kd", "2h 6c Kh 9d Jd"], "Jc Td", ace="either", stalemate="lowest")
    play(referee, "draw stock", "meld 3s 4s 5s", "layoff 6s 0", "discard Kd", "draw discard")
    view, questions = as_view(referee.hand), ["drew_stock", "melded", "laid_off", "discarded", "took_discard"]
    assert [[name for name in questions if getattr(move, name)] for move in view.history] == [[q] for q in questions]
    rules = view.rules
    assert rules.ace_high and rules.stalemate_to_lowest and not (rules.ace_around or rules.restock_turns_over)


def long_hand(players, seed, **rules):
    """The positions of a hand in which little is laid, so that the stock runs out again and again."""
    chance, referee = random.Random(seed), Referee(rules_for(**rules), players, seed)
    referee.deal()
    while not referee.hand_over:
        yield referee.hand
        moves = legal_moves(referee.hand)
        referee.play(moves[-1 - int(chance.random() * min(len(moves), 3))])


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize("restock", ["turn_over", "shuffle"])
@pytest.mark.parametrize("seed", range(3))
def test_a_world_keeps_what_restocks_have_shown(players, restock, seed):
    origins, restocks, redealt = {}, 0, 0
    world, again, direct = Hand(), Hand(), Hand()
    for real in long_hand(players, seed, restock=restock, hand_size=10, max_turns=200):
        if real.now.restocks > restocks:
            restocks = real.now.restocks
            origins |= dict.fromkeys(as_view(real).restocked, restocks)
        disguise(world, real, real.now.move_count)
        for seat in range(players):
            held, imagined = (as_cards(hand.now.hands[seat]) for hand in (real, world))
            assert sorted(origins.get(card, 0) for card in imagined) == sorted(origins.get(card, 0) for card in held)
            if restock == "turn_over":
                assert imagined & Cards(origins) == held & Cards(origins)
            redealt += bool(restocks) and imagined != held
        disguise(again, world, 5)
        disguise(direct, real, 5)
        assert bytes(again) == bytes(direct)
    assert restocks > 2 and redealt


@pytest.mark.parametrize(
    ("players", "restock", "max_restocks", "expected"),
    [
        (2, "shuffle", 1000, "b34d11a6306e"),
        (2, "turn_over", 1000, "36d0969d09ad"),
        (3, "shuffle", 0, "0ca022f6b54b"),
        (4, "turn_over", 0, "98cd2f7216b5"),
    ],
)
def test_the_worlds_that_stored_runs_replay_from_stay_the_same(players, restock, max_restocks, expected):
    digest, world = hashlib.sha256(), Hand()
    for seed in range(4):
        for real in long_hand(players, seed, restock=restock, max_restocks=max_restocks):
            disguise(world, real, seed)
            digest.update(repr((world.now.hands[:4], world.stock[:52])).encode())
    assert digest.hexdigest()[:12] == expected


@pytest.mark.parametrize("other", [None, 5, "As"])
@pytest.mark.parametrize("compare", [operator.lt, operator.gt, operator.le, operator.ge])
def test_a_card_has_an_order_only_with_cards(compare, other):
    with pytest.raises(TypeError):
        compare(Card("Td"), other)
