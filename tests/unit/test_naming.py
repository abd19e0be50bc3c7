import pytest

import rummysim
from rummysim.runs.naming import name_entrants, name_strategy

BOT = "class Me:\n    risk = param(0.5, 0, 1)\ndef discard(view): return view.allowed.highest"


def test_every_form_of_name(write):
    write("bots/mine.py", BOT)
    write("sub/tuned.toml", 'strategy = "../bots/mine.py"\n[parameters]\nrisk = 0.25')
    run = rummysim.simulate(
        ["heuristic:alarm=2,outs=1.5", "bots/mine.py:risk=1", "sub/tuned.toml", "v2=sub/tuned.toml:risk=0"], 24
    )
    assert run.labels == ["heuristic:alarm=2,outs=1.5", "mine:risk=1", "tuned", "v2"]
    assert [strategy.parameters.get("risk") for strategy in run.plan.strategies][1:] == [1, 0.25, 0]
    assert run.plan.strategies[0].parameters["outs"] == 1.5


def test_like_names_are_told_apart(write):
    given = ["greedy", "greedy", "greedy", write("team1/bot.py", BOT), write("team2/bot.py", BOT)]
    assert [one.label for one in name_entrants(given).specs] == [
        "greedy",
        "greedy#2",
        "greedy#3",
        "team1/bot",
        "team2/bot",
    ]


def test_a_programs_command_may_hold_signs_and_no_shell_reads_them():
    named = name_strategy("exec:echo a=b 'c d' ; $HOME")
    assert named.command == ("echo", "a=b", "c d", ";", "$HOME")


def test_toml_files_that_name_each_other_hit_the_nesting_limit(write):
    write("a.toml", 'strategy = "a.toml"')
    with pytest.raises(rummysim.InputError, match="nesting limit of 16"):
        name_strategy("a.toml")
