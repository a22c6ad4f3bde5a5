"""`precog fit` refits the forecasters, or learns how much weight a language model deserves."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options
from precog.cli.options import DryRun
from precog.core.errors import InputError
from precog.core.io.outputs import check_output, record_output

if TYPE_CHECKING:
    from precog.forecasting.llm.evaluation.blend_fitting import RaterWeighing, Weighing


def command(
    context: typer.Context,
    destination: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the fit to this file instead of under PRECOG_HOME."),
    ] = None,
    embedder: Annotated[
        str, typer.Option(metavar="NAME", help="Embed the cards with onnx, or with any sentence-transformers model.")
    ] = "onnx",
    own_only: Annotated[bool, typer.Option("--own-only", help="Fit on your imports alone.")] = False,
    shipped_only: Annotated[bool, typer.Option("--shipped-only", help="Leave your imports out.")] = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Delete your fit and weights, and use the shipped one again.")
    ] = False,
    llm: llm_options.Llm = None,
    cutoff: llm_options.Cutoff = None,
    limit: llm_options.Limit = None,
    dry_run: DryRun = False,
    as_json: output.Json = False,
) -> None:
    """Refit the forecasters on the shipped corpus and your imports or, with --llm, learn that model's weights."""
    from precog.forecasting.llm.evaluation.blend_fitting import weigh

    if llm is not None and (own_only or shipped_only or reset or destination or embedder != "onnx"):
        raise InputError("--llm learns a weight beside the current fit; refit in a command of its own")
    with llm_options.llm_session_for(context) as llm_session:
        if llm_session:
            weighing = weigh(llm_session, cutoff, limit)
            if not dry_run:
                _show_weighing(weighing, llm_session.settings.asks_for_scores, as_json)
            return
    if own_only + shipped_only + reset > 1 or (reset and destination):
        raise InputError("--own-only, --shipped-only and --reset exclude each other, and --reset writes no file")
    scope = "all"
    if own_only or shipped_only:
        scope = "own" if own_only else "shipped"
    summary, line = _reset() if reset else _refit(scope, embedder, destination)
    if as_json:
        output.print_json(summary)
    else:
        output.say(line)


def _reset() -> tuple[dict[str, object], str]:
    """Delete the user's fit and weights. Return the summary as JSON data and as a line of text."""
    from precog.forecasting.fitting import store as fit_store
    from precog.forecasting.llm import blend_store

    fit_store.own_path().unlink(missing_ok=True)
    blend_store.forget_all()
    return {"path": str(fit_store.shipped_path())}, "Forecasts now use the shipped fit. Your imports are kept."


def _refit(scope: str, embedder: str, destination: Path | None) -> tuple[dict[str, object], str]:
    """Make and save a fit. Return the summary as JSON data and as a line of text."""
    from precog.core.records import IMPORTED
    from precog.forecasting.fitting import store as fit_store

    path = destination or fit_store.own_path()
    if path.is_dir():
        path /= fit_store.own_path().name
    is_elsewhere = path.resolve() != fit_store.own_path().resolve()
    if is_elsewhere:
        check_output(path)
    corpus = fit_store.refit(scope, embedder, path, output.progress)
    if is_elsewhere:
        record_output(path)
    line = f"Fitted on {len(corpus.records):,} records; written to {path}"
    if any(record.source.startswith(IMPORTED) for record in corpus.described):
        line += ". To see whether your imports help, run: precog evaluate --split own"
    return {"path": str(path), "records": len(corpus.records), "scope": scope, "embedder": embedder}, line


def _show_weighing(weighing: "Weighing", with_scores: bool, as_json: bool) -> None:
    output.warn(weighing.warnings)
    if as_json:
        output.print_json(weighing.model_dump(mode="json"))
        return
    if weighing.rater:
        _show_rater(weighing, weighing.rater)
    elif not with_scores:
        output.say(f"{weighing.engine} rated too few families to be measured.")
    if with_scores:
        _show_forecaster(weighing)


def _show_forecaster(weighing: "Weighing") -> None:
    output.say(f"{weighing.rows:,} held-out records of {weighing.families:,} families newer than {weighing.cutoff}.")
    if weighing.mae:
        _show_errors(weighing.mae)
    if weighing.stated_confidence is not None:
        output.say(
            f"Its stated confidence was {weighing.stated_confidence:.0%} on average;"
            f" {weighing.within_ten:.0%} of its forecasts were within 10 points."
        )
    weight = f"a weight of {weighing.weight:.2f}" if weighing.weight else "no weight"
    output.say(f"As a forecaster, {weighing.engine} gets {weight}.")


def _show_rater(weighing: "Weighing", rater: "RaterWeighing") -> None:
    output.say(f"It rated {rater.rows:,} held-out records of {rater.families:,} families newer than {weighing.cutoff}.")
    _show_errors(rater.mae)
    if rater.weight:
        output.say(
            f"As a rater, {weighing.engine} gets a weight of {rater.weight:.2f},"
            f" and intervals {rater.width:.2f} times as wide as the default's."
        )
    else:
        output.say(f"As a rater, {weighing.engine} gets no weight, and forecasts won't ask for its ratings.")


def _show_errors(errors: dict[str, float]) -> None:
    output.say("MAE: " + ", ".join(f"{name} {mae:.1f}" for name, mae in errors.items()) + ".")
