"""This module rates entrants by least squares on their margins. A margin is a score less the others' mean.

A lead in rating is a lead in mean score at one table. As with Elo, a true rating is the one that endless boards at the
same tables would give.
"""

import numpy as np

from rummysim.stats.graphs import reachable
from rummysim.stats.intervals import Floats
from rummysim.stats.means import Mean
from rummysim.stats.ratings import Ints, Ratings, tails_for


def rate_margins(
    tables: Ints, margins: Floats, games: Floats, boards: Floats, swing: float, anchor: int | None
) -> Ratings:
    """Returns the ratings, relative to `anchor` or else to the median.

    `margins` holds totals by table, place at the table and group of boards, and `games` is by table and group.
    `boards` counts each entrant's different boards, and `swing` is as in a `Sample`.
    """
    count, seats, played = len(boards), tables.shape[1], games.any(axis=0)
    margins, games = margins[:, :, played], games[:, played]
    model = (seats * np.eye(seats) - 1) / (seats - 1)  # It turns a table's ratings into its margins.
    weights = np.zeros((count, count))
    np.add.at(weights, (tables[:, :, None], tables[:, None, :]), games.sum(axis=1)[:, None, None] * model)
    linked = reachable(weights != 0)
    # Margins fix only the leads within a linked set, so each set's mean rating is held at 0.
    inverse = np.linalg.inv(weights + linked * weights.max() / count)
    ratings = inverse @ np.bincount(tables.ravel(), margins.sum(axis=2).ravel(), count)
    surplus = np.zeros((count, games.shape[1]))
    np.add.at(surplus, tables, margins - (ratings[tables] @ model)[:, :, None] * games[:, None, :])
    errors, own = inverse @ surplus, np.diag(inverse)
    # A lead may rest on fewer boards than either entrant has played, if only a thin chain of tables links the two.
    chain = (own[:, None] + own - 2 * inverse) * np.min(np.diag(weights) / boards)
    grain = swing * np.maximum(chain, 1 / np.minimum(boards[:, None], boards))
    leads = Mean.of_errors(ratings[:, None] - ratings, errors[:, None] - errors, linked * games.shape[1], grain)
    bounds = [np.where(np.eye(count), 0, leads.bounds(tail)[0]) for tail in tails_for(count)]
    return Ratings.of_leads(leads.value, bounds, anchor)
