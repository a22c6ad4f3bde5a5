"""The flags of the commands that study the judges of a sweep."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options

if TYPE_CHECKING:
    from precog.judging.cells.cell import Panelist
    from precog.judging.sweep.studies import Study

SweepFile = Annotated[Path, typer.Argument(metavar="SWEEP.yaml", help="Names judges, datasets and budgets.")]
Dataset = Annotated[str | None, typer.Option("--dataset", metavar="NAME", help="Which one, if the sweep has several.")]
Judges = Annotated[
    list[str] | None, typer.Option("--judge", metavar="NAME", help="Only this judge of the sweep. Repeatable.")
]
Budgets = Annotated[
    list[str] | None,
    typer.Option("--budget", metavar="JUDGE=TOKENS", help="In place of the sweep's first budget. Repeatable."),
]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Also write an HTML page.")]


@contextmanager
def study_for(context: typer.Context, *destinations: Path | None) -> Iterator[tuple["Study", list["Panelist"]]]:
    """From the command's flags. After a dry run it prints the estimate."""
    from precog.cli.progress_bar import progress_bar
    from precog.core.io.pages import check_page_path
    from precog.engines.calls.caller import Caller
    from precog.judging.sweep.build import check_destinations
    from precog.judging.sweep.studies import open_study

    flags = context.params
    if flags["report"]:
        check_page_path(Path(flags["report"]))
    budgets = output.pairs(flags["budgets"], "--budget", "large=8192", last=True)
    with Caller(max_calls=flags["max_calls"], offline=flags["dry_run"]) as caller, progress_bar() as progress:
        study = open_study(Path(flags["sweep"]), flags["dataset"], caller, progress)
        check_destinations(destinations, [*study.files, *map(Path, filter(None, [flags.get("gates")]))])
        yield study, study.agents(flags["judges"] or (), budgets)
    if flags["dry_run"]:
        llm_options.show_estimate(study.estimate, flags["as_json"])
