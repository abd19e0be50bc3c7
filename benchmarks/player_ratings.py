"""How often the ratings of imported players hold their true strengths, in made-up games that follow Luce's model."""

from dataclasses import dataclass

import numpy as np

from benchmarks.tools import print_table
from rummysim.stats.player_ratings import rate_players
from rummysim.stats.ratings import ELO


@dataclass(frozen=True)
class Club:
    players: int
    games: int
    spread: float  # In Elo.
    seats: int = 2
    meets: str = "anyone"  # Or "the house", "equals" or "friends".
    outlier: float = 0  # Added to the first player's strength.


CLUBS = {
    "two players, 10 games": Club(2, 10, 200),
    "two players, 1,000 games": Club(2, 1000, 200),
    "10 players, 20 games each": Club(10, 100, 150),
    "10 equals, 200 games each": Club(10, 1000, 0),
    "10 far apart, 200 games each": Club(10, 1000, 400),
    "30 players, one 600 Elo ahead": Club(30, 450, 50, outlier=600),
    "30 players at tables of four": Club(30, 600, 150, 4),
    "a house meets 200 players once or twice": Club(200, 300, 150, meets="the house", outlier=100),
    "50 players who meet their equals": Club(50, 2500, 200, meets="equals"),
    "the same, with 20 games each": Club(50, 500, 200, meets="equals"),
    "100 players in circles of four": Club(100, 2000, 150, meets="friends"),
    "3,000 players, 20 games each": Club(3000, 30_000, 150),
    "3,000 players in circles of four": Club(3000, 60_000, 150, meets="friends"),
    "a house meets 3,000 players": Club(3000, 6000, 150, meets="the house", outlier=100),
}


def _tables(club: Club, truth: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    among = {"equals": 8, "friends": 4}.get(club.meets, club.players)
    picks = chance.integers(among, size=(4 * club.games, club.seats))
    picks[:, 0] *= club.meets != "the house"
    picks = picks[(np.diff(np.sort(picks), axis=1) > 0).all(axis=1)][: club.games]
    firsts = chance.choice(np.arange(0, club.players - among + 1, 4 if club.meets == "friends" else 1), (len(picks), 1))
    return np.asarray(np.argsort(truth)[picks + firsts] if club.meets == "equals" else picks + firsts)


def coverage(club: Club, trials: int) -> tuple[float, float, float]:
    """Returns the coverage over all players, that of the first player, and the median width of an interval."""
    chance, held, firsts, widths = np.random.default_rng(1), [], [], []
    for _ in range(trials):
        truth = chance.normal(0, club.spread, club.players)
        truth[0] += club.outlier
        seated = _tables(club, truth, chance)
        winners = (truth[seated] / ELO + chance.gumbel(size=seated.shape)).argmax(axis=1)
        elo, low, high = rate_players(seated, np.eye(club.seats)[winners], np.zeros(club.players))
        truth -= truth[rated := ~np.isnan(elo)].mean()
        holds = (low <= truth) & (truth <= high)
        held.append(holds[rated].mean())
        firsts += [holds[0]] * int(rated[0])
        widths.append(np.median((high - low)[rated]))
    return float(np.mean(held)), float(np.mean(firsts)), float(np.median(widths))


def main() -> None:
    rows = []
    for name, club in CLUBS.items():
        everyone, first, width = coverage(club, trials := 1000 if club.players < 1000 else 100)
        rows.append([name, trials, f"{everyone:.1%}", f"{first:.1%}", f"{width:,.0f}"])
    print_table("Ratings of imported players", ["club", "trials", "all players", "the first", "median width"], rows)


if __name__ == "__main__":
    main()
