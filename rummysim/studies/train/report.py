"""The report of `train` shows how good the bot became, and its win rate during training."""

from rummysim.common.text import counted, listed
from rummysim.report import habits, who_wins
from rummysim.report.document import Picture, Section
from rummysim.report.one_run import Report
from rummysim.studies.train.results import BASELINE, TRAINED, Training


def _history_sections(run: Training) -> list[Section]:
    history = run.history
    if len(history) < 2:
        return []
    rates = history["win_rate"]
    content = {
        "games": history["games"],
        "rates": rates,
        "band": (history["ci_low"], history["ci_high"]),
        "target": None,
    }
    caption = (
        f"The win rate against {listed(list(run.settings.league) or run.opponents)} as training went on, with 95% "
        "intervals. The learner tries other moves than its best, so the finished bot does better."
    )
    alt = f"The win rate going from {rates.iloc[0]:.0%} to {rates.iloc[-1]:.0%}."
    return [Section("The training", [Picture("progress", caption, alt, "search_progress", lambda: content)])]


class TrainingReport(Report[Training]):
    def method(self) -> str:
        return f"The {self.words.plural.lower()} come from boards that training never saw, under the rules given."

    def title(self) -> str:
        return f"Training a bot {'by self-play' if self.run.self_play else 'against ' + listed(self.run.opponents)}"

    def contenders(self) -> list[int]:
        return [TRAINED, BASELINE]

    def watched(self) -> list[int]:
        return [TRAINED]

    def descriptions(self) -> dict[str, str]:
        start = "from nothing" if self.run.settings.from_scratch else f"starting from {self.run.labels[BASELINE]}"
        return super().descriptions() | {self.run.labels[TRAINED]: f"The bot that this run trained, {start}."}

    def comparable(self) -> dict[str, int]:
        return {self.run.labels[TRAINED]: TRAINED}

    def games_played(self) -> int:
        return super().games_played() + self.run.training_games

    def progress(self) -> str:
        run = self.run
        if run.plan.rounds:
            return super().progress()
        return f"training has played {counted(run.training_games, 'game')}, of a budget of {run.settings.budget:,}"

    def other_files(self) -> list[str]:
        return [f"The trained strategy is {self.run.strategy}"]

    def without_games(self) -> tuple[list[str], list[Section]]:
        return ["There is no checked bot yet."], _history_sections(self.run)

    def verdict(self) -> list[str]:
        run, baseline, words = self.run, self.run.labels[BASELINE], self.words
        wins = (
            f"The trained bot {words.does(run.after)} against {listed(run.opponents)}, "
            "on boards that training never saw."
        )
        wins += who_wins.wins_beside(run, TRAINED) + (
            f" Par is {who_wins.par_of(run, run.plan.seats)}{words.basis}."
            if run.self_play
            else f" {baseline} {words.verb} {words.unit.value(run.before)} there."
        )
        change = words.change.in_words(run.gain, words.short_gain)
        if run.gain.above(0):
            gain = f"Training gained {words.change.in_words(run.gain, words.gain)} on {baseline}."
        elif run.gain.below(0):
            cure = (
                "The strategy file keeps the old weights."
                if run.kept_old
                else "Give it more --games, or --from champion."
            )
            gain = f"No gain on {baseline}: the trained bot does worse, with a change of {change}. {cure}"
        else:
            gain = f"No gain on {baseline}: the change of {change} is within the noise."
        return [wins, gain] if run.settings.from_scratch else [gain, wins]

    def sections(self) -> list[Section]:
        sides = (TRAINED, BASELINE)
        rates = who_wins.section_without_pictures(self.run, sides)
        return [rates, *_history_sections(self.run), habits.section(self.run, sides, self.leaders(), brief=0)]
