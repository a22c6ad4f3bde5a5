"""`precog evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.forecasting.figures import Figures


def command(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Your own rows, with description, model and score.")
    ] = None,
    forecasters: Annotated[
        list[str] | None, typer.Option("--forecaster", metavar="NAME", help="Repeatable. By default, all.")
    ] = None,
    splits: Annotated[
        list[str] | None,
        typer.Option(
            "--split",
            metavar="NAME",
            help="folds, date, source, judge-line or judge-set. Repeatable. By default, the first two.",
        ),
    ] = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also refit the default without each part in turn. Slow.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save forecast against measured, as .png, .svg or .pdf."),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Score the forecasters on families that they were not fitted on, or on the rows of FILE."""
    from precog.forecasting.evaluation import try_on_corpus, try_on_file
    from precog.forecasting.plot import check_plot_path, save_plot

    if plot:
        check_plot_path(plot)
    if file is None:
        trials = try_on_corpus(forecasters or [], splits or [], ablation, output.progress)
    elif splits or ablation:
        raise InputError("--split and --ablation are for the corpus; leave them out, or leave out FILE")
    else:
        trials = try_on_file(file, forecasters or [], output.progress)
    evaluation = trials.evaluation()
    output.warn(evaluation.warnings)
    if as_json:
        output.print_json(evaluation.model_dump(mode="json"))
    else:
        _show("forecaster", evaluation.results)
        _show("default", evaluation.conditions)
        _show("ablation", evaluation.ablation)
        first_split = next(iter(trials.by_split), None)
        _show("kind of task", [figures for figures in evaluation.groups if figures.split == first_split])
        output.say("Brackets hold 95% bootstrap intervals over families. Ratio is over the MAE of `mean`.")
        output.say("Confident is the MAE of the most confident quarter over that of all.")
        if evaluation.unscored:
            output.say(f"Could not score: {evaluation.unscored:,} rows.")
    if plot:
        save_plot(trials, plot)


def _show(title: str, results: "list[Figures]") -> None:
    layouts = {
        "mae": ".1f",
        "mae_ratio": ".3f",
        "pearson": ".2f",
        "coverage": ".0%",
        "confident_quarter": ".2f",
    }

    def cell(figures: "Figures", name: str) -> str | None:
        value, ends, layout = getattr(figures, name), figures.intervals[name], layouts[name]
        bracket = f" [{ends[0]:{layout}}, {ends[1]:{layout}}]" if ends else ""
        return None if value is None else f"{value:{layout}}{bracket}"

    if results:
        rows = [[f.group or f.forecaster, f.split, f"{f.n:,}", *(cell(f, name) for name in layouts)] for f in results]
        output.table([title, "split", "n", "MAE", "ratio", "Pearson", "coverage", "confident"], rows, "<<>>>>>>")
        output.say()
