"""The game loop plays many games, through boards and seatings, and writes tallies and rows. It can be resumed."""

from ctypes import POINTER, Structure, c_int64, c_uint8
from typing import Annotated

from rummysim.engine import random_streams, seam
from rummysim.engine.board_seatings import MOST_SEATINGS, seatings
from rummysim.engine.counters import Buckets, EntrantState, Row, count_in
from rummysim.engine.kernels import KernelForEachGame, kernel
from rummysim.engine.masks import JOKER
from rummysim.engine.scoring import conceded, eliminated, game_over, leaders, standing_of
from rummysim.engine.seating import Seating
from rummysim.engine.state import MOST_SEATS, NOBODY, Hand, HouseRules, PerSeat, Stack, Stream
from rummysim.engine.steps import first_mover
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes, lowest_bit
from rummysim.jit.splitmix import derive

# Why `advance` returned. The numbers below 3 are the reasons of `play_hand`.
FINISHED, PAUSED, GAME_STARTED, HAND_ENDED, GAME_ENDED = range(3, 8)
# What `advance` does next.
START_GAME, _DEAL, _PLAY, _CLOSE_HAND = range(4)

_DECKS_KEPT = 128


@record
class Lineup(Structure):
    rules: HouseRules
    entrants: PerSeat
    seatings: int
    first_board: int
    board_step: int
    deals: Annotated[list[int], c_uint8 * MOST_SEATINGS]  # By seating: which of the round's boards is played.
    deal_step: int  # From one board of a round to the next.
    watched: int  # If set, the loop returns to Python when a game starts, and when a hand or a game ends.
    hand_turns: Buckets


@record
class Deck(Structure):
    cards: Stack


@record
class Shoe(Structure):
    """A `Shoe` holds the decks of one board. The board's games share the decks, so each deck is shuffled once."""

    key: int
    deck_size: int
    known: int
    decks: Annotated[list[Deck], Deck * (_DECKS_KEPT + 1)]


@record
class Schedule(Structure):
    """A `Schedule` is the state of the game loop. In each round, each line-up in turn plays every seating."""

    game: int
    stop: int
    round: int
    lineup: int
    order: int  # Which seating.
    stage: int
    hands_until_pause: int
    watched: int
    watched_game: int
    seed: int
    key: int
    lineup_count: int
    lineups: Annotated[list[Lineup], POINTER(Lineup)]
    entrants: Annotated[list[EntrantState], POINTER(EntrantState)]
    orders: Annotated[
        list[int], c_uint8 * ((MOST_SEATS - 1) * MOST_SEATINGS * MOST_SEATS)
    ]  # By players, seating and seat.
    rows: Annotated[list[Row], POINTER(Row)]
    row_count: int
    noting_deficits: int  # If set, the loop fills `Row.behind`.
    logging: int
    log: Annotated[list[int], POINTER(c_int64)]  # The moves of each game, as far as its room allows.
    log_size: int
    log_stop: int
    log_ends: Annotated[list[int], POINTER(c_int64)]  # By row: the game's end in `log`; at first, its room.
    seated: PerSeat  # The entrant in each seat.
    sealed: int  # A bit for each seat.
    memories: PerSeat
    seating: Seating
    deal: int
    shoes: Annotated[list[Shoe], Shoe * MOST_SEATINGS]  # By deal, since the boards of a round take turns.
    hand: Hand


@inline
def order_index(players: int, order: int, seat: int) -> int:
    return ((players - 2) * MOST_SEATINGS + order) * MOST_SEATS + seat


def list_seatings(play: Schedule) -> None:
    for players in range(2, MOST_SEATS + 1):
        for order, slots in enumerate(seatings(players)):
            play.orders[order_index(players, order, 0) : order_index(players, order, players)] = slots


@kernel
def first_dealer(key: int, players: int) -> int:
    rng = Stream()
    rng.state = derive(derive(key, 0), random_streams.FIRST_DEALER)
    return random_streams.below(rng, players)


@kernel
def shuffle_deck(deck: Deck, size: int, key: int, number: int) -> int:
    """Shuffles `size` cards: as many whole decks as fit, and jokers."""
    for place in range(52):
        deck.cards[place] = deck.cards[52 + place] = place // 13 * 16 + place % 13
    for place in range(size - size % 52, size):
        deck.cards[place] = lowest_bit(JOKER)
    rng = Stream()
    rng.state = derive(derive(key, number), random_streams.DECK_ORDER)
    random_streams.shuffle(rng, deck.cards, 0, size)
    return 0


@kernel
def seed_hand(hand: Hand, key: int, sealed: int) -> int:
    """Seeds a hand's random streams. `sealed` has a bit for each seat whose stream must not give `key` away."""
    hand_key = derive(key, hand.number)
    hand.restock_rng.state = derive(hand_key, random_streams.RESTOCKS)
    for seat in range(hand.rules.players):
        hand.rng[seat].state = derive(hand_key, random_streams.of_seat(seat))
    for seat in range(hand.rules.players if sealed else 0):
        if sealed >> seat & 1:
            hand.rng[seat].state = random_streams.one_way(key, hand.number, random_streams.of_seat(seat))
    return 0


@inline
def deal_from_seed(hand: Hand, key: int, dealer: int, sealed: int) -> None:
    deck = Deck()
    shuffle_deck(deck, hand.rules.deck_size, key, hand.number)
    hand.stock = deck.cards
    seed_hand(hand, key, sealed)
    seam.deal(hand, dealer)


@inline
def forfeit(play: Schedule, seat: int) -> None:
    play.hand.forfeits |= 1 << seat
    play.rows[play.row_count].forfeits = play.hand.forfeits
    play.seating.seats[seat] = play.hand.greedy


@inline
def _start_game(play: Schedule) -> None:
    lineup, hand = play.lineups[play.lineup], play.hand
    play.deal = lineup.deals[play.order]
    board = lineup.first_board + play.round * lineup.board_step + play.deal * lineup.deal_step
    key = play.key = random_streams.board_key(play.seed, board)
    shoe = play.shoes[play.deal]
    if key != shoe.key or lineup.rules.deck_size != shoe.deck_size:
        shoe.known, shoe.key, shoe.deck_size = 0, key, lineup.rules.deck_size
    hand.rules = lineup.rules
    hand.number = hand.forfeits = play.sealed = play.seating.told = 0
    hand.dealer = play.rows[play.row_count].dealer = first_dealer(key, hand.rules.players)
    for seat in range(hand.rules.players):
        hand.scores[seat] = 0
        play.seated[seat] = lineup.entrants[play.orders[order_index(hand.rules.players, play.order, seat)]]
        entrant = play.entrants[play.seated[seat]]
        play.sealed |= entrant.sealed << seat
        play.seating.seats[seat] = entrant.seat
        play.seating.seats[seat].memory = play.memories[seat]
        copy_bytes(play.memories[seat], entrant.seat.memory, entrant.memory_size)
        if play.game >= entrant.disqualified_from:
            forfeit(play, seat)
    play.watched = lineup.watched != 0 or play.game == play.watched_game


@inline
def _deal(play: Schedule) -> None:
    hand, shoe = play.hand, play.shoes[play.deal]
    deck = shoe.decks[hand.number if hand.number < _DECKS_KEPT else _DECKS_KEPT]
    if hand.number >= shoe.known:
        shuffle_deck(deck, hand.rules.deck_size, play.key, hand.number)
        shoe.known += hand.number < _DECKS_KEPT
    hand.stock = deck.cards
    seed_hand(hand, play.key, play.sealed)
    seam.deal(hand, hand.dealer)


@inline
def _tally_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    now, habits, won = hand.now, entrant.habits, hand.winner == seat
    habits.hands += 1
    habits.hands_won += won
    habits.points_won += won * now.points
    habits.points_conceded += conceded(hand, seat)
    habits.discards_taken += now.discards_taken[seat]
    count_in(entrant.hand_points, won * now.points)
    seam.count_seat(hand, seat, entrant)


@inline
def _log_hand(play: Schedule) -> None:
    count = play.hand.now.move_count
    if not play.hand.number:
        play.log_stop = play.log_size + play.log_ends[play.row_count]
    if play.log_size + count <= play.log_stop:
        copy_bytes(address_of(play.log) + 8 * play.log_size, address_of(play.hand.history), 8 * count)
        play.log_size += count
    play.log_ends[play.row_count] = play.log_size


@inline
def tally_hand(play: Schedule) -> None:
    hand, now, row = play.hand, play.hand.now, play.rows[play.row_count]
    row.hands += 1
    row.turns += now.turn
    row.stalemates += now.stalemate
    row.scored_hands += hand.winner != NOBODY
    row.leader_hands += hand.winner == first_mover(hand)
    seam.count_hand(hand, row)
    count_in(play.lineups[play.lineup].hand_turns, now.turn)
    for seat in range(0 if row.forfeits else hand.rules.players):  # A hand with a stand-in shows nobody's habits.
        if not now.not_dealt >> seat & 1:
            _tally_seat(hand, seat, play.entrants[play.seated[seat]])


@inline
def _note_deficits(hand: Hand, row: Row) -> None:
    best, out = standing_of(hand, lowest_bit(leaders(hand, 0))), eliminated(hand)
    for seat in range(hand.rules.players):
        if not out >> seat & 1:
            row.behind[seat] = max(row.behind[seat], min(best - standing_of(hand, seat), 0xFFFF))


@inline
def _end_game(play: Schedule) -> None:
    hand, row = play.hand, play.rows[play.row_count]
    for seat in range(hand.rules.players):
        row.scores[seat] = hand.scores[seat]
    row.winners = leaders(hand, row.forfeits)
    play.row_count += 1
    play.game += 1
    play.order += 1
    if play.order == play.lineups[play.lineup].seatings:
        play.order = 0
        play.lineup += 1
        if play.lineup == play.lineup_count:
            play.lineup = 0
            play.round += 1


@KernelForEachGame
def advance(play: Schedule) -> int:
    """Plays games until game `play.stop`, or until Python is needed. Returns the reason for stopping."""
    hand = play.hand
    while True:
        event = 0
        if play.stage == START_GAME:
            if play.game == play.stop:
                return FINISHED
            _start_game(play)
            play.stage, event = _DEAL, GAME_STARTED
        elif play.stage == _DEAL:
            # Python sees Ctrl-C only between calls.
            if play.hands_until_pause <= 0:
                return PAUSED
            play.hands_until_pause -= 1
            _deal(play)
            play.stage = _PLAY
        elif play.stage == _PLAY:
            reason = seam.play_hand(hand, play.seating)
            if reason:
                return reason
            tally_hand(play)
            if play.logging:
                _log_hand(play)
            play.stage, event = _CLOSE_HAND, HAND_ENDED
        elif game_over(hand):
            _end_game(play)
            play.stage, event = START_GAME, GAME_ENDED
        else:
            if play.noting_deficits:
                _note_deficits(hand, play.rows[play.row_count])
            hand.number += 1
            hand.dealer = seam.next_dealer(hand)
            play.stage = _DEAL
        if play.watched and event:
            return event
