"""These kernels check, make and list lays with jokers or two decks, and answer the toolkit's questions."""

from rummysim.engine import melds as plain_melds
from rummysim.engine import solver as plain_solver
from rummysim.engine.faults import DOES_NOT_FIT, LEGAL, NO_SUCH_MELD, NOT_A_MELD, NOT_HELD
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, JOKER, first_card
from rummysim.engine.moves import LAY_OUT, LAYOFF, MELD, cards_in, cards_to_lay, encode, is_swap, kind_of, meld_of, onto
from rummysim.engine.multisets import in_one_word, jokers_in, plus, size_of, with_jokers, without_card
from rummysim.engine.packed_lays import declared_in, packed, packed_swap
from rummysim.engine.solver import may_lay_off, may_meld
from rummysim.engine.state import Hand, MoveList
from rummysim.engine.steps import give, log_move, new_meld, release
from rummysim.engine.wide_melds import within_reach
from rummysim.engine.wide_worlds import trade_with_stock
from rummysim.games.basic import state
from rummysim.games.basic.rules import own_rules
from rummysim.games.basic.state import basic_of
from rummysim.games.basic.wide import melds, solver
from rummysim.games.basic.wide.melds import Meld
from rummysim.games.basic.wide.solver import Search
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import address_of, count_bits


@inline
def _meld_at(meld: Meld, hand: Hand, number: int) -> Meld:
    melds.read_meld(meld, hand, number)
    return meld


@inline
def _in_full(hand: Hand, move: int) -> int:
    """Returns a lay with all of its jokers declared, or 0 if its cards do not go there."""
    if kind_of(move) == MELD:
        return melds.whole_meld(hand, move)
    meld = _meld_at(Meld(), hand, meld_of(move))
    if not is_swap(move):
        return melds.whole_layoff(hand, meld, move)
    card, more = cards_in(move)
    fits = size_of(card, more) == 1 and card & melds.swappable(hand, meld)
    return encode(LAYOFF, packed_swap(card)) | onto(meld_of(move)) if fits else 0


@inline
def _shape_fault(hand: Hand, move: int) -> int:
    meld, is_new = Meld(), kind_of(move) == MELD
    if not is_new and meld_of(move) >= hand.now.meld_count:
        return NO_SUCH_MELD
    if is_swap(move) and not own_rules(hand).joker_swap:
        return state.NO_SWAPS
    if not _in_full(hand, move) or (is_new and is_swap(move)):
        return NOT_A_MELD if is_new else state.NO_SUCH_JOKER if is_swap(move) else DOES_NOT_FIT
    if not is_new:
        melds.read_meld(meld, hand, meld_of(move))
    melds.add_lay(meld, move)
    return LEGAL if melds.within_wild_limit(hand, meld.naturals, meld.jokers) else state.TOO_MANY_JOKERS


@kernel
def lay_fault(hand: Hand, move: int) -> int:
    fault, held, held_more = _shape_fault(hand, move), hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    once, more = cards_in(move)
    if fault:
        return fault
    if not (may_meld(hand) if kind_of(move) == MELD else may_lay_off(hand)):
        return state.SECOND_MELD if kind_of(move) == MELD else state.NOT_OPENED
    if once & ~held or more & ~held_more:
        return NOT_HELD
    if hand.rules.must_discard and once == held and more == held_more and not is_swap(move):
        return state.LAST_CARD
    if basic_of(hand).owed <= jokers_in(once, more) and not is_swap(move):
        return LEGAL
    search = Search()
    solver.begin(search, hand, held, held_more, solver.ANY_WAY)
    solver.make(search, hand, _in_full(hand, move))
    return LEGAL if solver.solve(search, hand, 0) else state.JOKER_STRANDED


@inline
def _put_down(hand: Hand, move: int, number: int) -> None:
    now, meld = hand.now, Meld()
    once, more = cards_in(move)
    hand.melds[number], hand.melds_more[number] = plus(hand.melds[number], hand.melds_more[number], once, more)
    hand.declared[number] = hand.declared[number] & ~once | declared_in(move)
    now.on_table, now.more.on_table = plus(now.on_table, now.more.on_table, once, more)
    if is_swap(move):
        hand.melds[number], hand.melds_more[number] = without_card(hand.melds[number], hand.melds_more[number], JOKER)
        now.on_table, now.more.on_table = without_card(now.on_table, now.more.on_table, JOKER)
    hand.fits[number] = melds.fitting(hand, _meld_at(meld, hand, number))
    now.run_ends = now.fourths = 0
    for other in range(now.meld_count):
        is_set = melds.is_set(_meld_at(meld, hand, other))
        now.fourths |= hand.fits[other] if is_set else 0
        now.run_ends |= 0 if is_set else hand.fits[other]


@kernel
def make_lay(hand: Hand, move: int) -> int:
    """Makes a lay that is legal."""
    now, seat, whole = hand.now, hand.seat, _in_full(hand, move)
    once, more = cards_in(whole)
    number = new_meld(hand) if kind_of(move) == MELD else meld_of(move)
    release(hand, once, more)
    _put_down(hand, whole, number)
    basic_of(hand).owed = max(basic_of(hand).owed - jokers_in(once, more), 0) + is_swap(move)
    if is_swap(move):
        give(hand, seat, JOKER)
        now.known[seat], now.more.known[seat] = plus(now.known[seat], now.more.known[seat], JOKER, 0)
    if kind_of(move) == MELD:
        now.melds_this_turn += 1
        now.opened |= 1 << seat
    now.first_lay[seat] = now.first_lay[seat] if now.first_lay[seat] else now.turn + 1
    log_move(hand, whole | onto(number))
    return 0


@kernel
def put_meld(hand: Hand, move: int, seat: int) -> int:
    if _shape_fault(hand, move):
        return 0
    number = new_meld(hand)
    hand.laid_by[number] = seat
    _put_down(hand, _in_full(hand, move), number)
    return 1


@inline
def _add(found: MoveList, move: int) -> None:
    found.moves[found.count] = move
    found.count += 1


@kernel
def list_lays(hand: Hand, found: MoveList) -> int:
    """Puts the legal lays in `found`: the new melds, and then for each meld its lay-offs and swaps."""
    search, held = Search(), hand.now.hands[hand.seat]
    solver.begin(search, hand, held, hand.now.more.hands[hand.seat], solver.LISTING)
    search.listed, cards = address_of(found.moves), held & DECK
    while cards:
        solver.try_melds_with(search, hand, first_card(cards), 0)
        cards &= cards - 1
    found.count = search.count
    for number in range(hand.now.meld_count):
        meld, cards = search.melds[number], hand.fits[number] | melds.swappable(hand, search.melds[number])
        if held & JOKER and melds.is_set(meld):
            _add(found, encode(LAYOFF, packed(JOKER, 0, 0)) | onto(number))
        while cards:
            card = first_card(cards)
            cards ^= card
            if card & held:
                _add(found, encode(LAYOFF, card) | onto(number))
                _add(found, encode(LAYOFF, packed_swap(card)) | onto(number))
            if held & JOKER and not melds.is_set(meld):
                _add(found, encode(LAYOFF, packed(JOKER, 0, card)) | onto(number))
    candidates, found.count = found.count, 0
    for place in range(candidates):
        if not lay_fault(hand, found.moves[place]):
            _add(found, found.moves[place])
    return found.count


@kernel
def plan_lay_down(search: Search, hand: Hand, move: int) -> int:
    """Fills `search` with the moves that a bot means by a whole lay-down. Any jokers that it owes are laid too."""
    held, held_more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    once, more = (0, 0) if kind_of(move) == LAY_OUT else cards_to_lay(hand, move)
    once, more = with_jokers(once, more, max(jokers_in(once, more), basic_of(hand).owed))
    # First to go out, if that is asked. Then from the cards given, and if they cannot pay what is owed, from all.
    for attempt in range(int(kind_of(move) != LAY_OUT), 3):
        tried, tried_more = (once, more) if attempt == 1 else (held, held_more)
        search.kept = search.kept_more = 0
        solver.begin(search, hand, tried, tried_more, solver.FEWEST_POINTS if attempt else solver.GOING_OUT)
        if solver.solve(search, hand, int(tried != held or tried_more != held_more)):
            return search.count
    return 0


@kernel
def swappable_in(hand: Hand, number: int) -> int:
    return melds.swappable(hand, _meld_at(Meld(), hand, number))


@kernel
def layable_of(hand: Hand, once: int, more: int) -> int:
    now, meld, jokers, swaps, room = hand.now, Meld(), jokers_in(once, more), 0, False
    if not hand.rules.tags:
        return plain_melds.layable(hand.rules, once, now.run_ends, now.fourths)
    for number in range(now.meld_count if (now.on_table | once) & JOKER else 0):
        melds.read_meld(meld, hand, number)
        swaps |= melds.swappable(hand, meld) & once
        jokers += min(meld.jokers, count_bits(melds.swappable(hand, meld) & once) * (1 + (more != 0)))
        room |= melds.room_for_jokers(hand, meld) > 0
    in_melds, on_runs = solver.in_new_melds(hand, once, more, jokers), 0
    reached = (now.run_ends | within_reach(hand.rules, now.run_ends, jokers)) & once
    while reached & ~on_runs:
        on_runs |= reached
        reached = within_reach(hand.rules, on_runs, jokers + 1) & once
    naturals = in_melds | on_runs | swaps | once & now.fourths
    return naturals | (once & JOKER if room or naturals else 0)


@kernel
def left_of(hand: Hand, once: int, more: int) -> int:
    if not hand.rules.tags:
        return plain_solver.left_after_laying(hand, once)
    if not layable_of(hand, once, more):
        return in_one_word(once, more, more)
    search = Search()
    solver.begin(search, hand, once, more, solver.FEWEST_POINTS)
    return (
        in_one_word(search.left, search.left_more, more)
        if solver.solve(search, hand, 0)
        else in_one_word(once, more, more)
    )


@kernel
def goes_out_with(hand: Hand, once: int, more: int) -> int:
    if not hand.rules.tags:
        return int(plain_solver.goes_out(hand, once))
    stuck, search = once & DECK & ~layable_of(hand, once, more), Search()
    if size_of(stuck, more & stuck) > 1:
        return 0
    solver.begin(search, hand, once, more, solver.GOING_OUT)
    return solver.solve(search, hand, 0)


@kernel
def is_meld_of(hand: Hand, once: int, more: int) -> int:
    return int(not _shape_fault(hand, encode(MELD, packed(once, more, 0))))


@kernel
def accepts(hand: Hand, card: int, meld: int) -> int:
    return int(not _shape_fault(hand, encode(LAYOFF, packed(card, 0, 0)) | onto(meld)))


@kernel
def improve_hands(hand: Hand) -> int:
    trade_with_stock(hand)
    return 0
