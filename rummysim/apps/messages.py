"""This module rebuilds the state of a hand from one message of the protocol."""

from ctypes import Structure
from typing import Annotated

from rummysim.apps.read_cards import Listed, list_cards, read_card, read_cards, read_meld, read_move
from rummysim.apps.reader import (
    Reader,
    enter,
    find,
    next_item,
    next_word,
    piece_is,
    place_in,
    read_number,
    read_numbers,
    refuse_piece,
    require,
    word_is,
)
from rummysim.engine import hidden_cards, seam
from rummysim.engine.cards import RANKS
from rummysim.engine.clues import Clues, Traits, bit_of
from rummysim.engine.copies import clear_hand
from rummysim.engine.hidden_cards import HiddenCards
from rummysim.engine.masks import ANY_CARD, JOKER, first_card
from rummysim.engine.moves import MELD, cards_in, goes_on_pile
from rummysim.engine.multisets import minus, size_of
from rummysim.engine.scoring import eliminated
from rummysim.engine.snapshot import complete_snapshot
from rummysim.engine.state import MOST_MELDS, MOST_SEATS, OVER, Hand, HouseRules, PerSeat
from rummysim.engine.steps import cards_held, needs_restock, restock
from rummysim.engine.text import refuse
from rummysim.engine.wide_melds import wild_cards
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of, address_of_text, copy_bytes, count_bits, lowest_bit

_MOST_POINTS = 10**9


@record
class Message(Structure):
    """A `Message` is a message with what the game's first message has said, and the hand that it describes."""

    reader: Reader
    traits: Traits
    rules: Annotated[list[HouseRules], HouseRules * (MOST_SEATS + 1)]  # By players, with 0 players if they do not suit.
    players: int  # Or 0, if the game's message has not said.
    seat: int
    hidden: HiddenCards
    hand: Hand


@record
class _BySeat(Structure):
    first: PerSeat
    second: PerSeat


@subroutine
def _begin(message: Message) -> int:
    """Starts the hand with its rules, scores, number and dealer. Returns the bot's seat."""
    reader, hand, players = message.reader, message.hand, message.players or 2
    if find(reader, "rules"):
        refuse(reader.error, "'rules' is only read from a game message. Move it there.")
    if find(reader, "hand_sizes"):
        players = 0
        while next_word(reader):
            players += 1
        _confirm(reader, message.players in (0, players))
    if players > MOST_SEATS or not message.rules[players].players:
        refuse(reader.error, "These rules are not for a table of %d.", players)
    clear_hand(hand)
    hand.rules = message.rules[players]
    read_numbers(reader, "scores", hand.scores, players, -_MOST_POINTS * hand.rules.zero_sum, _MOST_POINTS)
    hand.number = read_number(reader, "hand_number", hand.rules.max_hands - 1, 0)
    hand.dealer = read_number(reader, "dealer", players - 1, 0)
    if message.traits.cards_cut:
        require(reader, "cut", "the card that makes its rank wild")
        hand.now.cut = read_card(reader, "cut")
        if find(reader, "wild") and next_word(reader):
            rank = 9 if word_is(reader, "10") else place_in(RANKS, reader.letters[reader.word])
            _confirm(reader, rank == lowest_bit(wild_cards(hand.now.cut)))
    seat = read_number(reader, "seat", players - 1, message.seat)
    if seat >= players:
        refuse(reader.error, "A table of %d has no seat %d. Seats count from 0.", players, seat)
    return seat


@subroutine
def _read_by_seat(reader: Reader, players: int, once: list[int], more: list[int]) -> None:
    cards, seat = Listed(), 0
    enter(reader)
    while next_item(reader):
        list_cards(reader, cards)
        if seat < players:
            once[seat], more[seat] = cards.once, cards.more
        seat += 1
    if seat != players:
        refuse(reader.error, "'%s' takes a list of %d lists of cards.", reader.key, players)


@subroutine
def _find_a_deck(message: Message, shown: _BySeat) -> None:
    """Finds cards that fit the moves, and what is shown of each seat."""
    reader, hand, hidden, cuts = message.reader, message.hand, message.hidden, message.traits.cards_cut
    if not (find(reader, "dealer") and find(reader, "upcard")):
        refuse(reader.error, "'moves' needs 'dealer' and 'upcard' beside it.")
    playing, upcard = hand.rules.players - count_bits(eliminated(hand)), read_card(reader, "upcard")
    if playing < 2:
        refuse(reader.error, "With these scores the game is over, since target is %d.", hand.rules.target)
    more = upcard & hand.now.cut
    if minus(upcard | hand.now.cut, 1 << 13 if more == JOKER else more, hand.rules.deck_once, hand.rules.deck_more)[0]:
        refuse(reader.error, "The upcard cannot be %c with the decks and jokers of these rules.", upcard)
    hidden.error = address_of(reader.error)
    hidden_cards.start_deck(hidden, hand.rules)
    hidden_cards.name_card(hidden, playing * hand.rules.hand_size, hand.now.cut)
    hidden_cards.name_card(hidden, playing * hand.rules.hand_size + cuts, upcard)
    hidden_cards.deal_hidden(hidden, hand.dealer, eliminated(hand), cuts)
    require(reader, "moves", "all of the hand's moves")
    enter(reader)
    while next_item(reader):
        hidden_cards.follow_move(hidden, read_move(reader))
    for seat in range(hand.rules.players):
        hidden_cards.show_held(hidden, seat, shown.first[seat], shown.second[seat])
    hidden_cards.fill_in(hidden, 0)


@subroutine
def _take_stock(message: Message, number: int, size: int) -> None:
    hand, hidden = message.hand, message.hidden
    start = address_of(hidden.filled) + hidden.stocks[number].start
    copy_bytes(address_of(hand.stock) + hand.rules.deck_size - size, start, size * (number < hidden.stock_count))


@subroutine
def _replay(message: Message, shown: _BySeat, is_ending: bool) -> None:
    """Has the state machine play the message's moves."""
    reader, hand, given = message.reader, message.hand, _BySeat()
    read_numbers(reader, "penalties", given.second, hand.rules.players, 0, _MOST_POINTS)
    for seat in range(hand.rules.players):  # The scores at the deal matter only where they put a player out.
        is_out = hand.scores[seat] - given.second[seat] >= hand.rules.target and not (is_ending and shown.first[seat])
        given.first[seat], hand.scores[seat] = (
            hand.scores[seat],
            hand.rules.target * is_out * hand.rules.penalty_scoring,
        )
    _find_a_deck(message, shown)
    _take_stock(message, 0, hand.rules.deck_size)
    seam.deal(hand, hand.dealer)
    find(reader, "moves")
    enter(reader)
    while next_item(reader):
        move = seam.as_recorded(hand, read_move(reader))
        if needs_restock(hand, move) and restock(hand):
            _take_stock(message, hand.now.restocks, hand.stock_size)
        fault = seam.apply(hand, move)
        if fault:
            refuse_piece(reader, "%q in 'moves' is not legal: %s.", message.traits.faults[fault])
    for seat in range(hand.rules.players if is_ending and not hand.rules.zero_sum else 0):
        if given.first[seat] < hand.scores[seat]:
            template = "'scores' takes those after the hand, in which seat %d got %p."
            refuse(reader.error, template, seat, hand.scores[seat])
    hand.scores = given.first
    seam.note_scores(hand)


@subroutine
def _confirm_held(message: Message, shown: _BySeat, seat: int) -> None:
    hand, once, more = message.hand, shown.first[seat], shown.second[seat]
    if size_of(once, more) != cards_held(hand, seat) and (once or not hand.now.unshown >> seat & 1):
        template = "With a hand_size of %d, the moves leave seat %d with %n, not %d."
        refuse(message.reader.error, template, hand.rules.hand_size, seat, cards_held(hand, seat), size_of(once, more))
    once, more = minus(once, more, hand.now.hands[seat], hand.now.more.hands[seat])
    if once:
        refuse(message.reader.error, "After these moves seat %d cannot hold %h.", seat, once, more)


@subroutine
def _read_table(reader: Reader, clues: Clues) -> bool:
    if not find(reader, "table"):
        return False
    enter(reader)
    while next_item(reader):
        clues.melds[min(clues.meld_count, MOST_MELDS - 1)] = read_meld(reader)
        clues.meld_count += 1
    return True


@subroutine
def _read_phase(reader: Reader, clues: Clues) -> None:
    clues.drawn = read_card(reader, "drawn")
    clues.has_drawn = clues.drawn != 0
    if find(reader, "phase"):
        clues.has_drawn, clues.showing = (
            piece_is(reader, address_of_text("play")),
            piece_is(reader, address_of_text("show")),
        )
        if not (clues.has_drawn or clues.showing or piece_is(reader, address_of_text("draw"))):
            refuse_piece(reader, "%q is not a phase. Use draw, play or show.")
    clues.knock_limit = read_number(reader, "knock_limit", 10, -1)
    clues.jokers_owed = read_number(reader, "jokers_owed", 4, 0)


@subroutine
def _read_legal(reader: Reader, hand: Hand, clues: Clues) -> None:
    """Notes what the legal moves tell of the turn so far. A card that may not be thrown has just been taken."""
    kept = hand.now.hands[hand.seat]
    if find(reader, "legal"):
        enter(reader)
        while next_item(reader):
            move = read_move(reader)
            clues.legal |= bit_of(move)
            kept &= ~(move & ANY_CARD) if goes_on_pile(move) else kept
    kept *= clues.legal != 0 and clues.has_drawn != 0 and not clues.jokers_owed
    clues.drawn = clues.drawn or first_card(kept)
    is_known = clues.drawn & hand.now.known[hand.seat] != 0
    clues.taken = kept != 0 or (is_known and not (clues.legal and hand.rules.tags))
    hand.now.melds_this_turn = clues.legal != 0 and not clues.legal >> MELD & 1


@subroutine
def _read_seats(message: Message, clues: Clues) -> None:
    reader, hand, players, given = message.reader, message.hand, message.hand.rules.players, _BySeat()
    require(reader, "hand_sizes", "the number of cards that each seat holds")
    read_numbers(reader, "hand_sizes", clues.hand_sizes, players, 0, 52)
    if find(reader, "known"):
        _read_by_seat(reader, players, hand.now.known, hand.now.more.known)
    says_who_plays = read_numbers(reader, "playing", given.first, players, 0, 1)
    for seat in range(players):
        clues.dropped |= (says_who_plays and not given.first[seat]) << seat
        full = hand.rules.hand_size + (seat == hand.seat and clues.has_drawn != 0)
        clues.has_laid |= (clues.hand_sizes[seat] < full) << seat
    for number in range(MOST_MELDS):
        clues.laid_by[number] = (hand.seat + 1) % players
    if message.traits.has_showdown and clues.meld_count and cards_held(hand, hand.seat) < hand.rules.hand_size:
        require(reader, "laid_by", "the seat that laid each meld, which says who has knocked")
    read_numbers(reader, "laid_by", clues.laid_by, min(clues.meld_count, MOST_MELDS), 0, players - 1)


@subroutine
def _read_snapshot(message: Message) -> None:
    reader, hand, now, cards, clues = message.reader, message.hand, message.hand.now, Listed(), Clues()
    require(reader, "discards", "the discard pile, with its top card last")
    list_cards(reader, cards)
    hand.pile, hand.pile_size = cards.bits, cards.count
    _read_table(reader, clues)
    _read_phase(reader, clues)
    _read_seats(message, clues)
    _read_legal(reader, hand, clues)
    now.restocks = read_number(reader, "restocks", _MOST_POINTS, 0)
    if not read_cards(reader, "restocked", cards) and now.restocks:
        refuse(reader.error, "'restocks' needs 'restocked', the cards of the latest restock. Send both, or neither.")
    now.restocked, now.more.restocked = cards.once, cards.more
    if now.cut:
        require(reader, "turn", "the number of turns so far, on which the cost of a drop depends")
    now.turn = read_number(reader, "turn", _MOST_POINTS, hand.rules.players * (clues.meld_count > 0))
    hand.upcard = read_card(reader, "upcard")
    clues.has_upcard = hand.upcard != 0
    complete_snapshot(hand, clues, message.traits, reader.error)


@subroutine
def _confirm(reader: Reader, agrees: bool) -> None:
    if not agrees:
        template = "'%s' does not fit the rest of the message, or the rules of the game message."
        refuse(reader.error, template, reader.key)


@subroutine
def _confirm_table(message: Message) -> None:
    reader, hand, cards, clues = message.reader, message.hand, Listed(), Clues()
    if read_cards(reader, "discards", cards):
        for place in range(max(cards.count, hand.pile_size)):
            _confirm(reader, cards.count == hand.pile_size and cards.bits[place] == hand.pile[place])
    if _read_table(reader, clues):
        _confirm(reader, clues.meld_count == hand.now.meld_count)
        for number in range(clues.meld_count):
            _confirm(reader, cards_in(clues.melds[number]) == (hand.melds[number], hand.melds_more[number]))
    _confirm(reader, read_number(reader, "stock", hand.rules.deck_size, hand.stock_size) == hand.stock_size)
    if read_numbers(reader, "hand_sizes", clues.hand_sizes, hand.rules.players, 0, 52):
        for seat in range(hand.rules.players):
            _confirm(reader, clues.hand_sizes[seat] == cards_held(hand, seat))


@subroutine
def read_hand_to_move(message: Message) -> None:
    """Makes the hand that a `move` message describes. If the message lacks `moves`, the hand has no history."""
    reader, hand, cards, shown, seat = message.reader, message.hand, Listed(), _BySeat(), _begin(message)
    require(reader, "hand", "the bot's cards")
    list_cards(reader, cards)
    if find(reader, "moves"):
        shown.first[seat], shown.second[seat] = cards.once, cards.more
        _replay(message, shown, False)
        _confirm_held(message, shown, seat)
    else:
        hand.seat, hand.now.hands[seat], hand.now.more.hands[seat] = seat, cards.once, cards.more
        _read_snapshot(message)
    if hand.phase == OVER:
        refuse(reader.error, "After these moves the hand is over, so there is no move to make.")
    if hand.seat != seat:
        refuse(reader.error, "After these moves it is the turn of seat %d, but the bot is seat %d.", hand.seat, seat)
    _confirm_table(message)
    seam.skip_idle_phase(hand)


@subroutine
def read_hand_that_ended(message: Message) -> None:
    """Makes the hand that a `hand_end` message describes, as the bot's seat is told of it."""
    reader, hand, shown, own = message.reader, message.hand, _BySeat(), _begin(message)
    require(reader, "hands", "the cards that each seat was left with")
    _read_by_seat(reader, hand.rules.players, shown.first, shown.second)
    require(reader, "scores", "each seat's score after the hand")
    _replay(message, shown, True)
    for seat in range(hand.rules.players):
        _confirm_held(message, shown, seat)
    if hand.phase != OVER:
        refuse(reader.error, "After these moves the hand is not over.")
    hand.seat = own
