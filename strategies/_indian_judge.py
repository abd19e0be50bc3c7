"""Lists the options of a decision in Indian rummy, for the same networks that rate those of the other games."""

from rummysim.bot import Cards, View, best_discard, can_go_out, deadwood, distance, has_pure, improving, pure_outs

from ._features import OPTION
from ._indian_features import Table, describe_kept, describe_situation, describe_thrown
from ._judge import Judge, Options


class IndianJudge(Judge):
    """To drop has the network that lays or knocks in the other games."""

    def __init__(self) -> None:
        super().__init__()
        self.table = Table()

    def look(self, view: View, hand: Cards) -> None:
        self.table.update(view)
        describe_situation(view, self.table, self.situation)

    def shortlist(self, view: View, hand: Cards, allowed: Cards) -> Cards:
        """The discards that cost no distance, and the one that leaves the fewest points."""
        least, found = distance(view, hand), Cards() | best_discard(view, hand, allowed)
        for card in allowed - view.jokers:
            if card not in found and (self.sloppiness or distance(view, hand - card) == least):
                found |= card
        return found

    def weigh_discards(self, view: View, hand: Cards, candidates: Cards) -> Options:
        options = self.discards
        options.clear()
        for card in candidates:
            kept, thrown = hand - card, Cards() | card
            describe_kept(view, self.table, kept, options.inputs)
            describe_thrown(view, self.table, kept, thrown, options.inputs)
            options.add(thrown, len(kept) == view.rules.hand_size and can_go_out(view, kept))
        self.rate(options)
        return options

    def is_of_use(self, view: View) -> bool:
        """Whether the top discard does anything for the hand."""
        hand, top = view.hand, view.top
        if top in improving(view, hand) or deadwood(view, hand | top) < deadwood(view, hand):
            return True
        return top in view.jokers or (not has_pure(view, hand) and top in pure_outs(view, hand))

    def weigh_draws(self, view: View) -> Options:
        """The hand as it is, and the hand with the top card less its best discard."""
        options, with_top, others = self.draws, view.hand | view.top, view.hand - view.top - view.top
        self.look(view, view.hand)
        only = Cards() | best_discard(view, with_top, others)
        discards = self.weigh_discards(
            view, with_top, self.shortlist(view, with_top, others) if self.is_of_use(view) else only
        )
        options.clear()
        describe_kept(view, self.table, view.hand, options.inputs)
        describe_thrown(view, self.table, view.hand, Cards(), options.inputs)
        options.add(Cards(), False)
        options.inputs.repeat(discards.inputs, discards.best() * OPTION, OPTION - 2)
        options.inputs.put(distance(view, with_top) < distance(view, view.hand))
        options.add(Cards() | view.top, discards.finish >= 0, acts=True)
        self.rate(options)
        return options

    def weigh_drop(self, view: View) -> Options:
        """To play on, and to drop."""
        options, hand, inputs = self.commits, view.hand, self.commits.inputs
        may_take = view.top not in view.jokers or view.turn == 0 or bool(view.rules.take_jokers)
        with_top = hand | view.top if may_take else hand
        self.look(view, hand)
        options.clear()
        describe_kept(view, self.table, hand, inputs)
        inputs.put(distance(view, with_top) < distance(view, hand))
        inputs.put(has_pure(view, with_top) and not has_pure(view, hand))
        inputs.put(may_take and view.top in view.jokers)
        inputs.put(min(deadwood(view, with_top) - deadwood(view, hand), 0) / 20)
        inputs.put(view.drop_cost / 30)
        inputs.put(view.drop_cost + view.rules.first_drop >= self.table.need)
        options.add(Cards(), may_take and can_go_out(view, with_top))
        inputs.repeat(inputs, 0, OPTION - 1)
        options.add(hand, False, acts=True)
        self.rate(options)
        return options


def drop(view: View, me: IndianJudge) -> bool:
    return me.choose(view, me.weigh_drop(view)) == 1
