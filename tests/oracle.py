"""The rules again, as plainly as they can be written. It shares no code with the engine.

Hands and melds are sorted tuples. On the table a joker is "Jk" in a set, and "Jk=6h" in a run.
"""

from collections import namedtuple
from functools import lru_cache
from itertools import combinations

RANKS, SUITS, JOKER = "A23456789TJQK", "cdhs", "Jk"
ORDERS = {"low": RANKS, "either": RANKS + "A", "around": RANKS + RANKS}

# The house rules that bear on laying, in a form that can be a cache's key.
Laying = namedtuple(
    "Laying",
    "ace wild_limit set_duplicates joker_swap one_meld_per_turn layoff_needs_meld must_discard",
    defaults=["low", True, False, True, False, False, False],
)
# A turn after its draw. The player has `opened` by a meld in this hand, and `melded` by one in this turn.
Position = namedtuple("Position", "hand table opened melded owed")
remembered = lru_cache(maxsize=50_000)


def laying(rules):
    return Laying(**{key: getattr(rules, key) for key in Laying._fields if hasattr(rules, key)})


def plus(cards, *more):
    return tuple(sorted([*cards, *more]))


def minus(cards, *fewer):
    left = list(cards)
    for card in fewer:
        left.remove(card)
    return tuple(left)


def points(cards, rules):
    def worth(card):
        if card == JOKER:
            return rules.joker_points
        return rules.ace_points if card[0] == "A" else min(RANKS.index(card[0]) + 1, 10)

    return sum(map(worth, cards))


# Melds from one deck without jokers. Gin rummy uses these too.


def is_set(cards):
    return len(cards) >= 3 and len({card[0] for card in cards}) == 1


def is_run(cards, rules):
    if not 3 <= len(cards) <= 13 or len({card[1] for card in cards}) > 1:
        return False
    ranks = sorted(card[0] for card in cards)
    return any(sorted(ORDERS[rules.ace][start : start + len(cards)]) == ranks for start in range(13))


def is_meld(cards, rules):
    return is_set(cards) or is_run(cards, rules)


def melds_in(cards, rules):
    groups = [
        [card for card in cards if card[part] == kind] for part in (0, 1) for kind in {card[part] for card in cards}
    ]
    subsets = (subset for group in groups for size in range(3, len(group) + 1) for subset in combinations(group, size))
    return [frozenset(subset) for subset in subsets if is_meld(subset, rules)]


# Melds with jokers and twins. Of a word such as "Jk=6h", word[:2] is the card and word[-2:] what it stands for.


def naturals(words):
    return [word for word in words if word[:2] != JOKER]


@remembered
def may_lie(meld, rules):
    """Whether these words are a meld."""
    real = naturals(meld)
    if len(meld) < 3 or not real or (rules.wild_limit and len(meld) - len(real) > len(real)):
        return False
    if len(real) + meld.count(JOKER) == len(meld) and len({card[0] for card in real}) == 1:
        return rules.set_duplicates or (len(meld) <= 4 and len(set(real)) == len(real))
    return JOKER not in meld and is_run([word[-2:] for word in meld], rules)


def spellings(wanted, cards, jokers):
    """Every way to lay the first none, one, two... of the wanted cards, each as itself or as a joker."""
    yield ()
    if wanted and wanted[0] in cards:
        yield from ((wanted[0], *rest) for rest in spellings(wanted[1:], cards, jokers))
    if wanted and jokers:
        yield from ((f"{JOKER}={wanted[0]}", *rest) for rest in spellings(wanted[1:], cards, jokers - 1))


@remembered
def runs_in(cards, suit, jokers, rules):
    stretches = [[rank + suit for rank in ORDERS[rules.ace][start : start + 13]] for start in range(13)]
    tries = {plus(words) for wanted in stretches for words in spellings(wanted, cards, jokers)}
    return [meld for meld in tries if may_lie(meld, rules)]


@remembered
def sets_in(cards, jokers, rules):
    subsets = [subset for size in range(1, len(cards) + 1) for subset in combinations(cards, size)]
    tries = {plus(subset, *[JOKER] * count) for subset in subsets for count in range(jokers + 1)}
    return [meld for meld in tries if may_lie(meld, rules)]


@remembered
def new_melds(hand, rules):
    real, jokers, melds = naturals(hand), hand.count(JOKER), []
    for suit in {card[1] for card in real}:
        melds += runs_in(tuple(card for card in real if card[1] == suit), suit, jokers, rules)
    for rank in {card[0] for card in real}:
        melds += sets_in(tuple(card for card in real if card[0] == rank), jokers, rules)
    return melds


@remembered
def fitting(meld, rules):
    """Every word that may be laid off on the meld."""
    rank, suit = naturals(meld)[0]
    cards = {rank + other for other in SUITS} | {other + suit for other in RANKS}
    words = [JOKER, *cards, *(f"{JOKER}={card}" for card in cards)]
    return [word for word in words if may_lie(plus(meld, word), rules)]


@remembered
def swaps(meld, rules):
    """Every card that may take a joker's place, with the meld that results."""
    found = {word[-2:]: plus(minus(meld, word), word[-2:]) for word in meld if "=" in word}
    if JOKER in meld:
        for card in (naturals(meld)[0][0] + suit for suit in SUITS):
            if rules.set_duplicates or card not in meld:
                found[card] = plus(minus(meld, JOKER), card)
    return found


def lays(now, rules):
    """Every single meld, lay-off and swap, as (text, position after), even if it leaves a joker owed for good."""

    def after(words, table, melded=False):
        cards = [word[:2] for word in words]
        owed = max(0, now.owed - cards.count(JOKER))
        return Position(minus(now.hand, *cards), table, now.opened or melded, now.melded or melded, owed)

    def table_with(number, meld):
        return (*now.table[:number], meld, *now.table[number + 1 :])

    spare = len(now.hand) - rules.must_discard
    if now.opened or not rules.layoff_needs_meld:
        for number, meld in enumerate(now.table):
            for word in fitting(meld, rules):
                if word[:2] in now.hand and spare >= 1:
                    yield f"layoff {word} {number}", after([word], table_with(number, plus(meld, word)))
            for card, swapped in swaps(meld, rules).items():
                if card in now.hand and rules.joker_swap:
                    hand, table = plus(minus(now.hand, card), JOKER), table_with(number, swapped)
                    yield f"swap {card} {number}", Position(hand, table, now.opened, now.melded, now.owed + 1)
    if not (rules.one_meld_per_turn and now.melded):
        for meld in new_melds(now.hand, rules):
            if spare >= len(meld):
                yield " ".join(["meld", *meld]), after(meld, (*now.table, meld), melded=True)


def reachable(start, rules):
    """Every position that some order of laying leads to, the start included."""
    waiting, seen = [start], set()
    yield start
    while waiting:
        for _, now in lays(waiting.pop(), rules):
            # The order of the melds makes no difference to what can follow.
            if (key := (now.hand, plus(now.table), now.melded and rules.one_meld_per_turn, now.owed)) not in seen:
                seen.add(key)
                waiting.append(now)
                yield now


@remembered
def can_pay(now, rules):
    return any(later.owed == 0 for later in reachable(now, rules))


def possible_remainders(hand, table, rules, opened=False, melded=False, owed=0):
    """Every hand that some order of laying can leave with no joker owed."""
    start = Position(plus(hand), tuple(map(plus, table)), opened, melded, owed)
    return {now.hand for now in reachable(start, laying(rules)) if now.owed == 0}


def canonical(text):
    kind, *words = text.split()
    return " ".join([kind, *(sorted(words) if kind == "meld" else words)])


def still_in(rules, scores):
    return [seat for seat, score in enumerate(scores) if rules.scoring != "penalty" or score < rules.target]


def left_of(seat, seats):
    return min((other for other in seats if other > seat), default=min(seats))


def next_dealer(rules, hand):
    return left_of(hand.dealer, still_in(rules, hand.scores))


def game_over(rules, hand, hands_played):
    if hands_played >= rules.max_hands:
        return True
    return len(still_in(rules, hand.scores)) == 1 if rules.scoring == "penalty" else max(hand.scores) >= rules.target


def winners(rules, hand):
    best = min(hand.scores) if rules.scoring == "penalty" else max(hand.scores)
    return {seat for seat, score in enumerate(hand.scores) if score == best}


class Hand:
    def __init__(self, rules, players, dealer, deck, scores=None):
        self.rules, self.players, self.dealer, self.stock = rules, players, dealer, list(deck)
        self.scores, self.penalties = [0] * players if scores is None else list(scores), [0] * players
        self.dealt_in, self.hands, seat = still_in(rules, self.scores), [()] * players, dealer
        size = rules.hand_size or (10 if rules.decks == 2 else {2: 10, 3: 7, 4: 7, 5: 6, 6: 6}[players])
        for _ in range(size * len(self.dealt_in)):
            seat = left_of(seat, self.dealt_in)
            self.hands[seat] = plus(self.hands[seat], self.stock.pop(0))
        self.pile, self.table = [self.stock.pop(0)], []
        self.seat, self.turns, self.restocks = left_of(dealer, self.dealt_in), 0, 0
        self.drawn, self.taken, self.melded_now, self.owed = False, None, False, 0
        self.opened, self.laid_now, self.laid_before = set(), False, set()
        self.over, self.winner, self.points = False, None, 0

    def _position(self):
        return Position(self.hands[self.seat], tuple(self.table), self.seat in self.opened, self.melded_now, self.owed)

    def legal(self):
        if self.over:
            return set()
        if not self.drawn:
            return {"draw stock", "draw discard"}
        hand, rules = self.hands[self.seat], laying(self.rules)
        moves = {text for text, after in lays(self._position(), rules) if not after.owed or can_pay(after, rules)}
        discards = [card for card in hand if card != self.taken or self.rules.rediscard] or hand
        return moves if self.owed else moves | {f"discard {card}" for card in discards}

    def remainders(self):
        now = self._position()
        return possible_remainders(now.hand, now.table, self.rules, now.opened, now.melded, now.owed)

    def _win(self, winner, penalties):
        self.over, self.winner, self.penalties, self.points = True, winner, penalties, sum(penalties)
        if self.rules.scoring == "penalty":
            self.scores = [score + penalty for score, penalty in zip(self.scores, penalties, strict=True)]
        else:
            self.scores[winner] += self.points

    def _stalemate(self):
        self.over = True
        held = {seat: points(self.hands[seat], self.rules) for seat in self.dealt_in}
        least = min(held.values())
        lowest = [seat for seat in held if held[seat] == least]
        if self.rules.stalemate == "lowest" and len(lowest) == 1:
            self._win(lowest[0], [held[seat] - least if seat in held else 0 for seat in range(self.players)])

    def _draw(self, source, shuffled):
        if source == "stock" and not self.stock:
            if self.restocks >= self.rules.max_restocks or len(self.pile) == 1:
                return self._stalemate()
            self.stock, self.pile, self.restocks = self.pile[:-1], self.pile[-1:], self.restocks + 1
            if self.rules.restock == "shuffle":
                assert sorted(shuffled) == sorted(self.stock)
                self.stock = list(shuffled)
        card = self.stock.pop(0) if source == "stock" else self.pile.pop()
        self.hands[self.seat] = plus(self.hands[self.seat], card)
        self.drawn, self.taken = True, card if source == "discard" else None

    def play(self, text, shuffled=None):
        kind, *words = text.split()
        if kind == "draw":
            return self._draw(words[0], shuffled)
        if kind == "discard":
            self.hands[self.seat] = minus(self.hands[self.seat], words[0])
            self.pile.append(words[0])
        else:
            now = dict(lays(self._position(), laying(self.rules)))[canonical(text)]
            self.hands[self.seat], self.table, self.owed = now.hand, list(now.table), now.owed
            self.melded_now, self.laid_now = now.melded, True
            self.opened |= {self.seat} if now.opened else set()
        if not self.hands[self.seat]:
            multiplier = 1 if self.seat in self.laid_before else self.rules.rummy_multiplier
            self.turns += 1
            self._win(self.seat, [multiplier * points(hand, self.rules) for hand in self.hands])
        elif kind == "discard":
            self.laid_before |= {self.seat} if self.laid_now else set()
            self.seat, self.turns = left_of(self.seat, self.dealt_in), self.turns + 1
            self.drawn = self.melded_now = self.laid_now = False
            if self.turns == self.rules.max_turns:
                self._stalemate()


# The gin oracle's moves are tuples. These two convert.


def parse(text):
    kind, *words = text.split()
    if kind == "layoff":
        return kind, frozenset(words[:1]), int(words[1])
    return kind, words[0] if kind == "draw" else frozenset(words)


def text_of(move):
    kind, cards, *number = move
    return " ".join([kind, *([cards] if kind == "draw" else sorted(cards)), *map(str, number)])


def parsed_legal(hand):
    return set(map(parse, hand.legal()))
