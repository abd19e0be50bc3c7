"""The arithmetic of learning, and `train` as a user meets it."""

import shutil
import tomllib
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import rummysim
from rummysim.bundled._learner import SEAT, STRAYED
from rummysim.games import GAMES
from rummysim.games.presets import rules_for
from rummysim.learning import gradients, trainer
from rummysim.learning.curriculum import LEARNER, Curriculum
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.networks import Pass, new_layers
from rummysim.learning.optimizer import Optimizer
from rummysim.learning.weights import EQUITY, new_weights, pack_weights, unpack_weights
from rummysim.records.referee import Referee
from rummysim.studies.train import study

SHORT = "--rule target=10 --seed 1"


def test_the_gradient_is_the_slope():
    chance = np.random.default_rng(1)
    layers = [layer + 0.3 * chance.standard_normal(layer.shape, "f") for layer in new_layers(5, 7, 4, chance)]
    inputs, slopes = chance.standard_normal((9, 5)), chance.standard_normal(9)
    for layer, gradient in zip(layers, Pass(layers, inputs).gradient(slopes), strict=True):
        for place in np.ndindex(layer.shape):
            heights, old = [], layer[place]
            for step in (-1e-3, 1e-3):
                layer[place] = old + step
                heights.append(Pass(layers, inputs).outputs @ slopes)
            layer[place] = old
            assert gradient[place] == pytest.approx((heights[1] - heights[0]) / 2e-3, abs=0.01)


def test_the_optimizer_climbs_a_narrow_slanting_ridge():
    chance = np.random.default_rng(1)
    axes, top = np.linalg.qr(chance.standard_normal((6, 6)))[0], chance.standard_normal((6, 3))
    steepness = axes @ np.diag(np.logspace(-1.5, 1, 6)) @ axes.T
    optimizer = Optimizer(layer := np.zeros((6, 3), "f"))
    for step in range(1, 1001):
        layer += 0.05 * (1 - step / 1001) * optimizer.direction((steepness @ (top - layer)).astype("f"), step)
    assert layer == pytest.approx(top, abs=0.02)


def test_a_reward_reaches_earlier_moves_of_its_own_hand_and_seat_but_not_past_a_random_move():
    notes = np.zeros((6, 6), int)
    notes[:, SEAT], notes[:, STRAYED] = [0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0]
    played = SimpleNamespace(notes=notes, hands=np.array([0, 0, 0, 1, 1, 1]))
    found = gradients._advantages(played, np.zeros(6), np.array([[1.0, -1.0], [8.0, -8.0]]))
    assert found.tolist() == [0.75, -1, 1, 0, 6, 8]


@pytest.mark.parametrize(
    ("scores", "hands_played", "wanted"),
    [([100, 99], 3, [1, 0]), ([20, 120, 99], 3, [0, 1, 0]), ([7, 7, 3, 0], 500, [0.5, 0.5, 0, 0])],
)
def test_a_game_that_is_over_has_no_chance_left_in_it(scores, hands_played, wanted):
    hand, layers = Referee(rules_for(), len(scores)).hand, new_weights(np.random.default_rng(1))[EQUITY]
    hand.scores[: len(scores)] = scores
    assert equity_at(layers, [standing_of(hand, 0, hands_played)]).chances[0, : len(scores)].tolist() == wanted


@pytest.mark.parametrize("game", GAMES)
def test_all_rules_means_every_house_rule_and_every_table_size(game):
    players, chance = tuple(GAMES[game].players), np.random.default_rng(1)
    games = [Curriculum(rules_for(game), players, True, True, (1, 2)).next_game(chance) for _ in range(2000)]
    assert {name for rules, *_ in games for name in rules.unusual()} - {"game"} == GAMES[game].rules.ranges().keys() - {
        *GAMES[game].rules.for_wide_cards
    }
    assert all(rules.cards_dealt(count) for rules, count, _ in games)
    assert Counter(count for _, count, _ in games).most_common(1)[0][0] == players[0]
    assert {count for _, count, _ in games} == set(players)
    assert np.mean([opponent == LEARNER for *_, opponent in games]) == pytest.approx(0.9, abs=0.03)


def test_weights_are_stored_whole():
    weights = new_weights(np.random.default_rng(1))
    for before, after in zip(weights, unpack_weights(pack_weights(weights)), strict=True):
        assert all(map(np.array_equal, before, after))


def test_a_bot_is_learned_from_nothing_and_its_file_can_be_moved(cli):
    result = cli("train --against greedy --games 8000 --out bots/mine.toml --folder run --json", SHORT).json
    assert result["after"]["ci95"][0] > 0.5 and result["complete"] and not result["kept_old"]
    run = rummysim.load("run")
    assert run.history["win_rate"].iloc[0] < 0.4 < run.history["win_rate"].iloc[-1]
    assert run.training_games + len(run.games) == pytest.approx(8000, rel=0.05)
    assert "never saw" in (cli("report run --out report.md") and Path("report.md").read_text("utf-8"))
    with pytest.raises(rummysim.InputError, match="a run's results"):
        rummysim.simulate([run, "greedy"], 2)
    shutil.rmtree("run")
    Path("bots").rename("moved")
    assert tomllib.loads(Path("moved/mine.toml").read_text())["tuning"]["against"] == ["greedy"]
    again = cli("simulate moved/mine.toml greedy --games 2000 --json", SHORT).json["strategies"][0]
    assert again["compiled"] and again["win_rate"] == pytest.approx(result["after"]["win_rate"], abs=0.06)
    view = rummysim.position("7h 8h 9h Kd 2c 2d 5s Js Qs 4c", "3s Qd", drawn="6d")
    assert rummysim.advise(view, "moved/mine.toml")["moves"][0] == rummysim.ask("moved/mine.toml", view)
    assert not rummysim.advise(view, "moved/mine.toml").equals(rummysim.advise(view))
    assert "trained for Basic Rummy" in cli("train --from moved/mine.toml --rules gin", status=2).err


def weights_in(folder):
    return Path(folder, "_trained", "champion.npz").read_bytes()


def test_training_that_was_interrupted_ends_with_the_same_weights(cli, monkeypatch):
    command = f"train --from champion --all-rules --players 3,2 --games 600 {SHORT} --folder"
    cli(command, "whole")

    def interrupted(*arguments):
        for step, _ in enumerate(trainer.train_steps(*arguments)):
            if step == 2:
                raise KeyboardInterrupt
            yield

    with monkeypatch.context() as patch:
        patch.setattr(study, "train_steps", interrupted)
        patch.setattr(study, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        assert "resume" in cli(command, "broken", status=130).err
    assert 0 < rummysim.load("broken").training_games < 500 and rummysim.load("broken").strategy is None
    cli("report broken --out report.md")
    assert cli("resume broken --json").json["complete"]
    with np.load("whole/checkpoint.npz") as whole, np.load("broken/checkpoint.npz") as broken:
        assert whole["steps"] > 2 and whole["weights"].tobytes() == broken["weights"].tobytes()
    assert cli("resume broken --games 900 --json").json["training_games"] > 800


def test_weights_that_prove_worse_are_not_written(cli, monkeypatch):
    monkeypatch.setattr(trainer, "_LEARNING_RATE", 200)
    out = cli("train --from champion --games 1000 --folder run", SHORT).out
    assert out.startswith("No gain on champion") and rummysim.load("run").kept_old
    assert weights_in("run") == (study.BUNDLED / "champion.npz").read_bytes()


def test_an_opponent_that_fails_stops_training_with_its_position(cli, write):
    bot = write("shaky.py", "def discard(view):\n    return view.allowed.highest if view.turn < 5 else 1 / 0")
    complaint = cli("train --games 400 --against", bot, status=1).err
    assert "ZeroDivisionError" in complaint and "shaky" in complaint and "stock" in complaint


def test_a_program_in_two_seats_has_a_process_for_each(cli, program):
    """One that was told of a second game in the middle of its first would stop the run."""
    watch = 'games += (asked["type"] == "game") - (asked["type"] == "result"); assert games < 2'
    cli("train --players 3 --games 200", SHORT, "--against", program(start="games = 0", on_message=watch))


def test_indian_rummy_is_trained_by_points_and_alike_on_one_worker_and_on_two():
    one, two = (rummysim.train("random", 200, rules="points", start="champion", seed=1, workers=n) for n in (1, 2))
    assert one.games.equals(two.games) and two.objective == "points" and two.after.value > 40
