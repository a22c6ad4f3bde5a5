"""`precog forecast`."""

from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import flags, llm_options
from precog.cli.forecasting.flags import option
from precog.cli.options import DryRun
from precog.core.errors import InputError, shown

if TYPE_CHECKING:
    from precog.forecasting.arguments import Pilot


def command(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A description in plain text, or - for standard input.")
    ] = None,
    models: Annotated[
        list[str] | None, option("--model", "NAME", "A model's name, or size=8B,date=2025-06,kind=base. Repeatable.")
    ] = None,
    metric: flags.Metric = None,
    shots: flags.Shots = None,
    setup: flags.Setup = None,
    overrides: flags.Overrides = None,
    vary: Annotated[
        list[str] | None, option("--vary", "KEY=A,B", "Compare values of any --set key, as in options=5,20.")
    ] = None,
    known: flags.Known = None,
    pilot: Annotated[
        list[str] | None,
        option("--pilot", "[MODEL=]K/N", "A trial run: K right of N items. K may be a range, as 17-20. Repeatable."),
    ] = None,
    benchmark: flags.Benchmark = None,
    like: flags.Like = None,
    scored: Annotated[
        list[str] | None,
        option(
            "--scored", "BENCHMARK=SCORE", "A score of your own model, which places it among the others. Repeatable."
        ),
    ] = None,
    ratings_file: flags.RatingsFile = None,
    forecaster: Annotated[
        str | None, option("--forecaster", "NAME", "Choose default, mean, knn, xgboost, llm or blend.")
    ] = None,
    as_of: Annotated[str | None, option("--as-of", "DATE", "Use only results published before this date.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say what raised and lowered each score.")] = False,
    batch: Annotated[
        str | None, option("--batch", "FILE", "Forecast each row of a table with id, description and model.")
    ] = None,
    dry_run: DryRun = False,
    as_json: output.Json = False,
) -> None:
    """Forecast scores, with 80% intervals, for the evaluation that FILE describes."""
    from precog.cli.description_file import read_description
    from precog.cli.forecasting import batch as forecast_batch
    from precog.cli.forecasting import view as forecast_view
    from precog.forecasting.arguments import check_shots, read_scored
    from precog.forecasting.request import Evidence, ForecastRequest
    from precog.forecasting.service import forecast

    corrections = output.pairs(overrides, "--set", "options=5")
    own_scores = output.pairs(scored, "--scored", "MMLU=74", last=True)
    ratings = flags.ratings_in(ratings_file)
    if batch is not None:
        if file or vary or known or pilot or explain or len(models or []) > 1:
            raise InputError("--batch takes no FILE, --vary, --known, --pilot, --explain or second --model; drop it")
        evidence = Evidence(benchmark=benchmark, like=like or (), scored=read_scored(own_scores), ratings=ratings)
        defaults = ForecastRequest("", models, metric, check_shots(shots), setup, corrections, evidence)
        with llm_options.llm_session_for(context) as llm:
            status = forecast_batch.run(batch, defaults, forecaster, as_of, llm, as_json)
        raise typer.Exit(status)
    if file is None and not benchmark and not like:
        raise InputError("no description; name a FILE, pass - for standard input, or use --benchmark or --batch")
    scores = output.pairs(known, "--known", "GPT-4o=61.5", last=True)
    compared = output.pairs(vary, "--vary", "options=5,20")
    with llm_options.llm_session_for(context) as llm:
        result = forecast(
            None if file is None else read_description(file),
            models,
            metric=metric,
            shots=shots,
            setup=setup,
            overrides=corrections,
            vary={key: [value.strip() for value in values.split(",")] for key, values in compared.items()},
            known=scores,
            pilot=read_pilots(pilot or []),
            benchmark=benchmark,
            like=like,
            scored=own_scores,
            ratings=ratings,
            forecaster=forecaster,
            llm=llm,
            as_of=as_of,
            explain=explain,
            progress=output.progress,
        )
    if dry_run:
        return
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json"))
    else:
        forecast_view.show(result, explain)


def read_pilots(arguments: list[str]) -> "dict[str, Pilot] | Pilot":
    """Return the counts that the `--pilot` flags give: by model, or alone where a single flag names no model."""
    from precog.forecasting.arguments import read_pilot

    def counts(text: str) -> "Pilot":
        pilot = read_pilot(text)
        if pilot is None:
            raise InputError(f"--pilot {shown(text)} is no count; write K right of N items as 17/50, or as 17-20/50")
        return pilot

    if len(arguments) == 1 and "=" not in arguments[0]:
        return counts(arguments[0])
    return {name: counts(text) for name, text in output.pairs(arguments, "--pilot", "GPT-4o=17/50", last=True).items()}
