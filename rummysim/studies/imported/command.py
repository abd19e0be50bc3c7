"""This module defines the `import` command."""

from pathlib import Path
from typing import Annotated

from rummysim.cli.options import (
    RUN_FOLDER,
    AsJson,
    CommonOptions,
    KeepGoing,
    Note,
    ObjectiveName,
    RecordRules,
    ReportFile,
    RuleList,
    argument,
    option,
)


def import_records(
    files: Annotated[list[str], argument("FILE...", "Game records as JSON, folders of them, or - for standard input.")],
    out: Annotated[str | None, option("--out", metavar="DIR", help=RUN_FOLDER)] = None,
    keep_going: KeepGoing = False,
    rules: RecordRules = None,
    rule: RuleList = None,
    objective: ObjectiveName = None,
    report: ReportFile = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Make a run of games that were played elsewhere."""
    common = CommonOptions(rules=rules, rule=rule, report=report, note=note, as_json=as_json)
    usual = common.options.rules
    from rummysim.runs.store.folder import fresh_path
    from rummysim.studies.imported import study
    from rummysim.studies.run_study import show_and_report

    path = fresh_path("import") if out is None else Path(out)
    if out is None:
        path.rmdir()  # A failed import must leave no folder behind.
    run = study.import_records(files, path, rules=usual, objective=objective, keep_going=keep_going, progress=True)
    show_and_report(common, run)


COMMAND = "import", import_records
