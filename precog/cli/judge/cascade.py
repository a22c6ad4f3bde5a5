"""`precog judge cascade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import DryRun, MaxCalls
from precog.cli.judge.study_options import Budgets, Dataset, Report, SweepFile, study_for
from precog.core.errors import InputError
from precog.core.io.outputs import check_output, record_output

if TYPE_CHECKING:
    from precog.judging.cascade.file import Promise
    from precog.judging.cascade.fitting import CascadeReport


def command(
    context: typer.Context,
    sweep: SweepFile,
    judges: Annotated[
        list[str] | None,
        typer.Option("--judge", metavar="NAME", help="A tier, the cheapest first. By default, the sweep's judges."),
    ] = None,
    dataset: Dataset = None,
    budgets: Budgets = None,
    max_loss: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Promise to lose at most so much against the last judge: 2.")
    ] = None,
    max_error: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Or promise an error rate, and abstain where no judge is sure."),
    ] = None,
    risk: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="The chance that --max-error doesn't hold: 10.")
    ] = None,
    held_out: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Labelled items to measure on, and not fit on: up to half.")
    ] = None,
    destination: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The frozen cascade.")] = Path(
        "cascade.json"
    ),
    report: Report = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Fit on labelled items when a cheap judge may keep its verdict, and freeze that for sweeps to use."""
    from precog.judging.cascade.fitting import fit_tiers

    promise = _promise(max_loss, max_error, risk)
    check_output(destination)
    with study_for(context, destination, report) as (study, agents):
        result = fit_tiers(study, agents, promise, held_out)
    if result is None or dry_run:
        return
    check_output(destination)  # it may have been edited during the fit
    result.cascade.write(destination)
    record_output(destination)
    if report:
        result.write(report)
    output.warn(result.warnings)
    if as_json:
        hidden = {"cascade": {"tiers": {"__all__": {"confidences"}}}}
        files = [str(path) for path in (destination, report) if path]
        output.print_json(result.model_dump(mode="json", exclude=hidden) | {"files": files})
        return
    _show(result)
    output.say(
        f"Wrote {destination}{f' and {report}' * bool(report)}. In a sweep: strategies: [{{cascade: {destination}}}]"
    )


def _promise(max_loss: float | None, max_error: float | None, risk: float | None) -> "Promise":
    from precog.judging.cascade.file import Promise

    if max_loss is not None and max_error is not None:
        raise InputError("--max-loss and --max-error are different promises; choose one")
    if risk is not None and max_error is None:
        raise InputError("--risk goes with --max-error; a promise of loss is always made with 95% confidence")
    for flag, value in (("--max-loss", max_loss), ("--max-error", max_error), ("--risk", risk)):
        if value is not None and not 0.1 <= value < 100:
            raise InputError(f"{flag} is {value:g}; give points of 100, from 0.1 up, such as 2 for two in a hundred")
    if max_error is None:
        return Promise(kind="loss", most=(max_loss or 2) / 100, risk=0.05)
    return Promise(kind="error", most=max_error / 100, risk=(risk or 10) / 100)


def _show(result: "CascadeReport") -> None:
    cascade, own = result.cascade, result.performance
    output.say(f"Fitted on {cascade.fitted_on:,} labelled items of {cascade.dataset}, for {cascade.promise}.")
    output.say()
    rows = [
        [tier.judge, "none" if tier.threshold is None else f"{tier.threshold:.4g}", f"{share:.0f}%", tier.reason]
        for tier, share in zip(cascade.tiers, own.decided, strict=True)
    ]
    output.table(["tier", "threshold", "decides", "why"], rows, "<>><")
    output.say()
    named = [("cascade", own), *((f"{t.judge} alone", p) for t, p in zip(cascade.tiers, result.alone, strict=True))]
    rows = [
        [name, "-" if p.accuracy is None else f"{p.accuracy:.1f}", f"{p.cost:.0f}%", f"{p.abstained:.0f}%"]
        for name, p in named
    ]
    output.table(
        [f"on {result.held_out:,} held-out items", "accuracy", f"cost in {result.cost_in}", "abstains"], rows, "<>>>"
    )
    output.say()
    if result.interval:
        figure = "gain on the last judge" if cascade.promise.kind == "loss" else "accuracy"
        output.say(f"95% interval of the cascade's {figure}: {result.interval[0]:.1f} to {result.interval[1]:.1f}.")
