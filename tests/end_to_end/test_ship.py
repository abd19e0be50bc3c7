"""Shipped bots, in node and in wasmtime."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ENGINES, ROOT, fair_move, random_referee

import rummysim
from rummysim.apps.shipped_files import module_of
from rummysim.bots.compiled.machine_code import compiled_bundled
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.cli.options import chosen_options
from rummysim.games import GAMES, game_type
from rummysim.runs.naming import name_strategy
from rummysim.tools.serve import Server
from rummysim.tools.ship_trial import RefusedError, Runtime

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
SNAPSHOT = {"type": "move", "hand": ["7h", "8h", "Kd"], "discards": ["9h"], "hand_sizes": [3, 10]}
# It has a memory, hooks, rollouts, and each kind of arithmetic that WebAssembly has to bring along.
OWN_BOT = """
    import math
    import numpy as np
    WEIGHTS = np.random.default_rng(1).normal(size=(9, 13))
    class Me:
        caught = 0
        def __init__(self):
            self.thrown = []
    def hand_ended(view, me):
        me.caught += view.points + len(view.history) + len(view.hands[view.next_seat])
    def worth(card, me):
        inputs = np.sqrt(np.arange(13) + 1.0 * card.index)
        hidden = np.tanh(WEIGHTS @ np.log1p(inputs)) + np.exp(np.cos(inputs[:9])) ** 1.5
        angle = math.atan2(card.suit + 1, card.rank) + math.erf(0.1 * card.rank) + math.log(2 + me.caught) % 0.7
        return math.sin(hidden.sum() * angle + 1.01 ** sum(me.thrown[-3:]))
    def discard(view, me):
        if view.scores[0] == 13:
            return view.hand.highest if 1 // (view.scores[1] - 13) else view.top
        world = imagine(view, view.turn)
        world.finish()
        me.thrown.append(len(world.mover_view.hand))
        return max(view.allowed & loose(view, view.hand) or view.allowed, key=lambda card: worth(card, me))
"""


@pytest.fixture(autouse=True)
def with_a_short_comparison(monkeypatch):
    monkeypatch.setattr("rummysim.runs.defaults.SHIPPED_MOVES", 100)


def assert_same_games(bot, rules, others, games=4):
    direct, shipped = (
        rummysim.simulate([("a", form), *others], games, seed=3, rules=rules, deals="independent").moves.to_csv()
        for form in (bot, "exec:node out/bot.mjs")
    )
    assert direct == shipped


def runtime_of(engine):
    game = game_type(engine)
    rules = game.rules().changed({"jokers": 2} if game.is_wide else {})
    return Runtime(module_of(compiled_bundled(f"{game.bundled_prefix}heuristic", game).portable, rules), game), rules


@needs_node
@pytest.mark.parametrize(
    ("bot", "game", "most"), [*(("heuristic", game, 200_000) for game in GAMES), ("champion", "basic", 1_000_000)]
)
def test_a_shipped_bot_is_small_and_plays_the_same_games_in_node(cli, bot, game, most):
    assert "the same 10" in cli(f"ship {bot} --rule game={game} --out out").out
    assert Path("out/bot.wasm").stat().st_size < most and Path("out/bot.d.ts").exists()
    assert_same_games(bot, {"game": game, "max_hands": 3}, ["greedy"] * (1 if game == "gin" else 2))


@needs_node
def test_a_users_bot_with_memory_plays_the_same_games_and_its_failure_can_be_caught(cli, write):
    cli("ship --out out", write("own.py", OWN_BOT))
    assert_same_games("own.py", {"target": 12, "max_hands": 3, "max_turns": 30}, ["greedy"])
    drawn = SNAPSHOT | {"hand": ["7h", "8h", "Kd", "2c"], "hand_sizes": [4, 10], "drawn": "2c"}
    messages = [drawn | {"scores": [13, 13]}, drawn | {"scores": [13, 15]}, "{", {"type": "game"}, drawn]
    app = f"""import {{ load, about, BotError }} from "./out/bot.mjs";
        const bot = await load();
        for (const message of {json.dumps(messages)})
            try {{ console.log(bot.send(message)) }}
            catch (error) {{ console.log(error instanceof BotError, error.message) }}
        console.log(about.name);"""
    lines = subprocess.run(["node", write("app.mjs", app)], capture_output=True, text=True).stdout.splitlines()
    starts = ["true The bot failed in own.py, line 18: it raised ZeroDivisionError", "true The bot played discard 9h"]
    for line, start in zip(lines, [*starts, "true That is not", "null", "discard ", "own"], strict=True):
        assert line.startswith(start)


@needs_node
def test_the_example_app_runs_in_node_and_in_a_browser(cli, browser):
    cli("ship hard --out hard")
    shutil.copy(ROOT / "examples" / "app.mjs", ".")
    assert Path("app.mjs").read_text().partition("\n")[2] in (ROOT / "docs" / "apps.md").read_text("utf-8")
    printed = subprocess.run(["node", "app.mjs"], capture_output=True, text=True).stdout.splitlines()
    Path("index.html").write_text('<link rel="icon" href="data:,"><script type="module" src="app.mjs"></script>')
    page, logged = browser.new_page(), []
    page.route("**/*", lambda route: route.fulfill(path=route.request.url.removeprefix("http://localhost/")))
    page.on("console", lambda message: logged.append(message.text))
    with page.expect_console_message(lambda message: len(logged) == 2):
        page.goto("http://localhost/index.html")
    assert logged == printed and printed[0] == "draw discard"


def test_what_cannot_be_shipped_is_refused_with_its_line(cli, write, program):
    slow = write("slow.py", "import re\ndef draw(view):\n    return PILE if re.match('7', str(view.top)) else STOCK")
    assert "slow.py, line 4" in cli("ship --out out", slow, status=2).err
    assert "is a program" in cli("play --out out.html", program(), status=2).err
    write("mine/bot.mjs", "// An app's own file.")
    assert "did not write it" in cli("ship greedy --out mine", status=2).err and not Path("out").exists()


@pytest.mark.parametrize(
    ("answer", "said"),
    [("draw stock", "As WebAssembly it plays draw stock"), (RefusedError("The bot failed in x.py, line 3"), "line 3")],
)
def test_a_module_that_differs_from_the_original_is_not_written(cli, monkeypatch, answer, said):
    def send(runtime, line, real=Runtime.send):
        if (move := real(runtime, line)) == "draw discard" and isinstance(answer, Exception):
            raise answer
        return answer if move == "draw discard" else move

    monkeypatch.setattr(Runtime, "send", send)
    assert said in cli("ship heuristic --out out", status=1).err and not Path("out").exists()


def mangled(message, chance):
    """A message with a key left out, or with a value or a few letters changed."""
    key, text = chance.choice([key for key in message if key != "type"]), json.dumps(message)
    if chance.random() < 0.6:
        value = chance.choice([None, None, None, 0, 1, 7, -1, 2.5, "x", [], [[]], {}, True, *message.values()])
        return message | {key: value}
    old, new = (chance.choice(["Jk", "7h", "Ks", "As", "2d", "stock", "discard", "draw", "; "]) for _ in range(2))
    return json.loads(text.replace(old, new, chance.randint(1, 3))) | {"type": "move"}


@pytest.mark.parametrize("engine", ENGINES[:1] + ENGINES[2:])
def test_it_answers_any_rules_and_any_message_as_serve_does(engine, caplog):
    (runtime, usual), chance, writer = runtime_of(engine), random.Random(1), QuestionWriter(game_type(engine))
    server, answers = Server(chosen_options(None, [f"game={usual.game}"]), name_strategy("heuristic")), set()
    for seed in range(8):
        referee = random_referee(chance, engine, seed, max_turns=40)
        rules = chance.choice(
            [referee.rules.values(), referee.rules.unusual(), referee.rules.for_players(referee.players)]
        )
        game = {"type": "game", "rules": rules, "players": referee.players, "seed": seed, "parameters": {}}
        assert runtime.send(json.dumps(game).encode()) == "" and server.answer(json.dumps(game), 0) is None
        referee.deal()
        while not referee.hand_over:
            message = json.loads(bytes(writer.question(referee.hand, 0)))
            for sent in (message, mangled(message, chance), mangled(message | {"moves": None}, chance)):
                try:
                    answer = runtime.send((line := json.dumps(sent)).encode())
                except RefusedError as error:
                    answer = f"error: {error}"
                assert answer == server.answer(line, 0) and (sent is not message or "error" not in answer), line
                answers.add(answer[:12])
            referee.play(fair_move(chance, referee.hand))
    assert len([answer for answer in answers if answer.startswith("error")]) > 10


def test_a_game_message_is_refused_unless_the_bot_can_play_it():
    runtime, _ = runtime_of("basic")
    for game, said in [
        ({"rules": {"jokers": 2}}, "--rule jokers=2"),
        ({"rules": {"game": "gin"}}, "not the game"),
        ({"rules": "indian"}, "no preset"),
        ({"rules": {"knock_limit": 3}}, "no house rule"),
        ({"rules": {"ace": "high"}}, "'high' is no value of the rule ace"),
        ({"rules": {"target": 0}}, "from 1 to 10000"),
        ({"rules": {"hand_size": 13}, "players": 4}, "not for a table of 4"),
        ({"rule": {"ace": "either"}}, "seems to set the rules"),
        ({"id": {"n": 1}, "options": {"mustDiscard": True}}, "'mustDiscard' seems to set the rules"),
        ({"game": "gin"}, "seems to set the rules"),
        ({"parameters": {"risk": 1}}, "built in"),
    ]:
        with pytest.raises(RefusedError, match=said):
            runtime.send(json.dumps({"type": "game"} | game).encode())
        with pytest.raises(RefusedError, match="before this one was refused"):
            runtime.send(json.dumps(SNAPSHOT).encode())
    runtime.send(b' {"game": 17, "Type": "Game", "rules": {"Ace": "either", "preset": "block", "mustDiscard": "no"}}')
    high = {"hand": "Q♥\ufe0f, k♥ 10D", "discards": ["AH"], "handSizes": ["3", 10.0], "note": 'a "}" b'}
    for as_ascii in (False, True):
        assert runtime.send(json.dumps(high | {"type": "move"}, ensure_ascii=as_ascii).encode()) == "draw discard"
