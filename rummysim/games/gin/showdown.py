"""The showdown follows a knock: the knocker melds, the defender melds and lays off, and the hand is scored."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine.faults import DOES_NOT_FIT, LEGAL, NO_SUCH_MELD, NOT_A_MELD, NOT_HELD
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, first_card, in_sets, same_rank
from rummysim.engine.melds import accepted_by, is_meld, is_set, points, runs_from
from rummysim.engine.moves import LAYOFF, MELD, PASS, is_lay, is_pass, kind_of, meld_of
from rummysim.engine.scoring import charge, score
from rummysim.engine.solver import MOST_CARDS, LayDown, grown, solve_freely
from rummysim.engine.state import FORCED, OVER, SHOWING, Hand
from rummysim.engine.steps import could_lay, log_move, new_meld, put_on_table
from rummysim.games.gin import faults
from rummysim.games.gin.deadwood import melds_down_to
from rummysim.games.gin.rules import own_rules
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits


@record
class _Runs(Structure):
    cards: Annotated[list[int], c_int64 * (MOST_CARDS // 3)]


@inline
def _is_knocker(hand: Hand) -> bool:
    return hand.seat == gin_of(hand).knocked - 1


@inline
def may_meld(hand: Hand) -> int:
    return int(gin_of(hand).knocked != 0)


@inline
def may_lay_off(hand: Hand) -> int:
    return int(gin_of(hand).knocked == 2 - hand.seat and not gin_of(hand).gin)


@inline
def may_add_to(hand: Hand, owner: int) -> int:
    return int(may_lay_off(hand) != 0 and owner != hand.seat)


@inline
def _limit(hand: Hand) -> int:
    return 0 if gin_of(hand).big_gin else gin_of(hand).knock_limit


@inline
def _open_table(hand: Hand) -> None:
    """Records the lay-offs open to the mover in `run_ends` and `fourths`, where the solver and the view read them."""
    now = hand.now
    now.run_ends = now.fourths = 0
    for meld in range(0 if _is_knocker(hand) or gin_of(hand).gin else now.meld_count):
        fits = hand.fits[meld] & ~now.on_table if hand.laid_by[meld] != hand.seat else 0
        now.fourths |= fits if is_set(hand.melds[meld]) else 0
        now.run_ends |= 0 if is_set(hand.melds[meld]) else fits


@inline
def ask_to_show(hand: Hand) -> None:
    _open_table(hand)
    hand.phase = SHOWING if could_lay(hand) else FORCED


@inline
def _layoff_fault(hand: Hand, card: int, meld: int) -> int:
    if _is_knocker(hand):
        return faults.KNOCKER_LAYS_OFF
    if gin_of(hand).gin:
        return faults.AGAINST_GIN
    if meld >= hand.now.meld_count:
        return NO_SUCH_MELD
    if hand.laid_by[meld] == hand.seat:
        return faults.OWN_MELD
    return LEGAL if count_bits(card) == 1 and card & hand.fits[meld] else DOES_NOT_FIT


@inline
def showing_fault(hand: Hand, move: int) -> int:
    kind, cards, held = kind_of(move), move & DECK, hand.now.hands[hand.seat]
    if is_pass(move):
        return faults.LIMIT_NOT_MET if _is_knocker(hand) and points(hand.rules, held) > _limit(hand) else LEGAL
    if not is_lay(move):
        return faults.SHOWDOWN
    if cards & ~held:
        return faults.NOT_THE_KNOCKERS if _is_knocker(hand) else NOT_HELD
    if kind == LAYOFF:
        return _layoff_fault(hand, cards, meld_of(move))
    if not is_meld(hand.rules, cards):
        return NOT_A_MELD
    spoils = _is_knocker(hand) and not melds_down_to(hand, held ^ cards, _limit(hand))
    return faults.SPOILS_THE_KNOCK if spoils else LEGAL


@inline
def _score_the_knock(hand: Hand) -> None:
    rules, defender, knocker = hand.rules, hand.seat, 1 - hand.seat
    lead = points(rules, hand.now.hands[defender]) - points(rules, hand.now.hands[knocker])
    hand.phase = OVER
    if gin_of(hand).gin:
        score(
            hand, knocker, lead + (own_rules(hand).big_gin_bonus if gin_of(hand).big_gin else own_rules(hand).gin_bonus)
        )
    elif lead > 0:
        score(hand, knocker, lead)
    elif lead < 0 or own_rules(hand).undercut_on_tie:
        gin_of(hand).undercut = 1
        score(hand, defender, own_rules(hand).undercut_bonus - lead)
    else:
        hand.now.stalemate = 1
    charge(hand, knocker if gin_of(hand).undercut else defender, hand.now.points)


@inline
def _pass(hand: Hand) -> None:
    log_move(hand, PASS)
    if _is_knocker(hand):
        gin_of(hand).gin = not hand.now.hands[hand.seat]
        hand.seat = 1 - hand.seat
        ask_to_show(hand)
    else:
        _score_the_knock(hand)


@inline
def make_showing_move(hand: Hand, move: int) -> None:
    """Makes a meld, a lay-off or a pass in the showdown. The move must be legal."""
    if is_pass(move):
        _pass(hand)
        return
    put_on_table(hand, kind_of(move), move & DECK, new_meld(hand) if kind_of(move) == MELD else meld_of(move))
    ask_to_show(hand)


@inline
def _meld_runs(hand: Hand, plan: LayDown) -> int:
    """Lays each new run whole, as nobody may add to their own melds. Returns the plan's cards to lay off on runs."""
    runs, starts, new, count = plan.runs, plan.starts, _Runs().cards, 0
    while starts:
        three = runs_from(first_card(starts))
        cards = 0 if three & ~runs else grown(hand.rules, three, runs)
        starts &= starts - 1 & ~cards
        runs &= ~cards
        new[count] = cards
        count += cards != 0
    for number in range(count):
        cards = new[number]
        while accepted_by(hand.rules, cards) & runs:  # `grown` left out aces, and the cards beyond them.
            cards |= first_card(accepted_by(hand.rules, cards) & runs)
        runs &= ~cards
        put_on_table(hand, MELD, cards, new_meld(hand))
    return runs


@inline
def _lay_off(hand: Hand, cards: int, on_sets: bool) -> None:
    """Lays off each of the cards on the oldest of the knocker's melds that the card fits."""
    meld = 0
    while cards and meld < hand.now.meld_count:
        card = first_card(cards & hand.fits[meld])
        if card and hand.laid_by[meld] != hand.seat and is_set(hand.melds[meld]) == on_sets:
            put_on_table(hand, LAYOFF, card, meld)
            cards ^= card
        else:
            meld += 1


@kernel
def show_best(hand: Hand, cards: int) -> int:
    """Makes the best lay-down of `cards`, and passes. Returns LEGAL, or else the rule broken, and changes nothing."""
    plan, held = LayDown(), hand.now.hands[hand.seat]
    left = solve_freely(plan, hand, held & cards) | held & ~cards
    if _is_knocker(hand) and points(hand.rules, left) > _limit(hand):
        return faults.SPOILS_THE_KNOCK
    for_runs, sets = _meld_runs(hand, plan), plan.sets
    while in_sets(sets):
        alike = sets & same_rank(first_card(in_sets(sets)))
        put_on_table(hand, MELD, alike, new_meld(hand))
        sets ^= alike
    _lay_off(hand, for_runs, False)
    _lay_off(hand, sets, True)
    _open_table(hand)
    _pass(hand)
    return LEGAL
