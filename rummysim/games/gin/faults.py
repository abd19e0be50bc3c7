"""These faults are the reasons for refusing a move that only gin rummy has."""

from rummysim.engine.faults import FIRST_OWN_FAULT, SHARED_FAULTS

(
    OFFER_OPEN,
    BOTH_PASSED,
    AT_THE_WALL,
    NO_LAST_KNOCK,
    MUST_KNOCK,
    TURN_UNFINISHED,
    NOTHING_IS_LAID,
    OVER_THE_LIMIT,
    NO_BIG_GIN,
    NOT_ALL_MELDED,
    SHOWDOWN,
    SPOILS_THE_KNOCK,
    LIMIT_NOT_MET,
    KNOCKER_LAYS_OFF,
    AGAINST_GIN,
    OWN_MELD,
    NOT_THE_KNOCKERS,
) = range(FIRST_OWN_FAULT, FIRST_OWN_FAULT + 17)

FAULTS = SHARED_FAULTS | {
    OFFER_OPEN: "the first upcard is still on offer, to take or to pass",
    BOTH_PASSED: "after two passes the first draw is from the stock",
    AT_THE_WALL: "the last two cards of the stock are never drawn",
    NO_LAST_KNOCK: "at the wall the discard may be taken only if a knock is then legal",
    MUST_KNOCK: "a player who takes the discard at the wall must knock",
    TURN_UNFINISHED: "a turn ends with a discard or a knock",
    NOTHING_IS_LAID: "in gin rummy nothing is laid before a knock",
    OVER_THE_LIMIT: "the cards kept would have more deadwood than the knock limit",
    NO_BIG_GIN: "a knock needs a card to discard, unless big_gin_bonus is set",
    NOT_ALL_MELDED: "big gin needs every card in a meld",
    SHOWDOWN: "after a knock, players only meld, lay off and pass",
    SPOILS_THE_KNOCK: "the knocker's melds must leave no more deadwood than the knock limit, or none after big gin",
    LIMIT_NOT_MET: "the knocker must first meld down to the knock limit, or all cards after big gin",
    KNOCKER_LAYS_OFF: "the knocker lays whole melds, and only the defender lays off",
    AGAINST_GIN: "there are no lay-offs against gin",
    OWN_MELD: "the defender lays off on the knocker's melds only",
    NOT_THE_KNOCKERS: "the knocker does not hold that, and must pass before the defender shows",
}
