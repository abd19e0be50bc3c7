"""Writes indian-drops.md: what each kind of first hand is worth in points rummy, to a player who plays it on."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

import rummysim
from rummysim.bot import Cards, distance, has_pure

SEED, GAMES, DROP, FEWEST = 2027, {2: 30_000, 6: 15_000}, -20, 150
STAYER = Path(__file__).with_name("indian_stayer.py")
PAGE = """# Which first hands should be dropped?

In points rummy a drop before your first draw costs 20 points. So a hand is worth playing if it loses less than that on
average. Here `champion` plays on with every first hand, against copies of itself that drop as they please. The tables
give its mean score with a 95% interval. **Bold** marks the hands whose whole interval is below -20: drop those.

## At a glance

{glance}

## By distance

A hand's distance is the number of cards that it must change to be a valid declaration.

![The mean score of playing on falls with the distance, and crosses -20.](indian-drops.png)

{by_distance}

A player who is weaker than the table should drop more hands than this, and a stronger one fewer. In a pool the
scores matter too. Cells with fewer than {fewest} hands are left out. So are deals in which all others dropped first.

Made by `python reports/indian_drops.py` with seed {seed}: {games[2]:,} deals for two, and {games[6]:,} for six.
"""


def first_hands(players: int) -> Any:
    lineup = [("stayer", STAYER), *["champion"] * (players - 1)]
    run = rummysim.simulate(lineup, GAMES[players], rules="points", seed=SEED, deals="independent")
    moves, games, wild = run.moves, run.games.set_index("game"), run.hands.set_index("game")["wild_rank"]
    views = {rank: rummysim.position("2c", "3c", wild=rank, rules="points") for rank in wild.unique()}
    rows = []
    for first in moves[moves["player"] == "stayer"].drop_duplicates("game").itertuples():
        view, hand = views[wild[first.game]], Cards(first.held)
        jokers = len(hand & view.jokers)
        kind = f"{'a' if has_pure(view, hand) else 'no'} pure sequence, {min(jokers, 3)}{'+' * (jokers > 2)} jokers"
        score = games.at[first.game, f"score_{first.seat}"]
        rows.append((players, kind.replace("1 jokers", "1 joker"), distance(view, hand), score))
    return pd.DataFrame(rows, columns=["players", "hand", "distance", "score"])


def means(hands: Any, by: str) -> Any:
    cells = hands.groupby([by, "players"])["score"].agg(["mean", "sem", "count"])
    cells["margin"] = cells["sem"] * stats.t.ppf(0.975, cells["count"] - 1)
    return cells[cells["count"] >= FEWEST]


def cell_text(cell: Any) -> str:
    text = f"{cell['mean']:+.1f} ± {cell['margin']:.1f}"
    return f"**{text}**" if cell["mean"] + cell["margin"] < DROP else text


def table_of(hands: Any, by: str) -> str:
    shares = hands[by].value_counts(normalize=True)
    rows = [[by, "share of hands", *(f"{players} players" for players in GAMES)], ["---", "---:", "---:", "---:"]]
    for name, texts in means(hands, by).apply(cell_text, axis=1).unstack(fill_value="").iterrows():
        rows.append([str(name), f"{shares[name]:.1%}", *texts])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def figure_of(hands: Any) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    plot, cells = figure.subplots(), means(hands, "distance")
    for players, color in zip(GAMES, ("#0072B2", "#D55E00"), strict=True):
        own = cells.xs(players, level="players")
        plot.errorbar(own.index, own["mean"], own["margin"], color=color, marker="o", label=f"{players} players")
    plot.axhline(DROP, color="#222222", linewidth=0.8, linestyle="--", label="a first drop")
    plot.set(xlabel="distance of the first hand", ylabel="mean score of playing on", xticks=cells.index.unique(0))
    plot.grid(color="#e8e8e8")
    plot.legend()
    return figure


def main() -> None:
    hands, page = pd.concat(map(first_hands, GAMES)), Path(__file__).with_name("indian-drops.md")
    tables = {"glance": table_of(hands, "hand"), "by_distance": table_of(hands, "distance")}
    page.write_text(PAGE.format(**tables, fewest=FEWEST, seed=SEED, games=GAMES), encoding="utf-8")
    figure_of(hands).savefig(page.with_suffix(".png"), dpi=110)


if __name__ == "__main__":
    main()
