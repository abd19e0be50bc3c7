"""This module samples tables at which entrants, and pairs of entrants, appear about equally often."""

import numpy as np


def balanced_tables(entrants: int, seats: int, count: int, seed: int) -> list[tuple[int, ...]]:
    """Returns `count` tables. Each seat goes to whoever has played least and has met those already seated least."""
    # NumPy promises that this generator's stream never changes.
    rng = np.random.RandomState(np.random.SeedSequence(seed).generate_state(4))
    played, met = np.zeros(entrants), np.zeros((entrants, entrants))
    np.fill_diagonal(met, np.inf)
    tables = []
    for _ in range(count):
        cost, seated = played + rng.random_sample(entrants) / 2, []
        for _ in range(seats):
            seated.append(int(cost.argmin()))
            cost += met[seated[-1]] * (4 if seats == 2 else 1.25)
        for entrant in seated:
            played[entrant] += 1
            for other in seated:
                met[entrant, other] += 1
        tables.append(tuple(sorted(seated)))
    return tables
