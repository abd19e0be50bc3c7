"""These sentences and tables say whether imported deals look rigged, and how large a bias could have been found."""

from rummysim.common.text import counted, listed
from rummysim.report.document import Block, Grid, Paragraph, Section
from rummysim.report.number_format import Number
from rummysim.studies.imported.fairness import CARDS, Check, Fairness
from rummysim.studies.imported.luck_tallies import TESTS

METHOD = (
    "The tests of the deals together call honest logs suspect at most 5% of the time, by a weighted Bonferroni "
    "correction. Hidden cards count as whatever would make the deals look fairest."
)
_RATES = {
    TESTS[0]: "first hands beat {} of the others at the table",
    TESTS[1]: "first hands beat {} of fairly dealt ones",
    TESTS[2]: "draws from the stock help {} of the time",
    TESTS[3]: "first hands in repeated deals beat {} of fairly dealt ones",
}
_KEY = (
    "Of two first hands, the one with less deadwood is the better. A draw helps if it is a joker, or melds or lays off "
    "without adding deadwood. Could find: the rate that the test would catch four times in five. p allows for the "
    "number of tests."
)
_MOST_NAMED, _MOST_LISTED = 2, 20


def _percent(rate: float | None) -> str:
    return Number("nothing" if rate is None else f"{rate:.1%}", value=rate)


def _p(check: Check) -> str:
    return Number("under 0.0001" if check.p < 0.0001 else f"{check.p:.2g}", value=check.p)


def _finding(check: Check) -> str:
    observed = _percent(check.observed)
    if check.test == CARDS:
        what = f"The cards in {check.who} are not evenly spread: {check.card} is there in {observed} of deals"
    else:
        what = f"{check.who}'s {_RATES[check.test].format(observed)}"
    return f"{what}, where {_percent(check.expected)} is fair (p: {_p(check)})."


def _reach(fairness: Fairness) -> str:
    """Says how large a bias of each kind the tests could have found, and which kinds they could not test."""
    found, missed = [], []
    for kind, tests in (("first hands", TESTS[:2]), ("draws", TESTS[2:3])):
        checks = [one for one in (*fairness.of_players, *fairness.of_seats) if one.test in tests and one.findable]
        if best := min(checks, key=lambda one: (tests.index(one.test), -one.count), default=None):
            rate = _RATES[best.test].format(_percent(best.findable))
            found.append(f"if {best.who}'s {rate} (fair: {_percent(best.expected)})")
        else:
            missed.append(kind)
    missed += [] if fairness.of_places else [f"the {CARDS}"]
    reach = f"They would probably have caught it {', or '.join(found)}. " * bool(found)
    return (reach + f"The logs show too little to test {listed(missed)}." * bool(missed)).strip()


def verdict(fairness: Fairness | None) -> str:
    if not fairness:
        return "The deals were not tested, as an earlier version imported them. Import the records again."
    repeats = (
        f" {fairness.repeats:,} of the {fairness.repeats + fairness.deals:,} deals had been dealt before, which fair "
        "shuffles hardly ever do. Unless deals are meant to be played again, as in duplicate play, find out why."
    ) * bool(fairness.repeats)
    if findings := fairness.findings:
        return " ".join(["The deals are suspect.", *map(_finding, findings[:_MOST_NAMED])]) + repeats
    if not any(check.findable for check in (*fairness.of_players, *fairness.of_seats, *fairness.of_places)):
        return "The logs show too few cards to test the deals." + repeats
    return f"No bias in the deals was found, in {counted(fairness.count, 'test')}. {_reach(fairness)}{repeats}"


def _grid(checks: list[Check]) -> Grid:
    rows = [
        [
            one.who,
            one.card or one.test,
            f"{one.count:,}",
            *map(_percent, (one.observed, one.expected, one.findable)),
            _p(one),
        ]
        for one in checks
    ]
    return Grid(["who", "test", "cases", "rate", "if fair", "could find", "p"], rows, (0, 1))


def sections(fairness: Fairness | None) -> list[Section]:
    if not (fairness and fairness.count):
        return []
    blocks: list[Block] = []
    if findings := fairness.findings:
        blocks += [Paragraph(f"{counted(len(findings), 'test')} of {fairness.count:,} failed:"), _grid(findings)]
        blocks.append(
            Paragraph(
                "That is evidence about these records, and not proof about the dealer. Records that were picked, such "
                "as only the games that someone lost, fail these tests too."
            )
        )
    brief = len(blocks) if len(findings) <= _MOST_LISTED else 0
    if luck := [*fairness.of_players, *fairness.of_seats]:
        blocks += [Paragraph("The luck of the busiest players, and of the seats:"), _grid(luck), Paragraph(_KEY)]
    if places := sorted(fairness.of_places, key=lambda check: check.p):
        count, least = counted(len(places), "place"), min((one.findable or 0) / one.expected for one in places)
        text = (
            f"The cards were counted in {count} of the deck, where the lowest p is {_p(places[0])}. "
            f"At best, that would find a card that comes {least:.2g} times as often as it should."
        )
        blocks.append(Paragraph(text))
    return [Section("Are the deals fair?", blocks, brief)]
