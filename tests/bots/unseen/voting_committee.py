"""
Ensemble bot: several simple strategies vote (Borda count) on the discard.
Voters that agreed with the committee in a winning hand get more say.
"""

import json
from abc import ABC, abstractmethod

from rummysim.bot import deadwood, neighbours, outs, same_rank


class Voter(ABC):
    def __init__(self, weight=1.0):
        self.weight = weight
        self.agreed = 0

    @abstractmethod
    def rate(self, view, card):
        """Higher means I want to throw it more."""

    def ballot(self, view):
        return sorted(view.allowed, key=lambda card: self.rate(view, card))

    @property
    def name(self):
        return type(self).__name__


class Accountant(Voter):
    def rate(self, view, card):
        return -deadwood(view, view.hand - card)


class Optimist(Voter):
    def rate(self, view, card):
        return len(outs(view, view.hand - card) & view.unseen)


class Paranoid(Voter):
    def __init__(self, weight=1.0, penalty=5):
        super().__init__(weight)
        self.penalty = penalty

    def rate(self, view, card):
        risky = same_rank(view.known) | neighbours(view, view.known)
        return -self.penalty if card in risky else 0


class Historian(Voter):
    def rate(self, view, card):
        return sum(1 for old in view.discards if old.rank == card.rank)


class Me:
    def __init__(self):
        self.voters = [Accountant(), Optimist(weight=3.0), Paranoid(0.5), Historian(0.5)]


def discard(view, me):
    tally = dict.fromkeys(view.allowed, 0.0)
    ballots = [voter.ballot(view) for voter in me.voters]
    for voter, ballot in zip(me.voters, ballots):
        for place, card in enumerate(ballot, start=1):
            tally[card] += place * voter.weight
    winner, _ = max(tally.items(), key=lambda item: item[1])
    for voter, ballot in zip(me.voters, ballots):
        if ballot[-1] == winner:
            voter.agreed += 1
    return winner


def hand_ended(view, me):
    factor = 1.02 if view.winner == view.seat else 0.98
    for voter in me.voters:
        voter.weight *= factor**voter.agreed
        voter.agreed = 0


def game_ended(view, me):
    print(json.dumps({v.name: round(v.weight, 2) for v in me.voters}))
