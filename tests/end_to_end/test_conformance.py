"""What must hold for every game. A new one needs an oracle here, and choices for its rules in helpers.py."""

import inspect
import json
import random
import shlex
import sys
from collections import Counter

import gin_oracle
import indian_oracle
import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import (
    DECK,
    ENGINES,
    ROOT,
    deal_closely,
    deck_of,
    fair_move,
    hand_to_move,
    names,
    parse_move,
    play_on_both,
    random_referee,
    random_rules,
)

import rummysim
from rummysim.bot import Cards, action_mask, imagine, observe
from rummysim.bot_api.endings import ending_of
from rummysim.bot_api.view import as_view
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.engine import seam
from rummysim.engine.cards import card_names
from rummysim.engine.copies import disguise, packed_hand, unpacked_hand
from rummysim.engine.game_type import GameType
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import DECLARE, DISCARD, as_seen_by, kind_of, move_text, names_on_table, text_with_card
from rummysim.engine.scoring import leaders
from rummysim.engine.state import Hand
from rummysim.env import aec_env, vector_env
from rummysim.games import GAMES, game_type

ORACLES = {"basic": oracle, "basic_wide": oracle, "gin": gin_oracle, "indian": indian_oracle}


@pytest.fixture(params=ENGINES)
def game(request):
    return request.param


def test_it_supplies_all_that_the_seam_asks_for(game):
    supplied = game_type(game)
    assert all(hasattr(supplied, name) for name in inspect.get_annotations(GameType))
    assert not [
        n
        for n, f in vars(GameType).items()
        if inspect.isfunction(f) and "NotImplementedError" in f.__code__.co_names and getattr(type(supplied), n) is f
    ]
    for declared, own in supplied.functions.items():
        assert len(inspect.signature(declared).parameters) == len(inspect.signature(own).parameters), declared


def assert_same_position(referee, naive):
    hand, view, seats = referee.hand, as_view(referee.hand), range(referee.players)
    held = [sorted(card_names(hand.now.hands[seat], hand.now.more.hands[seat])) for seat in seats]
    table = [sorted(names_on_table(hand, number)) for number in range(len(view.table))]
    assert (held, table) == (list(map(sorted, naive.hands)), list(map(sorted, getattr(naive, "table", []))))
    assert (list(map(str, view.discards)), names(referee.stock), view.turn) == (naive.pile, naive.stock, naive.turns)
    everywhere = [
        card[:2] for cards in (*held, *table, naive.pile, naive.stock, card_names(hand.now.cut)) for card in cards
    ]
    assert sorted(everywhere) == sorted(deck_of(referee.rules))
    assert referee.hand_over == naive.over and (naive.over or view.seat == naive.seat)
    assert referee.scores == naive.scores


def assert_refusals_change_nothing(referee, naive, legal, chance):
    held, before = sorted(naive.hands[naive.seat]), packed_hand(referee.hand)
    card, number = chance.choice([*held, *DECK[:3], "Jk"]), chance.randrange(4)
    alike = [other for other in held if other[0] == card[0] or other == "Jk"]
    meld = " ".join(
        chance.choice([chance.sample(DECK, 3), DECK[:3], held or DECK[:3], alike or DECK[:3], held[:3] or DECK[:3]])
    )
    texts = [f"{verb} {card}" for verb in ("discard", "knock", "declare")]
    texts += [
        f"layoff {card} {number}",
        f"swap {card} {number}",
        f"layoff Jk={chance.choice(DECK)} {number}",
        f"meld {meld}",
    ]
    for text in ("draw stock", "draw discard", "pass", "knock", "drop", *texts):
        move, trial = parse_move(text, "indian" if text[:2] == "de" or text == "drop" else "gin"), Hand()
        if not (fault := seam.apply(unpacked_hand(before, trial), move)):  # The engine says what its jokers stand for.
            assert oracle.canonical(move_text(trial.history[trial.now.move_count - 1])) in legal, text
        else:
            assert oracle.canonical(text) not in legal and referee.game.faults[fault], text
            assert packed_hand(trial) == before


@pytest.mark.parametrize("seed", range(30))
def test_play_under_random_rules_agrees_with_the_oracle(game, seed):
    chance, rules_of = random.Random(seed), ORACLES[game]
    referee = random_referee(chance, game, seed, max_turns=chance.choice([7, 70]))
    rules, hands, naive, eagerness = referee.rules, 0, None, chance.choice([0.02, 0.3, 0.9])
    while not referee.game_over:
        deal_closely(referee, chance)
        assert not naive or referee.hand.dealer == rules_of.next_dealer(rules, naive)
        naive = rules_of.Hand(rules, referee.players, referee.hand.dealer, names(referee.deck), referee.scores)
        while not naive.over:
            legal = naive.legal()
            assert sorted(oracle.canonical(move_text(move)) for move in legal_moves(referee.hand)) == sorted(legal)
            assert_refusals_change_nothing(referee, naive, legal, chance)
            move = fair_move(chance, referee.hand, eagerness)
            if game == "indian" and kind_of(move) == DISCARD and chance.random() < 0.02:
                move = seam.as_recorded(referee.hand, DECLARE | move & ANY_CARD)
            play_on_both(referee, naive, move)
            assert_same_position(referee, naive)
        hand, hands = referee.hand, hands + 1
        assert hand.winner == (-1 if naive.winner is None else naive.winner) and hand.now.points == naive.points
        assert hand.now.penalties[: referee.players] == naive.penalties
        assert referee.game_over == rules_of.game_over(rules, naive, hands)
    assert leaders(referee.hand, 0) == sum(1 << seat for seat in rules_of.winners(rules, naive))


def seen_in(view):
    fields = [name for name, member in vars(type(view)).items() if isinstance(member, property)]
    return {name: repr(getattr(view, name)) for name in fields if name != "rules" and (name != "top" or view.pile)}


@pytest.mark.parametrize("seed", range(4))
def test_a_view_an_observation_and_a_message_hold_nothing_hidden_and_lose_nothing(game, seed):
    chance, writer, world = random.Random(seed), QuestionWriter(game_type(game)), Hand()
    referee, eagerness = random_referee(chance, game, seed, max_turns=70), chance.choice([0.02, 0.9])
    referee.install_greedy_seat()
    deal_closely(referee, chance)
    while not referee.hand_over:
        real, line = as_view(hand := referee.hand), bytes(writer.question(hand, 0))
        disguise(world, hand, chance.randrange(1000))
        assert seen_in(as_view(world)) == seen_in(real) and bytes(writer.question(world, 0)) == line
        assert (observe(as_view(world)) == observe(real)).all() and (
            action_mask(as_view(world)) == action_mask(real)
        ).all()
        now, size = world.now, world.rules.deck_size
        hidden = [card for seat in range(referee.players) for card in card_names(now.hands[seat], now.more.hands[seat])]
        hidden += names(1 << bit for bit in world.stock[size - world.stock_size : size])
        assert sorted([*hidden, *map(str, real.pile | real.on_table), *card_names(now.cut)]) == sorted(
            deck_of(referee.rules)
        )
        assert Cards(hidden) == real.hand | real.known | real.unseen
        disguise(other := Hand(), world, 5)
        disguise(world, hand, 5)
        assert packed_hand(other) == packed_hand(world)  # So nothing in a host's copy depends on a hidden card.

        message, history = json.loads(line), hand.history[: hand.now.move_count]
        assert [parse_move(text, game) for text in message["legal"]] == legal_moves(hand)
        seen = (as_seen_by(move, hand.seat) for move in history)
        assert message["moves"] == "; ".join(map(text_with_card, seen))
        assert (message["drawn"] is None) == (message["phase"] != "play")
        rebuilt = hand_to_move(message, referee.rules)
        assert seen_in(as_view(rebuilt)) == seen_in(real) and legal_moves(rebuilt) == legal_moves(hand)
        del message["moves"], message["upcard"]
        assert legal_moves(hand_to_move(message, referee.rules)) == legal_moves(hand)

        (imagined := imagine(real, seed, likely=seed % 2 == 1)).finish()
        assert imagined.over
        referee.play(fair_move(chance, hand, eagerness))
    assert ending_of(referee.hand).keys() == referee.game.ending.keys()


@pytest.mark.parametrize("seed", range(2))
def test_a_runs_counters_rows_and_records_tell_one_story(game, seed, cli):
    rules = random_rules(random.Random(seed), game).changed({"max_turns": 200, "max_hands": 3})
    seats = max(count for count in rules.players if rules.suits(count)) if seed else 2
    run = rummysim.simulate(["heuristic", *["random", "greedy"] * 3][:seats], 30, rules=rules, seed=seed, out="run")
    records = cli("replay run --game 0: --json").lines
    assert rummysim.verify(records)["scores"].tolist() == run.games.filter(like="score_").values.tolist()
    again, hands, moves = rummysim.import_records(records), run.hands, run.moves
    assert (
        pd.DataFrame(again.habits, again.labels).sort_index().equals(pd.DataFrame(run.habits, run.labels).sort_index())
    )
    assert moves["move"].tolist() == [move for record in records for hand in record["hands"] for move in hand["moves"]]
    assert hands[list(game_type(game).ending)].equals(again.hands[list(game_type(game).ending)])
    turns = moves[moves["drawn"].notna() & moves["move"].str.startswith("draw")]
    for entrant, label in enumerate(run.labels):
        own = pd.DataFrame(run.habits).loc[entrant]
        assert own["turns"] == (turns["player"] == label).sum()
        assert own["discards_taken"] == ((turns["player"] == label) & (turns["move"] == "draw discard")).sum()
        assert own["points_won"] == hands["points"][hands["winner"] == label].sum()
    assert " wins the game" in cli("replay run --game 0").out
    review = cli("review run heuristic --with heuristic --games 6 --json").json
    assert review["decisions"]["draw"] and not any(review["differences"].values())


@pytest.mark.parametrize("seed", range(6))
def test_a_game_can_be_undone_recorded_and_opened_again(game, seed):
    chance = random.Random(seed)
    played, shown = rummysim.Game(rules=random_rules(chance, game).changed({"max_turns": 40}), seed=seed), []
    while not played.over:
        shown.append(repr(played))
        played.play(move_text(fair_move(chance, played._hand)))
    assert repr(rummysim.Game.from_record(played.record())) == repr(played)
    for before in reversed(shown[-12:]):
        played.undo()
        assert repr(played) == before


@pytest.mark.parametrize("seed", range(2))
def test_both_environments_play_whole_games_by_their_masks(game, seed):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    rules = random_rules(chance, game).changed({"max_turns": 40})
    env, total = aec_env(rules=rules, reward="points"), Counter()
    env.reset(seed=seed)
    for agent in env.agent_iter():
        seen, reward, ended, _, _ = env.last()
        total[agent] += reward
        assert env.observation_space(agent).contains(seen) and (ended or seen["action_mask"].any())
        env.step(None if ended else int(np.argmax(seen["action_mask"] * rng.uniform(0.1, 1, len(env.actions)))))
    scores = env._referee.scores
    if not (rules.penalty_scoring or rules.zero_sum):
        assert total["player_0"] == scores[0] - scores[1] == -total["player_1"]
    assert not rules.zero_sum or [total["player_0"], total["player_1"]] == scores

    envs, games = vector_env(16, ["heuristic"], rules), 0
    seen, _ = envs.reset(seed=seed)
    for _ in range(300):
        assert envs.observation_space.contains(seen)
        seen, rewards, ended, _, _ = envs.step(
            np.argmax(seen["action_mask"] * rng.uniform(0.1, 1, seen["action_mask"].shape), axis=1)
        )
        assert not rewards[~ended].any()
        games += ended.sum()
    assert games >= 16


def test_each_legal_move_is_read_from_its_text(game):
    referee, chance = random_referee(random.Random(1), game), random.Random(1)
    referee.deal()
    while not referee.hand_over:
        for move in legal_moves(referee.hand):
            assert parse_move(move_text(move).upper(), game) == move and seam.fault_of(referee.hand, move) == 0
        referee.play(fair_move(chance, referee.hand))


def widest(game):
    """Short games, with all the cards and seats that the engine can have."""
    rules = {"basic_wide": {"decks": 2, "jokers": 4, "scoring": "penalty"}, "indian": {"jokers": 4}}.get(game, {})
    rules = game_type(game).rules().changed(rules | {"max_hands": 3, "max_turns": 90})
    return rules, rules.players[-1] - 1


@pytest.mark.parametrize("game", ["basic_wide", "indian"])  # Other tests do this for the games with one plain deck.
def test_a_users_bot_plays_the_same_games_compiled_interpreted_and_served(game, caplog):
    (rules, others), bot = widest(game), ROOT / "tests" / "bots" / "wide" / "every_name.py"
    served = f"exec:{shlex.quote(sys.executable)} -m rummysim serve {shlex.quote(str(bot))}"
    options = {"rules": rules, "seed": 1, "deals": "independent", "trust": True}
    games = [
        rummysim.simulate([("a", form), *["greedy"] * others], 3, interpret=interpret, **options).moves.to_csv()
        for form, interpret in ((bot, False), (bot, True), (served, False))
    ]
    assert games[0] == games[1] == games[2] and "runs interpreted" not in caplog.text


@pytest.mark.parametrize("game", GAMES)
def test_a_game_page_ends_with_the_cards_and_scores_of_the_record(game, cli, show):
    rules, others = widest(game)
    rummysim.simulate(["greedy"] * (others + 1), 1, rules=rules.changed({"max_hands": 1}), seed=1, out="run")
    cli("replay run --out game.html")
    record, page = cli("replay run --json").json, show("game.html", 360)
    naive = ORACLES[game].Hand(rules, others + 1, record["hands"][0]["dealer"], record["hands"][0]["deck"])
    for seat, cards in enumerate(naive.hands):
        shown = page.locator(f"[data-seat='{seat}'] .card")
        assert sorted(shown.evaluate_all("cards => cards.map(card => card.dataset.card)")) == sorted(cards)
    page.keyboard.press("End")
    scores = [page.inner_text(f"[data-seat='{seat}'] .score") for seat in range(others + 1)]
    assert [int(text.split()[0]) for text in scores] == record["scores"]
