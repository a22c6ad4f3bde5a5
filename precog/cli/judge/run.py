"""`precog judge run` and `precog judge report`."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from precog.cli import output
from precog.cli.judge.shared import present
from precog.cli.judge.study_options import SweepFile
from precog.cli.options import DryRun, MaxCalls
from precog.core.errors import InputError, PrecogError

app = typer.Typer(help="Run LLM judges on your items, and forecast their accuracy first.", rich_markup_mode=None)

_MOST_CAUSES = 10
_ADDRESS = re.compile(r"auto|local|\w+://\S+|[\w.\[\]:-]+:\d+")


class _WithOptionalAddress(typer.core.TyperCommand):
    """A command whose `--ray` may stand without an address. Typer has no flag whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--ray" in args:
            after = args.index("--ray") + 1
            if not _ADDRESS.fullmatch("".join(args[after : after + 1])):
                args = [*args[:after], "local", *args[after:]]
        return super().parse_args(ctx, args)


@app.command(cls=_WithOptionalAddress)
def run(
    sweep: SweepFile,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    race: Annotated[bool, typer.Option("--race", help="Find the best judge with fewer calls.")] = False,
    within: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Pick the cheapest judge this close to the best.")
    ] = None,
    retry_too_long: Annotated[
        bool,
        typer.Option("--retry-too-long", help="Send prompts that were too long again, as after a context has grown."),
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Run local models on a Ray cluster; by default, this machine."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Run N copies of a judge with --ray. By default, each GPU or machine has one."
        ),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Judge every cell of a sweep. Replies are stored as they arrive, so the same command resumes."""
    from precog.cli.judge import view as judge_view
    from precog.cli.progress_bar import progress_bar
    from precog.engines.calls.caller import Caller
    from precog.engines.calls.ray_cluster import cluster
    from precog.engines.opening import open_engine
    from precog.planning.sweeps.service import estimate_sweep, run_sweep

    if workers and not ray:
        raise InputError("--workers is for a cluster; add --ray")
    if dry_run:
        present(estimate_sweep(sweep), as_json, judge_view.show_estimate)
        return
    with (
        cluster(ray, workers) if ray else nullcontext(open_engine) as opener,
        progress_bar() as progress,
        Caller(max_calls=max_calls, progress=progress, retry_too_long=retry_too_long, opener=opener) as caller,
    ):
        result = run_sweep(sweep, caller, race=race, within=within)
    present(result, as_json, judge_view.show_result)
    causes = list(dict.fromkeys(cell.error for cell in result.cells if cell.error))
    if causes:
        for cause in causes[1:_MOST_CAUSES]:
            output.progress(f"error: {cause}")
        unfinished = sum(bool(cell.error) for cell in result.cells)
        raise PrecogError(f"{causes[0]}. Unfinished cells: {unfinished:,}; the same command goes on from here")


@app.command()
def report(
    sweep: SweepFile,
    destination: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the page here, and not to SWEEP.html.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Also write your rows with their verdicts, as .csv, .xlsx, .jsonl or .parquet."
        ),
    ] = None,
    items: Annotated[int | None, typer.Option(min=0, metavar="N", help="Show N items behind each cell.")] = None,
    as_json: output.Json = False,
) -> None:
    """Write one HTML page about a sweep that has run. It makes no calls."""
    from precog.cli.progress_bar import progress_bar
    from precog.planning.sweeps.reports import report_sweep

    with progress_bar("reading the stored replies"):
        result, written = report_sweep(sweep, destination or Path(f"{sweep.stem}.html"), export, items)
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json") | {"files": [str(path) for path in written]})
    else:
        for path in written:
            output.say(f"Wrote {path}")
