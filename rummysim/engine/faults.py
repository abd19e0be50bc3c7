"""A fault is the reason why a move is refused. These are the faults that all games share."""

(
    LEGAL,
    HAND_OVER,
    DRAW_FIRST,
    DRAWN_ALREADY,
    NOT_HELD,
    NOT_A_MELD,
    NO_SUCH_MELD,
    DOES_NOT_FIT,
    JUST_TAKEN,
    NOT_NOW,
    FIRST_OWN_FAULT,
) = range(11)

SHARED_FAULTS = {
    HAND_OVER: "the hand is over",
    DRAW_FIRST: "a turn starts with a draw",
    DRAWN_ALREADY: "a turn has only one draw",
    NOT_HELD: "a player can only play cards from their own hand",
    NOT_A_MELD: "a meld is three or more cards of one rank, or of one suit in sequence",
    NO_SUCH_MELD: "there is no such meld on the table (they count from 0)",
    DOES_NOT_FIT: "a lay-off must leave the meld a set or a run",
    JUST_TAKEN: "the card just taken from the discard pile may not go back",
    NOT_NOW: "that kind of move cannot be made at this point of the turn",
}
