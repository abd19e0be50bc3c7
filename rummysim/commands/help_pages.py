"""This module lays out `--help`, and refuses an option that is wrongly repeated."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperGroup

from rummysim.common.errors import InputError

_JOBS = {
    "Simulate match-ups": ("simulate", "tournament", "compare", "sweep", "balance", "resume"),
    "Report and look into results": ("report", "replay", "review", "export"),
    "Write and improve a bot": ("new", "check", "tune", "train", "advise", "play"),
    "Connect an app": ("import", "verify", "serve", "ship"),
    "Look up": ("strategies", "rules"),
}


class Group(TyperGroup):
    """A `Group` lists the commands in `--help` by their purpose."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        others = [name for name in self.commands if not any(name in names for names in _JOBS.values())]
        for job, names in (_JOBS | ({"Other": tuple(others)} if others else {})).items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].help) for name in names])


class Command(TyperCommand):
    """A `Command` shows its arguments without Python types, and refuses a single-valued option that is repeated."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            given = Counter(self.make_parser(ctx).parse_args(list(args))[2])
            for param in (param for param, count in given.items() if count > 1):
                if not (param.multiple or getattr(param, "is_flag", False)):
                    raise InputError(f"{param.opts[0]} is given {given[param]} times, and takes one value. Keep one.")
        return super().parse_args(ctx, args)

    def _arguments(self) -> list[Any]:
        return [param for param in self.params if param.param_type_name == "argument"]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(param.metavar for param in self._arguments()), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(param.metavar, param.help) for param in self._arguments()]
        options = [param.get_help_record(ctx) for param in self.get_params(ctx) if param not in self._arguments()]
        for title, rows in (("Arguments", arguments), ("Options", options)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
