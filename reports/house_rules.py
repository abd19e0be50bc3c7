"""Writes house-rules.md: one short sweep for each house rule, through the Python API."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import rummysim

SEED, GAMES = 2027, 100_000
# Both lay at once, as most people do. One throws a random card on one turn in ten.
LINEUP = {"careful": "heuristic:patience=0", "careless": "heuristic:patience=0,mistakes=0.1"}
# The default comes first.
RULES: dict[str, list[Any]] = {
    "target": [100, 50, 250],
    "hand_size": [10, 7, 13],
    "ace": ["low", "either", "around"],
    "ace_points": [1, 15],
    "one_meld_per_turn": [False, True],
    "layoff_needs_meld": [False, True],
    "must_discard": [False, True],
    "rediscard": [False, True],
    "rummy_multiplier": [2, 1, 4],
    "restock": ["shuffle", "turn_over"],
    "max_restocks": [1000, 0],
    "stalemate": ["void", "lowest"],
    "max_turns": [200, 30],
    "max_hands": [500, 5],
}
FIGURES = {
    "hands_per_game": ("hands a game", 1),
    "turns_per_hand": ("turns a hand", 1),
    "stalemate_rate": ("stalemates (%)", 100),
    "win_rate": ("careful wins (%)", 100),
}
PAGE = """# What each house rule does

Two players who both lay at once. The careless one throws a random card on one turn in ten, so the careful one's win
rate measures the reward for skill. Under the classic rules: {classic}.

The table and the figure give each rule's change from that, on the same boards, with 95% intervals.

![Bars of each house rule's change in game length, hand length, stalemates and win rate.](house-rules.png)

{table}

Made by `python reports/house_rules.py` with seed {seed} and {games:,} games for each value.
"""


def change(point: Any, name: str) -> list[float]:
    return [FIGURES[name][1] * point[f"{name}_change{end}"] for end in ("", "_low", "_high")]


def change_text(point: Any, name: str) -> str:
    middle, low, high = (format(number, "+z.2f") for number in change(point, name))
    return f"{middle} ({low} to {high})"


def table_of(points: Any) -> str:
    rows = [["rule", *(title for title, _ in FIGURES.values())], ["---", *["---:"] * len(FIGURES)]]
    for rule, point in points.iterrows():
        rows.append([f"`{rule}`", *(change_text(point, name) for name in FIGURES)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def figure_of(points: Any) -> Figure:
    figure = Figure((10, 5.5), layout="constrained")
    for plot, (name, (title, _)) in zip(figure.subplots(1, len(FIGURES), sharey=True), FIGURES.items(), strict=True):
        middle, low, high = change(points, name)
        plot.barh(points.index, middle, xerr=[middle - low, high - middle], color="#0072B2", zorder=2)
        plot.axvline(0, color="#222222", linewidth=0.8)
        plot.set(xlabel=f"change in {title}", ylim=(len(points) - 0.4, -0.6))
        plot.grid(color="#e8e8e8")
    return figure


def main() -> None:
    sweeps = {rule: rummysim.sweep(LINEUP, {rule: values}, GAMES, seed=SEED).points for rule, values in RULES.items()}
    changed = {
        f"{rule}={value}".lower(): sweeps[rule].iloc[n] for rule in RULES for n, value in enumerate(RULES[rule]) if n
    }
    points, classic = pd.DataFrame(changed).T, sweeps["target"].iloc[0]
    baseline = ", ".join(f"{title} {scale * classic[name]:.1f}" for name, (title, scale) in FIGURES.items())
    page = Path(__file__).with_name("house-rules.md")
    page.write_text(PAGE.format(classic=baseline, table=table_of(points), seed=SEED, games=GAMES), encoding="utf-8")
    figure_of(points).savefig(page.with_suffix(".png"), dpi=110)


if __name__ == "__main__":
    main()
