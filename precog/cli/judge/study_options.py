"""The flags of the commands that study the judges of a sweep or a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.judge.job_options import job_for
from precog.cli.options import show_estimate

if TYPE_CHECKING:
    from precog.judging.cells.cell import Panelist
    from precog.judging.sweep.studies import Study

Judges = Annotated[
    list[str] | None,
    typer.Option(
        "--judge", metavar="NAME", help="Name a table's judge, or use only this one of a sweep's. Repeatable."
    ),
]
Budgets = Annotated[
    list[str] | None,
    typer.Option(
        "--budget", metavar="JUDGE=TOKENS", help="Use this budget, not the sweep's first. It can be repeated."
    ),
]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Also write an HTML page.")]


@contextmanager
def study_for(context: typer.Context, *destinations: Path | None) -> Iterator[tuple["Study", list["Panelist"]]]:
    """Open the study that a command's flags name, with its judges. After a dry run, print the estimate.

    The `destinations` are the files that the command will write, none of which may be an input.
    """
    from precog.cli.progress_bar import progress_bar
    from precog.core.io.pages import check_page_path
    from precog.engines.calls.caller import Caller
    from precog.judging.sweep.build import check_destinations
    from precog.judging.sweep.studies import open_study

    flags = context.params
    if flags["report"]:
        check_page_path(Path(flags["report"]))
    budgets = output.pairs(flags["study_budgets"], "--budget", "large=8192", last=True)
    with (
        progress_bar() as progress,
        Caller(max_calls=flags["max_calls"], is_dry_run=flags["dry_run"], progress=progress) as caller,
    ):
        study = open_study(job_for(context), caller)
        gates = [Path(flags["gates"])] if flags.get("gates") else []
        check_destinations(destinations, study.files + gates)
        yield study, study.agents(flags["study_judges"] or (), budgets)
    if flags["dry_run"]:
        show_estimate(caller.estimate, flags["as_json"])
