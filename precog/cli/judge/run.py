"""`precog judge`."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import DryRun, MaxCalls
from precog.cli.judge.study_options import SweepFile
from precog.core.errors import InputError, PrecogError

app = typer.Typer(help="Run LLM judges on your items, each cell forecast before it runs.", rich_markup_mode=None)

_ADDRESS = re.compile(r"auto|local|\w+://\S+|[\w.\[\]:-]+:\d+")


class _WithOptionalAddress(typer.core.TyperCommand):
    """Typer has no flag whose value may be left out."""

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
        typer.Option("--retry-too-long", help="Ask again what was too long, as after enlarging a server's context."),
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Run local models on a Ray cluster; by default, this machine."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Copies of a judge for --ray: one a GPU, or else a machine.")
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
        estimate = estimate_sweep(sweep)
        output.warn(estimate.warnings)
        output.print_json(estimate.model_dump(mode="json")) if as_json else judge_view.show_estimate(estimate)
        return
    with (
        cluster(ray, workers) if ray else nullcontext(open_engine) as opener,
        Caller(max_calls=max_calls, retry_too_long=retry_too_long, opener=opener) as caller,
        progress_bar() as progress,
    ):
        result = run_sweep(sweep, caller, progress, race=race, within=within)
    output.warn(result.warnings)
    output.print_json(result.model_dump(mode="json")) if as_json else judge_view.show_result(result)
    if causes := list(dict.fromkeys(cell.error for cell in result.cells if cell.error)):
        for cause in causes[1:10]:
            output.progress(f"error: {cause}")
        unfinished = sum(bool(cell.error) for cell in result.cells)
        raise PrecogError(f"{causes[0]}. Unfinished cells: {unfinished:,}; the same command goes on from here")


@app.command()
def report(
    sweep: SweepFile,
    destination: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The page. By default, SWEEP.html.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your rows with verdicts and reasons, as .csv, .xlsx, .jsonl or .parquet."),
    ] = None,
    items: Annotated[int | None, typer.Option(min=0, metavar="N", help="Items shown behind each cell.")] = None,
    as_json: output.Json = False,
) -> None:
    """Write one HTML page about a sweep that has run. It makes no calls."""
    from precog.cli.progress_bar import progress_bar
    from precog.planning.sweeps.reports import report_sweep

    with progress_bar("reading the stored replies"):
        result, written = report_sweep(sweep, destination or Path(f"{sweep.stem}.html"), export, items)
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json") | {"files": [*map(str, written)]})
    else:
        for path in written:
            output.say(f"Wrote {path}")
