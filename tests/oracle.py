"""The rules again, as plainly as they can be written. It shares no code with the engine."""

from itertools import combinations

RANKS = "A23456789TJQK"


def is_set(cards):
    return len(cards) >= 3 and len({card[0] for card in cards}) == 1


def is_run(cards, rules):
    order = {"low": RANKS, "either": RANKS + "A", "around": RANKS + RANKS}[rules.ace]
    ranks = sorted(card[0] for card in cards)
    in_sequence = any(sorted(order[start : start + len(cards)]) == ranks for start in range(13))
    return len(cards) >= 3 and len({card[1] for card in cards}) == 1 and in_sequence


def is_meld(cards, rules):
    return is_set(cards) or is_run(cards, rules)


def points(cards, rules):
    return sum(rules.ace_points if card[0] == "A" else min(RANKS.index(card[0]) + 1, 10) for card in cards)


def melds_in(cards, rules):
    groups = [
        [card for card in cards if card[part] == kind] for part in (0, 1) for kind in {card[part] for card in cards}
    ]
    subsets = (subset for group in groups for size in range(3, len(group) + 1) for subset in combinations(group, size))
    return [frozenset(subset) for subset in subsets if is_meld(subset, rules)]


def lays(hand, table, rules, opened, melded_now):
    """Every single meld and lay-off, as ("meld", cards) or ("layoff", cards, number)."""
    moves = []
    if not (rules.one_meld_per_turn and melded_now):
        moves += [("meld", meld) for meld in melds_in(hand, rules)]
    if opened or not rules.layoff_needs_meld:
        for number, meld in enumerate(table):
            moves += [("layoff", frozenset([card]), number) for card in hand if is_meld(meld | {card}, rules)]
    return [move for move in moves if not (rules.must_discard and move[1] == hand)]


def possible_remainders(hand, table, rules, opened=False):
    """Every hand that some order of laying can leave."""
    waiting, seen = [(frozenset(hand), frozenset(map(frozenset, table)), False)], set()
    while waiting:
        if (state := waiting.pop()) not in seen:
            seen.add(state)
            held, melds, melded = state[0], list(state[1]), state[2]
            for kind, cards, *number in lays(held, melds, rules, opened or melded, melded):
                grown = {melds[number[0]]} if number else set()
                waiting.append((held - cards, state[1] - grown | {cards.union(*grown)}, melded or kind == "meld"))
    return {state[0] for state in seen}


def next_dealer(rules, hand):
    return (hand.dealer + 1) % hand.players


class Hand:
    def __init__(self, rules, players, dealer, deck):
        self.rules, self.players, self.dealer, self.stock = rules, players, dealer, list(deck)
        self.hands = [set() for _ in range(players)]
        for count in range(players * (rules.hand_size or (10 if players == 2 else 7))):
            self.hands[(dealer + 1 + count) % players].add(self.stock.pop(0))
        self.pile, self.table = [self.stock.pop(0)], []
        self.seat, self.turns, self.restocks = (dealer + 1) % players, 0, 0
        self.drawn, self.taken, self.melded_now = False, None, False
        self.opened, self.laid_now, self.laid_before = set(), False, set()
        self.over, self.winner, self.points = False, None, 0

    def legal(self):
        if self.over:
            return []
        if not self.drawn:
            return [("draw", "stock"), ("draw", "discard")]
        hand = self.hands[self.seat]
        discards = [card for card in hand if card != self.taken or self.rules.rediscard or len(hand) == 1]
        moves = lays(hand, self.table, self.rules, self.seat in self.opened, self.melded_now)
        return moves + [("discard", frozenset([card])) for card in discards]

    def _stalemate(self):
        self.over = True
        held = [points(hand, self.rules) for hand in self.hands]
        if self.rules.stalemate == "lowest" and held.count(min(held)) == 1:
            self.winner, self.points = held.index(min(held)), sum(each - min(held) for each in held)

    def _draw(self, source, shuffled):
        if source == "stock" and not self.stock:
            if self.restocks >= self.rules.max_restocks or len(self.pile) == 1:
                return self._stalemate()
            self.stock, self.pile, self.restocks = self.pile[:-1], self.pile[-1:], self.restocks + 1
            if self.rules.restock == "shuffle":
                assert sorted(shuffled) == sorted(self.stock)
                self.stock = list(shuffled)
        card = self.stock.pop(0) if source == "stock" else self.pile.pop()
        self.hands[self.seat].add(card)
        self.drawn, self.taken = True, card if source == "discard" else None

    def play(self, move, shuffled=None):
        kind, cards, *number = move
        if kind == "draw":
            return self._draw(cards, shuffled)
        self.hands[self.seat] -= cards
        if kind == "meld":
            self.table.append(cards)
            self.opened.add(self.seat)
            self.melded_now = self.laid_now = True
        elif kind == "layoff":
            self.table[number[0]] |= cards
            self.laid_now = True
        else:
            self.pile += cards
        if not self.hands[self.seat]:
            multiplier = 1 if self.seat in self.laid_before else self.rules.rummy_multiplier
            self.over, self.winner, self.turns = True, self.seat, self.turns + 1
            self.points = multiplier * sum(points(hand, self.rules) for hand in self.hands)
        elif kind == "discard":
            self.laid_before |= {self.seat} if self.laid_now else set()
            self.seat, self.turns = (self.seat + 1) % self.players, self.turns + 1
            self.drawn = self.melded_now = self.laid_now = False
            if self.turns == self.rules.max_turns:
                self._stalemate()


def parse(text):
    kind, *words = text.split()
    if kind == "layoff":
        return kind, frozenset(words[:1]), int(words[1])
    return kind, words[0] if kind == "draw" else frozenset(words)


def text_of(move):
    kind, cards, *number = move
    return " ".join([kind, *([cards] if kind == "draw" else sorted(cards)), *map(str, number)])
