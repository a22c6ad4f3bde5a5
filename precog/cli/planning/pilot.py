"""`precog pilot`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import DryRun, EngineSettings, MaxCalls
from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.engines.spec import EngineSpec


def _option(flag: str, metavar: str, text: str, least: int | None = None) -> object:
    return typer.Option(flag, metavar=metavar, help=text, min=least, show_default=False)


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A description in plain text, or - for standard input.")],
    dataset: Annotated[str, typer.Argument(metavar="ITEMS", help="A table of questions, or a benchmark's name.")],
    models: Annotated[list[str], _option("--model", "ENGINE", "hf:MODEL, vllm:MODEL or openai:MODEL[@URL].")],
    size: Annotated[int, typer.Option("-n", "--items", min=1, metavar="N", help="Questions to draw.")] = 50,
    others: Annotated[
        list[str] | None, _option("--also", "NAME", "Another model to forecast. Repeatable; by default three.")
    ] = None,
    forecast_as: Annotated[str | None, _option("--forecast-as", "NAME", "The model's name in the catalogue.")] = None,
    engine_settings: EngineSettings = None,
    judge: Annotated[str | None, _option("--judge", "ENGINE", "It grades what the oracle can't decide.")] = None,
    criteria: Annotated[
        list[str] | None, _option("--criteria", "TEXT", "What a good answer does, for the judge. Repeatable.")
    ] = None,
    judge_tokens: Annotated[
        int | None, _option("--judge-tokens", "N", "For each verdict: 10. Above 16, it gives reasons.", 1)
    ] = None,
    judge_settings: Annotated[
        list[str] | None, _option("--judge-engine", "KEY=VALUE", "A setting of the judge. Repeatable.")
    ] = None,
    metric: Annotated[str | None, _option("--metric", "NAME", "Such as accuracy or error rate.")] = None,
    shots: Annotated[int | None, _option("--shots", "N", "Examples in the prompt, from other rows.")] = None,
    setup: Annotated[str | None, _option("--setup", "TEXT", "Such as cot, direct or thinking=on.")] = None,
    overrides: Annotated[
        list[str] | None, _option("--set", "KEY=VALUE", "Correct what was read, as in options=5. Repeatable.")
    ] = None,
    known: Annotated[
        list[str] | None, _option("--known", "MODEL=SCORE", "A score, 0-100, on this very task. Repeatable.")
    ] = None,
    columns: Annotated[
        list[str] | None, _option("--column", "FIELD=COLUMN", "Your name for a field. Repeatable.")
    ] = None,
    max_tokens: Annotated[
        int | None, _option("--max-tokens", "N", "For each answer: 1,024, or 8,192 with thinking.", 1)
    ] = None,
    temperature: Annotated[float, typer.Option(min=0, max=2, metavar="T")] = 0.0,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="It fixes the sample.")] = 0,
    destination: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The graded answers, as .jsonl, .csv or .parquet."),
    ] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Commit a forecast, have a model answer a random sample of ITEMS, and narrow every model's forecast."""
    from precog.cli.planning import pilot_view
    from precog.cli.progress_bar import progress_bar
    from precog.core.io.descriptions import read_description
    from precog.engines.calls.caller import Caller
    from precog.forecasting.arguments import read_known
    from precog.forecasting.batch import ForecastRequest
    from precog.planning.pilots.service import estimate_pilot, run_pilot
    from precog.planning.pilots.setup import PilotSpec

    if len(models) > 1:
        raise InputError("a pilot runs one --model; name the others to forecast with --also NAME")
    if judge_settings and not judge:
        raise InputError("--judge-engine is for a judge; name one with --judge ENGINE")
    if destination and destination.resolve() == Path(file).resolve():
        raise InputError(f"{destination}: this is the description; give --output another name")
    settings = output.pairs(engine_settings, "--engine", "context=8192")
    scores, criteria = output.pairs(known, "--known", "GPT-4o=61.5", last=True), criteria or []
    spec = PilotSpec(
        ForecastRequest(
            read_description(file), None, metric, shots, setup, output.pairs(overrides, "--set", "options=5")
        ),
        dataset,
        _engine("--model", models[0], settings | ({"forecast_as": forecast_as} if forecast_as else {})),
        size,
        seed,
        others=others or (),
        known=read_known(scores),
        columns=output.pairs(columns, "--column", "question=prompt"),
        max_tokens=max_tokens,
        temperature=temperature,
        judge=_engine("--judge", judge, output.pairs(judge_settings, "--judge-engine", "context=8192"))
        if judge is not None
        else None,
        criteria="".join(criteria if len(criteria) < 2 else [f"\n- {criterion}" for criterion in criteria]) or None,
        judge_tokens=judge_tokens,
    )
    if dry_run:
        estimate = estimate_pilot(spec)
        output.warn(estimate.warnings)
        output.print_json(estimate.model_dump(mode="json")) if as_json else pilot_view.show_estimate(estimate)
        return
    with Caller(max_calls=max_calls) as caller, progress_bar("drawing the sample") as progress:
        result = run_pilot(spec, caller, progress, destination)
    output.warn(result.warnings)
    output.print_json(result.model_dump(mode="json")) if as_json else pilot_view.show(result)
    if result.error:
        raise PrecogError(result.error)


def _engine(flag: str, name: str, settings: dict[str, str]) -> "EngineSpec":
    from precog.core.io.yaml_files import validated
    from precog.engines.spec import EngineSpec

    return validated(EngineSpec, settings | {"engine": name}, flag)
