"""The learning environments, their actions and observations, and a policy that comes back as a bot."""

import hashlib
import random
import warnings

import numpy as np
import oracle
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from helpers import DECK, random_rules
from pettingzoo.test import api_test, seed_test

import rummysim
from rummysim.bot import BEST, NOTHING, Card, action_mask, imagine, move_of, observe
from rummysim.bot_api.view import as_view
from rummysim.bundled import greedy
from rummysim.engine.moves import move_text
from rummysim.engine.seam import answer_for
from rummysim.env import ACTIONS, OBSERVATION, aec_env, vector_env
from rummysim.records.referee import Referee

DRAW_STOCK = ACTIONS.index("draw stock")


def eager(observations, chance=None):
    """Lays what it can, draws from the stock and throws its highest card; with `chance`, not always."""
    liking = np.concatenate([np.arange(52) % 13, np.full(260, 20), [2, 1]]) + 1.0
    masks = observations["action_mask"]
    return np.argmax(masks * (liking + (chance.random(masks.shape) ** 4 * 12 if chance else 0)), axis=-1)


@pytest.mark.parametrize(("players", "reward"), [(2, "win"), (3, "points"), (4, "win")])
def test_pettingzoos_own_tests(players, reward):
    def make():
        return aec_env(players, {"max_hands": 2, "max_turns": 60}, reward=reward, render_mode="ansi")

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns of a dictionary as observation, except in its own games.
        api_test(make(), num_cycles=400)
    seed_test(make, num_cycles=200)


@pytest.mark.parametrize("seed", range(30))
def test_the_mask_has_each_legal_move_once_and_longer_melds_in_parts(seed):
    chance = random.Random(seed)
    rules, players = random_rules(chance).changed({"max_restocks": 0}), 2 + seed % 3
    deck = sorted(DECK, key=lambda card: chance.random() + 0.4 * (seed % 2) * "cdhs".index(card[1]))
    referee, truth = Referee(rules, players), oracle.Hand(rules, players, 0, deck)
    referee.deal([Card(name)._mask for name in deck], 0)
    while not truth.over:
        actions = np.flatnonzero(action_mask(as_view(referee.hand))).tolist()
        moves = [oracle.parse(move_text(answer_for(referee.hand, action))) for action in actions]
        assert len(set(moves)) == len(moves)
        assert set(moves) == {move for move in oracle.parsed_legal(truth) if move[0] != "meld" or len(move[1]) == 3}
        assert all(ACTIONS[a].split()[-1] in m[1] for a, m in zip(actions, moves, strict=True) if a < 104)
        for _, cards in (move for move in oracle.parsed_legal(truth) if move[0] == "meld" and len(move[1]) > 3):
            start = next(m[1] for m in moves if m[0] == "meld" and m[1] < cards)
            assert () in oracle.possible_remainders(cards - start, [start], rules.changed({"must_discard": 0}), True)
        place = chance.choice([chance.randrange(len(moves)), len(moves) - 1])
        assert not referee.play(answer_for(referee.hand, actions[place]))
        truth.play(oracle.text_of(moves[place]))


@pytest.mark.parametrize("seed", range(12))
def test_hidden_cards_never_change_an_observation(seed):
    chance = np.random.default_rng(seed)
    env = aec_env(2 + seed % 3, random_rules(random.Random(seed)).changed({"max_turns": 70}))
    env.reset(seed=seed)
    hand, swaps = env._referee.hand, 0
    while not env.terminations[env.agent_selection]:
        for seat, agent in enumerate(env.agents):
            before, held = env.observe(agent), hand.now.hands[:]
            other = (seat + 1) % len(env.agents)
            assert env.observation_space(agent).contains(before)
            if (hidden := held[other] & ~hand.now.known[other]) and hand.stock_size:
                card, top = hidden & -hidden, hand.stock[51]
                hand.now.hands[other] ^= card | 1 << top
                hand.stock[51], swaps = card.bit_length() - 1, swaps + 1
                assert all(np.array_equal(before[key], value) for key, value in env.observe(agent).items())
                hand.now.hands[:], hand.stock[51] = held, top
        assert np.array_equal(observe(imagine(as_view(hand), 5).mover_view), env.last()[0]["observation"])
        env.step(eager(env.last()[0], chance))
    assert swaps


def test_the_parts_of_an_observation_are_what_their_names_say():
    view = rummysim.position(
        "7h 8h Kd 2c", "3s Qd", table=["4s 5s 6s"], hand_sizes=[5, 4, 7], scores=[10, 25, 0], known=["Ac", ""],
        laid_by=[1], taken="9h", rules={"target": 50, "ace": "either"},
    )  # fmt: skip
    seen = observe(view)
    planes = {"hand": "2c Kd 7h 8h 9h", "loose": "2c Kd", "outs": "6h Th", "top": "Qd", "pile": "Qd 3s", "shown": "9h"}
    planes |= {"on_table": "4s 5s 6s", "layoffs": "3s 7s", "known_1": "Ac", "known_2": "", "unseen": str(view.unseen)}
    assert {name: " ".join(DECK[n] for n in np.flatnonzero(seen[OBSERVATION[name]])) for name in planes} == planes
    numbers = {"must_draw": 0, "players": 3, "stock": 31, "ace_high": 1, "target": 5, "cards_1": 4, "cards_3": 0}
    numbers |= {"score_0": 20, "score_1": 50, "opened_0": 0, "opened_1": 1, "laid_1": 1, "laid_2": 0, "hand_size": 7}
    assert {name: seen[OBSERVATION[name]] for name in numbers} == numbers
    assert move_of(view, ACTIONS.index("discard Kd")) == NOTHING
    for action in [-1, 314, *np.flatnonzero(action_mask(view) == 0)]:
        with pytest.raises(ValueError, match="not legal here"):
            move_of(view, action)
    assert str(move_of(view, ACTIONS.index("meld the run of three from 7h"))) == "meld 7h 8h 9h"


def trajectory(envs, steps, seed=1, chance=None):
    observations, rows = envs.reset(seed=seed)[0], []
    for _ in range(steps):
        observations, rewards, ended, _, _ = envs.step(eager(observations, chance))
        rows.append(np.column_stack([observations["observation"], observations["action_mask"], rewards, ended]))
    return np.array(rows)


def test_version_1_never_changes():
    rows = trajectory(vector_env(4, ["greedy", "random"], {"ace": "around", "target": 40}, reward="points"), 300)
    assert hashlib.sha256(rows.astype("<f8").tobytes()).hexdigest()[:16] == "09494e5aa0a0df7d"


@pytest.mark.parametrize("reward", ["win", "points"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_vector_game_is_the_game_that_a_bot_would_play(players, reward):
    rules = {"target": 60, "hand_size": 3 + players, "must_discard": players == 3}
    envs = vector_env(1, ["greedy"] * (players - 1), rules, reward=reward)
    for seed in range(4):
        (observations, infos), game, total, ended = (
            envs.reset(seed=seed),
            rummysim.Game(players, rules, seed),
            0,
            [False],
        )
        seat = infos["seat"][0]
        while not game.over:
            if game.seat != seat:
                game.play(greedy.draw(game.view))
                game.play(BEST)
                if game.legal_moves[:1] not in ([], ["draw stock"]):
                    game.play(greedy.discard(game.view))
                continue
            assert not ended[0] and np.array_equal(observe(game.view), observations["observation"][0])
            assert np.array_equal(action_mask(game.view), observations["action_mask"][0])
            action = eager(observations)
            game.play(move := move_of(game.view, action[0]))
            if move == NOTHING:
                game.play(move_of(game.view, action[0]))
            observations, rewards, ended, _, _ = envs.step(action)
            total += rewards[0]
        own, others = game.scores[seat], players - 1
        expected = (
            own - (sum(game.scores) - own) / others if reward == "points" else 1 if game.winner == seat else -1 / others
        )
        assert ended[0] and total == pytest.approx(expected)


def test_gymnasiums_api_and_its_autoreset():
    envs = RecordEpisodeStatistics(vector_env(64, rules={"max_hands": 1}))
    assert envs.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    (observations, infos), was_over, returns = envs.reset(seed=1), np.zeros(64, bool), []
    assert set(infos["seat"]) == {0, 1}
    for _ in range(80):
        kept, copy = observations["observation"], observations["observation"].copy()
        observations, rewards, ended, cut, infos = envs.step(np.where(was_over, 5, eager(observations)))
        assert envs.observation_space.contains(observations) and np.array_equal(kept, copy) and not cut.any()
        assert not (rewards[was_over].any() or ended[was_over].any() or rewards[~ended].any())
        assert observations["observation"][was_over, OBSERVATION["must_draw"]].all()
        returns, was_over = [*returns, *(infos["episode"]["r"][ended] if ended.any() else ())], ended
    assert len(returns) > 100 and {-1, 1} <= set(returns) <= {-1, 0, 1}
    chosen = np.arange(64) < 8
    after = envs.unwrapped.reset(options={"reset_mask": chosen})[0]["observation"]
    assert np.array_equal((after != observations["observation"]).any(axis=1), chosen)


def test_an_illegal_action_is_refused_or_loses():
    envs, lenient, aec = vector_env(3), vector_env(3, on_error="forfeit"), aec_env(on_error="forfeit")
    for env in (envs, lenient, aec):
        env.reset(seed=1)
    with pytest.raises(rummysim.InputError, match=r"7 \(discard 8c\) is not legal in environment 2"):
        envs.step([DRAW_STOCK, DRAW_STOCK, 7])
    assert envs.step([DRAW_STOCK] * 3)[0]["observation"][:, :52].sum(axis=1).tolist() == [11] * 3
    assert [part.tolist() for part in lenient.step([DRAW_STOCK, -4, 7])[1:3]] == [[0, -1, -1], [False, True, True]]
    mover = aec.agent_selection
    aec.step(7)
    assert aec.rewards[mover] == -1 and sum(aec.rewards.values()) == 0 and all(aec.terminations.values())


GIVES_BACK = """
    class Me:
        count = 0
    def hand_ended(view, me):
        {remember}
    def discard(view, me):
        place = me.count + {big} % 2
        return sorted(view.allowed)[-1 - place % min(2, len(view.allowed))]
"""


@pytest.mark.parametrize("remember", ["pass", "me.count += view.points"])
def test_python_takes_over_where_an_opponents_machine_code_gives_up(write, remember):
    """Both play alike, but one needs numbers past 64 bits now and then."""
    rare = "(view.rules.target == 77 and view.turn == 11 and view.stock % 2 == 0)"
    found = []
    for name, big in (("plain.py", f"(1 - {rare})"), ("big.py", f"2 ** (70 * {rare})")):
        envs = vector_env(
            8, [write(name, GIVES_BACK.format(remember=remember, big=big))], {"target": 77}, reward="points"
        )
        found.append(trajectory(envs, 300))
        assert bool(envs._games._players) == (name == "big.py")
    assert np.array_equal(*found)


def test_an_opponent_that_fails_or_does_not_compile_is_named(write):
    with pytest.raises(rummysim.InputError, match="loud is not compiled"):
        vector_env(2, [write("loud.py", "def draw(view):\n    open(__file__)\n    return STOCK")])
    envs = vector_env(
        2, write("bad.py", "def draw(view):\n    assert view.rules.target != 77\n    return STOCK"), {"target": 77}
    )
    with pytest.raises(rummysim.StrategyError, match=r"bad raised AssertionError \(bad.py, line 3\)"):
        trajectory(envs, 5)


POLICY = """
    import numpy as np
    WEIGHTS = np.random.default_rng(1).integers(0, 9, (314, 1024)) + 40 * (np.arange(314) > 51)[:, None]
    def act(view):
        return move_of(view, np.argmax((WEIGHTS @ observe(view).astype(np.int64) + 1) * action_mask(view)))
    draw = lay = discard = act
"""


def test_a_policy_compiles_and_plays_as_in_python(cli, write):
    options = "random miser --games 6 --seed 1 --rule max_hands=2 --rule ace=around --rule max_turns=50 --json --out"
    assert cli("simulate", write("policy.py", POLICY), options, "fast").json["strategies"][0]["compiled"]
    cli("simulate policy.py --interpret", options, "plain")
    moves = rummysim.load("fast").moves
    assert moves.equals(rummysim.load("plain").moves)
    assert moves.loc[moves["player"] == "policy", "move"].str.startswith("meld").any()


def test_an_interpreted_policy_compiles_nothing_in_its_games(cli, write):
    bot = """
        import sys
        def draw(view):
            sys.modules["rummysim.jit.numba.compiler"] = None  # Importing it now fails.
            return STOCK if observe(view).any() and action_mask(view).any() else None
    """
    cli("simulate", write("policy.py", bot), "greedy --games 2 --interpret --rule max_hands=1")


@pytest.mark.parametrize("form", [np.uint16, np.int64, np.array, lambda action: np.array([action], np.int32)])
def test_an_action_is_any_integer_or_an_array_of_one(form):
    env, envs = aec_env(), vector_env(3)
    env.reset(seed=1)
    envs.reset(seed=1)
    env.step(form(DRAW_STOCK))
    masks = [env.last()[0]["action_mask"], *envs.step([form(DRAW_STOCK)] * 3)[0]["action_mask"]]
    assert all(mask[:52].any() for mask in masks)
    for wrong in (1.0, True, np.array([1, 2]), "1"):
        with pytest.raises(rummysim.InputError):
            env.step(wrong)


def test_seeds_are_taken_as_gymnasium_takes_them():
    envs = vector_env(3)

    def first(seed, **options):
        return [row.tobytes() for row in envs.reset(seed=seed, options=options)[0]["observation"]]

    a, b, again = first([1, 2, 1])
    assert a == again != b and first([2, None, 1])[::2] == [b, a]
    assert first([1, 1, 2], reset_mask=np.array([False, True, False])) == [b, a, a]
    assert first(2**100) == first(2**100) != first(2**100 + 1) and envs.np_random_seed == 2**100 + 1
    assert (first(np.uint64(7)), first(None)) == (first(7), first(None))
    aec_env().reset(seed=2**64 - 1)


@pytest.mark.parametrize(("reward", "stake"), [("points", 20), ("win", 1)])
def test_a_game_that_is_over_before_the_first_decision_still_counts(write, reward, stake):
    quitter = write("quitter.py", "GAMES = ['indian']\ndef drop(view): return True")
    envs = vector_env(200, [quitter], "points", reward=reward)
    seen, _ = envs.reset(seed=1)
    for _ in range(2):
        may_drop = seen["action_mask"][:, 55] > 0
        seen, rewards, ended, _, _ = envs.step(np.where(may_drop, 55, 52))
        assert ended.all() and 70 < may_drop.sum() < 130 and (rewards == np.where(may_drop, -stake, stake)).all()
        seen, rewards, ended, _, _ = envs.step(np.full(200, 52))
        assert not ended.any() and not rewards.any()
