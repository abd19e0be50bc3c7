"""What the champion's networks see: situations and options as numbers of about 1."""

from typing import Any

from rummysim.bot import Cards, View, loose, neighbours, outs, points, same_rank

from .counter import drawable, let_go, near

SITUATION, OPTION = 36, 32
KEPT = 19  # The first inputs of an option describe the cards kept, and the rest the discard.


def clipped(value: float) -> float:
    return min(max(value, -1.5), 1.5)


def surely_held(view: View, seat: int) -> Cards:
    """With two players, an unseen card that cannot be in the stock has only one other place."""
    return view.known_by[seat] | (view.unseen - drawable(view) if view.players == 2 else Cards())


def describe_situation(view: View, hand: Cards, inputs: Any) -> None:
    spare = loose(view, hand)
    fewest, held, waiting, taken, leader = 13, 0, 0, 0, view.next_seat
    for seat in range(view.players):
        if seat != view.seat:
            fewest, held = min(fewest, view.hand_sizes[seat]), held + view.hand_sizes[seat]
            leader = seat if view.scores[seat] > view.scores[leader] else leader
            if not view.has_laid[seat]:
                waiting, taken = waiting + 1, max(taken, len(view.known_by[seat]))
    own_need, their_need = view.rules.target - view.scores[view.seat], view.rules.target - view.scores[leader]
    own_factor = view.rules.rummy_multiplier if view.rummy_possible else 1
    their_factor = 1 if view.has_laid[leader] else view.rules.rummy_multiplier
    turns = view.turn / view.players

    inputs[0] = 1
    inputs[1] = view.players == 3
    inputs[2] = view.players == 4
    inputs[3] = min(turns / 10, 3.0)
    inputs[4] = min(turns / 5, 1.0)
    inputs[5] = view.stock / 30
    inputs[6] = view.restocks > 0
    inputs[7] = view.stock <= 2 * view.players

    inputs[8] = view.rummy_possible
    inputs[9] = len(hand) / 8
    inputs[10] = len(spare) / 4
    inputs[11] = points(view, spare) / 30
    inputs[12] = points(view, hand - spare) / 30
    for size in range(1, 5):
        inputs[12 + size] = len(spare) == size + 1
        inputs[16 + size] = fewest == size

    inputs[21] = fewest / 8
    inputs[22] = held / 8 / (view.players - 1)
    inputs[23] = waiting / (view.players - 1)
    inputs[24] = view.has_laid[view.next_seat]
    inputs[25] = view.hand_sizes[view.next_seat] / 8
    inputs[26] = taken / 2
    inputs[27] = len(view.known_by[view.next_seat]) / 2
    inputs[28] = len(view.layoffs & drawable(view)) / 4
    inputs[29] = len(view.layoffs & view.known)

    inputs[30] = clipped(own_need / 60)
    inputs[31] = clipped(their_need / 60)
    inputs[32] = clipped((points(view, hand) * their_factor - their_need) / 30)
    inputs[33] = clipped((points(view, spare) * their_factor - their_need) / 30)
    inputs[34] = clipped((6 * held * own_factor - own_need) / 30)
    inputs[35] = clipped((6 * held - own_need) / 30)


def describe_kept(view: View, kept: Cards, inputs: Any) -> None:
    spare, live = loose(view, kept), drawable(view)
    useful = melding = finishing = Cards()
    saved = 0
    reach = outs(view, kept) | view.layoffs | neighbours(view, kept & view.layoffs)
    for card in reach - kept - view.on_table:
        after = loose(view, kept | card)
        if len(after) <= len(spare):
            useful |= card
            if len(after) < len(spare) - 1:
                melding |= card
            if len(after) <= 1:
                finishing |= card
            saved += (points(view, spare) - points(view, after)) * (card in live)
    partnered = same_rank(useful & live & outs(view, spare)) | near_in_suit(view, melding & live)
    lonely = spare - partnered

    inputs[0] = len(spare) / 3
    inputs[1] = points(view, spare) / 20
    for size in range(4):
        inputs[2 + size] = len(spare) == size + 1
    inputs[6] = len(useful & live) / 4
    inputs[7] = len(melding & live) / 3
    inputs[8] = len(finishing & live) / 2
    inputs[9] = min(len(finishing & live) * 10 / max(len(live), 1), 4.0)
    inputs[10] = saved / 50
    inputs[11] = len(useful & live & near(view, view.known)) / 2
    inputs[12] = len(useful & live & near(view, let_go(view, (view.seat - 1) % view.players))) / 3
    inputs[13] = len(useful & view.pile) / 3
    inputs[14] = len(lonely) / 2
    inputs[15] = points(view, lonely) / 15
    inputs[16] = len(near(view, spare) & live) / 6
    inputs[17] = len(neighbours(view, (view.layoffs | useful) & live) & spare) / 2
    inputs[18] = points(view, kept) / 30


def near_in_suit(view: View, cards: Cards) -> Cards:
    beside = neighbours(view, cards)
    return beside | neighbours(view, beside)


def describe_hand(view: View, kept: Cards, thrown: Cards, inputs: Any) -> None:
    """A hand after its discard. Without one, `thrown` is empty."""
    describe_kept(view, kept, inputs)
    theirs, declined = surely_held(view, view.next_seat), let_go(view, view.next_seat)
    possible, beside = view.unseen | theirs, neighbours(view, thrown)
    beyond = neighbours(view, beside & possible) - thrown

    inputs[19] = len(thrown)
    inputs[20] = points(view, thrown) / 6
    inputs[21] = len(thrown & view.layoffs)
    inputs[22] = len(thrown & outs(view, theirs))
    inputs[23] = len(same_rank(thrown) & theirs)
    inputs[24] = len(beside & theirs)
    inputs[25] = len(beyond & theirs)
    inputs[26] = len(same_rank(thrown) & possible) / 2
    inputs[27] = len(same_rank(thrown) & declined)
    inputs[28] = (len(beyond & possible) + (len(beside & possible) == 2)) / 2
    inputs[29] = len(near_in_suit(view, thrown) & declined)
    inputs[30] = len(beside & view.layoffs & possible)
    inputs[31] = len(near(view, thrown) & kept) / 2


def describe_lay(view: View, laid: Cards, inputs: Any) -> None:
    kept, live, spare = view.hand - laid, drawable(view), loose(view, view.hand)
    opened = (outs(view, laid) | neighbours(view, laid & view.layoffs)) - view.on_table - view.hand - view.layoffs
    for source in range(OPTION):
        inputs[source] = 0
    inputs[0] = len(laid) > 0
    inputs[1] = len(laid) > 0 and view.rummy_possible
    inputs[2] = len(laid) / 4
    inputs[3] = points(view, laid) / 20
    inputs[4] = points(view, kept) / 20
    inputs[5] = len(kept - spare) > 0
    inputs[6] = len(laid & view.layoffs)
    inputs[7] = len(opened & view.unseen) / 2
    inputs[8] = len(opened & live) / 2
    inputs[9] = len(opened & view.known)
    inputs[10] = len(opened & near(view, let_go(view, view.next_seat))) / 2
    inputs[11] = len(outs(view, kept) & live - opened) / 4
    inputs[12] = len(outs(view, spare) & live) / 3
    inputs[13] = len(near(view, laid) & spare) / 2
    for size in range(3):
        inputs[14 + size] = len(kept) == size + 2
