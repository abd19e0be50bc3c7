# Rules my grandma uses
# 1. never pick up unless it makes three
# 2. dont break up a pair early
# 3. throw what they throw
# 4. when they are almost out dump the pictures
from rummysim.bot import *

turns = 0
pickups = 0


def draw(view):
    global turns, pickups
    turns = turns + 1
    card = view.top
    same = 0
    up1 = False
    up2 = False
    down1 = False
    down2 = False
    for c in view.hand:
        if c.rank == card.rank:
            same = same + 1
        if c.suit == card.suit and c.rank == card.rank + 1:
            up1 = True
        if c.suit == card.suit and c.rank == card.rank + 2:
            up2 = True
        if c.suit == card.suit and c.rank == card.rank - 1:
            down1 = True
        if c.suit == card.suit and c.rank == card.rank - 2:
            down2 = True
    if same >= 2:
        pickups += 1
        print("picked up", card, "for a set")
        return PILE
    elif (up1 == True and up2 == True) or (down1 == True and down2 == True) or (up1 and down1):
        pickups += 1
        print("picked up", card, "for a run")
        return PILE
    elif card in view.layoffs:
        return PILE
    else:
        return STOCK


def discard(view):
    cards = sorted(view.allowed)
    cards.reverse()

    # rule 4
    if view.hand_sizes[view.next_seat] <= 2:
        for c in cards:
            if c.rank in [JACK, QUEEN, KING]:
                return c

    # rule 2
    singles = []
    for c in cards:
        alone = True
        for d in view.hand:
            if c != d:
                if c.rank == d.rank:
                    alone = False
                if c.suit == d.suit and abs(c.rank - d.rank) == 1:
                    alone = False
        if alone:
            singles.append(c)

    # rule 3
    for c in singles:
        for d in view.thrown_by[view.next_seat]:
            if c.rank == d.rank:
                return c

    try:
        return singles[0]
    except:
        return cards[0]
