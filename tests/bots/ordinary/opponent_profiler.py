"""Learns across hands how soon opponents lay and whether they favour sets or runs, then sandbags and defends to suit."""

from rummysim.bot import BEST, GO_OUT, loose, neighbours, outs, same_rank


class Profile:
    def __init__(self):
        self.sets = 1
        self.runs = 1
        self.first_lay = 6.0

    def set_bias(self):
        return self.sets / (self.sets + self.runs)


class Me:
    def __init__(self):
        self.profiles = {}
        self.counted = set()


def study(view, me):
    for seat in range(view.players):
        if seat != view.seat and seat not in me.profiles:
            me.profiles[seat] = Profile()
    turns, opened = 0, set()
    for i, move in enumerate(view.history):
        if move.discarded:
            turns += 1
        elif move.melded and move.seat != view.seat:
            if (view.hand_number, i) not in me.counted:
                me.counted.add((view.hand_number, i))
                profile = me.profiles[move.seat]
                if move.cards.lowest.rank == move.cards.highest.rank:
                    profile.sets += 1
                else:
                    profile.runs += 1
                if move.seat not in opened:
                    profile.first_lay += 0.3 * (turns - profile.first_lay)
            opened.add(move.seat)


def lay(view, me):
    study(view, me)
    quickest = min(p.first_lay for p in me.profiles.values())
    safe = all(view.hand_sizes[seat] > 4 for seat in me.profiles)
    return GO_OUT if view.rummy_possible and safe and view.turn < quickest + 6 else BEST


def discard(view, me):
    study(view, me)
    bias = me.profiles[view.next_seat].set_bias()
    theirs = view.known_by[view.next_seat]
    junk = loose(view, view.hand)

    def score(card):
        threat = bias * (card in same_rank(theirs)) + (1 - bias) * (card in neighbours(view, theirs))
        return card.points + 3 * len(outs(view, junk - card) & view.unseen) - 10 * threat

    return max(junk & view.allowed or view.allowed, key=score)
