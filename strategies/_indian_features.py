"""What the networks of Indian rummy's champion see: situations and options as numbers of about 1.

Weights fit only the inputs that they were trained on. After any change here, raise INPUTS_VERSION and train again.
"""

from rummysim.bot import (
    Cards,
    View,
    deadwood,
    distance,
    has_pure,
    improving,
    layable,
    loose,
    neighbours,
    outs,
    points,
    pure_outs,
    same_rank,
)

from ._features import KEPT, SITUATION, Inputs


def _clipped(value: float) -> float:
    return min(max(value, -1.5), 1.5)


def _near(view: View, cards: Cards) -> Cards:
    """The cards that could be in a sequence of three with one of these."""
    beside = neighbours(view, cards)
    return beside | neighbours(view, beside) - cards - cards


class Table:
    """What all options of a decision share."""

    def __init__(self) -> None:
        self.live = self.coveted = self.spurned = self.offered = self.theirs = self.declined = Cards()
        self.share = 0.0  # Of the stock, for one live card.
        self.need = 0  # The points that would put it out of a pool.

    def update(self, view: View) -> None:
        before = (view.seat - 1) % view.players
        while not view.playing[before]:
            before = (before - 1) % view.players
        self.live = view.unseen & view.restocked if view.restocks else view.unseen
        self.share = 1 / max(len(self.live), 4)
        self.theirs = view.known_by[view.next_seat] - view.jokers
        self.declined = view.thrown_by[view.next_seat] - view.jokers
        taken, thrown = view.known_by[before] - view.jokers, view.thrown_by[before] - view.jokers
        self.coveted, self.spurned = same_rank(taken) | _near(view, taken), same_rank(thrown) | neighbours(view, thrown)
        self.offered = view.deck - view.jokers
        self.need = view.rules.target - view.scores[view.seat] if view.rules.penalty_scoring else 1000


def _describe_rules(view: View, inputs: Inputs) -> None:
    rules, put = view.rules, inputs.put
    put(rules.points_match)
    put(not rules.points_match and not rules.penalty_scoring)
    put(rules.decks == 1)
    put(rules.take_jokers)
    put(not rules.lone_pure_exempt)
    put(not rules.deal_show)
    put(rules.cap / 40 - 2)
    put(_clipped(rules.first_drop / 20 - 1))
    put(_clipped(rules.middle_drop / 40 - 1))


def _describe_time(view: View, inputs: Inputs) -> None:
    put, playing = inputs.put, sum(view.playing)
    for draws in range(4):
        put(view.draws == draws)
    put(min(view.draws / 5, 1.0))
    put(min(view.draws / 8, 2.5))
    put(view.restocks > 0)
    put(max(1 - (view.rules.max_turns - view.turn) / playing / 10, 0.0))
    put(view.rules.max_turns - view.turn <= playing)
    for count in range(3, 7):
        put(playing >= count)
    put((view.players - playing) / 2)
    put((view.players - 2) / 4)
    waiting, seat = 0, view.seat
    while seat != view.dealer:
        seat = (seat + 1) % view.players
        waiting += view.playing[seat]
    put(waiting > 0)
    put(waiting / 3 * (view.draws == 0))


def _describe_opponents(view: View, table: Table, inputs: Inputs) -> None:
    put, history, most, taken = inputs.put, view.history, 0, 0
    for seat in range(view.players):
        if seat != view.seat and view.playing[seat]:
            most, taken = max(most, len(view.known_by[seat])), taken + len(view.known_by[seat])
    put(most / 2)
    put(most > 0)
    put(most > 2)
    put(taken / 4)
    put(len(view.known_by[view.next_seat]) / 2)
    put(len(view.known & view.jokers))
    put(len(view.unseen & view.jokers) * table.share * 10)
    put(len(view.known_by[view.seat]) / 2)
    place = len(history) - 1
    for _ in range(3):
        thrown, took = Cards(), False
        while place >= 0:
            move, place = history[place], place - 1
            if move.seat == view.next_seat and move.discarded:
                thrown = move.cards
            elif move.seat == view.next_seat and (move.took_discard or move.drew_stock):
                took = move.took_discard
                break
        put(points(view, thrown) / 6)
        put(took)
        put(len(thrown & (same_rank(table.declined - thrown) | neighbours(view, table.declined))))
    put(points(view, table.declined) / max(len(table.declined), 1) / 4)


def _describe_score(view: View, table: Table, inputs: Inputs) -> None:
    put, rules, own = inputs.put, view.rules, view.scores[view.seat]
    put(max(1 / (rules.max_hands - view.hand_number) - 0.1, 0.0) * (not rules.points_match))
    if rules.penalty_scoring:
        best, worst = rules.target, 0
        for seat in range(view.players):
            if seat != view.seat and view.scores[seat] < rules.target:
                best, worst = min(best, view.scores[seat]), max(worst, view.scores[seat])
        for need in (table.need, rules.target - best, rules.target - worst):
            put(min(need / 80, 2.0))
            put(max(1 - need / 50, 0.0))
            put(need <= rules.first_drop)
            put(need <= rules.middle_drop)
            put(need <= rules.cap)
        put(min((table.need - 1) // rules.first_drop, 5) / 3)
        put(_clipped((best - own) / 40))
    elif not rules.points_match:
        lead = own - max(view.scores[seat] for seat in range(view.players) if seat != view.seat)
        for _ in range(17):
            put(0.0)
        put(_clipped(lead / 80))
        put(_clipped(lead / 20))
        put(lead > 2 * view.drop_cost)


def describe_situation(view: View, table: Table, inputs: Inputs) -> None:
    inputs.filled = 0
    inputs.put(1.0)
    _describe_rules(view, inputs)
    _describe_time(view, inputs)
    _describe_opponents(view, table, inputs)
    _describe_score(view, table, inputs)
    inputs.pad(SITUATION)


def _describe_points(view: View, table: Table, kept: Cards, spare: Cards, inputs: Inputs) -> None:
    """What it would pay now, and after one more draw."""
    put, held = inputs.put, points(view, spare)
    cost = min(held, view.rules.cap)
    dearest = max(points(view, spare.highest), points(view, spare.lowest)) if spare else 0
    saved = large = safe = 0.0
    for card in (outs(view, kept) | neighbours(view, kept - spare) | view.jokers) & table.live:
        after = min(max(points(view, loose(view, kept | card)) - dearest, 0), view.rules.cap)
        saved += max(cost - after, 0) * table.share
        large += (cost - after > 25) * table.share
        safe += (after < table.need <= cost) * table.share
    put(cost / 40)
    put(held / 60)
    put(min(cost, 20) / 12)
    put(len(spare) / 6)
    put(dearest / 6)
    put(saved / 8)
    put(large * 5)
    put(safe * 5)
    put(cost >= table.need)
    put(_clipped((cost - table.need) / 20) + 1.5)


def describe_kept(view: View, table: Table, kept: Cards, inputs: Inputs) -> None:
    put, start, live = inputs.put, inputs.filled, table.live
    steps, jokers, spare = distance(view, kept), len(kept & view.jokers), loose(view, kept)
    helping, is_pure = improving(view, kept) & live, has_pure(view, kept)
    for level in range(1, 6):
        put(steps == level)
    put(steps / 3)
    put(is_pure)
    put(len(helping) * table.share * 4)
    put(min(len(helping) * table.share * 6, 1.0) * (steps <= 1))
    put(len(helping & table.offered) * table.share * 5)
    put(jokers / 2)
    _describe_points(view, table, kept, spare, inputs)
    pures, naturals = pure_outs(view, kept) & live, kept - view.jokers
    put(len(pures) * table.share * 8 * (not is_pure))
    put(len(pures) * table.share * 8)
    put(len(pures - helping) * table.share * 10)
    put(len(pures & table.spurned) / 4 * (not is_pure))
    put(len(helping & table.coveted) / 4)
    put(len(helping & table.spurned) / 6)
    put(bool(helping & view.jokers))
    put(jokers == 0)
    put(jokers > 2)
    grouped = layable(view, naturals)
    lonely = naturals - grouped
    put(len(grouped) / 6)
    put(len(outs(view, lonely) & live & table.offered) * table.share * 5)
    put(len(outs(view, naturals) & live & table.offered) * table.share * 4)
    put(len(neighbours(view, grouped) & live) * table.share * 8)
    put(len(neighbours(view, lonely) & live) * table.share * 5)
    put(len(_near(view, lonely) & live) * table.share * 3)
    put(len(same_rank(lonely) & live) * table.share * 3)
    put(points(view, lonely) / 40)
    put(deadwood(view, kept | view.jokers.lowest) / 40 if len(kept) < 16 else 0)
    while inputs.filled < start + KEPT:
        put(0.0)


def describe_thrown(view: View, table: Table, kept: Cards, thrown: Cards, inputs: Inputs) -> None:
    put, beside, alike = inputs.put, neighbours(view, thrown), same_rank(thrown) - thrown - thrown
    put(len(thrown))
    for card in thrown:
        put(points(view, card) / 6)
        put(card in view.jokers)
        put(card in kept)
        put(len(beside & view.unseen) / 2)
        put(len(_near(view, thrown) & view.unseen) / 4)
        put(len(alike & view.unseen) / 3)
        put(len(beside & table.theirs))
        put(len(_near(view, thrown) & table.theirs))
        put(len(alike & table.theirs))
        put(card in outs(view, table.theirs))
        put(card in table.theirs)
        put(card in table.declined or card in view.passed_by[view.next_seat])
        put(len(alike & table.declined))
        put(len(beside & table.declined))
        put(len(beside & view.jokers) / 2)
        put(len(alike & kept) / 2)
        put(len(beside & kept) / 2)
