"""The flags and the steps that `precog judge run` and `precog judge compare` have in common."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from precog.cli import output
from precog.cli.judge.job_options import job_for
from precog.cli.judge.shared import present
from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.planning.jobs.results import JobResult
    from precog.planning.jobs.service import JobRequest

JudgedTable = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write your rows with their verdicts, as a table."),
]
FailUnder = Annotated[
    float | None,
    typer.Option(metavar="SCORE", help="Exit with status 1 if the score, of 100, is lower. Unjudged rows fail."),
]
RetryTooLong = Annotated[
    bool,
    typer.Option("--retry-too-long", help="Send prompts that were too long again, as after a context has grown."),
]
Ray = Annotated[
    str | None, typer.Option(metavar="[ADDRESS]", help="Run local models on a Ray cluster; by default, this machine.")
]
Workers = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="Run N copies of a judge with --ray. By default, each GPU or machine has one."
    ),
]

_MOST_CAUSES = 10
_ADDRESS = re.compile(r"auto|local|\w+://\S+|[\w.\[\]:-]+:\d+")


class WithOptionalAddress(typer.core.TyperCommand):
    """A command whose `--ray` may stand without an address. Typer has no flag whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--ray" in args:
            after = args.index("--ray") + 1
            if not _ADDRESS.fullmatch("".join(args[after : after + 1])):
                args = [*args[:after], "local", *args[after:]]
        return super().parse_args(ctx, args)


def run_job(context: typer.Context, request: "JobRequest") -> None:
    """Run the job that a command's flags describe and print its result, or print its estimate in a dry run."""
    from precog.cli.judge import view
    from precog.cli.progress_bar import progress_bar
    from precog.engines.calls.caller import Caller
    from precog.engines.calls.ray_cluster import cluster
    from precog.engines.opening import open_engine
    from precog.planning.jobs.service import JobRun, estimate_job

    flags = context.params
    if flags["workers"] and not flags["ray"]:
        raise InputError("--workers is for a cluster; add --ray")
    job = job_for(context)
    if flags["dry_run"]:
        present(estimate_job(job, request), flags["as_json"], view.show_estimate)
        return
    with (
        cluster(flags["ray"], flags["workers"]) if flags["ray"] else nullcontext(open_engine) as opener,
        progress_bar("reading the rows") as progress,
        Caller(
            max_calls=flags["max_calls"], progress=progress, retry_too_long=flags["retry_too_long"], opener=opener
        ) as caller,
    ):
        result = JobRun(job, caller, request).judge()
    conclude(result, flags["as_json"])


def conclude(result: "JobResult", as_json: bool) -> None:
    """Print a job's result. Then fail if it is unfinished, or has not passed a gate."""
    from precog.cli.judge import view

    present(result, as_json, view.show_result)
    causes = list(dict.fromkeys(cell.error for cell in result.cells if cell.error))
    if not causes and not result.failed_gates:
        return
    first, *others = causes or result.failed_gates
    for other in others[:_MOST_CAUSES]:
        output.progress(f"error: {other}")
    if causes:
        unfinished = sum(bool(cell.error) for cell in result.cells)
        raise PrecogError(f"{first}. Unfinished cells: {unfinished:,}; the same command goes on from here")
    raise PrecogError(first)
