"""Indian rummy again, as plainly as it can be written. It shares no code with the engine."""

from functools import lru_cache
from itertools import combinations
from math import inf

from oracle import JOKER, RANKS, SUITS, left_of, minus, plus

ORDER = RANKS + "A"
remembered = lru_cache(maxsize=50_000)


def is_joker(card, wild):
    return card == JOKER or card[0] == wild


def points(cards, wild):
    return sum(10 if card[0] in "ATJQK" else int(card[0]) for card in cards if not is_joker(card, wild))


def fit_a_sequence(cards, length):
    """Whether the cards, each as itself, have places of their own in a sequence of this length."""
    ranks = {card[0] for card in cards}
    if JOKER in cards or len(ranks) < len(cards) or len({card[1] for card in cards}) > 1 or length > 13:
        return False
    return any(ranks <= set(ORDER[start : start + length]) for start in range(len(ORDER) - length + 1))


def kind_of_group(cards, wild):
    real = [card for card in cards if not is_joker(card, wild)]
    if len(cards) < 3 or not real:
        return None
    if fit_a_sequence(cards, len(cards)):
        return "pure"
    if fit_a_sequence(real, len(cards)):
        return "impure"
    if len(cards) <= 4 and len({card[0] for card in real}) == 1 and len(set(real)) == len(real):
        return "set"
    return None


def pure_sequences(cards):
    for suit in SUITS:
        for start in range(len(ORDER)):
            sequence = []
            for rank in ORDER[start : start + 13]:
                if rank + suit not in cards:
                    break
                sequence.append(rank + suit)
                if len(sequence) >= 3:
                    yield tuple(sequence)


@remembered
def groups_with(first, others, jokers):
    """Every group of the first card, some of the others and some jokers, as (others used, jokers used, kind)."""
    subsets = {subset for size in range(len(others) + 1) for subset in combinations(others, size)}
    tries = [(subset, count) for subset in subsets for count in range(jokers + 1)]
    kinds = [(subset, count, kind_of_group([first, *subset, *[JOKER] * count], None)) for subset, count in tries]
    return [group for group in kinds if group[2]]


@remembered
def least_left(real, jokers, needs_sequence):
    """The least (points, number of cards) that can stay out of groups."""
    if not real:
        return (inf, inf) if needs_sequence else (0, jokers)
    first, rest = real[0], real[1:]
    worth, count = least_left(rest, jokers, needs_sequence)
    options = [(worth + points([first], None), count + 1)]
    for part in (0, 1):
        alike = tuple(card for card in rest if card[part] == first[part])
        for others, used, kind in groups_with(first, alike, jokers):
            options.append(least_left(minus(rest, *others), jokers - used, needs_sequence and kind == "set"))
    return min(options)


def left_beside(pure, cards, wild):
    """As least_left, for this pure sequence and a second one. That need not be pure, so all jokers are alike."""
    rest = minus(cards, *pure)
    real = plus(card for card in rest if not is_joker(card, wild))
    return least_left(real, len(rest) - len(real), True)


def least_points(cards, wild, lone_pure_exempt=True):
    options = [points(cards, wild)]
    for pure in pure_sequences(cards):
        options.append(left_beside(pure, cards, wild)[0])
        if lone_pure_exempt:
            options.append(points(minus(cards, *pure), wild))
    return min(options)


def is_valid(cards, wild):
    return any(left_beside(pure, cards, wild) == (0, 0) for pure in pure_sequences(cards))


def still_in(rules, scores):
    return [seat for seat, score in enumerate(scores) if rules.match != "pool" or score < rules.target]


def next_dealer(rules, hand):
    return left_of(hand.dealer, still_in(rules, hand.scores))


def game_over(rules, hand, hands_played):
    most = {"pool": rules.max_hands or 500, "points": 1, "deals": rules.max_hands or 3}[rules.match]
    return hands_played >= most or len(still_in(rules, hand.scores)) == 1


def winners(rules, hand):
    best = min(hand.scores) if rules.match == "pool" else max(hand.scores)
    return {seat for seat, score in enumerate(hand.scores) if score == best}


class Hand:
    def __init__(self, rules, players, dealer, deck, scores=None):
        self.rules, self.players, self.dealer, self.stock = rules, players, dealer, list(deck)
        self.scores, self.penalties = [0] * players if scores is None else list(scores), [0] * players
        self.playing, self.hands, seat = still_in(rules, self.scores), [()] * players, dealer
        for _ in range(13 * len(self.playing)):
            seat = left_of(seat, self.playing)
            self.hands[seat] = plus(self.hands[seat], self.stock.pop(0))
        self.cut = self.stock.pop(0)
        self.wild, self.pile = "A" if self.cut == JOKER else self.cut[0], [self.stock.pop(0)]
        self.seat, self.turns, self.restocks = left_of(dealer, self.playing), 0, 0
        self.drawn, self.taken, self.have_drawn = False, None, set()
        self.over, self.winner, self.points = False, None, 0

    def _drop_cost(self):
        return self.rules.middle_drop if self.seat in self.have_drawn else self.rules.first_drop

    def legal(self):
        rules, hand = self.rules, self.hands[self.seat]
        if self.over:
            return set()
        if not self.drawn:
            moves = {"draw stock"}
            if rules.take_jokers or not self.have_drawn or not is_joker(self.pile[-1], self.wild):
                moves.add("draw discard")
            if rules.match != "pool" or self.scores[self.seat] + self._drop_cost() < rules.target:
                moves.add("drop")
            return moves
        cards = {card for card in hand if card != self.taken or rules.rediscard}
        moves = {f"discard {card}" for card in cards}
        # With a valid thirteen, only the fourteenth card can count.
        if least_points(hand, self.wild) <= 10:
            moves |= {f"declare {card}" for card in cards if is_valid(minus(hand, card), self.wild)}
        return moves

    def _charge(self, seat, penalty):
        """The seat pays, and is out of the deal."""
        self.penalties[seat] = penalty
        self.scores[seat] += penalty if self.rules.match == "pool" else -penalty
        self.playing.remove(seat)

    def _show(self):
        rules = self.rules
        for seat in [seat for seat in self.playing if seat != self.seat]:
            penalty = min(least_points(self.hands[seat], self.wild, rules.lone_pure_exempt), rules.cap)
            self._charge(seat, penalty // 2 if rules.deal_show and seat not in self.have_drawn else penalty)

    def _draw(self, source, shuffled):
        if source == "stock" and not self.stock:
            if len(self.pile) == 1:  # Nothing to shuffle: void, as in Basic Rummy.
                self.over = True
                return
            assert sorted(shuffled) == sorted(self.pile[:-1])
            self.stock, self.pile, self.restocks = list(shuffled), self.pile[-1:], self.restocks + 1
        card = self.stock.pop(0) if source == "stock" else self.pile.pop()
        self.hands[self.seat] = plus(self.hands[self.seat], card)
        self.drawn, self.taken = True, card if source == "discard" else None
        self.have_drawn.add(self.seat)

    def play(self, text, shuffled=None):
        kind, *words = text.split()
        if kind == "draw":
            return self._draw(words[0], shuffled)
        if kind == "drop":
            self._charge(self.seat, self._drop_cost())
        else:
            self.hands[self.seat] = minus(self.hands[self.seat], words[0])
            self.pile.append(words[0])
            self.turns, self.drawn = self.turns + 1, False
            if kind == "declare" and is_valid(self.hands[self.seat], self.wild):
                self._show()
            elif kind == "declare":
                self._charge(self.seat, self.rules.cap)
        if len(self.playing) == 1:
            self.over, self.winner, self.points = True, self.playing[0], sum(self.penalties)
            if self.rules.match != "pool":
                self.scores[self.winner] += self.points
        else:
            self.seat, self.over = left_of(self.seat, self.playing), self.turns == self.rules.max_turns
