"""Whether a knock would win the game, by the rules, over the hands that the opponent is likely to hold."""

from rummysim.bot import PILE, Cards, View, imagine

_WORLDS, _MOST_MISSES = 20, 7


def _wins(view: View, thrown: Cards, seed: int) -> bool:
    world = imagine(view, seed, likely=True)
    if world.must_draw:
        world.draw(PILE)
    for card in thrown:
        world.discard(card)
    if world.can_knock:
        world.knock(True)
    world.finish()
    score, last = view.scores[view.seat] + world.points, view.hand_number + 1 == view.rules.max_hands
    return world.winner == view.seat and score >= (view.scores[view.next_seat] + 1 if last else view.rules.target)


def wins_the_game(view: View, thrown: Cards) -> bool:
    """`thrown` is the card to knock with, unless that is on the pile already. Before the draw it takes the top card."""
    misses = 0
    for seed in range(_WORLDS):
        misses += not _wins(view, thrown, seed)
        if misses > _MOST_MISSES:
            return False
    return True
