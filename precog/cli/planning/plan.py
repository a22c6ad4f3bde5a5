"""`precog plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output

if TYPE_CHECKING:
    from precog.planning.plans.results import PlanResult


def command(
    file: Annotated[
        Path, typer.Argument(metavar="PLAN.yaml", help="Proposed experiments, or a judge sweep. See `precog init`.")
    ],
    destinations: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write it to a .md, .html or .json file. Repeatable."),
    ] = None,
    commit: Annotated[bool, typer.Option("--commit", help="Write the forecasts into the ledger.")] = False,
    accuracy: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help="The accuracy that a sweep's judges must reach; 80 by default."),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Advise which experiments to run, pilot, redesign or skip."""
    from precog.planning.plans.reports import check_report_path, write_report
    from precog.planning.plans.service import plan

    for path in destinations or []:
        check_report_path(path, file)
    result = plan(file, commit=commit, accuracy=accuracy, progress=output.now_and_then())
    for path in destinations or []:
        write_report(path, result)
        output.progress(f"Wrote {path}")
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json"))
    elif result.experiments[0].read_as:
        _show_experiments(result)
    else:
        _show_cells(result)
    if commit:
        count = sum(len(experiment.entries) for experiment in result.experiments)
        output.progress(
            f"Forecasts in the ledger: {count:,}. Later, run `precog ledger settle EXPERIMENT MODEL=SCORE`."
        )


def _show_experiments(result: "PlanResult") -> None:
    from precog.cli.forecasting.view import show_forecasts
    from precog.planning.plans import wording

    output.table(wording.HEADER, map(wording.summary, result.experiments), "<<>>><")
    for line in wording.spending(result):
        output.say(line)
    for plan in result.experiments:
        output.say()
        output.say(f"{plan.name}: {plan.advice}. {plan.reason}")
        show_forecasts(plan.forecasts)
        for label, text in wording.details(plan):
            output.say(f"{label}: {text}")


def _show_cells(result: "PlanResult") -> None:
    from precog.planning.plans import wording

    rows = []
    for plan in result.experiments:
        (forecast,) = plan.forecasts
        name, advice, chance, *_, cost = wording.summary(plan)
        figures = f"{forecast.score:.0f} [{forecast.low:.0f}, {forecast.high:.0f}]"
        rows.append([name, advice, chance, figures, forecast.basis, cost])
    output.table(["cell", "advice", "chance", "forecast", "basis", "cost still to come, at most"], rows, "<<>><<")
    output.say()
    output.say(f"The chance is to {result.experiments[0].goal}. Stored replies, as from a race, count as evidence.")
    bases = {plan.forecasts[0].basis for plan in result.experiments if plan.advice == "pilot"}
    if "description" in bases:
        output.say("To pilot, use `precog judge run --race`: it drops a judge as soon as it falls behind.")
    if "evidence" in bases:
        output.say("Where the stored replies leave it open, `precog judge run` judges the other items.")
