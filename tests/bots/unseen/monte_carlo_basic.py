import random

from rummysim.bot import BEST, PILE, STOCK, imagine

NUM_SIMS = 12  # TODO try 100
total_sims = 0


def result(world, seat):
    if world.winner == seat:
        return world.points
    elif world.winner == -1:
        return 0
    else:
        return -world.points


def draw(view):
    global total_sims
    seeds = [random.randint(0, 999999) for _ in range(NUM_SIMS)]

    stock_results = []
    for s in seeds:
        w = imagine(view, s)
        w.draw(STOCK)
        w.finish()
        stock_results.append(result(w, view.seat))
        total_sims += 1

    pile_results = []
    for s in seeds:
        w = imagine(view, s)
        w.draw(PILE)
        w.finish()
        pile_results.append(result(w, view.seat))
        total_sims += 1

    if sum(pile_results) / len(pile_results) > sum(stock_results) / len(stock_results) + 2:
        return PILE
    return STOCK


def lay(view):
    return BEST


def discard(view):
    global total_sims
    seeds = [random.randint(0, 999999) for _ in range(NUM_SIMS)]
    best_card = None
    best_avg = float("-inf")
    for card in view.allowed:
        results = []
        for s in seeds:
            w = imagine(view, s)
            w.discard(card)
            w.finish()
            results.append(result(w, view.seat))
            total_sims += 1
        avg = sum(results) / len(results)
        if avg > best_avg:
            best_avg = avg
            best_card = card
    return best_card


def game_ended(view):
    print(f"ran {total_sims:,} simulations this game")
