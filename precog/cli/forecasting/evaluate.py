"""`precog evaluate` scores the forecasters on results that they have not seen."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options
from precog.cli.options import DryRun
from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.forecasting.evaluation.metrics import Figures
    from precog.forecasting.evaluation.service import Evaluation

_LAYOUTS = {
    "mae": ".1f",
    "median_error": ".1f",
    "mae_ratio": ".3f",
    "pearson": ".2f",
    "coverage": ".0%",
    "confident_quarter": ".2f",
}
_TABLE_LAYOUTS = {
    "constant_mae": ".1f",
    "constant_ratio": ".3f",
    "signed_error": "+.1f",
    "level_mae": ".1f",
    "gap_mae": ".1f",
    "gap_slope": ".2f",
}


def command(
    context: typer.Context,
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="A table of your own results, with description, model and score."),
    ] = None,
    forecasters: Annotated[
        list[str] | None,
        typer.Option(
            "--forecaster",
            metavar="NAME",
            help="Score this forecaster. Repeat it for several; all are scored by default.",
        ),
    ] = None,
    splits: Annotated[
        list[str] | None,
        typer.Option(
            "--split",
            metavar="NAME",
            help="Hold results out in this way: new, new-2025, folds, date, source, judge-line, judge-set, benchmark,"
            " benchpress, model, retold, variant, or own for your imports."
            " Repeat it for several; folds, date and new are the default.",
        ),
    ] = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also refit the default without each part in turn. This is slow.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save a plot of forecasts against measured scores, as .png, .svg or .pdf."),
    ] = None,
    llm: llm_options.Llm = None,
    cutoff: llm_options.Cutoff = None,
    limit: llm_options.Limit = None,
    probe: Annotated[
        bool, typer.Option("--probe", help="Also ask the language model to name each masked benchmark.")
    ] = False,
    dry_run: DryRun = False,
    as_json: output.Json = False,
) -> None:
    """Score the forecasters on results that they were not fitted on, or on the rows of FILE."""
    from precog.forecasting.evaluation.plot import check_plot_path, save_plot
    from precog.forecasting.evaluation.service import try_on_corpus, try_on_file

    if plot:
        check_plot_path(plot)
    if file is not None and (splits or ablation):
        raise InputError("--split and --ablation are for the corpus; leave them out, or leave out FILE")
    if llm is not None and ablation:
        raise InputError("--ablation is for the default forecaster alone; leave it out, or leave out --llm")
    with llm_options.llm_session_for(context) as llm_session:
        if llm_session:
            from precog.forecasting.llm.evaluation.scoring import try_llm

            trials = try_llm(llm_session, file, forecasters or [], splits or [], cutoff, limit, probe)
        elif file is None:
            trials = try_on_corpus(forecasters or [], splits or [], ablation, output.progress)
        else:
            trials = try_on_file(file, forecasters or [], output.progress)
    if dry_run:
        return
    evaluation = trials.evaluation()
    output.warn(evaluation.warnings)
    if as_json:
        output.print_json(evaluation.model_dump(mode="json"))
    else:
        _show_tables(evaluation, next(iter(trials.by_split), None))
        output.say("Brackets hold 95% bootstrap intervals over families. Ratio is the MAE over that of `mean`.")
        output.say("Confident is the MAE of the most confident quarter over that of all.")
        if evaluation.gain:
            output.say(str(evaluation.gain))
        if evaluation.unscored:
            output.say(f"Could not score: {evaluation.unscored:,} rows.")
    if plot:
        save_plot(trials, plot)


def _show_tables(evaluation: "Evaluation", first_split: str | None) -> None:
    llm = evaluation.llm
    if llm is None:
        _show("forecaster", evaluation.results)
        _show("default", evaluation.conditions)
        _show_levels_and_gaps(evaluation.results + evaluation.conditions)
        _show("ablation", evaluation.ablation)
        _show("kind of task", [figures for figures in evaluation.groups if figures.split == first_split], "group")
        return
    _show("forecaster", evaluation.results + evaluation.conditions)
    for group in dict.fromkeys(figures.group or "" for figures in evaluation.groups):
        _show(group, [figures for figures in evaluation.groups if figures.group == group])
    causes = "".join(f"; {cause}: {count:,}" for cause, count in llm.fallbacks.items())
    output.say(f"{llm.engine}: cutoff {llm.cutoff or 'unknown'}.")
    if any(figures.forecaster == "rated" for figures in evaluation.conditions):
        output.say("`rated` is the default forecaster with this model's ratings.")
    if any(figures.forecaster in ("llm", "blend") for figures in evaluation.results):
        output.say(f"Its weight in the blend is {llm.weight:.2f}.")
        output.say(
            f"Of {llm.rows:,} rows, {llm.searched:,} had a search, {llm.asked_again:,} were asked again,"
            f" and {sum(llm.fallbacks.values()):,} fell back to the default{causes}."
        )
    for age, probed in llm.probe.items():
        output.say(f"It named {probed.named:,} of {probed.asked:,} benchmarks (age: {age}).")


def _show(title: str, results: "list[Figures]", label: str = "forecaster") -> None:
    """Print a table, if there are results. `label` is the field that names each row."""
    if not results:
        return
    rows = [
        [getattr(figures, label), figures.split, f"{figures.n:,}", *(_cell(figures, name) for name in _LAYOUTS)]
        for figures in results
    ]
    output.table([title, "split", "n", "MAE", "median", "ratio", "Pearson", "coverage", "confident"], rows, "<<>>>>>>>")
    output.say()


def _show_levels_and_gaps(results: "list[Figures]") -> None:
    """Print where the errors lie, for the splits and files that have whole tables."""
    from precog.forecasting.evaluation.splits import NEW_SPLITS

    rows = [
        [figures.forecaster, figures.split, *(_cell(figures, name) for name in _TABLE_LAYOUTS)]
        for figures in results
        if figures.split in (*NEW_SPLITS, "file")
    ]
    if rows:
        headings = ["whole tables", "split", "constant", "MAE over it", "signed error", "of levels", "of gaps", "slope"]
        output.table(headings, rows, "<<>>>>>>")
        output.say("Constant is the MAE of the scored rows' median. Slope is of measured gaps on forecast gaps.")
        output.say()


def _cell(figures: "Figures", name: str) -> str | None:
    value = getattr(figures, name)
    ends = figures.intervals.get(name)
    layout = (_LAYOUTS | _TABLE_LAYOUTS)[name]
    bracket = f" [{ends[0]:{layout}}, {ends[1]:{layout}}]" if ends else ""
    return None if value is None else f"{value:{layout}}{bracket}"
