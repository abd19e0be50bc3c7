"""Gin rummy again, as plainly as it can be written. It shares no code with the engine."""

import functools

from oracle import canonical, is_meld, melds_in, parse, points, text_of


@functools.cache
def deadwood(cards, rules):
    return min([points(cards, rules), *(deadwood(cards - meld, rules) for meld in melds_in(cards, rules))])


def next_dealer(rules, hand):
    if hand.winner is None:
        return hand.dealer
    return {"alternate": 1 - hand.dealer, "winner": hand.winner, "loser": 1 - hand.winner}[rules.next_dealer]


def game_over(rules, hand, hands_played):
    return max(hand.scores) >= rules.target or hands_played == rules.max_hands


def winners(rules, hand):
    return {seat for seat in (0, 1) if hand.scores[seat] == max(hand.scores)}


class Hand:
    def __init__(self, rules, players, dealer, deck, scores=(0, 0)):
        self.before = scores
        self.rules, self.dealer, self.seat, size = rules, dealer, 1 - dealer, rules.hand_size or 10
        self.hands = [set(deck[seat == dealer : 2 * size : 2]) for seat in (0, 1)]
        self.pile, self.stock, self.table = [deck[2 * size]], list(deck[2 * size + 1 :]), []
        self.limit = rules.knock_limit
        if rules.oklahoma:
            self.limit = 0 if self.pile[0][0] == "A" else points(self.pile, rules)
        self.stage, self.turns, self.taken, self.knocker, self.big, self.knockers_melds = (
            "offer",
            0,
            None,
            None,
            False,
            0,
        )
        self.over, self.winner, self.points = False, None, 0

    def _discards(self, hand, taken):
        return [frozenset([card]) for card in hand if card != taken or self.rules.rediscard]

    def _knocks(self, hand, taken):
        knocks = [card for card in self._discards(hand, taken) if deadwood(hand - card, self.rules) <= self.limit]
        big = [frozenset()] if self.rules.big_gin_bonus and deadwood(hand, self.rules) == 0 else []
        return [("knock", cards) for cards in knocks + big]

    @property
    def penalties(self):
        return [0 if self.winner == seat else self.points for seat in (0, 1)]

    @property
    def scores(self):
        return [self.before[seat] + self.penalties[1 - seat] for seat in (0, 1)]

    def legal(self):
        return {canonical(text_of(move)) for move in self._moves()}

    def _moves(self):
        hand, rules, passing = frozenset(self.hands[self.seat]), self.rules, [("pass", frozenset())]
        if self.over:
            return []
        if self.stage == "offer":
            return [("draw", "discard"), *passing]
        if self.stage in ("draw", "both passed"):
            return [("draw", "stock")] + [("draw", "discard")] * (self.stage == "draw")
        if self.stage == "wall":
            return [("draw", "discard")] * bool(self._knocks(hand | {self.pile[-1]}, self.pile[-1])) + passing
        if self.stage == "last knock":
            return self._knocks(hand, self.taken)
        if self.stage == "discard":
            return self._knocks(hand, self.taken) + [("discard", card) for card in self._discards(hand, self.taken)]
        if self.seat == self.knocker:
            limit = 0 if self.big else self.limit
            melds = [("meld", meld) for meld in melds_in(hand, rules) if deadwood(hand - meld, rules) <= limit]
            return melds + passing * (points(hand, rules) <= limit)
        open_melds = self.table[: self.knockers_melds] if self.hands[self.knocker] else []
        layoffs = [
            ("layoff", frozenset([c]), n)
            for n, meld in enumerate(open_melds)
            for c in hand
            if is_meld(meld | {c}, rules)
        ]
        return [("meld", meld) for meld in melds_in(hand, rules)] + layoffs + passing

    def _score(self):
        rules, defender = self.rules, 1 - self.knocker
        ours, theirs = (points(self.hands[seat], rules) for seat in (self.knocker, defender))
        self.over = True
        if ours == 0:
            self.winner, self.points = self.knocker, theirs + (rules.big_gin_bonus if self.big else rules.gin_bonus)
        elif ours < theirs:
            self.winner, self.points = self.knocker, theirs - ours
        elif theirs < ours or rules.undercut_on_tie:
            self.winner, self.points = defender, rules.undercut_bonus + ours - theirs

    def _pass(self):
        if self.stage == "wall":
            self.over = True
        elif self.stage == "offer":
            self.stage, self.seat = "both passed" if self.seat == self.dealer else "offer", 1 - self.seat
        elif self.seat == self.knocker:
            self.seat, self.knockers_melds = 1 - self.seat, len(self.table)
        else:
            self._score()

    def play(self, text, shuffled=None):
        move = parse(text)
        kind, cards, *number = move
        if kind == "draw":
            card = self.stock.pop(0) if cards == "stock" else self.pile.pop()
            self.hands[self.seat].add(card)
            self.taken, self.stage = (
                card if cards == "discard" else None,
                "last knock" if self.stage == "wall" else "discard",
            )
            return
        self.hands[self.seat] -= cards
        if kind == "pass":
            self._pass()
        elif kind == "meld":
            self.table.append(cards)
        elif kind == "layoff":
            self.table[number[0]] |= cards
        else:
            self.pile += cards
            self.turns += 1
            if kind == "knock":
                self.stage, self.knocker, self.big = "showdown", self.seat, not cards
                return
            self.seat, self.stage = 1 - self.seat, "wall" if len(self.stock) == 2 else "draw"
            self.over = self.turns == self.rules.max_turns or (self.stage == "wall" and not self.rules.last_knock)
