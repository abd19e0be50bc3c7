# Finite state machine bot. Has 3 moods.
#   sneaky - hold everything and try to go rummy for double points
#   normal - lay melds
#   panic  - opponent is about to go out
import random

from rummysim.bot import BEST, GO_OUT, PILE, STOCK, layable, loose, outs

CONFIG = {
    "sneaky": {"lay": GO_OUT, "point_weight": 0.2, "take_below": 0},
    "normal": {"lay": BEST, "point_weight": 0.6, "take_below": 0},
    "panic": {"lay": BEST, "point_weight": 3.0, "take_below": 3},
}

TRASH_TALK = ["too easy", "gg", "calculated", "thanks for the cards"]


class MoodBot:
    def __init__(self):
        self.mood = "sneaky"
        self.losses_in_a_row = 0
        self.stats = {"wins": 0, "losses": 0, "mood_changes": []}

    def change(self, mood, view):
        if mood != self.mood:
            self.stats["mood_changes"].append((view.hand_number, view.turn, mood))
            self.mood = mood

    def think(self, view):
        smallest = min(n for seat, n in enumerate(view.hand_sizes) if seat != view.seat)
        match self.mood:
            case "sneaky":
                if smallest <= 3:
                    self.change("panic", view)
                elif view.turn > 12 or not view.rummy_possible:
                    self.change("normal", view)
            case "normal":
                if smallest <= 2 or view.stock < 4:
                    self.change("panic", view)
            case _:
                pass

    def draw(self, view):
        self.think(view)
        if view.top in layable(view, view.hand | view.top):
            return PILE
        if view.top.points < CONFIG[self.mood]["take_below"] and view.hand.highest.points > 6:
            return PILE
        return STOCK

    def lay(self, view):
        return CONFIG[self.mood]["lay"]

    def discard(self, view):
        junk = loose(view, view.hand) & view.allowed
        if not junk:
            junk = view.allowed

        def badness(card):
            kept = len(outs(view, junk - card) & view.unseen)
            return kept * 2 + card.points * CONFIG[self.mood]["point_weight"]

        return max(junk, key=badness)

    def hand_ended(self, view):
        if view.winner == view.seat:
            self.stats["wins"] += 1
            self.losses_in_a_row = 0
            print(random.choice(TRASH_TALK).upper() + "!" * self.stats["wins"])
        else:
            self.stats["losses"] += 1
            self.losses_in_a_row += 1
        self.mood = "normal" if self.losses_in_a_row >= 2 else "sneaky"
