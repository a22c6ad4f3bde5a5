"""`precog pilot`."""

from pathlib import Path
from typing import Annotated

import typer

from precog.cli import output
from precog.cli.judge.shared import engine_named, present
from precog.cli.options import DryRun, EngineSettings, MaxCalls
from precog.core.errors import InputError, PrecogError


def _option(flag: str, metavar: str, text: str, least: int | None = None) -> object:
    return typer.Option(flag, metavar=metavar, help=text, min=least, show_default=False)


def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="[FILE] ITEMS",
            help="FILE is a description in plain text, or - for standard input; with --benchmark or --like it may be"
            " left out. ITEMS is a table of questions, or a benchmark's name.",
        ),
    ],
    models: Annotated[
        list[str], _option("--model", "ENGINE", "Have this model answer: hf:MODEL, vllm:MODEL or openai:MODEL[@URL].")
    ],
    size: Annotated[int, typer.Option("-n", "--items", min=1, metavar="N", help="Draw N questions.")] = 50,
    others: Annotated[
        list[str] | None,
        _option("--also", "NAME", "Forecast this model too, in place of the usual three. It can be repeated."),
    ] = None,
    forecast_as: Annotated[
        str | None, _option("--forecast-as", "NAME", "Forecast the model under this name from the catalogue.")
    ] = None,
    engine_settings: EngineSettings = None,
    judge: Annotated[
        str | None, _option("--judge", "ENGINE", "Have this judge grade what the oracle can't decide.")
    ] = None,
    criteria: Annotated[
        list[str] | None, _option("--criteria", "TEXT", "Tell the judge what a good answer does. It can be repeated.")
    ] = None,
    judge_tokens: Annotated[
        int | None,
        _option("--judge-tokens", "N", "Let a verdict have N tokens, not 10. Above 16, the judge gives reasons.", 1),
    ] = None,
    judge_settings: Annotated[
        list[str] | None, _option("--judge-engine", "KEY=VALUE", "Change a setting of the judge. It can be repeated.")
    ] = None,
    metric: Annotated[
        str | None, _option("--metric", "NAME", "Name the metric, such as accuracy or error rate.")
    ] = None,
    shots: Annotated[int | None, _option("--shots", "N", "Show N other rows as examples in the prompt.")] = None,
    setup: Annotated[
        str | None, _option("--setup", "TEXT", "Say how models are run, such as cot, direct or thinking=on.")
    ] = None,
    overrides: Annotated[
        list[str] | None, _option("--set", "KEY=VALUE", "Correct what was read, as in options=5. It can be repeated.")
    ] = None,
    known: Annotated[
        list[str] | None,
        _option("--known", "MODEL=SCORE", "Give a score from 0 to 100 on this very task. It can be repeated."),
    ] = None,
    benchmark: Annotated[
        str | None, _option("--benchmark", "NAME", "Name the known benchmark that the task is.")
    ] = None,
    like: Annotated[
        list[str] | None, _option("--like", "NAME", "Name a benchmark that it is a variant of. It can be repeated.")
    ] = None,
    scored: Annotated[
        list[str] | None,
        _option("--scored", "BENCHMARK=SCORE", "Place your own model by a score of it. It can be repeated."),
    ] = None,
    columns: Annotated[
        list[str] | None, _option("--column", "FIELD=COLUMN", "Read a field from this column. It can be repeated.")
    ] = None,
    max_tokens: Annotated[
        int | None,
        _option("--max-tokens", "N", "Let an answer have N tokens. The default is 1,024, or 8,192 with thinking.", 1),
    ] = None,
    temperature: Annotated[
        float, typer.Option(min=0, max=2, metavar="T", help="Sample the answers at this temperature.")
    ] = 0.0,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="This seed fixes the sample.")] = 0,
    destination: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the graded answers as .jsonl, .csv or .parquet."),
    ] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Commit a forecast, have a model answer a random sample of ITEMS, and narrow every model's forecast."""
    from precog.cli.description_file import read_description
    from precog.cli.planning import pilot_view
    from precog.cli.progress_bar import progress_bar
    from precog.engines.calls.caller import Caller
    from precog.forecasting.arguments import read_known, read_like, read_scored
    from precog.forecasting.request import Evidence, ForecastRequest
    from precog.planning.pilots.service import NothingScoredError, estimate_pilot, run_pilot
    from precog.planning.pilots.setup import PilotSpec

    *files, dataset = sources
    if len(files) > 1 or not (files or benchmark or like):
        raise InputError("give one FILE with the description, and then ITEMS; --benchmark or --like can stand for FILE")
    if len(models) > 1:
        raise InputError("a pilot runs one --model; name the others to forecast with --also NAME")
    if judge_settings and not judge:
        raise InputError("--judge-engine is for a judge; name one with --judge ENGINE")
    if destination and files and destination.resolve() == Path(files[0]).resolve():
        raise InputError(f"{destination}: this is the description; give --output another name")
    settings = output.pairs(engine_settings, "--engine", "context=8192")
    if forecast_as:
        settings["forecast_as"] = forecast_as
    scores = output.pairs(known, "--known", "GPT-4o=61.5", last=True)
    own_scores = output.pairs(scored, "--scored", "MMLU=74", last=True)
    judge_pairs = output.pairs(judge_settings, "--judge-engine", "context=8192")
    criteria = criteria or []
    if len(criteria) > 1:
        criteria = [f"\n- {criterion}" for criterion in criteria]
    spec = PilotSpec(
        ForecastRequest(
            read_description(files[0]) if files else "",
            None,
            metric,
            shots,
            setup,
            output.pairs(overrides, "--set", "options=5"),
            Evidence(read_known(scores), {}, benchmark, read_like(like), read_scored(own_scores)),
        ),
        dataset,
        engine_named("--model", models[0], **settings),
        size,
        seed,
        others=others or (),
        columns=output.pairs(columns, "--column", "question=prompt"),
        max_tokens=max_tokens,
        temperature=temperature,
        judge=None if judge is None else engine_named("--judge", judge, **judge_pairs),
        criteria="".join(criteria) or None,
        judge_tokens=judge_tokens,
    )
    if dry_run:
        present(estimate_pilot(spec), as_json, pilot_view.show_estimate)
        return
    try:
        with progress_bar("drawing the sample") as progress, Caller(max_calls=max_calls, progress=progress) as caller:
            result = run_pilot(spec, caller, destination)
    except NothingScoredError as error:
        output.warn(error.warnings)
        raise
    present(result, as_json, pilot_view.show)
    if result.error:
        raise PrecogError(result.error)
