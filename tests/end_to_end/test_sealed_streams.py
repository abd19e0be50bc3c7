"""Nothing that a user's bot is handed can be turned back into the deal."""

import json
from pathlib import Path

import pytest

import rummysim
from rummysim.engine import game_loop
from rummysim.engine.random_streams import board_key, of_seat, one_way, program_seed, siphash
from rummysim.env import aec_env, vector_env
from rummysim.games.presets import rules_for
from rummysim.jit.splitmix import derive
from rummysim.records.referee import Referee
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import read_options
from rummysim.runs.workers.audit_and_takeover import referee_for
from rummysim.tools.interactive import InteractiveGame

WORD, STEP = 2**64, 0x9E3779B97F4A7C15
ONE_HAND = {"max_hands": 1, "max_turns": 6}
RANDOM = "def discard(view): return pick(view, view.allowed)"
# Interpreted, since it writes a file. It notes its first number of each hand.
TELLER = """
class Me:
    hand: int = -1

def draw(view, me):
    if me.hand != view.hand_number:
        me.hand = view.hand_number
        with open({path!r}, "a") as file:
            print(view.seat, view.hand_number, view.random(), file=file)
    return STOCK
"""


def signed(word):
    return (word + 2**63) % WORD - 2**63


def unscrambled(word):
    for shift, factor in ((31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1)):
        word %= WORD
        word = (word ^ word >> shift ^ word >> 2 * shift) * pow(factor, -1, WORD)
    return word


def underived(word, number):
    return signed(unscrambled(word) - (number + 1) * STEP)


def number_behind(word, key):
    return ((unscrambled(word) - key) * pow(STEP, -1, WORD) - 1) % WORD


def keys_behind(number, seat, hand=0):
    """The keys that SplitMix64 would turn into this first `view.random()`, which lacks the 11 lowest bits."""
    streams = (underived(int(number * 2**53) << 11 | low, 0) for low in range(2**11))
    return {underived(underived(stream, of_seat(seat)), hand) for stream in streams}


def first_number(stream):
    return (derive(stream, 0) % WORD >> 11) / 2**53


def deck_of(key):
    game_loop.shuffle_deck(deck := game_loop.Deck(), 52, key, 0)
    return [1 << bit for bit in deck.cards[:52]]


@pytest.mark.parametrize(
    ("size", "digest"),
    [(8, "6224939a79f5f593"), (9, "b0e4a90bdf82009e"), (12, "fbe50e86bc8f1e75"), (15, "e545be4961ca29a1")],
)
def test_siphash_gives_the_published_vectors(size, digest):
    key, message = bytes(range(16)), bytes(range(size))
    words = [int.from_bytes(part, "little") for part in (key[:8], key[8:], message[:8], message[8:])]
    assert siphash(*words, size).to_bytes(8, "little", signed=True).hex() == digest


@pytest.mark.parametrize("sealed", [False, True])
def test_one_random_number_gives_the_deck_away_unless_the_seat_is_sealed(sealed):
    referee = Referee(rules_for(), 2, seed=2**52 + 12345, board=7)
    referee.seal([False, sealed])
    referee.deal()
    decks = map(deck_of, keys_behind(first_number(referee.hand.rng[1].state), 1))
    assert (referee.deck in decks) != sealed


@pytest.fixture
def teller(write):
    return write("teller.py", TELLER.format(path=str(Path("told.txt").absolute())))


def told():
    rows = [line.split() for line in Path("told.txt").read_text().splitlines()]
    Path("told.txt").unlink()
    return {(int(seat), int(hand), float(number)) for seat, hand, number in rows}


def sealed_numbers(seed, boards):
    keys = [board_key(seed, board) for board in boards]
    return {(seat, 0, first_number(one_way(key, 0, of_seat(seat)))) for key in keys for seat in (0, 1)}


def test_a_users_bot_is_sealed_in_a_run_its_extension_and_a_review(cli, teller):
    run = rummysim.simulate([teller, "random"], 2, seed=5, rules=ONE_HAND, out="run", trust=True, deals="boards")
    assert [entrant.sealed for entrant in run.plan.strategies] == [True, False]
    assert told() >= sealed_numbers(5, [0])
    rummysim.resume("run", 4, trust=True)
    assert told() >= sealed_numbers(5, [1])
    cli("review run random --trust --with", teller)
    assert len(told() & sealed_numbers(5, [0, 1])) == 4


def test_a_users_bot_is_sealed_against_a_person(teller):
    options = read_options({"seed": 5, "trust": True})
    with InteractiveGame(options, [name_strategy(teller)], name_strategy("greedy")) as game:
        game.referee.deal(dealer=0)
        game.let_bot_play()
    assert told() & sealed_numbers(5, [0])


def test_a_users_bot_is_sealed_in_training(teller):
    run = rummysim.train(teller, 200, start="champion", rules=ONE_HAND, seed=5, trust=True)
    numbers = sorted(told())[::10]
    keys = [keys_behind(number, seat, hand) for seat, hand, number in numbers]
    # All boards are below 2**51, which one of 2**11 wrong keys seems to give only about one time in five.
    found = [any(number_behind(key, derive(0, 5)) < 2**51 for key in some) for some in keys]
    assert len(found) > 10 and sum(found) < 0.6 * len(found) and run.plan.strategies[0].sealed


def test_machine_code_and_python_give_a_sealed_seat_the_same_stream(cli, write):
    lineup = [write("own.py", RANDOM), "random", "greedy"]
    compiled, interpreted = (rummysim.simulate(lineup, 12, seed=5, rules=ONE_HAND, interpret=i) for i in (False, True))
    assert compiled.is_compiled(0) and compiled.games.equals(interpreted.games)
    for game, seat in ((0, 0), (2, 1), (3, 2)):
        (referee := referee_for(compiled.plan, game)).deal()
        assert [referee.hand.rng[s].state == one_way(referee.key, 0, of_seat(s)) for s in range(3)] == [
            s == seat for s in range(3)
        ]


def test_a_users_bot_is_sealed_in_the_vector_environment(write):
    envs = vector_env(8, [write("own.py", "def draw(view): return STOCK"), "greedy"])
    envs.reset(seed=5)
    for slot in map(envs._games._slot, range(8)):
        found = [slot.hand.rng[seat].state == one_way(slot.key, slot.hand.number, of_seat(seat)) for seat in range(3)]
        assert found == [player == 1 for player in slot.players[:3]]


def test_a_programs_seed_is_sealed(program):
    note = f'asked["type"] == "game" and print(line, end="", file=open({str(Path("seeds").absolute())!r}, "a"))'
    rummysim.simulate([*program(on_message=note), "greedy"], 2, seed=5, rules=ONE_HAND, trust=True, deals="boards")
    seeds = {(game["seat"], game["seed"]) for game in map(json.loads, Path("seeds").read_text().splitlines())}
    new, old = ({(seat, program_seed(board_key(5, 0), seat, sealed)) for seat in (0, 1)} for sealed in (True, False))
    assert seeds >= new and seeds.isdisjoint(old)


def test_the_views_of_a_game_give_neither_its_seed_nor_its_key_away():
    game = rummysim.Game(seed=5, rules=ONE_HAND)
    view_seed = number_behind(underived(game.view._state.rng[0].state, of_seat(0)), 0)
    assert underived(underived(view_seed, 0), 0) != 5
    while not game.over:
        game.play(game.legal_moves[-1])
    assert board_key(5, 0) not in keys_behind(game.view.random(), game.seat)


def test_a_seed_that_nobody_chose_is_too_large_to_search_and_exact_in_javascript(cli):
    one, many = aec_env(), vector_env(1)
    one.reset()
    many.reset()
    seeds = [rummysim.Game().seed, one.unwrapped._seed, many._games._slot(0).seed]
    seeds.append(cli("simulate greedy random --games 2 --json").json["seed"])
    assert all(2**52 <= seed < 2**53 for seed in seeds) and len(set(seeds)) == 4
